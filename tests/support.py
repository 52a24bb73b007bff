"""Small projects for the tests to work on."""

from pathlib import Path

import numpy as np

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.split import Split
from annsim.data.table import Table
from annsim.project.edits import setup, wiring
from annsim.project.project import Project
from annsim.project.templates.backpropagation import multilayer
from annsim.project.values.recipe import Stage

SHARED = Path(__file__).parents[2] / "shared"
UNSPLIT = Split(validation=0, test=0)


def dataset(inputs, targets, split=UNSPLIT, scaling="none"):
    """Data from rows of inputs and rows of targets."""
    columns = [Column(name=f"x{i}", values=x) for i, x in enumerate(np.transpose(inputs), 1)]
    columns += [
        Column(name=f"y{i}", role="target", values=y)
        for i, y in enumerate(np.transpose(targets), 1)
    ]
    return Dataset.prepare(Table(columns=tuple(columns)), split, scaling)


def project_for(data, hidden, rule="trainlm", **settings):
    project = Project(data=data, recipe=(Stage.of(rule, **settings),))
    return wiring.with_network(project, multilayer(data.coding, hidden))


def wavy_project(rule="trainlm", rows=200, **settings):
    """A noisy function of two inputs, with validation and test rows."""
    random = np.random.default_rng(0)
    inputs = random.uniform(-2, 2, (rows, 2))
    targets = np.sin(inputs[:, :1]) * inputs[:, 1:] + random.normal(0, 0.05, (rows, 1))
    return project_for(dataset(inputs, targets, Split(), "mapminmax"), [6], rule, **settings)


def flat(blocks):
    return np.concatenate([np.ravel(block) for block in blocks.values()])


def example_2_3(course, rule, **settings):
    """The course's 1-5-1 curve fit, from its start weights."""
    example = course["example_2_3"]
    data = dataset(np.transpose(example["P"]), np.transpose(example["T"]))
    return setup.with_weights(project_for(data, [5], rule, **settings), flat(example["start"]))


def errors(project, series="training"):
    return project.run.history.curve(series)[1]


def timeless(project):
    """A project without its clock readings and checkpoints, which differ between equal runs."""
    history = project.run.history
    is_clock = np.array(history.series) == "seconds"
    history = history.but(
        lows=np.where(is_clock, 0, history.lows), highs=np.where(is_clock, 0, history.highs)
    )
    return project.but(run=project.run.but(seconds=0, history=history, checkpoints=()))
