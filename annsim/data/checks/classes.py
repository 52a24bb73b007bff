"""The checks on columns of classes: a rare class, and very many names."""

from difflib import get_close_matches

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.checks.remedies import ignoring
from annsim.data.column import Column
from annsim.data.steps.kinds import Correction, ExcludedRows
from annsim.data.table import Table
from annsim.i18n import _, ngettext, short_listing

# A class is rare if the commonest has this many times its rows, or half as many times if it has
# only a few, or twice as many if it has enough to learn from.
RARE_RATIO, FEW_ROWS, ENOUGH_ROWS = 10, 4, 100
# Names are very many above the first count, or above the second if they have only a few rows each.
MANY_NAMES, SOME_NAMES = 50, 20
MOST_CHECKS, MOST_NAMED = 3, 4


def class_checks(table: Table) -> list[Check]:
    """The targets that have a rare class, and the inputs and targets of very many names."""
    usable, rare, crowded = table.usable, [], []
    for column in table.columns:
        may_be_many = len(column.labels) > SOME_NAMES
        if not (column.is_text and column.is_modelled and (may_be_many or column.role == "target")):
            continue
        codes = column.values[usable & ~column.missing].astype(int)
        counts = np.bincount(codes, minlength=len(column.labels))
        n_names = int(np.count_nonzero(counts))
        is_thin = n_names > SOME_NAMES and codes.size < FEW_ROWS * n_names
        if is_thin or (n_names > MANY_NAMES and column.role == "input"):
            crowded.append(_many_names(column, n_names, codes.size))
        elif column.role == "target" and n_names > 1:
            rare += _rare_classes(column, counts, usable)
    return rare[:MOST_CHECKS] + crowded[:MOST_CHECKS]


def _rare_classes(column: Column, counts: np.ndarray, usable: np.ndarray) -> list[Check]:
    ratios = RARE_RATIO * np.select([counts <= FEW_ROWS, counts >= ENOUGH_ROWS], [0.5, 2], 1)
    is_rare = (counts > 0) & (counts * ratios <= counts.max())
    if not is_rare.any():
        return []
    labels = [column.labels[code] for code in np.flatnonzero(is_rare)]
    common = [column.labels[code] for code in np.flatnonzero(~is_rare & (counts > 0))]
    is_in_rare = np.isin(column.values, np.flatnonzero(is_rare))
    rows = tuple(np.flatnonzero(usable & is_in_rare).tolist())
    remedies = []
    if len(labels) == 1 and len(rows) <= FEW_ROWS:
        remedies += _respelling(column, labels[0], common, rows)
    if len(common) > 1:
        label = ngettext("Exclude row", "Exclude rows", len(rows))
        remedies.append(Remedy(label=label, steps=(ExcludedRows(rows=rows),)))
    sentence = ngettext(
        "Class {labels} of {name} has only {count:,} of the {total:,} rows, so a model can score "
        "well and still miss it.",
        "Classes {labels} of {name} have only {count:,} of the {total:,} rows, so a model can "
        "score well and still miss them.",
        len(labels),
    )
    shown = short_listing(labels, MOST_NAMED)
    check = Check(
        kind="rare_class",
        title=ngettext("A rare class: {labels}", "Rare classes: {labels}", len(labels)).format(
            labels=shown
        ),
        sentence=sentence.format(
            labels=shown, name=column.name, count=len(rows), total=int(counts.sum())
        ),
        columns=(column.name,),
        rows=rows,
        remedies=tuple(remedies),
    )
    return [check]


def _respelling(
    column: Column, label: str, common: list[str], rows: tuple[int, ...]
) -> list[Remedy]:
    """The remedy for a rare class that is a slip for a common one. Type 7 is no slip for type 1."""
    close = get_close_matches(label, common, 2, cutoff=0.8)
    if len(close) != 1 or any(map(str.isdigit, label + close[0])):
        return []
    step = Correction(column=column.name, rows=rows, cells=(close[0],) * len(rows))
    return [Remedy(label=_("Change to {values}").format(values=close[0]), steps=(step,))]


def _many_names(column: Column, n_names: int, n_rows: int) -> Check:
    remedies = [ignoring([column.name])]
    if column.role == "target":
        sentence = _(
            "The target {name} has {count:,} classes in {rows:,} rows, which leaves too few rows "
            "to learn each from."
        )
    else:
        sentence = _(
            "{name} has {count:,} names in {rows:,} rows; each becomes an input of its own, and a "
            "new name tells the model nothing."
        )
        if n_names < n_rows:
            remedies.append(Remedy(label=_("Make it a group"), roles={column.name: "group"}))
    return Check(
        kind="many_names",
        title=_("{name} has very many names").format(name=column.name),
        sentence=sentence.format(name=column.name, count=n_names, rows=n_rows),
        columns=(column.name,),
        remedies=tuple(remedies),
    )
