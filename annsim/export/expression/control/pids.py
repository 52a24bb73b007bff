"""The fixed PID, and the four whose gains a tuner scales."""

from abc import ABC, abstractmethod

import numpy as np

from annsim.bench.bench import Gains
from annsim.export.expression.control.loop import ExportedLoop, LearningWeights, unit_of
from annsim.export.expression.control.parts import ONE, HiddenWeights, identify
from annsim.export.expression.stateful import Statements, Update, Variable
from annsim.export.expression.terms import Array, Assignment, Op, Term, clipped, number, summed
from annsim.i18n import _
from annsim.rules.control.adaptive import AdaptivePid
from annsim.rules.control.adaptive_step import GREATEST_RATIO, LARGEST_THETA, LEAST_RATIO, SOFTNESS
from annsim.rules.control.networks import PID, TUNER
from annsim.rules.control.pid_law import FILTER_RATIO
from annsim.rules.control.signals import MOVE_COST


def fixed_pid(loop: ExportedLoop) -> Term:
    """Add the statements of `pid`, and return u before its clip."""
    kp, ki, kd = loop.weights[loop.link_places(PID.inputs, PID.output)[0]]
    gains = loop.variable("gains", _("kp, ki and kd, scaled"), [kp, ki, kd])
    return _pid_law(loop, gains, (kp, ki, kd))[0]


def _pid_law(loop: ExportedLoop, gains: Assignment, start: Gains) -> tuple[Term, Assignment]:
    """u(k−1) + K·x, and x = (Δe, e, ΔD). The start gains set the filter of D."""
    kp, _ki, kd = start
    kept, body = kd / (kd + FILTER_RATIO * kp) if kd else 0.0, loop.body
    last_e = loop.variable("last_e", _("The error of the step before"), 0)
    last_d = loop.variable("last_d", _("The filtered derivative D of the step before"), 0)
    filtered = number(kept) * last_d.at() + number(1 - kept) * (loop.past_m.at() - loop.m)
    d = body.number("d", _("The PID law, in its incremental form"), filtered)
    x = body.vector("x", "", loop.e - last_e.at(), loop.e, d - last_d.at())
    wanted = body.number("wanted_u", "", loop.past_u.at() + Op.DOT(gains, x))
    body += [last_e.update(loop.e), last_d.update(d)]
    return wanted, x


class _Tuner(ABC):
    """What gives θ, the logarithms of the factors on the gains."""

    weights: list[LearningWeights]

    @abstractmethod
    def theta(self) -> Term:
        """Add the statements of the forward pass, and return θ for each gain."""

    @abstractmethod
    def backward(self, by_theta: Term) -> list[Term]:
        """∂u/∂w for each of `weights`, given ∂u/∂θ for each gain."""

    def bounds(self) -> list[Update]:
        return []


class _ConstantTuner(_Tuner):
    """Its weights are θ."""

    def __init__(self, loop: ExportedLoop) -> None:
        title = _("The logarithm of each gain's factor")
        self.weights = [loop.weights_at("theta", title, loop.own_places(TUNER.output))]

    def theta(self) -> Term:
        return self.weights[0].value

    def backward(self, by_theta: Term) -> list[Term]:
        return [by_theta]

    def bounds(self) -> list[Update]:
        held = clipped(self.theta(), -LARGEST_THETA, LARGEST_THETA)
        return [self.weights[0].variable.update(held)]


class _NetworkTuner(_Tuner):
    """θ = ln 4·tanh(V·tanh(W·(r, m, e) + b) + c)."""

    def __init__(self, loop: ExportedLoop) -> None:
        self._body, self._inputs = loop.body, (loop.r, loop.m, loop.e)
        self._layers = layers = HiddenWeights(loop, TUNER, "tuner")
        self.weights = [*layers.inner, layers.own, *layers.outer, layers.bias]

    def theta(self) -> Term:
        layers, title = self._layers, _("The tuner's hidden neurons and outputs")
        term = Op.TANH(layers.net_input(self._inputs))
        self._hidden = self._body.vector("tuner_h", title, term, size=layers.size)
        outputs = (Op.TANH(layers.output_sum(self._hidden, gain)) for gain in range(3))
        self._outputs = self._body.vector("tuner_o", "", *outputs).each
        return number(LARGEST_THETA) * self._outputs

    def backward(self, by_theta: Term) -> list[Term]:
        layers, h, o = self._layers, unit_of(self._hidden), self._outputs
        term = number(LARGEST_THETA) * by_theta * (ONE - o * o)
        deltas = self._body.vector("delta_o", "", term, size=3)
        back = summed([deltas.at(gain) * v.value for gain, v in enumerate(layers.outer)])
        inner = unit_of(self._body.vector("delta_h", "", (ONE - h * h) * back, size=layers.size))
        outer = (deltas.at(gain) * h for gain in range(3))
        return [*(inner * x for x in self._inputs), inner, *outer, deltas.each]


def adaptive_pid(loop: ExportedLoop, rule: AdaptivePid) -> Term:
    """Add the statements of an adaptive PID, and return u before its clip."""
    problem, body, start = loop.problem, loop.body, loop.problem.tests.gains
    slope = identify(loop) if rule.has_slope else number(np.sign(start[0] + start[1]))
    tuner = (_NetworkTuner if rule.usual_hidden and not rule.has_slope else _ConstantTuner)(loop)

    learning = Statements()
    credit = _credit(loop, learning, slope if rule.gradient == "one_step" else None)
    rate, pasts = number(rule.lr / problem.response.time_scale), list[Variable]()
    for weights in tuner.weights:
        name, shape = weights.variable.name, (weights.variable.size, credit.size)
        title = _("How the last values of u depended on {name}").format(name=name)
        pasts.append(loop.variable(f"{name}_z", title, np.zeros(shape)))
        step = rate * clipped(Op.PRODUCT(pasts[-1], credit), -1.0, 1.0)
        learning.append(weights.moved(weights.free * step))
    loop.learn(_("The tuner learns from how its past moves turned out"), learning + tuner.bounds())

    scaled = Op.CONSTANT(Array("start_gains", np.array(start))) * Op.EXP(tuner.theta())
    gains = body.vector("gains", _("kp, ki and kd, scaled"), scaled, size=3)
    wanted, x = _pid_law(loop, gains, start)
    ratio, usual_slope = ONE, problem.practised.get("usual_slope", 0.0)
    if usual_slope and rule.gradient == "loop":
        ratio = clipped(slope / usual_slope, LEAST_RATIO, GREATEST_RATIO)
    title = _("Remember how u depends on the tuner's weights; past a limit it does not")
    factor = body.number("factor", title, Op.IF(Op.AT_LEAST(1.0, Op.ABS(wanted)), ratio, 0.0))
    moves = tuner.backward(factor * gains.each * x.each)
    body += [past.push(move) for past, move in zip(pasts, moves, strict=True)]
    return wanted


def _credit(loop: ExportedLoop, learning: Statements, slope: Term | None) -> Assignment:
    """The weight in G of each past z. With a slope, it is that of the one-step gradient."""
    response, delay = loop.problem.response, loop.problem.bench.delay
    if slope is not None:
        is_acting = Op.EQUAL(Op.UNIT(), float(delay))
        return learning.vector("credit", "", loop.e * slope * is_acting, size=delay)

    def soft_sign(x: Term) -> Term:
        return x / Op.SQRT(x * x + SOFTNESS * SOFTNESS)

    move = learning.number("move", "", loop.past_u.at() - loop.past_u.at(1))
    for_error = learning.number("for_error", "", soft_sign(loop.e))
    for_move = learning.number("for_move", "", number(MOVE_COST) * soft_sign(move))
    h, g = (
        Op.CONSTANT(Array("response_y", response.h)),
        Op.CONSTANT(Array("response_u", response.g)),
    )
    return learning.vector("credit", "", for_error * h - for_move * g, size=response.h.size)
