"""The second-order rules, against the course's figures and against their formulas in numpy."""

import numpy as np
import pytest

from annsim.engine.evaluate import outputs
from annsim.errors import InputError
from annsim.network.layout import Layout
from annsim.project.edits import setup, wiring
from annsim.project.faults import find_faults
from annsim.project.runs.trainer import Trainer
from tests.support import dataset, errors, example_2_3, project_for, wavy_project

CONJUGATE = ["traincgf", "traincgp", "traincgb"]
LINE_SEARCH = [*CONJUGATE, "trainbfg", "trainoss"]
WITH_DECAY = ["trainlm", "newton", "gauss_newton", *LINE_SEARCH, "trainscg"]
WITH_MATRIX = ["trainlm", "trainbr", "newton", "gauss_newton", "rls", "trainbfg"]


def linear_problem(rule, n_rows=30, n_outputs=2, **settings):
    """A linear network started at 0, its inputs with a constant 1 appended, and its targets."""
    random = np.random.default_rng(0)
    inputs = random.normal(size=(n_rows, 3))
    targets = inputs @ random.normal(size=(3, n_outputs)) + random.normal(size=(n_rows, n_outputs))
    project = project_for(dataset(inputs, targets), [], rule, **settings)
    project = setup.with_weights(project, np.zeros(4 * n_outputs))
    return project, np.column_stack([inputs, np.ones(n_rows)]), targets


def ridge(x, t, penalties):
    solution = np.linalg.solve(x.T @ x + np.diag(penalties), x.T @ t)
    return np.concatenate([solution[:-1].T.ravel(), solution[-1]])


def path(project, epochs):
    """The weights, and the gradient, at each epoch."""
    trainer, found = Trainer(project), []
    for epoch in range(epochs + 1):
        trainer.advance(until_epoch=epoch)
        assert trainer.epoch == epoch
        found.append((trainer.run.weights.copy(), trainer.run.gradient.copy()))
    return map(np.array, zip(*found, strict=True))


def jacobian(project):
    def a(weights):
        return outputs(project.network, weights, project.data.inputs).ravel()

    nudges = 1e-6 * np.eye(project.weights.size)
    return np.transpose([(a(project.weights + h) - a(project.weights - h)) / 2e-6 for h in nudges])


def with_first_link_frozen(project):
    return wiring.change_link(project, project.network.links[0].ends, frozen=True)


@pytest.mark.parametrize(
    ("rule", "fewest", "most"),
    [("trainlm", 4, 4), ("rls", 4, 7), ("trainscg", 1, 29)]
    + [(rule, 1, 99) for rule in ["newton", "gauss_newton", *LINE_SEARCH]],
)
def test_example_2_3_takes_about_as_many_epochs_as_was_measured(course, rule, fewest, most):
    trained = example_2_3(course, rule, perf="sse", goal=0.02).train()
    assert trained.run.stopped_by == "goal"
    assert fewest <= trained.epoch <= most


@pytest.mark.parametrize("rule", WITH_DECAY)
def test_the_error_never_rises(rule):
    assert (np.diff(errors(wavy_project(rule, epochs=150, max_fail=0).train())) <= 0).all()


@pytest.mark.parametrize("rule", ["newton", "gauss_newton"])
def test_a_linear_network_is_solved_in_one_epoch(rule):
    project, x, t = linear_problem(rule, n_rows=2500)  # more than one block of J
    assert project.train(epochs=1).weights == pytest.approx(ridge(x, t, np.zeros(4)), abs=1e-8)


def test_gauss_newton_takes_the_shortest_of_many_exact_steps():
    project, x, t = linear_problem("gauss_newton", n_rows=2, n_outputs=1)
    assert project.train(epochs=1).weights == pytest.approx((np.linalg.pinv(x) @ t).ravel())


@pytest.mark.parametrize("rule", WITH_DECAY)
def test_weight_decay_on_a_linear_network_is_ridge_regression(rule):
    project, x, t = linear_problem(rule, decay=0.1)
    expected = ridge(x, t, 0.1 * t.size * np.array([1, 1, 1, 0]))  # biases are not penalised
    assert project.train().weights == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("rule", WITH_DECAY)
def test_a_run_with_no_other_stop_ends_when_nothing_more_helps(rule):
    project, x, t = linear_problem(rule, min_grad=0, epochs=100_000)
    trained = project.train()
    assert trained.run.stopped_by in ("no_descent", "mu_max", "min_grad")
    assert trained.weights == pytest.approx(ridge(x, t, np.zeros(4)), abs=1e-6)


@pytest.mark.parametrize("rule", [*WITH_DECAY, "trainbr", "rls"])
@pytest.mark.parametrize("hidden", [[], [3]])
def test_unscaled_columns_of_very_different_sizes_still_lower_the_error(rule, hidden):
    x = np.random.default_rng(0).uniform(1, 2, (40, 3)) * [1e-6, 1, 1e8]
    trained = project_for(dataset(x, x @ [[1e9], [1e3], [1e-5]]), hidden, rule, epochs=30).train()
    assert trained.run.stopped_by != "diverged"
    assert trained.run.error < errors(trained)[0] / 2


@pytest.mark.parametrize("rule", WITH_MATRIX)
def test_too_many_weights_for_a_matrix_are_refused_with_a_rule_that_works(rule):
    project = project_for(dataset(np.eye(50), np.eye(50)[:, :1] * 0.5), [100], rule)
    with pytest.raises(InputError, match="at most 5,000 weights, not 5,201"):
        project.train()
    assert not find_faults(find_faults(project)[0].fix.edit(project))


@pytest.mark.parametrize("order", ["trainc", "trainr"])
def test_one_pass_of_recursive_least_squares_is_ridge_regression(order):
    project, x, t = linear_problem("rls", order=order)
    assert project.train(epochs=1).weights == pytest.approx(ridge(x, t, np.full(4, 0.01)))


def test_recursive_least_squares_stays_accurate_on_inputs_in_the_millions():
    x = np.random.default_rng(0).uniform(1e7, 2e7, (50, 2))
    project = project_for(dataset(x, x @ [[2.5], [-1.0]]), [], "rls", epochs=1)
    assert project.train().weights[:2] == pytest.approx([2.5, -1], rel=1e-5)


def test_bayesian_regularisation_of_example_2_3_needs_about_13_of_its_16_weights(course):
    trained = example_2_3(course, "trainbr", perf="sse", epochs=100).train()
    gamma, alpha = errors(trained, "gamma"), errors(trained, "alpha")
    assert ((gamma >= 0) & (gamma <= 16)).all()
    assert gamma[-1] == pytest.approx(13, abs=1.5)
    assert 2e-5 < trained.run.error < 5e-4
    assert not alpha[:5].any()
    assert alpha[5:].all()


@pytest.mark.parametrize("prepare", [lambda project: project, with_first_link_frozen])
@pytest.mark.parametrize("epoch", [5, 8])
def test_bayesian_estimates_are_those_of_the_eigenvalue_formula(course, prepare, epoch):
    before = prepare(example_2_3(course, "trainbr", perf="sse")).train(epochs=epoch - 1)
    after, old = before.train(epochs=epoch), before.run.memory.numbers
    free = Layout(after.network).trainable()
    j, w = jacobian(after)[:, free], after.weights[free]
    s = np.linalg.eigvalsh(old["beta"] * j.T @ j)
    gamma = np.sum(s / (s + max(old["alpha"], 1e-8 * old["beta"])))
    expected = gamma, gamma / (2 * w @ w), max(21 - gamma, 1) / (2 * after.run.error)
    found = [after.run.memory.numbers[name] for name in ("gamma", "alpha", "beta")]
    assert found == pytest.approx(expected, rel=1e-5)


def test_a_bayesian_step_solves_the_regularised_equations(course):
    before = example_2_3(course, "trainbr").train(epochs=7)
    after, old = before.train(epochs=8), before.run.memory.numbers
    alpha, beta, mu = old["alpha"], old["beta"], after.run.memory.numbers["mu"] / 0.1
    j, w = jacobian(before), before.weights
    e = np.ravel(course["example_2_3"]["T"]) - before.predict(before.data.inputs)
    step = np.linalg.solve(beta * j.T @ j + (mu + alpha) * np.eye(16), beta * j.T @ e - alpha * w)
    assert after.weights - w == pytest.approx(step, abs=1e-6)


def test_a_linear_network_is_regularised_although_it_converges_before_the_first_estimate():
    project, x, t = linear_problem("trainbr")
    trained = project.train()
    penalty = trained.run.memory.numbers["alpha"] / trained.run.memory.numbers["beta"]
    assert penalty > 0.1
    assert trained.weights == pytest.approx(ridge(x, t, np.full(4, penalty)), abs=1e-5)


def test_bayesian_regularisation_has_no_validation_stop():
    trained = wavy_project("trainbr", rows=60, epochs=300).train()
    assert trained.run.best.fails > 6
    assert trained.run.stopped_by != "validation"


def directions_by_the_book(rule, weights, gradients):
    n = weights.shape[1]
    d, inverse, stored_at = -gradients[0], np.eye(n), None
    yield d
    for k in range(1, len(weights) - 1):
        g, g_prev = gradients[k], gradients[k - 1]
        s, y = weights[k] - weights[k - 1], g - g_prev
        if rule == "traincgb":
            last, d = d, -g + d * (g @ y) / (d @ y)
            if stored_at is None or k - stored_at >= n or abs(g @ g_prev) >= 0.2 * g @ g:
                d_t, y_t, stored_at = last, y, k
            else:
                d = d + d_t * (g @ y_t) / (d_t @ y_t)
        elif rule == "trainbfg":
            v = np.eye(n) - np.outer(s, y) / (s @ y)
            inverse = v @ inverse @ v.T + np.outer(s, s) / (s @ y)
            d = -inverse @ g
        elif k % n == 0:
            d = -g
        elif rule == "trainoss":
            c = s @ g / (s @ y)
            d = -g + (y @ g / (s @ y) - (1 + y @ y / (s @ y)) * c) * s + c * y
        else:
            d = -g + d * (g @ (g if rule == "traincgf" else y)) / (g_prev @ g_prev)
        if g @ d >= -0.001 * np.linalg.norm(g) * np.linalg.norm(d):
            d, inverse, stored_at = -g, np.eye(n), None
        yield d


@pytest.mark.parametrize("rule", LINE_SEARCH)
def test_each_step_follows_its_formula_and_meets_the_strong_wolfe_conditions(course, rule):
    project = example_2_3(course, rule, perf="sse", epochs=40)
    weights, gradients = path(project, 40)
    sse, c2 = errors(project.train()), 0.1 if rule in CONJUGATE else 0.9
    for k, d in enumerate(directions_by_the_book(rule, weights, gradients)):
        s = weights[k + 1] - weights[k]
        assert s / np.linalg.norm(s) == pytest.approx(d / np.linalg.norm(d), abs=1e-6), k
        assert sse[k + 1] <= sse[k] + 0.001 * gradients[k] @ s
        assert abs(gradients[k + 1] @ s) <= c2 * abs(gradients[k] @ s)


@pytest.mark.parametrize("rule", LINE_SEARCH)
def test_a_line_search_copes_with_corners(rule):
    project = wavy_project(rule, epochs=60, max_fail=0)
    project = wiring.change_layer(project, project.network.order[1].name, activation="poslin")
    curve = errors(project.train())
    assert (np.diff(curve) < 0).all()
    assert curve[-1] < curve[0] / 5


def test_scaled_conjugate_gradient_is_moller_s_algorithm(course):
    x, t = (np.ravel(course["example_2_3"][name]) for name in "PT")

    def sse_and_gradient(w):
        h = np.tanh(np.outer(x, w[:5]) + w[5:10])
        e = t - h @ w[10:15] - w[15]
        delta = np.outer(e, w[10:15]) * (1 - h**2)
        return e @ e, -2 * np.concatenate([x @ delta, delta.sum(0), e @ h, [e.sum()]])

    # From this far out some steps fail, and in places the error curves down.
    w = np.random.default_rng(3).normal(0, 2, 16)
    project = setup.with_weights(example_2_3(course, "trainscg", perf="sse", epochs=20), w)
    perf, g = sse_and_gradient(w)
    d, lam, lam_bar, success, curve = -g, 5e-7, 0, True, [perf]
    for k in range(20):
        dd = d @ d
        if success:
            sigma = 5e-5 / np.sqrt(dd)
            delta = d @ (sse_and_gradient(w + sigma * d)[1] - g) / sigma
        delta += (lam - lam_bar) * dd
        if delta <= 0:
            lam, delta = 2 * (lam - delta / dd), lam * dd - delta
        m = -d @ g
        new_perf, new_g = sse_and_gradient(w + m / delta * d)
        rho = 2 * delta * (perf - new_perf) / m**2
        success, lam_bar = rho >= 0, 0 if rho >= 0 else lam
        if success:
            w = w + m / delta * d
            d = -new_g + (d * (new_g @ (new_g - g)) / m if k % 16 else 0)
            perf, g = new_perf, new_g
        lam = lam / 4 if rho >= 0.75 else lam + delta * (1 - rho) / dd if rho < 0.25 else lam
        curve.append(perf)
    assert (np.diff(curve) == 0).any()
    assert errors(project.train()) == pytest.approx(curve, rel=1e-4)


@pytest.mark.parametrize("mu", [0.0, -1.0])
def test_a_damping_that_a_damaged_file_left_at_or_below_zero_still_rises(mu):
    begun = wavy_project("trainlm", epochs=2, max_fail=0).train()
    memory = begun.run.memory.but(numbers={"mu": mu})
    damaged = begun.but(run=begun.run.but(memory=memory))
    assert errors(damaged.train(epochs=5))[-1] < errors(begun)[-1]
