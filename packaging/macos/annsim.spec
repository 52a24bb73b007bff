# The PyInstaller recipe for annsim.app. UNTESTED on macOS. Run with `./dev package macos`.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
sys.path.insert(0, str(HERE.parent))

from icon import write_icon

from annsim import __version__

# Rules, views and commands are found at run time, so no import names them.
modules = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in ROOT.glob("annsim/**/*.py")
]
pinned = (HERE.parent / "requirements.txt").read_text().splitlines()[1:]
analysis = Analysis(
    [str(HERE / "start.py")],
    hiddenimports=[*modules, "annsim.resources", "scipy.linalg.cython_blas", "scipy.linalg.cython_lapack"],
    datas=[
        (str(ROOT / "resources"), "annsim/resources"),
        *collect_data_files("annsim"),
        *(found for name in ("chardet", "latex2mathml", "ziafont", "ziamath") for found in collect_data_files(name)),
        *(found for line in pinned for found in copy_metadata(line.split("==")[0])),  # with the licences
    ],
    excludes=["tkinter"],
    module_collection_mode={"annsim": "py"},  # numba compiles from the source
)
program = EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="annsim", console=False)
BUNDLE(
    COLLECT(program, analysis.binaries, analysis.datas, name="annsim"),
    name="annsim.app",
    icon=str(write_icon(Path(workpath) / "annsim.icns", 512)),
    bundle_identifier="annsim.workbench",
    version=__version__,
    info_plist={
        "CFBundleLocalizations": ["en", "zh_CN"],
        "CFBundleDocumentTypes": [
            {"CFBundleTypeName": "annsim project", "CFBundleTypeExtensions": ["annsim"], "CFBundleTypeRole": "Editor"}
        ],
    },
)
