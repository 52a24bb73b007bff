"""Keyboard navigation of the canvas."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint, QRectF

from annsim.gui.canvas.viewport import GRID
from annsim.gui.state.selection import Selection
from annsim.i18n import _
from annsim.network.model import Network
from annsim.project.edits import positions, wiring
from annsim.project.edits.neurons import Bias, Neuron, Part, Weight, existing_cells

if TYPE_CHECKING:
    from annsim.gui.canvas.canvas import Canvas

PAN_PIXELS = 60


def select_next(canvas: "Canvas", step: int) -> None:
    """Select the next or the previous item.

    The layers come in the order of the signal, each after its incoming links, and then the notes.
    """
    project, chosen = canvas.document.project, canvas.document.selection
    stops = []
    for layer in project.network.order:
        stops += [Selection(links=(link.ends,)) for link in project.network.links_into(layer.name)]
        stops.append(Selection(layers=(layer.name,)))
    stops += [Selection(notes=(index,)) for index in range(len(project.stickies))]
    if stops:
        here = next((i for i, stop in enumerate(stops) if stop in chosen), -1 if step > 0 else 0)
        _go_to(canvas, stops[(here + step) % len(stops)])


def go_in(canvas: "Canvas") -> None:
    """Move the selection one level in, or start typing if it is on a number or a note.

    A layer leads to its first neuron, a neuron to its bias, and a link to its first weight.
    """
    network, chosen = canvas.document.project.network, canvas.document.selection
    inner: Part | None = None
    if isinstance(chosen.part, Neuron):
        inner = Bias(chosen.part)
    elif chosen.part or chosen.notes:
        canvas.commands.type_in_place()
    elif chosen.layers:
        inner = Neuron(chosen.layers[0], 0)
    elif chosen.links:
        cells = existing_cells(network, wiring.link_between(network, chosen.links[0]))
        row, column = map(int, np.unravel_index(cells.argmax(), cells.shape))
        inner = Weight(Neuron(chosen.links[0][0], column), Neuron(chosen.links[0][1], row))
    if inner is not None and inner.is_in(network):
        _go_to(canvas, Selection.of(inner))


def go_out(canvas: "Canvas") -> None:
    """Move the selection one level out, and cancel any drag.

    A part leads to its layer or link, and those lead to no selection.
    """
    chosen = canvas.document.selection
    canvas.pointer.cancel()
    canvas.document.select(Selection(chosen.layers, chosen.links) if chosen.part else Selection())


def press_arrow(canvas: "Canvas", across: int, down: int, gesture: object) -> None:
    """Handle an arrow key: step among neurons or weights, move layers and notes, or pan."""
    document, chosen = canvas.document, canvas.document.selection
    if chosen.part is not None:
        beside = _neighbour(document.project.network, chosen.part, across, down)
        _go_to(canvas, Selection.of(beside))
    elif chosen.layers or chosen.notes:
        step = GRID if canvas.snaps else GRID / 5
        by = across * step, down * step
        edit = partial(positions.move, names=chosen.layers, notes=chosen.notes, by=by)
        document.edit(_("Move"), edit, gesture)
        canvas.bring_into_sight(place_of(canvas, chosen))
    else:
        canvas.pan_by(QPoint(across, down) * PAN_PIXELS)


def _neighbour(network: Network, part: Part, across: int, down: int) -> Part:
    """The neuron, bias or weight next to `part` in a direction.

    Weights are arranged as in W, with a row for each target. Those that are cut are skipped.
    """
    if isinstance(part, Bias):
        return Bias(_next_neuron(network, part.neuron, down))
    if isinstance(part, Neuron):
        return _next_neuron(network, part, down)
    beside, last = part, None
    while beside != last:
        last = beside
        source = _next_neuron(network, last.source, across)
        beside = Weight(source, _next_neuron(network, last.target, down))
        if beside.is_in(network):
            return beside
    return part


def _next_neuron(network: Network, neuron: Neuron, step: int) -> Neuron:
    last = network.layer(neuron.layer).size - 1
    return Neuron(neuron.layer, min(max(neuron.unit + step, 0), last))


def place_of(canvas: "Canvas", chosen: Selection) -> QRectF:
    """The rectangle in the scene of the first selected item."""
    drawing = canvas.drawing
    if chosen.part is not None:
        return drawing.place_of(chosen.part)
    if chosen.layers:
        return drawing.layers[chosen.layers[0]].scene_card
    if chosen.links:
        return drawing.links[chosen.links[0]].boundingRect()
    return drawing.notes[chosen.notes[0]].sceneBoundingRect() if chosen.notes else canvas.in_sight


def _go_to(canvas: "Canvas", chosen: Selection) -> None:
    canvas.document.select(chosen)
    canvas.bring_into_sight(place_of(canvas, chosen))
