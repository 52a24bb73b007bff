"""Draws a report's figures with no window. It runs in a process of its own."""

import base64
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPoint, QRectF, QSize, Qt
from PySide6.QtWidgets import QApplication, QWidget

from annsim.export.report.figures import PICTURES_FILE, PROJECT_FILE, ReportFigure
from annsim.gui.application import configure
from annsim.gui.canvas.canvas import Canvas
from annsim.gui.canvas.network_figure import NetworkFigure
from annsim.gui.plots.chart import figure_of_chart
from annsim.gui.plots.figure import Figure, FigureFormat, render_figure
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.system.language import speak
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
LARGEST_SVG = 1_500_000  # bytes, past which pixels make a lighter page


def draw_figures(folder: Path, language: str) -> None:
    if sys.platform == "linux":  # elsewhere there is always a display, and only it has the fonts
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication(sys.argv[:1])
    configure(application)
    speak(language)
    theme.apply(theme.LIGHT)
    document = Document()
    try:
        document.open(load(folder / PROJECT_FILE))
        drawn = [asdict(picture) for picture in _pictures(document)]
    finally:
        document.close()
    (folder / PICTURES_FILE).write_text(json.dumps(drawn), encoding="ascii")


def _pictures(document: Document) -> Iterator[ReportFigure]:
    project = document.project
    if project.network.layers:
        yield ReportFigure(_("Network"), _source(_network(document), WHOLE_PAGE), is_wide=True)
    for kind in all_views():
        if kind.is_reported(project):
            yield from _of_view(kind(document))
    for place, study in enumerate(project.studies):
        for chart in _chief_charts(project, study):
            # Under the figure there is room for all of its caption.
            title = _("{title}. {caption}").format(**vars(chart)) if chart.caption else chart.title
            figure = figure_of_chart(chart.but(caption=""))
            yield ReportFigure(title, _source(figure, HALF_PAGE), study=place)


def _chief_charts(project: Project, study: Study) -> tuple[Chart, ...]:
    """The charts of a target's scores look alike, so only its first and last are shown."""
    charts, n_targets = study.results.charts, max(len(learned_targets(project)), 1)
    if charts and charts[0].kind == "points" and len(charts) % n_targets == 0:
        each = len(charts) // n_targets
        charts = tuple(chart for at, chart in enumerate(charts) if at % each in (0, each - 1))
    return charts[:MOST_CHARTS]


def _unseen(widget: QWidget) -> QWidget:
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
    holder = _unseen(canvas)
    _wait_for_pictures(document)
    project = document.project
    drawing = NetworkFigure(project.but(weights=project.kept_weights), canvas.drawing)
    holder.hide()
    return Figure(
        _("Network"), QSize(), lambda painter, size: drawing.render(painter, QRectF(QPoint(), size))
    )


def _of_view(view: View) -> Iterator[ReportFigure]:
    """One for each page of each target, if the view shows them one at a time."""
    is_wide = view.is_wide or view.replaces_canvas
    holder, size = _unseen(view), WHOLE_PAGE if is_wide else HALF_PAGE
    _wait_for_pictures(view.document)
    for target in _each_target(view):
        for page in _each_page(view):
            view.updater.refresh()
            _wait_for_pictures(view.document)
            if view.drawn is not None:
                title = " · ".join(filter(None, [_(view.title), page, target]))
                yield ReportFigure(title, _source(figure_of_view(view), size), is_wide)
    holder.hide()


def _each_target(view: View) -> Iterator[str]:
    """Turns the view to each target, and gives its name unless it is the only one."""
    choice = view.findChild(TargetChoice)
    if choice is None or choice.count() < 2:
        yield ""
        return
    for index in range(min(choice.count(), MOST_TARGETS)):
        choice.setCurrentIndex(index)
        choice.activated.emit(index)
        yield choice.currentText()


def _each_page(view: View) -> Iterator[str]:
    switch = view.findChild(Switch)
    if switch is None or len(switch.buttons) < 2:
        yield ""
        return
    for button in list(switch.buttons.values())[:MOST_PAGES]:
        button.setChecked(True)
        yield button.text()


def _source(figure: Figure, size: FigureFormat) -> str:
    kind, contents = "svg+xml", render_figure(figure, size.but(kind="svg"))()
    if len(contents) > LARGEST_SVG:
        kind, contents = "png", render_figure(figure, size)()
    return f"data:image/{kind};base64,{base64.b64encode(contents).decode()}"
