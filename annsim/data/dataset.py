"""A table made ready to learn from: each row's subset, and the coding fitted on training rows."""

import hashlib
import json
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from annsim.data.coding import ClassCoding, Coding, Scaling
from annsim.data.groups import row_groups, stretches_of_time
from annsim.data.missing_notes import gap_counts
from annsim.data.sequences.seasons import with_seasons_measured
from annsim.data.setup import Adaptation
from annsim.data.split import Split, Subset
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.fingerprints import fingerprinted
from annsim.i18n import _
from annsim.value import SmallIntegers, Value


def fitted_to_training_rows(
    table: Table, subsets: np.ndarray, scaling: Scaling
) -> tuple[Table, Coding]:
    """The table with its seasons measured, and its coding, both from the training rows alone."""
    is_training = subsets == Subset.training
    table = with_seasons_measured(table, np.flatnonzero(is_training & ~table.excluded))
    return table, Coding.fit(table, np.flatnonzero(is_training & table.usable), scaling)


class Dataset(Value):
    """A table, with the subset of each row and the coding of each column."""

    table: Table
    split: Split
    scaling: Scaling
    subsets: SmallIntegers
    coding: Coding
    adaptation: Adaptation | None = None  # set if a template or rule has overruled the user
    # Whether rows have been edited since the coding was fitted, and so since training began.
    is_edited: bool = False

    @classmethod
    def prepare(
        cls, table: Table, split: Split | None = None, scaling: Scaling = "mapminmax"
    ) -> Self:
        """Split a table and fit its coding. By default a small table is not split."""
        split = split or Split.usual_for(table)
        subsets = split.subsets_of(table)
        table, coding = fitted_to_training_rows(table, subsets, scaling)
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
                is_unseen = (coding.class_numbers(column) < 0) & ~column.missing
                for row in np.flatnonzero(is_unseen & ~self.table.excluded)[:1]:
                    message = _("Column {name} cannot hold {cell}.")
                    raise InputError(message.format(name=column.name, cell=column.text_at(row)))
        return True

    @property
    def is_sequence(self) -> bool:
        """Whether the rows are time steps, and so must never be shuffled into subsets or folds."""
        return self.table.is_sequence

    @cached_property
    def usable(self) -> np.ndarray:
        """True for the rows that are complete and not excluded. The others are left out."""
        return self.table.usable

    @cached_property
    def groups(self) -> np.ndarray:
        """A number for each row, which is the same for rows that must be held out together."""
        return self.row_groups if self.stretches is None else self.stretches

    @cached_property
    def row_groups(self) -> np.ndarray:
        """A number for each row, which is the same for repeats and for the rows of one group."""
        return row_groups(self.table, self.split.separates_repeats)

    @cached_property
    def stretches(self) -> np.ndarray | None:
        """Each row's stretch of time, if the rows drift and so are held out in such stretches."""
        return stretches_of_time(self.table, self.split.separates_repeats, self.row_groups)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the cells, roles, subsets and coding, to tell whether two data sets match."""
        coding = json.dumps(fingerprinted(self.coding))
        return hashlib.sha256((coding + self._cells_digest).encode()).hexdigest()

    @cached_property
    def cells_key(self) -> str:
        """A hash of the cells, roles, steps and groups, but not of the split or the scaling.

        A sequence's lags and shaping steps are left out too, as each model of it has its own.
        """
        table, digest = self.table, hashlib.sha256()
        dealing = [column for column in table.columns if column.role in ("group", "split")]
        for column in (*(c for c in table.columns if c.is_modelled), *dealing):
            transform = None if self.is_sequence else column.transform
            digest.update(json.dumps([column.role, column.labels, transform]).encode())
            digest.update(column.values_to_hash().data)
        if self.is_sequence:
            digest.update(
                np.append(table.timeline.times[table.timeline.slots], table.horizon or 0).data
            )
        digest.update(table.excluded.data)
        digest.update(bytes([self.is_sequence, self.split.separates_repeats]))
        return digest.hexdigest()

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
        transforms = [column.transform for column in self.table.targets if column.transform]
        return " ".join([self._cells_digest, *(f"{scale:.12g}" for scale in scales), *transforms])

    @cached_property
    def _cells_digest(self) -> str:
        digest = hashlib.sha256()
        for column in (*self.table.inputs, *self.table.outputs):
            digest.update(json.dumps([column.role, column.labels]).encode())
            digest.update(column.values_to_hash().data)
        digest.update(self.subsets.data)
        digest.update(b"in time order" if self.is_sequence else b"")
        digest.update(np.flatnonzero(self.table.excluded).astype("<i8").data)
        # These decide the folds.
        digest.update(b"separate repeats" if self.split.separates_repeats else b"")
        for column in self.table.columns:
            if column.role == "group":
                digest.update(column.values_to_hash().data)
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
        if self.scaling == "kept":
            return any(line != (0, 1) for line in self.coding.kept_lines[len(self.coding.inputs) :])
        return self.scaling != "none" and not all(column.is_text for column in self.table.targets)

    def targets(self, output_ranges: np.ndarray) -> np.ndarray:
        """The coded targets of every row, for output units with the given ranges."""
        return self.coding.encode_targets(self.table.outputs, output_ranges)

    def with_table(self, table: Table) -> Self:
        """A data set of another table, with the same split and scaling settings.

        Use it after a change to the roles or kinds of the columns.
        """
        return self.prepared_again(table, self.split, self.scaling)

    def with_split(self, split: Split) -> Self:
        return self.prepared_again(self.table, split, self.scaling)

    def with_scaling(self, scaling: Scaling) -> Self:
        return self.prepared_again(self.table, self.split, scaling)

    def prepared_again(self, table: Table, split: Split, scaling: Scaling) -> Self:
        """Like `prepare`, for a change to this data set, whose `adaptation` is kept."""
        data = self.prepare(table, split, scaling)
        return data.but(adaptation=self.adaptation) if self.adaptation else data

    def recoded(self, scaling: Scaling | None = None) -> Self:
        """This data set, with its coding fitted on its present rows. Each row keeps its subset."""
        scaling = scaling or self.scaling
        table, coding = fitted_to_training_rows(self.table, self.subsets, scaling)
        return self.but(table=table, scaling=scaling, coding=coding, is_edited=False)

    def standardised(self) -> Self:
        """This data set, coded again to mean 0 and deviation 1."""
        return self.recoded("mapstd")

    def summary(self) -> list[str]:
        """Lines that count the samples, inputs and targets, and what was left out or filled in."""
        return [self.table.summary(int(self.usable.sum())), *gap_counts(self.table)]

    def without_rows(self) -> Self:
        """This data set with no rows. It keeps the coding and the steps that a prediction needs."""
        table = self.table
        modelled = [column for column in table.columns if column.is_modelled]
        needed = table.needed_for(modelled)
        kept = [
            c for c in table.columns if c.name in needed or (c.role == "group" and self.is_sequence)
        ]
        bare = Table(
            name=table.name,
            columns=tuple(column.but(values=np.zeros(0), labels=()) for column in kept),
            has_names=table.has_names,
            distance=table.distance,
            lags=table.lags,
            horizon=table.horizon,
            spacing=table.timeline.spacing if self.is_sequence else None,
            steps=tuple(step.but(seen_test_rows=()) for step in table.steps_for(modelled)),
        )
        return self.but(table=bare, subsets=np.zeros(0), adaptation=None)
