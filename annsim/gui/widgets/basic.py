"""Small pieces that panels and dialogs are built from."""

import html
from collections.abc import Callable, Mapping
from typing import cast

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QStyleOptionFrame,
    QStylePainter,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from annsim.gui.widgets.text_width import text_width
from annsim.gui.widgets.wrapped_line import WrappedLine
from annsim.i18n import _

Part = QWidget | QLayout | int | None  # an int is a gap, and None is stretch
TextField = QLineEdit | WrappedLine
LINE_EDIT_MARGINS, COMBO_MARGINS = 6, 2  # pixels that Qt needs beside the text and its cursor


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """A plain-text label, which never reads its text as markup.

    `look` names a style in window.qss.
    """
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("look", look)
    made.setWordWrap(wrap)
    return made


def heading(text: str) -> QLabel:
    return label(text.upper(), "heading")


def tip(text: str) -> str:
    """Text escaped for a tooltip, which Qt would otherwise read as markup and never wrap."""
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def literal(text: str) -> str:
    """Text escaped for a button or a menu, where & would otherwise mark a shortcut."""
    return text.replace("&", "&&")


def _when_clicked(clickable: QPushButton, on_click: Callable[[], object]) -> None:
    def click() -> None:
        # A click leaves the focus where it is, so typed text must be entered first.
        if isinstance(typing := QApplication.focusWidget(), TextField) and typing.isModified():
            typing.clearFocus()
        on_click()

    clickable.clicked.connect(click)


def button(text: str, on_click: Callable[[], object], look: str = "") -> QPushButton:
    """A push button that calls `on_click`. `look` names a style in window.qss."""
    made = QPushButton(literal(text))
    made.setProperty("look", look)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    _when_clicked(made, on_click)
    return made


def new_menu(parent: QWidget, commands: Mapping[str, Callable[[], object]] | None = None) -> QMenu:
    """A menu to pop up once, which is deleted when it closes."""
    menu = QMenu(parent)
    menu.aboutToHide.connect(menu.deleteLater)
    for text, command in (commands or {}).items():
        menu.addAction(literal(text), command)
    return menu


def under(widget: QWidget) -> QPoint:
    """The screen position of a widget's bottom left corner, where its menu opens."""
    return widget.mapToGlobal(QPoint(0, widget.height()))


def restyle(widget: QWidget, look: str) -> None:
    """Give a widget another of the looks in window.qss."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().polish(widget)


def release_focus(widget: QWidget) -> None:
    """Take the focus out of a widget that is about to be hidden or disabled.

    Qt would pass it on to the next field and select its number, which the next key would replace.
    """
    if (focused := QApplication.focusWidget()) and widget.isAncestorOf(focused):
        focused.clearFocus()


def divider() -> QFrame:
    """A thin horizontal line."""
    line = QFrame()
    line.setObjectName("rule")
    line.setFixedHeight(1)
    return line


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> None:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QHBoxLayout:
    """A layout of parts from left to right. An int is a gap in pixels, and None is stretch."""
    layout = QHBoxLayout()
    _fill(layout, parts, spacing, margin)
    return layout


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QVBoxLayout:
    """A layout of parts from top to bottom. An int is a gap in pixels, and None is stretch."""
    layout = QVBoxLayout()
    _fill(layout, parts, spacing, margin)
    return layout


def boxed(layout: QLayout, name: str = "") -> QFrame:
    """A frame that holds a layout. `name` is the frame's id in window.qss."""
    box = QFrame()
    box.setObjectName(name)
    box.setLayout(layout)
    return box


class Card(QPushButton):
    """A button that holds labels and pictures."""

    def __init__(self, title: str, content: QLayout, on_click: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setAccessibleName(title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(content)
        self._content = content
        policy = self.sizePolicy()
        policy.setHorizontalPolicy(policy.Policy.Ignored)
        policy.setVerticalPolicy(policy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        _when_clicked(self, on_click)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()


class Disclosure(QPushButton):
    """A link, by default "More", that shows and hides `content`, which starts hidden."""

    def __init__(self, content: QWidget, title: str = "") -> None:
        super().__init__()
        self.setProperty("look", "link")
        self.setCheckable(True)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._content, self._title = content, title or _("More")
        self.toggled.connect(self._show_content)
        self._show_content(False)

    def _show_content(self, is_shown: bool) -> None:
        self.setText(("▾ " if is_shown else "▸ ") + self._title)
        self._content.setVisible(is_shown)


class Slot(QWidget):
    """A container for one widget at a time, for a part of a panel that is rebuilt."""

    def __init__(self) -> None:
        super().__init__()
        self._layout = column()
        self.setLayout(self._layout)
        self.content: QWidget | None = None

    def hold(self, content: QWidget) -> None:
        """Show `content`, and delete the widget that it replaces."""
        if self.content is not None:
            self.content.hide()
            self.content.deleteLater()
        self.content = content
        self._layout.addWidget(content)


class ShortLabel(QLabel):
    """A one-line label that ends in … when it has too little room.

    Its tooltip gives the whole text.
    """

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class SteadyLabel(QLabel):
    """A one-line label for changing numbers, which may grow but never shrinks.

    It starts as wide as the widest of `samples`. Its size is fixed, so that a new number does not
    move its neighbours or lay them out again.
    """

    def __init__(self, look: str, *samples: str) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setFixedWidth(text_width(self, *samples))
        self.setFixedHeight(self.fontMetrics().height())

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setFixedWidth(max(self.width(), text_width(self, text)))


class FittedLineEdit(QLineEdit):
    """A field as wide as `sample`, or as its text or placeholder, up to twice that."""

    def __init__(self, sample: str) -> None:
        super().__init__()
        self._sample = sample
        self.textChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        needed = text_width(self, self._sample, self.text(), self.placeholderText())
        width = min(needed, 2 * text_width(self, self._sample)) + LINE_EDIT_MARGINS
        self.initStyleOption(option := QStyleOptionFrame())
        framed = self.style().sizeFromContents(
            QStyle.ContentsType.CT_LineEdit, option, QSize(width, 0), self
        )
        return QSize(framed.width(), super().sizeHint().height())


class ComboBox(QComboBox):
    """A drop-down list that leaves the wheel to the panel that scrolls behind it.

    A choice that has too little room ends in …, and the tooltip then gives all of it.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumContentsLength(4)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(24)

    def width_for(self, *texts: str) -> int:
        """The width at which the widest of `texts` shows whole."""
        return text_width(self, *texts) + self.width() - self._text_area().width() + COMBO_MARGINS

    def _text_area(self) -> QRect:
        self.initStyleOption(option := QStyleOptionComboBox())
        field = QStyle.SubControl.SC_ComboBoxEditField
        return self.style().subControlRect(QStyle.ComplexControl.CC_ComboBox, option, field, self)

    def _shown_text(self) -> str:
        room = self._text_area().width()
        return self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, room)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionComboBox())
        option.currentText = self._shown_text()
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self._shown_text() != self.currentText():
            at = cast(QHelpEvent, event).globalPos()
            QToolTip.showText(at, tip(self.currentText()) + self.toolTip(), self)
            return True
        return super().event(event)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    """A horizontal slider that leaves the wheel to the panel that scrolls behind it."""

    def __init__(self, name: str, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setRange(0, steps)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
