"""A Hinton diagram: a square for each weight, with its size as area and its sign as colour."""

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annsim.formatting import short_number
from annsim.gui.plots.matrix_frame import MatrixFrame
from annsim.gui.state.document import Document
from annsim.gui.state.hover import HoverState
from annsim.gui.system import theme
from annsim.gui.views.weights.page import WeightPage, epoch_text, relative_sizes
from annsim.i18n import N_, _
from annsim.project.edits.weight_table import WeightTable
from annsim.project.project import Project

MOST_SQUARES = 1500  # more are drawn as a heat map
LARGEST_CELL = 44


class HintonDiagram(QWidget):
    """Paints a Hinton diagram, or a heat map if there are too many weights for squares."""

    def __init__(self, hover: HoverState) -> None:
        super().__init__()
        self._hover = hover
        self.table: WeightTable | None = None
        self.frame: MatrixFrame | None = None
        self._strengths = np.zeros((0, 0))
        self.setMouseTracking(True)
        self.setAccessibleName(_("Hinton diagram"))
        hover.neuron_changed.connect(self.update)

    def show_numbers(self, table: WeightTable, values: np.ndarray) -> None:
        """Show a link's weights, with the longer side across, as a view is wider than tall."""
        if values.shape[0] > values.shape[1]:
            table, values = table.transposed(), values.T
        self.table, self._strengths = table, relative_sizes(values)
        if values.size > MOST_SQUARES:  # or a few large weights would leave the rest colourless
            self._strengths /= min(5 * np.abs(self._strengths).mean(), 1) or 1
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        table, colours = self.table, theme.current()
        if table is None:
            return
        has_squares = table.places.size <= MOST_SQUARES
        titles = table.oriented(table.target_title, table.source_title)
        names = (table.row_names, table.column_names)
        largest = round(theme.scaled(LARGEST_CELL))
        self.frame = frame = MatrixFrame(
            self.size(), names, titles, (largest, largest), is_square=has_squares
        )
        with QPainter(self) as painter:
            frame.paint_labels(painter)
            if has_squares:
                self._paint_squares(painter, frame)
            else:
                painter.drawImage(frame.area, theme.signed_image(self._strengths))
            lit = table.cells_of(self._hover.neuron)
            painter.setPen(QColor(colours.text))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if lit.any():
                rows, columns = np.nonzero(lit)
                first, last = frame.cell(rows[0], columns[0]), frame.cell(rows[-1], columns[-1])
                painter.drawRoundedRect(first.united(last), 3, 3)

    def _paint_squares(self, painter: QPainter, frame: MatrixFrame) -> None:
        colours = theme.current()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.well))
        painter.drawRoundedRect(frame.area, 4, 4)
        for sign, colour in ((1, colours.positive), (-1, colours.negative)):
            rows, columns = np.nonzero(sign * self._strengths > 0)
            sides = 0.88 * frame.width * np.sqrt(sign * self._strengths[rows, columns])
            lefts = frame.area.left() + (columns + 0.5) * frame.width - sides / 2
            tops = frame.area.top() + (rows + 0.5) * frame.height - sides / 2
            painter.setBrush(QColor(colour))
            painter.drawRects(list(map(QRectF, *np.array([lefts, tops, sides, sides]).tolist())))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self.frame and self.frame.cell_at(event.position())
        self._hover.point_at(self.table.neuron_at(*cell) if self.table and cell else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover.point_at(None)


class HintonPage(WeightPage):
    """The page of the Weights tab that shows a Hinton diagram."""

    title = N_("Hinton")

    def __init__(self, document: Document) -> None:
        diagram = HintonDiagram(document.hover)
        super().__init__(document, diagram)
        self.diagram = diagram

    def draw(self, project: Project, table: WeightTable, picture: np.ndarray) -> None:
        self.diagram.show_numbers(table, picture)
        text = _("{epoch}. Blue is positive; the largest size is {size}.")
        if not picture.any():
            text = _("{epoch}. Every weight is still 0, so there is nothing to draw.")
        size = short_number(np.abs(picture).max())
        self.caption.setText(text.format(epoch=epoch_text(project), size=size))
