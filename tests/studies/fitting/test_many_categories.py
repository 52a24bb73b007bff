"""The automatic fit of a table with a column, or a target, of very many categories."""

import numpy as np
import pytest

import annsim
from annsim.network.layout import Layout

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_each_of_many_categories_keeps_its_level_beside_a_curve():
    random = np.random.default_rng(0)
    levels = random.normal(size=310)

    def rows(kinds):
        x = random.uniform(-2, 2, kinds.size)
        return {"part": [f"p{kind:03}" for kind in kinds], "x": x, "y": x**2 + levels[kinds]}

    project = annsim.fit(rows(np.append(np.arange(1240) % 310, [7] * 30)), "y", inputs="part")
    new = rows(np.arange(310))
    # Without the levels the error would be 1, and without the curve 1.2.
    assert (project.predict(new) - new["y"]).std() < 0.7
    small = project.with_model("small")
    first = Layout(small.network).links[small.network.links[0].ends].of(small.weights)
    assert np.flatnonzero(first.any(axis=0)).tolist() == [7, 310]


def test_forty_classes_are_told_apart():
    random, kinds = np.random.default_rng(0), np.arange(240) % 40
    x = random.normal(size=(40, 6))[kinds] + random.normal(0, 0.1, (240, 6))
    project = annsim.fit(x, [f"c{kind}" for kind in kinds])
    assert annsim.metrics(project)["y"]["test"]["accuracy"] > 0.95


def test_a_target_of_too_many_classes_is_refused_by_name():
    rows = {"x": np.sin(np.arange(402)), "part": [f"p{row % 201}" for row in range(402)]}
    with pytest.raises(annsim.InputError, match=r"part has 201 classes.* at most 200"):
        annsim.fit(rows, "part")
