"""Variants of a project that are scored on the same held-out rows: their table and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from annsim.analysis.scores.formulas import ActualVsPredicted
from annsim.analysis.scores.held_out import Lead, as_decided, lead, row_losses, scored_answers
from annsim.analysis.scores.titles import SHARES
from annsim.analysis.verdict import HeldOutScores
from annsim.data.coding import ColumnCoding
from annsim.i18n import _
from annsim.project.model import learned_targets
from annsim.project.values.run_result import RunResult
from annsim.project.values.study import Chart, Entry, Heading, Series
from annsim.studies.runner.rounds import Outcomes, Rounds
from annsim.studies.runner.study_run import Variant
from annsim.studies.runner.summaries import (
    Spread,
    interval_headings,
    score_of,
    score_titles,
    spread_headings,
    with_bars,
)

MOST_TARGETS_NAMED = 5
HAVE_INTERVALS = ("rmse", "mae", "r2", "accuracy", "log_loss")

Bar = tuple[float | None, float | None, float | None]  # a value, and the ends of its error bar
Column = tuple[Heading, list[Entry]]


def bar_series(name: str, x: Sequence[float], bars: Sequence[Bar]) -> Series:
    y, below, above = zip(*bars, strict=True)
    return Series(name=name, x=tuple(x), y=y, below=below, above=above)


@dataclass(frozen=True)
class SideBySide:
    """The outcomes of several variants, in the rounds that all of them have finished.

    A variant is known by its place in `variants`, and a target by its place in `targets`.
    """

    rounds: Rounds
    outcomes: Outcomes

    @property
    def variants(self) -> Sequence[Variant]:
        return self.rounds.variants

    @property
    def targets(self) -> tuple[ColumnCoding, ...]:
        return learned_targets(self.variants[0].project)

    @cached_property
    def finished(self) -> list[dict[int, RunResult]]:
        """Each variant's runs, by the number of their round."""
        width = len(self.variants)
        whole = [
            number
            for number in range(self.rounds.n_rounds)
            if all(self.outcomes[number * width : (number + 1) * width])
        ]
        return [
            {number: run for number in whole if (run := self.outcomes[number * width + place])}
            for place in range(width)
        ]

    def predictions(self, place: int, numbers: Sequence[int]) -> list[ActualVsPredicted]:
        """For each target, a variant's predictions in some rounds. Empty if they all diverged."""
        answered = {n: a for n in numbers if (a := self.finished[place][n].answers) is not None}
        if not answered:
            return []
        rows = np.concatenate([self.rounds.runs[n * len(self.variants)].rows for n in answered])
        order, answers = np.argsort(rows), np.vstack(list(answered.values()))
        found = scored_answers(self.rounds.data, rows[order], answers[order])
        return as_decided(self.variants[0].project, found)

    @cached_property
    def _by_repeat(self) -> list[list[list[ActualVsPredicted]]]:
        """The pooled predictions, by variant, repeat and target."""
        repeats: dict[int, list[int]] = {}
        for number in self.finished[0]:
            repeats.setdefault(number // self.rounds.n_folds, []).append(number)
        return [
            [found for numbers in repeats.values() if (found := self.predictions(place, numbers))]
            for place in range(len(self.variants))
        ]

    @cached_property
    def pooled(self) -> list[list[list[HeldOutScores]]]:
        """The pooled scores, by variant, repeat and target. Only folds have intervals."""

        def scored(found: ActualVsPredicted) -> HeldOutScores:
            if self.rounds.are_folds:
                return HeldOutScores.of(self.rounds.data, found)
            return HeldOutScores(found, found.pooled_scores(), {})

        return [[list(map(scored, found)) for found in own] for own in self._by_repeat]

    @cached_property
    def by_round(self) -> list[dict[int, list[dict[str, Any]]]]:
        """The scores of each run by itself, by variant, round and target."""
        return [
            {n: [each.pooled_scores() for each in self.predictions(place, [n])] for n in runs}
            for place, runs in enumerate(self.finished)
        ]

    def spread(self, place: int, target: int, key: str) -> Spread:
        """The mean and deviation of a score over a variant's runs, each scored by itself."""
        return Spread.of(each[target].get(key) for each in self.by_round[place].values() if each)

    def score(self, place: int, target: int, key: str) -> Bar:
        """A variant's pooled score and its interval, each as the mean over the repeats."""
        repeats = [each[target] for each in self.pooled[place]]
        bars = [(each.scores.get(key), *each.intervals.get(key, (None, None))) for each in repeats]
        score, low, high = (Spread.of(bar[at] for bar in bars).mean for at in range(3))
        return score, low, high

    def losses(self, targets: slice = slice(None)) -> dict[int, float]:
        """The mean loss of each variant that may win: it has predictions, and never diverged."""
        return {
            place: fmean(row_losses(each).mean() for found in own for each in found[targets])
            for place, own in enumerate(self._by_repeat)
            if own and not any(run.has_diverged for run in self.finished[place].values())
        }

    def lead(self, place: int, other: int) -> Lead:
        """One variant's lead over another. Repeats share their rows, so they make it no surer."""
        pairs = zip(self._by_repeat[place], self._by_repeat[other], strict=True)
        leads = [lead(self.rounds.data, ours, theirs) for ours, theirs in pairs]
        return Lead(fmean(each.gain for each in leads), fmean(each.sureness for each in leads))

    def if_stopped(self) -> Iterator[str]:
        """For an unfinished study, the finding that says how much of it is compared."""
        counts = {"count": len(self.finished[0]), "planned": self.rounds.n_rounds}
        if counts["count"] == counts["planned"]:
            return
        if self.rounds.are_folds:
            yield _("Only the folds that all have finished count: {count} of {planned}.").format(
                **counts
            )
        else:
            yield _("Only the repeats that all have finished count: {count} of {planned}.").format(
                **counts
            )

    def by_target(self) -> Iterator[str]:
        """Findings on several targets: how they are pooled, and which has another winner."""
        if len(self.targets) < 2 or len(losses := self.losses()) < 2:
            return
        yield _("That is over all the targets, each counting equally.")
        for at, target in enumerate(self.targets[:MOST_TARGETS_NAMED]):
            own = self.losses(slice(at, at + 1))
            if (best := min(own, key=own.__getitem__)) != min(losses, key=losses.__getitem__):
                sentence = _("For {target} alone, the lowest error is with {value}.")
                yield sentence.format(target=target.name, value=self.variants[best].name)

    def counts(self) -> list[Column]:
        """The columns that count each variant's finished runs, and any that diverged."""
        diverged: list[Entry] = [
            sum(run.has_diverged for run in runs.values()) for runs in self.finished
        ]
        columns: list[Column] = [
            (Heading(key="runs", title=_("runs")), list(map(len, self.finished)))
        ]
        if any(diverged):
            columns.append((Heading(key="diverged", title=_("diverged")), diverged))
        return columns

    def table(
        self, first: Heading, names: Sequence[Entry], extras: Sequence[Column]
    ) -> dict[str, Any]:
        """The headings, and a row for each target and variant."""
        titles, extras = score_titles(self.targets), [*extras, *self.counts()]
        are_folds = self.rounds.are_folds
        target_column = [Heading(key="target", title=_("target"))] if len(self.targets) > 1 else []
        headings = [first, *target_column]
        for key, title in titles.items():
            headings += spread_headings(key, title, key in SHARES, shows_spread=not are_folds)
            headings += interval_headings(key, title) if are_folds and key in HAVE_INTERVALS else []

        def scores(place: int, target: int) -> Iterator[Entry]:
            for key in titles:
                score, *ends = self.score(place, target, key)
                yield from (score, self.spread(place, target, key).deviation)
                yield from ends if are_folds and key in HAVE_INTERVALS else ()

        rows = [
            (
                name,
                *[target.name] * len(target_column),
                *scores(place, at),
                *(entries[place] for _heading, entries in extras),
            )
            for at, target in enumerate(self.targets)
            for place, name in enumerate(names)
        ]
        return {"headings": (*headings, *(h for h, _entries in extras)), "rows": tuple(rows)}

    def charts(self, x: Sequence[float], **axis: Any) -> Iterator[Chart]:
        """A chart for each score of each target.

        The training score is drawn beside the held-out score, to show overfitting.
        """
        places = range(len(self.variants))
        for at, target in enumerate(self.targets):
            for key in score_titles([target]):
                training = [
                    Spread.of(training_score(run, target.name, key) for run in runs.values())
                    for runs in self.finished
                ]
                if self.rounds.are_folds:
                    caption = _("Pooled over the folds, with its 90% interval")
                    # The folds share their training rows, so this spread is no such interval.
                    training = [Spread(each.mean, None, each.count) for each in training]
                    judged = bar_series(_("held out"), x, [self.score(p, at, key) for p in places])
                else:
                    caption = _("Mean ± standard deviation")
                    judged = with_bars(
                        _("validation"), x, [self.spread(p, at, key) for p in places]
                    )
                name = score_of(self.variants[0].project, key, target.name)
                series = (with_bars(_("training"), x, training), judged)
                yield Chart(
                    kind="points", title=name, caption=caption, y_title=name, series=series, **axis
                )


def training_score(run: RunResult, target: str, key: str) -> float | None:
    """A run's score on the rows that it learned from, if that is known."""
    return run.training_scores.get(target, {}).get(key)
