"""The block diagram of the loop, with the live network in it. It takes the canvas's place."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen, QPolygonF, QTextOption

from annsim.analysis.families.control_tables import polynomial_text
from annsim.analysis.scores.control import trace_of
from annsim.bench.bench import GAIN_NAMES, Bench
from annsim.data.cells import Cell
from annsim.formatting import in_seconds, signed_number
from annsim.gui.plots.error_plot import thinned
from annsim.gui.plots.strips import draw_curve
from annsim.gui.system import theme
from annsim.gui.views.base import View
from annsim.gui.views.control.changes import changes_of
from annsim.gui.views.control.network_card import PartPicture, draw_part, part_picture
from annsim.gui.widgets.painted_text import write
from annsim.i18n import N_, _
from annsim.project.edits.control import bench_of
from annsim.project.project import Project
from annsim.project.suitability import is_on_bench
from annsim.project.templates.control import controller_named
from annsim.rules.control.networks import IDENTIFIER, PID, PREDICTOR

# The diagram is laid out on a sheet of this size, which is then scaled to fit.
WIDTH, HEIGHT, LARGEST_SCALE = 810, 200, 1.5
LINE, RETURN = 138, 192  # the heights of the forward path and of the feedback
REFERENCE, LIMIT = QRectF(4, 112, 80, 52), QRectF(436, 112, 64, 52)
BLOCK, PLANT = QRectF(244, 115, 136, 46), QRectF(560, 90, 186, 90)
MAIN_CARD, IDENTIFIER_CARD = QRectF(212, 1, 200, 88), QRectF(4, 1, 170, 88)
SUM, SUM_RADIUS, SENSOR = QPointF(142, LINE), 13, 772
TEXT, MOST_CHANGES_NAMED = 13, 2
Align = Qt.AlignmentFlag


def draw_reference(painter: QPainter, place: QRectF, bench: Bench) -> None:
    """Sketch a bench's reference."""
    values = bench.output_scale.scaled(bench.references)
    steps, values = thinned(np.arange(values.size), values, 4 * int(place.width()))
    x = place.left() + place.width() * steps / (bench.steps - 1)
    pen = QPen(QColor(theme.current().muted), 1)
    draw_curve(painter, x, place.center().y() - values * place.height() / 2, pen)


@dataclass(frozen=True)
class LoopPicture:
    """The bench, the parts of the network, and each signal at the latest step."""

    bench: Bench
    main: PartPicture | None
    identifier: PartPicture | None
    has_gains: bool
    signals: dict[str, float]


class LoopView(View):
    """The reference, the controller with its network, the limit and the plant, in a loop."""

    name = "loop"
    title = N_("Loop")
    order = 2
    replaces_canvas = True
    diagram_share = 0.32
    help = N_(
        "The loop as a block diagram, with each signal's value at the step on show. The "
        "controller's network is drawn with its present weights: blue is positive, orange is "
        "negative, and a thicker line is a larger weight."
    )

    @classmethod
    def applies(cls, project: Project) -> bool:
        return is_on_bench(project)

    @classmethod
    def needs(cls, project: Project) -> Iterable[str]:
        return ()

    def compute(self, project: Project) -> LoopPicture:
        bench, rule = bench_of(project), controller_named(project.stage.rule.name)
        trace = trace_of(project)
        signals = {name: float(each[-1]) for name, each in trace.columns().items() if each.size}
        main = part_picture(project, rule.main_part) or part_picture(project, PID)
        if signals:
            signals["e"] = signals["r"] - signals["measured"]
        if main and main.names == PID and trace.gains is not None and len(trace):
            main = replace(main, links={(0, 1): trace.gains[-1:] / bench.gain_units})
        return LoopPicture(bench, main, part_picture(project, IDENTIFIER), rule.has_gains, signals)

    def draw(self, picture: LoopPicture) -> None:
        self.update()

    def rows(self, picture: LoopPicture) -> Iterator[Sequence[Cell]]:
        yield list(picture.signals)
        yield list(picture.signals.values())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.drawn is None:
            return
        scale = min(self.width() / WIDTH, self.height() / HEIGHT, LARGEST_SCALE)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(
                (self.width() - scale * WIDTH) / 2, (self.height() - scale * HEIGHT) / 2
            )
            painter.scale(scale, scale)
            _Diagram(painter, self.drawn).draw()


class _Diagram:
    """Paints one picture of the loop."""

    def __init__(self, painter: QPainter, picture: LoopPicture) -> None:
        self._painter, self._picture, self._colours = painter, picture, theme.current()

    def draw(self) -> None:
        painter, bench = self._painter, self._picture.bench
        self._paths()
        self._block(REFERENCE, _("Reference"))
        draw_reference(painter, REFERENCE.adjusted(12, 27, -12, -8), bench)
        self._block(LIMIT, _("Limit"))
        ramp = np.array([(14, 44), (24, 44), (40, 28), (50, 28)], float)
        draw_curve(
            painter,
            LIMIT.x() + ramp[:, 0],
            LIMIT.y() + ramp[:, 1],
            QPen(QColor(self._colours.muted), 1.3),
        )
        self._controller()
        self._plant()

    def _text(
        self,
        x: float,
        y: float,
        width: float,
        text: str,
        colour: str = "",
        size: int = TEXT,
        bold: bool = False,
    ) -> None:
        """Write a line that is centred on a point."""
        place = QRectF(x - width / 2, y - 10, width, 20)
        write(self._painter, place, text, colour or self._colours.text, size, bold)

    def _arrow(self, *points: tuple[float, float], colour: str = "") -> None:
        painter, ink = self._painter, QColor(colour or self._colours.muted)
        corners = [QPointF(*point) for point in points]
        along = QLineF(corners[-1], corners[-2]).unitVector()
        back, aside = QPointF(along.dx(), along.dy()) * 8, QPointF(along.dy(), -along.dx()) * 4
        point, corners[-1] = corners[-1], corners[-1] + back
        painter.setPen(QPen(ink, 1.4))
        painter.drawLines([QLineF(*ends) for ends in pairwise(corners)])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        painter.drawPolygon(QPolygonF([point, corners[-1] + aside, corners[-1] - aside]))

    def _block(self, place: QRectF, title: str, edge: str = "") -> None:
        self._painter.setPen(QPen(QColor(edge or self._colours.faint), 1))
        self._painter.setBrush(QColor(self._colours.surface))
        self._painter.drawRoundedRect(place, 8, 8)
        self._text(place.center().x(), place.top() + 14, place.width() - 6, title, bold=True)

    def _signal(self, name: str, start: float, end: float) -> None:
        """An arrow of the forward path, with the signal's name above it and its value below."""
        self._arrow((start, LINE), (end, LINE))
        middle = (start + end) / 2 - 3
        self._text(middle, LINE - 13, 30, name, size=TEXT + 2)
        if (value := self._picture.signals.get(name)) is not None:
            text = signed_number(float(f"{value:.3g}"))
            self._text(middle, LINE + 13, end - start - 6, text, self._colours.muted, TEXT - 2)

    def _paths(self) -> None:
        painter, colours = self._painter, self._colours
        self._signal("u", LIMIT.right(), PLANT.left())
        self._arrow((BLOCK.right(), LINE), (LIMIT.left(), LINE))
        self._arrow((PLANT.right(), LINE), (WIDTH - 2, LINE))
        painter.drawEllipse(QPointF(SENSOR, LINE), 3, 3)
        self._text(SENSOR + 4, LINE - 28, 30, "y", size=TEXT + 2)
        if (y := self._picture.signals.get("y")) is not None:
            self._text(
                SENSOR + 4, LINE - 12, 56, signed_number(float(f"{y:.3g}")), colours.muted, TEXT - 2
            )
        back = (SENSOR, LINE), (SENSOR, RETURN)
        if not self._picture.has_gains:  # the controller reads r and y, and not their difference
            self._signal("r", REFERENCE.right(), BLOCK.left())
            self._arrow(*back, (BLOCK.center().x(), RETURN), (BLOCK.center().x(), BLOCK.bottom()))
            return
        self._signal("r", REFERENCE.right(), SUM.x() - SUM_RADIUS)
        self._signal("e", SUM.x() + SUM_RADIUS, BLOCK.left())
        self._arrow(*back, (SUM.x(), RETURN), (SUM.x(), LINE + SUM_RADIUS))
        painter.setPen(QPen(QColor(colours.muted), 1.4))
        painter.setBrush(QColor(colours.surface))
        painter.drawEllipse(SUM, SUM_RADIUS, SUM_RADIUS)
        self._text(SUM.x(), LINE, 20, "Σ")
        self._text(SUM.x() - 18, LINE - 17, 20, "+", colours.muted)
        self._text(SUM.x() + 12, LINE + 24, 20, "−", colours.muted)

    def _controller(self) -> None:
        picture, colours, middle = self._picture, self._colours, BLOCK.center().x()
        if picture.has_gains:
            now = [f"{picture.signals[name]:.3g}" for name in GAIN_NAMES if name in picture.signals]
            title, remark, passed = "PID", ", ".join(now or GAIN_NAMES), _("gains")
        elif picture.main and picture.main.names == PREDICTOR:
            title, remark, passed = _("Optimiser"), _("looks ahead"), "ŷ"
        else:
            title, remark, passed = _("Controller"), "DRNN", "u"
        self._block(BLOCK, title)
        self._text(middle, BLOCK.bottom() - 13, BLOCK.width() - 8, remark, colours.muted, TEXT - 1)
        if part := picture.main:
            self._block(MAIN_CARD, "", colours.accent)
            draw_part(self._painter, MAIN_CARD, part)
            self._arrow((middle, MAIN_CARD.bottom()), (middle, BLOCK.top()), colour=colours.accent)
            beside = QRectF(MAIN_CARD.right() + 10, 4, 110, 18)
            lines = [
                (QRectF(middle + 9, MAIN_CARD.bottom() + 3, 80, 18), passed, colours.accent, False),
                (beside, part.title, colours.text, True),
                (beside.translated(0, 17), part.shape, colours.muted, False),
            ]
            for place, text, colour, is_bold in lines:
                write(self._painter, place, text, colour, TEXT - 1, is_bold, Align.AlignLeft)
        if part := picture.identifier:
            card, height = IDENTIFIER_CARD, IDENTIFIER_CARD.center().y()
            self._block(card, "", colours.accent)
            draw_part(self._painter, card, part)
            self._text(
                card.center().x(),
                card.bottom() + 10,
                card.width(),
                f"{part.title} {part.shape}",
                colours.muted,
                TEXT - 1,
            )
            self._arrow((card.right(), height), (MAIN_CARD.left(), height), colour=colours.accent)
            self._text(card.right() + 16, height - 12, 20, "J", colours.accent)

    def _plant(self) -> None:
        bench, colours, middle = self._picture.bench, self._colours, PLANT.center().x()
        self._block(PLANT, _("Plant"))
        inside = PLANT.adjusted(8, 26, -8, -4)
        if bench.kind == "transfer":
            self._fraction(inside)
        elif model := bench.model:
            names = f"{model.input_name} → {model.target.name}"
            self._text(middle, inside.top() + 16, inside.width(), names)
            kind = _("identified, {sizes}").format(sizes=model.network.sizes)
            self._text(middle, inside.top() + 38, inside.width(), kind, colours.muted, TEXT - 1)
        else:
            self._painter.setFont(font := theme.font(TEXT - 1))
            room = 2.5 * inside.width()  # three lines, less what the breaks waste
            text = QFontMetricsF(font).elidedText(
                bench.equation or "", Qt.TextElideMode.ElideRight, room
            )
            centred = QTextOption(Align.AlignCenter)
            centred.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
            self._painter.drawText(inside, text, centred)
        named = [
            _("{change} at {time}").format(
                change=each.title, time=in_seconds(each.step * bench.sample_time)
            )
            for each in changes_of(bench)
        ]
        if named:
            self._arrow((middle, PLANT.top() - 28), (middle, PLANT.top()))
            shown = (
                named
                if len(named) <= MOST_CHANGES_NAMED + 1
                else [*named[:MOST_CHANGES_NAMED], "…"]
            )
            for line, text in enumerate(reversed(shown)):
                self._text(middle, PLANT.top() - 40 - 17 * line, 240, text, size=TEXT - 1)

    def _fraction(self, place: QRectF) -> None:
        """Write the transfer function, with its dead time as a power of e."""
        bench, size, middle = self._picture.bench, TEXT + 1, place.center()
        above, power = polynomial_text(bench.numerator or ()), ""
        if bench.dead_time:
            factor = "" if above == "1" else f"{above} "
            above, power = f"{factor}e", f"−{bench.dead_time:g}s"
        else:
            above = above.strip("()")
        raised = QFontMetricsF(theme.font(size - 4)).horizontalAdvance(power) + 2
        width = min(
            QFontMetricsF(theme.font(size)).horizontalAdvance(above) + 1, place.width() - raised
        )
        self._text(middle.x() - raised / 2, middle.y() - 12, width, above, size=size)
        self._text(middle.x() + width / 2, middle.y() - 18, raised, power, size=size - 4)
        self._text(
            middle.x(),
            middle.y() + 14,
            place.width(),
            polynomial_text(bench.denominator or ()).strip("()"),
            size=size,
        )
        self._painter.setPen(QPen(QColor(self._colours.text), 1))
        self._painter.drawLine(
            QLineF(place.left() + 10, middle.y(), place.right() - 10, middle.y())
        )
