"""A BP network whose hidden layer is several networks side by side."""

from dataclasses import replace

from annsim.data.dataset import Dataset
from annsim.i18n import N_
from annsim.network.model import Network
from annsim.project.templates.backpropagation import BP, multilayer
from annsim.project.templates.base import Hidden


def _network(data: Dataset, hidden: Hidden) -> Network:
    return multilayer(data.coding, [40] if hidden is None else hidden)


TEMPLATES = (
    replace(
        BP,
        name="committee",
        title=N_("Committee"),
        summary=N_("Five networks of eight neurons, trained apart and averaged."),
        chapter="faster",
        order=150,
        network=_network,
        recipe=lambda network, data, rule: BP.recipe(network, data, rule or "committee"),
        textbook_recipe=None,
        is_main=False,
        is_offered=False,
    ),
)
