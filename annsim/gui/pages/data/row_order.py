"""Which rows are on show, and in which order. Sorting and filtering never change the table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from annsim.data.column import Column
from annsim.data.sequences.date_text import times_of
from annsim.data.steps.apply import exclusion_where
from annsim.data.table import Table
from annsim.i18n import _, listing, short_listing


@dataclass(frozen=True)
class RowOrder:
    """A sort and some filters. A row is shown if it passes all of the filters."""

    sorted_by: str = ""  # a column's name
    is_descending: bool = False
    condition: str = ""
    classes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # to show, by column
    missing_in: str = ""  # a column, of which only the rows with no value are shown

    @property
    def is_filtered(self) -> bool:
        return bool(self.condition or self.classes or self.missing_in)

    def without_filters(self) -> "RowOrder":
        return RowOrder(self.sorted_by, self.is_descending)

    def with_class_toggled(self, name: str, label: str) -> "RowOrder":
        """The order with one more class of a column on show, or one fewer. None shows them all."""
        shown = self.classes.get(name, ())
        shown = (
            tuple(each for each in shown if each != label) if label in shown else (*shown, label)
        )
        classes = {**self.classes, name: shown}
        return replace(self, classes={key: labels for key, labels in classes.items() if labels})

    def suits(self, table: Table) -> bool:
        """Whether a table has the columns that the rows are sorted or picked by."""
        names = {column.name for column in table.columns} | {""}
        return names.issuperset([self.sorted_by, self.missing_in, *self.classes])

    def filter_text(self) -> str:
        parts = [f"{name} = {short_listing(shown, 4)}" for name, shown in self.classes.items()]
        if self.missing_in:
            parts.append(_("{name} is missing").format(name=self.missing_in))
        return listing(filter(None, [*parts, self.condition]))

    def rows_of(self, table: Table) -> np.ndarray:
        """The indices of the rows to show. Raises `InputError` if the table lacks a column."""
        shown = np.ones(table.n_rows, bool)
        if self.condition:
            columns = {column.name: column for column in table.columns}
            shown &= exclusion_where(table, self.condition).excluded(columns, table.n_rows)
        for name, labels in self.classes.items():
            column = table.column(name).as_category()
            codes = [code for code, label in enumerate(column.labels) if label in labels]
            shown &= np.isin(column.values, codes)
        if self.missing_in:
            shown &= table.column(self.missing_in).missing
        rows = np.flatnonzero(shown)
        if not self.sorted_by:
            return rows
        keys = _sort_keys(table.column(self.sorted_by))[rows]
        return rows[np.argsort(-keys if self.is_descending else keys, kind="stable")]


def _sort_keys(column: Column) -> np.ndarray:
    """A number for each row that sorts as its cell does. A missing cell is NaN, and sorts last."""
    if column.holds_numbers:
        return column.as_number().values
    times = times_of(column.labels) if column.kind == "date" else None
    keys = np.array(times) if times else np.array([each.casefold() for each in column.labels])
    ranks = np.argsort(np.argsort(keys))
    return np.append(ranks, np.nan)[column.codes]
