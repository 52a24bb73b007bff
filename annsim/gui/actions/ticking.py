"""The command that runs a drawn network by its clock."""

from typing import TYPE_CHECKING

from annsim.gui.actions.base import NETWORK, Action, Group
from annsim.i18n import N_, _
from annsim.project.ticking import ticked

if TYPE_CHECKING:
    from annsim.gui.window import MainWindow


def _tick(window: "MainWindow") -> None:
    window.document.pause()
    if window.document.edit(_("Tick the clock"), ticked):
        window.document.train()


GROUPS = (
    Group(
        NETWORK,
        11,
        [Action("tick", N_("Tick the clock"), _tick, "", lambda d: d.project.network.is_recurrent)],
    ),
)
