"""The cells of a table as the file holds them, by column."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from annsim.data.cells import Cells
from annsim.data.checks.check import Check
from annsim.data.column import Role


@dataclass
class UnparsedTable:
    """The columns of a table as the file holds them, before they are parsed."""

    names: list[str]
    columns: list[Cells]
    has_names: bool
    row_numbers: Sequence[int]  # in the file
    notes: list[str] = field(default_factory=list)
    roles: list[Role] | None = None  # set if the file itself gives the roles
    targets: Sequence[str] = ()  # set if only these roles are given, by a second file
    units: dict[str, str] = field(default_factory=dict)  # by name
    guesses: list[Check] = field(default_factory=list)  # made in finding the table

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def cells_of(self, name: str) -> Cells:
        return self.columns[self._places[name]]
