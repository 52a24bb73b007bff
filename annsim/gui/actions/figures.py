"""Commands that copy or save the network as a figure. Views have theirs in their ⋮ menus."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRect

from annsim.gui.actions.base import FILE, Action, Group
from annsim.gui.plots.figure import Figure
from annsim.gui.state.document import Document
from annsim.gui.views.view_figure import figure_of_view
from annsim.i18n import N_, _

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow


def network_figure(window: "MainWindow") -> Figure:
    """The network as a figure: the canvas, or the view that takes its place."""
    if window.canvas_cover.view is not None:
        return figure_of_view(window.canvas_cover.view)
    canvas = window.canvas
    return Figure(
        _("Network"),
        canvas.figure_size(),
        lambda painter, size: canvas.render_figure(painter, QRect(QPoint(), size)),
    )


def _has_layers(document: Document) -> bool:
    return bool(document.project.network.layers)


GROUPS = (
    Group(
        FILE,
        40,
        [
            Action(
                "copy_picture",
                N_("Copy the network as a picture"),
                lambda w: w.figures.copy(network_figure(w)),
                "Ctrl+Shift+C",
                _has_layers,
            ),
            Action(
                "save_picture",
                N_("Save the network as a picture…"),
                lambda w: w.figures.save(network_figure(w)),
                "",
                _has_layers,
            ),
        ],
        shows_network=True,
    ),
)
