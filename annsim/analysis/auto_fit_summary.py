"""What the automatic fit chose, and why, in words."""

import hashlib
import json
import math
from typing import Any

from annsim.data.coding import NumberCoding
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.fingerprints import fingerprinted
from annsim.i18n import _, ngettext, paragraph_of
from annsim.project.project import Project
from annsim.project.values.auto_fit import AutoFitResult, Candidate, CandidateScore

USELESS_ERROR_RATIO = (
    0.95  # a model with more than this share of the mean's error has learned little
)
USUAL_SIZE = 32  # hidden neurons
SIZE_MARGIN = 0.01  # by which the error must fall, each time that the usual hidden size doubles
SET_RANGE = 2  # deviations from its mean, within which an input is taken to be bounded
TANSIG_MARGIN = 0.1  # by which tansig's error must be lower, if a target has a long tail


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


def has_long_tail(data: Dataset) -> bool:
    """Whether a quantity to predict reaches much further out than normal values would.

    The furthest of n normal values lies within about √(2 ln n) deviations of their mean.
    """
    reach = math.sqrt(2 * math.log(max(data.rows(Subset.training).size, 1))) + 0.5
    targets = data.coding.targets
    quantities = [each.transformed or each for each in targets if isinstance(each, NumberCoding)]
    return len(quantities) == len(targets) and any(
        _reach(each) > reach * each.deviation > 0 for each in quantities
    )


def may_extrapolate(data: Dataset) -> bool:
    """Whether a new row may lie far beyond the others, along a long tail of the target.

    It will not if every input fills a set range, as in planned experiments. Evenly spread values
    end √3 deviations from their mean.
    """
    numbers = [c.transformed or c for c in data.coding.inputs if isinstance(c, NumberCoding)]
    scales = [each for each in numbers if not each.has_two_values]
    return has_long_tail(data) and any(_reach(each) > SET_RANGE * each.deviation for each in scales)


def _reach(coding: NumberCoding) -> float:
    return max(coding.highest - coding.mean, coding.mean - coding.lowest)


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


def best_of(trials: tuple[CandidateScore, ...], *, linear: bool) -> CandidateScore | None:
    """The trial with the lowest error among the linear models, or among the networks."""
    scored = [t for t in trials if t.error is not None and (t.candidate.hidden == 0) == linear]
    return min(scored, key=lambda trial: trial.error or 0.0, default=None)


def auto_fit_sentences(project: Project) -> list[str]:
    """Sentences on what the automatic fit chose and why. Empty unless it made this model."""
    result = current_auto_fit(project)
    if result is None or project.data is None:
        return []
    sentences = [
        _chosen_sentence(result.winner.candidate, project),
        _method_sentence(result, project.data),
    ]
    if why := _comparison_sentence(result, project.data):
        sentences.append(why)
    if why and not has_one_quantity(project.data):
        sentences.append(
            _(
                "That error is a root mean square over the outputs, in standard deviations for "
                "quantities and in probabilities for classes."
            )
        )
    lowest, size = best_of(result.trials, linear=False), result.winner.candidate.hidden
    if lowest is not None and 0 < size < lowest.candidate.hidden:
        sentence = _(
            "Past {size} neurons, a network had to do {margin:.0%} better for each doubling."
        )
        sentences.append(sentence.format(size=USUAL_SIZE, margin=SIZE_MARGIN))
    if result.winner.candidate.penalty:
        sentence = _("Among the rule's settings, the penalty is decay = {decay:g}.")
        sentences.append(sentence.format(decay=project.stage.settings()["decay"]))
    if may_extrapolate(project.data):
        sentence = _(
            "As the target has a long tail, poslin networks also had a direct link from the inputs "
            "to the output, and a tansig network, which levels off, had to do {margin:.0%} better."
        )
        sentences.append(sentence.format(margin=TANSIG_MARGIN))
    if (
        result.guessing_error
        and (result.winner.error or 0) > USELESS_ERROR_RATIO * result.guessing_error
    ):
        sentence = _(
            "No model did much better than always answering with the mean, which scores "
            "{error:.4g}: these rows show little link between the inputs and the target."
        )
        sentences.append(sentence.format(error=result.guessing_error))
    if n_test := project.data.rows(Subset.test).size:
        sentence = ngettext(
            "The {count:,} test row had no part in the choice or the training.",
            "The {count:,} test rows had no part in the choice or the training.",
            n_test,
        )
        sentences.append(sentence.format(count=n_test))
    return sentences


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


def _comparison_sentence(result: AutoFitResult, data: Dataset) -> str:
    line, network = (best_of(result.trials, linear=linear) for linear in (True, False))
    if line is None or network is None or not result.n_folds:
        return ""
    if result.winner.candidate.hidden:
        network = result.winner
        sentence = _("Its {error} was {network:.4g}, against {line:.4g} for the best linear model.")
    elif has_long_tail(data):
        sentence = _("Its {error} was {line:.4g}, against {network:.4g} for the best network.")
    else:
        sentence = _(
            "Its {error} was {line:.4g}, and the best network's, {network:.4g}, was not lower by "
            "more than chance would explain."
        )
    return sentence.format(error=error_title(data), line=line.error, network=network.error)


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
