import json
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from threading import Event

import numpy as np
import pytest

import annsim
from annsim import cli
from annsim.analysis.scores.run_comparison import seconds_at
from annsim.errors import InputError
from annsim.project import file
from annsim.project.edits import setup
from annsim.project.lessons.catalogue import open_lesson
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer, train
from annsim.project.templates.registry import TEMPLATES, example_for
from annsim.project.values.study_specs import Race
from annsim.studies import race
from annsim.studies.run import run_study
from annsim.studies.runner.rivals import tunable
from tests.support import timeless, wavy_project


@pytest.mark.parametrize(
    "executor",
    [lambda: ThreadPoolExecutor(3), lambda: ProcessPoolExecutor(1, get_context("spawn"))],
)
def test_each_result_is_that_of_training_alone_from_the_same_start(executor, monkeypatch):
    monkeypatch.setattr(race, "LEG_SECONDS", 1e-4)
    start = wavy_project("traingd", epochs=30, lr=0.05)
    entrants = race.entrants(start.train(), ["traingd", "adam", "trainlm"])
    with executor() as pool:
        *_, results = race.race(entrants, pool)
    for rule, result in zip(["traingd", "adam", "trainlm"], results, strict=True):
        assert timeless(result) == timeless(train(setup.with_rule(start, rule)))


def test_settings_go_to_the_rules_that_have_them():
    rules = ["traingd", "trainlm", "adam+trainlm"]
    entrants = race.entrants(wavy_project(epochs=7), rules, {"lr": ["0.1", "0.2"]}, {"goal": 0.5})
    assert [each.stage.settings().get("lr") for each in entrants] == [0.1, 0.2, None, 0.1, 0.2]
    assert {(each.recipe[-1].stop.epochs, each.recipe[-1].stop.goal) for each in entrants} == {
        (7, 0.5)
    }


def test_the_rules_are_brought_to_one_measure():
    project = setup.with_settings(TEMPLATES["bp"].apply(Project(), "traingd"), {"perf": "sse"})
    assert {each.stage.rule.measure.name for each in race.entrants(project)} == {"sse"}


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_template_offers_a_race_that_can_start(name):
    project = TEMPLATES[name].apply(Project())
    raced = tunable(project)  # an automatic rule has nothing to race, and a plain network stands in
    assert raced.recipe in [each.recipe for each in race.entrants(project)]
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


def test_python_and_the_command_give_one_table_and_keep_the_same_runs(tmp_path, capsys):
    project, path, table = wavy_project(epochs=5), tmp_path / "p.annsim", tmp_path / "race.csv"
    project.save(path)
    command = ["study", "race", str(path), "--rule", "traingd", "--rule", "adam", "--json"]
    assert cli.run([*command, "--table", str(table), "-o", str(path)]) == 0
    printed = json.loads(capsys.readouterr().out)
    study = annsim.study(project, "race", rules=["traingd", "adam"])

    assert printed["measure"] == "mse" and printed["runs"] == printed["table"]
    for run, record, entrant in zip(
        printed["runs"], study.results.records(), study.entrants, strict=True
    ):
        extras = {"rule": entrant.stage.rule.name, "settings": entrant.stage.settings()}
        assert run == record | extras | {"seconds": run["seconds"], "stopped_by": "epochs"}
        assert record["stopped_by"] == "epochs"
    assert [row[-1] for row in study.results.texts()[1:]] == ["epoch limit"] * 2
    assert annsim.read_table(table).column("Why it stopped").labels == ("epoch limit",)
    for kept in file.load(path), annsim.with_study(project, study):
        assert [past.run.error for past in kept.past_runs] == [r["error"] for r in printed["runs"]]
        assert kept.studies[0].entrants == ()


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_a_stopped_race_shows_every_run_and_keeps_those_that_finished(by_keyboard):
    project, stop = wavy_project("traingd", min_grad=0, max_fail=0), Event()
    seen = set()  # the epochs at which the endless run was reported

    def watch(so_far):
        seen.add(so_far.entrants[0].epoch)
        if so_far.finished and len(seen) > 3:
            signal.raise_signal(signal.SIGINT) if by_keyboard else stop.set()

    with ThreadPoolExecutor(1) as one:  # so the short run ends only if the runs take turns
        study = run_study(project, Race(vary={"epochs": "1000000000, 5"}), one, watch, stop)
    endless, short = study.results.records()
    assert (study.finished, endless["stopped_by"], short["stopped_by"]) == (1, "paused", "epochs")
    assert endless["epochs"] >= max(seen)
    assert [past.run.epoch for past in annsim.with_study(project, study).past_runs] == [5]


def test_a_race_of_format_version_1_shows_the_words_that_it_was_saved_with():
    project = file.load(Path(__file__).parents[1] / "project/version_1/studies.annsim")
    (study,) = (each for each in project.studies if each.spec.kind == "race")
    assert [row[-1] for row in study.results.texts()] == ["停止原因", *["达到轮数上限"] * 2]


def test_rivals_inherit_the_settings_on_screen_and_the_result_names_them():
    study = annsim.study(open_lesson("bp-adaptive-rate"), "race")
    plain = next(each for each in study.entrants if each.stage.rule.name == "traingd")
    assert (plain.epoch, plain.run.stopped_by) == (454, "goal")
    assert "lr = 0.01, grad_scale = 0.5" in study.results.method


def test_a_setting_that_means_something_else_or_does_not_suit_is_not_inherited():
    (rival,) = race.entrants(wavy_project("trainlm", mu=5), ["quickprop"])
    assert rival.stage.rule.mu == 1.75
    (rival,) = race.entrants(example_for("learnwh"), ["delta"])  # a batch, at an automatic rate
    assert (rival.stage.rule.order, rival.stage.rule.lr) == ("trainc", 0.1)
