"""Commands that edit the network, and move about the canvas."""

from functools import partial
from typing import TYPE_CHECKING

from annsim.gui.actions.base import EDIT, VIEW, Action, Group
from annsim.gui.document import Selection
from annsim.i18n import N_, _
from annsim.project import wiring

if TYPE_CHECKING:
    from annsim.gui.window import MainWindow


def _delete(window: "MainWindow") -> None:
    chosen = window.document.selection
    window.document.edit(
        _("Delete"), partial(wiring.remove, names=chosen.layers, ends=chosen.links)
    )


def _select_all(window: "MainWindow") -> None:
    layers = window.document.project.network.layers
    window.document.select(Selection(layers=tuple(layer.name for layer in layers)))


GROUPS = (
    Group(
        EDIT,
        10,
        [
            Action(
                "undo",
                N_("Undo"),
                lambda w: w.document.undo(),
                "Ctrl+Z",
                lambda d: d.history.past or d.is_training,
            ),
            Action(
                "redo",
                N_("Redo"),
                lambda w: w.document.redo(),
                "Ctrl+Y; Ctrl+Shift+Z",
                lambda d: d.history.future,
            ),
        ],
    ),
    Group(
        EDIT,
        20,
        [
            Action("select_all", N_("Select all"), _select_all, "Ctrl+A"),
            Action("delete", N_("Delete"), _delete, "Del; Backspace", lambda d: d.selection),
        ],
    ),
    Group(
        VIEW,
        10,
        [
            Action("zoom_in", N_("Zoom in"), lambda w: w.canvas.zoom_by(1.25), "Ctrl++; Ctrl+="),
            Action("zoom_out", N_("Zoom out"), lambda w: w.canvas.zoom_by(0.8), "Ctrl+-"),
            Action("fit", N_("Fit the network"), lambda w: w.canvas.fit(), "Ctrl+0"),
        ],
    ),
)
