"""Networks of one layer, for the tests of the rules that train them."""

import numpy as np

from annsim.network.model import Layer
from annsim.network.single_layer import as_matrix
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.values.recipe import Stage
from annsim.rules.building import chain, input_layer
from annsim.rules.registry import RULES
from tests.support import dataset


def one_layer(rule, inputs, targets=(), start=None, layer=None, **settings):
    """Unscaled data, and the rule's usual neurons. `start` is w; by default it is zero."""
    data = dataset(np.array(inputs, float), np.array(targets, float))
    usual = {"activation": RULES[rule].activation, "bias": RULES[rule].takes_bias}
    neurons = {"size": data.coding.n_outputs or 1, **usual, **(layer or {})}
    network = chain([input_layer(data.coding), Layer(name="Output", **neurons)])
    blank = np.zeros(network.n_weights)
    project = Project(
        data=data, network=network, weights=blank, recipe=(Stage.of(rule, **settings),)
    )
    return setup.with_weights(project, blank if start is None else np.ravel(start))


def from_course(example, rule, **settings):
    start = example.get("start") and np.append(example["start"]["W"], example["start"]["b"])
    return one_layer(
        rule, np.transpose(example["P"]), np.transpose(example["T"]), start, **settings
    )


def matrix(project):
    """[W b]"""
    return as_matrix(project.network, project.weights)


def after_each_step(project, count):
    """w at the start, and after each of some steps."""
    trainer, found = Trainer(project), [project.weights]
    for _ in range(count):
        trainer.advance(1)
        found.append(trainer.run.weights.copy())
    return np.array(found)
