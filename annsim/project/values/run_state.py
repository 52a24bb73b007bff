"""A run as a value: all that is needed, beside the weights, to carry on exactly or to go back."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from annsim.data.dataset import Dataset
from annsim.engine.learning.history import History
from annsim.engine.learning.loop import Reason
from annsim.network.model import Network
from annsim.project.values.recipe import Stage
from annsim.project.values.weight_history import WeightHistory
from annsim.value import Integers, NumberRows, Numbers, Value

LARGEST_COUNT = 2**50

Position = tuple[int, int]  # an epoch, and the rows presented since


class Best(Value):
    """The epoch with the lowest validation error so far."""

    epoch: int = Field(ge=0, lt=LARGEST_COUNT)
    error: float
    fails: int = Field(ge=0, lt=LARGEST_COUNT)  # epochs since then with a higher error
    weights: Numbers


class RuleState(Value):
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
    memory: RuleState | None = None  # None makes the rule start afresh
    part_epoch: PartEpoch | None = None
    history: History
    trail: WeightHistory
    checkpoints: tuple["Checkpoint", ...] = ()  # in the order of their positions
    is_edited: bool = False  # since the last step, so that the errors above may be out of date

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
    def position(self) -> Position:
        return self.epoch, self.part_epoch.cursor if self.part_epoch else 0

    @property
    def is_finished(self) -> bool:
        return self.stopped_by != "paused"

    def handed_over(self) -> Self:
        """For another rule to carry on, with no memory and its own chance on validation."""
        return self.but(memory=None, part_epoch=None, best=self.best and self.best.but(fails=0))

    def reopened(self) -> Self:
        """Every edit to a run calls this. Whatever stopped the run has to be tested again."""
        return self.but(stopped_by="paused", is_edited=True)


class Checkpoint(Value):
    """A moment of a run that it can be replayed from, up to the next checkpoint."""

    is_turn: bool  # the run began or was edited here, so no earlier checkpoint leads to this one
    lost_after: Position | None = None  # where a turn has since been forgotten
    network: Network
    recipe: tuple[Stage, ...]
    data: Dataset | None  # None, in a file or a past run, for the same as what follows
    weights: Numbers
    trained: bool
    state: RunState  # with neither a trail nor checkpoints, which the whole run has

    @model_validator(mode="after")
    def _check_stage(self) -> Self:
        if self.state.stage >= len(self.recipe):
            raise ValueError("a checkpoint is past its last stage")
        return self

    @property
    def position(self) -> Position:
        return self.state.position


class PastRun(Value):
    """A run that has been left. Of its data it keeps only a fingerprint."""

    number: int = Field(ge=0)
    fingerprint: str
    yardstick: str = ""  # runs with the same one have errors that can be compared
    network: Network
    recipe: tuple[Stage, ...]
    seed: int
    start_weights: Numbers | None
    weights: Numbers
    run: RunState

    @model_validator(mode="after")
    def _check_stage(self) -> Self:
        if self.run.stage >= len(self.recipe):
            raise ValueError("the run is past the last stage")
        return self

    @property
    def stage(self) -> Stage:
        return self.recipe[self.run.stage]
