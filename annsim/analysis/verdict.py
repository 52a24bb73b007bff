"""What a table of models comes to: each target's headline scores, and a verdict in one sentence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annsim.analysis.scores.classes import scores_by_class
from annsim.analysis.scores.formulas import ActualVsPredicted, Scores, finite_scores
from annsim.analysis.scores.held_out import (
    CLEAR,
    Interval,
    beats_guessing,
    error_bound,
    error_factor,
    held_out_predictions,
    lead,
    score_intervals,
)
from annsim.analysis.scores.horizon import HorizonScores, horizon_scores
from annsim.analysis.scores.metrics import compare
from annsim.analysis.scores.titles import difference_unit
from annsim.analysis.sequence_verdict import (
    back_test_sentence,
    back_tests_sentence,
    beats,
    cause_sentences,
    known_inputs_sentences,
    linear_link_sentences,
)
from annsim.data.coding import ClassCoding, NumberCoding
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.formatting import percent, to_digits
from annsim.i18n import _, joined, listing, ngettext, paragraph_of
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.edits.class_weights import decision_sentences
from annsim.project.prediction.intervals import COVERAGE, FEWEST_ERRORS
from annsim.project.project import Project
from annsim.project.values.model_table import LINEAR, MEAN, ComparedModel, ModelTable

RARE = 0.5  # a class is rare if it has under this part of an equal share of the rows
SLIGHT_GAIN = 0.1  # of the loss, or a twentieth of the RMSE
LARGE_GAIN = 1 / 3  # of the loss, or about a fifth of the RMSE: past it, two models are not alike
LEAST_SHORTFALL = 0.1  # the share of the test rows by which they must miss a claim to refute it


@dataclass(frozen=True)
class HeldOutScores:
    """One model's scores for one target, pooled over its held-out predictions."""

    found: ActualVsPredicted
    scores: Scores
    intervals: dict[str, Interval]

    @classmethod
    def of(cls, data: Dataset, found: ActualVsPredicted) -> "HeldOutScores":
        return cls(found, found.pooled_scores(), score_intervals(data, found))

    @property
    def by_class(self) -> dict[str, Scores]:
        """Each score that a class has of its own, by the class's name. A quantity has none."""
        found = self.found
        if not isinstance(found.coding, ClassCoding):
            return {}
        own = scores_by_class(found.actual, found.predicted, found.strengths)
        names = found.coding.classes
        return {key: finite_scores(dict(zip(names, own[key], strict=True))) for key in own}

    @property
    def rare_class(self) -> int | None:
        """The number of the rarest class, if it is so rare that accuracy would hide its fate."""
        if not isinstance(self.found.coding, ClassCoding):
            return None
        counts = np.bincount(self.found.actual).astype(float)
        counts[counts == 0] = np.nan
        rarest = int(np.nanargmin(counts))
        return rarest if counts[rarest] < RARE * np.nanmean(counts) else None

    def as_json(self) -> dict[str, Any]:
        """The scores. For classes, "recall", "precision" and "f1" are by class."""
        by_class = {k: v for k, v in self.by_class.items() if k in ("recall", "precision", "f1")}
        bound = {} if by_class else {"within_90": error_bound(self.found)}
        return self.scores | by_class | bound | {"intervals": self.intervals}


@dataclass(frozen=True)
class Verdict:
    """How well the model in use predicts one target, beside the mean and the linear model."""

    target: str
    own: HeldOutScores
    mean: HeldOutScores | None
    linear: HeldOutScores | None
    has_found_link: bool  # whether it clearly beats the mean, or the commonest class
    sentence: str
    horizon: HorizonScores | None = None  # of a sequence, whose `mean` is its best plain rival


def held_out_scores(project: Project, model: ComparedModel) -> list[HeldOutScores]:
    """A compared model's scores for each target. There are none if it has predicted no row."""
    found = held_out_predictions(project, model)
    return [HeldOutScores.of(project.dataset, each) for each in found if each.rows.size]


def verdicts(project: Project) -> list[Verdict]:
    """The verdict on each target. There is none unless the model is a row of a current table."""
    table, model = current_table(project), model_in_use(project)
    if table is None or model is None:
        return []
    if table.steps_ahead.size:
        return _sequence_verdicts(project, table, model)
    data, found = project.dataset, []
    rivals = [held_out_scores(project, it) if it else [] for it in map(table.model, (MEAN, LINEAR))]
    tested = compare(project, project.kept_weights) if data.rows(Subset.test).size else []
    tested = [each.only(each.subsets == Subset.test) for each in tested]
    for place, own in enumerate(held_out_scores(project, model)):
        mean, linear = (scores[place] if scores else None for scores in rivals)
        has_link = mean is None or beats_guessing(data, own.found, mean.found)
        if has_link:
            rival = None if model.key == LINEAR else linear
            sentence = _sentence(data, model, own, rival, tested[place] if tested else None)
        else:
            sentence = _nothing_found(data, own, linear, mean)
        found.append(Verdict(own.found.coding.name, own, mean, linear, has_link, sentence))
    return found


def _sequence_verdicts(project: Project, table: ModelTable, model: ComparedModel) -> list[Verdict]:
    def scores_of(key: str | None, place: int) -> HeldOutScores | None:
        rival = table.model(key or "")
        return held_out_scores(project, rival)[place] if rival and rival.is_complete else None

    pairs = zip(held_out_scores(project, model), horizon_scores(project), strict=False)
    return [
        Verdict(
            horizon.target,
            own,
            scores_of(horizon.plain_rival, place),
            scores_of(LINEAR, place),
            beats(horizon, horizon.plain_rival),
            paragraph_of(
                [
                    back_test_sentence(project, model, horizon, place),
                    *cause_sentences(project, horizon.target),
                ]
            ),
            horizon,
        )
        for place, (own, horizon) in enumerate(pairs)
    ]


def _nothing_found(
    data: Dataset, own: HeldOutScores, linear: HeldOutScores | None, mean: HeldOutScores | None
) -> str:
    if linear is not None and mean is not None and beats_guessing(data, linear.found, mean.found):
        sentence = _(
            "This model predicts {target} no better than guessing, but a linear model does."
        )
    elif isinstance(own.found.coding, ClassCoding):
        sentence = _(
            "Nothing was found: on new rows, the model tells {target} no better than always "
            "answering with the commonest class."
        )
    else:
        sentence = _(
            "Nothing was found: on new rows, the model predicts {target} no better than its mean."
        )
    return sentence.format(target=own.found.coding.name)


def _sentence(
    data: Dataset,
    model: ComparedModel,
    own: HeldOutScores,
    linear: HeldOutScores | None,
    tested: ActualVsPredicted | None,
) -> str:
    """The claim that the folds support, set against the test rows or else the linear model."""
    claim = _claim(data, own)
    if tested is not None and (doubt := _doubt(own.found, tested)):
        return doubt.format(claim=claim)
    if own.rare_class is not None and not _is_found(own.found, own.rare_class).any():
        ending = _("{claim}; give that class more weight to find it.")
    elif linear is None:
        ending = _("{claim}; it is linear.") if model.key == LINEAR else _("{claim}.")
    else:
        ending = _beside_linear(data, own, linear)
    return ending.format(claim=claim)


def _is_found(found: ActualVsPredicted, number: int) -> np.ndarray:
    """True for each row of a class that is also predicted to be of that class."""
    return (found.actual == number) & (found.predicted == number)


def _claim(data: Dataset, own: HeldOutScores) -> str:
    found, target = own.found, own.found.coding.name
    if (rare := own.rare_class) is not None and isinstance(found.coding, ClassCoding):
        claim = _(
            "The model finds {right:,} of the {count:,} held-out rows where {target} is {label}, "
            "with {false:,} false alarms"
        )
        right = int(_is_found(found, rare).sum())
        count, called = (int((each == rare).sum()) for each in (found.actual, found.predicted))
        label = found.coding.classes[rare]
        return claim.format(
            right=right, count=count, false=called - right, target=target, label=label
        )
    if isinstance(found.coding, ClassCoding):
        claim = _("The model gets {target} right in {share} of new rows")
        return claim.format(share=percent(own.scores["accuracy"] or 0), target=target)
    if _has_factor(found):
        factor = f"{1 + float(f'{error_factor(found) - 1:.2g}'):.12g}"
        claim = _("The model predicts {target} to within a factor of {factor} in 9 of 10 new rows")
        return claim.format(factor=factor, target=target)
    size = to_digits(error_bound(found), 2)
    bound = joined(filter(None, [size, difference_unit(data.table.column(target).unit)]), " ")
    if found.rows.size < FEWEST_ERRORS:
        claim = _("The model misses {target} by up to {bound} in only {count} held-out rows")
    else:
        claim = _("The model predicts {target} to within ±{bound} in 9 of 10 new rows")
    return claim.format(bound=bound, target=target, count=found.rows.size)


def _has_factor(found: ActualVsPredicted) -> bool:
    """Whether errors are stated as a factor. One ± cannot suit values that span several decades."""
    is_logged = isinstance(found.coding, NumberCoding) and found.coding.transform == "log"
    return is_logged and found.rows.size >= FEWEST_ERRORS


def _meets_claim(held_out: ActualVsPredicted, found: ActualVsPredicted) -> np.ndarray:
    """True for each row that has the right class, or an error within the held-out rows' bound."""
    if isinstance(found.coding, ClassCoding):
        return np.asarray(found.actual == found.predicted)
    if _has_factor(held_out):
        ratios = found.actual / found.predicted
        return np.asarray(np.maximum(ratios, 1 / ratios) <= error_factor(held_out))
    rounding = 1e-9 * np.ptp(held_out.actual)  # an exact model's errors are only this
    return np.abs(found.residuals) <= error_bound(held_out) + rounding


def _doubt(held_out: ActualVsPredicted, tested: ActualVsPredicted) -> str:
    """The ending of a claim that the user's own test rows refute, or else nothing."""
    if not (count := tested.rows.size):
        return ""
    is_class = isinstance(held_out.coding, ClassCoding)
    met, expected = _meets_claim(held_out, tested), _meets_claim(held_out, held_out)
    promised = expected.mean() if is_class else COVERAGE
    error = np.sqrt(np.concatenate([met, expected]).var() * (1 / count + 1 / expected.size))
    if promised - met.mean() <= max(CLEAR * error, LEAST_SHORTFALL):
        return ""
    if is_class:
        ending = _(
            "{claim} by the folds, but it gets only {met:,} of the {count:,} test rows right."
        )
    else:
        ending = _("{claim} by the folds, but in only {met:,} of the {count:,} test rows.")
    return ending.format(claim="{claim}", met=int(met.sum()), count=count)


def _beside_linear(data: Dataset, own: HeldOutScores, linear: HeldOutScores) -> str:
    """The ending of a claim. A large gap that may be chance does not make two models alike."""
    ahead, behind = (lead(data, [a.found], [b.found]) for a, b in ((own, linear), (linear, own)))
    if ahead.is_clear and ahead.gain < SLIGHT_GAIN:
        return _("{claim}, a little better than a linear model.")
    if ahead.is_clear:
        return _("{claim}, clearly better than a linear model.")
    if behind.is_clear:
        return _("{claim}, but a linear model is clearly better.")
    if ahead.gain > LARGE_GAIN:
        return _("{claim}; a linear model did worse, but that may be chance.")
    if behind.gain > LARGE_GAIN:
        return _("{claim}; a linear model did better, but that may be chance.")
    return _("{claim}; a linear model is about as good.")


def models_as_good(project: Project) -> list[ComparedModel]:
    """The model with the lowest held-out loss, and then those that are about as good."""
    table = current_table(project)
    models = (
        [each for each in table.models if each.is_complete] if table and table.rows.size else []
    )
    found = {each.key: held_out_predictions(project, each) for each in models}
    data = project.dataset if models else None
    if data is None:
        return []
    best = max(models, key=lambda each: lead(data, found[each.key], found[models[0].key]).gain)
    leads = {each.key: lead(data, found[best.key], found[each.key]) for each in models}
    close = (m for m in models if not leads[m.key].is_clear and leads[m.key].gain <= LARGE_GAIN)
    return [best, *(each for each in close if each is not best)]


def account(project: Project) -> list[str]:
    """Sentences on how the model in use was made and scored, as a paper's methods give them."""
    table, model = current_table(project), model_in_use(project)
    if table is None or model is None:
        return []
    sentences = [*model.method, *decision_sentences(project), folds_sentence(project)]
    if table.steps_ahead.size:
        sentences[:0] = linear_link_sentences(table, model)
        sentences += known_inputs_sentences(project.dataset)
    if len(close := models_as_good(project)) > 1:
        tie = _("These folds cannot tell {best} from {others}.")
        sentences.append(
            tie.format(best=close[0].title, others=listing(m.title for m in close[1:]))
        )
    if n_test := int((table.subsets[project.dataset.usable] == Subset.test).sum()):
        sentence = ngettext(
            "The {count:,} test row had no part in the choice or the training.",
            "The {count:,} test rows had no part in the choice or the training.",
            n_test,
        )
        sentences.append(sentence.format(count=n_test))
    return sentences


def folds_sentence(project: Project) -> str:
    """How the rows were held out, for the project's table of models."""
    table, data = project.model_table, project.dataset
    assert table is not None
    if table.steps_ahead.size:
        return back_tests_sentence(table)
    n_groups = np.unique(data.groups[table.rows]).size
    if not table.rows.size:
        sentence = _("No row could be held out, so the scores are those of the training rows.")
    elif data.is_sequence:
        sentence = _(
            "The scores are pooled over {folds} later stretches, {rows:,} rows in all, each "
            "predicted by a model of the rows before it."
        )
    elif data.stretches is not None:
        sentence = _(
            "The scores are pooled over {folds}-fold cross-validation of {rows:,} rows, which were "
            "held out in {groups:,} stretches of time, since neighbouring rows are alike."
        )
    elif n_groups < table.rows.size:
        sentence = _(
            "The scores are pooled over {folds}-fold cross-validation of {rows:,} rows, which "
            "kept each of {groups:,} groups whole."
        )
    else:
        sentence = _(
            "The scores are pooled over {folds}-fold cross-validation: each of {rows:,} rows was "
            "predicted by a model that had not seen it."
        )
    return sentence.format(folds=table.n_folds, rows=table.rows.size, groups=n_groups)
