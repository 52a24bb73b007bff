"""exp, log, tanh and the logistic function, written so that a loop over them vectorises.

The C library's versions branch, and cost ten times as much; on a small network that is most of
the time. These are accurate to a few units in the last place.
"""

import numpy as np

from annsim.engine.jit.compiler import inline_kernel

LOG2_E = 1.4426950408889634
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # ln 2, split so k·HIGH is exact
EXPONENT_BIAS = 2.0**52 + 1023  # adding this leaves k + 1023 in a float's lowest bits
ROOT_HALF_BITS = 0x3FE6A09E667F3BCD  # the bits of the float √½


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
    """eˣ for |x| ≤ 700. The result is 0 for x < −700, and e⁷⁰⁰ for x > 700."""
    scale, even, odd = _exp_parts(x)
    return 0.0 if x < -700.0 else scale * (even + odd) / (even - odd)


@inline_kernel
def log(x: float) -> float:
    """ln x, for a finite x above 10⁻³⁰⁷. For 0 it gives −709.

    With x = 2ᵏ·m and m between √½ and √2, ln m = 2·artanh(s) for the small s = (m − 1)/(m + 1).
    """
    bits = np.float64(x).view(np.int64)
    k = (bits - ROOT_HALF_BITS) >> 52
    m = np.int64(bits - (k << 52)).view(np.float64)
    s = (m - 1.0) / (m + 1.0)
    s2 = s * s  # artanh(s) = s + s³/3 + s⁵/5 + …
    tail = 1 / 11 + s2 * (1 / 13 + s2 * (1 / 15 + s2 * (1 / 17 + s2 * (1 / 19))))
    series = 1 + s2 * (1 / 3 + s2 * (1 / 5 + s2 * (1 / 7 + s2 * (1 / 9 + s2 * tail))))
    return np.int32(k) * LN2_HIGH + (np.int32(k) * LN2_LOW + 2.0 * s * series)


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
