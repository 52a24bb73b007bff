"""Why a run stopped and which epoch was kept, in words."""

from annsim.i18n import _
from annsim.project.project import Project


def verdict(project: Project) -> str:
    run = project.run
    if run is None:
        return _("Not trained yet.")
    reasons = {
        "paused": _("Paused at epoch {epoch:,}."),
        "diverged": _(
            "Diverged after epoch {epoch:,}, whose weights were the last finite ones; "
            "reset and try a smaller learning rate."
        ),
        "finished": _("The design is complete."),
        "goal": _("Reached the error goal at epoch {epoch:,}."),
        "epochs": _("Stopped at the limit of {epoch:,} epochs."),
        "time": _("Stopped at epoch {epoch:,}, when the time ran out."),
        "min_grad": _("Stopped at epoch {epoch:,}: the error has no slope left to follow."),
        "mu_max": _("Stopped at epoch {epoch:,}: no step lowers the error any further."),
        "no_descent": _("Stopped at epoch {epoch:,}: no step lowers the error any further."),
        "validation": _("Stopped at epoch {epoch:,}: the validation error no longer improves."),
    }
    sentences = [reasons[run.stopped_by].format(epoch=run.epoch)]
    if project.kept_epoch != run.epoch:
        kept = _("The model is that of epoch {epoch:,}, the best on the validation rows.")
        sentences.append(kept.format(epoch=project.kept_epoch))
    if run.is_finished and run.validation is None and run.test is None:
        sentences.append(_("No rows were held out, so the scores are for rows it has seen."))
    return " ".join(sentences)
