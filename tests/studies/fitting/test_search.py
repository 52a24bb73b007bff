from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

import annsim
from annsim.analysis.auto_fit_summary import auto_fit_sentences, has_long_tail, may_extrapolate
from annsim.data import folds
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.network.model import Link
from annsim.project.edits import setup, wiring
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.auto_fit import Candidate
from annsim.project.values.study_specs import Compare
from annsim.studies.fitting import candidates, search
from annsim.studies.fitting.fit import build
from annsim.studies.run import plan_of

pytestmark = pytest.mark.filterwarnings("ignore:.*outside the training range")


@pytest.fixture(scope="module", autouse=True)
def small_budget():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(candidates.ProblemSize, "budget", 1.5e9)
        patch.setattr(search, "FEWEST_SCORED_ROWS", 30)
        yield


def hill(n_rows=100, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, (n_rows, 2))
    return x, 50 + 10 * np.sin(2 * x[:, 0]) * x[:, 1] + random.normal(0, 0.3, n_rows)


@pytest.fixture(scope="module")
def fitted(small_budget):
    return annsim.fit(*hill())


def test_a_curved_relation_gets_a_network_that_nears_the_noise(fitted):
    x, y = hill(500, seed=1)
    assert np.sqrt(np.mean((fitted.predict(x) - y) ** 2)) < 1.5
    assert fitted.stage.rule.name == "committee"
    assert [fitted.data.rows(subset).size for subset in Subset] == [85, 0, 15]
    assert "15 test rows had no part" in auto_fit_sentences(fitted)[-1]


def test_a_straight_relation_gets_its_exact_line():
    x = np.random.default_rng(0).normal(size=(40, 2))
    project = annsim.fit(x, 3 * x[:, 0] - x[:, 1] + 2)
    assert project.network.sizes == "2-1"
    assert project.predict([[10, 1]]) == pytest.approx([31], abs=1e-9)


def test_the_trend_of_a_long_tail_is_carried_past_the_last_row(fitted):
    random = np.random.default_rng(0)
    x = np.column_stack([random.lognormal(0, 1.5, 150), random.uniform(-2, 2, 150)])
    project = annsim.fit(x, 3 * x[:, 0] + 2 * abs(x[:, 1]) + random.normal(0, 0.3, 150))
    assert has_long_tail(project.data) and not has_long_tail(fitted.data)
    assert ("Input", "Output") in [link.ends for link in project.network.links]
    assert project.predict([[200, 0]]) == pytest.approx([600], rel=0.1)
    assert any("long tail" in sentence for sentence in auto_fit_sentences(project))


@pytest.mark.parametrize(("unit", "cause"), [(1e200, "too large"), (1e-200, "too small")])
def test_values_that_cannot_be_squared_are_refused_by_name(unit, cause):
    x, y = hill(20)
    with pytest.raises(InputError, match=f"olumn y .*{cause}"):
        annsim.fit(x, y * unit)


def test_training_on_does_not_overfit(fitted):
    x, y = hill(500, seed=1)
    longer = fitted.train(epochs=5 * fitted.epoch)
    before, after = (np.std(each.predict(x) - y) for each in (fitted, longer))
    assert after < 1.1 * before


def test_reset_and_train_give_the_same_model_even_after_saving(fitted, tmp_path):
    fitted.save(tmp_path / "hill.annsim")
    again = setup.reset(annsim.load(tmp_path / "hill.annsim")).train()
    assert np.array_equal(again.weights, fitted.weights)
    assert auto_fit_sentences(again) == auto_fit_sentences(fitted) != []


def test_the_account_is_withdrawn_once_the_user_changes_the_model(fitted):
    assert auto_fit_sentences(wiring.change_layer(fitted, "Hidden 1", size=33)) == []
    assert auto_fit_sentences(setup.with_rule(fitted, "trainlm")) == []


def test_the_account_is_withdrawn_once_the_user_changes_the_wiring(fitted):
    links = (*fitted.network.links, Link(source="Input", target="Output"))
    assert auto_fit_sentences(wiring.with_network(fitted, fitted.network.but(links=links))) == []
    assert auto_fit_sentences(wiring.change_layer(fitted, "Hidden 1", off=(0,))) == []


def test_the_account_gives_the_decay_that_the_penalty_comes_to():
    random = np.random.default_rng(0)
    project = annsim.fit(random.normal(size=(20, 3)), random.normal(size=20))
    assert f"decay = {project.choice.winner.candidate.penalty / 20:g}." in " ".join(
        auto_fit_sentences(project)
    )


def test_cross_validation_repeats_the_choice_without_the_rows_that_score_it():
    x, y = hill(24)
    project = annsim.fit(x, y)
    study = annsim.study(project, "crossval", folds=2)
    held_out = folds.held_out_rows(project.data, 2, seed=1)[0]
    model = annsim.fit(np.delete(x, held_out, axis=0), np.delete(y, held_out))
    by_hand = np.sqrt(np.mean((model.predict(x[held_out]) - y[held_out]) ** 2))
    assert study.results.records()[1]["rmse"] == pytest.approx(by_hand)
    assert model.choice.winner.candidate != project.choice.winner.candidate
    assert "afresh each time" in study.results.method
    runs = plan_of(project, Compare(methods=("own", "bp"))).runs
    assert [run.variant.is_chosen_again for run in runs[:2]] == [True, False]


def test_a_template_brings_the_validation_rows_back_and_keeps_the_test_rows(fitted):
    data = TEMPLATES["bp"].apply(fitted).data
    assert data.rows(Subset.validation).size == 15
    assert np.array_equal(data.rows(Subset.test), fitted.data.rows(Subset.test))


def test_neither_the_test_rows_nor_the_executor_change_anything(fitted):
    x, y = hill()
    test = fitted.data.rows(Subset.test)
    x[test], y[test] = x[test] * 40, -y[test]
    with ThreadPoolExecutor(1) as one_thread:
        other = annsim.fit(x, y, executor=one_thread)
    assert other.choice.trials == fitted.choice.trials
    assert np.array_equal(other.weights, fitted.weights)


def test_what_the_user_names_is_obeyed():
    named = annsim.fit(*hill(), hidden=3, rule="trainlm", epochs=2)
    assert (named.network.sizes, named.choice) == ("2-3-1", None)
    split = annsim.fit(*hill(), split="60/20/20")
    assert [split.data.rows(subset).size for subset in Subset] == [60, 20, 20]


@pytest.mark.parametrize(("gate", "is_linear"), [(np.logical_xor, False), (np.logical_and, True)])
def test_a_truth_table_is_learned_whole(gate, is_linear):
    x = np.array(list(product([0, 1], repeat=2)))
    project = annsim.fit(x, gate(*x.T).astype(int))
    assert project.predict(x).tolist() == gate(*x.T).tolist()
    assert (project.network.sizes == "2-1") == is_linear


def test_noise_is_called_noise():
    random = np.random.default_rng(0)
    project = annsim.fit(random.normal(size=(100, 3)), random.normal(size=100))
    assert any("little link" in sentence for sentence in auto_fit_sentences(project))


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
def test_awkward_tables_get_a_sound_model(frame, target):
    project = annsim.fit(frame, target)
    assert project.run.stopped_by != "diverged"
    for by_subset in annsim.metrics(project).values():
        scores = by_subset["training"]
        assert (scores.get("r2") or scores.get("accuracy") or 1 - scores["rmse"]) > 0.85


def winner_among(losses):
    """The hidden size that wins, given each size's loss on every row."""
    state = search.CandidateSearch(search.prepared(build(*hill()).data), seed=1)
    for hidden, each in losses.items():
        errors = np.tile(np.sqrt(each), 2 if hidden else 1)[:, None]
        state._record(Candidate(rule="lbfgs", hidden=hidden, penalty=1), errors)
    return state.scores[state._winner()].candidate.hidden


def test_a_long_tail_holds_tansig_back_only_where_an_input_is_unbounded():
    random = np.random.default_rng(0)
    planned, observed = random.uniform(-2, 2, (200, 2)), random.normal(size=(200, 2))
    planned, observed = (build(x, np.exp(x.sum(axis=1))).data for x in (planned, observed))
    assert has_long_tail(planned) and not may_extrapolate(planned) and may_extrapolate(observed)


def test_a_network_must_earn_its_tuning_and_its_size():
    few, many = np.ones(30), np.ones(3000)
    assert winner_among({0: few, 32: 0.9 * few}) == 0
    assert winner_among({0: many, 32: 0.9 * many}) == 32
    assert winner_among({32: many, 128: 0.98 * many}) == 32
    assert winner_among({32: many, 128: 0.9 * many}) == 128


def test_two_networks_foretell_the_error_of_a_committee():
    random = np.random.default_rng(0)
    errors = random.normal(size=(20_000, 1)) + 2 * random.normal(size=(10, 20_000, 1))
    foretold = search.committee_losses(errors[0], errors[1], 10).mean()
    assert foretold == pytest.approx(np.mean(errors.mean(axis=0) ** 2), rel=0.06)


@pytest.mark.parametrize("lags", [None, 2])
def test_a_long_table_is_thinned_to_rows_that_are_not_test_rows(lags):
    rows = np.arange(200.0)
    data = build({"x": np.sin(rows), "y": rows + 0.5}, "y", lags=lags).data
    thin = folds.thinned(data, 50, seed=1)
    kept = thin.table.column("y").values[thin.usable]
    assert kept.size == 50
    assert set(kept) <= set(rows[folds.open_rows(data)] + 0.5)


def test_cancelling_leaves_no_work_behind():
    def cancel(_progress):
        raise InterruptedError

    with ThreadPoolExecutor(1) as pool:
        jobs, submit = [], pool.submit
        pool.submit = lambda *job: jobs.append(submit(*job)) or jobs[-1]
        with pytest.raises(InterruptedError):
            search.choose(build(*hill()), pool, on_progress=cancel)
    assert jobs[-1].cancelled()
