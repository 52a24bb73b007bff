"""The order of the Data page's rows, and how its numbers and histograms come out."""

import numpy as np
import pytest

from annsim.data.column import Column
from annsim.data.table import Table
from annsim.gui.pages.data.profile import ColumnProfile
from annsim.gui.pages.data.row_order import RowOrder


def text_column(cells, kind="category"):
    return Column(name="c", kind=kind, labels=tuple(cells), values=[*range(len(cells)), np.nan])


@pytest.mark.parametrize(
    ("column", "ascending"),
    [
        (Column(name="c", values=[3, -1, 2, np.nan]), [1, 2, 0]),
        (text_column(["10", "9", "100"]), [1, 0, 2]),
        (text_column(["pear", "Plum", "apple"]), [2, 0, 1]),
        (text_column(["15/01/2021", "20/12/2020", "02/02/2021"], "date"), [1, 0, 2]),
    ],
)
def test_rows_sort_as_their_cells_do_with_the_missing_last(column, ascending):
    table = Table(columns=(column,))
    assert RowOrder("c").rows_of(table).tolist() == [*ascending, 3]
    assert RowOrder("c", True).rows_of(table).tolist() == [*ascending[::-1], 3]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([0.61, 0.397, -1], ["0.610", "0.397", "−1.000"]),
        ([1039, 560], ["1,039", "560"]),
        ([1998, 2020], ["1998", "2020"]),
        ([1 / 3, 2 / 3, 1e-9], ["0.3333", "0.6667", "1e-09"]),
        ([1e6 + 1 / 3, 1e6 + 2 / 3], ["1,000,000.333", "1,000,000.667"]),
        ([2.5e-12, 1e300, np.nan], ["2.5e-12", "1e+300", ""]),
    ],
)
def test_numbers_line_up_and_none_is_shown_as_another(values, texts):
    profile = ColumnProfile(Column(name="c", values=values), np.zeros(len(values), bool))
    assert [profile.text_of(float(value)) for value in values] == texts


def test_a_histogram_follows_the_transform_and_leaves_out_excluded_rows():
    values = np.random.default_rng(0).lognormal(size=500)
    excluded = values > 5
    profile = ColumnProfile(Column(name="c", values=values, transform="log"), excluded)
    assert profile.counts.tolist() == np.histogram(np.log(values[~excluded]), 10)[0].tolist()
