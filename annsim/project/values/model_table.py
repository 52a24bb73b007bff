"""The table of models: several models of one data set, and their predictions for held-out rows."""

import hashlib
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from annsim.data.coding import Scaling
from annsim.data.split import Split
from annsim.data.steps.kinds import ShapingSteps
from annsim.data.table import LagsByName
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.project.values.recipe import Stage
from annsim.stored_text import StoredText
from annsim.value import Integers, NumberRows, Numbers, SmallIntegers, Value

# The keys of the rows that the automatic fit makes, and of a network that the user trained.
MEAN, LINEAR, QUADRATIC, SMALL, BEST, OWN = "mean", "linear", "quadratic", "small", "best", "own"
# A sequence's rivals, which repeat the last value, and the value of one season before.
LAST_VALUE, LAST_SEASON = "last_value", "last_season"


class Shuffling(Value):
    """What shuffling each input among some held-out rows does to a model's mean loss on them.

    The loss is the squared error of a quantity, and the log loss of classes.
    """

    n_rows: int = Field(ge=1)
    losses: Numbers  # for each target, with nothing shuffled
    rises: NumberRows  # [target, input]; NaN for an input that was not shuffled
    errors: NumberRows  # the standard error of each rise

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if self.rises.shape != self.errors.shape or len(self.rises) != self.losses.size:
            raise ValueError("each target and input needs a rise and its error")
        return self

    @classmethod
    def pooled(cls, folds: Sequence["Shuffling"]) -> Self | None:
        """The shuffling of several folds' rows together, or None if there is no fold."""
        if not folds:
            return None
        n_rows = sum(each.n_rows for each in folds)
        shares = [(each.n_rows / n_rows, each) for each in folds]
        with np.errstate(all="ignore"):
            return cls(
                n_rows=n_rows,
                losses=np.sum([share * each.losses for share, each in shares], axis=0),
                rises=np.sum([share * each.rises for share, each in shares], axis=0),
                errors=np.linalg.norm([share * each.errors for share, each in shares], axis=0),
            )


class ComparedModel(Value):
    """One row of the table: a way to make a model, and what it predicted for unseen rows."""

    key: str
    title: StoredText
    network: Network
    recipe: tuple[Stage, ...] = Field(min_length=1)
    scaling: Scaling
    lags: LagsByName | None = None  # of a sequence, whose models each have these and the next
    shaping: ShapingSteps = ()
    seed: int = Field(1, ge=0, lt=2**31)
    start_weights: Numbers | None = None  # if the user typed them
    # Set if it divides the rows in another way than the table, as when some stop its training.
    split: Split | None = None
    subsets: SmallIntegers | None = None
    weights: Numbers | None = None  # learned from all the rows; None if only its folds were trained
    # The median in the folds, as a layer may grow. For the quadratic model, its coefficients.
    n_fold_weights: int = Field(0, ge=0)
    # A row for each of the table's `rows`, laid out as `project/prediction/answers.py` says. It is
    # NaN in a fold that has not finished, or in which training failed.
    answers: NumberRows
    shuffling: Shuffling | None = None  # of the held-out rows, which tells what matters
    method: tuple[StoredText, ...] = ()  # how it was made, as sentences for a paper
    choices: dict[str, float | str] = Field(default_factory=dict)  # such as its penalty

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        for weights in self.weights, self.start_weights:
            if weights is not None and (
                weights.size != self.network.n_weights or not np.isfinite(weights).all()
            ):
                raise ValueError("a compared model's weights do not fit its network")
        return self

    @property
    def n_weights(self) -> int:
        """The number of weights, not counting those that are cut or belong to vacant neurons."""
        if self.key == MEAN:  # only its biases are learned
            return self.network.n_outputs
        if self.weights is None or self.key == QUADRATIC:
            return self.n_fold_weights or self.network.n_weights
        return Layout(self.network).in_use(self.weights)[1]

    @property
    def is_complete(self) -> bool:
        """Whether it has an answer for every held-out row."""
        return bool(np.isfinite(self.answers).all())


class ModelTable(Value):
    """Models that were all scored on the same folds. Every held-out score comes from here."""

    data_key: str  # `Dataset.cells_key`, to tell whether the data has changed since
    split: Split  # under which the models were made
    subsets: SmallIntegers
    rows: Integers  # those that were held out; none for a truth table
    folds: Integers  # the fold of each of those rows, from 0
    # For back-tests, how many steps ahead each of `rows` was predicted; otherwise empty. A row is
    # then listed once for each run that reached it, run by run, in the fold of that run's start.
    steps_ahead: Integers = Field(default_factory=lambda: np.zeros(0, int))
    horizon: int = Field(0, ge=0)  # the length of those runs, or 0 if each is a whole fold
    models: tuple[ComparedModel, ...] = ()

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if any(
            len(each) != self.rows.size for each in (self.folds, *(m.answers for m in self.models))
        ):
            raise ValueError("each held-out row needs a fold and an answer")
        if any(m.subsets is not None and m.subsets.size != self.subsets.size for m in self.models):
            raise ValueError("each row needs a subset")
        if self.steps_ahead.size not in (0, self.rows.size) or (self.steps_ahead < 1).any():
            raise ValueError("each row of a back-test needs its step ahead")
        if self.horizon and self.steps_ahead.size < self.rows.size:
            raise ValueError("only a back-test has a horizon")
        is_inside = (self.rows >= 0) & (self.rows < self.subsets.size)
        if not is_inside.all() or not ((self.folds >= 0) & (self.folds < self.rows.size)).all():
            raise ValueError("a held-out row or its fold does not exist")
        return self

    @property
    def n_folds(self) -> int:
        return int(self.folds.max(initial=-1)) + 1

    @property
    def folds_key(self) -> str:
        """A hash of the cells and the folds, which is the same whatever models the table has."""
        dealt = np.concatenate([self.rows, self.folds]).astype("<i8")
        return hashlib.sha256(self.data_key.encode() + dealt.tobytes()).hexdigest()

    def fold_rows(self) -> list[np.ndarray]:
        """The rows that each fold holds out. For forecasts, they are those that runs start at."""
        is_own = self.steps_ahead == 1 if self.horizon else True
        return [self.rows[is_own & (self.folds == number)] for number in range(self.n_folds)]

    def model(self, key: str) -> ComparedModel | None:
        return next((each for each in self.models if each.key == key), None)

    def with_model(self, model: ComparedModel) -> Self:
        """The table with one more row, or with this in place of the row that has its key."""
        by_key = {each.key: each for each in self.models} | {model.key: model}
        return self.but(models=tuple(by_key.values()))
