"""From a dropped spreadsheet to predictions, by mouse and keyboard alone."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from tests.support import timeless


@pytest.fixture(params=["made up", "concrete"])
def files(request, tmp_path):
    """A table whose target is `strength`, and another to predict."""
    if request.param == "concrete":
        folder = request.getfixturevalue("shared_data") / "regression"
        return folder / "concrete.csv", folder / "concrete-test.csv"
    random = np.random.default_rng(0)
    for name, rows in (("mixes.csv", 300), ("new.csv", 40)):
        cement, water, age = random.uniform(1, 3, (3, rows))
        table = np.column_stack(
            [cement, 20 * cement / water + random.normal(0, 1, rows), water, age]
        )
        np.savetxt(
            tmp_path / name, table, delimiter=",", header="cement,strength,water,age", comments=""
        )
    return tmp_path / "mixes.csv", tmp_path / "new.csv"


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_the_main_job(start_annsim, files, tmp_path):
    table, new_rows = files
    user = start_annsim()
    window = user.window
    window.show_start_page()

    user.drop_file(table)
    user.settle()
    user.pick_for_column(user.project.data.table.targets[0].name, "Input")
    user.pick_for_column("strength", "Target")
    user.click(window.top_bar.switch["network"])
    assert [column.name for column in user.project.data.table.targets] == ["strength"]

    for title, x in (("Input", 250), ("Hidden", 520), ("Output", 800)):
        user.drag_from_palette(title, QPoint(x, 270))
    assert not window.toolbar.train.isEnabled()
    user.wire("Input", "Hidden 1")
    user.wire("Hidden 1", "Output")
    user.choose_rule("adam")
    assert user.project.stage.rule.name == "adam"
    user.choose_rule("trainlm")
    user.settle()
    unbroken = user.project.train()

    # The curve, the fit and the weights all move.
    moving = [window.canvas, window.view_area.views["error"], window.view_area.views["regression"]]
    before = [part.grab().toImage() for part in moving]
    user.click(window.toolbar.train)
    user.wait_until(lambda: user.project.epoch >= 2)
    user.click(window.toolbar.train)
    paused_at = user.project.epoch
    user.settle()
    assert user.project.epoch == paused_at < unbroken.epoch - 3
    assert all(part.grab().toImage() != old for part, old in zip(moving, before, strict=True))

    user.click(window.toolbar.step)
    user.settle()
    assert user.project.epoch == paused_at + 1
    user.click(window.toolbar.train)
    user.wait_until(lambda: user.project.epoch > paused_at + 1)
    user.click(window.toolbar.train)

    user.press("Ctrl+S")
    user.give_file(tmp_path / "混凝土.annsim")
    user.settle()
    saved = user.project
    user.press("Ctrl+Q")
    assert not window.isVisible()

    user = start_annsim()
    user.press("Ctrl+O")
    user.give_file(tmp_path / "混凝土.annsim")
    user.settle()
    assert user.project == saved
    user.click(user.window.toolbar.train)
    user.settle()
    assert timeless(user.project) == timeless(unbroken)

    user.press("Ctrl+P")
    user.give_file(new_rows)
    user.settle()
    user.click_button(user.window.results_page, "Save as CSV…")
    user.give_file(tmp_path / "predicted.csv")
    user.settle()
    rows = list(csv.DictReader((tmp_path / "predicted.csv").read_text("utf-8-sig").splitlines()))
    actual, predicted = np.array(
        [[row["strength"], row["strength_predicted"]] for row in rows], float
    ).T
    assert np.array_equal(predicted, unbroken.predict(new_rows))
    assert np.corrcoef(actual, predicted)[0, 1] > 0.9
