"""How well a Hopfield network recalls, as more and more random patterns are stored in it."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from annsim.engine.blas_threads import blas_threads
from annsim.rules.feedback.hopfield import random_cuts
from annsim.rules.feedback.settling import recall

HEBB_CAPACITY = 0.138  # patterns for each unit: Amit, Gutfreund and Sompolinsky (1985)
MOST_CUES_PER_MEMORY = 25


def overlaps(
    storage: Callable[[np.ndarray], np.ndarray],
    size: int,
    n_patterns: int,
    *,
    noise: float = 0,
    cut: float = 0,
    together: bool = False,
    trials: int = 100,
    seed: int = 1,
) -> np.ndarray:
    """For each trial, the overlap sᵀz/n of a stored pattern z and the state s recalled from it.

    `noise` and `cut` are the percentages of the units flipped and of the links cut.
    """
    random, found = np.random.default_rng([seed, n_patterns]), []
    n_cues = min(n_patterns, MOST_CUES_PER_MEMORY)
    flips = np.where(np.arange(size) < round(size * noise / 100), -1, 1)
    for _memory in range(math.ceil(trials / n_cues)):
        patterns = random.choice([-1.0, 1.0], (n_patterns, size))
        with blas_threads():
            matrix = storage(patterns)
        matrix[random_cuts(size, cut, random)] = 0
        cues = patterns[:n_cues] * random.permuted(np.tile(flips, (n_cues, 1)), axis=1)
        found.append((recall(matrix, cues, together=together) * patterns[:n_cues]).mean(axis=1))
    return np.concatenate(found)[:trials]


def pattern_counts(size: int, loads: Sequence[float]) -> np.ndarray:
    """The distinct numbers of patterns nearest to some loads, in patterns per unit."""
    return np.unique(np.rint(size * np.array(loads)).clip(1).astype(int))
