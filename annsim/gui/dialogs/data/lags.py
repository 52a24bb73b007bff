"""Chooses the past values that a model is given, and shows the equation that they make."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QScrollArea, QWidget

from annsim.analysis.model.equation import model_equation
from annsim.data.adapting import adapted, as_set_up, own_setup
from annsim.data.dataset import Dataset
from annsim.data.missing_notes import gap_counts
from annsim.data.sequences.lags import (
    parse_steps,
    steps_text,
    with_lags,
    with_usual_lags,
    without_lags,
)
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.jobs.jobs import Jobs
from annsim.gui.state.data_changes import prepare_and_use
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import ShortLabel, boxed, button, column, divider, label, row
from annsim.gui.widgets.controls import small_button
from annsim.gui.widgets.dialogs import Dialog
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _

BUTTONS = 10  # lags 0 to 9; longer ones are typed
DEFAULT_LAGS = (1, 2)
MOST_LISTED = 40
Steps = tuple[int, ...]


def choose_lags(parent: QWidget, document: Document) -> None:
    """Open the dialog of lags for the project's data, and apply what is chosen."""
    use = partial(prepare_and_use, document, _("Choose lags"))
    project = document.project
    try:
        LagDialog(parent, document.jobs, project.dataset, project.network.is_recurrent, use).open()
    except InputError as error:
        document.refused.emit(str(error))


def _with_open_lags(data: Dataset) -> Dataset:
    """The user's own data with its lags left to annsim, and with those that a network then gets."""
    from annsim.studies.fitting.open_lags import with_plant_lags  # which loads SciPy

    own = as_set_up(data)
    return adapted(with_plant_lags(own.with_table(with_lags(own.table, "auto"))), with_usual_lags)


def _with_own_lags(data: Dataset, table: Table) -> Dataset:
    """The data with the table's lags as the user's own, even if annsim had chosen the same."""
    changed = data.with_table(table)
    if not (adaptation := changed.adaptation):
        return changed
    return changed.but(adaptation=adaptation.but(own=adaptation.own.but(lags=table.lags)))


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
        self,
        parent: QWidget,
        jobs: Jobs,
        data: Dataset,
        has_state: bool,
        use: Callable[[Callable[[], Dataset]], object],
    ) -> None:
        """`use` is given a function that prepares the data with the chosen lags."""
        sequence = table = data.table
        if not table.lags:
            sequence = with_lags(table, min(max(DEFAULT_LAGS), table.n_rows - 1))
        super().__init__(parent, _("Lags"), _("Use these lags"))
        self._data, self.table, self._has_state = data, sequence, has_state
        self._jobs, self._use, self._was_open = jobs, use, own_setup(data).lags == {}
        self._found: Dataset | None = None  # with the lags that annsim finds
        self.automatic = QCheckBox(_("Let annsim find the lags"))
        self.automatic.setChecked(self._was_open)
        self.automatic.toggled.connect(self._find_if_wanted)
        names = [each.name for each in sequence.columns if each.is_modelled]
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
            "Lag 1 is the step before, and lag 0 the present value of an input."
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
        parts = self.automatic, listing, divider(), self.equation, self.summary
        self.setLayout(
            column(label(hint, "muted", True), *parts, self.last_row, margin=18, spacing=10)
        )
        self.setMinimumWidth(digits_width(84))
        self._show()
        if self._was_open and not table.lags:
            self._find_if_wanted()

    def _find_if_wanted(self) -> None:
        self.job.cancel()
        if not self.automatic.isChecked():
            self._show()
            return
        self.summary.setText(_("Finding the lags…"))
        self.recompute(self._jobs, "", partial(_with_open_lags, self._data), self._show_found)

    def _show_found(self, found: Dataset | None, reason: str) -> None:
        self._found, self.table = found, found.table if found else self.table
        self._show(reason)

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
        self.automatic.setChecked(False)
        try:
            steps, lags = parse_steps(text), dict(self.table.lags or {})
            for each in self.table.named(names):
                skips_lag_0 = len(names) > 1 and each.role == "target"  # lag 0 is for the inputs
                lags[each.name] = tuple(lag for lag in steps if lag or not skips_lag_0)
            present = {c.name for c in self.table.columns if c.is_modelled}
            self.table = with_lags(
                self.table, {name: lags[name] for name in lags if name in present}
            )
        except InputError as error:
            self._show(str(error))
        else:
            self._show()

    def _show(self, reason: str = "") -> None:
        table = self.table
        lags = {c.name: table.lags_of(c) for c in table.columns if c.is_modelled}
        for name, line in self.lines.items():
            line.show_steps(lags.get(name, ()))
        if self.every is not None:
            shared = set.intersection(*({*steps} - {0} for steps in lags.values()))
            of_inputs = [lags[c.name] for c in table.columns if c.role == "input"]
            shared |= {0} if of_inputs and all(0 in steps for steps in of_inputs) else set()
            self.every.show_steps(tuple(sorted(shared)))
        terms = model_equation(table, self._has_state)[:400].split(", ")
        self.equation.setText(", ".join(map(_unbroken, terms)))
        notes = [note for note in table.notes if note not in self._data.table.notes]
        counts = table.summary(int(table.usable.sum()))
        if self.automatic.isChecked():
            notes.append(_("Fit my data tries other lags too, and keeps the best."))
        self.summary.setText("\n".join([counts, *gap_counts(table), *notes]))
        self.problem.setText(reason or ("" if table.taps else _("Choose at least one lag.")))
        self.accept_button.setEnabled(not self.problem.text())

    def _remove_lags(self) -> None:
        super().accept()
        self._use(lambda: _with_own_lags(self._data, without_lags(self._data.table)))

    def accept(self) -> None:
        if self.problem.text() or self.job.is_running:
            return
        super().accept()
        data, table, found = self._data, self.table, self._found
        if not self.automatic.isChecked():
            if self._was_open or table != data.table:
                self._use(partial(_with_own_lags, data, table))
        elif found and not (self._was_open and data.table.lags):
            self._use(lambda: found)
