import errno
import json
import os

import jsonschema
import numpy as np
import pytest

import annsim
from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table
from annsim.errors import InputError
from annsim.project.edits import wiring
from annsim.project.file import load, schema
from annsim.project.migrations import VERSION
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from tests.support import wavy_project


@pytest.fixture
def saved(tmp_path):
    """A file that holds a masked link and a run paused inside an epoch."""
    project = wiring.change_link(wavy_project("adam"), ("Input", "Hidden 1"), pattern="random")
    trainer = Trainer(project)
    trainer.advance(7)
    trainer.snapshot().save(tmp_path / "模型 1.annsim")
    return tmp_path / "模型 1.annsim"


@pytest.mark.parametrize("rows", [200, 20_000])
def test_a_project_survives_its_file_exactly(tmp_path, rows):
    project = wavy_project("adam", rows, epochs=2).train().but(notes='“引号” and "quotes"\n')
    project.save(tmp_path / "p.annsim")
    assert load(tmp_path / "p.annsim") == project
    document = json.loads((tmp_path / "p.annsim").read_text(encoding="utf-8"))
    assert any(array["base64"] for array in document["arrays"]) == (rows > 10_000)
    jsonschema.validate(document, schema())


def test_a_model_saved_alone_predicts_the_same_and_holds_no_data(tmp_path):
    frame = {"who": list("pqrstu"), "x": [1.5, 3, 2, 8, 5, 4], "y": [2.5, 6, 4.25, 16, 10, 8]}
    project = annsim.fit(frame | {"who": [f"secret {name}" for name in frame["who"]]}, "y")
    project.save(tmp_path / "m.annsim", model_only=True)
    text = (tmp_path / "m.annsim").read_text(encoding="utf-8")
    assert "secret" not in text and "4.25" not in text
    model = load(tmp_path / "m.annsim")
    assert np.array_equal(model.predict(frame), project.predict(frame))
    with pytest.raises(InputError, match="without its data"):
        model.train()


def test_a_failed_save_leaves_the_old_file_whole(saved, monkeypatch):
    def full_disk(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        wavy_project().save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def damage(path, where, value):
    document = node = json.loads(path.read_text(encoding="utf-8"))
    *parents, last = where
    for key in parents:
        node = node[key]
    node[last] = value
    path.write_text(json.dumps(document), encoding="utf-8")


@pytest.mark.parametrize(
    ("where", "value", "cause"),
    [
        (["version"], VERSION + 1, "newer annsim"),
        (["format"], "other", "not an annsim project"),
        (["weights"], [1, 2], "finite weights"),
        (["weights"], {"array": 3}, "not an array"),
        (["network", "layers", 1, "size"], 10**9, "at most"),
        (["network", "layers", 1, "activation"], "exec", "no activation exec"),
        (["network", "links", 0, "mask"], [[True]], "does not match"),
        (["data", "subsets"], [0], "needs a subset"),
        (["data", "table", "columns", 0, "values"], [1], "one length"),
        (["recipe", 0, "rule", "lr"], -1, "above 0"),
        (["run", "history", "epoch"], 99999, "curves do not match"),
        (["run", "part_epoch", "order"], [10**6] * 140, "does not fit"),
        (["run", "part_epoch", "cursor"], 140, "does not fit"),
        (["run", "history", "series", 0], "trai", "curve that every run has"),
    ],
)
def test_a_damaged_project_is_refused_before_it_reaches_a_kernel(saved, where, value, cause):
    damage(saved, where, value)
    with pytest.raises(InputError, match=cause):
        load(saved).train()


@pytest.mark.parametrize(
    ("where", "value"), [("vectors", {"mean": [0]}), ("numbers", {"x": 1}), ("table", [[1]])]
)
def test_a_rule_state_that_does_not_fit_its_rule_is_begun_afresh(saved, where, value):
    whole = load(saved)
    damage(saved, ["run", "memory", where], value)
    opened = load(saved)
    assert whole.run.memory is not None and opened.run.memory is None
    assert opened.weights.tolist() == whole.weights.tolist()
    assert opened.train(epochs=whole.epoch + 1).epoch == whole.epoch + 1


@pytest.mark.parametrize(
    "content", [b"", b'{"format": "annsim", "ver', b"\xff\xfe\x00", b"[" * 10**5], ids=len
)
def test_what_is_not_json_is_refused(saved, content):
    saved.write_bytes(content)
    with pytest.raises(InputError, match="damaged or not a project"):
        load(saved)


def test_half_a_character_is_replaced_and_a_whole_one_is_kept(saved):
    damage(saved, ["notes"], "\ud800 \U0001f600")
    assert load(saved).notes == "? \U0001f600"


def test_a_wide_table_is_packed_although_each_column_is_short(tmp_path):
    cells = np.random.default_rng(0).normal(size=(5000, 60))
    project = Project(data=Dataset.prepare(as_table(cells)))
    project.save(tmp_path / "wide.annsim")
    assert len(json.loads((tmp_path / "wide.annsim").read_bytes())["arrays"]) == 21
    assert load(tmp_path / "wide.annsim") == project


def test_a_slip_of_the_hand_is_refused_by_its_line(tmp_path):
    (tmp_path / "p.annsim").write_text('{\n"format": "annsim",\n"version": 1,,\n"seed": 1\n}\n')
    with pytest.raises(InputError, match="at line 3"):
        load(tmp_path / "p.annsim")
