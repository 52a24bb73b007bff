"""The probe: a network's answers for one set of inputs, and the arithmetic of one neuron."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annsim.analysis.model.activations import earlier_outputs
from annsim.analysis.model.followers import free_places, with_followers
from annsim.analysis.model.learned_form import named_as_learned
from annsim.analysis.model.what_if import coded_rows, is_impossible, rows_of
from annsim.analysis.statistics import present_statistics
from annsim.analysis.unit_numbering import Units
from annsim.data.coding import ClassCoding
from annsim.engine.buffers import trace_passes, unit_curve
from annsim.engine.passes.plan import units_of
from annsim.engine.unit_numbering import BIAS
from annsim.project.edits.neurons import Neuron
from annsim.project.faults import is_runnable
from annsim.project.model import Model, learned_targets
from annsim.project.prediction.free_run import in_own_units
from annsim.project.project import Project

BARE_RANGE = 3.0  # how far an input reaches, either way, in a network that has no data
CURVE_POINTS = 241


@dataclass(frozen=True)
class ProbeInput:
    """An input that the user can set, with its range. For a category, a value is a class index."""

    name: str
    low: float
    high: float
    usual: float
    classes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    """The prediction for one target or output."""

    name: str
    predicted: float | str | None  # None for inputs that the model cannot take
    actual: float | str | None = None  # if the inputs are those of a row that has this target


@dataclass(frozen=True)
class OperatingPoint:
    """One neuron's arithmetic: its weighted inputs, its net input n and its output a."""

    neuron: Neuron
    products: list[tuple[float, float]]  # each weight with its source's activity
    bias: float | None
    n: float
    a: float
    curve: tuple[np.ndarray, np.ndarray] | None  # n and f(n); None if the neuron is off or vacant


@dataclass(frozen=True)
class ProbeResult:
    """The coded inputs, the answers and one neuron's arithmetic, for one set of inputs."""

    coded: np.ndarray
    past: np.ndarray | None  # with delayed links: every unit's output of the step before
    answers: list[Answer]
    point: OperatingPoint


def inputs_of(project: Project) -> list[ProbeInput]:
    """The inputs to set: the data's columns if the network fits them, or else its input units.

    A derived input that follows the others cannot be set.
    """
    if project.data is None or not is_runnable(project):
        name = Units(project).name
        return [
            ProbeInput(name(i), -BARE_RANGE, BARE_RANGE, 0) for i in range(project.network.n_inputs)
        ]
    codings = present_statistics(project.data).inputs
    return [
        ProbeInput(coding.name, 0, len(coding.classes) - 1, coding.fill, coding.classes)
        if isinstance(coding, ClassCoding)
        else ProbeInput(coding.name, coding.lowest, coding.highest, coding.fill)
        for coding in (codings[place] for place in free_places(project.data.table))
    ]


def count_rows(project: Project) -> int:
    """How many rows there are to pick from."""
    return project.data.table.n_rows if project.data and is_runnable(project) else 0


def values_in_row(project: Project, row: int) -> list[float]:
    """A row's values for `inputs_of`, with missing or unseen ones filled in as in training."""
    return rows_of(project, np.array([row]))[0, free_places(project.dataset.table)].tolist()


def past_at(project: Project, row: int | None) -> np.ndarray | None:
    """The outputs that delayed links carry into a row, or None if there is no such link."""
    network = project.network
    if not network.is_recurrent:
        return None
    if project.data is None or row is None or row >= count_rows(project):
        return np.zeros(Units(project).count)
    return earlier_outputs(network, project.shown_model[0], project.data.inputs[: row + 1])[-1]


def read(
    project: Project,
    values: Sequence[float],
    row: int | None = None,
    neuron: Neuron | None = None,
    moment: int | None = None,
) -> ProbeResult:
    """Run the shown model on raw `values`, and explain `neuron`, or else the first output.

    An input unit has no sum, so it cannot be explained. `row` is the row that the values come from,
    if any. Other values can stand in for the row `moment` of a sequence, and so follow the rows
    before it.
    """
    network, data, units = project.network, project.data, Units(project)
    weights, _epoch = project.shown_model
    coded, is_coded = np.array([values], float), is_runnable(project)
    has_answer = True
    if data is not None and is_coded:
        raw = _whole_row(project, values, row)
        has_answer = not is_impossible(data.coding.inputs, raw)[0]
        with np.errstate(over="ignore"):  # a typed value may be of any size
            coded = coded_rows(data.coding.inputs, raw)
    past = past_at(project, moment if row is None else row)
    passed = trace_passes(network, weights, coded, past=past)
    n, a = passed.n[:, 0], passed.a[:, 0]
    outputs = units_of(network, network.outputs)
    if is_coded and learned_targets(project):
        answers = _predictions(project, a[outputs], row)
        answers = answers if has_answer else [replace(each, predicted=None) for each in answers]
    else:
        answers = [Answer(units.name(unit), float(a[unit])) for unit in outputs.tolist()]
    unit = units.number(neuron)
    unit = int(outputs[0]) if unit is None or unit < network.n_inputs else unit
    return ProbeResult(coded[0], past, answers, _operating_point(units, unit, weights, n, a, past))


def _whole_row(project: Project, values: Sequence[float], row: int | None) -> np.ndarray:
    """Every input, as a matrix of one row. In a row of the data, the derived ones are its own."""
    data = project.dataset
    raw = (
        np.zeros((1, len(data.coding.inputs))) if row is None else rows_of(project, np.array([row]))
    )
    raw[0, free_places(data.table)] = values
    return with_followers(data, raw) if row is None else raw


def _predictions(project: Project, outputs: np.ndarray, row: int | None) -> list[Answer]:
    """Each target as it is learned. In a row of the data, a series' own value follows that."""
    data, decoded = project.dataset, Model.of(project).decode(outputs[None])
    learned = list(zip(named_as_learned(project), data.table.outputs, decoded, strict=True))
    if row is not None:
        restored = in_own_units(data, decoded, np.array([row]))
        own = zip(data.coding.targets, data.table.targets, restored, strict=True)
        learned += [each for each in own if data.table.series_steps(each[1])]
    answers = []
    for target, column, (value,) in learned:
        actual: float | str | None = None
        if row is not None and not np.isnan(column.values[row]):
            actual = column.text_at(row) if column.is_text else float(column.values[row])
        predicted = target.classes[value] if isinstance(target, ClassCoding) else float(value)
        answers.append(Answer(target.name, None if np.isnan(value) else predicted, actual))
    return answers


def _operating_point(
    units: Units,
    unit: int,
    weights: np.ndarray,
    n: np.ndarray,
    a: np.ndarray,
    past: np.ndarray | None,
) -> OperatingPoint:
    network, neuron, entries = units.network, units.neuron(unit), units.entries_of(unit)
    layer = network.layer(neuron.layer)
    source_outputs = {False: a, True: a if past is None else past}  # by whether the link is delayed
    products = [
        (
            float(weights[it.place]),
            float(source_outputs[it.is_delayed][it.source]),
        )
        for it in entries
        if it.source >= 0
    ]
    bias = next((float(weights[it.place]) for it in entries if it.source == BIAS), None)
    curve = None
    if neuron.unit not in layer.off and abs(n[unit]) < 1e100:
        # The axis grows in jumps, so that the curve stands still while the point slides along it.
        reach = 5.0 * 2 ** np.ceil(np.log2(max(1.05 * abs(n[unit]) / 5, 1)))
        across = np.linspace(-reach, 0 if layer.is_distance else reach, CURVE_POINTS)
        other_net_inputs = np.delete(n[units_of(network, (layer,))], neuron.unit)
        curve = across, unit_curve(network, layer, across, other_net_inputs)
    return OperatingPoint(neuron, products, bias, float(n[unit]), float(a[unit]), curve)
