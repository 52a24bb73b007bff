"""Outside files, each read as the description that came with it says."""

import numpy as np
import pytest
import scipy.io

from annsim.data.readers.read import read_table


@pytest.mark.parametrize(
    ("name", "shape", "ignored"),
    [
        ("as-saved/西瓜数据集3.0.csv", (17, 10), ["编号"]),
        ("as-saved/棉花产量预测.xlsx", (18, 7), ["年份"]),
        ("as-saved/蚜虫DATA6.xls", (12, 23), ["年份"]),
        ("as-saved/adaline-learning-set.txt", (824, 9), []),
        ("regression/auto-mpg.data", (398, 9), ["x9"]),
    ],
)
def test_a_file_has_its_stated_shape_and_its_ids_are_ignored(shared_data, name, shape, ignored):
    table = read_table(shared_data / name)
    assert (table.n_rows, len(table.columns)) == shape
    assert [column.name for column in table.columns if column.role == "ignored"] == ignored


def test_the_chinese_files_have_their_stated_targets_and_inputs(shared_data):
    melons = read_table(shared_data / "as-saved/西瓜数据集3.0.csv")
    assert set(melons.targets[0].labels) == {"是", "否"} and melons.column("密度").values[0] == 0.46
    assert [column.is_text for column in melons.inputs] == [True] * 6 + [False] * 2
    assert read_table(shared_data / "as-saved/蚜虫DATA6.xls").targets[0].name == "y"
    cotton = read_table(shared_data / "as-saved/棉花产量预测.xlsx").with_roles(["单产"])
    assert [column.name[-1] for column in cotton.inputs] == ["费"] * 5


def numbers(columns):
    return np.column_stack([column.values for column in columns if not column.is_text])


@pytest.mark.parametrize(
    ("name", "sheet", "inputs", "target", "shape"),
    [
        ("data_Octane", None, "X", "Y", (50, 401)),
        ("data_Octane", "new_X", "new_X", None, (10, 401)),
        ("function-fit-data", None, "input", "output", (2000, 2)),
        ("water-quality-data1", None, "input_train", "output_train", (350, 6)),
        ("water-quality-data1", "2", "input_test", "output_test", (50, 6)),
    ],
)
def test_a_mat_file_holds_what_scipy_finds(shared_data, name, sheet, inputs, target, shape):
    path = shared_data / f"as-saved/{name}.mat"
    table, saved = read_table(path, sheet=sheet), scipy.io.loadmat(path)
    expected = saved[inputs] if saved[inputs].shape == shape else saved[inputs].T
    assert np.array_equal(numbers(table.inputs if target else table.columns), expected)
    if target:
        assert np.array_equal(table.column(target).values, saved[target].ravel())
        assert table.targets == [table.column(target)]


@pytest.mark.parametrize(
    ("name", "n_inputs", "n_targets"),
    [("cancer1", 9, 2), ("diabetes1", 8, 2), ("building1", 14, 3), ("glass1", 9, 6)],
)
def test_a_proben1_file_has_the_roles_that_it_declares(shared_data, name, n_inputs, n_targets):
    path = shared_data / f"proben1/{name}.dt"
    table = read_table(path)
    assert (len(table.inputs), len(table.targets)) == (n_inputs, n_targets)
    assert np.array_equal(
        numbers(c.as_number() for c in table.columns), np.loadtxt(path, skiprows=7)
    )


@pytest.mark.parametrize(
    ("odd", "clean"),
    [
        ("regression/auto-mpg.data", "regression/auto-mpg.csv"),
        ("timeseries/dryer.dat", "timeseries/hair-dryer.csv"),
        ("timeseries/gas-furnace-cr-line-ends.csv", "timeseries/gas-furnace.csv"),
    ],
)
def test_an_oddly_saved_file_has_the_numbers_of_its_clean_copy(shared_data, odd, clean):
    first, second = (numbers(read_table(shared_data / name).columns) for name in (odd, clean))
    np.testing.assert_allclose(first, second, rtol=1e-6)
