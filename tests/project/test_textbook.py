import json

import numpy as np
import pytest

import annsim
from annsim import cli
from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table
from annsim.data.split import Split
from annsim.data.typed_cells import table_with
from annsim.errors import InputError
from annsim.project.edits import setup
from annsim.project.edits.resize_to_data import with_fitted_data
from annsim.project.edits.table import with_edited_table
from annsim.project.edits.textbook import with_recipe_by_hand, with_textbook_by_default
from annsim.project.faults import find_faults
from annsim.project.lessons.catalogue import open_lesson
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.textbook import plain_descent
from annsim.studies.fitting.automatic import automatic_fit
from annsim.studies.fitting.fit import build

P = np.array([[1, 2], [-1, 2], [0, -1], [3, 0.5], [-2, -2], [2, 4]])
T = np.array([0.5, 1.5, -1, 2, -2.5, 3])
SIGNS = np.array([1, -1, -1, 1, -1, 1])


def many_rows(**choices):
    inputs = np.random.default_rng(0).uniform(0, 5, (80, 2))
    return build(inputs, inputs.sum(axis=1), **choices)


def test_switching_off_gives_back_the_users_own_set_up():
    own = many_rows(rule="traingdm", split="60/20/20", order="trainr", grad_scale=2)
    own = setup.rescaled(own, "mapstd")
    on = own.with_textbook()
    rule = on.stage.rule
    assert on.is_textbook and on.data.scaling == "none" and not on.data.subsets.any()
    assert (rule.perf, rule.grad_scale, rule.order) == ("sse", 0.5, "trainc")
    assert on.with_textbook(False) == own


@pytest.mark.parametrize("template", ["bp", "adaline", "perceptron", "continuous_perceptron"])
def test_targets_of_plus_and_minus_one_are_learned_as_written(template):
    own = build(P, SIGNS, template=template)
    on = own.with_textbook()
    assert on.data.targets(on.network.output_ranges())[:, 0].tolist() == SIGNS.tolist()
    off = on.with_textbook(False)
    assert (off.network, off.recipe, off.data) == (own.network, own.recipe, own.data)


@pytest.mark.parametrize("rule", ["pnn", "reward_penalty", "learnlv1"])
def test_a_rule_that_needs_its_classes_or_its_activation_keeps_them(rule):
    assert not find_faults(build(P, SIGNS, rule=rule, textbook=True))


def test_it_lasts_through_rules_templates_edits_and_saving(tmp_path):
    project = many_rows(rule="trainlm").with_textbook()
    project = setup.with_rule(project, "traingd")
    assert project.is_textbook and project.stage.rule.order == "trainc"
    assert setup.with_stage_added(project, "ga", 0).is_textbook
    for name in ("rbf", "sofm", "adaline"):
        project = TEMPLATES[name].apply(project)
        assert project.is_textbook, name
    project = with_edited_table(project, table_with(project.data.table, 0, {0: ["4000"]}))
    project.save(tmp_path / "saved.annsim")
    project = annsim.load(tmp_path / "saved.annsim")
    assert project.is_textbook
    off = project.with_textbook(False)
    assert (off.data.split, off.data.scaling) == (Split(), "mapminmax")
    assert (off.stage.rule.perf, off.stage.rule.order) == ("mse", "trainb")


@pytest.mark.parametrize(
    "edit",
    [
        lambda p: setup.with_settings(p, {"order": "trainr"}),
        lambda p: setup.with_settings(p, {"perf": "mse"}),
        lambda p: setup.with_settings(p, {"grad_scale": 1}),
        lambda p: setup.rescaled(p, "unit"),
        lambda p: with_fitted_data(p, p.data.with_split(Split())),
        TEMPLATES["oja"].apply,
    ],
)
def test_changing_what_it_governs_turns_it_off(edit):
    changed = edit(many_rows(rule="traingd", textbook=True))
    assert not changed.is_textbook and not TEMPLATES["bp"].apply(changed).is_textbook


def test_other_data_gets_the_users_own_settings():
    opened = with_fitted_data(build(P, T, rule="traingd", textbook=True), many_rows().data)
    assert not opened.is_textbook and opened.recipe == build(P, T, rule="traingd").recipe


def test_the_automatic_fit_is_not_governed_by_it():
    plain, switched = (automatic_fit(build(P, T, textbook=is_on)) for is_on in (False, True))
    assert not switched.is_textbook and np.array_equal(plain.weights, switched.weights)


@pytest.mark.parametrize(
    ("inputs", "is_default"),
    [(P, True), (P * 1000, False), (P / 1000, False), (7 + P / 50, False), (P * 1.234, False)],
)
def test_it_is_the_default_only_for_numbers_that_are_worked_by_hand(inputs, is_default):
    data = Dataset.prepare(as_table(np.column_stack([inputs, T])))
    project = TEMPLATES["bp"].apply(Project(data=data))
    assert with_textbook_by_default(project).is_textbook == is_default


def test_python_and_the_command_line_have_it_only_on_request(tmp_path, capsys):
    assert not build(P, T, rule="delta").is_textbook
    start = annsim.fit(P, T, rule="delta", textbook=True, lr=0.1, epochs=1)
    w = np.zeros(3)
    for p, t in zip(np.column_stack([P, np.ones(6)]), T, strict=True):
        w += 0.1 * (t - w @ p) * p
    assert start.weights == pytest.approx(w)
    table = tmp_path / "six.csv"
    np.savetxt(table, np.column_stack([P, T]), "%g", ",", header="u,v,t", comments="")
    options = "--rule delta --textbook --set lr=0.1 --set epochs=1 --json"
    cli.run(["fit", str(table), *options.split()])
    residuals = T - np.column_stack([P, np.ones(6)]) @ w
    assert json.loads(capsys.readouterr().out)["error"] == pytest.approx(residuals @ residuals)
    with pytest.raises(InputError, match="no split"):
        many_rows(textbook=True, split="70/15/15")


@pytest.mark.parametrize("lesson", ["bp-by-hand", "bp-curve", "lab-bp", "lab-perceptron"])
def test_lessons_that_are_worked_by_hand_have_it(lesson):
    assert open_lesson(lesson).is_textbook


def test_samples_pasted_into_a_network_that_cannot_reach_them_get_it_with_the_next_template():
    data = Dataset.prepare(as_table(np.column_stack([P, T])))
    perceptron = with_fitted_data(TEMPLATES["perceptron"].apply(Project()), data)
    pasted = with_textbook_by_default(perceptron)
    assert not pasted.is_textbook
    adaline = TEMPLATES["adaline"].apply(pasted)
    assert adaline.is_textbook and np.array_equal(adaline.data.inputs, P)
    assert not TEMPLATES["bp"].apply(setup.rescaled(adaline, "mapstd")).is_textbook


def test_the_bp_template_gives_the_rule_that_is_worked_by_hand():
    usual = build(P, T, template="bp")
    assert TEMPLATES["bp"].apply(usual).stage.rule.name != "traingd"
    by_hand = TEMPLATES["bp"].apply(usual.with_textbook())
    assert by_hand.is_textbook and by_hand.stage.rule.name == "traingd"
    assert build(P, T, textbook=True).stage.rule.name == "traingd"
    assert build(P, T, rule="trainlm", textbook=True).stage.rule.name == "trainlm"


@pytest.mark.parametrize(
    ("template", "rule"), [("ga-bp", "ga"), ("pso-bp", "pso"), ("committee", "committee")]
)
def test_a_template_that_is_named_for_its_rule_keeps_that_rule(template, rule):
    usual = build(P, T, template="bp")
    on = TEMPLATES[template].apply(usual.with_textbook())
    assert on.is_textbook and on.stage.rule.name == rule
    assert on.train(epochs=3).with_textbook(False).recipe[0].rule.name == rule
    assert on.with_textbook(False).recipe == TEMPLATES[template].apply(usual).recipe


def test_a_usual_recipe_of_two_stages_returns_whole():
    usual = build(P, T, template="ga-bp")
    by_hand = with_recipe_by_hand(usual.with_textbook(), plain_descent(usual.data))
    assert by_hand.with_textbook(False).recipe == usual.recipe


@pytest.mark.parametrize("largest", [1, 3, 6, 10])
def test_that_rule_learns_hand_samples_of_any_size(largest):
    rows = np.random.default_rng(0).uniform(-largest, largest, (6, 3)).round(1)
    trained = build(rows[:, :2], rows[:, 2], textbook=True).train()
    assert trained.run.error < 0.01 * np.sum((rows[:, 2] - rows[:, 2].mean()) ** 2)


def test_the_usual_rule_returns_unless_another_was_chosen():
    usual = build(P, T, template="bp")
    by_hand = TEMPLATES["bp"].apply(TEMPLATES["bp"].apply(usual.with_textbook()))
    assert by_hand.with_textbook(False).recipe == usual.recipe
    chosen = setup.with_rule(by_hand, "traingdm").with_textbook(False).stage.rule
    assert (chosen.name, chosen.perf, chosen.grad_scale) == ("traingdm", "mse", 1)
