"""Tables and short cuts for the tests of the plain automatic rules."""

import numpy as np

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.folds import usual_folds
from annsim.data.table import Table
from annsim.engine.evaluate import outputs
from annsim.rules.automatic.base import DesignRequest
from tests.support import UNSPLIT


def column(name, cells, role="input"):
    """A column of numbers, or of classes if the cells are text."""
    cells = np.asarray(cells)
    if cells.dtype.kind != "U":
        return Column(name=name, role=role, values=cells.astype(float))
    labels, codes = np.unique(cells, return_inverse=True)
    values = codes.astype(float)
    return Column(name=name, role=role, kind="category", values=values, labels=tuple(labels))


def data_of(inputs, *targets, groups=None, more=()):
    columns = [column(f"x{i}", x) for i, x in enumerate(np.transpose(inputs), 1)]
    columns += [*more, *(column(f"y{i}", y, "target") for i, y in enumerate(targets, 1))]
    columns += [] if groups is None else [column("group", groups, "group")]
    return Dataset.prepare(Table(columns=tuple(columns)), UNSPLIT, "mapstd")


def designed(rule, data, folds=None, **more):
    return rule().design(DesignRequest(data, folds or usual_folds(data), seed=1, **more))


def answers(model, data):
    """The coded outputs for every row: for classes, these are the probabilities."""
    return outputs(*model, data.inputs)


def predictions(model, data):
    """The first target's values in its own units, or its class numbers."""
    return data.coding.decode(answers(model, data), model.network.output_ranges())[0]
