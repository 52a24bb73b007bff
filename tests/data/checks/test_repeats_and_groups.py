import numpy as np
import pytest

from annsim.data.checks.find import find_checks
from annsim.data.checks.grouping import likely_group_columns
from annsim.data.checks.remedies import table_with_remedy, with_remedy
from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table
from annsim.data.steps.apply import with_step
from annsim.data.steps.kinds import ExcludedRows
from tests.data.checks.tables import assert_every_remedy_cures, checks_of, measurements, table_of


def triplicates():
    cells = {name: np.repeat(each, 3) for name, each in measurements(24).items()}
    return cells | {"wear": cells["wear"] + np.random.default_rng(0).normal(0, 1, 72)}


def with_split_column(table, name):
    return table.with_columns([table.column(name).with_role("split")])


def test_repeats_are_said_to_be_kept_together_and_can_be_separated_and_joined_again():
    data = Dataset.prepare(table_of(**triplicates()))
    (kept,) = find_checks(data.table, data.split)
    assert (kept.title, kept.is_handled) == ("24 runs, each repeated 3 times", True)
    separated = with_remedy(data, kept.remedies[0])
    assert np.unique(separated.groups).size == 72
    (warning,) = find_checks(separated.table, separated.split)
    assert not warning.is_handled
    assert with_remedy(separated, warning.remedies[0]) == data


def test_excluded_rows_are_not_counted_as_repeats():
    table = with_step(table_of(**triplicates()), ExcludedRows(rows=(0, 1, 2, 3)))
    assert find_checks(table)[0].title == "23 runs in 68 rows"


def test_a_stray_duplicate_or_two_needs_no_check():
    cells = {name: np.append(each, each[:2]) for name, each in measurements(12).items()}
    assert find_checks(table_of(**cells)) == []


def test_the_repeats_of_a_few_settings_are_said_to_be_separate():
    (check,) = find_checks(table_of(dose=[1, 2, 3] * 20, wear=measurements()["wear"]))
    assert check.is_handled
    assert "taken as separate" in check.sentence


def test_a_column_that_numbers_the_runs_shares_their_check():
    table = table_of(run=np.repeat(np.arange(24), 3), **triplicates()).with_roles(groups=["run"])
    (check,) = find_checks(table)
    assert check.kind == "repeats"
    assert np.unique(with_remedy(Dataset.prepare(table), check.remedies[0]).groups).size == 72


def test_own_test_rows_that_repeat_training_rows_are_named():
    cells = {name: np.append(each, each[:5]) for name, each in measurements().items()}
    table = with_split_column(table_of(part=["train"] * 50 + ["test"] * 15, **cells), "part")
    (check,) = find_checks(table)
    assert (check.kind, check.rows) == ("repeats", tuple(range(60, 65)))
    assert_every_remedy_cures(table, check)


def test_own_test_rows_that_share_groups_with_training_rows_are_named():
    table = table_of(cow=np.arange(60) // 5, part=["train"] * 48 + ["test"] * 12, **measurements())
    table = with_split_column(table.with_roles(groups=["cow"]), "part")
    (check,) = checks_of(table, "repeats")
    assert (check.rows, "share groups" in check.sentence) == ((48, 49), True)


IDS = np.arange(60) // 5


@pytest.mark.parametrize("name", ["subject", "PatientID", "Batch No.", "批次", "试件编号", "rat"])
@pytest.mark.parametrize("ids", [IDS + 1, 4000 + 17 * IDS, np.char.add("K", IDS.astype(str))])
def test_a_name_and_a_few_rows_to_each_level_make_a_group(name, ids):
    assert likely_group_columns(table_of(**{name: ids}, **measurements())) == [name]


def test_codes_that_another_column_describes_make_a_group_whatever_their_name():
    ids = np.random.default_rng(0).permutation(IDS)
    table = table_of(Tier=np.char.add("T", ids.astype(str)), mass=ids**2 % 17, **measurements())
    assert likely_group_columns(table) == ["Tier"]


@pytest.mark.parametrize(
    "cells",
    [
        {"animal": ["cat", "dog", "hen"] * 20},
        {"subject": np.arange(60)},
        {"batch size": 2 ** (IDS % 6)},
        {"acid": IDS},
        {"NO": IDS},
        {"year": 1990 + IDS, "rate": IDS**2 % 17},
        {"run": IDS / 4},
    ],
)
def test_settings_and_row_numbers_are_no_groups(cells):
    table = table_of(**cells, **measurements())
    assert likely_group_columns(table) == checks_of(table, "group") == []


def test_weaker_evidence_only_offers_the_role():
    table = table_of(plot=IDS, **measurements())
    assert likely_group_columns(table) == []
    (offer,) = find_checks(table)
    assert (offer.kind, offer.is_handled) == ("group", False)
    grouped = table_with_remedy(table, offer.remedies[0])
    (handled,) = find_checks(grouped)
    assert (handled.title, handled.is_handled) == ("12 groups, by plot", True)
    assert table_with_remedy(grouped, handled.remedies[0]) == table


def test_groups_that_cross_are_not_both_taken_since_they_would_join_into_one():
    table = table_of(subject=IDS // 2, sample=np.arange(60) % 10, **measurements())
    assert likely_group_columns(table) == ["subject"]
    assert [check.is_handled for check in find_checks(table.with_roles(groups=["subject"]))] == [
        True
    ]


def test_the_only_input_is_never_taken_for_a_group():
    assert likely_group_columns(table_of(batch=IDS, wear=measurements()["wear"])) == []


def test_too_few_groups_to_split_are_named():
    table = table_of(oven=IDS % 2, **measurements()).with_roles(groups=["oven"])
    (check,) = find_checks(table)
    assert (check.title, check.is_handled) == ("Too few groups in oven", False)
    assert_every_remedy_cures(table, check)


def test_an_evident_group_is_no_input_unless_the_user_names_it_as_one():
    table = as_table({"Rat": IDS + 101, **measurements()})
    (check,) = find_checks(table)
    assert (table.column("Rat").role, check.kind, check.is_handled) == ("group", "group", True)
    data = Dataset.prepare(table)
    assert all(np.ptp(data.subsets[rat == IDS]) == 0 for rat in range(12))
    assert table.with_roles(inputs=["Rat"]).column("Rat").role == "input"


def test_names_that_are_too_many_for_an_input_are_a_group_where_some_repeat():
    patients = np.char.add("P", (np.arange(60) % 50).astype(str))
    table = as_table({"patient": patients, **measurements()})
    assert table.column("patient").role == "group"
    assert [check.kind for check in find_checks(table)] == ["group"]


@pytest.mark.parametrize("name", ["Rep", "replicate_no", "平行样", "run"])
def test_a_column_that_numbers_the_repeats_is_ignored_so_that_they_stay_together(name):
    table = as_table({name: [1, 2, 3] * 24, **triplicates()})
    assert np.unique(Dataset.prepare(table).groups).size == 24
    guess, _kept_together = find_checks(table)
    as_input = table_with_remedy(table, guess.remedies[0])
    (warning,) = find_checks(as_input)
    assert (warning.kind, warning.is_handled) == ("repeats", False)
    assert table_with_remedy(as_input, warning.remedies[0]) == table


def test_a_count_called_repeats_stays_an_input_where_no_rows_repeat():
    table = as_table({"repeat": [1, 2, 3] * 20, **measurements()})
    assert (table.column("repeat").role, find_checks(table)) == ("input", [])


def test_the_name_of_each_of_some_stacked_series_is_offered_as_a_group():
    days = [f"2024-03-{day:02}" for day in range(1, 13)] * 5
    rivers = np.repeat(["Elbe", "Oder", "Main", "Saar", "Ruhr"], 12)
    table = as_table({"river": rivers, "date": days, "level": measurements()["wear"]})
    assert [check.columns for check in checks_of(table, "group")] == [("river",)]
