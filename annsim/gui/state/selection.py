"""What is selected on the canvas."""

from dataclasses import dataclass
from typing import Self

from annsim.project.edits.neurons import Bias, Part, Weight
from annsim.project.edits.wiring import Ends
from annsim.project.project import Project


@dataclass(frozen=True)
class Selection:
    """The selected layers, links and notes, and perhaps one part of a layer or link."""

    layers: tuple[str, ...] = ()
    links: tuple[Ends, ...] = ()
    notes: tuple[int, ...] = ()  # places in `Project.stickies`
    part: Part | None = None  # a neuron, bias or weight of the one selected layer or link

    @classmethod
    def of(cls, part: Part) -> Self:
        """The selection of a neuron, bias or weight, with the layer or link that has it."""
        if isinstance(part, Weight):
            return cls(links=(part.ends,), part=part)
        return cls(layers=((part.neuron if isinstance(part, Bias) else part).layer,), part=part)

    def __len__(self) -> int:
        return len(self.layers) + len(self.links) + len(self.notes)

    def __contains__(self, other: "Selection") -> bool:
        return len(self.joined(other)) == len(self)

    def joined(self, other: "Selection") -> "Selection":
        """The union of the two selections, with no part selected."""
        return Selection(
            tuple(dict.fromkeys(self.layers + other.layers)),
            tuple(dict.fromkeys(self.links + other.links)),
            tuple(dict.fromkeys(self.notes + other.notes)),
        )

    def without(self, other: "Selection") -> "Selection":
        return Selection(
            tuple(name for name in self.layers if name not in other.layers),
            tuple(ends for ends in self.links if ends not in other.links),
            tuple(index for index in self.notes if index not in other.notes),
        )

    def within(self, project: Project) -> "Selection":
        """This selection without whatever the project does not have."""
        network = project.network
        names = {layer.name for layer in network.layers}
        return Selection(
            tuple(name for name in self.layers if name in names),
            tuple(ends for ends in self.links if network.link(*ends)),
            tuple(index for index in self.notes if index < len(project.stickies)),
            self.part if self.part and self.part.is_in(network) else None,
        )
