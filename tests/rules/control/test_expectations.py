"""The presets' costs on a few seeds. `./dev bench controllers` has all 20, and random plants."""

import pytest

from annsim.bench.presets import PRESETS
from tests.rules.control.expectations import EXPECTED, is_as_expected, median_ratio, results_on


@pytest.mark.parametrize("preset", PRESETS)
def test_each_controller_costs_about_what_is_expected(preset):
    entrants = [name for name, median in EXPECTED[preset].items() if median]
    quick = [name for name in entrants if name != "predictive"]
    runs = [results_on(PRESETS[preset].bench, quick, seed) for seed in (2, 3)]
    runs.append(results_on(PRESETS[preset].bench, entrants, 1))
    medians = {name: median_ratio(run[name] for run in runs if name in run) for name in entrants}
    assert not {name: m for name, m in medians.items() if not is_as_expected(preset, name, m)}
