"""The past values that a sequence's model is given, looked up along its timeline."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annsim.data.column import Column
from annsim.data.sequences.series_steps import SeriesSteps
from annsim.data.sequences.timeline import Timeline
from annsim.value import read_only


class LaggedInput(NamedTuple):
    """One input of a model: the value that a column had `lag` steps earlier."""

    column: str
    lag: int

    @property
    def name(self) -> str:
        return f"{self.column}(k-{self.lag})" if self.lag else self.column


class Signal(NamedTuple):
    """A column of a sequence, with its values by slot."""

    column: Column  # only for its name, role and kind
    steps: SeriesSteps
    values: np.ndarray

    def as_column(self, values: np.ndarray, lag: int | None = None) -> Column:
        """Learned values of this column as a column: an input at a lag, or else a target."""
        column, name = self.column, self.column.name
        if lag is not None:
            name = LaggedInput(self.steps.notation(name), lag).name
        return column.but(
            name=name,
            role=column.role if lag is None else "input",
            values=read_only(values),
            **({"transform": None, "unit": ""} if self.steps else {}),
        )


def lagged_columns(
    taps: Sequence[LaggedInput],
    signals: Mapping[str, Signal],
    timeline: Timeline,
    slots: np.ndarray,
    bridges: bool = True,
) -> list[Column]:
    """A column for each tap, with a row for each of `slots`. A past that is unknown is missing.

    With `bridges`, a few missing steps are filled in from the values on both sides. A target's are
    not used before the later of those has been measured, as that would give the answer away.
    """
    learned, known_at = {}, {}
    for name in {tap.column for tap in taps}:
        column, steps, values = signals[name]
        levels = steps.levels(values, timeline)
        if bridges:
            levels, known_at[name] = timeline.bridged(levels, is_held=column.is_text)
        learned[name] = steps.learned(levels, timeline)
    columns = []
    for name, lag in taps:
        values = timeline.earlier(learned[name], lag)[slots]
        if bridges and signals[name].column.role == "target":
            values[known_at[name][(slots - lag).clip(0)] >= slots] = np.nan
        columns.append(signals[name].as_column(values, lag))
    return columns
