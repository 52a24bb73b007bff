"""Columns of very many categories. Linear models learn them all, and others the commonest.

No row has two categories of a column, so their part of the normal equations is diagonal and can be
eliminated (Lovell, 1963). The fit is the usual one, but its work grows with the rows and not with
the cube of the categories.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from annsim.data.coding import with_units
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.i18n import _
from annsim.rules.automatic.leaving_out import groups_by_size
from annsim.rules.automatic.plain import Examples, has_two_values

MANY_CATEGORIES = 300
COMMON_SHARE = 0.01  # of the rows
CATEGORIES_PER_OTHER_INPUT = 5  # with fewer, one decomposition of all the inputs is quicker
SPARSE_SHARE = 0.05  # the most cells that are not 0, for sparse products to pay


def common_inputs(data: Dataset) -> np.ndarray:
    """True for each coded input, but for the rarer categories of a column that has very many.

    A few rows can show a category's own level, but not how it bends the other inputs' effects.
    """
    is_common = np.ones(data.coding.n_inputs, bool)
    for coding, units in with_units(data.coding.inputs):
        if coding.width > MANY_CATEGORIES:
            own = data.inputs[:, units].argmax(axis=1)[data.rows(Subset.training)]
            counts = np.bincount(own, minlength=coding.width)
            is_common[units] = counts >= COMMON_SHARE * own.size
            is_common[units.start + counts.argmax()] = True  # in case there is no other input
    return is_common


def rare_categories_sentence() -> str:
    """A sentence for a paper, on the inputs that `common_inputs` leaves out."""
    sentence = _(
        "Of a column with over {many} categories, hidden neurons were given only the commonest, "
        "and any with at least {share:.0%} of the rows."
    )
    return sentence.format(many=MANY_CATEGORIES, share=COMMON_SHARE)


def category_inputs(examples: Examples) -> slice | None:
    """The longest run of two-valued inputs of which no row has two on, if it pays to eliminate."""
    inputs = examples.inputs
    if inputs.shape[1] < MANY_CATEGORIES:
        return None
    is_on, is_binary = (inputs > inputs.min(axis=0)).T.copy(), has_two_values(inputs)
    starts, is_taken = [0], np.zeros(len(inputs), bool)
    for place, rows in enumerate(is_on):
        if not is_binary[place]:
            starts += [place, place + 1]
            is_taken[:] = False
        elif is_taken[rows].any():
            starts.append(place)
            is_taken = rows.copy()
        else:
            is_taken |= rows
    sizes = np.diff(starts, append=len(is_on))
    first, size = starts[sizes.argmax()], sizes.max()
    largest_group = np.unique(examples.groups, return_counts=True)[1].max()
    least = max(MANY_CATEGORIES, CATEGORIES_PER_OTHER_INPUT * (len(is_on) - size), largest_group)
    places = slice(first, first + size)
    return places if size >= least and is_on[places].any() else None


def sparse_inputs(inputs: np.ndarray) -> tuple[Any, np.ndarray] | None:
    """The inputs less some offsets as a sparse matrix, and the offsets. None if it is too full."""
    if inputs.shape[1] < MANY_CATEGORIES:
        return None
    from scipy.sparse import csr_array  # slow to import

    offsets = np.where(has_two_values(inputs), inputs.min(axis=0), inputs.mean(axis=0))
    if np.count_nonzero(inputs != offsets) > SPARSE_SHARE * inputs.size:
        return None
    return csr_array(inputs - offsets), offsets


@dataclass(frozen=True)
class CategoryRidge:
    """Ridge regression on the categories Z and on X, which is the other inputs and a column of 1.

    With the penalty λ and the diagonal D = ZᵀZ + λI, Z explains X by the slopes M = D⁻¹ZᵀX. The
    slopes of X are then those of a regression on the rest, X − ZM.
    """

    places: slice  # of Z among the inputs
    lows: np.ndarray  # each category's input when it is off, which is taken away to give Z
    categories: np.ndarray  # each row's column of Z
    heights: np.ndarray  # each row's entry there, which is 0 if it has no category
    others: np.ndarray  # X

    @classmethod
    def of(cls, inputs: np.ndarray, places: slice) -> Self:
        lows = inputs[:, places].min(axis=0)
        z = inputs[:, places] - lows
        others = np.column_stack([np.delete(inputs, places, axis=1), np.ones(len(inputs))])
        return cls(places, lows, z.argmax(axis=1), z.max(axis=1), others)

    def rank(self) -> int:
        """The rank of the centred inputs."""
        rest = self._rest(self.others, np.finfo(float).tiny)
        n_present = np.unique(self.categories[self.heights > 0]).size
        return n_present + int(np.linalg.matrix_rank(rest, 1e-11 * np.linalg.norm(self.others))) - 1

    def fit(self, targets: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """The slopes of all the inputs and the intercepts, with a row for each output."""
        _basis, of_others = self._regression_on_rest(targets, penalty)
        of_categories = self._slopes(targets - self.others @ of_others, penalty)
        before, after = np.split(of_others[:-1], [self.places.start])
        slopes = np.vstack([before, of_categories, after]).T
        return slopes, of_others[-1] - self.lows @ of_categories

    def left_out_errors(self, examples: Examples, penalties: np.ndarray, seed: int) -> np.ndarray:
        """Each group's squared error if it were left out, as (penalties, groups, outputs).

        As in `leaving_out.py`, with H = Z·D⁻¹·Zᵀ + Q·Qᵀ for the basis Q of the rest.
        """
        targets = examples.targets - examples.targets.mean(axis=0)
        sampled, errors = list(groups_by_size(examples.groups, seed)), []
        for penalty in penalties:
            basis, of_others = self._regression_on_rest(targets, penalty)
            residuals = self._rest(targets - self.others @ of_others, penalty)
            shares, by_size = self.heights / self._diagonal(penalty)[self.categories], []
            for rows in sampled:
                down, across = rows[:, :, None], rows[:, None]
                is_shared = self.categories[down] == self.categories[across]
                hat = is_shared * shares[down] * self.heights[across]
                hat += basis[rows] @ basis[rows].transpose(0, 2, 1)
                left_out = np.linalg.solve(np.eye(rows.shape[1]) - hat, residuals[rows])
                by_size.append((left_out**2).sum(axis=1))
            errors.append(np.concatenate(by_size))
        return np.array(errors)

    def _diagonal(self, penalty: float) -> np.ndarray:
        return np.bincount(self.categories, self.heights**2, self.lows.size) + penalty

    def _slopes(self, columns: np.ndarray, penalty: float) -> np.ndarray:
        """D⁻¹Zᵀ·columns: the slopes of a ridge regression of some columns on Z alone."""
        sums = np.zeros((self.lows.size, columns.shape[1]))
        np.add.at(sums, self.categories, self.heights[:, None] * columns)
        return sums / self._diagonal(penalty)[:, None]

    def _rest(self, columns: np.ndarray, penalty: float) -> np.ndarray:
        """The residuals of that regression."""
        return columns - self.heights[:, None] * self._slopes(columns, penalty)[self.categories]

    def _regression_on_rest(
        self, targets: np.ndarray, penalty: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The basis Q and the slopes of X, by QR with an equation for each penalised slope."""

        def equations(columns: np.ndarray) -> list[np.ndarray]:
            return [self._rest(columns, penalty), penalty**0.5 * self._slopes(columns, penalty)]

        own_slopes = penalty**0.5 * np.eye(self.others.shape[1])[:-1]
        basis, triangle = np.linalg.qr(np.vstack([*equations(self.others), own_slopes]))
        wanted = np.vstack(equations(targets))
        return basis[: len(targets)], np.linalg.solve(triangle, basis[: len(wanted)].T @ wanted)
