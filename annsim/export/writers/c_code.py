"""A model as C99 functions, which allocate nothing and change no global variable."""

import re
from collections import Counter
from collections.abc import Sequence

from annsim.export.expression.computation import Computation, ExportedOutput
from annsim.export.expression.notation import indented
from annsim.export.expression.preparation import UNSEEN, ExportedColumn
from annsim.export.expression.program import Program
from annsim.export.writers.c_notation import (
    HELPERS,
    CNotation,
    c_comment,
    constant_lines,
    safe_in_comment,
)
from annsim.export.writers.c_step import CStep
from annsim.i18n import _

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


def c_code(program: Program) -> str:
    predict, step = program.predict, program.step and CStep(program.step)
    heading = program.heading(_usage(predict) if predict else [], step.usage() if step else [])
    lines = ["/*", *(f" * {safe_in_comment(line)}".rstrip() for line in heading), " */", ""]
    headers = ("ctype", "math", "stddef") if predict else ("math",)
    lines += [f"#include <{name}.h>" for name in headers] + [""]
    lines += [line for array in program.arrays for line in constant_lines(array)]
    lines += [code for ops, code in HELPERS.items() if any(map(program.uses, ops))]
    lines += _predict_lines(predict) if predict else []
    lines += step.definitions() if step else []
    return "\n".join(lines) + "\n"


def _signatures(computation: Computation) -> tuple[str, str]:
    parameters = ", ".join(_parameters(computation).values())
    details = f"double details[{len(computation.details)}]"
    return f"void predict({parameters})", f"void predict_details({parameters}, {details})"


def _usage(computation: Computation) -> list[str]:
    arrays = _(
        "It works out one row. Numbers go in inputs and come back in outputs, and NAN is a "
        "missing one. Text, as UTF-8, goes in categories and comes back in classes, and NULL is "
        "missing. Link with the mathematics library (-lm)."
    )
    window = _(
        "Give the last {count} rows one after another, oldest first; the answer is for the last."
    )
    lag = computation.longest_lag
    return [*_signatures(computation), arrays, *([window.format(count=lag + 1)] if lag else [])]


def _predict_lines(computation: Computation) -> list[str]:
    cells, outputs, lines = computation.cells, computation.outputs, []
    signature, full_signature = _signatures(computation)
    lists = {f"cell{at}": cell.labels for at, cell in enumerate(cells)}
    lists |= {f"output{at}": output.classes for at, output in enumerate(outputs)}
    for name, labels in lists.items():
        if labels:
            literals = ", ".join(map(_literal, labels))
            lines.append(f"static const char *const {name}_labels[] = {{{literals}}};")
    lines += [_CLASS_HELPERS] if any(cell.labels for cell in cells) else []

    body = [f"double {step.name}[{step.size}];" for step in (computation.r, *computation.steps)]
    body += ["", c_comment(computation.r.title), *_reading_lines(computation)]
    for step in computation.steps:
        body += ["", c_comment(step.title), *CNotation().filling_lines(step)]
    for at, (index, _count) in enumerate(_among_their_kind(outputs)):
        output = outputs[at]
        answer = f"outputs[{index}] = ready[0] ? y[{at}] : NAN;"
        if output.classes:
            answer = f"classes[{index}] = ready[0] ? output{at}_labels[(int)y[{at}] - 1] : NULL;"
        body.append(f"{answer} {c_comment(output.name)}")
    extra = computation.detail_steps[-1]
    body.append(f"for (int i = 0; i < {extra.size}; i++)")
    body.append(f"    details[i] = ready[0] ? {extra.name}[i] : NAN;")
    lines += ["", full_signature, "{", *indented(body), "}"]
    call = f"predict_details({', '.join(_parameters(computation))}, details);"
    return [*lines, "", signature, "{", *indented([f"double details[{extra.size}];", call]), "}"]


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
        lines.append(f"r[{at}] = {read}; {c_comment(cell.title)}")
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


def _literal(text: str) -> str:
    """A C string literal, in ASCII only, so that the compiler's code page cannot matter."""
    is_plain = re.compile(r"[\w .,+=<>()%-]", re.ASCII).fullmatch
    letters = (chr(byte) if is_plain(chr(byte)) else f"\\{byte:03o}" for byte in text.encode())
    return f'"{"".join(letters)}"'
