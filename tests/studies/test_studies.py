import signal
import statistics
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

import annsim
from annsim.analysis.scores.metrics import metrics
from annsim.data.split import Split, Subset
from annsim.errors import InputError
from annsim.network.model import Link
from annsim.project.edits import setup, wiring
from annsim.project.edits.rows import change_row
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.run_result import RunResult
from annsim.project.values.study_specs import Compare, Sweep
from annsim.studies.run import plan_of, run_study
from annsim.studies.runner.variants import expanded, settings_of
from tests.studies.runner.test_folds import folds
from tests.support import dataset, project_for, wavy_project


def xor(rule="traingdx", **settings):
    data = dataset([[0, 0], [1, 0], [0, 1], [1, 1]], [[0], [1], [1], [0]])
    return project_for(data, [3], rule, perf="sse", goal=0.02, **settings)


def column(study, key):
    return [record[key] for record in study.results.records()]


def with_other_test_rows(project):
    data = project.data
    is_test = data.subsets == Subset.test
    changed = [c.but(values=np.where(is_test, 50 - c.values, c.values)) for c in data.table.columns]
    return project.but(data=data.but(table=data.table.with_columns(changed)))


def test_a_sweep_reports_what_training_each_size_by_hand_gives():
    project = wavy_project(epochs=15)
    study = annsim.study(project, "sweep", values=[1, 6], repeats=3, judge="validation")
    for size, record in zip([1, 6], study.results.records(), strict=True):
        sized = wiring.change_layer(project, "Hidden 1", size=size)
        models = [setup.with_seed(sized, seed).train() for seed in (1, 2, 3)]
        errors = [metrics(model)["y1"]["validation"]["rmse"] for model in models]
        assert record["value"] == size
        assert record["rmse"] == pytest.approx(statistics.mean(errors))
        assert record["rmse_sd"] == pytest.approx(statistics.stdev(errors))
    assert study.results.best == "6" and "a larger one" in study.results.findings[1]


def test_xor_needs_two_hidden_neurons_and_learns_sooner_with_more():
    study = annsim.study(xor(), "sweep", values="1 2 4 20", repeats=20)
    one, two, four, twenty = column(study, "reached_goal")
    assert (one, four, twenty) == (0, 1, 1) and 0.2 < two < 0.9
    epochs = column(study, "median_epochs")
    assert epochs[0] is None and epochs[2] > epochs[3]


def test_a_network_with_no_hidden_layer_cannot_get_xor_below_an_sse_of_one():
    study = annsim.study(xor(), "sweep", setting="layers", values="0-2", repeats=3)
    flat, one, two = column(study, "lowest_error")
    assert flat == pytest.approx(1, abs=1e-3) and max(one, two) <= 0.02


def test_large_start_weights_saturate_the_hidden_neurons():
    study = annsim.study(xor(), "sweep", setting="start", values="small, 20 × rands", repeats=5)
    small, large = column(study, "saturated")
    assert small == 0 and large > 0.6


def test_a_value_that_diverges_is_counted_and_never_recommended():
    project = wavy_project("traingd", epochs=400, max_fail=0)
    study = annsim.study(project, "sweep", setting="lr", values="0.01, 0.1, 500")
    assert column(study, "diverged") == [0, 0, 5]
    assert column(study, "rmse")[2] is None and study.results.best == "0.1"


@pytest.mark.parametrize("template", ["bp", "ga-bp", "rbf", "adaline", "oja"])
def test_every_setting_has_usual_values_that_can_be_tried_or_a_reason(template):
    project = TEMPLATES[template].apply(annsim.Project())
    planned = 0
    for setting in settings_of(project):
        try:
            planned += bool(plan_of(project, Sweep(setting=setting)).runs)
        except InputError:
            assert setting in ("hidden", "layers", "activation", "start", "rule", "bias")
    assert planned > 5


def test_a_sweep_is_never_by_default_judged_on_the_rows_that_stop_its_training():
    project = wavy_project(epochs=5)
    study = annsim.study(project, "sweep", values=[1, 6])
    assert (study.spec.judge, column(study, "runs")) == ("folds", [5, 5])


def test_cross_validation_scores_each_fold_with_a_model_of_the_others():
    project = wavy_project(epochs=10)
    results = annsim.study(project, "crossval", folds=3).results
    mean, *records = results.records()
    for number, (data, record) in enumerate(zip(folds(project.data, 3), records, strict=True)):
        model = setup.with_seed(project.but(data=data), 1 + number).train()
        assert record["rmse"] == pytest.approx(metrics(model)["y1"]["test"]["rmse"])
    assert sum(record["rows"] for record in records) == 170  # all but the 30 test rows
    assert mean["rmse"] == pytest.approx(statistics.mean(r["rmse"] for r in records))
    squares = sum(record["rows"] * record["rmse"] ** 2 for record in records)
    assert results.pooled["y1"]["rmse"] == pytest.approx((squares / 170) ** 0.5)


def test_leaving_out_one_row_at_a_time_pools_to_the_press_statistic():
    random = np.random.default_rng(0)
    x = random.normal(size=(20, 2))
    y = x @ [[1], [2]] + random.normal(size=(20, 1))
    results = annsim.study(project_for(dataset(x, y), [], "newlind"), "crossval", folds=20).results
    design = np.column_stack([x, np.ones(20)])
    hat = design @ np.linalg.pinv(design)
    rmse = np.sqrt(np.mean(((y - hat @ y)[:, 0] / (1 - np.diag(hat))) ** 2))
    pooled = results.pooled["y1"]
    assert (pooled["rmse"], pooled["rows"]) == (pytest.approx(rmse), 20)
    assert pooled["intervals"]["rmse"][0] < rmse < pooled["intervals"]["rmse"][1]
    assert f"RMSE {rmse:.4g} (" in results.findings[0]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("sweep", {"values": [2, 3], "repeats": 2}),
        ("sweep", {"values": [2, 3], "repeats": 1, "judge": "folds", "folds": 2}),
        ("crossval", {"folds": 2}),
        ("compare", {"folds": 2}),
        ("importance", {"networks": 2}),
        ("optimise", {}),
    ],
)
def test_neither_the_test_rows_nor_the_number_of_threads_has_any_say(kind, options):
    project = wavy_project(epochs=8, rows=100).train()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(3) as three:
        first = annsim.study(project, kind, executor=one, **options)
        second = annsim.study(with_other_test_rows(project), kind, executor=three, **options)
    records = [[each | {"seconds": 0} for each in s.results.records()] for s in (first, second)]
    assert records[0] == records[1] and first.results.charts == second.results.charts


def test_restarts_spend_what_the_search_spends_and_share_the_folds_of_plain_bp():
    project = wavy_project("traingdx", epochs=100, max_fail=0)
    study = annsim.study(project, "compare", folds=3)
    assert column(study, "method") == ["Linear", "BP", "Restarted BP", "GA-BP", "PSO-BP", "RBF"]
    # 50 generations of 40 are 2,000 passes, and 100 epochs are 300: seven more starts.
    assert "8.0 starts" in study.results.method
    _linear, plain, restarted, *_others = column(study, "rmse")
    assert plain == annsim.study(project, "crossval", folds=3).results.pooled["y1"]["rmse"]
    assert restarted < plain


@pytest.mark.parametrize(("rival_noise", "is_clear"), [(0.101, False), (0.2, True)])
def test_a_method_wins_clearly_only_by_more_than_chance_explains(rival_noise, is_clear):
    project, random = wavy_project(), np.random.default_rng(0)
    plan = plan_of(project, Compare(methods=("bp", "rbf")))
    actual = project.data.table.targets[0].values[:, None]
    errors = random.normal(size=actual.shape)
    answers = [actual + 0.1 * errors, actual + rival_noise * random.permutation(errors)]
    outcomes = [RunResult(answers=answers[n % 2][run.rows]) for n, run in enumerate(plan.runs)]
    (finding,) = plan.results(outcomes).findings
    assert (finding == "BP has the lowest error, by more than chance would explain.") == is_clear
    assert ("these folds cannot tell it from" in finding) != is_clear


def test_a_committee_is_swept_by_the_size_of_a_member_and_compared_as_itself():
    data = wavy_project().data.with_split(Split(validation=0))
    project = project_for(data, [9], "committee", members=3, epochs=5)
    runs = plan_of(project, Sweep(values="2, 4", repeats=1)).runs
    assert [run.variant.project.network.sizes for run in runs[:2]] == ["2-6-1", "2-12-1"]
    assert all(run.held_out is not None for run in runs)  # there are no validation rows
    study = annsim.study(project, "compare", methods=("own", "bp"), folds=2)
    assert "This project: 2-9-1, committee. BP: 2-10-1, trainbr." in study.results.method


@pytest.mark.parametrize("has_direct_link", [False, True])
def test_a_committee_is_swept_against_depths_that_only_one_member_can_have(has_direct_link):
    project = project_for(wavy_project().data, [9], "committee", members=3, epochs=30, decay=1e-4)
    links = (*project.network.links, *[Link(source="Input", target="Output")] * has_direct_link)
    project = wiring.with_network(project, project.network.but(links=links))
    study = annsim.study(project, "sweep", values="0, 4", repeats=1, judge="validation")
    linear, network = column(study, "rmse")
    line = project_for(project.data, [], "lbfgs", epochs=30, decay=1e-4, max_fail=0).train()
    assert linear == pytest.approx(metrics(line)["y1"]["validation"]["rmse"]) and network < linear
    assert "with 0 were trained by lbfgs" in study.results.method
    runs = plan_of(project, Sweep(setting="layers", repeats=1)).runs
    assert [run.variant.project.network.sizes for run in runs[:3]] == ["2-1", "2-9-1", "2-3-3-1"]
    assert len(runs[2].variant.project.network.links) == 3 + has_direct_link


def test_a_comparison_takes_a_size_and_places_centres_by_k_means_in_a_long_table():
    runs = plan_of(wavy_project(rows=3000), Compare(hidden=8)).runs[1:6]
    assert [run.variant.project.network.sizes for run in runs[:4]] == ["2-8-1"] * 4
    assert "newrb" not in [stage.rule.name for stage in runs[4].variant.project.recipe]


def test_a_winner_over_several_targets_is_said_to_be_that():
    x = np.random.default_rng(0).uniform(-2, 2, (100, 1))
    data = dataset(x, np.hstack([np.sin(2 * x), 3 * x]), Split(), "mapminmax")
    study = annsim.study(project_for(data, [3], epochs=20), "sweep", values="0, 3", repeats=1)
    assert study.results.best == "3" and "all the targets" in study.results.findings[-2]
    assert study.results.findings[-1] == "For y2 alone, the lowest error is with 0."


def test_a_linear_design_is_swept_against_networks_that_another_rule_trains():
    project = project_for(wavy_project().data, [], "newlind")
    study = annsim.study(project, "sweep", values="0, 4", repeats=1, judge="validation")
    linear, network = column(study, "rmse")
    assert linear == pytest.approx(metrics(project.train())["y1"]["validation"]["rmse"])
    assert linear > 2 * network
    assert "trained by committee" in study.results.method


def test_a_network_with_a_neuron_for_each_row_is_cross_validated():
    project = TEMPLATES["grnn"].apply(annsim.Project())
    assert column(annsim.study(project, "crossval"), "r2")[0] > 0.8


def test_a_recurrent_network_is_compared_as_itself_on_stretches_of_its_log():
    project = setup.with_settings(TEMPLATES["elman"].apply(annsim.Project()), {"epochs": 2})
    study = annsim.study(project, "compare", methods=("own", "bp"), folds=2)
    assert column(study, "method") == ["This project", "BP"]
    assert "2 stretches of the log, each predicted by a model of the others" in study.results.method


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_a_study_that_is_stopped_keeps_the_runs_that_had_finished(by_keyboard):
    project, stop = wavy_project("traingd", min_grad=0, max_fail=0), Event()
    spec = Sweep(setting="epochs", values="5, 1000000000", repeats=2, judge="validation")

    def interrupt(so_far):
        if so_far.finished and by_keyboard:
            signal.raise_signal(signal.SIGINT)
        elif so_far.finished:
            stop.set()

    with ThreadPoolExecutor(1) as one:
        study = run_study(project, spec, one, interrupt, stop)
    assert (study.finished, study.planned, study.is_complete) == (1, 4, False)
    assert column(study, "runs") == [0, 0] and study.runs[0].epochs == 5


def test_a_study_is_saved_and_goes_stale_only_when_its_numbers_would_change(tmp_path):
    project = wavy_project(epochs=5).train()
    kinds = {"crossval": {"folds": 2}, "sweep": {"repeats": 1}}
    kinds |= {"response": {"across": "x1", "up": "x2"}, "race": {"rules": ["adam"]}}
    for kind, options in kinds.items():
        project = annsim.with_study(project, annsim.study(project, kind, **options))
    project.save(tmp_path / "p.annsim")
    reopened = annsim.load(tmp_path / "p.annsim")
    assert reopened.studies == project.studies

    def stale(edited):
        return {each.spec.kind for each in edited.studies if annsim.is_stale(edited, each)}

    assert stale(reopened) == set()
    redrawn = wiring.move_layers(reopened, {"Output": (5, 5)})
    assert stale(wiring.rename_layer(redrawn, "Output", "y").but(notes="Hello")) == set()
    assert stale(setup.reset(reopened)) == {"response"}
    assert stale(setup.with_settings(reopened, {"mu": 0.5})) == set(kinds) - {"response"}
    assert stale(wiring.change_layer(reopened, "Hidden 1", size=3)) == set(kinds) - {"sweep"}
    assert stale(change_row(reopened, 0, {"y1": 9})) == set(kinds)
    project.save(tmp_path / "model.annsim", model_only=True)
    assert annsim.load(tmp_path / "model.annsim").studies == ()


def test_values_are_listed_as_people_type_them():
    assert expanded("2:2:6，10-12") == ["2", "4", "6", "10", "11", "12"]
    assert expanded("[0.1:0.1:0.3]; 1e-3 10x5") == ["0.1", "0.2", "0.3", "1e-3", "10x5"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"values": "1:1e12"}, "at most 200 values"),
        ({"values": "5:2"}, "empty range"),
        ({"values": "2.5"}, "whole number"),
        ({"values": "1:100", "repeats": 1000}, "limit is 20,000"),
        ({"setting": "speed"}, "no setting speed"),
        ({"setting": "mu", "values": "-1"}, "mu must be"),
        ({"judge": "folds", "folds": 100}, "rows to share out"),
    ],
)
def test_a_sweep_that_cannot_be_made_says_why(options, cause):
    with pytest.raises(InputError, match=cause):
        annsim.study(wavy_project(rows=60), "sweep", **options)
