"""The importance of each input, averaged over several networks.

The answer of a single network depends on its random start.
"""

from functools import partial

import numpy as np

from annsim.analysis.model import importance
from annsim.analysis.model.followers import follower_places, followers_sentence
from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import N_, _, paragraph_of
from annsim.job_control import JobControl
from annsim.project.faults import check_trainable
from annsim.project.project import Project
from annsim.project.values.study import Chart, Entry, Heading, Results
from annsim.project.values.study_specs import Importance
from annsim.studies.runner.checks import check_has_targets, check_trained
from annsim.studies.runner.pool import StudyPlan, trained
from annsim.studies.runner.study_run import bare, reseeded
from annsim.studies.runner.summaries import (
    Spread,
    spread_entries,
    spread_headings,
    titled,
    with_bars,
)

MEASURES = {
    "permutation": N_("permutation"),
    "garson": N_("Garson"),
    "miv": N_("mean impact value"),
}
MOST_BARS = 20

Importances = dict[str, np.ndarray]  # by measure; empty for a network that diverged


def plan(project: Project, spec: Importance) -> StudyPlan:
    check_has_targets(project)
    results = partial(_results, project)
    if spec.reads_model:
        check_trained(project)
        if not project.dataset.rows(Subset.training).size:
            raise InputError(_("This model was saved without its data, which this study needs."))
        return StudyPlan([partial(_measure, project)], results)
    start = bare(project)
    check_trainable(start)
    runs = [partial(_train_and_measure, start, repeat) for repeat in range(spec.networks)]
    return StudyPlan(runs, results, [stage.rule.name for stage in start.recipe])


def _train_and_measure(start: Project, repeat: int, control: JobControl) -> Importances:
    model = trained(reseeded(start, repeat), control)
    return {} if model.run and model.run.stopped_by == "diverged" else _measure(model, control)


def _measure(model: Project, control: JobControl) -> Importances:
    """Each measure of importance for a model, as an array of [target, input]."""
    return {
        "permutation": importance.permutation(model, control.check),
        "garson": importance.garson(model),
        "miv": importance.mean_impact(model, control.check),
    }


def _results(project: Project, outcomes: list[Importances | None]) -> Results:
    data = project.dataset
    found, targets = [each for each in outcomes if each], data.coding.targets
    names = [coding.name for coding in data.coding.inputs]
    keys = [key for key in MEASURES if any(np.isfinite(each[key]).any() for each in found)]
    target_column = [Heading(key="target", title=_("target"))] if len(targets) > 1 else []
    headings = [Heading(key="input", title=_("input")), *target_column]
    for key in keys:
        headings += spread_headings(key, _(MEASURES[key]), is_share=key == "garson")
    rows: list[tuple[Entry, ...]] = []
    charts, findings, followers = [], [], follower_places(data.table)
    for row, target in enumerate(targets if keys else ()):
        spreads = {
            key: [Spread.of(each[key][row, i] for each in found) for i in range(len(names))]
            for key in keys
        }
        ranked = sorted(
            range(len(names)), key=lambda i: (i in followers, -(spreads[keys[0]][i].mean or 0))
        )
        for i in ranked:
            entries = spread_entries(spreads[key][i] for key in keys)
            rows.append((names[i], *[target.name] * len(target_column), *entries))
        charts += [_chart(project, key, target, names, spreads[key]) for key in keys]
        sentence = _("{target} depends most on {input}.")
        findings.append(sentence.format(target=target.name, input=names[ranked[0]]))
    if diverged := sum(each == {} for each in outcomes):
        findings.append(_("Runs that diverged, and are left out: {count}").format(count=diverged))
    return Results(
        title=_("Importance of the inputs"),
        headings=tuple(headings),
        rows=tuple(rows),
        findings=tuple(findings),
        method=_method(data, keys, len(found), project.network.is_recurrent),
        charts=tuple(chart for chart in charts if chart.labels),
    )


def _chart(
    project: Project, key: str, target: ColumnCoding, names: list[str], spreads: list[Spread]
) -> Chart:
    known = [i for i, spread in enumerate(spreads) if spread.mean is not None]
    size = (lambda mean: abs(mean)) if key == "miv" else (lambda mean: mean)
    ranked = sorted(known, key=lambda i: -size(spreads[i].mean))[:MOST_BARS]
    meanings = {
        "permutation": _("fall in the accuracy of {target} when shuffled")
        if isinstance(target, ClassCoding)
        else _("rise in the RMSE of {target} when shuffled"),
        "garson": _("share of the weights that lead to {target}"),
        "miv": _("change in {target}, from −10% to +10%"),
    }
    meaning = meanings[key].format(target=target.name)
    has_bars = any(spread.deviation is not None for spread in spreads)
    return Chart(
        kind="bars",
        title=_("{measure}, for {target}").format(measure=_(MEASURES[key]), target=target.name),
        caption=_("Mean ± standard deviation over the networks") if has_bars else "",
        y_title=meaning if key == "garson" else titled(project, target.name, meaning),
        labels=tuple(names[i] for i in ranked),
        series=(with_bars("", range(len(ranked)), [spreads[i] for i in ranked]),),
    )


def _method(data: Dataset, keys: list[str], n_networks: int, is_recurrent: bool) -> str:
    """The sentences that say how the importances were measured."""
    is_validated = importance.importance_subset(data) == Subset.validation
    sentences = {
        "permutation": _(
            "Permutation is the rise in RMSE, or the fall in accuracy, when an input is shuffled "
            "among the validation rows."
        )
        if is_validated
        else _(
            "Permutation is the rise in RMSE, or the fall in accuracy, when an input is shuffled "
            "among the training rows."
        ),
        "garson": _("Garson is its share of the absolute weights."),
        "miv": _(
            "The mean impact value is the output's change from the input 10% lower to 10% higher."
        ),
    }
    over = _("Each is the mean ± standard deviation of {count} networks from different starts.")
    ending = [over.format(count=n_networks)] if n_networks > 1 else []
    if is_recurrent:
        ending.append(
            _("The rows were run in time order, so each includes the effect on later steps.")
        )
    ending.append(followers_sentence(data.table))
    return paragraph_of(filter(None, [*(sentences[key] for key in keys), *ending]))
