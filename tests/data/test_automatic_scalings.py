import numpy as np
import pytest

from annsim.data.coding import NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import with_lags
from annsim.data.table import Table


def coded(seen, new, scaling, **fields):
    column = Column(name="x", values=np.array(seen, float), **fields)
    coding = NumberCoding.fit(column, np.arange(len(seen)), scaling)
    return coding.encode(column.but(values=np.array(new, float))).ravel()


@pytest.mark.parametrize(
    ("seen", "fields", "ends"),
    [
        ([10, 12, 20], {}, [0, 30]),
        ([0, 1, 1], {}, [-1, 2]),
        ([1, 3, 10], {"transform": "log"}, [0.1, 100]),
    ],
)
def test_a_wild_input_is_held_one_range_beyond_either_end(seen, fields, ends):
    wild = [1e-9 if fields else -1e9, 1e9]
    assert coded(seen, [*wild, *seen], "held", **fields) == pytest.approx(
        coded(seen, [*ends, *seen], "mapstd", **fields)
    )


def test_a_target_is_never_held():
    assert coded([1, 3], [1002], "held", role="target") == pytest.approx([1000])


def test_a_sequence_is_never_held():
    series = Table(columns=(Column(name="y", role="target", values=np.arange(30.0)),))
    data = Dataset.prepare(with_lags(series, 2), scaling="held")
    assert not any(coding.is_held for coding in data.coding.inputs)
