"""The runs of a study of several variants, in rounds: one run of each, judged on the same rows."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Self

from annsim.analysis.sequence_verdict import study_sentences
from annsim.data.dataset import Dataset
from annsim.data.folds import USUAL_FOLDS, held_out_rows
from annsim.data.sequences.back_tests import horizon_of, is_back_tested
from annsim.data.split import Subset
from annsim.i18n import _, paragraph_of
from annsim.project.edits.class_weights import decision_sentences
from annsim.project.project import Project
from annsim.project.values.model_table import ComparedModel, ModelTable
from annsim.project.values.run_result import RunResult
from annsim.project.values.study import Results
from annsim.studies.fitting.table_rows import as_row, on_table, row_of, table_for
from annsim.studies.runner.pool import StudyPlan, check_run_count
from annsim.studies.runner.study_run import StudyRun, Variant

Outcomes = Sequence[RunResult | None]  # round by round, and within a round variant by variant
# Gives the title of a variant's row in the table of models, from its runs.
RowTitle = Callable[[Variant, Sequence[RunResult]], str]


@dataclass(frozen=True)
class Rounds:
    """Some variants, and their runs in an order that is fair to all if the study is stopped."""

    variants: Sequence[Variant]
    runs: Sequence[StudyRun]
    n_folds: int = 1  # rounds in each repeat, which together predict each judged row once
    table: ModelTable | None = None  # if the rounds are the folds of a table of models

    @classmethod
    def of_folds(
        cls, project: Project, variants: Sequence[Variant], n_folds: int, repeats: int
    ) -> Self:
        """A cross-validation of each variant. One of the usual size has the table's own folds.

        Each further repeat deals the rows afresh, and each round has start weights of its own.
        """
        check_run_count(len(variants) * n_folds * repeats)
        table = table_for(project)
        variants = [on_table(each, table) for each in variants]
        data = variants[0].project.dataset
        is_usual = repeats == 1 and table.n_folds > 0 and n_folds in (USUAL_FOLDS, table.n_folds)
        seeds = range(table.split.seed, table.split.seed + repeats)
        deals = (
            [table.fold_rows()] if is_usual else [held_out_rows(data, n_folds, s) for s in seeds]
        )
        runs = [
            StudyRun(variant, number, held_out=rows, shuffles=is_usual)
            for number, rows in enumerate(rows for deal in deals for rows in deal)
            for variant in variants
        ]
        return cls(variants, runs, len(deals[0]), table if is_usual else None)

    @classmethod
    def of_repeats(cls, variants: Sequence[Variant], judged_on: Subset, repeats: int) -> Self:
        """Some runs of each variant on the project's own rows, from different start weights."""
        check_run_count(len(variants) * repeats)
        # A lone run starts where Reset would, so that a course's own start weights are used.
        starts = range(repeats) if repeats > 1 else [None]
        return cls(variants, [StudyRun(v, start, judged_on) for start in starts for v in variants])

    @property
    def data(self) -> Dataset:
        return self.variants[0].project.dataset

    @property
    def n_rounds(self) -> int:
        return len(self.runs) // len(self.variants)

    @property
    def are_folds(self) -> bool:
        return self.runs[0].held_out is not None

    def with_runs(self, **changes: bool) -> Self:
        """The rounds with some fields of every run changed."""
        return replace(self, runs=[replace(run, **changes) for run in self.runs])  # type: ignore[arg-type]

    def plan(self, results: Callable[[Outcomes], Results]) -> StudyPlan:
        """A plan that makes these runs, apart from those that the table has made already.

        So a model never has one error in the table of models and another in a study.
        """
        rules = [stage.rule.name for each in self.variants for stage in each.project.recipe]
        plan = StudyPlan(self.runs, results, rules, order=self._largest_first())
        if (table := self.table) is None:
            return plan
        rows = [row_of(each, table) for each in self.variants]
        starts = [
            RunResult(answers=row.answers[table.folds == number]) if row else None
            for number in range(table.n_folds)
            for row in rows
        ]
        return replace(plan, starts=starts)

    def _largest_first(self) -> list[int]:
        """The places of the runs, round by round, and in each with the largest network first.

        The last two rounds are taken as one, so that the cores end on short runs and together.
        """
        sizes = [each.project.network.n_weights for each in self.variants]

        def turn(place: int) -> tuple[int, int]:
            number, variant = divmod(place, len(sizes))
            return min(number, self.n_rounds - 2), -sizes[variant]

        return sorted(range(len(self.runs)), key=turn)

    def plan_with_rows(
        self, results: Callable[[Outcomes], Results], subject: str, title_of: RowTitle
    ) -> StudyPlan:
        """A `plan` that also adds the variants to the table of models, if it has its folds."""
        plan = self.plan(results)
        return (
            replace(plan, table=partial(self._with_rows, subject, title_of)) if self.table else plan
        )

    def _with_rows(self, subject: str, title_of: RowTitle, outcomes: Outcomes) -> ModelTable:
        """The table with a row for each variant that has finished every fold.

        The rows of an earlier study of the same subject go, unless they were once the model.
        """
        assert self.table is not None
        known = [row_of(each, self.table) for each in self.variants]
        table = self.table.but(
            models=tuple(
                row
                for row in self.table.models
                if not row.key.startswith(f"{subject}:")
                or row.weights is not None
                or any(row is each for each in known)
            )
        )
        for place, variant in enumerate(self.variants):
            own = outcomes[place :: len(self.variants)]
            folds = [each for each in own if each is not None and not each.has_diverged]
            if known[place] is None and len(folds) == table.n_folds:
                row = as_row(
                    f"{subject}:{variant.name}", title_of(variant, folds), variant, table, folds
                )
                table = table.with_model(_distinct(row, table))
        return table

    def method(self, finished: Collection[int]) -> str:
        """The sentences that say how a cross-validation was made, as a paper would.

        `finished` has the numbers of the rounds that were scored.
        """
        sentence = _(
            "Scores are pooled over {folds}-fold cross-validation, in the data's units, with 90% "
            "intervals. Each row was predicted by a model that had not seen it, and no test row "
            "was used."
        )
        if self.data.is_sequence:
            sentence = _(
                "Scores are pooled over {folds} stretches of time, each predicted by a model of "
                "its past, in the data's units, with 90% intervals. No test row was used."
            )
        if is_back_tested(self.data.table) and not horizon_of(self.data.table):
            sentence = _(
                "Scores are pooled over {folds} stretches of the log, each predicted by a model of "
                "the others, in the data's units, with 90% intervals. No test row was used."
            )
        sentences = [sentence.format(folds=self.n_folds), *study_sentences(self.data)]
        if (repeats := len({number // self.n_folds for number in finished})) > 1:
            sentences.append(_("They are the mean of {count} repeats.").format(count=repeats))
        if len(finished) < self.n_rounds:
            stopped = _(
                "The study was stopped early, and only {count} of {planned} folds were run."
            )
            sentences.append(stopped.format(count=len(finished), planned=self.n_rounds))
        return paragraph_of([*sentences, *decision_sentences(self.variants[0].project)])


def _distinct(row: ComparedModel, table: ModelTable) -> ComparedModel:
    """A new row, numbered if its key or its title is taken."""
    taken = {text for each in table.models for text in (each.key, each.title)}
    if not {row.key, row.title} & taken:
        return row
    numbered = (
        (f"{row.key} {n}", _("{title} ({number})").format(title=row.title, number=n))
        for n in count(2)
    )
    key, title = next(pair for pair in numbered if not taken.intersection(pair))
    return row.but(key=key, title=title)
