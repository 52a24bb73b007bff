"""How terms, constants and comments are written in C99."""

import re

from annsim.export.expression.notation import USUAL_PATTERNS, Notation, array_lines, one_line
from annsim.export.expression.terms import Array, Assignment, Op


class CNotation(Notation):
    """The notation of C. `i` is the index of the current unit."""

    patterns = USUAL_PATTERNS | {
        Op.UNIT: "(i + 1)",
        Op.EACH: "{0}[i]",
        Op.CONSTANT: "{0}[i]",
        Op.ITEM: "{0}[{1}]",
        Op.PICK: "{0}[(int)({1}) - 1]",
        Op.PRODUCT: "dot({0}[i], {1}, {size})",
        Op.DOT: "dot({0}, {1}, {size})",
        Op.DISTANCE: "distance({0}[i], {1}, 0, {size})",
        Op.WEIGHTED_DISTANCE: "distance({0}[i], {1}, {2}[i], {size})",
        Op.LARGEST: "{0}[largest_at({0}, {size})]",
        Op.PLACE: "(largest_at({0}, {size}) + 1)",
        Op.TOTAL: "total({0}, {size})",
        Op.SQUARE: "pow({0}, 2)",
        Op.MIN: "fmin({0}, {1})",
        Op.MAX: "fmax({0}, {1})",
        Op.IF: "({0} ? {1} : {2})",
        Op.MISSING: "NAN",
        Op.PRESENT: "!isnan({0})",
        Op.ANY_PRESENT: "any_present({0}, {size})",
        Op.FINITE: "isfinite({0})",
        Op.MODULO: "modulo({0}, {1})",
        Op.ABS: "fabs({0})",
        Op.SIGN: "sign({0})",
    }

    def filling_lines(self, step: Assignment) -> list[str]:
        """The lines that fill an array which has been declared."""
        name, texts = self.name(step), [self.write(term) for term in step.terms]
        if step.is_listed:
            return [f"{name}[{unit}] = {text};" for unit, text in enumerate(texts)]
        return [f"for (int i = 0; i < {step.size}; i++) {name}[i] = {texts[0]};"]


# A helper is written only if it is called, as compilers warn of unused functions.
HELPERS = {
    (Op.PRODUCT, Op.DOT): """
static double dot(const double *w, const double *x, int size)
{
    double sum = 0;
    for (int j = 0; j < size; j++) sum += w[j] * x[j];
    return sum;
}""",
    (Op.DISTANCE, Op.WEIGHTED_DISTANCE): """
static double distance(const double *c, const double *x, const double *by, int size)
{
    double sum = 0;
    for (int j = 0; j < size; j++) sum += (by ? by[j] : 1) * (x[j] - c[j]) * (x[j] - c[j]);
    return sum;
}""",
    (Op.LARGEST, Op.PLACE): """
static int largest_at(const double *x, int size)
{
    int best = 0;
    for (int j = 1; j < size; j++) if (x[j] > x[best]) best = j;
    return best;
}""",
    (Op.TOTAL,): """
static double total(const double *x, int size)
{
    double sum = 0;
    for (int j = 0; j < size; j++) sum += x[j];
    return sum;
}""",
    (Op.ANY_PRESENT,): """
static int any_present(const double *x, int size)
{
    for (int j = 0; j < size; j++) if (!isnan(x[j])) return 1;
    return 0;
}""",
    (Op.MODULO,): """
static double modulo(double a, double b)
{
    const double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}""",
    (Op.SIGN,): """
static double sign(double x)
{
    return (x > 0) - (x < 0);
}""",
}


def dimensions(shape: tuple[int, ...]) -> str:
    return "".join(f"[{length}]" for length in shape)


def constant_lines(array: Array) -> list[str]:
    opening = f"static const double {array.name}{dimensions(array.values.shape)} = {{"
    values = (line.replace("nan", "NAN") for line in array_lines(array, "{", "}"))
    return [opening, *values, "};"]


def safe_in_comment(text: str) -> str:
    """The text made safe for a C comment.

    It can neither open nor close a comment, nor form a trigraph or join two lines.
    """
    text = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", one_line(text))
    return re.sub(r"\\ *$", r"\\.", text)


def c_comment(text: str) -> str:
    return f"/* {safe_in_comment(text)} */"
