"""Bench files as people write them, and a trained model as the plant."""

import json

import numpy as np
import pytest
from scipy.signal import lfilter

import annsim
from annsim.analysis.families.control_verdict import control_warnings
from annsim.analysis.families.plant_model import why_no_plant
from annsim.analysis.scores.control import trace_of
from annsim.bench.presets import PRESETS
from annsim.errors import InputError
from annsim.export.formats import export
from annsim.i18n import set_language
from annsim.project.edits.control import change_bench, with_controller
from annsim.studies.bench_sources import open_bench
from tests.analysis.test_plants import LAGS, fitted, log

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
OVEN = json.dumps(PRESETS["oven"].fields | {"gain": None}, indent=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_bench_file_from_notepad_is_read(encoding, tmp_path):
    (tmp_path / "my oven.txt").write_bytes(OVEN.replace("\n", "\r\n").encode(encoding))
    assert open_bench(tmp_path / "my oven.txt").bench == open_bench("Oven").bench


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"steps": 20\n"noise": 1}', "broken at line 2"),
        ('{"model": "C:\\data\\plant.annsim"}', "backslash"),
        ('{"model": "锅炉.annsim"}', "UTF-8"),
        ('{"model": "absent.annsim"}', "no file .*absent.annsim"),
        ('{"model": 1}', "name of a project file"),
        ('{"load": [[1, 1]], "load": [[5, 0]]}', "load more than once"),
        ('{"Ts": 1}', "no key Ts; it has .* sample_time"),
        ('{"equation": "y(k) = u(k-1)", "steps": 20, "reference": 1}', "limits is missing"),
        ("[1, 2]", "one JSON object"),
        ("", "broken at line 1"),
    ],
)
def test_a_bad_bench_file_gets_a_sentence_that_names_the_cause(text, cause, tmp_path):
    (tmp_path / "bench.json").write_bytes(text.encode("gbk"))
    with pytest.raises(InputError, match=cause):
        open_bench(tmp_path / "bench.json")


def test_an_unknown_preset_lists_the_presets():
    with pytest.raises(InputError, match="choose from servo"):
        open_bench("stove")


def test_a_linear_model_is_controlled_as_its_equation_is(tmp_path):
    fitted(log()).save(tmp_path / "plant.annsim")
    (tmp_path / "bench.json").write_text('{"model": "plant.annsim", "gain": [[600, 1.5]]}')
    project = open_bench(tmp_path / "bench.json")
    (tmp_path / "plant.annsim").unlink()
    bench, u = project.bench, log()["u"]
    assert bench.delay == 2 and bench.limits == pytest.approx((u.min(), u.max()))
    assert bench.model.steady_outputs == pytest.approx(
        5 + 3 * np.array(bench.model.held_inputs), abs=1e-3
    )
    assert bench.model.free_run_rmse < 1e-4 and not control_warnings(project)
    typed = change_bench(project, equation="y(k) = 0.8*y(k-1) + 0.6*u(k-2) + 1")
    project.train().save(tmp_path / "loop.annsim")
    found = trace_of(annsim.load(tmp_path / "loop.annsim"))
    assert found.y == pytest.approx(trace_of(typed.train()).y, abs=1e-3)


@pytest.mark.parametrize(
    ("lags", "hidden", "options"),
    [
        ({"u": [1, 2], "y": [1, 2]}, 3, {}),
        (LAGS, 2, {"transform": {"u": "log", "y": "sqrt"}}),
        ({"u": [1]}, 3, {"template": "elman"}),
    ],
)
def test_the_plant_gives_the_model_s_own_forecast_for_the_same_inputs(lags, hidden, options):
    model = fitted(log(), lags, hidden, epochs=30, **options)
    project = with_controller(change_bench(open_bench(model), steps=120), "pid")
    trace, bench, n_before = trace_of(project.train()), project.bench, 500
    rows = {
        "u": np.append(np.full(n_before, bench.start_input), trace.u),
        "y": np.append(np.full(n_before, bench.start_output), np.full(120, np.nan)),
    }
    assert np.ptp(trace.y) > 1 and trace.y == pytest.approx(model.forecast(120, rows), abs=1e-8)


def test_a_model_of_the_present_input_gains_a_step_of_delay():
    project = open_bench(fitted(log(), {"u": [0, 2], "y": [1]}))
    assert project.bench.lags["u"] == (1, 3) and "adds a delay" in control_warnings(project)[0]


@pytest.mark.parametrize(
    ("name", "seconds"),
    [("t", 0.08), ("time (min)", 4.8), ("time_ms", 8e-5), ("Minutes", 4.8), ("time_h", 288)],
)
def test_the_sample_time_is_that_of_the_log(name, seconds, tmp_path):
    rows = np.column_stack([0.08 * np.arange(600), *log().values()])
    np.savetxt(tmp_path / "log.csv", rows, "%.6g", ",", header=f"{name},u,y", comments="")
    project = open_bench(fitted(tmp_path / "log.csv"))
    assert project.bench.sample_time == pytest.approx(seconds)


def test_each_doubt_about_a_model_is_a_warning(tmp_path):
    rows = log()
    humped = rows | {"y": lfilter([0, 0, 0.2], [1, -0.8], -((rows["u"] - 4) ** 2))}
    projects = {
        "worse than a linear one": open_bench(fitted(rows, hidden=3, epochs=1)),
        "turns back": open_bench(fitted(humped, hidden=4, epochs=60)),
        "reach beyond": change_bench(open_bench(fitted(rows)), limits=(0, 6)),
        "only 2 levels": open_bench(fitted(log([2, 6]))),
    }
    for warning, project in projects.items():
        assert warning in " ".join(control_warnings(project))
    assert warning in " ".join(export(project.train(), tmp_path / "pid.py"))
    assert "test signal" in (tmp_path / "pid.py").read_text("utf-8")


def test_a_model_s_warnings_follow_the_language(tmp_path):
    open_bench(fitted(log([2, 6]))).save(tmp_path / "loop.annsim")
    project = annsim.load(tmp_path / "loop.annsim")
    set_language("zh_CN")
    try:
        assert "test signal" not in control_warnings(project)[0]
    finally:
        set_language("en")


def test_a_model_that_cannot_be_a_plant_says_why():
    rows = log()
    two_inputs = fitted(rows | {"w": np.sin(np.arange(600))}, LAGS | {"w": [1]})
    assert "has 2 and 1" in why_no_plant(two_inputs)
    assert "not trained" in why_no_plant(fitted(rows).but(trained=False))
    with pytest.raises(InputError, match="model of a sequence"):
        open_bench(fitted(rows, None))


def test_a_bench_quotes_the_held_out_errors_of_its_model():
    rows = log()
    noisy = rows | {"y": rows["y"] + np.random.default_rng(0).normal(0, 0.2, rows["y"].size)}
    fit = annsim.fit(noisy, "y", lags="auto")
    headline, model = annsim.horizon_metrics(fit)["y"]["rmse"], open_bench(fit).bench.model
    assert (model.free_run_rmse, model.linear_free_run_rmse) == (
        headline["model"],
        headline["linear"],
    )


def test_a_model_that_is_held_at_its_start_is_scaled_by_the_effect_of_its_load():
    bench = open_bench(fitted(log())).bench
    held = bench.but(reference=bench.start_output, load=[(100, -0.5)])
    assert held.output_scale.half_width == pytest.approx(3 * 0.5, rel=1e-3)
