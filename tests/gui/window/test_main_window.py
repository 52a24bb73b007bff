import gc

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from annsim.data.examples.generators import TypedFunction
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.gui.system import theme
from annsim.gui.views.base import all_views
from annsim.gui.widgets.dialogs import ValueDialog
from annsim.gui.widgets.formula import typeset
from annsim.project.edits import wiring
from annsim.project.file import load
from annsim.project.templates.registry import example_for
from annsim.rules.registry import RULES
from tests.support import wavy_project

ENDLESS = {"epochs": 10**9, "max_fail": 0, "min_grad": 0}


def test_a_wrong_size_is_shown_beside_its_layer_and_cured_by_one_click(start_annsim):
    user = start_annsim(wavy_project())
    user.click(user.canvas, user.card_of("Input"))
    user.type_into(user.window.inspector.form.editors["size"], "5")
    (callout,) = user.window.canvas.callouts
    assert abs(callout.geometry().center().x() - user.card_of("Input").x()) < callout.width()
    assert not user.window.toolbar.train.isEnabled()
    user.click(callout.fix_button)
    assert user.project == wavy_project() and not user.window.canvas.callouts


def test_every_edit_can_be_undone_and_redone(start_annsim):
    user = start_annsim(wavy_project(epochs=3))
    window = user.window
    states = [user.project]
    gestures = [
        lambda: user.drag(
            user.canvas, user.card_of("Output"), user.card_of("Output") + QPoint(0, 90)
        ),
        lambda: user.click(window.toolbar.train),
        lambda: user.wire("Input", "Output"),
        lambda: user.type_into(window.rule_panel.form.editors["mu"], "0,5"),
        lambda: user.click(window.toolbar.reset),
        lambda: user.drag_from_palette("logsig", QPoint(80, 80)),
        lambda: user.press("Del"),
    ]
    for gesture in gestures:
        gesture()
        user.settle()
        assert user.project != states[-1]
        states.append(user.project)
    for expected in states[-2::-1]:
        user.press("Ctrl+Z")
        assert user.project is expected
    for expected in states[1:]:
        user.press("Ctrl+Y")
        assert user.project is expected


def test_dragging_a_slider_during_a_run_changes_it_live_and_is_one_undo_step(start_annsim):
    user = start_annsim(wavy_project("traingd", **ENDLESS))
    user.click(user.window.toolbar.train)
    user.wait_until(lambda: user.project.epoch > 2)
    slider = user.window.rule_panel.form.sliders["lr"]
    handle = QPoint(
        7 + (slider.width() - 14) * slider.value() // slider.maximum(), slider.height() // 2
    )
    user.drag(slider, handle, handle - QPoint(60, 0))
    epoch = user.project.epoch
    assert user.project.stage.rule.lr < 0.05 and user.document.training.is_running
    assert [step.label for step in user.document.history.past] == ["Training", "Change lr"]
    user.wait_until(lambda: user.project.epoch > epoch)


def test_a_bad_setting_is_refused_in_words_and_put_back(start_annsim):
    user = start_annsim(wavy_project())
    editor = user.window.rule_panel.form.editors["mu"]
    user.type_into(editor, "-3")
    assert user.window.status.sentence.text() == "mu must be above 0."
    assert editor.text() == "0.001" and not user.document.is_modified


def test_a_refused_link_says_why(start_annsim):
    user = start_annsim(wavy_project())
    user.wire("Hidden 1", "Input")
    assert "no link can enter" in user.window.status.sentence.text()


def test_divergence_ends_the_run_with_a_sentence(start_annsim):
    user = start_annsim(wavy_project("traingd", lr=50, max_fail=0))
    user.document.training.worker.speed = FULL_SPEED
    user.click(user.window.toolbar.train)
    user.settle()
    assert "Diverged" in user.window.status.sentence.text()
    assert np.isfinite(user.project.weights).all()


@pytest.mark.parametrize("name", ["broken.annsim", "broken.xlsx"])
def test_a_damaged_file_gets_a_sentence_and_leaves_the_project_alone(start_annsim, tmp_path, name):
    user = start_annsim(project := wavy_project())
    (tmp_path / name).write_bytes(b"PK\x03\x04 and then cut short")
    user.drop_file(tmp_path / name)
    assert name in user.dialog(QMessageBox).text()
    assert user.project is project


def test_quitting_during_training_asks_and_can_save(start_annsim, tmp_path):
    user = start_annsim(wavy_project("traingd", **ENDLESS))
    user.click(user.window.toolbar.train)
    user.wait_until(lambda: user.project.epoch > 0)
    user.press("Ctrl+Q")
    user.click_button(user.dialog(QMessageBox), "Save")
    user.give_file(tmp_path / "kept.annsim")
    user.wait_until(lambda: not user.window.isVisible())
    assert load(tmp_path / "kept.annsim") == user.project


def test_no_widget_is_collected_while_the_theme_changes(application):
    could_collect = []

    class Watcher(QLabel):
        def changeEvent(self, event):
            could_collect.append(gc.isenabled())

    watcher = Watcher()
    watcher.ensurePolished()
    could_collect.clear()
    theme.apply(theme.LIGHT)
    assert could_collect and not any(could_collect)


def test_a_role_can_be_changed_and_names_stay_text(start_annsim):
    user = start_annsim()
    QApplication.clipboard().setText("<b>a</b>\tb\ty\n1.5\t2\t3.5\n4\t7\t6.5\n2\t3\t1.5\n")
    user.press("Ctrl+Shift+V")
    user.settle()
    user.pick_for_column("<b>a</b>", "Ignored")
    assert [column.role for column in user.project.data.table.columns] == [
        "ignored",
        "input",
        "target",
    ]


def test_a_typed_function_becomes_the_data(start_annsim):
    user = start_annsim()
    user.window.commands["generate"].trigger()
    dialog = user.dialog(ValueDialog)
    user.click(dialog.cards[TypedFunction])
    user.type_into(dialog.form.editors["formula"], "x +")
    assert dialog.isVisible() and "not a formula" in dialog.problem.text()
    user.type_into(dialog.form.editors["noise"], "0")  # which is no cure for the formula
    assert dialog.isVisible() and dialog.form.editors["formula"].text() == "x +"
    user.type_into(dialog.form.editors["formula"], "3*x")
    user.click(dialog.accept_button)
    user.settle()
    x, y = user.project.data.table.columns
    assert np.polyfit(x.values, y.values, 1)[0] == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize("rule", ["trainlm", "adam", "learnp", "oja", "newrb"])
def test_every_view_that_applies_draws_in_every_theme(start_annsim, rule):
    project = example_for(rule)
    user = start_annsim(project.train(epochs=5))
    for name in theme.THEMES:
        user.window.commands[name].trigger()
        tabs = user.window.view_area.tabs
        for index in range(tabs.count()):
            user.click(tabs, tabs.tabRect(index).center())
            user.settle()
            user.window.grab()
        assert set(user.window.view_area.views) == {
            v.name for v in all_views() if v.applies(project)
        }


@pytest.mark.parametrize("size", [60, 900])
def test_large_layers_are_drawn(start_annsim, size):
    user = start_annsim(wiring.change_layer(wavy_project("adam"), "Hidden 1", size=size))
    user.settle()
    assert user.window.canvas.drawing.layers["Hidden 1"].neurons.responses.shape == (size,)
    user.window.grab()


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_s_formula_can_be_typeset(rule):
    assert b"<path" in typeset(RULES[rule].formula, "#000000", 16)
