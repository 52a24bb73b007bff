"""Class weights and thresholds move the decision, and leave the probabilities alone."""

import numpy as np
import pytest

import annsim
from annsim.analysis.scores.metrics import compare
from annsim.analysis.verdict import account, verdicts
from annsim.project.edits.class_weights import threshold_of
from annsim.studies.fitting.choosing import with_model_chosen
from annsim.studies.run import is_stale

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def loans(n_rows=400, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=n_rows)
    is_denied = random.random(n_rows) < 1 / (1 + np.exp(2 - 2 * x))
    return {"x": x, "y": np.where(is_denied, "deny", "grant")}


@pytest.fixture(scope="module")
def fitted():
    return annsim.fit(loans(), "y")


def test_the_probabilities_are_those_that_made_the_data(fitted):
    found = fitted.predict_columns({"x": [-1, 0, 1]})
    assert found["y_p_deny"] == pytest.approx(1 / (1 + np.exp([4, 2, 0])), abs=0.1)
    assert found["y_p_deny"] + found["y_p_grant"] == pytest.approx(1)


def test_a_threshold_decides_alike_in_predictions_scores_and_held_out_rows(fitted, tmp_path):
    fitted.with_threshold(0.2).save(tmp_path / "wary.annsim")
    wary, new = annsim.load(tmp_path / "wary.annsim"), loans(seed=1)
    found = wary.predict_columns(new)
    assert np.array_equal(found["y_p_deny"], fitted.predict_columns(new)["y_p_deny"])
    assert np.array_equal(found["y_predicted"] == "deny", found["y_p_deny"] > 0.2)
    deny = wary.data.coding.targets[0].classes.index("deny")
    for scored in (compare(wary, wary.kept_weights)[0], verdicts(wary)[0].own.found):
        assert np.array_equal(scored.predicted == deny, scored.probabilities[:, deny] > 0.2)
    assert "y is taken to be deny where its probability is above 0.2." in account(wary)
    assert threshold_of(with_model_chosen(wary, "small"), "y", "grant") == pytest.approx(0.8)


def test_weights_are_a_threshold_and_balanced_ones_put_it_at_the_share_of_the_class(fitted):
    assert threshold_of(fitted.with_class_weights({"DENY": 4}), "y", "deny") == pytest.approx(0.2)
    balanced = annsim.fit(loans(), "y", class_weight="balanced")
    assert threshold_of(balanced, "y", "deny") == pytest.approx(np.mean(loans()["y"] == "deny"))
    assert np.array_equal(balanced.weights, fitted.weights)
    assert balanced.with_class_weights(None).class_weights == {}


def test_among_several_classes_the_greatest_weighted_probability_wins():
    x = np.random.default_rng(0).normal(size=200)
    data = {"x": x, "y": np.array(list("abc"))[np.digitize(x + np.sin(99 * x), [-0.5, 0.5])]}
    project = annsim.fit(data, "y", hidden=2, epochs=30, class_weight={"b": 3, "c": 0.5})
    found = project.predict_columns(data)
    weighted = np.array([found["y_p_a"], 3 * found["y_p_b"], 0.5 * found["y_p_c"]])
    assert found["y_predicted"].tolist() == ["abc"[k] for k in weighted.argmax(axis=0)]
    with pytest.raises(annsim.InputError, match="needs two classes"):
        project.with_threshold(0.3)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"class_weight": {"maybe": 2}}, "no class “maybe”"),
        ({"class_weight": {"deny": 0}}, "above 0"),
        ({"class_weight": "even"}, "balanced"),
        ({"threshold": 30}, "between 0 and 1"),
        ({"threshold": 0.3, "class_weight": "balanced"}, "give it alone"),
        ({"threshold": 0.3, "rule": "learnp"}, "no probabilities"),
        ({"threshold": 0.3, "target": "x"}, "target that has classes"),
    ],
)
def test_weights_that_cannot_work_are_refused(choices, cause):
    with pytest.raises(annsim.InputError, match=cause):
        annsim.fit(loans(), **({"target": "y"} | choices))


def test_studies_decide_as_the_model_does_and_are_outdated_by_another_threshold(fitted, tmp_path):
    wary = fitted.with_threshold(0.1)
    accuracy = annsim.metrics(wary)["y"]["test"]["accuracy"]
    assert accuracy < annsim.metrics(fitted)["y"]["test"]["accuracy"] - 0.05
    crossval, compared = annsim.study(wary, "crossval"), annsim.study(wary, "compare")
    assert crossval.results.pooled["y"]["accuracy"] == pytest.approx(accuracy)
    assert compared.results.records()[0]["accuracy"] == pytest.approx(accuracy)
    assert "above 0.1" in crossval.results.method
    annsim.with_study(annsim.with_study(wary, crossval), compared).save(tmp_path / "p.annsim")
    opened = annsim.load(tmp_path / "p.annsim")
    assert [is_stale(opened, each) for each in opened.studies] == [False, False]
    assert all(is_stale(opened.with_threshold(0.4), each) for each in opened.studies)


def test_a_response_gives_the_probabilities_of_predict_also_beside_a_quantity():
    data = loans(150)
    project = annsim.fit(data | {"z": data["x"] ** 2}, ["y", "z"], hidden=2, epochs=30)
    curve = annsim.study(project, "response").results.records()
    predicted = project.predict_columns({"x": [each["value"] for each in curve]})
    assert [each["y = deny_predicted"] for each in curve] == pytest.approx(predicted["y_p_deny"])
