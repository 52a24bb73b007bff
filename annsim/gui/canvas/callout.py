"""A note on the canvas that says what is wrong, with a button that puts it right."""

from PySide6.QtWidgets import QFrame, QWidget

from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.widgets import button, column, label, row
from annsim.project.faults import Fault

WIDTH_IN_LETTERS = 17


class Callout(QFrame):
    """A widget over the canvas, not an item in it, so that it stays legible at any zoom."""

    def __init__(self, fault: Fault, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.fault = fault
        colours = theme.current()
        edge = colours.alarm if fault.layer else colours.border
        self.setStyleSheet(
            f"Callout {{ background: {colours.surface}; border: 1px solid {edge};"
            " border-radius: 8px; }"
        )
        layout = column(label(fault.sentence, wrap=True), margin=10, spacing=8)
        if cure := fault.cure:
            self.cure_button = button(
                cure.label, lambda: document.edit(cure.label, cure.edit), "primary"
            )
            layout.addLayout(row(self.cure_button, None))
        self.setLayout(layout)
        width = WIDTH_IN_LETTERS * colours.normal * (1 if fault.layer else 2)
        self.setFixedSize(width, layout.totalHeightForWidth(width))
        self.show()
