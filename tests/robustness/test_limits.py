"""Tiny files and short commands that ask for something huge, given to the real command."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import wavy_project

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it caps the memory as Linux does")
resource = pytest.importorskip("resource")

CAP, SECONDS = 2 * 2**30, 2
IS_FULL = bool(os.environ.get("ANNSIM_EVERY_LIMIT"))


def changed(document, path, value):
    document = json.loads(json.dumps(document))
    node = document
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    return json.dumps(document)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    wavy_project().save(folder / "wavy.annsim")
    whole = json.loads((folder / "wavy.annsim").read_text())
    chain = [{"name": str(i), "size": 1} for i in range(30_000)]
    links = [{"source": str(i + 1), "target": str(i)} for i in range(len(chain) - 1)]
    packed = {"dtype": "<f8", "shape": [10**6, 10**6], "base64": [""]}
    files = {
        "layer.annsim": changed(whole, ("network", "layers", 1, "size"), 10**9),
        "weights.annsim": changed(whole, ("network", "layers"), [
            layer | {"size": 30_000} for layer in whole["network"]["layers"]
        ]),
        "chain.annsim": changed(whole, ("network",), {"layers": chain, "links": links}),
        "nested.annsim": changed(whole, ("weights",), 7).replace(
            '"weights": 7', '"weights": ' + "[" * 10**6 + "]" * 10**6
        ),
        "packed.annsim": changed(whole, ("arrays",), [packed]),
        "empty.annsim": changed(whole | {"weights": {"array": 0}}, ("arrays",), [
            packed | {"shape": [10**12, 0]}
        ]),
        "lag.annsim": changed(whole, ("data", "table", "lags"), {"x1": [10**9]}),
        "lags.annsim": changed(whole, ("data", "table", "lags"), {"x1": [1] * 200_000}),
        "long.csv": "x,y\n" + "".join(f"{i % 997},{i % 101}.5\n" for i in range(20_000)),
        "ids.csv": "id,y\n" + "".join(f"c{i},{i % 101}.5\n" for i in range(20_000)),
        "cities.tsp": "DIMENSION: 1000000000\nEDGE_WEIGHT_TYPE: EXPLICIT\nEOF\n",
        "cities.csv": "x,y\n" + "".join(f"{i % 997},{i % 101}\n" for i in range(20_000)),
        "range.m": "P = 1:1e9",
    }  # fmt: skip
    for name, text in files.items():
        (folder / name).write_text(text)
    for name in ("huge.annsim", "huge.csv"):
        with (folder / name).open("wb") as sparse:
            sparse.truncate(3 * 2**30)
    return folder


def refusal(folder, command, seconds=SECONDS):
    """What it says, having kept to the time: the processor's, which other programs do not take."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=200,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{sum(after[:2]) - sum(before[:2]):.1f} s:", done.stderr[-300:])
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert not IS_FULL or sum(after[:2]) - sum(before[:2]) < seconds
    return done.stderr.splitlines()[-1]


COMMANDS = {
    "train layer.annsim": "at most 100000",
    "train nested.annsim": "damaged",
    "fit long.csv --hidden 5000,5000": "10,000,000 weights",
    "train weights.annsim": "10,000,000 weights",
    "train chain.annsim": "layers",
    "train packed.annsim": "damaged",
    "train empty.annsim": "damaged",
    "train lag.annsim": "at most 10000",
    "train lags.annsim": "20,000,000",
    "train huge.annsim": "1 GiB",
    "inspect huge.csv": "1 GiB",
    "inspect range.m": "20,000,000",
    "fit long.csv --hidden 3000 --rule trainlm": "5,000",
    "fit long.csv --hidden 3000 --rule trainbr": "5,000",
    "fit long.csv --rule newrbe": "10,000",
    "fit long.csv --rule newrb": "10,000",
    "fit long.csv --lags 9000 --hidden 2": "20,000,000",
    "fit long.csv --lags 100000000": "10,000",
    "fit long.csv --hidden 20000 --rule ga --set population=10000": "2,500",
    "fit long.csv --hidden 9000,9000 --rule learnsom": "100000",
    "fit long.csv --hidden 50000 --rule drnn": "10,000,000",
    "fit ids.csv --input id --hidden 2": "20,000,000",
    "tsp cities.tsp": "1,000",
    "tsp cities.csv": "1,000",
    "study crossval wavy.annsim --folds 100 --repeats 1000": "20,000",
    "study sweep wavy.annsim --vary hidden=1:1000000000": "200 values",
    "study sweep wavy.annsim --vary layers=1000000000": "layers",
}


@pytest.mark.parametrize("words", list(COMMANDS)[: None if IS_FULL else 3])
def test_a_command_refuses_before_it_takes_the_memory(folder, words):
    assert COMMANDS[words] in refusal(folder, [sys.executable, "-m", "annsim", *words.split()])


PRESS_EACH = """
import json, sys
from annsim.errors import InputError
from annsim.project.values.lesson import Setup
from annsim.project.lessons.experiments import apply_setup
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
for setup in json.loads(sys.argv[1]):
    try:
        Trainer(apply_setup(Project(), Setup.checked(**setup))).advance(0)
        sys.exit(f"accepted {setup}")
    except InputError as error:
        print(error, file=sys.stderr)
sys.exit(2)
"""


def test_a_lesson_s_button_refuses_before_it_takes_the_memory(folder):
    setups = [
        {"template": "bp", "hidden": [40_000, 40_000]},
        {"template": "bp", "hidden": [1] * 20_000},
        {"template": "sofm", "hidden": [90_000, 90_000]},
        {"template": "boltzmann", "hidden": [3000]},
        {"template": "bp", "layers": [{"at": 1, "to": {"size": 10**9}}]},
        {"template": "hopfield", "layers": [{"at": 0, "to": {"size": 90_000}}]},
        {"template": "bp", "data": {"generator": "moons", "options": {"rows": 10**10}}},
        {"template": "hopfield", "data": {"generator": "patterns", "options": {"side": 10**5}}},
        {"template": "salesman", "data": {"generator": "cities", "options": {"cities": 1000}}},
    ]
    refusal(folder, [sys.executable, "-c", PRESS_EACH, json.dumps(setups)], 2 * SECONDS)
