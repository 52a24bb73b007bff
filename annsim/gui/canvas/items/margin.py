"""The margin beside an input or output card: a box for the scaling, and the columns' names."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from annsim.analysis.model.activations import Raw
from annsim.analysis.model.learned_form import named_as_learned
from annsim.data.coding import UNBOUNDED, ClassCoding, ColumnCoding, unit_names
from annsim.data.unit_transforms import transformed_name
from annsim.formatting import short_number
from annsim.gui.canvas.items.layer import LayerItem
from annsim.gui.system import theme
from annsim.gui.widgets.basic import tip
from annsim.gui.widgets.painted_text import write
from annsim.gui.widgets.painting import centred
from annsim.i18n import _
from annsim.notation import symbol
from annsim.project.project import Project

STAGE_WIDTH, SHORTEST_STAGE, GAP = 20.0, 66.0, 9.0
SMALLEST_NAMED_PITCH, NAME_WIDTH = 13.0, 130.0
WIDE_VALUE = "−0.0000"  # what room is kept for, after a name
MOST_EXPLAINED = 8


@dataclass(frozen=True)
class Margin:
    """The contents of a layer's margin: the names of its units, and how they are coded."""

    units: slice  # among all the inputs, or all the outputs
    names: list[str]
    stage: str  # the text in the scaling box; empty if the values pass unchanged
    explanation: str


def margins(project: Project) -> dict[str, Margin]:
    """The margins by layer name, for each side where the network has as many units as the data."""
    if project.data is None:
        return {}
    network, inputs = project.network, project.data.coding.inputs
    sides = (network.inputs, inputs), (network.outputs, named_as_learned(project))
    found, table, key = {}, project.data.table, ""
    if any(map(table.series_steps, table.columns)):
        key = "\n" + _("A * marks a series without its season, and Δ its change in one step.")
    for layers, codings in sides:
        names, first = unit_names(codings), 0
        if len(names) != sum(layer.size for layer in layers):
            continue
        by_unit = [each for each in codings for _unit in range(each.width)]
        for layer in layers:
            units = slice(first, first := first + layer.size)
            own = list({each.name: each for each in by_unit[units]}.values())
            bounds = UNBOUNDED if layer.is_input else layer.output_range
            stage, explanation = _stage(own, bounds, layer.is_input)
            found[layer.name] = Margin(units, names[units], stage, explanation + key)
    return found


def _stage(codings: list[ColumnCoding], bounds: Sequence[float], is_input: bool) -> tuple[str, str]:
    """The title of the scaling box, and its tooltip, which gives the formulas."""
    numbers = [each for each in codings if not isinstance(each, ClassCoding)]
    if any(each.scaling != "none" or each.transform for each in numbers):
        title = _("scale") if is_input else _("unscale")
    elif any(isinstance(each, ClassCoding) for each in codings):
        title = _("code") if is_input else _("decode")
    else:
        return "", ""
    lines = [
        _("Turns each column of the data into the input {p} that the network sees.").format(
            p=symbol("p")
        )
        if is_input
        else _("Turns each output {a} of the network into an answer in the data's units.").format(
            a=symbol("a")
        )
    ]
    lines += [_formula(each, bounds, is_input) for each in codings[:MOST_EXPLAINED]]
    more = ["…"] if len(codings) > MOST_EXPLAINED else []
    return title, "\n".join(lines + more)


def _formula(coding: ColumnCoding, bounds: Sequence[float], is_input: bool) -> str:
    if isinstance(coding, ClassCoding):
        if coding.width > 1:
            return _("{name}: one neuron for each class").format(name=coding.name)
        no, yes = coding.levels(bounds)
        return _("{name}: {no:g} stands for {first}, and {yes:g} for {last}").format(
            name=coding.name, no=no, yes=yes, first=coding.classes[0], last=coding.classes[-1]
        )
    (centre, spread), name = coding.line(bounds), transformed_name(coding.name, coding.transform)
    if not is_input:
        return f"{name} = {short_number(centre)} + {short_number(spread)} · {symbol('a')}"
    offset = f"{'+' if centre < 0 else '−'} {short_number(abs(centre))}"
    p = symbol("p")
    return f"{p} = ({name} {offset}) / {short_number(spread)}" if spread else f"{name}: {p} = 0"


def _short(number: float) -> str:
    return short_number(round(number, 4) if abs(number) >= 1e-3 else number).replace("-", "−")


class MarginItem(QGraphicsItem):
    """Draws a layer's margin, with a probe's raw values after the names."""

    def __init__(self, card: LayerItem, margin: Margin) -> None:
        super().__init__(card)
        self._card, self.margin = card, margin
        self.raw: list[Raw] | None = None  # a probe's values, in the data's units
        self._side = -1 if card.layer.is_input else 1
        self._height = max(card.neurons.column.height() - 6, SHORTEST_STAGE)
        middle = QPointF(self._side * (card.card.right() + GAP + STAGE_WIDTH / 2), 0)
        self.stage = centred(middle, QSizeF(STAGE_WIDTH, self._height))
        self._names_from = card.card.right() + GAP + (STAGE_WIDTH + GAP if margin.stage else 0)
        self._name_room = self._value_room = 0.0
        if card.neurons.pitch >= SMALLEST_NAMED_PITCH:
            # With some to spare, as the font grows when the drawing shrinks.
            metrics = QFontMetricsF(theme.font(card.look.small + 3))
            self._name_room = min(NAME_WIDTH, max(map(metrics.horizontalAdvance, margin.names)) + 4)
            self._value_room = metrics.horizontalAdvance(self._with_value("", WIDE_VALUE))
        self.setToolTip(tip(margin.explanation))
        card.look.cache(self)

    def show_raw(self, raw: list[Raw] | None) -> None:
        """Show a probe's raw values. `raw` has one for every unit on this side of the network."""
        own = raw[self.margin.units] if raw else None
        own = own if own and len(own) == len(self.margin.names) else None
        if own != self.raw:
            self.prepareGeometryChange()
            self.raw = own
            self.update()

    def _with_value(self, name: str, value: str) -> str:
        """A name and its probed value. "T = 1" at an output would pass for the target."""
        if self._card.layer.is_input:
            return f"{name} = {value}"
        return _("{name}: predicted {value}").format(name=name, value=value)

    def _beside(self, near: float, width: float, middle: float, height: float) -> QRectF:
        return centred(QPointF(self._side * (near + width / 2), middle), QSizeF(width, height))

    @property
    def _text_width(self) -> float:
        return self._name_room + (self._value_room if self.raw else 0)

    def boundingRect(self) -> QRectF:
        near = self._card.card.right()
        return self._beside(near, self._names_from + self._text_width - near, 0, self._height + 20)

    def shape(self) -> QPainterPath:
        """The area in which the tooltip appears."""
        path = QPainterPath()
        path.addRect(self.stage)
        return path

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        colours, card = theme.current(), self._card
        size = card.look.font_size(card.look.small)
        if self._name_room:
            self._paint_names(painter, min(size, card.look.small + 3, int(card.neurons.pitch)))
        if self.margin.stage:
            painter.setPen(QPen(QColor(colours.faint), 1))
            painter.setBrush(QColor(colours.surface))
            painter.drawRoundedRect(self.stage, 7, 7)
            self._paint_stage_name(painter, size)

    def _paint_stage_name(self, painter: QPainter, size: int) -> None:
        name, colour = self.margin.stage, theme.current().muted
        if all(east_asian_width(letter) == "W" for letter in name):  # Chinese stays upright
            size = min(size, int(self._height - 6) // len(name))
            for place, letter in enumerate(name):
                down = QPointF(0, size * (place - (len(name) - 1) / 2))
                write(painter, self.stage.translated(down), letter, colour, size)
            return
        painter.save()
        painter.translate(self.stage.center())
        painter.rotate(-90)
        write(painter, centred(QPointF(0, -1), self.stage.size().transposed()), name, colour, size)
        painter.restore()

    def _paint_names(self, painter: QPainter, size: int) -> None:
        colours, side = theme.current(), self._side
        align = Qt.AlignmentFlag.AlignRight if side < 0 else Qt.AlignmentFlag.AlignLeft
        metrics = QFontMetricsF(theme.font(size))
        for unit, height in enumerate(self._card.neurons.heights.tolist()):
            if self.margin.stage:
                painter.setPen(QPen(QColor(colours.faint), 1))
                near, far = side * self._card.card.right(), side * (self._names_from - 4)
                painter.drawLine(QPointF(near, height), QPointF(far, height))
            name, raw = self.margin.names[unit], self.raw[unit] if self.raw else None
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, self._name_room + 4)
            # A class with a neuron of its own is already named, and only has to stand out.
            if raw is not None and not name.endswith(f" = {raw}"):
                text = self._with_value(text, raw if isinstance(raw, str) else _short(raw))
            place = self._beside(self._names_from, self._text_width + 4, height, 20)
            is_answer = raw is not None and side > 0
            ink = colours.accent if is_answer else colours.text
            write(painter, place, text, ink, size, align=align)
