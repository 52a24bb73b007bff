"""Every view in the window during training, on its largest lessons and on ten times those.

The figures are processor time on the window's thread, for the whole window. 30 frames a second
allow 33 ms for a frame, and no pause should pass 50 ms. A view that its lesson opens with
takes no time to open.
"""

import gc
import tempfile
import time
from contextlib import suppress
from functools import cache, reduce

import numpy as np
from PySide6.QtCore import QSettings, Qt, QTimer, qInstallMessageHandler

from annsim.data.dataset import Dataset
from annsim.errors import InputError
from annsim.gui.views.base import all_views
from annsim.gui.views.feedback.patterns import holds_pictures
from annsim.gui.widgets.controls import Switch
from annsim.gui.window.main_window import MainWindow
from annsim.project.edits import patterns, setup, wiring
from annsim.project.edits.control import change_bench
from annsim.project.faults import find_faults
from annsim.project.lessons import catalogue
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from tests.benchmarks.bench_window import FrameCounter, start_application, wait

SECONDS = 0.7
SPEED = 0.95  # at full speed, most lessons are over within one frame
LONGEST_FRAME, LONGEST_PAUSE = 33, 50


@cache
def candidates():
    """The lessons, largest first, and then the templates for any view that no lesson has."""
    lessons = [catalogue.open_lesson(lesson_id) for lesson_id in catalogue.lessons()]
    lessons.sort(key=lambda p: -(p.network.n_weights + 1) * (p.data.table.n_rows if p.data else 0))
    return [*lessons, *(template.apply(Project()) for template in TEMPLATES.values())]


def usual_projects(view):
    """The largest that has the view, and the next largest with another rule."""
    suitable = [project for project in candidates() if view.applies(project)]
    others = [each for each in suitable if each.stage.rule.name != suitable[0].stage.rule.name]
    return [suitable[0], *others[:1]]


def with_more_rows(project):
    if holds_pictures(project.data):
        return patterns.resized(project, (32, 32))
    data, random = project.data, np.random.default_rng(0)

    def longer(column):
        values = np.tile(column.values, 10)
        if column.kind == "number" and np.unique(values).size > 2:
            values = values + random.normal(0, np.nanstd(values) / 20, values.size)
        return column.but(values=values)

    table = data.table.but(columns=tuple(map(longer, data.table.columns)))
    return setup.with_data(project, Dataset.prepare(table, data.split, data.scaling))


def with_more_neurons(project):
    network = project.network
    for layer in network.layers:
        is_free = layer not in network.outputs or not project.data.table.targets
        if is_free and not layer.is_input:
            grid = layer.grid and layer.grid.but(
                rows=3 * layer.grid.rows, columns=3 * layer.grid.columns
            )
            size = layer.size * (9 if grid else 10)
            project = wiring.change_layer(project, layer.name, size=size, grid=grid)
    return project


def tenfold(project, view):
    """Ten times the rows and ten times the neurons, or as much of that as the family allows."""
    if project.bench:
        return change_bench(project, steps=10 * project.bench.steps)
    for steps in ([with_more_rows, with_more_neurons], [with_more_rows], [with_more_neurons]):
        with suppress(InputError):
            larger = reduce(lambda smaller, enlarge: enlarge(smaller), steps, project)
            if view.applies(larger) and not find_faults(larger):
                return larger
    return project


def settle(document):
    for _ in range(2):
        wait(0.05)
        while document.jobs.pending or document.jobs.compiler.awaited:
            wait(0.05)


def timed(work):
    """The milliseconds that the window's thread spent during `work`, between each two events."""
    ticks = [time.thread_time()]
    ticker = QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
    ticker.timeout.connect(lambda: ticks.append(time.thread_time()))
    ticker.start()
    work()
    ticker.stop()
    return 1000 * np.diff(ticks)


def train_once(document, seconds):
    until = time.perf_counter() + seconds
    document.training.start()
    while document.training.is_running and time.perf_counter() < until:
        wait(0.05)


def measure(window, kind, project):
    """For each page of a view: its name, and the time to open, for a frame, and at worst."""
    document, area = window.document, window.view_area
    document.open(project)
    area.show_tab("overview")
    document.training.worker.speed = SPEED
    document.training.step()  # which loads the kernels
    while document.training.is_running:
        wait(0.05)
    settle(document)
    opening = timed(lambda: (area.show_tab(kind.name), settle(document))).max()
    view = window.canvas_cover.view if kind.replaces_canvas else area.views[kind.name]
    switch = view.findChild(Switch)
    for page in list(switch.buttons) if switch and switch.buttons else [""]:
        button = switch and switch.buttons.get(page)
        if button and not button.isChecked():
            opening = timed(lambda button=button: (button.click(), settle(document))).max()
        document.training.reset()
        settle(document)
        counter = FrameCounter(window, document)
        stretches = timed(lambda: train_once(document, SECONDS))
        window.removeEventFilter(counter)
        document.training.pause()
        settle(document)
        # A run of a frame or two is all beginning and end, and so has only a pause.
        frame = stretches.sum() / counter.frames if counter.frames > 4 else np.nan
        yield page, (opening, frame, stretches.max())


def worst(window, kind, projects):
    pages = [figures for project in projects for _page, figures in measure(window, kind, project)]
    opening, frame, pause = np.fmax.reduce(pages)
    is_over = frame > LONGEST_FRAME or max(opening, pause) > LONGEST_PAUSE
    return f"{opening:10.0f}{frame:6.0f}{pause:6.0f} {'!' if is_over else ' '}".replace(
        "nan", "  –"
    )


def main():
    gc.set_threshold(2000, 10, 100)  # as the command does
    application = start_application()
    qInstallMessageHandler(lambda *_message: None)  # the offscreen platform remarks on every resize
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, tempfile.mkdtemp())
    window = MainWindow()
    window.resize(1600, 960)
    window.show()
    print(f"\nEach view's worst page at 1600 × 960 ({application.platformName()}), in ms")
    print(f"{'':26}{'usual size':24}ten times that\n{'':20}{'      open frame pause  ' * 2}")
    for kind in all_views():
        usual = usual_projects(kind)
        sizes = usual, [tenfold(project, kind) for project in usual]
        print(f"  {kind.name:18}" + "".join(worst(window, kind, it) for it in sizes), flush=True)
    window.close_without_asking()
