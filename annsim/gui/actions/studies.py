"""Commands that lead to a study on the Results page."""

from functools import partial

from annsim.gui.actions.base import STUDY, Action, Group
from annsim.gui.state.studying import can_study
from annsim.i18n import N_
from annsim.project.compared_models import model_in_use


def _study(kind: str, text: str, shortcut: str = "", name: str = "") -> Action:
    return Action(
        name or kind, text, lambda w: w.show_results(kind), shortcut, partial(can_study, kind)
    )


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
                lambda w: w.show_results(
                    "inputs" if model_in_use(w.document.project) else "importance"
                ),
                enabled=partial(can_study, "importance"),
            ),
            _study("response", N_("Response curves and surfaces…")),
            _study("optimise", N_("Find the best inputs…")),
        ],
    ),
)
