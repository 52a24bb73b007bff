"""The three kinds of plant as tables of numbers, and the kernels that run them a step at a time."""

from typing import NamedTuple

import numpy as np

from annsim.bench.bench import Bench
from annsim.bench.model import PlantModel
from annsim.engine.evaluate import activity
from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, native
from annsim.engine.maths.algebra import copy
from annsim.engine.passes.plan import Plan, make_plan
from annsim.engine.passes.through_time import step_forward
from annsim.network.model import Network
from annsim.rules.control.equation import interpret, program_of

KINDS = ("equation", "transfer", "model")
EQUATION, TRANSFER, MODEL = range(3)
TRANSFORM_NAMES = (None, "log", "log1p", "sqrt")
PLAIN, LOG, LOG1P, SQRT = range(4)
SETTLING_STEPS = 500  # for which a recurrent model is held at the start values before a trial

PLANT = np.dtype(
    [
        ("kind", np.int64),
        ("delay", np.int64),
        ("past", np.int64),  # how many steps before step 0 the signals hold
        ("start_output", np.float64),
        ("start_input", np.float64),
        ("y_middle", np.float64),  # the scales of y and u
        ("y_half", np.float64),
        ("u_middle", np.float64),
        ("u_half", np.float64),
    ]
)


class PlantTables(NamedTuple):
    """A plant as a kernel reads it.

    For an equation, `table` is its program. For a transfer function, it has a row for each state:
    its row of the transition matrix, and its entries of `newer`, `older` and `readout`. For a
    model, it has a row for each input and one for the output: see `_coding_rows`.
    """

    constants: np.ndarray  # one PLANT record
    table: Matrix
    rest: Vector  # the state at the start of a trial: x, or the outputs of a model's units
    work: Matrix  # one row of working space
    plan: Plan  # a model's network, and its weights
    weights: Vector


def steps_of_past(bench: Bench) -> int:
    """How far back the plant or any controller looks."""
    return max(*bench.lags["u"], *bench.lags["y"], bench.delay + 2)


def plant_tables(bench: Bench) -> PlantTables:
    """The tables of a bench's plant. They hold working space, so one thread uses them."""
    network, weights, rest = Network(), np.zeros(0), np.zeros(0)
    if model := bench.model:
        network, weights, table = model.network, model.weights.copy(), _coding_rows(model)
        rest = _settled_units(model, bench) if network.is_recurrent else rest
    elif bench.kind == "transfer":
        table = np.column_stack(bench.system)
        rest = np.zeros(len(table))
    else:
        table = program_of(bench.difference_equation)
    counts = KINDS.index(bench.kind), bench.delay, steps_of_past(bench)
    numbers = bench.start_output, bench.start_input, *bench.output_scale, *bench.input_scale
    constants = np.array([(*counts, *numbers)], PLANT)
    table, work = np.ascontiguousarray(table), np.zeros((1, len(table)))
    return PlantTables(constants, table, rest, work, make_plan(network, 1), weights)


def _coding_rows(model: PlantModel) -> Matrix:
    """For each input and then the output: (is y, lag, transform, centre, spread, low, high)."""
    rows = []
    for tap in model.taps:
        centre, spread = tap.coding.line()
        transform = TRANSFORM_NAMES.index(tap.coding.transform)
        line = centre, spread or np.inf  # a constant column is coded as 0
        rows.append((tap.signal == "y", tap.lag, transform, *line, *tap.coding.limits))
    line = model.target.line(model.network.output_ranges()[0])
    return np.array([*rows, (1, 0, TRANSFORM_NAMES.index(model.target.transform), *line, 0, 0)])


def _settled_units(model: PlantModel, bench: Bench) -> Vector:
    """The outputs of a recurrent model's units, after a long time at the start values."""
    u, y = (np.full(steps_of_past(bench), at) for at in (bench.start_input, bench.start_output))
    inputs = np.zeros((SETTLING_STEPS, len(model.taps)))
    _encode(_coding_rows(model), u, y, u.size, inputs[0])
    inputs[1:] = inputs[0]
    return activity(model.network, model.weights, inputs, model.network.order)[-1].copy()


@kernel
def _encode(codings: Matrix, v: Vector, y: Vector, now: int, inputs: Vector) -> None:
    """Fill in a model's coded inputs, from the plant's earlier inputs and outputs."""
    for unit in range(codings.shape[0] - 1):
        is_output, lag, transform, centre, spread, low, high = codings[unit]
        value = (y if is_output else v)[now - int(lag)]
        if transform == SQRT:
            value = np.sqrt(max(value, 0.0))
        elif transform != PLAIN:
            value = np.log(value) if transform == LOG else np.log1p(value)
        inputs[unit] = np.minimum(np.maximum((value - centre) / spread, low), high)


@kernel
def _model_output(plant: PlantTables, state: Vector, v: Vector, y: Vector, now: int) -> float:
    plan = plant.plan
    _encode(plant.table, v, y, now, plant.work[0])
    if state.size:
        copy(plan.tape.past[0], state)
    step_forward(plan, plant.weights, native.matrix_at(plant.work[0], 0, 1, plan.n_inputs), 0)
    transform, centre, spread = plant.table[plan.n_inputs, 2:5]
    value = centre + spread * plan.a[plan.output_units[0]]
    if transform == SQRT:
        return max(value, 0.0) ** 2
    return value if transform == PLAIN else np.exp(value) if transform == LOG else np.expm1(value)


@inline_kernel
def plant_output(plant: PlantTables, state: Vector, v: Vector, y: Vector, k: int) -> float:
    """y(k), from the plant's state and its earlier inputs v and outputs y. The state stays."""
    constants, table = plant.constants[0], plant.table
    if constants.kind == TRANSFER:
        total = 0.0
        for i in range(state.size):
            total += table[i, state.size + 2] * state[i]
        return constants.start_output + total
    if constants.kind == EQUATION:
        return interpret(table, plant.work[0], v, y, constants.past + k, k)
    return _model_output(plant, state, v, y, constants.past + k)


@inline_kernel
def advance_plant(plant: PlantTables, state: Vector, v: Vector, k: int) -> None:
    """Move the plant's state on to step k + 1, once v(k) is known."""
    constants, table, order = plant.constants[0], plant.table, state.size
    if constants.kind == TRANSFER:
        acting = constants.past + k + 1 - constants.delay
        newer, older = v[acting] - constants.start_input, v[acting - 1] - constants.start_input
        for i in range(order):
            total = table[i, order] * newer + table[i, order + 1] * older
            for j in range(order):
                total += table[i, j] * state[j]
            plant.work[0, i] = total
        copy(state, plant.work[0])
    elif order:
        copy(state, plant.plan.tape.past[1])
