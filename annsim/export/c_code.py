"""A model as one C99 function, which allocates nothing and keeps no state."""

import re
from collections.abc import Sequence

from annsim.export.computation import Computation, Input, Output
from annsim.export.notation import USUAL_PATTERNS, Notation, array_lines, one_line, wrapped
from annsim.export.terms import Op, Step
from annsim.i18n import _


class _C(Notation):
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
    }


# Each is written only if it is called, as compilers warn of the others.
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
}

_CLASS_HELPERS = """
static const char *past_spaces(const char *text)
{
    while (text && isspace((unsigned char)*text)) text++;
    return text ? text : "";
}

/* A class's place in a list, counted from 1, whatever its letter case and outer spaces. */
static double class_place(const char *text, const char *const *labels, int count, double fill)
{
    for (int k = 0; k < count; k++) {
        const char *a = past_spaces(text), *b = past_spaces(labels[k]);
        while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) a++, b++;
        if (!*past_spaces(a) && !*past_spaces(b)) return k + 1;
    }
    return fill;
}"""


def c_code(computation: Computation) -> str:
    inputs, outputs = computation.inputs, computation.outputs
    given, answered = _cells(inputs, "inputs", "categories"), _cells(outputs, "outputs", "classes")
    signature = _signature(computation)
    usage = _(
        "It works out one row. Numbers go in inputs and come back in outputs, and NAN is a "
        "missing one. Text, as UTF-8, goes in categories and comes back in classes, and NULL is "
        "missing. Link with the mathematics library (-lm)."
    )
    heading = wrapped([*computation.about, "", signature, usage, "", *computation.legend()])
    lines = ["/*", *(f" * {_inert(line)}".rstrip() for line in heading), " */", ""]
    lines += [f"#include <{name}.h>" for name in ("ctype", "math", "stddef")] + [""]
    for array in computation.arrays:
        shape = "".join(f"[{length}]" for length in array.values.shape)
        lines += [f"static const double {array.name}{shape} = {{", *array_lines(array, "{", "}")]
        lines.append("};")
    for side, columns in (("input", inputs), ("output", outputs)):
        for at, column in enumerate(columns):
            if column.classes:
                labels = ", ".join(map(_literal, column.classes))
                lines.append(f"static const char *const {side}{at}_labels[] = {{{labels}}};")
    lines += [code for ops, code in _HELPERS.items() if any(map(computation.uses, ops))]
    lines += [_CLASS_HELPERS] if any(column.classes for column in inputs) else []

    body = [f"double {step.name}[{step.size}];" for step in (computation.x, *computation.steps)]
    body += ["int is_blank = 1;", "", _comment(computation.x.title)]
    for at, (column, cell) in enumerate(zip(inputs, given, strict=True)):
        read, is_missing = f"isnan({cell}) ? {column.fill!r} : {cell}", f"isnan({cell})"
        if column.classes:
            read = f"class_place({cell}, input{at}_labels, {len(column.classes)}, {column.fill!r})"
            is_missing = f"!*past_spaces({cell})"
        body += [f"x[{at}] = {read}; {_comment(column.name)}"]
        body += [f"is_blank = is_blank && {is_missing};"]
    for step in computation.steps:
        body += ["", _comment(step.title), *_step_lines(step)]
    for at, (output, cell) in enumerate(zip(outputs, answered, strict=True)):
        answer = f"NULL : output{at}_labels[(int)y[{at}] - 1]" if output.classes else f"NAN : y[{at}]"
        body.append(f"{cell} = is_blank ? {answer}; {_comment(output.name)}")
    lines += ["", signature, "{", *(f"    {line}".rstrip() for line in body), "}"]
    return "\n".join(lines) + "\n"


def _cells(columns: Sequence[Input | Output], numbers: str, texts: str) -> list[str]:
    """Where each column is, in the array of numbers or in that of texts."""
    cells, counts = [], {numbers: 0, texts: 0}
    for column in columns:
        array = texts if column.classes else numbers
        cells.append(f"{array}[{counts[array]}]")
        counts[array] += 1
    return cells


def _signature(computation: Computation) -> str:
    n_categories = sum(bool(column.classes) for column in computation.inputs)
    n_classes = sum(bool(column.classes) for column in computation.outputs)
    sizes = {
        "const double inputs": len(computation.inputs) - n_categories,
        "const char *const categories": n_categories,
        "double outputs": len(computation.outputs) - n_classes,
        "const char *classes": n_classes,
    }
    return f"void predict({', '.join(f'{name}[{size}]' for name, size in sizes.items() if size)})"


def _step_lines(step: Step) -> list[str]:
    texts = [_C().write(term) for term in step.terms]
    if step.is_listed:
        return [f"{step.name}[{unit}] = {text};" for unit, text in enumerate(texts)]
    return [f"for (int i = 0; i < {step.size}; i++) {step.name}[i] = {texts[0]};"]


def _inert(text: str) -> str:
    """Text that can neither open nor close a comment, nor form a trigraph or join two lines."""
    text = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", one_line(text))
    return re.sub(r"\\ *$", r"\\.", text)


def _comment(text: str) -> str:
    return f"/* {_inert(text)} */"


def _literal(text: str) -> str:
    """In ASCII alone, so that the compiler's code page cannot matter."""
    is_plain = re.compile(r"[\w .,+=<>()%-]", re.ASCII).fullmatch
    letters = (chr(byte) if is_plain(chr(byte)) else f"\\{byte:03o}" for byte in text.encode())
    return f'"{"".join(letters)}"'
