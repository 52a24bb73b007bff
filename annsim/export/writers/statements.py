"""Writing the statements of a step function: what C, Python and MATLAB have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from annsim.export.expression.notation import Notation, indented
from annsim.export.expression.stateful import Push, Repeat, Statement, StepFunction, When
from annsim.export.expression.terms import Array, Assignment, Op, Term


class StepNotation(Notation, ABC):
    """Writes one step function in one language. A single number is written without an index."""

    state_prefix: ClassVar[str] = "state."
    when: ClassVar[str]  # the line that opens a block, given its condition
    repeat: ClassVar[str]  # the same, given its count
    end: ClassVar[tuple[str, ...]]  # the lines that close a block

    def __init__(self, function: StepFunction) -> None:
        self.function = function
        self._in_state = {variable.name for variable in function.state}

    @abstractmethod
    def comment(self, text: str) -> str: ...

    @abstractmethod
    def assignment_lines(self, assignment: Assignment) -> list[str]: ...

    @abstractmethod
    def push_lines(self, push: Push) -> list[str]: ...

    def is_scalar(self, named: Assignment) -> bool:
        return named.name in self.function.scalars

    def name(self, named: Assignment | Array) -> str:
        return self.state_prefix * (named.name in self._in_state) + named.name

    def write(self, term: Term) -> str:
        if term.op in (Op.ITEM, Op.EACH) and self.is_scalar(term.parts[0]):
            return self.name(term.parts[0])
        return super().write(term)

    def bare(self, term: Term) -> str:
        """A term that stands alone, without the brackets of a choice or a comparison."""
        text = self.write(term)
        is_bracketed = term.op in (Op.IF, Op.EQUAL, Op.UNEQUAL, Op.ABOVE, Op.AT_LEAST)
        return text[1:-1] if is_bracketed and text.startswith("(") else text

    def lines(self, statements: Sequence[Statement]) -> list[str]:
        """Some statements. One that has a title begins a paragraph, under that comment."""
        lines: list[str] = []
        for statement in statements:
            own = self._statement_lines(statement)
            if own and statement.title:
                lines += [""] * bool(lines) + [self.comment(statement.title)]
            lines += own
        return lines

    def _statement_lines(self, statement: Statement) -> list[str]:
        match statement:
            case When():
                opening = self.when.format(self.bare(statement.condition))
            case Repeat():
                opening = self.repeat.format(statement.count)
            case Push() if statement.variable.shape == (1,):
                return self.assignment_lines(statement.variable.update(statement.term))
            case Push():
                return self.push_lines(statement)
            case _ if statement.name in self.function.needed:
                return self.assignment_lines(statement)
            case _:
                return []
        return [opening, *indented(self.lines(statement.body)), *self.end]
