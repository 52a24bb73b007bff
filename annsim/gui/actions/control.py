"""Commands that begin a control bench."""

from annsim.gui.actions.base import FILE, NETWORK, Action, Group
from annsim.gui.state.document import Document
from annsim.i18n import N_


def _has_sequence_model(document: Document) -> bool:
    """Whether to offer it. A model that cannot be a plant is then refused with the reason."""
    project = document.project
    return project.trained and project.data is not None and project.data.is_sequence


GROUPS = (
    Group(
        FILE,
        11,
        [Action("new_bench", N_("New control bench"), lambda w: w.benches.new())],
        at_start=True,
    ),
    Group(
        NETWORK,
        13,
        [
            Action(
                "close_loop",
                N_("Close the loop"),
                lambda w: w.benches.close_loop(),
                enabled=_has_sequence_model,
            )
        ],
    ),
)
