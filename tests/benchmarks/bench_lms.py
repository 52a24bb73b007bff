"""Least mean squares on a 32-tap filter, one sample at a time, from the same weights."""

import numpy as np
import padasip

from annsim.project.runs.trainer import Trainer
from tests.benchmarks.timing import side_by_side
from tests.rules.single_layer import one_layer

TAPS, SAMPLES, LR = 32, 1000, 0.01


def problem():
    random = np.random.default_rng(0)
    taps = np.lib.stride_tricks.sliding_window_view(random.normal(size=SAMPLES + TAPS - 1), TAPS)
    return taps.copy(), taps @ random.normal(size=TAPS) + random.normal(0, 0.1, SAMPLES)


# Each of these passes over the samples some more times, and returns the weights that it reached.


def with_annsim(inputs, wanted):
    """This also scores the whole set after every pass, and records it."""
    settings = {"layer": {"bias": False}, "lr": LR, "order": "trainc"}
    trainer = Trainer(one_layer("learnwh", inputs, wanted[:, None], epochs=10**9, **settings))

    def train(passes):
        trainer.advance(passes * SAMPLES)
        return trainer.run.weights

    return train


def with_padasip(inputs, wanted):
    lms = padasip.filters.FilterLMS(TAPS, mu=LR, w="zeros")

    def train(passes):
        for _ in range(passes):
            lms.run(wanted, inputs)
        return lms.w

    return train


def main():
    contenders = {"annsim": with_annsim(*problem()), "padasip": with_padasip(*problem())}
    np.testing.assert_allclose(contenders["annsim"](3), contenders["padasip"](3), 1e-10)
    side_by_side(f"LMS, {TAPS} taps, {SAMPLES:,} samples one at a time", contenders)
