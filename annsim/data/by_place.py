"""Finds the columns of a network from MATLAB, which has no names for them, by their place."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile

import numpy as np

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.readers.ignored_columns import is_id_column, reasons_to_ignore
from annsim.data.sequences.time_axis import clock_of
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _, paragraph_of, short_listing

RANGE_MARGIN = 0.1  # the share of its width by which a range is widened at each end
FEW_OUT_OF_RANGE = 0.1  # the share of cells under which columns lie in their ranges
MOST_REORDERED = 1000  # columns, since every one is tried in every place


def goes_by_place(data: Dataset, table: Table, names: Sequence[str]) -> bool:
    """Whether the model's columns of these names are to be found in a table by their place.

    They are if its names are made up, unless the table has those very names.
    """
    if data.scaling != "kept" or data.table.has_names:
        return False
    is_named = table.has_names or table.has_variables(names)
    return not (is_named and all(name in table.spellings for name in names))


def placed_columns(own: Table, table: Table, names: Sequence[str]) -> list[Column]:
    """The table's columns that stand for those of these names in the model's `own` table.

    The table has either what the model reads, or that and then the targets.
    """
    read = [column.name for column in own.columns_behind(own.sources)]
    whole = [column.name for column in own.columns_behind([*own.sources, *own.targets])]
    candidates = []
    for columns in _candidates(table, own.is_sequence):
        if len(read) < len(columns) <= len(whole):
            columns = _without_row_numbers(own.named(read), columns)
        candidates.append(columns)
        if len(columns) == len(read) + 1 < len(whole):
            columns = [*columns[:-1], *_one_hot(columns[-1], len(whole) - len(read))]
        for layout in (read, whole):
            if len(columns) == len(layout) and set(names) <= set(layout):
                _check_order(own.named(layout), columns)
                by_name = dict(zip(layout, columns, strict=True))
                return [by_name[name] for name in names]
    message = _(
        "The network's columns are matched by place: it needs {wanted:,} ({names}), but these rows "
        "have {found:,}."
    )
    needed = read if set(names) <= set(read) else whole
    counts = {"wanted": len(needed), "found": len(candidates[0])}
    sentences = [message.format(names=short_listing(needed), **counts)]
    sentences += [guess.sentence for guess in table.guesses if guess.kind == "skipped_notes"]
    if table.n_rows in (len(read), len(whole)):
        sentences.append(_("If each column is a sample, swap rows and columns (--transpose)."))
    elif counts["found"] > len(needed):
        sentences.append(_("Give the right ones those names, or remove the others."))
    raise InputError(paragraph_of(sentences))


def share_out_of_range(inputs: Sequence[Column], columns: Sequence[Column]) -> float:
    """The share of the columns' cells that are well outside the ranges recorded for some inputs."""
    shares = []
    for own, column in zip(inputs, columns, strict=False):
        (lowest, highest), values = _widened_range(own), column.as_number().values
        shares.append(np.mean((values < lowest) | (values > highest)))
    return float(np.mean(shares))


def _widened_range(own: Column) -> tuple[float, float]:
    lowest, highest = own.kept.span if own.kept and own.kept.span else (-np.inf, np.inf)
    margin = RANGE_MARGIN * (highest - lowest)
    return lowest - margin, highest + margin


def _check_order(own: Sequence[Column], columns: Sequence[Column]) -> None:
    """Refuse columns of which one is mostly out of its range, if all fit in another order."""
    from scipy.optimize import linear_sum_assignment

    if columns[0].values.size < 2 or len(own) > MOST_REORDERED:  # one row shows too little
        return
    if not all(column.holds_numbers and not column.missing.all() for column in columns):
        return
    if all(share_out_of_range([a], [b]) <= 0.5 for a, b in zip(own, columns, strict=True)):
        return
    ends = FEW_OUT_OF_RANGE / 2, 1 - FEW_OUT_OF_RANGE / 2
    low, high = np.transpose([np.nanquantile(each.as_number().values, ends) for each in columns])
    lowest, highest = np.transpose(list(map(_widened_range, own)))[:, :, None]
    fits = (lowest <= low) & (high <= highest)  # [place in the model, column]
    # Of the orders that fit, this is one that moves the fewest columns.
    places, order = linear_sum_assignment(np.where(fits, 1 - np.eye(len(own)), len(own) + 1))
    if fits[places, order].all() and (order != places).any():
        message = _(
            "The network's columns are matched by place, but these lie in its ranges only in "
            "another order, such as {order}; put them in its order, or name them {names}."
        )
        found, names = [columns[at].name for at in order], [column.name for column in own]
        raise InputError(message.format(order=short_listing(found), names=short_listing(names)))


def _without_row_numbers(inputs: Sequence[Column], columns: list[Column]) -> list[Column]:
    """The columns, less a first one that counts the rows and is no input.

    With more columns than inputs, the others are usually the targets, at the end. But they may be
    an id, a year or the targets at the start, and only the inputs' ranges can tell. If those speak
    for that, the columns are refused, unless the first just counts the rows.
    """
    first, n_others = columns[0], len(columns) - len(inputs)
    if first.values.size < 2:  # one row shows too little
        return columns
    as_they_are = share_out_of_range(inputs, columns)
    counts = first.as_number().values
    # A lone input may well count up, as the x of a curve does.
    if len(inputs) > 1 and counts[0] in (0, 1) and (np.diff(counts) == 1).all():
        without = share_out_of_range(inputs, columns[1:])
        if without < min(as_they_are, FEW_OUT_OF_RANGE):
            return columns[1:]
    at_the_end = share_out_of_range(inputs, columns[n_others:])
    if at_the_end < FEW_OUT_OF_RANGE and as_they_are * len(inputs) > 0.5:
        message = _(
            "The network's inputs are taken from the first columns, but only the last ones lie in "
            "their ranges; move or remove {name}, or name the inputs {names}."
        )
        names = short_listing([column.name for column in inputs])
        others = short_listing([column.name for column in columns[:n_others]])
        raise InputError(message.format(name=others, names=names))
    return columns


def placing_note(names: Sequence[str], columns: Sequence[Column]) -> str:
    """A note that says which column was taken for each of the model's."""
    pairs = [f"{name} = {column.name}" for name, column in zip(names, columns, strict=True)]
    return _("The columns are matched by place: {pairs}.").format(pairs=short_listing(pairs))


def _candidates(table: Table, is_sequence: bool) -> Iterator[list[Column]]:
    """The lists of a table's columns that may be the model's, the likeliest first.

    Words at either end, named row numbers and earlier predictions are never among them.
    """
    reasons = reasons_to_ignore(table.columns)
    columns = [
        column
        for column in table.columns
        if column.role != "split"
        and not column.name.endswith("_predicted")
        and not is_id_column(column)
    ]
    columns = list(dropwhile(_holds_words, columns))
    while columns and _holds_words(columns[-1]) and _class_numbers(columns[-1]) is None:
        columns.pop()
    if is_sequence and table.has_names and clock_of(c.but(role="ignored") for c in columns[:1]):
        yield columns[1:]
    yield columns
    yield [c for c in columns if c.name not in reasons and c.role != "ignored"]


def _holds_words(column: Column) -> bool:
    return not column.holds_numbers


def _class_numbers(column: Column) -> np.ndarray | None:
    """A column as numbers, in which c2 counts as 2, since one-hot MATLAB data is read so."""
    numbered = column.but(labels=tuple(label.removeprefix("c") for label in column.labels))
    return numbered.as_number().values if numbered.holds_numbers else None


def _one_hot(column: Column, n_classes: int) -> list[Column]:
    """A column of 0s and 1s for each class from 1 up, as by ind2vec, if that is what it holds."""
    numbers, classes = _class_numbers(column), range(1, n_classes + 1)
    if numbers is None or not np.isin(numbers[~column.missing], classes).all():
        return [column]
    return [
        Column(name=f"{column.name}_{k}", values=np.where(column.missing, np.nan, numbers == k))
        for k in classes
    ]
