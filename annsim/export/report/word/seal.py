"""The mark by which a Word report that nobody has edited is told from every other file."""

import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

PROPERTIES = "docProps/core.xml"  # which holds the seal
LONGEST_PROPERTIES = 65536


def seal_of(file: Path | BinaryIO) -> str:
    """A checksum of all the parts of a Word file but its properties."""
    with zipfile.ZipFile(file) as package:
        parts = sorted((p.filename, p.CRC) for p in package.infolist() if p.filename != PROPERTIES)
    return f"annsim-{zlib.crc32(repr(parts).encode()):08x}"


def is_sealed(path: Path) -> bool:
    """Whether a file is a report as annsim wrote it."""
    try:
        with zipfile.ZipFile(path) as package, package.open(PROPERTIES) as properties:
            return seal_of(path).encode() in properties.read(LONGEST_PROPERTIES)
    except (OSError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False
