"""A derived column's formula as a term. No character of the user's text gets into the term."""

import ast
from collections.abc import Iterator, Sequence

from annsim.data.formula import CONSTANTS, syntax_tree
from annsim.data.steps.column_formula import with_variables
from annsim.data.steps.kinds import Derivation
from annsim.errors import InputError
from annsim.export.expression.terms import Op, Term, all_of, number
from annsim.i18n import _

OPERATORS = {ast.Mult: Op.MULTIPLY, ast.Div: Op.DIVIDE, ast.Mod: Op.MODULO, ast.Pow: Op.POWER}
FUNCTIONS = {
    "sin": Op.SIN,
    "cos": Op.COS,
    "tan": Op.TAN,
    "asin": Op.ASIN,
    "acos": Op.ACOS,
    "atan": Op.ATAN,
    "sinh": Op.SINH,
    "cosh": Op.COSH,
    "tanh": Op.TANH,
    "exp": Op.FULL_EXP,
    "log": Op.LOG,
    "ln": Op.LOG,
    "log10": Op.LOG10,
    "sqrt": Op.SQRT,
    "abs": Op.ABS,
    "sign": Op.SIGN,
    "floor": Op.FLOOR,
    "min": Op.MIN,
    "max": Op.MAX,
}


def derived_term(step: Derivation, columns: Sequence[Term], are_known: list[Term]) -> Term:
    """A derived value. It is missing unless its columns are known and all its parts are finite."""
    formula = _formula_term(step, columns)
    conditions = [*are_known, *map(Op.FINITE, _parts_to_check(formula))]
    return Op.IF(all_of(conditions), formula, Op.MISSING())


def _formula_term(step: Derivation, columns: Sequence[Term]) -> Term:
    """The term of a formula, given the term of each of its columns.

    Nothing is simplified or reordered, so that it is rounded just as in annsim.
    """
    names = {name: number(value) for name, value in CONSTANTS.items()}
    names |= {f"c{place}": term for place, term in enumerate(columns)}

    def term_of(node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int(value) | float(value)):
                return number(value)
            case ast.Name(id=name):
                return names[name]
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return term_of(operand)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -term_of(operand)
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return Op.ADD(term_of(left), term_of(right))
            case ast.BinOp(left=left, op=ast.Sub(), right=right):
                return Op.ADD(term_of(left), -term_of(right))
            case ast.BinOp(left=left, op=operator, right=right):
                return OPERATORS[type(operator)](term_of(left), term_of(right))
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return FUNCTIONS[name](*map(term_of, arguments))
        raise KeyError(node)

    try:
        return term_of(syntax_tree(with_variables(step.formula, step.columns)))
    except (KeyError, SyntaxError, ValueError):  # only in a file that was edited by hand
        message = _("The formula of {name} cannot be exported; derive that column again.")
        raise InputError(message.format(name=step.name)) from None


def _parts_to_check(formula: Term) -> Iterator[Term]:
    """The terms that must all be finite for every part of a formula to be so.

    A sum or a product passes an infinity or a NaN on, but min(1/0, 5) and 1/(1/0) would hide it.
    """
    for term in formula.walk():
        if term.op not in (Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.NUMBER, Op.ITEM):
            yield from (part for part in term.parts if part.op not in (Op.NUMBER, Op.ITEM))
        if term.op is Op.POWER:
            # A negative number has no fractional power, though a spreadsheet takes its cube root.
            base, exponent = term.parts
            if exponent.op is not Op.NUMBER:
                yield Op.SQRT(Op.IF(Op.EQUAL(exponent, Op.FLOOR(exponent)), 0.0, base))
            elif exponent.parts[0] % 1:
                yield Op.SQRT(base)
    yield formula
