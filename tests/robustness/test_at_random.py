"""Runs the two fuzzers, each in a process of its own, where a crash or a hang shows."""

import json
import os
import subprocess
import sys
from pathlib import Path

N_ACTIONS = int(os.environ.get("ANNSIM_MONKEY_ACTIONS", "100"))
N_CASES = int(os.environ.get("ANNSIM_DAMAGE_CASES", "120"))
PARTS = {"DataPage", "ResultsPage", "PresentingScreen", "BenchPanel", "LessonPanel"}
PARTS |= {"SettingDialog", "MarkingDialog", "LessonEditor", "SavedNetworkDialog", "RecipeDialog"}
KINDS = {"project", "format_1", "network", "workspace", "script", "bench", "homework", "hand_in"}
KINDS |= {"own_lesson", "class_files", "receipt"}


def findings(module, *numbers):
    command = [sys.executable, "-m", f"tests.robustness.{module}", *map(str, numbers)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    said = done.stdout.decode(errors="replace")
    print(said)
    assert done.returncode == 0, done.stderr[-6000:].decode(errors="replace")
    return json.loads(said.splitlines()[-1])


def test_random_actions_in_the_window_raise_nothing_and_leak_nothing():
    found = findings("fuzz_window", N_ACTIONS, 1)
    assert found["faults"] == 0 and found["while_training"] > 0
    assert set(found["worked"]) >= PARTS
    assert found["last"]["threads"] <= 12
    assert found["last"]["widgets"] <= found["first"]["widgets"] + 10
    if N_ACTIONS >= 10_000:  # by half way, nearly every example and glyph has been loaded
        assert all(found["second_half_growth"][name] < 0.05 for name in ("objects", "private"))


def test_a_damaged_file_works_or_is_refused_in_a_sentence():
    found = findings("fuzz_files", N_CASES, 0)
    assert found["faults"] == 0
    assert {*found["opened"], *found["refused"]} == KINDS
    assert all(found[outcome] for outcome in ("refused", "trained", "drawn"))
