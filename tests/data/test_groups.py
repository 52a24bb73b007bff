"""Repeats and groups are never on both sides of a split or a fold."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import annsim
from annsim.data.dataset import Dataset
from annsim.data.folds import fold, held_out_rows
from annsim.data.groups import run_numbers
from annsim.data.readers.read import as_table
from annsim.data.split import Split, Subset
from annsim.errors import InputError
from annsim.studies.fitting.fit import build

pytestmark = pytest.mark.filterwarnings("ignore::annsim.CheckWarning")


def triplicates(n_runs=40, seed=0):
    """Runs whose target is noise, each measured three times with little error."""
    random = np.random.default_rng(seed)
    run = np.repeat(np.arange(n_runs), 3)
    cells = {name: random.normal(size=n_runs)[run] for name in ("a", "b", "c", "y")}
    cells["y"] = cells["y"] + random.normal(scale=0.02, size=run.size)
    return cells, run


def is_undivided(groups, subsets):
    return all(np.unique(subsets[groups == group]).size == 1 for group in np.unique(groups))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 40), min_size=3, max_size=30), st.integers(0, 99))
def test_no_group_is_divided_and_no_subset_is_empty(sizes, seed):
    groups = np.repeat(np.arange(len(sizes)), np.array(sizes) + 3)
    subsets = Split(seed=seed).draw_groups(groups)
    assert is_undivided(groups, subsets) and set(subsets) == set(Subset)


def test_separate_rows_are_dealt_as_they_are_without_groups():
    assert (Split(seed=4).draw_groups(np.arange(97)) == Split(seed=4).draw(97)).all()


def test_runs_are_told_apart_exactly_as_by_comparing_the_rows():
    rows = np.random.default_rng(0).choice([0.0, -0.0, 1, -1, 2, np.nan], (5000, 6))
    table = as_table(rows).without_targets()
    expected = np.unique(np.nan_to_num(rows, nan=9) + 0.0, axis=0, return_inverse=True)[1].ravel()
    found = run_numbers(table)
    assert found.max() == expected.max() and is_undivided(expected, found)


def test_repeats_stay_together_in_the_split_the_folds_and_each_fold_s_early_stopping():
    cells, run = triplicates()
    data = Dataset.prepare(as_table(cells))
    assert is_undivided(run, data.subsets)
    assert [data.rows(subset).size for subset in Subset] == [84, 18, 18]
    for rows in held_out_rows(data, 5, seed=1):
        part = fold(data, rows)
        assert is_undivided(part.table.column("a").values, part.subsets)
        assert set(part.subsets) == set(Subset)


@pytest.mark.parametrize("rule", ["grnn", "newrb", "newrbe"])
def test_noise_in_triplicate_is_learned_only_if_the_user_separates_the_repeats(rule):
    cells, _run = triplicates()
    together, apart = (
        annsim.metrics(annsim.fit(cells, rule=rule, separate_repeats=each))["y"]["test"]["r2"]
        for each in (False, True)
    )
    assert together < 0.3 and apart > 0.5


def test_a_spread_is_chosen_on_runs_that_the_design_has_not_seen():
    cells, _run = triplicates()
    scores = annsim.metrics(annsim.fit(cells, rule="grnn"))["y"]
    assert scores["training"]["r2"] < 0.5  # a spread that recalls each run's twins gives 1


def test_a_group_is_held_out_whole_and_is_no_input():
    random = np.random.default_rng(0)
    litter = np.repeat(np.arange(20) * 7, 5)
    cells = {
        "day": np.tile(np.arange(5.0) ** 2, 20),
        "y": random.normal(size=100),
        "litter": litter,
    }
    data = build(cells, group="litter").data
    assert [c.name for c in data.table.inputs] == ["day"] and data.table.targets[0].name == "y"
    assert is_undivided(litter, data.subsets) and set(data.subsets) == set(Subset)
    assert len(held_out_rows(data, 30, seed=1)) == 17  # one for each litter that is not tested


def test_a_repeated_truth_table_keeps_every_case_for_training():
    cases = np.array(list(itertools.product([0, 1], repeat=4)) * 8)
    project = annsim.fit(cases, cases.sum(axis=1) % 2)
    training = project.data.inputs[project.data.rows(Subset.training)]
    assert len(np.unique(training, axis=0)) == 16
    assert annsim.metrics(project)["y"]["test"]["accuracy"] == 1


def test_a_few_doses_with_many_repeats_are_all_learned_from():
    dose = np.repeat([0.1, 0.3, 1, 3, 10, 30], 12)
    data = Dataset.prepare(as_table({"dose": dose, "y": np.sin(np.arange(72))}))
    assert np.unique(dose[data.rows(Subset.training)]).size == 6 and data.rows(Subset.test).size


@pytest.mark.parametrize(
    ("name", "training", "test"),
    [("part", "Train", "TEST"), ("集合", "训练集", "测试集"), ("held", 0, 1), ("is_train", 1, 0)],
)
def test_a_column_gives_the_user_s_own_test_rows(name, training, test):
    cells, _run = triplicates()
    cells[name] = [training] * 100 + [test] * 20
    data = build(cells, split=name).data
    assert data.rows(Subset.test).tolist() == list(range(100, 120))
    assert data.rows(Subset.validation).size and data.table.targets[0].name == "y"


def test_a_split_column_of_other_words_is_refused():
    cells, _run = triplicates()
    with pytest.raises(InputError, match="holds “east”"):
        build(cells | {"site": ["east", "west"] * 60}, "y", split="site")


def test_a_second_table_gives_the_test_rows_whatever_its_order_and_spelling():
    x = np.linspace(0, 1, 30)
    own = {"x": x, "kind": ["Oak", "Ash"] * 15, "y": 2 * x + np.tile([1, 0], 15)}
    other = {"y": [2.0, 1.5], "KIND": ["oak", "ash"], "x": [0.5, 0.5]}
    project = annsim.fit(own, test=other, hidden=0)
    assert project.data.rows(Subset.test).tolist() == [30, 31]
    assert annsim.metrics(project)["y"]["test"]["mae"] == pytest.approx(0.25)
    with pytest.raises(InputError, match="no column x"):
        build(own, test={"kind": ["Oak"], "y": [1.0]})
