"""Noticing that a sequence's model runs free worse than a simpler one, and finding what helps."""

import math
from collections.abc import Iterator

from annsim.analysis.diagnosis import fixes
from annsim.analysis.scores.horizon import HorizonScores, horizon_scores
from annsim.analysis.sequence_verdict import RIVAL_PHRASES
from annsim.i18n import _
from annsim.project.edits import setup
from annsim.project.faults import Fix
from annsim.project.project import Project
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
    """The first fix that ends the shortfall in a trial, or else the one that lessens it most."""
    best, lowest = None, max(map(_shortfall, horizon_scores(project))) / WORSE
    for fix in _candidates(project):
        if (tried := fixes.tried_out(project, fix)) is None:
            continue
        shortfall = max(map(_shortfall, horizon_scores(tried)), default=math.inf)
        if shortfall <= WORSE:
            return fix
        best, lowest = (fix, shortfall) if shortfall < lowest else (best, lowest)
    return best


def _candidates(project: Project) -> Iterator[Fix]:
    def on_free_run(project: Project) -> Project:
        return setup.with_recipe_settings(project, {"free_run": True})

    if getattr(project.stage.rule, "free_run", None) is False:
        yield Fix(_("Train on the free run"), on_free_run)
    yield fixes.other_rule("trainbr")
    yield from fixes.weight_decay(project)
    yield fixes.least_squares(project)
