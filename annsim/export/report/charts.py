"""The figures that a report makes from numbers, and not from the window's views."""

import math
from collections.abc import Iterator

import numpy as np

from annsim.analysis.sampling import even_sample
from annsim.analysis.scores.classes import confusion, roc_curve
from annsim.analysis.what_matters import WhatMatters
from annsim.data.coding import ClassCoding
from annsim.data.split import SUBSET_TITLES, Subset
from annsim.export.report.blocks import ConfusionGrid, ReportFigure, ReportScatter
from annsim.export.report.scored import ScoredTarget
from annsim.i18n import _, paragraph_of
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.values.study import Chart, Series, Study
from annsim.studies.runner.summaries import titled

MOST_POINTS, EXTREMES, MOST_CURVE_POINTS = 1500, 10, 200
MOST_CLASSES, MOST_CURVES, MOST_BARS, MOST_CHARTS = 12, 6, 15, 12
# A Word chart holds its numbers, so they are rounded to what a plot can show.
POSITIONS = 1000  # at least, along an axis
BLUE = "#4353d9"
SUBSET_COLOURS = {Subset.training: "#b3bccb", Subset.validation: "#1a9e77", Subset.test: BLUE}


def fit_figures(project: Project, target: ScoredTarget) -> Iterator[ReportFigure]:
    """The figures that set one target's predictions beside its actual values."""
    coding = target.shown.coding
    if isinstance(coding, ClassCoding):
        yield from _confusion(target, coding)
        yield from _roc(target, coding)
    else:
        yield from _scatters(project, target)


def _scatters(project: Project, target: ScoredTarget) -> Iterator[ReportFigure]:
    found = target.shown.only(np.abs(target.shown.predicted) < 1e150)
    if not found.rows.size:
        return
    n_rows, by_error = found.rows.size, np.argsort(found.residuals)
    extremes = [*by_error[:EXTREMES], *by_error[-EXTREMES:]]
    found = found.only(np.union1d(even_sample(n_rows, MOST_POINTS), extremes))
    actual, predicted, residual = (
        titled(project, target.name, phrase.format(name=target.name))
        for phrase in (_("actual {name}"), _("predicted {name}"), _("residual of {name}"))
    )
    subsets = [each for each in Subset if (found.subsets == each).any()]
    colours = [SUBSET_COLOURS[each] for each in subsets] if subsets[1:] else [BLUE]
    words = {"target": target.name, "rows": _("each subset") if subsets[1:] else target.rows_title}
    sample = _("It shows {count:,} of the {rows:,} rows, with the largest errors among them.")
    remarks = [sample.format(count=found.rows.size, rows=n_rows)] * (found.rows.size < n_rows)

    def series(x: np.ndarray, y: np.ndarray) -> list[Series]:
        x, y = _rounded(x), _rounded(y)
        order = np.lexsort([y, x])  # so that a point does not tell which row it is
        return [
            Series(name=_(SUBSET_TITLES[each.name]), x=x[own].tolist(), y=y[own].tolist())
            for each in subsets
            for own in [order[found.subsets[order] == each]]
        ]

    both = _round_range(np.append(found.actual, found.predicted))
    points = series(found.actual, found.predicted)
    caption = _("Predicted against actual {target}, for {rows}. The line marks a perfect model.")
    yield ReportFigure(
        paragraph_of([caption.format(**words), *remarks]),
        ReportScatter(actual, predicted, points, colours, both, both, Series(x=both, y=both)),
        _("{label} sets the predictions beside the actual values."),
    )
    across, up = _round_range(found.predicted), _round_range(np.append(found.residuals, 0))
    points = series(found.predicted, found.residuals)
    caption = _("The residuals of {target} (actual minus predicted), for {rows}.")
    yield ReportFigure(
        paragraph_of([caption.format(**words), *remarks]),
        ReportScatter(predicted, residual, points, colours, across, up, Series(x=across, y=(0, 0))),
        _("{label} shows the residuals."),
    )


def _extent(values: np.ndarray) -> float:
    """The width of an axis for some values, which is not 0 even if they are all alike."""
    return max(float(np.ptp(values)), 1e-9 * float(np.abs(values).max())) or 1.0


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.round(values, min(-math.floor(math.log10(_extent(values) / POSITIONS)), 300))


def round_step(extent: float) -> float:
    """The distance between ticks: 1, 2 or 5 times a power of ten, for at most eight steps."""
    power = 10.0 ** math.floor(math.log10(extent / 8))
    return next(m * power for m in (1, 2, 5, 10) if m * power >= extent / 8)


def _round_range(values: np.ndarray) -> tuple[float, float]:
    """A range that holds the values, and ends at round numbers."""
    low, high = float(values.min()), float(values.max())
    if high - low <= max(1e-9 * abs(high), 1e-150):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    step = round_step(high - low)
    return math.floor(low / step) * step, math.ceil(high / step) * step


def _confusion(target: ScoredTarget, coding: ClassCoding) -> Iterator[ReportFigure]:
    if len(coding.classes) > MOST_CLASSES:
        return
    found = target.own.found
    counts = confusion(found.actual, found.predicted, len(coding.classes)).tolist()
    caption = _("The confusion matrix of {target}, for {rows}. Right answers are on the diagonal.")
    yield ReportFigure(
        caption.format(target=target.name, rows=target.rows_title),
        ConfusionGrid(_("predicted class"), _("actual class"), coding.classes, counts),
        _("{label} shows which classes were taken for which."),
    )


def _roc(target: ScoredTarget, coding: ClassCoding) -> Iterator[ReportFigure]:
    found, series = target.own.found, []
    numbers = range(len(coding.classes))
    if len(numbers) == 2:  # one curve is the other turned round, so the rarer class has it
        numbers = range(1) if found.actual.mean() > 0.5 else range(1, 2)
    for number in numbers if len(numbers) <= MOST_CURVES else ():
        curve = roc_curve(found.actual == number, found.strengths[:, number])
        if size := curve.true_rate.size:
            kept = np.unique(np.linspace(0, size - 1, MOST_CURVE_POINTS).round().astype(int))
            # A chart joins its points in the order of x, so the steps are given a slight lean.
            x = curve.false_rate[kept] * (1 - 1e-6) + np.linspace(0, 1e-6, kept.size)
            name = f"{coding.classes[number]} (AUC {curve.area:.3f})"
            series.append(Series(name=name, x=x.tolist(), y=curve.true_rate[kept].tolist()))
    if series:
        caption = _("ROC curves of {target}, for {rows}: each class against all the others.")
        caption = caption.format(target=target.name, rows=target.rows_title)
        titles = {"x_title": _("false positive rate"), "y_title": _("true positive rate")}
        chart = Chart(kind="curves", title=caption, series=series, **titles)
        yield ReportFigure(caption, chart, _("{label} shows what another threshold would give."))


def importance_figure(project: Project, found: WhatMatters) -> ReportFigure:
    """The bars of the inputs that matter most to one target."""
    inputs = found.inputs[:MOST_BARS]
    series = Series(
        x=tuple(range(len(inputs))),
        y=[each.rise for each in inputs],
        below=[each.low for each in inputs],
        above=[each.high for each in inputs],
    )
    caption = _("What matters for {target}, on the held-out rows. The whiskers are 90% intervals.")
    caption = caption.format(target=found.target)
    meaning = titled(project, found.target, found.meaning) if found.score == "rmse" else ""
    chart = Chart(
        kind="bars",
        title=caption,
        y_title=meaning or found.meaning,
        labels=[each.name for each in inputs],
        series=[series],
    )
    return ReportFigure(caption, chart, _("{label} shows the same as bars."))


def study_figures(project: Project, study: Study) -> Iterator[ReportFigure]:
    """The charts of a study that go into the report.

    The charts of one target's scores look alike, so only the first and the last of them are kept.
    """
    charts, n_targets = study.results.charts, max(len(learned_targets(project)), 1)
    if charts and charts[0].kind == "points" and len(charts) % n_targets == 0:
        each = len(charts) // n_targets
        charts = tuple(chart for at, chart in enumerate(charts) if at % each in (0, each - 1))
    for chart in charts[:MOST_CHARTS]:
        has_more = chart.caption not in ("", chart.title)
        title = _("{title}. {caption}").format(**vars(chart)) if has_more else chart.title
        yield ReportFigure(title, chart.but(caption=""))
