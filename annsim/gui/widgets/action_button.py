"""Buttons that stand for a command of the menus."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QMenu, QPushButton

from annsim.gui.system import theme
from annsim.gui.widgets.basic import literal, tip, under

ICON_PIXELS = 80  # enough for a screen that is scaled up to four times


class ActionButton(QPushButton):
    """A button that triggers an action, and takes its tooltip and enabled state from it."""

    def __init__(self, action: QAction, look: str = "", text: str | None = None) -> None:
        """`look` names a style in window.qss. The text is the action's unless it is given."""
        super().__init__(action.iconText() if text is None else literal(text))
        self.action = action
        self.setProperty("look", look)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._trigger)
        action.changed.connect(self.follow_action)
        self.follow_action()

    def _trigger(self) -> None:
        """Trigger the action or, if it stands for a menu, open that."""
        if isinstance(menu := self.action.menu(), QMenu):
            menu.popup(under(self))
        else:
            self.action.trigger()

    def follow_action(self) -> None:
        self.setEnabled(self.action.isEnabled())
        keys = self.action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.setToolTip(tip(f"{self.action.text()}  {keys}".replace("&&", "&").strip()))


def icon_button(action: QAction, outline: str) -> ActionButton:
    """A button with no text. `outline` is its picture, as an SVG path in a square of side 20."""
    colours, icon = theme.current(), QIcon()
    for mode, colour in ((QIcon.Mode.Normal, colours.text), (QIcon.Mode.Disabled, colours.faint)):
        svg = (
            f'<svg viewBox="0 0 20 20"><path d="{outline}" fill="none" stroke="{colour}" '
            'stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round"/></svg>'
        )
        picture = QPixmap(ICON_PIXELS, ICON_PIXELS)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            QSvgRenderer(QByteArray(svg.encode())).render(painter)
        icon.addPixmap(picture, mode)
    made = ActionButton(action, "picture", "")
    made.setAccessibleName(action.iconText())
    made.setIcon(icon)
    made.setIconSize(QSize(1, 1) * round(1.5 * colours.normal))
    return made
