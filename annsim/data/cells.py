"""Parses the cells of one column, as people type them, into numbers or categories."""

import datetime
import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from typing import Literal

import numpy as np

from annsim.data.column import Column, number_text, plain
from annsim.errors import InputError
from annsim.i18n import _

Cell = str | float | bool | datetime.date | datetime.time | datetime.timedelta | None
Cells = Sequence[Cell] | np.ndarray
DecimalMark = Literal[".", ","]
Kind = Literal["number", "category"]
SAMPLE_CELLS, MARK_SAMPLE_CELLS = 20, 2000


class AmbiguousTableError(InputError):
    """An error in reading a table that another sheet, header, separator or the like might fix."""


MISSING = {"", "?", "na", "n/a", "n.a", "nan", "null", "<na>", "nat", "缺失"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
# These mean "missing" among numbers, but can be real classes among words.
MISSING_NUMBER = MISSING | {"-", "--", "—", "–", "/", ".", "none", "无"}

_DATE = re.compile(
    r"(\d{4}[-/.年]\d{1,2}([-/.月]\d{1,2}日?|月)|\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d\d)"
    r"|\d{1,2}[- ][a-z]{3,9}\.?[- ]\d{2,4}|[a-z]{3,9}\.? \d{1,2},? \d{4})([ t]\d{1,2}:\d\d.*)?"
    r"|(1[6-9]|20)\d\d[-/](0?[1-9]|1[0-2])"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[- ](\d{4}|\d\d)"
    r"|\d{1,2}:\d\d(:\d\d(\.\d+)?)?( [ap]m)?"
    r"|\d+:\d\d:\d\d|pt\d+h\d+m[\d.]+s"  # durations; the second is from ODS
)
_WITH_UNIT = re.compile(
    r"(?P<number>[-+−]?[\d.,]*\d)\s?(?P<unit>(?:[^\W\d]|[°℃])[^\d\s]{0,8}[23]?)"
)
_CURRENCY = re.compile(r"^([+-]?)[$€£¥] ?| ?[$€£¥元]$")


def _number_pattern(point: str, grouping: str) -> re.Pattern[str]:
    """A pattern for numbers with the decimal mark `point` and any `grouping` of thousands."""
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|\d+)"
    digits = rf"[+-]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)"
    # Fortran writes an exponent with D.
    return re.compile(rf"{digits}(?:[eE][+-]?\d{{1,4}}|[dD][+-]\d\d|%)?", re.ASCII)


_NUMBER = {".": _number_pattern(".", ", '’"), ",": _number_pattern(",", ". '’")}
# Full-width forms, dashes and spaces. Unicode's own normalisation would also turn 10³ into 103.
_ASCII_FORMS = {code + 0xFEE0: chr(code) for code in range(ord("!"), ord("~") + 1)}
_ASCII_FORMS |= {ord("–"): "-", ord("￥"): "¥"}
_ASCII_FORMS |= {ord(space): " " for space in "\xa0\u2007\u2009\u202f\u3000"}
_AS_PYTHON = {".": str.maketrans("dD", "ee", ", '’"), ",": str.maketrans("dD,", "ee.", ". '’")}


def cell_text(cell: Cell) -> str:
    """A cell as text, without surrounding spaces. An empty cell gives ""."""
    if cell is None:
        return ""
    if isinstance(cell, datetime.timedelta) and cell.days > 0:  # 25:00:00, as the sheet shows it
        hours, rest = divmod(cell, datetime.timedelta(hours=1))
        return f"{hours}{str(rest)[1:]}"
    return number_text(cell) if isinstance(cell, float) else str(cell).replace("\0", "").strip()


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_missing(cell: Cell) -> bool:
    """Whether a cell is empty, or holds a sign for a missing number, such as NA or a dash."""
    return plain(cell_text(cell)) in MISSING_NUMBER


def parse_number(cell: Cell, mark: DecimalMark) -> float | None:
    """The number in a cell, or None if it holds none when `mark` is the decimal mark."""
    if not isinstance(cell, str):
        is_number = isinstance(cell, int | float) and not isinstance(cell, bool)
        return float(cell) if is_number and math.isfinite(cell) else None  # type: ignore[arg-type]
    if not cell or cell[0].isalpha():
        return None
    text = cell if _NUMBER[mark].fullmatch(cell) else _without_accounting_signs(cell, mark)
    if not _NUMBER[mark].fullmatch(text):
        return None
    number = float(_as_python(text, mark))
    return number if math.isfinite(number) else None


def _as_python(text: str, mark: DecimalMark) -> str:
    """Rewrite a number that matches `_NUMBER` so that `float` can parse it."""
    # For a percentage, moving the point is exact, where dividing by 100 is not.
    return text.translate(_AS_PYTHON[mark]).replace("%", "e-2")


def _in_ascii(cell: str) -> str:
    """Replace full-width characters, and Unicode dashes and spaces, with their ASCII forms."""
    cell = cell.replace("−", "-")  # done first, so that most cells skip the slow `translate`
    return (cell if cell.isascii() else cell.translate(_ASCII_FORMS)).strip()


def _without_accounting_signs(cell: str, mark: DecimalMark) -> str:
    """Remove currency signs, and rewrite negative numbers such as (1.5) and 1.5- as -1.5."""
    text = _in_ascii(cell)
    if text.startswith("(") and text.endswith(")") and len(text) > 3:
        text = "-" + text[1:-1]  # as accountants write a negative number
    elif (
        text.endswith("-") and mark in text
    ):  # as accounting programs write it; a bare 2- may be a grade
        text = "-" + text[:-1]
    return _CURRENCY.sub(r"\1", text).replace(" %", "%")


def typed_number(cell: Cell) -> float | None:
    """The number in a single cell whose decimal mark is unknown, or None if it holds none.

    A decimal point is tried first, then a decimal comma.
    """
    number = parse_number(cell, ".")
    return parse_number(cell, ",") if number is None else number


def looks_like_number(cell: Cell) -> bool:
    return typed_number(cell) is not None


def evident_mark(cells: Iterable[Cell]) -> DecimalMark | None:
    """The decimal mark that most of the unambiguous cells use, or None if there are none.

    1,5 and 1.234,5 can only have a decimal comma, but 1,234 is ambiguous.
    """
    votes: Counter[DecimalMark] = Counter()
    for cell in cells:
        if isinstance(cell, str) and not cell.isdigit():
            by_point, by_comma = parse_number(cell, "."), parse_number(cell, ",")
            if (by_point is None) != (by_comma is None):
                votes["." if by_comma is None else ","] += 1
                if abs(votes["."] - votes[","]) >= 5:
                    break
    return votes.most_common(1)[0][0] if votes else None


def read_column(
    name: str, cells: Cells, usual_mark: DecimalMark | None, kind: Kind | None = None
) -> Column:
    """Parse cells into a column of numbers, categories or dates.

    The kind is guessed from the cells unless `kind` is given. `usual_mark` is the decimal mark of
    the rest of the file, which is used if the column's own cells are ambiguous.
    """
    cells = cells if isinstance(cells, np.ndarray) else list(cells)
    if kind != "category" and (values := _plain_numbers(cells, usual_mark)) is not None:
        return Column(name=name, values=values)
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    if kind == "category" or (kind is None and _is_clearly_text(cells)):
        return _text_column(name, cells, kind)

    bare, unit = _without_shared_unit(cells)
    values = _numbers(bare, _column_mark(name, bare, usual_mark))
    numbers = values[~np.isnan(values)]
    others = Counter(compress(bare, np.isnan(values).tolist()))
    n_words = sum(count for cell, count in others.items() if not is_missing(cell))
    # A few words among numbers are typos. But among few distinct numbers, as in 0, 1, 2, 3+, many
    # words mean that the numbers are classes too.
    are_typos = n_words <= max(1, 0.05 * len(cells)) or np.unique(numbers).size > 10
    are_typos = (are_typos or (numbers % 1).any()) and numbers.size > n_words
    only_signs = not numbers.size and any(plain(cell_text(cell)) not in MISSING for cell in others)
    if kind is None and ((n_words and not are_typos) or only_signs):
        return _text_column(name, cells)
    return Column(name=name, unit=unit, values=values)


def with_unit(column: Column, unit: str, cells: Cells) -> Column:
    """The column with the unit from the header, unless its cells already gave it a unit.

    A unit of % is dropped if the cells have percent signs, since 12% has been read as 0.12.
    """
    if unit == "%" and any(cell_text(cell).endswith(("%", "％")) for cell in cells[:SAMPLE_CELLS]):
        return column
    return column.but(unit=unit) if unit and not column.unit else column


def unusable_rows(column: Column, cells: Cells) -> list[int]:
    """The rows whose cell holds something, but nothing that could be read as a number."""
    rows = [] if column.is_text else np.flatnonzero(column.missing).tolist()
    words = {cell for cell in {cells[row] for row in rows} if not is_missing(cell)}
    return [row for row in rows if cells[row] in words] if words else []


def _evenly_spaced(cells: Sequence[Cell]) -> Sequence[Cell]:
    """A few cells, evenly spaced along the column."""
    return cells[:: max(len(cells) // SAMPLE_CELLS, 1)]


def _is_clearly_text(cells: Sequence[Cell]) -> bool:
    """Whether the first cell and most others start with a letter.

    This quick test saves trying to parse each cell as a number.
    """

    def is_word(cell: Cell) -> bool:
        return isinstance(cell, str) and cell[:1].isalpha() and cell.lower() not in MISSING_NUMBER

    return any(map(is_word, cells[:1])) and sum(map(is_word, cells)) > len(cells) / 2


def _without_shared_unit(cells: Sequence[Cell]) -> tuple[Sequence[Cell], str]:
    """The cells without their common unit, and the unit: 12.5 mm becomes 12.5 and mm.

    The cells are left as they are unless most of them have a unit, and always the same one.
    """
    if not any(_WITH_UNIT.fullmatch(cell_text(cell)) for cell in _evenly_spaced(cells)):
        return cells, ""
    bare: dict[Cell, str] = {}
    units = set()
    for cell in dict.fromkeys(cells):
        if found := isinstance(cell, str) and _WITH_UNIT.fullmatch(cell.strip()):
            bare[cell] = found["number"]
            units.add(found["unit"])
            if len(units) > 1:
                return cells, ""
    # A rare suffix among plain numbers, as in 3k among 2500 and 4000, may not be their unit.
    is_usual = sum(cell in bare for cell in cells) > len(cells) / 2
    if not is_usual or len(bare) < 2:
        return cells, ""
    return [bare.get(cell, cell) for cell in cells], units.pop()


def _plain_numbers(cells: Cells, mark: DecimalMark | None) -> np.ndarray | None:
    """The values of a column in which each cell is empty or a number as Python writes it.

    This is the fast path. It returns None for any other column.
    """
    if not isinstance(cells, np.ndarray):
        types = set(map(type, cells))
        text = "\0".join(cells if types == {str} else (c for c in cells if isinstance(c, str)))  # type: ignore[arg-type]
        # Python would read True as 1, the label 1_2 as 12, and a German 1.250 as 1.25.
        if bool in types or "_" in text or (mark == "," and "." in text):
            return None
        if "" in cells:
            cells = [math.nan if cell == "" else cell for cell in cells]
    try:
        values = np.array(cells, float)
    except (ValueError, TypeError, OverflowError):
        return None
    return None if np.isinf(values).any() else values


def _column_mark(name: str, cells: Sequence[Cell], usual: DecimalMark | None) -> DecimalMark:
    """The decimal mark of a column: from its own cells, or else the `usual` mark of the file."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("," in cell or "." in cell))
    mark = evident_mark(dict.fromkeys(islice(marked, MARK_SAMPLE_CELLS))) or usual
    for cell in () if mark else dict.fromkeys(cells):
        if isinstance(cell, str) and "," in cell and looks_like_number(cell):
            message = _(
                "In column {name}, the comma in {cell} could mark decimals or thousands; "
                "say which is the decimal mark (--decimal)."
            )
            raise AmbiguousTableError(message.format(name=name, cell=cell.strip()))
    return mark or "."


def _numbers(cells: Sequence[Cell], mark: DecimalMark) -> np.ndarray:
    """Parse each cell as a number, with NaN where it holds none.

    The cells that need no tidying are converted together, for speed.
    """
    texts = [cell if isinstance(cell, str) else "" for cell in cells]
    texts = list(map(str.strip if all(map(str.isascii, texts)) else _in_ascii, texts))
    is_regular = list(map(bool, map(_NUMBER[mark].fullmatch, texts)))
    regular = _as_python("\n".join(compress(texts, is_regular)), mark)
    rest = list(compress(cells, map(operator.not_, is_regular)))
    parsed = {cell: parse_number(cell, mark) for cell in set(rest)}
    # A cell that only makes sense with the other mark, such as 2,5 typed among 1.5 and 3.5.
    other: DecimalMark = "." if mark == "," else ","
    parsed |= {cell: parse_number(cell, other) for cell in parsed if parsed[cell] is None}
    values, where = np.empty(len(cells)), np.array(is_regular, bool)
    values[where] = np.array(regular.split(), float)
    values[~where] = np.array([parsed[cell] for cell in rest], float)  # None becomes NaN
    return np.where(np.isinf(values), np.nan, values)


def _text_column(name: str, cells: Sequence[Cell], kind: Kind | None = None) -> Column:
    """A column of categories or dates.

    Spellings that differ only in case, spaces or a full stop are one category, which is labelled
    with the commonest spelling.
    """
    spellings = [cell for cell, _count in Counter(cells).most_common()]
    texts = list(map(cell_text, spellings))
    keys = list(map(plain, texts))
    labels = dict(zip(reversed(keys), reversed(texts), strict=True))
    ordered = sorted(labels.keys() - MISSING)
    codes = {key: code for code, key in enumerate(ordered)}
    by_spelling = dict(zip(spellings, map(codes.get, keys), strict=True))
    are_dates = [bool(_DATE.fullmatch(str(key))) for key in _evenly_spaced(ordered)]
    return Column(
        name=name,
        kind=kind or ("date" if sum(are_dates) > len(are_dates) / 2 else "category"),
        labels=tuple(map(labels.__getitem__, ordered)),
        values=np.array(list(map(by_spelling.get, cells)), float),  # None becomes NaN
    )
