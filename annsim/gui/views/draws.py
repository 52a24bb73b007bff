"""The next step of a stochastic rule in numbers, beside its formula."""

from collections.abc import Iterator, Sequence

import numpy as np

from annsim.analysis.draws import Working, next_working
from annsim.data.cells import Cell
from annsim.errors import InputError
from annsim.gui import theme
from annsim.gui.document import Document
from annsim.gui.formula import FormulaLabel
from annsim.gui.number_table import NumberTable
from annsim.gui.views.arithmetic import SLOW_MOTION
from annsim.gui.views.base import View
from annsim.gui.widgets import ShortLabel, button, column, row
from annsim.i18n import N_, _
from annsim.project.project import Project
from annsim.rules.stochastic.boltzmann import Boltzmann
from annsim.rules.stochastic.gibbs import Gibbs
from annsim.rules.stochastic.metropolis import Annealing
from annsim.rules.stochastic.salesman import SalesmanRule


class WorkingView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.step = button(_("Step"), document.step, "small")
        self.caption, self.table = ShortLabel(look="caption"), NumberTable(_(self.title))
        self.formula = FormulaLabel(document.background)
        self.formula.setFixedHeight(int(2.2 * theme.current().normal))
        top = row(self.step, 4, self.caption, None)
        layout = column(top, self.table, None, self.formula, spacing=3)
        layout.setStretchFactor(self.table, 1000)
        self.setLayout(layout)
        document.state_changed.connect(self.feed.refresh)

    def work_out(self, project: Project) -> Working:
        if self.document.is_training and self.document.worker.speed > SLOW_MOTION:
            return Working(_("Pause or slow down to follow the arithmetic."))
        self.document.background.compiler.ensure(project.stage.rule.name)
        try:
            return next_working(project)
        except InputError as error:
            return Working(str(error))

    def draw(self, picture: Working) -> None:
        self.caption.setText(picture.caption)
        self.formula.show_formula(self.document.project.stage.rule.formula)
        self.table.setVisible(bool(picture.columns))
        if picture.columns:
            self.table.cells.lit = picture.lit
            self.table.show_numbers(picture.heading, picture.name_of, picture.columns)
            self.table.viewport().update()

    def rows(self, picture: Working) -> Iterator[Sequence[Cell]]:
        yield [picture.heading, *picture.columns]
        for line, values in enumerate(zip(*picture.columns.values(), strict=True)):
            yield [picture.name_of(line), *("" if np.isnan(v) else float(v) for v in values)]


class ChanceArithmetic(WorkingView):
    name = "chance_arithmetic"
    title = N_("Arithmetic")
    order = 50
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
    order = 51
    help = N_(
        "Where chance comes into the next step: each probability P, beside the random number that "
        "is drawn against it. The seed fixes the draws, so Step does exactly what is shown."
    )

    @classmethod
    def applies(cls, project: Project) -> bool:
        rule = project.stage.rule
        return isinstance(rule, Annealing | Gibbs) and rule.needs_network
