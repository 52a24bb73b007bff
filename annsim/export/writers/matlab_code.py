"""A model as a MATLAB function that needs no toolbox, and that Octave runs too."""

import re

import numpy as np

from annsim.export.expression.computation import Computation
from annsim.export.expression.notation import (
    USUAL_PATTERNS,
    Notation,
    number_lines,
    one_line,
    wrapped,
)
from annsim.export.expression.terms import Array, Assignment, Op
from annsim.i18n import _


class _Matlab(Notation):
    """The notation of MATLAB. Each step is a matrix, with a row for each sample."""

    first_index = 1
    patterns = USUAL_PATTERNS | {
        Op.UNIT: "units",
        Op.EACH: "{0}",
        Op.CONSTANT: "{0}",
        Op.ITEM: "{0}(:, {1})",
        Op.PICK: "reshape({0}({1}), [], 1)",
        Op.PRODUCT: "({1} * {0}')",
        Op.DISTANCE: "distances({0}, {1}, ones(size({0})))",
        Op.WEIGHTED_DISTANCE: "distances({0}, {1}, {2})",
        Op.LARGEST: "max({0}, [], 2)",
        Op.PLACE: "largest_at({0})",
        Op.TOTAL: "sum({0}, 2)",
        Op.MULTIPLY: "{0} .* {1}",
        Op.DIVIDE: "{0} ./ {1}",
        Op.SQUARE: "{0} .^ 2",
    }


_HELPERS = {
    (Op.DISTANCE, Op.WEIGHTED_DISTANCE): """
function d = distances(centres, x, by)
d = 0;
for j = 1:size(x, 2)
    d = d + by(:, j)' .* (x(:, j) - centres(:, j)') .^ 2;
end
end""",
    (Op.PLACE,): """
function place = largest_at(x)
[~, place] = max(x, [], 2);
end""",
}

_READ = """
function [values, missing] = read_column(cells, lag, fill, labels)
% Numbers as they are, and classes as their places in the list of labels, moved down by lag.
if isnumeric(cells) && isempty(labels)
    values = double(cells);
    missing = isnan(values);
else
    if ~iscell(cells), cells = num2cell(cells); end
    values = nan(size(cells));
    missing = false(size(cells));
    for q = 1:numel(cells)
        text = cells{q};
        if isnumeric(text) || islogical(text), text = sprintf('%.17g', text(~isnan(text))); end
        text = strtrim(char(text));
        missing(q) = isempty(text);
        if ~isempty(labels)
            values(q) = min([find(strcmpi(text, strtrim(labels))), NaN]);
        elseif ~missing(q)
            values(q) = str2double(text);
            assert(~isnan(values(q)), 'Row %d has text where a number is needed.', q);
        end
    end
end
values = [nan(lag, 1); values];
missing = [true(lag, 1); missing];
values = values(1:numel(cells));
missing = missing(1:numel(cells));
values(isnan(values)) = fill;
end"""


def function_name(stem: str) -> str:
    """A valid MATLAB function name, made from a file's stem.

    MATLAB calls a function by its file's name, so the two must be the same.
    """
    name = re.sub(r"\W+", "_", stem, flags=re.ASCII)
    return re.sub(r"^[^A-Za-z]+", "", name)[:63] or "model"


def matlab_code(computation: Computation, name: str) -> str:
    usage = _(
        "Give a matrix with a row for each sample, or a cell array where some inputs are text. "
        "NaN or [] is a missing input. The result has a row for each sample, and is a cell array "
        "if some outputs are text."
    )
    heading = wrapped([*computation.about, "", usage, "", *computation.legend()])
    lines = [f"function y = {name}(rows)", *(f"% {line}".rstrip() for line in heading), ""]
    for array in computation.arrays:
        lines += _array_lines(array)
    width, n_inputs = len(computation.columns), len(computation.inputs)
    lines += [
        "",
        f"% {one_line(computation.x.title)}",
        f"assert(size(rows, 2) == {width}, 'Each row needs {width} inputs.');",
        "count = size(rows, 1);",
        f"x = zeros(count, {n_inputs});",
        f"missing = false(count, {n_inputs});",
    ]
    for at, each in enumerate(computation.inputs, 1):
        cells = f"rows(:, {each.column + 1})"
        read = f"read_column({cells}, {each.lag}, {each.fill!r}, {_labels(each.classes)})"
        lines.append(f"[x(:, {at}), missing(:, {at})] = {read};")
    for step in computation.steps:
        lines += ["", f"% {one_line(step.title)}", *_step_lines(step)]

    past = [at for at, each in enumerate(computation.inputs, 1) if each.lag]
    lines.append(f"known = ~any(missing(:, {past}), 2);" if past else "known = ~all(missing, 2);")
    lines.append("y(~known, :) = NaN;")
    if any(output.classes for output in computation.outputs):
        lines.append("y = num2cell(y);")
    for at, output in enumerate(computation.outputs, 1):
        if output.classes:
            lines.append(f"labels = {_labels(output.classes)};")
            lines.append(f"y(known, {at}) = labels([y{{known, {at}}}]);")
    lines += ["end", _READ]
    lines += [code for ops, code in _HELPERS.items() if any(map(computation.uses, ops))]
    return "\n".join(lines) + "\n"


def _array_lines(array: Array) -> list[str]:
    rows = (" ...\n    ".join(number_lines(row)) for row in np.atleast_2d(array.values))
    return [f"{array.name} = [", *(f"    {row}" for row in rows), "];"]


def _step_lines(step: Assignment) -> list[str]:
    texts = [_Matlab().write(term) for term in step.terms]
    if step.is_listed:
        columns = [f"{step.name}(:, {unit}) = {text};" for unit, text in enumerate(texts, 1)]
        return [f"{step.name} = zeros(count, {step.size});", *columns]
    has_units = any(term.op is Op.UNIT for term in step.terms[0].walk())
    units = [f"units = 1:{step.size};"] if has_units else []
    return [*units, f"{step.name} = {texts[0]};"]


def _labels(classes: tuple[str, ...]) -> str:
    return f"{{{', '.join(map(_literal, classes))}}}"


def _literal(text: str) -> str:
    """A MATLAB string, in ASCII only, as older releases read a file in the system's code page."""
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return f"native2unicode(uint8({list(text.encode())}), 'UTF-8')"
