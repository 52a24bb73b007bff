"""Projects that were saved in format version 2, which every later release must open.

The files were written by that release, and are never written again. Beside each is what it then
answered. They hold what version 1 could not; `test_version_1.py` has the other families.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import annsim
from annsim.project.compared_models import model_in_use
from annsim.project.file import load
from annsim.project.lessons.experiments import with_lesson_start
from annsim.project.runs import rewind
from tests.project.test_version_1 import assert_holds

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # of rows beyond the data

FOLDER = Path(__file__).parent / "version_2"
TABLES = ["steps", "classes", "model_only", "matlab", "studies"]
SEQUENCES = ["season", "plant", "free_run"]
BENCHES = ["control", "control_of_model"]
TEACHING = ["own_lesson", "homework", "handed_in"]


def opened(name):
    return load(FOLDER / f"{name}.annsim")


def known(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


def assert_close(found, expected):
    """Compare dicts of numbers, words and arrays. A later release may add keys."""
    if isinstance(expected, dict):
        for key in expected:
            assert_close(found[key], expected[key])
    elif np.array(expected).dtype.kind == "f":
        np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-10)
    else:
        assert np.asarray(found).tolist() == expected


@pytest.mark.parametrize("name", TABLES + SEQUENCES + BENCHES + TEACHING)
def test_it_opens_whole(name):
    written = json.loads((FOLDER / f"{name}.annsim").read_bytes())
    assert (written.pop("format"), written.pop("version")) == ("annsim", 2)
    assert_holds(json.loads(json.dumps(opened(name).as_document())), written)


@pytest.mark.parametrize("name", TABLES)
def test_it_predicts_the_same_with_the_same_intervals(name):
    assert_close(opened(name).predict_columns(known(name)["rows"]), known(name)["columns"])


@pytest.mark.parametrize("name", SEQUENCES)
def test_it_forecasts_the_same(name):
    assert_close(opened(name).forecast_columns(6), known(name)["columns"])


@pytest.mark.parametrize("name", ["steps", "classes", "season", "plant"])
def test_the_automatic_fit_still_stands_with_its_scores(name):
    project = opened(name)
    assert model_in_use(project) is not None
    assert_close(annsim.metrics(project), known(name)["metrics"])


def test_no_study_has_turned_stale():
    project = opened("studies")
    assert [annsim.is_stale(project, study) for study in project.studies] == [False] * 7


@pytest.mark.parametrize("name", BENCHES)
def test_a_trial_rewinds_and_goes_on_to_the_same_weights(name):
    project = opened(name)
    assert rewind.replay(project, (0, 5)).position == (0, 5)
    assert_close(project.train(epochs=1).weights, known(name)["weights"])


def test_a_lesson_goes_back_to_its_start():
    assert_close(with_lesson_start(opened("own_lesson")).weights, known("own_lesson")["weights"])


def test_work_that_was_handed_in_gets_the_same_marks(tmp_path):
    shutil.copy(FOLDER / "handed_in.annsim", tmp_path)
    marked = annsim.mark(FOLDER / "homework.annsim", tmp_path)
    assert not marked["flags"]
    assert_close(marked["students"][0], known("handed_in"))
