"""What a report says of a series or a plant: its free runs, its forecast, and its responses."""

from collections.abc import Iterator

from annsim.analysis.families.plants import plant_inputs, signal_warnings
from annsim.analysis.scores.horizon import RIVAL_TITLES
from annsim.analysis.sequences.chart import SequenceChart
from annsim.analysis.sequences.forecast_table import ForecastCells
from annsim.analysis.sequences.free_runs import FreeRunResults, linear_link_sentence
from annsim.analysis.sequences.plant_charts import plant_charts
from annsim.analysis.sequences.series_charts import forecast_chart, season_charts
from annsim.analysis.sequences.time_scale import series_titles
from annsim.analysis.verdict import verdicts
from annsim.data.sequences.back_tests import is_plant
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.export.report.blocks import (
    Block,
    Headline,
    HeadlineRow,
    Paragraph,
    ReportFigure,
    ReportTable,
)
from annsim.i18n import _, joined, ngettext, paragraph_of
from annsim.project.prediction.forecast import forecast
from annsim.project.project import Project
from annsim.project.values.model_table import OWN

MOST_TARGETS, MOST_SERIES, MOST_INPUTS, MOST_STEPS = 4, 6, 3, 60


def sequence_summary(project: Project, runs: list[FreeRunResults]) -> Iterator[Block]:
    """Each target's verdict and its error in free runs, and then any warnings on the plant."""
    sentences = {each.target: each.sentence for each in verdicts(project)}
    for results in runs[:MOST_TARGETS]:
        yield Paragraph(sentences.get(results.scores.target) or results.sentence, "verdict")
        yield HeadlineRow(
            [
                Headline(each.title, f"{each.value} {each.unit}".strip(), each.beside)
                for each in results.main_scores
            ]
        )
    where = _("These scores were measured {where}.").format(where=runs[0].runs.remark)
    yield Paragraph(paragraph_of(filter(None, [where, linear_link_sentence(project)])))
    if is_plant(project.dataset.table):
        yield from (Paragraph(sentence, "warning") for sentence in signal_warnings(project))


def run_sentences(results: FreeRunResults) -> Iterator[str]:
    """How the free runs behind the scores were made."""
    scores = results.scores
    if scores.horizon:
        sentence = ngettext(
            "The scores pool {runs:,} forecast of up to {horizon:,} steps, in which the model was "
            "fed its own predictions.",
            "The scores pool {runs:,} forecasts of up to {horizon:,} steps, in which the model was "
            "fed its own predictions.",
            scores.n_runs,
        )
    else:
        sentence = ngettext(
            "The scores are of {runs:,} free run through {rows:,} rows, in which the model was fed "
            "its own predictions.",
            "The scores pool {runs:,} free runs through {rows:,} rows, in which the model was fed "
            "its own predictions.",
            scores.n_runs,
        )
    yield sentence.format(runs=scores.n_runs, horizon=scores.horizon, rows=scores.n_rows)
    if results.runs.inputs:
        yield _("It was given the measured inputs throughout.")
    if scores.subset == Subset.training:
        yield _("It had learned from those rows, so new ones will give larger errors.")


def forecast_blocks(project: Project) -> Iterator[Block]:
    """The forecast of each series, as figures and a table. A plant has none."""
    table = project.dataset.table
    if is_plant(table):
        return
    try:
        found = forecast(project)
    except InputError as error:
        yield Paragraph(str(error), "warning")
        return
    method = _(
        "The forecast goes on from the last measured row. Its 90% interval comes from simulated "
        "paths with random errors, adjusted to the errors of the free runs that were scored."
    )
    notes = [method, *found.notes[:MOST_SERIES]]
    if (n_more := len(found.parts) - MOST_SERIES) > 0:
        notes.append(_("Series that are not shown: {count:,}").format(count=n_more))
    yield Paragraph(paragraph_of(notes))
    names = series_titles([part.name for part in found.parts]) if found.parts[1:] else [""]
    for name, part in zip(names[:MOST_SERIES], found.parts, strict=False):
        for place, target in enumerate(part.history.targets[:MOST_TARGETS]):
            title = _("The forecast of {target}").format(target=target.name)
            yield ReportFigure(_about(title, name), forecast_chart(part, place, table))
        cells, n_steps = ForecastCells.of(part), len(part.values)
        places, steps = range(len(cells.columns)), range(min(n_steps, MOST_STEPS))
        n_more = n_steps - len(steps)
        yield ReportTable(
            _about(_("The forecast, step by step"), name),
            [_("steps ahead"), *cells.headings],
            [[str(step + 1), *(cells.text(step, at) for at in places)] for step in steps],
            n_text_columns=1 + (part.clock is not None),
            note=_("Steps that are not listed: {count:,}").format(count=n_more) if n_more else "",
        )


def rivals_table(results: FreeRunResults) -> ReportTable:
    """The errors of a network that is not in the table of models, beside its simple rivals'."""
    titles = {key: _(title) for key, title in RIVAL_TITLES.items()} | {OWN: _("This network")}
    rows = [[titles[key], results.text(key)] for key in titles if key in results.scores.rmse]
    return ReportTable(
        _about(
            _("Free runs of {target}").format(target=results.scores.target), results.runs.remark
        ),
        [_("model"), results.score_title],
        rows,
        bold_rows=[len(rows) - 1],
        mention=_("{label} compares the models."),
    )


def sequence_figures(project: Project, results: FreeRunResults) -> Iterator[ReportFigure]:
    """One target's runs, and then a series' errors by step and seasons, or a plant's responses."""
    table, target = project.dataset.table, results.scores.target
    yield _figure(results.runs, _("{label} draws the runs over the measured values."))
    if results.scores.horizon > 1:
        yield _figure(results.by_step, _("{label} shows how the error grows with the steps ahead."))
    first = series_titles(table.timeline.names)[0] if table.timeline.names[1:] else ""
    for chart in season_charts(table, target):
        yield _figure(chart, _("{label} shows a season that the model takes out."), first)
    for name in plant_inputs(project)[:MOST_INPUTS] if is_plant(table) else ():
        charts = plant_charts(project, name, target)
        yield from map(_figure, filter(None, [charts.step, charts.steady, charts.residuals]))


def _figure(chart: SequenceChart, mention: str = "", series: str = "") -> ReportFigure:
    return ReportFigure(_about(chart.title, series, chart.remark), chart, mention)


def _about(*parts: str) -> str:
    return joined(filter(None, parts), " · ")
