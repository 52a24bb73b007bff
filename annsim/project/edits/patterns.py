"""Edits to data whose rows are pictures. A pattern's index counts the training rows only."""

from collections.abc import Sequence

import numpy as np

from annsim.data import patterns
from annsim.data.column import Column, Role
from annsim.data.dataset import Dataset
from annsim.data.patterns import Shape
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _
from annsim.network.model import Grid
from annsim.project.edits import setup, wiring
from annsim.project.edits.rows import change_row, remove_row
from annsim.project.project import Project


def _columns(data: Dataset, role: Role) -> list[Column]:
    return data.table.inputs if role == "input" else data.table.targets


def shape_of(data: Dataset, role: Role) -> Shape | None:
    """The shape of the input or target pictures, or None if those columns are not pixels."""
    return patterns.picture_shape(_columns(data, role))


def main_side(data: Dataset) -> Role:
    """The side of the pattern pairs, input or target, that has the larger pictures."""
    return "target" if data.coding.n_outputs > data.coding.n_inputs else "input"


def painted(project: Project, index: int, role: Role, signs: np.ndarray) -> Project:
    """Set the pixels of one pattern's input or target: on where `signs` is positive."""
    row = int(project.dataset.rows(Subset.training)[index])
    values = patterns.levels_of(project.dataset, role).values(np.where(signs > 0, 1, -1))
    pairs = zip(_columns(project.dataset, role), values.tolist(), strict=True)
    cells = {column.name: value for column, value in pairs if column.values[row] != value}
    return change_row(project, row, cells)


def added(project: Project, names: Sequence[str], signs: np.ndarray) -> Project:
    """Add the rows of `signs` as patterns. In a set of pairs, each gets a random partner."""
    data = project.dataset
    random = np.random.default_rng([project.seed, data.table.n_rows])
    new: dict[str, np.ndarray] = {}
    roles: tuple[Role, ...] = ("input", "target")
    for role in roles:
        columns = _columns(data, role)
        own = (
            signs if role == main_side(data) else random.choice([-1, 1], (len(signs), len(columns)))
        )
        values = patterns.levels_of(data, role).values(own)
        new |= {column.name: cells for column, cells in zip(columns, values.T, strict=True)}
    naming, longer = patterns.naming_column(data.table), []
    for column in data.table.columns:
        if column is naming:
            labels = tuple(dict.fromkeys([*column.labels, *filter(None, names)]))
            codes = [labels.index(name) if name else np.nan for name in names]
            longer.append(column.but(labels=labels, values=np.append(column.values, codes)))
        else:
            cells = new.get(column.name, np.full(len(signs), np.nan))
            longer.append(column.but(values=np.append(column.values, cells)))
    subsets = np.append(data.subsets, np.full(len(signs), Subset.training))
    grown = data.but(table=data.table.but(columns=tuple(longer)), subsets=subsets)
    return project.but(data=grown, run=None)


def removed(project: Project, index: int) -> Project:
    """Delete a pattern.

    The rule's `pattern` setting keeps to the same pattern or, if that is deleted, to the one
    before.
    """
    project = remove_row(project, int(project.dataset.rows(Subset.training)[index]))
    chosen = project.stage.settings().get("pattern", 0)
    return setup.with_settings(project, {"pattern": max(chosen - 1, 1)} if chosen > index else {})


def resized(project: Project, shape: Shape) -> Project:
    """Resample the pictures of the main side to a new shape, and resize their layer to match."""
    data, network = project.dataset, project.network
    role = main_side(data)
    layers = network.visible if role == "input" else network.outputs
    if (old := shape_of(data, role)) is None or len(layers) != 1:
        raise InputError(_("Only the pictures of one layer can be resized."))
    pictures = np.column_stack([column.values for column in _columns(data, role)]).reshape(-1, *old)
    rows, columns = (
        ((np.arange(new) + 0.5) * was / new).astype(int)
        for was, new in zip(old, shape, strict=True)
    )
    pixels = patterns.pixel_columns(pictures[:, rows][:, :, columns], role)
    others = [column for column in data.table.columns if column.role != role]
    project = setup.with_data(project, data.with_table(data.table.but(columns=(*others, *pixels))))
    project = wiring.change_layer(
        project, layers[0].name, grid=Grid(rows=shape[0], columns=shape[1])
    )
    return setup.with_settings(project, {"cue": ""} if "cue" in project.stage.settings() else {})
