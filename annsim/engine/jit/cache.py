"""The cache of machine code: its folders, and the files in them."""

import contextlib
import hashlib
import os
import sys
import uuid
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

import annsim
from annsim.engine.jit import target

_PACKAGE = Path(annsim.__file__).parent


def cache_folder(module: str) -> Path:
    """The folder in which the machine code of a module's kernels is kept.

    numba notices a change to a kernel's own file but not to the kernels that it calls. So the
    folder is named after all that they could call: the engine, and their own family of rules.
    """
    root = os.environ.get("ANNSIM_CACHE_DIR") or platformdirs.user_cache_dir("annsim", False)
    own_folder = Path(sys.modules[module].__file__ or "").parent
    return Path(root) / "kernels" / _fingerprint(own_folder)


@cache
def _fingerprint(own_folder: Path) -> str:
    """A hash of all that the machine code of the kernels in a folder depends on."""
    sources = {_PACKAGE / "network" / "activations.py", *(_PACKAGE / "engine").rglob("*.py")}
    digest = hashlib.sha256()
    for source in sorted(sources | set(own_folder.glob("*.py"))):
        digest.update(source.read_bytes())
    made_with = sys.version, target.numba_version(), target.is_patched(), target.processor()
    digest.update(repr(made_with).encode())
    return digest.hexdigest()[:16]


def digest_of(value: Any) -> str:
    """A short hash of a value, which is the same in every process."""
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def symbol_for(module: str, name: str, argument_types: tuple[Any, ...]) -> str:
    """The name by which cached code finds a kernel. numba's own differs between processes."""
    return f"annsim_{name}_{digest_of((module, name, argument_types))}"


def _places(folder: Path, name: str) -> tuple[Path, Path]:
    """Where a file may be: in a cache folder, or in the same folder of the shipped kernels."""
    return folder / name, target.SHIPPED / folder.name / name


def kept(folder: Path, name: str) -> bytes | None:
    """What was kept under a name, or None if that is missing or damaged."""
    for path in _places(folder, name):
        with contextlib.suppress(OSError, zlib.error):  # zlib checks the length and the content
            return zlib.decompress(path.read_bytes())
    return None


def keep(folder: Path, name: str, content: bytes = b"") -> None:
    """Keep a file in the cache. A failure, as on a full disk, only means compiling it again."""
    draft = folder / f"{uuid.uuid4().hex[:12]}.tmp"
    with contextlib.suppress(OSError):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(zlib.compress(content, 1))
            draft.replace(folder / name)
        finally:
            draft.unlink(missing_ok=True)


@cache
def is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "writable").write_bytes(b"yes")
    except OSError:
        return False
    return True


class CacheLocator:
    """Tells numba to keep a kernel in its `cache_folder`, wherever the program is installed."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folder = cache_folder(function.__module__)
        self._line = function.__code__.co_firstlineno
        self._py_file = function.__code__.co_filename  # numba names it in its warnings

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "CacheLocator":
        return cls(function)

    def ensure_cache_path(self) -> None:
        """`keep` and `is_writable` make the folder."""

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._folder.name

    def get_disambiguator(self) -> str:
        return str(self._line)
