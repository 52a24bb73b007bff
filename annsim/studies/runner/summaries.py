"""From the outcomes of many runs to the means, spreads and error bars of a table."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from annsim.analysis.scores.titles import IN_UNITS, SCORE_TITLES
from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.values.study import Entry, Heading, Series

NUMBER_SCORES = ("rmse", "mae", "mape", "r", "r2")
CLASS_SCORES = ("accuracy", "log_loss")


@dataclass(frozen=True)
class Spread:
    """The mean and the sample standard deviation of some numbers; None if there are too few."""

    mean: float | None
    deviation: float | None
    count: int

    @classmethod
    def of(cls, numbers: Iterable[float | None]) -> "Spread":
        """The spread of the numbers that are finite. The others are left out."""
        known = [number for number in numbers if number is not None and math.isfinite(number)]
        if not known:
            return cls(None, None, 0)
        mean = math.fsum(number / len(known) for number in known)
        if len(known) == 1:
            return cls(mean, None, 1)
        deviation = math.hypot(*(number - mean for number in known)) / math.sqrt(len(known) - 1)
        return cls(mean, finite(deviation), len(known))

    def end(self, side: int) -> float | None:
        """The lower (`side` = -1) or upper (`side` = 1) end of the error bar."""
        if self.mean is None or self.deviation is None:
            return None
        return finite(self.mean + side * self.deviation)


def finite(number: float) -> float | None:
    """The number, or None if it is infinite or NaN."""
    return float(number) if math.isfinite(number) else None


def median(numbers: Sequence[float]) -> float | None:
    return float(statistics.median(numbers)) if numbers else None


def with_bars(name: str, x: Iterable[float], spreads: Sequence[Spread]) -> Series:
    """A chart's series of means, with error bars of one standard deviation."""
    return Series(
        name=name,
        x=tuple(x),
        y=tuple(each.mean for each in spreads),
        below=tuple(each.end(-1) for each in spreads),
        above=tuple(each.end(1) for each in spreads),
    )


def spread_headings(
    key: str, title: str, is_share: bool = False, shows_spread: bool = True
) -> list[Heading]:
    """The headings of two columns: a mean, and its standard deviation."""
    return [
        Heading(key=key, title=title, kind="share" if is_share else "plain"),
        Heading(
            key=f"{key}_sd",
            title=_("{score}, SD").format(score=title),
            kind="spread" if shows_spread else "detail",
        ),
    ]


def interval_headings(key: str, title: str) -> list[Heading]:
    """The headings of two columns: the ends of the interval of the score before them."""
    return [
        Heading(key=f"{key}_low", title=_("{score}, from").format(score=title), kind="end"),
        Heading(key=f"{key}_high", title=_("{score}, to").format(score=title), kind="end"),
    ]


def spread_entries(spreads: Iterable[Spread]) -> list[Entry]:
    """The cells for the columns of `spread_headings`: each mean, followed by its deviation."""
    return [entry for each in spreads for entry in (each.mean, each.deviation)]


def score_titles(targets: Iterable[ColumnCoding]) -> dict[str, str]:
    """The title of each score that suits these targets, by key. A chart opens with the first."""
    return {
        key: _(SCORE_TITLES[key])
        for target in targets
        for key in (CLASS_SCORES if isinstance(target, ClassCoding) else NUMBER_SCORES)
    }


def titled(project: Project, name: str, phrase: str = "") -> str:
    """A column's name, or a phrase about the column, with the column's unit."""
    phrase = phrase or name
    return project.data.table.phrase_title(name, phrase) if project.data else phrase


def score_of(project: Project, key: str, target: str) -> str:
    """The title of one target's score, such as "RMSE of strength", with its unit if it has one."""
    phrase = _("{score} of {target}").format(score=_(SCORE_TITLES[key]), target=target)
    return titled(project, target, phrase) if key in IN_UNITS else phrase
