"""The tables and headline scores of a report, with every cell formatted as text."""

import re
from collections.abc import Iterator
from itertools import takewhile

from annsim.analysis import auto_fit_summary
from annsim.analysis.scores.metrics import ByTarget, baseline_metrics, metrics
from annsim.analysis.scores.table import score_tables, score_text
from annsim.analysis.scores.titles import IN_UNITS, SCORE_TITLES
from annsim.analysis.statistics import present_statistics
from annsim.data.coding import ClassCoding, Coding, ColumnCoding, NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.split import SUBSET_TITLES, Subset
from annsim.errors import InputError
from annsim.export.report.blocks import Headline, ReportTable, with_minus
from annsim.formatting import short_number
from annsim.i18n import _, listing, paragraph_of
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.values.study import Results
from annsim.studies.runner.summaries import titled

MOST_COLUMNS = MOST_TARGETS = 60
MOST_CLASSES, MOST_HEADLINES, MOST_STUDY_ROWS = 12, 4, 40


def scores_of(project: Project) -> tuple[ByTarget, ByTarget]:
    """The scores of the model, and of a linear baseline.

    Both are empty if there are no rows, or no answers to score.
    """
    if project.data is None or not project.data.usable.any():
        return {}, {}
    try:
        return metrics(project), baseline_metrics(project)
    except InputError:
        return {}, {}


def score_report_tables(
    project: Project, scores: ByTarget, baseline: ByTarget
) -> Iterator[ReportTable]:
    """The score table of each target."""
    for table in score_tables(project, scores, baseline)[:MOST_TARGETS]:
        remarks = _remarks(list(table.rows), len(table.headings) > table.n_own)
        yield ReportTable(
            _("Scores for {target}, in the data's units").format(target=table.title),
            [_("score"), *table.headings],
            [[title, *map(with_minus, values)] for title, *values in table.texts()],
            note=paragraph_of(filter(None, [table.disclosure, *remarks])),
            mention=_("{label} gives every score."),
        )


def _remarks(keys: list[str], has_baseline: bool) -> Iterator[str]:
    if has_baseline:
        yield _("The linear model was fitted to the same training rows.")
    if "r" in keys:
        yield _("R is the correlation of predicted with actual, and R² = 1 − MSE / variance.")
    if "f1" in keys:
        yield _("Precision, recall, F1 and AUC are means over the classes.")


def headlines(project: Project, scores: ByTarget, baseline: ByTarget) -> Iterator[Headline]:
    """The main scores: on the test rows, or else the validation rows, or else the training rows.

    A few rows that MATLAB may have trained on would only pass for held out, so they do not lead.
    """
    wanted = ("r2", "rmse", "mae", "accuracy", "f1", "auc")
    for target, by_subset in list(scores.items())[:MOST_HEADLINES]:
        subset, found = list(by_subset.items())[0 if project.may_know_held_out_rows else -1]
        linear = baseline.get(target, {}).get(subset, {})
        for key in [key for key in wanted if key in found][: max(MOST_HEADLINES // len(scores), 1)]:
            title = _("{score} of {target}, {subset} rows").format(
                score=_(SCORE_TITLES[key]), target=target, subset=_(SUBSET_TITLES[subset])
            )
            unit = (
                project.data.table.column(target).unit if project.data and key in IN_UNITS else ""
            )
            value, linear_value = (
                f"{with_minus(score_text(key, each.get(key)))} {unit}".strip()
                for each in (found, linear)
            )
            beside = _("linear model: {score}").format(score=linear_value)
            yield Headline(title, value, beside if linear else "")


def auto_fit_tables(project: Project) -> list[ReportTable]:
    """The table of the models that the automatic fit compared, if it made this model."""
    auto_fit = auto_fit_summary.current_auto_fit(project)
    if auto_fit is None or project.data is None:
        return []
    rows = [
        [
            auto_fit_summary.model_title(each.candidate),
            auto_fit_summary.training_title(each.candidate),
            short_number(each.error),
        ]
        for each in auto_fit.trials
    ]
    headings = [_("model"), _("training"), auto_fit_summary.error_title(project.data)]
    title = _("The models that were compared; the chosen one is in bold")
    return [ReportTable(title, headings, rows, n_text_columns=2, bold_rows=[auto_fit.chosen])]


def study_tables(results: Results) -> list[ReportTable]:
    """The table of a study's results.

    A long table is left out if the study has charts, which show the same points better.
    """
    if not results.rows or (len(results.rows) > MOST_STUDY_ROWS and results.charts):
        return []
    headings, *rows = results.texts()
    rows = [[re.sub(r"(?<![\w)])-(?=\d)", "−", cell) for cell in row] for row in rows]
    n_text_columns = len(list(takewhile(lambda entry: isinstance(entry, str), results.rows[0])))
    mention = _("{label} has the numbers.")
    return [ReportTable(results.title, headings, rows, max(n_text_columns, 1), mention=mention)]


def column_tables(project: Project) -> list[ReportTable]:
    """The tables that describe the model's columns. Ignored columns are not even named."""
    data = project.dataset
    is_kept, has_rows = data.scaling == "kept", data.rows(Subset.training).size
    if is_kept and not has_rows:  # MATLAB saves no means or deviations
        return []
    present = (
        _as_measured(data)
        if has_rows and (data.is_sequence or is_kept)
        else present_statistics(data)
    )
    roles = [(coding, _("input")) for coding in present.inputs]
    roles += [(coding, _("target")) for coding in present.targets if learned_targets(project)]
    roles, n_more = roles[-MOST_COLUMNS:], len(roles) - MOST_COLUMNS
    numbers = [
        [titled(project, coding.name), role, *_summary(coding)]
        for coding, role in roles
        if not isinstance(coding, ClassCoding)
    ]
    categories = [
        [coding.name, role, *_summary(coding)]
        for coding, role in roles
        if isinstance(coding, ClassCoding)
    ]
    note = _("Inputs that are not listed: {count:,}").format(count=n_more) if n_more > 0 else ""
    statistics = [_("lowest"), _("highest"), _("mean"), _("deviation")]
    tables = [
        ReportTable(
            _("The numeric columns, over the training rows"),
            [_("column"), _("role"), *statistics],
            numbers,
            n_text_columns=2,
            note=note,
            mention=_("{label} describes the numeric columns."),
        ),
        ReportTable(
            _("The categories"),
            [_("column"), _("role"), _("classes")],
            categories,
            n_text_columns=3,
            mention=_("{label} lists the categories."),
        ),
    ]
    return [table for table in tables if table.rows]


def _as_measured(data: Dataset) -> Coding:
    """The columns as they were measured: each once, with no lag, season or change."""
    rows = data.rows(Subset.training)

    def measured(column: Column) -> ColumnCoding:
        if column.is_text:
            return ClassCoding.fit(column, rows)
        return NumberCoding.fit(column.but(transform=None), rows, "none")

    inputs = (each for each in data.table.sources if each.role == "input")
    return Coding(
        inputs=tuple(map(measured, inputs)), targets=tuple(map(measured, data.table.targets))
    )


def _summary(coding: ColumnCoding) -> list[str]:
    if isinstance(coding, ClassCoding):
        return [listing(coding.classes, MOST_CLASSES)]
    statistics = coding.lowest, coding.highest, coding.mean, coding.deviation
    return [with_minus(short_number(each)) for each in statistics]
