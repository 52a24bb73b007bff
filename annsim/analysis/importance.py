"""Which inputs matter to one model. Each measure has a row for each target, a column an input."""

from collections.abc import Callable, Iterator

import numpy as np

from annsim.analysis.sampling import even_sample
from annsim.analysis.what_if import choices, coded, rows_of
from annsim.data.coding import ClassCoding, Coding
from annsim.data.dataset import Dataset, Subset
from annsim.network.layout import Layout
from annsim.project.prediction import decoded_outputs
from annsim.project.project import Project

MOST_ROWS, MOST_CELLS = 2000, 200_000  # so that hundreds of inputs take no longer than need be
SHUFFLES = 10
NUDGE = 0.1  # of an input's value, for the mean impact value


def judging_subset(data: Dataset) -> Subset:
    """Importance guides which inputs are kept, so the test rows have no say in it."""
    return Subset.validation if data.rows(Subset.validation).size > 1 else Subset.training


def _some_rows(data: Dataset, subset: Subset) -> np.ndarray:
    rows = data.rows(subset)
    return rows[
        even_sample(rows.size, min(MOST_ROWS, max(MOST_CELLS // data.coding.n_inputs, 100)))
    ]


def _input_units(coding: Coding) -> Iterator[slice]:
    first = 0
    for each in coding.inputs:
        yield slice(first, first + each.width)
        first += each.width


def permutation(project: Project, check: Callable[[], object] = lambda: None) -> np.ndarray:
    """How much the RMSE, or the share of wrong classes, rises when an input is shuffled.

    Breiman (2001), Machine Learning 45. `check` is called between inputs, and may raise to stop.
    """
    data = project.data
    assert data is not None
    rows = _some_rows(data, judging_subset(data))
    pairs = list(zip(data.coding.targets, data.table.targets, strict=True))
    is_class = [isinstance(coding, ClassCoding) for coding, _column in pairs]
    actual = [
        (coding.class_numbers(column) if isinstance(coding, ClassCoding) else column.values)[rows]
        for coding, column in pairs
    ]

    def errors(copies: np.ndarray) -> np.ndarray:
        """For each target, the mean error over some copies of the rows, one after another."""
        predicted, found = decoded_outputs(project, project.kept_weights, copies), []
        for ours, theirs, has_classes in zip(predicted, actual, is_class, strict=True):
            with np.errstate(all="ignore"):
                misses = ours.reshape(-1, rows.size) - theirs
                found.append(misses != 0 if has_classes else np.sqrt(np.mean(misses**2, axis=1)))
        return np.array([each.mean() for each in found])

    random = np.random.default_rng(project.seed)
    orders = np.concatenate([random.permutation(rows.size) for _shuffle in range(SHUFFLES)])
    copies = np.tile(data.inputs[rows], (SHUFFLES, 1))
    usual, rises = errors(copies), []
    for units in _input_units(data.coding):  # a category's units are shuffled together
        check()
        own = copies[:, units].copy()
        copies[:, units] = own[orders]
        with np.errstate(all="ignore"):
            rises.append(errors(copies) - usual)
        copies[:, units] = own
    return np.array(rises).T


def garson(project: Project) -> np.ndarray:
    """Each input's share of the absolute weights on the paths to an output.

    Garson (1991), AI Expert 6(4): each neuron passes its share back to its sources in proportion
    to |w|. It is NaN where weights are no strengths, as the centres of a distance layer are not.
    """
    network, layout = project.network, Layout(project.network)
    assert project.data is not None
    coding = project.data.coding
    is_plain = all(layer.kind in ("input", "sum") for layer in network.layers)
    if not (is_plain and network.inputs) or network.is_recurrent:
        return np.full((len(coding.targets), len(coding.inputs)), np.nan)
    # For each layer: its units' shares in each output, as [output, unit].
    cuts = np.cumsum([layer.size for layer in network.outputs])[:-1]
    shares = {layer.name: np.zeros((network.n_outputs, layer.size)) for layer in network.layers}
    for layer, own in zip(network.outputs, np.hsplit(np.eye(network.n_outputs), cuts), strict=True):
        shares[layer.name] = own
    for layer in reversed(network.order):
        strengths = {}
        for link in network.links_into(layer.name):
            strengths[link.source] = np.abs(layout.links[link.ends].of(project.kept_weights))
            strengths[link.source][:, list(network.layer(link.source).off)] = 0
        totals = sum(matrix.sum(axis=1, keepdims=True) for matrix in strengths.values())
        for source, matrix in strengths.items():
            shares[source] += shares[layer.name] @ (matrix / np.where(totals, totals, 1))
    by_unit = np.hstack([shares[layer.name] for layer in network.inputs])
    return np.array(
        [
            [by_unit[outputs, units].sum(axis=1).mean() for units in _input_units(coding)]
            for _target, outputs in coding.target_units()
        ]
    )


def mean_impact(project: Project, check: Callable[[], object] = lambda: None) -> np.ndarray:
    """The mean change of the output from an input 10% lower to 10% higher, on the training rows.

    Dombi et al. (1995), Journal of Trauma 39(5). It is NaN for classes, and for inputs of two
    values, which cannot be nudged. The nudge is by |x|, so a positive impact is always a rise.
    """
    data = project.data
    assert data is not None
    rows = _some_rows(data, Subset.training)
    raw, inputs = rows_of(project, rows), data.inputs[rows]
    impacts = np.full((len(data.coding.targets), len(data.coding.inputs)), np.nan)
    for place, units in enumerate(_input_units(data.coding)):
        check()
        coding, values = data.coding.inputs[place], raw[:, place]
        if choices(coding) is not None:
            continue
        own, ends = inputs[:, units].copy(), []
        for side in (1, -1):
            inputs[:, units] = coded(coding, values + side * NUDGE * np.abs(values))
            ends.append(np.array(decoded_outputs(project, project.kept_weights, inputs)))
        inputs[:, units] = own
        with np.errstate(all="ignore"):
            impacts[:, place] = (ends[0] - ends[1]).mean(axis=1)
    impacts[[isinstance(target, ClassCoding) for target in data.coding.targets]] = np.nan
    return impacts
