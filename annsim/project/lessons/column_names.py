"""The names of the columns that a lesson generates, which match the letters of its formulas."""

import re

from annsim.data.column_edits import with_column_named
from annsim.data.dataset import Dataset
from annsim.errors import InputError
from annsim.notation import notation, symbol


def named_in_notation(data: Dataset) -> Dataset:
    """Generated data with inputs p1, p2 or x1, x2, as the notation has it, and the target t.

    Sequences keep their u and y, and cities their x and y. Nothing else about the data changes.
    Outside the window no notation is chosen, so the names that scripts rely on stay as they are.
    """
    table = data.table
    if not notation() or table.is_sequence or any(column.name == "y" for column in table.inputs):
        return data
    names = {c.name: re.sub(r"^[px](?=\d*$)", symbol("p"), c.name) for c in table.inputs}
    names |= {c.name: re.sub(r"^y(?=\d*$)", "t", c.name) for c in table.targets}
    try:
        for old, new in names.items():
            if old != new:
                table = with_column_named(table, old, new, "")
    except InputError:  # the user has given one of those names to another column
        return data
    if table.name[:4] in ("y = ", "t = "):  # the table of a function is named by its formula
        table = table.but(name="t = " + re.sub(r"\b[px](?=\d*\b)", symbol("p"), table.name[4:]))
    inputs, targets = (
        tuple(each.but(name=names[each.name]) for each in codings)
        for codings in (data.coding.inputs, data.coding.targets)
    )
    return data.but(table=table, coding=data.coding.but(inputs=inputs, targets=targets))
