import numpy as np

from annsim.data.checks.find import find_checks
from annsim.data.checks.remedies import table_with_remedy
from tests.data.checks.tables import assert_every_remedy_cures, checks_of, measurements, table_of


def classes(**counts):
    labels = np.random.default_rng(0).permutation(np.repeat(list(counts), list(counts.values())))
    return table_of(**measurements(labels.size), state=labels)


def test_a_rare_class_is_named_with_its_rows():
    table = classes(sound=100, worn=90, cracked=6)
    (check,) = find_checks(table)
    assert check.kind == "rare_class"
    assert [table.column("state").text_at(row) for row in check.rows] == ["cracked"] * 6
    assert_every_remedy_cures(table, check)


def test_a_rare_class_that_is_a_slip_can_be_respelled():
    table = classes(sound=30, cracked=30, craked=1)
    (check,) = find_checks(table)
    assert check.remedies[0].label == "Change to cracked"
    assert_every_remedy_cures(table, check)


def test_one_of_only_two_classes_is_never_offered_for_exclusion():
    (check,) = find_checks(classes(sound=190, cracked=10))
    assert (check.kind, check.remedies) == ("rare_class", ())


def test_uneven_classes_are_not_rare():
    assert find_checks(classes(sound=80, cracked=20)) == []
    assert find_checks(classes(sound=1500, cracked=120)) == []


def test_an_input_of_very_many_names_can_be_ignored():
    towns = np.char.add("town ", (np.arange(300) % 80).astype(str))
    table = table_of(town=towns, **measurements(300))
    (check,) = find_checks(table)
    assert (check.kind, check.columns) == ("many_names", ("town",))
    assert find_checks(table_with_remedy(table, check.remedies[0])) == []


def test_a_target_of_very_many_names_is_not_also_called_rare():
    table = classes(sound=30, **{f"fault {number}": 1 for number in range(40)})
    assert [check.kind for check in find_checks(table)] == ["many_names"]


def test_a_few_dozen_names_with_many_rows_each_are_fine():
    towns = np.char.add("town ", (np.arange(600) % 30).astype(str))
    assert checks_of(table_of(town=towns, **measurements(600)), "many_names") == []
