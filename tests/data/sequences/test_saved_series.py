"""A series as people save it gives a clean file's forecast, or a check that names the cause."""

import calendar
import re
from datetime import date, timedelta

import numpy as np
import pytest

import annsim
from annsim.cli.table_options import check_lines
from annsim.data.checks.find import find_checks
from annsim.data.checks.remedies import table_with_remedy
from annsim.errors import InputError
from annsim.project.faults import find_faults
from annsim.studies.fitting.fit import build
from annsim.studies.fitting.set_up import set_up

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = 48
K = np.arange(N)
YEARS, MONTHS = 2015 + K // 12, K % 12 + 1
NOISE = np.random.default_rng(0).normal(0, 2, (2, N))
SALES = (100 + K + 20 * np.sin(K * np.pi / 6) + NOISE[0]).round(1)
OTHER = (500 - 2 * K + 50 * np.cos(K * np.pi / 6) + NOISE[1]).round(1)
SHUFFLED = np.random.default_rng(1).permutation(N)


def months(pattern):
    ends = [calendar.monthrange(y, m)[1] for y, m in zip(YEARS, MONTHS, strict=True)]
    return [pattern.format(y=y, m=m, end=e) for y, m, e in zip(YEARS, MONTHS, ends, strict=True)]


def taken(columns, rows):
    return {name: np.asarray(cells)[rows].tolist() for name, cells in columns.items()}


def days(numbers):
    return [str(date(2024, 1, 1) + timedelta(int(n))) for n in numbers]


def check_of(table, kind):
    (check,) = [each for each in find_checks(table) if each.kind == kind]
    return check


CLEAN = {"month": months("{y}-{m:02}"), "sales": SALES}
STACKED = {"shop": ["a"] * N + ["b"] * N, "month": CLEAN["month"] * 2, "sales": [*SALES, *OTHER]}
BY_DATE = np.arange(2 * N).reshape(2, N).T.ravel()


@pytest.fixture(scope="module")
def clean_forecast():
    return annsim.fit(CLEAN).forecast(6)


SAVED = {
    "newest first": taken(CLEAN, K[::-1]),
    "shuffled": taken(CLEAN, SHUFFLED),
    "a row pasted twice": taken(CLEAN, [*K[:30], *K[29:]]),
    "two exports that overlap": taken(CLEAN, [*K[:36], *K[24:]]),
    "year and month": {"year": YEARS, "month": MONTHS, "sales": SALES},
    "year once and month names": {
        "Year": [str(y) if m == 1 else "" for y, m in zip(YEARS, MONTHS, strict=True)],
        "Month": [calendar.month_abbr[m] for m in MONTHS],
        "sales": SALES,
    },
    "年 and 月": {"年份": YEARS, "月份": months("{m}月"), "销量": SALES},
    "2020年1月": {"月份": months("{y}年{m}月"), "销量": SALES},
    "202001": {"month": YEARS * 100 + MONTHS, "sales": SALES},
    "2020.01": {"时间": months("{y}.{m:02}"), "sales": SALES},
    "2020.1": {"month": months("{y}.{m}"), "sales": SALES},
    "as Excel counts": {
        "month": (np.array(CLEAN["month"], "datetime64[D]") - np.datetime64("1899-12-30")).astype(
            int
        ),
        "sales": SALES,
    },
    "01/2020": {"month": months("{m:02}/{y}"), "sales": SALES},
    "month ends": {"date": months("{end}/{m}/{y}"), "sales": SALES},
    "month first": {"date": months("{m}/1/{y}"), "sales": SALES},
    "blank future": {"month": [*CLEAN["month"], "2019-01", "2019-02"], "sales": [*SALES, "", ""]},
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_series_gives_the_same_forecast_however_it_is_saved(saved, clean_forecast):
    assert annsim.fit(SAVED[saved]).forecast(6) == pytest.approx(clean_forecast, rel=1e-6)


def test_stacked_series_are_found_and_give_one_result_in_any_order():
    by_name = annsim.fit(STACKED)
    assert by_name.dataset.table.timeline.names == ("a", "b")
    numbered = STACKED | {"shop": [1] * N + [2] * N}
    names_last = {name: STACKED[name] for name in ("month", "sales", "shop")}
    for saved in taken(STACKED, BY_DATE), numbered, names_last:
        assert annsim.fit(saved).forecast(6) == pytest.approx(by_name.forecast(6), rel=1e-6)


def test_two_columns_may_name_a_series_between_them():
    names = {"shop": np.repeat(list("aabb"), N), "item": np.repeat(list("xyxy"), N)}
    table = set_up({**names, "month": CLEAN["month"] * 4, "sales": STACKED["sales"] * 2})
    assert table.timeline.names == ("a x", "a y", "b x", "b y")


def test_years_tell_the_time_of_stacked_series():
    table = set_up(
        taken({"land": STACKED["shop"], "year": [*(1970 + K)] * 2, "y": STACKED["sales"]}, BY_DATE)
    )
    assert table.lags == {} and table.timeline.names == ("a", "b")


def test_a_column_of_hours_is_part_of_the_clock_and_names_no_series():
    table = set_up(
        {"date": days(np.arange(240) // 24), "hour": [*range(24)] * 10, "y": np.tile(SALES, 5)}
    )
    assert table.timeline.spacing.periods[0] == 24 and len(table.timeline.names) == 1


@pytest.mark.parametrize(
    "marks",
    [
        {"run": [1] * N + [2] * N},
        {"t": [*K / 10] * 2},
        {"who": STACKED["shop"], "time (s)": [*K / 10] * 2},
    ],
)
def test_no_lag_reaches_from_one_experiment_into_the_next(marks):
    table = set_up({**marks, "u": NOISE.ravel(), "y": STACKED["sales"]}, lags=2)
    assert {tap.column for tap in table.taps} == {"u", "y"}
    assert np.flatnonzero(~table.usable).tolist() == [0, 1, N, N + 1]


def test_quarters_have_a_season_of_four():
    quarters = [f"{2010 + k // 4}Q{k % 4 + 1}" for k in K]
    for clock in {"period": quarters}, {"year": 2010 + K // 4, "quarter": K % 4 + 1}:
        assert set_up({**clock, "y": SALES}).timeline.spacing.periods == (4,)


def test_a_date_with_two_values_is_named_and_its_fix_gives_the_clean_lags():
    saved = taken(CLEAN, [*K[:30], *K[29:]])
    saved["sales"][30] += 5
    table = set_up(saved, lags=2)
    check = check_of(table, "same_time")
    assert "2017-06" in check.sentence and check.rows == (30,) and not check.is_handled
    fixed, clean = table_with_remedy(table, check.remedies[0]), set_up(CLEAN, lags=2)
    assert fixed.inputs[1].values[fixed.usable] == pytest.approx(clean.inputs[1].values[2:])


@pytest.mark.parametrize(
    ("dates", "kind", "words"),
    [
        (days(K // 2), "same_time", "make the column that names them a group"),
        (days(np.cumsum(K % 5 + 1)), "uneven_time", "not evenly spaced"),
        (days(K + 40 * (K > 20)), "gap", "after 2024-01-21"),
        ([*days(K[:9]), "2024-13-01", *days(K[10:])], "uneven_time", "2024-13-01"),
        (days(np.where(K == 20, 4000, K)), "mistyped_time", "row 21"),
        (days(np.where(K[-1] == K, 500, K)), "far_time", f"Row {K.size}"),
        (days([*K[:24], *K[:24]]), "restart", "row 25"),
    ],
)
def test_what_is_odd_about_the_dates_is_named(dates, kind, words):
    assert words in check_of(set_up({"date": dates, "y": SALES}), kind).sentence


def test_trading_hours_are_steps_in_a_row():
    hours = [f"{day} {hour}:00" for day in days(range(12)) for hour in (10, 11, 12, 13)]
    assert set_up({"time": hours, "price": SALES}, lags=6).usable.sum() == N - 6


@pytest.mark.parametrize(
    ("saved", "words"),
    [(taken(STACKED, BY_DATE), "take turns"), (SAVED["shuffled"], "order of time")],
)
def test_a_recurrent_network_needs_its_rows_in_order_and_offers_to_sort_them(saved, words):
    project = build(saved, template="elman", lags=1)
    with pytest.raises(InputError, match=words):
        project.train(epochs=1)
    fixed = find_faults(project)[0].fix.edit(project)
    assert not find_faults(fixed)
    assert fixed.dataset.table.targets[0].values[:N].tolist() == SALES.tolist()


def test_a_pandas_index_of_dates_is_the_clock(clean_forecast):
    pandas = pytest.importorskip("pandas")
    series = pandas.Series(SALES, pandas.period_range("2015-01", periods=N, freq="M"), name="sales")
    found = annsim.fit(series).forecast_columns(6)
    assert found["date"][0] == "2019-01"
    assert found["sales_predicted"] == pytest.approx(clean_forecast)


def test_stretches_that_are_shorter_than_the_usual_lags_can_be_fitted():
    times = np.arange(96) % 12 + np.arange(96) // 12 * 30
    assert np.isfinite(annsim.fit({"date": days(times), "y": np.tile(SALES, 2)}).forecast(3)).all()


@pytest.mark.parametrize("separator", [";", "\t"])
def test_a_decimal_comma_in_the_only_column_of_numbers_separates_nothing(separator, tmp_path):
    rows = [STACKED, *zip(*STACKED.values(), strict=True)]
    lines = (separator.join(map(str, row)).replace(".", ",") for row in rows)
    (tmp_path / "shops.csv").write_text("\n".join(lines))
    assert set_up(tmp_path / "shops.csv").targets[0].values.tolist() == STACKED["sales"]


def test_a_first_row_with_a_date_and_a_word_is_no_row_of_units(tmp_path):
    rows = zip(CLEAN["month"], ["closed", *SALES[1:]], strict=True)
    (tmp_path / "sales.csv").write_text("month,sales\n" + "\n".join(f"{m},{y}" for m, y in rows))
    table = set_up(tmp_path / "sales.csv")
    assert table.n_rows == N and not table.targets[0].unit


def test_a_printed_fix_counts_the_rows_of_a_file_that_was_turned_round():
    saved = taken(CLEAN, K[::-1])
    saved["sales"][4] = 99999.5
    table = set_up(saved)
    (line,) = check_lines([check_of(table, "far_value")], table)
    assert re.search(r"--(exclude|correct) 5\b", line)


def test_a_recurrent_network_predicts_new_rows_in_any_order():
    model = annsim.fit(STACKED, template="elman", lags=1, epochs=3)
    expected = model.predict(STACKED)[BY_DATE]
    assert model.predict(taken(STACKED, BY_DATE)) == pytest.approx(expected, nan_ok=True)
