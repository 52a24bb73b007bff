"""Clicks, drags and keys at random, on whatever controls a widget has."""

import os
import random
import sys
import time
from collections import Counter, deque

import shiboken6
from PySide6 import QtWidgets as W
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier
TYPED = ["0", "1", "2", "3", "5", "12", "40", "-1", "0.5", "0.01", "1e-9", "1e300", "9" * 12, "nan"]
TYPED += ["", " ", "x", "隐层", "<b>{0}%s", "1:3", "2, 4", "sin(x)", "1/0", "[1 2; 3 4]"]
TYPED += ["$\\frac$", "x1 > 0", "net = fitnet(3);"]
PRESSED = ["Left", "Right", "Up", "Down", "Home", "End", "Return", "Esc", "Del", "Space", "Tab"]
PRESSED += ["F2", "PgDown", "1", "-", "Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+Z", "Shift+Down"]


def usable_parts(widget):
    """Not by findChildren, whose every result stays in memory as long as the widget searched."""
    for child in widget.children():
        is_usable = isinstance(child, W.QWidget) and child.isVisible() and child.isEnabled()
        if is_usable and not child.isWindow():
            yield child
            yield from usable_parts(child)


def close_popup():
    if popup := QApplication.activePopupWidget():
        popup.close()


class RandomHands:
    def __init__(self, window, seed):
        self.window, self.dice = window, random.Random(seed)
        self.latest = deque(maxlen=12)  # what was done, in words
        self.worked = Counter()  # by the class of the page, panel or dialog

    def note(self, *words):
        self.latest.append(" ".join(str(word)[:40] for word in words))
        if os.environ.get("ANNSIM_MONKEY_SAYS"):
            print(self.latest[-1], file=sys.stderr)

    def wait(self, seconds):
        """QTest.qWait would keep the GIL from the other threads."""
        QApplication.processEvents()
        time.sleep(seconds)
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def work(self, part):
        """Use one of the controls in a part of the window."""
        passive = (W.QLabel, W.QMenuBar, W.QScrollBar, W.QSplitterHandle, W.QSizeGrip)
        widgets = [
            each
            for each in usable_parts(part)
            if not isinstance(each, passive) and each.layout() is None
        ]
        widget = self.dice.choice(widgets or [part])
        self.worked[type(part).__name__] += 1
        self.note(type(part).__name__, type(widget).__name__, widget.accessibleName())
        if isinstance(widget, W.QAbstractButton):
            self.note(repr(widget.text()))
            widget.click()
        elif isinstance(widget, W.QComboBox) and widget.count():
            widget.setCurrentIndex(index := self.dice.randrange(widget.count()))
            self.note(widget.currentText())
            widget.activated.emit(index)
        elif isinstance(widget, W.QLineEdit | W.QPlainTextEdit) and not widget.isReadOnly():
            self.type_into(widget)
        else:
            self.gesture(widget)

    def type_into(self, line):
        self.note("type", text := self.dice.choice(TYPED))
        line.setFocus()
        line.selectAll()
        line.insert(text) if isinstance(line, W.QLineEdit) else line.insertPlainText(text)
        if self.dice.random() < 0.8:
            QTest.keyClick(line, Qt.Key.Key_Return)

    def anywhere(self, widget):
        return QPoint(*(self.dice.randrange(max(n, 1)) + 1 for n in widget.size().toTuple()))

    def gesture(self, widget, start=None, end=None):
        start, end = start or self.anywhere(widget), end or self.anywhere(widget)
        kind = self.dice.choice(["click"] * 3 + ["drag"] * 4 + ["twice", "menu", "wheel", "key"])
        keys = self.dice.choice([KEYS.NoModifier] * 5 + [KEYS.ShiftModifier, KEYS.ControlModifier])
        self.note(kind, start.toTuple())
        if kind == "drag":
            self.drag(widget, start, end, keys)
        elif kind == "wheel":
            turn = QPoint(0, self.dice.choice([-360, -120, 120, 360]))
            where = QPointF(start), QPointF(widget.mapToGlobal(start)), QPoint(), turn
            how = Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(widget, QWheelEvent(*where, *how))
        elif kind == "menu":
            reason = QContextMenuEvent.Reason.Mouse
            # A spin box's menu has an event loop of its own, which would wait for us for ever.
            rescue = QTimer(interval=200, timeout=close_popup)
            rescue.start()
            QApplication.sendEvent(
                widget, QContextMenuEvent(reason, start, widget.mapToGlobal(start))
            )
            rescue.stop()
        else:
            QTest.mouseClick(widget, LEFT, keys, start)
            if kind == "twice" and shiboken6.isValid(widget):
                QTest.mouseDClick(widget, LEFT, keys, start)
            elif kind == "key" and (focus := QApplication.focusWidget()):
                self.note(key := self.dice.choice(PRESSED))
                QTest.keySequence(focus, QKeySequence(key))

    def drag(self, widget, start, end, keys=KEYS.NoModifier):
        """Frames of training arrive while the button is down, and now and then so does Undo."""
        QTest.mousePress(widget, LEFT, keys, start)
        for share in (0.4, 1.0):
            self.wait(0.004)
            if self.dice.random() < 0.03 and not QApplication.activeModalWidget():
                self.note("undo in mid-drag")
                self.window.commands["undo"].trigger()
            if shiboken6.isValid(widget):
                QTest.mouseMove(widget, start + (end - start) * share)
        QTest.mouseRelease(widget if shiboken6.isValid(widget) else self.window, LEFT, keys, end)
