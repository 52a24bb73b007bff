"""The short table of models: a line for each, with its error drawn and a button to use it."""

from functools import partial

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QRadioButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from annsim.analysis.summary import ModelLine, ModelLines, interval_text
from annsim.gui.plots.plot import round_ticks
from annsim.gui.system import theme
from annsim.gui.widgets.basic import ShortLabel, boxed, column, divider, label, row, tip
from annsim.gui.widgets.painted_text import write
from annsim.gui.widgets.painting import translucent
from annsim.gui.widgets.text_width import digits_width, text_width
from annsim.i18n import _

LINE_HEIGHT = 2.46  # in units of the font size
SIDE = 8  # pixels before the first column and after the last
FEWEST_TICKS, MOST_TICKS = 4, 6  # that room is made for; rounding may leave half of them
WILD = 3  # the scale ends at this many times the first model's error, however bad another is
NAME_SHARE, SCALE_SHARE = 13, 10  # of the room that the numbers leave


def _scale_end(lines: list[ModelLine]) -> float:
    """The error at the right end of the scale."""
    ends = [max(line.error, *(line.interval or (0,))) for line in lines if line.error is not None]
    return 1.05 * min(max(ends), WILD * ends[0]) if ends and ends[0] > 0 else 1.0


class _ErrorScale(QWidget):
    """One line's part of the drawn scale: its error and interval, or the ticks' labels."""

    def __init__(self, end: float, line: ModelLine | None) -> None:
        super().__init__()
        self._end, self._line = end, line
        if line is not None and line.interval is not None:
            spoken = _("90% interval: {range}").format(range=interval_text("rmse", line.interval))
            self.setAccessibleName(spoken)
            self.setToolTip(tip(spoken))

    def _x(self, error: float) -> float:
        margin = 2 * theme.current().normal
        return margin + min(error / self._end, 1) * (self.width() - 1.5 * margin)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line, middle = theme.current(), self._line, self.height() / 2
        room = digits_width(len(f"{float(f'{self._end:.2g}'):g}") + 2.5)
        ticks = round_ticks(0, self._end, min(MOST_TICKS, max(self.width() // room, FEWEST_TICKS)))
        with QPainter(self) as painter:
            for tick in ticks.tolist():
                x = round(self._x(tick))
                if line is None:
                    place = QRectF(x - room / 2, 0, room, self.height())
                    write(painter, place, f"{tick:g}", colours.muted, colours.small - 1)
                else:
                    painter.setPen(QColor(colours.border))
                    painter.drawLine(x, 0, x, self.height())
            if line is None or line.error is None:
                return
            ink = translucent(
                colours.accent if line.is_in_use else colours.muted, 1 if line.is_in_use else 0.8
            )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(ink, 2, c=Qt.PenCapStyle.RoundCap))
            low, high = map(self._x, line.interval or (line.error, line.error))
            painter.drawLine(QLineF(low, middle, high, middle))
            painter.setBrush(ink if line.error <= self._end else QColor(colours.surface))
            painter.drawEllipse(QPointF(self._x(line.error), middle), 3, 3)


class _ModelRow(QFrame):
    """A line of the table. A click anywhere on it presses its radio button."""

    def __init__(self, line: ModelLine) -> None:
        super().__init__()
        self.radio = QRadioButton()
        self.radio.setChecked(line.is_in_use)
        self.radio.setAccessibleName(_("Use {value}").format(value=line.title))
        self.setFixedHeight(round(LINE_HEIGHT * theme.current().normal))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._is_in_use = line.is_in_use

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.radio.click()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._is_in_use:
            tint = translucent(theme.current().accent, 0.12)
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(tint)
                painter.drawRoundedRect(QRectF(self.rect()), 6, 6)


class ModelList(QWidget):
    """Shows `ModelLines`. It scrolls under its headings if there are many."""

    chosen = Signal(str)  # the key of the model that the user wants to use

    def __init__(self) -> None:
        super().__init__()
        self.table: ModelLines | None = None
        self.radios: dict[str, QRadioButton] = {}
        self._top, self._body = QScrollArea(), QScrollArea()
        for area in (self._top, self._body):
            area.setWidgetResizable(True)
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._top.setFixedHeight(2 * theme.current().normal)
        self._body.verticalScrollBar().rangeChanged.connect(self._follow_range)
        self.setLayout(column(self._top, divider(), 2, self._body, spacing=0))

    def height_for(self, n_lines: int) -> int:
        return self._top.height() + 4 + n_lines * round(LINE_HEIGHT * theme.current().normal)

    def show_lines(self, table: ModelLines) -> None:
        if table == self.table:
            return
        self.table, had_focus = table, any(radio.hasFocus() for radio in self.radios.values())
        scrolled, end = self._body.verticalScrollBar().value(), _scale_end(table.lines)
        headings = [_("weights"), *table.headings]
        numbers = [[f"{line.n_weights:,}", *line.texts] for line in table.lines]
        bold = label(look="strong")
        widths = [text_width(bold, *texts) + 10 for texts in zip(headings, *numbers, strict=True)]
        lay_out = partial(_lay_out, widths)
        names = row(theme.current().normal + 10, label(_("model"), "caption"), None, spacing=0)
        top = boxed(lay_out(boxed(names), headings, "caption", _ErrorScale(end, None)), "panel")
        body = boxed(lines := column(spacing=0), "panel")
        group, self.radios = QButtonGroup(body), {}
        for line, texts in zip(table.lines, numbers, strict=True):
            made, look = _ModelRow(line), "strong" if line.is_in_use else ""
            remark = label(line.remark, "accent" if line.is_in_use else "caption")
            names = row(made.radio, ShortLabel(line.title, look), remark, None, spacing=7)
            made.setLayout(lay_out(boxed(names), texts, look, _ErrorScale(end, line)))
            made.radio.clicked.connect(partial(self._ask_for, line.key))
            group.addButton(made.radio)
            lines.addWidget(made)
            self.radios[line.key] = made.radio
        lines.addStretch(1)
        for area, content in ((self._top, top), (self._body, body)):
            if (old := area.takeWidget()) is not None:
                old.deleteLater()
            area.setWidget(content)
        self._body.verticalScrollBar().setValue(scrolled)
        self._follow_range()
        if had_focus and (in_use := group.checkedButton()) is not None:
            in_use.setFocus()

    def _ask_for(self, key: str) -> None:
        """Ask for a model. The mark stays on the one in use until the other has been made."""
        assert self.table is not None
        group = self.radios[key].group()
        group.setExclusive(False)
        for line in self.table.lines:
            self.radios[line.key].setChecked(line.is_in_use)
        group.setExclusive(True)
        if not self.radios[key].isChecked():
            self.chosen.emit(key)

    def _follow_range(self) -> None:
        """Keep the model in use in sight, and the headings over their columns."""
        bar, height = self._body.verticalScrollBar(), round(LINE_HEIGHT * theme.current().normal)
        for place, line in enumerate(self.table.lines if self.table else ()):
            if line.is_in_use:
                self._body.ensureVisible(0, place * height + height // 2, 0, height // 2)
        self._top.setViewportMargins(0, 0, bar.sizeHint().width() if bar.maximum() else 0, 0)


def _lay_out(
    widths: list[int], names: QWidget, texts: list[str], look: str, scale: QWidget
) -> QHBoxLayout:
    """The columns of a line or of the headings: the name, two numbers, the scale and a number."""
    numbers = [label(text, look) for text in texts]
    for number, width in zip(numbers, widths, strict=True):
        number.setFixedWidth(width)
        number.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    layout = row(SIDE, names, numbers[0], SIDE, numbers[1], scale, numbers[2], SIDE, spacing=0)
    for part, share in ((names, NAME_SHARE), (scale, SCALE_SHARE)):
        part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout.setStretchFactor(part, share)
    return layout
