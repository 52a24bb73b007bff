"""Where the program starts, as `annsim` or as `python -m annsim`."""

import os
import signal
import sys

from annsim.interrupts import INTERRUPTED, SafeInterrupts, exit_interrupted, handle_end_signals


def main() -> None:
    # annsim shares its work among the cores itself, so OpenBLAS's threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        handle_end_signals(signal.default_int_handler)
        with SafeInterrupts():
            from annsim import cli

            status = cli.main()
        # The work is done, and a KeyboardInterrupt while Python shuts down would be printed.
        signal.signal(signal.SIGINT, exit_interrupted)
        handle_end_signals(exit_interrupted)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as error:
        if sys.stderr is None:  # so Python's own traceback will go nowhere
            from annsim.error_log import report_failed_start

            report_failed_start(error)
        raise
    if status == INTERRUPTED:
        exit_interrupted()
    sys.exit(status)


if __name__ == "__main__":
    main()
