"""From a table to a trained project."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from annsim.data.column import Task
from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table, column_from_array
from annsim.data.sequences.lags import Lags, with_lags
from annsim.data.split import Split
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _
from annsim.interrupts import SafeInterrupts
from annsim.network.competition import prototype_layer
from annsim.project.edits import setup
from annsim.project.edits.map_shape import change_map
from annsim.project.model import needs_targets
from annsim.project.project import Project
from annsim.project.runs.trainer import OnProgress, train
from annsim.project.templates.base import only_labels_targets
from annsim.project.templates.registry import template_for, template_named
from annsim.project.values.recipe import Stage, rule_names
from annsim.rules.registry import rule_named
from annsim.studies.fitting.search import choose

Names = str | Sequence[str]
# The keywords of `build` that say nothing about the model.
ABOUT_THE_DATA = ("ignore", "inputs", "task", "split", "lags", "seed")


def fit(
    data: Any,
    target: Any = (),
    *,
    on_progress: OnProgress | None = None,
    executor: Executor | None = None,
    **choices: Any,
) -> Project:
    """Build a network for some data and train it. The keywords are those of `build`.

    Unless the keywords name a size, a rule or a setting, the model is chosen by cross-validation.
    The candidates run on every core, or else on `executor`, with the same result.
    """
    with SafeInterrupts():
        project = build(data, target, **choices)
        if is_automatic(choices):
            project = choose(project, executor, keep_validation=bool(choices.get("split")))
        return train(project, on_progress)


def is_automatic(choices: Mapping[str, Any]) -> bool:
    """Whether the keywords of `build` leave the model open, so that the automatic fit picks it."""
    return all(name in ABOUT_THE_DATA or value is None for name, value in choices.items())


def build(
    data: Any,
    target: Any = (),
    *,
    ignore: Names = (),
    inputs: Names = (),
    task: Task | None = None,
    hidden: int | Sequence[int] | None = None,
    rule: str | None = None,
    split: str | None = None,
    lags: Lags | None = None,
    template: str | None = None,
    topology: str | None = None,
    seed: int = 1,
    **settings: Any,
) -> Project:
    """Build an untrained project for some data.

    `data` is a path, a table, a data frame or rows of values. `target` names one or more of its
    columns, or else holds the targets themselves; by default it is the last column. A rule that
    needs no target takes the last column as an input, unless it holds classes, which then label
    the result.
    `inputs` names columns to use although they look like ids, names or labels.
    `template` names the kind of network, such as "elman", where the rule does not settle it.
    `lags` makes the rows time steps: 3 gives the last three values of every input and target, and
    {"u": [3, 4, 5], "y": 2} those of each column.
    `topology` is a map's: "line", "ring", "square" or "hexagonal".
    `rule` may name stages, as in "ga+trainlm". `settings` are the rules' and the stops', as
    `Project.train` takes them.
    """
    if task not in (None, "regression", "classification"):
        raise InputError(_("The task must be regression or classification."))
    table = as_table(data)
    if _holds_names(target, table):
        targets = _listed(target)
    else:
        table, targets = _with_target_values(table, np.asarray(target))
    *starters, rule = rule_names(rule) if rule else [""]
    # A design sets the kind of network, and the rules that follow it only tune that.
    builder = next((name for name in starters if rule_named(name).effect.replaces_weights), rule)
    kind = template_for(builder) if builder and not template else template_named(template or "bp")
    if not targets and (rule or template):
        stages = tuple(Stage.of(name) for name in (*starters, rule) if name)
        table = _with_roles_for(Project(recipe=stages) if rule else kind.apply(Project()), table)
    table = table.with_roles(
        targets or [c.name for c in table.targets], _listed(ignore), _listed(inputs), task
    )
    if lags is not None:
        table = with_lags(table, lags, keep=_listed(inputs))

    dataset = kind.recode(Dataset.prepare(table))
    if builder:
        dataset = rule_named(builder).problem.prepare(dataset)
    wanted_split = Split.parse(split, seed) if split else dataset.split.but(seed=seed)
    if wanted_split != dataset.split:
        dataset = dataset.with_split(wanted_split)
    sizes = None if hidden is None else [size for size in np.atleast_1d(hidden).tolist() if size]
    project = kind.build(Project.checked(seed=seed), dataset, rule or None, sizes)
    if topology is not None:
        if (layer := prototype_layer(project.network)) is None or layer.topology == "none":
            raise InputError(_("Only a map has a topology; use the rule learnsom or learnsomb."))
        project = change_map(project, layer.name, topology=topology)
    for index, starter in enumerate(starters):
        project = setup.with_stage_added(project, starter, index)
    return setup.with_recipe_settings(project, settings)


def _with_roles_for(example: Project, table: Table) -> Table:
    """The table with its guessed target kept, made a label or made an input.

    Which of these is right depends on the recipe of `example`.
    """
    if needs_targets(example):
        return table
    return table.with_labels_only() if only_labels_targets(example) else table.without_targets()


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _holds_names(target: Any, table: Table) -> bool:
    """Whether `target` names columns, as opposed to holding the target values."""
    if isinstance(target, list | tuple) and all(isinstance(name, str) for name in target):
        return len(target) != table.n_rows or set(target) <= {c.name for c in table.columns}
    return isinstance(target, str)


def _with_target_values(table: Table, values: np.ndarray) -> tuple[Table, list[str]]:
    """The table with target values added as columns, and the names of those columns.

    This is for inputs and targets that are given apart, as scikit-learn takes them.
    """
    if values.ndim not in (1, 2) or len(values) != table.n_rows:
        message = _("There are {rows} rows of inputs, so give as many rows of targets.")
        raise InputError(message.format(rows=table.n_rows))
    cells = values.reshape(len(values), -1).T
    names = ["y"] if len(cells) == 1 else [f"y{i}" for i in range(1, len(cells) + 1)]
    taken = {column.name.casefold() for column in table.columns}
    names = [f"target {name}" if name in taken else name for name in names]
    given = [column.but(role="input") for column in table.columns]
    added = [column_from_array(name, each) for name, each in zip(names, cells, strict=True)]
    return table.but(columns=(*given, *added), notes=()), names
