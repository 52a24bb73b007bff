"""The reference runs of the specification, which another program computed."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from annsim.analysis.families.control import fixed_pids
from annsim.analysis.scores.control import trace_of, trial_scores
from annsim.bench.bench import Bench
from annsim.bench.preparation import (
    LoopResponse,
    LoopTests,
    PidTuning,
    Practice,
    Preparation,
)
from annsim.bench.presets import PRESETS
from annsim.project.edits.control import control_project, with_control_settings
from annsim.project.runs.preparing import prepared
from annsim.rules.control.identifier import practise_identifier
from annsim.rules.control.loop_tests import loop_response, plant_record
from annsim.rules.control.networks import CONTROLLER, IDENTIFIER, PID, PREDICTOR, TUNER, places_of
from annsim.rules.control.predictive import BASES
from annsim.rules.control.problem import ClosedLoop
from tests.support import SHARED

FILE = SHARED / "control-examples.json"
if not FILE.exists():
    pytest.skip("the reference runs are not here", allow_module_level=True)
EXAMPLES = json.loads(FILE.read_text("utf-8"))
BENCHES = EXAMPLES["benches"]
RUNS = [
    pytest.param(example, run, id=f"{name}-{number}-{run['controller']}")
    for name, example in BENCHES.items()
    for number, run in enumerate(example["runs"])
]


def as_given(example, run):
    """The project of a reference run, with all that would be derived set by hand."""
    bench, shared, own = Bench(**example["bench"]), example["given"], dict(run["given"])
    main, identifier = own.pop("weights", []), own.pop("identifier", [])
    numbers = {"usual_slope": own.pop("usual_slope", 0)}
    numbers |= {name: own[name] for name in BASES if name in own}
    project = with_control_settings(control_project(bench, run["controller"]), own | {"epochs": 1})
    network, weights = project.network, np.zeros(project.network.n_weights)
    main_layers = [name for part in (TUNER, CONTROLLER, PREDICTOR) for name in part[1:]]
    weights[places_of(network, *main_layers)] = main
    weights[places_of(network, *IDENTIFIER[1:])] = identifier
    if project.stage.rule.has_gains:
        weights[places_of(network, PID.output)] = shared["gains"]
    response = LoopResponse(h=shared["h"], g=shared["g"])
    record = plant_record(bench, tuple(shared["gains"]), response, 0).but(scales=shared["scales"])
    preparation = Preparation(
        seed=project.seed,
        tuning=PidTuning(tuned=shared["gains"], objective=None, hindsight=None),
        tests=LoopTests(gains=shared["gains"], response=response, record=record),
        practice=Practice(key=project.stage.rule.practice_key(network), numbers=numbers),
    )
    return project.but(preparation=preparation, weights=weights, start_weights=weights)


def assert_near(found, wanted, share):
    assert np.abs(np.array(found) - wanted).max() <= share * np.abs(wanted).max()


@pytest.mark.parametrize(("example", "run"), RUNS)
def test_a_run_has_the_reference_steps_and_scores(example, run):
    trace = trace_of(as_given(example, run).train())
    bench, columns = trace.bench, trace.columns()
    slope_unit = bench.output_scale.half_width / bench.input_scale.half_width
    units = dict(zip(("kp", "ki", "kd", "slope"), (*bench.gain_units, slope_unit), strict=True))
    for name, wanted in zip(run["columns"], np.transpose(run["first_steps"]), strict=True):
        assert_near(columns[name][:20] / units.get(name, 1), wanted, 1e-9)
    found, wanted = asdict(trial_scores(trace)), dict(run["scores"])
    assert found["status"] == wanted.pop("status")
    if "steps" in wanted:
        for own, jump in zip(found["steps"], wanted.pop("steps"), strict=True):
            assert own == pytest.approx(jump, rel=1e-6, abs=1e-9)
    assert {name: found[name] for name in wanted} == pytest.approx(wanted, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(("example", "run"), [each for each in RUNS if "derived" in each.values[1]])
def test_practice_gives_the_reference_identifier(example, run):
    project = as_given(example, run)
    places, weights = places_of(project.network, *IDENTIFIER[1:]), project.weights.copy()
    weights[places] = run["derived"]["identifier_before_practice"]
    numbers = practise_identifier(ClosedLoop.posed_by(project), weights)
    assert weights[places] == pytest.approx(run["given"]["identifier"], abs=1e-3)
    assert numbers["usual_slope"] == pytest.approx(run["given"]["usual_slope"], abs=1e-3)


@pytest.mark.parametrize("example", BENCHES.values(), ids=BENCHES)
def test_the_preparation_finds_the_reference_values(example):
    bench, given, derived = Bench(**example["bench"]), example["given"], example["derived"]
    project = prepared(control_project(bench, "pid"))
    assert bench.delay == derived["delay"]
    assert project.preparation.tuning.objective <= 1.02 * derived["tuning_objective"]
    assert fixed_pids(project).hindsight.cost <= 1.02 * derived["hindsight_cost"]
    response = loop_response(bench, tuple(given["gains"]))
    assert_near(response.h, given["h"], 1e-5)
    assert_near(response.g, given["g"], 1e-5)
    assert_near(response.time_scale, derived["tau"], 1e-5)
    record = plant_record(bench, tuple(given["gains"]), response, 0)
    assert_near(record.u[:8], derived["record_u"], 1e-5)
    assert_near(record.m[:8], derived["record_m"], 1e-5)
    assert_near([record.u[-1], record.m[-1]], derived["record_last"], 1e-5)
    assert_near(record.scales, given["scales"], 1e-4)  # they are rounded to five digits


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_the_reference_bench_and_tunes_as_well(name):
    example = EXAMPLES["presets"][name]
    assert PRESETS[name].bench == Bench(**example["bench"])
    project = prepared(control_project(PRESETS[name].bench, "pid"))
    assert project.preparation.tuning.objective <= 1.02 * example["tuning_objective"]
    assert fixed_pids(project).hindsight.cost <= 1.02 * example["hindsight_cost"]
