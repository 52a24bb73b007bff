"""From the outcomes of many runs to the means, spreads and error bars of a table."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from annsim.analysis.scores.titles import IN_UNITS, SCORE_TITLES
from annsim.data.coding import ClassCoding, ColumnCoding, NumberCoding
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.values.study import Entry, Heading, Series
from annsim.studies.runner.trials import RunResult

NUMBER_SCORES = ("rmse", "mae", "mape", "r", "r2")
CLASS_SCORES = ("accuracy",)


@dataclass(frozen=True)
class Spread:
    """The mean and the sample standard deviation, where there are enough numbers for them."""

    mean: float | None
    deviation: float | None
    count: int

    @classmethod
    def of(cls, numbers: Iterable[float | None]) -> "Spread":
        known = [number for number in numbers if number is not None and math.isfinite(number)]
        if not known:
            return cls(None, None, 0)
        mean = math.fsum(number / len(known) for number in known)
        if len(known) == 1:
            return cls(mean, None, 1)
        deviation = math.hypot(*(number - mean for number in known)) / math.sqrt(len(known) - 1)
        return cls(mean, finite(deviation), len(known))

    @property
    def standard_error(self) -> float:
        return (self.deviation or 0.0) / math.sqrt(max(self.count, 1))

    def end(self, side: int) -> float | None:
        if self.mean is None or self.deviation is None:
            return None
        return finite(self.mean + side * self.deviation)


def finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def median(numbers: Sequence[float]) -> float | None:
    return float(statistics.median(numbers)) if numbers else None


def with_bars(name: str, x: Iterable[float], spreads: Sequence[Spread]) -> Series:
    return Series(
        name=name,
        x=tuple(x),
        y=tuple(each.mean for each in spreads),
        below=tuple(each.end(-1) for each in spreads),
        above=tuple(each.end(1) for each in spreads),
    )


def spread_headings(key: str, title: str, is_share: bool = False) -> list[Heading]:
    return [
        Heading(key=key, title=title, kind="share" if is_share else "plain"),
        Heading(key=f"{key}_sd", title=_("{score}, SD").format(score=title), kind="spread"),
    ]


def spread_entries(spreads: Iterable[Spread]) -> list[Entry]:
    return [entry for each in spreads for entry in (each.mean, each.deviation)]


def score_titles(targets: Iterable[ColumnCoding]) -> dict[str, str]:
    """The scores that suit some targets. The first is the one that a chart opens with."""
    return {
        key: _(SCORE_TITLES[key])
        for target in targets
        for key in (CLASS_SCORES if isinstance(target, ClassCoding) else NUMBER_SCORES)
    }


def titled(project: Project, name: str, phrase: str = "") -> str:
    """A column's name, or a phrase about it, with its unit."""
    phrase = phrase or name
    return project.data.table.phrase_title(name, phrase) if project.data else phrase


def score_of(project: Project, key: str, target: str) -> str:
    phrase = _("{score} of {target}").format(score=_(SCORE_TITLES[key]), target=target)
    return titled(project, target, phrase) if key in IN_UNITS else phrase


def score_headings(titles: dict[str, str]) -> list[Heading]:
    return [
        heading
        for key, title in titles.items()
        for heading in spread_headings(key, title, key in CLASS_SCORES)
    ]


def sound(outcomes: Iterable[RunResult]) -> list[RunResult]:
    """A run that has diverged is counted, but has no scores worth averaging."""
    return [outcome for outcome in outcomes if outcome.stopped_by != "diverged"]


def score_spread(outcomes: Iterable[RunResult], target: str, key: str) -> Spread:
    return Spread.of(outcome.scores[target].get(key) for outcome in sound(outcomes))


def loss(outcome: RunResult, targets: Sequence[ColumnCoding]) -> float:
    """One number to rank runs by: over the targets, the mean of RMSE / SD or of the share wrong."""

    def of(target: ColumnCoding) -> float:
        scores = outcome.scores[target.name]
        if isinstance(target, NumberCoding):
            rmse = scores["rmse"]
            return math.inf if rmse is None else rmse / (target.deviation or 1)
        return 1 - (scores["accuracy"] or 0)

    return statistics.fmean(map(of, targets))
