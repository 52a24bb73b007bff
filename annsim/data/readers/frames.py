"""Takes the cells from what a Python user has: a data frame, a dict, or rows of values."""

from typing import Any

import numpy as np

from annsim.data.cells import Cells
from annsim.data.column import Column
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.source import ReadOptions
from annsim.data.table import check_cell_count
from annsim.errors import InputError
from annsim.i18n import _


def frame_cells(data: Any, keeps_dates: bool = True) -> tuple[UnparsedTable, ReadOptions]:
    """The cells, and the options to read them with. A pandas Categorical keeps its categories.

    With `keeps_dates`, a pandas index of dates becomes the first column.
    """
    index_kind = str(getattr(getattr(data, "index", None), "dtype", ""))
    if keeps_dates and index_kind.startswith(("datetime", "period")):
        name = data.index.name or "date"
        is_column = name in getattr(data, "columns", ())
        data = data if is_column else data.rename_axis(name).reset_index()
    if hasattr(data, "to_frame") and not all(isinstance(key, str) for key in data.index):
        data = data.to_frame()  # a series is a column, unless its index holds names
    has_names = hasattr(data, "keys")
    if has_names:
        named = {str(name): data[name] for name in data.keys()}  # noqa: SIM118
    else:
        rows = data if isinstance(data, np.ndarray) else np.array(data, object)
        is_ragged = rows.ndim == 1 and rows.dtype == object and any(map(np.ndim, rows))
        if rows.ndim not in (1, 2) or rows.size == 0 or is_ragged:
            raise InputError(_("Give the data as rows of equal length, one for each sample."))
        check_cell_count(rows.size)
        named = {f"x{i}": cells for i, cells in enumerate(rows.reshape(len(rows), -1).T, 1)}
    columns = [_cells(name, np.atleast_1d(cells)) for name, cells in named.items()]
    if len(set(map(len, columns))) != 1:
        raise InputError(_("A table needs at least one column, and all of one length."))
    declared = tuple(n for n in named if str(getattr(named[n], "dtype", "")) == "category")
    body = UnparsedTable(list(named), columns, has_names, range(1, len(columns[0]) + 1))
    return body, ReadOptions(decimal=".", categories=declared, exact=declared)


def _cells(name: str, array: np.ndarray) -> Cells:
    """An array of numbers, once checked, or the text of each cell of any other array."""
    if array.dtype.kind in "fiu":
        return Column.checked(name=name, values=array).values
    return ["" if cell is None else str(cell) for cell in array]
