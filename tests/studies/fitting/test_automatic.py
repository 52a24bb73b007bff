"""The automatic fit, and the held-out scores that it states."""

from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

import annsim
from annsim.analysis.scores.held_out import (
    held_out_predictions,
    lead,
    score_intervals,
    scored_answers,
)
from annsim.analysis.verdict import account, verdicts
from annsim.data.split import Subset
from annsim.data.steps.apply import with_step
from annsim.data.steps.kinds import ExcludedRows
from annsim.errors import InputError
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.edits import setup
from annsim.project.edits.table import with_edited_table
from annsim.project.rows_in_model import rows_in_model
from annsim.project.templates.registry import TEMPLATES
from annsim.studies.fitting.automatic import automatic_fit
from annsim.studies.fitting.fit import build

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def hill(n_rows=100, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, (n_rows, 2))
    return x, 50 + 10 * np.sin(2 * x[:, 0]) * x[:, 1] + random.normal(0, 1, n_rows)


@pytest.fixture(scope="module")
def fitted():
    return annsim.fit(*hill())


def test_the_stated_error_is_the_error_that_new_rows_meet(fitted):
    x, y = hill(2000, seed=1)
    met = np.sqrt(np.mean((fitted.predict(x) - y) ** 2))
    (verdict,) = verdicts(fitted)
    assert met < 2 and 0.8 < verdict.own.scores["rmse"] / met < 1.4
    assert annsim.metrics(fitted)["y"]["test"] == verdict.own.scores
    assert "clearly better than a linear model" in verdict.sentence


def test_the_model_learns_from_every_row_and_holds_none(fitted):
    assert fitted.data.rows(Subset.training).size == 100 and rows_in_model(fitted) is None
    table = fitted.model_table
    assert [model.key for model in table.models] == ["mean", "linear", "quadratic", "small", "best"]
    assert table.rows.size == 100 and all(model.is_complete for model in table.models)


def test_each_row_is_predicted_from_the_other_folds_alone(fitted):
    table, y = fitted.model_table, hill()[1]
    means = [y[table.folds != fold].mean() for fold in table.folds]
    assert table.model("mean").answers[:, 0] == pytest.approx(means)
    linear = annsim.baseline_metrics(fitted)["y"]["test"]["rmse"]
    assert linear == pytest.approx(np.sqrt(np.mean((table.model("linear").answers[:, 0] - y) ** 2)))


def test_a_straight_relation_gets_its_exact_line():
    x = np.random.default_rng(0).normal(size=(40, 2))
    project = annsim.fit(x, 3 * x[:, 0] - x[:, 1] + 2)
    assert project.network.sizes == "2-1"
    assert project.predict([[3, 1]]) == pytest.approx([10], abs=1e-9)


def test_the_quadratic_model_counts_its_coefficients(fitted):
    # 1, a, b, a², ab and b²
    assert fitted.model_table.model("quadratic").n_weights == 6


def test_one_wild_input_gives_no_wild_answer(fitted):
    assert abs(fitted.predict([[1e9, 0.5]])[0] - 50) < 200


def test_the_small_network_is_delivered_on_request(fitted):
    small = annsim.fit(*hill(), small=True)
    assert np.array_equal(small.weights, fitted.model_table.model("small").weights)
    with pytest.raises(InputError, match="its own size"):
        annsim.fit(*hill(), small=True, hidden=3)


def test_reset_and_train_give_the_same_model_even_after_saving(fitted, tmp_path):
    fitted.save(tmp_path / "hill.annsim")
    again = setup.reset(annsim.load(tmp_path / "hill.annsim"))
    assert account(again) == []
    assert np.array_equal(again.train().weights, fitted.weights)
    assert account(again.train()) == account(fitted) != []


def test_a_template_keeps_the_table_and_brings_the_usual_split_back(fitted):
    drawn = TEMPLATES["bp"].apply(fitted).train(epochs=2)
    assert [drawn.data.rows(subset).size for subset in Subset] == [70, 15, 15]
    assert current_table(drawn) is fitted.model_table and model_in_use(drawn) is None


def test_excluding_a_row_withdraws_the_scores_and_is_disclosed(fitted):
    edited = with_edited_table(fitted, with_step(fitted.data.table, ExcludedRows(rows=(7,))))
    assert verdicts(edited) == [] and "test" not in annsim.metrics(edited)["y"]
    assert automatic_fit(edited).data.table.steps[0].seen_test_rows == (7,)


def test_neither_the_user_s_test_rows_nor_the_executor_change_anything():
    x, y = hill(60)
    first = annsim.fit(x, y, split="80/0/20")
    test = first.data.rows(Subset.test)
    x[test], y[test] = x[test] * 40, -y[test]
    with ThreadPoolExecutor(1) as one_thread:
        other = annsim.fit(x, y, split="80/0/20", executor=one_thread)
    assert np.array_equal(other.weights, first.weights)
    assert other.model_table.models == first.model_table.models
    assert annsim.metrics(other)["y"]["test"]["rows"] == 12


@pytest.mark.parametrize(("gate", "is_linear"), [(np.logical_xor, False), (np.logical_and, True)])
def test_a_truth_table_is_learned_whole(gate, is_linear):
    x = np.array(list(product([0, 1], repeat=2)))
    project = annsim.fit(x, gate(*x.T).astype(int))
    assert project.predict(x).tolist() == gate(*x.T).tolist()
    assert (project.network.sizes == "2-1") == is_linear


def noise(kind, seed):
    """Inputs and a target that have nothing to do with each other, and the options to fit them."""
    random = np.random.default_rng(seed)
    n_runs, repeats, width = {"plain": (80, 1, 4), "wide": (30, 1, 100)}.get(kind, (24, 3, 4))
    run = np.repeat(np.arange(n_runs), repeats)
    cells = {f"x{i}": random.normal(size=n_runs)[run] for i in range(width)}
    cells["y"] = random.normal(size=n_runs)[run] + random.normal(scale=0.05, size=run.size)
    if kind != "grouped":
        return cells, {}
    cells = {name: v + random.normal(scale=0.05, size=run.size) for name, v in cells.items()}
    return cells | {"animal": run}, {"group": "animal"}


@pytest.mark.parametrize("kind", ["plain", "repeated", "grouped", "wide"])
def test_in_noise_nothing_is_found(kind):
    cells, options = noise(kind, seed=0)
    (verdict,) = verdicts(annsim.fit(cells, "y", **options))
    assert verdict.sentence.startswith("Nothing was found") and verdict.own.scores["r2"] < 0.15


def test_a_rare_class_leads_the_verdict():
    random = np.random.default_rng(0)
    x = random.normal(size=(150, 2))
    is_denied = x[:, 0] + random.normal(scale=0.4, size=150) > 1.3
    (verdict,) = verdicts(annsim.fit(x, np.where(is_denied, "denied", "granted")))
    found = round(verdict.own.by_class["recall"]["denied"] * is_denied.sum())
    assert f"finds {found} of the {is_denied.sum()} held-out rows" in verdict.sentence


def test_nine_in_ten_intervals_hold_the_true_rmse_even_where_rows_come_in_groups():
    run, held = np.repeat(np.arange(60), 3), 0
    data = build({"x": np.sqrt(run), "y": np.sin(run)}).data
    for seed in range(200):
        errors = np.random.default_rng(seed).normal(size=60)[run]
        (found,) = scored_answers(data, np.arange(180), (np.sin(run) + errors)[:, None])
        low, high = score_intervals(data, found)["rmse"]
        held += low < 1 < high
    assert 165 <= held <= 190


def test_no_model_leads_itself(fitted):
    found = held_out_predictions(fitted, model_in_use(fitted))
    assert not lead(fitted.data, found, found).is_clear


@pytest.mark.parametrize(("unit", "cause"), [(1e200, "too large"), (1e-200, "too small")])
def test_values_that_cannot_be_squared_are_refused_by_name(unit, cause):
    x, y = hill(20)
    with pytest.raises(InputError, match=f"olumn y .*{cause}"):
        annsim.fit(x, y * unit)


def awkward_tables():
    random = np.random.default_rng(0)
    x = random.normal(size=30)
    yield {"x": [1.0], "y": [2.5]}, "y"
    yield {"x": [1, 2, 4.5], "y": [2, 4.1, 9]}, "y"
    yield {"x": x, "y": np.full(30, 2.5)}, "y"
    yield {"x": x * 1e12, "same": np.ones(30), "y": x * 1e-9}, "y"
    yield {"x": x, "y": ["rare", *np.where(x[1:] > 0, "high", "low")]}, "y"
    yield {"x": x, "a": x**2, "b": np.where(x > 0, "high", "low")}, ["a", "b"]


@pytest.mark.parametrize(("frame", "target"), list(awkward_tables()))
def test_awkward_tables_get_a_sound_model_and_an_account(frame, target):
    project = annsim.fit(frame, target)
    assert project.run.stopped_by != "diverged" and account(project)
    assert all(verdict.sentence for verdict in verdicts(project))
    for by_subset in annsim.metrics(project).values():
        scores = by_subset["training"]
        assert (scores.get("r2") or scores.get("accuracy") or 1 - scores["rmse"]) > 0.85


def test_a_constant_target_has_no_r2():
    project = annsim.fit({"x": np.sin(np.arange(30)), "y": np.full(30, 0.1)}, "y")
    assert [scores["r2"] for scores in annsim.metrics(project)["y"].values()] == [None, None]


def test_cancelling_leaves_no_work_behind():
    jobs = []

    class NeverBegins(Executor):
        def submit(self, *_job):
            jobs.append(Future())
            return jobs[-1]

    def cancel(_progress):
        if jobs:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        automatic_fit(build(*hill()), NeverBegins(), on_progress=cancel)
    assert len(jobs) > 1 and all(job.cancelled() for job in jobs)


def test_races_and_sweeps_of_a_fit_are_of_a_plain_network(fitted):
    race = annsim.study(fitted, "race", rules=["traingd", "trainlm"], settings={"epochs": 5})
    sweep = annsim.study(fitted, "sweep", setting="decay", values="0.001, 0.1")
    assert race.finished == 2 and sweep.is_complete
