"""The command that checks an installation."""

import signal
import tempfile
from pathlib import Path

from annsim.errors import InputError
from annsim.i18n import _
from annsim.interrupts import exit_interrupted


def self_test(*, keep: Path | None = None) -> int:
    """Open the window, train a lesson, export a figure with Chinese text, and exit.

    Parameters
    ----------
    keep
        A folder in which to leave the project and the figure.
    """
    if keep is not None and not keep.is_dir():
        raise InputError(_("There is no folder {folder}.").format(folder=keep))
    signal.signal(signal.SIGINT, exit_interrupted)  # an exception would crash a half-built window
    from annsim.gui.self_test import checks

    outcomes = []
    marks = {True: _("ok"), False: _("FAILED")}
    with tempfile.TemporaryDirectory() as scratch:
        for title, passed in checks(keep or Path(scratch)):
            print(f"{marks[passed]}\t{title}", flush=True)
            outcomes.append(passed)
    return 0 if all(outcomes) else 1
