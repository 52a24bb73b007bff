"""A difference equation as a table of stack operations, so that a new plant compiles nothing."""

import ast
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from annsim.data.formula import CONSTANTS, syntax_tree
from annsim.data.sequences.plant import DifferenceEquation
from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel


class StackOp(IntEnum):
    """An operation on the stack. Its name is that of the variable, operator or function."""

    number, u, y, k = range(4)  # these push a value
    add, sub, mult, div, pow, mod, min, max = range(4, 12)  # these take two
    usub, sqrt, exp, abs, log, log10, sign, floor = range(12, 20)  # the rest take one
    sin, cos, tan, tanh, sinh, cosh, asin, acos, atan = range(20, 29)


def program_of(equation: DifferenceEquation) -> Matrix:
    """The equation's right side in postfix order, with a row (operation, operand) for each step."""
    return np.array(list(_operations(syntax_tree(equation.formula), equation.lead)), float)


def _operations(node: ast.expr, lead: int) -> Iterator[tuple[int, float]]:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            yield StackOp.number, number
        case ast.Name(id="k"):
            yield StackOp.k, lead
        case ast.Name(id=name) if name in CONSTANTS:
            yield StackOp.number, CONSTANTS[name]
        case ast.Name(id=name):
            signal, lag = name.split("_")
            yield StackOp[signal], int(lag)
        case ast.UnaryOp(op=sign, operand=operand):
            yield from _operations(operand, lead)
            if isinstance(sign, ast.USub):
                yield StackOp.usub, 0
        case ast.BinOp(left=left, op=operator, right=right):
            yield from _operations(left, lead)
            yield from _operations(right, lead)
            yield StackOp[type(operator).__name__.lower()], 0
        case ast.Call(func=ast.Name(id=name), args=arguments):
            for argument in arguments:
                yield from _operations(argument, lead)
            yield StackOp["log" if name == "ln" else name], 0
        case _:
            raise ValueError(f"no operation for {ast.dump(node)}")


@kernel
def interpret(program: Matrix, stack: Vector, u: Vector, y: Vector, now: int, k: int) -> float:
    """Run a program for step k, whose place in the signals `u` and `y` is `now`."""
    top = -1
    for line in range(program.shape[0]):
        operation, operand = int(program[line, 0]), program[line, 1]
        if operation <= StackOp.k:
            top += 1
            if operation == StackOp.number:
                stack[top] = operand
            elif operation == StackOp.k:
                stack[top] = k - operand
            else:
                stack[top] = (u if operation == StackOp.u else y)[now - int(operand)]
        elif operation <= StackOp.max:
            top -= 1
            stack[top] = _of_two(operation, stack[top], stack[top + 1])
        else:
            stack[top] = _of_one(operation, stack[top])
    return stack[0]


@inline_kernel
def _of_two(operation: int, a: float, b: float) -> float:
    if operation == StackOp.add:
        return a + b
    if operation == StackOp.sub:
        return a - b
    if operation == StackOp.mult:
        return a * b
    if operation == StackOp.div:
        return a / b
    if operation == StackOp.pow:
        return a * a if b == 2 else np.power(a, b)
    if operation == StackOp.mod:
        return np.mod(a, b)
    return np.minimum(a, b) if operation == StackOp.min else np.maximum(a, b)


@inline_kernel
def _of_one(operation: int, a: float) -> float:
    if operation == StackOp.usub:
        return -a
    if operation == StackOp.sqrt:
        return np.sqrt(a)
    if operation == StackOp.exp:
        return np.exp(a)
    if operation == StackOp.abs:
        return np.abs(a)
    if operation == StackOp.sin:
        return np.sin(a)
    if operation == StackOp.cos:
        return np.cos(a)
    if operation == StackOp.tan:
        return np.tan(a)
    if operation == StackOp.tanh:
        return np.tanh(a)
    if operation == StackOp.sinh:
        return np.sinh(a)
    if operation == StackOp.cosh:
        return np.cosh(a)
    if operation == StackOp.log:
        return np.log(a)
    if operation == StackOp.log10:
        return np.log10(a)
    if operation == StackOp.sign:
        return np.sign(a)
    if operation == StackOp.floor:
        return np.floor(a)
    if operation == StackOp.asin:
        return np.arcsin(a)
    if operation == StackOp.acos:
        return np.arccos(a)
    return np.arctan(a)
