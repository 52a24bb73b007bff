"""What the automatic fit of version 0.1 stored: the models that it tried, and the one it chose."""

from typing import Literal, Self

from pydantic import Field, model_validator

from annsim.value import Value


class Candidate(Value):
    """A model that the automatic fit can try: a rule, a hidden layer and a weight penalty."""

    rule: Literal["newlind", "lbfgs", "trainbr"]
    hidden: int = Field(0, ge=0)  # the neurons of one network; 0 is a linear model
    activation: Literal["tansig", "poslin"] = "tansig"
    penalty: float = Field(0, ge=0)  # times ‖W‖², added to the error summed over the rows


class CandidateScore(Value):
    """A candidate with the error that it scored."""

    candidate: Candidate
    # The root mean square error on held-out rows: in the data's units for one numeric target, and
    # otherwise in standard deviations and probabilities. None if training diverged.
    error: float | None


class AutoFitResult(Value):
    """The candidates that the automatic fit tried, and how it compared them."""

    trials: tuple[CandidateScore, ...]
    chosen: int = Field(ge=0)  # the index of the winner in `trials`
    guessing_error: float  # the baseline: the error of always predicting the mean
    n_folds: int = Field(ge=0)  # 0 if no row could be held out
    n_folds_used: int = Field(ge=0)
    n_rows: int = Field(ge=0)  # the number of rows that were divided into folds
    fingerprint: str  # of the resulting model and data, to tell if they have since been changed

    @model_validator(mode="after")
    def _check_chosen(self) -> Self:
        if self.chosen >= len(self.trials):
            raise ValueError("the choice is not one of the trials")
        return self

    @property
    def winner(self) -> CandidateScore:
        return self.trials[self.chosen]
