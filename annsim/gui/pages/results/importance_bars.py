"""What matters: a bar for each input, with its interval."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from annsim.analysis.scores.titles import difference_unit
from annsim.analysis.summary import rounded, rounded_alike
from annsim.analysis.what_matters import WhatMatters
from annsim.data.cells import Cell
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import Commands, ResultCard, figure_commands, table_commands
from annsim.gui.plots.chart import figure_of_chart
from annsim.gui.plots.figure import LEAST_SIZE
from annsim.gui.system import theme
from annsim.gui.widgets.basic import tip
from annsim.gui.widgets.painted_text import write
from annsim.i18n import _, joined
from annsim.project.values.study import Chart, Series

LEAST_PITCH, MOST_PITCH = 1.55, 2.8  # between two bars, in units of the font size
MOST_IN_FIGURE = 20
SIDE, CAP = 8, 3  # pixels
LEFT = Qt.AlignmentFlag.AlignLeft


class ImportanceBars(QWidget):
    """Paints as many inputs as it has room for, the most important first."""

    def __init__(self) -> None:
        super().__init__()
        self.matters: WhatMatters | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            if self.matters is None or not self.matters.inputs:
                absent = _("This was not measured for this model.")
                write(painter, QRectF(self.rect()), absent, colours.muted, colours.normal)
            else:
                self._paint_bars(painter, self.matters)

    def _paint_bars(self, painter: QPainter, matters: WhatMatters) -> None:
        colours, size = theme.current(), theme.current().normal
        n_lines = max(int(self.height() / (LEAST_PITCH * size)), 2)
        inputs = matters.inputs[: n_lines - (len(matters.inputs) > n_lines)]
        n_more = len(matters.inputs) - len(inputs)
        pitch = min(self.height() / (len(inputs) + bool(n_more)), MOST_PITCH * size)
        width_of = QFontMetrics(theme.font(size)).horizontalAdvance
        texts = rounded_alike([each.rise for each in inputs], abs(inputs[0].rise) / 10)
        names_width = min(max(width_of(each.name) for each in inputs) + 2, self.width() / 3)
        left = SIDE + max(names_width, 5 * size) + size
        room = self.width() - left - max(map(width_of, texts)) - 3 * SIDE
        lowest, highest = min(0, *(each.low for each in inputs)), max(each.high for each in inputs)
        scale = room / (max(highest, 0) - lowest or 1)
        zero = round(left - lowest * scale)
        painter.setPen(QColor(colours.faint))
        painter.drawLine(QLineF(zero, 0, zero, pitch * len(inputs)))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for place, (each, text) in enumerate(zip(inputs, texts, strict=True)):
            top, middle = place * pitch, round((place + 0.5) * pitch) + 0.5
            low, high = zero + each.low * scale, zero + each.high * scale
            fill = colours.accent if each.is_clear else colours.muted
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.mixed(fill, colours.surface, 0.36)))
            bar = QRectF(zero, middle - 0.3 * pitch, each.rise * scale, 0.6 * pitch)
            painter.drawRoundedRect(bar.normalized(), 2, 2)
            painter.setPen(QPen(QColor(colours.text), 1.1))
            caps = [QLineF(end, middle - CAP, end, middle + CAP) for end in (low, high)]
            painter.drawLines([QLineF(low, middle, high, middle), *caps])
            name = QRectF(SIDE, top, names_width, pitch)
            write(painter, name, each.name, colours.text, size, align=LEFT)
            number = QRectF(max(high, zero) + SIDE, top, self.width(), pitch)
            write(painter, number, text, colours.text, size, align=LEFT)
        if n_more:
            more = _("and {count:,} more").format(count=n_more)
            last = QRectF(SIDE, len(inputs) * pitch, self.width(), pitch)
            write(painter, last, more, colours.muted, colours.small, align=LEFT)


class ImportanceCard(ResultCard):
    """The bars, with a menu that gives them as a figure and as a table."""

    def __init__(self, figures: FigureCommands) -> None:
        self.bars, self._figures = ImportanceBars(), figures
        super().__init__(_("What matters"), "", self.bars, self._menu_commands)

    def show_inputs(self, matters: WhatMatters | None, unit: str) -> None:
        self.bars.matters = matters
        self.bars.setAccessibleName(matters.sentence if matters else "")
        self.bars.setToolTip(tip(self.bars.accessibleName()))
        self.bars.update()
        self.more.setEnabled(bool(matters and matters.inputs))
        if matters is not None and matters.score == "log_loss":
            self.remark.setText(_("rise in held-out log loss when an input is shuffled"))
        else:
            remark = _("rise in held-out error when an input is shuffled")
            self.remark.setText(
                joined([remark, f"({difference_unit(unit)})"], " ") if unit else remark
            )

    def _menu_commands(self) -> Commands:
        matters, figures = self.bars.matters, self._figures
        assert matters is not None

        def shown() -> Iterator[Sequence[Cell]]:
            for cells in _rows(matters):
                yield [rounded("rmse", each) if isinstance(each, float) else each for each in cells]

        table = table_commands(figures, _("What matters"), shown, lambda: _rows(matters))
        return {**figure_commands(figures, figure_of_chart(_chart(matters), LEAST_SIZE)), **table}


def _rows(matters: WhatMatters) -> Iterator[Sequence[Cell]]:
    yield [_("input"), matters.meaning, _("from"), _("to")]
    for each in matters.inputs:
        yield [each.name, each.rise, each.low, each.high]


def _chart(matters: WhatMatters) -> Chart:
    inputs = matters.inputs[:MOST_IN_FIGURE]
    rises, lows, highs = zip(*((each.rise, each.low, each.high) for each in inputs), strict=True)
    return Chart(
        kind="bars",
        title=_("What matters"),
        y_title=matters.meaning,
        labels=tuple(each.name for each in inputs),
        series=(Series(x=tuple(range(len(inputs))), y=rises, below=lows, above=highs),),
    )
