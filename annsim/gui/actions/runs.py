"""Commands that go back in a run, and that compare runs."""

from annsim.gui.actions.base import NETWORK, Action, Group, can_train
from annsim.gui.state.document import Document
from annsim.gui.views.training.run_comparison import CompareDialog
from annsim.i18n import N_


def _can_race(document: Document) -> bool:
    """Whether the project can train, under a rule that has a learning curve.

    A run that only steps a clock learns nothing, and the energies of two rules cannot be compared.
    """
    return can_train(document) and document.project.stage.rule.clock.has_learning_curve


GROUPS = (
    Group(
        NETWORK,
        11,
        [
            Action(
                "step_back",
                N_("Step back"),
                lambda w: w.document.rewind.step_back(),
                "F9",
                lambda d: d.training.is_running or d.project.position > (0, 0),
            ),
            Action(
                "to_the_end",
                N_("Return to the end of the run"),
                lambda w: w.document.rewind.go_to(w.document.full_project.position),
                "Shift+F9",
                lambda d: d.rewind.is_rewound,
            ),
            Action(
                "branch",
                N_("Branch here"),
                lambda w: w.document.rewind.branch(),
                "Ctrl+B",
                lambda d: d.rewind.is_rewound,
            ),
        ],
        shows_network=True,
    ),
    Group(
        NETWORK,
        12,
        [
            Action("race", N_("Race rules…"), lambda w: w.race(), "F6", _can_race),
            Action(
                "compare_runs",
                N_("Compare runs…"),
                lambda w: CompareDialog(w, w.document).open(),
                enabled=lambda d: d.project.past_runs,
            ),
        ],
        shows_network=True,
    ),
)
