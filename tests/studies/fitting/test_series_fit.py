"""The automatic fit of a series, on made series whose continuation is known."""

import numpy as np
import pytest
from scipy.signal import lfilter

import annsim
from annsim.data.column import Column
from annsim.data.sequences.periods import periods_of
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.project.compared_models import model_in_use, untrained
from annsim.project.runs.trainer import train
from annsim.project.values.model_table import BEST, LAST_SEASON, LAST_VALUE, LINEAR, MEAN, SMALL
from annsim.studies.fitting.table_rows import with_baselines

pytestmark = pytest.mark.filterwarnings("ignore::annsim.data.checks.warning.CheckWarning")


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def labels(name, texts, kind="date", role="ignored"):
    names, codes = np.unique(np.array(texts).astype(str), return_inverse=True)
    return Column(name=name, kind=kind, role=role, labels=tuple(names), values=codes)


def table_of(values, unit=None, steps=None, more=()):
    """A series with its lags left open, dated in months ("M") or days ("D") if `unit` says so."""
    columns = [*more, Column(name="y", role="target", values=values)]
    if unit:
        steps = np.arange(len(values)) if steps is None else steps
        columns.insert(0, labels("date", (np.datetime64("2001-01", unit) + steps).astype("M8[D]")))
    return Table(columns=tuple(columns), lags={})


def error_ahead(values, n_ahead, unit=None):
    """The project for all but the last values, and its greatest error on those."""
    project = annsim.fit(table_of(values[:-n_ahead], unit))
    return project, np.abs(project.forecast(n_ahead) - values[-n_ahead:]).max()


def sales(count=96, seed=0):
    months = np.arange(count)
    return (100 + months) * (1 + 0.3 * np.sin(months * np.pi / 6)) * (1 + noise(count, seed) / 100)


def logistic_map(count):
    values = [0.3]
    while len(values) < count:
        values.append(3.9 * values[-1] * (1 - values[-1]))
    return np.array(values)


def mackey_glass(count):
    values = [1.2] * 171
    while len(values) < 10 * count + 2000:
        values.append(0.99 * values[-1] + 0.02 * values[-171] / (1 + values[-171] ** 10))
    return np.array(values[2000::10])


def periods(project):
    return [step.period for step in project.dataset.table.steps if step.kind == "season"]


def test_a_growing_season_is_forecast_by_the_linear_link_beside_its_rivals():
    project, error = error_ahead(sales(), 12, "M")
    keys = [model.key for model in project.model_table.models]
    assert keys == [MEAN, LAST_VALUE, LAST_SEASON, LINEAR, BEST]
    assert model_in_use(project).key == LINEAR and periods(project) == [12]
    assert error < 10
    assert "season of 12 steps" in " ".join(model_in_use(project).method)


def test_the_rivals_repeat_the_last_value_and_the_last_season():
    values = sales()
    table = annsim.fit(table_of(values, "M")).model_table
    last = values[table.rows - table.steps_ahead]
    assert table.model(LAST_VALUE).answers[:, 0] == pytest.approx(last)
    assert table.model(LAST_SEASON).answers[:, 0] == pytest.approx(values[table.rows - 12])


@pytest.mark.parametrize("count", [20, 40, 100])
def test_steady_exponential_growth_is_followed(count):
    values = 5 * 1.08 ** np.arange(count + 8) * (1 + noise(count + 8) / 100)
    assert error_ahead(values, 8)[1] < 0.05 * values[-1]


@pytest.mark.parametrize("seed", range(3))
def test_noisy_exponential_growth_with_a_season_is_followed(seed):
    months = np.arange(96)
    clean = 5 * 1.03**months * (1 + 0.3 * np.sin(months * np.pi / 6))
    project = annsim.fit(table_of((clean * np.exp(0.03 * noise(96, seed)))[:72], "M"))
    assert project.forecast(24) == pytest.approx(clean[72:], rel=0.08)


@pytest.mark.parametrize(
    "values",
    [
        np.full(40, 7.0),
        np.zeros(40),
        3 + 2.0 * np.arange(40),
        50 - 2.0 * np.arange(40),
        np.resize([3.0, 9, 4, 1, 6], 45),
        np.resize([-3.0, 9, 0, 1], 48) + np.arange(48),
    ],
    ids=["constant", "zeros", "line", "line through zero", "cycle", "cycle on a line"],
)
def test_an_exact_pattern_is_continued_exactly(values):
    project, error = error_ahead(values, 6)
    assert error < 1e-6 and model_in_use(project).key == LINEAR


def test_a_period_is_found_without_dates_but_not_in_a_random_walk():
    assert periods(annsim.fit(table_of(sales()))) == [12]
    for seed in range(5):
        assert not periods(annsim.fit(table_of(100 + noise(80, seed).cumsum())))


@pytest.mark.parametrize("period", [96, 83.5])
def test_a_long_period_is_found_in_the_spectrum(period):
    table = table_of(100 + 20 * np.sin(np.arange(900) * 2 * np.pi / period) + 3 * noise(900))
    assert periods_of(table, np.arange(900)) == pytest.approx([period], abs=0.2)


def test_a_smooth_series_has_no_period():
    for seed in range(10):
        table = table_of(np.convolve(noise(1000, seed), np.hanning(20), "same"))
        assert not periods_of(table, np.arange(1000))


def test_two_whole_cycles_give_a_season_and_fewer_give_the_reason_why_not():
    project, error = error_ahead(sales(36), 12, "M")
    assert periods(project) == [12] and error < 10
    project = annsim.fit(table_of(sales(23), "M"))
    assert not periods(project)
    assert "two whole cycles: 24 rows" in " ".join(model_in_use(project).method)


def test_a_cycle_that_drifts_is_followed_by_its_levels():
    values = 50 + lfilter([1], [1, -1.6, 0.9], noise(300))
    steps = annsim.fit(table_of(values)).dataset.table.steps
    assert not {step.kind for step in steps} & {"season", "differences"}


@pytest.mark.parametrize("seed", range(3))
def test_hidden_neurons_get_no_credit_for_noise(seed):
    assert model_in_use(annsim.fit(table_of(100 + 5 * noise(500, seed)))).key == LINEAR


def test_the_network_that_lost_on_a_short_series_is_still_sound():
    values = 100 + (2 + noise(26)).cumsum()
    project = annsim.fit(table_of(values[:20]))
    network = project.with_model(BEST)
    assert model_in_use(project).key == LINEAR and len(network.network.layers) == 3
    assert np.abs(network.forecast(6) - values[20:]).max() < np.ptp(values[20:]) / 2


def test_daily_values_get_a_week_and_a_year():
    days = np.arange(1200)
    clean = 10 * np.sin(days * 2 * np.pi / 365.25) + 4 * (days % 7 > 4)
    errors = []
    for seed in range(3):  # since any one forecast carries on the noise of its last few days
        project = annsim.fit(table_of((clean + noise(1200, seed))[:-90], "D"))
        assert periods(project) == [7, 365.25]
        errors.append(np.abs(project.forecast(90) - clean[-90:]).mean())
    assert np.mean(errors) < 0.6


@pytest.mark.parametrize(
    ("values", "n_ahead"), [(logistic_map(400), 3), (mackey_glass(700), 30)], ids=["map", "delay"]
)
def test_chaos_gets_hidden_neurons(values, n_ahead):
    project, error = error_ahead(values, n_ahead)
    assert model_in_use(project).key == BEST
    assert error < 0.15 * values.std()


def test_the_small_network_is_smaller_and_a_linear_model_stays():
    project = annsim.fit(table_of(logistic_map(400)), small=True)
    table = project.model_table
    assert table.model(SMALL).n_weights < table.model(BEST).n_weights / 3
    assert model_in_use(annsim.fit(table_of(sales(), "M"), small=True)).key == LINEAR


def test_the_users_lags_are_the_only_inputs_and_the_users_steps_stay():
    project = annsim.fit(table_of(sales(), "M"), lags=3)
    assert [c.name for c in project.dataset.table.inputs] == ["y(k-1)", "y(k-2)", "y(k-3)"]
    project = annsim.fit(table_of(sales(), "M"), transform={"y": "log"})
    assert project.dataset.table.inputs[0].name.endswith("ln(y*)(k-1)")


def test_training_again_makes_the_same_weights():
    project = annsim.fit(table_of(sales(), "M"), seed=5)
    for model in project.model_table.models:
        again = train(untrained(project, project.model_table, model))
        assert again.weights == pytest.approx(model.weights, abs=1e-12)


def test_test_rows_have_no_part_in_the_fit():
    values = sales()
    changed = np.where(np.arange(96) < 80, values, 3 * values)
    first, second = (annsim.fit(table_of(v, "M"), split="80/0/20") for v in (values, changed))
    assert np.array_equal(first.weights, second.weights)


@pytest.mark.parametrize("offset", [0, -100], ids=["positive", "signed"])
def test_stacked_series_of_different_sizes_train_one_model(offset):
    sizes = np.array([[1], [30], [1000]])
    values = sizes * (np.array([sales(72, seed) for seed in range(3)]) + offset)
    shops = labels("shop", np.repeat(["a", "b", "c"], 66), "category", "group")
    table = table_of(values[:, :66].ravel(), "M", np.tile(np.arange(66), 3), [shops])
    found = annsim.fit(table).forecast(6).reshape(3, 6)
    assert np.abs((found - values[:, 66:]) / sizes).mean(axis=1).max() < 9


def test_several_targets_each_get_their_own_steps():
    other = Column(name="z", role="target", values=40 - np.arange(90.0))
    found = annsim.fit(table_of(sales()[:90], "M", more=[other])).forecast(6)
    assert found[:, 0] == pytest.approx(40 - np.arange(90.0, 96), abs=0.5)
    assert found[:, 1] == pytest.approx(sales()[90:], rel=0.05)


def test_gaps_do_not_shift_the_season():
    kept = np.setdiff1d(np.arange(84), [10, 33, 34, *range(50, 57)])
    project = annsim.fit(table_of(sales()[kept], "M", kept))
    assert project.forecast(12) == pytest.approx(sales()[84:], rel=0.06)


@pytest.mark.parametrize("effect", [0, -30])
def test_an_input_is_used_only_if_it_helps(effect):
    price = Column(name="price", values=5 + noise(96, 1) / 2)
    project = annsim.fit(table_of(sales() + effect * (price.values - 5), "M", more=[price]))
    assert bool(project.dataset.table.lags["price"]) == bool(effect)


def test_sparse_counts_are_forecast_near_their_mean():
    counts = np.random.default_rng(0).poisson(0.4, 120).astype(float)
    found = annsim.fit(table_of(counts, "M")).forecast(12)
    assert found.min() >= 0 and found.mean() == pytest.approx(0.4, abs=0.3)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 7, 13, 25])
def test_a_short_series_gets_a_sound_forecast(count):
    found = annsim.fit(table_of(50 + noise(count), "M")).forecast(3)
    assert np.abs(found - 50).max() < 5


def test_a_single_row_is_refused():
    with pytest.raises(InputError, match="rows"):
        annsim.fit(table_of(np.ones(1)))


def test_uneven_dates_are_taken_in_order():
    days = np.random.default_rng(0).integers(1, 40, 50).cumsum()
    found = annsim.fit(table_of(20 + noise(50), "D", days)).forecast(3)
    assert np.abs(found - 20).max() < 2


def test_a_network_of_the_users_gets_the_rivals_and_the_linear_model():
    project = annsim.fit(table_of(sales(), "M"), lags=3, hidden=2, epochs=5)
    keys = [model.key for model in with_baselines(project).model_table.models]
    assert keys == [MEAN, LAST_VALUE, LAST_SEASON, LINEAR]


def steady_sales(count=84):
    return 1000 + 5 * np.arange(count) + 150 * np.sin(np.arange(count) * np.pi / 6)


@pytest.mark.parametrize("month", [48, 60, 66])
def test_a_shift_in_level_is_not_taken_for_a_season(month):
    truth = steady_sales() * np.where(np.arange(84) >= month, 1.4, 1)
    project = annsim.fit(table_of(truth[:72] + 20 * noise(72), "M"))
    assert project.forecast(12) == pytest.approx(truth[72:], rel=0.05)


def test_a_spike_does_not_come_back_a_year_later():
    values = steady_sales(72) + 20 * noise(72)
    values[62] *= 10
    ratios = annsim.fit(table_of(values, "M")).forecast(12) / steady_sales()[72:]
    assert ratios[2] == pytest.approx((ratios[1] + ratios[3]) / 2, abs=0.05)


@pytest.mark.parametrize("words", [(0, 1), ("no", "yes")])
def test_promotions_are_not_taken_for_a_season(words):
    is_on = np.random.default_rng(1).random(84) < 0.2
    truth = steady_sales() + 300 * is_on
    rows = {
        "month": (np.datetime64("2001-01") + np.arange(84)).astype("M8[D]").astype(str),
        "promotion": np.where(is_on, words[1], words[0]),
        "sales": np.append(truth[:72] + 20 * noise(72), np.full(12, np.nan)),
    }
    errors = annsim.fit(rows, lags="auto").forecast(12) - truth[72:]
    assert np.sqrt(np.mean(errors**2)) < 20  # the noise on one value


def test_a_short_series_borrows_the_season_of_the_others():
    steps = np.r_[0:72, 0:50, 64:72]
    sizes = np.repeat([1, 0.1, 5], [72, 50, 8])
    rows = {
        "shop": np.repeat(list("ABC"), [72, 50, 8]),
        "month": (np.datetime64("2001-01") + steps).astype("M8[D]").astype(str),
        "sales": sizes * (steady_sales()[steps] + 10 * noise(130)),
    }
    project = annsim.fit(rows)
    assert project.forecast(12)[-12:] == pytest.approx(5 * steady_sales()[72:], rel=0.06)
    assert any(each.endswith("others': C.") for each in model_in_use(project).method)
