"""A network from MATLAB trains on with its scaling kept, and claims no more than it may."""

import json

import numpy as np
import pytest

import annsim
from annsim import cli
from annsim.analysis.diagnosis.checks import diagnose
from annsim.analysis.scores.disclosure import disclosure
from annsim.data.readers.read import as_table
from annsim.data.split import Split, Subset
from annsim.errors import InputError
from annsim.export.report.scored import scored_targets, summary
from annsim.export.report.tables import headlines, scores_of
from annsim.network.layout import Layout
from annsim.project.edits import setup, wiring
from annsim.project.faults import find_faults
from annsim.project.matlab.new_data import with_rows
from annsim.project.prediction.forecast import forecast
from annsim.project.templates.registry import template_for
from annsim.studies import race_results
from annsim.studies.runner.study_run import Variant, bare
from tests.matlab_files import feedforward, save_mat, sim
from tests.matlab_kinds import CLOSED_LOOPS, KINDS, random_rows
from tests.support import errors

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # of rows beyond the range

NET = feedforward()
ROWS = np.random.default_rng(0).uniform([1, 12], [9, 20], (200, 2))  # not MATLAB's range
TABLE = {"water": ROWS[:, 0], "age": ROWS[:, 1], "strength": 90 + 3 * ROWS[:, 0] + ROWS[:, 1]}


@pytest.fixture
def opened(tmp_path):
    return annsim.load(save_mat(tmp_path / "net.mat", net=NET))


def answers_as_matlab(project):
    return np.allclose(project.predict(ROWS), sim(NET, ROWS)[:, 0], rtol=0, atol=1e-10)


def test_the_recipe_comes_with_the_network(opened):
    stage = opened.stage
    assert (stage.rule.name, stage.stop.epochs, stage.stop.max_fail) == ("trainlm", 50, 6)
    with pytest.raises(InputError, match="no rows yet"):
        opened.train()


def test_new_rows_a_new_split_and_reset_all_keep_the_scaling(opened):
    project = opened.with_rows(TABLE)
    assert answers_as_matlab(project)
    trained = project.train()
    assert np.abs(trained.predict(TABLE) - TABLE["strength"]).max() < 0.1
    assert trained.dataset.coding.kept_lines == [(2, 2), (20, 10), (150, 50)]
    assert answers_as_matlab(setup.reset(trained)) and setup.reset(trained).trained
    assert answers_as_matlab(setup.with_data(trained, trained.dataset.with_split(Split(seed=5))))
    again = trained.with_rows({name: column[:60] for name, column in TABLE.items()})
    assert again.predict(TABLE).tolist() == trained.predict(TABLE).tolist()


def test_another_scaling_or_network_leaves_matlabs_weights_behind(opened):
    project = opened.with_rows(TABLE)
    rescaled, rebuilt = setup.rescaled(project, "mapstd"), template_for("trainlm").apply(project)
    for other in (rescaled, rebuilt, setup.with_seed(project, 2)):
        assert not (other.trained or other.starts_from_matlab)
        assert not np.isin(other.weights, project.weights).any()
    assert rebuilt.dataset.scaling == "mapminmax"


def test_rows_that_matlab_may_have_seen_are_no_test(opened):
    project = opened.with_rows(TABLE)
    assert not project.dataset.rows(Subset.test).size
    by_chance = setup.with_data(project, project.dataset.with_split(Split()))
    assert "MATLAB may have trained" in disclosure(by_chance)
    assert all("training rows" in it.title for it in headlines(by_chance, *scores_of(by_chance)))
    assert "strength_low" not in by_chance.predict_columns(TABLE)

    recorded = with_rows(opened, as_table(TABLE), np.repeat([0, 1, 2], [140, 30, 30]))
    assert recorded.dataset.rows(Subset.test).tolist() == list(range(170, 200))
    assert not disclosure(recorded) and "strength_low" in recorded.predict_columns(TABLE)


def test_no_row_that_matlab_may_have_seen_heads_a_report(opened):
    def opening(project):
        return list(summary(project, scored_targets(project), *scores_of(project)))

    project = opened.with_rows(TABLE)
    for each in project, setup.with_data(project, project.dataset.with_split(Split())):
        (verdict,) = opening(each)
        assert verdict.text.startswith("MATLAB may have trained")
    recorded = with_rows(opened, as_table(TABLE), np.repeat([0, 1, 2], [140, 30, 30]))
    assert "scored on 30 test rows" in opening(recorded)[0].text


def test_a_run_that_keeps_matlabs_weights_says_why(opened):
    own = opened.with_rows(TABLE)
    targets = sim(NET, ROWS)[:, 0]  # MATLAB fitted the validation rows exactly, and no others
    targets[own.dataset.rows(Subset.training)] += 5
    trained = opened.with_rows(TABLE | {"strength": targets}).train()
    assert trained.epoch > 0 and answers_as_matlab(trained)
    finding = diagnose(trained)
    assert finding.name == "kept_from_matlab" and "favour its weights" in finding.sentence
    assert getattr(diagnose(own.train()), "name", "") != "kept_from_matlab"


def test_a_forecast_does_not_claim_that_matlab_never_saw_the_latest_rows(tmp_path):
    net = next(net for make in CLOSED_LOOPS.values() if not (net := make())["inputs"])
    net |= {"divideFcn": "dividerand", "divideParam": NET["divideParam"]}
    series = 0.5 + 0.4 * np.sin(np.arange(120.0))[:, None]
    project = annsim.load(save_mat(tmp_path / "net.mat", net=net)).with_rows(series)
    assert project.may_know_held_out_rows
    assert "did not learn" not in " ".join(forecast(project).notes)
    assert "did not learn" in " ".join(forecast(setup.with_seed(project, 2).train(epochs=1)).notes)


def test_folds_never_start_from_matlabs_weights(opened):
    own_answers = TABLE | {"strength": sim(NET, ROWS)[:, 0]}
    project = setup.with_settings(opened.with_rows(own_answers), {"epochs": 1})
    with pytest.raises(InputError, match="train first"):
        annsim.with_own_model(project)
    scored = annsim.with_own_model(project.train())
    held_out = scored.model_table.model("own").answers[:, 0]
    assert np.abs(held_out - own_answers["strength"][scored.model_table.rows]).max() > 1
    assert answers_as_matlab(scored)


def test_folds_keep_no_frozen_weight_that_matlab_trained(opened):
    project = opened.with_rows(TABLE | {"strength": sim(NET, ROWS)[:, 0]})
    frozen = wiring.change_link(project, project.network.links[0].ends, frozen=True)
    assert not np.isin(Variant("", bare(frozen)).start(0).weights, project.weights).any()


def test_folds_keep_the_classes_of_an_lvq_network(tmp_path):
    project = annsim.load(save_mat(tmp_path / "net.mat", net=KINDS["lvqnet"]()))
    project = project.with_rows(np.hstack([ROWS, np.eye(2)[(ROWS[:, 0] > 5) * 1]]))
    classes = Layout(project.network).links[project.network.links[1].ends]
    start = Variant("", bare(project)).start(0)
    assert np.array_equal(classes.of(start.weights), classes.of(project.weights))


def test_a_race_from_matlabs_weights_says_what_its_validation_error_is_worth(opened):
    project = setup.with_settings(opened.with_rows(TABLE), {"epochs": 1})
    assert "MATLAB may have trained" in " ".join(race_results.results([project.train()]).findings)


# A PNN is designed afresh, cross-entropy has no meaning for targets that were scaled to ±1, and
# learnk has no conscience.
UNTRAINABLE = {"newpnn", "patternnet, scaled", "competlayer, trained"}


@pytest.mark.parametrize("kind", sorted({*KINDS, *CLOSED_LOOPS} - UNTRAINABLE))
def test_each_kind_trains_further_by_its_own_rule(kind, tmp_path):
    net = (KINDS | CLOSED_LOOPS)[kind]()
    project = annsim.load(save_mat(tmp_path / "net.mat", net=net))
    table = project.dataset.table
    n_targets = len(table.targets)
    rows = np.random.default_rng(3).uniform(0, 1, (60, len(table.columns)))
    if (
        n_targets and project.network.order[-1].activation in ("softmax", "hardlim")
    ) or "lvq" in kind:
        rows[:, -n_targets:] = np.eye(n_targets)[(rows[:, 0] > 0.5) * (n_targets - 1)]
    project = project.with_rows(rows)
    trained = project.train(epochs=3)
    assert trained.epoch and not np.array_equal(trained.weights, project.weights)
    assert trained.dataset.coding.kept_lines == project.dataset.coding.kept_lines
    if n_targets:
        curve = errors(trained)
        assert curve[-1] <= curve[0]


def test_cross_entropy_is_refused_for_targets_scaled_below_zero(tmp_path):
    net = KINDS["patternnet, scaled"]()
    project = annsim.load(save_mat(tmp_path / "net.mat", net=net))
    rows = random_rows(net)
    project = project.with_rows(np.column_stack([rows, 1 + np.arange(30) % 3]))  # classes from 1
    assert [target.values[1] for target in project.dataset.table.targets] == [0, 1, 0]
    (fault,) = find_faults(project)
    assert "from 0 to 1" in fault.sentence and fault.fix.edit(project).train(epochs=2).epoch == 2


def test_the_commands_train_score_and_question_it(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_mat("all.mat", net=NET, other=KINDS["newff"](), P=ROWS.T, T=TABLE["strength"][None])

    def report(*words):
        assert cli.run([*words, "--variable", "net", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    rmse = np.sqrt(np.mean((sim(NET, ROWS)[:, 0] - TABLE["strength"]) ** 2))
    assert report("score", "all.mat", "all.mat")["metrics"]["y"]["rmse"] == pytest.approx(rmse)
    trained = report("train", "all.mat", "all.mat", "-o", "further.annsim")
    assert trained["metrics"]["T"]["training"]["rmse"] < rmse / 100 and trained["disclosure"]
    assert annsim.load("further.annsim").dataset.coding.kept_lines[-1] == (150, 50)
    assert report("study", "response", "all.mat") and report("study", "optimise", "all.mat")
