"""A forecast's 90% band, against processes whose true band is known."""

from functools import cache

import numpy as np
import pytest

import annsim
from annsim.project.prediction.forecast import forecast

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
Z = 1.645  # a standard normal number is within this of 0 nine times in ten


def half_widths(project, steps):
    found = project.forecast_columns(steps)
    return (found["y_high"] - found["y_low"]) / 2


@cache
def walk():
    steps = np.random.default_rng(0).normal(0, 2, 1500)
    return annsim.fit({"y": steps.cumsum()})


def test_the_band_of_a_random_walk_grows_with_the_root_of_the_steps():
    assert half_widths(walk(), 16) == pytest.approx(Z * 2 * np.sqrt(np.arange(1, 17)), rel=0.15)


def test_the_band_of_noise_around_a_level_does_not_grow():
    project = annsim.fit({"y": np.random.default_rng(0).normal(0, 2, 1500)})
    widths = half_widths(project, 24)
    assert widths[12:].mean() == pytest.approx(
        widths[:12].mean(), rel=0.1
    )  # a walk's is 1.75 times
    assert widths.min() > 0.95 * Z * 2  # no forecast can err less than the noise


def test_the_bands_of_short_series_hold_about_nine_in_ten_later_values():
    random, inside = np.random.default_rng(0), []
    for _series in range(40):
        values = 100 + random.normal(0.5, 2, 36).cumsum() + random.normal(0, 1, 36)
        found = annsim.fit({"y": values[:30]}).forecast_columns(6)
        inside.append((found["y_low"] <= values[30:]) & (values[30:] <= found["y_high"]))
    assert 0.85 <= np.mean(inside) <= 0.99


def test_a_model_that_is_saved_without_its_data_keeps_its_band(tmp_path):
    walk().save(tmp_path / "walk.annsim", model_only=True)
    rows = {"y": walk().data.table.column("y").values[-50:]}
    kept = annsim.load(tmp_path / "walk.annsim").forecast_columns(9, rows)
    for name, values in walk().forecast_columns(9).items():
        assert kept[name] == pytest.approx(values)


def test_each_of_several_series_has_a_band_of_its_own_size():
    noise = np.random.default_rng(0).normal(0, [[1], [10]], (2, 300))
    data = {"shop": ["calm"] * 300 + ["wild"] * 300, "y": noise.cumsum(axis=1).ravel()}
    project = annsim.fit(data, "y", group="shop", lags="auto")
    assert half_widths(project, 1) == pytest.approx([Z, 10 * Z], rel=0.25)


def days(count):
    return (np.datetime64("2024-01-01") + np.arange(count)).astype(str)


def busy_over_quiet(quiet, busy):
    """How many times as wide the band of Poisson counts is on two busy days as on five others."""
    random, widths = np.random.default_rng(0), np.zeros(7)
    for _ in range(4):
        counts = random.poisson(([quiet] * 5 + [busy] * 2) * 30)
        found = annsim.fit({"date": days(210), "n": counts}).forecast_columns(7)
        widths += found["n_high"] - found["n_predicted"]
    return widths[5:].mean() / widths[:5].mean()


def test_the_band_of_counts_grows_with_the_root_of_the_days_mean():
    assert busy_over_quiet(2, 30) == pytest.approx(np.sqrt(15), rel=0.3)


def test_with_a_season_that_multiplies_it_is_nearer_to_that_root_than_to_the_mean():
    assert np.log10(busy_over_quiet(10, 100)) == pytest.approx(0.5, abs=0.25)


def test_a_series_has_a_band_only_as_far_as_its_input_is_planned():
    price, noise = np.random.default_rng(0).normal(size=(2, 63))
    sales = np.append((50 - 5 * price + noise / 10)[:60], [np.nan] * 3)
    found = forecast(annsim.fit({"date": days(63), "price": price, "sales": sales}, lags="auto"), 5)
    assert np.isfinite(found.as_array()).all()
    assert np.isfinite(found.parts[0].low[:, 0]).tolist() == [True] * 3 + [False] * 2
    assert any("no band from step 4" in note for note in found.notes)
