"""Small tables for the tests of the checks."""

import numpy as np

from annsim.data.checks.find import find_checks
from annsim.data.checks.remedies import table_with_remedy
from annsim.data.column import Column
from annsim.data.table import Table


def table_of(**cells):
    """A table whose last column is the target, and whose other columns are all inputs."""
    columns = [_column(name, np.asarray(each)) for name, each in cells.items()]
    return Table(columns=(*columns[:-1], columns[-1].but(role="target")))


def _column(name, cells):
    if cells.dtype.kind != "U":
        return Column(name=name, values=cells.astype(float))
    labels, codes = np.unique(cells, return_inverse=True)
    return Column(name=name, kind="category", labels=labels.tolist(), values=codes.astype(float))


def measurements(n_rows=60, seed=0):
    """The cells of a clean experiment, by column."""
    random = np.random.default_rng(seed)
    speed, feed, depth = random.uniform(20, 80, (3, n_rows)).round(1)
    wear = (speed + 2 * feed + random.normal(0, 4, n_rows)).round(1)
    return {"speed": speed, "feed": feed, "depth": depth, "wear": wear}


def checks_of(table, kind, split=None):
    return [check for check in find_checks(table, split) if check.kind == kind]


def assert_every_remedy_cures(table, check):
    assert check.remedies
    for remedy in check.remedies:
        assert find_checks(table_with_remedy(table, remedy)) == [], remedy.label
