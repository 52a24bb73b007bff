"""What the mean, the linear, the quadratic and the small model must all do."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from annsim.data.dataset import Dataset
from annsim.data.examples.generators import Plant
from annsim.data.folds import usual_folds
from annsim.engine.blas_threads import blas_threads
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.rules.automatic.base import Teacher
from annsim.rules.registry import RULES
from tests.rules.automatic.plain_tables import answers, column, data_of, designed
from tests.support import UNSPLIT

pytestmark = pytest.mark.parametrize("name", ["mean", "ridge", "quadratic", "small"])

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3))
Y = np.sin(2 * X[:, 0]) + X[:, 1] + RANDOM.normal(0, 0.2, 60)
TWO, THREE = np.where(Y > 0, "up", "down"), np.array(list("abc"))[np.digitize(Y, [-0.5, 0.5])]
TABLES = {
    "a quantity": lambda: data_of(X, Y),
    "three classes": lambda: data_of(X, THREE),
    "two targets of two classes": lambda: data_of(X, TWO, TWO[::-1]),
    "a quantity and classes": lambda: data_of(X, Y, THREE),
    "gaps and categories": lambda: data_of(
        np.where(X > 1, np.nan, X), TWO, more=[column("k", THREE)]
    ),
    "a constant target": lambda: data_of(X, np.full(60, 0.1)),
    "constant inputs": lambda: data_of(np.full((60, 2), 0.1), TWO),
    "a class of one row": lambda: data_of(X, ["rare", *THREE[1:]]),
    "two rows": lambda: data_of(X[:2], Y[:2]),
    "two rows of classes": lambda: data_of(X[:2], ["a", "b"]),
    "three rows": lambda: data_of(X[:3], ["a", "b", "c"]),
    "three groups": lambda: data_of(X, Y, groups=THREE),
    "many inputs": lambda: data_of(np.hstack([X, RANDOM.normal(size=(60, 200))]), Y),
    "a sequence": lambda: Dataset.prepare(
        Plant(rows=80).generate().table.but(horizon=6), UNSPLIT, "mapstd"
    ),
}


def on_threads_after_pickling(tasks):
    with blas_threads(), ThreadPoolExecutor(3) as pool:
        return list(pool.map(lambda task: pickle.loads(pickle.dumps(task))(JobControl()), tasks))


@pytest.mark.parametrize("table", TABLES)
def test_training_again_remakes_the_design_however_its_tasks_were_shared(name, table):
    rule, data = RULES[name], TABLES[table]()
    if not rule.suits(data):
        assert (name, table) == ("quadratic", "many inputs")
        return
    design = designed(rule, data, do_tasks=on_threads_after_pickling)
    assert len(design.by_fold) == len(usual_folds(data))
    assert all(np.isfinite(answers(model, data)).all() for model in [design.whole, *design.by_fold])
    network, weights = design.whole
    project = TEMPLATES[name].build(Project(seed=1), data, None)
    project = project.but(network=network, weights=np.ones(weights.size))
    assert np.array_equal(project.train().weights, weights)


@pytest.mark.parametrize("table", ["a quantity", "three classes", "three groups", "a sequence"])
def test_a_fold_s_model_does_not_depend_on_the_targets_that_it_holds_out(name, table):
    data = TABLES[table]()
    folds, (target,) = usual_folds(data), data.table.targets
    hidden = np.arange(folds[1][0], data.table.n_rows) if data.is_sequence else folds[1]
    values = target.values.copy()
    values[hidden] = np.roll(values[hidden], 2)
    columns = tuple(
        c.but(values=values) if c.name == target.name else c for c in data.table.columns
    )
    changed = data.but(table=data.table.but(columns=columns))

    def design_of(each):
        """A small network for classes is as honest as its teacher, which is tested apart."""
        teacher = Teacher(designed(RULES["quadratic"], each, folds), each)
        return designed(RULES[name], each, folds, teacher=teacher)

    before, after = design_of(data), design_of(changed)
    assert answers(before.by_fold[1], data) == pytest.approx(
        answers(after.by_fold[1], data), abs=1e-6
    )
    if name != "mean":  # which the order of the targets cannot change
        assert answers(before.whole, data) != pytest.approx(answers(after.whole, data), abs=1e-6)


def test_a_network_of_another_shape_is_refused_and_can_be_rebuilt(name):
    network = TEMPLATES["deep"].network(TABLES["a quantity"](), None)
    assert RULES[name]().check_network(network, 60).rebuild
