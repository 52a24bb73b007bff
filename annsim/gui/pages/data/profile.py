"""What the header says about a column, and how its numbers are written."""

import math
from functools import cached_property

import numpy as np

from annsim.analysis.sampling import even_sample
from annsim.data.column import Column
from annsim.data.steps.transforms import TRANSFORMS

N_BINS, MOST_CLASS_BARS = 10, 30
MOST_DECIMALS, SIGNIFICANT_DIGITS = 6, 4
MOST_SAMPLED = 2000  # rows that decide the number of decimals
YEARS = 1500, 2200


class ColumnProfile:
    """A column's histogram, range and number format. Each is worked out when first drawn."""

    def __init__(self, column: Column, excluded: np.ndarray) -> None:
        self.column, self.excluded = column, excluded

    @cached_property
    def _present(self) -> np.ndarray:
        return self.column.values[~(self.column.missing | self.excluded)]

    @cached_property
    def ends(self) -> tuple[float, float] | None:
        """The lowest and highest value of the rows that are not excluded, if there are any."""
        values = self._present
        return (float(values.min()), float(values.max())) if values.size else None

    @cached_property
    def n_distinct(self) -> int:
        return np.unique(self._present).size

    @cached_property
    def _levels(self) -> np.ndarray | None:
        """The distinct values, if they are classes or groups that are few enough for a bar each."""
        if self.column.is_text or self.column.role in ("group", "split"):
            levels = np.unique(self._present)
            return levels if levels.size <= MOST_CLASS_BARS else None
        return None

    def bars_of(self, values: np.ndarray) -> np.ndarray:
        """The index of the bar that counts each value. The bars follow the column's transform."""
        if self._levels is not None:
            return np.searchsorted(self._levels, values)
        ends = np.array(self.ends or (0.0, 0.0))
        if self.column.transform and not self.column.is_text:
            forward = TRANSFORMS[self.column.transform].forward
            values, ends = forward(values.clip(*ends)), forward(ends)
        low, high = ends / 2  # halved, as the difference of two huge numbers could overflow
        shares = (values / 2 - low) / (high - low) if high > low else np.full(values.size, 0.5)
        return (shares * N_BINS).clip(0, N_BINS - 1).astype(int)

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows in each bar of the histogram."""
        n_bars = N_BINS if self._levels is None else self._levels.size
        return np.bincount(self.bars_of(self._present), minlength=n_bars)

    @cached_property
    def _format(self) -> tuple[int, bool, str]:
        """The number of decimals, whether they round the values, and the thousands separator."""
        values = self.column.values[even_sample(self.column.values.size, MOST_SAMPLED)]
        values = values[np.abs(values) < 1e15]
        if not values.size:
            return 0, False, ""
        is_year = YEARS[0] <= values.min() and values.max() <= YEARS[1] and not (values % 1).any()
        comma = "," if self.column.is_modelled and not is_year else ""
        for decimals in range(MOST_DECIMALS + 1):
            if (np.abs(values.round(decimals) - values) <= 1e-14 * np.abs(values)).all():
                return decimals, False, comma
        # Enough digits for the usual size of a value, and for its spread if that is far smaller.
        usual = min(np.median(np.abs(values[values != 0])), 10 * np.ptp(values) or math.inf)
        return max(SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(usual)), 0), True, comma

    def number_text(self, number: float) -> str:
        """A number with the column's decimals, so that the decimal points line up."""
        decimals, is_rounded, comma = self._format
        rounded = round(number, decimals)
        is_lost = abs(rounded - number) > (0.05 if is_rounded else 1e-14) * abs(number)
        if is_lost or decimals > MOST_DECIMALS + 2 or abs(number) >= 1e15:
            text = f"{number:.{SIGNIFICANT_DIGITS if is_rounded else 10}g}"
        else:
            text = f"{number + 0.0:{comma}.{decimals}f}"
        return "−" + text[1:] if text[0] == "-" else text

    def text_of(self, value: float) -> str:
        if math.isnan(value):
            return ""
        return self.column.labels[int(value)] if self.column.is_text else self.number_text(value)
