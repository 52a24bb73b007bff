"""Edits to a project's data, recipe and weights. Each is a function from project to project."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from annsim.data.dataset import Dataset
from annsim.network.initialise import initial_weights
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.project.project import Project
from annsim.project.recipe import Stage

Edit = Callable[[Project], Project]


def seeded_weights(project: Project, network: Network) -> np.ndarray:
    """The start weights that the project's seed and data give a network."""
    ranges = project.data.input_ranges if project.data else None
    return initial_weights(network, project.seed, ranges)


def reset(project: Project) -> Project:
    """Go back to before any training."""
    start = project.start_weights
    weights = seeded_weights(project, project.network) if start is None else start
    return project.but(weights=weights, trained=False, run=None)


def with_seed(project: Project, seed: int) -> Project:
    return reset(project.but(seed=seed, start_weights=None))


def with_weights(project: Project, weights: np.ndarray) -> Project:
    """Set w by hand. Before any training, this also becomes the start that Reset returns to."""
    weights = project.but(weights=weights).weights  # checks the length
    weights = np.where(Layout(project.network).existing(), weights, 0.0)
    if not project.trained:
        return project.but(weights=weights, start_weights=weights, run=None)
    # The user's weights are now the model, whichever epoch had been the best.
    run = project.run and project.run.reopened().but(best=None)
    return project.but(weights=weights, run=run)


def with_data(project: Project, data: Dataset) -> Project:
    """Learn from other data. The weights start again, so no test row has ever been trained on."""
    return reset(project.but(data=data))


def with_rule(project: Project, rule_name: str) -> Project:
    """Carry on from the same weights with another rule."""
    if rule_name == project.stage.rule.name:
        return project
    return with_stage(project, project.stage.with_rule(rule_name))


def with_settings(project: Project, settings: Mapping[str, Any]) -> Project:
    """Change rule and stop settings, by name."""
    return with_stage(project, project.stage.with_settings(settings)) if settings else project


def with_stage(project: Project, stage: Stage) -> Project:
    """Replace the stage in progress, keeping as much of the run as still makes sense."""
    old, run = project.stage.rule, project.run
    recipe = list(project.recipe)
    recipe[project.stage_index] = stage
    if run is None or stage.rule.measure != old.measure:
        # Errors in two measures cannot share a curve, so the same weights begin a new run.
        return project.but(recipe=tuple(recipe), run=None)
    if stage.rule.name != old.name:
        best = run.best and run.best.but(fails=0)  # the new rule gets its own chance
        run = run.but(memory=None, part_epoch=None, best=best)
    elif run.memory is not None:
        # A setting that only starts a number off, such as traingda's lr, starts it again.
        changed = {n: v for n, v in stage.rule.fields().items() if v != getattr(old, n)}
        numbers = {name: changed.get(name, now) for name, now in run.memory.numbers.items()}
        run = run.but(memory=run.memory.but(numbers=numbers))
    return project.but(recipe=tuple(recipe), run=run.reopened())


def settings_past_stop(project: Project) -> dict[str, float]:
    """The settings that let a finished run go on. Empty if nothing would come of that."""
    if project.run is None:
        return {}
    stop = project.stage.stop
    done = project.epoch - project.run.stage_start
    lifted: dict[str, dict[str, float]] = {
        "epochs": {"epochs": done + min(max(stop.epochs, 1), 10 ** len(str(done)) // 10)},
        "time": {"time": project.run.seconds + stop.time},
        "validation": {"max_fail": 0},
        "goal": {"goal": 0} if project.run.error > 0 else {},
    }
    return lifted.get(project.run.stopped_by, {})
