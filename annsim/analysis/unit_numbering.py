"""Converting between the engine's unit numbers and the neurons and weights on the canvas."""

from annsim.data.coding import unit_names
from annsim.engine.unit_numbering import BIAS, UnitNumbering, WeightRef, unit_title
from annsim.i18n import _
from annsim.project.edits.neurons import Bias, Neuron, Number, Weight
from annsim.project.project import Project


class Units(UnitNumbering):
    """Finds the `Neuron` on the canvas for a unit's number in the engine, and the other way round.

    The engine numbers all units from 0, layer by layer, starting with the inputs. Here the inputs
    are also named after the data's columns.
    """

    def __init__(self, project: Project) -> None:
        names = unit_names(project.data.coding.inputs) if project.data else []
        super().__init__(project.network, names)
        self._is_users = project.stage.rule.problem.needs_data

    def name(self, unit: int) -> str:
        """A unit's name. The layers of a rule's own network follow the language."""
        if self._is_users or unit < 0:
            return super().name(unit)
        layer, index = self.locate(unit)
        return unit_title(_(layer), index)

    def neuron(self, unit: int) -> Neuron:
        return Neuron(*self.locate(unit))

    def number(self, neuron: Neuron | None) -> int | None:
        """A neuron's unit number, or None if the network has no such neuron."""
        if neuron is None or not neuron.is_in(self.network):
            return None
        return self._first[neuron.layer] + neuron.unit

    def part(self, entry: WeightRef) -> Number | Neuron:
        """An entry of w as a `Weight` or `Bias`, or as its `Neuron` if it is neither."""
        target = self.neuron(entry.target)
        if entry.source >= 0:
            return Weight(self.neuron(entry.source), target)
        return Bias(target) if entry.source == BIAS else target

    def entries(self) -> list[WeightRef]:
        """Every weight that exists, neuron by neuron."""
        neurons = range(self.network.n_inputs, self.count)
        return [entry for unit in neurons for entry in self.entries_of(unit)]

    def entry_name(self, entry: WeightRef) -> str:
        """A weight's name, such as "p → Hidden 1 · 2"."""
        return f"{self.name(entry.source)} → {self.name(entry.target)}"
