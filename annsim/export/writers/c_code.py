"""A model as one C99 function, which allocates nothing and keeps no state."""

import re
from collections import Counter
from collections.abc import Sequence

from annsim.export.expression.computation import Computation, ExportedInput, ExportedOutput
from annsim.export.expression.notation import (
    USUAL_PATTERNS,
    Notation,
    array_lines,
    one_line,
    wrapped,
)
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
    signature = _signature(computation)
    arrays = _(
        "It works out one row. Numbers go in inputs and come back in outputs, and NAN is a "
        "missing one. Text, as UTF-8, goes in categories and comes back in classes, and NULL is "
        "missing. Link with the mathematics library (-lm)."
    )
    window = _(
        "Give the last {count} rows one after another, oldest first; the answer is for the last."
    )
    usage = [signature, arrays]
    usage += [window.format(count=lag + 1)] if (lag := computation.longest_lag) else []
    heading = wrapped([*computation.about, "", *usage, "", *computation.legend()])
    lines = ["/*", *(f" * {_safe_in_comment(line)}".rstrip() for line in heading), " */", ""]
    lines += [f"#include <{name}.h>" for name in ("ctype", "math", "stddef")] + [""]
    for array in computation.arrays:
        shape = "".join(f"[{length}]" for length in array.values.shape)
        lines += [f"static const double {array.name}{shape} = {{", *array_lines(array, "{", "}")]
        lines.append("};")
    sides: dict[str, Sequence[ExportedInput | ExportedOutput]] = {
        "input": inputs,
        "output": outputs,
    }
    for side, columns in sides.items():
        for at, column in enumerate(columns):
            if column.classes:
                labels = ", ".join(map(_literal, column.classes))
                lines.append(f"static const char *const {side}{at}_labels[] = {{{labels}}};")
    lines += [code for ops, code in _HELPERS.items() if any(map(computation.uses, ops))]
    lines += [_CLASS_HELPERS] if any(column.classes for column in inputs) else []

    body = [f"double {step.name}[{step.size}];" for step in (computation.x, *computation.steps)]
    body += ["", _comment(computation.x.title), *_reading_lines(computation)]
    for step in computation.steps:
        body += ["", _comment(step.title), *_step_lines(step)]
    for at, (index, _count) in enumerate(_among_their_kind(outputs)):
        output = outputs[at]
        answer = f"outputs[{index}] = is_blank ? NAN : y[{at}];"
        if output.classes:
            answer = f"classes[{index}] = is_blank ? NULL : output{at}_labels[(int)y[{at}] - 1];"
        body.append(f"{answer} {_comment(output.name)}")
    lines += ["", signature, "{", *(f"    {line}".rstrip() for line in body), "}"]
    return "\n".join(lines) + "\n"


def _reading_lines(computation: Computation) -> list[str]:
    """The C lines that read a row into x, and set `is_blank` if the row has no answer."""
    lines, missing, missing_past = [], [], []
    places = _among_their_kind(computation.columns)
    for at, each in enumerate(computation.inputs):
        index, per_row = places[each.column]
        index += per_row * (computation.longest_lag - each.lag)
        if each.classes:
            cell = f"categories[{index}]"
            is_missing = f"!*past_spaces({cell})"
            read = f"class_place({cell}, input{at}_labels, {len(each.classes)}, {each.fill!r})"
        else:
            is_missing = f"isnan(inputs[{index}])"
            read = f"{is_missing} ? {each.fill!r} : inputs[{index}]"
        lines.append(f"x[{at}] = {read}; {_comment(each.title)}")
        missing.append(is_missing)
        missing_past += [is_missing] if each.lag else []
    is_blank = "\n        || ".join(missing_past) or "\n        && ".join(missing)
    return [*lines, f"const int is_blank = {is_blank};"]


def _among_their_kind(columns: Sequence[ExportedInput | ExportedOutput]) -> list[tuple[int, int]]:
    """For each column, its index among the columns of its kind, and how many those are.

    The two kinds are numbers and text, which go in separate arrays.
    """
    counts, indices = Counter[bool](), []
    for column in columns:
        indices.append(counts[bool(column.classes)])
        counts[bool(column.classes)] += 1
    return [(index, counts[bool(c.classes)]) for index, c in zip(indices, columns, strict=True)]


def _signature(computation: Computation) -> str:
    n_categories = sum(bool(column.classes) for column in computation.columns)
    n_classes = sum(bool(column.classes) for column in computation.outputs)
    n_rows = computation.longest_lag + 1
    sizes = {
        "const double inputs": n_rows * (len(computation.columns) - n_categories),
        "const char *const categories": n_rows * n_categories,
        "double outputs": len(computation.outputs) - n_classes,
        "const char *classes": n_classes,
    }
    return f"void predict({', '.join(f'{name}[{size}]' for name, size in sizes.items() if size)})"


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
