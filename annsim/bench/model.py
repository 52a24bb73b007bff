"""A plant that is a trained network: a frozen copy of a model that was identified from a log."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from annsim.data.coding import NumberCoding
from annsim.limits import MAX_LAG
from annsim.network.model import Network
from annsim.stored_text import StoredText
from annsim.value import Numbers, Value


class PlantTap(Value):
    """One input unit of a model: the plant's u or y of some steps before, and how it is coded."""

    signal: Literal["u", "y"]
    lag: int = Field(ge=1, le=MAX_LAG + 1)
    coding: NumberCoding


class PlantModel(Value):
    """A network that gives y(k) from earlier u and from its own earlier y, with facts about it."""

    input_name: str
    network: Network
    weights: Numbers
    taps: tuple[PlantTap, ...]
    target: NumberCoding
    # Whether the model took u of the same row. In a loop, that u comes from the step before.
    is_delayed: bool = False
    free_run_rmse: float | None = None  # the model's headline: see `horizon_scores`
    linear_free_run_rmse: float | None = None
    held_inputs: tuple[float, ...] = ()
    steady_outputs: tuple[float | None, ...] = ()  # for each held input; None if it never settles
    warnings: tuple[StoredText, ...] = ()  # about the log's test signal, and the steady outputs

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        network = self.network
        fits = (network.n_inputs, network.n_outputs) == (len(self.taps), 1)
        has_weights = self.weights.size == network.n_weights and np.isfinite(self.weights).all()
        has_input = any(tap.signal == "u" for tap in self.taps)
        if not (fits and has_weights and has_input):
            raise ValueError("the plant's network does not fit its weights and inputs")
        if len(self.held_inputs) != len(self.steady_outputs):
            raise ValueError("each held input needs a steady output")
        return self

    @property
    def input(self) -> NumberCoding:
        """The coding of u, which has its range in the training rows."""
        return next(tap.coding for tap in self.taps if tap.signal == "u")

    @property
    def steady_gain(self) -> float:
        """The range of the steady outputs over that of their inputs, or 0 if one never settles."""
        outputs = [each for each in self.steady_outputs if each is not None]
        if not outputs or None in self.steady_outputs or not np.ptp(self.held_inputs):
            return 0
        return float(np.ptp(outputs) / np.ptp(self.held_inputs))

    @property
    def lags(self) -> dict[str, tuple[int, ...]]:
        """The lags of "u" and of "y"."""
        return {name: tuple(tap.lag for tap in self.taps if tap.signal == name) for name in "uy"}
