"""The slow work that some rules need before a run, such as tuning a PID for a bench."""

from annsim.engine.blas_threads import blas_threads
from annsim.job_control import JobControl
from annsim.project.edits import setup
from annsim.project.faults import check_trainable
from annsim.project.project import Project


def is_prepared(project: Project) -> bool:
    """Whether `prepared` has nothing to do. This is quick."""
    return project.stage.rule.is_prepared(project)


def prepared(project: Project, control: JobControl | None = None) -> Project:
    """The project, ready to run. Preparing it may take seconds, and starts its run afresh.

    Raises an `InputError` if it cannot be done, and an `InterruptedError` once `control` is set.
    """
    if is_prepared(project):
        return project
    check_trainable(project)
    with blas_threads():
        derived = project.stage.rule.prepare(project, control or JobControl())
    return setup.reset(project.but(**derived))
