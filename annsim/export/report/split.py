"""The report's sentences on the split. Each is tested against the rows' subsets as they now are."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.groups import run_numbers
from annsim.data.split import Subset, given_subsets
from annsim.errors import InputError
from annsim.i18n import _, listing


def split_sentences(data: Dataset, is_cross_validated: bool = False) -> Iterator[str]:
    """How the rows were divided. Folds are no part of that, and have sentences of their own."""
    counts = {subset.name: data.rows(subset).size for subset in Subset}
    if not (counts["validation"] or counts["test"]):
        if is_cross_validated:
            yield from _stretches(data)
            yield from _kept_together(data)
        else:
            yield _("No rows were held out.")
        return
    shares = {
        "training": _("{count:,} for training"),
        "validation": _("{count:,} for validation"),
        "test": _("{count:,} for testing"),
    }
    parts = listing([shares[name].format(count=count) for name, count in counts.items() if count])
    own = next((column.name for column in data.table.columns if column.role == "split"), "")
    yield _division(data).format(parts=parts, seed=data.split.seed, name=own)
    yield from _stretches(data)
    yield from _groups(data)
    yield from _repeats(data)


def _kept_together(data: Dataset) -> Iterator[str]:
    """Which rows the folds keep together."""
    names = [column.name for column in data.table.columns if column.role == "group"]
    n_groups = np.unique(data.groups[data.usable]).size
    if data.is_sequence or data.stretches is not None or n_groups == data.usable.sum():
        return
    sentence = (
        _("The samples fell into {count:,} groups by {names}, and a group was held out whole.")
        if names
        else _(
            "There were {count:,} distinct sets of inputs, and the repeats of each were held out "
            "together."
        )
    )
    yield sentence.format(count=n_groups, names=listing(names))


def _division(data: Dataset) -> str:
    """The sentence on how the rows were divided, with its fields still to fill in."""
    subsets, given = data.subsets[data.usable], None
    with suppress(InputError):  # edits may have left rows that could not be split afresh
        given = given_subsets(data.table)
        is_repeatable = np.array_equal(subsets, data.split.subsets_of(data.table)[data.usable])
        if given is not None and np.array_equal(subsets, given[data.usable]):
            return _("The samples were divided as the column {name} gives: {parts}.")
        if is_repeatable and given is not None:
            return (
                _(
                    "The column {name} gave the test rows, and the rest were divided in "
                    "order: {parts}."
                )
                if data.is_sequence
                else _(
                    "The column {name} gave the test rows, and the rest were divided at random, "
                    "with seed {seed}: {parts}."
                )
            )
        if is_repeatable and not data.is_sequence:
            return _("The samples were divided at random, with seed {seed}: {parts}.")
    if given is None and (np.diff(subsets) >= 0).all():
        return _("The samples were divided in their order: {parts}.")
    # Rows have been added or deleted since, so the seed alone would not repeat it.
    return _("The samples were divided as the project file records: {parts}.")


def _count_divided(data: Dataset, groups: np.ndarray) -> int:
    """How many groups have samples in more than one subset. `groups` numbers each row's from 0."""
    pairs = np.unique(groups[data.usable] * len(Subset) + data.subsets[data.usable])
    return int((np.bincount(pairs // len(Subset)) > 1).sum())


def _stretches(data: Dataset) -> Iterator[str]:
    if data.stretches is not None and not _count_divided(data, data.stretches):
        yield _(
            "Samples that were close in time were alike, so they were held out in whole stretches "
            "of time."
        )


def _groups(data: Dataset) -> Iterator[str]:
    for column in data.table.columns:
        if column.role == "group":
            groups = np.unique(column.values, return_inverse=True, equal_nan=False)[1]
            n_divided, n_groups = _count_divided(data, groups), np.unique(groups[data.usable]).size
            sentence = (
                _("Of the {count:,} groups in {name}, the split divided {divided:,}.")
                if n_divided
                else _("Each of the {count:,} groups in {name} was kept within one subset.")
            )
            yield sentence.format(count=n_groups, name=column.name, divided=n_divided)


def _repeats(data: Dataset) -> Iterator[str]:
    if data.is_sequence or not data.table.inputs:
        return
    runs = run_numbers(data.table)
    n_runs = np.unique(runs[data.usable]).size
    if n_runs == data.usable.sum():
        return
    n_divided = _count_divided(data, runs)
    sentence = (
        _(
            "There were {runs:,} distinct sets of inputs, and the split divided the repeats of "
            "{count:,} of them."
        )
        if n_divided
        else _(
            "There were {runs:,} distinct sets of inputs, and the repeats of each were kept within "
            "one subset."
        )
    )
    yield sentence.format(runs=n_runs, count=n_divided)
