"""Variants of a project that are scored on the same held-out rows: their table and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from annsim.data.coding import ColumnCoding
from annsim.data.folds import held_out_rows
from annsim.data.split import Subset
from annsim.i18n import _
from annsim.project.model import learned_targets
from annsim.project.values.study import Chart, Entry, Heading
from annsim.studies.runner.pool import check_run_count
from annsim.studies.runner.study_run import RunResult, StudyRun, Variant
from annsim.studies.runner.summaries import (
    Spread,
    loss,
    not_diverged,
    score_headings,
    score_of,
    score_spread,
    score_titles,
    spread_entries,
    with_bars,
)

MOST_TARGETS_NAMED = 5


def fold_runs(variants: Sequence[Variant], n_folds: int, repeats: int) -> list[StudyRun]:
    """The runs of a cross-validation of each variant.

    They are ordered in rounds, each of one fold for every variant, so that a study that is stopped
    has been fair to all. Each repeat splits the rows afresh, and each round has start weights of
    its own.
    """
    check_run_count(len(variants) * n_folds * repeats)
    data = variants[0].project.dataset
    rounds = [
        rows
        for repeat in range(repeats)
        for rows in held_out_rows(data, n_folds, data.split.seed + repeat)
    ]
    return [
        StudyRun(variant, number, Subset.test, rows)
        for number, rows in enumerate(rounds)
        for variant in variants
    ]


def rules_of(variants: Sequence[Variant]) -> list[str]:
    """The names of the rules whose kernels the variants' runs may need."""
    return [stage.rule.name for each in variants for stage in each.project.recipe]


def fold_method(variants: Sequence[Variant], n_folds: int, repeats: int) -> str:
    """The sentences that say how a cross-validation was made, as a paper would."""
    data = variants[0].project.data
    sentence = _(
        "Scores are from {folds}-fold cross-validation (repeats: {repeats}), in the data's units, "
        "as mean ± standard deviation. Scaling was fitted afresh in each fold, and no test row "
        "was used."
    )
    if data is not None and data.is_sequence:
        sentence = _(
            "Scores are on {folds} stretches of time, each predicted by a model of its past "
            "(repeats: {repeats}), in the data's units, as mean ± standard deviation. Scaling was "
            "fitted afresh for each, and no test row was used."
        )
    n_folds = len(held_out_rows(data, n_folds, 0)) if data else n_folds  # fewer, with few groups
    return sentence.format(folds=n_folds, repeats=repeats)


@dataclass(frozen=True)
class SideBySide:
    """The outcomes of several variants that were scored on the same rows."""

    variants: Sequence[Variant]
    outcomes: Sequence[RunResult | None]  # round by round

    @property
    def targets(self) -> tuple[ColumnCoding, ...]:
        return learned_targets(self.variants[0].project)

    def rounds_of(self, place: int) -> Sequence[RunResult | None]:
        """One variant's outcome in each round, with None for a run that has not finished."""
        return self.outcomes[place :: len(self.variants)]

    def finished(self) -> list[list[RunResult]]:
        """The finished runs of each variant."""
        places = range(len(self.variants))
        return [[each for each in self.rounds_of(place) if each is not None] for place in places]

    def losses(self) -> dict[int, Spread]:
        """The loss of each variant that may win, by its place in `variants`.

        A variant may win if it has a finished run, and none that diverged.
        """
        found = {
            place: Spread.of(loss(each, self.targets) for each in runs)
            for place, runs in enumerate(self.finished())
            if len(not_diverged(runs)) == len(runs)
        }
        return {place: spread for place, spread in found.items() if spread.mean is not None}

    def by_target(self) -> Iterator[str]:
        """Findings on several targets: how they are pooled, and which has another winner."""
        losses, finished = self.losses(), self.finished()
        if len(self.targets) < 2 or len(losses) < 2:
            return
        yield _("That is over all the targets, each counting equally.")

        def best_for(targets: Sequence[ColumnCoding]) -> int:
            means = {
                at: Spread.of(loss(run, targets) for run in finished[at]).mean for at in losses
            }
            return min(means, key=lambda at: means[at] or 0)

        for target in self.targets[:MOST_TARGETS_NAMED]:
            if (best := best_for([target])) != best_for(self.targets):
                sentence = _("For {target} alone, the lowest error is with {value}.")
                yield sentence.format(target=target.name, value=self.variants[best].name)

    def counts(self) -> dict[str, tuple[Heading, list[Entry]]]:
        """The columns that count each variant's finished runs, and any that diverged."""
        finished = self.finished()
        diverged: list[Entry] = [len(runs) - len(not_diverged(runs)) for runs in finished]
        columns: dict[str, tuple[Heading, list[Entry]]] = {
            "runs": (Heading(key="runs", title=_("runs")), list(map(len, finished)))
        }
        if any(diverged):
            columns["diverged"] = Heading(key="diverged", title=_("diverged")), diverged
        return columns

    def table(
        self, first: Heading, names: Sequence[Entry], extras: Sequence[tuple[Heading, list[Entry]]]
    ) -> dict[str, Any]:
        """The headings, and a row for each target and variant."""
        titles, extras = score_titles(self.targets), [*extras, *self.counts().values()]
        target_column = [Heading(key="target", title=_("target"))] if len(self.targets) > 1 else []
        headings = [
            first,
            *target_column,
            *score_headings(titles),
            *(heading for heading, _all in extras),
        ]
        rows = [
            (
                names[place],
                *[target.name] * len(target_column),
                *spread_entries(score_spread(runs, target.name, key) for key in titles),
                *(entries[place] for _heading, entries in extras),
            )
            for target in self.targets
            for place, runs in enumerate(self.finished())
        ]
        return {"headings": tuple(headings), "rows": tuple(rows)}

    def charts(self, x: Sequence[float], held_out_name: str, **axis: Any) -> Iterator[Chart]:
        """A chart for each score of each target.

        The training score is drawn beside the held-out score, to show overfitting.
        """
        finished = self.finished()
        for target in self.targets:
            for key in score_titles([target]):
                held_out = [score_spread(runs, target.name, key) for runs in finished]
                training = [
                    Spread.of(
                        each.training_scores[target.name].get(key) for each in not_diverged(runs)
                    )
                    for runs in finished
                ]
                name = score_of(self.variants[0].project, key, target.name)
                yield Chart(
                    kind="points",
                    title=name,
                    caption=_("Mean ± standard deviation"),
                    y_title=name,
                    series=(
                        with_bars(_("training"), x, training),
                        with_bars(held_out_name, x, held_out),
                    ),
                    **axis,
                )
