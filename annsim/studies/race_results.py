"""The results of a race: a table with a row for each entrant, and a chart of their errors."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from annsim.analysis.sampling import even_sample
from annsim.analysis.scores.run_comparison import headings, run_summaries
from annsim.i18n import _, listing, paragraph_of
from annsim.project.project import Project
from annsim.project.values.study import Chart, Heading, Results, Series
from annsim.studies.runner.summaries import finite

KEYS = ("name", "epochs", "seconds", "error", "validation", "stopped_by")
MOST_POINTS = 200


def results(entrants: Sequence[Project]) -> Results:
    measure, table = entrants[0].recipe[-1].rule.measure.title, run_summaries(entrants)
    curves = [_curve(each.name, run) for each, run in zip(table, entrants, strict=True)]
    chart = Chart(
        kind="curves",
        title=_("Training {measure}").format(measure=measure),
        x_title=_("epoch"),
        y_title=measure,
        log_y=all(y is None or y > 0 for curve in curves for y in curve.y),
        series=tuple(curves),
    )
    *columns, stop = (
        Heading(key=key, title=title) for key, title in zip(KEYS, headings(measure), strict=True)
    )
    stop_titles = {each.stopped_by: each.stop_title for each in table}
    method = _("Every run started from the same weights. Errors are those of the last epoch.")
    return Results(
        title=_("Race"),
        headings=(*columns, stop.but(entry_titles=stop_titles)),
        rows=tuple(map(astuple, table)),
        method=paragraph_of([method, *shared_settings(entrants)]),
        charts=(chart,),
    )


def shared_settings(entrants: Sequence[Project]) -> list[str]:
    """A sentence that names the settings that the rules share in place of their defaults, if any.

    A setting that is varied is left out, since the runs' names give it.
    """
    rules = [entrant.recipe[-1].rule for entrant in entrants]
    shared = []
    for name in dict.fromkeys(name for rule in rules for name in rule.setting_names()):
        having = [rule for rule in rules if name in rule.setting_names()]
        changed = {
            getattr(rule, name)
            for rule in having
            if getattr(rule, name) != type(rule).model_fields[name].default
        }
        if len(changed) == 1 and len(having) > 1 and name != "perf":
            value = changed.pop()
            if all(getattr(rule, name) == value for rule in having):
                shared.append(
                    f"{name} = {value:g}" if isinstance(value, float) else f"{name} = {value}"
                )
    sentence = _("The rules share {settings}.")
    return [sentence.format(settings=listing(shared))] if shared else []


def _curve(name: str, entrant: Project) -> Series:
    """An entrant's training error at about `MOST_POINTS` evenly spaced epochs, and at its last."""
    epochs, errors = entrant.run.history.curve("training") if entrant.run else np.zeros((2, 0))
    kept = np.union1d(even_sample(epochs.size, MOST_POINTS), np.arange(epochs.size)[-1:])
    return Series(name=name, x=tuple(epochs[kept].tolist()), y=tuple(map(finite, errors[kept])))
