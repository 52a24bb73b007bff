"""k-fold cross-validation of a project's own recipe."""

from functools import partial

from annsim.i18n import _
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.values.study import Chart, Entry, Heading, Results, Series
from annsim.project.values.study_specs import CrossValidation
from annsim.studies.runner.checks import check_supervised
from annsim.studies.runner.pool import StudyPlan
from annsim.studies.runner.side_by_side import fold_method, fold_runs, rules_of
from annsim.studies.runner.study_run import RunResult, Variant, bare
from annsim.studies.runner.summaries import (
    Spread,
    not_diverged,
    score_headings,
    score_of,
    score_spread,
    score_titles,
    spread_entries,
    with_bars,
)


def plan(project: Project, spec: CrossValidation) -> StudyPlan:
    start = bare(project)
    check_supervised(start)
    variant = Variant("", start)
    runs = fold_runs([variant], spec.folds, spec.repeats)
    return StudyPlan(runs, partial(_results, spec, variant), rules_of([variant]))


def _results(spec: CrossValidation, variant: Variant, outcomes: list[RunResult | None]) -> Results:
    targets = learned_targets(variant.project)
    titles, findings, charts = score_titles(targets), [], []
    target_column = [Heading(key="target", title=_("target"))] if len(targets) > 1 else []
    finished = {number: each for number, each in enumerate(outcomes, 1) if each is not None}
    rows: list[tuple[Entry, ...]] = []
    for target in targets:
        name = [target.name] * len(target_column)
        means = [score_spread(finished.values(), target.name, key) for key in titles]
        rows.append((_("mean"), *name, *spread_entries(means), None))
        for number, each in finished.items():
            own = [score_spread([each], target.name, key) for key in titles]
            rows.append((number, *name, *spread_entries(own), each.scores[target.name]["rows"]))
        for key in score_titles([target]):
            title = score_of(variant.project, key, target.name)
            charts.append(_chart(target.name, key, title, outcomes))
    if diverged := len(finished) - len(not_diverged(finished.values())):
        findings.append(_("Runs that diverged, and are left out: {count}").format(count=diverged))
    fold, count = Heading(key="fold", title=_("fold")), Heading(key="rows", title=_("rows"))
    return Results(
        title=_("Cross-validation"),
        headings=(fold, *target_column, *score_headings(titles), count),
        rows=tuple(rows),
        findings=tuple(findings),
        method=fold_method([variant], spec.folds, spec.repeats),
        charts=tuple(charts),
    )


def _chart(target: str, key: str, title: str, outcomes: list[RunResult | None]) -> Chart:
    """A chart of one score in each fold, followed by the folds' mean with its error bar."""

    def series(name: str, is_training: bool) -> Series:
        scores = [
            (each.training_scores if is_training else each.scores)[target].get(key)
            if each is not None and not_diverged([each])
            else None
            for each in outcomes
        ]
        spreads = [*(Spread.of([score]) for score in scores), Spread.of(scores)]
        return with_bars(name, range(len(spreads)), spreads)

    return Chart(
        kind="points",
        title=title,
        caption=_("Each fold, and their mean ± standard deviation"),
        x_title=_("fold"),
        y_title=title,
        labels=(*(str(number) for number in range(1, len(outcomes) + 1)), _("mean")),
        series=(series(_("training"), True), series(_("held-out fold"), False)),
    )
