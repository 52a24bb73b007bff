"""`drnn_control`: one DRNN gives u, and learns through the slope of another."""

from annsim.export.expression.control.loop import ExportedLoop
from annsim.export.expression.control.parts import (
    ONE,
    DiagonalPart,
    identify,
    moves_along,
    squared_length,
)
from annsim.export.expression.stateful import Statements
from annsim.export.expression.terms import Op, Term, number
from annsim.i18n import _
from annsim.rules.control.networks import CONTROLLER
from annsim.rules.control.recurrent import DrnnControl


def drnn_control(loop: ExportedLoop, rule: DrnnControl) -> Term:
    """Add the statements of the controller, and return u before its clip."""
    body, last_u = loop.body, loop.past_u.at()
    _largest_move, middle, half = loop.problem.record.scales
    slope, part = identify(loop), DiagonalPart(loop, CONTROLLER, "net")
    aim = loop.variable(
        "aim", _("Where the reference model expects the next reading"), loop.start_m
    )
    title = _("How the last output depended on {name}")
    gradient = {
        w: loop.variable(
            f"{w.variable.name}_g", title.format(name=w.variable.name), w.variable.start * 0
        )
        for w in part.all_weights
    }

    learning = Statements()
    effect = learning.number("effect", "", number(half) * slope)
    steepness = (ONE + effect * effect) * squared_length(gradient)
    factor = learning.number(
        "factor", "", number(rule.lr) * (aim.at() - loop.m) * effect / steepness
    )
    pushes_past_limit = Op.ALL(Op.AT_LEAST(Op.ABS(last_u), 1.0), Op.ABOVE(factor * last_u, 0.0))
    taken = learning.number("taken", "", Op.IF(pushes_past_limit, 0.0, factor))
    title = _("The controller learns, unless that would push u further past a limit")
    loop.learn(title, [*learning, *moves_along(gradient, taken), part.bounds()])

    given_u = body.number("given_u", _("The controller gives u"), loop.in_record_scale(last_u))
    output, _slope, derivatives = part.forward([loop.r, loop.m, given_u])
    body += [kept.update(w.free * derivatives[w]) for w, kept in gradient.items()]
    body.append(aim.update(number(rule.pole) * aim.at() + number(1 - rule.pole) * loop.r))
    return body.number("wanted_u", "", number(half) * output + middle)
