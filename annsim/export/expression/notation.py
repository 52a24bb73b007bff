"""Writing terms as text, with brackets where the operators' precedence needs them."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from annsim.export.expression.terms import Array, Assignment, Op, Term

SUM, PRODUCT, POWER, ATOM = range(4)  # levels of precedence, from the lowest
_PRECEDENCE = {
    Op.ADD: SUM,
    Op.NEGATE: PRODUCT,
    Op.MULTIPLY: PRODUCT,
    Op.DIVIDE: PRODUCT,
    Op.SQUARE: POWER,
    Op.POWER: POWER,
}
# The lowest precedence that each operand may have and still go without brackets.
NEEDED = {
    Op.NEGATE: (PRODUCT,),
    Op.MULTIPLY: (PRODUCT, POWER),
    Op.DIVIDE: (PRODUCT, POWER),
    Op.SQUARE: (ATOM,),
}

# The functions that have the same name in nearly every language.
NAMED_FUNCTIONS = (
    *(Op.SIN, Op.COS, Op.TAN, Op.ASIN, Op.ACOS, Op.ATAN, Op.SINH, Op.COSH, Op.TANH),
    *(Op.EXP, Op.LOG, Op.LOG10, Op.SQRT, Op.ABS, Op.SIGN, Op.FLOOR),
)
# The patterns that most languages share. An operation that is not in `_PRECEDENCE` needs a pattern
# that binds as tightly as a name does.
USUAL_PATTERNS = {op: op.name.lower() + "({0})" for op in NAMED_FUNCTIONS} | {
    Op.NEGATE: "-{0}",
    Op.MULTIPLY: "{0} * {1}",
    Op.DIVIDE: "{0} / {1}",
    Op.FULL_EXP: "exp({0})",
    Op.POWER: "pow({0}, {1})",
    Op.MIN: "min({0}, {1})",
    Op.MAX: "max({0}, {1})",
    Op.EQUAL: "({0} == {1})",
    Op.UNEQUAL: "({0} != {1})",
    Op.AT_LEAST: "({0} >= {1})",
    Op.ABOVE: "({0} > {1})",
}


class Notation:
    """Writes terms in one language, which gives a format string for each operation.

    In a pattern, {0} is the first operand, and {size} is the length of the last that is a step.
    """

    patterns: ClassVar[Mapping[Op, str]]
    conjunction: ClassVar[str] = " && "  # what stands between conditions that must all hold
    first_index: ClassVar[int] = 0
    brackets: ClassVar[str] = "({0})"
    needed: ClassVar[Mapping[Op, tuple[int, ...]]] = NEEDED

    def write(self, term: Term) -> str:
        if term.op is Op.NUMBER:
            return self.number(term.parts[0])
        if term.op is Op.ADD:
            return " ".join(self.addends(term))
        if term.op is Op.ALL:
            return self.conjunction.join(map(self.write, term.parts))
        needed = self.needed.get(term.op, (SUM,) * len(term.parts))
        parts = [
            self._part(part, precedence)
            for part, precedence in zip(term.parts, needed, strict=True)
        ]
        if term.op is Op.NEGATE and parts[0].startswith("-"):  # in C, --x is no double negative
            parts = [self.brackets.format(parts[0])]
        size = next((part.size for part in term.parts[::-1] if isinstance(part, Assignment)), 0)
        return self.patterns[term.op].format(*parts, size=size)

    def addends(self, term: Term) -> list[str]:
        """The addends of a sum as text, each but the first with its sign in front."""
        if term.op is not Op.ADD:
            return [self.write(term)]
        first, others = term.parts[0], (self._part(part, PRODUCT) for part in term.parts[1:])
        signed = (f"- {text[1:]}" if text[0] == "-" else f"+ {text}" for text in others)
        return [*self.addends(first), *signed]

    def number(self, value: float) -> str:
        return repr(value)

    def name(self, named: Assignment | Array) -> str:
        return named.name

    def _part(self, part: Any, needed: int) -> str:
        if isinstance(part, Assignment | Array):
            return self.name(part)
        if isinstance(part, int):
            return str(part + self.first_index)
        text = self.write(part)
        precedence = min(_PRECEDENCE.get(part.op, ATOM), PRODUCT if text[0] == "-" else ATOM)
        return text if precedence >= needed else self.brackets.format(text)


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}".rstrip() for line in lines]


def one_line(text: str) -> str:
    """The text with line breaks and other unprintable characters replaced by spaces.

    So it cannot end a line comment, or hide anything in one.
    """
    return "".join(letter if letter.isprintable() else " " for letter in text)


def wrapped(sentences: Iterable[str], width: int = 92) -> list[str]:
    """Sentences wrapped into the lines of a comment. An empty sentence gives an empty line."""
    lines = []
    for sentence in map(one_line, sentences):
        indent = "      " if sentence.startswith(" ") else ""
        lines += textwrap.wrap(sentence, width, subsequent_indent=indent) or [""]
    return lines


def number_lines(values: Iterable[float], per_line: int = 4) -> list[str]:
    """Numbers at full precision, with commas between them, a few to a line."""
    texts = [repr(float(value)) for value in values]
    lines = [", ".join(texts[at : at + per_line]) for at in range(0, len(texts), per_line)]
    return [f"{line}," for line in lines[:-1]] + lines[-1:]


def array_lines(array: Array, opening: str, closing: str) -> list[str]:
    """The lines inside an array's outer brackets, for a language that nests its rows."""
    if array.values.ndim == 1:
        return [f"    {line}" for line in number_lines(array.values)]
    rows = ("\n     ".join(number_lines(row)) for row in array.values)
    return [f"    {opening}{row}{closing}," for row in rows]
