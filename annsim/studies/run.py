"""Running any study, keeping it in a project, and knowing when it is out of date."""

import hashlib
import json
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from threading import Event
from typing import Any

from annsim.errors import InputError
from annsim.fingerprints import NAMES_AND_POSITIONS, fingerprinted
from annsim.interrupts import SafeInterrupts
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.project import Project
from annsim.project.runs import past_runs
from annsim.project.values.model_table import OWN
from annsim.project.values.run_result import RunResult
from annsim.project.values.study import Study
from annsim.project.values.study_specs import (
    Compare,
    CrossValidation,
    Optimise,
    Race,
    Spec,
    Sweep,
    spec_of,
)
from annsim.studies import compare, crossval, importance, optimise, race, response, sweep
from annsim.studies.fitting.table_rows import with_baselines, with_table_made
from annsim.studies.runner.pool import Runner, StudyPlan, workers
from annsim.studies.runner.study_run import bare

PLANNERS: dict[str, Callable[[Project, Any], StudyPlan]] = {
    "race": race.plan,
    "sweep": sweep.plan,
    "crossval": crossval.plan,
    "compare": compare.plan,
    "importance": importance.plan,
    "response": response.plan,
    "optimise": optimise.plan,
}
TRAINING_FIELDS = {"recipe", "seed", "start_weights"}  # what a run needs, beside network and data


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
    """Run a study and return it. The numbers do not depend on the executor.

    Without an `executor`, the runs share this computer's cores. `on_progress` is given the study
    so far. Once `stop` is set, or on Ctrl-C, this returns with the runs that have finished. If
    the project holds this study unfinished, only the missing runs are made.
    """
    with SafeInterrupts():
        spec = sweep.spelt_out(project, spec) if isinstance(spec, Sweep) else spec
        plan, digest = plan_of(project, spec), fingerprint(project, spec)

        folds_key = plan.table([]).folds_key if plan.table else ""

        def so_far() -> Study:
            can_resume = runner.n_finished < len(plan.runs) and not isinstance(spec, Race)
            kept = (each if isinstance(each, RunResult) else None for each in runner.outcomes)
            made = Study.checked(
                spec=spec,
                fingerprint=digest,
                finished=runner.n_finished,
                planned=len(plan.runs),
                results=plan.results(runner.outcomes),
                folds_key=folds_key,
                class_weights=_weights_behind(project, spec),
                runs=tuple(kept) if can_resume else (),
            )
            return made.with_entrants(runner.outcomes) if isinstance(spec, Race) else made

        with workers(executor, plan.default_executor) as pool:
            if plan.table:
                plan = plan_of(with_baselines(project, pool), spec)
            for old in project.studies:
                if (old.spec, old.fingerprint, old.folds_key) == (spec, digest, folds_key):
                    plan = _resumed(plan, old)
            runner, is_unreported, due = Runner(plan, pool), True, 0.0
            try:
                runner.start()
                while runner.is_running and not (stop is not None and stop.is_set()):
                    if on_progress and is_unreported and (began := time.perf_counter()) > due:
                        on_progress(so_far())
                        spent = time.perf_counter() - began
                        # The first report is slow and has no result, so the second does not wait.
                        wait = max(plan.report_seconds, spent / plan.report_share) if due else 0
                        due, is_unreported = began + wait, False
                    is_unreported |= runner.wait()
            except KeyboardInterrupt:
                pass
            finally:
                runner.stop()
        runner.collect_late_outcomes()
        return so_far().with_table(plan.table(runner.outcomes) if plan.table else None)


def _resumed(plan: StudyPlan, stopped: Study) -> StudyPlan:
    """A plan that starts with the runs which a stopped study had finished."""
    if len(stopped.runs) != len(plan.runs):
        return plan
    known = plan.starts or [None] * len(plan.runs)
    return replace(plan, starts=[a or b for a, b in zip(stopped.runs, known, strict=True)])


def with_study(project: Project, study: Study) -> Project:
    """The project with a study added, in place of any earlier study on the same subject.

    What a sweep or a comparison has scored on every fold joins the table of models, and the
    finished runs of a race become past runs. A study with no finished run is not kept.
    """
    if study.finished == 0:
        return project
    for entrant in filter(race.has_finished, study.entrants):
        project = past_runs.keep(project, entrant)
    if study.table and project.data:
        project = with_table_made(project, study.table)
    others = (old for old in project.studies if not have_one_subject(project, old.spec, study.spec))
    return project.but(studies=(*others, study.with_entrants(()).with_table(None)))


def have_one_subject(project: Project, first: Spec, second: Spec) -> bool:
    """Whether two studies are about the same thing, even if they name it differently."""
    if isinstance(first, Optimise) and isinstance(second, Optimise) and project.data:
        with suppress(InputError):  # the model has since lost that output
            return optimise.sought(project, first) == optimise.sought(project, second)
    return first.subject == second.subject


def is_stale(project: Project, study: Study) -> bool:
    """Whether a study is out of date, because the data, network or recipe has changed since.

    Choosing another row of the table of models does not outdate the study that found it.
    """
    if study.class_weights != _weights_behind(project, study.spec):
        return True
    if isinstance(study.spec, Sweep | Compare) and (table := current_table(project)):
        in_use = model_in_use(project)
        if in_use and in_use.key != OWN and study.folds_key == table.folds_key:
            return False
    try:
        return study.fingerprint != fingerprint(project, study.spec)
    except InputError:
        return True


def _weights_behind(project: Project, spec: Spec) -> dict[str, dict[str, float]]:
    """The class weights that a study's scores depend on. They leave its runs as they are."""
    return project.class_weights if isinstance(spec, Sweep | Compare | CrossValidation) else {}


def fingerprint(project: Project, spec: Spec) -> str:
    """A hash of everything in the project that a study's results depend on.

    A sweep's hash leaves out what the sweep varies, so that taking its advice does not make it
    stale.
    """
    if isinstance(spec, Sweep):
        setups = [each.project for each in sweep.variants_of(project, spec)]
    else:
        setups = [project if spec.reads_model else bare(project)]
    digest = hashlib.sha256(project.data.fingerprint.encode() if project.data else b"")
    for setup in setups:
        places = {layer.name: place for place, layer in enumerate(setup.network.layers)}
        parts = [
            None if spec.reads_model else fingerprinted(setup, include=TRAINING_FIELDS),
            fingerprinted(setup.network, exclude=NAMES_AND_POSITIONS),
            [[places[name] for name in link.ends] for link in setup.network.links],
        ]
        digest.update(json.dumps(parts, sort_keys=True).encode())
    if spec.reads_model:
        digest.update((project.kept_weights + 0.0).data)
    return digest.hexdigest()
