"""Finds text that a widget has too little room to show."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QPushButton,
    QStyle,
    QStyleOptionButton,
    QStyleOptionComboBox,
    QStyleOptionFrame,
    QTabBar,
    QToolTip,
    QWidget,
)

from annsim.gui.widgets.basic import ComboBox, ShortLabel

LINE_EDIT_MARGINS = 4  # pixels that Qt keeps free, inside the style's padding
DEEPEST_NESTING = 20


def clipped_text(root):
    """A line for each visible label, button, list, field or tab bar whose text is cut off."""
    for _level in range(DEEPEST_NESTING):  # a new size reaches one more parent on each pass
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    found = []
    for widget in root.findChildren(QWidget):
        is_shown = widget.isVisible() and widget.maximumWidth() > 0  # 0 is a way to hide it
        if is_shown and (text := text_of(widget)):
            lacking = max(lacking_inside(widget), cut_by_parents(widget))
            if lacking > 0:
                found.append(f"{place_of(widget)}: {text!r} lacks {lacking} px")
    return found


def text_of(widget):
    if isinstance(widget, QComboBox):
        return widget.currentText()
    if isinstance(widget, QLineEdit):
        return widget.text() or widget.placeholderText()
    if isinstance(widget, QTabBar):
        return " ".join(map(widget.tabText, range(widget.count())))
    return widget.text() if isinstance(widget, QLabel | QAbstractButton) else ""


def place_of(widget):
    """The widget's class, after those of the program's own widgets that hold it."""
    holders = [each for each in parents_of(widget) if type(each).__module__.startswith("annsim")]
    return " > ".join(type(each).__name__ for each in [*reversed(holders[:2]), widget])


def parents_of(widget):
    while not widget.isWindow():
        widget = widget.parentWidget()
        yield widget


def lacking_inside(widget):
    """The pixels of width or height that the text needs beyond those that the widget has."""
    text, metrics = text_of(widget), widget.fontMetrics()
    if isinstance(widget, QTabBar):
        return 0 if widget.usesScrollButtons() else widget.sizeHint().width() - widget.width()
    if isinstance(widget, QLabel) and widget.wordWrap():
        if widget.textFormat() != Qt.TextFormat.PlainText:
            return widget.heightForWidth(widget.width()) - widget.height()
        room = widget.contentsRect()
        needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text)
        return max(needed.width() - room.width(), needed.height() - room.height())
    if isinstance(widget, QLabel) and widget.textFormat() != Qt.TextFormat.PlainText:
        return widget.sizeHint().width() - widget.width()
    room = text_area(widget)
    if isinstance(widget, QAbstractButton):
        text = text.replace("&&", "&")
    lines = text.split("\n")
    across = max(map(metrics.horizontalAdvance, lines)) - room.width()
    if across > 0 and isinstance(widget, ShortLabel | ComboBox) and text in tip_of(widget):
        across = 0  # it ends in … on purpose
    ink = (len(lines) - 1) * metrics.lineSpacing() + metrics.tightBoundingRect(text).height()
    return max(across, ink - widget.height())


def text_area(widget):
    """The part of a widget that its style leaves for the text."""
    style = widget.style()
    if isinstance(widget, QComboBox):
        widget.initStyleOption(option := QStyleOptionComboBox())
        field = QStyle.SubControl.SC_ComboBoxEditField
        return style.subControlRect(QStyle.ComplexControl.CC_ComboBox, option, field, widget)
    if isinstance(widget, QLineEdit):
        widget.initStyleOption(option := QStyleOptionFrame())
        area = style.subElementRect(QStyle.SubElement.SE_LineEditContents, option, widget)
        return area.adjusted(0, 0, -LINE_EDIT_MARGINS, 0)
    if isinstance(widget, QPushButton):
        widget.initStyleOption(option := QStyleOptionButton())
        area = style.subElementRect(QStyle.SubElement.SE_PushButtonContents, option, widget)
        return area.adjusted(0 if widget.icon().isNull() else option.iconSize.width(), 0, 0, 0)
    if isinstance(widget, QCheckBox):
        widget.initStyleOption(option := QStyleOptionButton())
        return style.subElementRect(QStyle.SubElement.SE_CheckBoxContents, option, widget)
    return widget.contentsRect()


def tip_of(widget):
    """The tooltip that appears when the pointer rests on the widget."""
    at = widget.rect().center()
    QToolTip.showText(widget.mapToGlobal(at), "no tip", widget)
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, at, widget.mapToGlobal(at)))
    text = QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    QToolTip.hideText()
    return text


def cut_by_parents(widget):
    """The pixels by which a widget sticks out of its parents, where no scroll bar leads to it."""
    cut, scrolls_across, scrolls_down = 0, False, False
    for parent in parents_of(widget):
        area = parent.parentWidget()
        if isinstance(area, QAbstractScrollArea) and parent is area.viewport():
            scrolls_across |= area.horizontalScrollBar().isVisible()
            scrolls_down |= area.verticalScrollBar().isVisible()
        place = QRect(widget.mapTo(parent, QPoint()), widget.size())
        if not scrolls_across:
            cut = max(cut, -place.left(), place.right() - parent.rect().right())
        if not scrolls_down:
            cut = max(cut, -place.top(), place.bottom() - parent.rect().bottom())
    return cut
