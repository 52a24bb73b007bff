"""`DataSetup`: the choices that turn a table's cells into a data set, apart from the cells."""

from typing import Any, Self

from annsim.data.coding import Scaling
from annsim.data.column import Role
from annsim.data.split import Split
from annsim.data.steps.apply import shaping_steps
from annsim.data.steps.kinds import ShapingSteps
from annsim.data.table import Distance, LagsByName, Table
from annsim.stored_text import StoredText
from annsim.value import Value


class ColumnSetup(Value):
    """How a column is used."""

    role: Role
    is_text: bool
    labels: tuple[str, ...] = ()  # only of classes that are numbers, which may be read either way


class DataSetup(Value):
    """A data set's roles, lags, shaping steps, split and scaling."""

    columns: dict[str, ColumnSetup]
    lags: LagsByName | None
    shaping: ShapingSteps | None = None  # None if it was not recorded
    is_reversed: bool
    distance: Distance | None
    notes: tuple[StoredText, ...]
    split: Split
    scaling: Scaling

    @classmethod
    def of(cls, table: Table, split: Split, scaling: Scaling) -> Self:
        columns = {
            c.name: ColumnSetup(
                role=c.role, is_text=c.is_text, labels=c.labels if c.holds_numbers else ()
            )
            for c in table.columns
        }
        return cls(
            columns=columns,
            lags=table.lags,
            shaping=shaping_steps(table),
            is_reversed=table.is_reversed,
            distance=table.distance,
            notes=table.notes,
            split=split,
            scaling=scaling,
        )


class Adaptation(Value):
    """What a template or a rule changed in the user's set-up, so that the next can undo it."""

    own: DataSetup  # the user's
    adapted: DataSetup  # as the template or rule left it

    def own_setup(self, present: DataSetup) -> DataSetup:
        """The user's set-up now: as it was, with whatever they have changed since."""
        own, adapted = self.own, self.adapted
        columns = {
            name: own.columns.get(name, now) if now == adapted.columns.get(name) else now
            for name, now in present.columns.items()
            if name in own.columns or name not in adapted.columns  # or the template added it
        }
        split = _merged(own.split, adapted.split, present.split)
        if split["validation"] + split["test"] >= 100:
            split = present.split.fields()
        return DataSetup(**_merged(own, adapted, present) | {"columns": columns, "split": split})


def _merged(own: Value, adapted: Value, present: Value) -> dict[str, Any]:
    """The fields of `own`, except those in which `present` has moved on from `adapted`."""
    return {
        name: getattr(own, name) if now == getattr(adapted, name) else now
        for name, now in present.fields().items()
    }
