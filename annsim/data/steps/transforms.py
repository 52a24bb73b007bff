"""The functions that a column can pass through before it is scaled, such as the log."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from annsim.i18n import N_

TransformName = Literal["log", "log1p", "sqrt"]
Function = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Transform:
    """A rising function with its inverse, so that a target can be turned back to its own units."""

    title: str
    notation: str  # with {} for the argument
    forward: Function
    inverse: Function

    def is_undefined(self, values: np.ndarray) -> np.ndarray:
        """True for each value that the function does not take. A missing value is False."""
        with np.errstate(all="ignore"):
            return ~np.isfinite(self.forward(values)) & ~np.isnan(values)


def _square(roots: np.ndarray) -> np.ndarray:
    return np.square(np.maximum(roots, 0))  # a network's output may be below any square root


TRANSFORMS: dict[TransformName, Transform] = {
    "log": Transform(N_("the log of {name}"), "ln({})", np.log, np.exp),
    "log1p": Transform(N_("the log of 1 + {name}"), "ln(1 + {})", np.log1p, np.expm1),
    "sqrt": Transform(N_("the square root of {name}"), "√({})", np.sqrt, _square),
}
