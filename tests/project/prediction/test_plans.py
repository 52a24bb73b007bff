"""A file of future inputs alone goes on from the model's own rows."""

import numpy as np
import pytest

import annsim

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
N, AHEAD = 60, 4
PRICE = np.random.default_rng(0).uniform(1, 2, (2, N + AHEAD))
SALES = np.where(np.arange(N + AHEAD) < N, 50 - 9 * PRICE + np.sin(np.arange(N + AHEAD)), np.nan)
MONTHS = np.datetime_as_string(np.datetime64("2020-01") + np.arange(N + AHEAD))


def rows(steps, *names, shops=1):
    columns = {
        "month": np.tile(MONTHS[steps], shops).tolist(),
        "shop": np.repeat(["east", "west"][:shops], MONTHS[steps].size).tolist(),
        "price": PRICE[:shops, steps].ravel(),
        "sales": SALES[:shops, steps].ravel(),
    }
    return {name: columns[name] for name in names}


def fitted(*names, shops=1):
    data, group = rows(slice(N), *names, shops=shops), "shop" if shops > 1 else ()
    return annsim.fit(data, "sales", lags={"price": [0, 1], "sales": 2}, group=group, hidden=0)


@pytest.mark.parametrize("blank", [(), ("sales",)])
@pytest.mark.parametrize("names", [("price",), ("month", "price"), ("month", "shop", "price")])
def test_a_plan_alone_gives_the_forecast_of_the_whole_record(names, blank):
    shops = 1 + ("shop" in names)
    project = fitted(*names, "sales", shops=shops)
    whole = project.forecast_columns(data=rows(slice(None), *names, "sales", shops=shops))
    alone = project.forecast_columns(data=rows(slice(N, None), *names, *blank, shops=shops))
    assert whole["step"].size == shops * AHEAD
    assert {k: v.tolist() for k, v in alone.items()} == {k: v.tolist() for k, v in whole.items()}


def test_a_dated_plan_is_placed_by_its_dates():
    project = fitted("month", "price", "sales")
    late = project.forecast_columns(data=rows(slice(N + 2, None), "month", "price"))
    assert late["month"].tolist() == MONTHS[N:].tolist()
    assert late["sales_predicted"][:2] == pytest.approx(project.forecast(2))
    with pytest.raises(annsim.InputError, match="after the last row"):
        project.forecast(data=rows(slice(N - 1, None), "month", "price"))


def test_a_plan_needs_a_past(tmp_path):
    fitted("price", "sales").save(tmp_path / "bare.annsim", model_only=True)
    with pytest.raises(annsim.InputError, match="last 2 rows that have a target"):
        annsim.load(tmp_path / "bare.annsim").forecast(data=rows(slice(N, None), "price"))
