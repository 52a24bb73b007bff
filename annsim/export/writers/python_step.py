"""A step function in Python. Its state is an object whose fields are numbers and lists."""

import numpy as np

from annsim.export.expression.notation import indented, number_lines, one_line
from annsim.export.expression.stateful import Push, Variable
from annsim.export.expression.terms import Assignment
from annsim.export.writers.python_notation import PythonNotation
from annsim.export.writers.statements import StepNotation
from annsim.i18n import _

_NUMBER = """
def _number(value):
    return nan if value is None else float(value)
"""
_NUMBERS = """
def _numbers(values, count):
    values = [nan] * count if values is None else [_number(value) for value in values]
    if len(values) != count:
        raise ValueError("%d numbers are needed, not %d." % (count, len(values)))
    return values
"""


class PythonStep(StepNotation, PythonNotation):
    """Writes the class `State`, `init` and `step`."""

    when = "if {0}:"
    repeat = "for _ in range({0}):"
    end = ()

    def usage(self) -> list[str]:
        advice = _(
            "Call init once, and then step at every time step. One number is a float, and several "
            "are a list. None or nan is a missing number."
        )
        return ["state = init()", f"{self.function.result.name} = {self._signature()}", advice]

    def definitions(self) -> list[str]:
        function, result = self.function, self.function.result
        start = [line for variable in function.state for line in self._start_lines(variable)]
        reading = [
            f"{each.name} = _numbers({each.name}, {each.size})"
            if each.size > 1
            else f"{each.name} = _number({each.name})"
            for each in function.arguments
        ]
        answer = f"float({self.write(result.at())})" if result.size == 1 else self.name(result)
        body = [*reading, "", *self.lines(function.statements), f"return {answer}"]
        has_lists = any(each.size > 1 for each in function.arguments)
        return [
            *("", "class State:", '    """What step keeps from one call to the next."""', ""),
            *("", "def init():", *indented(["state = State()", *start, "return state"]), ""),
            *("", f"def {self._signature()}:", *indented(body), ""),
            *([_NUMBER, _NUMBERS] if has_lists else [_NUMBER]),
        ]

    def comment(self, text: str) -> str:
        return f"# {one_line(text)}"

    def assignment_lines(self, assignment: Assignment) -> list[str]:
        if self.is_scalar(assignment):
            return [f"{self.name(assignment)} = {self.bare(assignment.terms[0])}"]
        return self.list_lines(assignment)

    def push_lines(self, push: Push) -> list[str]:
        name, value = self.name(push.variable), self.write(push.term)
        if len(push.variable.shape) == 1:
            return [f"{name} = [{value}] + {name}[:-1]"]
        return [f"{name} = [[{value}] + row[:-1] for i, row in enumerate({name})]"]

    def _signature(self) -> str:
        optional = self.function.optional
        names = (each.name + "=None" * (each in optional) for each in self.function.arguments)
        return f"step({', '.join(['state', *names])})"

    def _start_lines(self, variable: Variable) -> list[str]:
        start, first = variable.start, float(variable.start.flat[0])
        if self.is_scalar(variable):
            value = [f"{first!r}"]
        elif start.ndim > 1:
            value = [f"[[0.0] * {start.shape[1]} for i in range({len(start)})]"]
        elif np.unique(start).size == 1:
            value = [f"[{first!r}] * {start.size}"]
        else:
            value = ["[", *indented(number_lines(start)), "]"]
        return [f"{self.name(variable)} = {value[0]}  {self.comment(variable.title)}", *value[1:]]
