"""A purely linear model as an equation in the data's own units, with the scaling folded in."""

from dataclasses import dataclass

import numpy as np

from annsim.data.coding import ClassCoding, ColumnCoding, NumberCoding, unit_lines, with_units
from annsim.data.sequences.past_values import LaggedInput
from annsim.data.steps.transforms import TransformName
from annsim.data.table import Table
from annsim.data.unit_transforms import transformed_name
from annsim.network.activations import ActivationForm
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.network.single_layer import is_on
from annsim.project.faults import is_runnable
from annsim.project.model import Model
from annsim.project.project import Project


@dataclass(frozen=True)
class LinearEquation:
    """The equation output = intercept + Σ coefficient·input.

    An input such as "colour = red" is 1 or 0. A transformed input has a name such as "ln(age)",
    and with a `transform` it is the output's transform that the sum gives. `output` names what the
    sum gives, such as "ln(price)" or, with a season and differences, "Δsales*".
    """

    intercept: float
    coefficients: dict[str, float]
    transform: TransformName | None = None
    output: str = ""


def linear_equations(project: Project) -> dict[str, LinearEquation]:
    """The kept weights' equation for each numeric output; none unless the network is linear."""
    if not is_runnable(project) or not _is_linear(project.network):
        return {}
    inputs = project.dataset.coding.inputs
    names = [name for coding in inputs for name in term_names(coding)]
    equations = {}
    with np.errstate(over="ignore", invalid="ignore"):
        rows = in_raw_inputs(_collapsed(project.network, project.kept_weights), inputs)
        for coding, units in with_units(Model.of(project).answer_codings):
            if isinstance(coding, NumberCoding):
                centre, spread = coding.line()  # y, or its transform, = centre + spread·a
                *slopes, constant = (spread * rows[units.start]).tolist()
                if np.isfinite([*slopes, centre + constant]).all():
                    terms = dict(zip(names, slopes, strict=True))
                    output = learned_name(project.dataset.table, coding.name)
                    equations[coding.name] = LinearEquation(
                        centre + constant,
                        terms,
                        coding.transform,
                        transformed_name(output, coding.transform),
                    )
    return equations


def learned_name(table: Table, name: str) -> str:
    """An output's name, marked with any season and differences, as in Δln(sales*)."""
    names = {column.name: table.series_steps(column).notation for column in table.targets}
    return names[name](name) if name in names else name


def in_raw_inputs(matrix: np.ndarray, inputs: tuple[ColumnCoding, ...]) -> np.ndarray:
    """[W b] for coded inputs, rewritten for raw ones: w·(x − c)/s = (w/s)·x − (w/s)·c.

    For an input with a transform, x is the transformed value.
    """
    centres, spreads = unit_lines(inputs)
    slopes = matrix[:, :-1] / np.where(spreads == 0, np.inf, spreads)  # a constant is coded as 0
    return np.column_stack([slopes, matrix[:, -1] - slopes @ centres])


def term_names(coding: ColumnCoding) -> list[str]:
    """The names of a column's terms: its name, or "name = class" for each unit of a category."""
    if isinstance(coding, ClassCoding):
        return [f"{coding.name} = {label}" for label in coding.classes[-coding.width :]]
    return [transformed_name(coding.name, coding.transform)]


def _is_linear(network: Network) -> bool:
    neurons = [layer for layer in network.layers if not layer.is_input]
    are_lines = all(
        layer.kind == "sum" and layer.function.form == ActivationForm.LINE for layer in neurons
    )
    return are_lines and not network.is_recurrent


def _collapsed(network: Network, weights: np.ndarray) -> np.ndarray:
    """The single matrix [W b] that is equivalent to all the network's linear layers.

    It is worked from the outputs back, so no matrix has more rows than there are outputs.
    """
    layout, n_outputs = Layout(network), network.n_outputs
    # How much each output changes with each unit's activity.
    effects = {layer.name: np.zeros((n_outputs, layer.size)) for layer in network.layers}
    first = 0
    for layer in network.outputs:
        effects[layer.name] = np.eye(n_outputs, layer.size, -first)
        first += layer.size

    constant = np.zeros(n_outputs)
    for layer in reversed(network.order):
        effect = effects[layer.name] = effects[layer.name] * is_on((layer,))
        if layer.is_input:
            continue
        slope, offset, _unused = layer.constants
        biases = layout.biases[layer.name].of(weights) if layer.has_bias else np.zeros(layer.size)
        constant += effect @ (slope * biases + offset)
        for link in network.links_into(layer.name):
            effects[link.source] += slope * effect @ layout.links[link.ends].of(weights)
    return np.column_stack([*(effects[layer.name] for layer in network.inputs), constant])


def model_equation(table: Table, has_state: bool = False) -> str:
    """The model's form as text, such as y(k) = f( y(k−1), u(k−3) … u(k−6) )."""

    def term(tap: LaggedInput) -> str:
        name = table.series_steps(table.column(tap.column)).notation(tap.column)
        return f"{name}(k−{tap.lag})" if tap.lag else f"{name}(k)"

    terms = []
    for column in sorted(table.sources, key=lambda each: each.role != "target"):
        lags = np.array(table.lags_of(column))
        for run in np.split(lags, np.flatnonzero(np.diff(lags) > 1) + 1):
            named = [term(LaggedInput(column.name, lag)) for lag in run.tolist()]
            terms += named if len(named) <= 3 else [named[0], "…", named[-1]]
    if has_state:
        terms.append("h(k−1)")
    left = ", ".join(term(LaggedInput(column.name, 0)) for column in table.targets) or "?"
    return f"{left} = f( {', '.join(terms)} )"
