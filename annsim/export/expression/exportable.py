"""Which models can be exported, and as what. Each refusal names the formats that work."""

from annsim.errors import InputError
from annsim.export.expression.forward_pass import unsupported
from annsim.i18n import _
from annsim.project.faults import check_runnable
from annsim.project.project import Project


def check_exportable(project: Project) -> None:
    """Raise `InputError` if the model cannot be written in any format."""
    problem = project.stage.rule.problem
    if not problem.has_network:
        raise InputError(_("This project has no network to export; export a report instead."))
    if problem.has_states:
        raise InputError(
            _("This network settles to its answer, and has no formula; export a report instead.")
        )
    check_runnable(project)
    for layer in project.network.layers:
        if layer.kind not in ("input", "sum", "distance"):
            raise unsupported(layer)


def check_formula(project: Project) -> None:
    """Raise `InputError` unless the network is one formula from its inputs to its outputs."""
    if project.stage.rule.problem.product == "controller":
        raise InputError(_("A controller keeps a state; export it as Python, C or MATLAB."))
    check_exportable(project)
    if project.network.is_recurrent:
        raise InputError(
            _("This network keeps a state from step to step; export it as Python, C or MATLAB.")
        )
    table = project.dataset.table
    in_formulas = {name for s in table.derivations.values() for name in (s.name, *s.columns)}
    if any(table.series_steps(c) for c in table.columns if c.is_modelled and c.name in in_formulas):
        raise InputError(
            _("A derived column meets a season or differences here; export Python, C or MATLAB.")
        )


def check_stateless(project: Project) -> None:
    """Raise `InputError` unless the answer for a row follows from the last few rows alone."""
    check_formula(project)
    if needs_state(project):
        raise InputError(
            _(
                "This model has a season or differences; export it as Python, C or MATLAB, or as "
                "an equation."
            )
        )


def needs_state(project: Project) -> bool:
    """Whether the model has delayed links, a season or differences."""
    table = project.dataset.table
    return project.network.is_recurrent or any(
        table.series_steps(column) for column in table.columns if column.is_modelled
    )
