"""Guesses the role of each column of a table that has just been read."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.checks.class_codes import class_code_checks
from annsim.data.checks.grouping import likely_group_columns
from annsim.data.checks.replicates import ignored_replicate_check, replicate_columns
from annsim.data.column import Column, Role, plain
from annsim.data.dates import as_dates, dotted_months, holds_packed_dates
from annsim.data.label_roles import is_target_name
from annsim.data.readers.column_names import distinct_names
from annsim.data.readers.ignored_columns import (
    FEW_ROWS,
    MOST_NAMED,
    ignored_checks,
    reasons_to_ignore,
)
from annsim.data.split import Subset, subset_called
from annsim.data.table import Table
from annsim.i18n import _, short_listing

X_NAME, Y_NAME = re.compile(r"x[ _]?\d*"), re.compile(r"y[ _]?\d*")
NUMBERED_TARGET = re.compile(r"(target|output|out|response|输出|目标)[ _]?\d+")
NUMBERED = re.compile(r"(?P<before>\D+)(?P<number>[2-6])(?P<after>\D*)")


def with_roles_guessed(
    table: Table,
    given: Sequence[Role] | None = None,
    numbers: Sequence[str] = (),
    known_targets: Sequence[str] = (),
) -> Table:
    """A table of inputs, with roles and with a check for each guess.

    `given` holds the roles if the file says what they are. The columns named in `numbers` stay
    quantities, and never become classes or dates. With `known_targets`, no other is guessed.
    """
    if given is None:
        free = (column for column in table.columns if column.name not in numbers)
        dated = (column for column in free if holds_packed_dates(column) or dotted_months(column))
        table = _with_split_column(table.with_columns(map(as_dates, dated)))
        reasons = reasons_to_ignore(
            [c for c in table.columns if c.role == "input"] or table.columns
        )
        reasons = {name: reason for name, reason in reasons.items() if name not in known_targets}
        table = _with_role(table, list(reasons), "ignored")
        table = _with_groups(_with_targets(table, numbers, known_targets))
        ignored = {column.name for column in table.columns if column.role == "ignored"}
        reasons = {name: why for name, why in reasons.items() if name in ignored}
        table = table.but(guesses=(*ignored_checks(reasons), *table.guesses))
    else:
        pairs = zip(table.columns, given, strict=True)
        table = table.with_columns(c.but(role=role) for c, role in pairs if role != c.role)
        table = _with_groups(table)
    undecided = [column for column in table.targets if column.name not in numbers]
    targets = [column.as_target() for column in undecided]
    guesses = [*class_code_checks(undecided, targets), *_constant_checks(table.columns)]
    return table.with_columns(targets).with_guesses(guesses)


def _with_role(
    table: Table, names: Sequence[str], role: Role, guesses: Sequence[Check] = ()
) -> Table:
    changed = table.with_columns(column.but(role=role) for column in table.named(names))
    return changed.with_guesses(guesses) if guesses else changed


def _with_groups(table: Table) -> Table:
    """The table without inputs that would let a model be scored on runs or groups it has seen."""
    if names := replicate_columns(table):
        table = _with_role(table, names, "ignored", list(map(ignored_replicate_check, names)))
    names = likely_group_columns(table)
    return _with_role(table, names, "group") if names else table


def _with_split_column(table: Table) -> Table:
    """The table with the role "split" for the first column of words such as train and test.

    Any further such column, as for a second fold, is ignored.
    """
    names = [column.name for column in table.columns if _names_subsets(column)]
    if not names:
        return table
    sentence = _("Column {name} says which rows are for training and which are held out.")
    guess = Check(
        kind="split_column",
        title=_("{name} gives the split").format(name=names[0]),
        sentence=sentence.format(name=names[0]),
        columns=(names[0],),
        remedies=(Remedy(label=_("Split at random"), roles={names[0]: "ignored"}),),
        is_handled=True,
    )
    return _with_role(_with_role(table, names[1:], "ignored"), names[:1], "split", [guess])


def _names_subsets(column: Column) -> bool:
    subsets = set(map(subset_called, column.labels)) if len(column.labels) < 10 else set()
    return None not in subsets and Subset.training in subsets and len(subsets) > 1


def _with_targets(table: Table, numbers: Sequence[str], known: Sequence[str]) -> Table:
    """The table with targets: by their names, or a one-hot class, or the last column to vary."""
    columns = [column for column in table.columns if column.role == "input"]
    if known:
        is_class = [c.name for c in _one_hot_tail(columns)] == known and set(known).isdisjoint(
            numbers
        )
        return (
            _with_class_of(table, table.named(known))
            if is_class
            else _with_role(table, known, "target")
        )
    if len(columns) < 2:
        return table
    if named := _named_targets([column.name for column in columns]):
        return _with_role(table, named, "target")
    if readings := _repeated_readings(columns):
        return _with_role(table, readings, "target")
    if (tail := _one_hot_tail(columns)) and not any(column.name in numbers for column in tail):
        return _with_class_of(table, tail)
    varying = (c for c in reversed(columns[1:]) if np.nanmin(c.values) < np.nanmax(c.values))
    target, last = next(chain(varying, columns[-1:])).name, columns[-1].name
    checks = [] if target == last else [_passed_over(last, target)]
    return _with_role(table, [target], "target", checks)


def _passed_over(last: str, target: str) -> Check:
    sentence = _(
        "The last column, {last}, never changes, so {target} is taken as the target; "
        "choose another if that is wrong."
    )
    return Check(
        kind="guessed_target",
        title=_("Is {target} the target?").format(target=target),
        sentence=sentence.format(last=last, target=target),
        columns=(target, last),
    )


def _named_targets(names: list[str]) -> list[str]:
    """The names that mark targets: y among x1, x2, …; target1, target2, …; "class"; y1, y2, …"""
    ys = [name for name in names if Y_NAME.fullmatch(plain(name))]
    others = [name for name in names if name not in ys]
    numbered = [name for name in names if NUMBERED_TARGET.fullmatch(plain(name))]
    # A y beside y1 and y2 is the target and they are its past, and y1 amid others is a coordinate.
    is_block = len(ys) > 1 and ys in (names[: len(ys)], names[-len(ys) :])
    candidates = (
        ys if all(X_NAME.fullmatch(plain(name)) for name in others) else [],
        list(filter(is_target_name, names))[-1:],
        numbered,
        ys if is_block and all(name[-1].isdigit() for name in ys) else [],
    )
    return next((found for found in candidates if 0 < len(found) < len(names)), [])


def _repeated_readings(columns: list[Column]) -> list[str]:
    """The names of the last columns, if they are one result measured again: yield1, yield2, …

    As inputs, the first would give the last away.
    """
    last = NUMBERED.fullmatch(plain(columns[-1].name))
    if not last or not 2 <= (count := int(last["number"])) < len(columns):
        return []
    tail = columns[-count:]
    wanted = [last.expand(rf"\g<before>{number}\g<after>") for number in range(1, count + 1)]
    if [plain(c.name) for c in tail] != wanted or any(c.is_text for c in tail):
        return []
    values = np.column_stack([column.values for column in tail])
    values = values[~np.isnan(values).any(axis=1)]
    shifts = (np.array_equal(values[1:, a], values[:-1, b]) for a, b in ((0, 1), (1, 0)))
    if len(values) <= FEW_ROWS or any(shifts):
        return []  # too few to tell, or else a series beside its own past
    with np.errstate(all="ignore"):
        misses = np.sqrt(np.mean(np.diff(values) ** 2))
        return [column.name for column in tail] if misses < values.std() / 2 else []


def _one_hot_tail(columns: list[Column]) -> list[Column]:
    """The last columns, if each row has a single 1 among their 0s and an input is left before."""
    total = np.zeros(columns[0].values.size)
    for count, column in enumerate(reversed(columns[1:]), 1):
        total += column.values
        if column.is_text or not np.isin(column.values, (0, 1)).all() or total.max() > 1:
            break
        if total.all():
            return columns[-count:] if count > 1 and total.size > FEW_ROWS else []
    return []


def _with_class_of(table: Table, one_hot: list[Column]) -> Table:
    """The table with one more column, as its target: the class that one-hot columns stand for."""
    parts = [column.name for column in one_hot]
    name = distinct_names([*(column.name for column in table.columns), "class"])[-1]
    codes = np.argmax([column.values for column in one_hot], axis=0)
    target = Column(name=name, kind="category", role="target", labels=tuple(parts), values=codes)
    sentence = _(
        "Each row has a single 1 in columns {names}, so its place is taken as the target, {name}."
    )

    def using(role: Role) -> dict[str, Role]:
        return {**dict.fromkeys(parts, role), name: "ignored"}

    guess = Check(
        kind="one_hot",
        title=_("Columns of 0 and 1 are one target"),
        sentence=sentence.format(names=short_listing(parts, MOST_NAMED), name=name),
        columns=(name, *parts),
        remedies=(
            Remedy(label=_("Use as inputs"), roles=using("input")),
            Remedy(label=_("Use as separate targets"), roles=using("target")),
        ),
        is_handled=True,
    )
    table = table.but(columns=(*table.columns, target.without_unused_labels()))
    return _with_role(table, parts, "ignored", [guess])


def _constant_checks(columns: Sequence[Column]) -> Iterator[Check]:
    """A check that names the inputs that never change, if there are any.

    They stay inputs, because a blank corner of an image is still part of the image.
    """
    inputs = [c for c in columns if c.role == "input" and c.values.size > FEW_ROWS]
    constant = (c for c in inputs if np.fmin.reduce(c.values) == np.fmax.reduce(c.values))
    if names := [c.name for c in constant if (~c.missing).sum() > FEW_ROWS]:
        sentence = _("Inputs that never change, and so tell the model nothing: {names}.")
        yield Check(
            kind="constant_input",
            title=_("Inputs that never change"),
            sentence=sentence.format(names=short_listing(names, MOST_NAMED)),
            columns=tuple(names),
            remedies=(Remedy(label=_("Ignore them"), roles=dict.fromkeys(names, "ignored")),),
            is_handled=True,
        )
