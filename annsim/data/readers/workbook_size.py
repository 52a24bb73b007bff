"""Scans a sheet's XML for its size and other facts, before the calamine library loads it.

calamine takes memory for the whole rectangle, so two cells far apart in a file of 5 kB could take
gigabytes. XLS needs no such check: its sheets end at 65,536 × 256, which is within the limit.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from annsim.limits import MAX_CELLS

CHUNK_BYTES = 2**20
_XLSX_SPAN = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_XLSX_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]+)(\d+)["'][^>/]*>""")
_XLSX_NO_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")  # as scripts write a formula
_ODS_ROW_OR_CELL = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)([ /][^>]*)?>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")
_ODS_ROWS_SPANNED = re.compile(rb"""rows-spanned=["'](\d+)""")

MergedCell = tuple[int, int, int]  # a merged cell's first and last row and its column, from 0


@dataclass
class SheetScan:
    """What a scan finds: a sheet's size, formulas without results, and merged cells."""

    n_cells: int = 0  # from A1 to the last row and column that hold anything, or past the limit
    lacks_results: bool = False
    merged: list[MergedCell] = field(default_factory=list)


def scan_xlsx(package: ZipFile, sheet: str) -> SheetScan:
    """Scan one sheet of an XLSX workbook for its size and for formulas without results."""
    part = _xlsx_part(package, sheet)
    # The span that a sheet declares includes cells that are only coloured, so it is believed
    # only if the sheet is long enough to hold that many.
    declared = _XLSX_SPAN.search(next(_chunks(package, part), b""))
    if declared and package.getinfo(part).file_size > 25 * MAX_CELLS:
        return SheetScan(_column_number(declared[1]) * int(declared[2]))
    height = width = n_cells = 0
    lacks_results = False
    for chunk in _chunks(package, part):
        n_cells += chunk.count(b"</c>")
        lacks_results = lacks_results or _lacks_results(chunk)
        if places := _XLSX_FILLED_CELL.findall(chunk):
            letters, rows = zip(*places, strict=True)
            width = max(width, *map(_column_number, set(letters)))
            height = max(height, *map(int, set(rows)))
        if max(height * width, n_cells) > MAX_CELLS:
            break
    return SheetScan(max(height * width, n_cells), lacks_results)


def _lacks_results(xml: bytes) -> bool:
    """Whether the XML has a formula with no saved result.

    An empty result of the type "str" does not count, since that formula gave an empty text.
    """
    ends = (found.start() for found in _XLSX_NO_RESULT.finditer(xml))
    return any(b't="str"' not in xml[max(xml.rfind(b"<c ", 0, end), 0) : end] for end in ends)


def _xlsx_part(package: ZipFile, sheet: str) -> str:
    """The path of a sheet's XML file inside the workbook's zip archive."""
    book = ElementTree.fromstring(package.read("xl/workbook.xml"))
    links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
    entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    wanted = "xl/" + target.lstrip("/").removeprefix("xl/").lower()
    return next(name for name in package.namelist() if name.lower() == wanted)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def scan_ods(package: ZipFile) -> list[SheetScan]:
    """Scan every sheet of an ODS workbook for its size and its merged cells.

    All the sheets matter, since calamine loads them all at once.
    """
    sheets = [SheetScan()]  # a placeholder for what comes before the first sheet
    width = row = column = 0
    for chunk in _chunks(package, "content.xml"):
        for element, attributes in _ODS_ROW_OR_CELL.findall(chunk):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if element == b"-cell":
                column += repeats
                if b"value" in attributes:
                    width = max(width, column)
                    sheets[-1].n_cells = row * width
                    if spanned := _ODS_ROWS_SPANNED.search(attributes):
                        sheets[-1].merged.append((row - 1, row - 2 + int(spanned[1]), column - 1))
            elif element == b"-row":
                row, column = row + repeats, 0
            else:
                sheets.append(SheetScan())
                width = row = 0
        if sum(sheet.n_cells for sheet in sheets) > MAX_CELLS:
            break
    return sheets[1:]


def _chunks(package: ZipFile, part: str) -> Iterator[bytes]:
    """Read an XML file from the archive, in pieces that each end with a whole tag."""
    with package.open(part) as stream:
        rest = b""
        while chunk := stream.read(CHUNK_BYTES):
            whole, bracket, rest = (rest[-CHUNK_BYTES:] + chunk).rpartition(b">")
            yield whole + bracket
