"""The next step of a stochastic rule in numbers, beside its formula."""

from collections.abc import Iterator, Sequence

from annsim.analysis.step.stochastic import Working, next_working
from annsim.data.cells import Cell
from annsim.gui.state.document import Document
from annsim.gui.views.step.base import StepView, cells_of
from annsim.gui.widgets.tables.numbers import NumberTable
from annsim.i18n import N_, _
from annsim.project.project import Project
from annsim.rules.stochastic.boltzmann import Boltzmann
from annsim.rules.stochastic.gibbs import Gibbs
from annsim.rules.stochastic.metropolis import Annealing
from annsim.rules.stochastic.salesman import SalesmanRule


class WorkingView(StepView):
    def __init__(self, document: Document) -> None:
        table = NumberTable(_(self.title))
        super().__init__(document, table, _("Step"))
        self.table = table

    def sheet_of(self, project: Project) -> Working | str:
        working = next_working(project)
        return working if working.columns else working.caption

    def draw_sheet(self, sheet: Working) -> None:
        self.caption.setText(sheet.caption)
        self.formula.show_formula(self.document.project.stage.rule.formula)
        self.table.cells.lit = sheet.lit
        self.table.show_numbers(sheet.heading, sheet.name_of, sheet.columns)

    def rows(self, picture: Working | str) -> Iterator[Sequence[Cell]]:
        if isinstance(picture, Working):
            yield [picture.heading, *picture.columns]
            for line, values in enumerate(zip(*picture.columns.values(), strict=True)):
                yield [picture.name_of(line), *cells_of(values)]


class ChanceArithmetic(WorkingView):
    name = "chance_arithmetic"
    title = N_("Arithmetic")
    order = 340
    help = N_(
        "The next step in numbers. For a tour by Hopfield: each neuron's potential U and output V, "
        "the sums r and c of its row and column less 1, and the distances L to its neighbours in "
        "the tour. For a tour by annealing: each proposal. For a Boltzmann machine: how often "
        "each pair of units is on together, with the data clamped and running free."
    )

    @classmethod
    def applies(cls, project: Project) -> bool:
        return isinstance(project.stage.rule, SalesmanRule | Boltzmann)


class Draws(WorkingView):
    name = "draws"
    title = N_("Draws")
    order = 360
    help = N_(
        "Where chance comes into the next step: each probability P, beside the random number that "
        "is drawn against it. The seed fixes the draws, so Step does exactly what is shown."
    )

    @classmethod
    def applies(cls, project: Project) -> bool:
        rule = project.stage.rule
        return isinstance(rule, Annealing | Gibbs) and rule.needs_network
