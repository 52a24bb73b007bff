"""Collecting garbage safely, and returning the memory of closed views and dialogs to the system.

Closed views and dialogs are reference cycles, which hold their tables until Python's next full
garbage collection. Python starts one only after making many objects, however large they are, which
can take a long time. So this module runs one when the window is idle.
"""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

from annsim.gui.state.document import Document
from annsim.gui.widgets import math_text, pictures

QUIET_MILLISECONDS = 4000
COLLECTING_MILLISECONDS = 200
# A generation is collected after this many new objects, or collections of the one before it.
THRESHOLDS = 2000, 10, 100
M_ARENA_MAX = -8  # from glibc's malloc.h

# Qt's Linux wheels need glibc, so it is always there.
_glibc = ctypes.CDLL("libc.so.6") if sys.platform == "linux" else None


def share_one_heap() -> None:
    """Make all threads allocate from the same heap.

    glibc would give each thread its own heap, which stays as large as it ever was.
    """
    if _glibc is not None:
        _glibc.mallopt(M_ARENA_MAX, 1)


def collect_only_between_events(application: QObject) -> None:
    """Replace Python's automatic garbage collection by a timer on the window's thread.

    Python would collect on whichever thread allocates, and at any moment. The garbage holds Qt's
    objects, and Qt crashes if one is destroyed on another thread, or while it restyles the widgets.
    """

    def collect_what_is_due() -> None:
        due = [count > most for count, most in zip(gc.get_count(), THRESHOLDS, strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)

    gc.disable()
    timer = QTimer(application, interval=COLLECTING_MILLISECONDS)
    timer.timeout.connect(collect_what_is_due)
    timer.start()


def release_memory() -> None:
    """Collect garbage, and return the freed memory to the system."""
    pictures.decoded.cache_clear()
    math_text.forget_lines()
    gc.collect()
    if _glibc is not None:
        _glibc.malloc_trim(0)


def release_memory_when_idle(document: Document) -> None:
    """Call `release_memory` at each pause in the work, as it takes about a tenth of a second."""

    def unless_training() -> None:
        if not document.training.is_running:
            release_memory()

    quiet = QTimer(document, singleShot=True, interval=QUIET_MILLISECONDS)
    quiet.timeout.connect(unless_training)
    document.state_changed.connect(quiet.start)
