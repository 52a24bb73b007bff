"""The *forms* in which a series can be given to a network: its lags, and its shaping steps."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.periods import calendar_periods, has_calendar, longest_series, periods_of
from annsim.data.sequences.seasons import with_seasons_measured
from annsim.data.split import Subset
from annsim.data.steps.apply import shaping_steps, with_shaping_steps
from annsim.data.steps.kinds import Differences, Season, Shaping, Transformation
from annsim.data.steps.transforms import TransformName
from annsim.data.table import LagsByName
from annsim.project.compared_models import with_lags_and_shaping

USUAL_LAGS, FEW_LAGS, MANY_LAGS = 12, 4, 24
FEWEST_FOR_LEVELS, ENOUGH_FOR_MANY_LAGS = 60, 400  # rows
ROWS_PER_LAG = 5
STRAIGHT, FEWEST_FOR_GROWTH = 0.993, 6  # the R² of the logs, and the rows, of steady growth
MOST_ZEROS = 0.05  # as a share; the square root would make sparse counts come out too low


class SeriesForms:
    """The forms that are worth trying for some data. Each keeps the user's own steps."""

    def __init__(self, data: Dataset) -> None:
        self.data, table = data, data.table
        self.rows = np.flatnonzero((data.subsets == Subset.training) & ~table.excluded)
        self.length = longest_series(table, self.rows)
        self.is_stacked = self.length < self.rows.size
        self.given = [column for column in table.columns if column.role == "input"]

    @cached_property
    def periods(self) -> list[float]:
        return periods_of(self.data.table, self.rows)

    @property
    def missed_period(self) -> float | None:
        """A period of the calendar's that may show in the series, but too seldom to be measured."""
        table = self.data.table
        if "season" in {*table.declined, *(step.kind for step in table.steps)}:
            return None
        periods = calendar_periods(table)
        return next((p for p in periods if p / 2 <= self.length < 2 * p), None)

    def repeating(self, lag: int) -> Dataset:
        """The form whose only inputs are the targets of `lag` steps before."""
        return with_lags_and_shaping(self.data, self._lags([lag]), ())

    def changes(self) -> list[Dataset]:
        """The targets' own changes, on each scale that they can have. The first is the usual one.

        Roots lie between steady steps and steady percentages, and on most series do better than
        either. Logs come first for steady exponential growth, and for stacked series, which only
        they make alike in size.
        """
        scales: list[TransformName | None] = [None]
        if any(self._takes("log", column) for column in self.data.table.targets):
            scales = ["log", None] if self.is_stacked else ["sqrt", "log", None]
        lags = self._lags(_up_to(min(USUAL_LAGS, self.length - 2)))
        forms = {s: self._form(lags, s, self.periods, has_differences=True) for s in scales}
        if "sqrt" in forms and self._straightness(forms["log"]) > max(
            STRAIGHT, self._straightness(forms["sqrt"])
        ):
            return [forms["log"], forms["sqrt"], forms[None]]
        return list(forms.values())

    def levels(self) -> list[Dataset]:
        """The targets' own values, with many lags and with few, for cycles and chaos.

        A short series has no such form.
        """
        if self.rows.size < FEWEST_FOR_LEVELS:
            return []
        usual = MANY_LAGS if self.length >= ENOUGH_FOR_MANY_LAGS else USUAL_LAGS
        counts = {min(count, self.length // ROWS_PER_LAG) for count in (usual, FEW_LAGS)}
        # A period that was found in the values may be a cycle that drifts, which lags can follow.
        periods = self.periods if has_calendar(self.data.table) else []
        scale: TransformName = "log" if self.is_stacked else "sqrt"
        return [self._form(self._lags(_up_to(n)), scale, periods) for n in sorted(counts)]

    def with_inputs(self) -> list[Dataset]:
        """The forms that have the inputs too. In the last, the inputs may explain any season."""
        if not self.given:
            return []
        n_lags = max(min(FEW_LAGS, self.length // (ROWS_PER_LAG * (len(self.given) + 1))), 1)
        lags = self._lags(_up_to(n_lags), range(n_lags + 1))
        scale: TransformName | None = "log" if self.is_stacked else None
        forms = [
            self._form(lags, scale, self.periods, has_differences)
            for has_differences in (True, False)
        ]
        return [*forms, self._form(lags, scale, [])] if self.periods else forms

    def _lags(self, of_targets: Iterable[int], of_inputs: Iterable[int] = ()) -> LagsByName:
        lags = {column.name: tuple(of_targets) for column in self.data.table.targets}
        return lags | {column.name: tuple(of_inputs) for column in self.given}

    def _straightness(self, form: Dataset) -> float:
        """The least R² of a straight line in time through each target's levels, in some form."""
        table, slots, shares = form.table, form.table.timeline.slots[self.rows], []
        for signal in (table.signals[column.name] for column in table.targets):
            levels = signal.steps.levels(signal.values, table.timeline)[slots]
            times, levels = (a[~np.isnan(levels)] for a in (table.timeline.times[slots], levels))
            varies = levels.size >= FEWEST_FOR_GROWTH and levels.std() > 0
            shares.append(np.corrcoef(times, levels)[0, 1] ** 2 if varies else 0)
        return float(min(shares))

    def _is_positive(self, column: Column) -> bool:
        return not (column.values[~self.data.table.excluded] <= 0).any()

    def _takes(self, scale: TransformName, column: Column) -> bool:
        """Whether a column is a target that can have a scale, and has none of the user's."""
        if column.role != "target" or column.transform:
            return False
        values = column.values[~self.data.table.excluded]
        has_roots = not (values < 0).any() and np.mean(values == 0) <= MOST_ZEROS
        return bool(has_roots) if scale == "sqrt" else self._is_positive(column)

    def _form(
        self,
        lags: LagsByName,
        scale: TransformName | None,
        periods: Sequence[float],
        has_differences: bool = False,
    ) -> Dataset:
        """The data with these lags, and with these steps wherever the user has none of the kind."""
        table, own = self.data.table, shaping_steps(self.data.table)
        steps: list[Shaping] = []
        for column in (c for c in table.columns if lags.get(c.name) and not c.is_text):
            name, is_scaled = column.name, False
            if scale and self._takes(scale, column):
                steps.append(Transformation(column=name, function=scale))
                is_scaled = self._is_positive(column)
            if not table.series_steps(column).seasons:
                steps += [
                    Season(column=name, period=p, is_multiplicative=is_scaled) for p in periods
                ]
            if has_differences and not table.series_steps(column).has_differences:
                steps.append(Differences(column=name))
        steps = [step for step in steps if step.kind not in table.declined]
        return with_lags_and_shaping(self.data, lags, self._without_flat_seasons(own, steps))

    def _without_flat_seasons(
        self, own: Sequence[Shaping], added: Sequence[Shaping]
    ) -> list[Shaping]:
        """All the steps, but for any added season that turns out to be only noise."""
        if not any(isinstance(step, Season) for step in added):
            return [*own, *added]
        table = with_seasons_measured(
            with_shaping_steps(self.data.table, [*own, *added]), self.rows
        )
        flat = [
            s.unmeasured() for s in table.steps if isinstance(s, Season) and not s.patterns.any()
        ]
        return [*own, *(step for step in added if step not in flat)]


def _up_to(longest: int) -> range:
    """The lags from 1 on. There is at least one."""
    return range(1, max(longest, 1) + 1)
