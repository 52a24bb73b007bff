"""What a network makes of one set of inputs, from the data's own units to one neuron's sum."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.units import BIAS, Units
from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.table import Column
from annsim.engine.plan import units_of
from annsim.project.faults import is_runnable, learned_targets
from annsim.project.parts import Neuron
from annsim.project.project import Project
from annsim.project.trace import flow, own_curve

BARE_RANGE = 3.0  # how far an input reaches, either way, in a network that has no data
CURVE_POINTS = 241


@dataclass(frozen=True)
class Input:
    """A value to be chosen: a number, or a place in `classes`."""

    name: str
    low: float
    high: float
    usual: float
    classes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    name: str
    predicted: float | str
    actual: float | str | None = None  # if the inputs are those of a row that has this target


@dataclass(frozen=True)
class OperatingPoint:
    neuron: Neuron
    products: list[tuple[float, float]]  # each weight with its source's activity
    bias: float | None
    n: float
    a: float
    curve: tuple[np.ndarray, np.ndarray] | None  # n and f(n); None if the neuron is off or vacant


@dataclass(frozen=True)
class Reading:
    coded: np.ndarray
    answers: list[Answer]
    point: OperatingPoint


def can_be_probed(project: Project) -> bool:
    network = project.network
    has_one_pass = not (network.is_recurrent or project.stage.rule.has_states)
    return bool(network.inputs and network.outputs) and has_one_pass


def inputs_of(project: Project) -> list[Input]:
    """The data's input columns if the network suits them, or else its bare input units."""
    if project.data is None or not is_runnable(project):
        name = Units(project).name
        return [Input(name(i), -BARE_RANGE, BARE_RANGE, 0) for i in range(project.network.n_inputs)]
    return [
        Input(coding.name, 0, len(coding.classes) - 1, coding.fill, coding.classes)
        if isinstance(coding, ClassCoding)
        else Input(coding.name, coding.lowest, coding.highest, coding.fill)
        for coding in project.data.coding.inputs
    ]


def count_rows(project: Project) -> int:
    """How many rows there are to pick from."""
    return project.data.table.n_rows if project.data and is_runnable(project) else 0


def values_in_row(project: Project, row: int) -> list[float]:
    """A row's inputs, with those that are missing or unseen filled in as training fills them."""
    assert project.data is not None
    values = []
    for coding, column in zip(project.data.coding.inputs, project.data.table.inputs, strict=True):
        value = float(column.values[row])
        if isinstance(coding, ClassCoding):
            value = float(coding.class_numbers(column.but(values=[value]))[0])
            value = np.nan if value < 0 else value
        values.append(coding.fill if np.isnan(value) else value)
    return values


def read(
    project: Project, values: Sequence[float], row: int | None = None, neuron: Neuron | None = None
) -> Reading:
    """Run the model on show. Without a neuron that has a sum, the first output is explained."""
    network, data, units = project.network, project.data, Units(project)
    weights, _epoch = project.shown_model
    coded, is_coded = np.array([values], float), is_runnable(project)
    if data is not None and is_coded:
        with np.errstate(over="ignore"):  # a typed value may be of any size
            coded = data.coding.encode_inputs(list(map(_cell, data.coding.inputs, values)))
    passed = flow(network, weights, coded)
    n, a = passed.n[:, 0], passed.a[:, 0]
    outputs = units_of(network, network.outputs)
    if is_coded and learned_targets(project):
        answers = _predictions(project, a[outputs], row)
    else:
        answers = [Answer(units.name(unit), float(a[unit])) for unit in outputs.tolist()]
    unit = units.number(neuron)
    unit = int(outputs[0]) if unit is None or unit < network.n_inputs else unit
    return Reading(coded[0], answers, _operating_point(units, unit, weights, n, a))


def _cell(coding: ColumnCoding, value: float) -> Column:
    cell = Column(name=coding.name, values=np.array([value], float))
    if isinstance(coding, ClassCoding):
        return cell.but(kind="category", labels=coding.classes)
    return cell


def _predictions(project: Project, outputs: np.ndarray, row: int | None) -> list[Answer]:
    assert project.data is not None
    coding, answers = project.data.coding, []
    with np.errstate(over="ignore", invalid="ignore"):  # weights on the brink of diverging
        decoded = coding.decode(outputs[None], project.network.output_ranges())
    for target, column, (value,) in zip(
        coding.targets, project.data.table.targets, decoded, strict=True
    ):
        actual: float | str | None = None
        if row is not None and not np.isnan(column.values[row]):
            actual = column.text_at(row) if column.is_text else float(column.values[row])
        predicted = target.classes[value] if isinstance(target, ClassCoding) else float(value)
        answers.append(Answer(target.name, predicted, actual))
    return answers


def _operating_point(
    units: Units, unit: int, weights: np.ndarray, n: np.ndarray, a: np.ndarray
) -> OperatingPoint:
    network, neuron, entries = units.network, units.neuron(unit), units.entries_of(unit)
    layer = network.layer(neuron.layer)
    products = [(float(weights[it.place]), float(a[it.source])) for it in entries if it.source >= 0]
    bias = next((float(weights[it.place]) for it in entries if it.source == BIAS), None)
    curve = None
    if neuron.unit not in layer.off and abs(n[unit]) < 1e100:
        # The axis grows in jumps, so that the curve stands still while the point slides along it.
        reach = 5.0 * 2 ** np.ceil(np.log2(max(1.05 * abs(n[unit]) / 5, 1)))
        across = np.linspace(-reach, 0 if layer.is_distance else reach, CURVE_POINTS)
        rivals = np.delete(n[units_of(network, (layer,))], neuron.unit)
        curve = across, own_curve(network, layer, across, rivals)
    return OperatingPoint(neuron, products, bias, float(n[unit]), float(a[unit]), curve)
