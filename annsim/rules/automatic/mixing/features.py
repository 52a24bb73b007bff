"""What the members of the mix learn from: the inputs, and some fixed ramps across each of them.

All of it is found from the inputs alone, so every fold shares it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.rules.automatic.plain import has_two_values, standardising

MOST_RAMPS_EACH = 8
INPUT_SCALE = 0.4  # makes a standardised input vary about as much as one ramp does
MOST_COMPONENTS, ROWS_FOR_COMPONENTS = 200, 1000


@dataclass(frozen=True)
class Features:
    """The inputs and then the ramps, as columns that are centred and scaled.

    A ramp rises from 0 to 1 between two neighbouring quantiles of one input. A weighted sum of them
    can follow any curve of that input, and is not swayed by a long tail.
    """

    ramp_weights: np.ndarray  # W and b of a satlin layer
    ramp_biases: np.ndarray
    centres: np.ndarray
    factors: np.ndarray
    owners: np.ndarray  # for each column, the input that it comes from

    @classmethod
    def fit(cls, inputs: np.ndarray, n_ramps: int) -> Self:
        """The features of some training rows. Ramps that are left over stay at 0."""
        n_inputs, ramped = inputs.shape[1], np.flatnonzero(~has_two_values(inputs))
        each = min(n_ramps // max(ramped.size, 1), MOST_RAMPS_EACH)
        weights, biases = np.zeros((n_ramps, n_inputs)), np.zeros(n_ramps)
        owners, first = np.zeros(n_ramps, int), 0
        for column in ramped if each else ():
            # Rounding joins knots that differ only in the last digits.
            knots = np.unique(np.quantile(inputs[:, column], np.linspace(0, 1, each + 1)).round(6))
            units = slice(first, first + knots.size - 1)
            weights[units, column], biases[units] = 1 / np.diff(knots), -knots[:-1] / np.diff(knots)
            owners[units], first = column, units.stop
        centres, factors = standardising(inputs)
        ramp_centres = (inputs @ weights.T + biases).clip(0, 1).mean(axis=0)
        ramp_factors = np.full(n_ramps, 2 / np.sqrt(max(each, 1)))
        return cls(
            weights,
            biases,
            centres=np.append(centres, ramp_centres),
            factors=np.append(np.where(factors > 0, factors, 1), ramp_factors),
            owners=np.append(np.arange(n_inputs), owners),
        )

    @property
    def n_inputs(self) -> int:
        return self.ramp_weights.shape[1]

    @property
    def balance(self) -> np.ndarray:
        """A factor for each column, so that an input does not outweigh its own ramps."""
        return np.where(np.arange(self.owners.size) < self.n_inputs, INPUT_SCALE, 1)

    def only(self, is_kept: np.ndarray) -> Self:
        """These features without some of the inputs, which must have no ramps."""
        owners = np.unique(self.owners[is_kept], return_inverse=True)[1]
        weights = self.ramp_weights[:, is_kept[: self.n_inputs]]
        centres, factors = self.centres[is_kept], self.factors[is_kept]
        return type(self)(weights, self.ramp_biases, centres, factors, owners)

    def of(self, inputs: np.ndarray) -> np.ndarray:
        """The features of some rows of coded inputs."""
        ramps = (inputs @ self.ramp_weights.T + self.ramp_biases).clip(0, 1)
        return (np.hstack([inputs, ramps]) - self.centres) * self.factors


def principal_axes(columns: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The directions in which centred columns vary most, as unit rows, the greatest first."""
    sample = columns[sampled(len(columns), ROWS_FOR_COMPONENTS, random)]
    _left, singular, axes = np.linalg.svd(sample, full_matrices=False)
    return axes[singular >= 1e-9 * singular[0]][:MOST_COMPONENTS]


def sampled(n_rows: int, most: float, random: np.random.Generator) -> np.ndarray:
    """All the row numbers, or `most` of them at random."""
    return np.arange(n_rows) if n_rows <= most else random.choice(n_rows, int(most), replace=False)
