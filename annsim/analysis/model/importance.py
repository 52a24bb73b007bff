"""Two classical measures of input importance, which need no held-out row: Garson's and the MIV.

Each has a row for each target and a column for each input. See `analysis/shuffling.py` for the
measure to trust.
A derived input that follows others moves with them, and has no impact of its own.
"""

from collections.abc import Callable

import numpy as np

from annsim.analysis.model.followers import (
    follower_places,
    free_places,
    known_numbers,
    with_followers,
)
from annsim.analysis.model.what_if import choices, coded
from annsim.analysis.sampling import even_sample
from annsim.data.coding import ClassCoding, with_units
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.network.layout import Layout
from annsim.project.model import Model
from annsim.project.project import Project

MOST_ROWS, MOST_CELLS = 2000, 200_000  # limits on the sample, to keep it quick
RELATIVE_CHANGE = 0.1  # the fraction by which the mean impact value changes an input


def _some_rows(project: Project) -> np.ndarray:
    """A sample of the training rows, or all for a recurrent network, as each affects the next."""
    rows, n_inputs = project.dataset.rows(Subset.training), project.network.n_inputs
    most = min(MOST_ROWS, max(MOST_CELLS // n_inputs, 100))
    return rows if project.network.is_recurrent else rows[even_sample(rows.size, most)]


class VariedRows:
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
    A series that is learned without its season, or as changes, has no impacts in its own units.
    """
    data = project.dataset
    rows = _some_rows(project)
    varied = VariedRows(data, rows)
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
    impacts[[bool(data.table.series_steps(c)) for c in data.table.targets]] = np.nan
    impacts[[isinstance(target, ClassCoding) for target in data.coding.targets]] = np.nan
    return impacts
