"""A step function in MATLAB. It takes its state as a struct, and gives the new one back."""

import numpy as np

from annsim.export.expression.notation import indented, one_line
from annsim.export.expression.stateful import Push, Update, Variable
from annsim.export.expression.terms import Assignment, Op
from annsim.export.writers.matlab_notation import MatlabNotation, matrix_lines
from annsim.export.writers.statements import StepNotation
from annsim.i18n import _


class MatlabStep(StepNotation, MatlabNotation):
    """Writes the body of the function. Every vector is a row."""

    patterns = MatlabNotation.patterns | {Op.ITEM: "{0}({1})", Op.PICK: "{0}({1})"}
    when = "if {0}"
    repeat = "for pass = 1:{0}"
    end = ("end",)

    @property
    def output(self) -> str:
        return self.function.result.name

    def signature(self, name: str) -> str:
        arguments = ", ".join(["state", *(each.name for each in self.function.arguments)])
        return f"[{self.output}, state] = {name}({arguments})"

    def usage(self, name: str) -> list[str]:
        advice = _(
            "Call it at every time step with the state that it gave last, and with [] the first "
            "time. NaN is a missing number. With no arguments it gives the start state, whose "
            "fields you can then set."
        )
        return [self.signature(name), advice]

    def body(self) -> list[str]:
        function = self.function
        start = [line for variable in function.state for line in self._start_lines(variable)]
        lines = ["if nargin == 0 || isempty(state)", *indented(["state = struct();", *start])]
        lines += [f"    if nargin == 0, {self.output} = state; return; end", "end"]
        for place, each in enumerate(function.arguments, 2):
            if each in function.optional:
                lines.append(f"if nargin < {place}, {each.name} = nan(1, {each.size}); end")
            lines.append(f"{each.name} = reshape(double({each.name}), 1, {each.size});")
        lines += ["", *self.lines(function.statements)]
        result = self.name(function.result)
        return lines + [f"{self.output} = {result};"] * (result != self.output)

    def comment(self, text: str) -> str:
        return f"% {one_line(text)}"

    def assignment_lines(self, assignment: Assignment) -> list[str]:
        name, texts = self.name(assignment), [self.write(term) for term in assignment.terms]
        if assignment.terms[0].is_by_unit or assignment.size == 1:
            return self.shared_lines(assignment)
        if not assignment.is_listed:
            return [f"{name} = repmat({texts[0]}, 1, {assignment.size});"]
        units = [f"{name}({unit}) = {text};" for unit, text in enumerate(texts, 1)]
        return [f"{name} = zeros(1, {assignment.size});"] * (
            not isinstance(assignment, Update)
        ) + units

    def push_lines(self, push: Push) -> list[str]:
        name, value = self.name(push.variable), self.write(push.term)
        first = f"({value})'" if len(push.variable.shape) > 1 else value
        return [f"{name}(:, 2:end) = {name}(:, 1:end - 1);", f"{name}(:, 1) = {first};"]

    def _start_lines(self, variable: Variable) -> list[str]:
        name, start = self.name(variable), variable.start
        value = repr(float(start.flat[0]))
        if np.unique(start).size > 1:
            first, *others = matrix_lines(name, start)
        else:
            rows, columns = np.atleast_2d(start).shape
            value = f"repmat({value}, {rows}, {columns})" if start.size > 1 else value
            first, others = f"{name} = {value};", []
        return [f"{first} {self.comment(variable.title)}", *others]
