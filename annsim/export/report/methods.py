"""The report's Methods section, in the style of a paper. Every fact is read from the project."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from annsim.analysis.auto_fit_summary import auto_fit_sentences
from annsim.analysis.diagnosis.run_status import stop_summary
from annsim.analysis.verdict import account
from annsim.data.coding import ClassCoding, NumberCoding
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import steps_text
from annsim.data.split import Subset
from annsim.data.unit_transforms import transformed_name
from annsim.export.expression.computation import MAKER
from annsim.export.report.split import split_sentences
from annsim.i18n import N_, _, listing, ngettext, paragraph_of
from annsim.network.layout import Layout
from annsim.network.model import Layer
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.values.recipe import Stage

MOST_NAMES = 12

_SCALINGS = {
    "mapminmax": N_("Numbers were scaled to the range −1 to 1, using the training rows only."),
    "unit": N_("Numbers were scaled to the range 0 to 1, using the training rows only."),
    "mapstd": N_("Numbers were scaled to mean 0 and deviation 1, using the training rows only."),
    "held": N_(
        "Numbers were scaled to mean 0 and deviation 1, using the training rows only. A new input "
        "was held within one training range beyond either end."
    ),
    "centre": N_("Numbers were centred on the mean of the training rows."),
    "shifted": N_("Numbers were scaled to the range −½ to ½, using the training rows only."),
    "none": N_("Numbers were used without scaling."),
}


def methods(project: Project) -> list[str]:
    """Paragraphs on the data, any automatic fit, the network and the training."""
    parts = [
        _data(project),
        auto_fit_sentences(project),
        account(project),
        _network(project),
        _training(project),
    ]
    return list(filter(None, map(paragraph_of, parts)))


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
        yield from split_sentences(data)
        yield from _coding(project, data)


def _coding(project: Project, data: Dataset) -> Iterator[str]:
    inputs, targets = data.coding.inputs, learned_targets(project)
    numbers = [each for each in (*inputs, *targets) if isinstance(each, NumberCoding)]
    unscaled = [each.name for each in numbers if each.scaling == "none"]
    if transformed := [transformed_name(c.name, c.transform) for c in numbers if c.transform]:
        yield _("The network worked with {names}.").format(names=_listed(transformed))
    if any(isinstance(each, NumberCoding) and each.transform for each in targets):
        yield _("Predictions were turned back to the data's units before they were scored.")
    if numbers:
        yield _(_SCALINGS["none" if len(unscaled) == len(numbers) else data.scaling])
    if 0 < len(unscaled) < len(numbers):
        yield _("These were left as they were: {names}.").format(names=_listed(unscaled))
    ranges = project.network.output_ranges()
    if data.scales_targets and targets and np.isfinite(ranges).any():
        yield _("A target whose output neuron is bounded was scaled to that neuron's range.")
    if any(isinstance(each, ClassCoding) for each in (*inputs, *targets)):
        yield _("A category was coded with one unit for each class, or one in all if it had two.")
    if n_filled := sum(int(column.missing[data.usable].sum()) for column in data.table.inputs):
        yield ngettext(
            "{count:,} missing input was replaced by the training rows' median or commonest class.",
            "{count:,} missing inputs were replaced by the training rows' median or commonest "
            "class.",
            n_filled,
        ).format(count=n_filled)


def _network(project: Project) -> Iterator[str]:
    network = project.network
    neurons = [layer for layer in network.order if not layer.is_input]
    if not neurons:
        return
    sentence = (
        _("The network was recurrent, with layers of {sizes} units and {weights:,} parameters.")
        if network.is_recurrent
        else _("The network was feedforward, with {sizes} units and {weights:,} parameters.")
    )
    sizes, n_weights = Layout(network).in_use(project.kept_weights)
    yield sentence.format(sizes=sizes, weights=n_weights)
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


def _training(project: Project) -> Iterator[str]:
    run = project.run
    if run is None and project.trained:
        yield _("The network was trained, but the record of that run was not kept.")
        return
    if run is None:
        yield _("No run is recorded, so the weights are as they were set or last left.")
        return
    for place, stage in enumerate(project.recipe[: run.stage + 1]):
        yield from _stage(stage, project.data, is_first=place == 0)
    if project.start_weights is not None:
        yield _("The start weights were set by hand.")
    yield _("The seed for the start weights and any shuffling was {seed}.").format(
        seed=project.seed
    )
    if run.is_edited or sum(checkpoint.is_turn for checkpoint in run.checkpoints) > 1:
        yield _("The set-up was changed during the run, and only its last state is given here.")
    yield stop_summary(project)
    yield _("The software was {maker}.").format(maker=MAKER)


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
    if stop.goal:
        limits.append(_("at an error of {goal:g} in scaled units").format(goal=stop.goal))
    if stop.max_fail and data and rule.problem.held_out_rows(data, Subset.validation).size:
        stalled = _("once the validation error had not improved for {count:,} epochs")
        limits.append(stalled.format(count=stop.max_fail))
    yield _("It was to stop {limits}.").format(limits=_(", or ").join(limits))
