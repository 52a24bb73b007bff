"""The report's Methods section, in the style of a paper. Every fact is read from the project."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from annsim.analysis.auto_fit_summary import auto_fit_sentences
from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.analysis.scores.held_out import CLEAR, LEAST_GAIN, RESAMPLES
from annsim.analysis.sequence_verdict import linear_link_sentences
from annsim.analysis.sequences.free_runs import FreeRunResults
from annsim.analysis.verdict import account, folds_sentence
from annsim.data.coding import ClassCoding, NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import is_back_tested
from annsim.data.sequences.lags import steps_text
from annsim.data.split import Subset
from annsim.data.unit_transforms import transformed_name
from annsim.export.expression.computation import MAKER, origin_sentence
from annsim.export.report.references import References, works_behind
from annsim.export.report.scored import ScoredTarget, was_cross_validated
from annsim.export.report.sequences import run_sentences
from annsim.export.report.split import split_sentences
from annsim.export.writers.series_remarks import series_remarks
from annsim.i18n import N_, _, listing, ngettext, paragraph_of
from annsim.network.layout import Layout
from annsim.network.model import Layer
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.edits.class_weights import decision_sentences
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.values.model_table import MEAN, QUADRATIC
from annsim.project.values.recipe import Stage
from annsim.rules.automatic.base import AutomaticRule

MOST_NAMES = 12

_SCALINGS = {
    "mapminmax": N_("Numbers were scaled to the range −1 to 1, using the training rows only."),
    "unit": N_("Numbers were scaled to the range 0 to 1, using the training rows only."),
    "mapstd": N_("Numbers were scaled to mean 0 and deviation 1, using the training rows only."),
    "held": N_(
        "Numbers were scaled to mean 0 and deviation 1, using the training rows only. A new input "
        "was held within one training range beyond either end."
    ),
    "kept": N_("Numbers were scaled as they were for the network's training in MATLAB."),
    "centre": N_("Numbers were centred on the mean of the training rows."),
    "shifted": N_("Numbers were scaled to the range −½ to ½, using the training rows only."),
    "none": N_("Numbers were used without scaling."),
}


def data_paragraphs(project: Project) -> list[str]:
    """The samples, how they were divided, and how they were coded."""
    return _paragraphs(_data(project))


def model_paragraphs(project: Project, references: References) -> list[str]:
    """How the model was made, and how the models that it was compared with were."""
    model, table = model_in_use(project), current_table(project)
    if model is not None and isinstance(project.stage.rule, AutomaticRule):
        seed = _("The seed for the start weights and any shuffling was {seed}.")
        is_formula = model.key in (MEAN, QUADRATIC)  # whose network is only how it is stored
        own = [*map(references.numbered, model.method), *(() if is_formula else _size(project))]
        parts = [[*own, seed.format(seed=project.seed)]]
    else:
        parts = [auto_fit_sentences(project), list(_network(project))]
        parts.append(list(_training(project, references)))
    parts[-1].append(_("The software was {maker}.").format(maker=MAKER))
    rivals = [each for each in table.models if each is not model] if table else []
    # The models that a study added are described with that study.
    if plain := [each for each in rivals if isinstance(each.recipe[0].rule, AutomaticRule)]:
        parts.append([_("Other models were made for comparison.")])
        for each in plain:
            method = references.numbered(paragraph_of(each.method))
            parts.append([_("{model}: {method}").format(model=each.title, method=method)])
    return _paragraphs(*parts)


def scoring_paragraphs(
    project: Project,
    targets: Sequence[ScoredTarget],
    runs: Sequence[FreeRunResults],
    references: References,
) -> list[str]:
    """How the rows were held out, what the scores and intervals are, and how inputs were ranked."""
    if not targets:
        return []
    on_runs = list(run_sentences(project, runs[0])) if runs else []
    if runs and runs[0].scores.subset is not None:
        return _paragraphs(on_runs)
    if targets[0].rows == "training":
        return _paragraphs(decision_sentences(project))
    scores, ranking = [], []
    table, model = current_table(project), model_in_use(project)
    if table is not None and model is not None and targets[0].rows == "folds":
        folds = folds_sentence(project)
        said = [*model.method, folds, *linear_link_sentences(table, model)]
        others = [each for each in account(project) if each not in said]
        if not project.dataset.is_sequence:
            sentence = _("Every model was judged by cross-validation on the same folds.")
            scores.append(references.cited(sentence, "Kohavi 1995"))
        scores.append(folds)
        scores += [_("The model was then fitted once more, to all of its training rows."), *others]
        if model.shuffling is not None and not runs and len(project.dataset.coding.inputs) > 1:
            ranking.append(
                _(
                    "The importance of an input is the rise in the held-out error when its values "
                    "are shuffled among the rows."
                )
            )
    else:
        scores += decision_sentences(project)
    intervals = list(_measures(project, targets, references))
    return _paragraphs(
        scores, on_runs, intervals, [references.cited(s, "Breiman 2001") for s in ranking]
    )


def _paragraphs(*parts: Iterable[str]) -> list[str]:
    return list(filter(None, map(paragraph_of, parts)))


def _measures(
    project: Project, targets: Sequence[ScoredTarget], references: References
) -> Iterator[str]:
    data, rows = project.dataset, targets[0].own.found.rows
    if is_back_tested(data.table):
        yield _(
            "The runs were scored in the data's own units, by the root mean square error (RMSE) "
            "and the mean absolute error (MAE)."
        )
    elif any(not each.own.by_class for each in targets):
        yield _(
            "A quantity was scored in its own units, by the root mean square error (RMSE), the "
            "mean absolute error (MAE) and R²."
        )
    if any(each.own.by_class for each in targets):
        yield _(
            "Classes were scored by the accuracy, and by the log loss: the mean of −ln p, where p "
            "is the probability that was given to the true class."
        )
    if data.is_sequence:
        if not is_back_tested(data.table):
            yield _("Each prediction was one step ahead, from the measured past.")
        drawn = _("stretches of the scored rows")
    elif np.unique(data.groups[rows]).size < rows.size:
        drawn = _("whole groups of the scored rows")
    else:
        drawn = _("the scored rows")
    if any(each.own.intervals for each in targets):
        sentence = _("The 90% intervals are percentiles of {count:,} bootstrap samples of {drawn}.")
        yield references.cited(sentence.format(count=RESAMPLES, drawn=drawn), "Efron 1993")
        yield _("They do not cover the variation from training again on other rows.")
    if targets[0].rows == "folds":
        yield _(
            "One model is called clearly better than another if its mean loss on the same rows is "
            "over {gain:.0%} lower, and the paired differences of the losses or of their square "
            "roots average over {errors:g} standard errors."
        ).format(errors=CLEAR, gain=LEAST_GAIN)


def edited_rows_sentence(project: Project) -> str:
    """The warning for a model that was trained on other rows than the present ones, or ""."""
    if not (project.trained and project.dataset.is_edited):
        return ""
    return _(
        "Rows were added, changed or left out after training began. The scores and statistics are "
        "those of the present rows, but the weights and the scaling also come from earlier ones."
    )


def _listed(names: Sequence[str]) -> str:
    return listing(names, MOST_NAMES)


def _data(project: Project) -> Iterator[str]:
    data = project.dataset
    if not data.table.n_rows:
        yield _("The model was saved without its data, so nothing can be said of the rows.")
        return
    n_usable, targets = int(data.usable.sum()), [each.name for each in learned_targets(project)]
    inputs = [
        _("{name} at lags {lags}").format(name=column.name, lags=steps_text(lags))
        if any(lags := data.table.lags_of(column))
        else column.name
        for column in data.table.sources
    ]
    yield _("The data set had {rows:,} samples.").format(rows=n_usable)
    sentence = ngettext("The input was {names}.", "The inputs were {names}.", len(inputs))
    yield sentence.format(names=_listed(inputs))
    if targets:
        sentence = ngettext("The target was {names}.", "The targets were {names}.", len(targets))
        yield sentence.format(names=_listed(targets))
    if n_excluded := int(data.table.excluded.sum()):
        yield ngettext(
            "{count:,} more row was excluded, as the table of steps shows.",
            "{count:,} more rows were excluded, as the table of steps shows.",
            n_excluded,
        ).format(count=n_excluded)
    n_left_out = data.table.n_rows - n_usable - n_excluded
    if n_left_out and not data.table.longest_lag:
        yield ngettext(
            "{count:,} more row lacked a target, and was not a sample.",
            "{count:,} more rows lacked a target, and were not samples.",
            n_left_out,
        ).format(count=n_left_out)
    elif n_left_out:
        yield ngettext(
            "{count:,} more row lacked a target or a past value, and was not a sample.",
            "{count:,} more rows lacked a target or a past value, and were not samples.",
            n_left_out,
        ).format(count=n_left_out)
    if project.stage.rule.problem.has_network:
        yield from split_sentences(data, was_cross_validated(project))
        yield from _coding(project, data)


def _coding(project: Project, data: Dataset) -> Iterator[str]:
    inputs, targets = data.coding.inputs, learned_targets(project)
    numbers = [each for each in (*inputs, *targets) if isinstance(each, NumberCoding)]
    unscaled = [each.name for each in numbers if each.scaling == "none"]
    if transformed := [transformed_name(c.name, c.transform) for c in numbers if c.transform]:
        yield _("The network worked with {names}.").format(names=_listed(transformed))
    shaped = [(c.name, steps) for c in data.table.columns if (steps := data.table.series_steps(c))]
    if shaped:
        forms = _listed([steps.notation(name) for name, steps in shaped])
        yield _("The network worked with {names}.").format(names=forms)
        yield from series_remarks(data.table)
    if any(steps.seasons for _name, steps in shaped):
        yield _("Each season was measured on the training rows only.")
    if shaped or any(isinstance(each, NumberCoding) and each.transform for each in targets):
        yield _("Predictions were turned back to the data's units before they were scored.")
    if numbers:
        yield _(_SCALINGS["none" if len(unscaled) == len(numbers) else data.scaling])
    if 0 < len(unscaled) < len(numbers):
        yield _("These were left as they were: {names}.").format(names=_listed(unscaled))
    ranges = project.network.output_ranges()
    if data.scales_targets and data.scaling != "kept" and targets and np.isfinite(ranges).any():
        yield _("A target whose output neuron is bounded was scaled to that neuron's range.")
    if any(isinstance(each, ClassCoding) for each in (*inputs, *targets)):
        yield _("A category was coded with one unit for each class, or one in all if it had two.")
    if n_filled := sum(int(column.missing[data.usable].sum()) for column in _given(data)):
        yield ngettext(
            "{count:,} missing input was replaced by the training rows' median or commonest class.",
            "{count:,} missing inputs were replaced by the training rows' median or commonest "
            "class.",
            n_filled,
        ).format(count=n_filled)


def _given(data: Dataset) -> list[Column]:
    """The inputs, without the past changes, of which a series' first rows naturally lack some."""
    inputs = zip(data.table.inputs, data.table.taps, data.table.needs_past, strict=True)
    return [column for column, tap, needs_past in inputs if needs_past or not tap.lag]


def _size(project: Project) -> Iterator[str]:
    network = project.network
    sentence = (
        _("The network was recurrent, with layers of {sizes} units and {weights:,} parameters.")
        if network.is_recurrent
        else _("The network was feedforward, with {sizes} units and {weights:,} parameters.")
    )
    sizes, n_weights = Layout(network).in_use(project.kept_weights)
    yield sentence.format(sizes=sizes, weights=n_weights)


def _network(project: Project) -> Iterator[str]:
    network = project.network
    neurons = [layer for layer in network.order if not layer.is_input]
    if not neurons:
        return
    yield from _size(project)
    if (members := project.recipe[-1].rule.n_members) > 1:
        sentence = _("It was the average of {members} networks of {size:g} hidden units each.")
        yield sentence.format(members=members, size=round(neurons[0].size / members, 1))
    yield from map(_layer, neurons)
    names = [layer.name for layer in network.order]
    if {link.ends for link in network.links} != set(pairwise(names)):
        links = [f"{link.source} → {link.target}" for link in network.links]
        yield _("The links were {links}.").format(links=_listed(links))
    if n_off := sum(len(layer.off) for layer in network.layers):
        sentence = ngettext(
            "{count} unit was switched off.", "{count} units were switched off.", n_off
        )
        yield sentence.format(count=n_off)


def _layer(layer: Layer) -> str:
    sentence = (
        _("Layer “{layer}” applied {activation} to the distance from each neuron's centre.")
        if layer.is_distance
        else _("Layer “{layer}” had the activation {activation}.")
    )
    detail = _listed([layer.activation, *_assignments(layer.parameters)])
    activation = _("“{title}” ({detail})").format(title=_(layer.function.title), detail=detail)
    return sentence.format(layer=layer.name, activation=activation)


def _assignments(settings: dict[str, Any]) -> list[str]:
    return [f"{name} = {_setting_text(value)}" for name, value in settings.items() if value != ""]


def _setting_text(value: Any) -> str:
    if isinstance(value, bool):
        return _("on") if value else _("off")
    return f"{value:g}" if isinstance(value, float) and float(f"{value:g}") == value else str(value)


def _training(project: Project, references: References) -> Iterator[str]:
    run = project.run
    if origin := origin_sentence(project):
        yield origin
        if run is None:
            return
    # A row of the table of models is the product of its whole recipe, though it keeps no run.
    if run is None and project.trained and model_in_use(project) is None:
        yield _("The network was trained, but the record of that run was not kept.")
        return
    if run is None and not project.trained:
        yield _("No run is recorded, so the weights are as they were set or last left.")
        return
    for place, stage in enumerate(project.recipe[: run.stage + 1 if run else None]):
        method, *stopping = _stage(stage, project.data, is_first=place == 0)
        yield references.cited(method, *works_behind(stage.rule.name))
        yield from stopping
    if project.start_weights is not None and not origin:
        yield _("The start weights were set by hand.")
    yield _("The seed for the start weights and any shuffling was {seed}.").format(
        seed=project.seed
    )
    if run is None:
        return
    if run.is_edited or sum(checkpoint.is_turn for checkpoint in run.checkpoints) > 1:
        yield _("The set-up was changed during the run, and only its last state is given here.")
    yield stop_summary(project, warns_of_scores=False)  # the report opens with that


def _stage(stage: Stage, data: Dataset | None, is_first: bool) -> Iterator[str]:
    rule, stop = stage.rule, stage.stop
    settings = {name: getattr(rule, name) for name in rule.setting_names()}
    detail = "; ".join(filter(None, [rule.name, ", ".join(_assignments(settings))]))
    sentence = _("The method was “{rule}” ({detail}).")
    sentence = sentence if is_first else _("It was followed by “{rule}” ({detail}).")
    yield sentence.format(rule=_(rule.title), detail=detail)
    if not rule.effect.is_gradual:  # it ends by itself, so its stop rules do not matter
        return
    limits = [ngettext("after {count:,} epoch", "after {count:,} epochs", stop.epochs)]
    limits[0] = limits[0].format(count=stop.epochs)
    if stop.goal and stop.goal_on == "matlab":
        limits.append(_("at an error of {goal:g} in the targets' units").format(goal=stop.goal))
    elif stop.goal:
        limits.append(_("at an error of {goal:g} in scaled units").format(goal=stop.goal))
    if stop.max_fail and data and rule.problem.held_out_rows(data, Subset.validation).size:
        stalled = _("once the validation error had not improved for {count:,} epochs")
        limits.append(stalled.format(count=stop.max_fail))
    yield _("It was to stop {limits}.").format(limits=_(", or ").join(limits))
