"""Parses the cells of one column into numbers, categories or dates."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from annsim.data.cells import (
    MISSING,
    MISSING_NUMBER,
    AmbiguousTableError,
    Cell,
    Cells,
    DecimalMark,
    Kind,
    cell_text,
    is_missing,
    is_missing_label,
    limit_in,
    parse_numbers,
)
from annsim.data.column import Column, plain
from annsim.data.dates import are_dates
from annsim.data.percentages import are_rest_in_percent, shifted, signed_rows
from annsim.data.spellings import Merging, alike_spellings, categories_among
from annsim.data.units import mixed_units, name_and_unit, same_unit, without_unit
from annsim.i18n import _


@dataclass(frozen=True)
class ParsedColumn:
    """A column, with whatever had to be guessed in parsing it."""

    column: Column
    word_rows: Sequence[int] = ()  # words among numbers, which became missing
    limit_rows: Sequence[int] = ()  # cells such as <0.01, which became their limit
    # Cells such as 1.250 that were read with another decimal mark than the rest of the file's.
    other_mark_rows: Sequence[int] = ()
    percent_rows: Sequence[int] = ()  # cells with a percent sign, among numbers without one
    converted_rows: Sequence[int] = ()  # cells in another unit than the column's
    is_plain: bool = False  # whether every cell is empty, or a number as Python writes it
    merged: Sequence[Sequence[str]] = ()  # spellings that became one category, its label first
    kept_apart: Sequence[Sequence[str]] = ()  # labels that differ only in letter case


def read_column(
    name: str, cells: Cells, usual_mark: DecimalMark | None, kind: Kind | None = None
) -> Column:
    """The column that `parse_column` finds."""
    return parse_column(name, cells, usual_mark, kind).column


def parse_column(
    name: str,
    cells: Cells,
    usual_mark: DecimalMark | None,
    kind: Kind | None = None,
    merging: Merging = "words",
    unit: str = "",
) -> ParsedColumn:
    """Parse cells into a column of numbers, categories or dates.

    The kind is guessed from the cells unless `kind` is given. `usual_mark` is the decimal mark of
    the rest of the file. `unit` is one that is known to be the numbers', and so may follow any.
    """
    cells = cells if isinstance(cells, np.ndarray) else list(cells)
    if kind != "category" and (values := _plain_numbers(cells, usual_mark)) is not None:
        return ParsedColumn(Column(name=name, values=values), is_plain=True)
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    if kind == "category" or (kind is None and _is_clearly_text(cells)):
        return _text_column(name, cells, kind, merging)
    if mixed := mixed_units(cells, unit):
        parsed, unit = _number_column(name, mixed.bare, usual_mark), mixed.unit
        values = shifted(parsed.column.values * mixed.factors, 0)  # without the rounding errors
        rows = [row for row, factor in enumerate(mixed.factors) if factor != 1]
        parsed = replace(parsed, column=parsed.column.but(values=values), converted_rows=rows)
    else:
        bare, unit = without_unit(cells, unit)
        parsed = _number_column(name, bare, usual_mark)
    if kind is None and not _is_numeric(parsed, cells):
        return _text_column(name, cells, kind, merging)
    return replace(parsed, column=parsed.column.but(unit=unit)) if unit else parsed


def with_unit(parsed: ParsedColumn, unit: str, cells: Cells) -> ParsedColumn:
    """The column with the `unit` from the header, unless its cells already gave it a unit.

    Where only some cells have a percent sign, they are put on the scale of the others.
    """
    column = parsed.column
    if column.unit:
        return parsed
    if not unit and not column.is_text and same_unit(name_and_unit(column)[1], "%"):
        unit = "%"
    if signed := [] if parsed.is_plain else signed_rows(column, cells):
        in_percent = are_rest_in_percent(column.values, signed)
        parsed = replace(parsed, percent_rows=() if in_percent is None else signed)
        if in_percent:
            values = shifted(column.values[signed], 2).tolist()
            column, unit = column.with_cells(signed, values), "%"
        else:
            column, unit = column.but(is_fraction=True), "" if same_unit(unit, "%") else unit
    return replace(parsed, column=column.but(unit=unit) if unit else column)


def unusable_rows(column: Column, cells: Cells) -> list[int]:
    """The rows whose cell holds something, but nothing that could be read as a number."""
    rows = [] if column.is_text else np.flatnonzero(column.missing).tolist()
    words = {cell for cell in {cells[row] for row in rows} if not is_missing(cell)}
    return [row for row in rows if cells[row] in words] if words else []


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


def _is_clearly_text(cells: Sequence[Cell]) -> bool:
    """Whether the first cell and most others start with a letter.

    This quick test saves trying to parse each cell as a number.
    """

    def is_word(cell: Cell) -> bool:
        return isinstance(cell, str) and cell[:1].isalpha() and cell.lower() not in MISSING_NUMBER

    return any(map(is_word, cells[:1])) and sum(map(is_word, cells)) > len(cells) / 2


def _is_numeric(parsed: ParsedColumn, cells: Sequence[Cell]) -> bool:
    """Whether cells that were parsed as numbers really are numbers, and not categories."""
    values = np.delete(parsed.column.values, list(parsed.limit_rows))
    numbers, n_words = values[~np.isnan(values)], len(parsed.word_rows)
    if not numbers.size:
        return all(is_missing_label(cell_text(cell)) for cell in set(cells))
    # A few words among numbers are typos. But among few distinct numbers, as in 0, 1, 2, 3+, many
    # words mean that the numbers are classes too.
    are_few = n_words <= max(1, 0.05 * len(cells))
    are_typos = are_few or (numbers % 1).any() or np.unique(numbers).size > 10
    return bool(are_typos) and numbers.size + len(parsed.limit_rows) > n_words


def _number_column(name: str, cells: Sequence[Cell], usual: DecimalMark | None) -> ParsedColumn:
    """A column of numbers, in which a limit such as <0.01 is its number and a word is missing."""
    values, other_mark_rows = _by_one_mark(name, cells, usual)
    unread = np.flatnonzero(np.isnan(values)).tolist()
    limits = {cell: limit for cell in {cells[row] for row in unread} if (limit := limit_in(cell))}
    if limits:
        bare = [limits.get(cell, cell) for cell in cells]
        values, other_mark_rows = _by_one_mark(name, bare, usual)
    column = Column(name=name, values=values)
    limit_rows = [row for row in unread if cells[row] in limits]
    return ParsedColumn(column, unusable_rows(column, cells), limit_rows, other_mark_rows)


def _by_one_mark(
    name: str, cells: Sequence[Cell], usual: DecimalMark | None
) -> tuple[np.ndarray, list[int]]:
    """The numbers in some cells, and the rows whose reading went against the `usual` mark.

    A cell that makes sense with only one decimal mark, such as 2,5 or 1.204.500, is read with that
    one. All the ambiguous cells, such as 1.250, are read with one mark, or else refused.
    """
    mark: DecimalMark = usual or "."
    other: DecimalMark = "." if mark == "," else ","
    values = parse_numbers(cells, mark)
    unread = list(compress(cells, np.isnan(values).tolist()))
    is_stray = ~np.isnan(parse_numbers(unread, other))
    if not is_stray.any() and (usual or not any("," in c for c in cells if isinstance(c, str))):
        return values, []

    others = parse_numbers(cells, other)
    ambiguous = np.flatnonzero(abs(values - others) > 0).tolist()
    is_proven = (np.isnan(others) & ~np.isnan(values)).any()  # by a cell that only fits `mark`
    strays = [cell_text(cell) for cell in compress(unread, is_stray.tolist())]
    # A stray such as 2,5 may be a slip. One that groups thousands, as 1.204.500 does, is none.
    is_outvoted = len(strays) >= len(ambiguous) or any(mark in stray for stray in strays)
    if not ambiguous or (strays and not is_proven and is_outvoted):
        return np.where(np.isnan(others), values, others), ambiguous if usual else []
    for sign in ".,":
        doubtful = next((t for row in ambiguous if sign in (t := cell_text(cells[row]))), "")
        stray = next((each for each in strays if sign in each), "")
        if doubtful and (stray or not (sign == "." or usual or is_proven)):
            raise _ambiguous_mark_error(name, doubtful, stray)
    return np.where(np.isnan(values), others, values), []


def _ambiguous_mark_error(name: str, cell: str, stray: str) -> AmbiguousTableError:
    if stray:
        message = _(
            "In column {name}, {cell} could have decimals or thousands, since {stray} is written "
            "unlike the other numbers; write them all in one way."
        )
    else:
        message = _(
            "In column {name}, the comma in {cell} could mark decimals or thousands; "
            "say which is the decimal mark (--decimal)."
        )
    return AmbiguousTableError(message.format(name=name, cell=cell, stray=stray))


def _text_column(
    name: str, cells: Sequence[Cell], kind: Kind | None, merging: Merging
) -> ParsedColumn:
    """A column of categories or dates. A category is labelled with its commonest spelling."""
    texts = {cell: cell_text(cell) for cell, _count in Counter(cells).most_common()}
    forms = {text: plain(text) for text in texts.values()}
    for text in [text for text in forms if forms[text] in MISSING and is_missing_label(text)]:
        del forms[text]
    alike = [categories_among(each, merging) for each in alike_spellings(forms)]
    merged = [spellings for each in alike for spellings in each if len(spellings) > 1]
    label_of = {text: label for label, *others in merged for text in others}
    labels = tuple(sorted(sorted(t for t in forms if t not in label_of), key=forms.__getitem__))
    codes = {label: code for code, label in enumerate(labels)}
    by_cell = {cell: codes.get(label_of.get(text, text)) for cell, text in texts.items()}
    column = Column(
        name=name,
        kind=kind or ("date" if are_dates(name, labels) else "category"),
        labels=labels,
        values=np.array(list(map(by_cell.get, cells)), float),  # None becomes NaN
    )
    if merging != "words":  # the user has chosen
        return ParsedColumn(column)
    kept_apart = [[spellings[0] for spellings in each] for each in alike if len(each) > 1]
    return ParsedColumn(column, merged=merged, kept_apart=kept_apart)
