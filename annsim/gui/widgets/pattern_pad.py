"""A pattern as a picture that can be painted, and a gallery to choose one from."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QIcon,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QWidget

from annsim.gui.system import theme
from annsim.gui.widgets.basic import tip
from annsim.gui.widgets.gestures import DIRECTIONS
from annsim.i18n import _

OFF_SHADE = 0.22  # paler than on, so that a picture reads as ink on paper
LARGEST_CELL, SMALLEST_RULED_CELL = 44.0, 7.0
LONGEST_ROW = 12
MOST_IN_GALLERY = 200


def as_picture(values: np.ndarray, shape: tuple[int, int] | None) -> np.ndarray:
    """Arrange the units' values as a matrix of the given shape.

    Without a shape they are wrapped into rows, and NaN fills the rest of the last row.
    """
    if shape is None:
        columns = min(values.size, max(LONGEST_ROW, math.isqrt(values.size)))
        shape = math.ceil(values.size / columns), columns
    return np.append(values, np.full(math.prod(shape) - values.size, np.nan)).reshape(shape)


def pattern_image(picture: np.ndarray) -> QImage:
    """A matrix of values from −1 to 1 as an image, with a pixel for each unit."""
    return theme.signed_image(np.nan_to_num(np.where(picture < 0, OFF_SHADE * picture, picture)))


def draw_pattern(painter: QPainter, area: QRectF, picture: np.ndarray) -> None:
    """Fill an area with a pattern. Large cells are ruled, so that they can be counted."""
    rows, columns = picture.shape
    side = area.width() / columns
    painter.drawImage(area, pattern_image(picture))
    if side >= SMALLEST_RULED_CELL:
        painter.setPen(QColor(theme.current().surface))
        for x in area.left() + side * np.arange(1, columns):
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        for y in area.top() + side * np.arange(1, rows):
            painter.drawLine(QLineF(area.left(), y, area.right(), y))


class PatternPad(QWidget):
    """A grid that shows a pattern of values from −1 to 1, and can be painted with the mouse.

    It does not keep what is painted: its owner makes the edit, and shows the new pattern.
    """

    painted = Signal(np.ndarray)  # every unit's value, once a stroke ends

    def __init__(self, name: str, *, can_paint: bool = False, can_erase: bool = False) -> None:
        """`can_erase` lets the right button make a unit unknown, which is 0."""
        super().__init__()
        self._can_paint, self._can_erase = can_paint, can_erase
        self.picture, self._size = np.zeros((1, 1)), 0
        self._marked: list[int] = []
        self._ink: float | None = None  # the value being painted, during a stroke
        self._last, self._cursor = QPointF(), (0, 0)
        self.setAccessibleName(name)
        self.setMinimumSize(48, 48)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        if can_paint:
            self.setCursor(Qt.CursorShape.CrossCursor)
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
            both = _("Drag to paint. Drag with the right button to make units unknown.")
            self.setToolTip(tip(both if can_erase else _("Drag to paint.")))

    def show_pattern(
        self, values: np.ndarray, shape: tuple[int, int] | None, marked: Sequence[int] = ()
    ) -> None:
        """Show a pattern, with a frame on each `marked` unit, unless a stroke is under way."""
        if self._ink is None:
            self.picture, self._size, self._marked = (
                as_picture(values, shape),
                values.size,
                [*marked],
            )
            self.update()

    @property
    def area(self) -> QRectF:
        """The rectangle that the grid fills."""
        rows, columns = self.picture.shape
        cell = min(
            (self.width() - 2) / columns, (self.height() - 2) / rows, theme.scaled(LARGEST_CELL)
        )
        cell = math.floor(cell) or cell
        return QRectF((self.width() - cell * columns) // 2, 1, cell * columns, cell * rows)

    def cell_of(self, row: int, column: int) -> QRectF:
        area = self.area
        side = area.width() / self.picture.shape[1]
        return QRectF(area.left() + column * side, area.top() + row * side, side, side)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        inside, (rows, columns) = point - self.area.topLeft(), self.picture.shape
        side = self.area.width() / columns
        row, column = int(inside.y() // side), int(inside.x() // side)
        is_unit = 0 <= row < rows and 0 <= column < columns and row * columns + column < self._size
        return (row, column) if is_unit else None

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area, columns = theme.current(), self.area, self.picture.shape[1]
        side = area.width() / columns
        with QPainter(self) as painter:
            draw_pattern(painter, area, self.picture)
            if side >= SMALLEST_RULED_CELL:
                painter.setPen(QPen(QColor(colours.faint), 2))
                for row, column in np.argwhere(self.picture == 0).tolist():
                    painter.drawPoint(self.cell_of(row, column).center() + QPointF(0.5, 0.5))
            painter.setPen(QColor(colours.faint))
            painter.drawRect(area)
            painter.setPen(QPen(QColor(colours.text), 2 if side >= SMALLEST_RULED_CELL else 1))
            framed = [divmod(unit, columns) for unit in self._marked]
            if self.hasFocus():
                framed.append(self._cursor)
            for row, column in framed:
                painter.drawRect(self.cell_of(row, column))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        if not self._can_paint or cell is None:
            return
        if event.button() == Qt.MouseButton.LeftButton:
            self._ink = -1.0 if self.picture[cell] > 0 else 1.0
        elif event.button() == Qt.MouseButton.RightButton and self._can_erase:
            self._ink = 0.0
        self._last = event.position()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._ink is None:
            return
        stroke = QLineF(self._last, event.position())  # a fast hand skips cells
        for along in np.linspace(0, 1, int(stroke.length()) + 2).tolist():
            if cell := self._cell_at(stroke.pointAt(along)):
                self.picture[cell] = self._ink
        self._last = event.position()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._ink is not None:
            self._ink = None
            self._emit_painted()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, (rows, columns) = Qt.Key(event.key()), self.picture.shape
        across, down = DIRECTIONS.get(key, (0, 0))
        self._cursor = (self._cursor[0] + down) % rows, (self._cursor[1] + across) % columns
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picture[self._cursor] = -1.0 if self.picture[self._cursor] > 0 else 1.0
            self._emit_painted()
        elif key not in DIRECTIONS:
            super().keyPressEvent(event)
        self.update()

    def _emit_painted(self) -> None:
        self.painted.emit(self.picture.ravel()[: self._size].copy())


class PatternGallery(QListWidget):
    """A list of patterns as named thumbnails. Only the first MOST_IN_GALLERY are shown."""

    chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        colours = theme.current()
        self._side = 3 * colours.small
        self._shown: tuple[list[str], bytes] = [], b""
        self.setAccessibleName(name)
        self.setViewMode(self.ViewMode.IconMode)
        self.setMovement(self.Movement.Static)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(self._side, self._side))
        self.setGridSize(QSize(self._side + 12, self._side + colours.small + 14))
        self.setMinimumSize(self._side + 28, self._side)
        self.setStyleSheet(
            f"QListWidget {{ border: none; background: transparent; font-size: {colours.small}px }}"
            f"::item {{ color: {colours.muted}; padding: 1px; border: 1px solid transparent;"
            " border-radius: 5px }"
            f"::item:selected {{ color: {colours.accent}; border-color: {colours.accent};"
            f" background: {colours.well} }}"
        )
        self.itemClicked.connect(lambda: self.chosen.emit(self.currentRow()))
        self.currentRowChanged.connect(self.chosen)

    def width_for(self, columns: int) -> int:
        """The width that holds this many thumbnails side by side."""
        return columns * self.gridSize().width() + 16

    def show_patterns(
        self, names: Sequence[str], patterns: np.ndarray, shape: tuple[int, int] | None, chosen: int
    ) -> None:
        """Show a thumbnail for each pattern, and select the `chosen` index, or none for −1."""
        names, patterns = list(names[:MOST_IN_GALLERY]), patterns[:MOST_IN_GALLERY]
        with QSignalBlocker(self):
            if (shown := ([*names, str(shape)], patterns.tobytes())) != self._shown:
                self._shown = shown
                self.clear()
                for name, pattern in zip(names, patterns, strict=True):
                    self.addItem(QListWidgetItem(self._icon(as_picture(pattern, shape)), name))
            self.setCurrentRow(chosen)

    def _icon(self, picture: np.ndarray) -> QIcon:
        side = round(self._side * self.devicePixelRatio())
        image = pattern_image(picture).scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
        icon = QIcon(QPixmap.fromImage(image))
        icon.addPixmap(QPixmap.fromImage(image), QIcon.Mode.Selected)  # or Qt would tint it
        return icon
