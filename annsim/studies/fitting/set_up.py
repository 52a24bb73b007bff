"""From the user's data and options to a table with its steps, roles, test rows and lags."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from annsim.data.checks.leaks import without_derived_leaks
from annsim.data.column import Task, as_input
from annsim.data.own_test_rows import with_test_rows
from annsim.data.readers.read import as_plain_table, as_table, column_from_array
from annsim.data.sequences.lags import Lags, with_horizon, with_lags
from annsim.data.sequences.noticing import as_series_if_evident
from annsim.data.steps.typed import Assignments, Exclusions, with_series_steps, with_typed_steps
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _

Names = str | Sequence[str]


def set_up(
    data: Any,
    target: Any = (),
    *,
    ignore: Names = (),
    inputs: Names = (),
    group: Names = (),
    task: Task | None = None,
    split: str | None = None,
    test: Any = None,
    lags: Lags | None = None,
    horizon: int | None = None,
    season: Assignments | None = None,
    differences: bool | Names | None = None,
    correct: Assignments = (),
    missing: Assignments = (),
    derive: Assignments = (),
    exclude: Exclusions = (),
    transform: Assignments = (),
    may_be_series: bool = True,
) -> Table:
    """The table that the user means. `annsim.fit` describes the keywords.

    With `may_be_series`, dates and values or a lone column become a sequence unasked.
    """
    if task not in (None, "regression", "classification"):
        raise InputError(_("The task must be regression or classification."))
    table = as_table(data)
    if _holds_names(target, table):
        targets = _listed(target)
    else:
        table, targets = _with_target_values(as_plain_table(data), target)
        may_be_series = False
    given = {column.name for column in table.columns}
    table = with_typed_steps(table, correct, missing, derive, exclude, transform)
    # Without its -999, a target may turn out to hold class codes.
    stepped = {column.name for column in table.originals}
    table = table.with_columns(c.as_target() for c in table.targets if c.name in stepped)
    others = _listed(group)
    if split and not is_shares(split):
        others.append(split)
        table = table.with_columns(
            c.but(role="ignored") for c in table.columns if c.role == "split"
        )
    names_classes = any(c.name in targets and not c.holds_numbers for c in table.columns)
    targets = targets or _guessed_targets(table, taken=others)
    if len(table.targets) > 1:  # those that are not chosen are results too, and would leak
        table = table.with_columns(as_input(c).but(role="ignored") for c in table.targets)
    table = table.with_roles(targets, _listed(ignore), _listed(inputs), task, _listed(group))
    derived = table.derivations.keys() - given - set(_listed(inputs))
    table = without_derived_leaks(table, sorted(derived))
    if split and not is_shares(split):
        table = table.with_columns([table.column(split).with_role("split")])
    if test is not None:
        table = with_test_rows(table, as_table(test))
    if lags is not None and lags != ():
        table = with_lags(table, lags, keep=_listed(inputs))
    elif may_be_series and not (inputs or task == "classification" or names_classes):
        table = as_series_if_evident(table)
    if not table.is_sequence:
        if horizon is None and not (season or differences):
            return table
        if lags:
            raise InputError(_("Only time steps have a season or changes; choose lags first."))
        table = with_lags(table, "auto", keep=_listed(inputs))
    table = with_series_steps(table, () if season is None else season, differences)
    return table if horizon is None else with_horizon(table, horizon)


def is_shares(split: str) -> bool:
    """Whether a split is given as numbers, such as 70/15/15, and not as the name of a column."""
    return bool(re.fullmatch(r"[-+\d\s./:,%]+|.*\d/.*", split))


def _guessed_targets(table: Table, taken: list[str]) -> list[str]:
    """The reader's guess, or the last input if the guess is to be a group or the split."""
    known = [name for name in taken if name in table.spellings]
    has_role = {column.name for column in table.named(known)}
    if not table.targets or any(column.name not in has_role for column in table.targets):
        return [column.name for column in table.targets]
    free = [c.name for c in table.sources if c.name not in has_role | table.derivations.keys()]
    return free[-1:]


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _holds_names(target: Any, table: Table) -> bool:
    """Whether `target` names columns, as opposed to holding the target values."""
    if isinstance(target, list | tuple) and all(isinstance(name, str) for name in target):
        return len(target) != table.n_rows or set(target) <= {c.name for c in table.columns}
    return isinstance(target, str)


def _with_target_values(table: Table, target: Any) -> tuple[Table, list[str]]:
    """The table with target values added as columns, and the names of those columns.

    This is for inputs and targets that are given apart, as scikit-learn takes them.
    """
    values = np.asarray(target)
    if values.ndim not in (1, 2) or len(values) != table.n_rows:
        message = _("There are {rows} rows of inputs, so give as many rows of targets.")
        raise InputError(message.format(rows=table.n_rows))
    cells = [target] if values.ndim == 1 else list(values.T)
    names = ["y"] if len(cells) == 1 else [f"y{i}" for i in range(1, len(cells) + 1)]
    taken = {column.name.casefold() for column in table.columns}
    names = [f"target {name}" if name in taken else name for name in names]
    given = [as_input(column) for column in table.columns]
    added = [column_from_array(name, each) for name, each in zip(names, cells, strict=True)]
    return table.but(columns=(*given, *added), notes=()), names
