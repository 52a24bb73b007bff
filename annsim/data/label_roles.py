"""Tells a target that labels the rows from a measurement that only happens to come last."""

import re
from collections.abc import Sequence

import numpy as np

from annsim.data.column import Column, as_input, number_text, plain
from annsim.data.table import Table

MOST_DISTINCT_VALUES = 10


def with_labels_only(table: Table) -> Table:
    """The table with the roles for unsupervised learning, where classes only label results.

    A target that is a quantity, and not classes, becomes an input. So does a target that takes
    the same few values as the inputs, such as the last pixel of a binary pattern or the last
    answer of a questionnaire, unless it has a name such as "target".
    """
    input_values = _distinct_values(table.inputs)

    def is_label(column: Column) -> bool:
        own = _distinct_values([column])
        is_like_inputs = bool(own) and own <= input_values and not is_target_name(column.name)
        return column.as_target().is_text and not is_like_inputs

    return table.with_columns(as_input(each) for each in table.targets if not is_label(each))


def is_target_name(name: str) -> bool:
    """Whether a column name is a usual word for the target, such as "class" or "label"."""
    return bool(re.fullmatch("target|class|label|output|类别|标签|输出|目标", plain(name)))


def _distinct_values(columns: Sequence[Column]) -> set[str]:
    """The distinct values of these columns together, or an empty set if there are many."""
    found: set[str] = set()
    for column in columns:
        distinct = np.unique(column.values[~column.missing])[: MOST_DISTINCT_VALUES + 1]
        found.update(column.labels or map(number_text, distinct))
        if len(found) > MOST_DISTINCT_VALUES:
            return set()
    return found
