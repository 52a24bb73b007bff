"""What a project must have before a study can be made of it."""

from annsim.analysis.model.learned_form import check_gives_own_values
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.faults import check_runnable, check_trainable
from annsim.project.model import learned_targets
from annsim.project.project import Project


def check_has_targets(project: Project) -> None:
    """Refuse a project that cannot predict, or whose rule does not learn from targets."""
    check_runnable(project)
    if not learned_targets(project):
        raise InputError(_("This study needs a rule that learns from targets."))


def check_supervised(project: Project) -> None:
    """Refuse a project that cannot be trained, or whose rule does not learn from targets."""
    check_trainable(project)
    check_has_targets(project)


def check_trained(project: Project) -> None:
    """Refuse a project whose weights were neither trained nor typed in."""
    if not project.trained and project.start_weights is None:
        raise InputError(_("The network has not been trained yet; train it first."))


def check_takes_any_row(project: Project) -> None:
    """Refuse a model that cannot predict for a made-up row.

    A made-up row has no past, so the network must have no delayed link.
    """
    check_has_targets(project)
    if project.network.is_recurrent:
        raise InputError(_("The network has a delayed link, so it has no one output per row."))
    check_gives_own_values(project)
    check_trained(project)
