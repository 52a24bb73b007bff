"""`Trace`: the signals of a trial, as far as it has got, in the plant's own units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.bench.bench import GAIN_NAMES, Bench
from annsim.rules.control.signals import KD, KP, SLOPE, M, U, Y


@dataclass(frozen=True)
class Trace:
    """The steps of the latest trial that have been taken. Each array has an entry for each."""

    bench: Bench
    y: np.ndarray  # the plant's true output
    measured: np.ndarray  # what the sensor read
    u: np.ndarray
    is_at_limit: np.ndarray
    gains: np.ndarray | None  # a row (kp, ki, kd) for each step, if the controller has gains
    slope: np.ndarray | None  # the identifier's ∂y/∂u, if there is one
    has_diverged: bool  # if so, at the step after the last

    @classmethod
    def of(
        cls, bench: Bench, signals: np.ndarray, has_gains: bool, has_slope: bool, has_diverged: bool
    ) -> Self:
        """The trace of a loop's signals."""
        of_u, of_y = bench.input_scale, bench.output_scale
        return cls(
            bench,
            y=signals[Y],
            measured=of_y.raw(signals[M]),
            u=of_u.raw(signals[U]).clip(*bench.limits),
            is_at_limit=np.abs(signals[U]) >= 1,
            gains=signals[KP : KD + 1].T * bench.gain_units if has_gains else None,
            slope=signals[SLOPE] * of_y.half_width / of_u.half_width if has_slope else None,
            has_diverged=has_diverged,
        )

    def __len__(self) -> int:
        return self.y.size

    @property
    def t(self) -> np.ndarray:
        return self.bench.times[: len(self)]

    @property
    def r(self) -> np.ndarray:
        return self.bench.references[: len(self)]

    @property
    def is_complete(self) -> bool:
        """Whether the trial has ended, at its last step or by diverging."""
        return self.has_diverged or len(self) == self.bench.steps

    def columns(self) -> dict[str, np.ndarray]:
        """The signals that exist, by name, in the order of a trace file."""
        found = {"k": np.arange(len(self)), "t": self.t, "r": self.r, "y": self.y}
        found |= {"measured": self.measured, "u": self.u}
        if self.gains is not None:
            found |= dict(zip(GAIN_NAMES, self.gains.T, strict=True))
        return found if self.slope is None else found | {"slope": self.slope}
