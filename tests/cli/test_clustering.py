"""Clustering a table of one's own, from the command line and from Python."""

import csv
import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import annsim
from annsim.analysis.diagnosis.checks import diagnose
from annsim.analysis.scores import clustering
from annsim.cli import run
from annsim.data.examples.samples import SAMPLES
from annsim.network.lattice import Lattice
from annsim.studies.fitting.fit import build
from tests.rules.clustering import prototypes

RULES = ["learnk", "learnsom", "learnsomb", "fuzzy_art"]
HEAPS = np.tile([[0, 0, 0], [5, 900, 0], [0, 900, 1]], (30, 1))
HEAPS = HEAPS + np.random.default_rng(0).normal(0, [0.1, 20, 0.02], HEAPS.shape)


@pytest.mark.parametrize("rule", RULES)
def test_fit_and_predict_give_each_row_of_a_file_its_cluster(rule, tmp_path, capsys):
    data, model, answers = (str(tmp_path / name) for name in ("in.csv", "m.annsim", "out.csv"))
    np.savetxt(data, HEAPS, delimiter=",", header="a,b,c", comments="")
    assert run(["fit", data, "--rule", rule, "-o", model, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["metrics"]["cluster"]["training"]["rows"] == 90
    run(["predict", model, data, "-o", answers])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        names, *rows = csv.reader(file)
    found = [row[-1] for row in rows]
    assert names == ["a", "b", "c", "cluster"]
    assert all(cluster.isdecimal() for cluster in found)
    by_heap = [set(found[heap::3]) for heap in range(3)]
    assert sum(map(len, by_heap)) == len(set(found)) < 45  # no cluster spans two heaps


def test_a_map_s_scores_are_those_of_its_definition_and_a_target_only_labels_it():
    table = SAMPLES["iris"].load().table
    name = table.targets[0].name
    trained = annsim.fit(table, name, rule="learnsom", hidden=(5, 6), topology="hexagonal")
    scores = annsim.metrics(trained)["cluster"]["training"]
    won_by = cdist(trained.data.inputs, prototypes(trained)).argmin(axis=1)
    species = table.targets[0].values.astype(int)
    agreeing = sum(np.bincount(species[won_by == unit]).max() for unit in set(won_by))
    assert trained.network.n_inputs == 4 and np.array_equal(trained.predict(table), won_by + 1)
    assert scores == {
        "rows": 150,
        "clusters": len(set(won_by)),
        "quantisation_error": pytest.approx(trained.run.error),
        "topographic_error": pytest.approx(trained.run.memory.numbers["topographic error"]),
        "purity": pytest.approx(agreeing / 150),
    }
    assert scores["purity"] > 0.9


@pytest.mark.parametrize("kind", [{"rule": "learnsom"}, {"template": "sofm"}, {"rule": "oja"}])
def test_a_last_column_is_an_input_unless_it_holds_classes(kind):
    table = SAMPLES["iris"].load().table
    name = table.targets[0].name
    assert [each.name for each in build(table, **kind).data.table.targets] == [name]
    assert build(table, inputs=name, **kind).network.n_inputs == 7
    assert build(HEAPS, **kind).network.n_inputs == 3


def test_the_u_matrix_is_each_unit_s_mean_distance_from_its_neighbours():
    found = clustering.neighbour_distances(Lattice("line", 3, 3), np.array([[0.0], [1], [4]]))
    assert found.tolist() == [1, 2, 3]


def test_a_quantity_that_is_left_out_as_a_target_is_pointed_out():
    project = annsim.fit(HEAPS[:, :2], HEAPS[:, 2], rule="learnk", task="regression")
    cured = diagnose(project).fix.edit(project).train()
    assert cured.network.n_inputs == 3 and diagnose(cured) is None


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"rule": "learnk", "topology": "ring"}, "Only a map"),
        ({"rule": "learnsom", "topology": "torus"}, "hexagonal"),
        ({"rule": "learnsom", "hidden": (2, 2, 2)}, "rows and columns"),
        ({"rule": "learnk", "hidden": 0}, "one size"),
        ({"rule": "learnlv1"}, "is a quantity"),
    ],
)
def test_a_choice_that_does_not_suit_is_named(choices, cause):
    with pytest.raises(annsim.InputError, match=cause):
        annsim.fit(HEAPS, **choices)
