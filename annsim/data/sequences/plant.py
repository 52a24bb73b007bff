"""A plant that is typed as a difference equation, and the test signals that excite it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from annsim.data.formula import compile_formula, tidy
from annsim.errors import InputError
from annsim.i18n import _
from annsim.limits import MAX_LAG

# A plant is unstable if its output grows by either of these factors.
RUNAWAY = 1e9  # at any step, compared with the largest input or the start value
STILL_GROWING = 20  # in the last tenth of the steps, compared with the first half

# y(k−1), u[k], or a bare y, which means y(k).
_TERM = re.compile(r"\b([uy])\b(?:\s*[(\[]\s*k\s*(?:([-+])\s*(\d{1,9})\s*)?[)\]])?")


@dataclass(frozen=True)
class DifferenceEquation:
    """y(k) as a function of earlier outputs, of inputs, and of the time."""

    lags: dict[str, tuple[int, ...]]  # of "u" and "y"
    lead: int  # 1 if it was typed as y(k+1) = …, so that its own k is one behind
    formula: str  # the right side, with u_1 for the input at lag 1, and so on
    right_side: Callable[[Mapping[str, Any]], np.ndarray]

    def next_output(self, u: np.ndarray, y: np.ndarray, start: float, k: int) -> float:
        """Compute y(k). Before the first step, the input is 0 and the output is `start`."""
        values = {f"u_{lag}": u[k - lag] if lag <= k else 0.0 for lag in self.lags["u"]}
        values |= {f"y_{lag}": y[k - lag] if lag <= k else start for lag in self.lags["y"]}
        return float(self.right_side(values | {"k": float(k - self.lead)}))


def _shift(term: re.Match[str]) -> int:
    """The offset from k in a term, such as −1 for y(k−1)."""
    return int(term[2] + term[3]) if term[2] else 0


def parse_equation(text: str) -> DifferenceEquation:
    """Parse a typed equation, such as y(k+1) = 0.5*y(k) + u(k)."""
    left, equals, right = tidy(text).lower().partition("=")
    output = _TERM.fullmatch(left.strip())
    if not equals or output is None or output[1] != "y":
        raise InputError(_("Begin the equation with its output, as in y(k+1) = 0.5*y(k) + u(k)."))
    lead = _shift(output)
    lags: dict[str, set[int]] = {"u": set(), "y": set()}

    def as_variable(term: re.Match[str]) -> str:
        name, lag = term[1], lead - _shift(term)
        if lag < (1 if name == "y" else 0):
            message = _("{term} is not known yet when {output} is worked out; use earlier values.")
            raise InputError(message.format(term=term[0], output=output[0]))
        if lag > MAX_LAG:
            raise InputError(_("A lag must be from 0 to {limit:,}.").format(limit=MAX_LAG))
        lags[name].add(lag)
        return f"{name}_{lag}"

    formula = _TERM.sub(as_variable, right)
    right_side = compile_formula(formula, typed=right.strip(), names="y(k), u(k-1), k")
    equation = DifferenceEquation(
        {name: tuple(sorted(found)) for name, found in lags.items()}, lead, formula, right_side
    )
    equation.next_output(np.zeros(1), np.zeros(1), 0.0, 0)  # finds any name that is unknown
    if not any(lags.values()):
        raise InputError(_("The equation needs an input u or an earlier y on its right side."))
    return equation


def excitation(signal: str, n_steps: int, hold: int, random: np.random.Generator) -> np.ndarray:
    """A test signal within ±1. Steps and binary signals keep each value for `hold` time steps."""
    k = np.arange(n_steps)
    if signal == "sines":
        return (np.sin(2 * np.pi * k / 25) + np.sin(2 * np.pi * k / 10)) / 2
    levels = random.uniform(-1, 1, n_steps // hold + 1)
    return (np.where(levels < 0, -1.0, 1.0) if signal == "binary" else levels)[k // hold]


def simulate(equation: DifferenceEquation, u: np.ndarray, start: float) -> np.ndarray:
    """The plant's output for the input `u`. An unstable plant raises an `InputError`."""
    y = np.zeros(u.size)
    limit = RUNAWAY * max(np.abs(u).max(), abs(start), 1)
    for k in range(u.size):
        y[k] = equation.next_output(u, y, start, k)
        is_already_large = np.abs(y[max(k - 1, 0) : k]).max(initial=0) > limit**0.25
        if not np.isfinite(y[k]) and not is_already_large:
            message = _(
                "The equation has no finite value at step {step:,}; look for a division by 0, "
                "or the root or logarithm of a negative number."
            )
            raise InputError(message.format(step=k))
        if not abs(y[k]) <= limit:
            raise _unstable(k)
    size = np.abs(y)
    if size[-y.size // 10 :].max() > STILL_GROWING * size[: y.size // 2].max() > 0 and (
        size.max() > STILL_GROWING * max(np.abs(u).max(), abs(start))
    ):
        raise _unstable(y.size - 1)
    return y


def _unstable(step: int) -> InputError:
    message = _(
        "The plant is unstable: by step {step:,} its output is growing without limit; "
        "use smaller coefficients or a smaller amplitude."
    )
    return InputError(message.format(step=step))
