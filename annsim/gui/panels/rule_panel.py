"""The learning rule with its settings, and when to stop. All of it comes from the declarations."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from annsim.gui.document import Document
from annsim.gui.formula import FormulaLabel
from annsim.gui.panels.form import Form, entries_of
from annsim.gui.widgets import Choice, Slot, boxed, column, heading, label, tip
from annsim.i18n import _
from annsim.project import edits
from annsim.project.project import Project
from annsim.rules.base import Stop
from annsim.rules.registry import RULES


def change_setting(document: Document, name: str, value: Any, gesture: object) -> None:
    edit = partial(edits.with_settings, settings={name: value})
    document.edit(_("Change {name}").format(name=name), edit, gesture)


class RulePanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.chooser = Choice(_("Learning rule"))
        self.chooser.setProperty("look", "strong")
        for name, rule in RULES.items():
            self.chooser.addItem(f"{_(rule.title)}  {name}", name)
            row = self.chooser.count() - 1
            self.chooser.setItemData(row, tip(_(rule.summary)), Qt.ItemDataRole.ToolTipRole)
        self.chooser.activated.connect(self._choose)
        self._formula = FormulaLabel(document.background)
        self._summary = label(look="caption", wrap=True)
        self._summary.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        card = boxed(column(self._formula, self._summary, margin=9, spacing=4))
        card.setProperty("look", "well")
        self._slot, self._shown_rule = Slot(), ""
        self.setLayout(
            column(heading(_("Learning rule")), self.chooser, card, self._slot, spacing=8)
        )
        document.set_up_changed.connect(self._follow)
        self._follow()

    def _choose(self) -> None:
        edit = partial(edits.with_rule, rule_name=self.chooser.currentData())
        self._document.edit(_("Change the rule"), edit)

    def _follow(self) -> None:
        rule = self._document.project.stage.rule
        if rule.name != self._shown_rule:
            self._shown_rule = rule.name
            self.chooser.setCurrentIndex(self.chooser.findData(rule.name))
            self._formula.show_formula(rule.formula)
            self._summary.setText(_(rule.summary))
            # What every rule of its kind has comes after what is particular to this one.
            entries = sorted(entries_of(type(rule)), key=lambda entry: bool(entry.choices))
            self.form = Form(entries, partial(change_setting, self._document), named=True)
            self._slot.hold(self.form)
        self.form.show_values(rule.fields())


class StopPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        entries = [*entries_of(Stop), *entries_of(Project, ["seed"])]
        self.form = Form(entries, self._change, named=True)
        self.setLayout(column(heading(_("Stop when")), self.form, spacing=8))
        document.set_up_changed.connect(self._follow)
        self._follow()

    def _change(self, name: str, value: Any, gesture: object) -> None:
        if name == "seed":
            self._document.edit(_("Change the seed"), partial(edits.with_seed, seed=value))
        else:
            change_setting(self._document, name, value, gesture)

    def _follow(self) -> None:
        project = self._document.project
        self.form.show_values(project.stage.stop.fields() | {"seed": project.seed})
