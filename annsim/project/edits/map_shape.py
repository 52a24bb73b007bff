"""Edits to the shape of a self-organising map."""

import math
from typing import Any

from annsim.network.lattice import lattice_of
from annsim.network.model import Grid, Layer
from annsim.project.edits import wiring
from annsim.project.project import Project

FLAT = ("square", "hexagonal")


def sides_of(layer: Layer) -> dict[str, int]:
    """The numbers of rows and columns of a two-dimensional map, or {} for any other layer."""
    lattice = lattice_of(layer)
    if lattice is None or layer.topology not in FLAT:
        return {}
    return {"rows": math.ceil(layer.size / lattice.columns), "columns": lattice.columns}


def change_map(project: Project, name: str, **changes: Any) -> Project:
    """Change a map's `topology`, `rows` or `columns`.

    A line that becomes a grid gains the units needed to fill its last row.
    """
    layer = project.network.layer(name)
    layer = layer.but(topology=changes.pop("topology", layer.topology))
    sides = sides_of(layer)
    grid = Grid.checked(**(sides | changes)) if sides else None
    return wiring.change_layer(project, name, topology=layer.topology, grid=grid)
