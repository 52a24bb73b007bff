"""The base class of the window's pages."""

from collections.abc import Callable, Mapping
from types import MappingProxyType

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from annsim.gui.state.document import Document
from annsim.i18n import listing, ngettext


class Page(QFrame):
    """What fills the window between the top bar and the status line.

    A page is built when it is first shown, and does no work while it is hidden.
    """

    # Its buttons in the top bar, the main one first: a command's name, and the button's text.
    buttons: Mapping[str, str] = MappingProxyType({})

    described = Signal()  # `summary` or `sentence` has changed, although the project has not

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document

    def summary(self) -> str:
        """The size of the data, for the line under its name at the right of the top bar."""
        data = self.document.project.data
        if data is None:
            return ""
        n_rows, n_inputs = int(data.usable.sum()), len(data.coding.inputs)
        rows = ngettext("{count:,} row", "{count:,} rows", n_rows).format(count=n_rows)
        inputs = ngettext("{count:,} input", "{count:,} inputs", n_inputs).format(count=n_inputs)
        return listing([rows, inputs])

    def sentence(self) -> str:
        """What the status line says at rest. With "", it gives the state of the run."""
        return ""

    def show_row(self, row: int) -> None:
        """Bring a row into view, by its index in the table. The window asks the Data page this."""

    def show_part(self, name: str) -> object:
        """Turn to a tab, if the page has any. The window asks the Results page this."""
        return None

    def edit_commands(self) -> Mapping[str, Callable[[], object]]:
        """What "cut", "copy", "paste", "delete" and "select_all" in the Edit menu do here.

        Those that are left out are disabled.
        """
        return {}
