"""What is derived from a bench before a controller can run. All of it is in scaled units.

It is stored with the project, so that a file replays exactly.
"""

from typing import Self

import numpy as np
from pydantic import PositiveFloat, model_validator

from annsim.bench.bench import Gains
from annsim.value import Numbers, Value

FEWEST_INVERSE_STEPS, INVERSE_STEPS = 6, 20  # for which a plant's inverse is followed
GROWTH = 1.5  # from the first half of those steps to the second, if that inverse is unstable


class PidTuning(Value):
    """The two fixed PIDs that every controller is compared with. None: every candidate diverged."""

    tuned: Gains | None  # found without knowing the trial's changes of gain, or its noise
    objective: float | None  # the mean cost that `tuned` reached in its two trials
    hindsight: Gains | None  # the best on the trial itself


class LoopResponse(Value):
    """How the loop answers a nudge of u: hⱼ in y after j steps, and gⱼ in Δu one step before."""

    h: Numbers
    g: Numbers

    @model_validator(mode="after")
    def _check_response(self) -> Self:
        if self.h.size != self.g.size or not self.h.any() or not np.isfinite(self.h + self.g).all():
            raise ValueError("the loop response is empty or uneven")
        return self

    @property
    def time_scale(self) -> float:
        """τ, in steps."""
        return float(np.abs(self.h).sum() / np.abs(self.h).max())

    @property
    def has_unstable_inverse(self) -> bool:
        """Whether a single pulse of y would take an ever larger u, as with an unstable zero.

        The response of u over that of y is the plant's inverse, whatever the controller was.
        """
        n_steps = min(self.h.size, INVERSE_STEPS)
        if n_steps < FEWEST_INVERSE_STEPS or not self.h[0]:
            return False
        u, y = np.cumsum(self.g[:n_steps]), self.h[:n_steps]
        with np.errstate(all="ignore"):  # long division gives the inverse's first steps
            sizes = np.abs(np.polydiv(np.pad(u, (0, n_steps - 1)), y)[0])
        return not sizes[n_steps // 2 :].max() <= GROWTH * sizes[: n_steps // 2].max()


class PlantRecord(Value):
    """The test record: inputs u and readings m, from which a controller learns its model."""

    u: Numbers
    m: Numbers
    # s₀, the largest move of m; s₁, the middle of u's range; and s₂, half of that range.
    scales: tuple[PositiveFloat, float, PositiveFloat]

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.u.size != self.m.size:
            raise ValueError("the test record is uneven")
        return self


class LoopTests(Value):
    """The start gains, and the two tests that are made with them. None: that test failed."""

    gains: Gains
    response: LoopResponse | None
    record: PlantRecord | None


class Practice(Value):
    """What a controller found before its first trial. Its weights are the project's start."""

    key: str  # which controller it was: see `Controller.practice_key`
    numbers: dict[str, float]  # such as the usual slope J̄, or the settings that were tuned


class Preparation(Value):
    """The three stages of preparing a bench. Each depends on those before, and None is not done."""

    seed: int  # of the noise, and of the controller's weights
    tuning: PidTuning
    tests: LoopTests | None = None
    practice: Practice | None = None
