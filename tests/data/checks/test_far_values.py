import numpy as np
import pytest

from annsim.data.checks.find import find_checks
from annsim.data.checks.remedies import table_with_remedy
from annsim.data.steps.apply import derivation, with_step
from annsim.data.steps.kinds import MissingCode, Transformation
from tests.data.checks.tables import assert_every_remedy_cures, checks_of, measurements, table_of


@pytest.mark.parametrize("name", ["depth", "wear"])
@pytest.mark.parametrize("factor", [0.1, 10, 1000])
def test_a_slipped_decimal_point_is_named_and_put_back(name, factor):
    cells = measurements()
    row = int(np.argsort(cells[name])[30])
    right = cells[name][row]
    cells[name][row] = round(right * factor, 6)
    table = table_of(**cells)
    (check,) = find_checks(table)
    assert (check.kind, check.columns, check.rows) == ("far_value", (name,), (row,))
    assert f"row {row + 1}" in check.sentence
    assert table_with_remedy(table, check.remedies[0]).column(name).values[row] == right
    assert_every_remedy_cures(table, check)


def test_no_value_is_offered_where_two_would_fit():
    cells = measurements()
    cells["depth"] = np.linspace(0.1, 20, 60)
    cells["depth"][7] = 1500
    (check,) = find_checks(table_of(**cells))
    assert [remedy.label for remedy in check.remedies] == ["Exclude row", "Take as missing"]


def test_the_repeats_of_a_run_say_what_a_far_input_was():
    cells = {name: np.repeat(each, 3) for name, each in measurements(20).items()}
    right, cells["depth"][21] = cells["depth"][21], 777.7
    (check,) = checks_of(table_of(**cells), "far_value")
    assert check.remedies[0].steps[0].cells == (right,)


def test_a_target_that_is_far_only_from_its_repeats_is_named():
    random = np.random.default_rng(1)
    cells = {name: np.repeat(each, 3) for name, each in measurements(20).items()}
    cells["wear"] = (np.repeat(np.linspace(10, 90, 20), 3) + random.normal(0, 0.5, 60)).round(1)
    cells["wear"][10] = 72  # for about 22
    (check,) = checks_of(table_of(**cells), "far_value")
    assert check.rows == (10,)
    assert "its repeats" in check.sentence


def test_a_target_that_is_far_only_given_its_inputs_is_named():
    random = np.random.default_rng(2)
    load, span = random.uniform(0, 10, (2, 80)).round(2)
    load[5], span[5] = 7, 7
    sag = (5 * load + 4 * span + random.normal(0, 1, 80)).round(1)
    sag[5] = 6.3
    table = table_of(load=load, span=span, sag=sag)
    (check,) = find_checks(table)
    assert (check.rows, check.remedies[0].label) == ((5,), "Change to 63")
    assert_every_remedy_cures(table, check)


@pytest.mark.parametrize("code", [-999, -9999, 9999, 999.9, -1, -200])
@pytest.mark.parametrize("count", [4, 15])
def test_a_code_is_found_in_all_its_columns_at_once(code, count):
    cells = measurements()
    cells["depth"][:count] = cells["feed"][-count:] = code
    table = table_of(**cells)
    (check,) = find_checks(table)
    assert len(check.rows) == 2 * count
    assert check.remedies[0].steps == tuple(
        MissingCode(column=name, code=code) for name in ("feed", "depth")
    )
    assert_every_remedy_cures(table, check)


@pytest.mark.parametrize(
    "values",
    [
        [-1, 0, 1, 2, 3] * 12,  # a scale
        [-1, 1] * 30,
        np.linspace(-1, 1, 60),
        np.arange(40, 100),  # ends at 99
        [90, 95, 99, 99.9] * 15,
        [0] * 57 + [1, 1, 40],
        [3, 7, 14, 28, 90, 365] * 10,
        np.logspace(-6, 3, 60),
    ],
)
def test_ordinary_columns_have_no_far_value(values):
    assert find_checks(table_of(**measurements() | {"depth": values})) == []


@pytest.mark.parametrize("n_rows", [30, 300])
def test_skewed_and_heavy_tailed_columns_seldom_raise_an_alarm(n_rows):
    random, shape = np.random.default_rng(3), (100, n_rows)
    columns = [
        *random.normal(50, 10, shape),
        *random.exponential(1, shape),
        *random.lognormal(0, 1, shape),
        *random.lognormal(0, 2, shape),
        *random.poisson(1, shape),
    ]
    alarms = sum(len(checks_of(table_of(y=column), "far_value")) for column in columns)
    assert alarms <= len(columns) / 100


def test_a_value_that_a_log_brings_in_is_no_longer_far():
    cells = measurements()
    cells["depth"] = np.linspace(1, 100, 60)
    cells["depth"][0] = 900
    table = table_of(**cells)
    assert checks_of(table, "far_value")
    assert find_checks(with_step(table, Transformation(column="depth"))) == []


def test_a_slip_behind_a_derived_input_is_named_once_where_it_can_be_fixed():
    cells = measurements()
    cells["depth"][3] *= 100
    table = table_of(**cells)
    table = with_step(table, derivation(table, "area", "depth * speed"))
    (check,) = find_checks(table.with_roles(ignore=["depth"]))
    assert check.columns == ("depth",)


def test_far_values_in_very_many_columns_make_a_few_checks_that_name_them_all():
    random = np.random.default_rng(4)
    cells = {f"x{place}": random.uniform(20, 80, 200) for place in range(30)}
    for row, column in enumerate(cells.values()):
        column[row] *= 100
    checks = find_checks(table_of(**cells))
    assert len(checks) == 5
    assert sorted(row for check in checks for row in check.rows) == list(range(30))


def test_no_value_is_offered_that_has_more_decimals_than_its_column():
    cells = measurements()
    cells["depth"][7] = 456.7
    (check,) = find_checks(table_of(**cells))
    assert check.remedies[0].label == "Exclude row"


def test_a_wild_value_is_found_among_only_six():
    (check,) = find_checks(table_of(load=[1, 2, 3, 4, 5, 600], sag=[1.2, 3, 2, 5, 4, 6]))
    assert check.rows == (5,)


def test_many_slips_in_a_long_column_do_not_hide_one_another():
    cells = measurements(5000)
    cells["depth"][::50] *= 1000
    (check,) = find_checks(table_of(**cells))
    assert check.rows == tuple(range(0, 5000, 50))
