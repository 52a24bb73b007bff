"""The drags on the canvas. Each only previews its effect, and edits the project once at its end."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsRectItem

from annsim.errors import InputError
from annsim.gui.canvas.items import routes
from annsim.gui.state.selection import Selection
from annsim.gui.system import theme
from annsim.gui.system.graphics_items import delete_items
from annsim.gui.widgets.painting import translucent
from annsim.i18n import _
from annsim.network.model import Network
from annsim.project.edits import neurons, positions, wiring
from annsim.project.edits.neurons import Bias, Neuron, Weight

if TYPE_CHECKING:
    from annsim.gui.canvas.canvas import Canvas


class Drag:
    """The base class of a mouse drag on the canvas. Points are in the viewport's pixels."""

    def __init__(self, canvas: "Canvas", start: QPoint) -> None:
        self.canvas, self.document, self.drawing = canvas, canvas.document, canvas.drawing
        self.start = canvas.mapToScene(start)

    def move(self, at: QPoint) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        """Remove the drag's preview. If `finish` does not follow, this cancels the drag."""

    def finish(self, at: QPoint) -> None:
        """Make the edit, if there is one."""


class Pan(Drag):
    """A drag that scrolls the canvas."""

    def move(self, at: QPoint) -> None:
        self.canvas.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
        self.canvas.pan_by(self.canvas.mapFromScene(self.start) - at)


class Move(Drag):
    """A drag that moves the selected layers and notes. The one that is held snaps to the grid."""

    def __init__(self, canvas: "Canvas", start: QPoint, held: Selection) -> None:
        super().__init__(canvas, start)
        self._chosen = self.document.selection
        item = self.drawing.layers[held.layers[0]] if held.layers else None
        self._origin = (item or self.drawing.notes[held.notes[0]]).pos()

    def _offset(self, at: QPoint) -> QPointF:
        wanted = self._origin + self.canvas.mapToScene(at) - self.start
        return QPointF(*self.canvas.snapped(wanted)) - self._origin

    def move(self, at: QPoint) -> None:
        self.drawing.displace(self._chosen, self._offset(at))
        self.canvas.moved.emit()

    def clear(self) -> None:
        self.drawing.displace(self._chosen, QPointF())

    def finish(self, at: QPoint) -> None:
        by, chosen, layers = self._offset(at), self._chosen, self.drawing.layers
        by += self.canvas.shift_to_clear(
            {n: layers[n].scene_card.translated(by) for n in chosen.layers}
        )
        edit = partial(positions.move, names=chosen.layers, notes=chosen.notes, by=by.toTuple())
        self.document.edit(_("Move"), edit)


class RubberBand(Drag):
    """A drag that selects what a rectangle touches, in addition to `kept`."""

    def __init__(self, canvas: "Canvas", start: QPoint, kept: Selection) -> None:
        super().__init__(canvas, start)
        self._kept = kept
        self._band = QGraphicsRectItem()
        self._band.setPen(QPen(QColor(theme.current().accent), 0))
        self._band.setBrush(translucent(theme.current().accent, 0.08))
        self._band.setZValue(3)
        self.drawing.addItem(self._band)

    def move(self, at: QPoint) -> None:
        self._band.setRect(QRectF(self.start, self.canvas.mapToScene(at)).normalized())
        self.document.select(self._kept.joined(self.drawing.inside(self._band.rect())))

    def clear(self) -> None:
        delete_items(self.drawing, [self._band])


class Wire(Drag):
    """A drag that adds a link (from a port to a layer) or a weight (from neuron to neuron)."""

    def __init__(self, canvas: "Canvas", start: QPoint, source: str | Neuron) -> None:
        super().__init__(canvas, start)
        self._source = source
        self._has_left = False  # a wire goes to its own source only by leaving and coming back
        self._line = QGraphicsPathItem()
        self._line.setPen(QPen(QColor(theme.current().accent), 2, Qt.PenStyle.DashLine))
        self._line.setZValue(3)
        self.drawing.addItem(self._line)
        network = self.drawing.network
        if isinstance(source, Neuron):
            self.start = self.drawing.place_of(source).center()
            for name, item in self.drawing.layers.items():
                item.neurons.light(_reachable_units(network, source, name))
        else:
            self.start = self.drawing.layers[source].mapToScene(self.drawing.layers[source].port)
            for name, item in self.drawing.layers.items():
                item.light(not refusal_to_link(network, source, name))

    def _target(self, at: QPoint) -> str | Weight | None:
        hit = self.drawing.hit(self.canvas.mapToScene(at))
        part = hit.selection.part
        if not isinstance(self._source, Neuron):
            if hit.is_port and hit.layer == self._source:
                return None
            return self.drawing.layer_at(self.canvas.mapToScene(at)) or hit.layer
        neuron = part.neuron if isinstance(part, Bias) else part
        if hit.layer and self.drawing.network.layer(hit.layer).size == 1:
            neuron = Neuron(hit.layer, 0)
        self._has_left |= neuron != self._source
        return (
            Weight(self._source, neuron) if isinstance(neuron, Neuron) and self._has_left else None
        )

    def move(self, at: QPoint) -> None:
        ends = [np.array([complex(p.x(), p.y())]) for p in (self.start, self.canvas.mapToScene(at))]
        self._line.setPath(routes.path_of(routes.s_curves(*ends)[0]))
        target = self._target(at)
        if target is None:
            is_weight = isinstance(self._source, Neuron)
            advice = _("Drop on a green neuron") if is_weight else _("Drop on a green layer")
            self.canvas.say_at(at, advice)
            return
        try:
            title, network = self._outcome(target)
        except InputError as error:
            self.canvas.say_at(at, str(error), is_refusal=True)
            return
        link = network.link(*self._ends(target))
        is_delayed = link is not None and link.delay
        self.canvas.say_at(at, title, _("It arrives one step later.") if is_delayed else "")

    def _ends(self, target: str | Weight) -> wiring.Ends:
        return target.ends if isinstance(target, Weight) else (str(self._source), target)

    def _outcome(self, target: str | Weight) -> tuple[str, Network]:
        """The title of the new link or weight, and the network with it. May raise `InputError`."""
        network = self.drawing.network
        if isinstance(target, Weight):
            return target.title, neurons.joined(network, target)
        return "  →  ".join(self._ends(target)), wiring.linked(network, *self._ends(target))

    def clear(self) -> None:
        delete_items(self.drawing, [self._line])
        for item in self.drawing.layers.values():
            item.light(False)
            item.neurons.light([])

    def finish(self, at: QPoint) -> None:
        if (target := self._target(at)) is None:
            return
        try:
            self._outcome(target)
        except InputError as error:
            self.document.refused.emit(str(error))
            self.canvas.say_at(at, str(error), is_refusal=True)
            self.canvas.commands.offer_feedback(*self._ends(target), at)
            return
        if isinstance(target, Weight):
            if self.document.edit(_("Join two neurons"), partial(neurons.join, weight=target)):
                self.document.select(Selection.of(target))
        else:
            self.canvas.commands.link(*self._ends(target))


def refusal_to_link(network: Network, source: str, target: str) -> str:
    """The reason why two layers cannot be linked, or "" if they can."""
    try:
        wiring.linked(network, source, target)
    except InputError as error:
        return str(error)
    return ""


def _reachable_units(network: Network, source: Neuron, name: str) -> list[int]:
    if (link := network.link(source.layer, name)) is not None:
        return np.flatnonzero(~neurons.existing_cells(network, link)[:, source.unit]).tolist()
    is_refused = refusal_to_link(network, source.layer, name)
    return [] if is_refused else list(range(network.layer(name).size))
