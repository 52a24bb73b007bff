"""Queries on the selection, and the edits to it that the canvas and the inspector share."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

from annsim.formatting import short_number
from annsim.gui.state.document import Document
from annsim.gui.state.selection import Selection
from annsim.i18n import _
from annsim.project.edits import neurons, wiring
from annsim.project.edits.neurons import Bias, Neuron, Number, Weight
from annsim.project.edits.setup import Edit
from annsim.project.runs.precompile import is_compiled
from annsim.project.runs.trainer import measure_errors


def in_turn(edits: Sequence[Edit]) -> Edit:
    """One edit that applies several in order."""
    return lambda project: reduce(lambda so_far, edit: edit(so_far), edits, project)


def chosen_number(document: Document) -> Number | None:
    """The selected weight or bias, if there is one."""
    part = document.selection.part
    return part if isinstance(part, Weight | Bias) else None


def chosen_neuron(document: Document) -> Neuron | None:
    part = document.selection.part
    return part if isinstance(part, Neuron) else None


def is_frozen(document: Document) -> bool:
    """Whether the selected weight or bias is frozen, or else all the selected links."""
    network, links = document.project.network, document.selection.links
    if number := chosen_number(document):
        return neurons.is_frozen(network, number)
    return bool(links) and all(wiring.link_between(network, ends).frozen for ends in links)


def is_delayed(document: Document) -> bool:
    network, links = document.project.network, document.selection.links
    return bool(links) and all(wiring.link_between(network, ends).delay for ends in links)


def is_off(document: Document) -> bool:
    neuron = chosen_neuron(document)
    return neuron is not None and neurons.is_off(document.project.network, neuron)


def set_number(
    document: Document, number: Number, value: float | None, gesture: object = None
) -> None:
    """Set a weight or a bias. None stands for text that was not a number, and is refused."""
    label = _("Change a bias") if isinstance(number, Bias) else _("Change a weight")
    if value is None:
        document.refused.emit(_("{name} must be a number.").format(name=number.title))
    elif number.is_in(document.project.network):
        document.edit(label, partial(neurons.set_value, number=number, value=value), gesture)


def rename(document: Document, name: str, new_name: str) -> None:
    was_chosen = name in document.selection.layers
    edit = partial(wiring.rename_layer, name=name, new_name=new_name)
    if document.edit(_("Rename"), edit) and was_chosen:
        document.select(Selection(layers=(new_name.strip(),)))


def change_links(document: Document, label: str, **changes: Any) -> None:
    edits = [partial(wiring.change_link, ends=ends, **changes) for ends in document.selection.links]
    document.edit(label, in_turn(edits))


def toggle_delay(document: Document) -> None:
    change_links(document, _("Change a delay"), delay=int(not is_delayed(document)))


def toggle_frozen(document: Document) -> None:
    frozen = not is_frozen(document)
    label = _("Freeze") if frozen else _("Unfreeze")
    if number := chosen_number(document):
        document.edit(label, partial(neurons.set_frozen, number=number, frozen=frozen))
    else:
        change_links(document, label, frozen=frozen, frozen_weights=None)


def toggle_off(document: Document) -> None:
    neuron, off = chosen_neuron(document), not is_off(document)
    assert neuron is not None
    label = _("Switch a neuron off") if off else _("Switch a neuron on")
    edit_and_report_error(document, label, partial(neurons.switch, neuron=neuron, off=off))


def edit_and_report_error(document: Document, label: str, edit: Edit) -> None:
    """Make an edit that removes or switches a part, and report the error before and after."""
    before, was_trainable = document.project, not document.faults
    if not document.edit(label, edit) or document.faults or not was_trainable:
        return
    after, (weights, epoch) = document.project, before.shown_model

    def compute() -> tuple[float | None, float | None]:
        return measure_errors(before.but(weights=weights))[0], measure_errors(after)[0]

    def tell(errors: tuple[float | None, float | None]) -> None:
        if document.project.network is after.network:
            sentence = _("Training {measure} was {before} at epoch {epoch:,}, and is now {after}.")
            name, (was, now) = after.stage.rule.measure.title, map(short_number, errors)
            document.told.emit(sentence.format(measure=name, before=was, epoch=epoch, after=now))

    if is_compiled(after.stage.rule.name):  # the sentence is not worth a wait
        document.jobs.start(
            compute, tell, document.told.emit, description=_("Measuring the error…")
        )
