"""A link on the canvas. Colour is a weight's sign; the fewer the weights, the finer the detail."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from annsim.gui.canvas.items import routes
from annsim.gui.canvas.items.detail import brief, strengths
from annsim.gui.canvas.items.layer import WIDTH, LayerItem
from annsim.gui.canvas.items.routes import Route, path_of, point
from annsim.gui.system import theme
from annsim.gui.widgets.painted_text import write
from annsim.gui.widgets.painting import centred, translucent
from annsim.i18n import _
from annsim.network.model import Link, Network
from annsim.project.edits.neurons import Neuron, Weight, existing_cells, frozen_cells

MOST_CURVES, MOST_LINES = 120, 600  # above these counts: thin lines, and then a heat map
STRENGTH_LEVELS = 6
VISIBLE_CHANGE = 0.04
WIDEST_CURVE, WIDEST_EDGE = 4.4, 6.0
LARGEST_HEAT_MAP = 160  # cells a side
MOST_TAGS, MOST_TAGS_PLACED_TWICE = 120, 12
ARROW, EDGE_ARROW = 8.0, 15.0  # the length of an arrow's head
PULSE_RADIUS, PULSE_ALONG = 9.0, 0.17


class LinkItem(QGraphicsItem):
    """A link between two layers, drawn as a strand (a curve) for each weight or as a heat map."""

    def __init__(
        self, link: Link, network: Network, source: LayerItem, target: LayerItem, route: Route
    ) -> None:
        super().__init__()
        self.link, self.source, self.target, self.look = link, source, target, source.look
        self._cells = np.s_[: target.neurons.n_drawn, : source.neurons.n_drawn]
        self._exists = existing_cells(network, link)[self._cells]
        self._frozen = frozen_cells(network, link)[self._cells]
        self.matrix: np.ndarray = np.broadcast_to(0.0, self._exists.shape)
        self._is_chosen = False
        self._pulse = 0.0
        self.setZValue(1)
        self.look.cache(self)
        self.follow(route)

    # Its shape

    def follow(self, route: Route) -> None:
        """Lay the link out along a route."""
        self.prepareGeometryChange()
        self.route, is_direct = route, route.kind == "direct"
        count = routes.count_of(self.link, self.source, self.target)
        self.has_heat_map = count > (MOST_LINES if is_direct else routes.MOST_IN_AN_ARC)
        self._has_lines = is_direct and MOST_CURVES < count <= MOST_LINES
        self._rows, self._columns = np.nonzero([[]] if self.has_heat_map else self._exists)
        strands = route.strands(self._rows, self._columns)
        strands = routes.straight(strands) if self._has_lines else strands
        self._along = routes.samples(strands)
        self._paths = [path_of(strand) for strand in strands]
        if self._has_lines:
            self._lines = [QLineF(point(row[0]), point(row[-1])) for row in self._along]
        self._is_held = self._frozen[self._rows, self._columns]
        self._is_dead = np.isin(self._rows, self.target.layer.off)
        self._is_dead |= np.isin(self._columns, self.source.layer.off)
        self._is_present = np.ones(self._rows.size, bool)  # False at a neuron not placed yet
        self._drawn: tuple[np.ndarray, np.ndarray] | None = None  # the weights, and their strengths
        self._lay_out(is_direct)
        self.show_weights(self.matrix)

    def _lay_out(self, is_direct: bool) -> None:
        """Work out the link's clickable area, its bounds and the place of its heat map."""
        self.area = QPainterPath()
        n_rows, n_columns = self.matrix.shape
        if is_direct:
            self.area = _band(self.source, self.target)
            band = self.area.boundingRect()
            side = min(110.0, max(30.0, self.target.x() - self.source.x() - WIDTH - 24))
            self.heat_map = centred(band.center(), QSizeF(side, side))
        else:
            self._cable = path_of(
                self.route.strands(np.array([n_rows // 2]), np.array([n_columns // 2]))[0]
            )
            stroker = QPainterPathStroker(QPen(Qt.GlobalColor.black, 12))
            self.area.setFillRule(Qt.FillRule.WindingFill)
            for path in [self._cable] if self.has_heat_map else self._paths:
                self.area.addPath(stroker.createStroke(path))
            way = 1j if self.route.kind == "skip" else -1j
            self.heat_map = centred(point(self.route.label_at + way * 44), QSizeF(60, 60))
        self._bounds = self.area.boundingRect().adjusted(-8, -10, 8, 10)
        if self.route.kind == "self":  # with room for a number under the loop
            self._bounds.adjust(0, 0, 50, 30)
        if self.route.kind == "edge":
            self._bounds.adjust(-20, -6, 20, 6)
        if self.route.label:
            self._bounds |= self.label.adjusted(-20, -4, 20, 4)
        if self.has_heat_map:
            self._bounds |= self.heat_map.adjusted(-20, -2, 20, 24 if is_direct else 2)

    @property
    def label(self) -> QRectF:
        """The rectangle of the route's label."""
        size = self.look.tag_size(self.route.label) if self.route.label else QSizeF(0, 0)
        return centred(point(self.route.label_at), size)

    def boundingRect(self) -> QRectF:
        return self._bounds

    # Its weights

    def _weight(self, row: int, column: int) -> Weight:
        return Weight(Neuron(self.link.source, int(column)), Neuron(self.link.target, int(row)))

    def _cell_of(self, row: int, column: int) -> QRectF:
        n_rows, n_columns = self.matrix.shape
        size = QSizeF(self.heat_map.width() / n_columns, self.heat_map.height() / n_rows)
        corner = QPointF(column * size.width(), row * size.height())
        return QRectF(self.heat_map.topLeft() + corner, size)

    def nearest_weight(self, at: QPointF) -> tuple[float, Weight] | None:
        """The distance from a point to the nearest drawn weight, and that weight."""
        if not self.has_heat_map:
            if not (self._paths and self._bounds.contains(at)):
                return None
            gaps = routes.distances(self._along, complex(at.x(), at.y()))
            index = gaps.argmin()
            return float(gaps[index]), self._weight(self._rows[index], self._columns[index])
        cell, inside = self._cell_of(0, 0), at - self.heat_map.topLeft()
        row, column = int(inside.y() // cell.height()), int(inside.x() // cell.width())
        can_be_aimed_at = min(cell.width(), cell.height()) * self.look.zoom >= 3
        is_inside = 0 <= row < self.matrix.shape[0] and 0 <= column < self.matrix.shape[1]
        if can_be_aimed_at and is_inside and self._exists[row, column]:
            return 0.0, self._weight(row, column)
        return None

    def place_of(self, weight: Weight) -> QPointF:
        """The point on a weight's strand that is furthest from the other strands."""
        indices = self._strands_of(weight)
        if not indices.size:
            return self._cell_of(*weight.cell).center()
        inner = self._along[indices[0], 5:-5]
        others = np.delete(self._along, indices[0], axis=0)
        clearance = [routes.distances(others, at).min(initial=99) for at in inner.tolist()]
        return point(inner[np.argmax(clearance)])

    def _strands_of(self, part: Weight | Neuron) -> np.ndarray:
        if isinstance(part, Weight):
            row, column = part.cell
            return np.flatnonzero((self._rows == row) & (self._columns == column))
        enters = (self._rows == part.unit) & (part.layer == self.link.target)
        leaves = (self._columns == part.unit) & (part.layer == self.link.source)
        return np.flatnonzero(enters | leaves)

    @property
    def _has_numbers(self) -> bool:
        return self.look.shows_numbers and 0 < len(self._paths) <= MOST_TAGS

    def show_weights(self, matrix: np.ndarray) -> None:
        """Take new weights, and repaint only if the change is visible: wide curves are slow."""
        self.matrix = matrix = matrix[self._cells]
        is_present = self.target.neurons.is_placed[self._rows]
        is_present &= self.source.neurons.is_placed[self._columns]
        if self._drawn is None or not np.array_equal(is_present, self._is_present):
            self._is_present, self._drawn = is_present, None
        if self.has_heat_map:
            rows, columns = (-(-side // LARGEST_HEAT_MAP) for side in matrix.shape)
            values = matrix[::rows, ::columns]
        else:
            values = matrix[self._rows, self._columns]
        now = strengths(values)
        if (
            self._drawn is None
            or np.abs(now - self._drawn[1]).max(initial=0) > VISIBLE_CHANGE
            or (self._has_numbers and [*map(brief, values)] != [*map(brief, self._drawn[0])])
        ):
            self._drawn = values, now
            self.update()

    def show_pulse(self, shade: float) -> None:
        """Mark a delayed edge with the output, from −1 to 1, that is on its way along it."""
        shade = shade if self.route.kind == "edge" and self.link.delay else 0.0
        if shade != self._pulse:
            self._pulse = shade
            self.update()

    def choose(self, is_chosen: bool) -> None:
        if is_chosen != self._is_chosen:
            self._is_chosen = is_chosen
            self.update()

    # Painting

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        assert self._drawn is not None
        colours, shades = theme.current(), self._drawn[1]
        if self._is_chosen:
            painter.fillPath(self.area, translucent(colours.accent, 0.16))
        if self.has_heat_map:
            self._paint_ribbon(painter, shades)
        elif not self._is_present.any():  # the link is there, though it has nothing to join yet
            painter.fillPath(self.area, translucent(colours.faint, 0.15))
        elif self._has_lines:
            self._paint_lines(painter, shades)
        else:
            widest = WIDEST_CURVE * min(1.0, (24 / max(shades.size, 1)) ** 0.45)
            widest = WIDEST_EDGE if self.route.kind == "edge" else widest
            # The strongest are drawn last, on top.
            self._paint_curves(painter, np.argsort(np.abs(shades)).tolist(), widest)
        if abs(self._pulse) > VISIBLE_CHANGE and self._paths:
            radius = PULSE_RADIUS * abs(self._pulse) ** 0.5
            painter.setPen(QPen(QColor(colours.text), 1.2))
            painter.setBrush(_colour(self._pulse, 1))
            painter.drawEllipse(self._paths[0].pointAtPercent(PULSE_ALONG), radius, radius)
        if self._has_numbers:
            self._paint_numbers(painter, self.number_places(range(shades.size)))
        self._paint_label(painter)

    def paint_alone(self, painter: QPainter, part: Weight | Neuron, halo: bool = False) -> None:
        """Paint only one weight, or only the weights of one neuron, more boldly."""
        colours, indices = theme.current(), self._strands_of(part).tolist()
        if self.has_heat_map:
            painter.setPen(QPen(QColor(colours.text), 1.5 / self.look.zoom))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRects([cell.adjusted(-1, -1, 1, 1) for cell in self._cells_of(part)])
            return
        for index in indices if halo else ():
            painter.strokePath(self._paths[index], QPen(translucent(colours.accent, 0.3), 10))
        is_few = len(indices) <= 24
        self._paint_curves(painter, indices, WIDEST_CURVE if is_few else 0, faintest=0.6)
        if is_few and (self._has_numbers or isinstance(part, Neuron)):
            # Where every weight has a number, these must land on the same spots.
            everyone = range(len(self._paths)) if self._has_numbers else indices
            # Otherwise they go towards the far ends, where one neuron's strands fan out.
            is_source = isinstance(part, Neuron) and part.layer == self.link.source
            along = None if self._has_numbers else 0.7 if is_source else 0.3
            places = self.number_places(everyone, along)
            self._paint_numbers(painter, {i: places[i] for i in indices if i in places})
        if halo:  # which would lie over it
            self._paint_label(painter)

    def _cells_of(self, part: Weight | Neuron) -> list[QRectF]:
        if isinstance(part, Weight):
            return [self._cell_of(*part.cell)]
        last_row, last_column = (side - 1 for side in self.matrix.shape)
        row = self._cell_of(part.unit, 0) | self._cell_of(part.unit, last_column)
        column = self._cell_of(0, part.unit) | self._cell_of(last_row, part.unit)
        sides = (row, self.link.target), (column, self.link.source)
        return [cells for cells, layer in sides if part.layer == layer]

    def _paint_curves(
        self, painter: QPainter, indices: list[int], widest: float, faintest: float = 0.22
    ) -> None:
        assert self._drawn is not None
        # Lines grow more slowly than the drawing, so that zooming in opens the gaps between them.
        widest /= max(1.0, self.look.zoom / 1.25) ** 0.7
        for index in indices:
            shade = float(self._drawn[1][index])
            is_dead = self._is_dead[index] or not self._is_present[index]
            opacity = 0.2 if is_dead else faintest + (0.9 - faintest) * abs(shade)
            colour = _colour(0 if is_dead or self._is_held[index] else shade, opacity)
            width = 0 if is_dead else widest * abs(shade)
            # Width 0 is Qt's hairline, which it draws ten times as fast as any other.
            width = width if width > 1.1 else 0.8 if self.look.is_figure else 0
            pen = QPen(colour, width, c=Qt.PenCapStyle.FlatCap)
            if self.link.delay:
                pen.setDashPattern([7 / max(width, 1), 3 / max(width, 1)])
            painter.strokePath(self._paths[index], pen)
            if self.route.kind != "direct":
                head = EDGE_ARROW if self.route.kind == "edge" else ARROW
                _paint_arrow(painter, self._paths[index], colour, head)

    def _paint_lines(self, painter: QPainter, shades: np.ndarray) -> None:
        levels = np.rint(shades * STRENGTH_LEVELS).astype(int) * ~(self._is_held | self._is_dead)
        for level in sorted(set(levels.tolist()), key=abs):
            opacity = 0.06 + 0.5 * (level / STRENGTH_LEVELS) ** 2
            painter.setPen(QPen(_colour(level, opacity), 0.8 if self.look.is_figure else 0))
            strands = np.flatnonzero((levels == level) & self._is_present)
            painter.drawLines([self._lines[i] for i in strands.tolist()])

    def _paint_ribbon(self, painter: QPainter, shades: np.ndarray) -> None:
        """Paint the link as a heat map, on a band or a single cable between its layers."""
        colours, place = theme.current(), self.heat_map
        if self.route.kind == "direct":
            painter.fillPath(self.area, translucent(colours.faint, 0.25))
            caption = QRectF(place.left() - 20, place.bottom() + 2, place.width() + 40, 20)
            shape = " × ".join(
                f"{it.neurons.is_placed.sum():,}" for it in (self.target, self.source)
            )
            write(painter, caption, shape, colours.muted, self.look.font_size(self.look.small))
        else:
            style = Qt.PenStyle.DashLine if self.link.delay else Qt.PenStyle.SolidLine
            painter.strokePath(self._cable, QPen(QColor(colours.muted), 2, style))
            _paint_arrow(painter, self._cable, QColor(colours.muted))
        # Whole cells, unless they are smaller than the pixels.
        is_fine = place.width() * self.look.zoom < max(shades.shape)
        if is_fine:  # the few cells along its other side must not be blurred with them
            shades = shades.repeat(LARGEST_HEAT_MAP // shades.shape[0], axis=0)
            shades = shades.repeat(LARGEST_HEAT_MAP // shades.shape[1], axis=1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_fine)
        painter.drawImage(place, theme.signed_image(shades))
        painter.restore()
        painter.setPen(QPen(QColor(colours.muted), 1 / max(self.look.zoom, 1)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(place)
        if not shades.any():  # as a memory is, until its first run has stored the patterns
            self.look.tag(painter, place.center(), _("untrained"), colours.faint)

    def _under_loop(self, tag: QSizeF) -> complex:
        """The offset that moves a single loop's number clear of the loop and of the output."""
        if self.route.kind != "self" or len(self._paths) != 1:
            return 0j
        return complex(tag.width() / 4, self.area.boundingRect().height() / 2 + tag.height() / 2)

    def number_places(
        self, indices: Sequence[int], along: float | None = None
    ) -> dict[int, QRectF]:
        """Where the weights' labels go, by strand. One with no room is left out.

        `along` is the wanted share of the way along a strand, if that is not left to the link.
        """
        if len(self._paths) == 1 or self.route.kind in ("self", "lateral"):
            return self._free_places(indices, 0.5)
        if along is not None:
            return self._free_places(indices, along)
        if self.link.pattern == "one-to-one":
            return self._free_places(indices, 0.4)  # clear of any lateral arcs
        # Strands are furthest apart towards the layer with more neurons.
        along = 0.72 if self.matrix.shape[0] >= self.matrix.shape[1] else 0.28
        places = self._free_places(indices, along)
        if not len(places) < len(indices) <= MOST_TAGS_PLACED_TWICE:
            return places
        # The biases may be in the way there. A level strand has the most choice, so it goes last.
        rises = np.ptp(self._along.imag, axis=1)
        steepest_first = sorted(indices, key=lambda index: -rises[index])
        return max(places, self._free_places(steepest_first, 1 - along), key=len)

    def _free_places(self, indices: Sequence[int], along: float) -> dict[int, QRectF]:
        """For each strand in turn, the free place that is nearest to `along`, if it has any."""
        size, last = self.look.tag_size("−0.00"), self._along.shape[1] - 1
        biases = map(self.target.mapRectToScene, self.target.neurons.bias_tags().values())
        taken, found, aside = [self.label, *biases], {}, self._under_loop(size)
        spots = sorted(
            range(last // 5, last - last // 5 + 1), key=lambda at: abs(at - last * along)
        )
        for index in filter(self._is_present.item, indices):
            if self._value_of(index) == 0 and self.route.kind == "lateral":
                continue  # or zeros would hide the pattern
            places = (centred(point(self._along[index, spot] + aside), size) for spot in spots)
            if place := next((p for p in places if not any(map(p.intersects, taken))), None):
                taken.append(place)
                found[index] = place
        return found

    def _value_of(self, strand: int) -> float:
        return float(self.matrix[self._rows[strand], self._columns[strand]])

    def _paint_numbers(self, painter: QPainter, places: dict[int, QRectF]) -> None:
        for index, place in places.items():
            value = self._value_of(index)
            edge = _colour(0 if self._is_held[index] else value, 1).name()
            self.look.tag(painter, place.center(), brief(value), edge)

    def _paint_label(self, painter: QPainter) -> None:
        if self.route.label:
            edge = theme.current().accent if self._is_chosen else theme.current().faint
            self.look.tag(painter, self.label.center(), self.route.label, edge)


def _colour(sign: float, opacity: float) -> QColor:
    colours = theme.current()
    signed = colours.positive if sign > 0 else colours.negative
    return translucent(signed if sign else colours.muted, opacity)


def _paint_arrow(
    painter: QPainter, path: QPainterPath, colour: QColor, head: float = ARROW
) -> None:
    tip, behind = (
        path.currentPosition(),
        path.pointAtPercent(1 - head / max(path.length(), 2 * head)),
    )
    back = behind - tip
    wing = QPointF(-back.y(), back.x()) * 0.5
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([tip, behind + wing, behind - wing]))


def _band(source: LayerItem, target: LayerItem) -> QPainterPath:
    """The band that joins the whole of one column of neurons to the whole of the other."""
    starts, ends = (
        item.unit_points(np.array([0, -1]), side) + np.array([-0.5j, 0.5j]) * item.neurons.tile
        for item, side in ((source, 1), (target, -1))
    )
    top, bottom = map(path_of, routes.s_curves(starts, ends))
    top.connectPath(bottom.toReversed())
    top.closeSubpath()
    return top
