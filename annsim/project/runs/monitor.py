"""The `Monitor` through which the run loop validates, records and stops a project's run."""

import math
from typing import Any

import numpy as np

from annsim.data.split import Subset
from annsim.engine.jit.optional import Feature, require
from annsim.engine.learning.loop import Monitor
from annsim.engine.learning.run import RuleKernels
from annsim.engine.learning.runaway import next_look
from annsim.engine.passes.error import Accuracy
from annsim.project.project import Project
from annsim.project.runs.goal import goal_in_run_units
from annsim.project.values.weight_history import WeightRecorder
from annsim.rules.base import Effect
from annsim.rules.run_arrays import plain_monitor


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
    stage = project.stage
    monitor = plain_monitor(stage.stop, project.weights, len(series))
    tally = monitor.tally[0]
    goal = goal_in_run_units(project, stage)
    tally.goal = goal if stage.rule.measure.is_error and goal is not None else -math.inf
    tally.goal_on = Accuracy.__members__.get(stage.goal_series, Accuracy.perf)
    if tally.goal_on != Accuracy.perf:
        require(Feature.ACCURACY)
    tally.goal_series = series.index(stage.goal_series)
    tally.stage_start = start = project.run.stage_start if project.run else 0
    tally.last_epoch += start
    if stage.rule.measure.is_error:
        tally.next_look = start + next_look.py_func(project.epoch - start)  # type: ignore[attr-defined]
    tally.weights_stay = stage.rule.effect is Effect.NONE
    if stage.rule.problem.needs_data:
        held_out_rows = stage.rule.problem.held_out_rows
        monitor = monitor._replace(
            validation_rows=held_out_rows(project.dataset, Subset.validation),
            test_rows=held_out_rows(project.dataset, Subset.test),
        )
    return monitor._replace(
        traced=np.array([series.index(name) for name in kernels.numbers], np.int64),
        **weight_history_arrays(recorder),
    )
