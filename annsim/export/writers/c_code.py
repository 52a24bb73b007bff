"""A model as C99 functions, which allocate nothing and keep no state."""

import re
from collections import Counter
from collections.abc import Sequence

from annsim.export.expression.computation import Computation, ExportedOutput
from annsim.export.expression.notation import (
    USUAL_PATTERNS,
    Notation,
    array_lines,
    one_line,
    wrapped,
)
from annsim.export.expression.preparation import UNSEEN, ExportedColumn
from annsim.export.expression.terms import Assignment, Op
from annsim.i18n import _


class _C(Notation):
    """The notation of C. `i` is the index of the current unit."""

    patterns = USUAL_PATTERNS | {
        Op.UNIT: "(i + 1)",
        Op.EACH: "{0}[i]",
        Op.CONSTANT: "{0}[i]",
        Op.ITEM: "{0}[{1}]",
        Op.PICK: "{0}[(int)({1}) - 1]",
        Op.PRODUCT: "dot({0}[i], {1}, {size})",
        Op.DISTANCE: "distance({0}[i], {1}, NULL, {size})",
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


# A helper is written only if it is called, as compilers warn of unused functions.
_HELPERS = {
    (Op.PRODUCT,): """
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

_CLASS_HELPERS = """
static const char *past_spaces(const char *text)
{
    while (text && isspace((unsigned char)*text)) text++;
    return text ? text : "";
}

static int is_same(const char *a, const char *b, int any_case)
{
    a = past_spaces(a), b = past_spaces(b);
    while (*a && (any_case ? tolower((unsigned char)*a) == tolower((unsigned char)*b) : *a == *b))
        a++, b++;
    return !*past_spaces(a) && !*past_spaces(b);
}

/* A class's place in a list, counted from 1. Letter case only counts where it tells two apart. */
static double class_place(const char *text, const char *const *labels, int count, double unseen)
{
    int place = 0, matches = 0;
    if (!*past_spaces(text)) return NAN;
    for (int k = 0; k < count; k++) {
        if (is_same(text, labels[k], 0)) return k + 1;
        if (is_same(text, labels[k], 1)) place = k + 1, matches++;
    }
    return matches == 1 ? place : unseen;
}"""


def c_code(computation: Computation) -> str:
    cells, outputs = computation.cells, computation.outputs
    parameters = _parameters(computation)
    signature = f"void predict({', '.join(parameters.values())})"
    details = f"double details[{len(computation.details)}]"
    full_signature = f"void predict_details({', '.join([*parameters.values(), details])})"
    arrays = _(
        "It works out one row. Numbers go in inputs and come back in outputs, and NAN is a "
        "missing one. Text, as UTF-8, goes in categories and comes back in classes, and NULL is "
        "missing. Link with the mathematics library (-lm)."
    )
    window = _(
        "Give the last {count} rows one after another, oldest first; the answer is for the last."
    )
    usage = [signature, full_signature, arrays]
    usage += [window.format(count=lag + 1)] if (lag := computation.longest_lag) else []
    heading = wrapped([*computation.about, "", *usage, "", *computation.legend()])
    lines = ["/*", *(f" * {_safe_in_comment(line)}".rstrip() for line in heading), " */", ""]
    lines += [f"#include <{name}.h>" for name in ("ctype", "math", "stddef")] + [""]
    for array in computation.arrays:
        shape = "".join(f"[{length}]" for length in array.values.shape)
        lines += [f"static const double {array.name}{shape} = {{", *array_lines(array, "{", "}")]
        lines.append("};")
    lists = {f"cell{at}": cell.labels for at, cell in enumerate(cells)}
    lists |= {f"output{at}": output.classes for at, output in enumerate(outputs)}
    for name, labels in lists.items():
        if labels:
            literals = ", ".join(map(_literal, labels))
            lines.append(f"static const char *const {name}_labels[] = {{{literals}}};")
    lines += [code for ops, code in _HELPERS.items() if any(map(computation.uses, ops))]
    lines += [_CLASS_HELPERS] if any(cell.labels for cell in cells) else []

    body = [f"double {step.name}[{step.size}];" for step in (computation.r, *computation.steps)]
    body += ["", _comment(computation.r.title), *_reading_lines(computation)]
    for step in computation.steps:
        body += ["", _comment(step.title), *_step_lines(step)]
    for at, (index, _count) in enumerate(_among_their_kind(outputs)):
        output = outputs[at]
        answer = f"outputs[{index}] = ready[0] ? y[{at}] : NAN;"
        if output.classes:
            answer = f"classes[{index}] = ready[0] ? output{at}_labels[(int)y[{at}] - 1] : NULL;"
        body.append(f"{answer} {_comment(output.name)}")
    extra = computation.detail_steps[-1]
    body.append(f"for (int i = 0; i < {extra.size}; i++)")
    body.append(f"    details[i] = ready[0] ? {extra.name}[i] : NAN;")
    lines += ["", full_signature, "{", *(f"    {line}".rstrip() for line in body), "}"]
    call = f"predict_details({', '.join(parameters)}, details);"
    lines += ["", signature, "{", f"    {details};", f"    {call}", "}"]
    return "\n".join(lines) + "\n"


def _reading_lines(computation: Computation) -> list[str]:
    """The C lines that read the cells into r."""
    lines, places = [], _among_their_kind(computation.columns)
    for at, cell in enumerate(computation.cells):
        index, per_row = places[cell.column]
        index += per_row * (computation.longest_lag - cell.lag)
        read = f"inputs[{index}]"
        if cell.labels:
            labels = f"cell{at}_labels, {len(cell.labels)}"
            read = f"class_place(categories[{index}], {labels}, {UNSEEN!r})"
        lines.append(f"r[{at}] = {read}; {_comment(cell.title)}")
    return lines


def _among_their_kind(columns: Sequence[ExportedColumn | ExportedOutput]) -> list[tuple[int, int]]:
    """For each column, its index among the columns of its kind, and how many those are.

    The two kinds are numbers and text, which go in separate arrays.
    """
    counts, indices = Counter[bool](), []
    for column in columns:
        indices.append(counts[bool(column.classes)])
        counts[bool(column.classes)] += 1
    return [(index, counts[bool(c.classes)]) for index, c in zip(indices, columns, strict=True)]


def _parameters(computation: Computation) -> dict[str, str]:
    """The declaration of each array that `predict` takes, by its name."""
    n_categories = sum(bool(column.classes) for column in computation.columns)
    n_classes = sum(bool(column.classes) for column in computation.outputs)
    n_rows = computation.longest_lag + 1
    sizes = {
        "const double inputs": n_rows * (len(computation.columns) - n_categories),
        "const char *const categories": n_rows * n_categories,
        "double outputs": len(computation.outputs) - n_classes,
        "const char *classes": n_classes,
    }
    declared = {start: f"{start}[{size}]" for start, size in sizes.items() if size}
    return {re.split(r"\W", start)[-1]: whole for start, whole in declared.items()}


def _step_lines(step: Assignment) -> list[str]:
    texts = [_C().write(term) for term in step.terms]
    if step.is_listed:
        return [f"{step.name}[{unit}] = {text};" for unit, text in enumerate(texts)]
    return [f"for (int i = 0; i < {step.size}; i++) {step.name}[i] = {texts[0]};"]


def _safe_in_comment(text: str) -> str:
    """The text made safe for a C comment.

    It can neither open nor close a comment, nor form a trigraph or join two lines.
    """
    text = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", one_line(text))
    return re.sub(r"\\ *$", r"\\.", text)


def _comment(text: str) -> str:
    return f"/* {_safe_in_comment(text)} */"


def _literal(text: str) -> str:
    """A C string literal, in ASCII only, so that the compiler's code page cannot matter."""
    is_plain = re.compile(r"[\w .,+=<>()%-]", re.ASCII).fullmatch
    letters = (chr(byte) if is_plain(chr(byte)) else f"\\{byte:03o}" for byte in text.encode())
    return f'"{"".join(letters)}"'
