"""A network as flat tables, so that one compiled pass serves every topology."""

import math
from typing import NamedTuple

import numpy as np

from annsim.engine.blas_threads import blas_copies_small_matrices
from annsim.engine.cores.board import MOST_PIECES, MOST_WORKERS
from annsim.engine.cores.helpers import start_helpers
from annsim.engine.cores.pieces import Piece
from annsim.engine.jit.compiler import Indices, Matrix, Vector, passed_by_address, view_kernel
from annsim.engine.jit.optional import Feature, require
from annsim.engine.maths.products import LONG_ROW, ProductOptions
from annsim.errors import InputError
from annsim.i18n import _
from annsim.limits import MAX_TAPE, MAX_WEIGHTS_FOR_MATRIX_RULES
from annsim.network.activations import ActivationForm
from annsim.network.layout import Block, Layout
from annsim.network.model import Layer, Network

TILE = 128  # a tile is the samples of one pass: enough to vectorise, few enough for the cache
PER_CACHE_LINE = 8  # how many float64 numbers fill one line of the processor's cache
LEAST_WORK_TO_CUT = 100_000  # rows × weights; a smaller run has no use for more cores
PIECE_ROWS = 2 * TILE  # the fewest rows in a piece
MOST_SUMS = 2**23  # numbers that the pieces' own sums may take up: 64 MB
NO_BIAS = -1
NO_WIDTHS = Block(0, (0, 0))

# One row of a plan's table of layers.
LAYER = np.dtype(
    [
        ("unit", np.int64),  # the number of its first unit
        ("size", np.int64),
        ("bias", np.int64),  # where its biases start in w, or NO_BIAS
        ("is_distance", np.int64),
        ("is_choice", np.int64),
        ("width", np.int64),  # where a distance layer's widths start in w
        ("widths_per_unit", np.int64),  # 0, 1, or one for each input
        ("links_from", np.int64),  # the links that enter it are links[links_from:links_to]
        ("links_to", np.int64),
        ("has_off", np.int64),  # whether any of its units is switched off
        ("is_output", np.int64),
        ("form", np.int64),  # its `ActivationForm`, whose three constants follow
        ("first", np.float64),
        ("second", np.float64),
        ("third", np.float64),
    ]
)
# One row of a plan's table of links.
LINK = np.dtype(
    [
        ("unit", np.int64),  # the number of its source's first unit
        ("size", np.int64),  # of its source
        ("weight", np.int64),  # where its matrix starts in w
        ("column", np.int64),  # how many inputs enter the same layer by earlier links
    ]
)
# One path of a free run's feedback. Input `unit` takes scale·a + offset, held between `low` and
# `high`, where a is the network's own `output` of `lag` steps before.
FEED = np.dtype(
    [
        ("unit", np.int64),
        ("output", np.int64),
        ("lag", np.int64),
        ("scale", np.float64),
        ("offset", np.float64),
        ("low", np.float64),
        ("high", np.float64),
    ]
)
MEASURED = -1  # in place of a source row: the input keeps its measured value


class Feedback(NamedTuple):
    """Which inputs of which rows take the network's own earlier outputs, in a free run."""

    feeds: np.ndarray  # FEED records
    sources: np.ndarray  # [row, feed]: the earlier row whose output is fed back, or MEASURED


NO_FEEDBACK = Feedback(np.zeros(0, FEED), np.zeros((0, 0), np.int64))


class Tape(NamedTuple):
    """The record of a sequence's time steps, for a network with delayed links or in a free run.

    Otherwise the tape is empty.
    """

    past: Matrix  # for each time step, every unit's output at the one before; 0 before the first
    is_marked: np.ndarray  # for each time step, whether its error counts
    now: Indices  # one number: the time step that was taken last
    watched: Indices  # the output units, and then the other neurons that delayed links leave
    sensitivities: Vector  # ∂a/∂w of the watched units at two time steps; empty if too large
    feeds: np.ndarray  # this and `sources` are those of a `Feedback`
    sources: np.ndarray
    owed: Matrix  # for each time step, the error that has come back to its outputs along the feeds
    fed_sensitivities: Matrix  # ∂a/∂w of the outputs at the last few time steps, as a ring


@passed_by_address
class Plan(NamedTuple):
    """A network's tables, and the buffers that a pass over one tile of samples fills.

    Units are numbered through the whole network, inputs first. In a tile of `count` samples,
    unit u's value for sample q is at u·count + q. Delayed links leave from context units, which
    are numbered in the same way after all the real ones.
    """

    layers: np.ndarray  # all but the input layers, in the order that they are computed
    links: np.ndarray
    n_inputs: int
    output_units: Indices
    is_on: Vector  # for each unit, 1, or 0 if it is switched off
    trainable: Vector  # 1 for a weight that may change, 0 for one that is frozen or cut
    exists: np.ndarray  # for each weight, False if it is cut
    n: Vector  # net inputs
    a: Vector  # outputs
    delta: Vector
    tape: Tape
    products: ProductOptions
    # For each piece of the rows, its Σ δ·∂n/∂w and, last, its summed error. Unless this is empty,
    # n, a and delta have room for a tile for each worker.
    piece_sums: Matrix


class Samples(NamedTuple):
    """Coded data, one row per sample."""

    inputs: Matrix
    targets: Matrix


def aligned_zeros(*shape: int) -> np.ndarray:
    """An array of zeros that starts on a line of the processor's cache.

    A vector that straddles two lines takes twice as long to load.
    """
    size = math.prod(shape)
    room = np.zeros(size + PER_CACHE_LINE)
    first = -room.ctypes.data // room.itemsize % PER_CACHE_LINE
    return room[first : first + size].reshape(shape)


def _whole_lines(size: int) -> int:
    """A size rounded up, so that two threads that fill neighbouring rows share no line of cache."""
    return -(-size // PER_CACHE_LINE) * PER_CACHE_LINE


def first_units(network: Network) -> dict[str, int]:
    """The number of each layer's first unit."""
    starts = np.cumsum([0, *(layer.size for layer in network.order)])
    return {layer.name: int(start) for layer, start in zip(network.order, starts, strict=False)}


def units_of(network: Network, layers: tuple[Layer, ...]) -> Indices:
    """The numbers of all the units in some layers."""
    first = first_units(network)
    numbers = [first[layer.name] + i for layer in layers for i in range(layer.size)]
    return np.array(numbers, np.int64)


def watched_units(network: Network) -> Indices:
    """The neurons whose derivatives are carried from one time step to the next."""
    fed_back = {link.source for link in network.links if link.delay}
    fed_back -= {layer.name for layer in (*network.inputs, *network.outputs)}
    others = [layer for layer in network.order if layer.name in fed_back]
    return units_of(network, (*network.outputs, *others))


def _make_tape(network: Network, n_units: int, n_steps: int, feedback: Feedback) -> Tape:
    if n_steps * n_units > MAX_TAPE:
        message = _(
            "With delayed links, rows × neurons may be at most {limit:,}; use fewer of either."
        )
        raise InputError(message.format(limit=MAX_TAPE))
    watched = watched_units(network) if n_steps else np.zeros(0, np.int64)
    has_room = network.n_weights <= MAX_WEIGHTS_FOR_MATRIX_RULES
    feeds, sources = feedback
    reach = _checked_reach(network, n_steps, feedback)
    ring = (reach + 1) * network.n_outputs if reach and has_room else 0
    return Tape(
        past=np.zeros((n_steps + 1 if n_steps else 0, n_units)),
        is_marked=np.zeros(n_steps, bool),
        now=np.zeros(1, np.int64),
        watched=watched,
        sensitivities=np.zeros(2 * watched.size * network.n_weights if has_room else 0),
        feeds=feeds,
        sources=np.require(sources, np.int64, ["C_CONTIGUOUS", "WRITEABLE"]),
        owed=np.zeros((n_steps if feeds.size else 0, network.n_outputs)),
        fed_sensitivities=np.zeros((ring, network.n_weights)),
    )


def check_feeds(network: Network, feeds: np.ndarray) -> None:
    """Raise a `ValueError` unless every feed leads from an output of the network to an input."""
    is_inside = (feeds["unit"] < network.n_inputs) & (feeds["output"] < network.n_outputs)
    if not (is_inside & (feeds["lag"] > 0)).all():
        raise ValueError("the feeds are not those of this network")


def _checked_reach(network: Network, n_steps: int, feedback: Feedback) -> int:
    """The most rows that an output is carried forward by the feedback, or 0 if there is none."""
    feeds, sources = feedback
    if not feeds.size:
        return 0
    check_feeds(network, feeds)
    if sources.shape != (n_steps, feeds.size):
        raise ValueError("each row needs a source for each feed")
    distances = (np.arange(n_steps)[:, None] - sources)[sources > MEASURED]
    if (distances < 1).any():
        raise ValueError("a row is fed from a later one")
    return int(distances.max(initial=1))


@view_kernel
def plan_for(piece: Piece, plan: Plan) -> Plan:
    """The plan for a piece of the rows, which has its worker's own buffers and is cut no more."""
    size = plan.is_on.size * TILE
    own = slice(piece.worker * size, (piece.worker + 1) * size)
    return Plan(
        plan.layers, plan.links, plan.n_inputs, plan.output_units, plan.is_on, plan.trainable,
        plan.exists, plan.n[own], plan.a[own], plan.delta[own], plan.tape,
        ProductOptions(False, plan.products.loops_if_thin), plan.piece_sums,
    )  # fmt: skip


def make_plan(
    network: Network, n_steps: int = 0, feedback: Feedback = NO_FEEDBACK, n_rows: int = 0
) -> Plan:
    """Build a network's tables and buffers.

    `n_steps` is the length of the sequence. If it is 0, delayed links are left out. `n_rows` is the
    most rows that a pass will take, and lets a large one use every core.
    """
    n_steps = n_steps if network.is_recurrent or feedback.feeds.size else 0
    n_units = network.n_units
    layout = Layout(network)
    first = first_units(network)
    outputs = {layer.name for layer in network.outputs}
    layers: list[tuple[float, ...]] = []
    links: list[tuple[int, ...]] = []
    for layer in network.order[len(network.inputs) :]:
        links_from, column = len(links), 0
        for link in network.links_into(layer.name):
            if link.delay and not n_steps:
                continue  # the state before the first step is 0, so it adds nothing
            source = network.layer(link.source)
            unit = first[source.name] + (n_units if link.delay else 0)
            links.append((unit, source.size, layout.links[link.ends].start, column))
            column += source.size
        bias = layout.biases[layer.name].start if layer.has_bias else NO_BIAS
        widths = layout.widths.get(layer.name, NO_WIDTHS)
        own = (bias, layer.is_distance, layer.is_choice, widths.start, widths.shape[1])
        place = (first[layer.name], layer.size, *own, links_from, len(links))
        layers.append(
            (*place, bool(layer.off), layer.name in outputs, layer.function.form, *layer.constants)
        )
    is_on = np.ones(n_units)
    is_on[[first[layer.name] + unit for layer in network.layers for unit in layer.off]] = 0
    may_cut = not n_steps and n_rows * network.n_weights >= LEAST_WORK_TO_CUT
    most_sums = min(n_rows // PIECE_ROWS, MOST_PIECES, MOST_SUMS // max(network.n_weights, 1))
    n_sums = most_sums if may_cut and most_sums > 1 else 0
    buffer_size = (2 if n_steps else MOST_WORKERS if n_sums else 1) * n_units * TILE
    if may_cut:
        start_helpers()
    has = {
        Feature.TIME: n_steps > 0 or feedback.feeds.size > 0,
        Feature.DISTANCE: any(layer.is_distance for layer in network.layers),
        Feature.CHOICE: any(layer.is_choice for layer in network.layers),
        Feature.SOFTMAX: any(it.function.form == ActivationForm.SOFTMAX for it in network.layers),
        Feature.PIECES: n_sums > 0,
        Feature.THIN_PRODUCTS: n_rows >= LONG_ROW and blas_copies_small_matrices(),
    }
    require(*(feature for feature, is_present in has.items() if is_present))
    return Plan(
        layers=np.array(layers, LAYER),
        links=np.array(links, LINK),
        n_inputs=network.n_inputs,
        output_units=units_of(network, network.outputs),
        is_on=is_on,
        trainable=layout.trainable().astype(float),
        exists=layout.existing(),
        n=aligned_zeros(buffer_size),
        a=aligned_zeros(buffer_size),
        delta=aligned_zeros(buffer_size),
        tape=_make_tape(network, n_units, n_steps, feedback),
        products=ProductOptions(may_cut, has[Feature.THIN_PRODUCTS]),
        piece_sums=aligned_zeros(n_sums, _whole_lines(network.n_weights + 1)),
    )


def as_kernel_array(array: np.ndarray, shape: tuple[int | None, ...]) -> np.ndarray:
    """Check an array's shape, and return it as the contiguous float64 that kernels expect.

    Kernels check no bounds, so this is the last guard. None in `shape` stands for any length.
    """
    if array.ndim != len(shape) or any(
        wanted not in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"expected an array of shape {shape}, not {array.shape}")
    return np.require(array, np.float64, ["C_CONTIGUOUS", "ALIGNED", "WRITEABLE", "ENSUREARRAY"])
