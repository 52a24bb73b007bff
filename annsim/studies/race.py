"""A race: several rules, or several values of a setting, trained from the same start weights."""

import itertools
import re
import time
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Any

from annsim.engine.blas_threads import blas_threads
from annsim.errors import InputError
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.edits import setup
from annsim.project.faults import check_trainable, find_faults
from annsim.project.project import Project
from annsim.project.runs import past_runs
from annsim.project.runs.trainer import Trainer
from annsim.project.values.recipe import (
    Stage,
    in_one_measure,
    leading_stage,
    recipe_name,
    rule_names,
)
from annsim.project.values.study_specs import Race
from annsim.rules.base import Rule
from annsim.rules.registry import RULES
from annsim.studies.race_results import results
from annsim.studies.runner.pool import Run, Runner, StudyPlan, half_the_cores, run_clock
from annsim.studies.runner.rivals import tunable

Recipe = tuple[Stage, ...]

MOST_ENTRANTS = past_runs.MOST  # so that all of them can be kept as past runs
LEG_SECONDS = 0.05  # how long an entrant trains before the next has its turn
SHARED_LIMITS = ("epochs", "goal", "time")
# The rules that courses compare. Where these do not apply, rules of the same template are raced.
CLASSIC = ("traingd", "traingdm", "traingdx", "adam", "trainlm")
USUAL_ENTRANTS = 4


def entrants(
    project: Project,
    rules: Sequence[str] = (),
    vary: Mapping[str, Sequence[Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> list[Project]:
    """An untrained project for each rule and each combination of the values in `vary`.

    A setting goes to the rules that have it. With no `rules`, the project's own is varied, or
    else the usual few are raced.
    """
    project, vary, settings = tunable(project), vary or {}, settings or {}
    if not rules:
        check_trainable(project)
        rules = [recipe_name(project.recipe)] if vary else usual_rules(project)
    plain = [_recipe_for(project, rule) for rule in rules]
    for name in (*settings, *vary):
        if not any(_stage_with(recipe, name) is not None for recipe in plain):
            raise InputError(_("No rule in the race has a setting {name}.").format(name=name))
        if name in vary and not vary[name]:
            raise InputError(_("Give the values of {name} to try.").format(name=name))
    preferred = project.stage.rule.measure.name
    recipes: list[Recipe] = []
    for recipe in _in_one_measure(plain, settings.get("perf", preferred)):
        own = {name: vary[name] for name in vary if _stage_with(recipe, name) is not None}
        for values in itertools.product(*own.values()):
            varied = _with_settings(recipe, {**settings, **dict(zip(own, values, strict=True))})
            if varied not in recipes:
                recipes.append(varied)
            if len(recipes) > MOST_ENTRANTS:
                message = _("A race has room for {limit} runs; choose fewer rules or values.")
                raise InputError(message.format(limit=MOST_ENTRANTS))
    _check_one_measure(recipes)
    start = setup.reset(project).but(past_runs=())
    projects = [start.but(recipe=recipe) for recipe in recipes]
    for entrant in projects:
        check_trainable(entrant)
    return projects


def entrants_for(project: Project, spec: Race) -> list[Project]:
    """The entrants that a race's specification asks for.

    After a race that was stopped, those that had finished are taken from the past runs.
    """
    vary = {name: listed(values) for name, values in spec.vary.items()}
    starts = entrants(project, spec.rules, vary, spec.settings)
    if stopped_race(project) is None:
        return starts
    return [past_runs.as_finished(project, start) or start for start in starts]


def stopped_race(project: Project) -> Race | None:
    """The specification of the project's race, if that was stopped before its end."""
    specs = (study.spec for study in project.studies if not study.is_complete)
    return next((spec for spec in specs if isinstance(spec, Race)), None)


def listed(text: str) -> list[str]:
    """The values in a list such as 0.01, 0.1, with commas of either width or with spaces."""
    return re.findall(r"[^\s,;，；、]+", text)


def suitable_rules(project: Project) -> list[str]:
    """The names of the rules that can be raced on a project.

    These are its own recipe, and every rule that can train its network with the same error measure.
    """
    project = tunable(project)
    own, untrained = recipe_name(project.recipe), project.but(run=None)
    suitable = [] if own in RULES else [own]
    for name in RULES:
        pair = [project.recipe, _recipe_for(project, name)]
        ours, theirs = _in_one_measure(pair, project.stage.rule.measure.name)
        is_comparable = _measure_of(ours) == _measure_of(theirs)
        if is_comparable and not find_faults(untrained.but(recipe=theirs)):
            suitable.append(name)
    return suitable


def usual_rules(project: Project) -> list[str]:
    """The rules that are raced by default: the project's own, and a few that share its measure."""
    project = tunable(project)
    rule, own = project.recipe[-1].rule, recipe_name(project.recipe)
    suitable, measure = suitable_rules(project), rule.measure.name
    candidates = [
        name
        for name in suitable
        if name in RULES and measure in (RULES[name].choices_for("perf") or [measure])
    ]
    same_template = [name for name in candidates if RULES[name].template == rule.template]
    chosen = [name for name in same_template if name in CLASSIC] or (
        [name for name in same_template if name != own] or candidates
    )[: USUAL_ENTRANTS - 1]
    return [name for name in suitable if name == own or name in chosen]


def _recipe_for(project: Project, rules: str) -> Recipe:
    """The recipe with which `rules`, such as "ga+trainlm", enter a race.

    The project's own rules keep their settings. Another rule takes those that it shares with the
    project's last rule, and the project's limits on epochs, error and time.
    """
    names = rule_names(rules)
    own = {stage.rule.name: stage for stage in project.recipe}
    if names == [stage.rule.name for stage in project.recipe]:
        return project.recipe
    earlier = [own.get(name) or leading_stage(name) for name in names[:-1]]
    last = own.get(names[-1]) or Stage.of(names[-1])
    own_last = project.recipe[-1]
    if names[-1] not in own:
        last = _with_inherited_settings(last, own_last.rule)
    limits = {name: getattr(own_last.stop, name) for name in SHARED_LIMITS}
    return (*earlier, last.but(stop=own_last.with_rule(names[-1]).stop.but(**limits)))


def _with_inherited_settings(rival: Stage, own: Rule) -> Stage:
    """A rival with the settings that have the same name and meaning in the project's own rule.

    The meaning is told by the title: Quickprop's mu is not Levenberg–Marquardt's.
    """
    ours, theirs = type(own).model_fields, type(rival.rule).model_fields
    shared = {
        name: getattr(own, name)
        for name in own.setting_names()
        if name in theirs and name != "perf" and ours[name].title == theirs[name].title
    }
    if shared.get("order") == "trainb" and not shared.get("lr"):
        del shared["order"]  # a step that suits one row overshoots when summed over them all
    for name, value in shared.items():
        with suppress(InputError):  # such as an automatic rate, for a rule that has none
            rival = rival.with_settings({name: value})
    return rival


def _in_one_measure(recipes: Sequence[Recipe], preferred: str) -> list[Recipe]:
    """The recipes, set to one error measure if they can share one: `preferred` if possible."""
    stages = iter(in_one_measure([stage for recipe in recipes for stage in recipe], preferred))
    return [tuple(itertools.islice(stages, len(recipe))) for recipe in recipes]


def _measure_of(recipe: Recipe) -> str:
    return recipe[-1].rule.measure.name


def _check_one_measure(recipes: Sequence[Recipe]) -> None:
    for recipe in recipes:
        if _measure_of(recipe) != _measure_of(recipes[0]):
            message = _("{first} in {one} cannot be compared with {second} in {other}.")
            first, second = recipes[0][-1].rule, recipe[-1].rule
            raise InputError(
                message.format(
                    first=first.name,
                    one=first.measure.title,
                    second=second.name,
                    other=second.measure.title,
                )
            )


def _stage_with(recipe: Recipe, address: str) -> int | None:
    """The index of the last stage that has a setting such as `lr` or `ga.epochs`, or None."""
    rule, _dot, name = address.rpartition(".")
    named = [i for i, stage in enumerate(recipe) if rule in ("", stage.rule.name)]
    return max((i for i in named if name in recipe[i].settings()), default=None)


def _with_settings(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    stages = list(recipe)
    for address, value in settings.items():
        if (index := _stage_with(recipe, address)) is not None:
            stages[index] = stages[index].with_settings({address.rpartition(".")[2]: value})
    return tuple(stages)


def plan(project: Project, spec: Race) -> StudyPlan:
    return _plan_for(entrants_for(project, spec))


def _plan_for(entrants: Sequence[Project]) -> StudyPlan:
    """A plan whose outcomes are the entrants themselves, trained a leg at a time and in turn."""
    return StudyPlan(
        [partial(_run_leg, entrant) for entrant in entrants],
        results,
        [stage.rule.name for entrant in entrants for stage in entrant.recipe],
        next_leg=_next_leg,
        starts=entrants,
        default_executor=half_the_cores,
        report_seconds=0.04,  # often, so that the window's curves grow smoothly
        report_share=0.5,
    )


def race(entrants: Sequence[Project], executor: Executor) -> Generator[list[Project], None, None]:
    """Train the entrants a leg at a time, in turn, and yield them all after each leg.

    To cancel, stop iterating. The numbers do not depend on the executor or on the legs.
    """
    runner = Runner(_plan_for(entrants), executor)
    try:
        runner.start()
        while runner.is_running:
            if runner.wait():
                yield list(runner.outcomes)
    finally:
        runner.stop()


def _next_leg(entrant: Project) -> Run | None:
    return None if has_finished(entrant) else partial(_run_leg, entrant)


def _run_leg(entrant: Project, control: JobControl) -> Project:
    """Train an entrant for a moment, and return it as it then stands."""
    started = time.perf_counter()
    trainer = Trainer(entrant, clock=run_clock())
    loaded = time.perf_counter()
    # A run that is slow to resume gets longer legs. The first leg is no guide to that, as it also
    # loads the compiled code.
    seconds = max(LEG_SECONDS, 5 * (loaded - started) if entrant.run else 0)
    with blas_threads():  # set once, so that setting it is not timed as training
        while not trainer.is_finished:
            trainer.advance_for(seconds / 3)
            if control.is_set() or time.perf_counter() > loaded + seconds:
                break
    return trainer.snapshot()


def has_finished(entrant: Project) -> bool:
    return entrant.run is not None and entrant.run.is_finished
