"""The arrays that the engine works on, as they are at the start of a run."""

import math
from typing import Any

import numpy as np

from annsim.data.split import Subset
from annsim.engine.learning.history import BUCKETS
from annsim.engine.learning.loop import TALLY, Monitor
from annsim.engine.learning.run import PROGRESS, RuleKernels, Run
from annsim.engine.passes.error import Accuracy, ErrorFunction
from annsim.engine.passes.plan import aligned_zeros, make_plan
from annsim.network.layout import Layout
from annsim.project.project import Project
from annsim.project.values.weight_history import WeightRecorder
from annsim.rules.base import Effect
from annsim.rules.problems import Problem


def new_run(project: Project, problem: Problem, kernels: RuleKernels) -> Run:
    """The engine's `Run`: the samples, a copy of the weights, and the rule's initial state."""
    network = project.network
    plan = make_plan(network, problem.time_steps)
    progress = np.zeros(1, PROGRESS).view(np.recarray)
    progress[0].random = project.seed
    progress[0].measure = ErrorFunction.__members__.get(
        project.stage.rule.measure.name, ErrorFunction.mse
    )
    penalised = Layout(network).in_links() * plan.trainable if kernels.decay else np.zeros(0)
    weights = aligned_zeros(network.n_weights)
    vectors = aligned_zeros(len(kernels.vectors), network.n_weights)
    weights[:], vectors.T[:] = project.weights, list(kernels.vectors.values())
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
    )


def weight_history_arrays(recorder: WeightRecorder) -> dict[str, Any]:
    """The fields of a `Monitor` through which the run loop records the weight history."""
    return {
        "history_spacing": recorder.spacing,
        "history_rows": recorder.rows,
        "history_epochs": recorder.epochs,
        "history_weights": recorder.weights,
    }


def new_monitor(
    project: Project, kernels: RuleKernels, series: tuple[str, ...], recorder: WeightRecorder
) -> Monitor:
    """The engine's `Monitor`: the stop settings, the held-out rows and empty curves."""
    stop = project.stage.stop
    tallies = np.zeros(1, TALLY).view(np.recarray)
    tally = tallies[0]
    tally.goal, tally.min_grad, tally.max_fail = stop.goal, stop.min_grad, stop.max_fail
    if not project.stage.rule.measure.is_error:
        tally.goal = -math.inf
    tally.goal_on = Accuracy.__members__.get(project.stage.goal_series, Accuracy.perf)
    tally.goal_series = series.index(project.stage.goal_series)
    tally.last_epoch = stop.epochs + (project.run.stage_start if project.run else 0)
    tally.weights_stay = project.stage.rule.effect is Effect.NONE
    tally.time = stop.time or math.inf
    tally.recorded, tally.best, tally.validation, tally.test = -1, math.inf, math.nan, math.nan
    held_out_rows = project.stage.rule.problem.held_out_rows
    return Monitor(
        tally=tallies,
        validation_rows=held_out_rows(project.dataset, Subset.validation),
        test_rows=held_out_rows(project.dataset, Subset.test),
        best_weights=project.weights.copy(),
        last_finite=project.weights.copy(),
        latest=np.full(len(series), np.nan),
        traced=np.array([series.index(name) for name in kernels.numbers], np.int64),
        lows=np.full((BUCKETS, len(series)), np.nan),
        highs=np.full((BUCKETS, len(series)), np.nan),
        **weight_history_arrays(recorder),
    )
