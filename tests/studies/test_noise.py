"""A model that has learned nothing says so, in each study that reads it."""

import numpy as np
import pytest

import annsim

pytestmark = pytest.mark.filterwarnings("ignore::annsim.CheckWarning")
STUDIES = [("importance", {}), ("optimise", {}), ("response", {})]
STUDIES += [("response", {"across": "a", "up": "b"})]


def table(slope):
    values = np.random.default_rng(5).normal(10, 2, (150, 5)).round(2)
    values[:, 4] += slope * values[:, 0]
    return dict(zip("abcdy", values.T, strict=True))


@pytest.mark.parametrize("cross_validate", [False, True])
@pytest.mark.parametrize("slope", [0, 3])
def test_a_study_of_a_model_of_noise_begins_with_that(slope, cross_validate):
    project = annsim.fit(table(slope), "y", hidden=8, cross_validate=cross_validate)
    for kind, options in STUDIES:
        findings = annsim.study(project, kind, **options).results.findings
        assert ("no better than guessing" in "".join(findings[:1])) == (slope == 0)


def test_only_the_target_that_is_noise_is_doubted():
    data = table(3)
    project = annsim.fit(data, ["d", "y"], hidden=3, cross_validate=True)
    assert "predicts d no better" in annsim.study(project, "response").results.findings[0]
    assert annsim.study(project, "optimise", target="y").results.findings[0].startswith("The high")


def test_a_network_on_its_own_split_is_judged_target_by_target():
    project = annsim.fit(table(3), ["d", "y"], hidden=3)
    assert "predicts d no better" in annsim.study(project, "response").results.findings[0]
    unlearned = annsim.fit(table(3), "y", hidden=3, rule="traingd", epochs=1)
    assert "no better than guessing" in annsim.study(unlearned, "optimise").results.findings[0]


def test_noise_that_is_too_little_to_split_is_doubted_too():
    project = annsim.fit({name: each[:40] for name, each in table(0).items()}, "y", hidden=10)
    assert "no better than guessing" in annsim.study(project, "optimise").results.findings[0]
