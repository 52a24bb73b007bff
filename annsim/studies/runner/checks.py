"""What a project must have before a study can be made of it, or believed."""

from collections.abc import Collection

from annsim.analysis.diagnosis.patterns import shows_pattern
from annsim.analysis.model.learned_form import check_gives_own_values
from annsim.analysis.scores.held_out import LEAST_GAIN, guessed_targets
from annsim.analysis.scores.metrics import compare
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.project.compared_models import model_in_use
from annsim.project.faults import check_runnable, check_trainable
from annsim.project.model import learned_targets
from annsim.project.project import Project

LEAST_AUC = 0.6  # guessing has 0.5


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
    model = model_in_use(project)
    doubted = guessed_targets(project, model) if model else _guessed_on_its_split(project)
    guessed = [name for name in targets if name in doubted]
    sentence = _(
        "On new rows, the model predicts {targets} no better than guessing, so do not rely on this."
    )
    return [sentence.format(targets=listing(guessed, 12))] if guessed else []


def _guessed_on_its_split(project: Project) -> list[str]:
    """The targets that a network has not learned, by its validation and test rows.

    With no such rows, it is every target or none, by whether the training rows show any pattern.
    """
    data = project.dataset
    if not data.rows(Subset.training).size:
        return []
    if data.rows(Subset.training).size == data.usable.sum():
        return [] if shows_pattern(project) else [each.name for each in data.coding.targets]
    guessed = []
    for found in compare(project, project.kept_weights):
        scores = found.only(found.subsets != Subset.training).pooled_scores()
        score, least = (scores["r2"], LEAST_GAIN) if "r2" in scores else (scores["auc"], LEAST_AUC)
        if score is not None and score < least:
            guessed.append(found.coding.name)
    return guessed
