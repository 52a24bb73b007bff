"""A scrolling column of sections, at the left or the right of the window."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import boxed, column, divider

MARGIN = 14  # pixels, at each side of a section
WIDEST = 30  # in units of the font size, so that a user's long word leaves the canvas its room


class SidePanel(QScrollArea):
    """Sections one above the other, with lines between them.

    The panel scrolls only up and down, so it is at least as wide as the text of its sections needs.
    """

    def __init__(self, *sections: QWidget, least_width: float = 0) -> None:
        """`least_width` is in units of the font size."""
        super().__init__(widgetResizable=True)
        self._least_width = least_width
        self._lines: dict[QWidget, QWidget] = {}  # the line above each section
        layout = column(spacing=0)
        for section in sections:
            section.setContentsMargins(MARGIN, 12, MARGIN, 12)
            self._lines[section] = divider()
            layout.addWidget(self._lines[section])
            layout.addWidget(section)
        layout.addStretch(1)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._content = boxed(layout, "panel")
        self.setWidget(self._content)
        self._lines[sections[0]].hide()

    def show_only(self, *sections: QWidget) -> None:
        """Show these sections, and hide the others."""
        for section, line in self._lines.items():
            section.setVisible(section in sections)
            line.setVisible(section in sections[1:])

    def follow_selection(self, document: Document) -> None:
        """Scroll to the top, where the inspector is, whenever something is selected."""
        self._document = document
        document.selection_changed.connect(self._show_top)

    def _show_top(self) -> None:
        if self._document.selection:
            self.verticalScrollBar().setValue(0)

    def minimumSizeHint(self) -> QSize:
        size, bar = theme.current().normal, self.verticalScrollBar().sizeHint().width()
        needed = min(self._content.minimumSizeHint().width() + bar, WIDEST * size)
        return QSize(max(needed, int(self._least_width * size)), super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # a section has changed
            self.updateGeometry()
        return super().event(event)
