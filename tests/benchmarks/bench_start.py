"""Start-up: a command on an empty cache, and then warm commands, the window and its memory.

Each warm figure is the median over new processes. The window uses the display if there is one, and
is drawn offscreen otherwise.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from unittest import mock

from annsim.project.runs.precompile import EVERY_JOB, compile_job

ROUNDS = 5
IRIS = str(files("annsim.resources") / "samples" / "iris.csv")
COMMANDS = [  # with the most seconds that each should take
    ("--help", 0.5),
    ("inspect DATA", 2),
    ("fit DATA --target species --hidden 5 -o iris.annsim", 2),
    ("fit DATA --target species -o automatic.annsim", 2),
    ("predict iris.annsim DATA", 2),
    ("train bp-curve", 2),
    ("study importance iris.annsim", 2),
    ("export iris.annsim -o iris.py", 2),
    ("export iris.annsim -o iris.html", 2),
]


def python(arguments, folder, status=0):
    """Run as a user would, with byte code kept, but with settings and recovery files of its own."""
    environment = os.environ | {"XDG_CONFIG_HOME": folder, "XDG_DATA_HOME": folder}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    if not environment.get("DISPLAY"):
        environment.setdefault("QT_QPA_PLATFORM", "offscreen")
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done.stdout


def time_command(command, folder):
    arguments = [IRIS if word == "DATA" else word for word in command.split()]
    started = time.perf_counter()
    python(["-m", "annsim", *arguments], folder)
    return time.perf_counter() - started


def time_window(folder, *options):
    arguments = ["-m", "tests.benchmarks.first_minute", str(time.time()), *options]
    return json.loads(python(arguments, folder))


def time_first_start(folder):
    """The seconds of one command with an empty cache, and then with what that has left in it."""
    with (
        tempfile.TemporaryDirectory() as empty,
        mock.patch.dict(os.environ, ANNSIM_CACHE_DIR=empty),
    ):
        time_command("lessons", folder)  # so that compiling Python's byte code is left out
        first, *later = (time_command("train bp-curve", folder) for _ in range(1 + ROUNDS))
    return first, statistics.median(later)


def show(title, figure, goal, unit="s"):
    verdict = "" if figure < goal else "  MISSED"
    print(f"  {title:56}{figure:8.2f} {unit:4} goal {goal:g}{verdict}")


def main():
    for job in EVERY_JOB:
        compile_job(job)
    with tempfile.TemporaryDirectory() as folder:
        first, warm = time_first_start(folder)
        print(f"\nThe first start of train bp-curve: {first:.1f} s, and {warm:.2f} s after it")
        show("The first ÷ a later one", first / warm, 9, "")

        print("\nA command, from start to exit; DATA has 150 rows")
        for command, goal in COMMANDS:
            times = [time_command(command, folder) for _ in range(1 + ROUNDS)]
            show(command, statistics.median(times[1:]), goal)

        print("\nThe window, with each step taken the moment that the last one shows")
        runs = [time_window(folder) for _ in range(1 + ROUNDS)][1:]
        usual = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
        show("From the start to the first painting", usual["window"], 1.5)
        show("Opening the first lesson", usual["lesson"], 0.5)
        show("From Train to the first curve", usual["curve"], 1)
        show("Memory, with the lesson running", usual["memory"], 400, "MiB")

        tour = time_window(folder, "--every-lesson")
        lessons = tour["lessons"]
        slowest = max(lessons, key=lessons.get)
        show(
            f"Opening the median of {len(lessons)} lessons",
            statistics.median(lessons.values()),
            0.5,
        )
        show(f"Opening the slowest, {slowest}", lessons[slowest], 0.5)
        show("Memory, after running them all", tour["memory after all"], 400, "MiB")
