"""Running the Windows build's own Python on Linux, under Wine."""

import os
import subprocess
import tempfile
from pathlib import Path

from runtime import run

# The first two would offer downloads. Wine's own C runtime lacks functions that numpy needs.
OVERRIDES = "mscoree,mshtml=;ucrtbase,bcryptprimitives=n,b"
# Extensions that are written in Rust need this library of Windows 10, which Wine 8 lacks.
RANDOM_BYTES = "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


def run_under_wine(*command: str | Path) -> None:
    """Run a Windows program in a new, temporary Wine prefix that poses as Windows 10."""
    with tempfile.TemporaryDirectory() as prefix:
        wine = {"WINEPREFIX": prefix, "WINEDLLOVERRIDES": OVERRIDES, "WINEDEBUG": "-all"}
        try:
            run("wine", "winecfg", "-v", "win10", DISPLAY="", **wine)
            exports = Path(prefix) / "exports.def"
            exports.write_text(RANDOM_BYTES)
            library = Path(prefix) / "drive_c/windows/system32/bcryptprimitives.dll"
            run("ld", "-m", "i386pep", "--shared", "-e", "0", exports, "-o", library)
            _run_piped(["wine", *command], os.environ | wine | {"DISPLAY": ""})
        finally:
            run("wineserver", "--wait", **wine)


def _run_piped(command: list[str | Path], environment: dict[str, str]) -> None:
    """Run a command with pipes, since Python cannot start under Wine if it writes to a file."""
    done = subprocess.run(command, input="", capture_output=True, text=True, env=environment)
    print(done.stdout + done.stderr, end="")
    done.check_returncode()
