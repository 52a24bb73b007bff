"""The stored state of a training run, its checkpoints, and past runs.

With the weights, this is all that is needed to resume a run exactly or to rewind it.
"""

from typing import Self

from pydantic import Field, field_validator, model_validator

from annsim.data.dataset import Dataset
from annsim.engine.learning.history import FIXED_SERIES, History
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
    """What a rule keeps between steps, such as its momentum or its current learning rate."""

    steps: int = Field(ge=0, lt=LARGEST_COUNT)
    numbers: dict[str, float]
    vectors: dict[str, Numbers]  # each has a value for each weight
    table: NumberRows | None = None  # a matrix whose layout is up to the rule


class PartEpoch(Value):
    """The progress of a run that is paused in the middle of an epoch."""

    cursor: int = Field(gt=0, lt=LARGEST_COUNT)  # the number of rows presented so far
    order: Integers  # the training rows, in the order of this epoch
    start_weights: Numbers  # the weights to return to if the epoch diverges


class RunState(Value):
    """The state of a training run, apart from its current weights."""

    stopped_by: str = "paused"  # the name of a `Reason`; "paused" if the run can go on
    stage: int = Field(0, ge=0)  # the index in the recipe of the stage in progress
    stage_start: int = Field(0, ge=0, lt=LARGEST_COUNT)  # the epoch at which the stage began
    seconds: float = Field(ge=0)
    # The random generator's state. It is text, since it has more bits than a float holds.
    random: str = Field(pattern="^[0-9a-f]{16}$")
    # The training, validation and test errors after the last whole epoch, in the rule's measure.
    error: float
    validation: float | None = None
    test: float | None = None
    best: Best | None = None
    memory: RuleState | None = None  # the rule state; None makes the rule start afresh
    part_epoch: PartEpoch | None = None
    history: History  # the curves of the errors and of the rule's numbers
    trail: WeightHistory  # the weight history: the weights at spaced epochs
    checkpoints: tuple["Checkpoint", ...] = ()  # in the order of their positions
    is_edited: bool = False  # edited since the last step, so the errors may be out of date

    @field_validator("stopped_by")
    @classmethod
    def _check_reason(cls, name: str) -> str:
        if name not in Reason.__members__:
            raise ValueError("not a reason to stop")
        return name

    @field_validator("history")
    @classmethod
    def _check_curves(cls, history: History) -> History:
        if history.series[: len(FIXED_SERIES)] != FIXED_SERIES:
            raise ValueError("a curve that every run has is missing")
        return history

    @property
    def epoch(self) -> int:
        return self.history.epoch

    @property
    def position(self) -> Position:
        return self.epoch, self.part_epoch.cursor if self.part_epoch else 0

    @property
    def is_finished(self) -> bool:
        return self.stopped_by != "paused"

    def without_rule_state(self) -> Self:
        """The state from which another rule can continue the run.

        The rule state, any unfinished epoch and the count of validation failures are cleared.
        """
        return self.but(memory=None, part_epoch=None, best=self.best and self.best.but(fails=0))

    def reopened(self) -> Self:
        """The state marked as paused and edited, so that the stop rules are tested again.

        Every edit to a run calls this.
        """
        return self.but(stopped_by="paused", is_edited=True)


class Checkpoint(Value):
    """A whole saved state of a run, from which it can be replayed up to the next checkpoint."""

    # True if the run began or was edited here, so that no replay of an earlier checkpoint leads to
    # this state. False for a shortcut, which only makes a replay quicker.
    is_turn: bool
    # The last position that a replay from here can reach, if the checkpoint of a later edit has
    # been dropped. None if a replay can reach the next checkpoint.
    lost_after: Position | None = None
    network: Network
    recipe: tuple[Stage, ...]
    # In a file or a past run, None means the data of the next checkpoint, or of the project.
    data: Dataset | None
    weights: Numbers
    trained: bool
    state: RunState  # without the weight history and checkpoints, which the whole run holds

    @model_validator(mode="after")
    def _check_stage(self) -> Self:
        if self.state.stage >= len(self.recipe):
            raise ValueError("a checkpoint is past its last stage")
        return self

    @property
    def position(self) -> Position:
        return self.state.position


class PastRun(Value):
    """An earlier run, kept for comparing and restoring. Of its data it has only a fingerprint."""

    number: int = Field(ge=0)
    fingerprint: str
    # A key made from the rows and the targets' scaling, or "" if there are no targets. Runs
    # with the same key have errors that can be compared.
    yardstick: str = ""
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
