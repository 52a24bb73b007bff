"""Measures of input importance. Each has a row for each target and a column for each input.

A derived input that follows others moves with them, and has no permutation or impact of its own.
"""

from collections.abc import Callable

import numpy as np

from annsim.analysis.model.followers import (
    follower_places,
    free_places,
    known_numbers,
    with_followers,
)
from annsim.analysis.model.what_if import choices, coded, numbers_in
from annsim.analysis.sampling import even_sample
from annsim.data.coding import ClassCoding, with_units
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.network.layout import Layout
from annsim.project.model import Model
from annsim.project.project import Project

MOST_ROWS, MOST_CELLS = 2000, 200_000  # limits on the sample, to keep it quick
SHUFFLES = 10
RELATIVE_CHANGE = 0.1  # the fraction by which the mean impact value changes an input


def importance_subset(data: Dataset) -> Subset:
    """The subset that importance is measured on: the validation rows, or else the training rows.

    Importance guides which inputs are kept, so the test rows are never used.
    """
    return Subset.validation if data.rows(Subset.validation).size > 1 else Subset.training


def _some_rows(project: Project, subset: Subset) -> np.ndarray:
    """A sample of a subset's rows, or all for a recurrent network, where each affects the next."""
    rows, n_inputs = project.dataset.rows(subset), project.network.n_inputs
    most = min(MOST_ROWS, max(MOST_CELLS // n_inputs, 100))
    return rows if project.network.is_recurrent else rows[even_sample(rows.size, most)]


class _VariedRows:
    """Some rows of the data, in which one input at a time is given other values."""

    def __init__(self, data: Dataset, rows: np.ndarray) -> None:
        self._data, self._units = data, list(with_units(data.coding.inputs))
        self.inputs = data.inputs[rows]  # coded
        pairs = zip(data.coding.inputs, data.table.inputs, strict=True)
        # A missing cell stays NaN, so that its followers are missing too.
        self.raw = np.column_stack([known_numbers(c, column)[rows] for c, column in pairs])

    def versions(self, place: int, values: list[np.ndarray]) -> np.ndarray:
        """The coded inputs by version, row and unit, with each of some raw values for one input."""
        moved, inputs = {place: np.concatenate(values)}, np.tile(self.inputs, (len(values), 1))
        if followers := follower_places(self._data.table):
            raw = np.tile(self.raw, (len(values), 1))
            raw[:, place] = moved[place]
            moved |= zip(followers, with_followers(self._data, raw).T[followers], strict=True)
        for at, numbers in moved.items():
            coding, units = self._units[at]
            inputs[:, units] = coded(coding, numbers)
        return inputs.reshape(len(values), *self.inputs.shape)


def _answers(project: Project, rows: np.ndarray, versions: np.ndarray) -> np.ndarray:
    """The raw answers by target, version and row, for some versions of the rows' coded inputs."""
    inputs, model = project.dataset.inputs, Model.of(project)
    if not project.network.is_recurrent:
        found = np.array(model.predict(versions.reshape(-1, inputs.shape[1])))
        return found.reshape(-1, len(versions), rows.size)
    sequence, runs = inputs[: rows[-1] + 1].copy(), []
    for version in versions:  # each from the start of the sequence
        sequence[rows] = version
        runs.append(np.array(model.predict(sequence))[:, rows])
    return np.stack(runs, axis=1)


def permutation(project: Project, check: Callable[[], object] = lambda: None) -> np.ndarray:
    """Permutation importance: the rise in RMSE, or in error rate, when an input is shuffled.

    Breiman (2001), Machine Learning 45. `check` is called between inputs, and may raise to cancel.
    """
    data = project.dataset
    rows = _some_rows(project, importance_subset(data))
    is_class = [isinstance(coding, ClassCoding) for coding in data.coding.targets]
    pairs = zip(data.coding.targets, data.table.targets, strict=True)
    actual = np.array([numbers_in(coding, column)[rows] for coding, column in pairs])

    def errors(versions: np.ndarray) -> np.ndarray:
        """Each target's error, averaged over the versions."""
        with np.errstate(all="ignore"):
            residuals = _answers(project, rows, versions) - actual[:, None]
            rmse, wrong = np.sqrt(np.mean(residuals**2, axis=2)), np.mean(residuals != 0, axis=2)
            return np.where(is_class, wrong.mean(axis=1), rmse.mean(axis=1))

    random, varied = np.random.default_rng(project.seed), _VariedRows(data, rows)
    orders = [random.permutation(rows.size) for _shuffle in range(SHUFFLES)]
    usual = errors(varied.inputs[None])
    rises = np.full((len(data.coding.targets), len(data.coding.inputs)), np.nan)
    for place in free_places(data.table):
        check()
        shuffled = errors(varied.versions(place, [varied.raw[order, place] for order in orders]))
        with np.errstate(all="ignore"):
            rises[:, place] = shuffled - usual
    return rises


def garson(project: Project) -> np.ndarray:
    """Each input's share of the absolute weights on the paths to an output.

    Garson (1991), AI Expert 6(4): each neuron passes its share back to its sources in proportion
    to |w|. It is NaN where weights are not connection strengths, as in a distance layer.
    """
    network, layout = project.network, Layout(project.network)
    coding = project.dataset.coding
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
    by_input = np.column_stack([by_unit[:, at].sum(axis=1) for _c, at in with_units(coding.inputs)])
    return np.array([by_input[at].mean(axis=0) for _target, at in coding.target_units()])


def mean_impact(project: Project, check: Callable[[], object] = lambda: None) -> np.ndarray:
    """The mean change of the output from an input 10% lower to 10% higher, on the training rows.

    Dombi et al. (1995), Journal of Trauma 39(5). It is NaN for classes, and for inputs of two
    values, which cannot vary. The change is 10% of |x|, so a positive impact is always a rise.
    """
    data = project.dataset
    rows = _some_rows(project, Subset.training)
    varied = _VariedRows(data, rows)
    impacts = np.full((len(data.coding.targets), len(data.coding.inputs)), np.nan)
    for place in free_places(data.table):
        check()
        if choices(coding := data.coding.inputs[place]) is None:
            values = np.nan_to_num(varied.raw[:, place], nan=coding.fill)
            change = RELATIVE_CHANGE * np.abs(values)
            changed = varied.versions(place, [values + change, values - change])
            higher, lower = _answers(project, rows, changed).swapaxes(0, 1)
            with np.errstate(all="ignore"):
                impacts[:, place] = (higher - lower).mean(axis=1)
    impacts[[isinstance(target, ClassCoding) for target in data.coding.targets]] = np.nan
    return impacts
