"""How terms are written in Python."""

from annsim.export.expression.notation import USUAL_PATTERNS, Notation
from annsim.export.expression.terms import Assignment, Op, Term


class PythonNotation(Notation):
    """The notation of Python. `i` is the index of the current unit."""

    conjunction = " and "
    patterns = USUAL_PATTERNS | {
        Op.UNIT: "(i + 1)",
        Op.EACH: "{0}[i]",
        Op.CONSTANT: "{0}[i]",
        Op.ITEM: "{0}[{1}]",
        Op.PICK: "{0}[int({1}) - 1]",
        Op.PRODUCT: "sum(w * v for w, v in zip({0}[i], {1}))",
        Op.DOT: "sum(w * v for w, v in zip({0}, {1}))",
        Op.DISTANCE: "sum((v - c) ** 2 for c, v in zip({0}[i], {1}))",
        Op.WEIGHTED_DISTANCE: "sum(s * (v - c) ** 2 for c, v, s in zip({0}[i], {1}, {2}[i]))",
        Op.LARGEST: "max({0})",
        Op.PLACE: "({0}.index(max({0})) + 1)",
        Op.TOTAL: "sum({0})",
        Op.SQUARE: "{0} ** 2",
        Op.EXP: "exp(min({0}, 700.0))",  # Python raises an error where exp overflows
        Op.IF: "({1} if {0} else {2})",
        Op.MISSING: "nan",
        Op.PRESENT: "(not isnan({0}))",
        Op.ANY_PRESENT: "(not all(map(isnan, {0})))",
        Op.FINITE: "_is_finite(lambda: {0})",
        Op.MODULO: "(({0}) % ({1}))",
        Op.SIGN: "_sign({0})",
        Op.FLOOR: "float(floor({0}))",
    }

    def write(self, term: Term) -> str:
        if term.op is Op.FINITE and term.parts[0].op is Op.ITEM:  # reading a value cannot fail
            return f"isfinite({self.write(term.parts[0])})"
        return super().write(term)

    def list_lines(self, step: Assignment) -> list[str]:
        """The lines that assign a list."""
        name, texts = self.name(step), [self.write(term) for term in step.terms]
        if not step.is_listed:
            return [f"{name} = [{texts[0]} for i in range({step.size})]"]
        if step.size == 1:
            return [f"{name} = [{texts[0]}]"]
        return [f"{name} = [", *(f"    {text}," for text in texts), "]"]


HELPERS = {
    Op.FINITE: """
def _is_finite(work_out):
    try:
        return isfinite(work_out())
    except (ArithmeticError, ValueError):
        return False

""",
    Op.SIGN: """
def _sign(value):
    return float((value > 0) - (value < 0))

""",
}
