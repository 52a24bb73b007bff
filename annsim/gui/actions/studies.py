"""Commands that lead to a study on the Results page."""

from annsim.gui.actions.base import STUDY, Action, Group, can_train
from annsim.gui.state.document import Document
from annsim.i18n import N_
from annsim.project.faults import is_runnable
from annsim.project.model import learned_targets


def _can_score(document: Document) -> bool:
    return can_train(document) and bool(learned_targets(document.project))


def _can_study_response(document: Document) -> bool:
    """Whether the project has a model without feedback that predicts a target."""
    project = document.project
    is_static = is_runnable(project) and not project.network.is_recurrent
    return document.rewind.target is None and is_static and bool(learned_targets(project))


CAN_STUDY = {  # by the kind of study
    "sweep": can_train,
    "crossval": _can_score,
    "compare": _can_score,
    "importance": _can_study_response,
    "response": _can_study_response,
    "optimise": _can_study_response,
}


def _study(kind: str, text: str, shortcut: str = "", name: str = "") -> Action:
    return Action(name or kind, text, lambda w: w.show_results(kind), shortcut, CAN_STUDY[kind])


GROUPS = (
    Group(
        STUDY,
        1,
        [
            _study("sweep", N_("Sweep the hidden size or a setting…"), "Shift+F6"),
            _study("crossval", N_("Cross-validate…")),
            _study("compare", N_("Compare BP, GA-BP, PSO-BP and RBF…"), name="compare_methods"),
        ],
    ),
    Group(
        STUDY,
        2,
        [
            Action(
                "importance",
                N_("Which inputs matter…"),
                lambda w: w.show_results("inputs"),
                enabled=_can_study_response,
            ),
            _study("response", N_("Response curves and surfaces…")),
            _study("optimise", N_("Find the best inputs…")),
        ],
    ),
)
