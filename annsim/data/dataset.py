"""A table made ready to learn from: each row's subset, and the coding fitted on training rows."""

import hashlib
import json
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from annsim.data.coding import ClassCoding, Coding, Scaling
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.fingerprints import fingerprinted
from annsim.i18n import N_, _
from annsim.value import SmallIntegers, Value

FEWEST_ROWS_TO_SPLIT = 50


class Subset(IntEnum):
    """The part of a split to which a row belongs."""

    training = 0
    validation = 1
    test = 2


SUBSET_TITLES = {"training": N_("training"), "validation": N_("validation"), "test": N_("test")}


class Split(Value):
    """The percentages of rows that are held out, and the seed that picks the rows."""

    validation: float = Field(
        15,
        ge=0,
        lt=100,
        title=N_("Validation %"),
        description=N_("Rows that are not learned from, but decide when training stops."),
    )
    test: float = Field(
        15,
        ge=0,
        lt=100,
        title=N_("Test %"),
        description=N_("Rows that play no part in training, and so give an honest score."),
    )
    seed: int = Field(
        1, ge=0, lt=2**31, title=N_("Split seed"), description=N_("Picks the held-out rows.")
    )

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        if self.validation + self.test >= 100:
            raise InputError(_("The split leaves no rows for training; hold out fewer."))
        return self

    @classmethod
    def parse(cls, text: str, seed: int = 1) -> Self:
        """Read shares such as 70/15/15, or 80/20 for no test rows."""
        try:
            shares = [float(part) for part in text.split("/")]
        except ValueError:
            shares = []
        if not 1 <= len(shares) <= 3 or not abs(sum(shares) - 100) < 1e-6:
            raise InputError(_("Give the split as shares that add up to 100, such as 70/15/15."))
        _training, validation, test = [*shares, 0, 0][:3]
        return cls.checked(validation=validation, test=test, seed=seed)

    def draw(self, n_rows: int, in_order: bool = False) -> np.ndarray:
        """Assign a `Subset` to each row.

        The rows are picked at random, as by MATLAB's dividerand, or in order, as by divideblock.
        """
        n_validation, n_test = (int(n_rows * s / 100 + 0.5) for s in (self.validation, self.test))
        n_training = n_rows - n_validation - n_test
        if n_rows and n_training < 1:
            raise InputError(_("The split leaves no rows for training; hold out fewer."))
        subsets = np.repeat(list(Subset), [n_training, n_validation, n_test])
        return subsets if in_order else np.random.default_rng(self.seed).permutation(subsets)


class Dataset(Value):
    """A table, with the subset of each row and the coding of each column."""

    table: Table
    split: Split
    scaling: Scaling
    subsets: SmallIntegers
    coding: Coding

    @classmethod
    def prepare(
        cls, table: Table, split: Split | None = None, scaling: Scaling = "mapminmax"
    ) -> Self:
        """Split a table and fit its coding. By default a small table is not split."""
        usable = table.usable
        if split is None:
            split = Split() if usable.sum() >= FEWEST_ROWS_TO_SPLIT else Split(validation=0, test=0)
        subsets = np.zeros(table.n_rows, np.int8)
        subsets[usable] = split.draw(int(usable.sum()), in_order=table.is_sequence)
        training = np.flatnonzero(usable & (subsets == Subset.training))
        coding = Coding.fit(table.inputs, table.targets, training, scaling)
        return cls(table=table, split=split, scaling=scaling, subsets=subsets, coding=coding)

    @model_validator(mode="after")
    def _check_parts_agree(self) -> Self:
        _cached = self._parts_agree
        return self

    @cached_property
    def _parts_agree(self) -> bool:
        """Check that the subsets and the coding match the table. Return True, or raise an error.

        The result is cached, since pydantic runs the check again for every project that holds this
        data set.
        """
        if self.subsets.size != self.table.n_rows or not np.isin(self.subsets, list(Subset)).all():
            raise ValueError("each row needs a subset")
        columns = [(c.name, c.is_text) for c in (*self.table.inputs, *self.table.targets)]
        codings = (*self.coding.inputs, *self.coding.targets)
        coded = [(coding.name, isinstance(coding, ClassCoding)) for coding in codings]
        if columns != coded or len(self.table.inputs) != len(self.coding.inputs):
            raise ValueError("the coding does not match the columns")
        for coding, column in zip(self.coding.targets, self.table.targets, strict=True):
            if isinstance(coding, ClassCoding):  # only an input may have an unseen class
                for row in np.flatnonzero((coding.class_numbers(column) < 0) & ~column.missing)[:1]:
                    message = _("Column {name} cannot hold {cell}.")
                    raise InputError(message.format(name=column.name, cell=column.text_at(row)))
        return True

    @property
    def is_sequence(self) -> bool:
        """Whether the rows are time steps, and so must never be shuffled into subsets or folds."""
        return self.table.is_sequence

    @cached_property
    def usable(self) -> np.ndarray:
        """True for the rows that have every target and past value. The others are left out."""
        return self.table.usable

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the cells, roles, subsets and coding, to tell whether two data sets match."""
        coding = json.dumps(fingerprinted(self.coding))
        return hashlib.sha256((coding + self._cells_digest).encode()).hexdigest()

    def comparison_key(self, output_ranges: np.ndarray) -> str:
        """A string that is the same for two data sets if errors on them can be compared.

        They must have the same rows, with the targets scaled alike. A shift of the targets and the
        coding of the inputs are left out, since they do not change what an error means.
        """
        scales = [
            np.ptp(each.levels(output_ranges[at.start]))
            if isinstance(each, ClassCoding)
            else each.line(output_ranges[at.start])[1]
            for each, at in self.coding.target_units()
        ]
        return " ".join([self._cells_digest, *(f"{scale:.12g}" for scale in scales)])

    @cached_property
    def _cells_digest(self) -> str:
        digest = hashlib.sha256()
        for column in (*self.table.inputs, *self.table.targets):
            digest.update(json.dumps([column.role, column.labels]).encode())
            # NaN and zero each have several bit patterns, of which a file keeps one.
            digest.update(np.where(column.missing, np.inf, column.values + 0.0).data)
        digest.update(self.subsets.data)
        digest.update(b"in time order" if self.is_sequence else b"")
        return digest.hexdigest()

    def rows(self, subset: Subset) -> np.ndarray:
        """The indices of the usable rows in a subset."""
        return np.flatnonzero(self.usable & (self.subsets == int(subset))).astype(np.int64)

    @cached_property
    def inputs(self) -> np.ndarray:
        """The coded inputs of every row. Every run on this data shares it, so do not modify it."""
        if not self.coding.inputs:  # as while the columns' roles are being changed
            return np.zeros((self.table.n_rows, 0))
        return self.coding.encode_inputs(self.table.inputs)

    @cached_property
    def input_ranges(self) -> np.ndarray | None:
        """The lowest and highest value of each coded input, over the training rows."""
        rows = self.rows(Subset.training)
        if not (rows.size and self.coding.inputs):
            return None
        training = self.inputs[rows]
        return np.column_stack([training.min(axis=0), training.max(axis=0)])

    @property
    def scales_targets(self) -> bool:
        """Whether any target is scaled, so that errors are not in the data's own units."""
        return self.scaling != "none" and not all(column.is_text for column in self.table.targets)

    def targets(self, output_ranges: np.ndarray) -> np.ndarray:
        """The coded targets of every row, for output units with the given ranges."""
        return self.coding.encode_targets(self.table.targets, output_ranges)

    def with_table(self, table: Table) -> Self:
        """A data set of another table, with the same split and scaling settings.

        Use it after a change to the roles or kinds of the columns.
        """
        return self.prepare(table, self.split, self.scaling)

    def with_split(self, split: Split) -> Self:
        return self.prepare(self.table, split, self.scaling)

    def with_scaling(self, scaling: Scaling) -> Self:
        return self.prepare(self.table, self.split, scaling)

    def standardised(self) -> Self:
        """This data set, coded again to mean 0 and deviation 1. Each row keeps its subset."""
        table, rows = self.table, self.rows(Subset.training)
        coding = Coding.fit(table.inputs, table.targets, rows, "mapstd")
        return self.but(scaling="mapstd", coding=coding)

    def summary(self) -> list[str]:
        """Lines that count the samples, inputs and targets, and what was left out or filled in."""
        return [self.table.summary(int(self.usable.sum())), *self.table.gaps()]

    def without_rows(self) -> Self:
        """This data set with no rows. It keeps the coding, which a model needs to predict."""
        kept = [column for column in self.table.columns if column.role != "ignored"]
        columns = tuple(column.but(values=np.zeros(0), labels=()) for column in kept)
        return self.but(table=self.table.but(columns=columns, notes=()), subsets=np.zeros(0))
