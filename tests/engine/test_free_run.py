"""Training on the free run: its error, gradient and Jacobian, against plain numpy."""

import numpy as np
import pytest

import annsim
from annsim.data.split import Subset
from annsim.engine.passes.error import error_and_gradient
from annsim.engine.passes.jacobian import jacobian_room, normal_equations
from annsim.errors import InputError
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.runs.trainer import Trainer
from annsim.studies.fitting.fit import build

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def log(n_rows=60, noise=0.05):
    random = np.random.default_rng(0)
    u, y, z = random.uniform(-1, 1, n_rows), np.zeros(n_rows), np.zeros(n_rows)
    for k in range(2, n_rows):
        y[k] = 0.9 * y[k - 1] + 0.3 * u[k - 1]
        z[k] = 0.5 * z[k - 2] + y[k - 1] ** 2
    return {"u": u, "y": y + noise * random.normal(size=n_rows), "z": z}


def free_errors(project, weights):
    """The coded errors of one free run through each experiment, made one step at a time."""
    data, errors = project.dataset, []
    record, rows = SequenceRecord.of(data), data.rows(Subset.training)
    series = data.table.timeline.series[data.table.timeline.slots[rows]]
    for own in (rows[series == each] for each in np.unique(series)):
        slots = record.timeline.slots[own]
        run = record.run_free(Model.of(project, weights), slots[:1], np.array([slots.size]))[0]
        actual = np.column_stack([column.values[own] for column in data.table.targets])
        errors.append((actual - run) / [each.line()[1] for each in data.coding.targets])
    return np.concatenate(errors).ravel()


@pytest.mark.parametrize("case", ["lagged", "elman", "interleaved experiments"])
def test_the_gradient_and_the_jacobian_match_finite_differences(case):
    rows, options = log(), {"template": "elman"} if case == "elman" else {}
    if case == "interleaved experiments":
        rows["run"], options = ["a", "b"] * 30, {"group": "run"}
    lags = {"u": [0, 1], "y": [1, 3], "z": [2]}
    project = build(
        rows, ["y", "z"], lags=lags, hidden=3, rule="trainlm", split="100", free_run=True, **options
    )
    w = np.random.default_rng(1).uniform(-0.5, 0.5, project.weights.size)
    errors, nudges = free_errors(project, w), 1e-6 * np.eye(w.size)
    jacobian = np.column_stack(
        [(free_errors(project, w - h) - free_errors(project, w + h)) / 2e-6 for h in nudges]
    )

    run = Trainer(project).run
    jtj, jte, gradient = np.zeros((w.size, w.size)), np.zeros(w.size), np.zeros(w.size)
    room = np.zeros(jacobian_room(w.size))
    sse = normal_equations(run.plan, w, run.samples, run.rows, jtj, jte, room)
    assert sse == pytest.approx(errors @ errors, rel=1e-12)
    assert jte == pytest.approx(jacobian.T @ errors, abs=1e-6)
    assert np.triu(jtj) == pytest.approx(np.triu(jacobian.T @ jacobian), abs=1e-6)
    for _twice in range(2):  # nothing is left over from one pass to the next
        assert error_and_gradient(run.plan, w, run.samples, run.rows, 1, gradient) == pytest.approx(
            sse
        )
        assert gradient == pytest.approx(-2 * jacobian.T @ errors, abs=1e-6)


def test_the_free_run_undoes_the_bias_that_sensor_noise_gives_least_squares():
    rows = log(3000, noise=0.3)
    del rows["z"]

    def pole(**settings):
        options = {"lags": {"u": [1], "y": [1]}, "hidden": 0, "split": "100", "rule": "trainlm"}
        project = annsim.fit(rows, "y", **options, **settings)
        return np.diff(project.predict({"u": [0, 0, 0], "y": [0, 1, 0]})[1:])[0]

    assert pole() < 0.7
    assert pole(free_run=True) == pytest.approx(0.9, abs=0.01)


def test_a_free_run_is_refused_without_past_targets_or_after_each_sample():
    with pytest.raises(InputError, match="past values"):
        annsim.fit(log(), "y", rule="trainlm", free_run=True)
    with pytest.raises(InputError, match="once all the rows have been passed"):
        annsim.fit(log(), "y", lags=2, rule="traingd", order="trainr", free_run=True)
