"""How many cores annsim may use."""

import os

from annsim.errors import InputError
from annsim.i18n import _


def core_count() -> int:
    """The logical processors that this process may use, or fewer if ANNSIM_THREADS says so."""
    allowed = getattr(os, "sched_getaffinity", None)  # Windows and macOS do not have it
    available = len(allowed(0)) if allowed else os.cpu_count() or 1
    cap = os.environ.get("ANNSIM_THREADS") or str(available)
    if not cap.isdecimal() or int(cap) == 0:
        raise InputError(_("ANNSIM_THREADS must be a whole number from 1 up."))
    return min(int(cap), available)
