"""Studies and the table of models: one error for each model, and any row as the model."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

import annsim
from annsim.analysis.scores.held_out import held_out_predictions
from annsim.analysis.verdict import verdicts
from annsim.cli import run
from annsim.data.split import Split, Subset
from annsim.project.compared_models import model_in_use
from annsim.project.edits import setup
from annsim.project.values.study_specs import Compare, Sweep
from annsim.studies.run import plan_of, run_study
from annsim.studies.runner.study_run import StudyRun
from tests.support import dataset, project_for, wavy_project


def wavy(rows=80):
    random = np.random.default_rng(0)
    a, b = random.uniform(-2, 2, (2, rows))
    return {"a": a, "b": b, "y": np.sin(a) * b + random.normal(0, 0.2, rows)}


@pytest.fixture(scope="module")
def fitted():
    return annsim.fit(wavy())


@pytest.fixture(scope="module")
def studied(fitted):
    project = annsim.with_study(fitted, annsim.study(fitted, "sweep", values=[1, 4]))
    return annsim.with_study(project, annsim.study(project, "compare"))


def rmse(project, key):
    (found,) = held_out_predictions(project, project.model_table.model(key))
    return found.pooled_scores()["rmse"]


def keys(project):
    return [model.key for model in project.model_table.models]


def test_a_model_has_the_same_error_in_the_table_and_in_every_study(fitted, studied):
    sweep, compare = (study.results.records() for study in studied.studies)
    assert [row["rmse"] for row in sweep] == [rmse(studied, f"hidden:{n}") for n in (1, 4)]
    by_method = {row["method"]: row["rmse"] for row in compare}
    assert by_method["Linear"] == rmse(fitted, "linear")
    assert by_method["PSO-BP"] == rmse(studied, "compare:PSO-BP")
    headline = verdicts(fitted)[0].own.scores["rmse"]
    assert by_method["This project"] == headline
    assert annsim.study(fitted, "crossval").results.pooled["y"]["rmse"] == headline


def test_the_rivals_of_an_automatic_fit_are_small_and_penalised(fitted, studied):
    method = studied.studies[1].results.method
    assert "BP: 2-6-1, trainbr" in method and "PSO-BP: 2-6-1, pso+trainbr" in method
    errors = [rmse(studied, f"compare:{name}") for name in ("BP", "GA-BP", "PSO-BP")]
    assert max(errors) < 0.3 < rmse(studied, "linear")  # the noise is 0.2
    network = studied.model_table.model("hidden:4").network
    assert [layer.activation for layer in network.order[1:]] == ["tansig", "purelin"]


def test_a_sweep_of_classes_has_a_weight_decay():
    frame = wavy()
    project = annsim.fit(frame | {"y": np.where(frame["y"] > 0, "up", "down")})
    (stage,) = plan_of(project, Sweep(values="3")).runs[0].variant.project.recipe
    assert stage.rule.decay > 0 and stage.rule.perf == "crossentropy"


@pytest.mark.parametrize("key", ["mean", "hidden:4", "compare:Restarted BP", "compare:RBF"])
def test_any_row_becomes_the_model_and_nothing_is_erased(studied, key, tmp_path):
    chosen = annsim.with_model_chosen(studied, key)
    assert model_in_use(chosen).key == key and keys(chosen) == keys(studied)
    assert annsim.metrics(chosen)["y"]["test"]["rmse"] == rmse(studied, key)
    assert [annsim.is_stale(chosen, study) for study in chosen.studies] == [False, False]
    annsim.with_model_chosen(chosen, "linear").save(tmp_path / "p.annsim")
    again = annsim.with_model_chosen(annsim.load(tmp_path / "p.annsim"), key)
    assert np.array_equal(again.predict(wavy()), chosen.predict(wavy()))


def test_the_chosen_row_is_the_one_in_use_even_if_another_has_the_same_weights():
    project = wavy_project("traingdx", epochs=5)
    project = annsim.with_study(
        project, annsim.study(project, "sweep", setting="goal", values="0, 1e-9")
    )
    first = annsim.with_model_chosen(project, "goal:0")
    second = annsim.with_model_chosen(first, "goal:1e-9")
    assert np.array_equal(first.weights, second.weights)
    assert model_in_use(second).key == "goal:1e-9"


def test_a_later_sweep_replaces_the_rows_of_the_last_but_not_one_that_was_the_model(studied):
    project = annsim.with_model_chosen(annsim.with_model_chosen(studied, "hidden:4"), "best")
    project = annsim.with_study(project, annsim.study(project, "sweep", values=[2]))
    assert [key for key in keys(project) if key.startswith("hidden")] == ["hidden:4", "hidden:2"]


def test_a_study_of_other_folds_or_of_older_data_adds_no_row(fitted):
    study = annsim.study(fitted, "sweep", values=[2], folds=3)
    assert annsim.with_study(fitted, study).model_table == fitted.model_table
    other = annsim.fit(wavy(60))
    study = annsim.study(fitted, "sweep", values=[2])
    assert annsim.with_study(other, study).model_table == other.model_table


def test_rows_that_the_user_sets_aside_after_a_fit_are_in_no_fold(fitted):
    project = setup.with_data(fitted, fitted.data.with_split(Split(validation=0, test=30)))
    held_out = np.concatenate([each.rows for each in plan_of(project, Compare()).runs])
    assert set(held_out) == set(project.data.rows(Subset.training))


def test_a_network_drawn_by_hand_joins_the_mean_and_the_linear_model():
    trained = wavy_project(epochs=30).train()
    project = annsim.with_own_model(trained)
    assert keys(project) == ["mean", "linear", "own"] and model_in_use(project).key == "own"
    assert project.run is trained.run and "stopped early" in model_in_use(project).method[-1]
    assert rmse(project, "own") == annsim.study(trained, "crossval").results.pooled["y1"]["rmse"]
    back = annsim.with_model_chosen(annsim.with_model_chosen(project, "linear"), "own")
    rows = [[0.5, 1.0], [-1.0, 0.3]]
    assert np.array_equal(back.predict(rows), trained.predict(rows))


def test_no_fold_starts_from_weights_that_have_seen_its_rows():
    """A network that has learned noise by heart is scored, and then pasted in as the start."""
    noise = np.random.default_rng(0).normal(size=(30, 4))
    learned = project_for(dataset(noise[:, :3], noise[:, 3:]), [15], goal=1e-9).train()
    pasted = setup.with_weights(setup.reset(learned), learned.weights).train(
        epochs=1, goal=0, min_grad=0
    )
    for project in learned, pasted:
        assert annsim.metrics(project)["y1"]["training"]["r2"] > 0.99
        assert verdicts(annsim.with_own_model(project))[0].own.scores["r2"] < 0


def test_the_commands_cross_validate_a_named_network_on_every_row(tmp_path, capsys):
    frame, path, saved = wavy(), tmp_path / "wavy.csv", str(tmp_path / "p.annsim")
    np.savetxt(path, np.column_stack([*frame.values()]), "%.17g", ",", header="a,b,y", comments="")
    assert run(["fit", str(path), "--hidden", "4", "--cross-validate", "--json", "-o", saved]) == 0
    headline = json.loads(capsys.readouterr().out)["headline"]["y"]
    twin = annsim.fit(frame, hidden=4, cross_validate=True)
    assert (headline["rows"], headline["rmse"]) == (80, pytest.approx(rmse(twin, "own")))
    assert run(["study", "crossval", saved, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["pooled"]["y"]["rmse"] == headline["rmse"]
    assert run(["train", saved, "--rule", "trainbr", "--cross-validate", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["choice"]["chosen"]["rule"] == "trainbr"


def test_a_stopped_study_compares_whole_folds_and_is_resumed_from_its_file(
    fitted, tmp_path, monkeypatch
):
    spec, stop, made, make = Sweep(values="1, 2, 3"), Event(), [], StudyRun.__call__
    whole = run_study(fitted, spec)

    def counted(study_run, control):
        if len(made) == 7 and not stop.is_set():  # two folds, and one run of the third
            stop.set()
            control.wait()
        control.check()
        made.append(study_run)
        return make(study_run, control)

    monkeypatch.setattr(StudyRun, "__call__", counted)
    with ThreadPoolExecutor(1) as one:
        stopped = run_study(fitted, spec, one, stop=stop)
    assert (stopped.finished, [row["runs"] for row in stopped.results.records()]) == (7, [2] * 3)
    assert "2 of 5" in stopped.results.findings[0]
    annsim.with_study(fitted, stopped).save(tmp_path / "p.annsim")
    reopened = annsim.load(tmp_path / "p.annsim")
    assert keys(reopened) == keys(fitted)
    resumed = run_study(reopened, spec)
    assert len(made) == 15 and resumed.results == whole.results and resumed.runs == ()
    assert annsim.with_study(reopened, resumed).model_table == whole.table


def test_a_response_says_when_an_input_is_held_beyond_the_data(fitted):
    def findings(held):
        return annsim.study(fitted, "response", across="a", fixed={"b": held}).results.findings

    assert findings(2.5)[0].startswith("b is outside the training range")
    assert not any("outside" in each for each in findings(1))
