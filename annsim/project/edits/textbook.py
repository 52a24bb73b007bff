"""Switching textbook arithmetic on and off. `values/textbook.py` says what it is."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from annsim.data.adapting import adapted
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.edits import setup, wiring
from annsim.project.model import Model, learned_targets
from annsim.project.project import Project
from annsim.project.values.recipe import Stage
from annsim.project.values.textbook import (
    TextbookSwitch,
    is_textbook_data,
    plain_descent,
    plain_rate,
    textbook_stage,
)
from annsim.rules.automatic.base import AutomaticRule

# The samples of a hand calculation are few, and their numbers small, short and well apart.
MOST_ROWS, LARGEST_NUMBER, MOST_DECIMALS, NARROWEST_RANGE = 12, 10, 2, 0.2
SYMMETRIC_TWINS = {"hardlim": "hardlims", "logsig": "tansig"}  # which reach −1 in place of 0


def with_textbook(project: Project, is_on: bool = True) -> Project:
    """Switch textbook arithmetic on or off. If that changes the data, the weights are reset."""
    if is_on == project.is_textbook:
        return project
    return _switched_on(project) if is_on else _switched_off(project)


def with_textbook_again(project: Project, before: Project) -> Project:
    """A project that replaces `before`, with textbook arithmetic if that had it and this can."""
    if before.textbook is not None and (before.is_textbook or _is_waiting(before)):
        was_usual = before.is_textbook and project.recipe == before.textbook.usual_recipe
        with suppress(InputError):
            switch_on = with_textbook_by_default if before.textbook.is_default else with_textbook
            project = switch_on(project)
        if was_usual and project.is_textbook:
            return with_recipe_by_hand(project, before.recipe)
    return project


def with_recipe_by_hand(project: Project, recipe: Sequence[Stage]) -> Project:
    """A textbook project with a recipe that stands in for its own, until it is switched off."""
    switch, data = project.textbook, project.dataset
    assert switch is not None
    usual = switch.usual_recipe or tuple(switch.own_stage(stage) for stage in project.recipe)
    for stage in recipe:
        switch = switch.remembering(Stage.of(stage.rule.name), data)
    by_hand = tuple(textbook_stage(stage, data) for stage in recipe)
    return project.but(recipe=by_hand, run=None, textbook=switch.but(usual_recipe=usual))


def with_textbook_by_default(project: Project) -> Project:
    """A project with textbook arithmetic, if its samples are those of a hand calculation.

    If the outputs cannot reach the targets, it stays off and waits for the next template.
    """
    with suppress(InputError):
        if not project.is_textbook and _are_hand_samples(project.dataset):
            switched = _switched_on(project, is_default=True)
            return (
                switched if _reaches_targets(switched) else project.but(textbook=switched.textbook)
            )
    return project


def with_textbook_reviewed(project: Project, before: Dataset) -> Project:
    """A project whose cells were edited. A default that no longer suits them is switched off.

    Until training begins, a rate that annsim chose for the data `before` follows the new numbers.
    """
    if project.textbook is None or not project.is_textbook:
        return project
    followed = project if project.trained else _with_symmetric_outputs(project)
    is_by_hand = bool(project.textbook.usual_recipe) and not project.trained
    if is_by_hand and project.stage.settings().get("lr") == plain_rate(before):
        followed = setup.with_settings(followed, {"lr": plain_rate(project.dataset)})
    still_suits = _are_hand_samples(followed.dataset) and _reaches_targets(followed)
    return _switched_off(project) if project.textbook.is_default and not still_suits else followed


def _is_waiting(project: Project) -> bool:
    """Whether it would be on by default, but for outputs that cannot reach the targets."""
    with suppress(InputError):
        if project.textbook is not None and project.textbook.is_default:
            return not _reaches_targets(_switched_on(project))
    return False


def _switched_on(project: Project, is_default: bool = False) -> Project:
    own = project.dataset
    if any(isinstance(stage.rule, AutomaticRule) for stage in project.recipe):
        raise InputError(_("The automatic fit has no textbook arithmetic; choose a template."))
    classes = _classes_to_read_as_numbers(project)
    switch = TextbookSwitch(
        split=own.split, scaling=own.scaling, classes=classes, is_default=is_default
    )
    plain = switch.but(split=own.split.but(validation=0, test=0), scaling="none")
    project = _with_data_as(project, plain, as_classes=False)
    data = project.dataset
    if not is_textbook_data(data):
        raise InputError(_("Textbook arithmetic holds no row out; ignore the column that does."))
    for stage in project.recipe:
        if (refusal := stage.rule.check_data(data)) and refusal.scaling:
            raise InputError(refusal.sentence)
        switch = switch.remembering(stage, data)
    recipe = [textbook_stage(stage, data) for stage in project.recipe]
    switched = _with_symmetric_outputs(_with_stages(project, recipe).but(textbook=switch))
    if project.recipe == (Stage.default(),):  # nobody chose it, and it cannot be worked by hand
        return with_recipe_by_hand(switched, plain_descent(data))
    return switched


def _switched_off(project: Project) -> Project:
    switch = project.textbook
    assert switch is not None
    project = project.but(textbook=None)
    for layer in project.network.outputs:
        own = switch.activations.get(layer.name, "")
        if SYMMETRIC_TWINS.get(own) == layer.activation:
            project = wiring.change_layer(project, layer.name, activation=own)
    own_stages = [switch.own_stage(stage) for stage in project.recipe]
    project = _with_stages(project, list(switch.usual_recipe) or own_stages)
    return _with_data_as(project, switch, as_classes=True)


def _with_stages(project: Project, stages: list[Stage]) -> Project:
    if len(stages) != len(project.recipe):
        return project.but(recipe=tuple(stages), run=None)
    for index, stage in enumerate(stages):
        if stage != project.recipe[index]:
            project = setup.with_stage(project, stage, index)
    return project


def _with_data_as(project: Project, wanted: TextbookSwitch, as_classes: bool) -> Project:
    """The project with the split and scaling of `wanted`, and its `classes` read either way."""
    data = project.dataset
    targets = [column for column in data.table.targets if column.name in wanted.classes]
    if not targets and (data.split, data.scaling) == (wanted.split, wanted.scaling):
        return project
    read = Column.as_category if as_classes else Column.as_number
    table = data.table.with_columns(map(read, targets))
    data = adapted(data, lambda it: it.prepared_again(table, wanted.split, wanted.scaling))
    project = setup.with_data(project, data)
    if targets and len(outputs := project.network.outputs) == 1:
        return wiring.change_layer(project, outputs[0].name, size=data.coding.n_outputs)
    return project


def _classes_to_read_as_numbers(project: Project) -> tuple[str, ...]:
    """The targets such as −1 and 1, which linear neurons would otherwise learn as 0 and 1."""
    outputs = project.network.outputs
    is_linear = len(outputs) == 1 and outputs[0].activation == "purelin"
    if not (is_linear and learned_targets(project) and Model.of(project).has_probabilities):
        return ()
    data = project.dataset
    numbers = [
        column.as_number()
        for column in data.table.targets
        if column.is_text and column.holds_numbers and _values_of(column) != {0, 1}
    ]
    if numbers and project.stage.rule.check_data(data.with_table(data.table.with_columns(numbers))):
        return ()  # the rule needs classes, as a PNN does
    return tuple(column.name for column in numbers)


def _with_symmetric_outputs(project: Project) -> Project:
    """The project with outputs that can give −1, if its targets are −1 and 1."""
    switch, targets = project.textbook, project.dataset.table.targets
    assert switch is not None
    if not learned_targets(project) or not all(column.holds_numbers for column in targets):
        return project
    if set().union(*map(_values_of, targets)) not in ({-1}, {-1, 1}):
        return project
    changed = project
    for layer in project.network.outputs:
        if twin := SYMMETRIC_TWINS.get(layer.activation):
            switch = switch.but(activations=switch.activations | {layer.name: layer.activation})
            changed = wiring.change_layer(changed, layer.name, activation=twin)
    is_refused = project.stage.rule.check_network(changed.network, n_rows=0)
    return project if is_refused else changed.but(textbook=switch)


def _values_of(column: Column) -> set[float]:
    return set(column.as_number().values[~column.missing].tolist())


def _are_hand_samples(data: Dataset) -> bool:
    """Whether someone would work these rows by hand. Measurements, which need scaling, are not."""
    table = data.table
    if table.n_rows > MOST_ROWS or table.is_sequence:
        return False
    numeric = [column for column in (*table.inputs, *table.targets) if not column.is_text]
    for values in (column.values[~column.missing] for column in numeric):
        is_short = np.allclose(values, values.round(MOST_DECIMALS), rtol=0)
        is_narrow = np.unique(values).size > 3 and np.ptp(values) < NARROWEST_RANGE
        if is_narrow or not is_short or (abs(values) > LARGEST_NUMBER).any():
            return False
    return True


def _reaches_targets(project: Project) -> bool:
    """Whether the outputs can give the targets as they are. A logsig neuron cannot give 2."""
    data, ranges = project.dataset, project.network.output_ranges()
    if not learned_targets(project) or len(ranges) != data.coding.n_outputs:
        return True
    targets = data.targets(ranges)
    return not ((targets < ranges[:, 0]) | (targets > ranges[:, 1])).any()
