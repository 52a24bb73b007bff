"""Commands that begin a control bench."""

from annsim.analysis.families.plant_model import why_no_plant
from annsim.gui.actions.base import FILE, NETWORK, Action, Group
from annsim.i18n import N_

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
                enabled=lambda d: not why_no_plant(d.project),
            )
        ],
    ),
)
