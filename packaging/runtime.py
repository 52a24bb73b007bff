"""A Python with annsim in it, for either system, which runs from wherever it is put.

It holds ordinary source files and no frozen archive, because numba compiles from the source.
"""

import compileall
import json
import os
import py_compile
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from licences import Section, write_notice

from annsim import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
NAME = f"annsim-{__version__}"
COMPILE_KERNELS = "-I", "-B", HERE / "compile_kernels.py"  # the arguments for the new Python

UNUSED_STANDARD = "test idlelib tkinter turtledemo ensurepip lib2to3 distutils pydoc_data venv"
UNUSED_PACKAGES = (
    "bin **/tests **/*.pyi **/*.lib **/*.a pyqtgraph/examples onnx/backend onnx/test "
    "numba/cuda/tests scipy/datasets scipy/io/matlab/tests"
)
UNUSED_QT = (
    "*Qml* *qml* *Quick* *Designer* *Labs* *Sql* *Help* *UiTools* *Lottie* *Compositor* *EglFS* "
    "*EglFs* *WlShell* *.exe opengl32sw.dll assistant designer linguist lrelease lupdate svgtoqml "
    "doc glue include libexec metatypes scripts typesystems plugins/designer plugins/qmltooling "
    "plugins/sqldrivers plugins/tls plugins/egldeviceintegrations plugins/vectorimageformats "
    "plugins/networkinformation resources "
    "plugins/*/*virtualkeyboard* plugins/*/*pdf* plugins/*/*eglfs*"
)


@dataclass(frozen=True)
class System:
    name: str  # of its folder here
    conda: str
    wheels: str
    library: str  # where the standard library lies


def run(*command: str | Path, **options: str) -> None:
    subprocess.run([str(word) for word in command], check=True, env=os.environ | options)


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def remove(folder: Path, patterns: str) -> None:
    for pattern in patterns.split():
        for path in list(folder.glob(pattern)):
            delete(path)


def delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def assemble(system: System, folder: Path) -> Path:
    """Fill `folder`, put the licences beside it, and return its site-packages."""
    if sys.version_info[:2] != (3, 11):
        sys.exit("Build with Python 3.11, whose byte code the installers hold.")
    run(
        *("micromamba", "create", "--quiet", "--yes", "--always-copy", "--prefix", folder),
        *("--platform", system.conda, "--override-channels", "--channel", "conda-forge"),
        *("--file", HERE / system.name / "conda.txt"),
        CONDA_OVERRIDE_WIN="10",
    )
    library = folder / system.library
    site = fresh(library / "site-packages")
    with tempfile.TemporaryDirectory() as wheels:
        run("uv", "build", "--quiet", "--out-dir", wheels, ROOT)
        run(
            *("uv", "pip", "install", "--quiet", "--target", site, "--link-mode", "copy"),
            *("--python-platform", system.wheels, "--python-version", "3.11"),
            *("--only-binary", ":all:", "--no-deps", "-r", HERE / "requirements.txt"),
            *Path(wheels).glob("*.whl"),
        )
    installed = distributions(path=[str(site)])
    write_notice(folder.parent, installed, _conda_licences(folder, system), folder / "licences")
    shutil.copy(ROOT / "LICENSE", folder.parent / "LICENCE.txt")

    remove(folder, "conda-meta etc include libs share ssl")
    remove(library, UNUSED_STANDARD)
    remove(site, f"{UNUSED_PACKAGES} annsim-*/direct_url.json annsim-*/uv_*.json")
    for qt in (site / "PySide6", site / "PySide6/Qt", site / "PySide6/Qt/lib"):
        remove(qt, UNUSED_QT)
        for translation in qt.glob("translations/*"):
            if translation.name != "qtbase_zh_CN.qm":
                translation.unlink()
    _compile(library)
    return site


def _compile(library: Path) -> None:
    """The folder may be read-only, and installers do not keep the files' times."""
    remove(library, "**/__pycache__")
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(
        library, quiet=2, workers=0, invalidation_mode=unchecked, stripdir=str(library)
    )


def _conda_licences(folder: Path, system: System) -> Iterable[Section]:
    shipped = (HERE / system.name / "conda.txt").read_text()
    for path in sorted(folder.glob("conda-meta/*.json")):
        package = json.loads(path.read_text())
        if f"\n{package['name']}==" in shipped:
            texts = Path(package["extracted_package_dir"]).glob("info/licenses/**/*")
            heading = f"{package['name']} {package['version']}: {package['license']}"
            yield Section(heading, sorted(texts))


def check_size(path: Path, most_megabytes: int) -> None:
    megabytes = path.stat().st_size / 1e6
    print(f"{path.relative_to(ROOT)}: {megabytes:.1f} MB")
    if megabytes > most_megabytes:
        sys.exit(f"That is over the limit of {most_megabytes} MB.")
