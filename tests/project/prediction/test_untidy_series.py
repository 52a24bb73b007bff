"""Where a forecast starts and which dates it has, for series as people really keep them."""

import numpy as np
import pytest

import annsim
from annsim.data.checks.find import find_checks
from annsim.data.checks.remedies import table_with_remedy
from annsim.data.readers.read import as_table
from annsim.project.prediction.forecast import forecast
from annsim.studies.fitting.set_up import set_up

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
K = np.arange(72)
SALES = 1000 + 5 * K + 150 * np.sin(np.pi * K / 6) + np.random.default_rng(0).normal(0, 15, 72)


def months(steps=K):
    return [f"{2019 + k // 12}-{k % 12 + 1:02}-01" for k in steps]


def fitted(dates, sales=SALES):
    return annsim.fit({"date": dates, "sales": sales[: len(dates)]}, lags=2, hidden=0)


def checks(table, kind):
    return [check for check in find_checks(table) if check.kind == kind]


def days_on(weekdays, count):
    return (
        np.busday_offset("2024-01-01", np.arange(count), "forward", weekdays).astype(str).tolist()
    )


@pytest.mark.parametrize(
    ("rows", "years"),
    [([30], 10), ([30], -9), ([30], 1), ([71], 1), ([71], -1), ([0], 9), ([24, 25], 5)],
)
def test_a_mistyped_year_gives_the_forecast_of_the_clean_table(rows, years):
    dates, clean = months(K + 12 * years * np.isin(K, rows)), fitted(months())
    project = fitted(dates)
    assert checks(project.dataset.table, "mistyped_time")[0].rows == tuple(rows)
    for found in (
        forecast(project, 2),
        forecast(clean, 2, as_table({"date": dates, "sales": SALES})),
    ):
        assert found.as_columns()["date"].tolist() == ["2025-01-01", "2025-02-01"]
        assert found.as_array() == pytest.approx(clean.forecast(2))
        assert "mistyped" in found.notes[0]


@pytest.mark.parametrize(
    "steps",
    [
        K + 12 * (K > 60),  # a year is missing
        np.where(K == 10, 50, np.where(K == 50, 10, K)),  # two rows have changed places
        np.append(np.delete(K, 60), 60),  # a row was added late
        np.random.default_rng(0).permutation(K),
    ],
)
def test_true_times_are_not_taken_as_mistyped(steps):
    assert not set_up({"date": months(steps), "sales": SALES}).timeline.mistyped.size


def test_a_forecast_names_a_last_row_that_a_gap_cuts_off():
    project = annsim.fit({"date": months([*K[:-1], 80]), "sales": SALES}, lags=1, hidden=0)
    assert "row 72, whose time, 2025-09-01," in forecast(project).notes[0]


@pytest.mark.parametrize("weekdays", ["1111110", "0111111", "1111001", "1010100", "0000011"])
def test_a_forecast_keeps_to_the_weekdays_of_the_table(weekdays):
    dates = days_on(weekdays, 70)
    project = fitted(dates[:60])
    assert project.dataset.table.timeline.spacing.periods[0] == weekdays.count("1")
    assert project.forecast_columns(10)["date"].tolist() == dates[60:]
    assert project.forecast_columns(data={"date": dates[60:62]})["date"].tolist() == dates[60:62]


def test_one_saturday_makes_no_six_day_week():
    dates = days_on("1111100", 70)
    project = fitted(sorted([*dates[:60], "2024-02-03"]))
    assert project.forecast_columns(10)["date"].tolist() == dates[60:]


def test_future_dates_alone_are_a_plan_but_a_misnamed_target_is_not():
    project = fitted(months())
    assert project.forecast(data={"date": months([72, 73, 74])}) == pytest.approx(
        project.forecast(3)
    )
    with pytest.raises(annsim.InputError, match="no column sales"):
        project.forecast(data={"date": months(), "sold": SALES})


def ending_in(*shares):
    return SALES * np.append(np.ones(K.size - len(shares)), shares)


@pytest.mark.parametrize("shares", [[0.3], [0, 0, 0, 0], [0.4, 0, 0]])
def test_an_unfinished_end_is_forecast_and_can_be_taken_back(shares):
    first, sales = K.size - len(shares), ending_in(*shares)
    project, without = fitted(months(), sales), fitted(months(K[:first]))
    found = forecast(project)
    assert found.as_array() == pytest.approx(without.forecast(), rel=0.01)
    assert found.as_columns()["date"][0] == months()[first]
    (check,) = checks(project.dataset.table, "unfinished")
    assert check.rows == tuple(K[first:])
    assert check.sentence in found.notes
    back = table_with_remedy(project.dataset.table, check.remedies[0])
    assert back.column("sales").values.tolist() == sales.tolist()
    assert not checks(back, "unfinished") + checks(back, "low_end")
    vouched = set_up({"date": months(), "sales": sales}, correct={"72:sales": sales[-1]})
    assert vouched.column("sales").values.tolist() == sales.tolist()
    given = forecast(without, 1, as_table({"date": months(), "sales": sales}))
    assert "goes on from" in given.notes[0]


@pytest.mark.parametrize(
    "shares", [[1], [0.85], [0.3, 0.3], [0.5] * 6, [0] * 12, [0.8, 0.6, 0.4, 0.25, 0.15, 0, 0]]
)
def test_a_lasting_or_slight_fall_is_real(shares):
    table = set_up({"date": months(), "sales": ending_in(*shares)})
    assert not table.steps
    assert not checks(table, "low_end")


def shops(*sales):
    dates = [date for own in sales for date in months(K[-len(own) :])]
    names = [name for name, own in zip("ABC", sales, strict=False) for _value in own]
    return set_up({"shop": names, "date": dates, "sales": np.concatenate(sales)})


def test_a_month_is_unfinished_for_all_shops_or_for_none():
    assert checks(shops(ending_in(0.3), 2 * ending_in(0.3)), "unfinished")[0].rows == (71, 143)
    assert not shops(SALES, 9 * ending_in(0, 0)).steps


def test_far_values_are_judged_within_each_series():
    slipped = np.where(K == 9, 10, 1) * SALES
    assert not checks(shops(SALES, SALES, 6 * SALES[-8:]), "far_value")
    assert [check.rows for check in checks(shops(slipped, 10 * SALES), "far_value")] == [(9,)]


def test_dated_rows_with_an_input_and_a_blank_future_are_a_series():
    promo = (np.random.default_rng(1).random(72) < 0.3).astype(float)
    data = {"date": months(), "promo": promo, "sales": SALES + 400 * promo}
    assert checks(set_up(data), "time_steps")
    with pytest.raises(annsim.InputError, match="--lags auto"):
        annsim.fit(data, hidden=0).forecast()
    blank = np.where(K < 68, 0, np.nan)
    table = set_up(data | {"sales": data["sales"] + blank})
    assert table.is_sequence
    assert table.column("promo").role == "input"
    unordered = np.random.default_rng(2).permutation(SALES) + 400 * promo
    assert not set_up(data | {"sales": unordered + blank}).is_sequence
