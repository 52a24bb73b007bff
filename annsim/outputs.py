"""The one rule for which files a command, or its twin in Python, may replace.

An output replaces only what annsim wrote there, of the same kind, and nobody has changed since. A
CSV file has no room for a mark, and a mark would not show an edit. So annsim keeps a *receipt* for
each output, in a folder of its own: the kind, and a hash of the contents.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import platformdirs

from annsim.errors import InputError
from annsim.files import is_same_file, open_elsewhere, refuse_mat_file, refuse_overwriting, stamp_of
from annsim.i18n import _


@dataclass(frozen=True)
class OutputKind:
    """A kind of output, such as a project or a table. One kind never replaces another."""

    name: str
    recognises: Callable[[Path], bool] = lambda _path: False  # for a file that has no receipt


def receipts_folder() -> Path:
    return platformdirs.user_state_path("annsim", False) / "receipts"


class OutputFile:
    """A file that is to be written. Make it before the work: it refuses what could not be saved.

    `reads` are the files that the work reads, which not even `force` replaces. `continues` is a
    file whose contents the output takes over, edits and all, so that it may be replaced.
    """

    def __init__(
        self,
        path: Path,
        kind: OutputKind,
        force: bool = False,
        reads: Iterable[Path | None] = (),
        continues: Path | None = None,
    ) -> None:
        _refuse_unwritable(path)
        refuse_overwriting(path, filter(None, reads))
        refuse_mat_file(path)
        _refuse_held(path)
        self.path, self._kind, self._force, self._stamp = path, kind, force, stamp_of(path)
        if not (force or (continues and is_same_file(path, continues)) or self._is_replaceable()):
            message = _(
                "{file} is not an earlier result of this kind, or has been edited since, so it is "
                "left as it is; choose another name (--force, or force=True in Python, "
                "replaces it)."
            )
            raise InputError(message.format(file=path))

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Give the path to write to, and keep a receipt for what is written there.

        If the file was changed during the work, the result goes beside it, and an `InputError` then
        says so. Neither is lost.
        """
        with _one_writer(self.path):
            is_changed = not self._force and stamp_of(self.path) not in ("", self._stamp)
            path = unused_name_beside(self.path) if is_changed else self.path
            yield path
            with suppress(OSError):  # without a receipt, the file is only safer
                _receipt_file(path).write_bytes(self._receipt_for(path))
            if is_changed:
                message = _(
                    "{file} was changed elsewhere during the work, so it is left as it is, and "
                    "this result is saved as {other}."
                )
                raise InputError(message.format(file=self.path, other=path.name))
            self._stamp = stamp_of(path)

    def _is_replaceable(self) -> bool:
        try:
            if not self.path.exists() or self.path.stat().st_size == 0:
                return True
            if (receipt := _receipt_file(self.path)).exists():
                return receipt.read_bytes() == self._receipt_for(self.path)
            return self._kind.recognises(self.path)
        except OSError:
            return False

    def _receipt_for(self, path: Path) -> bytes:
        with path.open("rb") as stream:
            return f"{self._kind.name} {hashlib.file_digest(stream, 'sha256').hexdigest()}".encode()


def _refuse_unwritable(path: Path) -> None:
    try:
        folder = path.resolve().parent
        is_in_a_folder = folder.is_dir() and not path.is_dir()
    except OSError:  # such as a name that is too long, or a folder that may not be entered
        is_in_a_folder = False
    if not is_in_a_folder:
        message = _("{file} cannot be written; name a file in a folder that exists.")
        raise InputError(message.format(file=path))
    if not all(os.access(each, os.W_OK) for each in (folder, path) if each.exists()):
        message = _("{file} is read-only, or its folder is; name another.")
        raise InputError(message.format(file=path))


def _refuse_held(path: Path) -> None:
    """Refuse a file that Windows will not let anyone write, as while Excel has it open."""
    try:
        if path.is_file():
            path.open("ab").close()
    except PermissionError:
        raise open_elsewhere(path) from None


def _receipt_file(path: Path) -> Path:
    name = os.fsencode(os.path.normcase(path.resolve()))
    return receipts_folder() / hashlib.sha256(name).hexdigest()


@contextmanager
def _one_writer(path: Path) -> Iterator[None]:
    """Keep other commands from writing `path` meanwhile, as two that end together would."""
    from filelock import FileLock  # late, so that `--help` does not wait for it

    with ExitStack() as held:
        with suppress(OSError):  # a read-only home folder must not stop a save
            held.enter_context(FileLock(_receipt_file(path).with_suffix(".lock")))
        yield


def unused_name_beside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}_{number}") for number in count(2))
    return next(name for name in names if not name.exists())
