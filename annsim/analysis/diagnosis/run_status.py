"""How a run is going, or why it stopped and which epoch was kept, in words."""

from annsim.analysis.diagnosis.symptoms import STILL_FALLING, has_blown_up, recent_fall
from annsim.i18n import _, ngettext, paragraph_of
from annsim.project.project import Project

FEWEST_EPOCHS_FOR_A_TREND = 8


def trend(project: Project) -> str:
    """What to say of a run in progress. It reads only the curves, so it takes no time."""
    run = project.run
    if project.stage.rule.is_clocked:
        return _("Running…")
    if run is None or run.epoch - run.stage_start < FEWEST_EPOCHS_FOR_A_TREND:
        return _("Training…")
    if not project.stage.rule.lowers_measure:
        return _("Training…")
    if has_blown_up(project):
        return _("Training: the error is growing.")
    if recent_fall(project) < STILL_FALLING:
        return _("Training: the error has levelled off.")
    if run.best and run.validation and run.validation > 1.2 * run.best.error:
        return _("Training: the error is still falling, but the validation error has risen.")
    return _("Training: the error is still falling.")


def _by_the_clock() -> dict[str, str]:
    return {
        "paused": _("Paused at step {epoch:,}."),
        "diverged": _("Not settled: the states grow without bound after step {epoch:,}."),
        "epochs": _("Not settled at step {epoch:,}, which is the limit."),
        "time": _("Not settled at step {epoch:,}, when the time ran out."),
        "stable": _("Stable at step {epoch:,}."),
        "cycle": _("A cycle of period {period:,.0f}: step {epoch:,} repeats an earlier state."),
    }


def _was_diverging(project: Project) -> bool:
    return project.stage.rule.lowers_measure and has_blown_up(project)


def verdict(project: Project) -> str:
    run = project.run
    if run is None:
        return _("Not trained yet.")
    reasons = {
        "paused": _("Paused at epoch {epoch:,}."),
        "diverged": _("Diverged after epoch {epoch:,}, whose weights were the last finite ones."),
        "finished": _(project.stage.rule.when_finished),
        "goal": _("Reached the error goal at epoch {epoch:,}."),
        "epochs": ngettext(
            "Stopped at the limit of {epoch:,} epoch.",
            "Stopped at the limit of {epoch:,} epochs.",
            run.epoch,
        ),
        "time": _("Stopped at epoch {epoch:,}, when the time ran out."),
        "min_grad": _("Stopped at epoch {epoch:,}: the error has no slope left to follow."),
        "mu_max": _("Stopped at epoch {epoch:,}: no step lowers the error any further."),
        "stable": _("Stable at epoch {epoch:,}: another would change nothing."),
        "cycle": _("Stopped at epoch {epoch:,}: an earlier state has returned, so it is a cycle."),
        "no_descent": _("Stopped at epoch {epoch:,}: no step lowers the error any further."),
        "validation": _("Stopped at epoch {epoch:,}: the validation error no longer improves."),
    }
    if project.stage.rule.is_clocked:
        reasons |= _by_the_clock()
        if project.stage.rule.cools:  # chance keeps it moving, so there is no settling to speak of
            reasons |= dict.fromkeys(("epochs", "time"), _("Stopped at step {epoch:,}."))
    elif run.stopped_by in ("epochs", "time") and _was_diverging(project):
        reasons[run.stopped_by] = _("Stopped at epoch {epoch:,}, and diverging: the error grew.")
    period = run.memory.numbers.get("period", 0) if run.memory else 0
    sentences = [reasons[run.stopped_by].format(epoch=run.epoch, period=period)]
    is_cut_short = project.stage.rule.is_clocked and run.stopped_by in ("epochs", "time")
    if (
        run.is_finished
        and run.memory is not None
        and (project.stage.rule.cools or not is_cut_short)
    ):
        sentences += project.stage.rule.remarks(project.network, run.memory.numbers)
    if project.kept_epoch != run.epoch:
        kept = _("The model is that of epoch {epoch:,}, the best on the validation rows.")
        sentences.append(kept.format(epoch=project.kept_epoch))
    is_scored = any(stage.rule.is_supervised for stage in project.recipe)
    if run.is_finished and is_scored and run.validation is None and run.test is None:
        sentences.append(_("No rows were held out, so the scores are for rows it has seen."))
    return paragraph_of(sentences)
