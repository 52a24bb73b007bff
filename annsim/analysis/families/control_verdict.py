"""The verdict on a controller, which comes from the scores alone, and warnings about its bench."""

from collections.abc import Sequence
from typing import NamedTuple

from annsim.analysis.families.control import CLEAR_WIN, ControlResult, FixedPids
from annsim.analysis.families.plant_model import model_warnings
from annsim.i18n import _, paragraph_of
from annsim.project.edits.control import bench_of
from annsim.project.project import Project
from annsim.project.templates.control import controller_named

MOSTLY_SATURATED = 0.5  # the share of steps at a limit from which the limits decide the trial


class ControlVerdict(NamedTuple):
    """One sentence that judges a controller, and one that gives the reason or the reservation."""

    headline: str
    detail: str = ""

    def __str__(self) -> str:
        return paragraph_of([sentence for sentence in self if sentence])


def control_verdict(results: Sequence[ControlResult], pids: FixedPids) -> ControlVerdict | None:
    """The verdict on the best of some controllers, or None until one has completed a trial."""
    complete = [each for each in results if each.trace.is_complete]
    if not complete:
        return None
    best = min(complete, key=lambda each: (not each.holds, not each.is_stable, each.cost))
    headline, detail = _sentences(best, pids)
    tuned, hindsight = pids.pid.cost, pids.hindsight.cost
    numbers = {
        "name": best.title,
        "time": len(best.trace) * best.trace.bench.sample_time,
        "of_tuned": best.cost / tuned if tuned else 1,
        "of_best": best.cost / hindsight if hindsight else 1,
    }
    details = [detail.format(**numbers)]
    if best.is_stable and all(_is_mostly_at_limit(each) for each in (best, pids.hindsight)):
        details.append(
            _("u is at a limit for most of the trial, so the reference may be out of reach.")
        )
    return ControlVerdict(headline.format(**numbers), paragraph_of(details))


def _is_mostly_at_limit(result: ControlResult) -> bool:
    return result.scores is not None and (result.scores.saturated or 0) > MOSTLY_SATURATED


def _failure(own: ControlResult) -> str:
    if own.trace.has_diverged:
        return _("{name} lost the loop, which diverged at {time:g} s.")
    if own.is_stable:
        return _("{name} does not keep y near the reference.")
    return _("{name} leaves the loop oscillating.")


def _whether_pids_hold(pids: FixedPids) -> str:
    if pids.pid.holds:
        return _("The tuned PID holds it steady.")
    if pids.hindsight.holds:
        return _("A fixed PID can hold it steady, if it is tuned in hindsight.")
    return _("The best fixed PID does not hold it steady either.")


def _sentences(own: ControlResult, pids: FixedPids) -> tuple[str, str]:
    pid = pids.pid
    if not own.holds:
        return _failure(own), _whether_pids_hold(pids)
    if own.beats_pid and pids.hindsight.trace.has_diverged:
        return _("{name} beats PID."), _("Every fixed PID that was tried diverged.")
    if own.beats_pid:
        return _("{name} beats PID."), _(
            "It costs {of_best:.2f} times as much as the best fixed PID, tuned in hindsight."
        )
    reservation = _against_hindsight(own, pids.hindsight)
    if own.controller == "pid" and own.cost == pid.cost:
        return _("The tuned PID holds the loop steady."), reservation
    if not pid.holds:
        return _("{name} holds the loop steady, and the tuned PID does not."), reservation
    if own.cost < CLEAR_WIN * pid.cost:
        return _("{name} costs {of_tuned:.2f} times as much as the tuned PID."), reservation
    if pid.cost < CLEAR_WIN * own.cost:
        headline = _("{name} is worse than the tuned PID, at {of_tuned:.2f} times its cost.")
        return headline, reservation
    return _("{name} is no better than the tuned PID."), reservation


def _against_hindsight(own: ControlResult, hindsight: ControlResult) -> str:
    if hindsight.cost < CLEAR_WIN * own.cost:
        return _(
            "It costs {of_best:.2f} times as much as the best fixed PID, which was tuned "
            "knowing the whole trial."
        )
    if not hindsight.holds:
        return _("The best fixed PID costs about as much, but does not hold it steady.")
    return _("A fixed PID that is tuned in hindsight does as well.")


def control_warnings(project: Project) -> list[str]:
    """Sentences on why a control project's results may mislead, or its controller do badly."""
    model, rule = bench_of(project).model, project.stage.rule
    found = model_warnings(model, bench_of(project).limits) if model else []
    if project.preparation is not None:
        found += controller_named(rule.name).warnings(project.preparation)
    return found
