"""The statistics of a data set's columns, as its rows now are."""

from annsim.data.coding import Coding, ColumnCoding, NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.split import Subset

_latest: list[tuple[Dataset, Coding]] = []  # cached, because views ask at every frame


def present_statistics(data: Dataset) -> Coding:
    """A coding whose ranges, means and medians are those of the present training rows.

    A trained model keeps its own coding when rows are edited or excluded, since its weights need
    it. So use this one to describe the data, and never to code it.
    """
    if not data.is_edited or not (rows := data.rows(Subset.training)).size:
        return data.coding
    for known, statistics in list(_latest):
        if known is data:
            return statistics

    def measured(coding: ColumnCoding, column: Column) -> ColumnCoding:
        is_number = isinstance(coding, NumberCoding)
        return NumberCoding.fit(column, rows, data.scaling) if is_number else coding

    statistics = Coding(
        inputs=tuple(map(measured, data.coding.inputs, data.table.inputs)),
        targets=tuple(map(measured, data.coding.targets, data.table.outputs)),
    )
    _latest[:] = [(data, statistics)]
    return statistics
