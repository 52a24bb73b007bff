"""Tansig networks of growing size, and the choice of the smallest that is about as good."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from annsim.network.model import Layer, Network
from annsim.rules.automatic.leaving_out import standard_error
from annsim.rules.building import chain

SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32)
USUAL_LARGEST = 8  # a larger size must halve the error, as it can on smooth data with little noise
# How many sizes in a row may bring no clear gain, times the number of inputs. A curve of few inputs
# may need several neurons before any helps, and its networks are cheap to try.
PATIENCE = 20


class TansigWeights(NamedTuple):
    """The weights of the net inputs n = V·tanh(W·p + b) + c, in the order in which w has them."""

    first: np.ndarray  # W
    first_biases: np.ndarray  # b
    second: np.ndarray  # V
    second_biases: np.ndarray  # c

    @classmethod
    def without_neurons(cls, n_inputs: int, biases: np.ndarray) -> Self:
        return cls(np.zeros((0, n_inputs)), np.zeros(0), np.zeros((biases.size, 0)), biases)

    @property
    def size(self) -> int:
        return self.first_biases.size

    @property
    def flat(self) -> np.ndarray:
        return np.concatenate([array.ravel() for array in self])

    def with_flat(self, weights: np.ndarray) -> Self:
        """Weights of the same shapes as these, read from a flat vector."""
        parts = np.split(weights, np.cumsum([array.size for array in self])[:-1])
        return type(self)(*(part.reshape(old.shape) for part, old in zip(parts, self, strict=True)))

    def network(self, activation: str) -> Network:
        n_outputs, n_inputs = len(self.second), self.first.shape[1]
        first = Layer(name="p", kind="input", size=n_inputs)
        hidden = Layer(name="h", size=self.size, activation="tansig")
        return chain([first, hidden, Layer(name="a", size=n_outputs, activation=activation)])

    def hidden(self, inputs: np.ndarray) -> np.ndarray:
        return np.tanh(inputs @ self.first.T + self.first_biases)

    def net_inputs(self, inputs: np.ndarray) -> np.ndarray:
        return self.hidden(inputs) @ self.second.T + self.second_biases

    def grown(self, size: int, inputs: np.ndarray, random: np.random.Generator) -> Self:
        """These weights with random neurons added, which at first change the outputs little.

        Each new neuron bends at one of the rows, and its net input has a deviation of about 1.
        """
        count = size - self.size
        spread = np.sqrt(inputs.var(axis=0).sum()) or 1.0
        first = random.normal(size=(count, inputs.shape[1])) / spread
        biases = -(first * inputs[random.integers(len(inputs), size=count)]).sum(axis=1)
        second = random.normal(0, 0.1, (len(self.second), count))
        return self._replace(
            first=np.vstack([self.first, first]),
            first_biases=np.append(self.first_biases, biases),
            second=np.hstack([self.second, second]),
        )


class SizeTrial(NamedTuple):
    """A trained network, with its error on each of some cases that it is judged by."""

    weights: TansigWeights
    errors: np.ndarray


def trials_by_size(
    sizes: Sequence[int],
    empty: TansigWeights,
    inputs: np.ndarray,
    n_fresh_starts: int,
    train: Callable[[TansigWeights], SizeTrial],
    seed: int,
) -> Iterator[SizeTrial]:
    """The best network of each size: grown from the last one, or started afresh from `empty`."""
    random, last = np.random.default_rng(seed), empty
    for size in sizes:
        starts = (each.grown(size, inputs, random) for each in [last, *[empty] * n_fresh_starts])
        best = min(map(train, starts), key=lambda trial: trial.errors.mean())
        last = best.weights
        yield best


def smallest_good(trials: Iterator[SizeTrial], negligible: float) -> SizeTrial:
    """The smallest network whose error is within one standard error of the best, or `negligible`.

    Breiman, Friedman, Olshen and Stone (1984), Classification and Regression Trees, 3.4.3. No more
    networks are trained once larger ones have stopped bringing a gain.
    """
    tried: list[SizeTrial] = []
    place = 0  # of the one that would be chosen so far
    for trial in trials:
        size, n_inputs = trial.weights.first.shape
        if size > USUAL_LARGEST and trial.errors.mean() > tried[place].errors.mean() / 2:
            break
        tried.append(trial)
        best = min((each.errors for each in tried), key=np.mean)
        enough = max(best.mean() + standard_error(best), negligible)
        place = next(at for at, each in enumerate(tried) if each.errors.mean() <= enough)
        patience = max(PATIENCE // n_inputs, 1) if size < USUAL_LARGEST else 2
        if len(tried) - 1 - place >= patience or best.mean() <= negligible:
            break
    return tried[place]
