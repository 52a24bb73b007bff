from itertools import product

import numpy as np
import pytest

from annsim.data.checks.find import find_checks
from annsim.data.steps.apply import derivation, with_step
from annsim.studies.fitting.set_up import set_up
from tests.data.checks.tables import assert_every_remedy_cures, checks_of, measurements, table_of


def inputs(n_rows=80, n_others=4):
    random = np.random.default_rng(5)
    names = ["a", "b", "c", *(f"other{place}" for place in range(n_others))]
    return {name: random.uniform(10, 60, n_rows).round(1) for name in names}


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        (lambda a, b, c: a / 22.5, "a"),
        (lambda a, b, c: np.log(a), "a"),
        (lambda a, b, c: -np.tanh((a - 30) / 20), "a"),
        (lambda a, b, c: (a + b) / 2, "ab"),
        (lambda a, b, c: a + b - c, "abc"),
        (lambda a, b, c: a * b * c, "abc"),
        (lambda a, b, c: 1000 * a / b**2, "ab"),
        (lambda a, b, c: 100 * (a - b) / a, "ab"),
        (lambda a, b, c: a * b - 10 * c, "abc"),
    ],
)
@pytest.mark.parametrize("decimals", [2, 12])
def test_the_fewest_columns_of_a_formula_are_named(formula, names, decimals):
    cells = inputs()
    table = table_of(**cells, y=formula(cells["a"], cells["b"], cells["c"]).round(decimals))
    (check,) = find_checks(table)
    assert (check.kind, check.columns) == ("leak", tuple(names))
    assert_every_remedy_cures(table, check)


def test_a_leak_is_seen_through_gaps_and_slips():
    cells = inputs(200)
    total = cells["a"] + cells["b"]
    total[[3, 50]] += [9, -18]
    cells["a"][10:30] = cells["other0"][20:] = np.nan
    (check,) = checks_of(table_of(**cells, total=total), "leak")
    assert check.columns == ("a", "b")


def test_a_total_of_many_answers_names_them_all():
    random = np.random.default_rng(6)
    answers = {f"q{place}": random.integers(1, 6, 150) for place in range(20)}
    table = table_of(**inputs(150), **answers, score=sum(answers.values()))
    assert checks_of(table, "leak")[0].columns == tuple(answers)


def test_more_columns_than_rows_are_no_leak_and_do_not_hide_one():
    cells = inputs(40, 1000)
    noise = np.random.default_rng(7).normal(size=40)
    assert checks_of(table_of(**cells, y=noise), "leak") == []
    (check,) = checks_of(table_of(**cells, y=cells["a"] + cells["b"]), "leak")
    assert check.columns == ("a", "b")


def test_a_category_that_renames_the_class_is_a_leak():
    kinds = np.random.default_rng(8).integers(0, 3, 80)
    codes, names = np.array(["z", "x", "y"])[kinds], np.array(["oak", "elm", "ash"])[kinds]
    table = table_of(**inputs(), code=codes, tree=names)
    (check,) = find_checks(table)
    assert check.columns == ("code",)
    assert_every_remedy_cures(table, check)


def test_a_class_that_is_cut_from_a_number_is_a_leak_either_way_round():
    cells = inputs()
    mark = cells.pop("a")
    grade = np.array(["C", "B", "A"])[np.digitize(mark, [25, 45])]
    assert checks_of(table_of(**cells, mark=mark, grade=grade), "leak")[0].columns == ("mark",)
    assert checks_of(table_of(**cells, grade=grade, mark=mark), "leak")[0].columns == ("grade",)


def test_classes_that_merely_lie_far_apart_are_no_leak():
    cells, kinds = inputs(), np.arange(80) % 2
    cells["a"] += 100 * kinds
    assert find_checks(table_of(**cells, size=np.array(["small", "large"])[kinds])) == []


def test_an_input_that_is_derived_from_the_target_is_a_leak_however_loose():
    table = table_of(**measurements())
    table = with_step(table, derivation(table, "wave", "sin(wear * depth)"))
    table = with_step(table, derivation(table, "twice", "2 * wave")).with_roles(ignore=["wave"])
    (check,) = find_checks(table)
    assert (check.kind, check.columns) == ("leak", ("twice",))
    assert_every_remedy_cures(table, check)


def test_a_function_of_all_the_inputs_is_there_to_be_learned():
    a, b, *_others = inputs().values()
    assert find_checks(table_of(a=a, y=2 * a + 1)) == []
    assert find_checks(table_of(a=a, b=b, y=a * b)) == []


def test_a_truth_table_that_needs_only_some_inputs_is_no_leak():
    bits = dict(zip("abcde", np.array(list(product([0, 1], repeat=5))).T, strict=True))
    assert find_checks(table_of(**bits, y=bits["a"] * bits["b"])) == []


def test_the_past_of_a_sequence_is_no_leak():
    level = 50 + np.sin(np.arange(80) / 5)
    table = table_of(**inputs(), copy=2 * level, level=level)
    assert find_checks(table.but(lags={"level": (1, 2), "copy": (1,)})) == []
    assert checks_of(table.but(lags={"level": (1, 2)}), "leak")[0].columns == ("copy",)


@pytest.mark.parametrize(("n_differing", "n_leaks"), [(2, 1), (30, 0)])
def test_a_copy_of_a_class_may_have_a_slip_but_a_good_sign_of_it_is_no_leak(n_differing, n_leaks):
    failed = np.arange(300) % 2
    sign = np.array(["green", "red"])[failed ^ (np.arange(300) < n_differing)]
    table = table_of(**inputs(300), lamp=sign, state=np.array(["sound", "failed"])[failed])
    assert len(checks_of(table, "leak")) == n_leaks


def test_the_first_fix_of_a_formula_keeps_its_settings():
    random = np.random.default_rng(2)
    initial, dose = random.choice([50, 100, 150, 200], 80), random.choice([0.5, 1, 2], 80)
    final = (initial * random.uniform(0.2, 0.8, 80)).round(2)
    uptake = ((initial - final) / dose).round(2)
    table = table_of(initial=initial, dose=dose, ph=inputs()["a"], final=final, uptake=uptake)
    (check,) = checks_of(table, "leak")
    assert [list(each.roles) for each in check.remedies] == [["final"], ["initial"], ["dose"]]


def test_a_column_that_is_derived_from_the_target_starts_as_ignored_and_a_check_says_so():
    def roles(**choices):
        table = set_up(measurements(), derive=["rate=wear/speed", "mix=speed/feed"], **choices)
        return table.column("rate").role, table.column("mix").role

    assert roles() == ("ignored", "input")
    assert roles(inputs="rate") == roles(target="depth") == ("input", "input")
    (check,) = find_checks(set_up(measurements(), derive="rate=wear/speed"))
    assert check.is_handled and "derived from the target wear" in check.sentence
