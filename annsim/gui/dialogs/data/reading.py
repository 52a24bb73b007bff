"""The preview of a file or of pasted text, in which the reader's guesses can be overruled."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QKeyEvent, QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from annsim.data.cells import AmbiguousTableError, cell_text
from annsim.data.readers.delimited_text import SEPARATORS
from annsim.data.readers.read import ReadResult, read
from annsim.data.readers.source import ROW_CHOICES, DataFile, ReadOptions
from annsim.data.table import Table
from annsim.gui.dialogs.data.roles import ImportDialog
from annsim.gui.jobs.jobs import Jobs
from annsim.gui.widgets.basic import ComboBox, label
from annsim.gui.widgets.tables.spreadsheet import without_options
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import N_, _

ANY_ROWS = dict.fromkeys(ROW_CHOICES)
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


def preview(
    parent: QWidget,
    jobs: Jobs,
    description: str,
    open_source: Callable[[], DataFile],
    then: Callable[[Table], object],
    suited: Callable[[Table], Table] = lambda table: table,
) -> None:
    """Read a source in a job and open its preview, even if the user must say how to read it.

    `suited` corrects the reader's guess at the roles, for the network that will learn from them.
    """

    def job() -> tuple[DataFile, ReadResult | None, str]:
        source = open_source()
        try:
            return source, read(source, ReadOptions()), ""
        except AmbiguousTableError as error:
            return source, None, str(error)

    def show(source: DataFile, found: ReadResult | None, reason: str) -> None:
        dialog = ReadingDialog(parent, jobs, source, then)
        dialog.suited = suited
        dialog.show_outcome(found, reason)
        dialog.open()

    jobs.start(job, lambda found: show(*found), description=description)


def read_file(
    parent: QWidget,
    jobs: Jobs,
    description: str,
    opened: Callable[[], DataFile],
    use: Callable[[DataFile, ReadOptions, Table], object],
    reading: ReadOptions = ReadOptions(),  # noqa: B008
    always_ask: bool = False,
) -> None:
    """Read a file in a job and give its table to `use`, after asking how if that is in doubt.

    `use` also gets the file, and the options that the user chose, with which to read it again.
    """

    def job() -> tuple[DataFile, ReadResult | None, str]:
        source = opened()
        try:
            return source, read(source, reading), ""
        except AmbiguousTableError as error:
            return source, None, str(error)

    def show(source: DataFile, found: ReadResult | None, reason: str) -> None:
        if found and not always_ask:
            use(source, reading, found.table)
            return
        dialog: ReadingDialog = ReadingDialog(
            parent, jobs, source, lambda table: use(source, dialog.reading, table)
        )
        dialog.reading = reading
        dialog.show_outcome(found, reason)
        dialog.open()

    jobs.start(job, lambda found: show(*found), description=description)


def _shortened(text: str) -> str:
    return text if len(text) <= 40 else text[:40] + "…"


class ReadingDialog(ImportDialog):
    """The import dialog with controls for how a file is read, such as its sheet and encoding."""

    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        source: DataFile,
        then: Callable[[Table], object],
    ) -> None:
        super().__init__(parent, None, then)
        self.setWindowTitle(source.name)
        self._jobs, self.source = jobs, source
        self.reading = ReadOptions()  # only the options that the user has set
        self.choices: dict[str, ComboBox] = {}
        self.row_lines: dict[str, QLineEdit] = {}
        titles = {
            "sheet": _("Sheet") if "header" in source.choices else _("Variables"),
            "header": _("Names"),
            "first_row": _("From row"),
            "last_row": _("To row"),
            "encoding": _("Encoding"),
            "separator": _("Separator"),
            "decimal": _("Decimal mark"),
        }
        bar = QGridLayout()
        bar.setHorizontalSpacing(12)
        bar.setVerticalSpacing(2)
        offered = [name for name in titles if name in source.choices]
        for place, name in enumerate(offered):
            make = self._row_line if name.endswith("_row") else self._choice
            bar.addWidget(label(titles[name], "caption"), 0, place)
            bar.addWidget(make(name, titles[name]), 1, place)
        self.transpose = QCheckBox(_("Swap rows and columns"))
        self.transpose.toggled.connect(self._swap)
        bar.addWidget(self.transpose, 1, len(offered))
        bar.setColumnStretch(len(offered), 1)
        self.parts.insertLayout(1, bar)

    def _swap(self, is_swapped: bool) -> None:
        self.forget_choices()  # a column of the same name now holds other cells
        self.read_again(transpose=is_swapped, **ANY_ROWS)

    def _choice(self, name: str, title: str) -> ComboBox:
        choice = self.choices[name] = ComboBox(title)
        choice.setMinimumWidth(digits_width(26 if name in ("sheet", "header") else 19))
        outdated = ANY_ROWS if name in ("sheet", "header") else {}
        choice.activated.connect(lambda: self.read_again(**outdated | {name: choice.currentData()}))
        return choice

    def _row_line(self, name: str, title: str) -> QLineEdit:
        line = self.row_lines[name] = QLineEdit()
        line.setAccessibleName(title)
        line.setFixedWidth(digits_width(9))
        line.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,8}"), line))

        def finish() -> None:
            if line.isModified():
                line.setModified(False)
                self.read_again(**{name: int(line.text()) if line.text() else None})

        line.editingFinished.connect(finish)
        return line

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a row's number reads the table again, and must not also accept it.
        if not (isinstance(self.focusWidget(), QLineEdit) and event.text() == "\r"):
            super().keyPressEvent(event)

    def accept(self) -> None:
        if not self.job.is_running:  # else the click entered a row number: show its table first
            super().accept()

    def read_again(self, **changes: Any) -> None:
        """Read the source again in a job, with some of the `ReadOptions` changed."""
        self.reading = replace(self.reading, **changes)
        description = _("Reading {file}…").format(file=self.source.file)
        self.summary.setText(description)
        self.roles.setEnabled(False)  # its columns may be about to go
        self.recompute(
            self._jobs, description, partial(self.attempt, self.reading), self.show_outcome
        )

    def attempt(self, reading: ReadOptions) -> ReadResult:
        """Read the source with the given options. This runs off the window's thread."""
        return read(self.source, reading)

    def show_outcome(self, found: ReadResult | None, reason: str) -> None:
        """Show the table that was read, or else the reason why none could be."""
        self.roles.setEnabled(True)
        self.show_read(found)
        if found is None:
            self.problem.setText(without_options(reason))
            self._show_unread()
        used = found.reading if found else self.reading
        for name, line in self.row_lines.items():
            line.setText(str(getattr(used, name) or ""))
        for name, choice in self.choices.items():
            choice.clear()
            options, value = self._options(name), getattr(used, name)
            if value not in options:
                choice.addItem(_("Automatic") if value is None else str(value).upper(), value)
            for option, text in options.items():
                choice.addItem(text, option)
            choice.setCurrentIndex(list(options).index(value) if value in options else 0)

    def _show_unread(self) -> None:
        """Show the file's first rows unparsed, to help the user say how to read them."""
        rows = self.source.top_rows

        def text(row: int, place: int) -> str:
            return "".join(map(cell_text, rows[row][place : place + 1]))

        headings = [str(place + 1) for place in range(max(map(len, rows), default=0))]
        self.preview.cells.look = lambda row, place: None
        self.preview.cells.show_cells(headings, range(1, len(rows) + 1), text)
        self.preview.fit_columns()

    def _options(self, name: str) -> Mapping[Any, str]:
        if name == "sheet":
            return {sheet: sheet for sheet in self.source.sheets}
        if name == "header":
            starts = (", ".join(filter(None, map(cell_text, row))) for row in self.source.top_rows)
            rows = {
                number: _("Row {row}: {cells}").format(row=number, cells=_shortened(cells))
                for number, cells in enumerate(starts, 1)
                if cells
            }
            return {0: _("No row has names")} | rows
        if name == "decimal":
            return {".": _("point, as in 1.5"), ",": _("comma, as in 1,5")}
        return {
            key: _(text) for key, text in (ENCODINGS if name == "encoding" else SEPARATORS).items()
        }
