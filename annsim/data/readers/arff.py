"""Reads Weka's ARFF files, through scipy."""

import io
import re

import numpy as np

from annsim.data.cells import Cells
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.column_names import distinct_names
from annsim.data.table import check_cell_count
from annsim.errors import InputError
from annsim.i18n import _

_START = re.compile(r"(?:\s|%.*+)*+@(?:relation|attribute)\b", re.IGNORECASE)  # after any comments


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def read_arff(text: str, file: str) -> tuple[UnparsedTable, list[str]]:
    """The table in an ARFF file, and the names of the columns that it declares to be categories."""
    from scipy.io import arff

    check_cell_count(text.count(",") + text.count("\n"))
    try:
        records, declared = arff.loadarff(io.StringIO(text, newline=None))
        kinds = declared.types()
        if "relational" in kinds or not records.size:
            raise ValueError("not a table")
    except Exception:  # scipy raises many kinds, and also for what it does not support
        message = _(
            "{file} is damaged, or is ARFF with sparse rows, strings or classes that are not "
            "ASCII; open it in Weka and save it as CSV."
        )
        raise InputError(message.format(file=file)) from None
    columns: list[Cells] = []
    for name, kind in zip(declared.names(), kinds, strict=True):
        cells = records[name]
        columns.append(np.array(cells) if kind == "numeric" else cells.astype(str).tolist())
    names = distinct_names([name.strip("'\"") for name in declared.names()])
    categories = [name for name, kind in zip(names, kinds, strict=True) if kind == "nominal"]
    return UnparsedTable(names, columns, True, range(1, records.size + 1)), categories
