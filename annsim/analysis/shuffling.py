"""Permutation importance: how much worse a model predicts some rows with one input shuffled.

Breiman (2001), Machine Learning 45. A derived input that follows others moves with them, and is
not shuffled on its own. The work is counted, so the result is the same on any computer.
"""

from collections.abc import Callable, Iterator

import numpy as np

from annsim.analysis.model.followers import follower_places, free_places
from annsim.analysis.model.importance import VariedRows
from annsim.analysis.sampling import even_sample
from annsim.analysis.scores.formulas import log_losses
from annsim.analysis.scores.held_out import error_blocks
from annsim.data.coding import ClassCoding, with_units
from annsim.data.dataset import Dataset
from annsim.data.folds import open_rows
from annsim.data.split import Subset
from annsim.project.model import Model
from annsim.project.prediction.answers import answer_columns, answers_from
from annsim.project.values.model_table import Shuffling

MOST_SHUFFLES, FEWEST_ROWS, MOST_ROWS = 10, 20, 1000
SHORTLIST = 80  # the inputs to shuffle, if the budget does not cover them all
# Work is counted in multiplications. A model may spend as much as some passes over its training
# rows would cost, but never needs to spend less than `LEAST_BUDGET`.
PASSES, LEAST_BUDGET, WORK_PER_UNIT = 20, 2e7, 30
MOST_CELLS = 200_000  # in the inputs of one forward pass
MOST_CELLS_IN_ALL = 10_000_000  # inputs and outputs, which only a very wide table reaches


def shuffled(
    model: Model, data: Dataset, rows: np.ndarray, check: Callable[[], object] = lambda: None
) -> Shuffling | None:
    """What shuffling each input among `rows` does to a model's loss. None for a single row.

    `check` is called now and then, and may raise to cancel.
    """
    if rows.size < 2:
        return None
    work = model.network.n_weights + WORK_PER_UNIT * model.network.n_units
    affordable = int(max(PASSES * data.rows(Subset.training).size, LEAST_BUDGET / work))  # rows
    affordable = min(
        affordable, MOST_CELLS_IN_ALL // (data.coding.n_inputs + data.coding.n_outputs)
    )
    free = free_places(data.table)
    if len(free) > max(affordable // min(rows.size, FEWEST_ROWS), SHORTLIST):
        free = _most_correlated(data, free)
    rows, orders = _shuffles(rows, affordable // len(free), model.network.is_recurrent)
    blocks = error_blocks(data, rows)
    blocks = blocks if blocks.any() else np.arange(rows.size)  # one group has no spread of its own
    in_block = np.equal.outer(blocks, np.unique(blocks)).astype(float)
    rises, errors = np.full((2, len(data.coding.targets), len(data.coding.inputs)), np.nan)
    with np.errstate(all="ignore"):
        usual = _losses(model, data, rows, data.inputs[None, rows])
        for places, versions in _versions(data, rows, orders, free):
            check()
            found = _losses(model, data, rows, versions) - usual
            found = found.reshape(len(usual), len(places), *orders.shape)
            rises[:, places] = found.mean(axis=(2, 3))
            errors[:, places] = _standard_errors(found, orders, in_block)
        return Shuffling(
            n_rows=rows.size, losses=usual.mean(axis=(1, 2)), rises=rises, errors=errors
        )


def _most_correlated(data: Dataset, places: list[int]) -> list[int]:
    """The shortlist: the places of the inputs that correlate most with a target or a class."""
    rows = open_rows(data)
    rows = rows[even_sample(rows.size, MOST_ROWS)]
    targets = [
        np.equal.outer(values, np.unique(values)) if column.is_text else values
        for column in data.table.outputs
        for values in [column.values[rows]]
    ]

    def standardised(columns: np.ndarray) -> np.ndarray:
        return (columns - columns.mean(axis=0)) / columns.std(axis=0)

    with np.errstate(all="ignore"):  # a constant column has no correlation
        products = standardised(data.inputs[rows]).T @ standardised(np.column_stack(targets))
    by_unit = np.nan_to_num(np.abs(products)).max(axis=1)
    by_input = np.maximum.reduceat(by_unit, [at.start for _c, at in with_units(data.coding.inputs)])
    return sorted(places, key=lambda place: -by_input[place])[:SHORTLIST]


def _shuffles(rows: np.ndarray, affordable: int, needs_all: bool) -> tuple[np.ndarray, np.ndarray]:
    """Some of the rows, and orders of them as [shuffle, row], for about `affordable` predictions.

    The rows stand in a random ring, and each shuffle turns it further, so no row keeps its value.
    """
    if not needs_all:
        most = min(max(affordable, FEWEST_ROWS), MOST_ROWS)
        rows = rows[even_sample(rows.size, most)[:most]]
    n_shuffles = min(max(affordable // rows.size, 1), MOST_SHUFFLES, rows.size - 1)
    ring = np.random.default_rng(0).permutation(rows.size)
    turned = np.array([np.roll(ring, turn + 1) for turn in range(n_shuffles)])
    return rows, turned[:, np.argsort(ring)]


def _versions(
    data: Dataset, rows: np.ndarray, orders: np.ndarray, places: list[int]
) -> Iterator[tuple[list[int], np.ndarray]]:
    """A few of the places at a time, with the coded inputs when each of those is shuffled in turn.

    The array is [input and shuffle, row, unit].
    """
    if follower_places(data.table):
        varied = VariedRows(data, rows)
        for place in places:
            yield [place], varied.versions(place, list(varied.raw[orders, place]))
        return
    inputs, units = data.inputs[rows], [at for _coding, at in with_units(data.coding.inputs)]
    others, step = inputs[orders], max(MOST_CELLS // (len(orders) * inputs.size), 1)
    for first in range(0, len(places), step):
        chosen = places[first : first + step]
        versions = np.tile(inputs, (len(chosen), len(orders), 1, 1))
        for version, place in zip(versions, chosen, strict=True):
            version[..., units[place]] = others[..., units[place]]
        yield chosen, versions.reshape(-1, *inputs.shape)


def _losses(model: Model, data: Dataset, rows: np.ndarray, versions: np.ndarray) -> np.ndarray:
    """The loss by target, version and row, for some versions of the rows' coded inputs."""
    if model.network.is_recurrent:
        sequence, runs = data.inputs[: rows[-1] + 1].copy(), []
        for version in versions:  # each from the start of the sequence
            sequence[rows] = version
            runs.append(model.outputs(sequence)[rows])
        outputs = np.vstack(runs)
    else:
        outputs = model.outputs(versions.reshape(-1, versions.shape[2]))
    answers, losses = answers_from(model, outputs), []
    for (coding, at), column in zip(answer_columns(model.targets), data.table.outputs, strict=True):
        if isinstance(coding, ClassCoding):
            actual = np.tile(coding.class_numbers(column)[rows], len(versions))
            losses.append(log_losses(actual, answers[:, at]))
        else:
            losses.append((answers[:, at.start] - np.tile(column.values[rows], len(versions))) ** 2)
    return np.reshape(losses, (-1, len(versions), rows.size))


def _standard_errors(rises: np.ndarray, orders: np.ndarray, in_block: np.ndarray) -> np.ndarray:
    """The standard errors of the means of rises that are given as [target, input, shuffle, row].

    Each rise hangs on two rows, the one that took a value and the one that gave it, so it counts
    towards both (Hoeffding, 1948). The rows of a block are summed, as they may hang together.
    """
    given = np.take_along_axis(rises, np.argsort(orders)[None, None], axis=3)
    by_row = (rises + given).mean(axis=2)
    sums = (by_row - by_row.mean(axis=2, keepdims=True)) @ in_block
    n_rows, n_blocks = in_block.shape
    return np.sqrt((sums**2).sum(axis=2) * n_blocks / (n_blocks - 1)) / n_rows
