"""Noticing that a sequence's model runs free worse than a simpler one, and finding what helps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from annsim.analysis.diagnosis import fixes
from annsim.analysis.scores.horizon import HorizonScores, horizon_scores, season_of
from annsim.analysis.sequence_verdict import RIVAL_PHRASES
from annsim.data.adapting import adapted
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import is_plant
from annsim.data.steps.apply import with_step
from annsim.data.steps.kinds import Differences, Season, Shaping
from annsim.i18n import _
from annsim.project.edits import setup
from annsim.project.faults import Fix
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.model_table import LAST_VALUE, OWN

WORSE = 1.2  # times the best rival's RMSE
ROUNDING = 1e-3  # of the last value's RMSE: errors below this are all as good as none


def _shortfall(scores: HorizonScores) -> float:
    """The model's RMSE over that of its best rival."""
    own, rivals = scores.rmse[OWN], [e for k, e in scores.rmse.items() if k != OWN and e]
    if own is None or not rivals:
        return math.inf if own is None else 0.0
    return own / max(min(rivals), ROUNDING * (scores.rmse.get(LAST_VALUE) or 0))


def poor_free_run_hint(project: Project) -> str | None:
    """A sentence that names the rival which runs free better on the held-out rows, if any does."""
    worst = max(horizon_scores(project), key=_shortfall, default=None)
    if worst is None or _shortfall(worst) <= WORSE or worst.best_rival is None:
        return None
    sentence = _("Fed its own answers, the network predicts {target} worse than {rival} does.")
    return sentence.format(target=worst.target, rival=_(RIVAL_PHRASES[worst.best_rival]))


def free_run_fix(project: Project) -> Fix | None:
    """The first fix that ends the shortfall in a trial, or else the one that lessens it most.

    A trial is held against its own rivals and the present ones, as new steps change the linear one.
    """
    before = horizon_scores(project)
    best, lowest = None, max(map(_shortfall, before)) / WORSE
    for fix in _candidates(project):
        if (tried := fixes.tried_out(project, fix)) is None or not (after := horizon_scores(tried)):
            continue
        crossed = (
            replace(old, rmse=old.rmse | {OWN: new.rmse[OWN]})
            for old, new in zip(before, after, strict=True)
        )
        shortfall = max(map(_shortfall, [*after, *crossed]))
        if shortfall <= WORSE:
            return fix
        best, lowest = (fix, shortfall) if shortfall < lowest else (best, lowest)
    return best


def _candidates(project: Project) -> Iterator[Fix]:
    """The fixes to try. Those that keep most of the user's own network come first."""
    shapings = _shapings(project.dataset)
    if project.run is not None and project.run.stopped_by in ("epochs", "time"):
        yield from fixes.longer_training(project)
    for label, steps in shapings:
        yield Fix(label, partial(_with_steps, steps=steps))
    if getattr(project.stage.rule, "free_run", None) is False:
        on_free_run = partial(setup.with_recipe_settings, settings={"free_run": True})
        yield Fix(_("Train on the free run"), on_free_run)
    yield fixes.other_rule("trainbr")
    if shapings:
        label, steps = shapings[-1]
        yield Fix(_("{fix}, with trainbr").format(fix=label), partial(_penalised, steps=steps))
    yield from fixes.weight_decay(project)
    yield fixes.least_squares(project)
    for steps in [*(steps for _label, steps in reversed(shapings)), []]:
        yield Fix(_("Use a linear model"), partial(_linear, steps=steps))


def _shapings(data: Dataset) -> list[tuple[str, list[Shaping]]]:
    """The steps that a series may lack, with their labels. The last entry has all of them."""
    table, period = data.table, season_of(data)
    seasons: list[Shaping] = [
        Season(column=each.name, period=period, is_multiplicative=not (each.values <= 0).any())
        for each in table.targets
        if period and not table.series_steps(each).seasons
    ]
    changes: list[Shaping] = [
        Differences(column=each.name)
        for each in table.targets
        if not (is_plant(table) or table.series_steps(each).has_differences)
    ]
    options = [
        (_("Take out the season"), seasons),
        (_("Learn the changes"), changes),
        (_("Take out the season and learn the changes"), seasons and changes and seasons + changes),
    ]
    return [(label, steps) for label, steps in options if steps]


def _with_steps(project: Project, steps: Sequence[Shaping]) -> Project:
    data = project.dataset
    return setup.with_data(project, data.with_table(reduce(with_step, steps, data.table)))


def _penalised(project: Project, steps: Sequence[Shaping]) -> Project:
    return fixes.other_rule("trainbr").edit(_with_steps(project, steps))


def _linear(project: Project, steps: Sequence[Shaping]) -> Project:
    """A linear link in place of the network, on the same lags."""
    data = _with_steps(project, steps).dataset
    template = TEMPLATES["arx" if is_plant(data.table) else "ar"]
    return template.build(project, adapted(data, template.recode), None)
