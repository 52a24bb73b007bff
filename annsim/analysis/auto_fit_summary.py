"""The record that the automatic fit of version 0.1 left in a project, in words.

That fit tried many candidates and kept one. Today's makes a table of models: see `verdict.py`.
"""

import hashlib
import json
from typing import Any

from annsim.data.coding import NumberCoding
from annsim.data.dataset import Dataset
from annsim.fingerprints import fingerprinted
from annsim.i18n import _, paragraph_of
from annsim.project.project import Project
from annsim.project.values.auto_fit import AutoFitResult, Candidate


def setup_fingerprint(project: Project) -> str:
    """A hash of the data, layers, wiring and rules. The seed and the weights do not affect it."""
    layers = [(layer.size, layer.activation) for layer in project.network.order]
    rules = [fingerprinted(stage.rule) for stage in project.recipe]
    parts: list[Any] = [project.data and project.data.fingerprint, layers, rules]
    network = project.network
    is_cut = any(link.mask is not None for link in network.links)
    if is_cut or len(network.links) >= len(layers) or any(each.off for each in network.layers):
        places = {layer.name: place for place, layer in enumerate(network.order)}
        parts.append([[places[link.source], link.mask is None] for link in network.links])
        parts.append([layer.off for layer in network.order])
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def current_auto_fit(project: Project) -> AutoFitResult | None:
    """The automatic fit's result, or None if the data, network or rules have since changed."""
    result = project.choice
    return result if result and result.fingerprint == setup_fingerprint(project) else None


def has_one_quantity(data: Dataset) -> bool:
    """Whether the data has exactly one target, and it is numeric."""
    return [type(target) for target in data.coding.targets] == [NumberCoding]


def error_title(data: Dataset) -> str:
    """The name of the error that the trials were scored by."""
    return _("held-out RMSE") if has_one_quantity(data) else _("held-out error")


def model_title(candidate: Candidate) -> str:
    if not candidate.hidden:
        return _("linear")
    return f"{candidate.hidden} × {candidate.activation}"


def training_title(candidate: Candidate) -> str:
    if candidate.rule == "lbfgs":
        return _("lbfgs, penalty {penalty:g}").format(penalty=candidate.penalty)
    return _("least squares") if candidate.rule == "newlind" else _("trainbr, its own penalty")


def auto_fit_sentences(project: Project) -> list[str]:
    """Sentences on what the automatic fit chose and why. Empty unless it made this model."""
    result = current_auto_fit(project)
    if result is None or project.data is None:
        return []
    return [
        _chosen_sentence(result.winner.candidate, project),
        _method_sentence(result, project.data),
    ]


def _chosen_sentence(chosen: Candidate, project: Project) -> str:
    if chosen.rule == "newlind":
        sentence = _("The automatic fit chose a linear model, fitted by least squares.")
    elif not chosen.hidden:
        sentence = _(
            "The automatic fit chose a linear model, trained by L-BFGS with a weight penalty of "
            "{penalty:g}."
        )
    elif chosen.rule == "trainbr":
        sentence = _(
            "The automatic fit chose the average of {members} networks of {hidden} {activation} "
            "neurons, each trained by Bayesian regularisation."
        )
    else:
        sentence = _(
            "The automatic fit chose the average of {members} networks of {hidden} {activation} "
            "neurons, each trained by L-BFGS with a weight penalty of {penalty:g}."
        )
    return sentence.format(members=project.stage.rule.n_members, **chosen.fields())


def _method_sentence(result: AutoFitResult, data: Dataset) -> str:
    if not result.n_folds:
        sentence = _("No row could be held out, so {count} models were compared on all of them.")
    elif data.is_sequence:
        sentence = _(
            "It compared {count} models on later stretches of {rows:,} rows, each predicted by a "
            "model of the rows before it."
        )
    elif result.n_folds_used == result.n_folds:
        sentence = _(
            "It compared {count} models by {folds}-fold cross-validation on {rows:,} rows."
        )
    else:
        sentence = _(
            "It compared {count} models on {used} of {folds} cross-validation folds of "
            "{rows:,} rows."
        )
    return sentence.format(
        count=len(result.trials), rows=result.n_rows, folds=result.n_folds, used=result.n_folds_used
    )


def auto_fit_as_json(project: Project) -> dict[str, Any] | None:
    """The automatic fit's result for `--json`, or None unless it made this model."""
    if (result := current_auto_fit(project)) is None:
        return None
    trials = [trial.candidate.fields() | {"error": trial.error} for trial in result.trials]
    chosen = trials[result.chosen] | {"members": project.stage.rule.n_members}
    return {
        "chosen": chosen,
        "trials": trials,
        "account": paragraph_of(auto_fit_sentences(project)),
    }
