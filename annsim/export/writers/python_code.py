"""A model as a Python module that needs only the standard library."""

import math
import re

from annsim.export.expression.computation import Computation
from annsim.export.expression.notation import (
    USUAL_PATTERNS,
    Notation,
    array_lines,
    one_line,
    wrapped,
)
from annsim.export.expression.preparation import UNSEEN
from annsim.export.expression.terms import Assignment, Op
from annsim.i18n import _


class _Python(Notation):
    """The notation of Python. `i` is the index of the current unit."""

    conjunction = " and "
    patterns = USUAL_PATTERNS | {
        Op.UNIT: "(i + 1)",
        Op.EACH: "{0}[i]",
        Op.CONSTANT: "{0}[i]",
        Op.ITEM: "{0}[{1}]",
        Op.PICK: "{0}[int({1}) - 1]",
        Op.PRODUCT: "sum(w * v for w, v in zip({0}[i], {1}))",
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


_HELPERS = {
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

_FUNCTIONS = r'''

def predict(rows):
    """A list of outputs for each row of inputs."""
    rows = [_cells(row) for row in rows]
    return [_answer(rows, k)[0] for k in range(len(rows))]


def details(rows):
    """For each row of inputs, a dict of its intervals, its probabilities and "beyond_data"."""
    rows = [_cells(row) for row in rows]
    return [dict(zip(DETAILS, _answer(rows, k)[1])) for k in range(len(rows))]


def _cells(row):
    cells = [row[name] for name in COLUMNS] if isinstance(row, dict) else list(row)
    if len(cells) != len(COLUMNS):
        raise ValueError("A row needs %d inputs, not %d." % (len(COLUMNS), len(cells)))
    return cells


def _answer(rows, k):
    r = [_read(rows[k - lag][at] if k >= lag else None, classes) for at, lag, classes in CELLS]
    ready, y, extra = _model(r)
    if not ready:
        return [None if classes else nan for _, classes in OUTPUTS], [nan] * len(DETAILS)
    y = [classes[int(v) - 1] if classes else float(v) for v, (_, classes) in zip(y, OUTPUTS)]
    return y, [float(v) for v in extra]


def _is_missing(cell):
    return cell is None or cell != cell or not str(cell).strip()


def _read(cell, classes):
    """A number as it is, and a class as its place in the list, counted from 1."""
    if _is_missing(cell):
        return nan
    if not classes:
        return float(cell)
    key = _plain(cell if isinstance(cell, (str, bool)) else "%.15g" % cell)
    if cell in classes:  # the exact spelling wins, where two classes differ only in that
        return classes.index(cell) + 1
    places = [place for place, label in enumerate(classes, 1) if _plain(label) == key]
    return places[0] if len(places) == 1 else UNSEEN


def _plain(label):
    """Classes match whatever their letter case, spacing, full width or final full stop."""
    words = unicodedata.normalize("NFKC", str(label)).casefold().split()
    return re.sub(r"(?<=[^\W\d])[.\u3002]$", "", " ".join(words))

'''


def python_code(computation: Computation) -> str:
    usage = _(
        "predict(rows) takes a list of rows, and gives a list of outputs for each. A row is a "
        "list, or a dict by column name. None or nan is a missing input. details(rows) gives a "
        "dict of the details for each."
    )
    heading = wrapped([*computation.about, "", usage, "", *computation.legend()])
    lines = [f"# {line}".rstrip() for line in heading]
    lines += ["", "import re", "import unicodedata", _math_import(computation), "", "COLUMNS = ["]
    lines += [f"    {each.name!r}," for each in computation.columns]
    lines += ["]", "CELLS = [  # column, rows back, classes"]
    lines += [f"    {(c.column, c.lag, c.labels)!r}," for c in computation.cells]
    lines += ["]", "OUTPUTS = ["]
    lines += [f"    {(each.name, each.classes)!r}," for each in computation.outputs]
    lines += ["]", "DETAILS = [", *(f"    {name!r}," for name in computation.details), "]"]
    lines.append(f"UNSEEN = {UNSEEN}  # the place of a class that training never saw")
    lines += [_FUNCTIONS, *(code for op, code in _HELPERS.items() if computation.uses(op))]
    lines.append("def _model(r):")
    for step in computation.steps:
        lines += [f"    # {one_line(step.title)}", *_step_lines(step)]
    lines += [f"    return ready[0], y, {computation.detail_steps[-1].name}", "", ""]
    for array in computation.arrays:
        lines += [f"{array.name} = [", *array_lines(array, "[", "]"), "]"]
    return "\n".join(lines) + "\n"


def _math_import(computation: Computation) -> str:
    """The line that imports what the model needs of the module math."""
    patterns = " ".join(_Python.patterns.get(op, "") for op in Op if computation.uses(op))
    called = set(re.findall(r"(\w+)\(", patterns)) & set(dir(math))
    return f"from math import {', '.join(sorted({*called, 'isfinite', 'isnan', 'nan'}))}"


def _step_lines(step: Assignment) -> list[str]:
    texts = [_Python().write(term) for term in step.terms]
    if not step.is_listed:
        return [f"    {step.name} = [{texts[0]} for i in range({step.size})]"]
    if step.size == 1:
        return [f"    {step.name} = [{texts[0]}]"]
    return [f"    {step.name} = [", *(f"        {text}," for text in texts), "    ]"]
