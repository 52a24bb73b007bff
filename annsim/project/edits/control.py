"""Edits to a control project. Each is quick, and leaves any slow work to `runs/preparing.py`."""

from collections.abc import Mapping
from typing import Any, Literal

from annsim.bench.bench import GAIN_NAMES, Bench
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.templates.control import CONTROL, DEFAULT_CONTROLLER, controller_named
from annsim.project.values.recipe import Stage
from annsim.value import Value

ChangeKind = Literal["load", "gain"]
NO_PLANT = {"equation": None, "numerator": None, "denominator": None, "dead_time": 0, "model": None}


class _TypedSettings(Value):
    """The settings that are not the rule's own, which may come as text."""

    hidden: int | None = None
    kp: float | None = None
    ki: float | None = None
    kd: float | None = None


def control_project(bench: Bench, controller: str = DEFAULT_CONTROLLER, seed: int = 1) -> Project:
    """A new project that puts a controller on a bench."""
    return CONTROL.build(Project().but(seed=seed), bench, _stage_of(controller))


def _stage_of(controller: str) -> Stage:
    controller_named(controller)
    return Stage.of(controller)


def bench_of(project: Project) -> Bench:
    """The project's bench. Raises an `InputError` if it has none."""
    if project.bench is None:
        raise InputError(_("The project has no control bench."))
    return project.bench


def hidden_size(project: Project) -> int | None:
    """The size of the controller's hidden layers, or None if it can have none."""
    rule = controller_named(project.stage.rule.name)
    if rule.usual_hidden is None:
        return None
    return max(rule.hidden_size(project.network), rule.fewest_hidden)


def with_bench(project: Project, bench: Bench) -> Project:
    """Put the project's controller on another bench, and start again.

    A project that has no controller gets the default one.
    """
    if project.stage.rule.problem.needs_data:
        return CONTROL.build(project, bench, Stage.of(DEFAULT_CONTROLLER))
    if bench == project.bench:
        return project
    return CONTROL.build(project, bench, project.stage, hidden_size(project))


def change_bench(project: Project, **changes: Any) -> Project:
    """Change fields of the bench.

    A plant of another kind replaces the old one, and a shorter trial loses the changes after it.
    """
    bench = bench_of(project)
    kinds = {"equation": "equation", "numerator": "transfer", "model": "model"}
    if any(changes.get(key) is not None and kind != bench.kind for key, kind in kinds.items()):
        changes = NO_PLANT | changes
    if isinstance(steps := changes.get("steps"), int):
        for kind in ("load", "gain"):
            changes.setdefault(kind, [each for each in getattr(bench, kind) if each[0] < steps])
    return with_bench(project, bench.but(**changes))


def with_change(project: Project, kind: ChangeKind, step: int, value: float) -> Project:
    """Make the load, or the factor on the plant's gain, take a value from a step on."""
    return change_bench(project, **{kind: (*getattr(bench_of(project), kind), (step, value))})


def without_change(project: Project, kind: ChangeKind, step: int) -> Project:
    kept = [each for each in getattr(bench_of(project), kind) if each[0] != step]
    return change_bench(project, **{kind: kept})


def with_controller(project: Project, name: str) -> Project:
    """Change to another controller, with its own network and default settings."""
    if name.lower() == project.stage.rule.name:
        return project
    return CONTROL.build(project, bench_of(project), _stage_of(name))


def with_hidden(project: Project, size: int) -> Project:
    """Change the size of the controller's hidden layers, and start again."""
    if size == hidden_size(project):
        return project
    return CONTROL.build(project, bench_of(project), project.stage, size)


def with_start_gains(project: Project, **typed: float | None) -> Project:
    """Type any of kp, ki and kd, in the plant's units. None gives a gain back to the tuning."""
    gains = dict(zip(GAIN_NAMES, bench_of(project).start_gains, strict=True)) | typed
    return change_bench(project, start_gains=tuple(gains.values()))


def control_setting_names(controller: str) -> list[str]:
    """The names that `with_control_settings` takes for a controller."""
    rule = controller_named(controller)
    hidden = [] if rule.usual_hidden is None else ["hidden"]
    return [*rule.setting_names(), *hidden, *GAIN_NAMES, "epochs"]


def with_control_settings(project: Project, settings: Mapping[str, Any]) -> Project:
    """Change settings by name: the rule's and its stop's, `hidden`, and the start gains."""
    others = {name: settings[name] for name in settings if name in _TypedSettings.model_fields}
    typed = _TypedSettings.checked(**others)
    if typed.hidden is not None:
        project = with_hidden(project, typed.hidden)
    gains = {name: getattr(typed, name) for name in GAIN_NAMES if name in others}
    project = with_start_gains(project, **gains) if gains else project
    return setup.with_settings(project, {n: settings[n] for n in settings if n not in others})
