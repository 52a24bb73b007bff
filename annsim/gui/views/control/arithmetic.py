"""The Arithmetic tab of a controller."""

from annsim.analysis.step.table import explained_step
from annsim.gui.state.document import Document
from annsim.gui.views.step.table import StepTableView
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import N_, _
from annsim.project.project import Project
from annsim.project.runs.preparing import is_prepared
from annsim.project.suitability import is_on_bench
from annsim.rules.step_table import StepTable

WIDEST = 64  # digits, so that the eye can go from a formula to its value


class ControlArithmetic(StepTableView):
    """The numbers by which the controller comes to its next u."""

    name = "control_arithmetic"
    title = N_("Arithmetic")
    order = 351
    help = N_(
        "The next time step in numbers, all scaled: the reading and the error, how the controller "
        "comes to u, and how one of its weights changes. Rewind in the Trial view to see any step."
    )

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.lines.setMaximumWidth(digits_width(WIDEST))

    @classmethod
    def applies(cls, project: Project) -> bool:
        return is_on_bench(project)

    def table_of(self, project: Project) -> StepTable:
        if not is_prepared(project):
            return StepTable(_("The PID is not tuned yet."))
        return explained_step(project)
