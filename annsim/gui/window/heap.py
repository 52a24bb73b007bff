"""Giving back the memory of what has been closed.

Closed views and dialogs are cycles, which hold their tables until Python's fullest collection. That
comes by a count of small objects, and so hardly ever.
"""

import ctypes
import gc
import sys

from PySide6.QtCore import QTimer

from annsim.gui.state.document import Document

QUIET_MILLISECONDS = 4000
M_ARENA_MAX = -8  # from glibc's malloc.h

_glibc = ctypes.CDLL("libc.so.6") if sys.platform == "linux" else None  # which Qt's wheels need


def share_one_heap() -> None:
    """glibc would give each thread a heap of its own, which stays as large as it ever was."""
    if _glibc is not None:
        _glibc.mallopt(M_ARENA_MAX, 1)


def give_back() -> None:
    gc.collect()
    if _glibc is not None:
        _glibc.malloc_trim(0)


def give_back_when_quiet(document: Document) -> None:
    """It takes about a tenth of a second, so it waits for a pause in the work."""

    def unless_training() -> None:
        if not document.training.is_running:
            give_back()

    quiet = QTimer(document, singleShot=True, interval=QUIET_MILLISECONDS)
    quiet.timeout.connect(unless_training)
    document.state_changed.connect(quiet.start)
