"""The course's worked examples, whose reference numbers come from 60-digit arithmetic."""

import numpy as np
import pytest

from annsim.project.runs.trainer import Trainer
from annsim.project.values.recipe import Stage
from tests.support import errors, example_2_3, flat

COURSE = {"perf": "sse", "grad_scale": 0.5, "lr": 0.01, "goal": 0.02, "epochs": 8000}


def at_epochs(curve, reference):
    return [curve[int(epoch)] for epoch in reference]


def test_example_2_3_takes_exactly_454_epochs(course):
    reference = course["example_2_3"]["reference"]
    trained = example_2_3(course, "traingd", **COURSE).train()
    assert (trained.epoch, trained.run.stopped_by) == (454, "goal")
    sse = reference["sse"]
    assert at_epochs(errors(trained), sse) == pytest.approx(list(sse.values()), rel=1e-8)
    assert trained.weights == pytest.approx(flat(reference["final"]), rel=1e-8)
    assert trained.predict([[0.5]]) == pytest.approx(reference["output_at_0_5"], rel=1e-8)


def test_the_gradient_at_the_start_is_the_reference_one(course):
    gradient = Trainer(example_2_3(course, "traingd", **COURSE)).run.gradient
    assert gradient == pytest.approx(flat(course["example_2_3"]["sse_gradient_at_start"]))


def test_example_2_4_follows_the_reference_until_it_turns_chaotic(course):
    reference = course["example_2_4"]["reference"]
    trained = example_2_3(course, "traingda", **COURSE).train()
    assert 100 <= trained.epoch <= 130
    for series, expected in (("training", reference["sse"]), ("lr", reference["lr"])):
        found = at_epochs(errors(trained, series), expected)
        assert found == pytest.approx(list(expected.values()), rel=1e-8)
    assert (errors(trained)[1:] <= 1.04 * errors(trained)[:-1]).all()


def test_every_golden_trajectory_matches(course):
    golden = course["golden_trajectories"]
    assert len(golden["runs"]) == 10
    for run in golden["runs"]:
        given = golden["parameters"] | {"grad_scale": run["grad_scale"]}
        settings = {k: v for k, v in given.items() if k in Stage.of(run["trainer"]).settings()}
        project = example_2_3(course, run["trainer"], **settings)
        curve = errors(project.train(epochs=50))
        for epoch, sse in run["sse"].items():
            tolerance = run["rtol_epoch_50" if epoch == "50" else "rtol"]
            assert curve[int(epoch)] == pytest.approx(sse, rel=tolerance), (run["trainer"], epoch)
        if run["epochs_to_sse_0_02"] is not None:
            assert project.train(goal=0.02).epoch == run["epochs_to_sse_0_02"], run["trainer"]


@pytest.mark.parametrize(("rule", "twin"), [("traingdm", "traingd"), ("traingdx", "traingda")])
def test_no_momentum_is_the_plain_rule(course, rule, twin):
    without = example_2_3(course, rule, mc=0, **COURSE).train(epochs=40)
    assert without.weights == pytest.approx(
        example_2_3(course, twin, **COURSE).train(epochs=40).weights
    )


@pytest.mark.parametrize("rule", ["trainrp", "trainlm"])
def test_rules_that_ignore_the_gradient_s_scale_treat_sse_and_mse_alike(course, rule):
    by_sum, by_mean = (example_2_3(course, rule, perf=p).train(epochs=8) for p in ("sse", "mse"))
    assert by_sum.weights == pytest.approx(by_mean.weights, rel=1e-6)


def test_levenberg_marquardt_lowers_the_error_at_every_epoch(course):
    assert (np.diff(errors(example_2_3(course, "trainlm").train(epochs=200))) < 0).all()
