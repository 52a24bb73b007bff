"""The checks for a mistyped cell, and for a code such as −999 that stands for a missing one."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.checks.tails import far_bounds, missing_code, unslipped
from annsim.data.column import Column, number_text
from annsim.data.steps.kinds import Correction, ExcludedRows, MissingCode, row_listing
from annsim.data.steps.transforms import TRANSFORMS
from annsim.data.table import Table
from annsim.formatting import signed_number
from annsim.i18n import _, ngettext, short_listing

MOST_CHECKS, MOST_NAMED, MOST_CHANGED = 5, 4, 10


class FarCells(NamedTuple):
    """The far cells of one column, and the range of its other cells."""

    column: Column
    rows: tuple[int, ...]
    low: float
    high: float
    series: str = ""  # the name of the series that they are judged within


def far_value_checks(table: Table) -> list[Check]:
    """The codes and far values in the columns that the model is given, or that those come from."""
    included = ~table.excluded
    needed = table.needed_for(column for column in table.columns if column.is_modelled)
    by_code: dict[float, list[Column]] = defaultdict(list)
    found: list[FarCells] = []
    every_series = _rows_by_series(table)
    for column in table.columns:
        if column.is_text or column.name not in needed:
            continue
        is_present = included & ~column.missing
        ordered = np.sort(column.values[is_present])
        if column.name not in table.derivations and (code := missing_code(ordered)) is not None:
            by_code[code].append(column)
            is_present &= column.values != code
            ordered = ordered[ordered != code]
        for name, rows in every_series:
            rows = rows[is_present[rows]]
            own = ordered if len(every_series) == 1 else np.sort(column.values[rows])
            if cells := _far_cells(column, rows, own):
                found.append(cells._replace(series=name))
    codes = [_code_check(code, columns, included) for code, columns in by_code.items()]
    del codes[MOST_CHECKS:]
    return codes + _cell_checks(table, _without_echoes(table, found, codes))


def _rows_by_series(table: Table) -> list[tuple[str, np.ndarray]]:
    """The name and the rows of each stacked series, as each has a size of its own."""
    if not table.is_sequence or len((timeline := table.timeline).names) == 1:
        return [("", np.arange(table.n_rows))]
    series = timeline.series[timeline.slots]
    rows = np.split(np.argsort(series, kind="stable"), np.bincount(series).cumsum()[:-1])
    names = (name or str(number) for number, name in enumerate(timeline.names, 1))
    return list(zip(names, rows, strict=True))


def _far_cells(column: Column, rows: np.ndarray, ordered: np.ndarray) -> FarCells | None:
    if not ordered.size:
        return None
    low, high = far_bounds(ordered)
    if column.transform:  # a value that the transform brings in does no harm
        seen = TRANSFORMS[column.transform].forward(ordered)
        seen_low, seen_high = far_bounds(seen)
        low = min(low, ordered[seen.searchsorted(seen_low)])
        high = max(high, ordered[seen.searchsorted(seen_high, "right") - 1])
    if (low, high) == (ordered[0], ordered[-1]):
        return None
    rows = rows[(column.values[rows] < low) | (column.values[rows] > high)]
    return FarCells(column, tuple(rows.tolist()), float(low), float(high))


def _without_echoes(table: Table, found: list[FarCells], codes: list[Check]) -> list[FarCells]:
    """Leave out a derived column that is only far where a column behind it is."""
    if not table.derivations:
        return found
    named: dict[str, set[int]] = defaultdict(set)
    for cells in found:
        named[cells.column.name].update(cells.rows)
    for check in codes:
        named |= {name: named.get(name, set()) | set(check.rows) for name in check.columns}

    def is_echo(cells: FarCells) -> bool:
        behind = table.needed_for([cells.column]) - {cells.column.name}
        return any(named.get(name, set()).issuperset(cells.rows) for name in behind)

    return [cells for cells in found if not is_echo(cells)]


def _code_check(code: float, columns: list[Column], included: np.ndarray) -> Check:
    counts = sum((column.values == code) & included for column in columns)
    rows, names = np.flatnonzero(counts).tolist(), [column.name for column in columns]
    sentence = ngettext(
        "{names} has {code} in row {rows}, which looks like a code for a missing value.",
        "{count:,} cells of {names} hold {code}, which looks like a code for a missing value.",
        count := int(np.sum(counts)),
    )
    steps = tuple(MissingCode(column=name, code=code) for name in names)
    return Check(
        kind="far_value",
        title=_("{code} may mean “missing”").format(code=cell_number(code)),
        sentence=sentence.format(
            names=short_listing(names, MOST_NAMED),
            code=cell_number(code),
            count=count,
            rows=row_listing(rows),
        ),
        columns=tuple(names),
        rows=tuple(rows),
        remedies=(Remedy(label=_("Take as missing"), steps=steps),),
    )


def _cell_checks(table: Table, found: list[FarCells]) -> list[Check]:
    """A check for each column. Columns with the same far rows share one, as do any past the cap."""
    by_rows: dict[tuple[int, ...], list[FarCells]] = defaultdict(list)
    for cells in sorted(found, key=lambda each: each.column.role != "target"):
        by_rows[cells.rows].append(cells)
    shared = list(by_rows.values())
    if len(shared) > MOST_CHECKS:
        shared[MOST_CHECKS - 1 :] = [[c for each in shared[MOST_CHECKS - 1 :] for c in each]]
    return [_one_column(table, *each) if len(each) == 1 else _many(table, each) for each in shared]


def _one_column(table: Table, cells: FarCells) -> Check:
    column, rows = cells.column, cells.rows
    values = list(dict.fromkeys(column.values[list(rows)].tolist()))[: MOST_NAMED + 1]
    sentence = ngettext(
        "{name} is {values} in row {rows}, while the other rows have {low} to {high}.",
        "{name} is {values} in rows {rows}, while the other rows have {low} to {high}.",
        len(rows),
    ).format(
        name=column.name,
        values=short_listing(list(map(cell_number, values)), MOST_NAMED),
        rows=row_listing(rows),
        low=signed_number(cells.low),
        high=signed_number(cells.high),
    )
    if cells.series:
        sentence = _("{series}: {note}").format(series=cells.series, note=sentence)
    meant = [_meant(table, cells, row) for row in rows[:MOST_CHANGED]]
    return far_check(table, column, rows, sentence, [each for each in meant if each is not None])


def _meant(table: Table, cells: FarCells, row: int) -> float | None:
    """What a far cell was meant to be, if its repeats or a slipped decimal point show that."""
    column, value = cells.column, float(cells.column.values[row])
    repeats = np.setdiff1d(_repeats_of(table, row, column), cells.rows)
    others = column.values[repeats][~column.missing[repeats]]
    if others.size > 1 and others.min() == others.max():
        return float(others[0])
    if others.size:
        near = sorted([others.min() / 2, others.max() * 2])
        if (meant := unslipped(value, *near)) is not None:
            return meant
    meant = unslipped(value, cells.low, cells.high)
    # Among cells of two decimals, 8.68 is no slip for 0.868.
    most = max(map(_count_decimals, np.delete(column.values, cells.rows)[:100]))
    return meant if meant is not None and _count_decimals(meant) <= most else None


def _count_decimals(value: float) -> int:
    return len(np.format_float_positional(value, 12).partition(".")[2].rstrip("0"))


def _repeats_of(table: Table, row: int, column: Column) -> np.ndarray:
    """The rows that are in a row's group, or else have all its inputs but one column."""
    keys = [each for each in table.columns if each.role == "group"]
    keys = keys or [each for each in table.columns if each.role == "input" and each is not column]
    rows = np.flatnonzero(~table.excluded) if keys else np.zeros(0, int)
    for key in keys:
        if (rows := rows[key.values[rows] == key.values[row]]).size < 2:
            break
    return rows


def far_check(
    table: Table, column: Column, rows: tuple[int, ...], sentence: str, meant: list[float]
) -> Check:
    """The check for far cells of one column. `meant` has each right value, if all are evident."""
    remedies = [_excluding(rows)]
    if column.name not in table.derivations:
        remedies.append(Remedy(label=_("Take as missing"), steps=(_clearing(column, rows),)))
        if len(meant) == len(rows):
            values = short_listing([cell_number(each) for each in meant], MOST_NAMED)
            step = Correction(column=column.name, rows=rows, cells=tuple(meant))
            label = _("Change to {values}").format(values=values)
            remedies.insert(0, Remedy(label=label, steps=(step,)))
    title = _("A far value in row {row}") if len(rows) == 1 else _("Far values in {name}")
    return Check(
        kind="far_value",
        title=title.format(row=rows[0] + 1, name=column.name),
        sentence=sentence,
        columns=(column.name,),
        rows=rows,
        remedies=tuple(remedies),
    )


def _many(table: Table, found: list[FarCells]) -> Check:
    rows = tuple(sorted({row for cells in found for row in cells.rows}))
    names = list(dict.fromkeys(cells.column.name for cells in found))
    sentence = ngettext(
        "Row {rows} has values far from the other rows in {names}.",
        "Rows {rows} have values far from the other rows in {names}.",
        len(rows),
    )
    typed = [cells for cells in found if cells.column.name not in table.derivations]
    steps = tuple(_clearing(cells.column, cells.rows) for cells in typed)
    remedies = [_excluding(rows)] if 2 * len(rows) < np.count_nonzero(~table.excluded) else []
    remedies += [Remedy(label=_("Take as missing"), steps=steps)] if steps else []
    title = _("Far values in {name}") if len(names) == 1 else _("Far values in {count:,} columns")
    return Check(
        kind="far_value",
        title=title.format(name=names[0], count=len(names)),
        sentence=sentence.format(rows=row_listing(rows), names=short_listing(names, MOST_NAMED)),
        columns=tuple(names),
        rows=rows,
        remedies=tuple(remedies),
    )


def _excluding(rows: tuple[int, ...]) -> Remedy:
    label = ngettext("Exclude row", "Exclude rows", len(rows))
    return Remedy(label=label, steps=(ExcludedRows(rows=rows),))


def _clearing(column: Column, rows: tuple[int, ...]) -> Correction:
    return Correction(column=column.name, rows=rows, cells=(None,) * len(rows))


def cell_number(value: float) -> str:
    """A cell's number as it was typed, with a true minus sign."""
    return number_text(float(f"{value:.8g}")).replace("-", "−")
