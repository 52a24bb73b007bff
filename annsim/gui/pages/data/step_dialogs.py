"""The small dialogs of the Data page. Each shows what it would do before it is accepted."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from annsim.data.cells import typed_number
from annsim.data.checks.leaks import without_derived_leaks
from annsim.data.column import Column, number_text
from annsim.data.column_edits import with_column_named, with_transform
from annsim.data.steps.apply import derivation, exclusion_where, with_step
from annsim.data.steps.kinds import ExcludedRows, MissingCode, row_listing
from annsim.data.steps.transforms import TRANSFORMS
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.jobs.jobs import Jobs
from annsim.gui.pages.data.profile import ColumnProfile
from annsim.gui.state.data_changes import TableChange
from annsim.gui.widgets.basic import ComboBox, button, column, label, row, tip
from annsim.gui.widgets.dialogs import Dialog
from annsim.gui.widgets.flow import flowing, shortened
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _, listing, ngettext, short_listing

WIDTH = 74  # digits
MOST_NAME_BUTTONS, VALUES_SHOWN = 24, 5


class TableDialog(Dialog):
    """A dialog that makes one change to the table, and tries it out whenever a field changes."""

    def __init__(
        self, parent: QWidget, jobs: Jobs, table: Table, title: str, accept_text: str
    ) -> None:
        super().__init__(parent, title, accept_text)
        self._jobs, self.table = jobs, table
        self.outcome = label(look="muted", wrap=True)
        self.last_row.replaceWidget(self.problem, label())
        self.setMinimumWidth(digits_width(WIDTH))

    def lay_out(self, *parts: QWidget | QLayout | int) -> None:
        # Measured on words of the present language, since a line of Chinese is taller.
        height = label("\n".join([_("Column")] * 3), "muted").sizeHint().height()
        for line in self.outcome, self.problem:  # of one height, as they take turns
            line.setMinimumHeight(height)
        self.setLayout(
            column(*parts, 4, self.outcome, self.problem, None, self.last_row, margin=18)
        )
        self.problem.hide()
        self.try_out()

    def field(self, name: str, text: str = "", example: str = "") -> QLineEdit:
        line = QLineEdit(text, placeholderText=example)
        line.setAccessibleName(name)
        line.textChanged.connect(self.try_out)
        line.returnPressed.connect(self._accept_when_tried)
        return line

    def column_choice(self, columns: Sequence[Column], chosen: str) -> ComboBox:
        choice = ComboBox(_("Column"))
        choice.addItems([each.name for each in columns])
        choice.setCurrentText(chosen)
        choice.currentIndexChanged.connect(self.try_out)
        return choice

    def change(self) -> TableChange | None:
        """The change that the fields describe, or None while they are empty."""
        raise NotImplementedError

    def describe(self, changed: Table) -> str:
        """What the change does, given its result. This runs off the window's thread."""
        return ""

    def try_out(self) -> None:
        change = self.change()
        self.recompute(
            self._jobs, "", lambda: change and self.describe(change(self.table)), self._show
        )

    def _show(self, outcome: str | None, reason: str) -> None:
        self.outcome.setText(outcome or "")
        self.problem.setText(reason)
        shown, hidden = (self.problem, self.outcome) if reason else (self.outcome, self.problem)
        hidden.hide()  # first, or the dialog would grow to hold both
        shown.show()

    def _accept_when_tried(self) -> None:
        if self.job.is_running:
            self.after_job = self.accept_button.click


def titled(widget: QWidget) -> QLayout:
    """A field under its name."""
    return column(label(widget.accessibleName(), "caption"), widget, spacing=3)


class FormulaDialog(TableDialog):
    """A dialog with a formula, which can be put together by clicking names and signs."""

    formula: QLineEdit

    def keys(self, columns: Sequence[Column], signs: Sequence[str]) -> QLayout:
        """Buttons that write the columns' names and some signs into the formula."""
        room = digits_width(WIDTH) - 36
        keys = [button(sign, partial(self._insert, sign), "small") for sign in signs]
        if len(columns) > MOST_NAME_BUTTONS:
            choice = ComboBox(_("Column"))
            choice.addItems([each.name for each in columns])
            choice.textActivated.connect(lambda name: self._insert(_in_formula(name)))
            return column(choice, flowing(keys, room, 4))
        names = []
        for each in columns:
            write = partial(self._insert, _in_formula(each.name))
            names.append(button(shortened(each.name, room // 3), write, "small"))
            names[-1].setToolTip(tip(each.title))
        return column(flowing(names, room, 4), flowing(keys, room, 4))

    def _insert(self, text: str) -> None:
        before = self.formula.text()[: self.formula.cursorPosition()]
        is_tight = not before or before[-1] in " (" or text == ")"
        self.formula.insert(text if is_tight else f" {text}")
        self.formula.setFocus()


def _in_formula(name: str) -> str:
    """A column's name, in brackets unless it is one plain word."""
    return name if re.fullmatch(r"[^\W\d]\w*", name) else f"[{name}]"


class DeriveDialog(FormulaDialog):
    """Asks for the name and the formula of a derived column."""

    def __init__(self, parent: QWidget, jobs: Jobs, table: Table) -> None:
        super().__init__(parent, jobs, table, _("Derive a column"), _("Add the column"))
        self.formula = self.field(_("Formula"), example=_("Click the names below, or type"))
        self.name = self.field(_("Name"), example=_("optional"))
        fields = row(titled(self.formula), titled(self.name), spacing=10)
        fields.setStretch(0, 5)
        fields.setStretch(1, 2)
        numbers = [each for each in table.columns if each.holds_numbers]
        signs = ["+", "−", "×", "÷", "^", "(", ")", "sqrt(", "ln(", "exp("]
        self.lay_out(fields, self.keys(numbers, signs))

    def change(self) -> TableChange | None:
        name, formula = self.name.text(), self.formula.text().strip()

        def derive(table: Table) -> Table:
            step = derivation(table, name, formula)
            return without_derived_leaks(with_step(table, step), [step.name])

        return derive if formula else None

    def describe(self, changed: Table) -> str:
        derived = changed.column(list(changed.derivations)[-1])
        profile = ColumnProfile(derived, changed.excluded)
        first = [profile.text_of(value) or "?" for value in derived.values[:VALUES_SHOWN].tolist()]
        lines = [_("The first rows: {values}").format(values="   ".join(first))]
        if profile.ends:
            low, high = map(profile.number_text, profile.ends)
            lines.append(_("It runs from {low} to {high}.").format(low=low, high=high))
        if n_missing := int(derived.missing.sum()):
            lines.append(_("Rows in which it has no value: {count:,}").format(count=n_missing))
        return "\n".join(lines)


class ConditionDialog(FormulaDialog):
    """Asks for a condition, to exclude the rows that meet it or else only to show them."""

    def __init__(
        self, parent: QWidget, jobs: Jobs, table: Table, condition: str, excludes: bool
    ) -> None:
        title = _("Exclude rows by a condition") if excludes else _("Filter by a condition")
        super().__init__(parent, jobs, table, title, _("Exclude") if excludes else _("Filter"))
        self._excludes, self._rows = excludes, np.zeros(0, int)  # those that meet it
        self.formula = self.field(_("Condition"), condition, _("such as age > 90"))
        self.reason = self.field(_("Reason"), example=_("optional; the report gives it"))
        keys = self.keys(table.columns, ["<", "≤", "=", "≠", "≥", ">", _("and"), _("or")])
        self.lay_out(titled(self.formula), keys, titled(self.reason) if excludes else 0)

    def open(self) -> None:
        super().open()
        self.formula.end(False)  # Qt has selected its beginning, which typing would replace

    @classmethod
    def beginning_for(cls, name: str) -> str:
        """The start of a condition on a column, for the user to finish."""
        return f"{_in_formula(name)} > "

    def change(self) -> TableChange | None:
        condition, reason = self.formula.text(), self.reason.text().strip()
        if not re.search(r"[<>=≤≥≠＜＞＝]\s*[^\s=]", condition):
            return None  # it is still being written

        def exclude(table: Table) -> Table:
            step = exclusion_where(table, condition, reason)
            meets = step.excluded({each.name: each for each in table.columns}, table.n_rows)
            if not meets.any():
                raise InputError(_("No row meets that condition."))
            self._rows = np.flatnonzero(meets)
            return with_step(table, step) if self._excludes else table

        return exclude

    def describe(self, changed: Table) -> str:
        count, rows = self._rows.size, row_listing(self._rows[:20].tolist())
        line = ngettext("{count:,} row meets it: {rows}", "{count:,} rows meet it: {rows}", count)
        return line.format(count=count, rows=rows)


class ReasonDialog(TableDialog):
    """Asks why some picked rows are to be excluded."""

    def __init__(self, parent: QWidget, jobs: Jobs, table: Table, step: ExcludedRows) -> None:
        super().__init__(parent, jobs, table, step.sentence, _("Exclude"))
        self._step = step
        self.reason = self.field(_("Reason"), example=_("optional; the report gives it"))
        self.lay_out(label(step.sentence, "strong", wrap=True), titled(self.reason))

    def change(self) -> TableChange:
        return partial(with_step, step=self._step.but(reason=self.reason.text().strip()))

    def describe(self, changed: Table) -> str:
        return _(
            "An excluded row keeps its number, and is left out of training and of every score."
        )


class MissingCodeDialog(TableDialog):
    """Asks for a number that stands for a missing cell, in some columns or in one to be chosen."""

    def __init__(self, parent: QWidget, jobs: Jobs, table: Table, names: Sequence[str]) -> None:
        super().__init__(parent, jobs, table, _("A value that means missing"), _("Take as missing"))
        read = [c for c in table.columns if c.holds_numbers and c.name not in table.derivations]
        self._names = [each.name for each in read if each.name in names]
        self.choice = self.column_choice(read, next(iter(self._names), ""))
        self.code = self.field(_("Value"), example="-999")
        several = label(short_listing(self._names), "strong", wrap=True)
        self.lay_out(several if len(self._names) > 1 else titled(self.choice), titled(self.code))
        self.code.setFocus()

    def change(self) -> TableChange | None:
        names = self._names if len(self._names) > 1 else [self.choice.currentText()]
        code = typed_number(self.code.text())
        return None if code is None else partial(with_missing_code, names=names, code=code)

    def describe(self, changed: Table) -> str:
        before, after = (
            sum(int(c.missing.sum()) for c in t.columns_behind(t.columns))
            for t in (self.table, changed)
        )
        return _("Cells that become missing: {count:,}").format(count=after - before)


def with_missing_code(table: Table, names: Sequence[str], code: float) -> Table:
    """The table with `code` taken as missing in those of the named columns that hold it."""
    holding = [each.name for each in table.named(names) if code in each.as_number().values]
    if not holding:
        message = _("No cell of {names} holds {code}.")
        raise InputError(message.format(names=listing(names, 6), code=number_text(code)))
    for name in holding:
        table = with_step(table, MissingCode(column=name, code=code))
    return table


class TransformDialog(TableDialog):
    """Asks for a column, and the function that it is to pass through."""

    def __init__(self, parent: QWidget, jobs: Jobs, table: Table, name: str) -> None:
        super().__init__(parent, jobs, table, _("Transform a column"), _("Transform"))
        numbers = [each for each in table.columns if each.is_modelled and not each.is_text]
        self.choice, self.function = self.column_choice(numbers, name), ComboBox(_("Function"))
        for function, transform in TRANSFORMS.items():
            self.function.addItem(transform.notation.format("x"), function)
        self.function.currentIndexChanged.connect(self.try_out)
        self.lay_out(row(titled(self.choice), titled(self.function), spacing=10))

    def change(self) -> TableChange | None:
        name, function = self.choice.currentText(), self.function.currentData()
        return partial(with_transform, names=[name], function=function) if name else None

    def describe(self, changed: Table) -> str:
        return _(
            "A log suits values that span several powers of ten. "
            "The table, the predictions and the scores stay in the column's own unit."
        )


class NameDialog(TableDialog):
    """Asks for a column's unit and, unless a file has named it, for its name."""

    def __init__(
        self, parent: QWidget, jobs: Jobs, table: Table, old: Column, can_rename: bool
    ) -> None:
        super().__init__(parent, jobs, table, _("Name and unit"), _("Change"))
        self._old = old.name
        self.name = self.field(_("Name"), old.name)
        self.unit = self.field(_("Unit of measurement"), old.unit, _("optional"))
        self.name.setEnabled(can_rename)
        self.lay_out(row(titled(self.name), titled(self.unit), spacing=10))
        first = self.name if can_rename else self.unit
        first.setFocus()
        first.selectAll()

    def change(self) -> TableChange:
        return partial(
            with_column_named, old=self._old, new=self.name.text(), unit=self.unit.text()
        )
