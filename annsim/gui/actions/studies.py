"""Commands that open a study."""

from functools import partial
from typing import TYPE_CHECKING

from annsim.gui.actions.base import STUDY, Action, Group, can_train
from annsim.gui.dialogs.studies.study import StudyDialog
from annsim.gui.state.document import Document
from annsim.i18n import N_
from annsim.project.faults import is_runnable
from annsim.project.model import learned_targets

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow


def _open(kind: str, window: "MainWindow") -> None:
    StudyDialog(window, kind).open()


def _can_score(document: Document) -> bool:
    return can_train(document) and bool(learned_targets(document.project))


def _can_study_response(document: Document) -> bool:
    """Whether the project has a model without feedback that predicts a target."""
    project = document.project
    is_static = is_runnable(project) and not project.network.is_recurrent
    return document.rewind.target is None and is_static and bool(learned_targets(project))


GROUPS = (
    Group(
        STUDY,
        1,
        [
            Action(
                "sweep",
                N_("Sweep the hidden size or a setting…"),
                partial(_open, "sweep"),
                "Shift+F6",
                can_train,
            ),
            Action("crossval", N_("Cross-validate…"), partial(_open, "crossval"), "", _can_score),
            Action(
                "compare_methods",
                N_("Compare BP, GA-BP, PSO-BP and RBF…"),
                partial(_open, "compare"),
                "",
                _can_score,
            ),
        ],
    ),
    Group(
        STUDY,
        2,
        [
            Action(
                "importance",
                N_("Which inputs matter…"),
                partial(_open, "importance"),
                "",
                _can_study_response,
            ),
            Action(
                "response",
                N_("Response curves and surfaces…"),
                partial(_open, "response"),
                "",
                _can_study_response,
            ),
            Action(
                "optimise",
                N_("Find the best inputs…"),
                partial(_open, "optimise"),
                "",
                _can_study_response,
            ),
        ],
    ),
)
