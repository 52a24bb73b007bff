"""Works the window as a person does: with mouse and keyboard events, never through its methods."""

import time

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE = 120  # seconds; on a cold cache, a rule may first have to be compiled
TURNS = 4  # of the event loop, as a layout that changes asks its parent's to follow in the next


class User:
    def __init__(self, window, qtbot):
        self.window, self.document, self.qtbot = window, window.document, qtbot

    @property
    def project(self):
        return self.document.project

    def wait_until(self, condition):
        """As `qtbot.waitUntil`, which looks only every 10 ms."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            self.qtbot.wait(2)

    def settle(self):
        """Wait for training, files and pictures to finish."""
        for _ in range(2):
            for _turn in range(TURNS):
                self.qtbot.wait(1)
            self.wait_until(
                lambda: not (self.document.training.is_running or self.document.jobs.pending)
            )

    def click(self, widget, at=None, keys=NO_KEYS):
        QTest.mouseClick(widget, LEFT, keys, widget.rect().center() if at is None else at)

    def click_button(self, parent, text):
        (button,) = (
            b for b in parent.findChildren(QAbstractButton) if b.text() == text and b.isVisible()
        )
        self.click(button)

    def drag(self, widget, start, end, button=LEFT, keys=NO_KEYS):
        """Both points are relative to `widget`, which keeps the mouse while it is down."""
        QTest.mousePress(widget, button, keys, start)
        for share in (0.3, 0.7, 1.0):
            QTest.mouseMove(widget, start + (end - start) * share)
        QTest.mouseRelease(widget, button, keys, end)

    def press(self, shortcut):
        self.qtbot.wait(1)
        self.window.activateWindow()  # with no window manager, a popup never hands the focus back
        self.wait_until(lambda: QApplication.activeWindow() is self.window)
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(shortcut))

    def type_into(self, line, text):
        self.click(line)
        line.selectAll()
        QTest.keyClicks(line, text)
        QTest.keyClick(line, Qt.Key.Key_Return)

    def choose(self, choice, value):
        # For so long, the list ignores a release that might belong to the click that opened it.
        interval = QApplication.doubleClickInterval()
        QApplication.setDoubleClickInterval(1)
        self.click(choice)
        view, index = choice.view(), choice.model().index(choice.findData(value), 0)
        view.scrollTo(index)
        QTest.mouseMove(view.viewport(), view.visualRect(index).center())
        self.qtbot.wait(20)
        self.click(view.viewport(), view.visualRect(index).center())
        QApplication.setDoubleClickInterval(interval)
        assert choice.currentData() == value

    def choose_rule(self, name):
        self.click(self.window.rule_panel.chooser)
        search = self.window.rule_panel.stages.popup.search
        QTest.keyClicks(search, name)
        QTest.keyClick(search, Qt.Key.Key_Return)

    def pick(self, menu, text):
        (action,) = (action for action in menu.actions() if action.text() == text)
        self.click(menu, menu.actionGeometry(action).center())

    def dialog(self, kind=QDialog):
        def shown():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.wait_until(shown)
        self.qtbot.wait(20)  # for it to take the focus, which would close a list opened sooner
        return shown()[-1]

    # On the Data page

    @property
    def grid(self):
        return self.window.data_page.grid

    def show_data(self):
        self.click(self.window.top_bar.switch["data"])
        self.settle()

    def pick_for_column(self, name, *texts):
        """Open a column's menu by its chip, and pick an item, or one in a menu within it."""
        grid, place = self.grid, self.grid.names.index(name)
        grid.scrollTo(grid.cells.index(max(grid.rowAt(0), 0), place))
        self.click(grid.header.viewport(), grid.header.chip_of(place).center().toPoint())
        menu = QApplication.activePopupWidget()
        for title in texts[:-1]:
            (opener,) = (action for action in menu.actions() if action.text() == title)
            menu.setActiveAction(opener)
            menu = QApplication.activePopupWidget()
        self.pick(menu, texts[-1])
        self.settle()

    # Files

    def give_file(self, path):
        """Answer the file dialog that is open."""
        line = self.dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        line.setText(str(path))
        QTest.keyClick(line, Qt.Key.Key_Return)

    def drop_file(self, path):
        files = QMimeData()
        files.setUrls([QUrl.fromLocalFile(str(path))])
        where = (Qt.DropAction.CopyAction, files, LEFT, NO_KEYS)
        QApplication.sendEvent(self.window, QDragEnterEvent(QPoint(700, 300), *where))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(700, 300), *where))

    # On the canvas, where points are in the viewport's coordinates

    @property
    def canvas(self):
        return self.window.canvas.viewport()

    def card_of(self, name):
        item = self.window.canvas.drawing.layers[name]
        top = QPointF(item.card.center().x(), item.card.top() + 14)
        return self.window.canvas.mapFromScene(item.mapToScene(top))

    def port_of(self, name):
        item = self.window.canvas.drawing.layers[name]
        return self.window.canvas.mapFromScene(item.mapToScene(item.port))

    def drag_from_palette(self, title, to):
        tile = self.window.layer_palette.tiles[title]
        self.drag(tile, tile.rect().center(), tile.mapFromGlobal(self.canvas.mapToGlobal(to)))

    def wire(self, source, target):
        self.drag(self.canvas, self.port_of(source), self.card_of(target))
