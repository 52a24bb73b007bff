"""exp, tanh and the logistic function, written so that a loop over them vectorises.

The C library's versions branch, and cost ten times as much; on a small network that is most of
the time. These are accurate to a few units in the last place.
"""

import numpy as np

from annsim.engine.compiler import inline_kernel

LOG2_E = 1.4426950408889634
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # ln 2, split so k·HIGH is exact
EXPONENT_BIAS = 2.0**52 + 1023  # adding this leaves k + 1023 in a float's lowest bits


@inline_kernel
def _exp_parts(x: float) -> tuple[float, float, float]:
    """(s, E, O) such that eˣ = s·(E + O)/(E − O).

    With x = k·ln 2 + r, s is 2ᵏ, and E and O are the even and odd terms of eʳ's Padé approximant.
    """
    x = 700.0 if x > 700.0 else x  # written as comparisons so that NaN passes through
    x = -700.0 if x < -700.0 else x
    k = np.rint(x * LOG2_E)
    r = x - k * LN2_HIGH - k * LN2_LOW
    r2 = r * r
    even = 1.0 + r2 * (5 / 44 + r2 * (1 / 792 + r2 * (1 / 665280)))
    odd = r * (1 / 2 + r2 * (1 / 66 + r2 * (1 / 15840)))
    bits = np.float64(k + EXPONENT_BIAS).view(np.int64) << 52
    return np.int64(bits).view(np.float64), even, odd


@inline_kernel
def exp(x: float) -> float:
    """eˣ for |x| ≤ 700. Below that it is 0, and above it stays at e⁷⁰⁰."""
    scale, even, odd = _exp_parts(x)
    return 0.0 if x < -700.0 else scale * (even + odd) / (even - odd)


@inline_kernel
def tanh(x: float) -> float:
    # (e²ˣ − 1)/(e²ˣ + 1), arranged so that nothing cancels near 0, where the scale is 1.
    scale, even, odd = _exp_parts(2.0 * x)
    below, above = scale - 1.0, scale + 1.0
    return (below * even + above * odd) / (above * even + below * odd)


@inline_kernel
def logistic(x: float) -> float:
    scale, even, odd = _exp_parts(-x)
    return (even - odd) / ((even - odd) + scale * (even + odd))
