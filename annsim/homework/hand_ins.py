"""Reading the files that a class has handed in, from a folder or a zip, and the class's roster."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from annsim.data.cells import cell_text
from annsim.data.column import plain
from annsim.data.readers.read import ReadOptions
from annsim.data.readers.source import DataFile
from annsim.errors import InputError
from annsim.files import read_bytes
from annsim.i18n import _
from annsim.project import file
from annsim.project.lessons.variants import student_key
from annsim.project.project import Project

LARGEST_HAND_IN = 64 * 2**20
UTF8_NAMES = 0x800  # a zip entry's flag
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    OSError,
    RuntimeError,
    EOFError,
    ValueError,
)
NUMBER_HEADINGS = (
    r"[学學] ?[号號]",
    r"student ?(number|id|no)|matric",
    r"\bid\b",
)  # the best first
QUOTED = re.compile(r"^(?:'|=\")|\"$")  # as exports write a number to keep its zeros
ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
NAME_HEADING = re.compile(
    r"(学生|學生)?(姓 ?名|名字)|((first|last|given|family|full|student) ?|sur)?name"
)


class HandIn(NamedTuple):
    """A file's name within the folder, and its project or else why that cannot be read.

    A file of another kind, such as a report, has neither.
    """

    name: str
    project: Project | None = None
    problem: str = ""


def hand_ins(source: Path, leaving_out: Path | None = None) -> Iterator[HandIn]:
    """Each file in a folder or a zip, at any depth, and in any zips that these hold."""
    if source.is_file():
        if not zipfile.is_zipfile(source):
            raise InputError(_("{file} is neither a folder nor a zip file.").format(file=source))
        yield from _in_zip("", source, may_nest=True)
        return
    if not source.is_dir():
        raise InputError(_("There is no folder {folder}; check its name.").format(folder=source))
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source).as_posix()
        if not path.is_file() or (leaving_out and path.resolve() == leaving_out.resolve()):
            continue
        if _has_suffix(name, ".zip"):
            yield from _in_zip(name, path, may_nest=True)
        elif _has_suffix(name, file.SUFFIX):
            try:
                _check_size(name, path.stat().st_size)
                yield HandIn(name, file.from_bytes(read_bytes(path), name))
            except InputError as error:
                yield HandIn(name, None, str(error))
        else:
            yield HandIn(name)


def is_unreadable_archive(name: str) -> bool:
    """Whether a file may hold projects, but is packed in a way that annsim cannot open."""
    return any(_has_suffix(name, suffix) for suffix in (".rar", ".7z", ".tar", ".gz", ".tgz"))


def _has_suffix(name: str, suffix: str) -> bool:
    """Whether a file is of a kind, and is not one of the ._ companions that macOS adds."""
    path = PurePosixPath(name)
    return path.suffix.lower() == suffix and not path.name.startswith("._")


def _check_size(name: str, size: int) -> None:
    if size > LARGEST_HAND_IN:
        raise InputError(_("{file} is over the limit of 64 MiB for homework.").format(file=name))


def _in_zip(place: str, source: Path | io.BytesIO, may_nest: bool) -> Iterator[HandIn]:
    damaged = _("{file} is damaged, or locked with a password.")
    try:
        archive = zipfile.ZipFile(source)
    except ZIP_ERRORS:
        yield HandIn(place, None, damaged.format(file=place or source))
        return
    with archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            name = str(PurePosixPath(place, _name_of(entry)))
            is_zip = may_nest and _has_suffix(name, ".zip")
            if not (is_zip or _has_suffix(name, file.SUFFIX)):
                yield from () if entry.is_dir() else [HandIn(name)]
                continue
            try:
                _check_size(name, entry.file_size)
                raw = archive.read(entry)
                if is_zip:
                    yield from _in_zip(name, io.BytesIO(raw), may_nest=False)
                else:
                    yield HandIn(name, file.from_bytes(raw, name))
            except InputError as error:
                yield HandIn(name, None, str(error))
            except ZIP_ERRORS:
                yield HandIn(name, None, damaged.format(file=name))


def _name_of(entry: zipfile.ZipInfo) -> str:
    """An entry's name. macOS writes it in UTF-8 and Chinese Windows in GBK, and neither says so."""
    if entry.flag_bits & UTF8_NAMES:
        return entry.filename
    raw = entry.filename.encode("cp437", "replace")
    as_utf8 = raw.decode("utf-8", "replace")
    # Some names in GBK are valid UTF-8 too, but they then have no Chinese character.
    is_utf8 = "\ufffd" not in as_utf8 and re.search("[\u4e00-\u9fff]", as_utf8)
    return as_utf8 if is_utf8 else raw.decode("gb18030", "replace")


def read_roster(path: Path) -> list[tuple[str, str]]:
    """The number and the name of each student in a table, as text."""
    body, _used = DataFile.open(path).cells(ReadOptions(transpose=False), skips_totals=False)
    columns = [[QUOTED.sub("", cell_text(cell)) for cell in column] for column in body.columns]
    headings = [plain(name).replace("_", " ") for name in body.names]
    with_digits = [at for at, cells in enumerate(columns) if _are_student_numbers(cells)]
    named = ([at for at, it in enumerate(headings) if re.search(h, it)] for h in NUMBER_HEADINGS)
    candidates = next(filter(None, named), with_digits)
    if len(candidates) != 1:
        message = _("Which one column of {file} has the students' numbers? Head it Student number.")
        raise InputError(message.format(file=path.name))
    (chosen,) = candidates
    others = [at for at in range(len(columns)) if at != chosen]
    headed = [at for at in others if NAME_HEADING.fullmatch(headings[at])]
    in_words = [at for at in others if at not in with_digits and _mostly_differ(columns[at])]
    parts = [columns[at] for at in headed or in_words[:1]]  # such as a first and a last name
    students: dict[str, tuple[str, str]] = {}
    for row, number in enumerate(columns[chosen]):
        if not number or (chosen in with_digits and not any(map(str.isdigit, number))):
            continue  # such as a total, or a line for a signature
        if ROUNDED.fullmatch(number):
            message = _("A spreadsheet has rounded the number {number} in {file}; type it as text.")
            raise InputError(message.format(file=path.name, number=number))
        if student_key(number) in students:
            message = _("{file} lists the number {number} twice.")
            raise InputError(message.format(file=path.name, number=number))
        students[student_key(number)] = number, " ".join(part[row] for part in parts).strip()
    return list(students.values())


def _are_student_numbers(cells: list[str]) -> bool:
    """Whether the cells mostly have digits and differ. A count of the rows, 1, 2, 3, also does."""
    filled = [cell for cell in cells if cell]
    numbers = [cell for cell in filled if any(map(str.isdigit, cell)) and "@" not in cell]
    return 2 * len(numbers) > len(filled) and _mostly_differ(numbers)


def _mostly_differ(cells: list[str]) -> bool:
    return 2 * len(set(cells)) > len(cells)
