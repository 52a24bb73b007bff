"""How well the controllers do: on the presets over 20 seeds, and on 50 random plants."""

import numpy as np

from annsim.bench.presets import PRESETS
from tests.rules.control.benches import random_bench
from tests.rules.control.expectations import ENTRANTS, is_as_expected, median_ratio, results_on

SEEDS = range(1, 21)
PLANTS = range(18_000, 18_050)
# For each factor on the plant's gain, the share of an adaptive PID's loops that should be stable.
GOALS = {1: 0.98, 2.5: 0.7, 0.35: 0}


def presets(names=PRESETS):
    print("\nThe median cost as a multiple of hindsight's, and the stable runs of 20")
    for name in names:
        bench = PRESETS[name].bench
        entrants = [each for each in ENTRANTS if each != "drnn_control" or bench.delay == 1]
        runs = [results_on(bench, entrants, seed) for seed in SEEDS]
        for entrant in entrants:
            results = [run[entrant] for run in runs]
            median, n_stable = median_ratio(results), sum(each.is_stable for each in results)
            verdict = "" if is_as_expected(name, entrant, median) else "  MISSED"
            print(f"  {name:14}{entrant:14}{median:6.2f}{n_stable:4}{verdict}", flush=True)


def random_plants(limit):
    """Wider limits make a move of u cheaper, so the tuned gains are higher and less safe."""
    print(f"\nRandom plants, u within ±{limit}: the median cost, the share stable, and following")
    entrants = ["pid", "neuron_pid", "bp_pid", "rbf_pid", "drnn_pid"]
    for factor, goal in GOALS.items():
        benches = (random_bench(plant, factor).but(limits=(-limit, limit)) for plant in PLANTS)
        runs = [results_on(bench, entrants, 1) for bench in benches]
        for entrant in entrants:
            results = [run[entrant] for run in runs]
            stable, holds = np.mean([(each.is_stable, each.holds) for each in results], axis=0)
            verdict = "  MISSED" if entrant in ("neuron_pid", "bp_pid") and stable < goal else ""
            numbers = f"{median_ratio(results):6.2f}{stable:6.0%}{holds:6.0%}"
            print(f"  gain × {factor:<6}{entrant:14}{numbers}{verdict}", flush=True)


def main():
    presets()
    random_plants(5)
    random_plants(20)
