"""A race of controllers. Each has its own network, and all share the bench and its noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

from annsim.analysis.families.control import (
    ControlResult,
    FixedPids,
    fixed_pids,
    result_of,
    tuned_gains,
)
from annsim.analysis.families.control_verdict import (
    ControlVerdict,
    control_verdict,
    control_warnings,
)
from annsim.errors import InputError
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.edits import control as edits
from annsim.project.edits import setup
from annsim.project.faults import check_trainable, find_faults
from annsim.project.project import Project
from annsim.project.runs.preparing import prepared
from annsim.project.runs.trainer import train
from annsim.project.templates.control import CONTROLLERS


@dataclass(frozen=True)
class ControlRace:
    """The finished runs of some controllers, beside the two fixed PIDs."""

    pids: FixedPids
    projects: tuple[Project, ...]
    entrants: tuple[ControlResult, ...]  # the result of each of the projects

    @property
    def results(self) -> tuple[ControlResult, ...]:
        """`pid`, `hindsight`, and then the entrants."""
        return *self.pids, *self.entrants

    @classmethod
    def of(cls, project: Project) -> "ControlRace":
        """A prepared project's own run, as it stands, as a race with one entrant."""
        pids = fixed_pids(project)
        return cls(pids, (project,), (result_of(project, pids),))

    @property
    def distinct_results(self) -> tuple[ControlResult, ...]:
        """The `results`, without an entrant that is only the tuned PID again."""
        tuned = self.pids.pid
        is_new = (each.controller != "pid" or each.gains != tuned.gains for each in self.entrants)
        return *self.pids, *compress(self.entrants, is_new)

    @property
    def warnings(self) -> list[str]:
        found = (warning for project in self.projects for warning in control_warnings(project))
        return list(dict.fromkeys(found))

    @property
    def verdict(self) -> ControlVerdict | None:
        return control_verdict(self.entrants, self.pids)

    def as_json(self) -> dict[str, Any]:
        bench = edits.bench_of(self.projects[0])
        return {
            "bench": bench.model_dump(exclude_none=True, exclude={"model": {"network", "weights"}}),
            "delay": bench.delay,
            "tuned": tuned_gains(self.projects[0]),
            "verdict": str(self.verdict or ""),
            "warnings": self.warnings,
            "runs": [result.as_json() for result in self.results],
        }


def suitable_controllers(project: Project) -> list[str]:
    """The controllers, other than the fixed PID, that do not refuse a project's bench."""
    names = [name for name in CONTROLLERS if name != "pid"]
    return [name for name in names if not find_faults(edits.with_controller(project, name))]


def race_controllers(
    project: Project,
    controllers: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    control: JobControl | None = None,
    *,
    seed: int | None = None,
) -> ControlRace:
    """Run controllers from their start, by default only the project's own.

    That one keeps its settings. One of `settings` goes to each controller that has it, and `seed`
    replaces the project's. After each run, `control` is given the race so far.
    """
    control = control or JobControl()
    project = project if seed is None else setup.with_seed(project, seed)
    entrants = _entrants(project, controllers or [project.stage.rule.name], settings or {})
    first = prepared(entrants[0], control)
    race = ControlRace(fixed_pids(first), (), ())
    assert first.preparation is not None
    shared = first.preparation.but(practice=None)
    for entrant in (first, *(each.but(preparation=shared) for each in entrants[1:])):
        done = train(prepared(entrant, control), lambda _snapshot: control.check())
        results = *race.entrants, result_of(done, race.pids)
        race = ControlRace(race.pids, (*race.projects, done), results)
        control.report(race)
    return race


def _entrants(project: Project, names: Sequence[str], settings: Mapping[str, Any]) -> list[Project]:
    taken = {name.lower(): edits.control_setting_names(name) for name in names}
    for setting in settings:
        if not any(setting in own for own in taken.values()):
            raise InputError(_("No rule in the race has a setting {name}.").format(name=setting))
    entrants = []
    for name, own in taken.items():
        given = {setting: value for setting, value in settings.items() if setting in own}
        entrant = edits.with_control_settings(edits.with_controller(project, name), given)
        check_trainable(entrant)
        entrants.append(setup.reset(entrant))
    return entrants
