"""Random numbers for kernels. The generator's whole state is one integer, so it can be saved.

SplitMix64: Steele, Lea and Flood (2014).
"""

import math

import numpy as np

from annsim.engine.jit.compiler import Indices, Record, Vector, inline_kernel, kernel

STRIDE = np.uint64(0x9E3779B97F4A7C15)
FIRST_MIXER, SECOND_MIXER = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inline_kernel
def _mixed(bits: np.uint64) -> float:
    """Scramble the generator's state into a number in [0, 1)."""
    bits = (bits ^ (bits >> np.uint64(30))) * FIRST_MIXER
    bits = (bits ^ (bits >> np.uint64(27))) * SECOND_MIXER
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inline_kernel
def uniform(progress: Record) -> float:
    """The run's next random number in [0, 1)."""
    progress.random += STRIDE
    return _mixed(progress.random)


@inline_kernel
def gaussian(progress: Record) -> float:
    """A standard normal number, from two uniform ones. Box and Muller (1958)."""
    radius = math.sqrt(-2.0 * math.log(1.0 - uniform(progress)))
    return radius * math.cos(2.0 * math.pi * uniform(progress))


def generator_of(progress: Record) -> np.random.Generator:
    """A numpy generator, seeded with the run's next random number, for a rule in plain Python."""
    return np.random.default_rng(int(uniform(progress) * 2**53))


@kernel
def fill_uniform(into: Vector, progress: Record) -> None:
    """Fill a vector with the numbers that repeated calls to `uniform` would give.

    This is several times as fast as making those calls.
    """
    state = progress.random
    for i in range(into.size):
        state += STRIDE
        into[i] = _mixed(state)
    progress.random = state


@kernel
def shuffle_into(order: Indices, rows: Indices, progress: Record) -> None:
    """Fill `order` with a random permutation of `rows` (Fisher–Yates, inside out)."""
    for i in range(rows.size):
        j = int(uniform(progress) * (i + 1))
        order[i] = order[j]
        order[j] = rows[i]
