"""Which inputs matter to a model, by what shuffling each of them does on held-out rows."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from annsim.analysis.model.followers import free_places, partial_effect_sentence
from annsim.analysis.scores.held_out import CLEAR, COVERAGE, LEAST_GAIN, guessed_targets
from annsim.analysis.shuffling import SHORTLIST
from annsim.data.coding import ClassCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.folds import open_rows
from annsim.i18n import _, listing, paragraph_of
from annsim.project.project import Project
from annsim.project.values.model_table import ComparedModel, Shuffling

FALSE_ALARMS = 0.05  # the chance that any of a model's idle inputs is said to matter
MOST_NAMED = 6


@dataclass(frozen=True)
class InputImportance:
    """The rise in a target's held-out RMSE or log loss when one input is shuffled."""

    name: str
    rise: float
    low: float  # the ends of its 90% interval
    high: float
    error: float  # its standard error
    is_clear: bool  # whether it is more than chance explains, among so many inputs


@dataclass(frozen=True)
class WhatMatters:
    """The importance of the inputs for one target."""

    target: str
    score: str  # the one that rises: "rmse" or "log_loss"
    inputs: list[InputImportance]  # the most important first; only those that were shuffled
    sentence: str

    @property
    def meaning(self) -> str:
        """What the numbers are, as the title of an axis."""
        if self.score == "rmse":
            return _("rise in the RMSE of {target} when shuffled").format(target=self.target)
        return _("rise in the log loss of {target} when shuffled").format(target=self.target)


def what_matters(project: Project, model: ComparedModel) -> list[WhatMatters]:
    """For each target, what matters to a row of the table. Empty if no row was held out."""
    if model.shuffling is None:
        return []
    return importances(project.dataset, model.shuffling, guessed_targets(project, model))


def importances(
    data: Dataset, shuffling: Shuffling, guessed: Collection[str] = ()
) -> list[WhatMatters]:
    """For each target, the inputs in the order of the harm that shuffling them did.

    `guessed` names any targets that the model is already known not to have learned.
    """
    names, found = [coding.name for coding in data.coding.inputs], []
    if shuffling.rises.shape != (len(data.coding.targets), len(names)):
        return []
    n_free, caveat = len(free_places(data.table)), partial_effect_sentence(data.table)
    reach = NormalDist().inv_cdf((1 + COVERAGE) / 2)
    clear = NormalDist().inv_cdf(1 - FALSE_ALARMS / len(names))  # Bonferroni's correction
    by_target = (data.coding.targets, shuffling.losses, shuffling.rises, shuffling.errors)
    for column, target, loss, rises, errors in zip(data.table.outputs, *by_target, strict=True):
        # A model of noise leans on its inputs too, and shuffling them may harm it by chance.
        has_learned = data.is_sequence or (
            target.name not in guessed and loss < _loss_of_guessing(data, column)
        )
        score = "log_loss" if isinstance(target, ClassCoding) else "rmse"
        with np.errstate(all="ignore"):
            ends = np.array([rises, rises - reach * errors, rises + reach * errors])
            if score == "rmse":  # the losses are squared errors
                ends = np.sqrt(np.maximum(loss + ends, 0)) - np.sqrt(loss)
            is_clear = (rises > clear * errors) & (rises > LEAST_GAIN * loss) & has_learned
        inputs = [
            InputImportance(name, rise, low, high, (high - low) / (2 * reach), bool(matters))
            for name, (rise, low, high), matters in zip(
                names, ends.T.tolist(), is_clear, strict=True
            )
            if np.isfinite([rise, low, high]).all()
        ]
        inputs.sort(key=lambda each: -each.rise)
        if has_learned:
            sentences = [_sentence(target.name, inputs), *filter(None, [caveat])]
        else:
            sentence = _(
                "The model predicts {target} no better than guessing, so it cannot tell which "
                "inputs matter."
            )
            sentences = [sentence.format(target=target.name)]
        if n_free > SHORTLIST and 0 < len(inputs) <= SHORTLIST:
            note = _("Of {count:,} inputs, the {shown} most correlated with a target were tried.")
            sentences.append(note.format(count=n_free, shown=len(inputs)))
        found.append(WhatMatters(target.name, score, inputs, paragraph_of(sentences)))
    return found


def _loss_of_guessing(data: Dataset, target: Column) -> float:
    """The loss of a model that ignores its inputs: the target's variance, or its entropy."""
    values = target.values[open_rows(data)]
    if not target.is_text:
        return float(values.var())
    shares = np.unique(values, return_counts=True)[1] / values.size
    return float(-shares @ np.log(shares))


def _sentence(target: str, inputs: list[InputImportance]) -> str:
    """The finding. It names one input only if that is clearly ahead of every other."""
    clear = [each for each in inputs if each.is_clear]
    if not clear:
        return _("No single input clearly matters for {target}.").format(target=target)
    first = clear[0]
    tied = [
        each
        for each in inputs
        if first.rise - each.rise <= CLEAR * np.hypot(first.error, each.error)
    ]
    names = [each.name for each in tied if each.is_clear]
    if len(tied) == 1:
        sentence = _("{target} depends most on {input}.")
    elif len(names) == 1:
        sentence = _("{target} depends on {input}, though other inputs may matter as much.")
    else:
        sentence = _("{target} depends most on {input}; these rows cannot tell which comes first.")
    return sentence.format(target=target, input=listing(names, MOST_NAMED))
