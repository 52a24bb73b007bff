"""Recipes of several stages, such as a genetic algorithm and then Levenberg–Marquardt."""

import json
from pathlib import Path

import numpy as np
import pytest

import annsim
from annsim.cli import run
from annsim.data.examples.generators import Circles
from annsim.errors import InputError
from annsim.project.edits import setup, wiring
from annsim.project.faults import find_faults
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.recipe import recipe_name
from tests.support import errors, timeless, wavy_project


def staged(*names, **settings):
    project = setup.with_stages(wavy_project(), names)
    return setup.with_recipe_settings(project, {f"{names[0]}.epochs": 6} | settings)


@pytest.mark.parametrize("search", ["ga", "pso"])
def test_the_trainer_starts_from_the_best_weights_of_the_search(search):
    both = staged(search, "trainlm", epochs=4).train()
    searched = wavy_project(search).train(epochs=6, bound=1)
    refined = setup.with_weights(wavy_project(), searched.weights).train(epochs=4)
    assert (both.epoch, both.run.stage, both.run.stage_start) == (10, 1, 6)
    assert np.array_equal(both.weights, refined.weights)
    assert np.array_equal(errors(both), [*errors(searched), *errors(refined)[1:]])


@pytest.mark.parametrize("pause_at", [5, 6, 7])
def test_saving_and_resuming_about_the_boundary_changes_nothing(pause_at, tmp_path):
    project = staged("ga", "trainlm", epochs=4)
    trainer = Trainer(project)
    while trainer.epoch < pause_at:
        trainer.advance(1)
    trainer.snapshot().save(tmp_path / "p.annsim")
    assert timeless(annsim.load(tmp_path / "p.annsim").train()) == timeless(project.train())


def test_the_model_comes_from_the_trainer_even_if_a_generation_did_better_on_validation():
    trained = staged("pso", "trainlm", epochs=0, **{"pso.epochs": 40, "bound": 9}).train()
    assert errors(trained, "validation").min() < trained.run.validation
    assert np.array_equal(trained.kept_weights, trained.weights)


def test_reset_returns_to_the_first_stage():
    trained = staged("ga", "trainlm", epochs=4).train()
    again = setup.reset(trained)
    assert again.stage.rule.name == "ga"
    assert timeless(again.train()).run == timeless(trained).run


def test_a_setting_goes_to_the_last_stage_that_has_it_unless_one_is_named():
    search, trainer = staged("ga", "traingdx", epochs=9, bound=2, lr=0.3).recipe
    assert (search.stop.epochs, search.rule.bound) == (6, 2)
    assert (trainer.stop.epochs, trainer.rule.lr) == (9, 0.3)


@pytest.mark.parametrize(
    ("rule", "settings", "sentence"),
    [
        ("ga+", {}, "joined by"),
        ("ga+lm", {}, "There is no rule lm"),
        ("ga+trainlm", {"pso.epochs": 3}, r"No stage uses pso; the recipe is ga\+trainlm"),
        ("ga+trainlm", {"ga.mu": 3}, "ga has no setting mu"),
        ("ga+trainlm", {"ga.perf": "crossentropy"}, "trainlm cannot use crossentropy"),
    ],
)
def test_a_bad_recipe_gets_a_sentence(rule, settings, sentence):
    with pytest.raises(InputError, match=sentence):
        wavy_project().train(rule, **settings)


def test_the_stages_share_one_error_measure():
    def measures(project):
        return {stage.rule.measure.name for stage in project.recipe}

    assert measures(staged("ga", "trainlm", perf="sse")) == {"sse"}
    classes = TEMPLATES["ga-bp"].apply(Project(data=Circles().generate()))
    assert measures(classes) == {"crossentropy"} and classes.recipe[0].rule.bound == 1
    assert measures(setup.with_rule(classes, "trainlm", 1)) == {"mse"}


def test_a_finished_run_goes_on_into_a_stage_that_is_added():
    searched = wavy_project("ga", epochs=6, bound=1).train()
    added = setup.with_stage_added(searched, "trainlm", 1).train(epochs=4)
    assert np.array_equal(added.weights, staged("ga", "trainlm", epochs=4).train().weights)


def test_removing_a_completed_stage_leaves_the_run_as_it_is():
    paused = staged("ga", "trainlm", epochs=2).train()
    shortened = setup.without_stage(paused, 0).train(epochs=4)
    assert np.array_equal(shortened.weights, paused.train(epochs=4).weights)
    with pytest.raises(InputError, match="at least one stage"):
        setup.without_stage(shortened, 0)


def test_a_search_put_before_a_trained_stage_runs_next_and_loses_no_ground():
    trained = wavy_project(epochs=3).train()
    again = trained.train("pso+trainlm", **{"pso.epochs": 5})
    assert (again.run.stage_start, again.epoch) == (8, 11)
    assert (np.diff(errors(again)) <= 0).all()


def test_the_fix_for_a_later_stage_s_refusal_changes_that_stage():
    project = staged("ga", "trainlm")
    project = wiring.change_layer(project, project.network.order[1].name, size=1300)
    assert recipe_name(find_faults(project)[0].fix.edit(project).recipe) == "ga+adam"


@pytest.mark.parametrize("search", ["ga", "pso"])
def test_the_templates_search_and_then_train(search):
    trained = TEMPLATES[f"{search}-bp"].apply(Project()).train()
    assert recipe_name(trained.recipe) == f"{search}+trainlm"
    assert trained.run.error < errors(trained)[trained.run.stage_start] / 3


def test_fit_takes_stages():
    x = np.linspace(-1, 1, 30)[:, None]
    project = annsim.fit(x, x[:, 0] ** 2, hidden=3, rule="PSO + traingdx", epochs=7)
    assert (recipe_name(project.recipe), project.epoch) == ("pso+traingdx", 57)


def test_the_commands_take_stages(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("x,y\n" + "".join(f"{x / 9},{np.sin(x / 3)}\n" for x in range(30)))

    def report(line):
        assert run([*line.split(), "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        return found["rule"], found["epochs"]

    fit = "fit d.csv --rule ga+trainlm --set ga.epochs=30 --set epochs=2 -o p.annsim"
    assert report(fit) == ("ga+trainlm", 32)
    assert report("train p.annsim --set epochs=4") == ("ga+trainlm", 34)
    assert report("train p.annsim --rule trainscg --set epochs=5") == ("trainscg", 37)
    assert report("train p.annsim --rule pso+trainlm --set pso.epochs=3") == ("pso+trainlm", 37)


@pytest.mark.parametrize("search", ["ga", "pso"])
def test_a_search_before_a_trainer_has_the_template_s_bound_however_it_is_added(search):
    plain = wavy_project("trainlm")
    projects = [
        TEMPLATES[f"{search}-bp"].apply(plain),
        setup.with_stage_added(plain, search, 0),
        setup.with_stages(plain, [search, "trainlm"]),
    ]
    assert [project.recipe[0].rule.bound for project in projects] == [1, 1, 1]
