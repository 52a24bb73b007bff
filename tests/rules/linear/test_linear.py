import json

import numpy as np
import pytest

import annsim
from annsim.analysis.model.equation import linear_equations
from annsim.cli import run
from annsim.data.column import Column
from annsim.data.table import Table
from annsim.project.edits import setup, wiring
from annsim.rules.linear.widrow_hoff import maxlinlr
from annsim.studies.fitting.fit import build
from tests.rules.single_layer import after_each_step, from_course, matrix, one_layer
from tests.support import errors

RANDOM = np.random.default_rng(0)
INPUTS, TARGETS = RANDOM.normal(size=(30, 3)), RANDOM.normal(size=(30, 2))
AUGMENTED = np.column_stack([INPUTS, np.ones(30)])
SAMPLE = np.array([0.3, -2.0, 1.0])  # x̃


def errors_on_one_sample(rule, first_error, count, **settings):
    project = one_layer(rule, [SAMPLE[:2]], [[first_error]], **settings)
    return first_error - after_each_step(project, count) @ SAMPLE


def test_example_2_2_is_designed_exactly(course):
    designed = from_course(course["example_2_2"], "newlind").train()
    assert designed.weights == pytest.approx([-5 / 22, 8 / 11], abs=1e-15)
    assert designed.run.error < 1e-30
    assert designed.predict([[-1.2]]) == pytest.approx(1)


def test_widrow_hoff_follows_example_2_2_at_its_automatic_rate(course):
    example = course["example_2_2"]
    reference = example["reference"]
    assert maxlinlr(np.array([[1, 1], [-1.2, 1]])) == pytest.approx(reference["maxlinlr_with_bias"])
    trained = from_course(example, "learnwh", perf="sse", goal=1e-6).train()
    assert errors(trained) == pytest.approx(reference["learnwh_trainb"]["sse"], rel=1e-9)
    assert errors(trained, "lr") == pytest.approx(reference["learnwh_trainb"]["lr"])


def test_without_a_bias_the_automatic_rate_is_that_of_the_inputs_alone():
    trained = one_layer("learnwh", INPUTS + 1, TARGETS, layer={"bias": False}).train(epochs=1)
    largest = np.linalg.norm(INPUTS + 1, 2) ** 2
    assert errors(trained, "lr")[0] == pytest.approx(0.99 * 0.9999 / largest)


def test_a_batch_converges_on_the_design_below_two_over_lambda_and_diverges_above():
    limit = 2 / np.linalg.norm(AUGMENTED, 2) ** 2
    designed = one_layer("newlind", INPUTS, TARGETS).train()
    assert (designed.epoch, designed.run.stopped_by) == (1, "finished")
    assert matrix(designed) == pytest.approx(TARGETS.T @ np.linalg.pinv(AUGMENTED.T))
    stable = one_layer("learnwh", INPUTS, TARGETS, lr=0.98 * limit).train()
    assert (np.diff(errors(stable)) < 1e-14).all()
    assert stable.weights == pytest.approx(designed.weights)
    unstable = one_layer("learnwh", INPUTS, TARGETS, lr=1.02 * limit).train(epochs=20_000)
    assert unstable.run.stopped_by == "diverged"


def test_a_design_is_the_best_that_frozen_weights_leave_possible():
    frozen = np.array([[True, False, False], [False, False, True]])
    found = {}
    for rule in ("newlind", "learnwh"):
        project = one_layer(rule, INPUTS, TARGETS, start=np.full(8, 0.7))
        ends = project.network.links[0].ends
        found[rule] = wiring.change_link(project, ends, frozen_weights=frozen).train()
    assert matrix(found["newlind"])[:, :3][frozen].tolist() == [0.7, 0.7]
    assert found["newlind"].weights == pytest.approx(found["learnwh"].weights)


@pytest.mark.parametrize("alpha", [0.1, 0.5, 1.7])
@pytest.mark.parametrize(
    ("rule", "settings", "direction"),
    [
        ("nlms", {}, SAMPLE),
        ("lms_direction", {}, np.sign(SAMPLE)),
        ("lms_direction", {"theta": "identity"}, SAMPLE),
    ],
)
def test_a_normalised_step_leaves_one_minus_alpha_of_the_error(rule, settings, direction, alpha):
    found = errors_on_one_sample(rule, 3.0, 3, alpha=alpha, **settings)
    assert found == pytest.approx(3 * (1 - alpha) ** np.arange(4))
    step = one_layer(rule, [SAMPLE[:2]], [[3]], alpha=alpha, **settings).train(epochs=1).weights
    assert step == pytest.approx(3 * alpha * direction / (SAMPLE @ direction))


@pytest.mark.parametrize("rule", ["nlms", "lms_direction", "lms_order"])
def test_a_zero_vector_is_skipped(rule):
    project = one_layer(rule, [[0, 0]], [[0.5]], start=[1, 2], layer={"bias": False})
    assert project.train(epochs=3).weights.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("order", "powers"), [(1.618, [1, 2, 3, 5, 8, 13]), (2, [1, 2, 4, 8, 16]), (3, [1, 3, 9, 27])]
)
def test_one_repeated_sample_converges_at_the_stated_order(order, powers):
    found = errors_on_one_sample("lms_order", 0.5, len(powers) - 1, convergence=order)
    assert found == pytest.approx(0.5 ** np.array(powers), rel=1e-6)


def test_each_sample_has_its_own_last_error():
    project = one_layer(
        "lms_order", np.eye(2), [[0.5], [0.1]], layer={"bias": False}, convergence="1.618"
    )
    assert [0.5, 0.1] - project.train(epochs=3).weights == pytest.approx([0.5**5, 0.1**5])


def test_a_large_error_is_first_cut_by_shares_unless_the_guard_is_off():
    assert errors_on_one_sample("lms_order", 3.0, 3) == pytest.approx([3, 1.5, 0.75, 0.75**2])
    unguarded = one_layer("lms_order", [SAMPLE[:2]], [[3]], guard=False)
    assert unguarded.train().run.stopped_by == "diverged"


@pytest.mark.parametrize("name", ["norris", "longley"])
def test_the_certified_coefficients_are_matched_to_nine_digits(shared_data, name, capsys):
    certified = json.loads((shared_data / "nist" / "certified.json").read_text())[name]
    options = ["--hidden", "0", "--rule", "newlind", "--split", "100/0/0", "--target", "y"]
    run(["fit", str(shared_data / "nist" / f"{name}.csv"), *options, "--json"])
    found = json.loads(capsys.readouterr().out)["coefficients"]["y"]
    assert found["intercept"] == pytest.approx(certified["intercept"], rel=1e-9, abs=0)
    assert found["coefficients"] == pytest.approx(certified["coefficients"], rel=1e-9, abs=0)


@pytest.mark.parametrize("scaling", ["mapminmax", "mapstd", "centre", "none"])
def test_the_equation_of_linear_layers_gives_what_they_predict(scaling):
    colours, size = np.arange(30) % 3, 50 + 10 * INPUTS[:, 0]
    table = Table(
        columns=(
            Column(name="size", values=size),
            Column(name="same", values=np.full(30, 7.0)),
            Column(name="colour", kind="category", labels=("r", "g", "b"), values=colours),
            Column(name="y", role="target", values=100 + TARGETS[:, 0]),
        )
    )
    project = build(table, hidden=[3])
    assert linear_equations(project) == {}
    project = setup.with_data(project, project.data.prepare(table, scaling=scaling))
    line = {"activation": "linear", "parameters": {"k": 2, "c": 0.3}}
    project = wiring.change_layer(
        wiring.change_layer(project, "Hidden 1", **line), "Hidden 1", off=(1,)
    )
    equation = linear_equations(project)["y"]
    assert list(equation.coefficients)[2:] == ["colour = r", "colour = g", "colour = b"]
    raw = np.column_stack([size, np.full(30, 7), np.eye(3)[colours]])
    by_equation = equation.intercept + raw @ list(equation.coefficients.values())
    assert by_equation == pytest.approx(project.predict(table), rel=1e-12)


def test_a_design_is_the_model_even_where_no_weights_at_all_validate_better():
    noise = np.random.default_rng(0).normal(size=(60, 31))
    fitted = annsim.fit(noise[:, 1:], noise[:, 0], rule="newlind")
    assert errors(fitted, "validation")[1] > errors(fitted, "validation")[0]
    assert np.array_equal(fitted.kept_weights, fitted.weights)


def test_a_design_shares_the_weight_between_identical_columns():
    x = np.linspace(0, 1, 9)
    fitted = annsim.fit(np.column_stack([x, x]), 3 * x + 1, rule="newlind")
    equation = linear_equations(fitted)["y"]
    assert [equation.intercept, *equation.coefficients.values()] == pytest.approx([1, 1.5, 1.5])
