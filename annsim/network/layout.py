"""Where each weight lives in the flat vector w: layer by layer, W row by row, then b or σ."""

import math
from dataclasses import dataclass

import numpy as np

from annsim.network.model import Link, Network


@dataclass(frozen=True)
class Block:
    """The place of one trainable array in w: where it starts, and its shape."""

    start: int
    shape: tuple[int, ...]

    def of(self, flat: np.ndarray) -> np.ndarray:
        """This block of a vector laid out like w, as a view in its own shape."""
        return flat[self.start : self.start + math.prod(self.shape)].reshape(self.shape)


class Layout:
    """The `Block` of each link's matrix, and of each layer's biases or widths.

    A link's block is found by the link's ends, and a layer's by the layer's name.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self.links: dict[tuple[str, str], Block] = {}
        self.own: dict[tuple[str, str], Block] = {}  # by the names of the layer and the array
        self.size = 0
        for layer in network.order:
            for link in network.links_into(layer.name):
                self.links[link.ends] = self._next_block(network.shape_of(link))
            for array, shape in network.own_arrays(layer).items():
                self.own[layer.name, array] = self._next_block(shape)
        self.biases, self.widths = self._by_layer("bias"), self._by_layer("widths")

    def _by_layer(self, wanted: str) -> dict[str, Block]:
        return {name: block for (name, array), block in self.own.items() if array == wanted}

    def _next_block(self, shape: tuple[int, ...]) -> Block:
        block = Block(self.size, shape)
        self.size += math.prod(shape)
        return block

    def existing(self) -> np.ndarray:
        """True for each entry of w that no mask has cut."""
        exists = np.ones(self.size, bool)
        for link in self.network.links:
            if link.mask is not None:
                self.links[link.ends].of(exists)[:] = link.mask
        return exists

    def trainable(self) -> np.ndarray:
        """True for each entry of w that a rule may change."""
        free = self.existing()
        for link in self.network.links:
            if link.frozen:
                self.links[link.ends].of(free)[:] = False
            elif link.frozen_weights is not None:
                self.links[link.ends].of(free)[link.frozen_weights] = False
        for (name, _array), block in self.own.items():
            layer = self.network.layer(name)
            block.of(free)[[*layer.frozen_biases, *layer.off]] = False
        for layer in (layer for layer in self.network.layers if layer.off):
            for (source, target), block in self.links.items():
                if target == layer.name:
                    block.of(free)[list(layer.off)] = False
                if source == layer.name:
                    block.of(free)[:, list(layer.off)] = False
        return free

    def placed(self, name: str, weights: np.ndarray) -> np.ndarray:
        """True for each unit of a layer that is not vacant."""
        if name not in self.widths:
            return np.ones(self.network.layer(name).size, bool)
        return self.widths[name].of(weights)[:, 0] != 0

    def in_use(self, weights: np.ndarray) -> tuple[str, int]:
        """The network's short name, such as 8-10-1, and its number of weights.

        Vacant units and cut weights are not counted.
        """
        network = self.network
        placed = {layer.name: self.placed(layer.name, weights) for layer in network.layers}
        sizes = {name: int(units.sum()) for name, units in placed.items()}
        count = sum(
            sizes[link.source] * sizes[link.target]
            if link.mask is None
            else int(link.mask[np.ix_(placed[link.target], placed[link.source])].sum())
            for link in network.links
        )
        for layer in network.layers:
            own = network.own_arrays(layer).values()
            count += sum(sizes[layer.name] * math.prod(shape[1:]) for shape in own)
        return "-".join(str(sizes[layer.name]) for layer in network.order), count

    def in_links(self) -> np.ndarray:
        """True for each entry of w that multiplies an input; False for biases, centres, widths."""
        found = np.zeros(self.size, bool)
        for (_source, target), block in self.links.items():
            block.of(found)[:] = not self.network.layer(target).is_distance
        return found


def overlay(onto: np.ndarray, surviving: np.ndarray) -> None:
    """Copy as much of `surviving` as fits into `onto`, from the first row and column on."""
    shared = tuple(slice(min(a, b)) for a, b in zip(onto.shape, surviving.shape, strict=True))
    onto[shared] = surviving[shared]


def carry_over(old: Layout, old_weights: np.ndarray, new: Layout, fresh: np.ndarray) -> np.ndarray:
    """The weights after a change of structure: those that survive, and `fresh` for the rest."""
    weights = fresh.copy()
    for ends in old.links.keys() & new.links.keys():
        overlay(new.links[ends].of(weights), old.links[ends].of(old_weights))
    for array in old.own.keys() & new.own.keys():
        overlay(new.own[array].of(weights), old.own[array].of(old_weights))
    return np.where(new.existing(), weights, 0.0)


def mask_for(link: Link, shape: tuple[int, int], seed: list[int]) -> np.ndarray | None:
    """The mask of the given shape for a link's pattern, or None if all weights exist.

    A random or custom pattern keeps as much of the link's present mask as fits.
    """
    if link.pattern == "full":
        return None
    if link.pattern == "one-to-one":
        return np.eye(*shape, dtype=bool)
    if link.pattern == "others":
        return ~np.eye(*shape, dtype=bool)
    if link.pattern == "random":
        mask = np.random.default_rng(seed).random(shape) < 0.5
        if link.is_self_symmetric:
            mask = np.triu(mask, 1) | np.triu(mask, 1).T
    else:
        mask = np.ones(shape, bool)
    if link.mask is not None:
        overlay(mask, link.mask)
    return mask
