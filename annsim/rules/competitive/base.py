"""What the competitive rules have in common."""

from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from annsim.engine.passes.plan import units_of
from annsim.i18n import N_, _
from annsim.network.competition import competing_layer, prototype_layer
from annsim.network.model import Network
from annsim.rules.base import Rule
from annsim.rules.clocks import SAMPLES
from annsim.rules.competitive import FAMILY
from annsim.rules.measures import Measure
from annsim.rules.order import ORDER_TITLES
from annsim.rules.problems import Unlabelled
from annsim.rules.refusal import Refusal
from annsim.rules.settings import ADVANCED, RESTARTS

RowOrder = Literal["trainc", "trainr"]


def row_order(default: RowOrder) -> Any:
    """The field for `order` in a rule that always updates after each row."""
    marks: dict[str, Any] = RESTARTS | ADVANCED | {"titles": ORDER_TITLES}
    return Field(
        default,
        title=N_("Update after"),
        description=N_(
            "trainc presents the rows in the stored order, and trainr in a new random order "
            "every epoch."
        ),
        json_schema_extra=marks,
    )


def by_unit(network: Network, values: np.ndarray) -> np.ndarray:
    """A value for each unit of the network: `values` for the competing layer, and NaN elsewhere."""
    layer = competing_layer(network)
    assert layer is not None
    spread = np.full(network.n_units, np.nan)
    spread[units_of(network, (layer,))] = values
    return spread


class ClusteringRule(Rule):
    """Base class of the unsupervised rules that move prototypes until they represent the rows."""

    family: ClassVar = FAMILY
    problem: ClassVar = Unlabelled
    clock: ClassVar = SAMPLES
    measure: ClassVar = Measure("quantisation", N_("quantisation error"))

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        if prototype_layer(network) is None or len(network.layers) != 2:
            sentence = _(
                "{rule} needs one layer of neurons that compete by distance, with no widths, "
                "fed straight by the inputs."
            )
            return Refusal(sentence.format(rule=self.name), rebuild=True)
        return None
