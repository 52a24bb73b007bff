import numpy as np
import pytest

from annsim.analysis.model.equation import linear_equations
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.rules.automatic.leaving_out import left_out_errors
from annsim.rules.automatic.many_categories import category_inputs, sparse_inputs
from annsim.rules.automatic.penalised import BIAS_PENALTY, penalised_fit
from annsim.rules.automatic.plain import Examples
from annsim.rules.automatic.ridge import RidgeModel
from tests.rules.automatic.plain_tables import answers, column, data_of, designed, predictions
from tests.support import SHARED


def ridge_by_normal_equations(inputs, targets, penalty):
    """The slopes, and in the last row the intercepts, which bear no penalty."""
    design = np.column_stack([inputs, np.ones(len(inputs))])
    penalties = np.diag([*[penalty] * inputs.shape[1], 0])
    return np.linalg.solve(design.T @ design + penalties, design.T @ targets)


def equation_of(data):
    return linear_equations(TEMPLATES["ridge"].build(Project(), data, None).train())


@pytest.mark.parametrize("n_inputs", [3, 50])
@pytest.mark.parametrize("sizes", [[1] * 30, [1, 2, 3, 2, 1, 9, 12]])
def test_the_errors_of_left_out_groups_equal_those_of_fitting_again(sizes, n_inputs):
    random = np.random.default_rng(0)
    inputs, targets = random.normal(size=(30, n_inputs)), random.normal(size=(30, 2))
    groups = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    left, singular, _right = np.linalg.svd(inputs - inputs.mean(axis=0), full_matrices=False)
    penalties = np.array([0.1, 20])
    basis = np.column_stack([left, np.full(30, 30**-0.5)])[:, [*(singular > 1e-9), True]]
    shares = [
        [*(s**2 / (s**2 + penalty) for s in singular if s > 1e-9), 1] for penalty in penalties
    ]
    errors = left_out_errors(basis, np.array(shares), targets, groups, 0)
    for penalty, found in zip(penalties, errors, strict=True):
        expected = []
        for is_out in groups == np.arange(len(sizes))[:, None]:
            line = ridge_by_normal_equations(inputs[~is_out], targets[~is_out], penalty)
            residuals = targets[is_out] - inputs[is_out] @ line[:-1] - line[-1]
            expected.append((residuals**2).sum(axis=0))
        assert np.sort(found, axis=0) == pytest.approx(np.sort(expected, axis=0))


def test_with_more_columns_than_rows_it_is_the_ridge_solution_of_its_penalty():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(40, 3)) @ random.normal(size=(3, 90))
    inputs += random.normal(size=inputs.shape)
    targets = inputs[:, :30].sum(axis=1, keepdims=True) + random.normal(0, 8, (40, 1))
    fit = penalised_fit(Examples(inputs, targets, np.arange(40), "purelin"), True, 0, JobControl())
    assert fit.penalties[0] > 1
    line = ridge_by_normal_equations(inputs, targets, fit.penalties[0])
    assert [*fit.slopes[0], *fit.intercepts] == pytest.approx(line.ravel())


@pytest.mark.parametrize(("n_rows", "group_size"), [(600, 1), (600, 3), (150, 1)])
def test_many_categories_give_the_fit_that_any_inputs_would(n_rows, group_size):
    random = np.random.default_rng(0)
    x, kinds = random.normal(size=(n_rows, 3)), random.integers(321, size=n_rows)
    towns, sides = 2 * np.eye(321)[kinds, :320] - 1, np.eye(2)[random.integers(2, size=n_rows)]
    inputs = np.hstack([x[:, :1], towns, x[:, 1:], sides])
    law = x[:, 0] + random.normal(size=321)[kinds] + random.normal(0, 0.5, n_rows)
    targets = np.column_stack([law, random.normal(size=n_rows), 7 + 2 * x[:, 1]])
    examples = Examples(inputs, targets, np.arange(n_rows) // group_size, "purelin")
    # Turning the axes hides the categories, and changes nothing else about a ridge regression.
    turn = np.linalg.qr(random.normal(size=(325, 325)))[0]
    turned = Examples(inputs @ turn, targets, examples.groups, "purelin")
    assert (category_inputs(examples), category_inputs(turned)) == (slice(1, 321), None)
    fit, expected = (penalised_fit(each, True, 0, JobControl()) for each in (examples, turned))
    assert fit.penalties[:2] == pytest.approx(expected.penalties[:2])
    assert fit.slopes[:2] @ turn == pytest.approx(expected.slopes[:2], abs=1e-6)
    assert fit.intercepts[:2] == pytest.approx(expected.intercepts[:2], abs=1e-6)
    assert fit.slopes[2] == pytest.approx(2 * np.eye(325)[321], abs=1e-6)
    assert fit.intercepts[2] == pytest.approx(7)


def test_many_categories_give_the_logistic_fit_that_any_inputs_would():
    random = np.random.default_rng(0)
    x, kinds = random.normal(size=(500, 2)), random.integers(310, size=500)
    inputs = np.hstack([x, 2 * np.eye(310)[kinds] - 1])
    inputs -= inputs.mean(axis=0)
    targets = (x[:, 0] + 2 * random.normal(size=310)[kinds] > random.logistic(size=500))[:, None]
    turn = np.linalg.qr(random.normal(size=(312, 312)))[0]
    assert sparse_inputs(inputs) and not sparse_inputs(inputs @ turn)
    fit, expected = (
        penalised_fit(
            Examples(each, 1.0 * targets, np.arange(500), "logsig"), True, 0, JobControl()
        )
        for each in (inputs, inputs @ turn)
    )
    assert fit.penalties == expected.penalties
    assert fit.slopes @ turn == pytest.approx(expected.slopes, abs=1e-3)
    assert fit.intercepts == pytest.approx(expected.intercepts, abs=1e-3)


def test_an_exact_law_keeps_its_coefficients_beside_a_noisy_target_and_a_category_of_one_row():
    random = np.random.default_rng(0)
    x, kinds = random.uniform(0, 100, (25, 8)), np.array(list("ab" * 12 + "c"))
    law = 7 + 2 * x[:, 0] - 0.03 * x[:, 1] + 5 * (kinds == "b")
    data = data_of(x, law, random.normal(size=25), more=[column("kind", kinds)])
    slopes = list(equation_of(data)["y1"].coefficients.values())
    assert slopes[:8] == pytest.approx([2, -0.03, 0, 0, 0, 0, 0, 0], abs=1e-11)
    assert slopes[9] - slopes[8] == pytest.approx(5)
    choices = designed(RidgeModel, data).choices
    assert choices["penalty for y1"] == 0
    assert choices["penalty for y2"] > 10


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared data")
def test_longley_s_data_gives_the_certified_coefficients():
    cells = np.loadtxt(SHARED / "data/nist/longley.csv", delimiter=",", skiprows=1)
    line = equation_of(data_of(cells[:, 1:], cells[:, 0]))["y1"]
    assert line.intercept == pytest.approx(-3482258.63459582, rel=1e-9)
    assert line.coefficients["x1"] == pytest.approx(15.0618722713733, rel=1e-9)
    assert line.coefficients["x6"] == pytest.approx(1829.15146461355, rel=1e-9)


def test_noise_in_triplicate_is_not_taken_for_a_signal():
    random = np.random.default_rng(0)
    inputs, noise = random.normal(size=(20, 15)), random.normal(size=20)
    data = data_of(inputs.repeat(3, axis=0), noise.repeat(3) + random.normal(0, 0.01, 60))
    assert predictions(designed(RidgeModel, data).whole, data).std() < 0.4 * noise.std()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_for_classes_the_gradient_of_the_penalised_cross_entropy_is_zero(n_classes):
    random = np.random.default_rng(0)
    inputs = random.normal(size=(120, 5))
    inputs -= inputs.mean(axis=0)
    chosen = (inputs[:, :n_classes] + random.gumbel(size=(120, n_classes))).argmax(axis=1)
    targets = np.eye(n_classes)[chosen][:, n_classes == 2 :]
    examples = Examples(inputs, targets, np.arange(120), "logsig" if n_classes == 2 else "softmax")
    fit = penalised_fit(examples, True, 0, JobControl())
    odds = np.exp(inputs @ fit.slopes.T + fit.intercepts)
    errors = targets - odds / (odds.sum(axis=1, keepdims=True) + (n_classes == 2))
    assert errors.T @ inputs == pytest.approx(2 * fit.penalties[0] * fit.slopes, abs=1e-3)
    assert errors.sum(axis=0) == pytest.approx(2 * BIAS_PENALTY * fit.intercepts, abs=1e-3)


def test_classes_that_are_noise_get_a_large_penalty_and_separable_ones_a_small_one():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(100, 10))
    noise = data_of(inputs, random.choice(["a", "b"], 100))
    inputs[:, 0] += 2 * np.sign(inputs[:, 0])
    separable = data_of(inputs, np.where(inputs[:, 0] > 0, "a", "b"))
    assert answers(designed(RidgeModel, noise).whole, noise).std() < 0.1
    assert designed(RidgeModel, separable).choices["penalty"] < 0.01
