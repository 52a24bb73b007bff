"""Setting a drawn network up to be ticked by the clock, which needs no data but an input."""

import numpy as np

from annsim.data.patterns import inputs_only_data
from annsim.i18n import _
from annsim.network.layout import overlay
from annsim.project.project import Project
from annsim.project.values.recipe import Stage

MOST_TYPED_ROWS = 10


def is_ticked(project: Project) -> bool:
    return project.stage.rule.name == "tick"


def ticked(project: Project) -> Project:
    """The same weights under the clock. With no data, it gets a row of ones as its input."""
    if not is_ticked(project):
        model = project.shown_model[0]
        # Reset has to return to these, since the clock could never learn them again.
        project = project.but(
            recipe=(Stage.of("tick"),), run=None, trained=False, weights=model, start_weights=model
        )
    size, data = sum(layer.size for layer in project.network.visible), project.data
    if data is None:
        rows = np.ones((1, size))
    elif has_typed_input(project) and data.coding.n_inputs != size:
        rows = np.ones((data.table.n_rows, size))
        overlay(rows, data.inputs)
    else:
        return project
    return project.but(data=inputs_only_data(_("Inputs"), "x", rows.tolist()), run=None)


def has_typed_input(project: Project) -> bool:
    """Whether the data is a few rows of x1, x2, … to tick with, and no table of measurements."""
    data = project.data
    if data is None or not is_ticked(project) or not 0 < data.table.n_rows <= MOST_TYPED_ROWS:
        return False
    columns = enumerate(data.table.columns, 1)
    is_plain = all((it.name, it.role, it.kind) == (f"x{i}", "input", "number") for i, it in columns)
    return is_plain and data.scaling == "none" and not data.is_sequence
