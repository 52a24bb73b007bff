"""Typed formulas, which can do arithmetic on named arrays and nothing else."""

import ast
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from simpleeval import InvalidExpression, SimpleEval

from annsim.errors import InputError
from annsim.i18n import _

LONGEST_FORMULA = 500
CONSTANTS = {"pi": np.pi, "e": np.e}
_UFUNCS = {name: getattr(np, name) for name in ["sin", "cos", "tan", "tanh", "sinh", "cosh", "exp"]}
_UFUNCS |= {name: getattr(np, name) for name in ["log", "log10", "sqrt", "abs", "sign", "floor"]}
_UFUNCS |= {"ln": np.log, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan}
_UFUNCS |= {"min": np.minimum, "max": np.maximum}


def _taking(function: np.ufunc) -> Callable[..., Any]:
    """Refuse an extra argument, which numpy would take as an array to write into."""

    def call(*arguments: Any) -> Any:
        if len(arguments) != function.nin:
            raise TypeError(function.__name__)
        return function(*arguments)

    return call


FUNCTIONS = {name: _taking(function) for name, function in _UFUNCS.items()}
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


def evaluate_formula(formula: str, variables: Mapping[str, Any]) -> np.ndarray:
    """The value of a formula. MATLAB's spellings, such as x.^2, are understood."""
    text = unicodedata.normalize("NFKC", formula).strip().replace("−", "-").replace("π", "pi")
    text = text.replace(".^", "^").replace(".*", "*").replace("./", "/").replace("^", "**")
    names = CONSTANTS | dict(variables)
    evaluator = SimpleEval(operators=OPERATORS, functions=FUNCTIONS, names=names)
    allowed = (ast.Expr, ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)
    evaluator.nodes = {node: evaluator.nodes[node] for node in allowed}
    evaluator.nodes[ast.Constant] = lambda node: float(node.value + 0)  # never text, nor a big int
    try:
        if len(text) > LONGEST_FORMULA:
            raise ValueError(text)
        with np.errstate(all="ignore"):
            return np.asarray(evaluator.eval(text, ast.parse(text, mode="eval").body), float)
    except (InvalidExpression, SyntaxError, TypeError, ValueError, OverflowError, RecursionError):
        message = _(
            "“{formula}” is not a formula that annsim can work out; "
            "use numbers, {names}, + − * / ^ and functions such as sin and exp."
        )
        raise InputError(message.format(formula=formula[:60], names=", ".join(variables))) from None
