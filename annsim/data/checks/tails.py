"""Which values at the ends of a column stand apart from the rest: far values, and codes.

Every function here takes a column's values in rising order, with none missing.
"""

import math
import re

import numpy as np

from annsim.data.column import number_text

FEWEST_VALUES, FEWEST_FOR_A_TAIL = 5, 8
MANY_FAR, CROWD_RATIO = 20, 8  # so many values must lie this far out not to be a part of the data
# A far value lies at least this many times as far out as the next value does. Above the second
# ratio it is far in any tail, and between the two only if its tail makes the gap this unlikely.
FAR_RATIO, SURE_RATIO, CHANCE = 2.5, 50, 0.015
ONE_SIZE = 5  # the greatest ratio between positive values that are all of one size
CODE_RATIO, MANY_VALUES = 1.5, 12
_CODE = re.compile(r"-?(9{2,}(\.9+)?|7{3,}|8{3,}|9{3,}[78]|3276[78]|65535)|-9(\.9+)?")


def far_bounds(ordered: np.ndarray) -> tuple[float, float]:
    """The lowest and the highest value that is not far from the rest."""
    n_low, n_high = _count_far(-ordered[::-1]), _count_far(ordered)
    return ordered[n_low or _count_tenths(ordered[: ordered.size - n_high])], ordered[-1 - n_high]


def _count_tenths(ordered: np.ndarray) -> int:
    """How many of the lowest values are like a tenth of the others, which are all of one size.

    Zero is too near for such a value ever to be far in the usual sense.
    """
    most = min(_most_far(ordered.size), MANY_FAR)
    if ordered.size < FEWEST_FOR_A_TAIL or not 0 < 3 * ordered[0] < ordered[most]:
        return 0
    for count in range(most, 0, -1):
        value, low, high = ordered[count - 1], ordered[count], ordered[-1]
        # At the others' density, several values would lie in the gap.
        is_empty = ordered.size * (low - value) > 7 * (high - low)
        if 3 * value < low < high < ONE_SIZE * low and is_empty and unslipped(value, low, high):
            return count
    return 0


def _most_far(n_values: int) -> int:
    """How many values at one end can be called far. More of them are a part of the data."""
    return 1 + n_values // 15


def _count_far(ordered: np.ndarray) -> int:
    """How many of the highest values are far from the rest.

    Distances are taken from the low end. In a heavy (Pareto) tail, the log of the ratio between the
    two largest is about the tail's index, which is estimated from the values below the gap as by
    Hill (1975). So the heavier the tail, the wider a gap must be to count.
    """
    n_values = ordered.size
    if n_values < FEWEST_VALUES:
        return 0
    most, origin = _most_far(n_values), ordered[n_values // 10]
    if not ordered[-1] - origin > FAR_RATIO * (ordered[-1 - most] - origin):
        return 0
    distances = (ordered[ordered > origin] - origin)[::-1]
    outer = distances[: most + 1]
    for count in np.flatnonzero(outer[:-1] >= FAR_RATIO * outer[1:])[::-1] + 1:
        rest = distances[count:]
        if rest.size < 3:
            continue
        # Counts move in steps, so that a 3 among ones and zeros is not far.
        ratio = distances[count - 1] / (rest[0] + rest[-1] / 2)
        if ratio > SURE_RATIO:
            return int(count)
        # A short column has no tail to judge by, and nor has one that is nearly all 0.
        has_tail = n_values >= FEWEST_FOR_A_TAIL and rest.size >= n_values // 10
        if not has_tail or ratio < (CROWD_RATIO if count > MANY_FAR else FAR_RATIO):
            continue
        is_one_size = 0 < origin + rest[0] < ONE_SIZE * origin  # and so has no heavy tail
        tail = rest[: min(max(rest.size // 4, 5), 20)]
        chance = (1 + np.log(ratio) / np.log(tail / tail[-1]).sum()) ** (1 - tail.size)
        if is_one_size or chance < CHANCE:
            return int(count)
    return 0


def missing_code(ordered: np.ndarray) -> float | None:
    """The lowest or highest value, if it looks like a code for a missing cell, such as −999."""
    if ordered.size < FEWEST_FOR_A_TAIL:
        return None
    lowest, highest = float(ordered[0]), float(ordered[-1])
    if lowest < 0:
        rest = ordered[ordered.searchsorted(lowest, "right") :]
        if rest.size and _is_low_code(lowest, ordered.size - rest.size, rest):
            return lowest
    if highest >= 99 and _CODE.fullmatch(number_text(highest)):
        rest = ordered[: ordered.searchsorted(highest)]
        if _stands_apart(highest, ordered.size - rest.size, rest):
            return highest
    return None


def _is_low_code(value: float, count: int, rest: np.ndarray) -> bool:
    is_usual_code = value <= -9 and _CODE.fullmatch(number_text(value))
    if rest[0] < 0:
        return bool(is_usual_code) and _stands_apart(-value, count, -rest[::-1])
    if is_usual_code:
        return bool(rest[0] < rest[-1])
    # A whole number that alone is negative. In a scale such as −1, 0, 1, 2 it is only the next
    # step, and a column that was scaled to start at −1 ends at 1.
    distinct = np.unique(rest)
    if value % 1 or distinct.size < MANY_VALUES or rest[-1] <= -value == 1:
        return False
    spacing = np.median(np.diff(distinct[:MANY_VALUES]))
    is_apart = rest[0] - value > (3 if count > 2 else 6) * spacing
    is_heap = count > 3 + 2 * np.count_nonzero(rest == rest[0])
    if value == -1:
        return bool(is_apart or is_heap)
    return bool(count > 2 and is_apart and (is_heap or -value > rest[-1] - rest[0]))


def _stands_apart(value: float, count: int, rest: np.ndarray) -> bool:
    """Whether a value that is a usual code lies clear above the rest."""
    if rest.size < 3 or not (span := rest[-1] - rest[rest.size // 10]):
        return False
    # 99 is also an ordinary number, and 99.9 the purity of a reagent beside 90 and 95.
    is_doubtful = value < 100 and (count == 1 or np.unique(rest).size < MANY_VALUES)
    ratio = 1 + (value - rest[-1]) / span
    if is_doubtful:
        return bool(ratio > FAR_RATIO and value > 2 * rest[-1])
    return bool(ratio > CODE_RATIO)


def unslipped(value: float, low: float, high: float) -> float | None:
    """The value with its decimal point moved, if just one move puts it between two bounds."""
    moved = (float(f"{value * 10.0**places:.12g}") for places in range(-4, 5) if places)
    fitting = [each for each in moved if low <= each <= high and math.isfinite(each)]
    return fitting[0] if len(fitting) == 1 else None
