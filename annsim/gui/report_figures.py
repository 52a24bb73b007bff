"""Draws a report's figures with no window, in a separate process."""

import base64
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, QRectF, QSize, Qt
from PySide6.QtWidgets import QApplication, QWidget

from annsim.export.report.figures import FIGURES_FILE, PROJECT_FILE, ReportFigure
from annsim.gui.application import configure
from annsim.gui.canvas.canvas import Canvas
from annsim.gui.canvas.network_figure import NetworkFigure
from annsim.gui.plots.chart import figure_of_chart
from annsim.gui.plots.figure import Figure, FigureFormat, render_figure
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.system.language import set_window_language
from annsim.gui.views.base import View, all_views
from annsim.gui.views.target_choice import TargetChoice
from annsim.gui.views.view_figure import figure_of_view
from annsim.gui.widgets.basic import column
from annsim.gui.widgets.controls import Switch
from annsim.i18n import _
from annsim.project.file import load
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.values.study import Chart, Study

HALF_PAGE, WHOLE_PAGE = FigureFormat(width=112, height=80), FigureFormat(width=230, height=95)
MOST_TARGETS, MOST_PAGES, MOST_CHARTS = 8, 4, 12
LARGEST_SVG = 1_500_000  # bytes, past which a PNG makes a smaller page


def draw_figures(folder: Path, language: str) -> None:
    """Read the project in `folder`, and write its figures there as JSON."""
    if (
        sys.platform == "linux"
    ):  # elsewhere there is always a display, and only the display has fonts
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication(sys.argv[:1])
    configure(application)
    set_window_language(language)
    theme.apply(theme.LIGHT)
    document = Document()
    try:
        document.open(load(folder / PROJECT_FILE))
        drawn = [asdict(figure) for figure in _figures(document)]
    finally:
        document.close()
    (folder / FIGURES_FILE).write_text(json.dumps(drawn), encoding="ascii")


def _figures(document: Document) -> Iterator[ReportFigure]:
    project = document.project
    if project.network.layers:
        yield ReportFigure(_("Network"), _data_url(_network(document), WHOLE_PAGE), is_wide=True)
    for kind in all_views():
        if kind.is_reported(project):
            yield from _figures_of_view(kind(document))
    for place, study in enumerate(project.studies):
        for chart in _chief_charts(project, study):
            # Under the figure there is room for all of its caption.
            title = _("{title}. {caption}").format(**vars(chart)) if chart.caption else chart.title
            figure = figure_of_chart(chart.but(caption=""))
            yield ReportFigure(title, _data_url(figure, HALF_PAGE), study=place)


def _chief_charts(project: Project, study: Study) -> tuple[Chart, ...]:
    """The charts of a study that go into the report.

    The charts of one target's scores look alike, so only the first and the last of them are kept.
    """
    charts, n_targets = study.results.charts, max(len(learned_targets(project)), 1)
    if charts and charts[0].kind == "points" and len(charts) % n_targets == 0:
        each = len(charts) // n_targets
        charts = tuple(chart for at, chart in enumerate(charts) if at % each in (0, each - 1))
    return charts[:MOST_CHARTS]


def _offscreen_window(widget: QWidget) -> QWidget:
    """A window for a widget, which is laid out and drawn but never put on a screen."""
    holder = QWidget()
    holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    holder.setLayout(column(widget))
    holder.resize(900, 600)
    holder.show()
    return holder


def _wait_for_pictures(document: Document) -> None:
    QApplication.processEvents()
    while document.jobs.pending:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def _network(document: Document) -> Figure:
    canvas = Canvas(document, {})
    holder = _offscreen_window(canvas)
    _wait_for_pictures(document)
    project = document.project
    drawing = NetworkFigure(project.but(weights=project.kept_weights), canvas.drawing)
    holder.hide()
    return Figure(
        _("Network"), QSize(), lambda painter, size: drawing.render(painter, QRectF(QPoint(), size))
    )


def _figures_of_view(view: View) -> Iterator[ReportFigure]:
    """A view's figures: one for each page of each target that it shows in turn."""
    is_wide = view.is_wide or view.replaces_canvas
    holder, size = _offscreen_window(view), WHOLE_PAGE if is_wide else HALF_PAGE
    _wait_for_pictures(view.document)
    for target in _each_target(view):
        for page in _each_page(view):
            view.updater.refresh()
            _wait_for_pictures(view.document)
            if view.drawn is not None:
                title = " · ".join(filter(None, [_(view.title), page, target]))
                yield ReportFigure(title, _data_url(figure_of_view(view), size), is_wide)
    holder.hide()


def _each_target(view: View) -> Iterator[str]:
    """Turn the view to each target, and yield the target's name, or "" if there is only one."""
    choice = view.findChild(TargetChoice)
    if choice is None or choice.count() < 2:
        yield ""
        return
    for index in range(min(choice.count(), MOST_TARGETS)):
        choice.setCurrentIndex(index)
        choice.activated.emit(index)
        yield choice.currentText()


def _each_page(view: View) -> Iterator[str]:
    """Turn the view to each page, and yield the page's title, or "" if there is only one."""
    switch = view.findChild(Switch)
    if switch is None or len(switch.buttons) < 2:
        yield ""
        return
    for button in list(switch.buttons.values())[:MOST_PAGES]:
        button.setChecked(True)
        yield button.text()


def _data_url(figure: Figure, size: FigureFormat) -> str:
    """A figure as a data URL: SVG, or PNG if the SVG would be too large."""
    kind, contents = "svg+xml", render_figure(figure, size.but(kind="svg"))()
    if len(contents) > LARGEST_SVG:
        kind, contents = "png", render_figure(figure, size)()
    return f"data:image/{kind};base64,{base64.b64encode(contents).decode()}"
