"""The diagnosis: checks that say what is wrong with a run or its set-up, and offer a fix.

A check is a small function from a project to a `Finding` or None. To add one, list it in
`SETUP_CHECKS` or `RUN_CHECKS`, before any check whose symptom it explains better. Where the cure
depends on the rule, the sentence names only the trouble, and the fix's label says what to do.
"""

from collections.abc import Callable
from dataclasses import dataclass

from annsim.analysis.auto_fit_summary import current_auto_fit
from annsim.analysis.diagnosis import fixes, symptoms
from annsim.analysis.diagnosis.free_runs import free_run_fix, poor_free_run_hint
from annsim.analysis.diagnosis.separability import inseparable_output
from annsim.analysis.diagnosis.time_series import (
    no_time_series_hint,
    time_series_hint,
    with_past_values,
)
from annsim.data.adapting import as_set_up
from annsim.data.split import FEWEST_ROWS_TO_SPLIT, Subset
from annsim.i18n import _, paragraph_of
from annsim.network.activations import ActivationForm
from annsim.network.single_layer import is_single_layer
from annsim.project.faults import Fix, find_faults, is_runnable
from annsim.project.model import cluster_layer, learned_targets
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES, template_for
from annsim.rules.automatic.base import AutomaticRule

SATURATED = 0.85  # of the hidden outputs; a healthy fit to one input can reach 0.8


@dataclass(frozen=True)
class Finding:
    """What the diagnosis says of a run, with a fix if it found one."""

    name: str  # for scripts, so never translated
    sentence: str  # what is wrong
    fix: Fix | None = None

    def as_json(self) -> dict[str, str | None]:
        fix = self.fix.label if self.fix else None
        return {"name": self.name, "sentence": self.sentence, "cure": fix}


Check = Callable[[Project], Finding | None]


def diagnose(project: Project) -> Finding | None:
    """The likeliest finding, if there is any. It may train briefly, to try out some fixes."""
    if find_faults(project) or not is_runnable(project):
        return None
    run = project.run
    has_ended = run is not None and run.is_finished
    has_diverged = run is not None and run.stopped_by == "diverged"
    if cluster_layer(project) and (finding := left_out_of_clusters(project)):
        return finding
    if not (project.stage.rule.problem.is_supervised and project.stage.rule.measure.is_error):
        # This rule does not aim at a good fit, so a poor fit is not reported.
        return divergence(project) if has_diverged else None
    if finding := no_time_series(project) or left_out_target(project):
        return finding
    if has_ended and not has_diverged and (finding := time_series(project)):
        return finding
    if (
        current_auto_fit(project) or isinstance(project.stage.rule, AutomaticRule)
    ) and not has_diverged:
        return None  # the automatic fit has tested the size, penalty and epochs on held-out rows
    if run is not None and run.stopped_by == "goal":
        return poor_free_run(project) or overfitting(project)
    checks = (divergence, *SETUP_CHECKS, *RUN_CHECKS) if has_ended else SETUP_CHECKS
    return next(filter(None, (check(project) for check in checks)), None)


def left_out_of_clusters(project: Project) -> Finding | None:
    """Check for a numeric column that clustering ignores because it is marked as a target.

    A file's last column is taken as its target by default. A target with classes is not reported,
    since it labels the clusters.
    """
    data = project.dataset
    if not (quantities := [each.name for each in data.table.targets if not each.is_text]):
        return None
    sentence = _("{name} is marked as a target, so the clusters take no account of it.")

    def as_inputs(project: Project) -> Project:
        table, rule = data.table.with_roles(inputs=quantities), project.stage.rule.name
        built = template_for(rule).build(project, data.with_table(table), rule)
        return built.but(recipe=project.recipe)

    fix = Fix(_("Make it an input"), as_inputs)
    return Finding("left_out_of_clusters", sentence.format(name=quantities[0]), fix)


def left_out_target(project: Project) -> Finding | None:
    """Check for a target with classes that a rule for pairs of patterns has set aside."""
    data = project.dataset
    if data.adaptation is None or data.table.n_rows < FEWEST_ROWS_TO_SPLIT:
        return None  # among a few patterns, the classes are their names
    learned = {column.name for column in data.table.targets}
    for target in as_set_up(data).table.targets:
        if target.is_text and target.name not in learned:
            sentence = _("{rule} recalls only numbers, so it does not predict {name}.")
            sentence = sentence.format(rule=project.stage.rule.name, name=target.name)
            return Finding("left_out_target", sentence, fixes.bp_network())
    return None


def time_series(project: Project) -> Finding | None:
    """Check for rows that look like a time series but are not treated as a sequence."""
    data = project.data
    if data is None or (sentence := time_series_hint(data)) is None:
        return None

    def with_lags(project: Project) -> Project:
        return TEMPLATES["bp"].apply(project.but(data=with_past_values(data)))

    fix = Fix(_("Use past values"), with_lags)
    return Finding("time_series", sentence, fixes.first_possible(project, [fix]))


def no_time_series(project: Project) -> Finding | None:
    """Check for a network for sequences on a table whose rows do not look like time steps."""
    if (sentence := no_time_series_hint(project.dataset)) is None:
        return None
    return Finding("no_time_series", sentence, fixes.first_possible(project, [fixes.bp_network()]))


def poor_free_run(project: Project) -> Finding | None:
    """Check for a sequence's model that runs free worse than the last value or a linear model."""
    if (sentence := poor_free_run_hint(project)) is None:
        return None
    if (fix := free_run_fix(project)) is None:
        sentence = paragraph_of([sentence, _("Leave the lags open, and let annsim fit a model.")])
    return Finding("poor_free_run", sentence, fix)


def unreachable_targets(project: Project) -> Finding | None:
    """Check for targets outside the range of the output activation."""
    network = project.network
    targets = project.dataset.targets(network.output_ranges())[
        project.dataset.rows(Subset.training)
    ]
    first = 0
    for layer in network.outputs:
        wanted, (low, high) = targets[:, first : first + layer.size], layer.output_range
        first += layer.size
        if wanted.min() < low - 1e-9 or wanted.max() > high + 1e-9:
            sentence = _(
                "The targets run from {least:,.5g} to {most:,.5g}, but {activation} only gives "
                "{low:g} to {high:g}. Use a linear output, or scale the data."
            ).format(
                least=wanted.min(),
                most=wanted.max(),
                activation=layer.activation,
                low=low,
                high=high,
            )
            options = [
                *fixes.scaled_data(project),
                fixes.other_activation([layer], "purelin"),
                *fixes.scaled_data(project, beyond=0),
            ]
            return Finding("unreachable_targets", sentence, fixes.first_possible(project, options))
    return None


def all_linear(project: Project) -> Finding | None:
    """Check for hidden layers that are all linear, and so add nothing."""
    hidden = symptoms.hidden_layers(project.network)
    if not hidden or any(
        it.kind != "sum" or it.function.form != ActivationForm.LINE for it in hidden
    ):
        return None
    sentence = _(
        "Every hidden layer is linear, so the network can do no more than one without them. "
        "Give them a curved activation."
    )
    fix = fixes.first_possible(project, [fixes.other_activation(hidden, "tansig")])
    return Finding("all_linear", sentence, fix)


def inseparable(project: Project) -> Finding | None:
    """Check for a single layer whose classes are not linearly separable.

    Step neurons must get every row right. Graded outputs may miss some, so they are reported only
    after a poor fit.
    """
    network, run = project.network, project.run
    forms = {layer.function.form for layer in network.outputs}
    if not is_single_layer(network) or forms & {
        ActivationForm.GAUSSIAN,
        ActivationForm.SQUARE,
        ActivationForm.WINNER,
        ActivationForm.SOFTMAX,
    }:
        return None
    if forms != {ActivationForm.STEP}:
        # Among three or more classes the largest output wins, which needs no line of its own.
        has_many_classes = any(target.width > 1 for target in learned_targets(project))
        if has_many_classes or not (run and run.is_finished and symptoms.fits_poorly(project)):
            return None
    if (name := inseparable_output(project)) is None:
        return None
    if network.n_inputs == 2:
        sentence = _(
            "No line can separate {name} from the other rows, so one layer will never get "
            "them all right. It takes a hidden layer."
        )
    else:
        sentence = _(
            "No line or plane can separate {name} from the other rows, so one layer will never "
            "get them all right. It takes a hidden layer."
        )
    return Finding("inseparable", sentence.format(name=name), fixes.bp_network())


def divergence(project: Project) -> Finding | None:
    """Check for a run that diverged, or whose error grew far instead of falling."""
    assert project.run is not None
    if project.run.stopped_by != "diverged":
        if project.stage.rule.effect.replaces_weights:
            return None  # a design has no steps that could overshoot
        # In a linear layer's bowl, an error that goes up and down is not diverging.
        can_relapse = not symptoms.is_linear_layer(project.network)
        has_relapsed = (
            can_relapse and symptoms.has_relapsed(project) and symptoms.fits_poorly(project)
        )
        if not (has_relapsed or symptoms.has_blown_up(project)):
            return None
    if reason := project.stage.rule.why_it_diverges:
        bounded = fixes.first_possible(project, [fixes.other_rule("oja")])
        return Finding("divergence", _(reason), bounded)
    if not project.stage.rule.problem.is_supervised:
        sentence = _("The weights grew without limit. Take smaller steps, or fewer of them.")
        fix = fixes.first_possible(project, fixes.other_rates(project, 0.1))
        return Finding("divergence", sentence, fix)
    sentence = _("The error grew instead of falling: each step overshoots.")
    options = [*fixes.scaled_data(project), *fixes.other_rates(project, 0.1, 0.01, 1e-3, 1e-4)]
    return _tried("divergence", sentence, project, options)


def stored_order(project: Project) -> Finding | None:
    """Check for a bad fit by a rule that takes the rows of a sorted table one by one."""
    shuffle = fixes.shuffled_rows(project)
    if not (shuffle and symptoms.is_sorted_by_target(project.dataset)):
        return None
    if not (symptoms.is_behind_least_squares(project) or symptoms.fits_poorly(project)):
        return None
    sentence = _(
        "Rows with like targets are stored together, and are learned in that order, so the last "
        "rows undo what the first ones taught."
    )
    fix = fixes.best_in_trials(project, shuffle)
    return Finding("stored_order", sentence, fix) if fix else None


def behind_least_squares(project: Project) -> Finding | None:
    """Check for a linear layer whose rule has ended far from the best weights."""
    assert project.run is not None
    # A rule that has reached its own minimum aims elsewhere, as under weight decay.
    if project.run.stopped_by == "min_grad" or not symptoms.is_behind_least_squares(project):
        return None
    sentence = _(
        "On these rows, {rule} ends far from the best weights for a linear layer, which least "
        "squares would find."
    ).format(rule=project.stage.rule.name)
    options = [*fixes.scaled_data(project), *fixes.other_rates(project, 0.1, 10, 100)]
    if not project.stage.rule.effect.is_gradual:
        options = []
    solved = fixes.least_squares(project)
    fix = fixes.best_in_trials(project, options, [solved])
    return Finding("behind_least_squares", sentence, fix) if fix else None


def too_simple(project: Project) -> Finding | None:
    """Check for a poor fit that more training cannot mend: a single layer's, or a design's."""
    assert project.run is not None
    is_final = is_single_layer(project.network) or project.run.stopped_by == "finished"
    has_rows_to_tell = project.dataset.table.n_rows >= FEWEST_ROWS_TO_SPLIT
    if not (is_final and has_rows_to_tell and symptoms.fits_poorly(project)):
        return None
    if symptoms.unexplained(project, project.weights) < symptoms.noise(project) + 0.1:
        return None  # no model would do much better
    sentence = _("The fit is poor, and more training would not mend it.")
    first, *others = fixes.other_models(project) or [fixes.bp_network()]
    options = [*fixes.automatic_spread(project), *fixes.resized(project, 2, 4), first]
    fix = fixes.best_in_trials(project, options, others)
    return Finding("too_simple", sentence, fix) if fix else None


def _tried(name: str, sentence: str, project: Project, options: list[Fix]) -> Finding:
    """A finding with the option that does best in a trial, or else with another model that does."""
    fix = fixes.best_in_trials(project, options, fixes.other_models(project))
    if fix is None:
        no_cure = _("No quick cure was found; more rows or other inputs may help.")
        sentence = paragraph_of([sentence, no_cure])
    return Finding(name, sentence, fix)


def saturation(project: Project) -> Finding | None:
    """Check for a poor fit in which most hidden outputs are saturated."""
    share = symptoms.saturated_share(project)
    if share < SATURATED or not symptoms.fits_poorly(project):
        return None
    sentence = _(
        "{share:.0%} of the hidden outputs are saturated (f′ < 0.01), so they hardly learn."
    ).format(share=share)
    options = [
        *fixes.scaled_data(project),
        *fixes.other_start(project),
        *fixes.other_rates(project, 0.1, 0.01, 1e-3),
    ]
    return _tried("saturation", sentence, project, options)


def overfitting(project: Project) -> Finding | None:
    """Check for a fit that is far better on the training rows than on the validation rows."""
    if project.run is None or project.run.validation is None:
        return None
    # After a validation stop, the last weights are discarded, so the kept weights are judged.
    weights = project.kept_weights if project.run.stopped_by == "validation" else project.weights
    seen = symptoms.unexplained(project, weights)
    unseen = symptoms.unexplained(project, weights, Subset.validation)
    if unseen < 3 * seen or unseen < seen + 0.25:
        return None
    sentence = _(
        "Overfitting: the network fits the training rows far better than the validation rows."
    )
    options = [
        *fixes.weight_decay(project),
        *fixes.automatic_spread(project),
        *fixes.resized(project, 0.5, 0.2),
    ]
    return _tried("overfitting", sentence, project, options)


def still_falling(project: Project) -> Finding | None:
    """Check for a run that reached its epoch or time limit while the error was still falling."""
    run = project.run
    if run is None or run.stopped_by not in ("epochs", "time"):
        return None
    series = ["training"] if run.validation is None else ["training", "validation"]
    if any(symptoms.recent_fall(project, name) < symptoms.STILL_FALLING for name in series):
        return None
    if symptoms.unexplained(project, project.weights) < 0.005:  # too little is left to matter
        return None
    sentence = _("The error was still falling when training stopped. Train for longer.")
    fix = fixes.first_possible(project, fixes.longer_training(project))
    return Finding("still_falling", sentence, fix)


def stopped_early(project: Project) -> Finding | None:
    """Check for a poor fit that the validation stop ended while the training error was falling."""
    if project.run is None or project.run.stopped_by != "validation":
        return None
    if symptoms.recent_fall(project) < symptoms.STILL_FALLING or not symptoms.fits_poorly(project):
        return None
    sentence = _(
        "The validation error stalled while the training error was still falling, and the fit is "
        "poor."
    )
    options = [
        *fixes.scaled_data(project),
        *fixes.longer_training(project),
        *fixes.other_start(project),
        *fixes.resized(project, 2, 4),
    ]
    return _tried("stopped_early", sentence, project, options)


def plateau(project: Project) -> Finding | None:
    """Check for a run that ended with a poor fit, which no earlier check has explained."""
    run = project.run
    if run is None or run.stopped_by == "finished" or project.stage.stop.epochs == 0:
        return None
    if not symptoms.fits_poorly(project) or symptoms.is_linear_layer(project.network):
        return None  # a linear layer's error is a bowl, which has no plateau
    sentence = _("Learning has stalled on a plateau, with a poor fit.")
    options = [
        *fixes.scaled_data(project),
        *fixes.other_start(project),
        *fixes.other_rates(project, 10, 100, 0.1),
        *(fixes.longer_training(project) if run.stopped_by == "validation" else []),
        *fixes.resized(project, 2, 4),
    ]
    return _tried("plateau", sentence, project, options)


# These checks apply before training too.
SETUP_CHECKS: tuple[Check, ...] = (unreachable_targets, inseparable, all_linear)
# These are for a run that has ended.
RUN_CHECKS: tuple[Check, ...] = (
    saturation,
    poor_free_run,
    overfitting,
    stored_order,
    still_falling,
    behind_least_squares,
    stopped_early,
    plateau,
    too_simple,
)
