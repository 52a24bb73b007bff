"""The command that chooses and trains a model."""

from typing import TYPE_CHECKING

from annsim.gui.actions.base import DATA, Action, Group
from annsim.i18n import N_

if TYPE_CHECKING:
    from annsim.gui.window import MainWindow


def _fit(window: "MainWindow") -> None:
    if window.document.project.data is None:
        window.files.choose_and_fit()
    else:
        window.files.fit()


GROUPS = (
    Group(
        DATA, 9, [Action("fit_data", N_("Fit my data…"), _fit, "F7", lambda d: not d.heading_for)]
    ),
)
