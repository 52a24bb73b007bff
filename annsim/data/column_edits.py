"""Edits to the columns of a table: their roles, kinds, transforms, names and number."""

from collections.abc import Callable, Sequence

import numpy as np

from annsim.data.column import Column, Spellings
from annsim.data.steps.apply import with_step, with_steps, with_steps_over, without_step
from annsim.data.steps.kinds import Transformation
from annsim.data.steps.transforms import TransformName
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _


def blank_table() -> Table:
    """A table to type into, with two inputs, a target and no rows."""
    x1, x2, y = (Column(name=name, values=np.zeros(0)) for name in ("x1", "x2", "y"))
    return Table(name=_("Typed table"), columns=(x1, x2, y.but(role="target")))


def with_changed_columns(
    table: Table, names: Sequence[str], change: Callable[[Column], Column]
) -> Table:
    """The table with `change` applied to the named columns.

    A column that it turns into classes loses its transform, which only numbers can have.
    """
    changed = [change(column) for column in table.named(names)]
    if classes := [each.name for each in changed if each.is_text and each.transform]:
        return with_changed_columns(with_transform(table, classes, None), names, change)
    return table.with_columns(changed)


def with_transform(table: Table, names: Sequence[str], function: TransformName | None) -> Table:
    """The table with one transform for the named columns, or with none."""
    if function is None:
        kept = [s for s in table.steps if not (isinstance(s, Transformation) and s.column in names)]
        return with_steps(table, kept)
    for name in names:
        if table.column(name).transform != function:
            table = with_step(table, Transformation(column=name, function=function))
    return table


def with_column_named(table: Table, old: str, new: str, unit: str) -> Table:
    """The table with another name and unit for a column. Its steps and lags follow it."""
    new, unit = " ".join(new.split()), " ".join(unit.split())
    if not new:
        raise InputError(_("A column needs a name."))
    if new != old and new in Spellings(each.name for each in table.columns if each.name != old):
        message = _("There is a column {name} already; choose another name.")
        raise InputError(message.format(name=new))

    def renamed(columns: Sequence[Column]) -> tuple[Column, ...]:
        return tuple(c.but(name=new, unit=unit) if c.name == old else c for c in columns)

    lags = table.lags and {new if name == old else name: lags for name, lags in table.lags.items()}
    return table.but(
        columns=renamed(table.columns),
        originals=renamed(table.originals),
        steps=table.steps if new == old else tuple(step.renamed(old, new) for step in table.steps),
        lags=lags,
        has_names=table.has_names or new != old,
    )


def with_column_inserted(table: Table, place: int) -> Table:
    """The table with an empty input column before the column at `place`, or at the end."""
    taken = Spellings(column.name for column in table.columns)
    names = (f"x{number}" for number in range(1, len(table.columns) + 2))
    name = next(name for name in names if name not in taken)
    empty = Column(name=name, values=np.full(table.n_rows, np.nan))
    as_read = table.columns_as_read()
    place = sum(column.name not in table.derivations for column in table.columns[:place])
    return with_steps_over(table, [*as_read[:place], empty, *as_read[place:]], table.steps)


def without_columns(table: Table, names: Sequence[str]) -> Table:
    """The table without some columns, nor the steps and derived columns that need them."""
    for index in reversed(range(len(table.steps))):
        step = table.steps[index]
        is_derived = any(table.derivations.get(name) == step for name in names)
        if is_derived or not set(names).isdisjoint(step.uses):
            table = without_step(table, index)
    kept = [column for column in table.columns_as_read() if column.name not in names]
    if not kept:
        raise InputError(_("A table needs at least one column."))
    return with_steps_over(table, kept, table.steps)
