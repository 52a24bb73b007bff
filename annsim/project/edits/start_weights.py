"""Start weights that depend on the data, or that give a layer a fixed function."""

import numpy as np

from annsim.data.coding import UNBOUNDED, ClassCoding
from annsim.data.dataset import Dataset
from annsim.data.sequences.feedback import feeds_of
from annsim.data.split import Subset
from annsim.engine.passes.plan import first_units
from annsim.network.layout import Layout
from annsim.network.model import Layer, Network

SPECIAL_STARTS = ("samples", "spread", "classes", "complement")
CANDIDATES, MOST_ROWS_COMPARED = 8, 5000
FEEDBACK_DAMPING = 0.05


def with_special_starts(
    weights: np.ndarray, network: Network, data: Dataset | None, seed: int
) -> np.ndarray:
    """The weights, with those of each layer that has one of `SPECIAL_STARTS` overwritten.

    A layer whose links do not suit its start keeps its random weights.
    """
    special = [each for each in network.order if each.start in SPECIAL_STARTS]
    if not special:
        return weights
    layout = Layout(network)
    has_rows = data is not None and data.input_ranges is not None
    for layer in special:
        if len(links := network.links_into(layer.name)) != 1:
            continue
        matrix, source = layout.links[links[0].ends].of(weights), network.layer(links[0].source)
        if layer.start == "classes":
            matrix[:] = _class_of_each_source(*matrix.shape)
        elif data and has_rows and source.is_input and source.size == data.coding.n_inputs:
            if layer.start == "samples":
                matrix[:] = _samples(layer, network, data, np.random.default_rng(seed))
            elif layer.start == "spread":
                matrix[:] = _spread(layer.size, data, np.random.default_rng(seed))
            elif layer.size == 2 * source.size and layer.has_bias:
                matrix[:], layout.biases[layer.name].of(weights)[:] = _complement_coding(data)
    return np.where(layout.existing(), weights, 0.0)


def _class_of_each_source(n_outputs: int, n_sources: int) -> np.ndarray:
    """A 0/1 matrix that assigns the source units to the classes in rotation.

    With only two classes, there is one output.
    """
    n_classes = max(n_outputs, 2)
    return (np.arange(n_sources) % n_classes == np.arange(n_classes)[:, None])[-n_outputs:]


def _complement_coding(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """W and b for I = (x, 1 − x), where x is each input stretched to 0 … 1."""
    assert data.input_ranges is not None
    low, high = data.input_ranges.T
    scale = 1 / np.where(high > low, high - low, 1)
    return np.vstack([np.diag(scale), np.diag(-scale)]), np.append(-low * scale, 1 + low * scale)


def _samples(
    layer: Layer, network: Network, data: Dataset, random: np.random.Generator
) -> np.ndarray:
    """A random training row for each unit, from the unit's own class if it has one."""
    rows = random.permutation(data.rows(Subset.training))
    fed = [network.layer(link.target) for link in network.links if link.source == layer.name]
    target = data.coding.targets[0] if data.coding.targets else None
    if not (isinstance(target, ClassCoding) and any(each.start == "classes" for each in fed)):
        return _distinct(data.inputs, rows, layer.size)
    classes, n_classes = target.class_numbers(data.table.targets[0])[rows], len(target.classes)
    chosen = np.empty((layer.size, data.coding.n_inputs))
    for number in range(min(n_classes, layer.size)):
        own, units = rows[classes == number], chosen[number::n_classes]
        units[:] = _distinct(data.inputs, own if own.size else rows, len(units))
    return chosen


def _spread(count: int, data: Dataset, random: np.random.Generator) -> np.ndarray:
    """Random rows that are likelier the farther they are from those already chosen.

    This is k-means++, which keeps two prototypes from sharing a cluster while another has none.
    Arthur and Vassilvitskii (2007), Proceedings of SODA, 1027-1035.
    """
    from scipy.spatial.distance import cdist

    points = data.inputs[random.permutation(data.rows(Subset.training))[:MOST_ROWS_COMPARED]]
    chosen, squares = [0], cdist(points[:1], points, "sqeuclidean")[0]
    while len(chosen) < count and 0 < squares.sum() < np.inf:
        candidates = random.choice(len(points), CANDIDATES, p=squares / squares.sum())
        left = np.minimum(squares, cdist(points[candidates], points, "sqeuclidean"))
        best = left.sum(axis=1).argmin()
        chosen.append(candidates[best])
        squares = left[best]
    return points[np.resize(chosen, count)]


def _distinct(inputs: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """The inputs of the first `count` distinct rows, repeated if there are too few."""
    found: dict[bytes, int] = {}
    for row in rows:
        found.setdefault(inputs[row].tobytes(), row)
        if len(found) == count:
            break
    return inputs[np.resize(list(found.values()), count)]


def with_damped_feedback(weights: np.ndarray, network: Network, data: Dataset) -> np.ndarray:
    """The weights, with far smaller ones from the inputs that a free run feeds back.

    At their usual size the loop starts out chaotic or stuck, and training seldom recovers. A direct
    link to the outputs is stable once the sizes of its weights add up to less than 1.
    """
    layout, first = Layout(network), first_units(network)
    fed = [feed[0] for feed in feeds_of(data, np.tile(UNBOUNDED, (data.coding.n_outputs, 1)))]
    for (source, target), block in layout.links.items():
        if network.layer(source).is_input and network.layer(target).kind == "sum":
            units = first[source] + np.arange(block.shape[1])
            is_direct = network.layer(target) in network.outputs
            damping = 1 / max(len(fed), 1) if is_direct else FEEDBACK_DAMPING
            block.of(weights)[:, np.isin(units, fed)] *= damping
    return weights
