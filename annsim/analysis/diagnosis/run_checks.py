"""The checks of a run that has ended: why its fit is poor, and which fix helps in a trial."""

from annsim.analysis.diagnosis import fixes, symptoms
from annsim.analysis.diagnosis.finding import Finding
from annsim.analysis.diagnosis.free_runs import free_run_fix, poor_free_run_hint
from annsim.analysis.diagnosis.patterns import gain_over_mean, has_learned, shows_pattern
from annsim.data.split import FEWEST_ROWS_TO_SPLIT, Subset
from annsim.i18n import _, paragraph_of
from annsim.network.single_layer import is_single_layer
from annsim.project.faults import Fix
from annsim.project.project import Project

SATURATED = 0.85  # of the hidden outputs; a healthy fit to one input can reach 0.8
FEWEST_HELD_OUT = 5  # rows, to judge a model by


def divergence(project: Project) -> Finding | None:
    """Check for a run that diverged, or whose error grew far instead of falling."""
    assert project.run is not None
    if project.run.stopped_by != "diverged" and not _has_grown(project):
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
    return _tried("divergence", sentence, project, options, lambda it: not _has_grown(it))


def _has_grown(project: Project) -> bool:
    """Whether the error ended far above its start or, with a poor fit, far above its lowest."""
    if project.stage.rule.effect.replaces_weights:
        return False  # a design has no steps that could overshoot
    # In a linear layer's bowl, an error that goes up and down is not diverging.
    can_relapse = not symptoms.is_linear_layer(project.network)
    has_relapsed = can_relapse and symptoms.has_relapsed(project) and symptoms.fits_poorly(project)
    return has_relapsed or symptoms.has_blown_up(project)


def kept_from_matlab(project: Project) -> Finding | None:
    """Check for further training that has left a network from MATLAB as it was."""
    if not (project.starts_from_matlab and project.epoch > 0 and project.kept_epoch == 0):
        return None
    sentences = [_("MATLAB's weights were kept, since no epoch did better on the validation rows.")]
    if project.may_know_held_out_rows:
        sentences.append(_("If MATLAB trained on those rows, they favour its weights."))
    sentences.append(_("Add new rows to train it further, or fit your data afresh."))
    return Finding("kept_from_matlab", paragraph_of(sentences))


def no_pattern(project: Project) -> Finding | None:
    """Check for a model that has learned next to nothing, from rows that show no pattern."""
    data = project.dataset
    if data.is_sequence or data.table.n_rows < FEWEST_ROWS_TO_SPLIT:
        return None
    if has_learned(project) or shows_pattern(project):
        return None
    sentence = _(
        "No pattern was found: the model is not clearly better than ignoring its inputs, and rows "
        "with like inputs do not have like targets. There may be nothing to learn from them."
    )
    return Finding("no_pattern", sentence)


def saturation(project: Project) -> Finding | None:
    """Check for a poor fit in which most hidden outputs are saturated.

    The latest weights may fit well while those that were kept, which are the model, do not.
    """
    for judged in (project, project.but(weights=project.kept_weights)):
        share = symptoms.saturated_share(judged)
        if share >= SATURATED and symptoms.fits_poorly(judged):
            break
    else:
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


def poor_free_run(project: Project) -> Finding | None:
    """Check for a sequence's model that runs free worse than the last value or a linear model."""
    if (sentence := poor_free_run_hint(project)) is None:
        return None
    if (fix := free_run_fix(project)) is None:
        sentence = paragraph_of([sentence, _("Leave the lags open, and let annsim fit a model.")])
    return Finding("poor_free_run", sentence, fix)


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
    return _tried("overfitting", sentence, project, _smoother(project))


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
    fix = fixes.best_in_trials(project, shuffle, is_cured=has_learned)
    return Finding("stored_order", sentence, fix) if fix else None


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
    fix = fixes.best_in_trials(
        project, options, [solved], is_cured=lambda it: not symptoms.is_behind_least_squares(it)
    )
    return Finding("behind_least_squares", sentence, fix) if fix else None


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
    fix = fixes.best_in_trials(project, options, others, is_cured=has_learned)
    return Finding("too_simple", sentence, fix) if fix else None


def no_better_than_mean(project: Project) -> Finding | None:
    """Check for a model that fails on the validation rows, which no earlier check has explained."""
    if not _fails_on(project, Subset.validation):
        return None
    sentence = _("On the validation rows, the model does no better than ignoring its inputs.")
    return _tried("no_better_than_mean", sentence, project, _smoother(project))


def fails_on_test_rows(project: Project) -> Finding | None:
    """Check for a model that fails on the test rows. It has no fix: they must guide no choice."""
    if not _fails_on(project, Subset.test):
        return None
    sentence = _(
        "On the test rows, the model does no better than ignoring its inputs. Score it on "
        "held-out folds before you trust it."
    )
    return Finding("fails_on_test_rows", sentence)


def _fails_on(project: Project, subset: Subset) -> bool:
    data = project.dataset
    if data.is_sequence or data.rows(subset).size < FEWEST_HELD_OUT:
        return False  # a sequence is judged by its free runs
    return project.epoch > 0 and gain_over_mean(project, subset).share <= 0


def _smoother(project: Project) -> list[Fix]:
    """The fixes that make a model follow its training rows less closely."""
    return [
        *fixes.weight_decay(project),
        *fixes.automatic_spread(project),
        *fixes.resized(project, 0.5, 0.2),
    ]


def _tried(
    name: str,
    sentence: str,
    project: Project,
    options: list[Fix],
    is_cured: fixes.IsCured = has_learned,
) -> Finding:
    """A finding with the option that cures it best in a trial, or else with another model.

    A poor fit is cured only by a model that clearly beats the mean: one that merely sinks back to
    the mean has a lower error, but has learned nothing.
    """
    fix = fixes.best_in_trials(project, options, fixes.other_models(project), is_cured=is_cured)
    if fix is None:
        no_cure = _("No quick cure was found; more rows or other inputs may help.")
        sentence = paragraph_of([sentence, no_cure])
    return Finding(name, sentence, fix)
