"""Where the program starts, as `annsim` or as `python -m annsim`."""

import contextlib
import os
import signal
import sys

from annsim.interrupts import INTERRUPTED, SafeInterrupts


def main() -> None:
    try:
        with SafeInterrupts():
            from annsim import cli

            status = cli.main()
        # The work is done, and a KeyboardInterrupt while Python shuts down would be printed.
        signal.signal(signal.SIGINT, _exit_interrupted)
    except KeyboardInterrupt:
        status = INTERRUPTED
    if status == INTERRUPTED:
        _exit_interrupted()
    sys.exit(status)


def _exit_interrupted(*_signal: object) -> None:
    """End the process now. Python's own exit would wait for any thread that is still working."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):  # it may be closed, or a pipe that nobody reads
            stream.flush()
    os._exit(INTERRUPTED)


if __name__ == "__main__":
    main()
