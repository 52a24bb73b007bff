import json
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

from annsim import cli
from annsim.analysis.scores.run_comparison import seconds_at
from annsim.errors import InputError
from annsim.project import file
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer, train
from annsim.project.templates.registry import TEMPLATES
from annsim.studies import race
from tests.support import timeless, wavy_project


@pytest.mark.parametrize(
    "executor",
    [lambda: ThreadPoolExecutor(3), lambda: ProcessPoolExecutor(1, get_context("spawn"))],
)
def test_each_result_is_that_of_training_alone_from_the_same_start(executor, monkeypatch):
    monkeypatch.setattr(race, "LEG_SECONDS", 1e-4)
    start = wavy_project("traingd", epochs=30)
    field = race.entrants(start.train(), ["traingd", "adam", "trainlm"])
    with executor() as pool:
        *_, results = race.race(field, pool)
    for rule, result in zip(["traingd", "adam", "trainlm"], results, strict=True):
        assert timeless(result) == timeless(train(setup.with_rule(start, rule)))


def test_settings_go_to_the_rules_that_have_them():
    rules = ["traingd", "trainlm", "adam+trainlm"]
    field = race.entrants(wavy_project(epochs=7), rules, {"lr": ["0.1", "0.2"]}, {"goal": 0.5})
    assert [each.stage.settings().get("lr") for each in field] == [0.1, 0.2, None, 0.1, 0.2]
    assert {(each.recipe[-1].stop.epochs, each.recipe[-1].stop.goal) for each in field} == {
        (7, 0.5)
    }


def test_the_rules_are_brought_to_one_measure():
    project = setup.with_settings(TEMPLATES["bp"].apply(Project(), "traingd"), {"perf": "sse"})
    assert {each.stage.rule.measure.name for each in race.entrants(project)} == {"sse"}


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_template_offers_a_race_that_can_start(name):
    project = TEMPLATES[name].apply(Project())
    assert project.recipe in [each.recipe for each in race.entrants(project)]
    for rule in race.suitable_rules(project):
        race.entrants(project, [rule])


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"rules": ["traingd", "oja"]}, "cannot be compared"),
        ({"vary": {"perf": ["mse", "sse"]}}, "cannot be compared"),
        ({"rules": ["nonesuch"]}, "no rule nonesuch"),
        ({"vary": {"lr": ["1"]}}, "has a setting lr"),
        ({"vary": {"mu": []}}, "values of mu"),
        ({"vary": {"mu": range(1, 10**4), "epochs": range(10**4)}}, "room for 24"),
    ],
)
def test_a_race_that_cannot_be_run_is_refused(choices, cause):
    with pytest.raises(InputError, match=cause):
        race.entrants(wavy_project(), **choices)


def test_the_epochs_of_a_slice_are_spread_over_its_time():
    trainer = Trainer(wavy_project("traingd"))
    trainer.advance(10)
    first = trainer.snapshot().run.seconds
    trainer.advance(20)
    run = trainer.snapshot().run
    expected = [0, first / 2, first, (first + run.seconds) / 2, run.seconds]
    assert seconds_at(run, np.array([0, 5, 10, 20, 30])) == pytest.approx(expected)


def test_the_command_prints_the_results_and_can_keep_them(tmp_path, capsys):
    project, path = wavy_project("traingd"), tmp_path / "p.annsim"
    project.save(path)
    command = ["study", "race", str(path), "--vary", "lr=0.1,1000", "--set", "epochs=200"]
    assert cli.run([*command, "--json", "-o", str(path)]) == 0
    calm, wild = json.loads(capsys.readouterr().out)["runs"]
    alone = project.train(lr=0.1, epochs=200).run
    assert (calm["epochs"], calm["error"], calm["validation"]) == (
        200,
        alone.error,
        alone.validation,
    )
    assert (wild["settings"]["lr"], wild["stopped_by"]) == (1000, "diverged")
    assert len(file.load(path).past_runs) == 2

    assert cli.run(command) == 0
    assert "Gradient descent, lr 0.1" in capsys.readouterr().out
    assert cli.run([*command, "--rule", "trainlm"]) == 2
