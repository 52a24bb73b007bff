"""A few samples are pasted or typed, and the steps agree with the same steps by hand."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES, applied
from tests.gui.dialogs.test_tables import type_cells

P = np.array([[2, 2], [1, -2], [-2, 2], [-1, 1], [4, 0.5], [0, 3]])
CLASSES, SIGNS = [0, 1, 0, 1, 1, 0], [-1, 1, -1, 1, 1, -1]
NUMBERS = [0.5, 1.2, -0.7, 0.3, 2, -1]


def paste(user, text):
    QApplication.clipboard().setText(text)
    user.window.commands["paste_data"].trigger()
    user.settle()


def paste_matrices(user, targets):
    rows = "; ".join(" ".join(f"{value:g}" for value in row) for row in P.T)
    paste(user, f"P = [{rows}];\nT = {targets};")


def type_rows(user, targets, inputs=P):
    user.window.commands["new_table"].trigger()
    user.settle()
    for row, cells in enumerate(np.column_stack([inputs, targets])):
        user.grid.setCurrentIndex(user.grid.model().index(row, 0))
        type_cells(user, user.grid, *(f"{cell:g}" for cell in cells))


def first_epoch(user, rule, lr):
    """The weights before and after an epoch."""
    user.window.show_page("network")
    user.document.edit("", lambda p: setup.with_settings(setup.with_rule(p, rule), {"lr": lr}))
    assert user.window.rule_panel.textbook.box.isChecked()
    before = user.project.weights.copy()
    return before, user.project.train(epochs=1).weights


@pytest.mark.parametrize("enter", [paste_matrices, type_rows])
@pytest.mark.parametrize(
    ("template", "rule", "targets", "f"),
    [
        ("perceptron", "learnp", CLASSES, lambda n: float(n >= 0)),
        ("perceptron", "learnp", SIGNS, lambda n: 1 if n >= 0 else -1),
        ("adaline", "learnwh", SIGNS, float),
        ("adaline", "delta", NUMBERS, float),
    ],
)
def test_one_neuron(start_annsim, enter, template, rule, targets, f):
    user = start_annsim(TEMPLATES[template].apply(Project()))
    enter(user, targets)
    w, found = first_epoch(user, rule, 0.05)
    for p, t in zip(np.column_stack([P, np.ones(6)]), targets, strict=True):
        w += 0.05 * (t - f(w @ p)) * p
    assert found == pytest.approx(w)


@pytest.mark.parametrize("enter", [paste_matrices, type_rows])
def test_backpropagation_with_the_template_chosen_afterwards(start_annsim, enter):
    user = start_annsim()
    enter(user, NUMBERS)
    user.document.edit("", lambda project: applied(TEMPLATES["bp"], project))
    w, found = first_epoch(user, "traingd", 0.02)
    hidden, biases, output, bias = w[:20].reshape(10, 2), w[20:30], w[30:40], w[40:]
    for p, t in zip(P, NUMBERS, strict=True):
        a = np.tanh(hidden @ p + biases)
        e = t - (output @ a + bias)
        delta = (1 - a**2) * output * e
        output += 0.02 * e * a
        bias += 0.02 * e
        hidden += 0.02 * np.outer(delta, p)
        biases += 0.02 * delta
    assert found == pytest.approx(w)


def test_measurements_and_files_are_still_scaled(start_annsim, tmp_path):
    user = start_annsim(TEMPLATES["bp"].apply(Project()))
    paste_matrices(user, NUMBERS)
    loads = np.linspace(1200, 9800, 12)
    paste(user, "load\tlife\n" + "".join(f"{x:.0f}\t{4e7 / (x + 3000):.0f}\n" for x in loads))
    assert not user.project.is_textbook and user.project.stage.rule.perf == "mse"
    assert user.project.train().predict(loads[:, None]) == pytest.approx(4e7 / (loads + 3000), 0.01)

    type_rows(user, [1.5, 2400], P[:2])
    assert not user.project.is_textbook and user.project.data.scaling == "mapminmax"

    (tmp_path / "few.csv").write_text("u,t\n1,2.5\n2,0.5\n3,4\n")
    user.window.data.open_data(tmp_path / "few.csv")
    user.settle()
    assert user.project.data.table.n_rows == 3 and not user.project.is_textbook


def test_the_box_switches_it_and_follows_other_edits(start_annsim):
    user = start_annsim(TEMPLATES["adaline"].apply(Project()))
    box, told = user.window.rule_panel.textbook.box, []
    user.document.told.connect(told.append)
    user.click(box, QPoint(8, box.height() // 2))
    assert user.project.is_textbook and user.window.commands["textbook"].isChecked()
    user.document.edit("", lambda project: setup.with_settings(project, {"order": "trainr"}))
    assert not box.isChecked() and told[-1] == "Textbook arithmetic is now off."
    user.document.undo()
    assert box.isChecked()


def test_the_bp_template_keeps_its_rule_and_rate_for_other_hand_samples(start_annsim):
    user = start_annsim(TEMPLATES["bp"].apply(Project()))
    paste_matrices(user, NUMBERS)
    user.type_into(user.window.rule_panel.form.editors["lr"], "0.3")
    paste_matrices(user, NUMBERS[::-1])
    rule = user.project.stage.rule
    assert user.project.is_textbook and (rule.name, rule.lr) == ("traingd", 0.3)


@pytest.mark.parametrize("enter", [paste_matrices, type_rows])
def test_a_drawn_network_gets_plain_descent_for_as_long_as_it_is_worked_by_hand(
    start_annsim, enter
):
    user = start_annsim()
    usual = user.project.recipe
    for targets in (NUMBERS, NUMBERS[::-1]):
        enter(user, targets)
        rule = user.project.stage.rule
        assert (rule.name, rule.order, rule.lr) == ("traingd", "trainc", 0.02)  # as P reaches 4
    user.window.commands["textbook"].trigger()
    user.settle()
    assert user.project.recipe == usual
