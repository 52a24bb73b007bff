import numpy as np
import pytest

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.folds import fold, held_out_rows
from annsim.data.sequences.lags import with_lags
from annsim.data.split import Split, Subset
from annsim.data.table import Table
from annsim.errors import InputError


def folds(data, k=5):
    return [fold(data, held_out) for held_out in held_out_rows(data, k, seed=1)]


def sample(split=None):
    rows = np.arange(100.0)
    columns = (
        Column(name="x", values=rows),
        Column(name="site", kind="category", labels=("a", "b", "c"), values=[2, *rows[1:] % 2]),
        Column(name="y", kind="category", labels=("no", "yes"), values=rows < 20, role="target"),
    )
    return Dataset.prepare(Table(columns=columns), split, "mapstd")


def numbers(data, subset):
    return data.table.column("x").values[data.rows(subset)]


def test_every_row_but_the_test_rows_is_held_out_once():
    data = sample()
    parts = folds(data, 4)
    held_out = np.concatenate([numbers(part, Subset.test) for part in parts])
    assert sorted(held_out) == sorted(set(range(100)) - set(numbers(data, Subset.test)))
    assert all(part.table.n_rows == 85 for part in parts)


def test_each_fold_is_coded_from_its_own_training_rows():
    for part in folds(sample()):
        assert part.coding.inputs[0].mean == pytest.approx(numbers(part, Subset.training).mean())


def test_classes_are_shared_out_evenly_and_a_rare_category_keeps_its_unit():
    for part in folds(sample(Split(validation=0, test=0))):
        assert (numbers(part, Subset.test) < 20).sum() == 4
        assert part.coding.n_inputs == 4


@pytest.mark.parametrize("k", [1, 86])
def test_an_impossible_number_of_folds_is_refused(k):
    with pytest.raises(InputError, match="85 rows"):
        folds(sample(), k)


def test_a_sequence_is_only_ever_predicted_from_its_past():
    series = Table(columns=(Column(name="x", values=np.arange(103.0), role="target"),))
    data = Dataset.prepare(with_lags(series, 3))
    parts = folds(data, 3)
    for part in parts:
        training, validation, test = (numbers(part, subset) for subset in Subset)
        assert np.array_equal([*training, *validation, *test], np.arange(3, test[-1] + 1))
        assert validation.size and part.coding.targets[0].highest == training[-1]
    assert numbers(parts[-1], Subset.test)[-1] == numbers(data, Subset.test)[0] - 1
