"""The items on the canvas. They only ever follow the project; gestures edit the project."""

import numpy as np
from PySide6.QtCore import QObject, QPointF
from PySide6.QtWidgets import QGraphicsScene

from annsim.data.coding import unit_names
from annsim.gui.canvas.layer_item import LayerItem
from annsim.gui.canvas.link_item import LinkItem
from annsim.gui.document import Document, Selection
from annsim.network.layout import Layout
from annsim.network.model import Link
from annsim.project.project import Project
from annsim.project.wiring import Ends


class NetworkScene(QGraphicsScene):
    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(-20_000, -20_000, 40_000, 40_000, parent)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.document = document
        self.layers: dict[str, LayerItem] = {}
        self.links: dict[Ends, LinkItem] = {}
        self._responses: dict[str, np.ndarray] = {}
        self._is_following = False  # so that following the document is not taken for a click
        document.set_up_changed.connect(self._rebuild)
        document.changed.connect(self._show_weights)
        document.selection_changed.connect(self._show_selection)
        self.selectionChanged.connect(self._tell_selection)
        self._rebuild()

    def layer_at(self, point: QPointF) -> LayerItem | None:
        on_top_first = reversed(self.layers.values())
        return next((i for i in on_top_first if i.card.contains(i.mapFromScene(point))), None)

    def port_at(self, point: QPointF) -> LayerItem | None:
        return next((item for item in self.layers.values() if item.is_on_port(point)), None)

    def show_responses(self, responses: dict[str, np.ndarray] | None) -> None:
        self._responses = responses or {}
        for name, item in self.layers.items():
            item.responses = self._responses.get(name)
            item.neurons.update()

    def _rebuild(self) -> None:
        project = self.document.project
        self._is_following = True
        for item in [*self.links.values(), *self.layers.values()]:
            self.removeItem(item)
        names = _unit_names(project)
        faulty = {fault.layer for fault in self.document.faults}
        self.layers = {
            layer.name: LayerItem(layer, names.get(layer.name, []), layer.name in faulty)
            for layer in project.network.layers
        }
        self.links = {
            link.ends: LinkItem(
                link, self.layers[link.source], self.layers[link.target], self._is_arc(link)
            )
            for link in project.network.links
        }
        for item in [*self.layers.values(), *self.links.values()]:
            self.addItem(item)
        self._layout = Layout(project.network)
        self._show_weights()
        self._show_selection()
        self.show_responses(self._responses)

    def _is_arc(self, link: Link) -> bool:
        """Whether a link runs backwards, or has another layer standing in its way."""
        source, target = self.layers[link.source], self.layers[link.target]
        if link.delay or target.x() <= source.x():
            return True
        for other in self.layers.values():
            if source.x() < other.x() < target.x():
                along = (other.x() - source.x()) / (target.x() - source.x())
                crossing = source.pos() + (target.pos() - source.pos()) * along
                if other.card.contains(other.mapFromScene(crossing)):
                    return True
        return False

    def _show_weights(self) -> None:
        for ends, item in self.links.items():
            item.show_weights(self._layout.links[ends].of(self.document.project.weights))

    def _show_selection(self) -> None:
        selection = self.document.selection
        self._is_following = True
        for name, layer in self.layers.items():
            layer.setSelected(name in selection.layers)
        for ends, link in self.links.items():
            link.setSelected(ends in selection.links)
        self._is_following = False

    def _tell_selection(self) -> None:
        if not self._is_following:
            layers = tuple(name for name, item in self.layers.items() if item.isSelected())
            links = tuple(ends for ends, item in self.links.items() if item.isSelected())
            self.document.select(Selection(layers, links))


def _unit_names(project: Project) -> dict[str, list[str]]:
    """The data's names for the input and output units, where their numbers match."""
    if project.data is None:
        return {}
    network, coding = project.network, project.data.coding
    by_layer = {}
    for layers, codings in ((network.inputs, coding.inputs), (network.outputs, coding.targets)):
        names = unit_names(codings)
        if len(names) == sum(layer.size for layer in layers):
            for layer in layers:
                by_layer[layer.name], names = names[: layer.size], names[layer.size :]
    return by_layer
