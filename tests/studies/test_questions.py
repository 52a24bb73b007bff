"""Importance, response and the best inputs, on models whose answers are known."""

import numpy as np
import pandas
import pytest

import annsim
from annsim.analysis.model.importance import garson
from annsim.errors import InputError
from annsim.project.edits import setup
from tests.support import dataset, project_for

EFFECTS = {"soft": 0.0, "firm": 4.0, "hard": 1.0}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    table = {"a": random.uniform(10, 20, 1000), "b": random.uniform(0, 4, 1000)}
    table |= {"idle": random.normal(size=1000), "grade": random.choice(list(EFFECTS), 1000)}
    return pandas.DataFrame(table)


@pytest.fixture(scope="module")
def plane(frame):
    y = 3 * frame.a - 2 * frame.b + frame.grade.map(EFFECTS)
    return annsim.fit(frame.assign(y=y), "y", hidden=0, rule="trainlm", split="50/40/10")


@pytest.fixture(scope="module")
def hill(frame):
    y = frame.grade.map(EFFECTS) - (frame.a - 13) ** 2 / 10 - (frame.b - 3) ** 2
    data = frame.assign(y=y)
    return annsim.fit(data, "y", ignore="idle", hidden=8, rule="trainlm", epochs=150)


def test_the_importance_of_a_plane_follows_from_its_slopes(plane, frame):
    found = {r["input"]: r for r in annsim.study(plane, "importance").results.records()}
    assert list(found) == ["a", "b", "grade", "idle"]
    # Shuffling x moves the output by slope · (x − x′), whose RMS is √2 · slope · σ.
    assert found["a"]["permutation"] == pytest.approx(2**0.5 * 3 * frame.a.std(), rel=0.08)
    assert found["idle"]["permutation"] == pytest.approx(0, abs=1e-4)
    assert found["a"]["miv"] == pytest.approx(0.2 * 3 * 15, rel=0.02)
    assert found["b"]["miv"] == pytest.approx(0.2 * -2 * 2, rel=0.08)
    assert found["grade"]["miv"] is None
    assert sum(record["garson"] for record in found.values()) == pytest.approx(1)


def test_garsons_shares_match_a_hand_calculation():
    project = project_for(dataset([[0, 0], [1, 2]], [[0], [1]]), [2])
    project = setup.with_weights(project, np.array([1, -3, 2, 2, 9, 9, -3, 1, 9.0]))
    first = 3 / 4 * 1 / 4 + 1 / 4 * 2 / 4
    assert garson(project)[0] == pytest.approx([first, 1 - first])


def test_responses_are_what_predict_gives_for_the_same_rows(hill):
    curve = annsim.study(hill, "response", across="A", fixed={"b": 1, "grade": "Hard"})
    table = pandas.DataFrame(curve.results.records())
    rows = pandas.DataFrame({"a": table.value, "b": 1.0, "grade": "hard"})
    assert table.y_predicted.to_numpy() == pytest.approx(hill.predict(rows))
    (chart,) = annsim.study(
        hill, "response", across="a", up="b", fixed={"grade": "soft"}
    ).results.charts
    corner = pandas.DataFrame(
        {"a": chart.series[0].x[5:6], "b": chart.series[0].y[30], "grade": "soft"}
    )
    assert chart.heights[30, 5] == pytest.approx(hill.predict(corner)[0])


def test_a_response_says_when_it_leaves_the_range_of_the_data(plane):
    assert annsim.study(plane, "response", across="b").results.findings == ()
    held, caution = annsim.study(plane, "response", across="b", fixed={"a": 40}).results.findings
    assert held.startswith("a is outside the training range")
    assert "extrapolating" in caution


def best_of(project, **options):
    return {
        r["name"]: r["best"] for r in annsim.study(project, "optimise", **options).results.records()
    }


def test_the_search_finds_the_top_of_a_hill_and_keeps_to_its_bounds(hill):
    top = best_of(hill)
    assert top["grade"] == "firm"
    assert [top["a"], top["b"], top["predicted y"]] == pytest.approx([13, 3, 4], abs=0.05)
    held = best_of(hill, bounds={"a": (15, 18)}, fixed={"grade": "soft"})
    assert (held["a"], held["grade"]) == (15, "soft")
    assert best_of(hill, aim="value", value=-2)["predicted y"] == pytest.approx(-2, abs=1e-4)


def test_the_lowest_of_a_plane_is_in_a_corner_and_said_to_be_beyond_the_data(plane):
    study = annsim.study(plane, "optimise", aim="min", bounds={"a": (0, 20), "b": (0, 3)})
    assert study.results.rows[0][1] == pytest.approx(-6, abs=1e-3)
    assert "extrapolating" in study.results.findings[1]
    assert study.results.findings[2] == "Outside the training range: a."


def test_a_class_can_be_sought_and_explained(frame):
    data = frame[["a", "b"]].assign(kind=np.where(frame.a > 15, "high", "low"))
    model = annsim.fit(data, "kind", hidden=0, rule="adam", epochs=50)
    assert (
        best_of(model, target="kind=low")["a"] < 11 < 19 < best_of(model, target="kind=high")["a"]
    )
    first, second = annsim.study(model, "importance", networks=1).results.records()
    assert first["permutation_low"] > 0.5 and abs(second["permutation"]) < 0.01  # in log loss
    assert first["miv"] is None


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("response", {"across": "c"}, "no c; choose from a, b, grade"),
        ("response", {"across": "a", "up": "grade"}, "two different inputs"),
        ("response", {"fixed": {"a": "much"}}, "a must be a number"),
        ("optimise", {"bounds": {"a": (5, 1)}}, "lowest a is above"),
        ("optimise", {"bounds": {"grade": (0, 1)}}, "is a category"),
        ("optimise", {"fixed": {"grade": "mushy"}}, "no mushy"),
    ],
)
def test_a_question_that_has_no_answer_says_why(hill, kind, options, cause):
    with pytest.raises(InputError, match=cause):
        annsim.study(hill, kind, **options)


def test_an_untrained_network_is_not_questioned(hill):
    with pytest.raises(InputError, match="train it first"):
        annsim.study(setup.reset(hill), "optimise")


def test_an_input_that_acts_only_through_the_memory_is_found_important():
    u, idle = np.random.default_rng(0).uniform(1, 3, (2, 400))
    frame = {"u": u, "idle": idle, "y": 2 * np.roll(u, 1)}
    lags = {"u": [0], "idle": [0], "y": []}
    model = annsim.fit(frame, "y", template="elman", hidden=3, lags=lags, epochs=60)
    first, second = annsim.study(model, "importance", networks=1).results.records()
    assert first["permutation"] == pytest.approx(2**0.5 * 2 * u.std(), rel=0.15)
    assert first["miv"] == pytest.approx(0.2 * 2 * 2, rel=0.1)
    assert second["input"] == "idle" and abs(second["permutation"]) < 0.05
    with pytest.raises(InputError, match="delayed link"):
        annsim.study(model, "response")


def test_one_output_is_kept_within_bounds_while_another_is_sought(frame):
    data = frame[["a", "b"]].assign(gain=2 * frame.a + frame.b, cost=frame.a + frame.b)
    model = annsim.fit(data, ["gain", "cost"], hidden=0, rule="newlind")
    study = annsim.study(model, "optimise", bounds={"cost": (None, 15), "b": (1, None)})
    gain, cost, a, b = study.results.records()
    assert [each["best"] for each in (gain, cost, a, b)] == pytest.approx([29, 15, 14, 1], abs=0.02)
    assert cost["best"] <= cost["highest"] == 15
    assert cost["nearest"] == pytest.approx(a["nearest"] + b["nearest"])
    beyond = annsim.study(model, "optimise", bounds={"cost": (None, 5)})
    assert "No inputs were found" in beyond.results.findings[0]


def test_the_nearest_row_is_near_in_the_inputs_that_matter():
    inputs = np.random.default_rng(0).uniform(-1, 1, (200, 8))
    frame = pandas.DataFrame(inputs, columns=list("abcdefgh")).assign(y=inputs[:, 0])
    line = annsim.fit(frame, "y", hidden=0, rule="trainlm")
    predicted = annsim.study(line, "optimise").results.records()[0]
    assert predicted["nearest"] == pytest.approx(predicted["best"], abs=1e-3)
