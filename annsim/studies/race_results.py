"""A race as a study: its standings as a table, and its error curves as a chart."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial

import numpy as np

from annsim.analysis.sampling import even_sample
from annsim.analysis.scores.run_comparison import headings, standings
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.values.study import Chart, Heading, Results, Series
from annsim.project.values.study_specs import Race
from annsim.studies import race
from annsim.studies.runner.pool import StudyPlan, trained
from annsim.studies.runner.summaries import finite

KEYS = ("name", "epochs", "seconds", "error", "validation", "stopped_by")
MOST_POINTS = 200


def field_of(project: Project, spec: Race) -> list[Project]:
    vary = {name: race.listed(values) for name, values in spec.vary.items()}
    return race.entrants(project, spec.rules, vary, spec.settings)


def plan(project: Project, spec: Race) -> StudyPlan:
    field = field_of(project, spec)
    return StudyPlan(
        [partial(trained, entrant) for entrant in field],
        lambda ended: results([run or entrant for run, entrant in zip(ended, field, strict=True)]),
        [stage.rule.name for entrant in field for stage in entrant.recipe],
    )


def results(field: Sequence[Project]) -> Results:
    measure, table = field[0].recipe[-1].rule.measure.title, standings(field)
    curves = [_curve(each.name, run) for each, run in zip(table, field, strict=True)]
    chart = Chart(
        kind="curves",
        title=_("Training {measure}").format(measure=measure),
        x_title=_("epoch"),
        y_title=measure,
        log_y=all(y is None or y > 0 for curve in curves for y in curve.y),
        series=tuple(curves),
    )
    titles = zip(KEYS, headings(measure), strict=True)
    return Results(
        title=_("Race"),
        headings=tuple(Heading(key=key, title=title) for key, title in titles),
        rows=tuple((*astuple(each)[:-1], each.stop_title) for each in table),
        method=_("Every run started from the same weights. Errors are those of the last epoch."),
        charts=(chart,),
    )


def _curve(name: str, entrant: Project) -> Series:
    epochs, errors = entrant.run.history.curve("training") if entrant.run else np.zeros((2, 0))
    kept = np.union1d(even_sample(epochs.size, MOST_POINTS), np.arange(epochs.size)[-1:])
    return Series(name=name, x=tuple(epochs[kept].tolist()), y=tuple(map(finite, errors[kept])))
