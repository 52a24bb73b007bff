"""Hopfield recall from noisy cues, with the same patterns and the same results."""

from functools import partial

import hopfieldnetwork
import numpy as np

from annsim.rules.feedback.hopfield import hebb_matrix
from annsim.rules.feedback.settling import recall
from tests.benchmarks.timing import repeated, side_by_side

NOISE = 0.1


def problem(size, n_cues):
    """An odd number of patterns gives no net input of 0, on which the two would differ."""
    random = np.random.default_rng(0)
    patterns = random.choice([-1.0, 1.0], (size // 25 | 1, size))
    wanted = patterns[np.arange(n_cues) % len(patterns)]
    return patterns, wanted * np.where(random.random(wanted.shape) < NOISE, -1, 1), wanted


def with_annsim(patterns, cues, together):
    return partial(recall, hebb_matrix(patterns), cues, together=together)


def with_hopfieldnetwork(patterns, cues, together):
    network = hopfieldnetwork.HopfieldNetwork(N=patterns.shape[1])
    network.train_pattern(patterns.T)

    def recall_one(cue):
        network.set_initial_neurons_state(cue.copy())
        network.update_neurons(0, "sync" if together else "async", run_max=True)
        return network.S

    return lambda: np.array([recall_one(cue) for cue in cues])


def main():
    for size, n_cues, together in [
        (100, 1, False),
        (1024, 1, False),
        (1024, 50, False),
        (1024, 50, True),
    ]:
        patterns, cues, wanted = problem(size, n_cues)
        contenders = {
            "annsim": with_annsim(patterns, cues, together),
            "hopfieldnetwork": with_hopfieldnetwork(patterns, cues, together),
        }
        for work in contenders.values():
            np.testing.assert_array_equal(work(), wanted)
        order = "all together" if together else "one at a time"
        title = (
            f"Hopfield recall, {size:,} units, {len(patterns)} patterns, cues: {n_cues}, {order}"
        )
        side_by_side(title, {name: repeated(work) for name, work in contenders.items()}, goal=10)
