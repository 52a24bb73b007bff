"""The charts of a plant's model: its step response, its steady outputs and its residuals."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.families import plants
from annsim.analysis.families.feedback_loops import hides_plant
from annsim.analysis.sequences.chart import ChartTrace, SequenceChart, TraceLook
from annsim.analysis.summary import rounded
from annsim.i18n import _, joined
from annsim.project.project import Project


@dataclass(frozen=True)
class PlantCharts:
    """What the model says of one input and one target."""

    step: SequenceChart
    steady: SequenceChart
    residuals: SequenceChart | None  # None if the model overflows, or has no rows


def plant_charts(project: Project, input_name: str, target: str) -> PlantCharts:
    return PlantCharts(
        _step_response(project, input_name, target),
        _steady_outputs(project, input_name, target),
        _residuals(project, input_name, target),
    )


def _step_response(project: Project, input_name: str, target: str) -> SequenceChart:
    found, table = plants.step_response(project, input_name, target), project.dataset.table
    labels = table.column(input_name).labels
    before, after = (
        labels[int(level)] if labels else rounded("level", level)
        for level in (found.before, found.after)
    )
    if found.settling_steps is None:
        facts = [_("never settles")]
    else:
        facts = [_("settles by step {step:,}").format(step=found.settling_steps)]
        if not labels and np.isfinite(found.gain):
            facts.insert(0, _("gain {gain}").format(gain=rounded("gain", found.gain)))
    if hides_plant(project.dataset, input_name, target):
        facts = [_("unreliable: logged under feedback")]
    return SequenceChart(
        title=_("Step response"),
        remark=joined(facts, " · "),
        x_title=_("steps after {name} jumps from {before} to {after}").format(
            name=input_name, before=before, after=after
        ),
        y_title=table.title_of(target),
        traces=(ChartTrace(x=found.steps, y=found.outputs),),
    )


def _steady_outputs(project: Project, input_name: str, target: str) -> SequenceChart:
    found, table = plants.steady_outputs(project, input_name, target), project.dataset.table
    tested = np.where(found.is_tested, found.outputs, np.nan)
    traces = [ChartTrace(x=found.levels, y=tested, has_dots=bool(found.labels))]
    remark = _("where each constant input leads")
    if not found.is_tested.all():
        traces.insert(0, ChartTrace(x=found.levels, y=found.outputs, is_limit=True))
        remark = _("dashed where it was never tested")
    if not np.isfinite(found.outputs).any():
        remark = _("never settles")
    return SequenceChart(
        title=_("Steady output"),
        remark=remark,
        x_title=table.title_of(input_name),
        y_title=table.title_of(target),
        traces=tuple(traces),
        x_labels=found.labels,
    )


def _residuals(project: Project, input_name: str, target: str) -> SequenceChart | None:
    if (found := plants.residual_correlations(project, input_name, target)) is None:
        return None
    traces = [
        *_with_limits(found.own, _("with themselves"), "other"),
        *_with_limits(found.with_input, _("with {name}").format(name=input_name), "model"),
    ]
    free, one_step = _("running free; 99% limits dashed"), _("one step ahead; 99% limits dashed")
    return SequenceChart(
        title=_("Residuals"),
        remark=free if found.are_of_free_run else one_step,
        x_title=_("lag"),
        y_title=_("correlation"),
        traces=tuple(traces),
    )


def _with_limits(found: plants.Correlation, name: str, look: TraceLook) -> list[ChartTrace]:
    """A correlation's curve, and the two lines between which chance alone would leave it."""
    limits = [
        ChartTrace(look=look, x=found.lags[[0, -1]], y=np.full(2, limit), is_limit=True)
        for limit in (-found.limit, found.limit)
    ]
    return [ChartTrace(name=name, look=look, x=found.lags, y=found.values), *limits]
