"""What a report says of a series or a plant: its free runs, its forecast, and its responses."""

from collections.abc import Iterator

from annsim.analysis.families.plants import plant_inputs, signal_warnings
from annsim.analysis.sequences.chart import SequenceChart
from annsim.analysis.sequences.forecast_table import ForecastCells
from annsim.analysis.sequences.free_runs import FreeRunResults, hidden_neurons_sentence
from annsim.analysis.sequences.plant_charts import plant_charts
from annsim.analysis.sequences.season_charts import season_charts
from annsim.analysis.sequences.series_charts import forecast_chart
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
    yield Paragraph(paragraph_of(filter(None, [where, hidden_neurons_sentence(project)])))
    if is_plant(project.dataset.table):
        said = paragraph_of(sentences.values())
        yield from (Paragraph(it, "warning") for it in signal_warnings(project) if it not in said)


def run_sentences(project: Project, results: FreeRunResults) -> Iterator[str]:
    """How the free runs behind the scores were made, and the forecast or the plant's figures."""
    scores = results.scores
    if scores.subset is not None:  # otherwise the table of models has said as much
        yield _run_count(results)
    yield _("In a free run, the model was fed its own predictions in place of the measured past.")
    if results.runs.inputs:
        yield _("It was given the measured inputs throughout.")
    if scores.subset == Subset.training:
        yield _("It had learned from those rows, so new ones will give larger errors.")
    if is_plant(project.dataset.table):
        yield _(
            "The step response and the steady outputs were simulated with the final model, with "
            "any other inputs held at their medians."
        )
    else:
        yield _(
            "The forecast's 90% interval comes from simulated paths with random errors, adjusted "
            "to the errors of the free runs that were scored."
        )


def _run_count(results: FreeRunResults) -> str:
    scores = results.scores
    if scores.horizon:
        sentence = ngettext(
            "The scores are of {runs:,} forecast of up to {horizon:,} steps, {where}.",
            "The scores pool {runs:,} forecasts of up to {horizon:,} steps, {where}.",
            scores.n_runs,
        )
    else:
        sentence = ngettext(
            "The scores are of {runs:,} free run of {rows:,} steps, {where}.",
            "The scores pool {runs:,} free runs of {rows:,} steps in all, {where}.",
            scores.n_runs,
        )
    return sentence.format(
        runs=scores.n_runs, horizon=scores.horizon, rows=scores.n_rows, where=results.runs.remark
    )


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
    notes = [_("The forecast goes on from the last measured row."), *found.notes[:MOST_SERIES]]
    if (n_more := len(found.parts) - MOST_SERIES) > 0:
        notes.append(_("Series that are not shown: {count:,}").format(count=n_more))
    yield Paragraph(paragraph_of(notes))
    names = series_titles([part.name for part in found.parts]) if found.parts[1:] else [""]
    for name, part in zip(names[:MOST_SERIES], found.parts, strict=False):
        for place, target in enumerate(part.history.targets[:MOST_TARGETS]):
            title = _("The forecast of {target}").format(target=target.name)
            mention = _("{label} draws it.") if part is found.parts[0] and not place else ""
            yield ReportFigure(_about(title, name), forecast_chart(part, place, table), mention)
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


def rivals_table(results: FreeRunResults, mention: str) -> ReportTable:
    """The errors of the model and of its simple rivals, in runs that are not the table's."""
    title, rows = _("The errors of {target}").format(target=results.scores.target), results.errors
    return ReportTable(
        _about(title, results.runs.remark),
        [_("model"), results.score_title],
        rows,
        bold_rows=[len(rows) - 1],
        mention=mention,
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
        yield _figure(charts.step, _("{label} shows the model's response to a step."))
        yield _figure(charts.steady, _("{label} shows where it comes to rest."))
        if charts.residuals is not None:
            mention = _("{label} shows what its residuals are correlated with.")
            yield _figure(charts.residuals, mention)


def _figure(chart: SequenceChart, mention: str = "", series: str = "") -> ReportFigure:
    return ReportFigure(_about(chart.title, series, chart.remark), chart, mention)


def _about(*parts: str) -> str:
    return joined(filter(None, parts), " · ")
