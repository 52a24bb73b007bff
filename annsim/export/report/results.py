"""The report's Results section: the models compared, the scores, and what matters."""

import math
from collections.abc import Iterator
from dataclasses import replace

from annsim.analysis.scores.metrics import ByTarget
from annsim.analysis.scores.table import score_text
from annsim.analysis.scores.titles import IN_UNITS, SCORE_TITLES
from annsim.analysis.sequences.free_runs import FreeRunResults
from annsim.analysis.sequences.plant_runs import one_step_results
from annsim.analysis.verdict import held_out_scores
from annsim.analysis.what_matters import WhatMatters, what_matters
from annsim.data.sequences.back_tests import is_plant
from annsim.export.report import charts, sequences, tables
from annsim.export.report.blocks import Block, Paragraph, ReportTable, SectionHeading, with_minus
from annsim.export.report.scored import ScoredTarget, main_scores, with_interval
from annsim.formatting import short_number
from annsim.i18n import _, listing, paragraph_of
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.project import Project
from annsim.studies.runner.summaries import titled

MOST_TARGETS = 8  # with figures and tables of their own; any more have only their scores
MOST_CLASSES, MOST_INPUTS, MOST_DECIMALS = 60, 30, 6


def results(
    project: Project,
    targets: list[ScoredTarget],
    runs: list[FreeRunResults],
    scores: ByTarget,
    baseline: ByTarget,
) -> Iterator[Block]:
    """A part for each target, or for whatever else the model has scores of."""
    yield from tables.auto_fit_tables(project)
    compared, model = _model_tables(project), model_in_use(project)
    if runs:
        yield from _of_sequence(project, runs, compared, scores, baseline)
        return
    importances = {each.target: each for each in what_matters(project, model)} if model else {}
    detailed = {each.name: each for each in targets[:MOST_TARGETS]}
    score_tables = tables.score_report_tables(project, scores, baseline)
    for name, score_table in zip(scores, score_tables, strict=False):
        target = detailed.get(name)
        if len(targets) > 1:
            yield SectionHeading(name, 2)
        if name in compared:
            yield compared[name]
        yield score_table
        if target is None:
            continue
        if target.own.by_class:
            yield _class_table(target)
        yield from charts.fit_figures(project, target)
        if (found := importances.get(name)) and len(found.inputs) > 1:
            yield Paragraph(found.sentence)
            yield _importance_table(found)
            yield charts.importance_figure(project, found)


def _of_sequence(
    project: Project,
    runs: list[FreeRunResults],
    compared: dict[str, ReportTable],
    scores: ByTarget,
    baseline: ByTarget,
) -> Iterator[Block]:
    """The forecast, and each target's free runs. A network's own split has its scores too."""
    yield from sequences.forecast_blocks(project)
    score_tables = tables.score_report_tables(project, scores, baseline)
    one_step = one_step_results(project) if is_plant(project.dataset.table) else []
    for results, score_table in zip(runs[:MOST_TARGETS], score_tables, strict=False):
        if len(runs) > 1:
            yield SectionHeading(results.scores.target, 2)
        if results.scores.subset is None and results.scores.target in compared:
            yield compared[results.scores.target]
            for own in one_step:
                if own.scores.target == results.scores.target:
                    yield sequences.rivals_table(own, _("{label} does so one step ahead."))
        else:
            yield sequences.rivals_table(results, _("{label} compares the models."))
            note = _("A score that does not name the free run is of one step ahead.")
            yield replace(score_table, note=paragraph_of([note, score_table.note]))
        yield from sequences.sequence_figures(project, results)


def _model_tables(project: Project) -> dict[str, ReportTable]:
    """The table of models, for each target."""
    table, in_use = current_table(project), model_in_use(project)
    if table is None or not table.rows.size:
        return {}
    models = [each for each in table.models if each.is_complete]
    scored = [held_out_scores(project, each) for each in models]
    notes = [
        _("The model of this report is in bold.")
        if any(each is in_use for each in models)
        else _("The model of this report is not among them."),
        _("The ranges are 90% intervals."),
    ]
    if unfinished := [each.title for each in table.models if not each.is_complete]:
        sentence = _("These did not finish every fold, and are left out: {names}.")
        notes.append(sentence.format(names=listing(unfinished)))
    found = {}
    for by_model in list(zip(*scored, strict=True))[:MOST_TARGETS]:
        name = by_model[0].found.coding.name
        keys = ("rmse", "mae") if table.steps_ahead.size else main_scores(by_model[0])
        titles = {key: _(SCORE_TITLES[key]) for key in keys}
        headings = [titled(project, name, t) if k in IN_UNITS else t for k, t in titles.items()]
        rows = [
            [model.title, f"{model.n_weights:,}", *(with_interval(own, key) for key in keys)]
            for model, own in zip(models, by_model, strict=True)
        ]
        title = _("The models of {target}, scored on the same held-out rows")
        if table.steps_ahead.size:
            title = _("The models of {target}, scored on the same free runs")
        found[name] = ReportTable(
            title.format(target=name),
            [_("model"), _("weights"), *headings],
            rows,
            bold_rows=[place for place, each in enumerate(models) if each is in_use],
            note=paragraph_of(notes),
            mention=_("{label} compares the models."),
        )
    return found


def _class_table(target: ScoredTarget) -> ReportTable:
    by_class, keys = target.own.by_class, ("rows", "recall", "precision", "f1", "auc")
    names = list(by_class["rows"])
    notes = [
        _(
            "Recall is the share of a class's rows that were found, and precision the share of "
            "the rows given that class that truly had it."
        )
    ]
    if (n_more := len(names) - MOST_CLASSES) > 0:
        notes.append(_("Classes that are not listed: {count:,}").format(count=n_more))
    title = _("The scores of each class of {target}, for {rows}")
    return ReportTable(
        title.format(target=target.name, rows=target.rows_title),
        [_("class"), *(_(SCORE_TITLES[key]) for key in keys)],
        [[n, *(score_text(key, by_class[key][n]) for key in keys)] for n in names[:MOST_CLASSES]],
        note=paragraph_of(notes),
        mention=_("{label} scores each class on its own."),
    )


def _importance_table(found: WhatMatters) -> ReportTable:
    inputs = found.inputs[:MOST_INPUTS]
    largest = max(abs(end) for each in inputs for end in (each.low, each.high))
    decimals = 3 - math.floor(math.log10(largest or 1))  # four digits of the largest

    def text(number: float) -> str:
        if not 0 <= decimals <= MOST_DECIMALS:
            return with_minus(short_number(number))
        return with_minus(f"{round(number, decimals) + 0.0:.{decimals}f}")

    span = _("{low} to {high}")
    rows = [[i.name, text(i.rise), span.format(low=text(i.low), high=text(i.high))] for i in inputs]
    notes = [_("An input is in bold if its rise is more than chance explains.")]
    if n_more := len(found.inputs) - len(inputs):
        notes.append(_("Inputs that are not listed: {count:,}").format(count=n_more))
    return ReportTable(
        _("What matters for {target}, on the held-out rows").format(target=found.target),
        [_("input"), found.meaning, _("90% interval")],
        rows,
        bold_rows=[place for place, each in enumerate(inputs) if each.is_clear],
        note=paragraph_of(notes),
        mention=_("{label} ranks the inputs."),
    )
