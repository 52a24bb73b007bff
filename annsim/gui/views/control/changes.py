"""The changes of load and of gain in a trial: their wording, and the dialog that sets one."""

from functools import partial
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator
from PySide6.QtWidgets import QLineEdit, QWidget

from annsim.bench.bench import USUAL_LOAD, Bench
from annsim.errors import InputError
from annsim.formatting import in_seconds, signed_number
from annsim.gui.state.document import Document
from annsim.gui.widgets.dialogs import ValueDialog
from annsim.i18n import N_, _
from annsim.project.edits.control import ChangeKind, bench_of, with_change, without_change
from annsim.project.project import Project
from annsim.value import Value

USUAL_GAIN = 3
KIND_TITLES: dict[str, Any] = {"gain": N_("Factor on the plant's gain"), "load": N_("Load on u")}


class PlantChange(NamedTuple):
    """A load, or a factor on the plant's gain, which holds from a step on."""

    step: int
    kind: ChangeKind
    value: float

    @property
    def title(self) -> str:
        text = _("gain × {value}") if self.kind == "gain" else _("load {value}")
        return text.format(value=signed_number(self.value))


def changes_of(bench: Bench) -> list[PlantChange]:
    """All of a bench's changes, in the order of time."""
    kinds: tuple[ChangeKind, ...] = ("gain", "load")
    return sorted(
        PlantChange(k, kind, value) for kind in kinds for k, value in getattr(bench, kind)
    )


class ChangeFields(Value):
    """A change as it is typed, with its time in seconds."""

    kind: ChangeKind = Field(title=N_("Kind"), json_schema_extra={"titles": KIND_TITLES})
    value: float = Field(
        title=N_("Value"),
        description=N_(
            "It holds until the next change. A gain of 1, or a load of 0, is no change."
        ),
    )
    time: float = Field(title=N_("From the time, in s"))
    last_time: float

    @model_validator(mode="after")
    def _check_time(self) -> Self:
        if not 0 <= self.time <= self.last_time:
            message = _("The time must be within the trial, from 0 to {last}.")
            raise InputError(message.format(last=in_seconds(self.last_time)))
        return self


def add_change(parent: QWidget, document: Document, kind: ChangeKind, step: int) -> None:
    """Ask for the value of a new change."""
    low, high = bench_of(document.project).limits
    usual = USUAL_GAIN if kind == "gain" else float(f"{USUAL_LOAD * (high - low):.1g}")
    edit_change(parent, document, PlantChange(step, kind, usual), is_new=True)


def edit_change(
    parent: QWidget, document: Document, change: PlantChange, is_new: bool = False
) -> None:
    bench = bench_of(document.project)
    title = _("Add a change") if is_new else _("Edit the change")

    def changed(project: Project, typed: ChangeFields) -> Project:
        project = project if is_new else without_change(project, change.kind, change.step)
        return with_change(project, typed.kind, round(typed.time / bench.sample_time), typed.value)

    time, last = (float(f"{bench.times[step]:.12g}") for step in (change.step, -1))
    dialog = ValueDialog(
        parent,
        title,
        _("Add") if is_new else _("Apply"),
        ChangeFields(kind=change.kind, value=change.value, time=time, last_time=last),
        lambda typed: document.edit(title, partial(changed, typed=typed)),
    )
    dialog.open()
    if isinstance(value := dialog.form.editors["value"], QLineEdit):
        value.setFocus()
        value.selectAll()


def remove_change(document: Document, change: PlantChange) -> None:
    edit = partial(without_change, kind=change.kind, step=change.step)
    document.edit(_("Remove a change"), edit)
