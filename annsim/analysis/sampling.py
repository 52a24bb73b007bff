"""Choosing an evenly spread sample of rows."""

from functools import lru_cache

import numpy as np

from annsim.value import read_only

GOLDEN_RATIO = (1 + 5**0.5) / 2


@lru_cache(maxsize=16)
def even_sample(n_rows: int, most: int) -> np.ndarray:
    """About `most` evenly spread row numbers, in order, or all of them if there are no more.

    Taking every k-th row could miss a class that recurs with that period. Multiples of the golden
    ratio have no period, and choose nearly the same rows when a row is added.
    """
    fractions = np.arange(n_rows) * GOLDEN_RATIO % 1
    return read_only(np.flatnonzero(fractions * n_rows < most))
