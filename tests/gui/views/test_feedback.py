"""The views of the feedback networks, worked with the mouse and the keyboard."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontDatabase, QImage
from PySide6.QtWidgets import QMessageBox

from annsim.gui.state.training_thread import FULL_SPEED
from annsim.gui.views.feedback.pattern_sources import from_character
from annsim.project.lessons.catalogue import open_lesson
from annsim.project.project import Project
from annsim.project.runs.precompile import compile_job
from annsim.project.templates.registry import TEMPLATES


@pytest.fixture
def open_view(start_annsim):
    def start(template, view):
        project = TEMPLATES[template].apply(Project())
        compile_job(project.stage.rule.name)
        user = start_annsim(project)
        user.document.training.worker.speed = FULL_SPEED
        user.window.view_area.show_tab(view)
        user.settle()
        return user, user.window.view_area.views[view]

    return start


def cell(pad, row, column):
    return pad.cell_of(row, column).center().toPoint()


def run(user):
    user.press("F5")
    user.settle()


def test_a_click_on_a_state_runs_from_it_to_an_attractor(open_view):
    user, view = open_view("hopfield_small", "states")
    boxes = view.board.boxes()
    assert not any(a.intersects(b) for a, b in combinations(boxes, 2))
    for _twice in range(2):
        user.click(view.board, boxes[15].center().toPoint())
        user.settle()
        diagram = view.board.diagram
        assert user.project.stage.rule.cue == "####" and diagram.path[0] == 15
        assert diagram.energies[diagram.path].tolist() == [1, 0, -1]
    user.document.rewind.step_back()
    user.wait_until(lambda: view.board.diagram.path == diagram.path[:2])


def test_a_painted_cue_is_recalled_rewound_and_undone(open_view):
    user, view = open_view("hopfield", "recall")
    user.click(view.gallery.viewport(), view.gallery.visualItemRect(view.gallery.item(1)).center())
    user.settle()
    pad, noisy = view.cue.pad, view.cue.pad.picture.copy()
    user.drag(pad, cell(pad, 0, 0), cell(pad, 0, 9), Qt.MouseButton.RightButton)
    user.settle()
    assert not pad.picture[0].any() and np.array_equal(pad.picture[1:], noisy[1:])

    run(user)
    now = view.states[0].pad
    assert np.array_equal(now.picture.ravel(), user.project.data.inputs[1])
    on_canvas = user.window.canvas.drawing.layers["Units"].neurons.responses
    assert np.array_equal(on_canvas, now.picture.ravel())
    assert view.likeness.text() == "This is pattern X."

    user.document.rewind.step_back()
    user.wait_until(lambda: view.likeness.text() == "1 unit differs from pattern X.")
    for _undo in range(2):
        user.press("Ctrl+Z")
    user.settle()
    assert np.array_equal(pad.picture, noisy)


def test_patterns_are_typed_painted_and_imported(open_view, tmp_path):
    user, view = open_view("hopfield", "patterns")
    user.type_into(view.typed, "L")
    user.settle()
    pad = view.pads["input"]
    assert view.gallery.currentItem().text() == "L"
    assert (pad.picture[:, 3] == 1).all() and pad.picture[0, 7] == -1
    user.click(pad, cell(pad, 0, 7))
    assert user.project.data.inputs[4, 7] == 1

    image = QImage(80, 80, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    for x, y in np.ndindex(40, 80):
        image.setPixelColor(x, y, Qt.GlobalColor.darkRed)
    image.save(str(tmp_path / "左.png"))
    (tmp_path / "notes.png").write_text("no picture")
    for name in ("左.png", "notes.png"):
        user.click_button(view, "Images…")
        user.give_file(tmp_path / name)
        user.settle()
    assert view.gallery.count() == 6 and view.gallery.currentItem().text() == "左"
    assert (pad.picture == [1] * 5 + [-1] * 5).all()
    assert "notes.png cannot be read as an image" in user.dialog(QMessageBox).text()


def test_a_chinese_character_keeps_its_strokes(application):
    if not QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese):
        pytest.skip("no Chinese font")
    middle_column = from_character("三", (16, 16)).reshape(16, 16)[:, 8]
    assert (np.diff(middle_column, prepend=-1) > 0).sum() == 3


def test_the_clock_follows_a_typed_input(open_view):
    user, view = open_view("maxnet", "traces")
    user.type_into(view.sliders.lines[0], "0.95")
    run(user)
    assert view.drawn.outputs[1].tolist() == [0.95, 0.4, 0.6, 0.8]
    assert np.flatnonzero(view.drawn.outputs[-1]).tolist() == [0]
    assert user.window.statusBar().sentence.text().startswith("Stable at step")


def test_a_click_on_the_landscape_starts_a_path_there(open_view):
    user, view = open_view("hopfield_continuous", "landscape")
    user.click(view.plot.viewport(), QPoint(*map(round, view.plot.pixels_of(0.6, 0.9))))
    user.settle()
    path, energies = view.drawn.path, view.drawn.energies
    assert path[0] == pytest.approx([0.6, 0.9], abs=0.02) and path[-1, 1] > 0.9 > 0.1 > path[-1, 0]
    assert user.project.run.error == pytest.approx(energies.min(), abs=1e-3)


def test_halfway_between_two_keys_the_answer_is_halfway_between_their_values(open_view):
    user, view = open_view("associator", "blend")
    run(user)
    view.slider.setValue(view.slider.maximum() // 2)
    user.settle()
    values = user.project.data.targets(user.project.network.output_ranges())
    assert view.drawn.answer == pytest.approx(values[:2].mean(axis=0))


def test_w_and_v_keep_their_places_when_a_cell_of_the_second_is_clicked(start_annsim):
    user = start_annsim(open_lesson("connection-patterns"))
    user.window.view_area.show_tab("weights")
    user.settle()
    view = user.window.view_area.views["weights"]
    grid = view.partner.grid
    user.click(grid.viewport(), grid.visualRect(grid.model().index(0, 2)).center())
    user.settle()
    assert user.document.selection.part is not None
    assert [page.grid.table.link.delay for page in (view.pages["matrix"], view.partner)] == [0, 1]


def test_the_input_of_a_lesson_on_feedback_can_be_slid(start_annsim):
    user = start_annsim(open_lesson("connection-patterns"))
    user.settle()
    sliders = user.window.view_area.views["traces"].sliders
    assert sliders.isEnabled()
    sliders.changed.emit(1, 0.4)
    assert user.project.dataset.inputs[0].tolist() == [1, 0.4, 0]
