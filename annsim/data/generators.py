"""Data sets that are made on the spot. Each declares its settings, its coding and its split."""

from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from annsim.data.dataset import FEWEST_ROWS_TO_SPLIT, NO_SPLIT, Dataset, Split
from annsim.data.formula import evaluate_formula
from annsim.data.table import Column, Table
from annsim.errors import InputError
from annsim.i18n import N_, _
from annsim.value import Value


class Generator(Value):
    title: ClassVar[str]

    def generate(self) -> Dataset:
        raise NotImplementedError


def _two_classes(title: str, points: np.ndarray, classes: np.ndarray, target: str) -> Table:
    columns = (
        Column(name="x1", values=points[:, 0]),
        Column(name="x2", values=points[:, 1]),
        Column(name=target, values=classes).as_target("classification"),
    )
    return Table(name=_(title), columns=columns)


class Xor(Generator):
    title: ClassVar = N_("XOR")

    def generate(self) -> Dataset:
        points = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
        table = _two_classes(self.title, points, points.sum(axis=1) % 2, "xor")
        return Dataset.prepare(table, Split.checked(**NO_SPLIT), "none")


class Sampled(Generator):
    rows: int = Field(300, ge=4, le=1_000_000, title=N_("Rows"))
    noise: float = Field(
        0.05,
        ge=0,
        le=1e6,
        title=N_("Noise"),
        description=N_("The standard deviation of the Gaussian noise that is added."),
    )
    seed: int = Field(1, ge=0, lt=2**31, title=N_("Seed"))

    def _prepared(self, table: Table) -> Dataset:
        held_out = 20 if self.rows >= FEWEST_ROWS_TO_SPLIT else 0
        return Dataset.prepare(table, Split(validation=held_out, test=0))


class TwoShapes(Sampled):
    """Two classes of points in the plane, each scattered about a curve."""

    def curve(self, along: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Points as complex numbers, `along` (0 to 1) the first class's curve or the `second`."""
        raise NotImplementedError

    def generate(self) -> Dataset:
        second = np.arange(self.rows) % 2
        on_curve = self.curve(np.linspace(0, 1, self.rows), second)
        points = np.column_stack([on_curve.real, on_curve.imag])
        points += np.random.default_rng(self.seed).normal(0, self.noise, points.shape)
        return self._prepared(_two_classes(self.title, points, second, "class"))


class Circles(TwoShapes):
    title: ClassVar = N_("Circles")

    def curve(self, along: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.where(second, 0.45, 1.0) * np.exp(2j * np.pi * along)


class Moons(TwoShapes):
    title: ClassVar = N_("Moons")

    def curve(self, along: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.where(second, -1, 1) * (np.exp(1j * np.pi * along) - (0.5 + 0.25j))


class Spirals(TwoShapes):
    title: ClassVar = N_("Two spirals")
    noise: float = Field(0.02, ge=0, le=1e6, title=N_("Noise"))

    def curve(self, along: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.where(second, -1, 1) * (0.12 + 0.88 * along) * np.exp(2.6j * np.pi * along)


class Function(Sampled):
    title: ClassVar = N_("Typed function")
    formula: str = Field(
        "sin(2*pi*x) * exp(-x)",
        title=N_("Function"),
        description=N_("Of x, or of x1 and x2, with + − * / ^ and sin, exp, sqrt and the like."),
    )
    start: float = Field(-1, ge=-1e12, title=N_("From"))
    end: float = Field(1, le=1e12, title=N_("To"))

    @model_validator(mode="after")
    def _check_formula_and_interval(self) -> Self:
        evaluate_formula(self.formula, dict.fromkeys(self._variables(), 1.0))
        if self.start >= self.end:
            raise InputError(_("The interval must end after it starts."))
        return self

    def _variables(self) -> list[str]:
        return ["x1", "x2"] if "x1" in self.formula or "x2" in self.formula else ["x"]

    def generate(self) -> Dataset:
        random = np.random.default_rng(self.seed)
        if len(self._variables()) == 2:
            first, second = random.uniform(self.start, self.end, (2, self.rows))
            inputs = {"x1": first, "x2": second}
        else:
            inputs = {"x": np.linspace(self.start, self.end, self.rows)}
        values = evaluate_formula(self.formula, inputs) + random.normal(0, self.noise, self.rows)
        if not np.isfinite(values).all():
            raise InputError(_("The function has no value on part of the interval; narrow it."))
        columns = [Column(name=name, values=cells) for name, cells in inputs.items()]
        columns.append(Column(name="y", role="target", values=values))
        return self._prepared(Table(name=f"y = {self.formula}", columns=tuple(columns)))


GENERATORS: dict[str, type[Generator]] = {
    "xor": Xor,
    "circles": Circles,
    "moons": Moons,
    "spirals": Spirals,
    "function": Function,
}
