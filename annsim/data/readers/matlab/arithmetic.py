"""Arithmetic on matrices as MATLAB does it, with a limit on the total size of the results."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from annsim.data.formula import FUNCTIONS
from annsim.data.table import check_cell_count

CONSTANTS = {"pi": np.pi, "NaN": np.nan, "nan": np.nan}
ELEMENTWISE = {name: f for name, f in FUNCTIONS.items() if name not in ("min", "max", "ln")}
MAKERS = ("zeros", "ones", "eye", "rand", "randn")
FUNCTION_NAMES = {*CONSTANTS, *ELEMENTWISE, *MAKERS, "linspace", "size", "length", "numel"}
OPERATORS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}


class MatlabWorkspace:
    """The variables of a MATLAB script, and the operations that it can apply to them."""

    def __init__(self) -> None:
        self.variables: dict[str, np.ndarray] = {}
        self.used_random = False
        self._random = np.random.default_rng(1)
        self._n_cells = 0

    def spend(self, n_cells: int) -> None:
        """Count cells against the limit, before they are allocated.

        One budget covers every operation, so no script can take much time or memory.
        """
        self._n_cells += n_cells
        check_cell_count(self._n_cells)

    def combine(self, operator: str, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Apply a binary operator, such as + or .*, to two matrices."""
        if operator == "*" and left.size != 1 and right.size != 1:
            self.spend(max(len(left) * right.shape[1], left.size * right.shape[1] // 100))
            return left @ right
        if (operator == "/" and right.size != 1) or (
            operator == "^" and left.size * right.size > 1
        ):
            raise ValueError("matrix division and matrix powers are not supported")
        self.spend(math.prod(np.broadcast_shapes(left.shape, right.shape)))
        return OPERATORS[operator[-1]](left, right)

    def colon(self, *parts: np.ndarray) -> np.ndarray:
        """The row vector first:last or first:step:last."""
        numbers = [part.item() for part in parts]
        first, step, last = numbers if len(numbers) != 2 else (numbers[0], 1.0, numbers[1])
        count = max(math.floor((last - first) / step + 1e-10) + 1, 0) if step else 0
        self.spend(count)
        # -1 + 7 × 0.1 is -0.29999999999999993 in binary, where -0.3 was meant.
        decimals = 14 - math.floor(math.log10(max(abs(first), abs(last)) or 1))
        values = first + step * np.arange(count)
        is_short = round(first, decimals - 4) == first and round(step, decimals - 4) == step
        return (values.round(decimals) if is_short and 0 < decimals < 23 else values)[None]

    def join(self, rows: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
        """Concatenate rows of matrices, as [a b; c d] does."""
        blocks = [filled for row in rows if (filled := [part for part in row if part.size])]
        self.spend(sum(part.size for row in blocks for part in row))
        return np.vstack([np.hstack(row) for row in blocks]) if blocks else np.zeros((0, 0))

    def pick(self, matrix: np.ndarray, subscripts: Sequence[np.ndarray | None]) -> np.ndarray:
        """Index a matrix by one or two subscripts, counted from 1. None is a bare colon."""
        lengths = matrix.shape if len(subscripts) == 2 else (matrix.size,)
        places = []
        for given, length in zip(subscripts, lengths, strict=True):
            numbers = np.arange(1, length + 1) if given is None else given.ravel("F")
            if not ((numbers >= 1) & (numbers <= length) & (numbers % 1 == 0)).all():
                raise IndexError("a subscript is out of range")
            places.append(numbers.astype(int) - 1)
        self.spend(math.prod(each.size for each in places))
        if len(places) == 2:
            return matrix[np.ix_(*places)]
        picked, given = matrix[np.unravel_index(places[0], matrix.shape, "F")], subscripts[0]
        if given is not None and 1 not in given.shape:
            return picked.reshape(given.shape, order="F")
        if given is None or (matrix if 1 in matrix.shape else given).shape[1] == 1:
            return picked[:, None]
        return picked[None]

    def call(self, name: str, arguments: Sequence[np.ndarray]) -> np.ndarray:
        """Evaluate one of the functions or constants in `FUNCTION_NAMES`."""
        if name in CONSTANTS and not arguments:
            return np.array([[CONSTANTS[name]]])
        if name in ELEMENTWISE:
            self.spend(arguments[0].size)
            return ELEMENTWISE[name](*arguments)
        if name in MAKERS:
            return self._new_matrix(
                name, [int(n) for each in arguments for n in each.ravel()[:3]] or [1]
            )
        if name == "linspace":
            first, last, count = [*(each.item() for each in arguments), 100][:3]
            self.spend(max(int(count), 0))
            return np.linspace(first, last, int(count))[None]
        shape = arguments[0].shape
        if name == "size" and len(arguments) == 2:
            return np.array([[shape[(1, 2).index(arguments[1].item())]]], float)
        sizes = {"size": shape, "length": [max(shape)], "numel": [math.prod(shape)]}
        if name not in sizes:
            raise ValueError(name)
        return np.array([sizes[name]], float)

    def _new_matrix(self, name: str, sizes: list[int]) -> np.ndarray:
        """The result of zeros, ones, eye, rand or randn."""
        height, width = (max(size, 0) for size in (sizes * 2 if len(sizes) == 1 else sizes))
        self.spend(max(height * width, height, width))
        self.used_random |= name.startswith("rand")
        makers: dict[str, Callable[[tuple[int, int]], np.ndarray]] = {
            "zeros": np.zeros,
            "ones": np.ones,
            "eye": lambda shape: np.eye(*shape),
            "rand": self._random.random,
            "randn": self._random.standard_normal,
        }
        return makers[name]((height, width))
