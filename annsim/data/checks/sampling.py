"""Picking some of a large table's rows, for the checks that do not need them all."""

import numpy as np


def sample_of(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of some rows, in their order. The same rows always give the same sample."""
    if rows.size <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False, shuffle=False))
