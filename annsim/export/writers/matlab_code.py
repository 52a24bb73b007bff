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
from annsim.export.expression.preparation import UNSEEN
from annsim.export.expression.terms import Array, Assignment, Op
from annsim.i18n import _


class _Matlab(Notation):
    """The notation of MATLAB. Each step is a matrix, with a row for each sample."""

    first_index = 1
    conjunction = " & "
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
        Op.UNEQUAL: "({0} ~= {1})",
        Op.IF: "choose({0}, {1}, {2})",
        Op.MISSING: "NaN",
        Op.PRESENT: "~isnan({0})",
        Op.ANY_PRESENT: "any(~isnan({0}), 2)",
        Op.FINITE: "isfinite({0})",
        # One complex number would change what min, max and the comparisons do in every row.
        Op.POWER: "real_power({0}, {1})",
        Op.LOG: "log(within({0}, 0, Inf))",
        Op.LOG10: "log10(within({0}, 0, Inf))",
        Op.SQRT: "sqrt(within({0}, 0, Inf))",
        Op.ASIN: "asin(within({0}, -1, 1))",
        Op.ACOS: "acos(within({0}, -1, 1))",
        Op.MODULO: "modulo({0}, {1})",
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
    (Op.IF,): """
function value = choose(condition, usual, other)
blank = zeros(size(condition + usual + other));
[condition, usual, value] = deal(condition | blank, usual + blank, other + blank);
value(condition) = usual(condition);
end""",
    (Op.LOG, Op.LOG10, Op.SQRT, Op.ASIN, Op.ACOS): """
function x = within(x, lowest, highest)
x(x < lowest | x > highest) = NaN;
end""",
    (Op.POWER,): """
function value = real_power(base, exponent)
signs = choose(base < 0, choose(exponent == floor(exponent), 1 - 2 * mod(exponent, 2), NaN), 1);
value = signs .* abs(base) .^ exponent;
end""",
    (Op.MODULO,): """
function rest = modulo(a, b)
% By long division, which is exact. mod rounds a rest that is nearly b down to 0.
rest = choose(b ~= 0 & isfinite(a ./ b), abs(a), NaN);
for power = ceil(log2(max([1; rest ./ abs(b)]))):-1:0
    rest = choose(rest >= abs(b) * 2 ^ power, rest - abs(b) * 2 ^ power, rest);
end
rest = sign(a) .* rest + b .* (rest > 0 & sign(a) ~= sign(b));
end""",
}

_READ = """
function values = read_column(cells, lag, labels, unseen)
% Numbers as they are, and classes as their places in the list of labels, moved down by lag.
if isnumeric(cells) && isempty(labels)
    values = double(cells);
else
    if ~iscell(cells), cells = num2cell(cells); end
    values = nan(size(cells));
    for q = 1:numel(cells)
        text = cells{q};
        if isnumeric(text) || islogical(text), text = sprintf('%.17g', text(~isnan(text))); end
        text = strtrim(char(text));
        if isempty(text), continue; end
        if isempty(labels)
            values(q) = str2double(text);
            assert(~isnan(values(q)), 'Row %d has text where a number is needed.', q);
        else
            places = find(strcmp(text, strtrim(labels)));
            if isempty(places), places = find(strcmpi(text, strtrim(labels))); end
            if numel(places) == 1, values(q) = places; else, values(q) = unseen; end
        end
    end
end
values = [nan(lag, 1); values];
values = values(1:numel(cells));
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
        "if some outputs are text. A second result is the matrix of details."
    )
    heading = wrapped([*computation.about, "", usage, "", *computation.legend()])
    lines = [
        f"function [y, details] = {name}(rows)",
        *(f"% {line}".rstrip() for line in heading),
        "",
    ]
    for array in computation.arrays:
        lines += _array_lines(array)
    width = len(computation.columns)
    lines += [
        "",
        f"% {one_line(computation.r.title)}",
        f"assert(size(rows, 2) == {width}, 'Each row needs {width} inputs.');",
        "count = size(rows, 1);",
        f"r = zeros(count, {computation.r.size});",
    ]
    for at, cell in enumerate(computation.cells, 1):
        how = f"{cell.lag}, {_labels(cell.labels)}, {UNSEEN!r}"
        lines.append(f"r(:, {at}) = read_column(rows(:, {cell.column + 1}), {how});")
    for step in computation.steps:
        lines += ["", f"% {one_line(step.title)}", *_step_lines(step)]

    lines += ["known = ready == 1;", "y(~known, :) = NaN;"]
    lines += [f"details = {computation.detail_steps[-1].name};", "details(~known, :) = NaN;"]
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
