"""The checks on rows with the same inputs, and on own test rows that training rows give away."""

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.column import Role
from annsim.data.groups import has_few_runs, row_groups
from annsim.data.split import Split, Subset, given_subsets
from annsim.data.steps.kinds import ExcludedRows
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _, ngettext

# Fewer repeats than this count, or than this share of the rows, are strays that need no check.
FEWEST_REPEATS, LEAST_SHARE = 3, 0.15
LEAST_SEEN_SHARE = 0.05  # of the user's own test rows


def repeat_checks(table: Table, runs: np.ndarray, split: Split | None) -> list[Check]:
    """What is done with repeated runs, and whether the user's own test rows are new to a model."""
    if table.is_sequence or not (table.inputs and table.targets and table.usable.any()):
        return []
    is_separated = bool(split and split.separates_repeats)
    return [*_seen_test_rows(table, runs, is_separated), *_repeats(table, runs, is_separated)]


def _repeats(table: Table, runs: np.ndarray, is_separated: bool) -> list[Check]:
    rows = np.flatnonzero(table.usable)
    sizes = np.bincount(runs[rows])
    n_runs = int(np.count_nonzero(sizes))
    if rows.size - n_runs < max(FEWEST_REPEATS, 0 if is_separated else LEAST_SHARE * rows.size):
        return []
    if n_runs > 1 and n_runs * sizes.max() == rows.size:
        title = _("{runs:,} runs, each repeated {times:,} times")
    else:
        title = ngettext("{runs:,} run in {rows:,} rows", "{runs:,} runs in {rows:,} rows", n_runs)
    counts = {"runs": n_runs, "rows": rows.size, "times": int(sizes.max())}

    def check(sentence: str, *remedies: Remedy, is_handled: bool = True) -> list[Check]:
        found = Check(
            kind="repeats",
            title=title.format(**counts),
            sentence=sentence.format(**counts),
            columns=tuple(name for remedy in remedies for name in remedy.roles),
            remedies=remedies,
            is_handled=is_handled,
        )
        return [found]

    if has_few_runs(table, runs):
        return check(
            _(
                "The {rows:,} rows have so few different inputs that repeats are taken as separate "
                "rows; the scores hold for these inputs only."
            )
        )
    # A group column that only numbers the runs says the same as this check, which stands for both.
    roles: dict[str, Role] = {}
    if marked := [column for column in table.columns if column.role == "group"]:
        groups = row_groups(table, separates_repeats=True)[rows]
        if _lies_within(runs[rows], groups):
            if not _lies_within(groups, runs[rows]):
                return []
            roles = {column.name: "ignored" for column in marked}
        elif not _lies_within(runs[rows], row_groups(table)[rows]):
            return []  # equal inputs are the plan of the study: see `row_groups`
    if is_separated and not roles:
        sentence = _(
            "The {rows:,} rows have {runs:,} different sets of inputs but are treated as separate, "
            "so a model may be scored on a run that it has seen."
        )
        together = Remedy(label=_("Keep repeats together"), separates_repeats=False)
        return check(sentence, together, is_handled=False)
    sentence = _(
        "The {rows:,} rows have {runs:,} different sets of inputs; repeats are kept together, so "
        "no run is scored by a model that has seen it."
    )
    label = _("Treat the rows as separate")
    return check(sentence, Remedy(label=label, separates_repeats=True, roles=roles))


def _lies_within(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether rows that share a number in `inner` always share one in `outer`."""
    outer_of = np.zeros(inner.max() + 1, int)
    outer_of[inner] = outer
    return bool((outer_of[inner] == outer).all())


def _seen_test_rows(table: Table, runs: np.ndarray, is_separated: bool) -> list[Check]:
    try:
        subsets = given_subsets(table)
    except InputError:  # which is reported where the rows are split
        return []
    if subsets is None:
        return []
    usable, groups = table.usable, row_groups(table, is_separated)
    is_test = subsets == Subset.test
    is_seen = usable & is_test & np.isin(groups, groups[usable & ~is_test])
    count, total = int(is_seen.sum()), int((usable & is_test).sum())
    if not count or count < LEAST_SEEN_SHARE * total:
        return []
    if np.isin(runs[is_seen], runs[usable & ~is_test]).all():
        sentence = _(
            "Your test rows repeat the inputs of training rows ({count:,} of {total:,}), so the "
            "test score is too hopeful for new inputs."
        )
    else:
        sentence = _(
            "Your test rows share groups with training rows ({count:,} of {total:,}), so the test "
            "score is too hopeful for new groups."
        )
    name = next(column.name for column in table.columns if column.role == "split")
    remedies = [Remedy(label=_("Let annsim split the rows"), roles={name: "ignored"})]
    is_twin = usable & ~is_test & np.isin(groups, groups[is_seen])
    if 2 * is_twin.sum() < (usable & (subsets == Subset.training)).sum():
        step = ExcludedRows(rows=tuple(np.flatnonzero(is_twin).tolist()))
        remedies.insert(0, Remedy(label=_("Exclude those training rows"), steps=(step,)))
    check = Check(
        kind="repeats",
        title=_("Test rows that are not new"),
        sentence=sentence.format(count=count, total=total),
        columns=(name,),
        rows=tuple(np.flatnonzero(is_seen).tolist()),
        remedies=tuple(remedies),
    )
    return [check]
