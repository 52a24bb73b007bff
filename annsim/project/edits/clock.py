"""Setting a project up for the `tick` rule, which runs a network in time and learns nothing."""

import numpy as np

from annsim.data.patterns import inputs_only_data
from annsim.i18n import _
from annsim.network.layout import overlay
from annsim.project.project import Project
from annsim.project.values.recipe import Stage

MOST_TYPED_ROWS = 10


def ticked(project: Project) -> Project:
    """The project under the `tick` rule, with the same weights.

    With no data, it gets a row of ones as its input. Typed inputs are resized to fit the network.
    """
    if not project.stage.rule.problem.runs_on_typed_input:
        model = project.shown_model[0]
        # These become the start weights for Reset, since `tick` could not learn them again.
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
    """Whether the data is just a few rows of inputs x1, x2, … for the `tick` rule."""
    data = project.data
    if not project.stage.rule.problem.runs_on_typed_input:
        return False
    if data is None or not 0 < data.table.n_rows <= MOST_TYPED_ROWS:
        return False
    columns = enumerate(data.table.columns, 1)
    is_plain = all((it.name, it.role, it.kind) == (f"x{i}", "input", "number") for i, it in columns)
    return is_plain and data.scaling == "none" and not data.is_sequence
