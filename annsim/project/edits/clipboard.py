"""Copying layers, with their weights, and notes from one project, and pasting them into any."""

import json
from collections.abc import Collection
from typing import Self

import numpy as np
from pydantic import model_validator

from annsim.errors import InputError
from annsim.i18n import _
from annsim.network.layout import Layout, carry_over
from annsim.network.model import Layer, Link, Network
from annsim.project.edits import setup, wiring
from annsim.project.edits.positions import Position, shifted
from annsim.project.project import Project, Sticky
from annsim.value import Numbers, Value

FORMAT = "annsim layers"


class CopiedLayers(Value):
    """The contents of the clipboard: layers with their links and weights, and notes."""

    network: Network
    weights: Numbers
    feeders: tuple[str, ...] = ()  # layers that were not copied, but feed some that were
    stickies: tuple[Sticky, ...] = ()

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if self.weights.size != self.network.n_weights or not np.isfinite(self.weights).all():
            raise ValueError("the weights do not fit the layers")
        if not (self.layers or self.stickies):
            raise ValueError("it holds nothing")
        return self

    @property
    def layers(self) -> list[Layer]:
        """The layers that were copied, without the feeders."""
        return [layer for layer in self.network.layers if layer.name not in self.feeders]

    @property
    def corner(self) -> Position:
        """The top left corner of the copied layers and notes."""
        positions = [layer.position for layer in self.layers] + [s.position for s in self.stickies]
        return min(x for x, _y in positions), min(y for _x, y in positions)

    def as_text(self) -> str:
        return json.dumps({"format": FORMAT, **self.as_document()}, ensure_ascii=False)

    @classmethod
    def from_text(cls, text: str) -> Self:
        try:
            document = json.loads(text)
            del document["format"]
            return cls.from_document(document)
        except (ValueError, TypeError, KeyError, RecursionError):
            raise InputError(_("The copied layers are damaged; copy them again.")) from None


def is_copied_layers(text: str) -> bool:
    """Whether clipboard text looks like the result of `CopiedLayers.as_text`."""
    return text.startswith(json.dumps({"format": FORMAT}).removesuffix("}"))


def copy(project: Project, names: Collection[str], notes: Collection[int] = ()) -> CopiedLayers:
    """Copy some layers, with every link that enters them, and some notes."""
    whole = project.network
    links = tuple(link for link in whole.links if link.target in names)
    feeders = tuple(dict.fromkeys(link.source for link in links if link.source not in names))
    layers = tuple(layer for layer in whole.layers if layer.name in (*names, *feeders))
    network = Network(layers=layers, links=links)
    blank = np.zeros(network.n_weights)
    return CopiedLayers(
        network=network,
        weights=carry_over(Layout(whole), project.shown_model[0], Layout(network), blank),
        feeders=feeders,
        stickies=tuple(project.stickies[index] for index in notes),
    )


def paste(project: Project, clipping: CopiedLayers, corner: Position) -> Project:
    """Add the copied layers and notes to a project, with their top left at `corner`.

    A link from a layer that was not copied is pasted too, if the project has a layer of that name
    and size.
    """
    by = corner[0] - clipping.corner[0], corner[1] - clipping.corner[1]
    stickies = [sticky.but(position=shifted(sticky.position, by)) for sticky in clipping.stickies]
    project = project.but(stickies=(*project.stickies, *stickies))
    if not clipping.layers:
        return project

    here = project.network
    names: dict[str, str] = {}
    for layer in clipping.layers:
        names[layer.name] = here.unused_name(layer.name, [*names.values(), *clipping.feeders])
    renamed = wiring.renamed(clipping.network, names)
    layers = [
        layer.but(position=shifted(layer.position, by))
        for layer in renamed.layers
        if layer.name not in clipping.feeders
    ]
    sizes = {layer.name: layer.size for layer in (*here.layers, *layers)}

    def fits(link: Link) -> bool:
        is_fed = sizes.get(link.source) == renamed.layer(link.source).size
        return is_fed and link.target not in clipping.feeders

    links = tuple(filter(fits, renamed.links))
    grown = Network.checked(layers=(*here.layers, *layers), links=(*here.links, *links))
    project = wiring.with_network(project, grown)

    copied = Layout(renamed)
    # The feeders' own weights stay as they are.
    copied.own = {key: block for key, block in copied.own.items() if key[0] not in clipping.feeders}
    copied.links = {link.ends: copied.links[link.ends] for link in links}
    return setup.with_weights(
        project, carry_over(copied, clipping.weights, Layout(grown), project.weights)
    )
