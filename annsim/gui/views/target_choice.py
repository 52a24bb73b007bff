"""Lets a view that shows one target at a time choose among several."""

from annsim.analysis.metrics import Comparison
from annsim.data.coding import ClassCoding, NumberCoding
from annsim.gui.views.base import View
from annsim.gui.widgets import Choice
from annsim.i18n import _


class TargetChoice(Choice):
    """Hidden while there is only one target of its kind."""

    def __init__(self, view: View, kind: type[NumberCoding | ClassCoding]) -> None:
        super().__init__(_("Target"))
        self.setParent(view)
        self.setMinimumContentsLength(10)
        self._view, self._kind = view, kind
        self.chosen = ""  # a copy that can be read off the window's thread
        self.activated.connect(self._choose)
        view.document.set_up_changed.connect(self._follow)
        self._follow()

    def pick(self, comparisons: list[Comparison]) -> Comparison:
        suitable = [each for each in comparisons if isinstance(each.coding, self._kind)]
        return next((each for each in suitable if each.coding.name == self.chosen), suitable[0])

    def _choose(self) -> None:
        self.chosen = self.currentText()
        self._view.feed.refresh()

    def _follow(self) -> None:
        data = self._view.document.project.data
        targets = data.coding.targets if data else ()
        self.clear()
        self.addItems([target.name for target in targets if isinstance(target, self._kind)])
        self.setCurrentText(self.chosen)
        self.setVisible(self.count() > 1)
