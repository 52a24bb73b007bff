"""A Boltzmann machine: units of 0 or 1, joined both ways, each of which turns on at random.

Ackley, Hinton and Sejnowski (1985), Cognitive Science 9, 147-169.

The first layer is visible, and the rest are hidden. Units are numbered layer by layer, and a whole
state has a *code*, the number whose bit i is unit i. The kernels work on one square matrix: W, with
b on its diagonal, where W has nothing.
"""

import math
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from annsim.data.coding import Coding
from annsim.data.dataset import Dataset
from annsim.data.patterns import OnOffLevels, levels_of
from annsim.engine.jit.compiler import Matrix, Record, Vector, inline_kernel, kernel
from annsim.engine.learning.run import PROGRESS
from annsim.engine.maths.algebra import dot, fill
from annsim.engine.maths.exp_log import logistic
from annsim.engine.maths.random_numbers import uniform
from annsim.engine.passes.plan import as_kernel_array
from annsim.i18n import _
from annsim.limits import MAX_BOLTZMANN_UNITS
from annsim.network.layout import Layout
from annsim.network.model import Network
from annsim.rules.base import Rule
from annsim.rules.problems import Recall
from annsim.rules.refusal import Refusal
from annsim.rules.stochastic import FAMILY

MOST_ENUMERATED = 12  # units; with more, there are too many states to go through at every epoch
HOTTEST = 4.0  # the temperature that cooling starts from
NEVER_ON = -1e6  # the bias that stands for being switched off
BLOCK_WIDTH = 6
SWEEP_COLUMNS = ("n", "probability", "drawn", "state")  # what a sweep can log for each unit
SWEEP_WIDTH = len(SWEEP_COLUMNS)


class Distribution(Recall):
    """The problem of modelling how probable each whole row is, as a pattern of zeros and ones."""

    @classmethod
    def prepare(cls, data: Dataset) -> Dataset:
        return data  # the user's own roles stay; `check_data` says if they will not do

    @classmethod
    def check_data(cls, data: Dataset) -> Refusal | None:
        if data.coding.targets:
            sentence = _("A Boltzmann machine learns whole rows, so no column is a target.")
            return Refusal(sentence, rebuild=True)
        return super().check_data(data)

    @classmethod
    def sample_inputs(cls, network: Network, data: Dataset) -> np.ndarray:
        bits = levels_of(data, "input").signs(data.inputs) > 0
        return as_kernel_array(bits.astype(float), (data.table.n_rows, None))


class BoltzmannRule(Rule):
    """Base class of the rules that train or run a Boltzmann machine."""

    family: ClassVar = FAMILY
    problem: ClassVar = Distribution
    template: ClassVar = "boltzmann"

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        visible, count = network.layers[0], network.n_units
        if any(layer.kind != "sum" or layer.activation != "logsig" for layer in network.layers):
            sentence = _("A Boltzmann machine has only layers of logsig units, and no input layer.")
            return Refusal(sentence, rebuild=True)
        for link in network.links:
            is_own = link.source == link.target
            if not link.symmetric or (is_own and (link.mask is None or link.mask.diagonal().any())):
                return Refusal(
                    _("In a Boltzmann machine a link is symmetric, and joins no unit to itself."),
                    link.target,
                    link=link.ends,
                    link_changes={"symmetric": True}
                    | ({"pattern": "others", "mask": None} if is_own else {}),
                    fix=_("Remove self-connections") if link.symmetric else _("Make it symmetric"),
                )
        if count > MAX_BOLTZMANN_UNITS:
            sentence = _("A Boltzmann machine takes at most {limit:,} units, not {count:,}.")
            return Refusal(sentence.format(limit=MAX_BOLTZMANN_UNITS, count=count))
        if visible.off:
            sentence = _("A visible unit shows the data, so it cannot be switched off.")
            return Refusal(sentence, visible.name, {"off": ()}, fix=_("Switch the units on"))
        return None

    def states(self, network: Network, table: np.ndarray) -> dict[str, np.ndarray]:
        return {name: table[0, units] for name, units in _units(network).items()}

    def answers(
        self, network: Network, weights: np.ndarray, inputs: np.ndarray, coding: Coding
    ) -> np.ndarray:
        """Each row with its missing cells filled in, as the machine finds likeliest."""
        levels, matrix = OnOffLevels.of(coding.inputs), matrix_of(network, weights)
        clamps, rows = np.unique(levels.signs(inputs), axis=0, return_inverse=True)
        return levels.values(np.array([completed(matrix, clamp) for clamp in clamps])[rows.ravel()])


def _units(network: Network) -> dict[str, slice]:
    first = 0
    return {layer.name: slice(first, first := first + layer.size) for layer in network.layers}


def blocks_of(network: Network) -> Iterator[float]:
    """Where w lies in the matrix, as a flat list for the kernels.

    A block is its start in w, its first row and column, its numbers of rows and columns, and what
    each of its weights counts for: ½ if its twin is in w too, and 0 for a run of biases.
    """
    layout, units = Layout(network), _units(network)
    for (source, target), block in layout.links.items():
        share = 0.5 if source == target else 1.0
        yield from (block.start, units[target].start, units[source].start, *block.shape, share)
    for name, block in layout.biases.items():
        yield from (block.start, units[name].start, units[name].start, block.shape[0], 1, 0.0)


def wiring_of(network: Network) -> tuple[float, ...]:
    """The wiring for the kernels: 1 for each unit that is not switched off, then the blocks."""
    is_on = [float(unit not in each.off) for each in network.layers for unit in range(each.size)]
    return (*is_on, *blocks_of(network))


@kernel
def weights_to_matrix(matrix: Matrix, weights: Vector, wiring: Vector) -> None:
    """Build the machine's square matrix (W, with b on its diagonal) from the weight vector."""
    n = len(matrix)
    for i in range(n):
        fill(matrix[i], 0.0)
    for at in range(n, wiring.size, BLOCK_WIDTH):
        start, top, left, rows, columns, share = wiring[at : at + BLOCK_WIDTH]
        place = int(start)
        for i in range(int(top), int(top + rows)):
            for j in range(int(left), int(left + columns)):
                if share:
                    matrix[i, j] += share * weights[place]
                    matrix[j, i] += share * weights[place]
                else:
                    matrix[i, i] += weights[place]
                place += 1
    for i in range(n):
        if not wiring[i]:
            matrix[i, i] = NEVER_ON


@kernel
def matrix_to_weights(like_weights: Vector, matrix: Matrix, wiring: Vector) -> None:
    """Fill a vector that is laid out like w with each weight's cell of a symmetric matrix."""
    for at in range(len(matrix), wiring.size, BLOCK_WIDTH):
        start, top, left, rows, columns, share = wiring[at : at + BLOCK_WIDTH]
        place = int(start)
        for i in range(int(top), int(top + rows)):
            for j in range(int(left), int(left + columns)):
                like_weights[place] = matrix[i, j] if share else matrix[i, i]
                place += 1


def matrix_of(network: Network, weights: np.ndarray) -> Matrix:
    """The machine's square matrix: W, with b on its diagonal."""
    matrix = np.zeros((network.n_units,) * 2)
    weights_to_matrix(matrix, weights.copy(), np.array(wiring_of(network), float))
    return matrix


@inline_kernel
def net_input(matrix: Matrix, states: Vector, i: int) -> float:
    """Unit i's net input, Wᵢ·s + bᵢ. If the unit is on, the dot product already includes bᵢ."""
    return dot(matrix[i], states) + (1 - states[i]) * matrix[i, i]


@kernel
def energy_of(matrix: Matrix, states: Vector) -> float:
    """The energy of a state, E = −½·sᵀWs − bᵀs."""
    energy = 0.0
    for i in range(states.size):
        if states[i]:
            energy -= 0.5 * (dot(matrix[i], states) + matrix[i, i])
    return energy


@kernel
def sweep(
    matrix: Matrix, states: Vector, clamp: Vector, T: float, progress: Record, log: Vector
) -> None:
    """Update each free unit in turn, turning it on with probability logsig(n/T).

    `clamp` covers the first units: 1 holds a unit on, −1 holds it off, and 0 leaves it free. Unless
    `log` is empty, it gets a line of `SWEEP_COLUMNS` for each unit.
    """
    for i in range(clamp.size):
        if clamp[i]:
            states[i] = clamp[i] > 0
    for i in range(states.size):
        net = probability = drawn = math.nan
        if i >= clamp.size or not clamp[i]:
            net = net_input(matrix, states, i)
            probability, drawn = logistic(net / T), uniform(progress)
            states[i] = drawn < probability
        if log.size:
            line = log[i * SWEEP_WIDTH :]
            line[0], line[1], line[2], line[3] = net, probability, drawn, states[i]


@kernel
def fill_energies(energies: Vector, matrix: Matrix) -> None:
    """Fill in every state's energy, by its code. Turning a unit on lowers E by its net input."""
    energies[0] = 0.0
    for i in range(len(matrix)):
        first = 1 << i
        energies[first] = matrix[i, i]  # for now, the net input that each earlier state gives it
        for j in range(i):
            for code in range(1 << j):
                energies[first + (1 << j) + code] = energies[first + code] + matrix[i, j]
        for code in range(first):
            energies[first + code] = energies[code] - energies[first + code]


def bits_of(codes: np.ndarray | np.integer, size: int) -> np.ndarray:
    """The states of the first `size` units in each code, along a new last axis."""
    return np.asarray(codes)[..., None] >> np.arange(size) & 1


def fits_clamp(bits: np.ndarray, clamp: np.ndarray) -> np.ndarray:
    """For each pattern of bits, whether it agrees with every clamped unit."""
    return ((2 * bits - 1) * clamp >= 0).all(axis=-1)


def exact_probabilities(matrix: Matrix, clamp: np.ndarray, T: float) -> np.ndarray:
    """The probability of each visible pattern given the clamp, indexed by the pattern's code.

    It is in proportion to exp(−E/T), summed over the hidden states.
    """
    energies = np.zeros(1 << len(matrix))
    fill_energies(energies, matrix)
    by_pattern = energies.reshape(-1, 1 << clamp.size)
    by_pattern[:, ~fits_clamp(bits_of(np.arange(1 << clamp.size), clamp.size), clamp)] = np.inf
    probabilities = np.exp((by_pattern.min() - by_pattern) / T).sum(axis=0)
    return probabilities / probabilities.sum()


@kernel
def cool(
    matrix: Matrix, states: Vector, clamp: Vector, coldest: float, sweeps: int, progress: Record
) -> None:
    """Sweep `sweeps` times, while the temperature falls geometrically from HOTTEST to `coldest`."""
    for sweep_number in range(sweeps):
        T = HOTTEST * (coldest / HOTTEST) ** (sweep_number / (sweeps - 1))
        sweep(matrix, states, clamp, T, progress, states[:0])


def completed(matrix: Matrix, clamp: np.ndarray) -> np.ndarray:
    """The likeliest visible pattern that fits the clamp, as ±1. A large machine anneals for it."""
    if clamp.all():
        return clamp
    if len(matrix) <= MOST_ENUMERATED:
        return 2.0 * bits_of(exact_probabilities(matrix, clamp, 1.0).argmax(), clamp.size) - 1
    attempts, progress = np.zeros((5, len(matrix))), np.zeros(1, PROGRESS)[0]
    for states in attempts:
        cool(matrix, states, clamp.copy(), 0.1, 100, progress)
    return 2 * min(attempts, key=lambda states: energy_of(matrix, states))[: clamp.size] - 1
