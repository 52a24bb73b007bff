import numpy as np
import pytest

from annsim.data.coding import NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.examples.generators import GENERATORS, TypedFunction
from annsim.data.formula import evaluate_formula
from annsim.data.readers.read import as_table
from annsim.data.split import Split, Subset
from annsim.errors import InputError

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("scaling", ["mapminmax", "mapstd", "centre", "none"])
@pytest.mark.parametrize("bounds", [(-np.inf, np.inf), (0, 1), (-1, 1), (0, np.inf)])
def test_coding_a_number_and_decoding_it_is_the_identity(scaling, bounds):
    column = Column(name="y", values=RANDOM.normal(50, 9, 30))
    coding = NumberCoding.fit(column, np.arange(30), scaling)
    coded = coding.encode(column, bounds)
    assert coding.decode(coded, bounds) == pytest.approx(column.values)
    if scaling != "none" and np.isfinite(bounds[1]):
        assert (coded.min(), coded.max()) == pytest.approx(bounds)


def test_the_coding_sees_only_training_rows():
    data = Dataset.prepare(as_table(RANDOM.normal(size=(100, 3))))
    training = data.inputs[data.rows(Subset.training)]
    assert training.min(axis=0) == pytest.approx(-1) and training.max(axis=0) == pytest.approx(1)


def test_the_subsets_are_disjoint_complete_and_seeded():
    table = as_table(RANDOM.normal(size=(101, 2)))
    data = Dataset.prepare(table)
    assert [data.rows(subset).size for subset in Subset] == [71, 15, 15]
    assert sorted(np.concatenate([data.rows(subset) for subset in Subset])) == list(range(101))
    assert Dataset.prepare(table) == data
    assert not np.array_equal(Dataset.prepare(table, Split(seed=2)).subsets, data.subsets)


def test_a_small_table_is_not_split():
    assert Dataset.prepare(as_table(RANDOM.normal(size=(49, 2)))).rows(Subset.training).size == 49


def test_constant_binary_missing_and_text_inputs():
    table = as_table(
        {
            "constant": [7, 7, 7, 7],
            "binary": [0, 1, 1, 0],
            "gappy": [0, np.nan, 10, 2],
            "two": ["no", "yes", None, "yes"],
            "three": ["a", "b", "c", "a"],
            "y": [1.5, 2.5, 3.5, 0.5],
        }
    )
    assert Dataset.prepare(table).inputs.tolist() == [
        [0, 0, -1, 0, 1, 0, 0],
        [0, 1, -0.6, 1, 0, 1, 0],
        [0, 1, 1, 1, 0, 0, 1],
        [0, 0, -0.6, 1, 1, 0, 0],
    ]


def test_rows_without_a_target_are_left_out_and_counted():
    data = Dataset.prepare(as_table({"x": [1, 5, 3], "y": [1, np.nan, 3.5]}))
    assert data.rows(Subset.training).tolist() == [0, 2]
    assert "Rows left out, with no target: 1" in data.summary()


@pytest.mark.parametrize("text", ["70/20", "a/b", "0/50/50", "110/-10", "25/25/25/25", "nan"])
def test_a_bad_split_is_refused(text):
    with pytest.raises(InputError):
        Split.parse(text)


@pytest.mark.parametrize("name", GENERATORS)
def test_a_generated_set_is_reproducible_and_has_a_row_of_inputs_for_each_sample(name):
    data = GENERATORS[name]().generate()
    assert data == GENERATORS[name]().generate()
    assert data.inputs.shape == (data.table.n_rows, data.coding.n_inputs)
    assert data.inputs.size or data.table.lags == {}  # a series, whose lags are left open


def test_a_typed_function_is_sampled_exactly_when_there_is_no_noise():
    x, y = TypedFunction(formula="2*x.^2 - sin(pi*x)", noise=0).generate().table.columns
    assert y.values == pytest.approx(2 * x.values**2 - np.sin(np.pi * x.values))


@pytest.mark.parametrize(
    "formula", ["x.real", "open('f')", "'a'*9", "[x]", "x if x else 1", "sin(x, x)", "y", "1 +", ""]
)
def test_a_formula_can_only_do_arithmetic(formula):
    with pytest.raises(InputError, match="not a formula"):
        evaluate_formula(formula, {"x": np.ones(2)})


def test_scaling_to_the_unit_interval_and_back():
    data = Dataset.prepare(as_table({"x": [2.0, 4, 10], "y": [5.0, 9, 6]}), scaling="unit")
    unbounded = np.array([[-np.inf, np.inf]])
    assert data.inputs[:, 0].tolist() == [0, 0.25, 1]
    assert data.targets(unbounded)[:, 0].tolist() == [0, 1, 0.25]
    assert data.coding.decode(data.targets(unbounded), unbounded)[0].tolist() == [5, 9, 6]
