"""The sentences that judge a sequence's model by its free runs, beside simpler ways to forecast."""

from annsim.analysis.families.feedback_loops import feedback_sentences
from annsim.analysis.families.plant_experiments import dropped_inputs
from annsim.analysis.scores.held_out import held_out_predictions, lead
from annsim.analysis.scores.horizon import HorizonScores
from annsim.analysis.scores.titles import difference_unit
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import horizon_of, is_back_tested, is_plant
from annsim.data.sequences.past_values import LaggedInput
from annsim.formatting import percent, short_number
from annsim.i18n import N_, _, joined, listing, ngettext
from annsim.project.project import Project
from annsim.project.values.model_table import (
    BEST,
    LAST_SEASON,
    LAST_VALUE,
    LINEAR,
    MEAN,
    OWN,
    ComparedModel,
    ModelTable,
)

RIVAL_PHRASES = {
    MEAN: N_("always answering the mean"),
    LAST_VALUE: N_("repeating the last value"),
    LAST_SEASON: N_("repeating the last season"),
    LINEAR: N_("a linear model"),
}
SLIGHT = 0.03  # the share by which two RMSEs may differ and be called alike


def beats(scores: HorizonScores, rival: str | None) -> bool:
    """Whether the model errs less than a rival, by enough to mention."""
    own, other = scores.rmse[OWN], scores.rmse.get(rival or "")
    return own is not None and (other is None or own < (1 - SLIGHT) * other)


def _error_text(data: Dataset, scores: HorizonScores, key: str) -> str:
    size = short_number(float(f"{scores.rmse[key]:.3g}"))
    return joined(filter(None, [size, difference_unit(data.table.column(scores.target).unit)]), " ")


def _input_taps(data: Dataset) -> list[LaggedInput]:
    return [tap for tap in data.table.taps if data.table.column(tap.column).role == "input"]


def _claim(data: Dataset, scores: HorizonScores) -> str:
    claim = ngettext(
        "{steps:,} step ahead, {model} misses {target} by {error} (RMSE)",
        "Up to {steps:,} steps ahead, {model} misses {target} by {error} (RMSE)",
        scores.horizon,
    )
    if any(tap.lag < scores.horizon for tap in _input_taps(data)):
        claim = ngettext(
            "{steps:,} step ahead, and given the inputs as they later turned out, {model} misses "
            "{target} by {error} (RMSE)",
            "Up to {steps:,} steps ahead, and given the inputs as they later turned out, {model} "
            "misses {target} by {error} (RMSE)",
            scores.horizon,
        )
    if not scores.horizon:
        claim = _("Running free, {model} misses {target} by {error} (RMSE)")
    error = _error_text(data, scores, OWN)
    model = _("a linear link alone") if scores.is_linear else _("the model")
    return claim.format(model=model, steps=scores.horizon, target=scores.target, error=error)


def free_run_sentence(data: Dataset, scores: HorizonScores) -> str:
    """A model's error in free runs, and those of the best plain rival and the linear model."""
    if scores.rmse[OWN] is None:
        return _("Running free, {target} grows without limit.").format(target=scores.target)
    if _finds_no_pattern(scores):
        sentence = _("{claim}. Always answering the mean is as good, so no pattern was found.")
        return sentence.format(claim=_claim(data, scores))
    rivals = [
        _("{error} for {rival}").format(
            error=_error_text(data, scores, key), rival=_(RIVAL_PHRASES[key])
        )
        for key in (scores.plain_rival, None if scores.is_linear else LINEAR)
        if key and scores.rmse.get(key) is not None
    ]
    sentence = _("{claim}, against {rivals}.") if rivals else _("{claim}.")
    return sentence.format(claim=_claim(data, scores), rivals=listing(rivals))


def _finds_no_pattern(scores: HorizonScores) -> bool:
    """Whether the mean is about as good as the model, and no rival is better than the mean.

    On pure noise the mean beats the last value by 29%, so beating that proves nothing.
    """
    mean, best = scores.rmse.get(MEAN), scores.rmse.get(scores.best_rival or "")
    if scores.rmse[OWN] is None or not mean or best is None:
        return False
    return not beats(scores, MEAN) and best >= (1 - SLIGHT) * mean


def back_test_sentence(
    project: Project, model: ComparedModel, scores: HorizonScores, place: int
) -> str:
    """The verdict on the target at some place, for a row of the project's table of models.

    The model is set against the best plain rival and then, if it beats that and is not linear
    itself, against the linear model.
    """
    data, table, rival = project.dataset, project.model_table, scores.plain_rival
    if model.key != LINEAR and beats(scores, rival) and scores.rmse.get(LINEAR) is not None:
        rival = LINEAR if not scores.horizon or not beats(scores, LINEAR) else rival
    other = table.model(rival) if table and rival else None
    own, theirs = scores.rmse[OWN], scores.rmse.get(rival or "")
    if (
        other is None
        or own is None
        or theirs is None
        or other is model
        or _finds_no_pattern(scores)
    ):
        return free_run_sentence(data, scores)
    ours, others = (held_out_predictions(project, each)[place] for each in (model, other))
    if beats(scores, rival):
        ending = _("{claim}, {share} less than {rival}, though that may be chance.")
        if lead(data, [ours], [others]).is_clear:
            ending = _("{claim}, {share} less than {rival}.")
    elif own <= (1 + SLIGHT) * theirs:
        ending = _("{claim}; {rival} is about as good.")
    else:
        ending = _("{claim}, but {rival} did better, with {error}.")
    return ending.format(
        claim=_claim(data, scores),
        share=f"{min(1 - own / theirs, 0.99):.0%}" if theirs else percent(0),
        rival=_(RIVAL_PHRASES[other.key]),
        error=_error_text(data, scores, other.key),
    )


def cause_sentences(project: Project, target: str) -> list[str]:
    """What an error does not tell: that feedback moved an input, or that the fit dropped one."""
    sentences = feedback_sentences(project.dataset, target)
    if dropped := dropped_inputs(project):
        sentence = _(
            "The fit found no direct effect of {names} on {target}, so the model does not use it."
        )
        if len(dropped) > 1:
            sentence = _(
                "The fit found no direct effect of {names} on {target}, so the model does not use "
                "them."
            )
        sentences.append(sentence.format(names=listing(dropped), target=target))
    return sentences


def linear_link_sentences(table: ModelTable, model: ComparedModel) -> list[str]:
    """A sentence that names the network with hidden neurons, if the model in use has none."""
    if model.key != LINEAR or (best := table.model(BEST)) is None:
        return []
    sentence = _(
        "The model is a linear link alone, with no hidden neurons; for a network that has them, "
        "choose {title} in the table of models."
    )
    return [sentence.format(title=best.title)]


def back_tests_sentence(table: ModelTable) -> str:
    """How the runs behind a table's scores were made."""
    sentence = _(
        "The scores are pooled over {runs:,} forecasts of up to {steps:,} steps, which cover "
        "{rows:,} later rows; each was made by a model of earlier rows only."
    )
    if not table.horizon:
        sentence = _(
            "The scores are pooled over free runs through {folds} stretches, {rows:,} rows in "
            "all, each by a model of the other rows."
        )
    n_runs, n_rows = int((table.steps_ahead == 1).sum()), len(set(table.rows.tolist()))
    longest = table.steps_ahead.max(initial=0)  # the rows may end before the horizon
    return sentence.format(runs=n_runs, steps=longest, rows=n_rows, folds=table.n_folds)


def known_inputs_sentences(data: Dataset) -> list[str]:
    """A sentence that says what the back-tests of a series with inputs were told of the future."""
    if is_plant(data.table) or not any(each.role == "input" for each in data.table.sources):
        return []
    return [_("The forecasts were given the inputs as they later turned out.")]


def study_sentences(data: Dataset) -> list[str]:
    """What a study's scores mean for a sequence. There is nothing to say of other rows."""
    if not is_back_tested(data.table):
        return []
    sentence = _("Held-out scores are those of forecasts of up to {steps:,} steps.")
    if not (horizon := horizon_of(data.table)):
        sentence = _("Held-out scores are those of free runs.")
    training = _("Training scores are one step ahead.")
    return [sentence.format(steps=horizon), *known_inputs_sentences(data), training]
