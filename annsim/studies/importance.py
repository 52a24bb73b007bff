"""The importance of each input: on held-out rows, beside Garson's shares and the mean impact value.

The last two depend on a network's random start, so they are averaged over several networks.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from annsim.analysis.model import importance
from annsim.analysis.model.followers import derived_input_sentences
from annsim.analysis.scores.held_out import guessed_targets
from annsim.analysis.shuffling import shuffled
from annsim.analysis.what_matters import WhatMatters, importances
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import N_, _, paragraph_of
from annsim.job_control import JobControl
from annsim.project.compared_models import model_in_use
from annsim.project.faults import check_trainable
from annsim.project.model import Model
from annsim.project.project import Project
from annsim.project.values.model_table import Shuffling
from annsim.project.values.run_result import RunResult
from annsim.project.values.study import Chart, Entry, Heading, Results
from annsim.project.values.study_specs import Importance
from annsim.studies.fitting.table_rows import on_table, row_of, table_for
from annsim.studies.runner.checks import check_has_targets, check_trained
from annsim.studies.runner.pool import Run, StudyPlan, trained
from annsim.studies.runner.rivals import is_automatic
from annsim.studies.runner.rounds import Rounds
from annsim.studies.runner.side_by_side import bar_series
from annsim.studies.runner.study_run import Variant, bare, reseeded
from annsim.studies.runner.summaries import (
    Spread,
    interval_headings,
    spread_entries,
    spread_headings,
    titled,
    with_bars,
)

CLASSICAL = {"garson": N_("Garson"), "miv": N_("mean impact value")}
# Where the inputs were shuffled, by the subset that stands for it.
SHUFFLED_AMONG = {
    Subset.test: N_(
        "Permutation is the rise in RMSE or log loss, with its 90% interval, when an input is "
        "shuffled among the rows that each fold's model had not seen."
    ),
    Subset.validation: N_(
        "Permutation is the rise in RMSE or log loss, with its 90% interval, when an input is "
        "shuffled among the validation rows."
    ),
    Subset.training: N_(
        "Permutation is the rise in RMSE or log loss when an input is shuffled among the training "
        "rows, as none could be held out."
    ),
}
MOST_BARS = 20

Classical = dict[str, np.ndarray]  # by measure, as [target, input]; empty if the training diverged


def plan(project: Project, spec: Importance) -> StudyPlan:
    check_has_targets(project)
    if spec.reads_model:
        check_trained(project)
        if not project.dataset.rows(Subset.training).size:
            raise InputError(_("This model was saved without its data, which this study needs."))
    start = bare(project)
    # An automatic rule has no random start to average over.
    reads_model = spec.reads_model or (is_automatic(project) and project.trained)
    if reads_model:
        networks: list[Run] = [partial(_classical, project)]
    else:
        check_trainable(start)
        networks = [partial(_classical_of_new, start, repeat) for repeat in range(spec.networks)]
    among, shuffles = _shuffles(project, reads_model)
    results = partial(_results, project, among, len(shuffles))
    return StudyPlan([*shuffles, *networks], results, [stage.rule.name for stage in start.recipe])


def _shuffles(project: Project, reads_model: bool) -> tuple[Subset, Sequence[Run]]:
    """Where the inputs are shuffled, and the runs that do it. The table may know already."""
    table, variant = table_for(project), Variant("", bare(project))
    row = model_in_use(project) or row_of(on_table(variant, table), table)
    if row is not None and row.shuffling is not None:
        return Subset.test, [partial(_known, row.shuffling)]
    has_validation = project.dataset.rows(Subset.validation).size > 1
    if table.n_folds and not (reads_model and (has_validation or not project.trained)):
        check_trainable(variant.project)
        return Subset.test, Rounds.of_folds(project, [variant], table.n_folds, 1).runs
    among = Subset.validation if has_validation else Subset.training
    return among, [partial(_shuffle, project if reads_model else None, variant.project, among)]


def _known(shuffling: Shuffling, _control: JobControl) -> RunResult:
    return RunResult(shuffling=shuffling)


def _shuffle(
    model: Project | None, start: Project, among: Subset, control: JobControl
) -> RunResult:
    """Shuffle the inputs of a model, or else of the one that `start` is trained into."""
    model = model or trained(start, control)
    data = model.dataset
    return RunResult(shuffling=shuffled(Model.of(model), data, data.rows(among), control.check))


def _classical_of_new(start: Project, repeat: int, control: JobControl) -> Classical:
    model = trained(reseeded(start, repeat), control)
    return {} if model.run and model.run.stopped_by == "diverged" else _classical(model, control)


def _classical(model: Project, control: JobControl) -> Classical:
    return {"garson": importance.garson(model), "miv": importance.mean_impact(model, control.check)}


def _results(project: Project, among: Subset, n_shuffles: int, outcomes: list[Any]) -> Results:
    data, folds = project.dataset, list(filter(None, outcomes[:n_shuffles]))
    networks: list[Classical] = list(filter(None, outcomes[n_shuffles:]))
    shuffling = Shuffling.pooled([each.shuffling for each in folds if each.shuffling])
    guessed = guessed_targets(project, row) if (row := model_in_use(project)) else []
    found = {it.target: it for it in (importances(data, shuffling, guessed) if shuffling else ())}
    targets, names = data.coding.targets, [coding.name for coding in data.coding.inputs]
    keys = [key for key in CLASSICAL if any(np.isfinite(each[key]).any() for each in networks)]
    target_column = [Heading(key="target", title=_("target"))] if len(targets) > 1 else []
    headings = [Heading(key="input", title=_("input")), *target_column]
    headings += spread_headings("permutation", _("permutation"), shows_spread=False)
    headings += interval_headings("permutation", _("permutation"))
    for key, title in CLASSICAL.items():
        own = spread_headings(key, _(title), is_share=key == "garson")
        headings += own if key in keys else [each.but(kind="detail") for each in own]
    rows: list[tuple[Entry, ...]] = []
    charts = []
    for at, target in enumerate(targets if found or keys else ()):
        spreads = {
            key: {n: Spread.of(each[key][at, i] for each in networks) for i, n in enumerate(names)}
            for key in CLASSICAL
        }
        matters = found.get(target.name)
        rises = (
            {i.name: (i.rise, i.error, i.low, i.high) for i in matters.inputs} if matters else {}
        )
        for name in dict.fromkeys([*rises, *names]):
            classical = spread_entries(spreads[key][name] for key in CLASSICAL)
            own_rise = rises.get(name, (None,) * 4)
            rows.append((name, *[target.name] * len(target_column), *own_rise, *classical))
        charts += [_permutation_chart(project, matters)] if matters and rises else []
        charts += [_chart(project, key, target.name, spreads[key]) for key in keys]
    findings = [each.sentence for each in found.values()]
    findings += _left_out(keys) if networks else []
    if diverged := sum(each.has_diverged for each in folds) + outcomes[n_shuffles:].count({}):
        findings.append(_("Runs that diverged, and are left out: {count}").format(count=diverged))
    return Results(
        title=_("Importance of the inputs"),
        headings=tuple(headings),
        rows=tuple(rows),
        findings=tuple(findings),
        method=_method(project, among, keys, len(networks)),
        charts=tuple(chart for chart in charts if chart.labels),
    )


def _left_out(keys: list[str]) -> Iterator[str]:
    """The sentences that say why a classical measure is not among `keys`."""
    if "garson" not in keys:
        yield _("Garson is left out, as this network's weights are not strengths of connections.")
    if "miv" not in keys:
        yield _("The mean impact value is left out, as it needs quantities as input and target.")


def _permutation_chart(project: Project, matters: WhatMatters) -> Chart:
    shown, target = matters.inputs[:MOST_BARS], matters.target
    has_unit = matters.score == "rmse"
    return Chart(
        kind="bars",
        title=_("{measure}, for {target}").format(measure=_("permutation"), target=target),
        caption=_("With its 90% interval"),
        y_title=titled(project, target, matters.meaning) if has_unit else matters.meaning,
        labels=tuple(each.name for each in shown),
        series=(bar_series("", range(len(shown)), [(i.rise, i.low, i.high) for i in shown]),),
    )


def _chart(project: Project, key: str, target: str, spreads: dict[str, Spread]) -> Chart:
    known = [name for name, spread in spreads.items() if spread.mean is not None]
    ranked = sorted(known, key=lambda name: -abs(spreads[name].mean or 0))[:MOST_BARS]
    if key == "garson":
        meaning = _("share of the weights that lead to {target}").format(target=target)
    else:
        change = _("change in {target}, from −10% to +10%").format(target=target)
        meaning = titled(project, target, change)
    has_bars = any(spread.deviation is not None for spread in spreads.values())
    return Chart(
        kind="bars",
        title=_("{measure}, for {target}").format(measure=_(CLASSICAL[key]), target=target),
        caption=_("Mean ± standard deviation over the networks") if has_bars else "",
        y_title=meaning,
        labels=tuple(ranked),
        series=(with_bars("", range(len(ranked)), [spreads[name] for name in ranked]),),
    )


def _method(project: Project, among: Subset, keys: list[str], n_networks: int) -> str:
    """The sentences that say how the importances were measured."""
    classical = {
        "garson": _("Garson is its share of the absolute weights."),
        "miv": _(
            "The mean impact value is the output's change from the input 10% lower to 10% higher."
        ),
    }
    sentences = [_(SHUFFLED_AMONG[among]), *(classical[key] for key in keys)]
    if keys and n_networks > 1:
        over = _("A number with ± is the mean of {count} networks, with its standard deviation.")
        sentences.append(over.format(count=n_networks))
    if project.network.is_recurrent:
        sentences.append(
            _("The rows were run in time order, so each includes the effect on later steps.")
        )
    return paragraph_of(filter(None, [*sentences, *derived_input_sentences(project.dataset.table)]))
