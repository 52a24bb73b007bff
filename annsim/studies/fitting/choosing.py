"""Making a row of the table of models the model, and making the model a row of the table."""

from concurrent.futures import Executor

import numpy as np

from annsim.errors import InputError
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.compared_models import (
    current_table,
    model_in_use,
    with_learned_weights,
    with_reliability,
)
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.values.model_table import OWN
from annsim.studies.fitting.automatic import side_by_side
from annsim.studies.fitting.table_rows import (
    as_row,
    on_table,
    row_of,
    set_up_fields,
    table_for,
    variant_of,
    with_baselines,
)
from annsim.studies.runner.checks import check_supervised
from annsim.studies.runner.pool import trained, workers
from annsim.studies.runner.study_run import StudyRun, Variant, bare, best_of_restarts


def with_model_chosen(project: Project, key: str, control: JobControl | None = None) -> Project:
    """The project with a row of its table as the trained model. The table and the studies stay.

    A row that has only its folds is first trained on all the rows, and keeps those weights.
    """
    table = current_table(project)
    if table is None or (model := table.model(key)) is None:
        raise InputError(_("The table of models has no such row for the present data; fit again."))
    if model is model_in_use(project):
        return project
    variant = variant_of(project, table, model)
    if model.weights is not None:
        return with_learned_weights(variant.project, model.weights)
    chosen, *_work = best_of_restarts(
        variant.start(), variant.restart_passes, control or JobControl()
    )
    _check_converged(chosen)
    # The model in use is known by its weights, and Restarted BP may end just where BP does. The
    # other row can make them again.
    for other in table.models:
        if other.weights is not None and np.array_equal(other.weights, chosen.kept_weights):
            table = table.with_model(other.but(weights=None))
    model = model.but(network=chosen.network, weights=chosen.kept_weights)
    # It is the trained model even if it needed no step, as for a constant target.
    return with_reliability(chosen.but(model_table=table.with_model(model), trained=True))


def with_own_model(
    project: Project, control: JobControl | None = None, executor: Executor | None = None
) -> Project:
    """The project with its trained network scored on the folds of its table, as the row "own".

    Each fold trains the same network by the same recipe, from start weights of its own. A project
    that has no table gets one, with the mean and the linear model.
    """
    control = control or JobControl()
    check_supervised(bare(project))
    if not project.trained:  # folds score a way of training, which typed weights did not come by
        raise InputError(_("The network has not been trained yet; train it first."))
    if model_in_use(project) and table_for(project) is project.model_table:
        return project
    if project.starts_from_matlab and project.run is None:
        raise InputError(_("Folds score a way of training, and not MATLAB's weights; train first."))
    if project.dataset.is_edited:  # the weights belong to cells and a coding that have gone
        project = trained(setup.reset(project), control)
    _check_converged(project)
    if not table_for(project).n_folds:
        raise InputError(_("No row of this table can be held out, so it has no folds."))
    with workers(executor) as pool:
        project = with_baselines(project, pool, lambda _progress: control.check())
        table = table_for(project)
        variant = on_table(Variant("", bare(project)), table)
        title = _("Your network {sizes}").format(sizes=project.network.sizes)
        if (model := row_of(variant, table)) is None:
            folds = enumerate(table.fold_rows())
            runs = [StudyRun(variant, n, held_out=rows, shuffles=True) for n, rows in folds]
            model = as_row(OWN, title, variant, table, side_by_side(pool, control.check, runs))
    if not model.is_complete:
        raise InputError(_("The training diverged in a fold, so the network has no fair score."))
    own = set_up_fields(project, table) | {"weights": project.kept_weights}
    table = table.with_model(model.but(key=OWN, title=title, **own))
    return with_reliability(project.but(model_table=table))


def _check_converged(project: Project) -> None:
    if project.run is not None and project.run.stopped_by == "diverged":
        raise InputError(_("The training diverged, so this model cannot be used."))
