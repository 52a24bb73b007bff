"""A model as equations with its numbers written in, one for each unit: as text, or as LaTeX."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annsim.analysis.model.equation import LinearEquation, learned_name
from annsim.data.column import number_text
from annsim.data.steps.kinds import MissingCode
from annsim.errors import InputError
from annsim.export.expression.computation import Computation
from annsim.export.expression.evaluation import evaluate
from annsim.export.expression.notation import one_line, wrapped
from annsim.export.expression.terms import Assignment, Op, Term, number, summed
from annsim.export.expression.transforms import transformed, turned_back
from annsim.export.writers.equation_notation import (
    ALL_DIGITS,
    FEWEST_DIGITS,
    ROUNDING_ERROR,
    Latex,
    Text,
    aligned,
    usual_case,
)
from annsim.export.writers.latex_text import escaped, font_preamble
from annsim.export.writers.raw_equation import RawEquation
from annsim.export.writers.series_remarks import season_values, series_remarks
from annsim.i18n import _

MOST_READ = 2_000  # numbers, past which a reader is pointed to the small network
MOST_WRITTEN = 250_000  # numbers, which is room for the automatic fit's model of dozens of inputs


@dataclass(frozen=True)
class EquationGroup:
    """Some equations under a title. Each is its left side, and the addends on its right."""

    title: str
    equations: list[tuple[str, list[str]]]


def _for_unit(term: Term, unit: int) -> Term:
    """The same term for one unit, with sums spelled out and numbers in place of arrays."""
    match term.op, term.parts:
        case Op.UNIT, ():
            return number(unit + 1)
        case Op.EACH, (step,):
            return Op.ITEM(step, unit)
        case Op.CONSTANT, (array,):
            return number(array.values[unit])
        case Op.PRODUCT, (weights, step):
            return summed(
                [number(w) * Op.ITEM(step, j) for j, w in enumerate(weights.values[unit])]
            )
        case Op.DISTANCE | Op.WEIGHTED_DISTANCE, (centres, step, *by):
            factors = by[0].values[unit] if by else np.ones(step.size)
            squares = [Op.SQUARE(Op.ITEM(step, j) - c) for j, c in enumerate(centres.values[unit])]
            return summed([number(s) * square for s, square in zip(factors, squares, strict=True)])
    parts = [_for_unit(part, unit) if isinstance(part, Term) else part for part in term.parts]
    return summed(parts) if term.op is Op.ADD else Term(term.op, tuple(parts))


def _spread_out(term: Term) -> Term:
    """Expand −s·(a + b + c) to −s·a − s·b − s·c, so that a long distance can be wrapped."""
    match term.op, term.parts:
        case Op.ADD, parts:
            return summed([_spread_out(part) for part in parts])
        case Op.NEGATE, (inner,) if (spread := _spread_out(inner)).op is Op.ADD:
            return summed([-part for part in spread.parts])
        case Op.MULTIPLY, (factor, Term(op=Op.ADD, parts=parts)) if len(parts) > 2:
            return summed([factor * part for part in parts])
    return term


def blocks(
    computation: Computation, notation: Text, linear: dict[str, LinearEquation]
) -> list[EquationGroup]:
    """The equations of the model, in a group for each step.

    Outputs that are linear in the inputs come first, as one equation each. If all are linear, the
    steps are left out.
    """
    if computation.n_constants > MOST_WRITTEN:
        message = _(
            "Over {limit:,} numbers are too many for an equation; export code instead, or choose "
            "the small network in the table of models."
        )
        raise InputError(message.format(limit=MOST_WRITTEN))

    def equation(step: Assignment, unit: int, term: Term) -> tuple[str, list[str]]:
        return notation.symbol(step.name, unit), notation.addends(_spread_out(usual_case(term)))

    found = []
    if (preparation := computation.preparation).derived:
        in_full = type(notation)()  # a formula's numbers are the user's, and are not rounded
        groups = [(step.title, step, step.terms) for step in preparation.derived]
        groups.append((preparation.given.title, computation.x, preparation.given.terms))
        for title, step, given in groups:
            rights = enumerate(in_full.addends(usual_case(term)) for term in given)
            lines = [(notation.symbol(step.name, unit), right) for unit, right in rights]
            found.append(EquationGroup(title, lines))
    if linear:
        lines, z = [], Assignment("z", "", computation.y.size)  # the outputs, transformed
        for at, output in enumerate(computation.outputs):
            if line := linear.get(output.name):
                left = z if line.transform else computation.y
                lines.append(equation(left, at, _straight_line(computation, line)))
                if line.transform:
                    lines.append(
                        equation(computation.y, at, turned_back(line.transform, Op.ITEM(z, at)))
                    )
        found.append(EquationGroup(_("The model is linear, and comes to this"), lines))
    if len(linear) < len(computation.outputs):
        for step in computation.network_steps:
            terms = (_for_unit(step.term_of(unit), unit) for unit in range(step.size))
            found.append(
                EquationGroup(step.title, [equation(step, *pair) for pair in enumerate(terms)])
            )
    return found


def _straight_line(computation: Computation, line: LinearEquation) -> Term:
    """The term for a linear equation: its intercept, plus a coefficient times each input."""
    variables = []
    for at, each in enumerate(computation.inputs):
        x, count = Op.ITEM(computation.x, at), len(each.classes)
        places = range(1, count + 1) if count > 2 else [2]
        is_class = [Op.EQUAL(x, float(place)) for place in places]
        variables += is_class if count else [transformed(each.transform, x)]
    pairs = zip(line.coefficients.values(), variables, strict=True)
    return summed([number(line.intercept), *(number(slope) * x for slope, x in pairs)])


def symbols(computation: Computation, notation: Text) -> Iterator[tuple[str, str]]:
    """Each input's and each output's symbol, and what it stands for."""

    def meaning(name: str, classes: tuple[str, ...]) -> str:
        coded = ", ".join(f"{place} = {label}" for place, label in enumerate(classes, 1))
        return f"{name} ({coded})" if classes else name

    for at, cell in enumerate(computation.cells if computation.preparation.derived else ()):
        yield notation.symbol("r", at), meaning(cell.title, cell.labels)
    for at, each in enumerate(computation.inputs):
        text = meaning(each.title, each.classes)
        filled = _("{column}; if missing, {usual}").format(column=text, usual=f"{each.fill:.12g}")
        yield notation.symbol("x", at), text if each.lag else filled
    for at, output in enumerate(computation.outputs):
        learned = learned_name(computation.table, output.name)
        heading = output.heading if learned == output.name else learned
        yield notation.symbol("y", at), meaning(heading, output.classes)


def remarks(computation: Computation, digits: int = ALL_DIGITS) -> list[str]:
    """Notes on how to read the equations."""
    shown = [
        *computation.preparation.given.terms,
        *(t for s in computation.network_steps for t in s.terms),
    ]
    ops = {inner.op for term in shown for inner in usual_case(term).walk()}
    sentences = series_remarks(computation.table)
    if ops & {Op.EQUAL, Op.AT_LEAST, Op.ABOVE}:
        sentences.append(_("A condition in square brackets is 1 if it holds, and 0 if not."))
    for step in computation.table_steps:
        if isinstance(step, MissingCode):
            sentence = _("In {name}, {code} stands for a missing value.")
            sentences.append(sentence.format(name=step.column, code=number_text(step.code)))
    if computation.preparation.derived:
        sentences.append(
            _("A derived value is missing if one of its cells is, or if it cannot be worked out.")
        )
    if digits < ALL_DIGITS:
        rounded = _("The numbers are rounded to {digits} significant digits.")
        sentences.append(rounded.format(digits=digits))
    return sentences


def digits_needed(computation: Computation) -> int:
    """The fewest significant digits that keep the outputs within `ROUNDING_ERROR`.

    Large weights that nearly cancel, as in an exact RBF design, bear little rounding.
    """
    lows, highs = np.transpose([(each.lowest, each.highest) for each in computation.inputs])
    x = np.random.default_rng(0).uniform(lows, highs, (100, len(computation.inputs)))
    x = np.where([bool(each.classes) for each in computation.inputs], x.round(), x)
    steps = computation.network_steps
    exact = evaluate(steps, computation.x, x)[computation.y]
    for digits in range(FEWEST_DIGITS, ALL_DIGITS):
        rounded = evaluate(steps, computation.x, x, digits)[computation.y]
        if np.allclose(rounded, exact, rtol=1e-12, atol=ROUNDING_ERROR * np.ptp(exact, axis=0)):
            return digits
    return ALL_DIGITS


def digits_for(computation: Computation, linear: dict[str, LinearEquation]) -> int:
    """The significant digits to print: those needed, and at least 10 for a linear equation."""
    # In the data's units a line's terms can cancel, as a year's does with the intercept.
    return max(digits_needed(computation), 10 if linear else 0)


def text_lines(
    computation: Computation, linear: dict[str, LinearEquation], notation: Text
) -> list[str]:
    """The meaning of each symbol, and then the equations, as lines of text."""
    lines = [f"{symbol}: {one_line(text)}" for symbol, text in symbols(computation, notation)]
    for block in blocks(computation, notation, linear):
        lines += ["", f"# {one_line(block.title)}"]
        lines += [notation.line(*equation) for equation in block.equations]
    return lines


def _if_long(computation: Computation) -> list[str]:
    """For an equation that is too long to read, a note on where to get a short one."""
    note = _(
        "This is the whole model, with {count:,} numbers. For an equation to print, choose the "
        "small network in the table of models, or fit with --small."
    )
    count = computation.n_constants
    return [note.format(count=count)] if count > MOST_READ else []


def equation_text(
    computation: Computation, linear: dict[str, LinearEquation], short: RawEquation | None = None
) -> str:
    """The equations as plain text with every digit, after the `short` formula if there is one."""
    heading = wrapped([*computation.about, *_if_long(computation), *remarks(computation)])
    heading += wrapped(season_values(computation.table))
    if short:
        heading += ["", f"# {_('In short')}", *wrapped(short.remarks), *short.lines]
        heading += ["", f"# {_('In full')}"]
    return "\n".join([*heading, "", *text_lines(computation, linear, Text()), ""])


def _in_parts(block: EquationGroup) -> Iterator[list[tuple[str, list[str]]]]:
    """A group's equations, a few pages at a time, since TeX holds a whole alignment in memory."""
    size = max(MOST_READ // max((len(addends) for _left, addends in block.equations), default=1), 1)
    return (block.equations[at : at + size] for at in range(0, len(block.equations), size))


def equation_latex(
    computation: Computation, linear: dict[str, LinearEquation], short: RawEquation | None = None
) -> str:
    """The equations as a whole LaTeX document, after the `short` formula if there is one."""
    digits = digits_for(computation, linear) if computation.n_constants <= MOST_WRITTEN else 0
    notation = Latex(digits)
    body = [*map(escaped, [*computation.about, *_if_long(computation)]), ""]
    if short:
        body += [rf"\section*{{{_('In short')}}}", *map(escaped, short.remarks), short.latex]
        body += ["", rf"\section*{{{_('In full')}}}"]
    body += [*map(escaped, remarks(computation, digits)), ""]
    body += [f"{escaped(sentence)}\n" for sentence in season_values(computation.table)]
    body.append(r"\begin{description}")
    body += [rf"\item[${s}$] {escaped(text)}" for s, text in symbols(computation, notation)]
    body.append(r"\end{description}")
    for block in blocks(computation, notation, linear):
        body += ["", rf"\paragraph{{{escaped(block.title)}}}", *map(aligned, _in_parts(block))]
    text = "\n".join(body)
    packages = [r"\usepackage[margin=2cm]{geometry}", r"\usepackage{amsmath}"]
    packages += font_preamble(text)
    head = [r"\documentclass{article}", *packages, r"\allowdisplaybreaks", r"\begin{document}"]
    return "\n".join([*head, text, r"\end{document}", ""])
