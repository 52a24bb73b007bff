"""A control for choosing a row of the data."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from annsim.gui.widgets.basic import button, label, row
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _


def nearest_row(offered: np.ndarray, wanted: float) -> int:
    """The row among those on offer that is nearest to the wanted one."""
    return int(offered[np.abs(offered - wanted).argmin()])


class RowPicker(QWidget):
    """A field for a row's number, between arrows to the previous and the next row."""

    picked = Signal(int)  # counted from 0, though it is shown from 1

    def __init__(self) -> None:
        super().__init__()
        self._rows, self._row = np.zeros(0, int), -1
        self.previous = button("‹", lambda: self._move(-1), "icon")
        self.next = button("›", lambda: self._move(1), "icon")
        self.line = QLineEdit(placeholderText="–")
        self.line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.line.setFixedWidth(digits_width(7.5))
        self.line.editingFinished.connect(self._take_typed)
        self.previous.setAccessibleName(_("Previous row"))
        self.next.setAccessibleName(_("Next row"))
        self.line.setAccessibleName(_("Row"))
        title = label(_("Row"), "muted")
        self.setLayout(row(title, 2, self.previous, self.line, self.next, spacing=2))
        self.show_row(None, self._rows)

    def show_row(self, chosen: int | None, among: np.ndarray) -> None:
        """Show the chosen row. `among` has the rows that can be picked, in ascending order."""
        self._rows, self._row = among, -1 if chosen is None else chosen
        self.setEnabled(among.size > 0)
        if not self.line.isModified():
            self.line.setText("" if chosen is None else str(chosen + 1))

    def _move(self, by: int) -> None:
        place = np.searchsorted(self._rows, self._row + by, "left" if by > 0 else "right")
        self._pick(int(self._rows[(place if by > 0 else place - 1) % self._rows.size]))

    def _take_typed(self) -> None:
        text, was_typed = self.line.text().strip(), self.line.isModified()
        self.line.setModified(False)
        if was_typed and text.isdecimal():
            self._pick(nearest_row(self._rows, float(text) - 1))
        else:
            self.show_row(None if self._row < 0 else self._row, self._rows)

    def _pick(self, chosen: int) -> None:
        self.show_row(chosen, self._rows)
        self.picked.emit(self._row)
