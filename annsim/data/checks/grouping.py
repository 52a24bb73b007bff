"""Columns that look like a group, such as a subject, an animal or a batch, and their checks."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.checks.remedies import ignoring
from annsim.data.column import Column, plain
from annsim.data.groups import row_groups
from annsim.data.table import Table
from annsim.i18n import _, ngettext, short_listing

FEWEST_GROUPS, MANY_GROUPS = 5, 10
MOST_OFFERED, MOST_CANDIDATES, MOST_COMPARED, FIRST_ROWS = 2, 20, 50, 20_000

_NUMBER = r"( ?(id|no|nr|num|number|code|name|#))?"
# Things that are measured several times, and of which the model will meet new ones.
INDIVIDUAL = re.compile(
    r"(subj(ect)?|patient|participant|person|individual|volunteer|donor|speaker|animal|pig|mouse"
    rf"|rat|cow|sheep|chick|dog|bird|batch|lot|run|specimen|sample|experiment){_NUMBER}"
    r"|(pat|pt|fam|stud|resp)?id"
    r"|(受试者|被试|患者|病人|个体|动物|样本|样品|试件|试样|试验|实验|批次?|炉次?"
    r"|[猪鼠牛羊耳])(编?号| ?id)"
    r"|受试者|被试|患者|病人|个体|批次|炉次|试件|试样|编号|姓名"
)
ANY_ID = re.compile(r".+ (id|no|nr)|.+编号")
# Things that are as often a setting to learn from.
CLUSTER = re.compile(
    r"(group|litter|family|household|site|plot|block|farm|herd|school|hospital|clinic|cent(re|er)"
    rf"|station|well|tree|plant|cage|tank|trial|session|unit|device|machine|operator){_NUMBER}"
    r"|(分?组|窝|地块|小区|站点|医院|学校|井|钻孔)[别号]?"
)
TIME = re.compile(r"(.* )?(year|month|week|day|hour|time|date|age)s?( .*)?|.*[年月日周天时].*")


class GroupEvidence(IntEnum):
    """How sure it is that a column is a group."""

    none = 0
    weak = 1
    strong = 2


def likely_group_columns(table: Table) -> list[str]:
    """The names of the columns that are so surely groups as to be given that role unasked."""
    names: list[str] = []
    for name, found in _evidence(table).items() if table.targets else ():
        has_other_input = any(c.role == "input" and c.name != name for c in table.columns)
        if found == GroupEvidence.strong and has_other_input and _can_be_group(table, name):
            table = table.with_roles(groups=[name])
            names.append(name)
    return names


def _can_be_group(table: Table, name: str) -> bool:
    """Whether a column's becoming a group would leave an input, and enough groups.

    Groups that cross, as subjects do with the items that all of them try, join up into one.
    """
    is_only_input = all(column.name == name for column in table.columns if column.role == "input")
    if is_only_input and not _restarts_dates(table):  # the past of a series gives it inputs
        return False
    if all(column.role != "group" for column in table.columns):
        return True
    return _count_groups(table.with_roles(groups=[name])) >= FEWEST_GROUPS


def _count_groups(table: Table) -> int:
    return np.unique(row_groups(table, separates_repeats=True)[table.usable]).size


def group_checks(table: Table) -> list[Check]:
    """What is done with each group column, and which other columns look like groups."""
    if table.is_sequence or not table.targets:
        return []
    marked = [column.name for column in table.columns if column.role == "group"]
    checks = [_in_use(marked, _count_groups(table))] if marked else []
    found = _evidence(table)
    surest = sorted(found, key=lambda name: -found[name])[:MOST_OFFERED]
    return checks + [_offered(table, name) for name in surest if _can_be_group(table, name)]


def _evidence(table: Table) -> dict[str, GroupEvidence]:
    """The inputs and ignored columns that look like groups, by name."""
    rows = np.flatnonzero(~table.excluded)
    candidates = [
        column
        for place, column in enumerate(table.columns)
        if column.role in ("input", "ignored")
        and column.kind != "date"
        and column.name not in table.derivations
        and (column.is_text or place == 0 or (starts_whole(column) and _has_group_name(column)))
    ]
    candidates.sort(key=lambda column: not _has_group_name(column))
    found = {c.name: _evidence_for(table, c, rows) for c in candidates[:MOST_CANDIDATES]}
    return {name: how for name, how in found.items() if how}


def starts_whole(column: Column) -> bool:
    """Whether the first cell is no fraction, which is quicker to tell than what a name means."""
    return not (column.values.size and column.values[0] % 1 > 0)


def _words(column: Column) -> str:
    """A column's name as plain words, so that SubjectID and subject_id are both "subject id"."""
    return plain(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", column.name))


def _has_group_name(column: Column) -> bool:
    words = _words(column)
    return any(names.fullmatch(words) for names in (INDIVIDUAL, ANY_ID, CLUSTER))


def _evidence_for(table: Table, column: Column, rows: np.ndarray) -> GroupEvidence:
    rows = rows[~column.missing[rows]]
    values = column.values[rows]
    if column.unit or (values[:FIRST_ROWS] % 1).any():
        return GroupEvidence.none
    levels, first, level_of, sizes = np.unique(values, True, True, True)
    n_levels, n_repeats = levels.size, rows.size - levels.size
    if (
        n_levels < FEWEST_GROUPS
        or n_repeats < max(3, rows.size / 10)
        or sizes.max() > n_repeats / 2
    ):
        return GroupEvidence.none
    # Each row is compared with the first row of its level.
    later = np.flatnonzero(first[level_of] != np.arange(rows.size))[:FIRST_ROWS]
    pairs = rows[later], rows[first[level_of[later]]]
    if any(_agrees(each, *pairs) for each in table.columns if each.role == "group"):
        return GroupEvidence.none  # its rows are held out together already
    others = [each for each in table.columns if each.is_modelled and each is not column]
    others = sorted(others, key=lambda each: each.role != "target")[:MOST_COMPARED]
    constant = [each for each in others if _agrees(each, *pairs) and _varies(each, rows[first])]
    is_in_blocks = bool(np.count_nonzero(values[1:] != values[:-1]) < n_levels)
    is_coded = column.is_text and _are_codes(column.labels[:100])
    if column.is_text:
        is_like_ids = is_coded or n_levels >= 2 * MANY_GROUPS or bool(constant)
    else:
        is_dense = levels[-1] < levels[0] + 2 * n_levels
        is_like_ids = is_dense or bool(constant) or (is_in_blocks and n_levels >= MANY_GROUPS)
    words, is_many = _words(column), n_levels >= MANY_GROUPS
    if INDIVIDUAL.fullmatch(words):
        return GroupEvidence.strong if is_like_ids else GroupEvidence.weak
    if ANY_ID.fullmatch(words) and is_many:
        is_fine = n_levels >= np.median(sizes)  # store_id may be a few shops of many rows each
        return GroupEvidence.strong if constant or is_fine else GroupEvidence.weak
    if CLUSTER.fullmatch(words) and is_many and is_like_ids:
        return GroupEvidence.weak
    if column.is_text and is_in_blocks and _restarts_dates(table):
        return GroupEvidence.weak
    # With no name to go by, other columns must describe the level, and some input must vary in it,
    # since rows with the same inputs are kept together anyway.
    n_inputs = sum(each.role == "input" for each in others)
    is_varied = sum(each.role == "input" for each in constant) < n_inputs
    if not (constant and is_varied and is_many and n_repeats >= n_levels) or TIME.fullmatch(words):
        return GroupEvidence.none
    if is_coded:
        return GroupEvidence.strong
    return GroupEvidence.weak if column.is_text or is_in_blocks else GroupEvidence.none


def _agrees(column: Column, rows: np.ndarray, other_rows: np.ndarray) -> bool:
    """Whether a column is the same in each pair of rows, but for a rare slip."""
    return bool(np.mean(column.values[rows] == column.values[other_rows]) >= 0.97)


def _varies(column: Column, rows: np.ndarray) -> bool:
    """Whether a column has no value that fills nearly all of these rows."""
    return bool(np.unique(column.values[rows], return_counts=True)[1].max() <= 0.8 * rows.size)


def _are_codes(labels: Sequence[str]) -> bool:
    """Whether labels are one pattern with a running number, such as P01, P02, P03."""
    patterns = {re.sub(r"\d+", "0", label) for label in labels}
    return len(patterns) == 1 and bool(re.fullmatch(r"\D*0", patterns.pop()))


def _restarts_dates(table: Table) -> bool:
    """Whether the table has the same dates several times over, as when series are stacked."""
    dates = (column for column in table.columns if column.kind == "date")
    return any(2 * len(column.labels) <= table.n_rows for column in dates)


def _in_use(names: list[str], count: int) -> Check:
    label = _("Use as an input") if len(names) == 1 else _("Use {name} as an input")
    remedies = [Remedy(label=label.format(name=n), roles={n: "input"}) for n in names[:3]]
    name = short_listing(names, 3)
    if is_enough := count >= FEWEST_GROUPS:
        title = _("{count:,} groups, by {name}")
        sentence = _(
            "{name} is a group and not an input: its rows are kept together, so the scores hold "
            "for a new one."
        )
    else:
        title = _("Too few groups in {name}")
        sentence = ngettext(
            "{name} has only {count} group, so no rows can be held out to score a model.",
            "{name} has only {count} groups, which is too few to hold some out for a sound score.",
            count,
        )
        remedies.append(ignoring(names))
    return Check(
        kind="group",
        title=title.format(name=name, count=count),
        sentence=sentence.format(name=name, count=count),
        columns=tuple(names),
        remedies=tuple(remedies),
        is_handled=is_enough,
    )


def _offered(table: Table, name: str) -> Check:
    column = table.column(name)
    count = np.unique(column.values[~table.excluded & ~column.missing]).size
    sentence = _(
        "The rows fall into {count:,} groups by {name}; if the model is meant for new ones, each "
        "must be held out whole."
    )
    return Check(
        kind="group",
        title=_("{name} looks like a group").format(name=column.name),
        sentence=sentence.format(name=column.name, count=count),
        columns=(column.name,),
        remedies=(Remedy(label=_("Make it a group"), roles={column.name: "group"}),),
    )
