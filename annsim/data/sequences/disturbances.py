"""What is taken out of a series before its season is measured: breaks, and the inputs' effect.

Both are found in the changes from step to step, each compared with the others at its own place in
the cycle, so that neither the trend nor the season is mistaken for them.
"""

import numpy as np

from annsim.data.sequences.timeline import Timeline

BREAK = 12.0  # times the median surprise; for normal noise, that is 8 standard deviations
FEWEST_CYCLES = 3  # with fewer, there is no telling which of them has the break
MOST_BREAKS = 0.06  # as a share of the changes; any more are the series' own habit
ROWS_PER_EFFECT = 3


def without_breaks(values: np.ndarray, times: np.ndarray, places: np.ndarray) -> np.ndarray:
    """One series with each break replaced by the median change at its place in the cycle.

    A break is a change that is very far from that median. A shift in level is one, and a spike two.
    """
    steps = 1 + np.flatnonzero(np.diff(times) == 1)
    steps = steps[np.bincount(places[steps])[places[steps]] >= FEWEST_CYCLES]
    if not steps.size:
        return values
    changes = values[steps] - values[steps - 1]
    _seen, place_of, counts = np.unique(places[steps], return_inverse=True, return_counts=True)
    ordered, firsts = changes[np.lexsort((changes, place_of))], counts.cumsum() - counts
    medians = (ordered[firsts + (counts - 1) // 2] + ordered[firsts + counts // 2]) / 2
    surprises = changes - medians[place_of]
    # A median fits one change at each place by design, so that many small surprises are left out.
    usual = np.median(np.sort(np.abs(surprises))[counts.size :])
    is_break = np.abs(surprises) > BREAK * usual
    if is_break.sum() > max(MOST_BREAKS * steps.size, 2):
        return values
    jumps = np.zeros(values.size)
    jumps[steps[is_break]] = surprises[is_break]
    return values - jumps.cumsum()


def effect_of_inputs(
    levels: np.ndarray, inputs: np.ndarray, places: np.ndarray, timeline: Timeline
) -> np.ndarray:
    """For each slot, the part of a target's level that `inputs`, as [slot, input], account for.

    It is a regression of the changes, with a constant for each of the `places` in the cycle.
    """
    changes = np.column_stack([a - timeline.earlier(a, 1) for a in (levels, *inputs.T)])
    is_known = ~np.isnan(changes).any(axis=1)
    _seen, place_of, counts = np.unique(places[is_known], return_inverse=True, return_counts=True)
    if place_of.size - counts.size < ROWS_PER_EFFECT * inputs.shape[1]:
        return np.zeros(levels.size)
    changes = changes[is_known]
    sizes = np.abs(changes[:, 1:]).max(axis=0).clip(np.finfo(float).tiny)
    changes -= np.column_stack([np.bincount(place_of, a) / counts for a in changes.T])[place_of]
    # The small penalty leaves to the season an input that is the same in every cycle.
    surprises = changes[:, 1:] / sizes
    squares = surprises.T @ surprises + 1e-6 * np.eye(sizes.size)
    slopes = np.linalg.solve(squares, surprises.T @ changes[:, 0]) / sizes
    return np.asarray(np.nan_to_num(inputs - inputs[is_known].mean(axis=0)) @ slopes)
