import numpy as np
import pytest

from annsim.data.examples.generators import Xor
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.project.edits.rows import add_row, change_row, remove_row
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from tests.support import wavy_project

FAR_AWAY = {"x1": 9.0, "x2": -9.0, "y1": 5.0}


def test_edits_keep_the_coding_the_subsets_and_the_weights_and_forget_the_best_score():
    before = wavy_project(epochs=4).train()
    test_row = before.data.rows(Subset.test)[0]
    after = remove_row(change_row(add_row(before, FAR_AWAY), test_row, FAR_AWAY), 199)
    assert after.data.coding is before.data.coding and after.weights is before.weights
    assert after.data.subsets.tolist() == [*before.data.subsets[:199], Subset.training]
    assert after.data.table.column("y1").values[[test_row, -1]].tolist() == [5, 5]
    assert before.run.best and not after.run.best and not after.run.is_finished
    assert after.train(epochs=6).epoch == 6


def paused_inside_an_epoch():
    trainer = Trainer(wavy_project("adam", batch_size=16, epochs=3))
    trainer.advance(3)
    return trainer.snapshot()


@pytest.mark.parametrize("turn", [0, 47, 48, -1])
def test_an_epoch_in_progress_presents_the_same_rows_and_then_the_new_one(turn):
    before = paused_inside_an_epoch()
    old = before.run.part_epoch
    after = add_row(remove_row(before, old.order[turn]), FAR_AWAY)
    new = after.run.part_epoch
    gone = before.data.table.inputs[0].values[old.order[turn]]
    was_to_come = before.data.table.inputs[0].values[old.order[old.cursor :]]
    to_come = after.data.table.inputs[0].values[new.order[new.cursor :]]
    assert to_come.tolist() == [*was_to_come[was_to_come != gone], 9.0]
    assert after.run.memory == before.run.memory and after.train().epoch == 3


def test_a_rule_s_table_is_not_carried_over_to_other_rows():
    before = paused_inside_an_epoch()
    memory = before.run.memory.but(table=np.zeros((140, 1)))
    after = add_row(before.but(run=before.run.but(memory=memory)), FAR_AWAY)
    assert after.run.memory is None and after.train().epoch == 3


@pytest.mark.parametrize(
    ("edit", "sentence"),
    [
        (lambda p: add_row(p, {"x1": 0, "x2": 0}), "every target"),
        (lambda p: change_row(p, 0, {"xor": "2"}), "new class"),
        (lambda p: change_row(p, 0, {"x1": np.inf}), "“inf” is not one"),
        (lambda p: change_row(p, 4, {"x1": 0}), "no row 5"),
        (lambda p: remove_row(remove_row(remove_row(remove_row(p, 0), 0), 0), 0), "last training"),
    ],
)
def test_an_impossible_edit_is_refused(edit, sentence):
    with pytest.raises(InputError, match=sentence):
        edit(Project(data=Xor().generate()))
