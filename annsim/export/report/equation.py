"""The report's equations: of its model, or of the small network if that model has no short one."""

import re
from collections.abc import Iterator

from annsim.analysis.model.equation import linear_equations
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.export.expression.computation import describe
from annsim.export.expression.seasons import seasons_of
from annsim.export.report.blocks import Paragraph, Span, with_minus
from annsim.export.writers import equation
from annsim.export.writers.equation_notation import Typeset
from annsim.export.writers.raw_equation import RawEquation, raw_equation
from annsim.export.writers.series_remarks import season_values
from annsim.i18n import _, paragraph_of
from annsim.project.compared_models import model_in_use, with_table_model
from annsim.project.project import Project
from annsim.project.rows_in_model import rows_in_model
from annsim.project.values.model_table import SMALL

MOST_CONSTANTS, MOST_LINES = 400, 100  # in an equation that a reader might look at
LINE_WIDTH = 66  # in characters as printed
_WORDS = r"\\text\{(?:\\.|\{\}|[^{}\\])*\}"
_TOKEN = re.compile(rf"{_WORDS}| [-+] |.", re.DOTALL)


def small_network(project: Project) -> Project | None:
    """The project with its table's small network as its model, if it has another from there."""
    in_use = model_in_use(project)
    return with_table_model(project, SMALL) if in_use and in_use.key != SMALL else None


def equation_paragraphs(project: Project) -> list[Paragraph]:
    """The shortest equation that there is to show, after sentences on how to read it."""
    try:
        computation = describe(project)
    except InputError:
        return []
    if own := _short(raw_equation(project)):
        return [*own, *_seasons(project.dataset.table)]
    if (small := small_network(project)) and (shown := _short(raw_equation(small))):
        sentence = _(
            "The model of this report has no short equation. This is the equation of the "
            "small network, which has scores of its own in the table of models."
        )
        return [Paragraph(sentence), *shown]
    left_out = Paragraph(_("The equation is not shown here; export it, or a workbook, on its own."))
    # The centres of such a model are rows of the data, which a report should not give away.
    if computation.n_constants > MOST_CONSTANTS or rows_in_model(project):
        return [left_out]
    linear = linear_equations(project)
    digits = equation.digits_for(computation, linear)
    remarks = paragraph_of(equation.remarks(computation, digits))
    lines = [
        (Span(line.removeprefix("# "), is_bold=line.startswith("# ")),)
        for line in equation.text_lines(computation, linear, Typeset(digits))
        if line
    ]
    if len(lines) > MOST_LINES:
        return [left_out]
    return [Paragraph(remarks)] * bool(remarks) + [Paragraph(line, "equation") for line in lines]


def _seasons(table: Table) -> list[Paragraph]:
    """The values of the seasons that an equation names, unless they are too many."""
    if sum(each.patterns.size for each in seasons_of(table)) > MOST_CONSTANTS:
        return [Paragraph(_("The seasons' values are not shown here; export the equation."))]
    return [*map(Paragraph, season_values(table, lambda value: with_minus(f"{value:.6g}")))]


def _short(found: RawEquation | None) -> list[Paragraph]:
    """A formula in raw units, a paragraph for each line so that a page can end anywhere."""
    if found is None:
        return []
    rows = found.latex.replace(" \\\\\n  &\\quad", "").splitlines()[1:-1]
    lines = [
        Paragraph((Span(line, is_formula=True),), "equation", indent=2 * bool(place))
        for row in rows
        for place, line in enumerate(_broken(row.removesuffix(" \\\\").replace(" &= ", " = ", 1)))
    ]
    return [Paragraph(paragraph_of(found.remarks)), *lines] if len(lines) <= MOST_LINES else []


def _broken(latex: str) -> Iterator[str]:
    """One equation as lines that fit the page. Brackets are broken only if they are too long."""
    pieces = [
        piece
        for addend in _addends(latex, "({", ")}")
        for piece in (
            _addends(addend, "{", "}") if _printed_width(addend) > LINE_WIDTH else [addend]
        )
    ]
    line = ""
    for piece in pieces:
        if line and _printed_width(line + piece) > LINE_WIDTH:
            yield line
            line = "{}"  # an empty group, so that the first sign is spaced as a sum's
        line += piece
    yield line


def _addends(latex: str, openings: str, closings: str) -> list[str]:
    """Some LaTeX, cut before each plus or minus that is outside these kinds of bracket."""
    addends, depth = [""], 0
    for token in _TOKEN.findall(latex):
        depth += (token in openings) - (token in closings)
        if token in (" + ", " - ") and not depth and addends[-1]:
            addends.append("")
        addends[-1] += token
    return addends


def _printed_width(latex: str) -> int:
    printed = re.sub(
        r"\\(text|frac|operatorname)|[\\{}_^ ]", "", re.sub(r"\\(cdot|times)", "·", latex)
    )
    return len(printed) + sum(sign in "+-=" or sign >= "\u2e80" for sign in printed)
