"""Back-tests: which free runs a sequence's model is judged on.

A *series* is forecast from many held-out rows, each time as far as the *horizon*. A *plant* is
driven by its inputs, and runs free through all of the held-out rows at once.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.sequences.spacing import MOST_BRIDGED
from annsim.data.sequences.timeline import Timeline
from annsim.data.split import Subset
from annsim.data.table import Table

SHORTEST_HORIZON, LONGEST_HORIZON, LONGEST_SEASON_AHEAD = 6, 24, 53
MOST_FORECASTS, MOST_STEPS = 60, 10_000  # from one fold, which bounds the size of a saved table


def unfed_inputs(table: Table) -> list[str]:
    """The inputs that a formula ties to a target, so that their future is not known beforehand.

    Only a target itself is fed back. A column that is derived from one is not, and neither is the
    past of a column that one is derived from.
    """
    if not table.derivations:
        return []
    targets = {column.name for column in table.targets}
    given = [column for column in table.sources if column.role == "input"]
    planned = table.needed_for(column for column in given if 0 in table.lags_of(column))
    unknown = targets | (table.needed_for(table.targets) - planned)
    return [column.name for column in given if unknown & table.needed_for([column])]


def is_back_tested(table: Table) -> bool:
    """Whether models of a table are judged on free runs: it is a sequence of quantities."""
    are_numbers = bool(table.targets) and not any(column.is_text for column in table.targets)
    return table.is_sequence and are_numbers and not unfed_inputs(table)


def is_plant(table: Table) -> bool:
    """Whether a sequence is a plant's log: it has inputs, and its steps are not the calendar's."""
    spacing = table.timeline.spacing
    has_inputs = any(column.role == "input" for column in table.columns)
    return has_inputs and not (spacing and spacing.is_dated)


def horizon_of(table: Table) -> int:
    """How many steps ahead a sequence is judged. It is 0 for a plant, whose runs have no limit.

    Unless the user has chosen, it is whole seasons, and at most a quarter of the series.
    """
    if table.horizon or is_plant(table):
        return table.horizon or 0
    timeline = table.timeline
    length = int(np.bincount(timeline.series).max(initial=0))
    periods = timeline.spacing.periods if timeline.spacing else ()
    if periods and (season := round(periods[0])) <= LONGEST_SEASON_AHEAD:
        usual = season if season >= 2 * SHORTEST_HORIZON else 2 * season
    else:
        usual = min(max(length // 10, SHORTEST_HORIZON), LONGEST_HORIZON)
    return max(min(usual, length // 4), 1) if length else usual


@dataclass(frozen=True)
class BackTest:
    """Some free runs, and the measured rows that they are compared with."""

    starts: np.ndarray  # the first slot of each run
    lengths: np.ndarray
    is_scored: np.ndarray  # [run, step]
    rows: np.ndarray  # the row of each scored step, run by run; a row may be in several runs

    @classmethod
    def of(cls, timeline: Timeline, rows: np.ndarray, steps_ahead: np.ndarray) -> Self:
        """The runs behind some scored rows, which are listed run by run."""
        starts = timeline.slots[rows] - steps_ahead + 1
        begins = np.diff(starts, prepend=-1) != 0
        is_scored = np.zeros((begins.sum(), steps_ahead.max(initial=0)), bool)
        is_scored[begins.cumsum() - 1, steps_ahead - 1] = True
        return cls(starts[begins], steps_ahead[np.roll(begins, -1)], is_scored, rows)

    @property
    def steps_ahead(self) -> np.ndarray:
        """For each of `rows`, how many steps ahead it was predicted, from 1."""
        return np.nonzero(self.is_scored)[1] + 1


def latest_rows(data: Dataset) -> tuple[Subset, np.ndarray]:
    """The rows that a model knows least: the test rows, or else validation or training rows."""
    subset = next((each for each in reversed(Subset) if data.rows(each).size), Subset.training)
    return subset, data.rows(subset)


def back_test(data: Dataset, held_out: np.ndarray, horizon: int | None = None) -> BackTest:
    """The runs that judge a model on some held-out rows. They are the same whatever its lags.

    A forecast may go on past those rows, but not from other rows into the test rows.
    """
    table, timeline = data.table, data.table.timeline
    targets = np.column_stack([table.signals[column.name].values for column in table.targets])
    is_measured = np.isfinite(targets.sum(axis=1))
    is_open = np.ones(timeline.n_slots, bool)
    if not (data.subsets[held_out] == Subset.test).any():
        is_open[timeline.slots[data.subsets == Subset.test]] = False
    slots = np.sort(timeline.slots[held_out])
    return runs_from(timeline, slots, is_measured & is_open, horizon or horizon_of(table))


def runs_from(
    timeline: Timeline, slots: np.ndarray, is_measured: np.ndarray, horizon: int
) -> BackTest:
    """Forecasts from some sorted slots or, with no horizon, free runs through them."""
    if horizon:
        starts = slots[(timeline.earlier(is_measured.astype(float), 1)[slots] == 1)]
        starts = starts[is_measured[starts]]
        most = min(MOST_FORECASTS, max(MOST_STEPS // horizon, 2))
        if starts.size > most:  # at irregular steps, so as to meet every part of a season
            chosen = np.random.default_rng(0).choice(starts[1:], most - 1, replace=False)
            starts = np.append(starts[0], np.sort(chosen))
        lengths = np.minimum(timeline.stretch_ends[starts] - starts, horizon)
    else:
        starts, lengths = unbroken_runs(timeline, slots)
        is_measured = is_measured & np.isin(np.arange(timeline.n_slots), slots)
    steps = np.arange(lengths.max(initial=0))
    reached = np.minimum(starts[:, None] + steps, timeline.n_slots - 1)
    is_scored = (steps < lengths[:, None]) & is_measured[reached]
    return BackTest(starts, lengths, is_scored, timeline.rows[reached[is_scored]])


def unbroken_runs(timeline: Timeline, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and lengths of the fewest runs that cover some sorted slots and no long gap."""
    stretches = timeline.stretches[slots]
    begins = np.diff(stretches, prepend=-1) > 0
    begins |= np.diff(slots, prepend=0) > MOST_BRIDGED + 1
    return slots[begins], slots[np.roll(begins, -1)] - slots[begins] + 1
