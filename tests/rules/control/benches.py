"""Benches and projects for the tests of control."""

import numpy as np

from annsim.analysis.scores.control import trace_of, trial_scores
from annsim.bench.bench import Bench
from annsim.bench.presets import STAIRS
from annsim.project.edits.control import control_project, with_control_settings
from annsim.project.runs.preparing import prepared

# A heater with every feature of a trial. It answers within a step, so every controller takes it.
HEATER = Bench(
    numerator=(30,),
    denominator=(0.05, 0.7, 1),
    dead_time=0.1,
    sample_time=0.5,
    steps=240,
    reference=(40, 25, 55, 30),
    limits=(0, 1.5),
    start_output=20,
    start_input=0.1,
    load=((90, -0.05),),
    gain=((150, 1.3),),
    noise=0.05,
)
DELAYED = HEATER.but(dead_time=1.7, denominator=(2, 3, 1))


def ready(bench, controller, seed=1, **settings):
    """A prepared project, which runs one trial unless the settings say otherwise."""
    project = control_project(bench, controller, seed)
    return prepared(with_control_settings(project, {"epochs": 1} | settings))


def scores_of(project):
    return trial_scores(trace_of(project.train()))


def random_bench(seed, gain_factor=1.0):
    """One of eight kinds of plant, with random lags of 3 to 30 samples, and random units."""
    random = np.random.default_rng([seed, 2027])
    gain = random.choice([-1, 1]) * 10 ** random.uniform(-3, 3)
    sample_time = 10 ** random.uniform(-3, 2)
    slow = 3 * 10 ** random.random()  # in samples
    fast, delay = slow * random.uniform(0.1, 0.6), random.uniform(0, 2)
    pole = np.exp(-1 / slow)
    lagged = f"y(k) = {pole}*y(k-1) + {(1 - pole) * gain}*u(k-{1 + int(delay)})"
    plant = [
        ([1], [slow, 1], delay),
        ([1], np.polymul([slow, 1], [fast, 1]), delay),
        ([1], [slow, 1], slow * random.uniform(0.3, 1)),  # a long dead time
        ([1], [(slow / 2) ** 2, random.uniform(0.25, 0.6) * slow, 1], delay),  # a resonance
        ([1], np.polymul([slow, 0], [fast, 1]), delay),  # an integrator
        ([-fast / 2, 1], np.polymul([slow, 1], [fast, 1]), delay),  # an inverse response
        ([1], [2 * slow + 10, -1], delay),  # unstable
        f"{lagged}*(1 + 0.3*tanh(y(k-1)/{abs(gain)}))",  # a gain that varies with y
    ][seed % 8]
    if isinstance(plant, str):
        fields = {"equation": plant}
    else:
        above, below = (np.multiply(p, sample_time ** np.arange(len(p))[::-1]) for p in plant[:2])
        fields = {
            "numerator": gain * above,
            "denominator": below,
            "dead_time": plant[2] * sample_time,
        }
    steps = 12 * max(100, round(10 * slow))
    return Bench(
        **fields,
        sample_time=sample_time,
        steps=steps,
        reference=abs(gain) * np.array(STAIRS),
        limits=(-5, 5),
        noise=0.002 * abs(gain),
        gain=[(steps // 3, gain_factor)],
    )
