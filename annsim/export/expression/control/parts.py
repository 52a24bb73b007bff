"""The RBF and DRNN parts of a controller, their derivatives, and the identifier that either is.

A weight matrix is kept as one vector for each input, so every line is a loop over the neurons.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annsim.engine.passes.diagonal import LARGEST_SELF_WEIGHT
from annsim.export.expression.control.loop import ExportedLoop, LearningWeights, dot, unit_of
from annsim.export.expression.stateful import Statements, Update
from annsim.export.expression.terms import Assignment, Op, Term, clipped, number, summed
from annsim.i18n import _
from annsim.rules.control.identifier import FLATTEST, NARROWEST_WIDTH, RATE
from annsim.rules.control.networks import IDENTIFIER, PartNames

ONE = number(1)


class HiddenWeights:
    """The weights into a part's hidden layer, and out of it. Their names begin with `tag`."""

    def __init__(self, loop: ExportedLoop, names: PartNames, tag: str) -> None:
        def kept(name: str, title: str, places: np.ndarray, count: int = 0) -> LearningWeights:
            return loop.weights_at(
                f"{tag}_{name}", title.format(part=names.output, count=count), places
            )

        layer = loop.problem.network.layer(names.hidden)
        self.size = layer.size
        title = _("{part}: the hidden neurons' weights, or centres, for input {count}")
        columns = enumerate(loop.link_places(names.inputs, names.hidden).T, 1)
        self.inner = [kept(f"w{count}", title, places, count) for count, places in columns]
        title = _("{part}: the hidden neurons' biases, or widths")
        self.own = kept("width" if layer.is_distance else "b", title, loop.own_places(names.hidden))
        title = _("{part}: the weights of output {count}")
        rows = enumerate(loop.link_places(names.hidden, names.output), 1)
        self.outer = [kept(f"v{count}", title, places, count) for count, places in rows]
        self.bias = kept("c", _("{part}: the output biases"), loop.own_places(names.output))

    def net_input(self, inputs: Sequence[Term]) -> Term:
        products = (w.value * x for w, x in zip(self.inner, inputs, strict=True))
        return summed([*products, self.own.value])

    def output_sum(self, hidden: Assignment, output: int = 0) -> Term:
        return dot(self.outer[output].variable, hidden) + self.bias.variable.at(output)

    def output_derivatives(self, hidden: Assignment) -> dict[LearningWeights, Term]:
        """∂o/∂w for the weights of a lone linear output."""
        return {self.outer[0]: unit_of(hidden), self.bias: ONE}


class PartPass(NamedTuple):
    """What one time step of a part gives."""

    output: Term  # o
    slope: Term  # for each hidden neuron, its share of ∂o/∂(the first input)
    derivatives: dict[LearningWeights, Term]  # ∂o/∂w


class ExportedPart(ABC):
    """A network of three inputs and one linear output."""

    def __init__(self, loop: ExportedLoop, names: PartNames, tag: str) -> None:
        self.loop, self.tag, self.weights = loop, tag, HiddenWeights(loop, names, tag)

    @abstractmethod
    def forward(self, inputs: Sequence[Term]) -> PartPass:
        """Add the statements of one time step."""

    @abstractmethod
    def bounds(self) -> Update:
        """The statement that follows each change of the weights."""

    def vector(self, name: str, term: Term, title: str = "") -> Assignment:
        """Assign a value for each hidden neuron."""
        return self.loop.body.vector(f"{self.tag}_{name}", title, term, size=self.weights.size)


class RadialPart(ExportedPart):
    """o = Σ v·exp(−‖x − c‖²/(2σ²)) + bias."""

    def forward(self, inputs: Sequence[Term]) -> PartPass:
        weights, width = self.weights, self.weights.own.value
        offsets = {c: x - c.value for c, x in zip(weights.inner, inputs, strict=True)}
        squares = summed([offset * offset for offset in offsets.values()]) / (width * width)
        far = unit_of(self.vector("far", squares, _("The radial basis neurons")))
        hidden = self.vector("h", Op.EXP(number(-0.5) * far))
        pull = unit_of(self.vector("pull", weights.outer[0].value * unit_of(hidden) / width))
        derivatives = {centre: pull * offset / width for centre, offset in offsets.items()}
        derivatives |= {weights.own: pull * far} | weights.output_derivatives(hidden)
        return PartPass(weights.output_sum(hidden), -derivatives[weights.inner[0]], derivatives)

    def bounds(self) -> Update:
        widths = self.weights.own
        return widths.variable.update(Op.MAX(widths.value, NARROWEST_WIDTH))


class DiagonalPart(ExportedPart):
    """Each tansig neuron also has its own output of the step before, through a self-weight."""

    def __init__(self, loop: ExportedLoop, names: PartNames, tag: str) -> None:
        super().__init__(loop, names, tag)
        places, zeros = loop.link_places(names.hidden, names.hidden), [0.0] * self.weights.size
        title = _("{part}: the self-weights").format(part=names.output)
        self.self_weights = loop.weights_at(f"{tag}_self", title, places.diagonal())
        title = _("{layer}: its outputs, for the next time step").format(layer=names.hidden)
        self._context = loop.variable(f"{tag}_context", title, zeros)
        title = _("How each neuron's output depends on {name}")
        self._sensitivities = {
            w: loop.variable(f"{w.variable.name}_q", title.format(name=w.variable.name), zeros)
            for w in (*self.weights.inner, self.self_weights, self.weights.own)
        }

    @property
    def all_weights(self) -> list[LearningWeights]:
        return [*self._sensitivities, *self.weights.outer, self.weights.bias]

    def forward(self, inputs: Sequence[Term]) -> PartPass:
        weights, own, before = self.weights, self.self_weights.value, unit_of(self._context)
        title = _("The recurrent neurons, and their sensitivities to the weights")
        hidden = self.vector("h", Op.TANH(weights.net_input(inputs) + own * before), title)
        h, v = unit_of(hidden), weights.outer[0].value
        steepness = unit_of(self.vector("f", ONE - h * h))
        for q, x in zip(self._sensitivities.values(), [*inputs, before, ONE], strict=True):
            self.loop.body.append(q.update(steepness * (x + own * unit_of(q))))
        self.loop.body.append(self._context.update(h))
        derivatives = {w: v * unit_of(q) for w, q in self._sensitivities.items()}
        slope = v * steepness * weights.inner[0].value
        return PartPass(
            weights.output_sum(hidden), slope, derivatives | weights.output_derivatives(hidden)
        )

    def bounds(self) -> Update:
        own = self.self_weights
        held = clipped(own.value, -LARGEST_SELF_WEIGHT, LARGEST_SELF_WEIGHT)
        return own.variable.update(
            held if own.free.is_number(1) else Op.IF(own.free, held, own.value)
        )


def squared_length(gradient: Mapping[LearningWeights, Assignment]) -> Term:
    """‖∇o‖², with a little added so that a flat spot gives no huge step."""
    return summed([number(FLATTEST), *(dot(each, each) for each in gradient.values())])


def moves_along(gradient: Mapping[LearningWeights, Assignment], factor: Term) -> list[Update]:
    return [weights.moved(factor * unit_of(each)) for weights, each in gradient.items()]


def identify(loop: ExportedLoop) -> Term:
    """Add the identifier's time step, and return the slope J that it gave before it learned."""
    is_radial = loop.problem.network.layer(IDENTIFIER.hidden).is_distance
    part = (RadialPart if is_radial else DiagonalPart)(loop, IDENTIFIER, "id")
    (largest_move, _middle, half), past_m = loop.problem.record.scales, loop.past_m
    x = loop.body.vector(
        "id_x",
        _("The identifier estimates the reading's last change, and gives the plant's slope"),
        loop.in_record_scale(loop.past_u.at(loop.problem.bench.delay - 1)),
        past_m.at(),
        (past_m.at() - past_m.at(1)) / largest_move,
    )
    output, shares, derivatives = part.forward([x.at(place) for place in range(x.size)])
    total = Op.TOTAL(part.vector("shares", shares))
    slope = loop.body.number("slope", "", number(largest_move / half) * total)

    learning = Statements()
    error = learning.number("id_error", "", (loop.m - past_m.at()) / largest_move - output)
    gradient = {
        w: learning.vector(f"{w.variable.name}_g", "", w.free * term, size=w.variable.size)
        for w, term in derivatives.items()
    }
    factor = learning.number("id_step", "", number(RATE) * error / squared_length(gradient))
    loop.learn(
        _("The identifier learns"), [*learning, *moves_along(gradient, factor), part.bounds()]
    )
    return slope
