"""Best inputs with whole numbers and sums, against linear programming."""

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import annsim

pytestmark = pytest.mark.filterwarnings("ignore::annsim.CheckWarning")
NAMES, SLOPES = ["a", "Na+", "eggs", "coats"], np.array([1.0, 3, 2.4, -1])


@pytest.fixture(scope="module")
def plane():
    random = np.random.default_rng(0)
    x = np.column_stack([random.uniform(0, 50, (200, 2)), random.integers(0, 41, (200, 2))])
    data = dict(zip(NAMES, x.T, strict=True)) | {"y": x @ SLOPES + random.normal(0, 0.1, 200)}
    return annsim.fit(data, "y", rule="newlind")


def best_of(project, **options):
    records = annsim.study(project, "optimise", **options).results.records()
    return np.array([row["best"] for row in records[1:]])


def test_whole_numbers_stay_whole_unless_the_bounds_ask_for_a_fraction(plane):
    best = best_of(plane, aim="value", value=100.37, bounds={"eggs": (3.5, 9.5)})
    assert best @ SLOPES == pytest.approx(100.37, abs=0.1)
    assert best[2] in range(4, 10) and best[3] in range(41)
    assert best_of(plane, bounds={"eggs": (4.2, 4.8)})[2] == pytest.approx(4.8)


@pytest.mark.parametrize("aim", ["max", "min"])
@pytest.mark.parametrize(
    ("text", "parts", "total"),
    [
        ("a + Na+ + eggs=70.5", [1, 1, 1, 0], 70.5),
        ("eggs+coats = 55", [0, 0, 1, 1], 55),
        ("Na++a+eggs+coats=100", [1, 1, 1, 1], 100),
    ],
)
def test_the_best_mixture_is_that_of_a_mixed_integer_program(plane, aim, text, parts, total):
    best = best_of(plane, aim=aim, sum=text, bounds=dict.fromkeys(NAMES, (5, 37)))
    costs, constraint = SLOPES if aim == "min" else -SLOPES, LinearConstraint(parts, total, total)
    wanted = milp(costs, constraints=constraint, integrality=[0, 0, 1, 1], bounds=(5, 37)).x
    assert best == pytest.approx(wanted, abs=1e-3)
    assert best @ parts == pytest.approx(total, abs=1e-9) and not (best[2:] % 1).any()


def test_several_sums_hold_beside_a_fixed_part(plane):
    best = best_of(plane, sum=["a+eggs=20", "Na+ + coats=30"], fixed={"eggs": 2.5})
    assert best[[0, 2]].tolist() == [17.5, 2.5] and best[1] + best[3] == pytest.approx(30)


def test_the_answer_has_the_interval_that_predict_gives(plane):
    results = annsim.study(plane, "optimise", aim="value", value=90).results
    answer, *inputs = results.records()
    found = plane.predict_columns({row["name"]: [row["best"]] for row in inputs})
    assert [answer["low"], answer["high"]] == pytest.approx([found["y_low"][0], found["y_high"][0]])
    assert "90% interval" in results.findings[0]
    assert (len(results.findings) > 1) == found["beyond_data"][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a+eggs", "Write a sum"),
        ("a+salt=10", "no salt"),
        ("a+eggs=500", "add up to between"),
        ("eggs+coats=10.5", "whole numbers"),
        ("a+eggs=20; a+coats=20", "only one sum"),
    ],
)
def test_a_sum_that_cannot_hold_is_refused(plane, text, cause):
    with pytest.raises(annsim.InputError, match=cause):
        annsim.study(plane, "optimise", sum=text)


def test_every_curve_through_the_best_point_shows_its_interval(plane):
    results = annsim.study(plane, "optimise").results
    predicted = results.records()[0]
    marks = {(*chart.series[1].below, *chart.series[1].above) for chart in results.charts}
    assert marks == {(predicted["low"], predicted["high"])}
