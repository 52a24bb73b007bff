"""Steps as they are written on the command line and in Python, such as "age=log"."""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from annsim.data.cells import typed_number
from annsim.data.column import number_text
from annsim.data.steps.apply import derivation, exclusion_where, with_declined, with_step
from annsim.data.steps.kinds import (
    Correction,
    Derivation,
    Differences,
    ExcludedRows,
    ExcludedWhere,
    MissingCode,
    Season,
    ShapingKind,
    Step,
    Transformation,
)
from annsim.data.table import Table
from annsim.data.typed_cells import table_with
from annsim.errors import InputError
from annsim.i18n import _
from annsim.limits import MAX_PERIOD

# "NAME=VALUE", or a list of those, or a dictionary.
Assignments = str | float | Sequence[str] | Mapping[str, Any]
Exclusions = str | int | Iterable[str | int]
TIMES = "xX×*"  # before the period of a multiplicative season
_ROWS = re.compile(r"(\d{1,9})(?:\s*[-–:]\s*(\d{1,9}))?")


def with_typed_steps(
    table: Table,
    correct: Assignments = (),
    missing: Assignments = (),
    derive: Assignments = (),
    exclude: Exclusions = (),
    transform: Assignments = (),
) -> Table:
    """The table with the steps that these options describe. See `annsim.fit` for their forms."""
    for place, cell in _pairs(correct):
        table = _with_correction(table, place, cell)
    for name, code in _pairs(missing):
        table = _with_missing_code(table, name, code)
    for name, formula in _pairs(derive):
        table = with_step(table, derivation(table, name, formula))
    items = [exclude] if isinstance(exclude, str | Integral) else list(exclude)  # type: ignore[arg-type]
    picked: set[int] = set()
    for text in map(str, items):
        if rows := _parse_rows(text, table.n_rows):
            picked.update(rows)
        else:
            table = with_step(table, exclusion_where(table, text))
    if picked:
        table = with_step(table, ExcludedRows(rows=tuple(sorted(picked))))
    for name, function in _pairs(transform):
        if _is_none(table, name, function):
            table = _declining(table, "transformation")
            continue
        name, function = (name, function) if name else (function, "log")
        table = table.with_columns([table.column(name).as_number()])
        table = with_step(table, Transformation.checked(column=name, function=function))
    return table


def with_series_steps(
    table: Table, season: Assignments, differences: bool | str | Sequence[str] | None
) -> Table:
    """A sequence with seasons, such as "sales=12" or "sales=x12", and the changes in some columns.

    A bare period, and True for `differences`, apply to every target. False, or the word "none",
    keeps the automatic fit from adding such a step.
    """
    targets = [column.name for column in table.targets]
    for name, text in _pairs(season):
        if _is_none(table, name, text):
            table = _declining(table, "season")
            continue
        period = typed_number(text.lstrip(TIMES))
        if period is None or not 2 <= period <= MAX_PERIOD:
            message = _(
                "Give a season as its number of steps, from 2 to {limit:,}, such as 12; as x12 "
                "if it grows with the series; or as none."
            )
            raise InputError(message.format(limit=MAX_PERIOD))
        for each in [name] if name else targets:
            step = Season(column=each, period=period, is_multiplicative=text[0] in TIMES)
            table = with_step(table, step)
    if isinstance(differences, bool):
        differences = targets if differences else "none"
    for name in map(str, [differences] if isinstance(differences, str) else differences or ()):
        if _is_none(table, "", name):
            table = _declining(table, "differences")
        else:
            table = with_step(table, Differences(column=name))
    return table


def _is_none(table: Table, name: str, text: str) -> bool:
    """Whether an option's value is the word none, and no column's name. `name` must be one."""
    table.named([name] if name else [])
    return text.lower() == "none" and (bool(name) or text not in table.spellings)


def _declining(table: Table, kind: ShapingKind) -> Table:
    return with_declined(table, [*table.declined, kind])


def as_options(step: Step) -> list[tuple[str, str]]:
    """The options, each with its value, that give a step."""
    match step:
        case Correction():
            texts = (number_text(c) if isinstance(c, float) else c or "" for c in step.cells)
            cells = zip(step.rows, texts, strict=True)
            return [("correct", f"{row + 1}:{step.column}={text}") for row, text in cells]
        case MissingCode():
            return [("missing", f"{step.column}={number_text(step.code)}")]
        case Derivation():
            return [("derive", f"{step.name}={step.formula}")]
        case Transformation():
            return [("transform", f"{step.column}={step.function}")]
        case Season():
            kind = "x" if step.is_multiplicative else ""
            return [("season", f"{step.column}={kind}{number_text(step.period)}")]
        case Differences():
            return [("differences", step.column)]
        case ExcludedWhere():
            return [("exclude", step.condition)]
        case ExcludedRows():
            return [("exclude", ",".join(str(row + 1) for row in step.rows))]


def _pairs(given: Assignments) -> list[tuple[str, str]]:
    """Each name with its value. Without an equals sign, the name is empty."""
    if isinstance(given, Mapping):
        return [(str(name), "" if value is None else str(value)) for name, value in given.items()]
    texts = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    parts = (str(text).rpartition("=") for text in texts)
    return [(name.strip(), value.strip()) for name, _equals, value in parts]


def _with_correction(table: Table, place: str, cell: str) -> Table:
    row, _colon, name = place.partition(":")
    if not (_ROWS.fullmatch(row.strip()) and row.strip().isdecimal() and name):
        raise InputError(_("Write a correction as ROW:COLUMN=VALUE, such as 22:age=28."))
    at = [column.name for column in table.columns].index(table.column(name.strip()).name)
    (index,), column = _parse_rows(row, table.n_rows), table.columns[at]
    changed = table_with(table, [index], {at: [cell]})
    if column.is_text or changed.columns[at].values[index] != column.values[index]:
        return changed
    # The cell's own value: the step vouches for it, so that it is never taken as unfinished.
    value = float(column.values[index])
    return with_step(table, Correction(column=column.name, rows=(index,), cells=(value,)))


def _with_missing_code(table: Table, name: str, text: str) -> Table:
    """With no `name`, the code is missing in every column of numbers that holds it."""
    if (code := typed_number(text)) is None:
        raise InputError(_("Write a missing code as COLUMN=NUMBER, such as ozone=-999."))
    holding = [c for c in table.columns if c.holds_numbers and code in c.as_number().values]
    if not (name or holding):
        raise InputError(_("No column holds {code}.").format(code=text))
    for column in table.named([name]) if name else holding:
        table = with_step(table, MissingCode(column=column.name, code=code))
    return table


def _parse_rows(text: str, n_rows: int) -> list[int]:
    """The indices of the rows in a text such as 14,20-22, or [] if it is no such list."""
    found = [_ROWS.fullmatch(part.strip()) for part in re.split("[,，、]", text)]
    rows: list[int] = []
    for part in filter(None, found if all(found) else []):
        first, last = sorted([int(part[1]), int(part[2] or part[1])])
        if first < 1 or last > n_rows:
            raise InputError(_("The data has no row {row}.").format(row=last if first else 0))
        rows += range(first - 1, last)
    return rows
