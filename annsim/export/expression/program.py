"""What a file of code holds: a function of rows, a step function with a state, or both."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from annsim.errors import InputError
from annsim.export.expression.computation import Computation, describe_time_step, warnings_for
from annsim.export.expression.control.controller import (
    controller_heading,
    controller_step,
    controller_warnings,
)
from annsim.export.expression.details import describe_with_details
from annsim.export.expression.exportable import check_exportable, needs_state
from annsim.export.expression.notation import wrapped
from annsim.export.expression.sequence_start import SequenceStart
from annsim.export.expression.sequence_step import has_step, sequence_step
from annsim.export.expression.stateful import StepFunction
from annsim.export.expression.terms import Array, Op, Term
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.faults import check_trainable
from annsim.project.project import Project
from annsim.project.runs.preparing import prepared
from annsim.rules.problems import Product


@dataclass(frozen=True)
class Program:
    """The functions of one file. Arrays of the same name are the same, and are written once."""

    about: tuple[str, ...]
    predict: Computation | None = None
    step: StepFunction | None = None

    @cached_property
    def _terms(self) -> list[Term]:
        return [term for each in (self.predict, self.step) if each for term in each.terms]

    @cached_property
    def arrays(self) -> list[Array]:
        parts = (part for term in self._terms for part in term.parts)
        return list({part.name: part for part in parts if isinstance(part, Array)}.values())

    def uses(self, op: Op) -> bool:
        return any(term.op is op for term in self._terms)

    def heading(self, predict_usage: list[str], step_usage: list[str]) -> list[str]:
        """The lines of the opening comment, given how each function is called in the language."""
        lines = list(self.about)
        if self.predict:
            lines += ["", *predict_usage, "", *self.predict.legend()]
        if self.step:
            lines += ["", *step_usage, "", *self.step.about]
        return wrapped(lines)


def _check_model(project: Project) -> None:
    check_exportable(project)
    if needs_state(project) and not has_step(project):
        raise InputError(
            _(
                "This model cannot be fed its own predictions, and so cannot be exported; give it "
                "no input that a formula ties to a target."
            )
        )


def copied_past(project: Project) -> str | None:
    """A warning if the code holds the last rows of the data."""
    return SequenceStart.of(project).warning if project.data and has_step(project) else None


def _model_program(project: Project, _control: JobControl | None) -> Program:
    """Each of the two functions that a model can have."""
    predict = None if needs_state(project) else describe_with_details(project)
    step = sequence_step(project) if has_step(project) else None
    about = (*(predict or describe_time_step(project)).about, *filter(None, [copied_past(project)]))
    return Program(about, predict, step)


def _controller_program(project: Project, control: JobControl | None) -> Program:
    """A controller's step. It is first tuned if it has not been."""
    project = prepared(project, control)
    return Program(controller_heading(project), step=controller_step(project))


class Exporter(NamedTuple):
    """How one kind of product is checked and written as code, and what to warn of."""

    check: Callable[[Project], None]
    program: Callable[[Project, JobControl | None], Program]
    warnings: Callable[[Project], list[str]]


EXPORTERS: dict[Product, Exporter] = {
    "model": Exporter(_check_model, _model_program, warnings_for),
    "controller": Exporter(check_trainable, _controller_program, controller_warnings),
}


def exporter_of(project: Project) -> Exporter:
    return EXPORTERS[project.stage.rule.problem.product]


def check_program(project: Project) -> None:
    """Raise `InputError` if what the project makes cannot be written as code."""
    exporter_of(project).check(project)


def program_of(project: Project, control: JobControl | None = None) -> Program:
    """The code of what a project makes. `control` can cancel any slow work."""
    check_program(project)
    return exporter_of(project).program(project, control)
