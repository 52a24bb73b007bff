"""Running any study, keeping it in a project, and knowing when it is out of date."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from annsim.engine.blas_threads import blas_threads
from annsim.errors import InputError
from annsim.fingerprints import fingerprinted
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.values.study import Study
from annsim.project.values.study_specs import Race, Spec, Sweep, spec_of
from annsim.studies import (
    compare,
    crossval,
    importance,
    optimise,
    race,
    race_results,
    response,
    sweep,
)
from annsim.studies.runner.pool import StudyPlan, every_core
from annsim.studies.runner.trials import bare

PLANNERS: dict[str, Callable[[Project, Any], StudyPlan]] = {
    "race": race_results.plan,
    "sweep": sweep.plan,
    "crossval": crossval.plan,
    "compare": compare.plan,
    "importance": importance.plan,
    "response": response.plan,
    "optimise": optimise.plan,
}
SECONDS_BETWEEN_NEWS = 0.25
TRAINING = {"recipe", "seed", "start_weights"}  # all that a run needs, beside network and data
LOOKS = {"layers": {"__all__": {"position", "name"}}, "links": {"__all__": {"source", "target"}}}


def plan_of(project: Project, spec: Spec) -> StudyPlan:
    """The runs that a study would make, or an `InputError` that says why it cannot be made."""
    return PLANNERS[spec.kind](project, spec)


def study(
    project: Project, kind: str, *, executor: Executor | None = None, **options: Any
) -> Study:
    """Run a study by name, as in `study(project, "sweep", values=range(2, 21, 2))`.

    The kinds are sweep, crossval, compare, importance, response, optimise and race, and the options
    are the fields of their specifications in `annsim.project.values.study_specs`.
    """
    return run_study(project, spec_of(kind, **options), executor)


def run_study(
    project: Project,
    spec: Spec,
    executor: Executor | None = None,
    on_progress: Callable[[Study], object] | None = None,
    stop: Event | None = None,
) -> Study:
    """Make a study's runs, by default on every core. The numbers do not depend on the executor.

    `on_progress` sees the results so far. Once `stop` is set, or on Ctrl-C, this returns with the
    runs that have finished.
    """
    spec = sweep.spelt_out(project, spec) if isinstance(spec, Sweep) else spec
    plan, halt, mark = plan_of(project, spec), JobControl(), fingerprint(project, spec)
    outcomes: list[Any] = [None] * len(plan.runs)
    places: dict[Future[Any], int] = {}
    ended: SimpleQueue[Future[Any]] = SimpleQueue()

    def so_far() -> Study:
        finished = sum(outcome is not None for outcome in outcomes)
        counts = {"finished": finished, "planned": len(outcomes)}
        return Study.checked(spec=spec, fingerprint=mark, results=plan.results(outcomes), **counts)

    with ExitStack() as stack:
        stack.enter_context(blas_threads())
        executor = executor or stack.enter_context(every_core())
        try:
            for place, run in enumerate(plan.runs):
                places[future := executor.submit(_make, run, halt)] = place
                future.add_done_callback(ended.put)
            waiting, has_news, due = len(places), True, 0.0
            while waiting and not (stop is not None and stop.is_set()):
                if on_progress is not None and has_news and time.perf_counter() > due:
                    began = time.perf_counter()
                    on_progress(so_far())
                    spent = time.perf_counter() - began
                    has_news, due = False, began + max(SECONDS_BETWEEN_NEWS, 20 * spent)
                try:
                    future = ended.get(timeout=0.05)  # a wait with no end would hide Ctrl-C
                except Empty:
                    continue
                waiting, has_news = waiting - 1, True
                if not future.cancelled():
                    outcomes[places[future]] = future.result()
        except KeyboardInterrupt:
            pass
        finally:
            halt.set()
            for future in places:
                future.cancel()
    for future, place in places.items():
        if future.done() and not future.cancelled() and future.exception() is None:
            outcomes[place] = future.result()
    return so_far()


def _make(run: Callable[[JobControl], Any], halt: JobControl) -> Any:
    """Dask names a task after its function, and would print a whole project to name a run."""
    return run(halt)


def with_study(project: Project, study: Study) -> Project:
    """The project with a study, in place of its last one on that subject."""
    if study.finished == 0:
        return project
    others = (old for old in project.studies if old.spec.subject != study.spec.subject)
    return project.but(studies=(*others, study))


def with_race(project: Project, spec: Race, field: Sequence[Project]) -> Project:
    """Keep a race that was run leg by leg: its finished runs as past runs, and its table."""
    ran = Study(
        spec=spec,
        fingerprint=fingerprint(project, spec),
        finished=sum(map(race.has_finished, field)),
        planned=len(field),
        results=race_results.results(field),
    )
    return with_study(race.with_results(project, field), ran)


def is_stale(project: Project, study: Study) -> bool:
    """Whether the data, network or recipe has changed, so that a study would now give otherwise."""
    try:
        return study.fingerprint != fingerprint(project, study.spec)
    except InputError:
        return True


def fingerprint(project: Project, spec: Spec) -> str:
    """A sweep's leaves out what it varies, so that taking its advice does not make it stale."""
    if isinstance(spec, Sweep):
        set_ups = [each.project for each in sweep.variants_of(project, spec)]
    else:
        set_ups = [project if spec.reads_model else bare(project)]
    digest = hashlib.sha256(project.data.fingerprint.encode() if project.data else b"")
    for set_up in set_ups:
        places = {layer.name: place for place, layer in enumerate(set_up.network.layers)}
        parts = [
            None if spec.reads_model else fingerprinted(set_up, include=TRAINING),
            fingerprinted(set_up.network, exclude=LOOKS),
            [[places[name] for name in link.ends] for link in set_up.network.links],
        ]
        digest.update(json.dumps(parts, sort_keys=True).encode())
    if spec.reads_model:
        digest.update((project.kept_weights + 0.0).data)
    return digest.hexdigest()
