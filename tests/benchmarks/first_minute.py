"""The real program, worked by a user who never hesitates. `bench_start` runs it in a new process.

Its argument is the time at which it was started. It prints its figures as JSON.
"""

import json
import os
import sys
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication

import annsim.__main__

LESSON = "bp-curve"
clock = time.time


def resident_mebibytes():
    """From /proc, so only on Linux."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


class Paintings(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.count = 0
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


def until_painted(widget):
    paintings = Paintings(widget)
    widget.update()
    while not paintings.count:
        yield


def open_lesson(window, name):
    started = clock()
    window.document.training.pause()
    window.document.mark_saved(window.document.full_project, None, "")  # so that nothing is asked
    window.files.open_lesson(name)
    yield from until_painted(window.lesson_panel)
    return clock() - started


def run_for(window, seconds):
    until = time.time() + seconds
    while window.document.training.is_running and time.time() < until:
        yield


def steps(window, started, tours):
    """Each `yield` gives the window a turn."""
    from annsim.data.split import Subset
    from annsim.gui.views.training.error_curve import ErrorCurve
    from annsim.project.lessons.catalogue import lesson_ids

    yield from until_painted(window)
    figures = {"window": clock() - started}
    figures["lesson"] = yield from open_lesson(window, LESSON)

    started = clock()
    window.commands["train"].trigger()
    view = next(view for view in window.findChildren(ErrorCurve) if view.isVisible())
    while (epochs := view.curves[Subset.training].getData()[0]) is None or not len(epochs):
        yield
    yield from until_painted(view)
    figures["curve"] = clock() - started
    yield from run_for(window, 1)
    figures["memory"] = resident_mebibytes()

    if tours:
        figures["lessons"] = {}
        for name in lesson_ids():
            figures["lessons"][name] = yield from open_lesson(window, name)
            window.commands["train"].trigger()
            yield from run_for(window, 0.5)
        figures["memory after all"] = resident_mebibytes()
    print(json.dumps(figures))
    window.close_without_asking()


def work_the_window(started, tours):
    from annsim.gui.window.main_window import MainWindow

    window = next(each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))
    script = steps(window, started, tours)

    def take_turn():
        try:
            next(script)
        except StopIteration:
            return
        except Exception:  # which the program would otherwise show in a dialog, and wait
            sys.__excepthook__(*sys.exc_info())
            os._exit(1)
        QTimer.singleShot(5, take_turn)

    take_turn()


def main():
    started, tours, usual_exec = float(sys.argv[1]), "--every-lesson" in sys.argv, QApplication.exec

    def exec_with_user(_application):
        QTimer.singleShot(0, lambda: work_the_window(started, tours))
        return usual_exec()

    QApplication.exec = exec_with_user
    del sys.argv[1:]
    annsim.__main__.main()


if __name__ == "__main__":
    main()
