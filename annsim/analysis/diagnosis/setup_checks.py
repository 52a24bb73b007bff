"""The checks of a set-up: whether the network and its rule suit the data at all."""

from annsim.analysis.diagnosis import fixes, symptoms
from annsim.analysis.diagnosis.finding import Finding
from annsim.analysis.diagnosis.separability import inseparable_output
from annsim.analysis.diagnosis.time_series import (
    no_time_series_hint,
    time_series_hint,
    with_past_values,
)
from annsim.data.adapting import as_set_up
from annsim.data.split import FEWEST_ROWS_TO_SPLIT, Subset
from annsim.i18n import _
from annsim.network.activations import ActivationForm
from annsim.network.single_layer import is_single_layer
from annsim.project.faults import Fix
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES, template_for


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
