"""A network's units and weights by number, as the engine counts them, with their names."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from annsim.data.coding import unit_names
from annsim.engine.passes.plan import first_units
from annsim.network.layout import Layout
from annsim.project.edits.neurons import Bias, Neuron, Number, Weight
from annsim.project.project import Project

BIAS, WIDTH, RHO, ALPHA = -1, -2, -3, -4  # stand in for the source of a number that has none
SYMBOLS = {BIAS: "b", WIDTH: "σ", RHO: "ρ", ALPHA: "α"}


class WeightRef(NamedTuple):
    """One number of w."""

    place: int  # in w
    source: int  # a unit, or one of SYMBOLS
    target: int
    is_delayed: bool = False


class Units:
    def __init__(self, project: Project) -> None:
        self.network = network = project.network
        self._layout, self._first = Layout(network), first_units(network)
        self._starts = list(self._first.values())
        self.count = network.n_units
        names = unit_names(project.data.coding.inputs) if project.data else []
        unnamed = [f"x{number}" for number in range(1, network.n_inputs + 1)]
        self._input_names = names if len(names) == network.n_inputs else unnamed

    def neuron(self, unit: int) -> Neuron:
        position = bisect_right(self._starts, unit) - 1
        return Neuron(self.network.order[position].name, unit - self._starts[position])

    def number(self, neuron: Neuron | None) -> int | None:
        """None if the network has no such neuron."""
        if neuron is None or not neuron.is_in(self.network):
            return None
        return self._first[neuron.layer] + neuron.unit

    def name(self, unit: int) -> str:
        if unit < 0:
            return SYMBOLS[unit]
        return self._input_names[unit] if unit < self.network.n_inputs else self.neuron(unit).title

    def entries_of(self, unit: int) -> list[WeightRef]:
        """The weights that enter a unit, except those that are cut; then its bias or widths."""
        neuron, entries = self.neuron(unit), []
        for link in self.network.links_into(neuron.layer):
            block, first = self._layout.links[link.ends], self._first[link.source]
            width = block.shape[1]
            joined = range(width) if link.mask is None else np.flatnonzero(link.mask[neuron.unit])
            start = block.start + neuron.unit * width
            entries += [
                WeightRef(start + int(j), first + int(j), unit, link.delay > 0) for j in joined
            ]
        if biases := self._layout.biases.get(neuron.layer):
            entries.append(WeightRef(biases.start + neuron.unit, BIAS, unit))
        if widths := self._layout.widths.get(neuron.layer):
            start = widths.start + neuron.unit * widths.shape[1]
            is_choice = self.network.layer(neuron.layer).is_choice
            sources = [RHO, ALPHA] if is_choice else [WIDTH] * widths.shape[1]
            entries += [WeightRef(start + j, source, unit) for j, source in enumerate(sources)]
        return entries

    def part(self, entry: WeightRef) -> Number | Neuron:
        """What stands for an entry on the canvas."""
        target = self.neuron(entry.target)
        if entry.source >= 0:
            return Weight(self.neuron(entry.source), target)
        return Bias(target) if entry.source == BIAS else target
