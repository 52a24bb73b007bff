"""A control project as a step function from the reference r and the reading y to u."""

from annsim.analysis.families.control import settings_in_use
from annsim.analysis.families.control_verdict import control_warnings
from annsim.analysis.scores.control import trace_of, trial_scores
from annsim.export.expression.computation import MAKER
from annsim.export.expression.control.loop import ExportedLoop
from annsim.export.expression.control.pids import adaptive_pid, fixed_pid
from annsim.export.expression.control.predictive import predictive_control
from annsim.export.expression.control.recurrent import drnn_control
from annsim.export.expression.stateful import StepFunction, When
from annsim.export.expression.terms import Op
from annsim.i18n import _
from annsim.project.project import Project
from annsim.rules.base import Effect
from annsim.rules.control.adaptive import AdaptivePid
from annsim.rules.control.predictive import PredictiveControl
from annsim.rules.control.problem import ClosedLoop
from annsim.rules.control.recurrent import DrnnControl


def controller_step(project: Project) -> StepFunction:
    """The step of a prepared project's controller, from rest and with its present weights."""
    problem, rule = ClosedLoop.posed_by(project), project.stage.rule
    delay = problem.bench.delay
    if isinstance(rule, PredictiveControl):
        loop = ExportedLoop(problem, project.weights, 3, delay + 2)
        wanted = predictive_control(loop, settings_in_use(project))
    elif isinstance(rule, DrnnControl):
        loop = ExportedLoop(problem, project.weights, 2, 1)
        wanted = drnn_control(loop, rule)
    elif isinstance(rule, AdaptivePid):
        loop = ExportedLoop(problem, project.weights, 2, max(delay, 2))
        wanted = adaptive_pid(loop, rule)
    else:
        loop = ExportedLoop(problem, project.weights, 1, 1)
        wanted = fixed_pid(loop)
    loop.act(wanted)
    are_finite = Op.ALL(*(Op.FINITE(argument.at()) for argument in loop.arguments))
    statements = [When(are_finite, loop.body)]
    return StepFunction(loop.arguments, tuple(loop.state), statements, loop.u, _usage(project))


def controller_heading(project: Project) -> tuple[str, ...]:
    made = _("The controller {rule}, exported by {maker}.")
    tried = _("It was tried only in simulation. Test it with care before it drives a real plant.")
    heading = made.format(rule=project.stage.rule.name, maker=MAKER)
    return heading, _trial_warning(project) or tried, *control_warnings(project)


def controller_warnings(project: Project) -> list[str]:
    """The warnings about the controller's latest trial, and about its bench."""
    return list(filter(None, [_trial_warning(project), *control_warnings(project)]))


def _trial_warning(project: Project) -> str:
    """A warning unless the controller held the loop for the whole of its latest trial."""
    trace = trace_of(project)
    if (scores := trial_scores(trace)) is None:
        return _("This controller has not been tried, even in simulation.")
    if not trace.is_complete:
        return _("This controller was exported before the end of its simulated trial.")
    if scores.status != "stable":
        return _(
            "This controller was not stable in simulation, so do not let it drive a real plant."
        )
    return "" if scores.follows else _("In simulation, it did not keep y near the reference.")


def _usage(project: Project) -> tuple[str, ...]:
    bench = ClosedLoop.posed_by(project).bench
    timing = _(
        "Call it every {time:.12g} s, with the reference r and the sensor's reading y, and give "
        "the plant the u that it returns. All are in the plant's units, and u is from {low:.12g} "
        "to {high:.12g}."
    )
    rest = _("It starts as if the plant had been at rest, with y = {y:.12g} and u = {u:.12g}.")
    learning = _(
        "In each call any identifier learns first, then the controller learns, and then it gives u "
        "with its new weights. Set the state's learning to 0 to keep the weights as they are."
    )
    trained = _(
        "It starts from the weights that its trials have left, so it acts as in the next trial, "
        "and not as in the last."
    )
    learns = project.stage.rule.effect is not Effect.NONE
    of_log = _(
        "Its plant was a model of a log, so that time must be the time between the log's rows."
    )
    return (
        timing.format(time=bench.sample_time, low=bench.limits[0], high=bench.limits[1]),
        *([of_log] if bench.model else []),
        rest.format(y=bench.start_output, u=bench.start_input),
        *([trained] if learns and len(trace_of(project)) else []),
        learning if learns else _("It does not learn."),
        _("If r or y is not a finite number, it returns the last u and changes nothing."),
    )
