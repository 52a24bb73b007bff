"""The table of models: several models of one data set, and their predictions for held-out rows."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from annsim.data.coding import Scaling
from annsim.data.split import Split
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.project.values.recipe import Stage
from annsim.stored_text import StoredText
from annsim.value import Integers, NumberRows, Numbers, SmallIntegers, Value

# The keys of the rows that the automatic fit makes, and of a network that the user trained.
MEAN, LINEAR, QUADRATIC, SMALL, BEST, OWN = "mean", "linear", "quadratic", "small", "best", "own"


class ComparedModel(Value):
    """One row of the table: a way to make a model, and what it predicted for unseen rows."""

    key: str
    title: StoredText
    network: Network
    recipe: tuple[Stage, ...] = Field(min_length=1)
    scaling: Scaling
    weights: Numbers | None = None  # learned from all the rows; None if only its folds were trained
    # A row for each of the table's `rows`, laid out as `project/prediction/answers.py` says. It is
    # NaN in a fold that has not finished, or in which training failed.
    answers: NumberRows
    method: tuple[StoredText, ...] = ()  # how it was made, as sentences for a paper
    choices: dict[str, float | str] = Field(default_factory=dict)  # such as its penalty

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        weights = self.weights
        if weights is not None and (
            weights.size != self.network.n_weights or not np.isfinite(weights).all()
        ):
            raise ValueError("a compared model's weights do not fit its network")
        return self

    @property
    def n_weights(self) -> int:
        """The number of weights, not counting those that are cut or belong to vacant neurons."""
        if self.weights is None:
            return self.network.n_weights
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
    rows: Integers  # those that were held out, in rising order; none for a truth table
    folds: Integers  # the fold of each of those rows, from 0
    models: tuple[ComparedModel, ...] = ()

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if any(
            len(each) != self.rows.size for each in (self.folds, *(m.answers for m in self.models))
        ):
            raise ValueError("each held-out row needs a fold and an answer")
        is_inside = (self.rows >= 0) & (self.rows < self.subsets.size)
        if not is_inside.all() or not ((self.folds >= 0) & (self.folds < self.rows.size)).all():
            raise ValueError("a held-out row or its fold does not exist")
        return self

    @property
    def n_folds(self) -> int:
        return int(self.folds.max(initial=-1)) + 1

    def fold_rows(self) -> list[np.ndarray]:
        """The rows that each fold holds out."""
        return [self.rows[self.folds == number] for number in range(self.n_folds)]

    def model(self, key: str) -> ComparedModel | None:
        return next((each for each in self.models if each.key == key), None)

    def with_model(self, model: ComparedModel) -> Self:
        """The table with one more row, or with this in place of the row that has its key."""
        by_key = {each.key: each for each in self.models} | {model.key: model}
        return self.but(models=tuple(by_key.values()))
