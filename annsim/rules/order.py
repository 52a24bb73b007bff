"""The presentation order: when a rule changes the weights, and which row it sees next."""

from typing import Any, Literal

from pydantic import Field

from annsim.i18n import N_
from annsim.rules.settings import RESTARTS

Order = Literal["trainb", "trainc", "trainr", "trains"]

ORDER_TITLES = {
    "trainb": N_("all rows (batch)"),
    "trainc": N_("each row"),
    "trainr": N_("each, shuffled"),
    "trains": N_("each time step"),
}


def presentation_order(default: Order) -> Any:
    """The field for `order`, which says when the weights are updated."""
    return Field(
        default,
        title=N_("Update after"),
        description=N_(
            "trainb changes the weights once an epoch, for all rows together. trainc changes them "
            "after each row, in the stored order, and trainr in a new random order every epoch. "
            "trains takes the rows as the time steps of one sequence."
        ),
        json_schema_extra={**RESTARTS, "titles": ORDER_TITLES},
    )
