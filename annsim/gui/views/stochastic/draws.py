"""The view of the random numbers that decide a stochastic rule's next step."""

from annsim.analysis.step.table import explained_step
from annsim.gui.views.step.table import StepTableView
from annsim.i18n import N_
from annsim.project.project import Project
from annsim.rules.step_table import StepTable
from annsim.rules.stochastic.gibbs import Gibbs
from annsim.rules.stochastic.metropolis import Annealing


class Draws(StepTableView):
    """The table of a step's probabilities and random numbers.

    It is for rules whose Arithmetic tab shows their states or weights instead.
    """

    name = "draws"
    title = N_("Draws")
    order = 360
    help = N_(
        "The random part of the next step: each probability P, beside the random number that "
        "is drawn against it. The seed fixes the draws, so Step does exactly what is shown."
    )

    @classmethod
    def applies(cls, project: Project) -> bool:
        rule = project.stage.rule
        return isinstance(rule, Annealing | Gibbs) and rule.problem.has_network

    def table_of(self, project: Project) -> StepTable:
        return explained_step(project)
