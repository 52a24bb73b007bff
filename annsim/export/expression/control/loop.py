"""What every exported controller has: its scaled signals, their past, and its weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.export.expression.stateful import Statement, Statements, Update, Variable, When
from annsim.export.expression.terms import Array, Assignment, Op, Term, clipped, number
from annsim.i18n import _
from annsim.network.layout import Layout
from annsim.rules.control.problem import ClosedLoop


def unit_of(vector: Assignment) -> Term:
    """A vector's value for the current unit. One of size 1 stays a plain number."""
    return vector.each if vector.size > 1 else vector.at()


def dot(first: Assignment, second: Assignment) -> Term:
    return Op.DOT(first, second) if first.size > 1 else first.at() * second.at()


@dataclass(frozen=True, eq=False)
class LearningWeights:
    """A vector of weights that learn: a layer's biases, say, or its weights from one input."""

    variable: Variable
    free: Term  # 1 for a weight that may change, and 0 for one that is frozen or cut

    @property
    def value(self) -> Term:
        return unit_of(self.variable)

    def moved(self, change: Term) -> Update:
        return self.variable.update(self.value + change)


class ExportedLoop:
    """A controller's step as it is being written. Its signals are scaled, as on the bench."""

    def __init__(
        self, problem: ClosedLoop, weights: np.ndarray, n_readings: int, n_moves: int
    ) -> None:
        """It keeps that many past values of the reading m, and of u."""
        bench, self.problem = problem.bench, problem
        self.layout, self.weights = Layout(problem.network), weights
        self.body, self.state = Statements(), list[Variable]()
        self.arguments = r, y = Assignment("r", "", 1), Assignment("y", "", 1)
        self.learning = self.variable("learning", _("Set it to 0 to stop any learning"), 1)
        self.u = self.variable("u", _("The last u, in the plant's units"), bench.start_input)
        self.start_m = bench.output_scale.scaled(bench.start_output)
        start_u = bench.input_scale.scaled(bench.start_input)
        title = _("{name}: its last values, the newest first")
        self.past_m = self.variable("past_m", title.format(name="m"), [self.start_m] * n_readings)
        self.past_u = self.variable("past_u", title.format(name="u"), [start_u] * n_moves)

        middle, half = bench.output_scale
        title = _("The reference, the reading m and the error e, scaled as on the bench")
        self.r = self.body.number("wanted_m", title, (r.at() - middle) / half)
        self.m = self.body.number("m", "", (y.at() - middle) / half)
        self.e = self.body.number("e", "", self.r - self.m)

    def variable(
        self, name: str, title: str, start: np.ndarray | Sequence[float] | float
    ) -> Variable:
        self.state.append(variable := Variable.of(name, title, start))
        return variable

    def weights_at(self, name: str, title: str, places: np.ndarray) -> LearningWeights:
        """Keep some of the network's weights in the state, given their places in w."""
        is_free = self.layout.trainable()[places].astype(float)
        free = (
            Op.CONSTANT(Array(f"{name}_free", is_free)) if np.ptp(is_free) else number(is_free[0])
        )
        return LearningWeights(self.variable(name, title, self.weights[places]), free)

    def link_places(self, source: str, target: str) -> np.ndarray:
        return self.layout.links[source, target].of(np.arange(self.layout.size))

    def own_places(self, layer: str) -> np.ndarray:
        """The places in w of a layer's biases or widths."""
        block = self.layout.biases.get(layer) or self.layout.widths[layer]
        return block.of(np.arange(self.layout.size)).ravel()

    def learn(self, title: str, statements: Sequence[Statement]) -> None:
        self.body.append(When(Op.UNEQUAL(self.learning.at(), 0.0), statements, title))

    def in_record_scale(self, u: Term) -> Term:
        """û, which is ±1 at the ends of the test record's u."""
        _largest_move, middle, half = self.problem.record.scales
        return (u - middle) / half

    def act(self, wanted: Term) -> None:
        """Clip u to the limits, and remember this step."""
        bench, body = self.problem.bench, self.body
        within = Op.IF(Op.FINITE(wanted), clipped(wanted, -1.0, 1.0), self.past_u.at())
        u = body.number("new_u", _("Keep u within its limits, and remember this step"), within)
        middle, half = bench.input_scale
        raw = clipped(number(half) * u + middle, *map(float, bench.limits))
        body += [self.past_u.push(u), self.past_m.push(self.m), self.u.update(raw)]
