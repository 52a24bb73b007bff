"""The Data page at a million cells: how long each action takes, and the window's longest pause.

It uses the display if there is one, and draws offscreen otherwise.
"""

import os
import sys
import time

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.table import Table
from annsim.gui.application import configure
from annsim.gui.pages.data.row_order import RowOrder
from annsim.gui.window.main_window import MainWindow
from annsim.project.project import Project

SHAPES = (100, 10), (500_000, 2), (100_000, 10), (1000, 1000), (100, 10_000)


def project_of(n_rows, n_columns):
    values = np.random.default_rng(0).normal(size=(n_columns, n_rows)).round(4)
    columns = tuple(Column(name=f"c{i}", values=each) for i, each in enumerate(values))
    table = Table(columns=columns, read_rows=(0, n_rows)).with_roles([columns[-1].name])
    return Project(data=Dataset.prepare(table))


def timed(window, action):
    """The milliseconds until all of an action's jobs are done, and those of the longest pause."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=2), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) > 3 and not window.document.jobs.pending:
            loop.quit()

    timer.timeout.connect(tick)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    return 1000 * (ticks[-1] - ticks[0]), 1000 * np.diff(ticks).max()


def actions_of(window, project):
    page = window.data_page
    grid, editor = page.grid, window.data.editor
    yield "show", lambda: window.document.open(project)
    yield "scroll", lambda: grid.go_to(grid.rows.size // 2, len(grid.names) // 2)
    yield "select", lambda: grid.select_line(0, True, Qt.KeyboardModifier.NoModifier)
    yield "sort", lambda: page.arrange(RowOrder("c0"))
    yield "type", lambda: grid.written.emit(3, {0: ["1.5"]})
    yield "role", lambda: editor.change("", lambda table: table.with_roles(ignore=["c0"]))
    yield "scatter", page.show_scatter
    page.scatter.hide()


def main():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    configure(QApplication([]))
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    window.show_page("data")
    print("Milliseconds until done, with the checks (and the window's longest pause)")
    for shape in SHAPES:
        actions = actions_of(window, project_of(*shape))
        times = ("{} {:.0f} ({:.0f})".format(name, *timed(window, act)) for name, act in actions)
        print("{:,} × {:,}:".format(*shape), ", ".join(times))
    window.close_without_asking()
