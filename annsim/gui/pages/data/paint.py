"""The colours and small shapes that the table and the side panel share."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from annsim.data.column import Role
from annsim.gui.system import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def mixed(colour: str, share: float, base: str = "") -> QColor:
    """A share of a colour, laid over another, which is by default the background."""
    return _mixed(colour, share, base or theme.current().surface)


@cache
def _mixed(colour: str, share: float, base: str) -> QColor:
    return QColor(theme.mixed(colour, base, share))


def as_ink(colour: str) -> QColor:
    """A colour brought nearer to that of the text, so that it can be read on its own tint."""
    return mixed(colour, 0.66, theme.current().text)


def role_colour(role: Role) -> str:
    colours = theme.current()
    others = {"ignored": colours.muted, "group": colours.validation, "split": colours.test}
    return others.get(role, colours.accent)


def cell_margin() -> int:
    """The room at each side of a cell's text, in pixels."""
    return theme.current().normal


def badge_size() -> int:
    return theme.current().small + 5


def draw_badge(painter: QPainter, centre: QPointF, number: int) -> None:
    """Draw a check's number on an orange disc. Number 0 is a tick on a green one."""
    colours, radius = theme.current(), badge_size() / 2
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.negative if number else colours.validation))
    painter.drawEllipse(centre, radius, radius)
    painter.setPen(QPen(QColor(colours.surface), 1.7))
    if number:
        painter.setFont(theme.font(colours.small - (1 if number < 10 else 3), bold=True))
        area = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(number) if number < 100 else "!")
    else:
        corners = (-0.42, 0.02), (-0.1, 0.34), (0.44, -0.3)
        painter.drawPolyline([centre + QPointF(*corner) * radius for corner in corners])
    painter.restore()


def draw_triangle(
    painter: QPainter, centre: QPointF, colour: QColor, points_up: bool = False
) -> None:
    """Draw a small triangle, as on a button that opens a menu."""
    size = theme.current().small * (-0.3 if points_up else 0.3)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon([centre + QPointF(*at) * size for at in ((-1, -0.6), (1, -0.6), (0, 0.7))])


class Badge(QWidget):
    """The disc of `draw_badge`, as a widget."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number
        self.setFixedSize(badge_size() + 2, badge_size() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_badge(painter, QRectF(self.rect()).center(), self._number)
