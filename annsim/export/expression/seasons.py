"""Seasons in a step function: the terms of `data/sequences/series_steps.py`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annsim.data.sequences.series_steps import SeriesSteps
from annsim.data.sequences.spacing import Spacing
from annsim.data.steps.kinds import Season
from annsim.data.table import Table
from annsim.export.expression.stateful import Statements
from annsim.export.expression.terms import Array, Assignment, Op, Term, number, summed
from annsim.export.expression.transforms import transformed, turned_back
from annsim.i18n import N_, _

NOW, BEFORE = range(2)  # a season is looked up for this time step, and for the one before
_COUNTED = {
    "number": N_("the value of the time column"),
    "second": N_("the seconds since 1 January 1970"),
    "weekday": N_("the weekdays ({days}) since 1 January 1970"),
    "month": N_("the months since January 1970"),
}


@dataclass(frozen=True)
class LevelTerms:
    """The way from a column's own values to its levels, and back."""

    steps: SeriesSteps
    patterns: Sequence[Assignment]  # for each season, its value NOW and BEFORE

    def notation(self, name: str) -> str:
        """How the level is written, such as ln(sales*)."""
        return replace(self.steps, has_differences=False).notation(name)

    def level(self, value: Term, when: int) -> Term:
        logs, offset = self._season(when)
        value = value if logs.is_number(0) else value / Op.FULL_EXP(logs)
        level = transformed(self.steps.transform, value) - offset
        return Op.IF(Op.FINITE(level), level, Op.MISSING()) if self.steps.transform else level

    def value(self, level: Term) -> Term:
        logs, offset = self._season(NOW)
        value = turned_back(self.steps.transform, level + offset)
        return value if logs.is_number(0) else value * Op.FULL_EXP(logs)

    def _season(self, when: int) -> tuple[Term, Term]:
        """The sum of the multiplicative seasons' patterns, and that of the others."""
        logs, offsets = list[Term](), list[Term]()
        for season, pattern in zip(self.steps.seasons, self.patterns, strict=True):
            (logs if season.is_multiplicative else offsets).append(pattern.at(when))
        return summed(logs), summed(offsets)


def seasons_of(table: Table) -> list[Season]:
    modelled = (column for column in table.columns if column.is_modelled)
    return [season for column in modelled for season in table.series_steps(column).seasons]


def look_up(
    body: Statements, tag: str, season: Season, time: Term, names: Sequence[str], series: Term
) -> Assignment:
    """Add the statements that find a season's pattern NOW and BEFORE.

    `series` is a place among `names`, or 0 for another series. It is not used for a lone one.
    """
    rows = [pattern_of(season, name) for name in ([None, *names] if len(names) > 1 else names)]
    n_places = round(season.period)
    first = number(n_places) * series + 1 if len(names) > 1 else number(1)
    patterns = Array(f"patterns{tag}", np.concatenate(rows))

    def at(place: Term) -> Term:
        return Op.PICK(patterns, Op.MODULO(place, float(n_places)) + first)

    title = _("{name}: its season of {period:.4g} steps, now and one step before")
    title, times = title.format(name=season.column, period=season.period), [time, time - 1]
    if n_places == season.period:
        return body.vector(f"season{tag}", title, *map(at, times))
    places = (number(n_places / season.period) * Op.MODULO(t, season.period) for t in times)
    place = body.vector(f"place{tag}", title, *places).each
    whole = body.vector(f"whole{tag}", "", Op.FLOOR(place), size=2).each
    between = at(whole) + (place - whole) * (at(whole + 1) - at(whole))
    return body.vector(f"season{tag}", "", between, size=2)


def pattern_of(season: Season, name: str | None) -> np.ndarray:
    """One series' pattern. A series that was not measured gets the mean of the others."""
    if not season.series:
        return np.zeros(round(season.period))
    is_known = name in season.series
    return np.asarray(
        season.patterns[season.series.index(name)] if is_known else season.patterns.mean(axis=0)
    )


def time_sentence(spacing: Spacing | None) -> str:
    """How a season's time is counted."""
    if spacing is None:
        return _("The time is the number of steps since the first row of the series.")
    sentence = _("The time is {count}, divided by {size:.12g} and rounded down.")
    if spacing.size == 1:
        sentence = _("The time is {count}, rounded down.")
    count = _(_COUNTED[spacing.unit]).format(days=" ".join(spacing.day_names))
    return sentence.format(count=count, size=spacing.size)
