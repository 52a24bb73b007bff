"""Decodes delimited text, such as CSV, and splits it into rows of unparsed cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, filterfalse, islice

import chardet

from annsim.data.cells import AmbiguousTableError, Cell, is_missing, looks_like_number
from annsim.data.readers.options import ReadOptions
from annsim.data.table import check_cell_count
from annsim.data.units import unit_in
from annsim.errors import InputError
from annsim.i18n import N_, _
from annsim.limits import MAX_CELLS

# A few Western letters may look like these.
RARE_ENCODINGS = ["big5", "big5hkscs", "cp932", "cp1251"]
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "cp1252"]
ENCODINGS += RARE_ENCODINGS
SEPARATORS = {  # in order of preference, where several fit
    "\t": N_("tab"),
    ";": N_("semicolon"),
    ",": N_("comma"),
    "|": N_("bar"),
    "，": N_("full-width comma"),
    " ": N_("blanks"),
}
SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "blanks": " ", "space": " "}
MOST_WORDY_LINES = 2000
SAMPLE_ROWS, SAMPLE_CHARACTERS = 60, 1_000_000
_NAME_GAPS = (r"\s+", r"\s*\t\s*|\s{2,}", r"\s+(?![\s(\[])")  # the last keeps Load (N) whole
_ESCAPED_FORMULA = re.compile(r"'+[-=+@]")  # text that writer.py keeps from becoming a formula


def decode(raw: bytes, file: str, encoding: str | None) -> tuple[str, str]:
    """The decoded text, and the name of its encoding, which is detected unless it is given."""
    chosen = encoding or chardet.detect(_words(raw), include_encodings=ENCODINGS)["encoding"]
    if chosen is None:
        raise InputError(_("{file} is not a table; save it as CSV or Excel.").format(file=file))
    try:
        name = codecs.lookup(chosen).name.removesuffix("-sig")
        return raw.decode(name).removeprefix("\ufeff"), name
    except (ValueError, LookupError):
        message = _("{file} is not {encoding} text; save it as UTF-8 or name its encoding.")
        raise AmbiguousTableError(message.format(file=file, encoding=chosen)) from None


def _words(raw: bytes) -> bytes:
    """The cells that are not plain ASCII, as a table's numbers would drown their few letters."""
    if b"\0" in raw[:1000]:  # UTF-16 has no such cells, and nor has a file that is not text
        return raw
    lines = islice(filterfalse(bytes.isascii, raw.splitlines()), MOST_WORDY_LINES)
    cells = re.split(rb"[,;\t\n]", b"\n".join(lines))
    return b" ".join(cell for cell in cells if not cell.isascii()) or raw


def chosen_separator(text: str, reading: ReadOptions) -> str:
    """The separator that the options give, or else a guess."""
    if reading.separator:
        return SEPARATOR_WORDS.get(reading.separator, reading.separator)
    guess = guess_separator(text)
    if guess != "," or reading.decimal == "." or not _is_one_column_with_commas(text):
        return guess
    if reading.decimal is None:
        message = _(
            "The commas could mark decimals or separate two columns; "
            "say which is the decimal mark (--decimal)."
        )
        raise AmbiguousTableError(message)
    return ";"


def guess_separator(text: str) -> str:
    """The separator that splits the text into the most regular table of numbers."""
    start = text[:SAMPLE_CHARACTERS]
    best = max(SEPARATORS, key=lambda each: _separator_score(_sample(start, each), each))
    # Splitting "North;2024-01-01;12,5" at its decimal comma gives a number too, but not its header.
    for other in "\t;" if best == "," else "":
        width, n_regular = _usual_width(_sample(start, other))
        if width > 1 and n_regular > _usual_width(_sample(start, best))[1]:
            return other
    return best


def split_text(text: str, separator: str) -> Iterator[list[Cell]]:
    """Split text into rows of cells. A separator of " " stands for any run of blanks."""
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(_("The separator must be one character, or “tab” or “blanks”."))
    check_cell_count(_estimated_cell_count(text, separator))
    rows = _checked_rows(text, separator)
    if separator == " ":
        top = list(islice(rows, 2 * SAMPLE_ROWS))
        _resplit_headings(top, text)
        rows = chain(top, rows)
    elif separator == "\t" and _is_lined_up(_sample(text[:SAMPLE_CHARACTERS], separator)):
        rows = (list(filter(None, row)) for row in rows)
    if "'" in text and _ESCAPED_FORMULA.search(text):
        return ([_unescaped(cell) for cell in row] for row in rows)
    return rows


def _checked_rows(text: str, separator: str) -> Iterator[list[Cell]]:
    n_rows = n_cells = 0
    try:
        for row in _split(text, separator):
            n_rows, n_cells = n_rows + 1, n_cells + (len(row) or 1)
            if n_cells > MAX_CELLS:
                check_cell_count(n_cells)
            yield row
    except csv.Error:
        message = _("The quotation marks from line {line} on do not pair up; correct that line.")
        raise AmbiguousTableError(message.format(line=n_rows + 1)) from None


def _is_lined_up(rows: list[list[Cell]]) -> bool:
    """Whether runs of tabs only line up the columns for the eye, and enclose no empty cells.

    The lines then have as many filled cells as each other, but not as many tabs.
    """
    places = [[at for at, cell in enumerate(row) if cell] for row in rows]
    places = [each for each in places if len(each) > 1]  # the others are titles
    if len(set(map(len, places))) != 1 or len({each[-1] - each[0] for each in places}) == 1:
        return False
    return len({len(row) for row in rows if sum(map(bool, row)) > 1}) > 1


def _lines(text: str) -> Iterator[str]:
    """The lines of a text, whichever line ends it has.

    They are read from bytes, since a StringIO would take four bytes for every character.
    """
    raw = io.BytesIO(text.encode(errors="surrogatepass"))
    return io.TextIOWrapper(raw, "utf-8", "surrogatepass")


def _resplit_headings(rows: list[list[Cell]], text: str) -> None:
    """Split the rows above the numbers again, in place, when blanks are the separator.

    Blanks also separate the words of a name or a title, which would shift the names sideways.
    """
    width = _usual_width([row for row in rows if any(row)])[0]
    lines = _lines(text[:SAMPLE_CHARACTERS])
    for row, line in zip(rows[:SAMPLE_ROWS], map(str.strip, lines), strict=False):
        is_comment = line.startswith(("# ", "% "))
        if not is_comment and row and sum(map(looks_like_number, row)) >= len(row) / 2:
            return
        if len(row) > width or (len(row) < width and (is_comment or "\xa0" in line)):
            bare = line[2:].strip() if is_comment else line
            ways = (re.split(gap, bare) for gap in _NAME_GAPS)
            row[:] = next((names for names in ways if len(names) == width), [line])


def _is_one_column_with_commas(text: str) -> bool:
    """Whether one name stands above lines such as 1,5, which may be one number or two."""
    name, *lines = text[:SAMPLE_CHARACTERS].strip().splitlines()[:SAMPLE_ROWS] or [""]
    return "," not in name and all(re.fullmatch(r"(-?\d+(,\d+)?)?", each) for each in lines)


def _unescaped(cell: Cell) -> Cell:
    """Remove the apostrophe that writer.py puts before text that looks like a formula."""
    return cell[1:] if isinstance(cell, str) and _ESCAPED_FORMULA.match(cell) else cell


def _estimated_cell_count(text: str, separator: str) -> int:
    """Estimate the number of cells in a text without splitting all of it."""
    n_lines = text.count("\n") or text.count("\r")
    by_separators = n_lines + text.count(separator) + (text.count("\t") if separator == " " else 0)
    # That also counts separators in padding and in quotes, so cap it by the first rows' width.
    rows = _sample(text[:SAMPLE_CHARACTERS], separator)
    if len(rows) < 2 and len(text) > SAMPLE_CHARACTERS:
        return by_separators
    return min(by_separators, (n_lines + 1) * _usual_width(rows)[0])


def _split(text: str, separator: str) -> Iterator[list[Cell]]:
    lines = _lines(text)
    if separator == " ":
        lines = (line.replace("\t", " ").replace("\u3000", " ").strip() for line in lines)
    # An unclosed quotation mark would silently swallow the rest of the file. To detect that, add a
    # sentinel line, which must come back as a row of its own.
    end = "\0\1\0"
    reader = csv.reader(chain(lines, [end]), delimiter=separator, skipinitialspace=True)
    for row in reader:
        if row and row[-1].endswith(end):
            if row == [end]:
                return
            raise csv.Error
        yield row  # type: ignore[misc]


def _sample(start: str, separator: str) -> list[list[Cell]]:
    """The first rows that are not empty, as far as they can be split with this separator."""
    rows: list[list[Cell]] = []
    try:
        rows.extend(islice(filter(any, _split(start, separator)), SAMPLE_ROWS))
    except csv.Error:
        return rows
    return rows


def _usual_width(rows: list[list[Cell]]) -> tuple[int, int]:
    """The commonest row length, and how many rows have that length."""
    return Counter(map(len, reversed(rows))).most_common(1)[0] if rows else (1, 0)


def _separator_score(rows: list[list[Cell]], separator: str) -> float:
    """Score a separator. It scores higher if the rows are of one length and hold numbers."""
    if separator == "\t" and _is_lined_up(rows):
        rows = [list(filter(None, row)) for row in rows]
    width, n_regular = _usual_width(rows)
    if width == 1:  # a matrix may stand above or below a column of numbers
        matrix = [row for row in rows if len(row) > 1 and all(map(looks_like_number, row))]
        matrix = [row for row in matrix if not looks_like_number(separator.join(map(str, row)))]
        width, n_regular = _usual_width(matrix)
    if width == 1:
        return 0.0
    if separator == " " and width == 2 and len(rows[0]) == 1:
        units = {unit_in(" ".join(map(str, row))) for row in rows[1:] if len(row) > 1}
        if len(units) == 1 and all(units):
            return 0.0  # one name above cells such as "20 cm"
    cells = [cell for row in rows[-20:] for cell in row[:40] if not is_missing(cell)]
    numeric_share = sum(map(looks_like_number, cells)) / max(len(cells), 1)
    # Blanks also fall between words and between groups of digits, so they must win clearly.
    return n_regular / len(rows) * (1 + numeric_share) * (0.8 if separator == " " else 1)
