"""What a project must have before a study can be made of it."""

from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.faults import check_runnable, check_trainable
from annsim.project.model import learned_targets
from annsim.project.project import Project


def check_has_targets(project: Project) -> None:
    check_runnable(project)
    if not learned_targets(project):
        raise InputError(_("This study needs a rule that learns from targets."))


def check_supervised(project: Project) -> None:
    check_trainable(project)
    check_has_targets(project)


def check_trained(project: Project) -> None:
    if not project.trained and project.start_weights is None:
        raise InputError(_("The network has not been trained yet; train it first."))


def check_askable(project: Project) -> None:
    """For a study of rows that are made up, and so have no past."""
    check_has_targets(project)
    if project.network.is_recurrent:
        raise InputError(_("The network has a delayed link, so it has no one output per row."))
    check_trained(project)
