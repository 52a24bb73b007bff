"""A transfer function, sampled exactly behind a zero-order hold."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annsim.errors import InputError
from annsim.i18n import _

HIGHEST_ORDER = 10


class SampledSystem(NamedTuple):
    """x(k+1) = transition·x(k) + newer·v(k−n) + older·v(k−n−1), and y(k) = readout·x(k).

    n is the whole samples in the dead time. `older` is 0 unless there is a fraction of one too.
    """

    transition: np.ndarray
    newer: np.ndarray
    older: np.ndarray
    readout: np.ndarray


def _trimmed(coefficients: Sequence[float]) -> np.ndarray:
    return np.trim_zeros(np.array(coefficients, float), "f")


def check_transfer_function(numerator: Sequence[float], denominator: Sequence[float]) -> None:
    """Raise an `InputError` unless these coefficients give a plant that can be sampled."""
    above, below = _trimmed(numerator).size, _trimmed(denominator).size
    if not (above and below):
        raise InputError(_("The numerator and the denominator each need a number that is not 0."))
    if above >= below:
        raise InputError(
            _(
                "The transfer function is not strictly proper; its denominator needs a higher "
                "power of s than its numerator."
            )
        )
    if below - 1 > HIGHEST_ORDER:
        message = _("The transfer function is of order {order}, and the limit is {limit}.")
        raise InputError(message.format(order=below - 1, limit=HIGHEST_ORDER))


def steady_gain(numerator: Sequence[float], denominator: Sequence[float], seconds: float) -> float:
    """G(0), or 0 if the plant does not settle, or has a time constant of more than `seconds`."""
    with np.errstate(all="ignore"):
        monic = _trimmed(denominator) / _trimmed(denominator)[0]
        settles = np.isfinite(monic).all() and (np.roots(monic).real * seconds < -1).all()
    return numerator[-1] / denominator[-1] if settles and denominator[-1] else 0


def whole_samples(dead_samples: float) -> int:
    """The whole samples in a dead time. 0.3/0.1 counts as 3, though it is computed as 2.99…"""
    return math.floor(dead_samples + 1e-9)


def sampled(
    numerator: Sequence[float], denominator: Sequence[float], dead_time: float, sample_time: float
) -> SampledSystem:
    """A transfer function as a sampled system in state space.

    A polynomial in z would lose all its digits for a slow plant of high order.
    """
    from scipy.linalg import expm, matrix_balance

    above, below = _trimmed(numerator), _trimmed(denominator)
    order = below.size - 1
    dead_samples = dead_time / sample_time
    fraction = max(dead_samples - whole_samples(dead_samples), 0.0)
    with np.errstate(all="ignore"):
        in_samples = sample_time ** np.arange(1.0, order + 1) / below[0]  # so that Ts is 1
        companion = np.eye(order, k=-1)
        companion[0] = -below[1:] * in_samples
        readout = np.pad(above, (order - above.size, 0)) * in_samples
        if np.isfinite(companion).all():
            balanced, (scales, _order) = matrix_balance(companion, permute=False, separate=True)
            # exp([[A, B], [0, 0]]·t) holds exp(A·t), and beside it Γ(t) = ∫ exp(A·s)·B ds.
            joint = np.zeros((order + 1, order + 1))
            joint[:order, :order], joint[0, order] = balanced, 1.0
            whole, newer = expm(joint)[:order], expm(joint * (1 - fraction))[:order, order]
            readout *= scales / scales[0]
            system = SampledSystem(whole[:, :order], newer, whole[:, order] - newer, readout)
            if all(np.isfinite(each).all() for each in system):
                return system
    raise InputError(
        _("The transfer function overflows within one sample; use a shorter sample time.")
    )
