"""What a study keeps of each run, and saves while it is unfinished so that it can be resumed."""

from pydantic import Field

from annsim.project.values.model_table import Shuffling
from annsim.value import NumberRows, Value


class RunResult(Value):
    """One finished run of a study. The defaults suit a fold that the table of models has made."""

    # For the rows that judge it, as `project/prediction/answers.py` lays them out. None if it
    # diverged, or is judged on its training rows.
    answers: NumberRows | None = None
    shuffling: Shuffling | None = None  # of those rows, if it is a fold of the table of models
    training_scores: dict[str, dict[str, float | None]] = Field(default_factory=dict)  # by target
    error: float | None = None  # on the training rows, in the rule's measure
    epochs: int = 0
    stopped_by: str = ""
    seconds: float | None = None
    starts: int | None = None
    sizes: tuple[int, ...] = ()  # of the layers; for a layer that grows, the neurons placed
    n_weights: int = 0  # likewise
    saturated: float | None = None  # the share of hidden outputs that were saturated at the start

    @property
    def has_diverged(self) -> bool:
        return self.stopped_by == "diverged"
