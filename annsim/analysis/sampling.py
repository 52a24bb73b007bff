"""Choosing a few rows to stand for many."""

from functools import lru_cache

import numpy as np

from annsim.value import read_only

GOLDEN_RATIO = (1 + 5**0.5) / 2


@lru_cache(maxsize=16)
def even_sample(n_rows: int, most: int) -> np.ndarray:
    """About `most` of the row numbers, in order, or all of them if there are no more.

    Every k-th row could miss a class that comes round in turn. Multiples of the golden ratio fall
    in with no period, and choose nearly the same rows when one is added.
    """
    turns = np.arange(n_rows) * GOLDEN_RATIO % 1
    return read_only(np.flatnonzero(turns * n_rows < most))
