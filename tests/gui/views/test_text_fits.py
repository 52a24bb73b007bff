"""What the views write stays whole and in sight, in a small room and in a figure."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QImage, QRegion
from PySide6.QtWidgets import QLabel, QWidget

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.table import Table
from annsim.gui.plots.figure import Figure, FigureFormat, as_image, render_figure
from annsim.gui.plots.plot import Plot
from annsim.gui.system import theme
from annsim.gui.views.view_figure import figure_of_view
from annsim.project.edits import setup
from annsim.project.lessons import catalogue
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from tests.support import wavy_project


def last_inked_column(image):
    grey = image.convertToFormat(QImage.Format.Format_Grayscale8)
    pixels = np.frombuffer(grey.constBits(), np.uint8).reshape(grey.height(), -1)
    return np.flatnonzero((pixels[:, : grey.width()] < 160).any(axis=0))[-1]


def test_rich_text_is_as_wide_in_a_figure_as_on_the_screen(application):
    theme.apply(theme.LIGHT)
    text, size = QLabel("<span>training and validation and test</span>"), QSize(300, 30)
    text.setProperty("look", "caption")
    text.resize(size)

    def paint(painter, _size):
        text.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)

    drawn = as_image(Figure("", size, paint), size, size)
    assert last_inked_column(drawn) == pytest.approx(
        last_inked_column(text.grab().toImage()), abs=2
    )


def test_a_long_name_stays_on_its_plot_and_keeps_its_unit(application, qtbot):
    qtbot.addWidget(plot := Plot())
    plot.name_axes(*["the compressive strength of the concrete after curing (MPa)"] * 2)
    plot.resize(260, 180)
    plot.show()
    qtbot.wait(10)
    for axis in (plot.bottom, plot.left):
        words = axis.label.sceneBoundingRect().adjusted(4, 4, -4, -4)  # without their margin
        assert plot.sceneRect().adjusted(-1, -1, 1, 1).contains(words)
        assert axis.label.toPlainText().strip().endswith("(MPa)")


def test_axes_name_the_units_and_a_dated_series_is_drawn_by_date(start_annsim):
    days = tuple(str(np.datetime64("2026-01-01") + day) for day in range(60))
    columns = (
        Column(name="day", kind="date", role="ignored", labels=days, values=np.arange(60)),
        Column(name="flow", unit="m³/s", role="target", values=np.sin(np.arange(60) / 3)),
    )
    data = Dataset.prepare(Table(columns=columns, lags={"flow": (1,)}))
    user = start_annsim(TEMPLATES["bp"].apply(Project(data=data)))
    area = user.window.view_area
    for name in ("regression", "tracking"):
        area.show_tab(name)
        user.settle()
        plot = area.views[name].plot
        assert "flow (m³/s)" in plot.left.name + plot.bottom.name
    (ticks,) = plot.bottom._tickLevels
    assert ticks and all(text == days[int(position) - 1] for position, text in ticks)


@pytest.fixture
def on_a_projector(start_annsim):
    user = start_annsim()
    user.window.use_theme("projector")
    user.window.resize(1366, 705)
    return user


def test_a_key_that_is_too_long_for_its_line_goes_on_to_another(on_a_projector):
    user = on_a_projector
    user.document.open(catalogue.open_lesson("hopfield-salesman"))
    user.settle()
    key = user.window.view_area.views["terms"].legend
    assert key.sizeHint().width() > key.width()
    assert key.visibleRegion().boundingRect().height() >= key.heightForWidth(key.width())


def test_the_arithmetic_fits_sideways_and_its_row_is_ringed(on_a_projector):
    user, area = on_a_projector, on_a_projector.window.view_area
    user.document.open(catalogue.open_lesson("bp-by-hand").but(views=("arithmetic",)))
    user.settle()
    view = area.views["arithmetic"]
    for key, table in (("first", view.neurons), ("second", view.weights)):
        user.click(view.tables.switch.buttons[key])
        user.settle()
        assert table.isVisible() and table.horizontalScrollBar().maximum() == 0

    user.document.open(
        catalogue.open_lesson("perceptron-boundary").but(views=("regions", view.name))
    )
    user.settle()
    user.click(view.picker.next)
    user.settle()
    ringed = np.ravel(area.views["regions"].editor.probed.getData())
    assert ringed.tolist() == [column.values[1] for column in user.project.data.table.inputs]


def test_a_regression_for_one_column_of_a_paper_has_its_key_inside_the_plot(start_annsim):
    user = start_annsim(wavy_project(epochs=3).train())
    user.settle()
    view = user.window.view_area.views["regression"]
    svg = render_figure(figure_of_view(view), FigureFormat(kind="svg", width=85, height=65))()
    assert b"validation  R = " in svg and b"Epoch" not in svg
    assert view.caption.isVisible() and not view.together.legend.isVisible()


def test_a_prediction_off_the_scale_is_an_arrow_and_not_a_point(start_annsim):
    project = wavy_project()
    user = start_annsim(setup.with_weights(project, [*project.weights[:-1], 1000]))
    user.settle()
    scatter = user.window.view_area.views["regression"].together
    assert [arrows.x_values.size for arrows in scatter.arrows] == [0, project.data.table.n_rows]
    assert not any(points.x_values.size for points in scatter.points)


def test_the_classes_under_a_plot_return_to_one_line_when_there_is_room(on_a_projector):
    user = on_a_projector
    user.document.open(catalogue.open_lesson("perceptron-boundary"))
    user.settle()
    view = user.window.view_area.views["regions"]
    brushes = view.brushes
    brushes.setFixedWidth(60)  # as it is at the side, just before it is laid flat
    view.lay_side_flat(True)
    brushes.doItemsLayout()
    brushes.setFixedWidth(300)

    def lines():
        return {brushes.visualItemRect(brushes.item(place)).top() for place in range(3)}

    user.qtbot.waitUntil(lambda: len(lines()) == 1)


def test_a_perceptron_s_plane_keeps_its_room_beside_the_update(on_a_projector):
    user = on_a_projector
    lesson = catalogue.open_lesson("perceptron-boundary")
    user.document.open(lesson.but(views=("error", "regions")))
    user.settle()
    view = user.window.view_area.views["regions"]
    assert view.panel.isVisible() and view.room().width() >= 0.44 * view.width()
