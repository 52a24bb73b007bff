"""A project's results as one HTML page that needs no other file."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.resources import files

import jinja2

from annsim.analysis.model.equation import linear_equations
from annsim.analysis.scores.disclosure import disclosure
from annsim.errors import InputError
from annsim.export.expression.computation import MAKER, describe, placed_sizes
from annsim.export.report import tables
from annsim.export.report.figures import ReportFigure, drawn_offscreen
from annsim.export.report.methods import edited_rows_sentence, methods
from annsim.export.report.steps import standing_checks, step_tables
from annsim.export.report.tables import ReportTable
from annsim.export.writers import equation
from annsim.export.writers.equation_notation import Typeset
from annsim.i18n import _, language, paragraph_of
from annsim.project.project import Project
from annsim.project.rows_in_model import rows_in_model
from annsim.project.values.recipe import recipe_name
from annsim.stored_text import retranslated
from annsim.studies.run import is_stale

MOST_CONSTANTS = 400  # in an equation that a reader might look at


@dataclass(frozen=True)
class Section:
    """A section of the report."""

    title: str
    paragraphs: Sequence[str] = ()
    tables: Sequence[ReportTable] = ()
    figures: Sequence[ReportFigure] = ()
    lines: Sequence[str] = ()  # of an equation
    warnings: Sequence[str] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.paragraphs or self.tables or self.figures or self.lines)


def report(
    project: Project, draw: Callable[[Project], list[ReportFigure]] = drawn_offscreen
) -> str:
    """The report as HTML. `draw` makes its figures."""
    if project.data is None:
        raise InputError(_("There is no data yet, so there is nothing to report."))
    with ThreadPoolExecutor(1) as thread:  # which only waits for the process that draws
        drawing = thread.submit(draw, project)
        (scores, baseline), figures = tables.scores_of(project), drawing.result()
    sections = [
        Section(_("Notes"), list(filter(None, project.notes.split("\n\n")))),
        Section(_("Methods"), methods(project), step_tables(project.data.table)),
        Section(_("Checks on the data"), standing_checks(project.data)),
        Section(
            _("Results"),
            tables=list(tables.score_report_tables(project, scores, baseline)),
            figures=[figure for figure in figures if figure.study is None],
        ),
        Section(_("Choice of model"), tables=tables.auto_fit_tables(project)),
        *_studies(project, figures),
        Section(_("Data"), tables=tables.column_tables(project)),
        *_equation(project),
    ]
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = (files("annsim.resources") / "report.html").read_text(encoding="utf-8")
    is_untrained = project.run is None and not project.trained
    warnings = [
        _("This network has not been trained.") if is_untrained else "",
        edited_rows_sentence(project),
        disclosure(project.data.table),
    ]
    return environment.from_string(template).render(
        language=language().replace("_", "-"),
        maker=MAKER,
        title=project.data.table.name or _("A neural network"),
        subtitle=" · ".join(filter(None, _facts(project))),
        warnings=list(filter(None, warnings)),
        headlines=list(tables.headlines(project, scores, baseline)),
        sections=[section for section in sections if not section.is_empty],
        words={  # what goes before and after the number, which the page counts for itself
            "table": _("Table {number}").split("{number}"),
            "figure": _("Figure {number}").split("{number}"),
        },
        footer=_("Made by {maker}.").format(maker=MAKER),
    )


def _facts(project: Project) -> Iterator[str]:
    """The parts of the report's subtitle."""
    if project.dataset.table.n_rows:
        yield project.dataset.summary()[0]
    yield placed_sizes(project)
    yield recipe_name(project.recipe)


def _studies(project: Project, figures: list[ReportFigure]) -> Iterator[Section]:
    for place, study in enumerate(project.studies):
        results, warnings = retranslated(study.results), []
        if is_stale(project, study):
            warnings.append(
                _("The project has changed since this study, so it is not of the model above.")
            )
        if not study.is_complete:
            stopped = _("It was stopped after {finished:,} of its {planned:,} runs.")
            warnings.append(stopped.format(finished=study.finished, planned=study.planned))
        yield Section(
            results.title,
            list(filter(None, [results.method, paragraph_of(results.findings)])),
            tables.study_tables(results),
            [figure for figure in figures if figure.study == place],
            warnings=warnings,
        )


def _equation(project: Project) -> Iterator[Section]:
    try:
        computation = describe(project)
    except InputError:
        return
    # The centres of such a model are rows of the data, which a report should not give away.
    if computation.n_constants > MOST_CONSTANTS or rows_in_model(project):
        sentence = _("The equation is not shown here; export it, or a workbook, on its own.")
        yield Section(_("Equation"), [sentence])
        return
    linear = linear_equations(project)
    digits = equation.digits_for(computation, linear)
    lines = equation.text_lines(computation, linear, Typeset(digits))
    remarks = paragraph_of(equation.remarks(computation, digits))
    yield Section(_("Equation"), [remarks] if remarks else [], lines=lines)
