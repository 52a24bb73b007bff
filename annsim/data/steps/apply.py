"""Adding a step to a table and taking it off again, and putting new rows through the steps."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from annsim.data.column import Column, Spellings, number_text
from annsim.data.steps.column_formula import names_in
from annsim.data.steps.kinds import (
    ColumnStep,
    Correction,
    Derivation,
    Differences,
    ExcludedRows,
    ExcludedWhere,
    Season,
    Shaping,
    ShapingKind,
    Step,
    Transformation,
)
from annsim.data.steps.transforms import TRANSFORMS
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _, short_listing


def derivation(table: Table, name: str, formula: str) -> Derivation:
    """The step that derives a column by a typed formula. With no name, the formula names it."""
    formula = formula.strip().removeprefix("=").strip()
    name = " ".join(name.split()) or formula
    return Derivation(name=name, formula=formula, columns=_columns_in(formula, table))


def exclusion_where(table: Table, condition: str, reason: str = "") -> ExcludedWhere:
    """The step that excludes the rows that meet a typed condition."""
    condition = condition.strip()
    return ExcludedWhere(condition=condition, columns=_columns_in(condition, table), reason=reason)


def _columns_in(text: str, table: Table) -> tuple[str, ...]:
    names = [column.name for column in table.columns]
    if used := names_in(text, names):
        return used
    message = _("“{formula}” names no column; the columns are {names}.")
    raise InputError(message.format(formula=text[:60], names=short_listing(names)))


def with_step(table: Table, step: Step) -> Table:
    """The table with one more step. It replaces any transform of its column or fix of its cells."""
    table.named(step.uses)  # refuses a name that is no column's
    if out_of_range := [row for row in step.named_rows if row >= table.n_rows]:
        raise InputError(_("The data has no row {row}.").format(row=out_of_range[0] + 1))
    steps: list[Step | None] = list(table.steps)
    if isinstance(step, ColumnStep):
        step = step.but(column=table.column(step.column).name)
        column = table.column(step.column)
        if isinstance(step, Shaping) and column.role == "target" and column.holds_numbers:
            table = table.with_columns([column.as_number()])  # so they are no class codes
        _check_column(table, step)
        steps = [_without_overlap(earlier, step) for earlier in table.steps]
    if isinstance(step, Derivation) and step.name in Spellings(c.name for c in table.columns):
        raise InputError(
            _("There is a column {name} already; choose another name.").format(name=step.name)
        )
    if step in steps:
        return table
    changed = with_steps(table, [*filter(None, steps), step])
    if isinstance(step, Derivation) and changed.n_rows and changed.column(step.name).missing.all():
        raise InputError(_("“{formula}” gives a number in no row.").format(formula=step.formula))
    if isinstance(step, ExcludedRows | ExcludedWhere) and changed.excluded.all():
        raise InputError(_("That would exclude every row."))
    return changed


def _check_column(table: Table, step: ColumnStep) -> None:
    if isinstance(step, Season | Differences) and not table.is_sequence:
        raise InputError(_("Only time steps have a season or changes; choose lags first."))
    if isinstance(step, Shaping):
        if table.column(step.column).is_text:
            message = _("Column {name} holds classes, and only numbers can be transformed.")
            raise InputError(message.format(name=step.column))
    elif step.column in table.derivations:
        raise derived_column_error(step.column)


def derived_column_error(name: str) -> InputError:
    return InputError(_("{name} is worked out from other columns; change those.").format(name=name))


def corrected(
    steps: Sequence[Step], as_read: Column, cells: Mapping[int, float | str | None]
) -> tuple[Step, ...]:
    """Some steps, with a column's cells corrected by row. A cell that is as read needs no step."""
    if not cells:
        return tuple(steps)
    step = Correction(column=as_read.name, rows=tuple(cells), cells=tuple(cells.values()))
    differing = {
        row: row
        for row, cell in cells.items()
        if as_read.text_at(row) != (number_text(cell) if isinstance(cell, float) else cell or "")
    }
    new = step.moved(differing)
    if new in steps:
        return tuple(steps)
    return tuple(filter(None, [*(_without_overlap(earlier, step) for earlier in steps), new]))


def _without_overlap(earlier: Step, later: ColumnStep) -> Step | None:
    """What is left of an earlier step once a later one has replaced some or all of it."""
    if type(earlier) is not type(later) or earlier.uses != later.uses:
        return earlier
    if isinstance(earlier, Correction) and isinstance(later, Correction):
        return earlier.moved({row: row for row in set(earlier.rows) - set(later.rows)})
    if isinstance(earlier, Season) and isinstance(later, Season):
        return None if earlier.period == later.period else earlier
    return None if isinstance(earlier, Transformation) else earlier


def without_step(table: Table, index: int) -> Table:
    """The table without one of its steps, nor the steps that need a column that it derived.

    A season, transform or differences that is taken off a series is not put back by the next fit.
    """
    if isinstance(taken := table.steps[index], Shaping) and table.is_sequence:
        is_target = table.column(taken.column).role == "target"
        table = with_declined(table, [*table.declined, taken.kind]) if is_target else table
    gone: set[str] = set()
    kept = []
    for place, step in enumerate(table.steps):
        if place != index and gone.isdisjoint(step.uses):
            kept.append(step)
        elif isinstance(step, Derivation):
            gone.add(step.name)
    return with_steps(table, kept)


def with_declined(table: Table, kinds: Iterable[ShapingKind]) -> Table:
    """The table with these as the kinds of step that the automatic fit may not add."""
    return table.but(declined=tuple(sorted(set(kinds))))


def with_rows_included(table: Table, rows: Iterable[int]) -> Table:
    """The table with these rows taken out of every step that excludes picked rows."""
    back = set(rows)
    steps = (
        step.moved({row: row for row in set(step.rows) - back})
        if isinstance(step, ExcludedRows)
        else step
        for step in table.steps
    )
    return with_steps(table, list(filter(None, steps)))


def with_steps(table: Table, steps: Sequence[Step]) -> Table:
    """The table with these steps in place of its own, worked out from the cells as read."""
    return with_steps_over(table, table.columns_as_read(), steps)


def shaping_steps(table: Table) -> tuple[Shaping, ...]:
    """The table's transforms, seasons and differences, without what was measured for them."""
    shaping = (step for step in table.steps if isinstance(step, Shaping))
    return tuple(step.unmeasured() if isinstance(step, Season) else step for step in shaping)


def with_shaping_steps(table: Table, shaping: Sequence[Shaping]) -> Table:
    """The table with these transforms, seasons and differences in place of its own."""
    if tuple(shaping) == shaping_steps(table):
        return table
    names = {column.name for column in table.columns}
    others = [step for step in table.steps if not isinstance(step, Shaping)]
    return with_steps(table, [*others, *(step for step in shaping if step.column in names)])


def with_steps_over(
    table: Table, as_read: Sequence[Column], steps: Sequence[Step], kinds: Sequence[Column] = ()
) -> Table:
    """The table with other cells beneath, and these steps on top.

    Each column keeps its role and kind, or takes those of its namesake in `kinds`.
    """
    now = {column.name: column for column in (*table.columns, *kinds)}
    made = stepped_columns(as_read, steps)
    changed = {
        step.column
        for step in steps
        if isinstance(step, ColumnStep) and not isinstance(step, Shaping)
    }
    result = table.but(
        columns=tuple(_set_up_like(column, now.get(name, column)) for name, column in made.items()),
        steps=tuple(steps),
        originals=tuple(column for column in as_read if column.name in changed),
        lags=table.lags and {name: lags for name, lags in table.lags.items() if name in made},
    )
    _check_transforms(result)
    return result


def stepped_columns(as_read: Iterable[Column], steps: Iterable[Step]) -> dict[str, Column]:
    """Some columns after the steps, by name. A derived one stands after the last that it uses."""
    columns = {column.name: column for column in as_read}
    order = list(columns)
    for step in sorted(steps, key=lambda each: each.order):
        if (column := step.changed_column(columns)) is not None:
            if column.name not in columns:
                order.insert(max(map(order.index, step.uses)) + 1, column.name)
            columns[column.name] = column
    return {name: columns[name] for name in order}


def _set_up_like(column: Column, model: Column) -> Column:
    """A column with the role and unit of `model`, and its kind as far as the cells allow."""
    with suppress(InputError):
        column = column.as_category() if model.is_text else column.as_number()
    is_alike = (column.role, column.unit) == (model.role, model.unit)
    return column if is_alike else column.but(role=model.role, unit=model.unit)


def _check_transforms(table: Table) -> None:
    """Refuse a table in which a row that is used has a value that its transform does not take."""
    included = ~table.excluded
    for column in table.columns:
        if column.transform is None or column.is_text:
            continue
        transform = TRANSFORMS[column.transform]
        for row in np.flatnonzero(transform.is_undefined(column.values) & included)[:1]:
            message = _(
                "Row {row} has {value}, for which {transformed} does not exist; correct or "
                "exclude that row, or choose another transform."
            )
            transformed = _(transform.title).format(name=column.name)
            value = number_text(column.values[row])
            raise InputError(message.format(row=row + 1, value=value, transformed=transformed))
