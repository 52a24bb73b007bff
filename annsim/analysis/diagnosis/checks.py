"""The diagnosis: checks that say what is wrong with a run or its set-up, and offer a fix.

A check is a small function from a project to a `Finding` or None. To add one, list it in
`SETUP_CHECKS` or `RUN_CHECKS`, before any check whose symptom it explains better. Where the cure
depends on the rule, the sentence names only the trouble, and the fix's label says what to do.
"""

from collections.abc import Callable

from annsim.analysis.auto_fit_summary import current_auto_fit
from annsim.analysis.diagnosis import run_checks, setup_checks
from annsim.analysis.diagnosis.finding import Finding
from annsim.project.faults import find_faults, is_runnable
from annsim.project.model import cluster_layer
from annsim.project.project import Project
from annsim.rules.automatic.base import AutomaticRule

Check = Callable[[Project], Finding | None]

# These checks apply before training too.
SETUP_CHECKS: tuple[Check, ...] = (
    setup_checks.unreachable_targets,
    setup_checks.inseparable,
    setup_checks.all_linear,
)
# These are for a run that has ended.
RUN_CHECKS: tuple[Check, ...] = (
    run_checks.divergence,
    run_checks.kept_from_matlab,
    run_checks.no_pattern,
    *SETUP_CHECKS,
    run_checks.saturation,
    run_checks.poor_free_run,
    run_checks.overfitting,
    run_checks.stored_order,
    run_checks.still_falling,
    run_checks.behind_least_squares,
    run_checks.stopped_early,
    run_checks.plateau,
    run_checks.too_simple,
    run_checks.no_better_than_mean,
    run_checks.fails_on_test_rows,
)
# Only these are for a run that has reached its goal, since the user asked for no closer fit.
GOAL_CHECKS: tuple[Check, ...] = (
    run_checks.kept_from_matlab,
    run_checks.no_pattern,
    run_checks.poor_free_run,
    run_checks.overfitting,
    run_checks.no_better_than_mean,
    run_checks.fails_on_test_rows,
)


def diagnose(project: Project) -> Finding | None:
    """The likeliest finding, if there is any. It may train briefly, to try out some fixes."""
    if find_faults(project) or not is_runnable(project):
        return None
    run = project.run
    has_ended = run is not None and run.is_finished
    has_diverged = run is not None and run.stopped_by == "diverged"
    if cluster_layer(project) and (finding := setup_checks.left_out_of_clusters(project)):
        return finding
    if not (project.stage.rule.problem.is_supervised and project.stage.rule.measure.is_error):
        # This rule does not aim at a good fit, so a poor fit is not reported.
        return run_checks.divergence(project) if has_diverged else None
    if finding := setup_checks.no_time_series(project) or setup_checks.left_out_target(project):
        return finding
    if has_ended and not has_diverged and (finding := setup_checks.time_series(project)):
        return finding
    if (
        current_auto_fit(project) or isinstance(project.stage.rule, AutomaticRule)
    ) and not has_diverged:
        return None  # the automatic fit has tested the size, penalty and epochs on held-out rows
    checks = RUN_CHECKS if has_ended else SETUP_CHECKS
    if run is not None and run.stopped_by == "goal":
        checks = GOAL_CHECKS
    return next(filter(None, (check(project) for check in checks)), None)
