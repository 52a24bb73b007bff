"""The dialog "How the file is read", in which the reader's guesses can be overruled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from annsim.data.cells import AmbiguousTableError, cell_text
from annsim.data.readers.cell_range import CellRange, column_letters
from annsim.data.readers.delimited_text import SEPARATORS
from annsim.data.readers.guesses import BLOCKS
from annsim.data.readers.options import ROW_CHOICES, ReadOptions
from annsim.data.readers.read import ReadResult, read
from annsim.data.readers.sheet import Sheet
from annsim.data.readers.sheet_table import table_ranges
from annsim.data.readers.source import DataFile
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.formatting import without_options
from annsim.gui.dialogs.data.sheet_view import SheetView
from annsim.gui.files.projects import data_kinds
from annsim.gui.jobs.jobs import Jobs
from annsim.gui.widgets.basic import ComboBox, button, column, label, literal, row
from annsim.gui.widgets.dialogs import Dialog, choose_file, fit_to_screen
from annsim.gui.widgets.notes_box import Notes
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import N_, _

Use = Callable[[DataFile, ReadOptions, Table], object]
ANY_LINES = dict.fromkeys(ROW_CHOICES)
# What a choice takes back, because it would now point at other cells.
OUTDATED: dict[str, dict[str, Any]] = {
    "sheet": ANY_LINES | {"range": None, "transpose": None},
    "separator": {"range": None},
    "range": ANY_LINES,
    "transpose": ANY_LINES,
}
OUTDATED_NAMES: dict[str, Any] = dict.fromkeys(("numbers", "categories", "exact", "any_case"), ())
NAME_LINES_OFFERED = 12
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": N_("Chinese (GBK)"),
    "big5": N_("Chinese (Big5)"),
    "cp932": N_("Japanese (Shift JIS)"),
    "cp949": N_("Korean"),
    "cp1252": N_("Western (1252)"),
    "cp1250": N_("Central European (1250)"),
    "cp1251": N_("Cyrillic (1251)"),
}


@dataclass(frozen=True)
class ReadAttempt:
    """What came of reading a file: its table or the reason why there is none, and its cells."""

    found: ReadResult | None
    reason: str
    sheet: Sheet | None
    blocks: list[CellRange]

    @classmethod
    def of(cls, source: DataFile, found: ReadResult | None, reason: str = "") -> "ReadAttempt":
        sheet = source.sheet if "range" in source.choices else None
        is_turned = bool(found and found.reading.transpose)
        return cls(found, reason, sheet, table_ranges(sheet, is_turned) if sheet else [])


def has_several_blocks(found: ReadResult) -> bool:
    return any(guess.kind == BLOCKS for guess in found.body.guesses)


def read_file(
    parent: QWidget,
    jobs: Jobs,
    description: str,
    opened: Callable[[], DataFile],
    use: Use,
    reading: ReadOptions = ReadOptions(),  # noqa: B008
    always_ask: bool = False,
) -> None:
    """Read a file in a job and give its table to `use`, after asking how if that is in doubt.

    `use` also gets the file, and the options that the user chose, with which to read it again.
    """

    def job() -> tuple[DataFile, Table | ReadAttempt]:
        source = opened()
        try:
            found = read(source, reading)
        except InputError as error:
            if not isinstance(error, AmbiguousTableError) and reading == ReadOptions():
                raise  # no option can help
            return source, ReadAttempt.of(source, None, str(error))
        asks = always_ask or has_several_blocks(found)
        return source, ReadAttempt.of(source, found) if asks else found.table

    def show(source: DataFile, outcome: Table | ReadAttempt) -> None:
        if isinstance(outcome, Table):
            use(source, reading, outcome)
        else:
            dialog = ReadingDialog(parent, jobs, source, use, reading)
            dialog.show_attempt(outcome)
            dialog.open()

    jobs.start(job, lambda found: show(*found), description=description)


class ReadingDialog(Dialog):
    """A file's cells, with the range that is read and the other options for reading it."""

    def __init__(
        self, parent: QWidget, jobs: Jobs, source: DataFile, use: Use, reading: ReadOptions
    ) -> None:
        super().__init__(parent, _("How the file is read"), _("Use this data"))
        self._jobs, self.source, self._use = jobs, source, use
        self.reading = reading  # only the options that the user has set
        self.attempt = ReadAttempt(None, "", None, [])
        self.choices: dict[str, ComboBox] = {}
        self.range_line = QLineEdit(self, placeholderText="B4:G129")
        self.range_line.hide()
        self.range_line.editingFinished.connect(self._take_typed_range)
        self.transpose = QCheckBox(_("Swap rows and columns"))
        self.transpose.clicked.connect(lambda: self.choose("transpose", self.transpose.isChecked()))
        self.view = SheetView()
        self.view.picked.connect(partial(self.choose, "range"))
        self.summary, self.notes = label(look="strong"), Notes()
        self.targets_button = button("", self._choose_targets)
        self.last_row.insertWidget(0, self.targets_button)
        hint = _("Click a block, or drag over the cells to read, with their names.")
        self.hint = label(hint, "muted")
        title = row(label(source.file, "muted"), 6, self.summary, None, self.hint)
        parts = self._options_bar(), title, self.view, self.notes, self.last_row
        self.setLayout(column(*parts, margin=18, spacing=10))
        fit_to_screen(self, 76, 52)
        self.view.setFocus()

    def _options_bar(self) -> QGridLayout:
        titles = {
            "sheet": _("Sheet") if "header" in self.source.choices else _("Variables"),
            "range": _("Range"),
            "header": _("Names"),
            "encoding": _("Encoding"),
            "separator": _("Separator"),
            "decimal": _("Decimal mark"),
        }
        bar = QGridLayout()
        bar.setHorizontalSpacing(12)
        bar.setVerticalSpacing(2)
        offered = [name for name in titles if name in self.source.choices]
        for place, name in enumerate(offered):
            bar.addWidget(label(titles[name], "caption"), 0, place)
            bar.addWidget(self._control(name, titles[name]), 1, place)
        bar.addWidget(self.transpose, 1, len(offered))
        self.transpose.setVisible("transpose" in self.source.choices)
        bar.setColumnStretch(len(offered), 1)
        return bar

    def _control(self, name: str, title: str) -> QWidget:
        if name == "range":
            self.range_line.setAccessibleName(title)
            self.range_line.setFixedWidth(digits_width(14))
            self.range_line.show()
            return self.range_line
        choice = self.choices[name] = ComboBox(title)
        choice.setMinimumWidth(digits_width(26 if name in ("sheet", "header") else 18))
        choice.activated.connect(lambda: self.choose(name, choice.currentData()))
        return choice

    def _take_typed_range(self) -> None:
        if self.range_line.isModified():
            self.range_line.setModified(False)
            self.choose("range", self.range_line.text().strip() or None)

    def _choose_targets(self) -> None:
        if self.reading.targets is not None:
            self.choose("targets", None)
        else:
            title, take = _("Choose the file of targets"), partial(self.choose, "targets")
            choose_file(self, title, data_kinds(), take, self.source.folder)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in the range reads the table again, and must not also accept it.
        if not (self.range_line.hasFocus() and event.text() == "\r"):
            super().keyPressEvent(event)

    def accept(self) -> None:
        found = self.attempt.found
        if self.job.is_running or found is None:  # the click entered a range: show its table first
            return
        reading, table = self.reading, found.table
        if has_several_blocks(found):  # accepting the block that is shown is a choice too
            reading = replace(reading, range=found.reading.range)
            table = table.but(guesses=tuple(g for g in table.guesses if g.kind != BLOCKS))
        super().accept()
        self._use(self.source, reading, table)

    def choose(self, name: str, value: Any) -> None:
        """Set one of the `ReadOptions`, and read the file again."""
        outdated = OUTDATED.get(name, {}) | ({} if name == "decimal" else OUTDATED_NAMES)
        self.reading = replace(self.reading, **outdated | {name: value})
        self.read_again()

    def read_again(self) -> None:
        reading = self.reading

        def job() -> ReadAttempt:
            try:
                return ReadAttempt.of(self.source, self.read(reading))
            except InputError as error:
                return ReadAttempt.of(self.source, None, str(error))

        def show(attempt: ReadAttempt | None, reason: str) -> None:
            self.show_attempt(attempt or ReadAttempt(None, reason, None, []))

        description = _("Reading {file}…").format(file=self.source.file)
        self.summary.setText(_("Reading…"))
        self.recompute(self._jobs, description, job, show)

    def read(self, reading: ReadOptions) -> ReadResult:
        """Read the file with the given options. This runs off the window's thread."""
        return read(self.source, reading)

    def summary_of(self, table: Table) -> str:
        return table.summary(int(table.usable.sum()))

    def show_attempt(self, attempt: ReadAttempt) -> None:
        """Show the table that was read, or else the reason why none could be."""
        self.attempt, found = attempt, attempt.found
        used = found.reading if found else self.reading
        self.accept_button.setEnabled(found is not None)
        self.problem.setText(without_options(attempt.reason))
        self.summary.setText(
            self.summary_of(found.table) if found else _("This cannot be read yet")
        )
        guesses = [guess.sentence for guess in found.body.guesses] if found else []
        # A sheet shows for itself what the other notes say.
        self.notes.show_notes(
            [*guesses, *(found.body.notes if found and not attempt.sheet else [])]
        )
        self.range_line.setText(used.range or "")
        self.transpose.setChecked(bool(used.transpose))
        self.hint.setVisible(attempt.sheet is not None)
        if self.reading.targets is None:
            self.targets_button.setText(_("Targets from a second file…"))
        else:
            text = _("Leave out {file}").format(file=Path(self.reading.targets).name)
            self.targets_button.setText(literal(text))
        self._show_cells(attempt)
        for name, choice in self.choices.items():
            choice.clear()
            options, value = self._options(name, used), getattr(used, name)
            if value not in options:
                text = str(value).upper() if name == "encoding" else str(value)
                choice.addItem(_("Automatic") if value is None else text, value)
            for option, text in options.items():
                choice.addItem(text, option)
            choice.setCurrentIndex(list(options).index(value) if value in options else 0)

    def _show_cells(self, attempt: ReadAttempt) -> None:
        found, chosen, names = attempt.found, None, None
        if attempt.sheet is None:
            self.view.show_columns(found.body if found else None)
            return
        if found and found.reading.range:
            chosen = CellRange.parse(found.reading.range)
            if header := found.reading.header:
                names = CellRange(header - 1, 0, header, max(chosen))
                names = names.turned() if found.reading.transpose else names
        self.view.show_sheet(attempt.sheet, attempt.blocks, chosen, names)

    def _options(self, name: str, used: ReadOptions) -> Mapping[Any, str]:
        if name == "sheet":
            return {sheet: sheet for sheet in self.source.sheets}
        if name == "header":
            return {0: _("No names")} | self._lines_for_names(bool(used.transpose))
        if name == "decimal":
            return {".": _("point, as in 1.5"), ",": _("comma, as in 1,5")}
        named = ENCODINGS if name == "encoding" else SEPARATORS
        return {key: _(text) for key, text in named.items()}

    def _lines_for_names(self, is_turned: bool) -> dict[int, str]:
        """The first lines of the range by number, or its first columns if the table is turned."""
        if (sheet := self.attempt.sheet) is None:
            return {}
        area, lines = self.view.highlighted or sheet.whole, {}
        area = area.turned() if is_turned else area
        for line in range(max(area.top - 2, 0), area.bottom)[:NAME_LINES_OFFERED]:
            places = [(at, line) if is_turned else (line, at) for at in area.columns[:20]]
            if cells := ", ".join(filter(None, (cell_text(sheet.cell(*at)) for at in places))):
                text = _("Column {letter}: {cells}") if is_turned else _("Line {line}: {cells}")
                cells = cells if len(cells) <= 40 else cells[:40] + "…"
                lines[line + 1] = text.format(
                    letter=column_letters(line), line=line + 1, cells=cells
                )
        return lines
