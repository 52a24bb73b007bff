import numpy as np
import pytest

import annsim
from annsim.data.groups import run_numbers
from annsim.data.readers.read import as_table


def scans(n_specimens=50, times=3, n_inputs=5):
    """Some scans of each specimen, whose target has nothing to do with them."""
    random = np.random.default_rng(0)
    exact = random.uniform(10, 50, (n_inputs + 1, n_specimens)).repeat(times, axis=1)
    *inputs, y = exact + random.normal(0, 0.2, exact.shape)
    return {f"x{i}": values for i, values in enumerate(inputs)} | {"y": y}


@pytest.mark.parametrize(("times", "n_inputs"), [(2, 3), (3, 5), (10, 200)])
def test_the_scans_of_a_specimen_are_one_run(times, n_inputs):
    runs = run_numbers(as_table(scans(50, times, n_inputs))).reshape(-1, times)
    assert np.unique(runs).size == 50 and not np.ptp(runs, axis=1).any()


def test_no_scan_is_scored_by_a_model_that_has_seen_its_specimen():
    with pytest.warns(annsim.CheckWarning, match="50 different sets of inputs"):
        kept, parted = (
            annsim.metrics(annsim.fit(scans(), rule="grnn", separate_repeats=each))["y"]["test"]
            for each in (False, True)
        )
    assert kept["r2"] < 0.1 and parted["r2"] > 0.5


def test_a_sweep_a_grid_skewed_counts_and_tight_classes_are_no_repeats():
    t, (a, b) = np.linspace(0, 6, 200), np.mgrid[0:3:0.1, 0:3:0.1].reshape(2, -1)
    skewed = np.random.default_rng(0).lognormal(0, 3, (3, 200))
    for cells in (
        {"a": np.sin(t), "b": np.cos(t), "y": t * t},
        {"a": a, "b": b, "y": a * b},
        dict(zip("aby", skewed, strict=True)),
        scans(12, 10) | {"y": np.repeat(list("ABCDEFGHIJKL"), 10)},
    ):
        assert np.unique(run_numbers(as_table(cells))).size == cells["y"].size
