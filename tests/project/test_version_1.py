"""Projects that were saved in format version 1, which every later release must open.

The files were written by that release, and are never written again.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import annsim
from annsim.analysis.auto_fit_summary import current_auto_fit
from annsim.analysis.families.salesman import search_of
from annsim.project.edits import setup
from annsim.project.file import load
from annsim.project.prediction.new_rows import predict_any
from annsim.project.runs import past_runs, rewind
from annsim.project.runs.trainer import Trainer
from tests.robustness.families import FAMILIES

FOLDER = Path(__file__).parent / "version_1"


def answers_of(project, rows):
    """The salesman predicts nothing, but has a best tour."""
    if not project.stage.rule.problem.has_network:
        best = search_of(project).best
        return [[*map(int, best.cities), best.length]]
    columns = predict_any(project, rows).columns
    return [[None if np.isnan(each) else each for each in c.values.tolist()] for c in columns]


def assert_holds(new, old, where="project"):
    """A later release may add to a project, but may not lose or change what it had."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key], f"{where}.{key}")
    elif isinstance(old, list) and old and isinstance(old[0], dict):
        for place, pair in enumerate(zip(new, old, strict=True)):
            assert_holds(*pair, f"{where}.{place}")
    elif old is not None:  # which a checkpoint has for data that it shares
        assert new == old, where


@pytest.mark.parametrize("family", [*FAMILIES, "studies"])
def test_it_opens_whole(family):
    path = FOLDER / f"{family}.annsim"
    opened, written = load(path).as_document(), json.loads(path.read_bytes())
    assert (written.pop("format"), written.pop("version")) == ("annsim", 1)
    assert_holds(json.loads(json.dumps(opened)), written)


@pytest.mark.parametrize("family", FAMILIES)
def test_it_predicts_the_same(family):
    known = json.loads((FOLDER / f"{family}.json").read_bytes())
    found = answers_of(load(FOLDER / f"{family}.annsim"), known["rows"])
    expected = np.array(known["answers"], float)
    assert np.isfinite(expected).any()
    np.testing.assert_allclose(np.array(found, float), expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("family", FAMILIES)
def test_it_rewinds_and_trains_on(family):
    project = load(FOLDER / f"{family}.annsim")
    assert rewind.replay(project, (1, 0)).position == (1, 0)
    trainer = Trainer(setup.with_settings(project, setup.settings_past_stop(project)))
    trainer.advance(until_epoch=project.epoch + 1)
    assert trainer.epoch == project.epoch + 1


def test_the_automatic_fit_still_stands():
    project = load(FOLDER / "automatic.annsim")
    assert project.choice is not None and current_auto_fit(project) is project.choice


@pytest.mark.parametrize(("name", "count"), [("automatic", 2), ("studies", 7)])
def test_no_study_has_turned_stale(name, count, tmp_path):
    project = load(FOLDER / f"{name}.annsim")
    project.save(tmp_path / "again.annsim")
    for each in project, load(tmp_path / "again.annsim"):
        assert [annsim.is_stale(each, study) for study in each.studies] == [False] * count
    changed = setup.with_seed(project, project.seed + 1)
    assert all(annsim.is_stale(changed, study) for study in project.studies)


def test_a_past_run_is_still_known_to_be_on_the_same_data():
    project = load(FOLDER / "feedforward.annsim")
    assert past_runs.has_same_data(project, project.past_runs[0])


def test_a_view_that_was_merged_into_another_keeps_its_place():
    assert load(FOLDER / "arranged.annsim").views == ("state_arithmetic", "probabilities")
