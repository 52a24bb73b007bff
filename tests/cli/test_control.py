"""`annsim control` and `annsim.control`, and what the other commands make of their projects."""

import json

import docx
import numpy as np
import pandas
import pytest

import annsim
from annsim import cli
from annsim.analysis.families.control_tables import plant_sentence
from annsim.analysis.scores.control import trace_of
from annsim.bench.bench import Bench
from annsim.bench.presets import PRESETS

TRIAL = {"steps": 200, "reference": [1, 0.5], "limits": [-3, 3]}
LAG = {"equation": "y(k) = 0.8*y(k-1) + 0.2*u(k-1)", "noise": 0.01} | TRIAL


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command beside the file lag.json, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lag.json").write_text(json.dumps(LAG))
    return lambda line: (cli.run(line.split()), *capsys.readouterr())


def test_a_race_has_the_two_fixed_pids_and_then_those_named(command):
    status, out, _ = command("control lag.json --controller bp_pid --controller PID --json")
    runs = json.loads(out)["runs"]
    assert status == 0
    assert [run["controller"] for run in runs] == ["pid", "hindsight", "bp_pid", "pid"]
    assert [run["cost_ratio"] for run in runs] == [run["cost"] / runs[1]["cost"] for run in runs]


def test_the_trace_obeys_the_plant_and_gives_the_scores(command):
    _, out, _ = command("control lag.json --trace t.csv --json")
    trace, run = pandas.read_csv("t.csv"), json.loads(out)["runs"][-1]
    assert list(trace) == ["k", "t", "r", "y", "measured", "u", "kp", "ki", "kd"]
    y, u = trace.y.to_numpy(), trace.u.to_numpy()
    assert y[1:] == pytest.approx(0.8 * y[:-1] + 0.2 * u[:-1])
    assert run["controller"] == "neuron_pid"
    assert run["iae"] == pytest.approx((trace.r - y).abs().sum())


def test_python_gives_the_project_that_the_command_saves(command):
    command("control lag.json --controller rbf_pid --seed 3 --set lr=0.3 -o saved.annsim")
    own = trace_of(annsim.control(LAG, "rbf_pid", seed=3, lr=0.3))
    assert np.array_equal(own.u, trace_of(annsim.load("saved.annsim")).u)
    assert not np.array_equal(own.u, trace_of(annsim.control(LAG, "rbf_pid", lr=0.3)).u)


def test_a_project_keeps_its_controller_and_can_be_trained_on(command):
    first = command("control lag.json --controller bp_pid --seed 2 -o a.annsim --json")[1]
    assert json.loads(command("control a.annsim --json")[1]) == json.loads(first)
    on = command("train a.annsim --set epochs=3 --json")[1]
    assert on == command("control a.annsim --set epochs=3 --json")[1]
    assert json.loads(on)["runs"][-1]["epochs"] == 3


def test_a_lesson_is_a_bench(command):
    assert "The tuned PID holds the loop steady." in command("control control-pid")[1]


def test_only_a_lone_controller_that_diverges_gives_status_1(command):
    status, out, _ = command("control servo --controller drnn_control --trace t.csv --json")
    run = json.loads(out)["runs"][-1]
    assert (status, run["status"], run["cost"]) == (1, "diverged", None)
    assert len(pandas.read_csv("t.csv")) == run["diverged_at"]
    assert command("control servo --controller drnn_control --controller pid")[0] == 0
    with pytest.warns(UserWarning, match="diverged"):
        annsim.control("servo", "drnn_control")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("control", "Name a bench"),
        ("control toaster", "no preset toaster"),
        ("control lag.json --controller fuzzy", "no controller fuzzy"),
        ("control lag.json --set horizon=3", "horizon"),
        ("control lag.json -o lag.json", "lag.json"),
        ("control lag.json --trace lag.json", "lag.json"),
        ("control lag.json --trace same.csv -o same.csv", "same.csv"),
    ],
)
def test_bad_input_gets_a_sentence_and_loses_nothing(command, tmp_path, line, cause):
    status, out, error = command(line)
    assert (status, out) == (2, "") and cause in error
    assert [json.loads(path.read_text()) for path in tmp_path.iterdir()] == [LAG]


def test_the_list_names_every_preset(command):
    listed = json.loads(command("control --list --json")[1])
    assert [each["name"] for each in listed["presets"]] == list(PRESETS)
    assert "neuron_pid" in command("control --list")[1]


def test_a_transfer_function_is_written_as_a_textbook_would():
    bench = Bench(numerator=(0, -1, 2), denominator=(1, 0, -3.5, 0), dead_time=2, **TRIAL)
    assert "G(s) = (−s + 2)/(s³ − 3.5 s), with a dead time of 2 s" in plant_sentence(bench)


def test_the_report_has_the_verdict_and_the_scores_of_the_command(command):
    _, out, _ = command("control gain_rises -o loop.annsim --json")
    found = json.loads(out)
    assert command("export loop.annsim -o loop.docx")[0] == 0
    report = docx.Document("loop.docx")
    assert found["verdict"] in " ".join(paragraph.text for paragraph in report.paragraphs)
    scores = next(table for table in report.tables if table.cell(0, 0).text == "controller")
    costs = [float(row.cells[2].text) for row in scores.rows[1:]]
    assert costs == pytest.approx([run["cost"] for run in found["runs"]], rel=1e-3)
    assert report.inline_shapes


def test_a_report_before_the_trial_gives_no_verdict(command, tmp_path):
    assert command("export control-pid -o loop.html")[0] == 0
    page = (tmp_path / "loop.html").read_text("utf-8")
    assert "has not been run" in page and "holds the loop" not in page
