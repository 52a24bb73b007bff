"""Ready-made networks. A template fits itself to the project's data, or brings data of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from annsim.data.coding import ClassCoding, Coding
from annsim.data.dataset import Dataset, Subset
from annsim.data.generators import Function, Generator, Moons, Spirals
from annsim.i18n import N_, _
from annsim.network.model import Layer, Link, Network
from annsim.project import edits
from annsim.project.project import Project
from annsim.project.recipe import Stage

COLUMN_SPACING = 250.0
# A Levenberg–Marquardt epoch costs about rows × outputs × weights² operations.
COSTLIEST_LM_EPOCH = 4e9


def output_activation(coding: Coding) -> str:
    """Probabilities for classes, and an unbounded value for anything else."""
    if not all(isinstance(target, ClassCoding) for target in coding.targets) or not coding.targets:
        return "purelin"
    return "softmax" if len(coding.targets) == 1 and coding.n_outputs > 1 else "logsig"


def chain(layers: Sequence[Layer]) -> Network:
    """Layers in a row, each feeding the next."""
    placed = [layer.but(position=(i * COLUMN_SPACING, 0.0)) for i, layer in enumerate(layers)]
    links = [Link(source=source.name, target=target.name) for source, target in pairwise(layers)]
    return Network.checked(layers=tuple(placed), links=tuple(links))


def input_layer(coding: Coding) -> Layer:
    return Layer.checked(name=_("Input"), kind="input", size=max(coding.n_inputs, 1))


def output_layer(coding: Coding) -> Layer:
    size = max(coding.n_outputs, 1)
    return Layer.checked(name=_("Output"), size=size, activation=output_activation(coding))


def hidden_layer(number: int, size: int) -> Layer:
    name = _("Hidden {number}").format(number=number)
    return Layer.checked(name=name, size=size, activation="tansig")


def multilayer(coding: Coding, hidden: Sequence[int]) -> Network:
    between = [hidden_layer(number, size) for number, size in enumerate(hidden, 1)]
    return chain([input_layer(coding), *between, output_layer(coding)])


def suitable_stage(network: Network, data: Dataset, rule_name: str | None = None) -> Stage:
    """The named rule, or else one that suits the size of the job, with a fitting error measure."""
    gives_probabilities = output_activation(data.coding) != "purelin"
    cost = data.rows(Subset.training).size * network.n_outputs * network.n_weights**2
    use_lm = cost <= COSTLIEST_LM_EPOCH and network.n_weights <= 1000 and not gives_probabilities
    stage = Stage.of(rule_name or ("trainlm" if use_lm else "adam"))
    perf = type(stage.rule).model_fields.get("perf")
    if gives_probabilities and perf and "crossentropy" in getattr(perf.annotation, "__args__", ()):
        return stage.with_settings({"perf": "crossentropy"})
    return stage


@dataclass(frozen=True)
class Template:
    title: str
    summary: str
    example: type[Generator]  # the data for a project that has none
    network: Callable[[Dataset], Network]
    stage: Callable[[Network, Dataset], Stage] = suitable_stage

    def apply(self, project: Project) -> Project:
        data = project.data or self.example().generate()
        network = self.network(data)
        blank = Project(notes=project.notes, seed=project.seed, data=data)
        weights = edits.seeded_weights(blank, network)
        return blank.but(network=network, weights=weights, recipe=(self.stage(network, data),))


TEMPLATES = {
    "bp": Template(
        N_("BP"),
        N_("One hidden layer of ten tansig neurons: the usual first try."),
        Function,
        lambda data: multilayer(data.coding, [10]),
    ),
    "deep": Template(
        N_("Deep BP"),
        N_("Two hidden layers, for winding boundaries."),
        Spirals,
        lambda data: multilayer(data.coding, [8, 6]),
    ),
    "single": Template(
        N_("One layer"),
        N_("No hidden layer: a straight line, to compare deeper networks with."),
        Moons,
        lambda data: multilayer(data.coding, []),
    ),
}
