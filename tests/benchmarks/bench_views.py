"""What one frame of each view costs: working it out, and drawing and painting it."""

import os
import sys
import time
from statistics import median

from PySide6.QtWidgets import QApplication

from annsim.data.generators import Function
from annsim.gui import theme
from annsim.gui.application import configure
from annsim.gui.document import Document
from annsim.gui.views.base import all_views
from annsim.project.warm_up import FORWARD, compile_job
from tests.benchmarks.bench_window import ENDLESS, wait, workloads
from tests.support import project_for

NAMES = ("regions", "curve", "regression", "confusion", "weights", "surface", "state")
FRAMES = 5


def measure(view, frames):
    """The median milliseconds of processor time, off the window's thread and on it."""
    off, on = [], []
    for project in frames:
        started = time.thread_time()
        view.drawn = view.work_out(project)
        worked_out = time.thread_time()
        view.draw(view.drawn)
        view.grab()
        off.append(worked_out - started)
        on.append(time.thread_time() - worked_out)
    return 1000 * median(off), 1000 * median(on)


def main():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication.instance() or QApplication([])
    configure(application)
    theme.apply(theme.LIGHT)
    print("\nMilliseconds for a frame of a view at 800 × 300: off the window's thread, and on it")
    for project in [project_for(Function().generate(), [10], "adam", **ENDLESS), *workloads()]:
        for job in (FORWARD, project.stage.rule.name):
            compile_job(job)
        frames = [project.train(epochs=1 if project.network.n_weights > 1000 else 500)]
        for _ in range(FRAMES - 1):
            frames.append(frames[-1].train(epochs=frames[-1].epoch + 1))
        document = Document()
        document.open(frames[0])
        print(f"  {project.network.sizes}, {project.data.table.n_rows:,} rows")
        for kind in (view for view in all_views() if view.name in NAMES and view.applies(project)):
            view = kind(document)
            view.resize(800, 300)
            view.show()
            pages = view.switch.buttons if hasattr(view, "switch") else {}
            for page, button in (pages or {"": None}).items():
                if button:
                    button.click()
                wait(0.1)
                while document.background.pending:
                    wait(0.05)
                off, on = measure(view, frames)
                print(f"    {kind.name + ' ' + page:20}{off:7.1f}{on:7.1f}")
            view.hide()
        document.close()
