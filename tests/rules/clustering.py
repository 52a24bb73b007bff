"""Small clustering projects, on rows that are left as they are."""

from annsim.network.competition import competing_layer
from annsim.project.edits import setup
from annsim.project.edits.map_shape import change_map
from annsim.project.prediction.clusters import unit_weights
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.registry import template_for
from tests.support import dataset


def clusterer(rule, rows, sizes=None, topology=None, **settings):
    project = template_for(rule).build(Project(), dataset(rows, []), rule, sizes)
    if topology:
        project = change_map(project, "Map", topology=topology)
    return setup.with_settings(project, settings)


def prototypes(project):
    return unit_weights(project.network, project.weights, competing_layer(project.network))


def stepped(project, steps):
    trainer = Trainer(project)
    trainer.advance(steps)
    return trainer.snapshot()
