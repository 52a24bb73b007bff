"""The charts of a plant's model: its step response, its steady outputs and its residuals."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.families import plants
from annsim.analysis.sequences.chart import SequenceChart, Trace
from annsim.analysis.summary import rounded
from annsim.i18n import _, listing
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
    parts = [f"{input_name} {before} → {after}"]
    if found.settling_steps is None:
        parts.append(_("never settles"))
    else:
        if not labels and np.isfinite(found.gain):
            parts.append(_("gain {gain}").format(gain=rounded("gain", found.gain)))
        parts.append(_("settles by step {step:,}").format(step=found.settling_steps))
    return SequenceChart(
        title=_("Step response"),
        remark=listing(parts),
        x_title=_("steps after the jump"),
        y_title=table.title_of(target),
        traces=(Trace(x=found.steps, y=found.outputs),),
    )


def _steady_outputs(project: Project, input_name: str, target: str) -> SequenceChart:
    found, table = plants.steady_outputs(project, input_name, target), project.dataset.table
    tested = np.where(found.is_tested, found.outputs, np.nan)
    traces = [Trace(x=found.levels, y=tested, has_dots=bool(found.labels))]
    remark = _("where each constant input leads")
    if not found.is_tested.all():
        traces.insert(0, Trace(look="guide", x=found.levels, y=found.outputs))
        remark = _("dashed where it was never tested")
    if found.labels:
        remark = listing([f"{number} = {label}" for number, label in enumerate(found.labels)])
    if not np.isfinite(found.outputs).any():
        remark = _("never settles")
    return SequenceChart(
        title=_("Steady output"),
        remark=remark,
        x_title=table.title_of(input_name),
        y_title=table.title_of(target),
        traces=tuple(traces),
    )


def _residuals(project: Project, input_name: str, target: str) -> SequenceChart | None:
    if (found := plants.residual_correlations(project, input_name, target)) is None:
        return None
    crossed, ends = found.with_input, found.with_input.lags[[0, -1]]
    with_input = _("with {name}").format(name=input_name)
    traces = [
        Trace(name=with_input, x=crossed.lags, y=crossed.values),
        Trace(name=_("its 99% limit"), look="guide", x=ends, y=[crossed.limit] * 2),
        Trace(look="guide", x=ends, y=[-crossed.limit] * 2),
        Trace(name=_("with themselves"), look="measured", x=found.own.lags, y=found.own.values),
    ]
    return SequenceChart(
        title=_("Residuals"),
        remark=_("of the free run") if found.are_of_free_run else _("one step ahead"),
        x_title=_("lag"),
        y_title=_("correlation"),
        traces=tuple(traces),
    )
