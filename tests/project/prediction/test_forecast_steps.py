"""A forecast with steps must be what `predict` gives when each answer is put into its row."""

import numpy as np
import pytest

from annsim.analysis.scores.metrics import metrics
from annsim.data.column import Column
from annsim.data.sequences.lags import with_lags
from annsim.data.steps.kinds import ExcludedRows, MissingCode, Transformation
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.project.prediction.forecast import forecast
from annsim.project.prediction.predict import predict
from tests.export.models import stepped, trained

U, V, NOISE = np.random.default_rng(0).uniform(0.5, 4, (3, 240))
Y = NOISE**2 + U / V
N_KNOWN = 90


def rows(u=U, v=V, y=Y):
    columns = (Column(name="u", values=u), Column(name="v", values=v))
    return Table(columns=(*columns, Column(name="y", role="target", values=y)))


def model(*steps, lags):
    table = stepped(rows(), *steps).with_roles(ignore=["v"])
    return trained(with_lags(table, lags), hidden=0, epochs=5)


def usual_model(function="log"):
    steps = [("ratio", "u / v"), MissingCode(column="v", code=-999), Transformation(column="u")]
    steps.append(Transformation(column="y", function=function))
    return model(*steps, lags={"y": [1, 2], "ratio": [0, 1]})


FUTURE = np.where(np.arange(Y.size) < N_KNOWN, Y, np.nan)


@pytest.mark.parametrize("function", ["log", "log1p", "sqrt"])
def test_a_forecast_is_predict_step_by_step(function):
    project = usual_model(function)
    if function == "sqrt":  # so that the root often falls below 0
        weights = np.array([0.9, 0.2, -0.3, -0.7, 0.3, -1.2])
        project = project.but(weights=weights, run=None)
    y = FUTURE.copy()
    for row in range(N_KNOWN, y.size):
        y[row] = predict(project, rows(y=y)).as_array()[row]
    assert function != "sqrt" or 5 < (y == 0).sum() < 140
    found = forecast(project, table=rows(y=FUTURE))
    assert found.as_array() == pytest.approx(y[N_KNOWN:], abs=1e-9)
    assert [column.name for column in found.parts[0].inputs] == ["u", "v"]


def test_a_code_in_the_plan_is_a_gap_and_an_undefined_value_is_refused():
    project, at = usual_model(), np.arange(Y.size) == N_KNOWN + 1
    coded, empty = (
        forecast(project, 5, rows(v=np.where(at, v, V), y=FUTURE)) for v in (-999, np.nan)
    )
    assert coded.as_array().tolist() == empty.as_array().tolist() and coded.notes == empty.notes
    with pytest.raises(InputError, match=r"ln\(u\) in row 92"):
        forecast(project, 5, rows(u=np.where(at, 0, U), y=FUTURE))
    with pytest.raises(InputError, match="ratio in row 92"):
        forecast(project, 5, rows(v=np.where(at, 0, V), y=FUTURE))


def test_a_forecast_does_not_go_on_from_an_excluded_row():
    project = model(ExcludedRows(rows=(Y.size - 1,)), lags={"y": [1]})
    assert forecast(project, 1).parts[0].history.n_rows == Y.size - 1


def test_a_derived_target_is_fed_back():
    table = stepped(rows(), ("share", "y / u")).with_roles(["share"], ignore=["y", "v"])
    project = trained(with_lags(table, {"share": [1]}), hidden=0, epochs=5)
    first = forecast(project, 1, rows(y=FUTURE)).as_array()[0]
    assert first == pytest.approx(predict(project, rows()).as_array()[N_KNOWN])


def test_an_input_that_is_tied_to_the_target_is_never_run_free_on_measured_values():
    derived_input = model(("square", "y^2"), lags={"square": [1]})
    table = stepped(rows(), ("share", "y / u")).with_roles(["share"])
    derived_target = trained(with_lags(table, {"y": [1]}), hidden=0, epochs=5)
    for project, name in ((derived_input, "square"), (derived_target, "y")):
        (scores,) = metrics(project).values()
        assert "free_run_rmse" not in scores["test"]
        with pytest.raises(InputError, match=f"ties the input {name} to a target"):
            forecast(project, 3)
