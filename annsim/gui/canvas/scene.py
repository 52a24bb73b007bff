"""The scene of items that draw a project, with hit testing. Nothing here edits the project."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene

from annsim.analysis.model.activations import Activations, activations_of, can_pass
from annsim.analysis.model.response import neuron_responses, on_common_scale
from annsim.analysis.step.ready import unit_states
from annsim.gui.canvas.items import routes
from annsim.gui.canvas.items.detail import DrawingStyle
from annsim.gui.canvas.items.layer import LayerItem
from annsim.gui.canvas.items.link import LinkItem
from annsim.gui.canvas.items.margin import MarginItem, margins
from annsim.gui.canvas.items.note import NoteItem
from annsim.gui.canvas.items.spotlight import Spotlight
from annsim.gui.state.hover import Probe
from annsim.gui.state.selection import Selection
from annsim.gui.system.graphics_items import delete_items
from annsim.gui.widgets.painting import centred
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.project.edits.neurons import Bias, Neuron, Part, Weight
from annsim.project.edits.wiring import Ends
from annsim.project.faults import is_runnable
from annsim.project.project import Project, Sticky

PIXELS_TO_HIT_A_WEIGHT = 7
FEWEST_PLACES_DRAWN, MOST_PLACES_DRAWN = 8, 12  # of a growing layer, while they are vacant


@dataclass(frozen=True)
class Activity:
    """What the neurons display, by layer: their responses, a probe's values, or their states."""

    responses: dict[str, np.ndarray] = field(default_factory=dict)
    activations: Activations | None = None
    states: dict[str, np.ndarray] = field(default_factory=dict)  # under a rule that keeps them


def activity_of(project: Project, probe: Probe | None) -> Activity:
    """What the neurons should display: their states, or a probe's values, or their responses."""
    network = project.network
    if states := unit_states(project):
        shades = {name: on_common_scale(network.layer(name), a) for name, a in states.items()}
        return Activity(shades, states=states)
    if probe is None or not can_pass(project, probe.inputs, probe.past):
        return Activity(neuron_responses(project) if is_runnable(project) else {})
    seen = activations_of(project, probe.inputs, probe.past)
    shades = {name: on_common_scale(network.layer(name), a) for name, a in seen.activity.items()}
    return Activity(shades, seen)


@dataclass(frozen=True)
class Hit:
    """What lies under a point of the canvas."""

    selection: Selection = field(default_factory=Selection)
    is_port: bool = False
    step: int = 0  # −1 on a layer's minus button, and 1 on its plus

    @property
    def layer(self) -> str | None:
        return next(iter(self.selection.layers), None)


class NetworkScene(QGraphicsScene):
    """The graphics items for a project's layers, links, margins and notes."""

    def __init__(self, look: DrawingStyle, parent: QObject | None = None) -> None:
        super().__init__(-20_000, -20_000, 40_000, 40_000, parent)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.look = look
        self.network = Network()
        self.layers: dict[str, LayerItem] = {}
        self.links: dict[Ends, LinkItem] = {}
        self.margins: dict[str, MarginItem] = {}
        self.notes: list[NoteItem] = []
        self.activity = Activity()
        self.spotlight = Spotlight(self)
        self.addItem(self.spotlight)

    # Following a project

    def show_network(self, project: Project, faulty: Collection[str | None] = ()) -> None:
        """Rebuild the items of the network. The layers named in `faulty` are outlined in red."""
        self.spotlight.aim(None, [])
        delete_items(self, self._network_items())
        self.layers, self.links, self.margins = {}, {}, {}
        self.network = network = project.network
        self._layout, beside = Layout(network), margins(project)
        weights = project.shown_model[0]
        for layer in network.layers:
            # A layer that stands for the data's columns already has the one size that works.
            has_buttons = self.look.has_controls and not (layer.name in beside or layer.grid)
            is_hidden = not layer.is_input and layer not in network.outputs
            self.layers[layer.name] = LayerItem(
                layer,
                self.look,
                layer.name in faulty,
                has_buttons,
                self._n_drawn(layer.name, weights),
                project.stage.rule.n_members if is_hidden else 1,
            )
        self.margins = {name: MarginItem(self.layers[name], each) for name, each in beside.items()}
        ways, self.look.busiest = routes.routes(network.links, self.layers), 0
        for link in network.links:
            source, target = self.layers[link.source], self.layers[link.target]
            self.links[link.ends] = LinkItem(link, network, source, target, ways[link.ends])
            self.look.busiest = max(self.look.busiest, routes.count_of(link, source, target))
        for card in self.layers.values():
            card.lift_neurons()
        for item in self._network_items():
            self.addItem(item)
        self.show_weights(weights)
        self.show_activity(self.activity)

    def _n_drawn(self, name: str, weights: np.ndarray) -> int:
        """How many of a layer's neurons to draw.

        A growing layer with many vacant neurons shows few of them, and gets more in a few large
        steps.
        """
        placed = self._layout.placed(name, weights)
        if placed.size <= MOST_PLACES_DRAWN or self.network.layer(name).grid:
            return placed.size
        n_used = int(np.flatnonzero(placed).max(initial=0)) + 1
        step = max(FEWEST_PLACES_DRAWN, 2 ** n_used.bit_length() // 8)
        return min(math.ceil(n_used / step) * step, placed.size)

    def has_places_for(self, weights: np.ndarray) -> bool:
        """Whether each card still draws the right number of neurons for those that are placed."""
        return all(
            self.layers[name].neurons.n_drawn == self._n_drawn(name, weights)
            for name in self._layout.widths
        )

    def _network_items(self) -> list[QGraphicsItem]:
        neurons = [card.neurons for card in self.layers.values()]
        return [*self.layers.values(), *self.links.values(), *neurons]

    def show_notes(self, stickies: Collection[Sticky]) -> None:
        delete_items(self, self.notes)
        self.notes = [NoteItem(sticky, self.look) for sticky in stickies]
        for item in self.notes:
            self.addItem(item)

    def show_weights(self, weights: np.ndarray) -> None:
        for name in self._layout.widths:
            self.layers[name].show_placed(self._layout.placed(name, weights))
        for ends, item in self.links.items():
            item.show_weights(self._layout.links[ends].of(weights))
        for name, block in self._layout.biases.items():
            self.layers[name].neurons.show_biases(block.of(weights))
        if not self.spotlight.boundingRect().isEmpty():
            self.spotlight.update()

    def show_activity(self, activity: Activity) -> None:
        self.activity, seen = activity, activity.activations
        for name, item in self.layers.items():
            values = seen.activity.get(name) if seen else activity.states.get(name)
            item.neurons.show_responses(activity.responses.get(name), values)
        for (source, _target), link in self.links.items():
            link.show_pulse(
                float(activity.responses[source][0]) if source in activity.states else 0
            )
        for name, margin in self.margins.items():
            is_input = self.layers[name].layer.is_input
            margin.show_raw(None if seen is None else seen.inputs if is_input else seen.outputs)

    def show_selection(self, selection: Selection) -> None:
        for name, layer in self.layers.items():
            layer.choose(name in selection.layers)
        for ends, link in self.links.items():
            link.choose(ends in selection.links and selection.part is None)
        for index, note in enumerate(self.notes):
            note.choose(index in selection.notes)

    def displace(self, selection: Selection, by: QPointF) -> None:
        """Draw the selected layers and notes offset by `by`, as during a drag."""
        for name in selection.layers:
            self.layers[name].displace(by)
        for index in selection.notes:
            self.notes[index].setPos(QPointF(*self.notes[index].sticky.position) + by)
        for ends, route in routes.routes(self.network.links, self.layers).items():
            link = self.links[ends]
            if {*ends} & {*selection.layers} or {route.kind, link.route.kind} != {"direct"}:
                link.follow(route)

    # Where things are

    def extent(self) -> QRectF:
        """The rectangle that holds the whole drawing."""
        items: list[QGraphicsItem] = [*self.layers.values(), *self.margins.values()]
        whole = QRectF()
        for item in [*items, *self.links.values(), *self.notes]:
            whole |= item.sceneBoundingRect()
        return whole

    def place_of(self, part: Part) -> QRectF:
        """The rectangle of a neuron or a bias in the scene, or a point on a weight."""
        if isinstance(part, Weight):
            return centred(self.links[part.ends].place_of(part), QSizeF(1, 1))
        neuron = part.neuron if isinstance(part, Bias) else part
        neurons = self.layers[neuron.layer].neurons
        place = neurons.bias_of if isinstance(part, Bias) else neurons.tile_of
        return neurons.mapRectToScene(place(neuron.unit))

    def bounds_of(self, part: Part) -> QRectF:
        """The rectangle of the link or the card that a part belongs to."""
        if isinstance(part, Weight):
            return self.links[part.ends].boundingRect()
        return self.layers[Selection.of(part).layers[0]].scene_card

    def hit(self, at: QPointF) -> Hit:
        """What lies under a point of the scene."""
        for index, note in reversed(list(enumerate(self.notes))):
            if note.sceneBoundingRect().contains(at):
                return Hit(Selection(notes=(index,)))
        for name, item in reversed(self.layers.items()):
            whole, inside = Selection(layers=(name,)), item.mapFromScene(at)
            if item.is_near(item.port, at):
                return Hit(whole, is_port=True)
            if not item.card.contains(inside):
                continue
            if (unit := item.neurons.bias_at(inside)) is not None:
                return Hit(Selection.of(Bias(Neuron(name, unit))))
            if (unit := item.neurons.unit_at(inside)) is not None:
                return Hit(Selection.of(Neuron(name, unit)))
            steps = [step for step, spot in item.buttons.items() if item.is_near(spot, at)]
            # Only a layer's weights to itself lie mostly on its card.
            own = [link for ends, link in self.links.items() if ends == (name, name)]
            weight = None if steps else self._weight_at(at, own)
            return Hit(Selection.of(weight)) if weight else Hit(whole, step=sum(steps))
        is_on_label = any(link.label.contains(at) for link in self.links.values())
        if not is_on_label and (weight := self._weight_at(at, self.links.values())):
            return Hit(Selection.of(weight))
        ends = self.link_at(at)
        return Hit(Selection(links=(ends,))) if ends else Hit()

    def _weight_at(self, at: QPointF, links: Collection[LinkItem]) -> Weight | None:
        nearest = [found for link in links if (found := link.nearest_weight(at))]
        gap, weight = min(nearest, key=lambda found: found[0], default=(np.inf, None))
        return weight if gap * self.look.zoom <= PIXELS_TO_HIT_A_WEIGHT else None

    def layer_at(self, at: QPointF) -> str | None:
        on_top_first = reversed(self.layers.items())
        return next((name for name, item in on_top_first if item.scene_card.contains(at)), None)

    def link_at(self, at: QPointF) -> Ends | None:
        """The link at a point. Arcs are tried first, since they are narrow and cross the others."""
        arcs_first = sorted(self.links.values(), key=lambda item: item.route.kind == "direct")
        for item in arcs_first:
            is_on_map = item.has_heat_map and item.heat_map.contains(at)
            if item.area.contains(at) or item.label.contains(at) or is_on_map:
                return item.link.ends
        return None

    def inside(self, area: QRectF) -> Selection:
        """The layers and notes that an area touches; or else, if there are none, the links."""
        layers = tuple(n for n, item in self.layers.items() if item.scene_card.intersects(area))
        notes = tuple(i for i, n in enumerate(self.notes) if n.sceneBoundingRect().intersects(area))
        links = tuple(ends for ends, item in self.links.items() if item.area.intersects(area))
        return Selection(layers, () if layers or notes else links, notes)
