"""Inputs that add up to one total in the data keep it, in a response and in the best inputs."""

from itertools import product

import numpy as np
import pytest

import annsim
from annsim.analysis.model.mixtures import mixtures_in
from annsim.errors import InputError
from annsim.studies.fitting.fit import build

pytestmark = pytest.mark.filterwarnings("ignore::annsim.CheckWarning")
PARTS, SLOPES = ["a", "b", "c"], np.array([3.0, 1, 2])


def recipes(n_rows=80, seed=0):
    random = np.random.default_rng(seed)
    parts, heat = random.dirichlet([2, 2, 2], n_rows) * 100, random.uniform(20, 90, n_rows)
    return dict(zip(PARTS, parts.T, strict=True)) | {"heat": heat, "y": parts @ SLOPES + heat}


def found_in(data):
    dataset = build(data, "y", rule="newlind").dataset
    names = [column.name for column in dataset.table.inputs]
    return [([names[p] for p in places], total) for places, total in mixtures_in(dataset)]


@pytest.fixture(scope="module")
def plane():
    return annsim.fit(recipes(), "y", rule="newlind")


def best_of(project, **options):
    records = annsim.study(project, "optimise", **options).results.records()
    return np.array([row["best"] for row in records[1:4]])


@pytest.mark.parametrize("digits", [0, 1, 12])
@pytest.mark.parametrize("slip", [1, 10, np.nan])
def test_a_mixture_is_found_despite_rounding_or_one_bad_cell(digits, slip):
    data = {name: values.round(digits) for name, values in recipes().items()}
    data["a"][np.argsort(data["a"])[40]] *= slip
    assert found_in(data) == [(PARTS, 100)]


def test_two_mixtures_are_told_apart():
    share = np.random.default_rng(1).random(80)
    assert found_in({"p": share, "q": 1 - share} | recipes()) == [(["p", "q"], 1), (PARTS, 100)]


def test_inputs_that_are_only_related_are_no_mixture():
    data, random = recipes(), np.random.default_rng(1)
    assert not found_in(data | {"c": data["c"] * random.uniform(0.5, 1.5, 80)})
    assert not found_in(data | {"c": data["a"] + data["b"]})
    rare = np.zeros((2, 80))
    rare[:, 7], rare[:, 9] = (5, 0), (0, 5)
    assert not found_in({"p": rare[0], "q": rare[1], "a": data["a"], "y": data["y"]})
    for n_rows in range(6, 30):
        assert not found_in(dict(zip("abcdy", random.uniform(0, 9, (5, n_rows)), strict=True)))


def test_the_best_recipe_can_be_made(plane):
    best, (a, b, _c, _heat) = best_of(plane), plane.dataset.coding.inputs
    assert best.sum() == pytest.approx(100)
    assert best[:2] == pytest.approx([a.highest, b.lowest], abs=1e-3)


def test_what_the_user_asks_for_comes_before_the_datas_total(plane):
    assert best_of(plane, sum="a+b+c=90").sum() == pytest.approx(90)
    assert best_of(plane, sum="a+b=70")[2] == pytest.approx(30)
    assert best_of(plane, fixed={"a": 20}).sum() == pytest.approx(100)
    assert best_of(plane, fixed=dict.fromkeys(PARTS, 20)).tolist() == [20] * 3


def test_a_part_that_moves_takes_its_share_from_the_others(plane):
    def curve(**fixed):
        results = annsim.study(plane, "response", across="a", fixed={"heat": 50} | fixed).results
        return np.array([(row["value"], row["y_predicted"]) for row in results.records()], float).T

    _a, b, c, _heat = (each.fill for each in plane.dataset.coding.inputs)
    a, y = curve()
    assert y == pytest.approx(3 * a + (100 - a) * (b + 2 * c) / (b + c) + 50)
    a, y = curve(b=60)
    assert y[a <= 40] == pytest.approx((3 * a + 60 + 2 * (40 - a) + 50)[a <= 40])
    assert np.isnan(y[a > 40]).all() and (a > 40).any()
    with pytest.raises(InputError, match="more than their mixture's total"):
        curve(b=120)


def test_a_surface_of_two_parts_is_a_triangle(plane):
    records = annsim.study(plane, "response", across="a", up="b").results.records()
    assert all((row["y_predicted"] is None) == (row["a"] + row["b"] > 100) for row in records)


def test_a_part_cannot_move_if_no_other_may(plane):
    with pytest.raises(InputError, match="No part of the mixture is left"):
        annsim.study(plane, "response", across="a", up="b", fixed={"c": 25})
    curves = annsim.study(plane, "response", fixed={"b": 30, "c": 25}).results.records()
    assert {row["input"] for row in curves} == {"b", "c", "heat"}


def test_the_seven_runs_of_a_simplex_centroid_are_a_mixture():
    blends = np.array([each for each in product((0, 1), repeat=3) if any(each)])
    parts = (100 * blends / blends.sum(axis=1, keepdims=True)).round(1)
    assert found_in(dict(zip(PARTS, parts.T, strict=True)) | {"y": parts @ SLOPES}) == [
        (PARTS, 100)
    ]


def test_mixtures_as_people_keep_them():
    data = recipes()
    narrow = {name: (30 + data[name] / 10).round() for name in PARTS}
    assert found_in(data | narrow) == [(PARTS, 100)]
    assert found_in(data | {"binder": data["a"] + data["b"]}) == [(PARTS, 100)]
    is_absent = data["c"] < 25
    blanks = {"a": data["a"] + data["c"] * is_absent, "c": np.where(is_absent, np.nan, data["c"])}
    assert found_in(data | blanks) == [(PARTS, 100)]


@pytest.mark.parametrize("n_plain", [0, 3])
def test_indicators_add_up_only_if_no_row_has_none(n_plain):
    indicators = np.eye(3)[np.arange(90) % 3] * (np.arange(90) >= n_plain)[:, None]
    data = dict(zip(PARTS, indicators.T, strict=True)) | {"y": np.sin(np.arange(90))}
    assert found_in(data) == ([] if n_plain else [(PARTS, 1)])


def test_a_subtotal_and_a_column_in_another_unit_follow_their_parts():
    data = {name: values.round(1) for name, values in recipes().items()}
    extra = {"binder": (data["a"] + data["b"]).round(1), "a/3": (data["a"] / 3).round(2)}
    project = annsim.fit({**data, **extra}, "y", rule="ridge")
    records = annsim.study(project, "optimise", bounds={"binder": (None, 60)}).results.records()
    a, b, c, _heat, binder, third = (row["best"] for row in records[1:])
    assert (a + b + c, binder, third) == pytest.approx((100, a + b, a / 3), rel=1e-3)
    assert binder == pytest.approx(60, abs=0.1)
    with pytest.raises(InputError, match="binder is worked out from a, b"):
        annsim.study(project, "response", across="binder")


def test_inputs_that_are_only_alike_stay_free():
    data, random = recipes(), np.random.default_rng(2)
    alike = {"near": data["a"] + random.normal(0, 0.3, 80), "gap": data["a"] - data["b"]}
    assert not build(data | alike, "y", rule="newlind").dataset.table.restatements
