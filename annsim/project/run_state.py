"""A run in progress, as a value: all that is needed, beside the weights, to carry on exactly."""

from typing import Self

from pydantic import Field, field_validator

from annsim.engine.history import History
from annsim.engine.loop import Reason
from annsim.project.trail import Trail
from annsim.value import Integers, NumberRows, Numbers, Value

LARGEST_COUNT = 2**50


class Best(Value):
    """The epoch with the lowest validation error so far."""

    epoch: int = Field(ge=0, lt=LARGEST_COUNT)
    error: float
    fails: int = Field(ge=0, lt=LARGEST_COUNT)  # epochs since then with a higher error
    weights: Numbers


class Memory(Value):
    """What a rule remembers from one step to the next."""

    steps: int = Field(ge=0, lt=LARGEST_COUNT)
    numbers: dict[str, float]
    vectors: dict[str, Numbers]
    table: NumberRows | None = None


class PartEpoch(Value):
    """Where a run stands when it is paused inside an epoch."""

    cursor: int = Field(gt=0, lt=LARGEST_COUNT)
    order: Integers
    start_weights: Numbers  # to fall back on, should the epoch diverge


class RunState(Value):
    stopped_by: str = "paused"
    stage: int = Field(0, ge=0)
    stage_start: int = Field(0, ge=0, lt=LARGEST_COUNT)  # the epoch at which the stage began
    seconds: float = Field(ge=0)
    random: str = Field(pattern="^[0-9a-f]{16}$")  # as text, since it has more bits than a float
    error: float  # these three are in the rule's measure, at the end of the last whole epoch
    validation: float | None = None
    test: float | None = None
    best: Best | None = None
    memory: Memory | None = None  # None makes the rule start afresh
    part_epoch: PartEpoch | None = None
    history: History
    trail: Trail

    @field_validator("stopped_by")
    @classmethod
    def _check_reason(cls, name: str) -> str:
        if name not in Reason.__members__:
            raise ValueError("not a reason to stop")
        return name

    @property
    def epoch(self) -> int:
        return self.history.epoch

    @property
    def is_finished(self) -> bool:
        return self.stopped_by != "paused"

    def handed_over(self) -> Self:
        """For another rule to carry on, with no memory and its own chance on validation."""
        return self.but(memory=None, part_epoch=None, best=self.best and self.best.but(fails=0))

    def reopened(self) -> Self:
        """After an edit, whatever stopped the run has to be tested again."""
        return self.but(stopped_by="paused")
