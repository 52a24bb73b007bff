"""Chooses the past values that a model is given, and shows the equation that they make."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QWidget

from annsim.analysis.model.equation import model_equation
from annsim.data.sequences.lags import as_sequence, parse_steps, steps_text, with_lags
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.state.data_changes import prepare_and_use
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import ShortLabel, boxed, button, column, divider, label, row
from annsim.gui.widgets.controls import small_button
from annsim.gui.widgets.dialogs import Dialog
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _, ngettext

BUTTONS = 10  # lags 0 to 9; longer ones are typed
DEFAULT_LAGS = (1, 2)
MOST_LISTED = 40
Steps = tuple[int, ...]


def choose_lags(parent: QWidget, document: Document) -> None:
    """Open the dialog of lags for the project's data, and apply what is chosen."""

    def use(table: Table) -> None:
        prepare = partial(data.with_table, table)
        prepare_and_use(document, _("Choose lags"), prepare)

    data = document.project.dataset
    try:
        LagDialog(parent, data.table, document.project.network.is_recurrent, use).open()
    except InputError as error:
        document.refused.emit(str(error))


class LagLine:
    """The controls for a column's lags: a button for each short lag, and a field for any."""

    def __init__(self, name: str, can_be_present: bool, choose: Callable[[Steps], object]) -> None:
        self.steps: Steps = ()
        self.buttons = [small_button(str(lag), f"{name}: {lag}", True) for lag in range(BUTTONS)]
        for lag, each in enumerate(self.buttons):
            each.setAutoDefault(False)
            each.setFixedSize(2 * theme.current().normal, 2 * theme.current().normal)
            each.setStyleSheet(_chip_style())
            each.clicked.connect(lambda *_, lag=lag: choose(tuple(sorted({*self.steps} ^ {lag}))))
        self.buttons[0].setEnabled(can_be_present)
        self.field = QLineEdit(placeholderText=_("none"))
        self.field.setAccessibleName(name)

    def show_steps(self, steps: Steps) -> None:
        self.steps = steps
        for lag, each in enumerate(self.buttons):
            each.setChecked(lag in steps)
        if not self.field.isModified():
            self.field.setText(steps_text(steps))


def _unbroken(text: str) -> str:
    """Put word joiners into text that is not ASCII, as Chinese may wrap at any character."""
    return text if text.replace("−", "-").isascii() else "\u2060".join(text)


def _chip_style() -> str:
    colours = theme.current()
    return (
        f"QPushButton {{ padding: 0; border-radius: 6px; color: {colours.text} }}"
        f"QPushButton:checked {{ background: {colours.accent}; color: {colours.surface};"
        f" border-color: {colours.accent} }}"
        f"QPushButton:disabled {{ color: transparent; border-color: transparent }}"
    )


class LagDialog(Dialog):
    """Chooses each column's lags, and shows the equation of the model that they give."""

    def __init__(
        self, parent: QWidget, table: Table, has_state: bool, then: Callable[[Table], object]
    ) -> None:
        sequence = as_sequence(table)
        if not table.is_sequence:
            sequence = with_lags(table, min(max(DEFAULT_LAGS), table.n_rows - 1))
        super().__init__(parent, _("Lags"), _("Use these lags"))
        self._original, self.table, self._has_state, self._then = table, sequence, has_state, then
        names = [each.name for each in sequence.columns if each.role != "ignored"]
        self.lines: dict[str, LagLine] = {}
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 4, 0, 4)
        self._grid.setColumnStretch(2, 1)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.every = self._add_line(_("Every column"), names, "muted") if len(names) > 1 else None
        for name in names if len(names) <= MOST_LISTED else ():
            self.lines[name] = self._add_line(name, [name], "strong")
        listing = QScrollArea(widgetResizable=True)
        listing.setFrameShape(QScrollArea.Shape.NoFrame)
        listing.setWidget(boxed(self._grid))
        listing.setMinimumHeight(min(self._grid.sizeHint().height() + 4, 320))

        hint = _(
            "The rows are taken as time steps, oldest first, and split in that order. "
            "Lag 1 is the row before, and lag 0 the present value of an input."
        )
        self.equation, self.summary = label(wrap=True), label(look="caption", wrap=True)
        self.equation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        colours = theme.current()
        self.equation.setStyleSheet(
            f"font-size: {colours.normal + 3}px; padding: 12px;"
            f" background: {colours.well}; border-radius: 8px"
        )
        if table.is_sequence:
            self.last_row.insertWidget(0, button(_("Not a sequence"), self._remove_lags, "link"))
        parts = label(hint, "muted", True), listing, divider(), self.equation, self.summary
        self.setLayout(column(*parts, self.last_row, margin=18, spacing=10))
        self.setMinimumWidth(digits_width(84))
        self._show()

    def _add_line(self, title: str, names: Sequence[str], look: str) -> LagLine:
        has_input = any(each.role == "input" for each in self.table.named(names))
        line = LagLine(title, has_input, partial(self._click, names))
        line.field.textEdited.connect(partial(self._type, names))
        line.field.editingFinished.connect(lambda: line.field.setModified(False))
        name, place = ShortLabel(title, look), self._grid.rowCount()
        name.setFixedWidth(digits_width(18))
        self._grid.addWidget(name, place, 0)
        self._grid.addLayout(row(*line.buttons, spacing=3), place, 1)
        self._grid.addWidget(line.field, place, 2)
        return line

    def _click(self, names: Sequence[str], steps: Steps) -> None:
        for line in filter(None, [self.every, *self.lines.values()]):
            line.field.setModified(False)
        self._type(names, steps_text(steps))

    def _type(self, names: Sequence[str], text: str) -> None:
        try:
            steps, lags = parse_steps(text), dict(self.table.lags or {})
            for each in self.table.named(names):
                skips_lag_0 = len(names) > 1 and each.role == "target"  # lag 0 is for the inputs
                lags[each.name] = tuple(lag for lag in steps if lag or not skips_lag_0)
            present = {c.name for c in self.table.columns if c.role != "ignored"}
            self.table = with_lags(
                self.table, {name: lags[name] for name in lags if name in present}
            )
        except InputError as error:
            self._show(str(error))
        else:
            self._show()

    def _show(self, reason: str = "") -> None:
        table = self.table
        lags = {c.name: table.lags_of(c) for c in table.columns if c.role != "ignored"}
        for name, line in self.lines.items():
            line.show_steps(lags[name])
        if self.every is not None:
            shared = set.intersection(*({*steps} - {0} for steps in lags.values()))
            of_inputs = [lags[c.name] for c in table.columns if c.role == "input"]
            shared |= {0} if of_inputs and all(0 in steps for steps in of_inputs) else set()
            self.every.show_steps(tuple(sorted(shared)))
        terms = model_equation(table, self._has_state)[:400].split(", ")
        self.equation.setText(", ".join(map(_unbroken, terms)))
        history = ngettext(
            "The first row only supplies past values.",
            "The first {count:,} rows only supply past values.",
            table.longest_lag,
        ).format(count=table.longest_lag)
        notes = [note for note in table.notes if note not in self._original.notes]
        counts = table.summary(int(table.usable.sum()))
        lines = [counts, history] if table.longest_lag else [counts]
        self.summary.setText("\n".join([*lines, *notes]))
        self.problem.setText(reason or ("" if table.taps else _("Choose at least one lag.")))
        self.accept_button.setEnabled(not self.problem.text())

    def _remove_lags(self) -> None:
        super().accept()
        self._then(self._original.but(lags=None))

    def accept(self) -> None:
        if not self.problem.text():
            super().accept()
            if self.table != self._original:
                self._then(self.table)
