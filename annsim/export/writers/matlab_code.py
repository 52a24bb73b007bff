"""A model as a MATLAB function that needs no toolbox, and that Octave runs too."""

import re

from annsim.export.expression.computation import Computation
from annsim.export.expression.notation import indented, one_line
from annsim.export.expression.preparation import UNSEEN
from annsim.export.expression.program import Program
from annsim.export.expression.terms import Assignment
from annsim.export.writers.matlab_notation import HELPERS, MatlabNotation, matrix_lines
from annsim.export.writers.matlab_step import MatlabStep
from annsim.i18n import _

# What `iskeyword` lists in MATLAB or in Octave, of the names that begin with a letter.
MATLAB_KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        """break case catch classdef continue do else elseif end end_try_catch end_unwind_protect
        endarguments endclassdef endenumeration endevents endfor endfunction endif endmethods
        endparfor endproperties endspmd endswitch endwhile for function global if otherwise parfor
        persistent return spmd switch try until unwind_protect unwind_protect_cleanup while""",
    )
)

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
        if isnumeric(text) || islogical(text), text = number_text(double(text)); end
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
end

function text = number_text(number)
% The shortest text that reads back as the same number, which is how a class is labelled.
text = '';
if isempty(number) || isnan(number), return; end
for places = 15:17
    text = sprintf('%.*g', places, number + 0);
    if str2double(text) == number, return; end
end
end"""


def function_name(stem: str) -> str:
    """A valid MATLAB function name, made from a file's stem.

    MATLAB calls a function by its file's name, so the two must be the same.
    """
    name = re.sub(r"\W+", "_", stem, flags=re.ASCII)
    name = re.sub(r"^[^A-Za-z]+", "", name)[:63] or "model"
    return f"{name}_model" if name in MATLAB_KEYWORDS else name


def called_functions(code: str) -> set[str]:
    """The functions that the code of `matlab_code` calls: its names that are no variables."""
    # A quote straight after a value is a transpose, and begins no string.
    code = re.sub(r"(?<![\w)\]}.'])'(?:[^'\n]|'')*'|%.*", "", code)
    name = r"(?<![\w.])[A-Za-z]\w*"  # after a dot it would be a field
    body = code.strip().partition("\n")[2]
    lists = re.findall(r"\[([\w ,~]+)\] = ", code) + re.findall(r"(?m)^function .*\((.*)\)", code)
    variables = re.findall(rf"({name}) = ", code) + re.findall(name, " ".join(lists))
    return set(re.findall(name, body)) - set(variables) - MATLAB_KEYWORDS


def matlab_code(program: Program, name: str) -> str:
    usage = _(
        "Give a matrix with a row for each sample, or a cell array where some inputs are text. "
        "NaN or [] is a missing input. The result has a row for each sample, and is a cell array "
        "if some outputs are text. A second result is the matrix of details."
    )
    predict, step = program.predict, program.step and MatlabStep(program.step)
    of_rows = f"[y, details] = {name}(rows)"
    heading = program.heading(
        [of_rows, usage] if step else [usage], step.usage(name) if step else []
    )
    lines = [f"function {step.signature(name) if step else of_rows}"]
    lines += [*(f"% {line}".rstrip() for line in heading), ""]
    lines += [line for array in program.arrays for line in matrix_lines(array.name, array.values)]
    body = _predict_lines(predict) if predict else []
    if step and predict:  # a file has one function, so its argument tells which is meant
        is_rows = "if nargin == 1 && ~isstruct(state) && ~isequal(state, [])"
        answer = f"[{step.output}, state] = deal(y, details);"
        body = [is_rows, *indented(["rows = state;", *body, answer, "return"]), "end", ""]
    lines += ["", *body, *(step.body() if step else []), "end", *([_READ] if predict else [])]
    lines += [code for ops, code in HELPERS.items() if any(map(program.uses, ops))]
    return "\n".join(lines) + "\n"


def _predict_lines(computation: Computation) -> list[str]:
    width = len(computation.columns)
    lines = [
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
    return lines


def _step_lines(step: Assignment) -> list[str]:
    if not step.is_listed:
        return MatlabNotation().shared_lines(step)
    texts = map(MatlabNotation().write, step.terms)
    columns = [f"{step.name}(:, {unit}) = {text};" for unit, text in enumerate(texts, 1)]
    return [f"{step.name} = zeros(count, {step.size});", *columns]


def _labels(classes: tuple[str, ...]) -> str:
    return f"{{{', '.join(map(_literal, classes))}}}"


def _literal(text: str) -> str:
    """A MATLAB string, in ASCII only, as older releases read a file in the system's code page."""
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return f"native2unicode(uint8({list(text.encode())}), 'UTF-8')"
