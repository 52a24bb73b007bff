import numpy as np
import pytest
from scipy.optimize import minimize

from annsim.engine.evaluate import outputs
from annsim.network.layout import Layout
from annsim.network.model import Link
from annsim.project import file
from annsim.project.project import Project
from annsim.project.runs import rewind
from annsim.project.templates.backpropagation import multilayer
from annsim.project.values.recipe import Stage
from annsim.rules.committee import small_start
from tests.support import dataset

X = np.random.default_rng(0).normal(size=(40, 2))
DATA = dataset(X, np.sin(X[:, :1]) * X[:, 1:])


def project(hidden, rule, weights=None, links=(), **settings):
    network = multilayer(DATA.coding, hidden)
    network = network.but(links=(*network.links, *links))
    weights = np.zeros(network.n_weights) if weights is None else weights
    recipe = (Stage.of(rule, **settings),)
    return Project(data=DATA, network=network, weights=weights, recipe=recipe)


@pytest.mark.parametrize("settings", [{"trainer": "trainbr"}, {"trainer": "lbfgs", "decay": 0.01}])
@pytest.mark.parametrize("links", [[], [Link(source="Input", target="Output")]])
def test_a_committee_answers_with_the_mean_of_networks_trained_apart(settings, links):
    committee = project([9], "committee", links=links, members=3, epochs=12, **settings)
    network = project([3], "lbfgs", links=links).network
    starts = committee.train(epochs=0).run.memory.table[:, 2 : 2 + network.n_weights]
    own = {name: value for name, value in settings.items() if name != "trainer"}
    apart = [project([3], settings["trainer"], w, links, epochs=12, **own).train() for w in starts]
    trained = committee.train()
    sound = [each for each in apart if each.run.error <= 10 * min(a.run.error for a in apart)]
    assert trained.run.memory.numbers["averaged"] == len(sound) >= 2
    mean = np.mean([outputs(network, each.weights, X) for each in sound], axis=0)
    assert outputs(trained.network, trained.weights, X) == pytest.approx(mean, abs=1e-10)


def test_a_member_that_has_failed_has_no_say():
    trained = project([12], "committee", members=2, epochs=100).train()
    table = trained.run.memory.table.copy()
    table[0, 1], table[0, 2:] = 1, 0  # it has stopped, with every weight at 0
    run = trained.run.reopened().but(memory=trained.run.memory.but(table=table))
    resumed = trained.but(run=run).train(epochs=101)
    assert resumed.run.memory.numbers["averaged"] == 1
    assert resumed.run.error < 0.01


def test_lbfgs_finds_the_minimum_that_scipy_does():
    network = multilayer(DATA.coding, [2])
    start = small_start(network, np.random.default_rng(1))
    targets, in_links = DATA.targets(network.output_ranges()), Layout(network).in_links()

    def criterion(w):
        return np.mean((outputs(network, w, X) - targets) ** 2) + 0.003 * np.sum(w[in_links] ** 2)

    found = project([2], "lbfgs", start, decay=0.003, epochs=300).train()
    assert found.run.stopped_by == "min_grad"
    assert criterion(found.weights) == pytest.approx(minimize(criterion, found.weights).fun)


def test_a_long_run_of_a_wide_committee_makes_a_small_file(tmp_path):
    trained = project([300], "committee", epochs=500).train()
    trained.save(tmp_path / "wide.annsim")
    assert (tmp_path / "wide.annsim").stat().st_size < trained.run.trail.weights.nbytes / 2


def test_a_saved_committee_is_replayed_exactly(tmp_path):
    committee = project([9], "committee", members=3, epochs=20)
    committee.train().save(tmp_path / "three.annsim")
    replayed = rewind.replay(file.load(tmp_path / "three.annsim"), (7, 0))
    assert np.array_equal(replayed.weights, committee.train(epochs=7).weights)
