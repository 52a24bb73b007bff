"""The network at one moment of backpropagation, with the numbers that are known by then."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPaintEvent,
    QPen,
    QPolygonF,
)
from PySide6.QtWidgets import QWidget

from annsim.analysis.step.backpropagation import Backpropagation, Calculation, Phase
from annsim.analysis.step.backpropagation_equations import output_symbol, unit_symbol, weight_symbol
from annsim.engine.unit_numbering import BIAS, WeightRef
from annsim.formatting import signed_number
from annsim.gui.system import theme
from annsim.gui.views.step.equation_card import draw_box, role_colour
from annsim.gui.views.step.flow_layout import (
    TAG_HEIGHT,
    VALUE_SIZE,
    FlowLayout,
    TextWidths,
    free_place,
)
from annsim.gui.widgets.math_text import math_width, write_math
from annsim.gui.widgets.painted_text import write
from annsim.gui.widgets.painting import centred, translucent
from annsim.i18n import _

ARROW_PLACES = (0.1, 0.22, 0.78, 0.9)  # along a link
SLIDE_MILLISECONDS = 900
MOST_LABELLED = 12  # links; of more, only those in use show their weights
NOTE_GAP = 0.8  # beside an output, in units of the font size
ARROW = QPolygonF([QPointF(0.6, 0), QPointF(-0.6, 0.5), QPointF(-0.3, 0), QPointF(-0.6, -0.5)])


@dataclass(frozen=True)
class FlowState:
    """How far backpropagation has come."""

    passed: Backpropagation
    now: Calculation
    done: frozenset[Calculation]  # those whose results are on show
    entry: WeightRef | None  # the weight whose update is written out

    def value(self, phase: Phase, name: str, unit: int) -> str:
        """A number that a phase finds for a unit, or ? until then."""
        is_known = Calculation(phase, unit) in self.done or self.passed.layer_of(unit).is_input
        return signed_number(self.passed.values[name][unit]) if is_known else "?"

    def uses(self, entry: WeightRef) -> bool:
        """Whether the present calculation uses or changes a weight."""
        end = entry.source if self.now.phase == Phase.BACKWARD else entry.target
        return self.now.phase != Phase.ERROR and end == self.now.unit

    def weight_text(self, entry: WeightRef) -> str:
        """A weight's value, and in the update its old and its new value."""
        step, update = self.passed.step, Calculation(Phase.UPDATE, entry.target)
        old, new = (signed_number(it[entry.place]) for it in (step.before, step.after))
        is_updated = update in self.done and step.outcome == "taken"
        if update == self.now and step.outcome == "taken":
            return f"{old} → {new if is_updated else '?'}"
        value = new if is_updated else old
        is_named = self.uses(entry) or entry.source == BIAS
        return f"{weight_symbol(entry)}{'′' * is_updated} = {value}" if is_named else value


class FlowDiagram(QWidget):
    """Draws neurons as cards and weights as pills, with arrows along the links in use."""

    neuron_clicked = Signal(int)
    weight_clicked = Signal(object)  # a WeightRef

    def __init__(self) -> None:
        super().__init__()
        self.state: FlowState | None = None
        self.pills: dict[WeightRef, QRectF] = {}  # as they were last drawn
        self._slide = QVariantAnimation(self, duration=SLIDE_MILLISECONDS)
        self._slide.setStartValue(-0.08)
        self._slide.setEndValue(0.0)
        self._slide.valueChanged.connect(lambda _shift: self.update())
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_state(self, state: FlowState) -> None:
        if self.state is None or self.state.now != state.now:
            self._slide.stop()
            self._slide.start()
        self.state = state
        self.update()

    def arranged(self) -> FlowLayout:
        assert self.state is not None
        passed = self.state.passed
        return FlowLayout(list(passed.shown.values()), QSizeF(self.size()), _text_widths(passed))

    def _links(self, layout: FlowLayout) -> dict[WeightRef, QPainterPath]:
        assert self.state is not None
        entries = (entry for unit in layout.cards for entry in self.state.passed.shown_into(unit))
        return {it: layout.link(it.source, it.target) for it in entries if it.source != BIAS}

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.state is None or event.button() != Qt.MouseButton.LeftButton:
            return
        layout, stroker = self.arranged(), QPainterPathStroker(QPen(Qt.GlobalColor.black, 12))
        at, links = event.position() / layout.scale, self._links(layout)
        pills = [entry for entry, pill in self.pills.items() if pill.contains(at)]
        units = [it for it, card in layout.cards.items() if (card | layout.above(it)).contains(at)]
        lines = [entry for entry, path in links.items() if stroker.createStroke(path).contains(at)]
        if units and not pills:
            self.neuron_clicked.emit(units[0])
        elif pills or lines:
            self.weight_clicked.emit([*pills, *lines][0])

    def paintEvent(self, event: QPaintEvent) -> None:
        if (state := self.state) is None:
            return
        layout = self.arranged()
        links = self._links(layout)
        largest = max((abs(state.passed.step.before[it.place]) for it in links), default=0) or 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(layout.scale, layout.scale)
            _draw_headings(painter, layout, state.passed)
            for entry in sorted(links, key=state.uses):
                self._draw_link(painter, state, entry, links[entry], layout.font_size, largest)
            for unit in layout.cards:
                _draw_neuron(painter, layout, state, unit)
            self._draw_weights(painter, layout, state, links)

    def _draw_link(
        self,
        painter: QPainter,
        state: FlowState,
        entry: WeightRef,
        path: QPainterPath,
        font: int,
        largest: float,
    ) -> None:
        colours, weight = theme.current(), state.passed.step.before[entry.place]
        is_used, is_backward = state.uses(entry), state.now.phase == Phase.BACKWARD
        flow = role_colour("delta") if is_backward else colours.accent
        if is_used:
            glow = translucent(flow, 0.18)
            painter.strokePath(path, QPen(glow, 1.3 * font, c=Qt.PenCapStyle.FlatCap))
        colour = translucent(_sign_colour(weight), 1 if is_used else 0.4)
        painter.strokePath(path, QPen(colour, font * (0.08 + 0.2 * abs(weight) / largest)))
        if not is_used or state.now.phase == Phase.UPDATE:
            return
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(flow))
        for place in ARROW_PLACES:
            share = place + self._slide.currentValue() * (-1 if is_backward else 1)
            along = path.percentAtLength(share * path.length())
            painter.save()
            painter.translate(path.pointAtPercent(along))
            painter.rotate(180 * is_backward - path.angleAtPercent(along))
            painter.scale(font, font)
            painter.drawPolygon(ARROW)
            painter.restore()

    def _draw_weights(
        self,
        painter: QPainter,
        layout: FlowLayout,
        state: FlowState,
        links: dict[WeightRef, QPainterPath],
    ) -> None:
        """Draw each bias, and each weight that there is room for; those in use come first."""
        colours, font = theme.current(), layout.font_size
        taken = list(layout.cards.values())
        if state.now.phase >= Phase.BACKWARD:
            neurons = (it for it in layout.cards if not state.passed.layer_of(it).is_input)
            taken += [layout.above(unit).adjusted(-font, 0, font, 0) for unit in neurons]
        labelled = [entry for entry in links if len(links) <= MOST_LABELLED or state.uses(entry)]
        biases = [
            it for unit in layout.cards for it in state.passed.shown_into(unit) if it not in links
        ]
        points = {
            it: [path.pointAtPercent(i / 20) for i in range(21)] for it, path in links.items()
        }
        self.pills = {}
        for entry in [*biases, *sorted(labelled, key=lambda it: not state.uses(it))]:
            whole = state.weight_text(entry)
            for text in (whole, whole.split(" ")[-1]):  # the value alone, if the whole is too long
                size = QSizeF(math_width(text, font) + 0.7 * font, TAG_HEIGHT * font)
                if entry.source == BIAS:
                    place: QRectF | None = centred(layout.below(entry.target).center(), size)
                else:
                    others = [at for it in links if it != entry for at in points[it]]
                    place = free_place(links[entry], size, taken, others)
                if place is not None:
                    break
            if place is None:
                continue
            taken.append(place)
            self.pills[entry] = place
            is_used, edge = state.uses(entry), _sign_colour(state.passed.step.before[entry.place])
            edge = edge if is_used else theme.mixed(edge, colours.surface, 0.45)
            is_changed = Calculation(Phase.UPDATE, entry.target) in state.done
            fill = theme.mixed(colours.accent, colours.surface, 0.12 * is_changed)
            if is_used or is_changed or entry.source != BIAS:
                draw_box(painter, place, fill, edge, 3.5 if entry == state.entry else 1.5)
            write_math(painter, place, text, colours.text if is_used else colours.muted, font)


def _text_widths(passed: Backpropagation) -> TextWidths:
    size, values = theme.current().small, passed.values
    units = [unit for layer_units in passed.shown.values() for unit in layer_units]

    def widest_named(letter: str, among: list[int]) -> float:
        texts = (f"{unit_symbol(letter, it)} = {signed_number(values[letter][it])}" for it in among)
        return max((math_width(text, size) / size for text in texts), default=0)

    value = max(math_width(signed_number(values["a"][it]), size, bold=True) for it in units)
    outputs = [unit for unit in units if passed.is_output(unit)]
    return TextWidths(
        max(VALUE_SIZE * value / size + 0.9, 5),
        widest_named("a", units) + 0.7,
        max(widest_named("t", outputs), widest_named("e", outputs)) + NOTE_GAP + 0.3,
    )


def _sign_colour(weight: float) -> str:
    return theme.current().negative if weight < 0 else theme.current().positive


def _draw_headings(painter: QPainter, layout: FlowLayout, passed: Backpropagation) -> None:
    """Name each layer and its activation, or say how few of its units are shown."""
    colours = theme.current()
    for middle, (name, units) in zip(layout.middles, passed.shown.items(), strict=True):
        layer = passed.units.network.layer(name)
        text = name if layer.is_input else f"{name} · {layer.activation}"
        if len(units) < layer.size:
            text = _("{layer}: {shown} of {size:,}").format(
                layer=name, shown=len(units), size=layer.size
            )
        width = layout.pitch - 8
        place = QRectF(middle - width / 2, 0, width, layout.heading_height)
        if place.left() < 0 and (overhang := math_width(text, colours.small) / 2 - middle) > 0:
            place.translate(overhang + 2, 0)
        write(painter, place, text, colours.muted, colours.small)


def _draw_neuron(painter: QPainter, layout: FlowLayout, state: FlowState, unit: int) -> None:
    colours, font, card = theme.current(), layout.font_size, layout.cards[unit]
    passed, is_active = state.passed, unit == state.now.unit
    edge = colours.text if is_active else colours.faint
    draw_box(painter, card, colours.surface, edge, 3 if is_active else 1.5)
    name, value = output_symbol(passed, unit), state.value(Phase.FORWARD, "a", unit)
    if layout.is_tall:
        half = QRectF(card.topLeft(), QSizeF(card.width(), 0.46 * card.height()))
        write_math(painter, half, name, colours.text, round(1.15 * font))
        lower = half.translated(0, 0.48 * card.height())
        write_math(painter, lower, value, colours.text, round(VALUE_SIZE * font), bold=True)
    else:
        write_math(painter, card, f"{name} = {value}", colours.text, font)

    if passed.layer_of(unit).is_input:
        column = passed.units.name(unit)
        if column.lower() not in (f"p{unit + 1}", f"x{unit + 1}"):  # which would say nothing new
            write(painter, layout.below(unit), column, colours.muted, colours.small)
    elif state.now.phase >= Phase.BACKWARD:
        _draw_delta(painter, layout, state, unit)
    if not np.isnan(target := passed.values["t"][unit]):
        lines = {f"{unit_symbol('t', unit)} = {signed_number(target)}": colours.text}
        if state.now.phase >= Phase.ERROR:
            error = state.value(Phase.ERROR, "e", unit)
            lines[f"{unit_symbol('e', unit)} = {error}"] = role_colour("error")
        height = TAG_HEIGHT * font
        top = card.center().y() - len(lines) * height / 2
        for index, (text, colour) in enumerate(lines.items()):
            left, width = card.right() + NOTE_GAP * font, math_width(text, font)
            write_math(
                painter, QRectF(left, top + index * height, width, height), text, colour, font
            )


def _draw_delta(painter: QPainter, layout: FlowLayout, state: FlowState, unit: int) -> None:
    colours, colour = theme.current(), role_colour("delta")
    value = state.value(Phase.BACKWARD, "δ", unit)
    text, is_known = f"{unit_symbol('δ', unit)} = {value}", value != "?"
    is_fresh = is_known and state.now == Calculation(Phase.BACKWARD, unit)
    fill = theme.mixed(colour, colours.surface, 1 if is_fresh else 0.12 * is_known)
    place = layout.above(unit)
    width = max(
        place.width(), math_width(text, layout.font_size, bold=True) + 0.7 * layout.font_size
    )
    place = centred(place.center(), QSizeF(width, place.height()))
    draw_box(painter, place, fill, colour, dashed=not is_known)
    ink = colours.on_accent if is_fresh else colour
    write_math(painter, place, text, ink, layout.font_size, bold=True)
