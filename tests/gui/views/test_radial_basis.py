"""Radial layers in the window: the palette, the growing card, and the two views."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from annsim.project.edits.centres import centres_of
from annsim.project.file import load
from annsim.project.project import Project
from annsim.project.runs.precompile import compile_job
from annsim.project.templates.registry import TEMPLATES, example_for
from tests.support import wavy_project


def shown(user, name):
    user.window.view_area.show_tab(name)
    user.settle()
    return user.window.view_area.views[name]


def pixel(view, point):
    return QPoint(*map(round, view.plot.pixels_of(*point)))


def test_the_card_shows_the_layer_growing_step_by_step(start_annsim):
    compile_job("newrb")
    user = start_annsim()
    user.click(user.window.layer_palette.chips["rbf"])
    user.settle()
    for expected in range(3):
        assert user.window.canvas.drawing.layers["Radial"].neurons.is_placed.sum() == expected
        user.document.training.step()
        user.settle()


def test_a_radial_tile_adds_a_distance_layer_whose_widths_can_be_chosen(start_annsim):
    user = start_annsim(wavy_project())
    user.click(user.window.layer_palette.tiles["Radial"])
    user.settle()
    user.click(user.canvas, user.card_of("Radial"))
    user.choose(user.window.inspector.form.editors["widths"], "input")
    layer = user.project.network.layer("Radial")
    assert (layer.kind, layer.widths) == ("distance", "input")


def test_dragging_a_centre_refits_the_output_and_is_one_undo_step(start_annsim):
    start = TEMPLATES["rbf_kmeans"].build(Project(), wavy_project().data, "kmeans", [6]).train()
    user = start_annsim(start)
    view, before = shown(user, "centres"), centres_of(start)
    user.drag(view.plot.viewport(), pixel(view, before.places[2]), pixel(view, (0.5, -1)))
    user.settle()
    after = centres_of(user.project)
    assert after.places[2] == pytest.approx([0.5, -1], abs=0.05)
    assert np.array_equal(np.delete(after.places, 2, 0), np.delete(before.places, 2, 0))
    assert (user.project.weights[-7:] != start.kept_weights[-7:]).all()
    user.press("Ctrl+Z")
    assert user.project is start


def test_a_width_follows_its_handle_and_the_keyboard(start_annsim):
    user = start_annsim(example_for("newrb").train(epochs=4, spread=0.2))
    view = shown(user, "centres")
    QTest.keyClick(view.plot, Qt.Key.Key_PageDown)
    centre, handle = view.editor.handles().values()
    farther = (centre[0] + 2 * (handle[0] - centre[0]), handle[1])
    user.drag(view.plot.viewport(), pixel(view, handle), pixel(view, farther))
    user.settle()
    assert centres_of(user.project).spreads[:, 0] == pytest.approx([0.4, 0.2, 0.2, 0.2], abs=0.01)
    QTest.keyClick(view.plot, Qt.Key.Key_Plus)
    assert centres_of(user.project).spreads[0, 0] == pytest.approx(0.44, abs=0.01)


def test_the_fuzzy_sets_are_those_of_the_chosen_input_in_its_own_units(start_annsim):
    project = TEMPLATES["fuzzy"].build(Project(), wavy_project().data, None)
    user = start_annsim(project)
    view = shown(user, "fuzzy_sets")
    user.choose(view.choice, "x2")
    user.settle()
    x, grades = view.drawn.outlines[:3].transpose(2, 0, 1)
    assert x[0, grades.argmax(axis=1)] == pytest.approx([-2, 0, 2], abs=0.1)
    assert len(list(view.rows(view.drawn))) == 1 + 9


def test_saving_only_a_model_that_holds_training_rows_asks_first(start_annsim, tmp_path):
    user = start_annsim(example_for("grnn").train())
    user.window.files.save_model()
    question = user.dialog(QMessageBox)
    assert "contains training rows" in question.text()
    user.click_button(question, "Save it with those rows")
    user.give_file(tmp_path / "model.annsim")
    user.settle()
    assert "contains training rows" in load(tmp_path / "model.annsim").notes


def test_the_status_line_counts_only_the_neurons_that_are_placed(start_annsim):
    user = start_annsim(example_for("newrb").train(epochs=3))
    assert user.window.status.facts.text() == "1-3-1   ·   10 weights"  # c, σ and w each, and b
