"""Builds the .deb and the portable archive into dist/. Run with `./dev package linux`."""

import shutil
from pathlib import Path

from licences import LICENCES
from runtime import (
    BUILD,
    COMPILE_KERNELS,
    DIST,
    HERE,
    NAME,
    ROOT,
    System,
    assemble,
    check_size,
    delete,
    fresh,
    remove,
    run,
)

from annsim import __version__

LINUX = System("linux", "linux-64", "x86_64-manylinux_2_34", "lib/python3.11")
MOST_MEGABYTES = 160
# Qt needs these, and many desktops lack them.
X11_HELPERS = ("cursor", "icccm", "image", "keysyms", "render-util", "util")
PYTHONS_LIBRARIES = ("bz2", "crypt", "expat", "ffi", "lzma", "nsl", "ssl", "uuid", "z.")


def portable(folder: Path) -> None:
    runtime = folder / "runtime"
    site = assemble(LINUX, runtime)
    for name in X11_HELPERS:
        (library,) = runtime.glob(f"lib/libxcb-{name}.so.?")
        shutil.copy(library, site / "PySide6/Qt/lib")
    kept = ("python3.11", *(f"lib{name}" for name in PYTHONS_LIBRARIES))
    for path in [*runtime.glob("lib/*"), *runtime.glob("bin/*")]:
        if not path.name.startswith(kept) or path.name.endswith((".a", "-config")):
            delete(path)
    remove(runtime, "compiler_compat x86_64-* lib/python3.11/config-*")
    remove(runtime / "lib/python3.11/lib-dynload", "readline* _curses* _tkinter* _sqlite3* _test*")
    shutil.copy(HERE / "linux/annsim", folder)
    run(runtime / "bin/python3.11", *COMPILE_KERNELS)


def debian(tree: Path) -> Path:
    for source, place in (
        (HERE / "linux/annsim.desktop", "usr/share/applications"),
        (HERE / "linux/annsim.xml", "usr/share/mime/packages"),
        (ROOT / "resources/icons/annsim.svg", "usr/share/icons/hicolor/scalable/apps"),
    ):
        shutil.copy(source, fresh(tree / place))
    (fresh(tree / "usr/bin") / "annsim").symlink_to("/opt/annsim/annsim")
    docs = fresh(tree / "usr/share/doc/annsim")
    shutil.copy(ROOT / "LICENSE", docs / "copyright")
    (docs / LICENCES).symlink_to(f"/opt/annsim/{LICENCES}")
    kibibytes = sum(path.lstat().st_size for path in tree.rglob("*")) // 1024
    control = (HERE / "linux/control").read_text().format(version=__version__, size=kibibytes)
    (fresh(tree / "DEBIAN") / "control").write_text(control)
    run("chmod", "-R", "u=rwX,go=rX", tree)
    package = DIST / f"annsim_{__version__}_amd64.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "--build", tree, package)
    return package


def main() -> None:
    DIST.mkdir(exist_ok=True)
    tree = fresh(BUILD / "linux")
    portable(fresh(tree / "opt/annsim"))
    check_size(debian(tree), MOST_MEGABYTES)
    archive = DIST / f"{NAME}-linux.tar.xz"
    run(
        "tar", "--owner=0", "--group=0", "-cJf", archive, "-C", tree / "opt", "annsim", XZ_OPT="-T0"
    )
    check_size(archive, MOST_MEGABYTES)


if __name__ == "__main__":
    main()
