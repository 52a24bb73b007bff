"""A model as a Python module that needs only the standard library."""

import math
import re

from annsim.export.expression.computation import Computation
from annsim.export.expression.notation import array_lines, indented, one_line
from annsim.export.expression.preparation import UNSEEN
from annsim.export.expression.program import Program
from annsim.export.expression.terms import Op
from annsim.export.writers.python_notation import HELPERS, PythonNotation
from annsim.export.writers.python_step import PythonStep
from annsim.i18n import _

# What the code imports, what `re` imports in turn, and numpy, which nearly every caller does.
NEEDED_MODULES = frozenset(
    {"math", "re", "unicodedata", "numpy"}
    | {"collections", "copyreg", "enum", "functools", "keyword", "operator", "reprlib", "types"}
)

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
    if not isinstance(cell, (str, bool)):
        cell = re.sub(r"\.0$", "", repr(float(cell) + 0.0))
    if cell in classes:  # the exact spelling wins, where two classes differ only in that
        return classes.index(cell) + 1
    key = _plain(cell)
    places = [place for place, label in enumerate(classes, 1) if _plain(label) == key]
    return places[0] if len(places) == 1 else UNSEEN


def _plain(label):
    """Classes match whatever their letter case, spacing, full width or final full stop."""
    words = unicodedata.normalize("NFKC", str(label)).casefold().split()
    return re.sub(r"(?<=[^\W\d])[.\u3002]$", "", " ".join(words))

'''


def python_code(program: Program) -> str:
    usage = _(
        "predict(rows) takes a list of rows, and gives a list of outputs for each. A row is a "
        "list, or a dict by column name. None or nan is a missing input. details(rows) gives a "
        "dict of the details for each."
    )
    predict, step = program.predict, program.step and PythonStep(program.step)
    lines = [
        f"# {line}".rstrip() for line in program.heading([usage], step.usage() if step else [])
    ]
    lines += [
        "",
        *(["import re", "import unicodedata"] if predict else []),
        _math_import(program),
        "",
    ]
    lines += _predict_lines(predict) if predict else []
    lines += step.definitions() if step else []
    lines += [code for op, code in HELPERS.items() if program.uses(op)]
    for array in program.arrays:
        lines += [f"{array.name} = [", *array_lines(array, "[", "]"), "]"]
    return "\n".join(lines).rstrip() + "\n"


def _predict_lines(computation: Computation) -> list[str]:
    lines = ["COLUMNS = ["]
    lines += [f"    {each.name!r}," for each in computation.columns]
    lines += ["]", "CELLS = [  # column, rows back, classes"]
    lines += [f"    {(c.column, c.lag, c.labels)!r}," for c in computation.cells]
    lines += ["]", "OUTPUTS = ["]
    lines += [f"    {(each.name, each.classes)!r}," for each in computation.outputs]
    lines += ["]", "DETAILS = [", *(f"    {name!r}," for name in computation.details), "]"]
    lines.append(f"UNSEEN = {UNSEEN}  # the place of a class that training never saw")
    lines += [_FUNCTIONS, "def _model(r):"]
    for step in computation.steps:
        lines += indented([f"# {one_line(step.title)}", *PythonNotation().list_lines(step)])
    return [*lines, f"    return ready[0], y, {computation.detail_steps[-1].name}", ""]


def _math_import(program: Program) -> str:
    """The line that imports what the model needs of the module math."""
    patterns = " ".join(PythonNotation.patterns.get(op, "") for op in Op if program.uses(op))
    called = set(re.findall(r"(\w+)\(", patterns)) & set(dir(math))
    return f"from math import {', '.join(sorted({*called, 'isfinite', 'isnan', 'nan'}))}"
