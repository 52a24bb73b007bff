import numpy as np
import pytest
from scipy.signal import lfilter

import annsim
from annsim.data.adapting import as_set_up
from annsim.data.checks.find import find_checks
from annsim.data.checks.remedies import table_with_remedy
from annsim.data.steps.apply import without_step
from annsim.errors import InputError
from annsim.project.edits.table import with_edited_table
from annsim.project.templates.registry import template_for
from annsim.studies.fitting.automatic import automatic_fit
from annsim.studies.fitting.fit import build
from annsim.studies.fitting.set_up import set_up

MONTHS = [f"{2010 + k // 12}-{k % 12 + 1:02}" for k in range(60)]
SALES = (100 + np.arange(60) + 10 * np.sin(np.arange(60) * np.pi / 6)).round(1)
MONTHLY = {"month": MONTHS, "sales": SALES}


@pytest.mark.parametrize(
    "clock",
    [{}, {"month": MONTHS}, {"year": range(1950, 2010)}, {"t": range(60)}, {"id": range(1, 61)}],
)
def test_values_with_nothing_but_a_clock_are_a_series(clock):
    table = set_up({**clock, "sales": SALES})
    assert table.lags == {} and not table.inputs
    assert [column.name for column in table.targets] == ["sales"]


def test_a_series_of_small_whole_numbers_is_a_quantity():
    table = set_up({"year": range(1950, 2010), "storms": np.arange(60) % 3})
    assert table.is_sequence and not table.targets[0].is_text


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ({"x": range(60), "y": SALES}, {}),
        ({"t": np.arange(60) / 7, "y": SALES}, {}),
        ({"day": range(10), "height": SALES[:10]}, {}),
        ({"year": range(1950, 2010), "y": SALES}, {"inputs": "year"}),
        ({"year": range(1950, 2010), "y": SALES}, {"lags": "none"}),
    ],
)
def test_a_curve_stays_a_curve(data, options):
    table = set_up(data, **options)
    assert not table.is_sequence and len(table.inputs) == 1


def test_the_guess_is_said_and_can_be_taken_back():
    table = set_up({"year": range(1950, 2010), "y": SALES})
    (guess,) = [check for check in find_checks(table) if check.kind == "series"]
    curve = table_with_remedy(table, guess.remedies[0])
    assert not curve.is_sequence and [column.name for column in curve.inputs] == ["year"]
    assert not find_checks(curve)


def test_a_named_size_gets_a_season_of_lags_which_the_automatic_fit_takes_back():
    data = build(MONTHLY, hidden=5).dataset
    assert data.table.lags == {"sales": tuple(range(1, 13))}
    assert as_set_up(data).table.lags == {}


def test_clustering_takes_a_lone_column_as_its_input():
    named = build({"sales": SALES}, rule="learnsom").dataset
    applied = template_for("learnsom").apply(build({"sales": SALES})).dataset
    for data in (named, applied):
        assert not data.is_sequence and [c.name for c in data.table.inputs] == ["sales"]


def test_the_season_the_differences_and_the_horizon_are_keywords():
    table = set_up(MONTHLY, season="x12", differences=True, horizon=5, lags=2)
    assert [column.name for column in table.inputs] == ["Δsales*(k-1)", "Δsales*(k-2)"]
    assert table.horizon == 5 and table.steps[0].is_multiplicative


@pytest.mark.parametrize("options", [{"season": "yes"}, {"season": 1}, {"horizon": 0}])
def test_a_bad_season_or_horizon_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        set_up(MONTHLY, **options)


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"season": "none"}, "season"),
        ({"transform": "none"}, "transformation"),
        ({"differences": False}, "differences"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_step_that_is_declined_or_taken_off_is_not_added_by_the_fit(options, kind):
    def kinds(project):
        return [step.kind for step in project.dataset.table.steps]

    noise = np.random.default_rng(0).normal(size=48)
    growing = {"month": MONTHS[:48], "sales": (SALES[:48] + noise) * 1.01 ** np.arange(48)}
    fitted = annsim.fit(growing)
    assert kind not in kinds(annsim.fit(growing, **options))
    taken_off = without_step(fitted.dataset.table, kinds(fitted).index(kind))
    assert kind not in kinds(automatic_fit(with_edited_table(fitted, taken_off)))


def delayed_plant(n_rows=300):
    random = np.random.default_rng(0)
    u = random.uniform(-1, 1, n_rows)
    y = lfilter([0, 0, 0, 0, 0, 0, 0, 1], [1, -0.6], u) + random.normal(0, 0.02, n_rows)
    return {"u": u, "y": y}


def noticed(data):
    return [check for check in find_checks(set_up(data)) if check.kind == "time_steps"]


def test_a_log_with_no_time_column_is_noticed_and_one_click_makes_it_a_sequence():
    (check,) = noticed(delayed_plant())
    assert "y follows the earlier values of u" in check.sentence
    assert table_with_remedy(set_up(delayed_plant()), check.remedies[0]).lags == {}


@pytest.mark.parametrize("name", ["hair-dryer", "gas-furnace"])
def test_real_logs_are_noticed(shared_data, name):
    assert noticed(shared_data / "timeseries" / f"{name}.csv")


@pytest.mark.parametrize("sorted_by", ["nothing", "a", "y"])
def test_an_ordinary_table_is_no_log_however_it_is_sorted(sorted_by):
    a, b, noise, nothing = np.random.default_rng(0).normal(size=(4, 300))
    columns = {"a": a, "b": b, "y": np.sin(3 * a) + b + noise}
    order = np.argsort(columns.get(sorted_by, nothing))
    assert not noticed({name: values[order] for name, values in columns.items()})


@pytest.mark.parametrize("choice", [{"hidden": 3}, {"template": "lagged_rbf"}])
def test_open_lags_find_the_delay_for_a_network_that_the_user_names(choice):
    data = build(delayed_plant(), lags="auto", **choice).dataset
    assert min(data.table.lags["u"]) == 7 and as_set_up(data).table.lags == {}
