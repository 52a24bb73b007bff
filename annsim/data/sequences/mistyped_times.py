"""Finds the times that are mistyped, such as 2031-07 between 2021-06 and 2021-08."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from annsim.data.sequences.spacing import DAY, MOST_BRIDGED, ClockReading, Spacing, usual_size
from annsim.data.sequences.time_axis import REGULAR_SHARE

FEWEST_ROWS = 8  # of a series, for its order to be believed over one of its times


def mended_times(reading: ClockReading, order: np.ndarray, group_of: np.ndarray) -> np.ndarray:
    """The time of each row, with a mistyped one replaced by the time of the place where it lies.

    `order` lists the rows series by series, as they lie in the table.
    """
    times, is_next = reading.times[order], np.diff(group_of[order]) == 0
    moves = np.diff(times)
    size = usual_size(moves[is_next & ~np.isnan(moves)])
    is_jump = is_next & ((moves < 0) | (moves > (MOST_BRIDGED + 1.5) * size))
    if size <= 0 or not 0 < is_jump.sum() <= max((1 - REGULAR_SHARE) * order.size, 2):
        return reading.times
    mended, spacing = reading.times.copy(), reading.spacing(size)
    for rows in np.split(order, np.flatnonzero(~is_next) + 1):
        if rows.size >= FEWEST_ROWS:
            own = reading.times[rows]
            for place, time in _slips(own, spacing):
                mended[rows[place]] = time
    return mended


def _slips(times: np.ndarray, spacing: Spacing) -> Iterator[tuple[int, float]]:
    """The places of the mistyped times of one series, each with the time that was meant.

    The clock jumps away and comes back a few rows later, where it would have been by then. At
    either end it cannot come back, so there the jump must be of whole years.
    """
    size = spacing.size
    steps = ((times - np.fmin.reduce(times)) / size).round()
    moves = np.diff(steps)
    jumps = np.flatnonzero((moves < 0) | (moves > MOST_BRIDGED + 1)).tolist()
    taken = set(steps.tolist()) if jumps else set()
    left = set(jumps)
    for before, last in pairwise(jumps):
        places = range(before + 1, last + 1)
        n_skipped = steps[last + 1] - steps[before] - len(places) - 1
        if before not in left or not 0 <= n_skipped <= MOST_BRIDGED or 4 * len(places) > times.size:
            continue
        if taken.isdisjoint(steps[before] + place - before for place in places):
            yield from ((place, times[before] + (place - before) * size) for place in places)
            left -= {before, last}
    for end, beside in (0, 1), (times.size - 1, times.size - 2):
        others, meant = np.delete(steps, end), steps[beside] + end - beside
        fills_gap = others.min() < steps[end] < others.max() and steps[end] not in others
        is_free = min(end, beside) in left and meant not in taken and not fills_gap
        if is_free and _are_whole_years(abs(steps[end] - meant), spacing):
            yield end, times[beside] + (end - beside) * size


def _are_whole_years(n_steps: float, spacing: Spacing) -> bool:
    """Whether some steps are whole years, to within a leap day. Yearly steps prove nothing."""
    year = spacing.steps_in_year
    leeway = {"second": max(DAY / spacing.size, 0.5), "weekday": 2}.get(spacing.unit, 0)
    n_years = round(n_steps / year)
    return year >= 2 and n_years > 0 and abs(n_steps - n_years * year) <= leeway
