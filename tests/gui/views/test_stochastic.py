"""The salesman's map and the Boltzmann machine's clamp, worked with the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from annsim.gui.state.training_thread import FULL_SPEED
from annsim.project.runs.precompile import compile_job
from annsim.project.templates.registry import example_for
from tests.data.test_cities import with_weights


@pytest.fixture
def start(start_annsim):
    def ready(project, *rules):
        for rule in rules:
            compile_job(rule)
        user = start_annsim(project)
        user.document.training.worker.speed = FULL_SPEED
        user.settle()
        return user

    return ready


def test_clicked_cities_get_a_tour_that_reset_and_undo_take_back(start):
    user = start(example_for("tsp_hopfield"), "tsp_hopfield")
    view = user.window.canvas_cover.view
    user.click(view.clear)
    user.settle()
    for x, y in [(0.1, 0.1), (0.9, 0.9), (0.9, 0.1), (0.1, 0.9)]:
        is_too_few = user.project.data.table.n_rows < 3
        assert any("three cities" in f.sentence for f in user.document.faults) == is_too_few
        user.click(view.map.viewport(), QPoint(*map(round, view.map.pixels_of(x, y))))
        user.settle()
    user.click(user.window.toolbar.train)
    user.settle()
    best = view.drawn.search.best
    assert best.cities == [0, 2, 1, 3] and best.length == pytest.approx(3.2, abs=0.03)
    assert "of 100 valid" in user.window.view_area.views["tour_runs"].caption.text()
    user.click(user.window.toolbar.reset)
    user.settle()
    assert view.drawn.search.best is None
    user.press("Ctrl+Z")
    user.settle()
    assert view.drawn.search.best == best


def test_a_dropped_tsplib_file_takes_the_canvas_s_place_until_it_is_undone(start, tmp_path):
    (tmp_path / "four.tsp").write_text(with_weights("UPPER_ROW", "3 5 4 4 5 3"))
    user = start(example_for("trainlm"), "tsp_hopfield")
    user.drop_file(tmp_path / "four.tsp")
    user.wait_until(user.window.canvas_cover.isVisible)
    user.click(user.window.toolbar.train)
    user.settle()
    view = user.window.canvas_cover.view
    assert view.caption.text() == "Best tour: 14" and not view.adding.isVisible()
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert user.project.network.layers and not user.window.canvas_cover.isVisible()


def test_a_clamp_is_completed_at_once_and_again_by_cooling(start):
    learned = example_for("boltzmann").train().but(views=("error", "probabilities"))
    user = start(learned, "boltzmann", "gibbs")
    view = user.window.view_area.views["probabilities"]
    for unit in (0, 1):
        user.click(view.pad, view.pad.cell_of(0, unit).center().toPoint())
        user.settle()
    assert user.project is learned and view.drawn[0].share_on == pytest.approx([1, 1, 0], abs=0.1)
    user.click(view.switch)
    user.settle()
    assert user.project.stage.rule.clamp == "11?" and user.project.epoch == 50_000
    assert view.drawn[0].sampled[0b011] > 0.9
    assert user.window.view_area.names_on_show == ["cooling", "probabilities"]
    assert np.array_equal(user.project.weights, learned.weights)
