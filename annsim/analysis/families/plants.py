"""What a plant's model says of the plant: its step response, its steady outputs, and its residuals.

Each is of one input and one target, by default the first, and in the data's own units. The other
inputs stay at their median, or their commonest class.
"""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.families.feedback_loops import feedback_sentences
from annsim.analysis.families.plant_experiments import (
    PlantSignal,
    driven_outputs,
    driving_inputs,
    target_signals,
    waits,
)
from annsim.formatting import short_number
from annsim.i18n import _
from annsim.project.model import Model
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project

N_LEVELS = 41
STEPS_BEFORE, FEWEST_STEPS_AFTER = 5, 20
SETTLED, STILL = 0.02, 1e-3  # shares of a step's height, and of the target's range
MOST_LAGS = 25
NORMAL_99 = 2.576  # 99% of a normal distribution is within this many deviations
WIDEST_GAP = 0.4  # of an input's range, that may lie between two of its levels
RARE = 0.01  # the share of the rows that may lie in a gap, such as those caught while switching
TURN = 0.05  # of the steady outputs' range


def plant_inputs(project: Project) -> list[str]:
    """The names of the inputs that drive the model. There are none unless it can run free."""
    return [each.name for each in driving_inputs(project)]


@dataclass(frozen=True)
class StepResponse:
    """A target's course when an input jumps at step 0, with the model at rest before."""

    before: float  # the input; a category's is the number of its class
    after: float
    steps: np.ndarray  # from a little before 0
    outputs: np.ndarray  # NaN once the model overflows
    gain: float  # the target's lasting change, over the input's; NaN if it never settles
    settling_steps: int | None  # from when on it stays within 2% of that change


def step_response(
    project: Project,
    input_name: str | None = None,
    target: str | None = None,
    levels: tuple[float, float] | None = None,
) -> StepResponse:
    """The response to a step between two `levels`, by default the quartiles of the input."""
    driven, place, watched = _chosen(project, input_name, target)
    before, after = levels or driven.step_levels

    def rest_and_response(n_before: int, n_after: int) -> list[np.ndarray]:
        course = np.repeat([[before, after]], [n_before, n_after], axis=1)
        return np.split(driven_outputs(project, driven.name, course)[0, :, place], [n_before])

    for wait in waits(project):
        rest, response = rest_and_response(wait, wait)
        if _is_still(rest, watched) and _is_still(response, watched):
            change = response[-1] - rest[-1]
            band = SETTLED * max(abs(change), STILL * watched.width)
            unsettled = np.flatnonzero(abs(response - response[-1]) > band)
            settling_steps: int | None = int(unsettled.max(initial=-1)) + 1
            gain = float(change / (after - before)) if after != before else np.nan
            n_shown = max(round(1.5 * unsettled.max(initial=0)), FEWEST_STEPS_AFTER)
            break
    else:  # such as a tank with no outlet, which would have drifted far away during a long wait
        gain, settling_steps = np.nan, None
        n_shown = 5 * FEWEST_STEPS_AFTER + project.dataset.table.longest_lag
        rest, response = rest_and_response(FEWEST_STEPS_AFTER, n_shown)
    outputs = np.append(rest[-STEPS_BEFORE:], response[:n_shown])
    steps = np.arange(outputs.size) - STEPS_BEFORE
    return StepResponse(before, after, steps, outputs, gain, settling_steps)


@dataclass(frozen=True)
class SteadyOutputs:
    """Where a target comes to rest, for each level at which an input is held."""

    levels: np.ndarray  # across the input's range; a category's are the numbers of its classes
    outputs: np.ndarray  # NaN where the model never settles
    is_tested: np.ndarray  # False for a level in a wide gap between those of the test signal
    labels: tuple[str, ...]  # a category's classes

    @property
    def turning_level(self) -> float | None:
        """The level at which the curve clearly turns back, if it does."""
        is_steady = np.isfinite(self.outputs)
        if self.labels or is_steady.sum() < 3:
            return None
        outputs = self.outputs[is_steady]
        rising = outputs if outputs[-1] >= outputs[0] else -outputs
        falls = np.maximum.accumulate(rising) - rising
        if falls.max() <= TURN * np.ptp(outputs):
            return None
        trough = int(falls.argmax())
        peak = int(rising[:trough].argmax())
        return float(self.levels[is_steady][peak or trough])


def steady_outputs(
    project: Project, input_name: str | None = None, target: str | None = None
) -> SteadyOutputs:
    """The plant's static curve, from runs that all begin at the target's median."""
    driven, place, _watched = _chosen(project, input_name, target)
    return _steady_curves(project, driven)[place]


def _steady_curves(project: Project, driven: PlantSignal) -> list[SteadyOutputs]:
    """The static curve of each target."""
    levels = np.linspace(driven.lowest, driven.highest, len(driven.labels) or N_LEVELS)
    for wait in waits(project):
        runs = driven_outputs(project, driven.name, np.tile(levels[:, None], wait))
        steady = [
            np.where(_is_still(own, target), own[:, -1], np.nan)
            for own, target in zip(np.moveaxis(runs, 2, 0), target_signals(project), strict=True)
        ]
        if np.isfinite(steady).all():
            break
    is_tested = np.ones(levels.size, bool)
    for low, high in _untested_ranges(driven):
        is_tested &= (levels <= low) | (levels >= high)
    return [SteadyOutputs(levels, own, is_tested, driven.labels) for own in steady]


def _is_still(runs: np.ndarray, target: PlantSignal) -> np.ndarray:
    """Whether each run has come to rest, and not just at the bound that keeps a free run finite."""
    last = runs[..., -runs.shape[-1] // 10 :]
    is_near = abs(last[..., -1] - target.usual) <= target.width / STILL
    return np.asarray(is_near & (np.ptp(last, axis=-1) <= STILL * target.width))


@dataclass(frozen=True)
class Correlation:
    """A correlation at each lag, and the limit that chance alone stays within 99% of the time."""

    lags: np.ndarray
    values: np.ndarray
    limit: float


@dataclass(frozen=True)
class ResidualCorrelations:
    """Two tests of a model, from Ljung (1999), System Identification, section 16.6."""

    own: Correlation  # of e(k) with e(k − lag), from lag 1: if large, the noise is not white
    with_input: Correlation  # of e(k) with u(k − lag): if large from lag 0 on, dynamics are missed
    are_of_free_run: bool  # the residuals are those that were trained on, else one step ahead


def residual_correlations(
    project: Project, input_name: str | None = None, target: str | None = None
) -> ResidualCorrelations | None:
    """The tests over all the usable rows, or None if the model has no rows or overflows."""
    driven, place, _watched = _chosen(project, input_name, target)
    table = project.dataset.table
    are_of_free_run = project.stage.rule.runs_free
    errors = _residuals(project, place, are_of_free_run) if table.n_rows else np.zeros(0)
    n_errors = int(np.isfinite(errors).sum())
    if n_errors < 8:
        return None
    inputs = table.timeline.by_slot(table.column(driven.name).values)
    errors, inputs = _standardised(errors), _standardised(inputs)
    lags = np.arange(min(MOST_LAGS, n_errors // 4) + 1)

    def correlation(later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
        sums = [np.nansum(later * table.timeline.earlier(earlier, lag)) for lag in lags.tolist()]
        return np.array(sums) / np.isfinite(later * earlier).sum().clip(1)

    own = correlation(errors, errors)
    # Bartlett's formula: two slow signals are correlated by chance more than two white ones.
    variance = max(1 + 2 * own[1:] @ correlation(inputs, inputs)[1:], 1 / lags.size)
    crossed = np.append(correlation(inputs, errors)[:0:-1], correlation(errors, inputs))
    limit = NORMAL_99 / np.sqrt(n_errors)
    return ResidualCorrelations(
        Correlation(lags[1:], own[1:], float(limit)),
        Correlation(np.append(-lags[:0:-1], lags), crossed, float(limit * np.sqrt(variance))),
        are_of_free_run,
    )


def _residuals(project: Project, place: int, runs_free: bool) -> np.ndarray:
    """For each slot, a target less its prediction, or NaN."""
    data, model = project.dataset, Model.of(project)
    record, timeline = SequenceRecord.of(data), data.table.timeline
    slots, predicted = np.sort(timeline.slots[data.usable]), np.full(timeline.n_slots, np.nan)
    if runs_free:
        starts = slots[np.diff(timeline.stretches[slots], prepend=-1) > 0]
        for start, end in zip(starts, timeline.stretch_ends[starts], strict=True):
            run = record.run_free(model, start[None], (end - start)[None])
            predicted[start:end] = run[0, :, place]
    else:
        predicted[slots] = record.run_free(model, slots, np.ones_like(slots))[:, 0, place]
    return np.asarray(record.signals[data.table.targets[place].name].values - predicted)


def _standardised(values: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.asarray((values - np.nanmean(values)) / (np.nanstd(values) or 1))


def signal_warnings(project: Project) -> list[str]:
    """Sentences on what the test signal has left unknown, and on steady outputs that look wrong."""
    sentences = feedback_sentences(project.dataset)
    for driven in driving_inputs(project):
        if untested := _untested_ranges(driven):
            sentences.append(_gap_sentence(driven, *untested[0]))
        curves = _steady_curves(project, driven)
        for target, curve in zip(target_signals(project), curves, strict=True):
            names = {"input": driven.name, "target": target.name}
            if not np.isfinite(curve.outputs).all():
                sentence = _(
                    "At some constant values of {input}, the model's {target} never settles; "
                    "unless the plant drifts or oscillates too, do not trust long runs."
                )
                sentences.append(sentence.format(**names))
            elif curve.turning_level is not None and np.ptp(curve.outputs) > TURN * target.width:
                sentence = _(
                    "The model's steady {target} turns back near {input} = {level}; check that the "
                    "plant's does, since a controller would push the wrong way there."
                )
                sentences.append(sentence.format(**names, level=short_number(curve.turning_level)))
    return sentences


def _gap_sentence(driven: PlantSignal, low: float, high: float) -> str:
    n_levels = np.unique(driven.values).size or 2
    sentence = _(
        "The test signal {input} hardly ever lies between {low} and {high}, so the data says "
        "nothing of the plant there; record it again with steps of many heights."
    )
    if n_levels <= 3:
        sentence = _(
            "The test signal {input} has only {count} levels, so the data says nothing of the "
            "plant between them; unless it is a switch, record it again with steps of many heights."
        )
    return sentence.format(
        input=driven.name, count=n_levels, low=short_number(low), high=short_number(high)
    )


def _untested_ranges(driven: PlantSignal) -> list[tuple[float, float]]:
    """The wide parts of an input's range that it hardly ever lies in, the widest first."""
    if driven.labels or driven.lowest == driven.highest:
        return []
    if driven.is_two_level:
        return [(driven.lowest, driven.highest)]
    values = np.sort(driven.values)
    n_rare = int(RARE * values.size)
    values = values[n_rare : values.size - n_rare]
    lows, highs, found = values[: -n_rare - 1], values[n_rare + 1 :], []
    widths = highs - lows
    while widths.size and widths.max() > WIDEST_GAP * np.ptp(values):
        low, high = float(lows[widths.argmax()]), float(highs[widths.argmax()])
        found.append((low, high))
        widths[(lows < high) & (highs > low)] = 0
    return found


def _chosen(
    project: Project, input_name: str | None, target: str | None
) -> tuple[PlantSignal, int, PlantSignal]:
    """An input, and a target with its place among the targets."""
    inputs, targets = driving_inputs(project), target_signals(project)
    driven = inputs[[each.name for each in inputs].index(input_name) if input_name else 0]
    place = [each.name for each in targets].index(target) if target else 0
    return driven, place, targets[place]
