"""What the automatic fit tried, and which of them it chose."""

from typing import Literal, Self

from pydantic import Field, model_validator

from annsim.value import Value


class Candidate(Value):
    """One way to model a table."""

    rule: Literal["newlind", "lbfgs", "trainbr"]
    hidden: int = Field(0, ge=0)  # the neurons of one network; 0 is a linear model
    activation: Literal["tansig", "poslin"] = "tansig"
    penalty: float = Field(0, ge=0)  # times ‖W‖², added to the error summed over the rows


class CandidateScore(Value):
    candidate: Candidate
    # The root mean square error on held-out rows: in the data's units for one numeric target, and
    # otherwise in standard deviations and probabilities. None if training diverged.
    error: float | None


class AutoFitResult(Value):
    trials: tuple[CandidateScore, ...]
    chosen: int = Field(ge=0)
    guessing_error: float  # that of always answering with the mean, to set the trials' against
    n_folds: int = Field(ge=0)  # 0 if no row could be held out
    n_folds_used: int = Field(ge=0)
    n_rows: int = Field(ge=0)  # that the folds were cut from
    fingerprint: str  # of the model and data that came of it, which tells if it still holds

    @model_validator(mode="after")
    def _check_chosen(self) -> Self:
        if self.chosen >= len(self.trials):
            raise ValueError("the choice is not one of the trials")
        return self

    @property
    def winner(self) -> CandidateScore:
        return self.trials[self.chosen]
