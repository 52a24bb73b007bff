"""A step function in C99. The caller owns the state, and passes a pointer to it."""

import numpy as np

from annsim.export.expression.notation import indented
from annsim.export.expression.stateful import Changing, Push, Update, Variable
from annsim.export.expression.terms import Array, Assignment, Op, number
from annsim.export.writers.c_notation import CNotation, c_comment, constant_lines, dimensions
from annsim.export.writers.statements import StepNotation
from annsim.i18n import _


class CStep(StepNotation, CNotation):
    """Writes the struct `State`, `init` and `step`."""

    state_prefix = "state->"
    when = "if ({0}) {{"
    repeat = "for (int left = {0}; left > 0; left--) {{"
    end = ("}",)

    def usage(self) -> list[str]:
        advice = _(
            "Declare a State, pass its address to init once, and then to step at every time step. "
            "NAN is a missing number. Link with the mathematics library (-lm)."
        )
        return ["void init(State *state)", self._signature(), advice]

    def definitions(self) -> list[str]:
        state, result = self.function.state, self.function.result
        fields = [f"double {self._declared(each)}; {c_comment(each.title)}" for each in state]
        start = [line for variable in state for line in self._start_lines(variable)]
        ending = f"for (int i = 0; i < {result.size}; i++) outputs[i] = {self.write(result.each)};"
        ending = f"return {self.write(result.at())};" if result.size == 1 else ending
        return [
            *("", "typedef struct {", *indented(fields), "} State;"),
            *("", "void init(State *state)", "{", *indented(start), "}"),
            *("", self._signature(), "{"),
            *indented([*self.lines(self.function.statements), ending]),
            "}",
        ]

    def comment(self, text: str) -> str:
        return c_comment(text)

    def assignment_lines(self, assignment: Assignment) -> list[str]:
        is_new = not isinstance(assignment, Update)
        if self.is_scalar(assignment):
            line = f"{self.name(assignment)} = {self.bare(assignment.terms[0])};"
            kind = "double " if isinstance(assignment, Changing) else "const double "
            return [kind * is_new + line]
        return [f"double {self._declared(assignment)};"] * is_new + self.filling_lines(assignment)

    def push_lines(self, push: Push) -> list[str]:
        *rows, length = push.variable.shape
        row = self.name(push.variable) + "[i]" * len(rows)
        lines = [
            f"for (int j = {length - 1}; j > 0; j--) {row}[j] = {row}[j - 1];",
            f"{row}[0] = {self.write(push.term)};",
        ]
        return [f"for (int i = 0; i < {rows[0]}; i++) {{", *indented(lines), "}"] if rows else lines

    def _declared(self, named: Assignment) -> str:
        shape = named.shape if isinstance(named, Changing) else (named.size,)
        return named.name + ("" if self.is_scalar(named) else dimensions(shape))

    def _signature(self) -> str:
        parameters = ["State *state"]
        for each in self.function.arguments:
            parameters.append("const " * (each.size > 1) + f"double {self._declared(each)}")
        if (size := self.function.result.size) == 1:
            return f"double step({', '.join(parameters)})"
        return f"void step({', '.join(parameters)}, double outputs[{size}])"

    def _start_lines(self, variable: Variable) -> list[str]:
        start = variable.start
        if start.ndim > 1:
            cells = f"for (int j = 0; j < {start.shape[1]}; j++) {self.name(variable)}[i][j] = 0;"
            return [f"for (int i = 0; i < {len(start)}; i++)", *indented([cells])]
        if np.unique(start).size == 1:
            value = Op.MISSING() if np.isnan(start[0]) else number(start[0])
            return self.assignment_lines(variable.update(value))
        array = Array(f"{variable.name}_start", start)
        return constant_lines(array) + self.filling_lines(variable.update(Op.CONSTANT(array)))
