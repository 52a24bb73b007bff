"""The searchable list of learning rules, by family.

The rules that suit the network come first, and among them those of the course.
"""

from collections.abc import Callable, Mapping
from typing import cast

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from annsim.data.column import plain
from annsim.gui.system import theme
from annsim.gui.widgets.basic import column, label
from annsim.gui.widgets.painting import translucent
from annsim.gui.widgets.tables.model import Index
from annsim.i18n import _
from annsim.rules.registry import RULES

NAME, DETAIL, SUITS = (Qt.ItemDataRole.UserRole + offset for offset in range(3))
WIDTH, HEIGHT = 34, 42  # in units of the font size
MARGIN = 10
WRAPPED = Qt.TextFlag.TextWordWrap
# The rules that a first course on neural networks teaches, in its order.
COURSE = [
    "delta",
    "hebb",
    "oja",
    "instar",
    "outstar",
    "learnp",
    "learnpn",
    "learnp_continuous",
    "newlind",
    "learnwh",
    "traingd",
    "traingdm",
    "traingda",
    "traingdx",
    "trainrp",
    "trainlm",
    "drnn",
    "newrbe",
    "newrb",
    "kmeans",
    "tick",
    "associator",
    "bam",
    "hopfield",
    "hopfield_continuous",
    "tsp_hopfield",
    "tsp_annealing",
    "boltzmann",
    "learnk",
    "learnsom",
    "learnlv1",
    "art1",
]


def _line_height(font_size: int) -> int:
    return QFontMetrics(theme.font(font_size)).height()


class RuleDelegate(QStyledItemDelegate):
    """Draws a line of the list: a family's heading, or a rule.

    A rule has its title and name, above its summary or the reason why it does not suit.
    """

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        colours = theme.current()
        if not index.data(NAME):
            return QSize(1, _line_height(colours.small) + 12)
        room = QRect(0, 0, WIDTH * colours.normal - 2 * MARGIN - 30, 1000)
        detail = QFontMetrics(theme.font(colours.small)).boundingRect(
            room, WRAPPED, index.data(DETAIL)
        )
        return QSize(1, _line_height(colours.normal) + 10 + detail.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, name = theme.current(), index.data(NAME)
        place = option.rect.adjusted(MARGIN, 4, -MARGIN, -3)
        painter.save()
        if not name:
            painter.setFont(theme.font(colours.small, bold=True))
            painter.setPen(QColor(colours.accent if index.data(SUITS) else colours.muted))
            painter.drawText(place, Qt.AlignmentFlag.AlignBottom, index.data())
        else:
            if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
                is_selected = option.state & QStyle.StateFlag.State_Selected
                painter.fillRect(
                    option.rect, translucent(colours.accent, 0.16 if is_selected else 0.06)
                )
            painter.setFont(theme.font(colours.normal, bold=index.data(SUITS)))
            painter.setPen(QColor(colours.text if index.data(SUITS) else colours.muted))
            painter.drawText(place, Qt.AlignmentFlag.AlignLeft, index.data())
            painter.setFont(theme.font(colours.small))
            painter.setPen(QColor(colours.muted))
            painter.drawText(place, Qt.AlignmentFlag.AlignRight, name)
            painter.drawText(
                place.adjusted(0, _line_height(colours.normal) + 1, 0, 0),
                WRAPPED,
                index.data(DETAIL),
            )
        painter.restore()


class RuleChooser(QFrame):
    """A pop-up list of the learning rules, under `anchor`.

    `reasons` gives, by a rule's name, why the rule does not suit the project, or "" if it does.
    """

    def __init__(
        self,
        anchor: QWidget,
        reasons: Mapping[str, str],
        current: str,
        on_choice: Callable[[str], object],
    ) -> None:
        super().__init__(anchor, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._reasons, self._current, self._on_choice = reasons, current, on_choice
        self.search = QLineEdit(placeholderText=_("Search by title or by MATLAB name"))
        self.search.setAccessibleName(_("Search the rules"))
        self.search.textChanged.connect(self._list_rules)
        self.search.installEventFilter(self)
        self.rules = QListWidget()
        self.rules.setAccessibleName(_("Learning rules"))
        self.rules.setProperty("look", "bare")
        self.rules.setItemDelegate(RuleDelegate(self.rules))
        self.rules.setMouseTracking(True)
        self.rules.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rules.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.rules.itemClicked.connect(self._choose)
        self._none_found = label(_("No rule matches."), "muted")
        self.setLayout(column(self.search, self._none_found, self.rules, margin=8))
        self._place_under(anchor)
        self.show()
        self.search.setFocus()
        self._list_rules()

    def _place_under(self, anchor: QWidget) -> None:
        screen, size = anchor.screen().availableGeometry(), theme.current().normal
        place = QRect(0, 0, WIDTH * size, min(HEIGHT * size, screen.height() - 40))
        place.moveTopRight(anchor.mapToGlobal(QPoint(anchor.width(), anchor.height() + 2)))
        place.moveBottom(min(place.bottom(), screen.bottom() - 8))
        place.moveLeft(max(place.left(), screen.left()))
        self.setGeometry(place)

    def _matches(self) -> list[str]:
        """The names of the rules that match the search, in the order of the list."""
        query = plain(self.search.text())

        def words_of(name: str) -> str:
            rule = RULES[name]
            return plain(
                " ".join([name, rule.title, _(rule.title), _(rule.family), _(rule.summary)])
            )

        words = query.split()
        found = [name for name in self._reasons if all(word in words_of(name) for word in words)]
        first = [name for name in COURSE if name in found and not self._reasons[name]]
        others = [name for name in found if name not in first]
        return first + sorted(others, key=lambda name: bool(self._reasons[name]))

    def _list_rules(self) -> None:
        self.rules.clear()
        matches, items, last_heading = self._matches(), {}, ""
        for name in matches:
            rule, reason = RULES[name], self._reasons[name]
            heading = _(rule.family)
            if reason:
                heading = _("{family}: not for this network").format(family=heading)
            elif name in COURSE:
                heading = _("The course's main rules")
            if heading != last_heading:
                self._add(heading, "", "", not reason).setFlags(Qt.ItemFlag.NoItemFlags)
            items[name] = self._add(_(rule.title), name, reason or _(rule.summary), not reason)
            last_heading = heading
        self._none_found.setVisible(not matches)
        if matches:
            wanted = plain(self.search.text()) or self._current
            self.rules.setCurrentItem(items.get(wanted, items[matches[0]]))

    def _add(self, text: str, name: str, detail: str, suits: bool) -> QListWidgetItem:
        item = QListWidgetItem(text)
        for role, value in ((NAME, name), (DETAIL, detail), (SUITS, suits)):
            item.setData(role, value)
        item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, detail)
        self.rules.addItem(item)
        return item

    def _choose(self, item: QListWidgetItem | None) -> None:
        if item is not None and (name := item.data(NAME)):
            self.close()
            self._on_choice(name)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Pass Enter and the up, down and page keys from the search box to the list."""
        if event.type() != QEvent.Type.KeyPress:
            return False
        key = cast(QKeyEvent, event).key()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.rules.currentItem())
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            QApplication.sendEvent(self.rules, event)
        else:
            return False
        return True
