"""Copying and saving figures, and saving the numbers behind them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from annsim.data.cells import Cell
from annsim.data.writer import as_pasteable, save_csv
from annsim.errors import InputError
from annsim.files import replacing
from annsim.gui.files.projects import FileCommands
from annsim.gui.plots.figure import Figure, FigureFormat, copy_figure, render_figure
from annsim.gui.state.document import Document
from annsim.gui.widgets import dialogs
from annsim.i18n import _


class FigureCommands:
    """The commands that copy a figure, or save it as an image or its numbers as CSV."""

    def __init__(self, window: QWidget, document: Document, files: FileCommands) -> None:
        self._window, self._document, self._files = window, document, files
        self._format = FigureFormat()  # the last one chosen, as a paper's figures should match

    def copy(self, figure: Figure) -> None:
        copy_figure(figure)
        self._document.told.emit(_("Copied the picture."))

    def save(self, figure: Figure) -> None:
        then = partial(self._choose_file, figure)
        dialogs.ValueDialog(self._window, _("Save picture"), _("Save…"), self._format, then).open()

    def _choose_file(self, figure: Figure, chosen: FigureFormat) -> None:
        self._format = chosen
        try:
            as_bytes = render_figure(figure, chosen)
        except InputError as error:
            dialogs.tell(self._window, str(error))
            return

        def write(path: Path) -> None:
            with replacing(path) as stream:
                stream.write(as_bytes())

        self._files.export(_("Save picture"), f"{figure.name}.{chosen.kind}", write, self._window)

    def copy_rows(self, rows: Iterable[Sequence[Cell]]) -> None:
        """Put a table on the clipboard, for a paper or a spreadsheet."""
        QApplication.clipboard().setText(as_pasteable(rows))
        self._document.told.emit(_("Copied the table."))

    def save_rows(self, name: str, rows: Callable[[], Iterable[Sequence[Cell]]]) -> None:
        """Ask for a file, and write the result of `rows` to it as CSV."""
        self._files.export(_("Save data"), f"{name}.csv", lambda path: save_csv(path, rows()))
