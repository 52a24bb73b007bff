"""Projects that were saved in format version 1, which every later release must open.

The files are never written again. `python -m tests.project.test_version_1` adds any that is
missing.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from annsim.analysis.families.salesman import search_of
from annsim.project.edits import setup
from annsim.project.file import load
from annsim.project.prediction.new_rows import predict_any
from annsim.project.runs import rewind
from annsim.project.runs.trainer import Trainer
from tests.robustness.families import FAMILIES, project_of

FOLDER = Path(__file__).parent / "version_1"
MOST_ROWS = 12


def answers_of(project, rows):
    """The salesman predicts nothing, but has a best tour."""
    if not project.stage.rule.needs_network:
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


@pytest.mark.parametrize("family", FAMILIES)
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


def freeze(family):
    project = project_of(family)
    project.save(FOLDER / f"{family}.annsim")
    table = project.data.table
    rows = [
        [
            None if c.missing_at(row) else c.text_at(row) if c.is_text else c.values[row]
            for c in table.sources
        ]
        for row in range(min(table.n_rows, MOST_ROWS))
    ]
    known = {"rows": rows, "answers": answers_of(project, rows)}
    (FOLDER / f"{family}.json").write_text(json.dumps(known) + "\n")


if __name__ == "__main__":
    for name in FAMILIES:
        if not (FOLDER / f"{name}.annsim").exists():
            freeze(name)
