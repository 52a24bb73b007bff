"""Typed formulas, which can do arithmetic on named arrays and nothing else."""

import ast
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
from simpleeval import InvalidExpression, SimpleEval

from annsim.errors import InputError
from annsim.i18n import _

LONGEST_FORMULA = 500
_MALFORMED = (InvalidExpression, SyntaxError, TypeError, ValueError, OverflowError, RecursionError)
# A factor with no * after it, as in 0.6y and (a)(b). 1/2x and e^2x are ambiguous, and get no *.
_FACTOR = re.compile(
    r"((?P<ambiguous>[/^] *-?)?(?<![\w.])(?>(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)|[)\]])"
    r"(?= *[a-zA-Z(])"
)
CONSTANTS = {"pi": np.pi, "e": np.e}
_UFUNCS = {name: getattr(np, name) for name in ["sin", "cos", "tan", "tanh", "sinh", "cosh", "exp"]}
_UFUNCS |= {name: getattr(np, name) for name in ["log", "log10", "sqrt", "abs", "sign", "floor"]}
_UFUNCS |= {"ln": np.log, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan}
_UFUNCS |= {"min": np.minimum, "max": np.maximum}


def _with_argument_check(function: np.ufunc) -> Callable[..., Any]:
    """Wrap a numpy function so that it refuses a wrong number of arguments.

    numpy would take an extra argument for an array to write into.
    """

    def call(*arguments: Any) -> Any:
        if len(arguments) != function.nin:
            raise TypeError(function.__name__)
        return function(*arguments)

    return call


FUNCTIONS = {name: _with_argument_check(function) for name, function in _UFUNCS.items()}
OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}


def tidy(formula: str) -> str:
    """Rewrite a typed formula in one notation.

    For example, x² and MATLAB's x.^2 become x^2, and 2x becomes 2*x.
    """
    text = unicodedata.normalize("NFKC", formula.replace("²", "^2").replace("³", "^3")).strip()
    text = text.replace("−", "-").replace("π", "(pi)").replace("×", "*").replace("·", "*")
    text = text.replace("÷", "/").replace("–", "-")
    text = text.replace(".^", "^").replace(".*", "*").replace("./", "/")
    return _FACTOR.sub(lambda found: found[0] if found["ambiguous"] else found[0] + "*", text)


def syntax_tree(formula: str) -> ast.expr:
    """A typed formula, parsed but not checked. Raises `SyntaxError` or `ValueError`."""
    text = tidy(formula).replace("^", "**")
    if len(text) > LONGEST_FORMULA:
        raise ValueError(text)
    return ast.parse(text, mode="eval").body


def _strictly(operation: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap an operation so that it gives NaN wherever an operand is no finite number."""

    def call(*operands: Any) -> Any:
        result = operation(*operands)
        for operand in operands:
            result = np.where(np.isfinite(operand), result, np.nan)
        return result

    return call


def compile_formula(
    formula: str, typed: str, names: str, is_strict: bool = False
) -> Callable[[Mapping[str, Any]], np.ndarray]:
    """Turn a formula into a function that takes the variables by name and returns its value.

    `typed` (the formula as the user wrote it) and `names` (the variables that it may use) are only
    for error messages. A strict formula has no value where a part of it has none, as in a
    spreadsheet: min(1/0, 5) is then NaN.
    """
    text = tidy(formula)
    if text.count("(") != text.count(")"):
        message = _("The brackets in “{formula}” do not pair up; add the one that is missing.")
        raise InputError(message.format(formula=typed[:60]))
    evaluator = SimpleEval(operators=OPERATORS, functions=FUNCTIONS)
    if is_strict:
        evaluator.operators = {node: _strictly(each) for node, each in OPERATORS.items()}
        evaluator.functions = {name: _strictly(each) for name, each in FUNCTIONS.items()}
    allowed = (ast.Expr, ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)
    evaluator.nodes = {node: evaluator.nodes[node] for node in allowed}
    evaluator.nodes[ast.Constant] = lambda node: float(node.value + 0)  # never text, nor a big int

    tree = cache(partial(syntax_tree, formula))

    def evaluate(variables: Mapping[str, Any]) -> np.ndarray:
        evaluator.names = CONSTANTS | dict(variables)
        try:
            with np.errstate(all="ignore"):
                return np.asarray(evaluator.eval(text, tree()), float)
        except _MALFORMED:
            message = _(
                "“{formula}” is not a formula that annsim can work out; "
                "use numbers, {names}, + − * / ^ and functions such as sin and exp."
            )
            raise InputError(message.format(formula=typed[:60], names=names)) from None

    return evaluate


def evaluate_formula(formula: str, variables: Mapping[str, Any]) -> np.ndarray:
    return compile_formula(formula, formula, ", ".join(variables))(variables)
