"""Setting a drawn network up to be ticked by the clock, which needs no data but an input."""

import numpy as np

from annsim.data.patterns import plain_rows
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.recipe import Stage


def is_ticked(project: Project) -> bool:
    return project.stage.rule.name == "tick"


def ticked(project: Project) -> Project:
    """The same weights under the clock. Data that the network can take is kept as its inputs."""
    if not is_ticked(project):
        model = project.shown_model[0]
        # Reset has to return to these, since the clock could never learn them again.
        project = project.but(
            recipe=(Stage.of("tick"),), run=None, trained=False, weights=model, start_weights=model
        )
    size, data = sum(layer.size for layer in project.network.visible), project.data
    if data is not None and data.table.n_rows and data.coding.n_inputs == size:
        return project
    row = np.ones(size)
    if data is not None and has_typed_input(project):
        shared = min(size, data.coding.n_inputs)
        row[:shared] = data.inputs[0, :shared]
    recipe = (project.stage.with_settings({"row": 1}),)
    return project.but(data=plain_rows(_("Inputs"), "x", [row.tolist()]), recipe=recipe, run=None)


def has_typed_input(project: Project) -> bool:
    """Whether the data is only there to be ticked with, and so may be made to fit the network."""
    data = project.data
    return is_ticked(project) and data is not None and data.table.name == _("Inputs")
