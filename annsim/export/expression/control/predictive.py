"""`predictive`: run the frozen model F ahead, and choose the u that suits it best."""

from collections.abc import Mapping

from annsim.export.expression.control.loop import ExportedLoop
from annsim.export.expression.control.parts import ONE
from annsim.export.expression.stateful import Repeat, Statements
from annsim.export.expression.terms import Array, Assignment, Op, Term, clipped, number
from annsim.i18n import _
from annsim.rules.control.networks import PREDICTOR
from annsim.rules.control.predictive_step import N_CORRECTIONS

ZERO = number(0)


class _PlantModel:
    """F: a linear link from three readings and three inputs, beside any tansig neurons."""

    def __init__(self, loop: ExportedLoop) -> None:
        self._loop, weights, (inputs, hidden, output) = loop, loop.weights, PREDICTOR
        self._link = Array("model_link", weights[loop.link_places(inputs, output)[0]])
        self._bias = weights[loop.own_places(output)].item()
        self._size = 0
        if loop.problem.network.link(inputs, hidden):
            self._inner = Array("model_w", weights[loop.link_places(inputs, hidden)])
            self._biases = Array("model_b", weights[loop.own_places(hidden)])
            self._outer = Array("model_v", weights[loop.link_places(hidden, output)[0]])
            self._size = self._outer.values.size

    def _inputs(self, m: Assignment, u: Assignment) -> tuple[list[Term], list[Term]]:
        """The values that F takes from the past of m and of u."""
        first = self._loop.problem.bench.delay - 1
        return [m.at(lag) for lag in range(3)], [u.at(first + lag) for lag in range(3)]

    def output(self, body: Statements, tag: str, title: str, m: Assignment, u: Assignment) -> Term:
        readings, moves = self._inputs(m, u)
        x = body.vector(f"{tag}_x", title, *readings, *map(self._loop.in_record_scale, moves))
        if not self._size:
            return Op.DOT(self._link, x) + self._bias
        net = Op.PRODUCT(self._inner, x) + Op.CONSTANT(self._biases)
        self._hidden = body.vector(f"{tag}_h", "", Op.TANH(net), size=self._size)
        return Op.DOT(self._link, x) + Op.DOT(self._outer, self._hidden) + self._bias

    def slope(self, body: Statements, of_m: Assignment, of_u: Assignment) -> Term:
        """The derivative of the last `output`, given those of the past of m and of û."""
        readings, moves = self._inputs(of_m, of_u)
        dx = body.vector("slope_x", _("Its slope with u, by the chain rule"), *readings, *moves)
        if not self._size:
            return Op.DOT(self._link, dx)
        steepness = ONE - self._hidden.each * self._hidden.each
        dh = body.vector("slope_h", "", steepness * Op.PRODUCT(self._inner, dx), size=self._size)
        return Op.DOT(self._link, dx) + Op.DOT(self._outer, dh)


def predictive_control(loop: ExportedLoop, settings: Mapping[str, float]) -> Term:
    """Add the statements of the controller, and return u."""
    body, model, past_m, past_u = loop.body, _PlantModel(loop), loop.past_m, loop.past_u
    horizon, penalty = int(settings["horizon"]), number(settings["move_penalty"])
    half = loop.problem.record.scales[2]
    offset = loop.variable("offset", _("The model's steady error"), 0)
    expected = model.output(body, "last", _("Correct the model's steady error"), past_m, past_u)
    missed = loop.m - expected - offset.at()
    body.append(offset.update(offset.at() + number(settings["bias_rate"]) * missed))
    held = body.changing("held", _("The u to hold from now on"), past_u.at())

    trial, ahead = Statements(), Statements()
    m = trial.changing("future_m", "", loop.m, past_m.at(), past_m.at(1))
    u = trial.changing("future_u", "", past_u.each, size=past_u.size)
    of_m = trial.changing("slope_m", "", ZERO, size=m.size)
    of_u = trial.changing("slope_u", "", ZERO, size=u.size)
    pull, steepness = trial.changing("pull", "", ZERO), trial.changing("steepness", "", ZERO)

    ahead += [u.push(held.at()), of_u.push(number(1 / half))]
    output = model.output(ahead, "next", _("The model's next reading"), m, u)
    predicted = ahead.number("predicted", "", output + offset.at())
    s = ahead.number("s", "", model.slope(ahead, of_m, of_u))  # 0 until the delay has passed
    ahead += [m.push(predicted), of_m.push(s)]
    ahead.append(pull.update(pull.at() + s * (loop.r - predicted)))
    ahead.append(steepness.update(steepness.at() + s * s))
    n_steps = loop.problem.bench.delay + horizon - 1
    trial.append(Repeat(n_steps, ahead, _("Run the model through the delay and the horizon")))

    wish = pull.at() / horizon - penalty * (held.at() - past_u.at())
    change = wish / (steepness.at() / horizon + penalty)
    change = trial.number("change", _("A Gauss-Newton step"), Op.IF(Op.FINITE(change), change, 0.0))
    trial.append(held.update(clipped(held.at() + clipped(change, -half, half), -1.0, 1.0)))
    body.append(Repeat(N_CORRECTIONS, trial, _("Improve that u")))
    return held.at()
