"""The scores of traces that are written out by hand."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from annsim.analysis.scores.control import JumpScores, trial_scores
from annsim.bench.bench import Bench
from annsim.rules.control.trace import Trace

BENCH = Bench(equation="y(k) = u(k-1)", steps=20, reference=(4, 2), limits=(0, 8), sample_time=0.5)
K = np.arange(300)


def trace(bench, y, u=None):
    y = np.array(y, float)
    u = np.zeros(y.size) if u is None else np.array(u, float)
    return Trace(bench, y, y, u, np.isin(u, bench.limits), None, None, has_diverged=False)


def test_the_scores_of_two_jumps():
    y = [0, 1, 3, 5, 4.2, 4, 4, 4, 4, 4] + [4] + [3] * 9
    scores = trial_scores(trace(BENCH, y, [8, 8] + [4] * 18))
    assert (scores.iae, scores.ise) == pytest.approx((0.5 * 20.2, 0.5 * 40.04))
    assert scores.itae == pytest.approx(0.25 * (3 + 2 + 3 + 0.8 + 45))
    assert (scores.effort, scores.saturated) == (12, 0.1)
    assert scores.cost == pytest.approx((20.2 / 2 + 0.5 * 12 / 4) / 20)
    assert scores.steps == (JumpScores(0, 25, 1, 2.5, 0), JumpScores(10, 0, None, None, -1))
    assert scores.status == "stable" and not scores.follows


def test_a_load_begins_a_stretch_but_is_no_jump():
    scores = trial_scores(trace(BENCH.but(reference=(4,), load=((10, 1),)), [3] * 20))
    assert scores.itae == 0.25 * 2 * 45 and [jump.at for jump in scores.steps] == [0]


def test_after_divergence_there_is_only_the_step():
    scores = trial_scores(replace(trace(BENCH, [0, 9, 90]), has_diverged=True))
    found = {name: value for name, value in asdict(scores).items() if value is not None}
    assert found == {"status": "diverged", "diverged_at": 3}


@pytest.mark.parametrize(
    ("reference", "error", "status", "follows"),
    [
        ((1, -1, 1), 2 * np.exp(-(K % 100) / 10), "stable", True),
        ((1, -1, 1), 0.04 * np.sin(K), "stable", True),
        ((1, -1, 1), 0.06 * np.sin(K), "oscillating", True),
        ((1, -1, 1), (K < 200) * np.sin(K), "stable", True),  # it has recovered
        ((1, -1, 1), K / 300, "stable", False),  # it drifts away
        ((1, -1) * 75, 5 * np.sin(K / 9), "stable", False),  # no level lasts for a swing
        ("sin(t/8)", 0.15 * np.cos(K / 8), "stable", True),  # it lags
        ("sin(t/8)", 0.15 * np.cos(K), "stable", False),  # it rings
        ("sin(t/8)", np.sin(K / 8), "stable", False),  # it never moves
    ],
)
def test_whether_a_loop_oscillates_and_whether_it_follows(reference, error, status, follows):
    bench = BENCH.but(steps=300, reference=reference, sample_time=1)
    scores = trial_scores(trace(bench, bench.references - error))
    assert (scores.status, scores.follows) == (status, follows)


@pytest.mark.parametrize(("level", "unit"), [(0, 1), (350, 1), (0.008, 1e-4)])
def test_holding_one_level_is_judged_alike_whatever_the_level_and_the_unit(level, unit):
    bench = BENCH.but(steps=300, reference=(level,), start_output=level, noise=0.1 * unit)

    def scores(errors):
        return trial_scores(trace(bench, level + unit * errors))

    assert scores(10 * np.sin(K)).status == "oscillating"
    assert not scores(10 * (1 - 0.9**K)).follows
    assert scores(10 * 0.9**K * np.sin(K)).holds and scores(0.1 * np.sin(K)).holds
