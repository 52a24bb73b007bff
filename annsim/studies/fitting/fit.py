"""From a table to a trained project."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annsim.analysis.table_checks import table_checks
from annsim.data.adapting import adapted
from annsim.data.checks.warning import warn_of
from annsim.data.dataset import Dataset
from annsim.data.label_roles import with_labels_only
from annsim.data.sequences.lags import with_usual_lags
from annsim.data.split import Split
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.i18n import _
from annsim.interrupts import SafeInterrupts
from annsim.network.competition import prototype_layer
from annsim.project.edits import setup
from annsim.project.edits.class_weights import with_decisions
from annsim.project.edits.map_shape import change_map
from annsim.project.edits.textbook import with_textbook
from annsim.project.matlab.recipe_project import AppliedScript, with_script_recipe
from annsim.project.matlab.recipe_script import script_text
from annsim.project.model import needs_targets
from annsim.project.project import Project
from annsim.project.runs.trainer import OnProgress, train
from annsim.project.templates.base import only_labels_targets
from annsim.project.templates.registry import template_for, template_named
from annsim.project.values.recipe import Stage, rule_names
from annsim.rules.registry import rule_named
from annsim.studies.fitting.automatic import automatic_fit
from annsim.studies.fitting.choosing import with_own_model
from annsim.studies.fitting.open_lags import with_plant_lags
from annsim.studies.fitting.set_up import is_shares, set_up

# The keywords of `build` that say nothing about the model.
ABOUT_THE_TABLE = ("ignore", "inputs", "group", "task", "test", "lags", "horizon")
STEPS = ("correct", "missing", "derive", "exclude", "transform", "season", "differences")
ABOUT_THE_DATA = (*ABOUT_THE_TABLE, *STEPS, "split", "separate_repeats", "seed")
ABOUT_DECISIONS = ("class_weight", "threshold")


def fit(
    data: Any,
    target: Any = (),
    *,
    on_progress: OnProgress | None = None,
    executor: Executor | None = None,
    small: bool = False,
    cross_validate: bool = False,
    recipe: str | PathLike[str] | None = None,
    **choices: Any,
) -> Project:
    """Build a network for some data and train it. The keywords are those of `build`.

    Unless the keywords name a size, a rule or a setting, this is the automatic fit, and `small`
    asks it for the smallest network that is about as good. It runs on every core, or else on
    `executor`, with the same result.
    `cross_validate` scores a network that the keywords name as the automatic fit scores its models.
    `recipe` is a MATLAB script, as a path or as text, which names the network and its settings.
    Each check of the data, such as a far value, is given as a `CheckWarning`, and so is each line
    of a recipe that is about the network and cannot be used.
    """
    with SafeInterrupts():
        is_open, remarks = is_automatic(choices | {"recipe": recipe}, small), []
        if recipe is None:
            project = build(data, target, for_folds=cross_validate and not is_open, **choices)
        else:
            applied = build_from_script(data, target, recipe, **choices)
            project, remarks = applied.project, applied.remarks()
        table = project.dataset.table
        notes = () if isinstance(data, Table) else table.notes
        warn_of(table_checks(table, project.dataset.split), (*notes, *remarks))
        if not is_open:
            project = train(project, on_progress)
            return with_own_model(project, executor=executor) if cross_validate else project
        keeps_split = is_shares(choices.get("split") or "")
        project = automatic_fit(project, executor, small=small, keeps_split=keeps_split)
        if on_progress is not None:
            on_progress(project)
        return project


def is_automatic(choices: Mapping[str, Any], small: bool = False) -> bool:
    """Whether the keywords of `build` leave the model open, so that the automatic fit picks it."""
    neutral = (*ABOUT_THE_DATA, *ABOUT_DECISIONS)
    named = {name for name, value in choices.items() if value is not None} - {*neutral, "textbook"}
    is_open = not (named or choices.get("textbook"))
    if small and not is_open:
        raise InputError(_("The small network chooses its own size and rule; name none with it."))
    return is_open


def build(
    data: Any,
    target: Any = (),
    *,
    hidden: int | Sequence[int] | None = None,
    rule: str | None = None,
    split: str | None = None,
    separate_repeats: bool = False,
    template: str | None = None,
    topology: str | None = None,
    class_weight: Any = None,
    threshold: Any = None,
    seed: int = 1,
    textbook: bool = False,
    for_folds: bool = False,
    **settings: Any,
) -> Project:
    """Build an untrained project for some data.

    `data` is a path, a table, a data frame or rows of values. `target` names one or more of its
    columns, or else holds the targets themselves; by default it is the last column. A rule that
    needs no target takes the last column as an input, unless it holds classes, which then label
    the result.
    `inputs` names columns to use although they look like ids, names or labels.
    `group` names a column whose rows are held out together. So are rows with the same inputs,
    unless `separate_repeats` is true.
    `split` is shares such as "70/15/15", or a column that marks the test rows. `test` is a second
    table of test rows. `for_folds` sets none aside by default, as folds will give the scores.
    The steps are `correct={"22:age": 28}`, `missing={"ozone": -999}`,
    `derive={"w/c": "water / cement"}`, `exclude=[14, "age > 90"]` and `transform={"age": "log"}`.
    Rows are counted from 1.
    `template` names the kind of network, such as "elman", where the rule does not settle it.
    `lags` makes the rows time steps: 3 gives the last three values of every input and target, and
    {"u": [3, 4, 5], "y": 2} those of each column. "auto" leaves them to annsim, as is done unasked
    for dates and values or a lone column; "none" prevents that.
    `horizon` is how many steps ahead the models of a sequence are judged. `season=12` takes a
    season out of the targets, and "x12" one that grows with them; `differences=True` has their
    changes learned. Both may name columns, as in `season={"sales": 12}, differences=["sales"]`.
    `season="none"`, `differences=False` and `transform="none"` keep the automatic fit from adding
    such a step.
    `class_weight` is weights such as {"deny": 5}, or "balanced". For two classes, `threshold` is
    the probability above which the rarer is answered, or else such as {"deny": 0.3}.
    `textbook` makes the steps agree with a hand calculation: no scaling or split, rows in order,
    and the gradient of ½Σe².
    `topology` is a map's: "line", "ring", "square" or "hexagonal".
    `rule` may name stages, as in "ga+trainlm". `settings` are the rules' and the stops', as
    `Project.train` takes them.
    """
    options = {name: settings.pop(name) for name in (*ABOUT_THE_TABLE, *STEPS) if name in settings}
    *starters, rule = rule_names(rule) if rule else [""]
    # A design sets the kind of network, and the rules that follow it only tune that.
    builder = next((name for name in starters if rule_named(name).effect.replaces_weights), rule)
    kind = template_for(builder) if builder and not template else template_named(template or "bp")
    example = None
    if rule or template:
        stages = tuple(Stage.of(name) for name in (*starters, rule) if name)
        example = Project(recipe=stages) if rule else kind.apply(Project())
    may_be_series = example is None or needs_targets(example)
    table = set_up(data, target, split=split, may_be_series=may_be_series, **options)
    own_split = Split.usual_for(table).but(seed=seed, separates_repeats=separate_repeats)
    own_split = own_split.but(test=0) if for_folds else own_split
    dataset = Dataset.prepare(table, own_split)
    if np.size(target) == 0 and example is not None:
        dataset = adapted(dataset, partial(_with_roles_for, example))
    dataset = adapted(adapted(with_plant_lags(dataset), kind.recode), with_usual_lags)
    if builder:
        dataset = adapted(dataset, rule_named(builder).problem.prepare)
    shares = Split.parse(split) if split and is_shares(split) else dataset.split
    if (wanted := shares.but(seed=seed, separates_repeats=separate_repeats)) != dataset.split:
        dataset = dataset.with_split(wanted)
    sizes = None if hidden is None else [size for size in np.atleast_1d(hidden).tolist() if size]
    project = kind.build(Project.checked(seed=seed), dataset, rule or None, sizes)
    if textbook:
        if split and dataset.subsets.any():
            raise InputError(_("Textbook arithmetic holds no row out; give no split with it."))
        project = kind.rebuilt_for_textbook(with_textbook(project), rule or None, sizes)
    if topology is not None:
        if (layer := prototype_layer(project.network)) is None or layer.topology == "none":
            raise InputError(_("Only a map has a topology; use the rule learnsom or learnsomb."))
        project = change_map(project, layer.name, topology=topology)
    for index, starter in enumerate(starters):
        project = setup.with_stage_added(project, starter, index)
    return with_decisions(setup.with_recipe_settings(project, settings), class_weight, threshold)


def build_from_script(
    data: Any, target: Any, recipe: str | PathLike[str], **choices: Any
) -> AppliedScript:
    """Build an untrained project with the recipe of a MATLAB script, given as a path or as text.

    The keywords are those of `build`. Any sizes, shares and settings overrule the script's.
    """
    if any(choices.pop(name, None) for name in ("rule", "template", "topology")):
        raise InputError(_("The recipe names the kind of network and its rule; name none with it."))
    if choices.pop("textbook", False):
        raise InputError(_("The recipe sets its own arithmetic; leave textbook out."))
    is_text = isinstance(recipe, str) and "=" in recipe and not recipe.lower().endswith(".m")
    text = str(recipe) if is_text else script_text(Path(recipe))
    hidden, split = choices.pop("hidden", None), choices.get("split")
    decisions = [choices.pop(name, None) for name in ABOUT_DECISIONS]
    settings = {name: choices.pop(name) for name in list(choices) if name not in ABOUT_THE_DATA}
    plain = build(data, target, **choices)
    sizes = None if hidden is None else tuple(np.atleast_1d(hidden).tolist())
    shares = plain.dataset.split if split and is_shares(split) else None
    applied = with_script_recipe(plain, text, sizes, shares)
    project = with_decisions(setup.with_recipe_settings(applied.project, settings), *decisions)
    return replace(applied, project=project)


def _with_roles_for(example: Project, data: Dataset) -> Dataset:
    """The data with its guessed target kept, made a label or made an input.

    Which of these is right depends on the recipe of `example`.
    """
    if needs_targets(example):
        return data
    table = data.table
    return data.with_table(
        with_labels_only(table) if only_labels_targets(example) else table.without_targets()
    )
