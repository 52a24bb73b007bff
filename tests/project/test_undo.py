import numpy as np

from annsim.project.edits import setup, wiring
from annsim.project.undo import UndoHistory, own_bytes
from tests.support import wavy_project


def test_the_oldest_steps_go_when_the_budget_is_spent_and_shared_data_costs_nothing():
    project = wiring.change_layer(wavy_project(rows=100_000), "Hidden 1", size=10_000)
    history = UndoHistory(budget=2**20)
    for number in range(10):
        before, project = project, project.but(weights=np.full(project.weights.size, number))
        history.record("weights", before, project)
    assert len(history.past) == 3  # each holds 320 kB of weights, and none of the 2.4 MB of data
    assert history.undo(project).weights[0] == 8


def test_an_edit_after_undoing_ends_the_redo_list():
    first = wavy_project()
    history, second = UndoHistory(), setup.with_seed(first, 2)
    history.record("seed", first, second)
    history.record("seed", history.undo(second), setup.with_seed(first, 3))
    assert not history.future and len(history.past) == 1


def test_a_project_is_measured_while_another_thread_caches_one_of_its_properties():
    class Interrupting(np.ndarray):
        @property
        def nbytes(self):
            vars(project)["cached meanwhile"] = None
            return 8

    project = wavy_project()
    size = own_bytes(project, None)
    vars(project)["cached before"] = np.zeros(1).view(Interrupting)
    assert own_bytes(project, None) == size + 8
