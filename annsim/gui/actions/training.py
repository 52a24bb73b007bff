"""Commands that start, pause, step and reset training."""

from typing import TYPE_CHECKING

from annsim.gui.actions.base import NETWORK, Action, Group, needs_data
from annsim.gui.state.document import Document
from annsim.i18n import N_, _
from annsim.project.edits import setup
from annsim.project.edits.clock import ticked

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow


def _train_or_pause(window: "MainWindow") -> None:
    if window.document.training.is_running:
        window.document.training.pause()
    else:
        window.document.training.start()


def _new_weights(window: "MainWindow") -> None:
    window.document.training.pause()
    window.document.edit(_("New start weights"), lambda old: setup.with_seed(old, old.seed + 1))


def _tick(window: "MainWindow") -> None:
    window.document.training.pause()
    if window.document.edit(_("Tick the clock"), ticked):
        window.document.training.start()


def _can_tick(document: Document) -> bool:
    return document.project.network.is_recurrent and needs_data(document)


GROUPS = (
    Group(
        NETWORK,
        10,
        [
            Action(
                "train",
                N_("Train or pause"),
                _train_or_pause,
                "F5",
                lambda d: not d.faults,
                network_key="Space",
            ),
            Action(
                "step",
                N_("Step"),
                lambda w: w.document.training.step_once(),
                "F10",
                lambda d: not d.faults,
            ),
            Action(
                "step_sample",
                N_("Step one sample"),
                lambda w: w.document.training.step_sample(),
                "F11",
                lambda d: not d.faults,
            ),
            Action(
                "reset",
                N_("Reset"),
                lambda w: w.document.training.reset(),
                "Ctrl+R",
                lambda d: d.project.network.links or d.project.run or d.training.is_running,
            ),
            Action("new_weights", N_("New start weights"), _new_weights, "Ctrl+Shift+R"),
        ],
        shows_network=True,
    ),
    Group(
        NETWORK,
        11,
        [Action("tick", N_("Tick the clock"), _tick, "", _can_tick)],
        shows_network=True,
    ),
)
