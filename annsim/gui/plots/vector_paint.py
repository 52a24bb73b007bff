"""A paint device that turns what widgets draw into plain shapes, which any format can show.

Plots draw in the data's coordinates with pens that are a fixed number of pixels wide. At 600 dpi
such a pen is a hair, and in SVG it needs a feature that Word and PowerPoint lack. So each shape
is mapped to the page here, and is passed on with an ordinary pen.
"""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QBrush,
    QFontInfo,
    QFontMetricsF,
    QImage,
    QPaintDevice,
    QPaintEngine,
    QPaintEngineState,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
    QTextItem,
    QTransform,
)

Dirty = QPaintEngine.DirtyFlag
CRISP_SIDE = 1000  # pixels


class Flattener(QPaintDevice):
    """A paint device of `size` pixels at the screen's resolution, which draws through `target`."""

    def __init__(self, target: QPainter, size: QSize) -> None:
        super().__init__()
        self._engine = _Engine(target)
        self._like_the_screen = QImage(size, QImage.Format.Format_Mono)

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        is_depth = metric == QPaintDevice.PaintDeviceMetric.PdmDepth
        return 32 if is_depth else self._like_the_screen.metric(metric)


def is_flattening(painter: QPainter) -> bool:
    """Whether a figure is being exported, and so should be drawn as shapes, not from a cache."""
    return painter.paintEngine().type() == QPaintEngine.Type.User


class _Engine(QPaintEngine):
    """The paint engine of `Flattener`: it maps each shape to the page, and passes it on."""

    def __init__(self, target: QPainter) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self._target, self._page = target, target.transform()
        self._to_page, self._pen, self._brush = QTransform(), QPen(), QBrush()
        self._clip: QRectF | None = None
        self._is_clipping, self._is_smooth, self._opacity = False, False, 1.0
        self._applied_clip: QRectF | None = None

    def begin(self, device: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def updateState(self, state: QPaintEngineState) -> None:
        self._to_page, self._pen, self._brush = state.transform(), state.pen(), state.brush()
        self._opacity = state.opacity()
        self._is_smooth = bool(state.renderHints() & QPainter.RenderHint.SmoothPixmapTransform)
        if state.state() & Dirty.DirtyClipEnabled:
            self._is_clipping = state.isClipEnabled()
        if state.state() & Dirty.DirtyClipPath:
            self._change_clip(state.clipOperation(), state.clipPath().boundingRect())
        elif state.state() & Dirty.DirtyClipRegion:
            self._change_clip(state.clipOperation(), QRectF(state.clipRegion().boundingRect()))

    def _change_clip(self, operation: Qt.ClipOperation, area: QRectF) -> None:
        area = self._to_page.mapRect(area)
        if operation == Qt.ClipOperation.IntersectClip and self._clip is not None:
            area &= self._clip
        self._is_clipping = operation != Qt.ClipOperation.NoClip
        self._clip = area if self._is_clipping else None

    def _prepared_target(self, transform: QTransform, slack: float = 0) -> QPainter:
        """The target painter, with this transform, the current clip and the widget's own clip."""
        clip = self._clip if self._is_clipping else None
        if not self.systemClip().isEmpty():
            widget = QRectF(self.systemClip().boundingRect()).adjusted(0, 0, slack, 0)
            clip = widget if clip is None else widget & clip
        if clip != self._applied_clip:
            self._applied_clip = clip
            self._target.setTransform(self._page)
            self._target.setClipRect(QRectF(-1e4, -1e4, 2e4, 2e4) if clip is None else clip)
        self._target.setTransform(transform * self._page)
        self._target.setOpacity(self._opacity)
        return self._target

    def _draw(self, path: QPainterPath, brush: QBrush) -> None:
        pen, brush = QPen(self._pen), QBrush(brush)
        stretch = 1.0 if pen.isCosmetic() else abs(self._to_page.determinant()) ** 0.5
        pen.setWidthF((pen.widthF() or 1.0) * stretch)
        pen.setCosmetic(False)
        if brush.style() not in (Qt.BrushStyle.NoBrush, Qt.BrushStyle.SolidPattern):
            brush.setTransform(brush.transform() * self._to_page)
        target = self._prepared_target(QTransform())
        target.setPen(pen)
        target.setBrush(brush)
        target.drawPath(self._to_page.map(path))

    def drawPath(self, path: QPainterPath) -> None:
        self._draw(path, self._brush)

    def drawLines(self, lines: Iterable[Any]) -> None:
        path = QPainterPath()
        for line in map(QLineF, lines):
            if path.isEmpty() or line.p1() != path.currentPosition():  # segments that meet, join
                path.moveTo(line.p1())
            path.lineTo(line.p2())
        self._draw(path, QBrush())

    def drawPolygon(self, points: Iterable[Any], mode: QPaintEngine.PolygonDrawMode) -> None:
        path, is_open = QPainterPath(), mode == QPaintEngine.PolygonDrawMode.PolylineMode
        path.addPolygon(QPolygonF([QPointF(point) for point in points]))
        if not is_open:
            path.closeSubpath()
        self._draw(path, QBrush() if is_open else self._brush)

    def drawTextItem(self, place: Any, text: QTextItem) -> None:
        target = self._prepared_target(
            self._to_page, slack=12
        )  # a viewer's font may run a little wider
        target.setPen(self._pen.color())
        # Rich text inherits its size, and would inherit another from the target unless it is set.
        font = text.font()
        font.setPixelSize(QFontInfo(font).pixelSize())
        target.setFont(font)
        # The target has other font metrics, so the text is scaled to its planned width.
        natural = QFontMetricsF(font, target.device()).horizontalAdvance(text.text())
        shrink = text.width() / natural if natural and text.width() else 1.0
        target.translate(place)
        target.scale(shrink, shrink)
        target.drawText(QPointF(), text.text())

    def drawImage(self, place: Any, image: QImage, part: Any, *_flags: Any) -> None:
        target = self._prepared_target(self._to_page)
        target.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if not self._is_smooth and max(image.width(), image.height()) < CRISP_SIDE:
            # Viewers blur what they enlarge, so a matrix is enlarged here, cell by cell.
            times = CRISP_SIDE // max(image.width(), image.height(), 1)
            image = image.scaled(image.size() * times)
            part = QTransform.fromScale(times, times).mapRect(QRectF(part))
        target.drawImage(place, image, part)

    def drawPixmap(self, place: Any, pixmap: QPixmap | QImage, part: Any) -> None:
        self.drawImage(place, pixmap if isinstance(pixmap, QImage) else pixmap.toImage(), part)
