"""A column that only numbers the repeats of each run, and so as an input hides that they repeat."""

import re

import numpy as np

from annsim.data.checks.check import Check, Remedy
from annsim.data.checks.grouping import starts_whole
from annsim.data.checks.remedies import ignoring
from annsim.data.column import Column, plain
from annsim.data.groups import FEWEST_RUNS, run_numbers
from annsim.data.table import Table
from annsim.i18n import _

MOST_REPLICATES = 20
_NUMBER = r"([ _.]?(id|no|nr|num|number|#|[编序]?号))?"
REPLICATE = re.compile(rf"(rep|repl|replicate|replication|repeat|repetition|重复|平行样?){_NUMBER}")
# With more values than a few, such a column is more likely a group.
MAYBE_REPLICATE = re.compile(rf"(run|trial|sample|specimen|试件|试样|样品|样本){_NUMBER}")


def replicate_columns(table: Table) -> list[str]:
    """The names of the inputs that only number the repeats."""
    inputs = [column for column in table.columns if column.role == "input"]
    if table.is_sequence or len(inputs) < 2 or not table.targets:
        return []
    return [each.name for each in inputs if starts_whole(each) and _numbers_repeats(table, each)]


def _numbers_repeats(table: Table, column: Column) -> bool:
    if REPLICATE.fullmatch(name := plain(column.name)):
        most = MOST_REPLICATES
    elif MAYBE_REPLICATE.fullmatch(name):
        most = FEWEST_RUNS - 1
    else:
        return False
    rows = np.flatnonzero(~table.excluded & ~column.missing)
    levels, level_of = np.unique(column.values[rows], return_inverse=True)
    if not 1 < levels.size <= most or (not column.is_text and levels[-1] > levels.size):
        return False
    # Without it the rows must repeat, and the repeats of a run must each have their own number.
    runs = run_numbers(table.with_roles(ignore=[column.name]))[rows]
    n_pairs = np.unique(runs * levels.size + level_of).size
    return bool(np.unique(runs).size <= 0.7 * rows.size and n_pairs >= 0.9 * rows.size)


def replicate_checks(table: Table) -> list[Check]:
    """A warning for each input that only numbers the repeats."""
    sentence = _(
        "{name} only numbers the repeats of each run; as an input it hides them, so a model may be "
        "scored on a run that it has seen."
    )
    return [
        Check(
            kind="repeats",
            title=_("{name} numbers the repeats").format(name=name),
            sentence=sentence.format(name=name),
            columns=(name,),
            remedies=(ignoring([name]),),
        )
        for name in replicate_columns(table)
    ]


def ignored_replicate_check(name: str) -> Check:
    """The reader's guess that a column only numbers the repeats."""
    sentence = _("Column {name} only numbers the repeats of each run, and is ignored.")
    return Check(
        kind="ignored_column",
        title=_("{name} numbers the repeats").format(name=name),
        sentence=sentence.format(name=name),
        columns=(name,),
        remedies=(Remedy(label=_("Use as an input"), roles={name: "input"}),),
        is_handled=True,
    )
