"""The weights that a network starts from."""

import numpy as np

from annsim.network.activations import NARROWEST, ActivationForm
from annsim.network.layout import Layout
from annsim.network.model import Layer, Link, Network
from annsim.network.symmetry import symmetrised

WIDTHS_AT_HALF_HEIGHT = 2.3548  # Gaussians this many σ apart cross where each is ½


def initial_weights(network: Network, seed: int, input_ranges: np.ndarray | None) -> np.ndarray:
    """Draw the start weights w.

    `input_ranges` has a (lowest, highest) row for each input; None means ±1.
    """
    random = np.random.default_rng(seed)
    layout = Layout(network)
    weights = np.zeros(layout.size)
    ranges = _unit_ranges(network, input_ranges)
    for layer in network.order:
        links = network.links_into(layer.name)
        if not links or layer.is_choice:  # a choice layer's units all start vacant
            continue
        # With weights as large as the inputs', a loop would start out chaotic. Small ones damp it.
        for loop in _damped_loops(layer, links):
            shape = network.shape_of(loop)
            bound = min(0.5, shape[1] ** -0.5)
            layout.links[loop.ends].of(weights)[:] = random.uniform(-bound, bound, shape)
            links.remove(loop)
        # All that enters a layer is drawn as one matrix, and then cut up among its links.
        incoming = np.vstack([ranges[link.source] for link in links])
        draw = _draw_centres if layer.is_distance else _draw_weights
        matrix, own = draw(layer, incoming, random)
        cuts = np.cumsum([len(ranges[link.source]) for link in links])[:-1]
        for link, part in zip(links, np.hsplit(matrix, cuts), strict=True):
            layout.links[link.ends].of(weights)[:] = part
        for array in network.own_arrays(layer):
            layout.own[layer.name, array].of(weights)[:] = own
    return symmetrised(layout, np.where(layout.existing(), weights, 0.0))


def _damped_loops(layer: Layer, links: list[Link]) -> list[Link]:
    """The delayed links into a layer that need smaller start weights than its initialiser gives.

    Only a layer that also has undelayed links has any.
    """
    if layer.kind != "sum" or all(link.delay for link in links):
        return []
    loops = [link for link in links if link.delay]
    if layer.start == "half":
        return [link for link in loops if link.mask is None and not link.symmetric]
    return loops if layer.start == "initnw" else []


def _unit_ranges(network: Network, input_ranges: np.ndarray | None) -> dict[str, np.ndarray]:
    """The range of each unit's output, by layer. An unbounded end is taken to be ±1."""
    ranges = {
        layer.name: np.tile(np.nan_to_num(layer.output_range, neginf=-1, posinf=1), (layer.size, 1))
        for layer in network.layers
    }
    if input_ranges is not None and len(input_ranges) == network.n_inputs:
        first = 0
        for layer in network.inputs:
            ranges[layer.name] = input_ranges[first : first + layer.size]
            first += layer.size
    return ranges


def _draw_weights(
    layer: Layer, incoming: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Random start values for a layer's weight matrix W and its biases b.

    `incoming` has a row for each input of the layer: the lowest and highest value that it takes.
    """
    shape = (layer.size, len(incoming))
    if layer.start in ("zeros", "vacant"):
        return np.zeros(shape), np.zeros(layer.size)
    if layer.start == "midpoint":
        return np.tile(incoming.mean(axis=1), (layer.size, 1)), np.zeros(layer.size)
    if layer.start == "knot":  # in the middle tenth of each input's range
        low, high = incoming.T
        return low + (high - low) * random.uniform(0.45, 0.55, shape), np.zeros(layer.size)
    if layer.start == "grid":
        return _grid(layer.size, incoming)[0], np.zeros(layer.size)
    if layer.start == "half":
        return random.uniform(-0.5, 0.5, shape), np.zeros(layer.size)
    active = layer.function.active_range(layer.parameters)
    if layer.start == "initnw" and active is not None:
        return _nguyen_widrow(layer.size, incoming, active, random)
    bound = 0.1 if layer.start == "small" else 1.0
    if layer.start == "initnw" and layer.function.form in (
        ActivationForm.SOFTMAX,
        ActivationForm.CLIPPED_LINE,
    ):
        # These activations have no active range, and with many inputs ±1 would saturate them.
        bound = min(1.0, np.sqrt(6 / len(incoming)))
    return random.uniform(-bound, bound, shape), random.uniform(-bound, bound, layer.size)


def _draw_centres(
    layer: Layer, incoming: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A distance layer's centres, and widths that let neighbours overlap."""
    low, high = incoming.T
    if layer.start == "initnw":  # like Nguyen–Widrow, spread the units over the inputs
        centres = random.uniform(low, high, (layer.size, len(incoming)))
    else:
        centres = _draw_weights(layer, incoming, random)[0]
    if layer.start == "vacant":
        return centres, np.zeros(1)
    if layer.start == "grid":
        widths = _grid(layer.size, incoming)[1] / WIDTHS_AT_HALF_HEIGHT
    else:
        widths = (high - low) / layer.size ** (1 / len(incoming)) * np.sqrt(len(incoming)) / 2
    widths = np.where(high > low, widths, 1.0)
    return centres, np.maximum(widths if layer.widths == "input" else widths.mean(), NARROWEST)


def _grid(n_points: int, incoming: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced points that span the inputs, and their spacing along each input."""
    low, high = incoming.T
    counts = np.ones(len(incoming), int)
    for factor in reversed(_prime_factors(n_points)):  # so 9 is 3 × 3, and 12 is 3 × 4
        counts[np.argmin(np.where(high > low, counts, np.inf))] *= factor
    spacing = (high - low) / np.maximum(counts - 1, 1)
    strides = n_points // np.cumprod(counts)
    places = np.arange(n_points)[:, None] // strides % counts
    return (low + high) / 2 + (places - (counts - 1) / 2) * spacing, spacing


def _prime_factors(number: int) -> list[int]:
    factors = []
    for factor in range(2, number + 1):
        while number % factor == 0:
            factors.append(factor)
            number //= factor
    return factors


def _nguyen_widrow(
    n_units: int, incoming: np.ndarray, active: tuple[float, float], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Spread the units' active bands evenly over the inputs (Nguyen and Widrow, 1990)."""
    low, high = incoming.T
    varies = high > low
    matrix = np.zeros((n_units, len(incoming)))
    if not varies.any():
        return matrix, random.uniform(-1, 1, n_units)

    # For inputs and net inputs in [−1, 1]: random directions of length 0.7·H^(1/R).
    length = 0.7 * n_units ** (1 / varies.sum())
    directions = random.uniform(-1, 1, (n_units, varies.sum()))
    rows = length * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    spread = np.linspace(-1, 1, n_units) if n_units > 1 else np.zeros(1)
    biases = length * spread * np.sign(rows[:, 0])

    # Stretch to the activation's active band, then to the inputs' real ranges.
    half_width, middle = (active[1] - active[0]) / 2, (active[1] + active[0]) / 2
    rows, biases = rows * half_width, biases * half_width + middle
    scale = 2 / (high - low)[varies]
    matrix[:, varies] = rows * scale
    return matrix, biases + rows @ (1 - high[varies] * scale)
