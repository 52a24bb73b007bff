"""Scores of held-out predictions: pooled over the folds, with intervals, and compared in pairs.

Averaging each fold's RMSE would be too low: with one row in a fold it equals the MAE.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtri, stdtr

from annsim.analysis.scores.formulas import ActualVsPredicted, log_losses
from annsim.data.coding import ClassCoding
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import horizon_of, is_back_tested
from annsim.data.split import Subset
from annsim.project.model import class_weights, decided
from annsim.project.prediction.answers import answer_columns
from annsim.project.prediction.intervals import COVERAGE, conformal_bound
from annsim.project.project import Project
from annsim.project.values.model_table import MEAN, ComparedModel

RESAMPLES, FEWEST_BLOCKS, MOST_BLOCKS = 1000, 3, 1000
CLEAR = 2.0  # standard errors, by which one model must beat another
LEAST_GAIN = 0.02  # the share of the loss by which it must, too, however many rows there are

Interval = tuple[float, float]


def held_out_predictions(project: Project, model: ComparedModel) -> list[ActualVsPredicted]:
    """For each target, the actual values beside a compared model's held-out predictions."""
    assert project.model_table is not None
    found = scored_answers(project.dataset, project.model_table.rows, model.answers)
    return as_decided(project, found)


def as_decided(project: Project, found: Sequence[ActualVsPredicted]) -> list[ActualVsPredicted]:
    """Some predictions with the classes that the project's class weights make it answer."""
    return [
        replace(each, predicted=decided(each.probabilities, class_weights(project, each.coding)))
        if isinstance(each.coding, ClassCoding)
        else each
        for each in found
    ]


def scored_answers(data: Dataset, rows: np.ndarray, answers: np.ndarray) -> list[ActualVsPredicted]:
    """For each target, the actual values of some rows beside a matrix of answers for them.

    A row without an answer is left out.
    """
    has_answer = np.isfinite(answers).all(axis=1)
    entries = np.flatnonzero(has_answer) if is_back_tested(data.table) else None
    rows, answers, found = rows[has_answer], answers[has_answer], []
    subsets = np.full(rows.size, Subset.test, np.int8)
    places = answer_columns(data.coding.targets)
    for (coding, at), column in zip(places, data.table.targets, strict=True):
        own = answers[:, at]
        if isinstance(coding, ClassCoding):
            actual, predicted = coding.class_numbers(column)[rows], own.argmax(axis=1)
        else:
            actual, predicted, own = column.values[rows], own[:, 0], own[:, :0]
        found.append(ActualVsPredicted(coding, actual, predicted, subsets, rows, own, own, entries))
    return found


def row_losses(found: ActualVsPredicted) -> np.ndarray:
    """Each row's loss: its log loss, or its squared error as a share of the target's variance."""
    if isinstance(found.coding, ClassCoding):
        return log_losses(found.actual, found.probabilities)
    with np.errstate(over="ignore"):
        return (found.residuals / (found.actual.std() if np.ptp(found.actual) else 1.0)) ** 2


def error_bound(found: ActualVsPredicted) -> float:
    """The size of error that nine in ten new rows stay within."""
    return conformal_bound(np.abs(found.residuals))


def error_factor(found: ActualVsPredicted) -> float:
    """The factor by which nine in ten new rows are off at most. The values must be positive."""
    with np.errstate(all="ignore"):
        return float(np.exp(conformal_bound(np.abs(np.log(found.actual / found.predicted)))))


def error_blocks(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """A number from 0 for each row, the same for rows whose errors may hang together.

    Those are a group, or a stretch of a sequence. The errors of a free run hang together for as
    long as the horizon. Many groups are merged, to keep things quick.
    """
    if data.is_sequence:
        slots, places = np.unique(data.table.timeline.slots[rows], return_inverse=True)
        length = slots.size**0.33
        if is_back_tested(data.table):
            length = max(length, horizon_of(data.table) or slots.size**0.5)
        n_blocks = min(max(math.ceil(slots.size / length), FEWEST_BLOCKS), MOST_BLOCKS, slots.size)
        return places * n_blocks // slots.size
    return np.unique(data.groups[rows], return_inverse=True)[1] % MOST_BLOCKS


@lru_cache(2)
def _bootstrap_draws(n_blocks: int) -> np.ndarray:
    """How often each resample has each block. Drawing takes far longer than scoring does."""
    random = np.random.default_rng(0)
    return random.multinomial(n_blocks, [1 / n_blocks] * n_blocks, RESAMPLES).astype(float)


def score_intervals(
    data: Dataset, found: ActualVsPredicted, of_class: int | None = None
) -> dict[str, Interval]:
    """90% intervals of the main scores, from drawing the groups again with replacement.

    With the number `of_class`, they are the intervals of that class's recall and precision.
    """
    blocks = error_blocks(data, found.rows)
    n_blocks = int(blocks.max(initial=-1)) + 1
    if n_blocks < 2:
        return {}
    draws = _bootstrap_draws(n_blocks)
    counts = draws @ np.bincount(blocks)

    def means(values: np.ndarray) -> np.ndarray:
        """The mean of a value for each row, in each of the draws."""
        return np.einsum("db,b->d", draws, np.bincount(blocks, values)) / counts

    with np.errstate(all="ignore"):
        if of_class is not None:
            is_there, is_called = found.actual == of_class, found.predicted == of_class
            hits = means(is_there & is_called)
            drawn = {"recall": hits / means(is_there), "precision": hits / means(is_called)}
            # A draw may lack the class. With no hit or no miss, the draws show no spread at all.
            drawn = {n: s[s >= 0] for n, s in drawn.items() if ((s > 0) & (s < 1)).any()}
        elif isinstance(found.coding, ClassCoding):
            drawn = {"accuracy": means(found.actual == found.predicted)}
            drawn["log_loss"] = means(row_losses(found))
        else:
            mse, centred = means(found.residuals**2), found.actual - found.actual.mean()
            variances = (means(centred**2) - means(centred) ** 2) * bool(np.ptp(found.actual))
            drawn = {"rmse": np.sqrt(mse), "r2": 1 - mse / np.maximum(variances, 0)}
            drawn["mae"] = means(np.abs(found.residuals))
        tails = [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]
        ends = {name: np.quantile(values, tails) for name, values in drawn.items()}
    return {n: (float(e[0]), float(e[1])) for n, e in ends.items() if np.isfinite(e).all()}


@dataclass(frozen=True)
class Lead:
    """How far one model's mean loss is below another's, on the same rows."""

    gain: float  # as a share of the other's; negative if it is above
    sureness: float  # in standard errors

    @property
    def is_clear(self) -> bool:
        """Whether it is better by more than chance explains, and by enough to matter."""
        return self.gain > LEAST_GAIN and self.sureness > CLEAR


def lead(
    data: Dataset, own: Sequence[ActualVsPredicted], other: Sequence[ActualVsPredicted]
) -> Lead:
    """One model's lead over another, on the rows that both predicted. Each target counts alike."""
    keys = [side[0].rows if side[0].entries is None else side[0].entries for side in (own, other)]
    shared = [np.isin(keys[0], keys[1]), np.isin(keys[1], keys[0])]
    rows = own[0].rows[shared[0]]
    blocks = error_blocks(data, rows) if rows.size else rows
    if blocks.max(initial=0) < 1:
        return Lead(0.0, 0.0)
    ours, theirs = (
        np.mean([row_losses(each.only(is_shared)) for each in side], axis=0)
        for side, is_shared in zip((own, other), shared, strict=True)
    )
    with np.errstate(all="ignore"):
        # One far row can swamp the squared errors, so their roots are compared as well.
        by_roots = sureness_of(np.sqrt(theirs) - np.sqrt(ours), blocks)
        sureness = max(sureness_of(theirs - ours, blocks), by_roots)
        if own[0].entries is not None:
            sureness = for_few_blocks(sureness, blocks)
        return Lead(float(np.nan_to_num(1 - ours.mean() / theirs.mean())), sureness)


def sureness_of(gains: np.ndarray, blocks: np.ndarray) -> float:
    """The mean of the rows' gains in standard errors, which allow for rows that share a block."""
    sums = np.bincount(blocks, gains - gains.mean())
    error = np.sqrt(np.sum(sums**2) * sums.size / (sums.size - 1)) / gains.size
    return float(np.nan_to_num(gains.mean() / error))


def for_few_blocks(sureness: float, blocks: np.ndarray) -> float:
    """A sureness lowered by Student's t, since a few blocks leave the standard error unsure."""
    return float(-ndtri(stdtr(blocks.max(), -sureness)))


def beats_guessing(data: Dataset, own: ActualVsPredicted, mean: ActualVsPredicted) -> bool:
    """Whether a model clearly beats the mean, or the commonest class, on the same held-out rows.

    Where whole groups or stretches are held out, each fold's mean is itself far off. So a quantity
    must also be predicted better than by the mean of all the rows, which is to have R² above 0.
    """
    explains = isinstance(own.coding, ClassCoding) or row_losses(own).mean() < 1
    return bool(explains and lead(data, [own], [mean]).is_clear)


def guessed_targets(project: Project, model: ComparedModel) -> list[str]:
    """The targets for which a row of the table does not beat guessing, if the table can tell."""
    table = project.model_table
    if table is None or not table.rows.size or (mean := table.model(MEAN)) is None:
        return []
    pairs = zip(*(held_out_predictions(project, each) for each in (model, mean)), strict=True)
    return [
        own.coding.name for own, guess in pairs if not beats_guessing(project.dataset, own, guess)
    ]
