"""Layers to drag onto the canvas, and templates that build a whole network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QByteArray, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QGridLayout, QSizePolicy, QWidget

from annsim.data.coding import Coding
from annsim.gui import theme
from annsim.gui.canvas.canvas import Canvas
from annsim.gui.document import Document
from annsim.gui.widgets import button, column, heading, label, row, tip
from annsim.i18n import N_, _
from annsim.network.activations import ACTIVATIONS
from annsim.network.model import Layer
from annsim.project.templates import base as templates
from annsim.project.templates.base import Template
from annsim.project.templates.registry import TEMPLATES

NO_DATA = Coding(inputs=(), targets=())
NEW_LAYER_SIZE = 6


@dataclass(frozen=True)
class Kind:
    """Something that the palette offers."""

    title: str
    help: str
    icon: str  # an SVG path in a box of 40 × 24
    make: Callable[[Coding], Layer]


def _hidden(activation: str, _coding: Coding) -> Layer:
    return templates.hidden_layer(1, NEW_LAYER_SIZE).but(activation=activation)


def _by_activation(name: str, icon: str) -> Kind:
    return Kind(name, ACTIVATIONS[name].title, icon, partial(_hidden, name))


def _dots(*points: tuple[int, int]) -> str:
    return "".join(f"M{x - 1.5} {y}a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0" for x, y in points)


KINDS = (
    Kind(
        N_("Input"),
        N_("Takes its values from the data's input columns."),
        _dots((26, 4), (26, 12), (26, 20)) + "M8 12h10m-4-4l4 4l-4 4",
        templates.input_layer,
    ),
    Kind(
        N_("Hidden"),
        N_("A layer of tansig neurons, the usual choice between input and output."),
        "M4 21C22 21 18 3 36 3",
        partial(_hidden, "tansig"),
    ),
    Kind(
        N_("Output"),
        N_("Has the size and the activation that the data's targets need."),
        _dots((13, 12)) + "M21 12h11m-4-4l4 4l-4 4",
        templates.output_layer,
    ),
    _by_activation("logsig", "M4 19C24 19 16 5 36 5"),
    _by_activation("purelin", "M5 21L35 3"),
    _by_activation("poslin", "M4 20H20L35 4"),
    _by_activation("hardlim", "M4 21H20V3H36"),
    _by_activation("satlins", "M4 21H14L26 3H36"),
    _by_activation("radbas", "M4 21C17 21 15 3 20 3S23 21 36 21"),
)


class Tile(QAbstractButton):
    """Drag it to the canvas, or click it to add its layer at the right."""

    def __init__(self, kind: Kind, document: Document, canvas: Canvas) -> None:
        super().__init__()
        self._kind, self._document, self._canvas = kind, document, canvas
        self._pressed_at = QPoint()
        self._dragged: Layer | None = None
        self.setText(_(kind.title))
        self.setToolTip(tip(_(kind.help)))
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        svg = (
            f'<svg viewBox="0 0 40 24"><path d="{kind.icon}" fill="none" stroke-width="1.8" '
            f'stroke="{theme.current().accent}" stroke-linecap="round"/></svg>'
        )
        self._icon = QSvgRenderer(QByteArray(svg.encode()), self)
        self.clicked.connect(lambda: canvas.append_layer(self._new_layer()))

    def sizeHint(self) -> QSize:
        return QSize(56, 42 + theme.current().small)

    def _new_layer(self) -> Layer:
        project = self._document.project
        layer = self._kind.make(project.data.coding if project.data else NO_DATA)
        return layer.but(name=project.network.unused_name(layer.name))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        travelled = (event.position().toPoint() - self._pressed_at).manhattanLength()
        if (
            self._dragged is None
            and self.isDown()
            and travelled >= QApplication.startDragDistance()
        ):
            self._dragged = self._new_layer()
            self.setDown(False)
        if self._dragged is not None:
            self._canvas.hover_layer(self._dragged, event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._dragged = self._dragged, None
        super().mouseReleaseEvent(event)
        if dragged is not None:
            self._canvas.drop_layer(dragged, event.globalPosition().toPoint())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            is_live = self.underMouse() or self.hasFocus()
            painter.setPen(QPen(QColor(colours.accent if is_live else colours.border), 1))
            painter.setBrush(QColor(colours.well))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
            self._icon.render(painter, QRectF(self.width() / 2 - 20, 7, 40, 24))
            painter.setFont(theme.font(colours.small))
            painter.setPen(QColor(colours.text))
            painter.drawText(
                self.rect().adjusted(0, 32, 0, -2), Qt.AlignmentFlag.AlignCenter, self.text()
            )


class Palette(QWidget):
    def __init__(self, document: Document, canvas: Canvas) -> None:
        super().__init__()
        self._document, self._canvas = document, canvas
        self.tiles = {kind.title: Tile(kind, document, canvas) for kind in KINDS}
        self.chips = {}
        offered = {name: template for name, template in TEMPLATES.items() if template.is_offered}
        for name, template in offered.items():
            self.chips[name] = button(_(template.title), partial(self._apply, template), "chip")
            self.chips[name].setToolTip(tip(_(template.summary)))
        title = row(heading(_("Layers")), None, label(_("drag onto the canvas"), "caption"))
        tiles, chips = _grid(list(self.tiles.values()), 3), _grid(list(self.chips.values()), 2)
        self.setLayout(column(title, tiles, 6, heading(_("Templates")), chips))

    def _apply(self, template: Template) -> None:
        self._document.pause()
        if self._document.edit(_(template.title), template.apply):
            self._canvas.fit()


def _grid(widgets: Sequence[QWidget], across: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(5)
    for index, widget in enumerate(widgets):
        grid.addWidget(widget, *divmod(index, across))
    return grid
