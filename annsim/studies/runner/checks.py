"""What a project must have before a study can be made of it, or believed."""

from collections.abc import Collection

from annsim.analysis.diagnosis.run_checks import no_pattern
from annsim.analysis.model.learned_form import check_gives_own_values
from annsim.analysis.scores.held_out import held_out_predictions, lead
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.faults import check_runnable, check_trainable
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.values.model_table import MEAN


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


def guessing_sentences(project: Project, targets: Collection[str]) -> list[str]:
    """The sentence that names those of the targets which the model has not learned, if any."""
    data, table, model = project.dataset, current_table(project), model_in_use(project)
    if table and table.rows.size and model and (mean := table.model(MEAN)):
        pairs = zip(*(held_out_predictions(project, each) for each in (model, mean)), strict=True)
        guessed = [
            own.coding.name
            for own, guess in pairs
            if own.coding.name in targets and not lead(data, [own], [guess]).is_clear
        ]
    else:
        guessed = list(targets) if data.rows(Subset.training).size and no_pattern(project) else []
    sentence = _(
        "On new rows, the model predicts {targets} no better than guessing, so do not rely on this."
    )
    return [sentence.format(targets=listing(guessed, 12))] if guessed else []
