"""Layers to drag onto the canvas, and templates that build a whole network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QGridLayout,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from annsim.data.coding import Coding
from annsim.gui.canvas.canvas import Canvas
from annsim.gui.canvas.input.drops import Drop, LayerDrop, TemplateDrop
from annsim.gui.panels.left_side import WIDTH
from annsim.gui.panels.side_panel import MARGIN
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import Disclosure, boxed, button, column, heading, label, row, tip
from annsim.gui.widgets.text_width import text_width
from annsim.i18n import N_, _
from annsim.network.activations import ACTIVATIONS
from annsim.network.model import Layer
from annsim.project.lessons.catalogue import CHAPTERS
from annsim.project.templates import base as templates
from annsim.project.templates.registry import TEMPLATES
from annsim.rules import building

NO_DATA = Coding(inputs=(), targets=())
NEW_LAYER_SIZE = 6
SPACING, SCROLL_BAR_WIDTH = 4, 9  # pixels
ICON_HEIGHT = 24  # pixels, with the gap above the icon


@dataclass(frozen=True)
class LayerKind:
    """A kind of layer that the palette offers."""

    title: str
    help: str
    icon: str  # an SVG path in a box of 40 × 24
    make: Callable[[Coding], Layer]
    is_neuron: bool = False  # a single neuron joins the layer that it is dropped on


def _hidden(activation: str, _coding: Coding) -> Layer:
    return building.hidden_layer(1, NEW_LAYER_SIZE).but(activation=activation)


def _by_activation(name: str, icon: str) -> LayerKind:
    return LayerKind(name, ACTIVATIONS[name].title, icon, partial(_hidden, name))


def _dots(*points: tuple[int, int]) -> str:
    """An SVG path of small circles at the given points."""
    return "".join(f"M{x - 1.5} {y}a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0" for x, y in points)


KINDS = (
    LayerKind(
        N_("Input"),
        N_("Takes its values from the data's input columns."),
        _dots((26, 4), (26, 12), (26, 20)) + "M8 12h10m-4-4l4 4l-4 4",
        building.input_layer,
    ),
    LayerKind(
        N_("Hidden"),
        N_("A layer of tansig neurons, the usual choice between input and output."),
        "M4 21C22 21 18 3 36 3",
        partial(_hidden, "tansig"),
    ),
    LayerKind(
        N_("Output"),
        N_("Has the size and the activation that the data's targets need."),
        _dots((13, 12)) + "M21 12h11m-4-4l4 4l-4 4",
        building.output_layer,
    ),
    LayerKind(
        N_("Neuron"),
        N_("One neuron. Drop it on the canvas, on a link, or on a layer to join that layer."),
        "M14 12a7 7 0 1 0 14 0a7 7 0 1 0-14 0M5 4l9 5M5 20l9-5M28 12h8",
        lambda _coding: Layer(name=_("Neuron {number}").format(number=1), activation="tansig"),
        is_neuron=True,
    ),
    _by_activation("logsig", "M4 19C24 19 16 5 36 5"),
    _by_activation("purelin", "M5 21L35 3"),
    _by_activation("poslin", "M4 20H20L35 4"),
    _by_activation("hardlim", "M4 21H20V3H36"),
    _by_activation("satlins", "M4 21H14L26 3H36"),
    _by_activation("radbas", "M4 21C17 21 15 3 20 3S23 21 36 21"),
    LayerKind(
        N_("Radial"),
        N_("Gaussian neurons, each of which responds to inputs near its centre."),
        _dots((20, 12)) + "M10 12a10 10 0 1 0 20 0a10 10 0 1 0-20 0",
        lambda _coding: Layer(
            name=_("Radial"), kind="distance", size=NEW_LAYER_SIZE, activation="exp"
        ),
    ),
)


class DragSource(QObject):
    """An event filter that lets a button be dragged to the canvas.

    A click or a key press adds the same layer or template at its default place.
    """

    def __init__(self, source: QAbstractButton, make_drop: Callable[[], Drop]) -> None:
        super().__init__(source)
        self._source, self._make_drop = source, make_drop
        self._pressed_at = QPoint()
        self._drop: Drop | None = None
        source.installEventFilter(self)
        source.clicked.connect(lambda: make_drop().place())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        at = event.globalPosition().toPoint()
        if event.type() == QEvent.Type.MouseButtonPress:
            self._pressed_at = at
        elif event.type() == QEvent.Type.MouseButtonRelease and self._drop is not None:
            drop, self._drop = self._drop, None
            drop.finish(at)
        elif event.type() == QEvent.Type.MouseMove:
            is_far = (at - self._pressed_at).manhattanLength() >= QApplication.startDragDistance()
            if self._drop is None and self._source.isDown() and is_far:
                self._drop = self._make_drop()
                self._source.setDown(False)
            if self._drop is not None:
                self._drop.hover(at)
                return True
        return False


class Tile(QAbstractButton):
    """A button that shows the icon and the title of a kind of layer."""

    def __init__(self, kind: LayerKind) -> None:
        super().__init__()
        self.setText(_(kind.title))
        self.setStyleSheet(f"Tile {{ font-size: {theme.current().small - 1}px }}")
        self.setToolTip(tip(_(kind.help)))
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.MinimumExpanding, QSizePolicy.Policy.Fixed)
        svg = (
            f'<svg viewBox="0 0 40 24"><path d="{kind.icon}" fill="none" stroke-width="2" '
            f'stroke="{theme.current().accent}" stroke-linecap="round"/></svg>'
        )
        self._icon = QSvgRenderer(QByteArray(svg.encode()), self)

    def sizeHint(self) -> QSize:
        width = max(40, text_width(self, self.text()) + 2)
        return QSize(width, ICON_HEIGHT + self.fontMetrics().height() + 5)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            is_highlighted = self.underMouse() or self.hasFocus()
            painter.setPen(QPen(QColor(colours.accent if is_highlighted else colours.border), 1))
            painter.setBrush(QColor(colours.well))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
            self._icon.render(painter, QRectF(self.width() / 2 - 16, 5, 32, 19))
            painter.setPen(QColor(colours.text))
            painter.drawText(
                self.rect().adjusted(0, ICON_HEIGHT, 0, -2),
                Qt.AlignmentFlag.AlignCenter,
                self.text(),
            )


class Palette(QWidget):
    """A grid of layer tiles, above a small button (a chip) for each template."""

    def __init__(self, document: Document, canvas: Canvas) -> None:
        super().__init__()
        self._document, self._canvas = document, canvas
        self.tiles = {kind.title: Tile(kind) for kind in KINDS}
        for kind in KINDS:
            DragSource(self.tiles[kind.title], partial(self._layer_drop, kind))
        self.chips: dict[str, QAbstractButton] = {}
        offered = [template for template in TEMPLATES.values() if template.is_offered]
        by_chapter = column(spacing=4)
        for chapter, name in CHAPTERS.items():
            if own := [each for each in offered if each.chapter == chapter]:
                by_chapter.addWidget(label(_(name), "caption", wrap=True))
                by_chapter.addLayout(_lines([self._chip(each) for each in own]))
                by_chapter.addSpacing(4)
        every = boxed(by_chapter)
        main = boxed(_lines([self._chip(each) for each in offered if each.is_main]))
        self.more = Disclosure(every)
        self.more.toggled.connect(main.setHidden)
        tiles = _grid(list(self.tiles.values()), 4)
        title = row(heading(_("Layers")), None, label(_("drag onto the canvas"), "caption"))
        second_title = row(heading(_("Templates")), None, self.more)
        self.setLayout(column(title, tiles, 4, second_title, main, every))

    def _chip(self, template: templates.Template) -> QAbstractButton:
        chip = self.chips[template.name] = button(_(template.title), lambda: None, "chip")
        chip.setToolTip(tip(_(template.summary)))
        DragSource(chip, partial(TemplateDrop, self._canvas, template))
        return chip

    def _layer_drop(self, kind: LayerKind) -> LayerDrop:
        project = self._document.project
        layer = kind.make(project.data.coding if project.data else NO_DATA)
        layer = layer.but(name=project.network.unused_name(layer.name))
        return LayerDrop(self._canvas, layer, kind.is_neuron)


def _grid(widgets: Sequence[QWidget], across: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(SPACING)
    for index, widget in enumerate(widgets):
        grid.addWidget(widget, *divmod(index, across))
    return grid


def _lines(chips: Sequence[QAbstractButton]) -> QVBoxLayout:
    """Lay the chips out in lines, with as many on each as fit the narrowest side panel."""
    lines, room = column(spacing=SPACING), 0
    for chip in chips:
        width = chip.sizeHint().width() + SPACING
        if width > room:
            lines.addLayout(line := row(spacing=SPACING))
            room = int(WIDTH * theme.current().normal) - 2 * MARGIN - SCROLL_BAR_WIDTH + SPACING
        line.addWidget(chip, width)
        room -= width
    line.addStretch(max(room, 0))  # the last line is not stretched to fill
    return lines
