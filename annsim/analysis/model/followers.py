"""The derived inputs that cannot be set on their own, since other inputs decide them.

If water, cement and their ratio are all inputs, the ratio is a *follower* and the others are
*free*. If water is not an input, the ratio is free too. A subtotal that came with the table is a
follower as well. Rows are as in `what_if.py`.
"""

import numpy as np

from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.past_values import LaggedInput
from annsim.data.steps.column_formula import formula_values
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _, listing

MOST_NAMED = 20


def follower_places(table: Table) -> list[int]:
    """The places of the followers among a table's inputs."""
    if not table.derivations:
        return list(table.restatements)
    inputs = set(table.taps)

    def follows(tap: LaggedInput) -> bool:
        step = table.derivations.get(tap.column)
        used = [LaggedInput(name, tap.lag) for name in step.columns] if step else []
        return bool(used) and all(each in inputs or follows(each) for each in used)

    restated = table.restatements
    return [place for place, tap in enumerate(table.taps) if place in restated or follows(tap)]


def free_places(table: Table) -> list[int]:
    followers = follower_places(table)
    return [place for place in range(len(table.taps)) if place not in followers]


def check_free(table: Table, place: int) -> None:
    """Refuse to set or move an input that follows others."""
    if place in follower_places(table):
        tap = table.taps[place]
        message = _("{name} is worked out from {columns}, and follows them; set those instead.")
        if restated := table.restatements.get(place):
            columns = listing(table.taps[source].name for source in restated.sources)
        else:
            columns = listing(table.derivations[tap.column].columns)
        raise InputError(message.format(name=tap.name, columns=columns))


def derived_input_sentences(table: Table) -> list[str]:
    """What a reader must know of derived inputs, to judge the effect of any one input."""
    names = [table.taps[place].name for place in follower_places(table)]
    sentence = _("These derived inputs follow the inputs that they are worked out from: {names}.")
    followers = sentence.format(names=listing(names, MOST_NAMED)) if names else ""
    return list(filter(None, [followers, partial_effect_sentence(table)]))


def partial_effect_sentence(table: Table) -> str:
    """The sentence on inputs that a free derived input is worked out from, or "" if none is.

    Cement may seem to have no effect, if all of it lies in the ratio of water to cement.
    """
    free = list(dict.fromkeys(table.taps[place].column for place in free_places(table)))
    behind = {
        name: table.needed_for([table.column(name)]).intersection(free) - {name}
        for name in free
        if name in table.derivations
    }
    if not (shared := set[str]().union(*behind.values())):
        return ""
    return _("The effect of {names} leaves out the part that goes through {derived}.").format(
        names=listing([name for name in free if name in shared], MOST_NAMED),
        derived=listing([name for name, used in behind.items() if used], MOST_NAMED),
    )


def with_followers(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """Some rows with each follower worked out anew. It is NaN where its formula has no value."""
    table, codings = data.table, data.coding.inputs
    if not (followers := follower_places(table)):
        return rows
    rows = rows.copy()
    for place, (sources, factors) in table.restatements.items():
        rows[:, place] = rows[:, sources] @ factors
    known = {table.taps[place]: place for place in (*free_places(table), *table.restatements)}

    def column_of(tap: LaggedInput) -> Column:
        if tap in known:
            return input_column(codings[known[tap]], rows[:, known[tap]]).but(name=tap.column)
        step = table.derivations[tap.column]
        used = [column_of(LaggedInput(name, tap.lag)) for name in step.columns]
        return Column(name=tap.column, values=formula_values(step.formula, used, len(rows)))

    for place in followers:
        rows[:, place] = known_numbers(codings[place], column_of(table.taps[place]))
    return rows


def input_column(coding: ColumnCoding, numbers: np.ndarray) -> Column:
    """One input's numbers as a column."""
    if isinstance(coding, ClassCoding):
        return Column(name=coding.name, kind="category", labels=coding.classes, values=numbers)
    return Column(name=coding.name, values=numbers)


def known_numbers(coding: ColumnCoding, column: Column) -> np.ndarray:
    """The inverse of `input_column`. A class that training never saw is NaN, like a missing one."""
    if isinstance(coding, ClassCoding):
        numbers = coding.class_numbers(column)
        return np.where(numbers < 0, np.nan, numbers)
    return column.values
