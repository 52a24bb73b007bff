"""The arrays that the engine works on, as they are at the start of a run."""

import math

import numpy as np

from annsim.engine.learning.history import BUCKETS
from annsim.engine.learning.loop import NO_LOOK, TALLY, Monitor
from annsim.engine.learning.run import PROGRESS, RuleKernels, Run
from annsim.engine.passes.error import ErrorFunction
from annsim.engine.passes.plan import NO_FEEDBACK, aligned_zeros, make_plan
from annsim.network.layout import Layout
from annsim.rules.base import Rule
from annsim.rules.problems import Problem
from annsim.rules.stop import Stop


def new_run(
    problem: Problem, rule: Rule, kernels: RuleKernels, start: np.ndarray, seed: int = 0
) -> Run:
    """The engine's `Run`: the samples, a copy of the weights, and the rule's initial state."""
    network = problem.network
    feedback = problem.feedback if rule.runs_free else NO_FEEDBACK
    plan = make_plan(network, problem.time_steps, feedback, len(problem.samples.inputs))
    progress = np.zeros(1, PROGRESS).view(np.recarray)
    progress[0].random = seed
    progress[0].measure = ErrorFunction.__members__.get(rule.measure.name, ErrorFunction.mse)
    penalised = Layout(network).in_links() * plan.trainable if kernels.decay else np.zeros(0)
    weights = aligned_zeros(network.n_weights)
    vectors = aligned_zeros(len(kernels.vectors), network.n_weights)
    weights[:], vectors.T[:] = start, list(kernels.vectors.values())
    return Run(
        plan=plan,
        samples=problem.samples,
        rows=problem.rows,
        order=problem.rows.copy(),
        weights=weights,
        gradient=aligned_zeros(network.n_weights),
        decay=kernels.decay * penalised,
        progress=progress,
        settings=np.array(kernels.settings, float),
        numbers=np.array(list(kernels.numbers.values()), float),
        vectors=vectors,
        table=aligned_zeros(*kernels.table),
        scratch=aligned_zeros(kernels.scratch),
        apparatus=kernels.apparatus,
    )


def plain_monitor(stop: Stop, start: np.ndarray, n_series: int) -> Monitor:
    """The engine's `Monitor`, with empty curves, no held-out rows and no weight history."""
    tallies = np.zeros(1, TALLY).view(np.recarray)
    tally = tallies[0]
    tally.goal, tally.min_grad, tally.max_fail = stop.goal, stop.min_grad, stop.max_fail
    tally.last_epoch, tally.time = stop.epochs, stop.time or math.inf
    tally.recorded, tally.best, tally.validation, tally.test = -1, math.inf, math.nan, math.nan
    tally.next_look = NO_LOOK
    none = np.zeros(0, np.int64)
    return Monitor(
        tally=tallies,
        validation_rows=none,
        test_rows=none,
        best_weights=start.copy(),
        last_finite=start.copy(),
        latest=np.full(n_series, np.nan),
        traced=none,
        lows=np.full((BUCKETS, n_series), np.nan),
        highs=np.full((BUCKETS, n_series), np.nan),
        history_spacing=1,
        history_rows=np.zeros(1, np.int64),
        history_epochs=none,
        history_weights=np.zeros((0, start.size)),
    )
