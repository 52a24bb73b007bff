"""The Data page at a million cells: how long each action takes, and the window's longest pause."""

import numpy as np
from PySide6.QtCore import Qt

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.table import Table
from annsim.gui.pages.data.row_order import RowOrder
from annsim.project.project import Project
from tests.benchmarks.waiting import shown_window, timed

SHAPES = (100, 10), (500_000, 2), (100_000, 10), (1000, 1000), (100, 10_000)


def project_of(n_rows, n_columns):
    values = np.random.default_rng(0).normal(size=(n_columns, n_rows)).round(4)
    columns = tuple(Column(name=f"c{i}", values=each) for i, each in enumerate(values))
    table = Table(columns=columns, read_rows=(0, n_rows)).with_roles([columns[-1].name])
    return Project(data=Dataset.prepare(table))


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
    print("Processor seconds until done, with the checks (and the window's longest pause in ms)")
    with shown_window() as window:
        window.show_page("data")
        for shape in SHAPES:
            actions = actions_of(window, project_of(*shape))
            times = (
                "{} {:.2f} ({:.0f})".format(name, *timed(window, act)) for name, act in actions
            )
            print("{:,} × {:,}:".format(*shape), ", ".join(times))
