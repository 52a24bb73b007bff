import json
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import SHARED

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the outside data is not here")
    return SHARED / "data"


@pytest.fixture(scope="session")
def course():
    path = SHARED / "course-examples.json"
    if not path.is_file():
        pytest.skip("the course's reference numbers are not here")
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.fixture
def quick_fit(monkeypatch):
    """The automatic fit, with little work to spend and its kernels ready."""
    from annsim.project.runs.precompile import compile_job, is_compiled
    from annsim.studies.fitting import candidates, search

    monkeypatch.setattr(candidates.Task, "budget", 1e9)
    monkeypatch.setattr(search, "FEWEST_SCORED_ROWS", 20)
    for rule in (*search.RULES_USED, "committee"):
        if not is_compiled(rule):
            compile_job(rule)
