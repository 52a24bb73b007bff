"""A trained model of a sequence as the plant of a bench, with the facts and warnings about it."""

import math
import re
from typing import Any

import numpy as np

from annsim.analysis.families.plant_experiments import dropped_inputs
from annsim.analysis.families.plants import signal_warnings, steady_outputs
from annsim.analysis.scores.horizon import horizon_scores
from annsim.bench.model import PlantModel, PlantTap
from annsim.data.coding import NumberCoding
from annsim.data.column import plain
from annsim.data.sequences.timeline import Timeline
from annsim.data.units import name_and_unit
from annsim.errors import InputError
from annsim.formatting import short_number
from annsim.i18n import _, listing
from annsim.project.faults import is_runnable
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.values.model_table import LINEAR, OWN
from annsim.stored_text import reworded

N_HELD_INPUTS = 7
CLEARLY_WORSE = 1.01  # a linear network equals the linear model only to within its training
NEGLIGIBLE = 1e-3  # of the target's range: an RMSE that no comparison makes matter
# A model's first trial: where its levels lie in the range of steady outputs, and its length.
LEVEL_SHARES = (0.8, 0.55, 0.3, 0.2, 0.5, 0.7) * 2
USUAL_STEPS = 1200
# The seconds in a clock's unit, by how the unit or else the column's name ends, as in time_ms.
# Any other unit is taken for seconds.
SECONDS_IN = {
    r"[uμµ]s|microseconds?|微秒": 1e-6,
    r"ms|msecs?|millis(econds?)?|毫秒": 0.001,
    r"mins?|minutes?|分钟?": 60,
    r"h|hrs?|hours?|小时": 3600,
    r"d|days?|天": 86400,
}


def why_no_plant(project: Project) -> str:
    """The reason why a project cannot be the plant of a bench, or "" if it can. This is quick."""
    data = project.data
    if not (data and data.is_sequence and learned_targets(project) and is_runnable(project)):
        return _("Only a model of a sequence can be a plant; treat the log's rows as time steps.")
    if not project.trained:
        return _("The model is not trained yet, so it cannot be a plant.")
    table, codings = data.table, (*data.coding.inputs, *data.coding.targets)
    inputs = {tap.column for tap in table.taps} - {target.name for target in table.targets}
    if not inputs and (dropped := dropped_inputs(project)):
        message = _(
            "The fit found no effect of {names} on {target}, so the model has no input for a "
            "controller to move. Log the plant again, with larger or longer steps."
        )
        targets = listing(each.name for each in table.targets)
        return message.format(names=listing(dropped), target=targets)
    if len(inputs) != 1 or len(table.targets) != 1:
        message = _(
            "A plant has one input and one target, and this model has {inputs} and {targets}."
        )
        return message.format(inputs=len(inputs), targets=len(table.targets))
    if not all(isinstance(coding, NumberCoding) for coding in codings):
        return _("A plant's input and target must both be numbers.")
    if table.series_steps(table.targets[0]) or table.derivations:
        return _("A model with a season, differences or a derived column cannot be a plant.")
    return ""


def plant_model_of(project: Project) -> PlantModel:
    """A frozen copy of a project's model. It runs the model, so it may take a second."""
    if reason := why_no_plant(project):
        raise InputError(reason)
    data = project.dataset
    (target,), taps = data.coding.targets, data.table.taps
    is_delayed = any(tap.lag == 0 for tap in taps)
    plant_taps = [
        PlantTap.checked(signal="y", lag=tap.lag, coding=coding)
        if tap.column == target.name
        else PlantTap.checked(signal="u", lag=tap.lag + is_delayed, coding=coding)
        for tap, coding in zip(taps, data.coding.inputs, strict=True)
    ]
    curve = steady_outputs(project)
    held = np.linspace(0, curve.levels.size - 1, N_HELD_INPUTS).round().astype(int)
    errors = next((each.rmse for each in horizon_scores(project)), {})
    return PlantModel.checked(
        input_name=next(tap.column for tap in taps if tap.column != target.name),
        network=project.network,
        weights=project.kept_weights,
        taps=plant_taps,
        target=target,
        is_delayed=is_delayed,
        free_run_rmse=errors.get(OWN),
        linear_free_run_rmse=errors.get(LINEAR),
        held_inputs=curve.levels[held].tolist(),
        steady_outputs=[y if math.isfinite(y) else None for y in curve.outputs[held].tolist()],
        warnings=signal_warnings(project),
    )


def model_bench_fields(project: Project) -> dict[str, Any]:
    """The fields of a bench for a project's model, with a trial that stays within what it knows.

    The plant starts at rest in the middle of its input's range, where that has a steady output.
    """
    model = plant_model_of(project)
    low, high = model.target.lowest, model.target.highest
    steady = [y for y in model.steady_outputs if y is not None]
    if len(steady) == N_HELD_INPUTS and max(min(steady), low) < min(max(steady), high):
        low, high = max(min(steady), low), min(max(steady), high)
    at_rest = model.steady_outputs[N_HELD_INPUTS // 2]
    decimals = 2 - math.floor(math.log10(high - low or 1))
    return {
        "model": model,
        "sample_time": _sample_time(project.dataset.table.timeline),
        "limits": (model.input.lowest, model.input.highest),
        "start_input": model.held_inputs[N_HELD_INPUTS // 2],
        "start_output": (low + high) / 2 if at_rest is None else at_rest,
        "steps": USUAL_STEPS,
        "reference": [round(low + share * (high - low), decimals) for share in LEVEL_SHARES],
    }


def _sample_time(timeline: Timeline) -> float:
    """The seconds from one row of a log to the next, or 1 if it has no regular clock."""
    spacing, clock = timeline.spacing, timeline.clock
    if spacing is None or clock is None or spacing.unit not in ("number", "second"):
        return 1
    name, unit = name_and_unit(clock)
    words = plain(unit or name) if spacing.unit == "number" else ""
    named = (n for ending, n in SECONDS_IN.items() if re.search(f"(?<![a-z])({ending})$", words))
    return spacing.size * next(named, 1)


def model_warnings(model: PlantModel, limits: tuple[float, float]) -> list[str]:
    """Sentences on why a controller that suits this model may not suit the real plant."""
    sentences = [reworded(sentence) for sentence in model.warnings]
    own, linear = model.free_run_rmse, model.linear_free_run_rmse
    floor = NEGLIGIBLE * (model.target.highest - model.target.lowest)
    if linear is not None and (own is None or own > max(CLEARLY_WORSE * linear, floor)):
        sentence = _(
            "Running free, this model is worse than a linear one: its RMSE is {own}, against "
            "{linear}. Train it for a free run, or use the linear model as the plant."
        )
        sentences.append(sentence.format(own=short_number(own), linear=short_number(linear)))
    if limits[0] < model.input.lowest or limits[1] > model.input.highest:
        sentence = _("The limits reach beyond {low} to {high}, the inputs that the model has seen.")
        ends = short_number(model.input.lowest), short_number(model.input.highest)
        sentences.append(sentence.format(low=ends[0], high=ends[1]))
    if model.is_delayed:
        sentences.append(
            _("The model takes the input of its own row, so the loop adds a delay of one step.")
        )
    return sentences
