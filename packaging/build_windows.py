"""Builds the Windows installer and portable zip, on Linux. Run with `./dev package windows`."""

import io
import shutil
import zipfile
from importlib.resources import files
from pathlib import Path

from icon import write_icon
from runtime import (
    BUILD,
    COMPILE_KERNELS,
    DIST,
    HERE,
    NAME,
    System,
    assemble,
    check_size,
    fresh,
    remove,
    run,
)
from wine import run_under_wine

from annsim import __version__

WINDOWS = System("windows", "win-64", "windows", "Lib")
MOST_MEGABYTES = 125
PYTHONS_LIBRARIES = "ffi-*.dll libbz2.dll libcrypto*.dll libexpat.dll liblzma.dll libssl*.dll"


def portable(folder: Path) -> None:
    runtime = folder / "annsim-runtime"
    assemble(WINDOWS, runtime)
    # conda finds these through the PATH of an activated environment, which there will not be.
    for pattern in PYTHONS_LIBRARIES.split():
        (library,) = runtime.glob(f"Library/bin/{pattern}")
        shutil.move(library, runtime / "DLLs")
    # On Windows, lib would be the same folder as Lib.
    remove(
        runtime, "lib bin Library Scripts Tools **/*.pdb DLLs/_tkinter* DLLs/_sqlite3* DLLs/_test*"
    )
    run_under_wine(runtime / "python.exe", *COMPILE_KERNELS)
    write_icon(runtime / "annsim.ico", 256)
    shutil.copy(HERE / "windows/user_path.py", runtime)
    (fresh(runtime / "bin") / "annsim.exe").write_bytes(console_program())
    makensis("launcher.nsi", folder, folder / "annsim.exe")


def console_program() -> bytes:
    """As pip makes one: distlib's launcher, a line that names Python, and a zipped script."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "from annsim.__main__ import main\n\nmain()\n")
    launcher = (files("distlib") / "t64.exe").read_bytes()
    return launcher + b"#!<launcher_dir>\\..\\python.exe -I\n" + script.getvalue()


def makensis(script: str, folder: Path, output: Path) -> None:
    names = {"VERSION": __version__, "FOLDER": folder, "OUTPUT": output}
    defines = [f"-D{name}={value}" for name, value in names.items()]
    run("makensis", "-V2", "-INPUTCHARSET", "UTF8", *defines, HERE / "windows" / script)


def main() -> None:
    DIST.mkdir(exist_ok=True)
    folder = fresh(BUILD / "windows/annsim")
    portable(folder)
    installer = DIST / f"{NAME}-windows-setup.exe"
    makensis("installer.nsi", folder, installer)
    check_size(installer, MOST_MEGABYTES)
    print(shutil.make_archive(str(DIST / f"{NAME}-windows"), "zip", folder.parent, folder.name))


if __name__ == "__main__":
    main()
