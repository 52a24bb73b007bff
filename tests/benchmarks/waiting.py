"""How long the window makes its user wait, in processor time, which other programs do not sway."""

import os
import sys
import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from annsim.engine.blas_threads import blas_threads
from annsim.gui.application import configure
from annsim.gui.window.main_window import MainWindow
from tests.benchmarks.usual import processor_seconds

TICK_MILLISECONDS = 10
QUIET_TICKS = 30  # longer than any timer after which a page starts more work


@contextmanager
def shown_window():
    """A window of 1366 × 768, on the display if there is one, and otherwise offscreen."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if QApplication.instance() is None:
        configure(QApplication([]))
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    timed(window, lambda: None)
    yield window
    window.close_without_asking()
    window.deleteLater()


def timed(window, action):
    """The seconds until all of an action's work is done, and the longest pause in milliseconds.

    A pause is the time that the window's own thread works between two turns of its event loop.
    """
    loop, timer, ticks, n_quiet = QEventLoop(), QTimer(interval=TICK_MILLISECONDS), [], 0

    def tick():
        nonlocal n_quiet
        ticks.append(time.thread_time())
        is_busy = window.document.jobs.pending or window.document.training.is_running
        n_quiet = 0 if is_busy else n_quiet + 1
        if n_quiet > QUIET_TICKS:
            loop.quit()

    def act_and_wait():
        ticks.append(time.thread_time())
        action()
        timer.start()
        loop.exec()
        timer.stop()

    timer.timeout.connect(tick)
    with blas_threads():  # as in the real program
        return processor_seconds(act_and_wait), 1000 * np.diff(ticks).max()
