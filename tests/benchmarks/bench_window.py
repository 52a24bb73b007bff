"""The window during full-speed training: frames drawn, its longest pause, and the run's speed.

It uses the display if there is one, and draws offscreen otherwise.
"""

import os
import sys
import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from annsim.bench.presets import preset_bench
from annsim.data.examples.generators import Spirals
from annsim.gui.application import configure
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.gui.window.main_window import MainWindow
from annsim.project.edits.control import control_project
from annsim.project.edits.setup import with_settings
from annsim.project.runs.preparing import prepared
from annsim.studies.fitting.fit import build
from tests.support import project_for

SECONDS = 5
ENDLESS = {"epochs": 10**12, "max_fail": 0, "min_grad": 0}


def workloads():
    random = np.random.default_rng(0)

    def made_up(rows, n_inputs, hidden, n_classes, rule):
        inputs = random.random((rows, n_inputs))
        scores = (inputs - 0.5) @ random.normal(size=(n_inputs, n_classes or 1))
        targets = scores.argmax(axis=1) if n_classes else np.sin(scores[:, 0])
        return build(inputs, targets, hidden=hidden, rule=rule, **ENDLESS)

    yield made_up(1030, 8, 10, 0, "traingdx")
    yield project_for(Spirals().generate(), [8, 8], "adam", **ENDLESS)
    yield made_up(1797, 64, 64, 10, "adam")
    yield made_up(10_000, 784, 128, 10, "adam")
    yield from benches()


def benches():
    """Trials in which the tuned PID swings, which is the most to draw."""
    for controller, steps in (("bp_pid", 1200), ("drnn_pid", 1200), ("neuron_pid", 100_000)):
        bench = preset_bench("gain_rises").but(steps=steps, gain=[(steps // 3, 3)])
        yield with_settings(prepared(control_project(bench, controller)), {"epochs": 10**12})


class FrameCounter(QObject):
    """Counts the window's repaints, leaving out any that show the same project as the last."""

    def __init__(self, widget, document):
        super().__init__(widget)
        self.document, self.last, self.frames = document, None, 0
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.UpdateRequest and self.document.project is not self.last:
            self.last, self.frames = self.document.project, self.frames + 1
        return False


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec()


def steps_of(project):
    return project.run.memory.steps


def size_of(project):
    if project.bench:
        return f"{project.stage.rule.name:11}{project.bench.steps:7,} steps"
    return f"{project.network.sizes:12}{project.data.table.n_rows:7,} rows"


def measure(project):
    headless = project.train(time=SECONDS / 2)
    window = MainWindow()
    window.resize(1600, 960)
    window.show()
    document = window.document
    document.open(project)
    document.training.worker.speed = FULL_SPEED
    document.training.start()
    while document.project.epoch < 2 or document.jobs.compiler.awaited:
        wait(0.5)

    counter, ticks = FrameCounter(window, document), []
    ticker = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    ticker.timeout.connect(lambda: ticks.append(time.perf_counter()))
    first = steps_of(document.project)
    ticker.start()
    drawing = time.thread_time()
    wait(SECONDS)
    drawing = time.thread_time() - drawing  # processor time, which a busy machine does not change
    seconds = ticks[-1] - ticks[0]
    live = (steps_of(document.project) - first) / seconds
    assert document.training.is_running
    print(
        f"  {size_of(project)}"
        f"{counter.frames / seconds:6.0f} frames/s"
        f"{1000 * drawing / counter.frames:4.0f} ms a frame"
        f"   longest pause {np.diff(ticks).max() * 1000:3.0f} ms"
        f"   {live / (steps_of(headless) / headless.run.seconds):4.0%} of headless speed"
    )
    window.close_without_asking()
    window.deleteLater()


def start_application():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication.instance() or QApplication([])
    configure(application)
    application.setQuitOnLastWindowClosed(False)
    return application


def main():
    application = start_application()
    print(f"\nThe window at 1600 × 960 ({application.platformName()}), training at full speed")
    for project in workloads():
        measure(project)
