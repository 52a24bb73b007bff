"""Works the window at random while it trains: `python -m tests.robustness.fuzz_window N SEED`.

It prints each different exception with the actions that led to it, and then one line of JSON. The
seed fixes the dice, but what is on the screen also depends on how far the threads have got.
"""

import faulthandler
import gc
import importlib
import json
import os
import re
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

import shiboken6
from PySide6 import QtWidgets as W
from PySide6.QtCore import QMimeData, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annsim.discovery import modules_of
from annsim.gui import application
from annsim.gui.files import autosave
from annsim.gui.jobs.jobs import Queue
from annsim.gui.pages.results.page import STUDY_TABS, TAB_TITLES
from annsim.gui.system.preferences import set_lessons_folder
from annsim.gui.window import heap
from annsim.gui.window.main_window import MainWindow
from annsim.project.lessons.catalogue import lesson_ids
from annsim.project.runs.precompile import FORWARD, SEQUENCE, compile_job
from annsim.rules.registry import RULES
from tests.robustness.random_hands import KEYS, LEFT, RandomHands
from tests.robustness.user_files import write_user_files
from tests.support import wavy_project

PATIENCE = 600  # seconds for an action and its compiling, after which all stacks are printed
STOCK_EVERY = 500  # actions
ON_NETWORK_PAGE = {"work_a_view", "work_the_canvas", "change_tab", "press_in_lesson", "rewind"}
ON_NETWORK_PAGE |= {"use_template", "use_palette", "choose_rule"}
# What annsim imports only when first needed. The first alone has 20,000 objects and 30 MiB.
LATE_LIBRARIES = "scipy.signal", "scipy.optimize", "scipy.sparse.csgraph", "scipy.io.arff"
SIZE = 1366, 740
SLIDE_KEYS = ["Right"] * 6 + ["Left", "Space", "PgUp"]


class WindowFuzzer(RandomHands):
    def __init__(self, folder, seed):
        write_user_files(folder)
        super().__init__(MainWindow(), seed)
        self.folder, self.faults, self.dropped = folder, Counter(), Counter()
        self.while_training, self.rules, self.views = 0, set(), set()
        # Each part is visited until it has been worked, so that even a short run has them all.
        self.visits = {
            "BenchPanel": self.visit_bench,
            "ResultsPage": self.visit_results,
            "DataPage": self.visit_data,
            "LessonPanel": self.visit_homework,
            "MarkingDialog": self.visit_marking,
            "SettingDialog": self.visit_setting,
            "LessonEditor": self.visit_lesson_editor,
            "SavedNetworkDialog": self.visit_matlab,
            "RecipeDialog": self.visit_script,
            "PresentingScreen": self.present,
        }
        self.document = self.window.document
        self.autosave = autosave.Autosave(self.window, self.document, self.window.files)
        self.window.resize(*SIZE)
        self.window.show()
        self.window.show_start_page()

    def record(self, kind, error, trace):
        place = (kind, *(frame[:2] for frame in traceback.extract_tb(trace)[-2:]))
        self.faults[place] += 1
        if self.faults[place] == 1:
            project = self.document.project
            print(f"FAULT with {project.stage.rule.name} {project.network.sizes} after")
            print(*self.latest, sep="; ")
            traceback.print_exception(kind, error, trace, limit=-9, file=sys.stdout)

    def act(self):
        front = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        others = [each for each in self.window.findChildren(W.QDialog) if each.isVisible()]
        if front is None and others and self.dice.random() < 0.5:
            front = self.dice.choice(others)
        if unvisited := [part for part in self.visits if not self.worked[part]]:
            front, action = self.window, self.visits[unvisited[0]]
            self.close_dialogs()
        elif isinstance(front, W.QFileDialog):
            action = self.answer_file_dialog
        elif isinstance(front, W.QMenu):
            action = self.pick_from_menu
        elif front is not None:
            action = self.leave if self.dice.random() < 0.14 else self.work
        elif self.window.presenting.screen is not None:
            front = self.window
            odds = {self.turn_slide: 20, self.work_the_slide: 12, self.command: 1, self.drop: 1}
            (action,) = self.dice.choices(list(odds), list(odds.values()))
        else:
            front = self.window
            odds = {
                self.work: 22, self.work_a_view: 22, self.work_the_canvas: 14, self.command: 18,
                self.change_tab: 8, self.open_lesson: 2, self.press_in_lesson: 4, self.drop: 1,
                self.use_template: 3, self.use_palette: 2, self.choose_rule: 3, self.rewind: 4,
                self.work_results: 10, self.work_data: 12, self.resize: 0.3,
                self.switch_language: 0.2, **dict.fromkeys(self.visits.values(), 0.6),
            }  # fmt: skip
            (action,) = self.dice.choices(list(odds), list(odds.values()))
            if action.__name__ in ON_NETWORK_PAGE and self.dice.random() < 0.5:
                self.window.commands["network_page"].trigger()
            if not self.document.training.is_running and self.dice.random() < 0.4:
                self.document.training.worker.speed = self.dice.choice([0.2, 0.6, 0.6, 1.0])
                self.note("train")
                self.document.training.start()
                self.wait(0.02)
        self.while_training += self.document.training.is_running
        self.rules |= (
            {self.document.project.stage.rule.name} if self.document.project.run else set()
        )
        self.views |= {
            name for name, view in self.window.view_area.views.items() if view.drawn is not None
        }
        action(front)
        self.wait(self.dice.choice([0, 0, 0.005, 0.03]))

    # Whatever is in front

    def answer_file_dialog(self, dialog):
        """Only names are typed, so that nothing outside the folder is touched."""
        if dialog.acceptMode() == W.QFileDialog.AcceptMode.AcceptSave:
            name = f"saved{self.dice.randrange(3)}.{dialog.defaultSuffix()}"
            dialog.setOption(W.QFileDialog.Option.DontConfirmOverwrite)
        elif dialog.fileMode() == W.QFileDialog.FileMode.Directory:
            name = self.dice.choice(["class", "lessons"])
        else:
            wanted = re.findall(r"\*(\.\w+)", dialog.selectedNameFilter())
            name = self.any_file(wanted if self.dice.random() < 0.8 else ()).name
        self.note("file", name)
        dialog.findChild(W.QLineEdit, "fileNameEdit").setText(str(self.folder / name))
        is_slow = name.endswith((".html", ".docx")) and self.dice.random() < 0.7
        dialog.reject() if is_slow or self.dice.random() < 0.1 else dialog.accept()

    def any_file(self, suffixes=()):
        files = sorted(self.folder.glob("[!.]*.*"))
        return self.dice.choice([each for each in files if each.suffix in suffixes] or files)

    def pick_from_menu(self, menu):
        actions = [each for each in menu.actions() if each.isEnabled() and each.text()]
        action = self.dice.choice(actions) if actions else None
        if action is None or action is self.window.commands["quit"]:
            menu.close()
            return
        self.note("menu", action.text())
        QTest.mouseClick(menu, LEFT, KEYS.NoModifier, menu.actionGeometry(action).center())

    def leave(self, front):
        self.note("leave", type(front).__name__)
        accepts = getattr(front, "accept_button", None)
        accepts.click() if accepts and self.dice.random() < 0.7 else front.close()

    # The main window

    def command(self, window):
        names = [name for name, each in window.commands.items() if each.isEnabled()]
        name = self.dice.choice([name for name in names if name != "quit"] + ["undo", "redo"] * 4)
        self.note("command", name)
        window.commands[name].trigger()

    def work_results(self, window):
        part = self.dice.choice([*TAB_TITLES, *STUDY_TABS])
        self.note("results", part)
        window.show_results(part)
        self.wait(0.05)
        self.work(window.pages.current)

    def work_data(self, window):
        self.note("data")
        window.commands["data_page"].trigger()
        self.wait(0.01)
        page = window.pages.current
        if window.page_name == "data" and page.grid.isVisible() and self.dice.random() < 0.5:
            self.worked[type(page).__name__] += 1
            self.gesture(self.dice.choice([page.grid, page.grid.header]).viewport())
        else:
            self.work(page)

    def work_a_view(self, window):
        self.work(window.view_area if window.view_area.isVisible() else window)

    def change_tab(self, window):
        tabs = window.view_area.tabs
        tabs.setCurrentIndex(self.dice.randrange(tabs.count()))
        self.note("tab", tabs.tabData(tabs.currentIndex()))
        self.wait(0.02)

    def work_the_canvas(self, window):
        canvas = window.canvas
        if not canvas.isVisible() or self.dice.random() < 0.15:
            self.work(canvas if canvas.isVisible() else window)
            return
        self.note("canvas")
        self.gesture(canvas.viewport(), self.spot_on(canvas), self.spot_on(canvas))

    def spot_on(self, canvas):
        """Mostly a port or some part of an item, which blind chance would seldom hit."""
        items = [item for item in canvas.scene().items() if item.isVisible()]
        if not items or self.dice.random() < 0.2:
            return self.anywhere(canvas.viewport())
        item = self.dice.choice(items)
        box = item.boundingRect()
        at = box.topLeft() + QPointF(*(self.dice.random() * n for n in box.size().toTuple()))
        if hasattr(item, "port") and self.dice.random() < 0.5:
            at = item.port
        return canvas.mapFromScene(item.mapToScene(at))

    def use_palette(self, window):
        title = self.dice.choice(sorted(window.layer_palette.tiles))
        self.note("palette", title)
        tile, canvas = window.layer_palette.tiles[title], window.canvas
        end = tile.mapFromGlobal(canvas.viewport().mapToGlobal(self.spot_on(canvas)))
        self.drag(tile, tile.rect().center(), end)

    def use_template(self, window):
        self.note("template", name := self.dice.choice(sorted(window.layer_palette.chips)))
        chip = window.layer_palette.chips[name]
        QTest.mouseClick(chip, LEFT, KEYS.NoModifier, chip.rect().center())

    def choose_rule(self, window):
        self.note("rule", name := self.dice.choice(sorted(RULES)))
        window.rule_panel.chooser.click()
        search = window.rule_panel.stages.popup.search
        search.setText(name)
        QTest.keyClick(search, Qt.Key.Key_Return)

    def open_lesson(self, window):
        self.note("lesson", name := self.dice.choice(sorted(lesson_ids())))
        window.files.open_lesson(name)
        self.decline_to_save()

    def decline_to_save(self):
        if isinstance(box := QApplication.activeModalWidget(), W.QMessageBox):
            roles = {box.buttonRole(each): each for each in box.buttons()}
            roles.get(W.QMessageBox.ButtonRole.DestructiveRole, box.buttons()[0]).click()

    def press_in_lesson(self, window):
        self.work(window.lesson_panel if window.lesson_panel.isVisible() else window)

    def rewind(self, window):
        self.work(window.timeline if window.timeline.isVisible() else window)

    def drop(self, window, name=""):
        path = self.folder / name if name else self.any_file()
        self.note("drop", path.name)
        self.dropped[path.suffix] += 1
        files = QMimeData()
        files.setUrls([QUrl.fromLocalFile(str(path))])
        action = Qt.DropAction.CopyAction
        window.dropEvent(QDropEvent(QPointF(600, 300), action, files, LEFT, KEYS.NoModifier))

    def resize(self, window):
        window.resize(self.dice.randrange(800, 1700), self.dice.randrange(500, 1000))

    def switch_language(self, window):
        self.note("language")
        window.menus.language_button.click()

    # Places that blind chance would seldom reach

    def begin_with(self, *names):
        """Drop one of these files, in place of whatever is open, and wait until it has arrived."""
        self.drop(self.window, self.dice.choice(names))
        self.decline_to_save()
        self.wait(0.01)
        while any(job.queue is Queue.COMMANDS for job in self.document.jobs.pending):
            self.wait(0.01)

    def work_on(self, part):
        """Use a few of a part's controls, until one brings something else to the front."""
        front = QApplication.activeModalWidget()
        for _use in range(4):
            self.wait(0.01)
            is_covered = QApplication.activePopupWidget() or QApplication.activeModalWidget()
            if not shiboken6.isValid(part) or is_covered not in (None, front):
                return
            self.work(part)

    def work_dialog_of(self, command):
        self.note("command", command)
        self.window.commands[command].trigger()
        self.work_on(QApplication.activeModalWidget() or self.window)

    def visit_data(self, window):
        self.begin_with("numbers.csv", "classes.csv", "months.csv", "series.csv")
        if not QApplication.activeModalWidget():
            self.work_data(window)

    def visit_results(self, window):
        self.begin_with("fitted.annsim", "series.annsim", "plant.annsim")
        self.work_results(window)

    def visit_bench(self, window):
        self.begin_with("bench.json", "bench.annsim")
        self.work_on(window.bench_slot.content or window)

    def visit_homework(self, window):
        self.begin_with("homework.annsim", "work.annsim")
        self.work_on(window.lesson_panel)

    def visit_setting(self, _window):
        self.begin_with("homework.annsim", "wavy.annsim")
        self.work_dialog_of("set_homework")

    def visit_marking(self, window):
        self.begin_with("homework.annsim")
        window.commands["mark_homework"].trigger()
        marking = QApplication.activeModalWidget()
        marking.choose("work", self.folder / self.dice.choice(["class", "class.zip"]))
        self.work_on(marking)

    def visit_lesson_editor(self, _window):
        self.begin_with("lessons/own.annsim", "wavy.annsim")
        self.work_dialog_of("edit_lesson")

    def visit_matlab(self, window):
        self.begin_with("student.mat")
        self.work_on(QApplication.activeModalWidget() or window)

    def visit_script(self, window):
        self.begin_with("wavy.annsim")
        self.begin_with("recipe.m")
        self.work_on(QApplication.activeModalWidget() or window)

    def present(self, window):
        if self.dice.random() < 0.6:
            self.open_lesson(window)
            self.wait(0.01)
        self.note("present")
        window.commands["present"].trigger()
        self.work_the_slide(window)

    def turn_slide(self, window):
        self.note("slide", key := self.dice.choice([*SLIDE_KEYS * 2, "Esc"]))
        screen = window.presenting.screen
        self.worked[type(screen).__name__] += 1
        window.activateWindow()  # with no window manager, a dialog never hands the focus back
        self.wait(0)
        QTest.keySequence(window, QKeySequence(key))

    def work_the_slide(self, window):
        self.work(window.presenting.screen or window)

    # Taking stock

    def close_dialogs(self):
        for widget in QApplication.topLevelWidgets():
            if widget is not self.window and shiboken6.isValid(widget) and widget.isVisible():
                widget.done(0) if isinstance(widget, W.QDialog) else widget.close()
        self.wait(0)

    def come_to_rest(self):
        """Close everything and open the same small project, so that memory can be compared."""
        for _round in range(3):
            self.close_dialogs()
            self.window.presenting.stop()
            self.document.open(wavy_project())
            self.wait(0.05)
            while self.document.jobs.pending:
                self.wait(0.05)
        self.window.showNormal()
        self.window.resize(*SIZE)
        QApplication.clipboard().clear()  # which may hold a picture
        self.window.use_theme("light")  # which builds the parts anew, without the views once shown
        self.wait(0.2)
        heap.release_memory()  # as the program does after a few quiet seconds
        objects = gc.get_objects()
        wrappers = [each for each in objects if issubclass(type(each), W.QWidget)]
        return {
            "objects": len(objects),
            "deleted": sum(not shiboken6.isValid(each) for each in wrappers),  # but still held
            "widgets": len(QApplication.allWidgets()),
            # The engine's helpers are one for each core, however long the program runs.
            "threads": sum(each.name != "annsim helper" for each in threading.enumerate()),
            "resident": mebibytes("VmRSS"),  # which counts a font once for each time it is mapped
            "private": mebibytes("RssAnon"),
        }


def mebibytes(name):
    status = Path("/proc/self/status")
    return int(status.read_text().split(f"{name}:")[1].split()[0]) // 1024 if status.exists() else 0


def main(n_actions, seed, folder):
    os.chdir(folder)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "own"))
    set_lessons_folder(folder / "lessons")
    autosave.recovery_folder = lambda: folder / "own" / "recovery"
    warnings.simplefilter("error", RuntimeWarning)
    if n_actions > STOCK_EVERY:  # or loading a library or a kernel would count as growth
        for package in ("export", "gui", "homework", "studies"):
            list(modules_of(f"annsim.{package}"))
        for library in LATE_LIBRARIES:
            importlib.import_module(library)
        for job in (FORWARD, SEQUENCE, *RULES):
            compile_job(job)
    application.start()
    fuzzer = WindowFuzzer(folder, seed)
    sys.excepthook = fuzzer.record
    threading.excepthook = lambda failed: fuzzer.record(*failed[:3])
    sys.unraisablehook = lambda failed: fuzzer.record(*failed[:3])
    first, stock = fuzzer.come_to_rest(), []
    for count in range(1, n_actions + 1):
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        started = time.thread_time()
        try:
            fuzzer.act()
        except Exception:
            fuzzer.record(*sys.exc_info())
        if (seconds := time.thread_time() - started) > 3:
            print(f"SLOW {seconds:.0f} s:", *list(fuzzer.latest)[-6:], sep="; ")
        if count % STOCK_EVERY == 0 or count == n_actions:
            stock.append(fuzzer.come_to_rest())
            print(count, stock[-1], flush=True)
    fuzzer.window.close_without_asking()
    fuzzer.autosave.close()
    os.chdir(folder.parent)
    counts = {"faults": fuzzer.faults.total(), "while_training": fuzzer.while_training}
    counts |= {"rules": len(fuzzer.rules), "views": len(fuzzer.views)}
    middle, last = stock[(len(stock) - 1) // 2], stock[-1]
    growth = {name: round(last[name] / max(middle[name], 1) - 1, 3) for name in last}
    counts |= {"worked": fuzzer.worked, "dropped": fuzzer.dropped}
    print(json.dumps(counts | {"first": first, "last": last, "second_half_growth": growth}))


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as temporary:
        main(int(sys.argv[1]), int(sys.argv[2]), Path(temporary))
