"""From the cells of one column, as people type them, to numbers or categories."""

import datetime
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal

import numpy as np

from annsim.data.table import Column, number_text, plain
from annsim.errors import InputError
from annsim.i18n import _, ngettext

Cell = str | float | bool | datetime.date | datetime.time | datetime.timedelta | None
DecimalMark = Literal[".", ","]

MISSING = {"", "?", "na", "n/a", "n.a", "nan", "null", "<na>", "nat", "缺失"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
# These mean "missing" among numbers, but can be real classes among words.
MISSING_NUMBER = MISSING | {"-", "--", "—", "–", "/", ".", "none", "无"}

_DATE = re.compile(
    r"(\d{4}[-/.年]\d{1,2}([-/.月]\d{1,2}日?|月)|\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d\d)"
    r"|\d{1,2}[- ][a-z]{3,9}\.?[- ]\d{2,4}|[a-z]{3,9}\.? \d{1,2},? \d{4})([ t]\d{1,2}:\d\d.*)?"
    r"|\d{1,2}:\d\d(:\d\d(\.\d+)?)?( [ap]m)?"
)
_WITH_UNIT = re.compile(
    r"(?P<number>[-+−]?[\d.,]*\d)\s?(?P<unit>(?:[^\W\d]|[°℃])[^\d\s]{0,8}[23]?)"
)
_CURRENCY = re.compile(r"^([+-]?)[$€£¥] ?| ?[$€£¥元]$")


def _number_pattern(point: str, grouping: str) -> re.Pattern[str]:
    whole = rf"([1-9]\d{{0,2}}([{grouping}]\d{{3}})+|\d+)"
    return re.compile(rf"[+-]?({whole}([{point}]\d*)?|[{point}]\d+)(e[+-]?\d{{1,4}})?", re.ASCII)


_NUMBER = {".": _number_pattern(".", ", '’"), ",": _number_pattern(",", ". '’")}


def cell_text(cell: Cell) -> str:
    if cell is None:
        return ""
    return number_text(cell) if isinstance(cell, float) else str(cell).replace("\0", "").strip()


def is_missing(cell: Cell) -> bool:
    return plain(cell_text(cell)) in MISSING_NUMBER


def parse_number(cell: Cell, mark: DecimalMark) -> float | None:
    """The number in a cell, or None if it holds none when `mark` is the decimal mark."""
    if not isinstance(cell, str):
        is_number = isinstance(cell, int | float) and not isinstance(cell, bool)
        return float(cell) if is_number and math.isfinite(cell) else None  # type: ignore[arg-type]
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-").replace("–", "-")
    if text.startswith("(") and text.endswith(")") and len(text) > 3:
        text = "-" + text[1:-1]  # as accountants write a negative number
    elif text.endswith("-") and mark in text:  # as their programs do; a bare 2- may be a grade
        text = "-" + text[:-1]
    is_percent = text.endswith("%")
    text = _CURRENCY.sub(r"\1", text.removesuffix("%").rstrip())
    if not _NUMBER[mark].fullmatch(text):
        return None
    digits = re.sub("[, '’]" if mark == "." else "[. '’]", "", text).replace(",", ".")
    number = float(Decimal(digits).scaleb(-2) if is_percent else digits)
    return number if math.isfinite(number) else None


def looks_like_number(cell: Cell) -> bool:
    return parse_number(cell, ".") is not None or parse_number(cell, ",") is not None


def evident_mark(cells: Iterable[Cell]) -> DecimalMark | None:
    """The decimal mark that some cells prove: 1,5 and 1.234,5 do, but 1,234 does not."""
    votes: Counter[DecimalMark] = Counter()
    for cell in cells:
        if isinstance(cell, str) and not cell.isdigit():
            by_point, by_comma = parse_number(cell, "."), parse_number(cell, ",")
            if (by_point is None) != (by_comma is None):
                votes["." if by_comma is None else ","] += 1
    return votes.most_common(1)[0][0] if votes else None


def read_column(
    name: str, cells: Sequence[Cell], usual_mark: DecimalMark | None
) -> tuple[Column, str]:
    """A column, and a note on any cells that could not be used.

    `usual_mark` is the decimal mark of the rest of the file, for a column that proves none.
    """
    if usual_mark != "," and (values := _plain_numbers(cells)) is not None:
        return Column(name=name, values=values), ""

    cells = _without_shared_unit(cells)
    counts = Counter(cell for cell in cells if not _is_nan(cell))
    numbers = _parse_distinct(name, list(counts), usual_mark)
    words = [cell for cell in counts if cell not in numbers and not is_missing(cell)]
    n_words = sum(counts[word] for word in words)
    n_numbers = sum(counts[cell] for cell in numbers)
    # A few words among numbers are slips. But among few distinct numbers, as in 0, 1, 2, 3+, many
    # words mean that the numbers are classes too.
    is_numeric = n_numbers > n_words and (n_words <= max(1, 0.05 * len(cells)) or len(numbers) > 10)
    only_signs = not numbers and any(plain(cell_text(cell)) not in MISSING for cell in counts)
    if (words and not is_numeric) or only_signs:
        return _text_column(name, cells, counts), ""

    column = Column(name=name, values=np.array([numbers.get(cell, np.nan) for cell in cells]))
    if not words:
        return column, ""
    note = ngettext(
        "Column {name}: “{word}” in row {row} is not a number, and counts as missing.",
        "Column {name}: {count} cells are not numbers, and count as missing; "
        "the first is “{word}” in row {row}.",
        n_words,
    )
    row = cells.index(words[0]) + 1
    return column, note.format(name=name, count=n_words, word=cell_text(words[0])[:40], row=row)


def _without_shared_unit(cells: Sequence[Cell]) -> Sequence[Cell]:
    """12.5 mm as 12.5, if no cell of the column names any other unit."""
    bare: dict[Cell, str] = {}
    units = set()
    for cell in dict.fromkeys(cells):
        if found := isinstance(cell, str) and _WITH_UNIT.fullmatch(cell.strip()):
            bare[cell] = found["number"]
            units.add(found["unit"])
            if len(units) > 1:
                return cells
    # One such cell among plain numbers, as 3k among 2500 and 4000, may not be in their unit.
    is_usual = sum(cell in bare for cell in cells) > len(cells) / 2
    return [bare.get(cell, cell) for cell in cells] if is_usual and len(bare) > 1 else cells


def _is_nan(cell: Cell) -> bool:
    return isinstance(cell, float) and math.isnan(cell)


def _plain_numbers(cells: Sequence[Cell]) -> np.ndarray | None:
    """The quick way, for a column in which every cell is a number as Python writes them."""
    try:
        values = np.array(cells, float)
    except (ValueError, TypeError):
        return None
    # Python also reads True as 1, and the label 1_2 as 12.
    is_odd = any(isinstance(cell, bool) or "_" in str(cell) for cell in cells[:100])
    return None if is_odd or np.isinf(values).any() else values


def _parse_distinct(
    name: str, distinct: list[Cell], usual_mark: DecimalMark | None
) -> dict[Cell, float]:
    mark = evident_mark(distinct[:2000]) or usual_mark
    if mark is None:
        for cell in distinct:
            if isinstance(cell, str) and "," in cell and looks_like_number(cell):
                message = _(
                    "In column {name}, the comma in {cell} could mark decimals or thousands; "
                    "say which is the decimal mark (--decimal)."
                )
                raise InputError(message.format(name=name, cell=cell.strip()))
    parsed = {cell: parse_number(cell, mark or ".") for cell in distinct}
    # A cell that only makes sense with the other mark, such as 2,5 typed among 1.5 and 3.5.
    other: DecimalMark = "." if mark == "," else ","
    parsed |= {cell: parse_number(cell, other) for cell in distinct if parsed[cell] is None}
    return {cell: number for cell, number in parsed.items() if number is not None}


def _text_column(name: str, cells: Sequence[Cell], counts: Counter[Cell]) -> Column:
    """Spellings that differ only in case, spaces or a full stop are one: the commonest."""
    keys = {cell: plain(cell_text(cell)) for cell in counts}
    labels: dict[str, str] = {}
    for cell, _count in counts.most_common():
        if keys[cell] not in MISSING:
            labels.setdefault(keys[cell], cell_text(cell))
    codes = {key: code for code, key in enumerate(sorted(labels))}
    values = [codes.get(keys.get(cell, ""), np.nan) for cell in cells]
    n_dates = sum(bool(_DATE.fullmatch(key)) for key in labels)
    return Column(
        name=name,
        kind="date" if n_dates > len(labels) / 2 else "category",
        labels=tuple(labels[key] for key in codes),
        values=np.array(values, float),
    )
