"""Percentages, which a column holds either as fractions (0.12) or in the unit % (12).

A column whose cells all have a percent sign holds fractions, as in a spreadsheet. In a column with
the unit %, the sign is only that unit.
"""

from collections.abc import Sequence

import numpy as np

from annsim.data.cells import Cells
from annsim.data.column import Column
from annsim.data.units import same_unit

SIGNS = ("%", "％")


def signed_rows(column: Column, cells: Cells) -> list[int]:
    """The rows of a column of numbers whose number was written with a percent sign."""
    text = "" if column.is_text else "".join(map(str, cells))
    if not any(sign in text for sign in SIGNS):
        return []
    rows = (r for r, c in enumerate(cells) if isinstance(c, str) and c.rstrip().endswith(SIGNS))
    return [row for row in rows if not column.missing_at(row)]


def are_rest_in_percent(values: np.ndarray, signed: Sequence[int]) -> bool | None:
    """Whether the numbers without a sign are nearer to 12 than to 0.12, if the `signed` are 12%.

    It is None if there are none, or only 0, which is the same either way.
    """
    fractions, rest = abs(values[list(signed)]), abs(np.delete(values, list(signed)))
    fractions, rest = fractions[fractions > 0], rest[rest > 0]
    if not rest.size:
        return None
    return not fractions.size or bool(np.median(rest) > 10 * np.median(fractions))


def shifted(values: np.ndarray, places: int) -> np.ndarray:
    """Numbers with their decimal point moved to the right, so that 0.07 gives exactly 7."""
    return np.array([f"{value:.15g}" for value in (values * 10.0**places).tolist()], float)


def on_scale_of(own: Column, column: Column) -> Column:
    """A column of further rows as fractions or in percent, whichever `own` holds."""
    if own.is_text or column.is_text:
        return column
    if column.is_fraction and same_unit(own.unit, "%"):
        return column.but(values=shifted(column.values, 2), unit="%", is_fraction=False)
    if own.is_fraction and same_unit(column.unit, "%"):
        # Under a heading with %, a workbook's cells that are shown as 12% are fractions already.
        largest, own_largest = (np.fmax.reduce(abs(c.values), initial=0) for c in (column, own))
        if largest > 10 * own_largest:
            return column.but(values=shifted(column.values, -2), unit="", is_fraction=True)
    return column
