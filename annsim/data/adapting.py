"""Fitting the user's set-up to what a template or a rule needs, without losing it.

A Hopfield network needs unscaled rows with no target, and a DRNN needs lags. Neither may leave
that behind for the next network. So every such change goes through `adapted`, and `as_set_up`
takes it back.
"""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.time_order import without_undone_guesses
from annsim.data.setup import Adaptation, ColumnSetup, DataSetup
from annsim.data.steps.apply import with_shaping_steps
from annsim.errors import InputError


def adapted(data: Dataset, change: Callable[[Dataset], Dataset]) -> Dataset:
    """`change(data)`, which remembers the user's own set-up."""
    changed = change(data)
    if changed is data:
        return data
    own, now = own_setup(data), _setup(changed)
    return changed.but(adaptation=None if own == now else Adaptation(own=own, adapted=now))


def as_set_up(data: Dataset) -> Dataset:
    """The data with the user's own roles, lags, split and scaling."""
    if data.adaptation is None:
        return data.recoded() if data.is_edited else data
    own, table = own_setup(data), data.table
    table = table if table.is_reversed == own.is_reversed else table.turned_round()
    table = table if own.shaping is None else with_shaping_steps(table, own.shaping)
    needed = {name for step in table.steps for name in step.uses}
    columns = tuple(
        _used_as(column, own.columns[column.name]) if column.name in own.columns else column
        for column in table.columns
        if column.name in own.columns or column.name in needed
    )
    table = table.but(columns=columns, lags=own.lags, distance=own.distance, notes=own.notes)
    table = without_undone_guesses(table)
    return Dataset.prepare(table, own.split, own.scaling)


def _setup(data: Dataset) -> DataSetup:
    return DataSetup.of(data.table, data.split, data.scaling)


def own_setup(data: Dataset) -> DataSetup:
    """The user's own set-up, which `as_set_up` gives the data."""
    return data.adaptation.own_setup(_setup(data)) if data.adaptation else _setup(data)


def _used_as(column: Column, setup: ColumnSetup) -> Column:
    if setup.is_text and not column.is_text:
        column = _with_spellings(column.as_category(), setup.labels)
    elif not setup.is_text:
        with suppress(InputError):  # a word has been typed into it since
            column = column.as_number()
    return column if column.role == setup.role else column.but(role=setup.role)


def _with_spellings(column: Column, labels: tuple[str, ...]) -> Column:
    """A column of classes that are numbers, labelled and ordered as it once was: 007 and not 7."""
    numbers = Column(name="", kind="category", labels=labels, values=np.arange(len(labels)))
    if not numbers.holds_numbers:
        return column
    codes = {number: code for code, number in enumerate(numbers.as_number().values.tolist())}
    by_code = [codes.get(float(label)) for label in column.labels]
    if None in by_code:
        return column
    values = np.array([*by_code, np.nan])[column.codes]
    return column.but(labels=labels, values=values)
