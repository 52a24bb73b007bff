"""Edits to a project's data, recipe and weights. Each is a function from project to project."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from annsim.data.adapting import adapted
from annsim.data.coding import Scaling
from annsim.data.dataset import Dataset
from annsim.errors import InputError
from annsim.i18n import _
from annsim.network.initialise import initial_weights
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.network.symmetry import symmetrised
from annsim.project.edits.start_weights import with_damped_feedback, with_special_starts
from annsim.project.project import Project
from annsim.project.values.recipe import Stage, find_setting, in_one_measure, leading_stage
from annsim.project.values.textbook import textbook_stage

Edit = Callable[[Project], Project]


def seeded_weights(project: Project, network: Network) -> np.ndarray:
    """The start weights that the project's seed and data give a network."""
    ranges = project.data.input_ranges if project.data else None
    drawn = initial_weights(network, project.seed, ranges)
    if project.data and project.data.is_sequence and project.recipe[0].rule.runs_free:
        drawn = with_damped_feedback(drawn, network, project.data)
    return with_special_starts(drawn, network, project.data, project.seed)


def reset(project: Project) -> Project:
    """Discard the run, and return to the start weights. Edited rows are coded afresh."""
    if project.data is not None and project.data.is_edited:
        project = project.but(data=project.data.recoded())
    start = project.start_weights
    weights = seeded_weights(project, project.network) if start is None else start
    return project.but(weights=weights, trained=project.starts_from_matlab, run=None)


def with_seed(project: Project, seed: int) -> Project:
    """Change the seed, and reset to the start weights that it gives."""
    return reset(project.but(seed=seed, start_weights=None))


def with_weights(project: Project, weights: np.ndarray) -> Project:
    """Set w by hand. Before any training, this also becomes the start that Reset returns to."""
    weights = project.but(weights=weights).weights  # checks the length
    layout = Layout(project.network)
    weights = symmetrised(layout, np.where(layout.existing(), weights, 0.0), project.shown_model[0])
    if not project.trained:
        return project.but(weights=weights, start_weights=weights, origin=None, run=None)
    # The user's weights are now the model, whichever epoch had been the best.
    run = project.run and project.run.reopened().but(best=None)
    return project.but(weights=weights, run=run)


def with_data(project: Project, data: Dataset) -> Project:
    """Replace the data and reset the weights, so that no test row has ever been trained on."""
    data = adapted(data, project.stage.rule.problem.prepare)
    lines = project.data and project.data.coding.kept_lines
    if project.starts_from_matlab and data.coding.kept_lines != lines:
        project = project.but(start_weights=None)  # they mean nothing under another scaling
    return reset(project.but(data=data))


def _stage_at(project: Project, index: int | None) -> Stage:
    return project.stage if index is None else project.recipe[index]


def with_rule(project: Project, rule_name: str, index: int | None = None) -> Project:
    """Change a stage's rule, by default in the stage in progress. The weights are kept."""
    stage = _stage_at(project, index)
    if rule_name == stage.rule.name:
        return project
    if project.textbook is not None and project.is_textbook:
        stage = project.textbook.own_stage(stage)
    project, (stage,) = _following_textbook(project, [stage.with_rule(rule_name)])
    return with_stage(project, stage, index)


def _following_textbook(project: Project, stages: Sequence[Stage]) -> tuple[Project, list[Stage]]:
    """The stages with textbook arithmetic for each new rule, if the project has it.

    The project that is returned with them remembers their own settings.
    """
    switch, stages = project.textbook, list(stages)
    if switch is None or not project.is_textbook:
        return project, stages
    for index, stage in enumerate(stages):
        if not any(stage is old for old in project.recipe):
            switch = switch.remembering(stage, project.dataset).but(usual_recipe=())
            stages[index] = textbook_stage(stage, project.dataset)
    return project.but(textbook=switch), stages


def with_settings(
    project: Project, settings: Mapping[str, Any], index: int | None = None
) -> Project:
    """Change rule and stop settings by name, by default those of the stage in progress."""
    if not settings:
        return project
    stage = _stage_at(project, index).with_settings(settings)
    for other in project.recipe if "perf" in settings else ():
        offered = other.rule.choices_for("perf")
        if offered and stage.rule.measure.name not in offered:
            message = _("The stages share one error measure, and {rule} cannot use {measure}.")
            raise InputError(message.format(rule=other.rule.name, measure=stage.rule.measure.name))
    return with_stage(project, stage, index)


def with_recipe_settings(project: Project, settings: Mapping[str, Any]) -> Project:
    """Change settings across the recipe.

    `epochs` goes to the last stage that has such a setting, and `ga.epochs` to the stage of that
    rule.
    """
    by_stage: dict[int, dict[str, Any]] = {}
    for address, value in settings.items():
        index, name = find_setting(project.recipe, address)
        by_stage.setdefault(index, {})[name] = value
    for index, own_settings in by_stage.items():
        project = with_settings(project, own_settings, index)
    return project


def with_stages(project: Project, names: Sequence[str]) -> Project:
    """Set the recipe to these rules, in order. Rules already in it keep their settings."""
    if len(names) == len(project.recipe) == 1:
        return with_rule(project, names[0])
    unused, recipe = list(project.recipe), []
    for place, name in enumerate(names, 1):
        known = [i for i, stage in enumerate(unused) if stage.rule.name == name]
        new = leading_stage if place < len(names) else Stage.of
        recipe.append(unused.pop(known[0]) if known else new(name))
    return with_recipe(project, recipe)


def with_stage_added(project: Project, rule_name: str, index: int) -> Project:
    """Insert a stage with a rule's default settings at `index`."""
    recipe = project.recipe
    new = leading_stage if index < len(recipe) else Stage.of
    return with_recipe(project, [*recipe[:index], new(rule_name), *recipe[index:]])


def without_stage(project: Project, index: int) -> Project:
    return with_recipe(project, [stage for i, stage in enumerate(project.recipe) if i != index])


def with_recipe(project: Project, stages: Sequence[Stage]) -> Project:
    """Replace the list of stages. A run goes on at the first stage that it has not completed."""
    if not stages:
        raise InputError(_("A recipe needs at least one stage."))
    project, stages = _following_textbook(project, stages)
    run, old = project.run, project.stage.rule
    recipe = in_one_measure(stages, old.measure.name)
    completed = {id(stage) for stage in project.recipe[: project.stage_index]}
    index = next((i for i, each in enumerate(stages) if id(each) not in completed), None)
    if run is None or index is None or not recipe[index].rule.measures_as(old):
        return _without_run(project, recipe)
    if stages[index] is not project.stage:
        run = run.without_rule_state().but(stage_start=run.epoch)
    return project.but(recipe=recipe, run=run.reopened().but(stage=index))


def with_stage(project: Project, stage: Stage, index: int | None = None) -> Project:
    """Replace a stage, by default the one in progress. The run goes on if it is still valid."""
    old, run = project.stage.rule, project.run
    stages = list(project.recipe)
    index = project.stage_index if index is None else index
    if (
        stage.rule.effect.replaces_weights
        and stage.rule != stages[index].rule
        and index <= project.stage_index
    ):
        run = None  # what the rule built with its old settings is no longer valid
    stages[index] = stage
    recipe = in_one_measure(stages, stage.rule.measure.name)
    stage = recipe[project.stage_index]
    if run is None or not stage.rule.measures_as(old):
        # Errors in two measures cannot share a curve, so the same weights begin a new run.
        return _without_run(project, recipe)
    changed = {n: v for n, v in stage.rule.fields().items() if v != getattr(old, n, None)}
    if "name" in changed or any(old.restarts_with(name) for name in changed):
        if stage.rule.clock.restarts_with_rule:
            return project.but(recipe=recipe, run=None)
        run = run.without_rule_state()
    elif run.memory is not None:
        # A changed setting that is the initial value of a rule's number, such as traingda's lr,
        # resets that number.
        numbers = {name: changed.get(name, now) for name, now in run.memory.numbers.items()}
        run = run.but(memory=run.memory.but(numbers=numbers))
    return project.but(recipe=recipe, run=run.reopened())


def _without_run(project: Project, recipe: tuple[Stage, ...]) -> Project:
    """The project with another recipe. Weights that are still as drawn are drawn to suit it."""
    changed = project.but(recipe=recipe, run=None)
    is_as_drawn = not project.trained and project.start_weights is None
    if is_as_drawn and recipe[0].rule.runs_free != project.recipe[0].rule.runs_free:
        return changed.but(weights=seeded_weights(changed, changed.network))
    return changed


def has_settled(project: Project) -> bool:
    """Whether the run has stopped for a final reason, so that it can only be started again."""
    ending = project.run.stopped_by if project.run else ""
    return ending in project.stage.rule.clock.final_reasons


def settings_past_stop(project: Project) -> dict[str, float]:
    """The settings that lift the limit that ended a run, or {} if it cannot usefully go on."""
    if project.run is None:
        return {}
    stop = project.stage.stop
    done = project.epoch - project.run.stage_start
    lifted: dict[str, dict[str, float]] = {
        "epochs": {"epochs": done + min(max(stop.epochs, 1), 10 ** len(str(done)) // 10)},
        "time": {"time": project.run.seconds + stop.time},
        "validation": {"max_fail": 0},
        "finished": project.stage.rule.settings_to_continue(),
        "goal": {"goal": 0} if project.run.error > 0 else {},
    }
    return lifted.get(project.run.stopped_by, {})


def rescaled(project: Project, scaling: Scaling) -> Project:
    return with_data(project, project.dataset.with_scaling(scaling))
