"""Lets a view choose which target it shows, and on which rows."""

import numpy as np

from annsim.analysis.scores.formulas import ActualVsPredicted
from annsim.data.coding import ClassCoding, NumberCoding
from annsim.data.split import SUBSET_TITLES, Subset
from annsim.gui.views.base import View
from annsim.gui.widgets.controls import SmallChoice
from annsim.i18n import N_, _
from annsim.project.project import Project

EVERY_ROW = "all"
ROWS_TITLES = {
    EVERY_ROW: N_("All rows"),
    "training": N_("Training rows"),
    "validation": N_("Validation rows"),
    "test": N_("Test rows"),
}


def title_of(project: Project, comparison: ActualVsPredicted, wording: str = "{name}") -> str:
    """The target's name put into `wording`, followed by its unit."""
    name = comparison.coding.name
    return project.dataset.table.phrase_title(name, wording.format(name=name))


class TargetChoice(SmallChoice):
    """A drop-down list of the targets of one kind. It is hidden while there is only one."""

    def __init__(self, view: View, kind: type[NumberCoding | ClassCoding]) -> None:
        super().__init__(_("Target"))
        self.setParent(view)
        self._view, self._kind = view, kind
        self.chosen = ""  # a copy that can be read off the window's thread
        self.activated.connect(self._choose)
        view.document.setup_changed.connect(self._follow)
        self._follow()

    def pick(self, comparisons: list[ActualVsPredicted]) -> ActualVsPredicted:
        """The comparison of the chosen target, or else of the first target of this kind."""
        suitable = [each for each in comparisons if isinstance(each.coding, self._kind)]
        return next((each for each in suitable if each.coding.name == self.chosen), suitable[0])

    def _choose(self) -> None:
        self.chosen = self.currentText()
        self._view.updater.refresh()

    def _follow(self) -> None:
        data = self._view.document.project.data
        targets = data.coding.targets if data else ()
        self.offer([target.name for target in targets if isinstance(target, self._kind)])
        self.setCurrentIndex(max(self.findText(self.chosen), 0))
        self.setVisible(self.count() > 1)


class SubsetChoice(SmallChoice):
    """A drop-down list of the subsets of the rows. It is hidden while no rows are held out."""

    def __init__(self, view: View, prefers_held_out: bool = False) -> None:
        super().__init__(_("Which rows"), 7)
        self.setParent(view)
        self._view = view
        self._wanted: str = Subset.test.name if prefers_held_out else EVERY_ROW
        self._chosen = EVERY_ROW
        self.activated.connect(self._choose)
        view.document.setup_changed.connect(self._follow)
        self._follow()

    def pick(self, comparison: ActualVsPredicted) -> tuple[ActualVsPredicted, str]:
        """The chosen rows of a comparison, and what to call them."""
        chosen = self._chosen
        rows = comparison.subsets == Subset.__members__.get(chosen, -1)
        if not rows.any():
            rows, chosen = np.ones_like(rows), EVERY_ROW
        return comparison.only(rows), _(ROWS_TITLES[chosen])

    def _choose(self) -> None:
        self._wanted = self._chosen = self.currentData()
        self._view.updater.refresh()

    def _follow(self) -> None:
        data = self._view.document.project.data
        names = [EVERY_ROW, *(subset.name for subset in Subset if data and data.rows(subset).size)]
        self.clear()
        for name in names:
            self.addItem(_(SUBSET_TITLES.get(name, N_("all rows"))), name)
        # If the wanted subset is empty, use the last that has rows: test, or else validation.
        self._chosen = self._wanted if self._wanted in names else names[-1]
        self.setCurrentIndex(names.index(self._chosen))
        self.setVisible(len(names) > 2)
