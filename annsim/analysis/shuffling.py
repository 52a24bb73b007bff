"""Permutation importance: how much worse a model predicts some rows with one input shuffled.

Breiman (2001), Machine Learning 45. A derived input that follows others moves with them, and is
not shuffled on its own. The work is counted, so the result is the same on any computer.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from annsim.analysis.model.followers import follower_places, free_places
from annsim.analysis.model.importance import VariedRows
from annsim.analysis.sampling import even_sample
from annsim.analysis.scores.formulas import log_losses
from annsim.analysis.scores.held_out import error_blocks
from annsim.data.coding import ClassCoding, with_units
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.network.layout import Layout
from annsim.network.model import Link
from annsim.project.model import Model
from annsim.project.prediction.answers import answer_columns, answers_from
from annsim.project.values.model_table import Shuffling

MOST_SHUFFLES, FEWEST_ROWS, MOST_ROWS = 10, 20, 1000
# Work is counted in multiplications. A model may spend as much as some passes over its training
# rows would cost, but never needs to spend less than `LEAST_BUDGET`.
PASSES, LEAST_BUDGET, WORK_PER_UNIT = 20, 2e7, 50
MOST_CELLS = 200_000  # in the inputs of one forward pass


def shuffled(
    model: Model, data: Dataset, rows: np.ndarray, check: Callable[[], object] = lambda: None
) -> Shuffling | None:
    """What shuffling each input among `rows` does to a model's loss. None for a single row.

    `check` is called now and then, and may raise to cancel.
    """
    if rows.size < 2:
        return None
    narrow, projection = _narrowed(model)
    rows, orders = _affordable_shuffles(model, narrow, data, rows)
    blocks = error_blocks(data, rows)
    blocks = blocks if blocks.any() else np.arange(rows.size)  # one group has no spread of its own
    in_block = np.equal.outer(blocks, np.unique(blocks)).astype(float)
    rises, errors = np.full((2, len(data.coding.targets), len(data.coding.inputs)), np.nan)
    with np.errstate(all="ignore"):
        usual = _losses(model, data, rows, data.inputs[None, rows])
        for places, versions in _versions(data, rows, orders, projection):
            check()
            found = _losses(narrow, data, rows, versions) - usual
            found = found.reshape(len(usual), len(places), *orders.shape)
            rises[:, places] = found.mean(axis=(2, 3))
            errors[:, places] = _standard_errors(found, orders, in_block)
        return Shuffling(
            n_rows=rows.size, losses=usual.mean(axis=(1, 2)), rises=rises, errors=errors
        )


def _affordable_shuffles(
    model: Model, narrow: Model, data: Dataset, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As many of the rows as the budget allows, and some orders of them, as [shuffle, row].

    The rows stand in a random ring, and each shuffle turns it further, so no row keeps its value.
    """

    def work(of: Model) -> int:
        return of.network.n_weights + WORK_PER_UNIT * (of.network.n_units - of.network.n_inputs)

    budget = max(PASSES * data.rows(Subset.training).size * work(model), LEAST_BUDGET)
    affordable = int(budget / (work(narrow) * len(data.coding.inputs)))  # rows, for each input
    if not model.network.is_recurrent:  # where each row affects the next, all must be run
        rows = rows[even_sample(rows.size, min(max(affordable, FEWEST_ROWS), MOST_ROWS))]
    n_shuffles = min(max(affordable // rows.size, 1), MOST_SHUFFLES, rows.size - 1)
    ring = np.random.default_rng(0).permutation(rows.size)
    turned = np.array([np.roll(ring, turn + 1) for turn in range(n_shuffles)])
    return rows, turned[:, np.argsort(ring)]


def _narrowed(model: Model) -> tuple[Model, np.ndarray | None]:
    """A model that gives the same outputs from W·p as `model` does from p, and that matrix W.

    Shuffling one input changes W·p by one column of W, so a wide table need not be multiplied out
    again for each of its inputs. Where nothing would be saved, this is the model itself and None.
    """
    network, source = model.network, model.network.visible[0]
    links = [link for link in network.links if link.source == source.name]
    fed = [network.layer(link.target) for link in links]
    width = sum(layer.size for layer in fed)
    is_plain = all(layer.kind == "sum" for layer in fed) and not network.is_recurrent
    if not is_plain or len(network.inputs) != 1 or source.off or width >= source.size:
        return model, None
    narrow = network.but(
        layers=tuple(
            each.but(size=width, grid=None) if each is source else each for each in network.layers
        ),
        links=tuple(
            Link(source=each.source, target=each.target) if each in links else each
            for each in network.links
        ),
    )
    old, new, weights = Layout(network), Layout(narrow), np.zeros(narrow.n_weights)
    passing = np.split(np.eye(width), np.cumsum([layer.size for layer in fed])[:-1])
    matrices = {ends: block.of(model.weights) for ends, block in old.links.items()}
    projection = np.vstack([matrices[link.ends] for link in links])
    matrices |= zip((link.ends for link in links), passing, strict=True)
    for ends, block in new.links.items():
        block.of(weights)[:] = matrices[ends]
    for key, block in new.own.items():
        block.of(weights)[:] = old.own[key].of(model.weights)
    return replace(model, network=narrow, weights=weights), projection


def _versions(
    data: Dataset, rows: np.ndarray, orders: np.ndarray, projection: np.ndarray | None
) -> Iterator[tuple[list[int], np.ndarray]]:
    """The places of some inputs, and the network's inputs with each of those shuffled in turn.

    The array is [input and shuffle, row, unit].
    """
    if follower_places(data.table):
        varied = VariedRows(data, rows)
        for place in free_places(data.table):
            versions = varied.versions(place, list(varied.raw[orders, place]))
            yield [place], versions if projection is None else versions @ projection.T
        return
    inputs, units = data.inputs[rows], [at for _coding, at in with_units(data.coding.inputs)]
    usual = inputs if projection is None else inputs @ projection.T
    others = inputs[orders]
    step = max(MOST_CELLS // (len(orders) * usual.size), 1)
    for first in range(0, len(units), step):
        chosen = units[first : first + step]
        versions = np.tile(usual, (len(chosen), len(orders), 1, 1))
        for version, at in zip(versions, chosen, strict=True):
            if projection is None:
                version[..., at] = others[..., at]
            else:
                version += (others[..., at] - inputs[:, at]) @ projection[:, at].T
        yield list(range(first, first + len(chosen))), versions.reshape(-1, *usual.shape)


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
    for (coding, at), column in zip(answer_columns(model.targets), data.table.targets, strict=True):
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
