import gc
import json
import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from annsim.notation import set_notation
from tests.fonts import write_fontconfig
from tests.support import SHARED

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Choose the fonts before Qt starts, and a folder for receipts. Subprocesses inherit both."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore Ctrl-C
    if sys.platform == "linux":
        folder = tempfile.TemporaryDirectory(prefix="annsim-fonts-")
        config.add_cleanup(folder.cleanup)
        os.environ["FONTCONFIG_FILE"] = str(write_fontconfig(Path(folder.name)))
        os.environ["XDG_STATE_HOME"] = str(Path(folder.name, "state"))


def pytest_collection():
    gc.set_threshold(50_000)  # nearly all that importing makes is there to stay


def pytest_collection_finish():
    gc.freeze()  # or each full collection goes through every module again


def pytest_runtest_logfinish():
    """Collect garbage, as from the first window on that is left to a timer of its event loop."""
    gc.collect(2 if gc.get_count()[2] > 50 else 1)


@pytest.fixture(autouse=True)
def no_notation_left_over():
    yield
    set_notation("")


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the outside data is not here")
    return SHARED / "data"


@pytest.fixture(scope="session")
def course():
    """The course's worked examples, with their reference numbers.

    Samples are columns, and epoch k is the state after k updates. The errors and weights of the BP
    runs come from 60-digit arithmetic, and the perceptron's from exact fractions. A block named
    "indicative" comes from one float64 implementation only.
    """
    return json.loads((Path(__file__).parent / "course_examples.json").read_text(encoding="utf-8"))
