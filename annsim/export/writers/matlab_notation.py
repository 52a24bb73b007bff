"""How terms and constants are written in MATLAB."""

import numpy as np

from annsim.export.expression.notation import USUAL_PATTERNS, Notation, number_lines
from annsim.export.expression.terms import Assignment, Op


class MatlabNotation(Notation):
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
        Op.DOT: "({0} * {1}')",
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

    def shared_lines(self, step: Assignment) -> list[str]:
        """The lines of a step whose units share one term."""
        has_units = any(term.op is Op.UNIT for term in step.terms[0].walk())
        units = [f"units = 1:{step.size};"] if has_units else []
        return [*units, f"{self.name(step)} = {self.write(step.terms[0])};"]


HELPERS = {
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
for power = ceil(log2(max([1; rest(:) ./ abs(b(:))]))):-1:0
    rest = choose(rest >= abs(b) * 2 ^ power, rest - abs(b) * 2 ^ power, rest);
end
rest = sign(a) .* rest + b .* (rest > 0 & sign(a) ~= sign(b));
end""",
}


def matrix_lines(name: str, values: np.ndarray) -> list[str]:
    """The lines that assign some numbers. A vector is a row."""
    rows = (" ...\n    ".join(number_lines(row)) for row in np.atleast_2d(values))
    return [f"{name} = [", *"\n".join(f"    {row}" for row in rows).splitlines(), "];"]
