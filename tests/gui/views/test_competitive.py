"""Competitive layers, maps and ART in the window."""

from functools import partial
from itertools import groupby

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from scipy.spatial.distance import cdist

from annsim.analysis.scores.clustering import components
from annsim.data.dataset import Dataset
from annsim.data.examples.samples import SAMPLES
from annsim.data.readers.read import as_table
from annsim.project.edits.neurons import Neuron
from annsim.project.project import Project
from annsim.project.runs.precompile import compile_job
from annsim.project.templates.registry import TEMPLATES, example_for
from annsim.studies.fitting.fit import build
from tests.rules.clustering import prototypes, stepped


@pytest.fixture(autouse=True, scope="module")
def compiled():
    for rule in ("learnk", "learnsom", "art1"):
        compile_job(rule)


def shown(user, name):
    user.window.view_area.show_tab(name)
    user.settle()
    return user.window.view_area.views[name]


def in_data_units(project):
    return np.transpose(list(components(project.data, prototypes(project)).values()))


def test_prototypes_stand_where_their_weights_are_with_borders_halfway(start_annsim):
    project = example_for("learnk").train()
    view = shown(start_annsim(project), "prototypes")
    assert view.marks.corners[0] == pytest.approx(in_data_units(project))
    on_borders = view.drawn.regions.borders.reshape(-1, 2)
    centres, spreads = np.transpose([each.line() for each in project.data.coding.inputs])
    nearest = np.sort(cdist((on_borders - centres) / spreads, prototypes(project)), axis=1)
    assert len(on_borders) > 200 and np.ptp(nearest[:, :2], axis=1).max() < 0.02


def test_lvq_colours_each_prototype_by_its_class(start_annsim):
    view = shown(start_annsim(example_for("learnlv1")), "prototypes")
    assert view.drawn.unit_groups.tolist() == [0, 1, 0, 1]


def test_a_click_adds_a_row_only_once_that_is_asked_for(start_annsim):
    user = start_annsim(example_for("learnk"))
    view = shown(user, "prototypes")
    middle = QPoint(*map(round, view.plot.pixels_of(0, 0)))
    user.click(view.plot.viewport(), middle)
    assert user.project.data.table.n_rows == 200
    user.click(view.add_points)
    user.click(view.plot.viewport(), middle)
    assert user.project.data.table.n_rows == 201


def test_slow_motion_goes_by_samples_and_retraces_an_unbroken_run(start_annsim):
    user = start_annsim(start := example_for("learnsom"))
    user.window.toolbar.speed.setValue(30)
    user.click(user.window.toolbar.train)
    user.wait_until(lambda: user.project.position > (0, 1))
    user.click(user.window.toolbar.train)
    epoch, rows = user.project.position
    assert epoch == 0 and np.array_equal(user.project.weights, stepped(start, rows).weights)
    assert shown(user, "prototypes").drawn.pull.shape == (2, 2)


def test_the_arithmetic_is_that_of_the_winner(start_annsim):
    sheet = shown(start_annsim(example_for("learnk")), "arithmetic").drawn
    assert sheet.neurons["a"][sheet.entries[sheet.chosen].target] == 1 and sheet.working


def test_rewinding_folds_the_mesh_up_again(start_annsim):
    user = start_annsim(example_for("learnsom").train())
    earlier = in_data_units(example_for("learnsom").train(epochs=4))
    for go_back in (
        lambda: user.document.rewind.preview_epoch(4),
        lambda: user.document.rewind.go_to((4, 0)),
    ):
        go_back()
        assert shown(user, "prototypes").drawn.corners[0] == pytest.approx(earlier)


def test_train_on_lengthens_a_finished_schedule(start_annsim):
    user = start_annsim(example_for("learnsom").train())
    user.click(user.window.toolbar.finish_epoch)
    user.settle()
    assert user.project.epoch == 31


def test_the_inspector_reshapes_a_map_and_its_mesh_follows(start_annsim):
    user = start_annsim(example_for("learnsom"))
    user.click(user.canvas, user.card_of("Map"))
    user.type_into(user.window.inspector.form.editors["rows"], "3")
    assert len(shown(user, "prototypes").drawn.lines) == 3 * 9 + 2 * 10
    QTest.keyClicks(user.window.inspector.form.editors["topology"], "Ring")
    assert len(shown(user, "prototypes").drawn.lines) == 30


def test_the_map_shows_hits_components_and_labels_and_points_at_neurons(start_annsim):
    table = SAMPLES["iris"].load().table
    project = build(table, table.targets[0].name, rule="learnsom", hidden=(4, 5)).train()
    user = start_annsim(project)
    view = shown(user, "map")
    user.click(view.switch.buttons["hits"])
    won_by = project.predict(table).astype(int) - 1
    assert view.tiles.images[0].values == np.bincount(won_by, minlength=20).tolist()
    user.click(view.switch.buttons["components"])
    assert np.array_equal([s.values for s in view.tiles.images], in_data_units(project).T)
    user.click(view.switch.buttons["labels"])
    assert view.tiles.images[0].values[won_by[0]] == "setosa"
    QTest.mouseMove(view.tiles, QPoint(*map(round, view.tiles.arrangement()[2][0, won_by[0]])))
    user.wait_until(lambda: user.document.hover.neuron == Neuron("Map", won_by[0]))
    assert "setosa" in view.caption.text()


def test_stepping_shows_each_input_s_resets_before_it_is_learned(start_annsim):
    user = start_annsim(example_for("art1"))
    view = shown(user, "resonance")
    for count in range(3):  # T, L and O have too little in common
        search = view.board.presented.search
        assert (view.drawn.row, len(search.resets), search.resonates) == (count, count, False)
        user.click(user.window.toolbar.step)
        user.settle()
    assert view.board.presented.name == "I" and view.board.presented.search.units.size == 3


def test_the_search_is_told_with_its_numbers_moment_by_moment(start_annsim):
    user = start_annsim(stepped(example_for("art1"), 5))
    view = shown(user, "resonance")
    assert view.bar.caption.text().startswith("Category 3 resonates")
    user.click(view.bar.phases.buttons[0])
    told = [view.bar.caption.text()]
    while view.bar.next.isEnabled():
        user.click(view.bar.next)
        told.append(view.bar.caption.text())
    assert [moment.phase for moment in view.walkthrough.moments] == [0, 1, 2, 3] * 2
    assert told[0].endswith("= 7 / (1 + 9) = 0.7") and "7 / 11 = 0.64, which is below" in told[2]
    assert told[3].startswith("Category 2 is reset") and "9 / 11 = 0.82, which reaches" in told[6]


@pytest.mark.parametrize(("rule", "name"), [("art1", "resonance"), ("learnsom", "neighbourhood")])
def test_a_class_is_shown_a_step_to_come_and_then_the_start_as_it_is(start_annsim, rule, name):
    user = start_annsim(start := example_for(rule))
    view = shown(user, name)
    view.prepare_for_presenting()
    user.settle()
    moments = view.walkthrough.moments
    assert {moment.phase for moment in moments} == {0, 1, 2, 3} and user.project is start
    assert view.walkthrough.moment == moments[-1]
    assert moments[-1].caption.startswith(("At the start", "Training begins"))


def test_the_neighbourhood_s_arrows_end_where_the_next_sample_puts_the_prototypes(start_annsim):
    user = start_annsim(stepped(start := example_for("learnsom"), 900))
    view = shown(user, "neighbourhood")
    before, after = in_data_units(user.project), in_data_units(stepped(start, 901))
    has_moved = (before != after).any(axis=1)
    assert 1 < has_moved.sum() == len(view.pulls.ends) < 100
    assert cdist(view.pulls.ends[:, 1], after[has_moved]).min(axis=0).max() < 1e-12
    assert np.array_equal(np.array(view.tiles.images[0].values) > 0, has_moved)
    assert user.document.hover.probe.row == view.drawn.steps[0].row
    user.click(view.bar.phases.buttons[0])
    assert not len(view.pulls.ends) and view.tiles.lit == np.argmin(view.tiles.images[0].values)


def test_a_drag_of_the_vigilance_sorts_afresh_as_one_undo_step(start_annsim):
    user = start_annsim(start := example_for("fuzzy_art").train())
    slider = shown(user, "resonance").vigilance
    boxes, counts = user.window.view_area.views["prototypes"].marks, []
    slider.setSliderDown(True)
    for position in (30, 80, 90):
        slider.setSliderPosition(position)
        user.settle()
        counts.append(boxes.units.size)
    slider.setSliderDown(False)
    user.settle()
    assert counts[0] < counts[1] < counts[2] and len(user.project.past_runs) == 1
    assert np.array_equal(user.project.weights, start.train(rho=0.9).weights)
    assert user.project.run.is_finished
    user.document.undo()
    assert user.project is start


def test_a_table_that_is_opened_for_clustering_is_not_split(start_annsim):
    user = start_annsim(example_for("learnk"))
    user.window.data.learn_from(SAMPLES["iris"].load().table)
    user.settle()
    assert user.project.data.table.n_rows == 150 and not user.project.data.subsets.any()


def test_short_patterns_stand_apart_in_the_comparison_with_their_cells_ruled(start_annsim):
    project = TEMPLATES["art1"].apply(Project(data=Dataset.prepare(as_table(np.ones((3, 5))))))
    user = start_annsim(stepped(project, 1))
    board = shown(user, "resonance").board
    board.setFixedSize(800, 500)
    image = board.grab().toImage()
    runs = [
        sum(
            colour == "blue"
            for colour, _run in groupby(map(partial(kind_of, image, y), range(600)))
        )
        for y in range(300, 500, 10)
    ]
    assert max(runs) == 15  # five cells each of the input, the template and what they share


def kind_of(image, y, x):
    colour = image.pixelColor(x, y)
    return "blue" if colour.blue() - colour.red() > 130 else "other"
