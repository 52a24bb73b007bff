"""The notice of other people's work that every installer and bundle holds."""

import codecs
import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path

import ziafont

HERE = Path(__file__).resolve().parent
LICENCES = "THIRD-PARTY-LICENCES.txt"
LICENCE_NAME = re.compile(r"licen[cs]e|^copying|^notice", re.IGNORECASE)
# What a wheel needs and does not hold, as files of licence-texts/.
MISSING_TEXTS = {
    "latex2mathml": ["latex2mathml", "MIT"],
    "pyside6_essentials": ["Qt", "MIT", "BSD-3-Clause", "Apache-2.0", "LGPL-3", "GPL-3"],
    "ziamath": ["OFL-1.1"],  # of its STIX font
}


@dataclass(frozen=True)
class Section:
    """One work in the notice: a heading, and the files that hold its terms."""

    heading: str
    files: Iterable[Path]


def write_notice(
    folder: Path, wheels: Iterable[Distribution], others: Iterable[Section], documents: Path
) -> Path:
    """Write the notice into `folder`, and return its path.

    A licence that is no plain text, such as a Word document, is copied into `documents`, a folder
    below that one, and the notice says where it is.
    """
    samples = Section("annsim's sample data", [HERE.parent / "resources/samples/README.md"])
    by_name = sorted(wheels, key=lambda wheel: wheel.name.lower())
    parts = []
    for section in [*others, *map(_wheel_section, by_name), samples]:
        texts = [section.heading]
        for path in filter(Path.is_file, section.files):
            if (text := _plain_text(path)) is None:
                copy = documents / section.heading.split()[0] / path.name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
                text = f"See the document {copy.relative_to(folder).as_posix()}."
            texts.append(text)
        parts.append("\n\n".join(texts))
    (folder / LICENCES).write_text(f"\n\n{'=' * 79}\n".join(parts), "utf-8")
    return folder / LICENCES


def _plain_text(path: Path) -> str | None:
    """A file's text, or None for a document. Its contents decide, as its name may say .txt."""
    raw = path.read_bytes()
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return path.read_text("utf-16")
    if b"\0" in raw or raw.startswith((rb"{\rtf", b"%PDF")):
        return None
    return path.read_text("utf-8-sig", "replace")


def _wheel_section(wheel: Distribution) -> Section:
    stated = wheel.metadata.get("License-Expression") or wheel.metadata.get("License") or ""
    first_line = stated.partition("\n")[0]  # some wheels put the whole text there
    listed = sorted(wheel.files or ())
    texts = [
        Path(each.locate())
        for each in listed
        if any(map(LICENCE_NAME.search, each.parts)) and each.suffix not in (".py", ".pyc")
    ]
    missing = MISSING_TEXTS.get(wheel.name.lower().replace("-", "_"), [])
    texts += [HERE / f"licence-texts/{name}.txt" for name in missing]
    fonts = [Path(each.locate()) for each in listed if each.suffix in (".ttf", ".otf")]
    heading = "\n".join([f"{wheel.name} {wheel.version}", first_line, *_font_notices(fonts)])
    return Section(heading, texts)


def _font_notices(fonts: Iterable[Path]) -> Iterator[str]:
    """The copyright and the licence that each font states in its own table of names."""
    for path in fonts:
        names = ziafont.Font(path).info.names
        yield f"\nIt holds the font {names.family}.\n{names.copyright}\n{names.license}"
