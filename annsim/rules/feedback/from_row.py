"""The base class of the rules that learn nothing, and only run a network from one row of data."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from annsim.engine.learning.run import Run
from annsim.i18n import N_, _
from annsim.rules.base import Effect, Rule
from annsim.rules.clocks import STEPS
from annsim.rules.feedback import FAMILY
from annsim.rules.refusal import Refusal
from annsim.rules.settings import RESTARTS


class StartsFromRow(Rule):
    """A rule that runs the network from the training row that its setting `row` names."""

    row: int = Field(
        1,
        ge=1,
        title=N_("Use row"),
        description=N_("The training row that the network is given."),
        json_schema_extra=RESTARTS,
    )

    family: ClassVar = FAMILY
    clock: ClassVar = STEPS
    effect: ClassVar = Effect.NONE

    def row_refusal(self, n_rows: int) -> Refusal | None:
        """Refuse a row number that is past the last training row."""
        if not self.row > n_rows > 0:
            return None
        sentence = _("There is no training row {number:,}; the last is {last:,}.")
        return Refusal(
            sentence.format(number=self.row, last=n_rows),
            settings={"row": 1},
            fix=_("Use row 1"),
        )

    def start_of(self, run: Run) -> np.ndarray:
        """The coded inputs of the chosen row."""
        return run.samples.inputs[run.rows[self.row - 1]]
