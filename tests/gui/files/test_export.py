import re
import runpy

import docx
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu, QMessageBox

from annsim.bench.presets import preset_bench
from annsim.gui.plots.figure import FigureFormat, render_figure
from annsim.gui.views.view_figure import figure_of_view
from annsim.project.edits.control import control_project
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from tests.export.models import case


def choose_export(user, text):
    (menu,) = (each for each in user.window.findChildren(QMenu) if each.title() == "Export")
    menu.popup(user.window.pos())
    user.pick(menu, text)


def test_a_model_with_training_rows_is_exported_only_after_asking(start_annsim, tmp_path):
    user = start_annsim(case("grnn").project)
    choose_export(user, "Python function…")
    question = user.dialog(QMessageBox)
    assert "contains training rows" in question.text()
    user.click_button(question, "Export it with those rows")
    user.give_file(tmp_path / "model.py")
    user.settle()
    case("grnn").check(runpy.run_path(tmp_path / "model.py")["predict"](case("grnn").rows))


def test_a_network_with_a_state_is_refused_before_a_file_is_asked_for(start_annsim):
    user = start_annsim(TEMPLATES["hopfield"].apply(Project()))
    choose_export(user, "C function…")
    assert "settles to its answer" in user.dialog(QMessageBox).text()


def test_a_figure_has_its_size_in_millimetres_in_every_format(start_annsim):
    user = start_annsim(case("bp").project)
    user.settle()
    figure = figure_of_view(user.window.view_area.views["error"])
    png, svg, pdf = (
        render_figure(figure, FigureFormat(kind=kind, width=85, height=60, dpi=600))()
        for kind in ("png", "svg", "pdf")
    )
    image = QImage.fromData(png)
    assert (image.width(), image.height(), image.dotsPerMeterX()) == (2008, 1417, 23622)
    millimetres = re.search(rb'width="(.*?)mm" height="(.*?)mm"', svg).groups()
    assert list(map(float, millimetres)) == [85, 60]
    points = re.search(rb"MediaBox \[0 0 (\S+) (\S+)\]", pdf).groups()
    assert [float(each) * 25.4 / 72 for each in points] == pytest.approx([85, 60], abs=0.2)
    assert b"<image" not in svg and b"/Subtype /Image" not in pdf


def test_a_report_can_be_cancelled_and_leaves_no_file(start_annsim, tmp_path):
    user = start_annsim(case("bp").project)
    choose_export(user, "Report as a web page…")
    user.give_file(tmp_path / "report.html")
    user.click(user.window.status.canceller)
    user.settle()
    assert not (tmp_path / "report.html").exists() and user.window.status.canceller.isHidden()


def test_a_report_for_word_is_written_from_the_menu(start_annsim, tmp_path):
    user = start_annsim(case("bp").project)
    choose_export(user, "Report for Word…")
    user.give_file(tmp_path / "report.docx")
    user.settle()
    document = docx.Document(tmp_path / "report.docx")
    assert any(each.text.endswith("The network") for each in document.paragraphs)
    # The error curve is a picture, whose axis title is text in the cell under it.
    assert "epoch" in [table.cell(1, 1).text for table in document.tables if len(table.rows) == 2]


def test_a_controller_is_exported_as_code_and_offered_no_workbook(start_annsim, tmp_path):
    user = start_annsim(control_project(preset_bench("bp_textbook")).train())
    (menu,) = (each for each in user.window.findChildren(QMenu) if each.title() == "Export")
    offered = [action.text() for action in menu.actions() if action.isEnabled()]
    assert "C function…" in offered and "Workbook that computes the model…" not in offered
    choose_export(user, "C function…")
    user.give_file(tmp_path / "controller.c")
    user.settle()
    assert (
        "double step(State *state, double r, double y)" in (tmp_path / "controller.c").read_text()
    )
