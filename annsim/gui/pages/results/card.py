"""The cards that the Results page is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from annsim.analysis.summary import MainScore
from annsim.data.cells import Cell
from annsim.gui.files.figures import FigureCommands
from annsim.gui.plots.figure import Figure
from annsim.gui.system import theme
from annsim.gui.widgets.basic import (
    ShortLabel,
    boxed,
    button,
    column,
    heading,
    label,
    new_menu,
    row,
    tip,
    under,
)
from annsim.gui.widgets.painted_text import write
from annsim.i18n import _, joined

GAP = 12  # pixels between cards
N_MAIN_SCORES = 3
HEADLINE_SIZE = 2.15  # in units of the font size

Commands = Mapping[str, Callable[[], object]]
Rows = Callable[[], Iterable[Sequence[Cell]]]


def figure_commands(figures: FigureCommands, figure: Figure) -> Commands:
    """The entries of a menu that copy or save a figure."""
    copy, save = partial(figures.copy, figure), partial(figures.save, figure)
    return {_("Copy picture"): copy, _("Save picture…"): save}


def table_commands(figures: FigureCommands, name: str, shown: Rows, exact: Rows) -> Commands:
    """The entries of a menu that copy a table as it is shown, or save it with every digit."""
    return {
        _("Copy table"): lambda: figures.copy_rows(shown()),
        _("Save data as CSV…"): partial(figures.save_rows, name, exact),
    }


class ResultCard(QFrame):
    """A plot or a table in a rounded frame, under its title and a remark."""

    def __init__(
        self,
        title: str,
        remark: str,
        content: QWidget,
        commands: Callable[[], Commands] | None = None,
    ) -> None:
        """`commands` gives the entries of the card's menu, if it has one."""
        super().__init__()
        self.setObjectName("card")
        self.content, self._commands = content, commands
        self.title, self.remark = heading(title), ShortLabel(remark, "caption")
        self.top_row = row(7, self.title, 5, spacing=6)
        self.top_row.addWidget(self.remark, 1)
        purpose = _("Copy or save: {title}").format(title=title)
        self.more = button("⋮", self._show_menu, "icon")
        self.more.setAccessibleName(purpose)
        self.more.setToolTip(tip(purpose))
        self.top_row.addWidget(self.more)
        self.more.setVisible(commands is not None)
        layout = column(self.top_row, spacing=4)
        layout.setContentsMargins(9, 10, 9, 8)
        layout.addWidget(content, 1)
        self.setLayout(layout)
        self.add_below = layout.addWidget
        # The page shares out its room, whatever the content would like.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def add_controls(self, *controls: QWidget) -> None:
        """Put some controls at the right of the title."""
        for control in controls:
            self.top_row.insertWidget(self.top_row.indexOf(self.more), control)

    def hasHeightForWidth(self) -> bool:
        return False  # or a card with a legend that wraps would squeeze out its neighbours

    def _show_menu(self) -> None:
        assert self._commands is not None
        self.menu = menu = new_menu(self, self._commands())
        menu.popup(under(self.more) + QPoint(self.more.width() - menu.sizeHint().width(), 0))


class ScrolledText(QScrollArea):
    """Plain text that can be selected, and scrolls if it is long."""

    def __init__(self, look: str = "") -> None:
        super().__init__(widgetResizable=True)
        self.text = label(look=look, wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWidget(boxed(row(8, column(self.text, None), 8, spacing=0), "panel"))


class _LargeScore(QWidget):
    """A score in large figures, and on the same baseline its unit and its interval."""

    def __init__(self) -> None:
        super().__init__()
        self.score = MainScore("", "")
        self._size = round(HEADLINE_SIZE * theme.current().normal)

    def sizeHint(self) -> QSize:
        return QSize(self._size, round(1.25 * self._size))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, score, left = theme.current(), self.score, 0.0
        parts = [
            (score.value, colours.text, self._size, 4),
            (score.unit, colours.text, colours.normal, 8),
            (score.interval, colours.muted, colours.small, 0),
        ]
        with QPainter(self) as painter:
            for text, colour, size, gap in parts:
                is_bold, drop = size == self._size, 0.39 * (self._size - size)
                place = QRectF(left, drop, max(self.width() - left, 0), self.height())
                write(painter, place, text, colour, size, is_bold, Qt.AlignmentFlag.AlignLeft)
                left += QFontMetrics(theme.font(size, is_bold)).horizontalAdvance(text) + gap


class ScoreCard(QFrame):
    """One score in large figures, with its title above and a comparison below."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.title, self.beside = ShortLabel(look="caption"), ShortLabel(look="caption")
        self.value = _LargeScore()
        layout = column(self.title, self.value, 3, self.beside, spacing=0)
        layout.setContentsMargins(16, 11, 6, 11)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_score(self, score: MainScore) -> None:
        self.title.setText(score.title)
        self.beside.setText(score.beside)
        self.value.score = score
        spoken = joined(filter(None, [score.value, score.unit, score.interval]), " ")
        self.value.setAccessibleName(spoken)
        self.value.setToolTip(tip(spoken))
        self.value.update()


class ScoreCards(QWidget):
    """A row of cards with a model's main scores."""

    def __init__(self) -> None:
        super().__init__()
        self.cards = [ScoreCard() for _place in range(N_MAIN_SCORES)]
        self.setLayout(row(*self.cards, spacing=GAP))

    def show_scores(self, scores: Sequence[MainScore]) -> None:
        for card, score in zip(self.cards, scores, strict=False):
            card.show_score(score)
        for place, card in enumerate(self.cards):
            card.setVisible(place < len(scores))
