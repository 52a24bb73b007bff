"""Studies of a sequence are judged on free runs, and never see the future."""

import numpy as np
import pytest

import annsim
from annsim.analysis.scores.horizon import run_scores
from annsim.data.sequences.back_tests import back_test
from annsim.data.split import Subset
from annsim.project.prediction.free_run import SequenceRecord
from annsim.studies.race import entrants

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
N = 150
STEPS = np.arange(N)
SALES = 50 + STEPS / 5 + 9 * np.sin(STEPS * np.pi / 6) + np.random.default_rng(0).normal(0, 1, N)
MODELS = {
    "lagged": {"lags": 3, "hidden": 3},
    "shaped": {"lags": 3, "hidden": 3, "season": 12, "differences": True},
    "elman": {"lags": 1, "template": "elman", "hidden": 3},
}


def fitted(sales, model="lagged", **choices):
    return annsim.fit({"sales": sales}, horizon=6, epochs=8, **MODELS[model], **choices)


@pytest.mark.parametrize("model", MODELS)
def test_no_later_value_changes_a_forecast_of_a_back_test(model):
    sales, cut = np.where(np.isin(STEPS, [30, 108, 109]), np.nan, SALES), 111
    projects = (
        fitted(each, model, cross_validate=True) for each in (sales, sales + 40 * (cut <= STEPS))
    )
    one, other = (project.model_table for project in projects)
    is_made_before = one.rows - one.steps_ahead < cut
    assert (one.rows[is_made_before] >= cut).any()
    for ours, theirs in zip(one.models, other.models, strict=True):
        np.testing.assert_array_equal(ours.answers[is_made_before], theirs.answers[is_made_before])
        assert (ours.answers[~is_made_before] != theirs.answers[~is_made_before]).any()


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("crossval", {}),
        ("sweep", {"setting": "hidden", "values": "2,4"}),
        ("sweep", {"setting": "hidden", "values": "2,4", "judge": "validation", "repeats": 1}),
        ("compare", {"methods": ["own", "linear", "rbf"]}),
    ],
)
def test_a_study_scores_forecasts_and_ignores_the_test_rows(kind, options):
    one, other = (
        annsim.study(fitted(sales, split="60/20/20"), kind, **options).results
        for sales in (SALES, SALES + 40 * (STEPS >= 125))
    )
    at = [heading.key for heading in one.headings].index("rmse")
    assert [row[at] for row in one.rows] == [row[at] for row in other.rows]
    assert "forecasts of up to 6 steps" in one.method


def test_cross_validation_gives_the_headline():
    project = fitted(SALES, cross_validate=True)
    pooled = annsim.study(project, "crossval").results.pooled["sales"]["rmse"]
    headline = annsim.horizon_metrics(project)["sales"]
    assert pooled == pytest.approx(headline["rmse"]["model"])
    assert pooled > 1.2 * headline["rmse_by_step"]["model"][0]


def test_a_race_runs_each_entrant_free_on_the_validation_rows():
    project, rules = fitted(SALES), ["traingd", "trainlm"]
    results = annsim.study(project, "race", rules=rules).results
    assert results.headings[-1].key == "free_run_rmse"
    data, errors = project.dataset, []
    test = back_test(data, data.rows(Subset.validation))
    for entrant in entrants(project, rules):
        (scores,) = run_scores(entrant.train(), SequenceRecord.of(data), test, 6)
        errors.append(scores.rmse["own"])
    assert [row[-1] for row in results.rows] == pytest.approx(errors)
    assert results.rows[np.argmin(errors)][0] in results.findings[0]
