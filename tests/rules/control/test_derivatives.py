"""Each derivative that a controller uses, against central differences."""

import numpy as np
import pytest

from annsim.analysis.scores.control import trace_of
from annsim.bench.bench import Bench
from annsim.engine.passes.parts import PART, part_of
from annsim.engine.passes.plan import make_plan
from annsim.network.layout import Layout
from annsim.project.edits import setup
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.control import CONTROLLERS
from annsim.rules.control.identifier import output_and_gradient
from annsim.rules.control.loop_tests import loop_response
from annsim.rules.control.networks import CONTROLLER, IDENTIFIER, PREDICTOR, TUNER, places_of
from annsim.rules.control.predictive_step import look_ahead
from tests.rules.control.benches import ready

# A linear loop that never saturates, and whose response has died out long before it is cut.
GENTLE = Bench(
    equation="y(k) = 0.6*y(k-1) + 0.4*u(k-2)",
    steps=400,
    reference=(1, -0.5, 0.3, 0.8, -1) * 2,
    limits=(-6, 6),
    start_gains=(0.5, 0.25, 0.1),
)


def central_differences(function, point, step=1e-6):
    moves = step * np.eye(point.size)
    return np.array([(function(point + m) - function(point - m)) / (2 * step) for m in moves])


def random_part(name, names):
    network = CONTROLLERS[name].network(4)
    random, layout = np.random.default_rng(3), Layout(network)
    weights = random.uniform(-0.8, 0.8, network.n_weights) * layout.existing()
    for widths in layout.widths.values():
        widths.of(weights)[:] += 1.5
    part = np.array([part_of(network, *names)], PART)[0]
    return network, make_plan(network, 1), weights, part


@pytest.mark.parametrize(
    ("name", "names"),
    [("rbf_pid", IDENTIFIER), ("drnn_pid", IDENTIFIER), ("drnn_control", CONTROLLER)],
)
def test_a_part_s_gradient_and_slope_after_six_steps(name, names):
    network, plan, weights, part = random_part(name, names)
    inputs, places = np.random.default_rng(4).uniform(-1, 1, (6, 3)), places_of(network, *names[1:])
    gradient = np.zeros(weights.size)

    def last_output(own=weights[places], last=inputs[-1]):
        w, state, sensitivity = weights.copy(), np.zeros(network.n_units), np.zeros(weights.size)
        w[places] = own
        for x in (*inputs[:-1], last):
            o = output_and_gradient(plan, w, part, tuple(x), state, sensitivity, gradient)
        return o

    by_weights = central_differences(last_output, weights[places])
    by_inputs = central_differences(lambda x: last_output(last=x), inputs[-1])
    last_output()
    assert gradient[places] == pytest.approx(by_weights, abs=1e-7)
    assert not np.delete(gradient, places).any()
    assert plan.delta[part["unit"] :][:3] == pytest.approx(by_inputs, abs=1e-7)


@pytest.mark.parametrize("delay", [1, 3])
def test_the_slopes_of_the_predictions(delay):
    _network, plan, weights, part = random_part("predictive", PREDICTOR)
    m, u = np.random.default_rng(5).uniform(-1, 1, (2, 8))
    slopes = np.zeros(6)

    def predictions(held):
        found = np.zeros(6)
        look_ahead(plan, weights, part, m, u, delay, (0.1, 0.7), 0.05, held[0], found, slopes)
        return found

    (wanted,) = central_differences(predictions, np.array([0.3]))
    predictions([0.3])
    assert slopes == pytest.approx(wanted, abs=1e-7)


def with_tuner(project, own):
    weights = project.weights.copy()
    weights[places_of(project.network, *TUNER[1:])] = own
    return setup.with_weights(project, weights)


def stepping(project):
    """The run's arrays after each step, with z of that step for each of the tuner's weights."""
    trainer = Trainer(project)
    _plant, _parts, places, response = trainer.run.apparatus
    for k in range(project.bench.steps):
        trainer.advance(1)
        rings = trainer.run.table[0, -2 * places.size * response.shape[1] :]
        yield trainer, rings.reshape(places.size, -1)[:, -k % response.shape[1]].copy()


@pytest.mark.parametrize("name", ["neuron_pid", "bp_pid"])
def test_z_is_the_derivative_of_u_by_the_tuner_s_weights(name):
    project = ready(GENTLE.but(start_output=0.2), name, lr=0)
    own = np.random.default_rng(6).uniform(-0.7, 0.7, places_of(project.network, *TUNER[1:]).size)

    def first_u(w):
        trainer, _z = next(stepping(with_tuner(project, w)))
        return project.bench.input_scale.scaled(trace_of(trainer.snapshot()).u[0])

    _trainer, z = next(stepping(with_tuner(project, own)))
    assert z[:2].all()
    assert z == pytest.approx(central_differences(first_u, own), abs=1e-7)


@pytest.mark.parametrize("name", ["neuron_pid", "bp_pid"])
def test_the_loop_gradients_of_a_trial_add_up_to_the_slope_of_its_smoothed_cost(name):
    project = ready(GENTLE, name, lr=0)
    tests = project.preparation.tests
    response = loop_response(GENTLE.but(steps=2000), tests.gains, negligible=0)
    project = project.but(preparation=project.preparation.but(tests=tests.but(response=response)))
    own = project.weights[places_of(project.network, *TUNER[1:])]

    def errors_and_moves(w):
        trace = trace_of(with_tuner(project, w).train())
        assert not trace.is_at_limit.any()
        return np.array([trace.r - trace.y, np.diff(trace.u / 6, prepend=[0, 0])[:-1]])

    def smoothed_cost(w):
        return np.hypot(errors_and_moves(w), 0.05).sum(axis=1) @ [1, 0.5]

    z = np.array([z for _trainer, z in stepping(project)])
    of_error, of_move = (each / np.hypot(each, 0.05) for each in errors_and_moves(own))
    total = sum(
        (of_error[j:] * h - 0.5 * of_move[j:] * g) @ z[:-j]
        for j, h, g in zip(range(1, GENTLE.steps), response.h, response.g, strict=False)
    )
    assert total == pytest.approx(-central_differences(smoothed_cost, own, 1e-5), abs=1e-7)
