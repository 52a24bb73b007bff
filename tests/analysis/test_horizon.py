"""A sequence's headline, its verdict, and the diagnosis of a poor free run."""

from functools import cache

import numpy as np
import pytest

import annsim
from annsim.analysis.diagnosis.checks import diagnose
from annsim.analysis.scores.horizon import run_scores
from annsim.analysis.sequence_verdict import free_run_sentence
from annsim.analysis.verdict import account, verdicts
from annsim.data.sequences.back_tests import back_test
from annsim.data.split import Subset
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.values.model_table import LINEAR, OWN

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
N = 160
STEPS = np.arange(N)
WAVE = np.tile([0, 9, -4, 2, 14, -8, 0, 3, -11, 6, 1, -12], 14)[:N]
SALES = 80 + STEPS / 10 + WAVE + np.random.default_rng(0).normal(0, 1, N)
DATA = {"month": np.datetime_as_string(np.datetime64("2010-01") + STEPS).tolist(), "sales": SALES}


@cache
def automatic():
    return annsim.fit(DATA)


def headline(project):
    return annsim.horizon_metrics(project)["sales"]


@pytest.mark.parametrize(("rival", "period"), [("last_value", 1), ("last_season", 12)])
@pytest.mark.parametrize("choices", [{}, {"lags": 2, "hidden": 2, "epochs": 3}])
def test_the_rivals_are_those_of_a_hand_calculation(rival, period, choices):
    project = annsim.fit(DATA, **choices) if choices else automatic()
    table = project.model_table
    starts = project.data.rows(Subset.test) if choices else table.rows[table.steps_ahead == 1]
    errors = [
        [SALES[k + h] - SALES[k - period + h % period] for k in starts if k + h < N]
        for h in range(12)
    ]
    found = headline(project)
    assert found["steps"] == 12 and found["rmse_by_step"]["step"] == list(range(1, 13))
    assert found["rmse_by_step"][rival] == pytest.approx(
        [np.mean(np.square(e)) ** 0.5 for e in errors]
    )
    assert found["rmse"][rival] == pytest.approx(np.mean(np.concatenate(errors) ** 2) ** 0.5)


def test_the_verdict_says_that_a_linear_link_won_and_the_model_has_learned_every_row():
    project = automatic()
    (verdict,) = verdicts(project)
    assert verdict.sentence.startswith("Up to 12 steps ahead, a linear link alone misses sales by")
    assert "less than repeating the last season" in verdict.sentence
    assert "no hidden neurons" in account(project)[0]
    assert (project.data.subsets == Subset.training).all()
    own = headline(project)["rmse"]["model"]
    assert annsim.metrics(project)["sales"]["test"]["free_run_rmse"] == own
    assert "the model misses" in verdicts(project.with_model("best"))[0].sentence


@pytest.mark.parametrize(
    "choices",
    [{"lags": 2, "hidden": 4}, {"template": "elman", "hidden": 2}, {"template": "drnn"}],
    ids=["lagged", "elman", "drnn"],
)
def test_a_network_that_loses_to_the_last_season_gets_a_fix_that_works(choices):
    project = annsim.fit(DATA, **choices)
    finding, before = diagnose(project), headline(project)["rmse"]
    assert finding.name == "poor_free_run" and "repeating the last season" in finding.sentence
    fixed = finding.fix.edit(project).train()
    assert headline(fixed)["rmse"]["model"] < 1.2 * before["last_season"] < before["model"]
    assert (after := diagnose(fixed)) is None or after.name not in ("poor_free_run", "plateau")


def test_a_table_has_no_horizon():
    table = {"x": np.sin(STEPS**2), "y": np.sin(STEPS**2) ** 2}
    assert annsim.horizon_metrics(annsim.fit(table, hidden=1, epochs=1)) == {}


def test_a_season_is_a_rival_even_without_dates():
    project = annsim.fit({"sales": SALES}, lags=2, hidden=2, epochs=3, horizon=12)
    dated = annsim.fit(DATA, lags=2, hidden=2, epochs=3)
    assert headline(project)["rmse"]["last_season"] == headline(dated)["rmse"]["last_season"]


def test_the_headline_says_that_the_forecasts_were_given_the_inputs():
    north = np.random.default_rng(1).normal(50, 5, N)
    rows = {"month": DATA["month"], "north": north, "sales": SALES + north}
    assert "given the inputs" in verdicts(annsim.fit(rows, "sales", lags="auto"))[0].sentence
    assert "given the inputs" not in verdicts(automatic())[0].sentence


def test_new_rows_are_scored_beside_the_fit_s_own_linear_link():
    def scored(project):
        record = SequenceRecord.of(project.dataset)
        test = back_test(project.dataset, STEPS[-12:])
        return run_scores(project, record, test, 12)[0]

    linear, network = scored(automatic()), scored(automatic().with_model("best"))
    assert linear.rmse[LINEAR] == linear.rmse[OWN] == pytest.approx(network.rmse[LINEAR])
    sentence = free_run_sentence(automatic().dataset, linear)
    assert "a linear link alone" in sentence and "a linear model" not in sentence


@pytest.mark.parametrize("seed", range(3))
def test_the_verdict_on_noise_is_that_nothing_was_found(seed):
    random = np.random.default_rng(seed)
    noise, u = random.normal(size=300), random.uniform(size=30).repeat(10)

    def verdict(season=None, **columns):
        return verdicts(annsim.fit(columns, "y", lags="auto", season=season))[0].sentence

    assert "no pattern was found" in verdict(y=50 + noise)
    assert "no pattern was found" in verdict(u=u, y=noise)
    assert "no pattern" not in verdict(12, y=50 + noise + np.sin(np.arange(300) * np.pi / 6))
    assert "no pattern" not in verdict(y=noise.cumsum())
