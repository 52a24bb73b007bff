"""The stages of the recipe, such as a genetic search and then Levenberg–Marquardt."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QTabBar, QWidget

from annsim.gui.panels.rule_chooser import RuleChooser
from annsim.gui.state.document import Document
from annsim.gui.widgets.basic import button, column, heading, new_menu, row, tip
from annsim.i18n import _
from annsim.project.edits import setup
from annsim.project.suitability import is_on_bench, refusal_reasons
from annsim.project.values.recipe import Stage


class StageStrip(QWidget):
    """Tabs that select the stage whose rule and stop settings are shown below.

    With a single stage, only the heading and its menu are shown.
    """

    changed = Signal()  # another stage was selected, or the project's set-up changed

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._in_progress = 0
        self.tabs = QTabBar(expanding=False)
        self.tabs.setAccessibleName(_("Stages"))
        # A click takes the focus, so that a number being typed goes to the stage it was meant for.
        self.tabs.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.tabs.currentChanged.connect(self.changed)
        self.more = button(_("stages") + " ▾", self._offer_changes, "link")
        self.more.setProperty("small", True)
        self.more.setToolTip(
            tip(_("Train with several rules in turn, each from where the last ended."))
        )
        self._heading = heading("")
        self.setLayout(column(row(self._heading, None, self.more), self.tabs, spacing=0))
        document.setup_changed.connect(self._follow)
        self._follow()

    @property
    def index(self) -> int:
        return min(self.tabs.currentIndex(), len(self._document.project.recipe) - 1)

    @property
    def stage(self) -> Stage:
        return self._document.project.recipe[self.index]

    def offer_rules(self, anchor: QWidget, on_choice: Callable[[str], object]) -> None:
        """Open the list of rules under `anchor`. `on_choice` gets the chosen rule's name."""
        reasons = refusal_reasons(self._document.project)
        self.popup = RuleChooser(anchor, reasons, self.stage.rule.name, on_choice)

    def _follow(self) -> None:
        project = self._document.project
        picked = self.index if project.stage_index == self._in_progress else project.stage_index
        self._in_progress = project.stage_index
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for number, stage in enumerate(project.recipe, 1):
                self.tabs.addTab(f"{number}  {stage.rule.name}")
            self.tabs.setCurrentIndex(max(picked, 0))
        self.tabs.setVisible(len(project.recipe) > 1)
        self._heading.setText(_(project.stage.rule.problem.rule_heading).upper())
        self.more.setVisible(not is_on_bench(project))
        self.changed.emit()

    def _offer_changes(self) -> None:
        self.menu = menu = new_menu(self)
        for text, place in ((_("Add a stage before…"), 0), (_("Add a stage after…"), 1)):
            add = partial(self._add, self.index + place)
            menu.addAction(text, partial(self.offer_rules, self, add))
        remove = partial(setup.without_stage, index=self.index)
        action = menu.addAction(
            _("Remove this stage"), lambda: self._document.edit(_("Remove a stage"), remove)
        )
        action.setEnabled(self.tabs.count() > 1)
        menu.popup(
            self.mapToGlobal(QPoint(self.width() - menu.sizeHint().width(), self.more.height()))
        )

    def _add(self, index: int, rule_name: str) -> None:
        add = partial(setup.with_stage_added, rule_name=rule_name, index=index)
        if self._document.edit(_("Add a stage"), add):
            self.tabs.setCurrentIndex(index)
