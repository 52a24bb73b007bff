"""Carrying out a check's remedy, or keeping things as they are."""

from collections.abc import Sequence

from annsim.data.checks.check import Check, Remedy
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import with_lags
from annsim.data.steps.apply import with_step
from annsim.data.table import Table
from annsim.i18n import _, short_listing


def ignoring(names: Sequence[str]) -> Remedy:
    """The remedy that ignores some columns."""
    label = _("Ignore {name}").format(name=short_listing(names, 3))
    return Remedy(label=label, roles=dict.fromkeys(names, "ignored"))


def table_with_remedy(table: Table, remedy: Remedy) -> Table:
    """The table with a remedy's steps, roles, kinds of column, lags and order of rows."""
    for step in remedy.steps:
        table = with_step(table, step)
    table = table.with_columns(table.column(n).with_role(role) for n, role in remedy.roles.items())
    table = table.with_columns(
        table.column(name).as_number() if kind == "number" else table.column(name).as_category()
        for name, kind in remedy.kinds.items()
    )
    table = with_lags(table, remedy.lags) if remedy.lags else table
    return table if remedy.is_reversed in (None, table.is_reversed) else table.turned_round()


def with_remedy(data: Dataset, remedy: Remedy) -> Dataset:
    """The data with a remedy carried out, split and coded afresh.

    A remedy that reads the file again is for the caller to carry out, who has the file.
    """
    split = data.split
    if remedy.separates_repeats is not None:
        split = split.but(separates_repeats=remedy.separates_repeats)
    return data.prepared_again(table_with_remedy(data.table, remedy), split, data.scaling)


def with_check_kept(data: Dataset, check: Check) -> Dataset:
    """The same data, which no longer raises this check."""
    return data.but(table=data.table.but(kept_checks=(*data.table.kept_checks, check.key)))
