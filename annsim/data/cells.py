"""Parses cells as people type them: numbers in any notation, limits, and signs for "missing"."""

import datetime
import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Literal

import numpy as np

from annsim.data.column import number_text, plain
from annsim.errors import InputError

Cell = str | float | bool | datetime.date | datetime.time | datetime.timedelta | None
Cells = Sequence[Cell] | np.ndarray
DecimalMark = Literal[".", ","]
Kind = Literal["number", "category"]
SAMPLE_CELLS = 20


class AmbiguousTableError(InputError):
    """An error in reading a table that another sheet, header, separator or the like might fix."""


MISSING = {"", "?", "na", "n/a", "n.a", "nan", "null", "<na>", "nat", "缺失"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
# These mean "missing" among numbers, but can be real classes among words.
MISSING_NUMBER = MISSING | {"-", "--", "—", "–", "/", ".", "none", "无"}

_LIMIT = re.compile(r"(?:[<>]=?|[≤≥≦≧⩽⩾]) ?(.+)")
_CURRENCY = re.compile(r"^([+-]?)[$€£¥] ?| ?[$€£¥元]$")
# Papers put letters or stars after it, for the groups that differ significantly.
_UNCERTAINTY = re.compile(r" ?(?:±|\+/-) ?[\d.,]+(?: ?[a-fA-F]{1,6}|\*{1,3})?(?=%?$)")
_POWER_OF_TEN = re.compile(r" ?[×xX*·] ?10(?:\^\(?([+-]?\d+)\)?|([⁺⁻]?[⁰¹²³⁴-⁹]+))$")
_SUPERSCRIPTS = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")


def _number_pattern(point: str, grouping: str) -> re.Pattern[str]:
    """A pattern for numbers with the decimal mark `point` and any `grouping` of thousands."""
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|\d+)"
    digits = rf"[+-]?(?:{whole}(?:[{point}]\d*)?|[{point}]\d+)"
    # Fortran writes an exponent with D.
    return re.compile(rf"{digits}(?:[eE][+-]?\d{{1,4}}|[dD][+-]\d\d|%)?", re.ASCII)


_NUMBER = {".": _number_pattern(".", ", '’"), ",": _number_pattern(",", ". '’")}
# Full-width forms, dashes and spaces. Unicode's own normalisation would also turn 10³ into 103.
_ASCII_FORMS = {code + 0xFEE0: chr(code) for code in range(ord("!"), ord("~") + 1)}
_ASCII_FORMS |= {ord("–"): "-", ord("￥"): "¥", ord("。"): "."}  # a Chinese keyboard's point is 。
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


def is_missing_label(text: str) -> bool:
    """Whether a text among words is a sign for a missing cell. NA is, but Na and Nan are names."""
    return plain(text) in MISSING and text not in ("Na", "Nan", "Nat")


def evenly_spaced(cells: Sequence[Cell]) -> Sequence[Cell]:
    """A few cells, evenly spaced along the column."""
    return cells[:: max(len(cells) // SAMPLE_CELLS, 1)]


def parse_number(cell: Cell, mark: DecimalMark) -> float | None:
    """The number in a cell, or None if it holds none when `mark` is the decimal mark."""
    if not isinstance(cell, str):
        is_number = isinstance(cell, int | float) and not isinstance(cell, bool)
        return float(cell) if is_number and math.isfinite(cell) else None  # type: ignore[arg-type]
    if not cell or cell[0].isalpha():
        return None
    text = cell if _NUMBER[mark].fullmatch(cell) else _in_plain_notation(cell, mark)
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


def _in_plain_notation(cell: str, mark: DecimalMark) -> str:
    """Rewrite (1.5) and 1.5- as -1.5, 2×10³ as 2e3, and $1.5 and 1.5 ± 0.2 as 1.5."""
    text = _UNCERTAINTY.sub("", _in_ascii(cell))
    if power := _POWER_OF_TEN.search(text):
        text = f"{text[: power.start()]}e{power[1] or power[2].translate(_SUPERSCRIPTS)}"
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


def limit_in(cell: Cell) -> str:
    """The text of the number in a cell such as <0.01 or ≥100, or "" for any other cell."""
    found = isinstance(cell, str) and _LIMIT.fullmatch(_in_ascii(cell))
    return found[1] if found and looks_like_number(found[1]) else ""


def parse_numbers(cells: Sequence[Cell], mark: DecimalMark) -> np.ndarray:
    """`parse_number` of each cell, with NaN where it holds none.

    The cells that need no tidying are converted together, for speed.
    """
    texts = [cell if isinstance(cell, str) else "" for cell in cells]
    texts = list(map(str.strip if all(map(str.isascii, texts)) else _in_ascii, texts))
    is_regular = list(map(bool, map(_NUMBER[mark].fullmatch, texts)))
    regular = _as_python("\n".join(compress(texts, is_regular)), mark)
    rest = list(compress(cells, map(operator.not_, is_regular)))
    parsed = {cell: parse_number(cell, mark) for cell in set(rest)}
    values, where = np.empty(len(cells)), np.array(is_regular, bool)
    values[where] = np.array(regular.split(), float)
    values[~where] = np.array([parsed[cell] for cell in rest], float)  # None becomes NaN
    return np.where(np.isinf(values), np.nan, values)
