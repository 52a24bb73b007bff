"""How many cells a sheet spans, found before it is loaded.

calamine takes memory for the whole rectangle, so two cells far apart in a file of 5 kB could take
gigabytes. XLS needs no such check: its sheets end at 65,536 × 256, which is within the limit.
"""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

from annsim.limits import MAX_CELLS

CHUNK_BYTES = 2**20
_XLSX_SPAN = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_XLSX_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]+)(\d+)["'][^>/]*>""")
_ODS_ROW_OR_CELL = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)([ /][^>]*)?>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")


def xlsx_cells(package: ZipFile, sheet: str) -> int:
    """From A1 to the last row and column that hold anything. It stops counting at the limit."""
    part = _xlsx_part(package, sheet)
    # The span that a sheet declares includes cells that are only coloured, so it is believed
    # only if the sheet is long enough to hold that many.
    declared = _XLSX_SPAN.search(next(_chunks(package, part), b""))
    if declared and package.getinfo(part).file_size > 25 * MAX_CELLS:
        return _column_number(declared[1]) * int(declared[2])
    height = width = n_cells = 0
    for chunk in _chunks(package, part):
        n_cells += chunk.count(b"</c>")
        if places := _XLSX_FILLED_CELL.findall(chunk):
            letters, rows = zip(*places, strict=True)
            width = max(width, *map(_column_number, set(letters)))
            height = max(height, *map(int, set(rows)))
        if max(height * width, n_cells) > MAX_CELLS:
            break
    return max(height * width, n_cells)


def _xlsx_part(package: ZipFile, sheet: str) -> str:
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


def ods_cells(package: ZipFile) -> int:
    """The same, summed over the sheets, as they are all loaded at once."""
    earlier = height = width = row = column = 0
    for chunk in _chunks(package, "content.xml"):
        for element, attributes in _ODS_ROW_OR_CELL.findall(chunk):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if element == b"-cell":
                column += repeats
                if b"value" in attributes:
                    height, width = row, max(width, column)
            elif element == b"-row":
                row, column = row + repeats, 0
            else:
                earlier, height, width, row = earlier + height * width, 0, 0, 0
        if earlier + height * width > MAX_CELLS:
            break
    return earlier + height * width


def _chunks(package: ZipFile, part: str) -> Iterator[bytes]:
    """Some XML in pieces that each end with a whole tag."""
    with package.open(part) as stream:
        rest = b""
        while chunk := stream.read(CHUNK_BYTES):
            whole, bracket, rest = (rest[-CHUNK_BYTES:] + chunk).rpartition(b">")
            yield whole + bracket
