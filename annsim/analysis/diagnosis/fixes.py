"""Edits that may put a poor run right, and a short trial that finds the one that does."""

import math
from collections.abc import Iterable, Iterator
from functools import partial, reduce

import numpy as np

from annsim.analysis.diagnosis.symptoms import hidden_layers, unexplained
from annsim.data.dataset import Subset
from annsim.errors import InputError
from annsim.i18n import _, ngettext
from annsim.network.model import Layer
from annsim.project.edits import setup, wiring
from annsim.project.faults import Fix, find_faults, rescaled
from annsim.project.project import Project
from annsim.project.runs.trainer import train

TRIAL_WORK = 4e7  # rows × weights × epochs, which is some hundredths of a second of descent
TRIAL_SECONDS = 0.3  # for the rules whose epochs cost far more than that
SHORTEST_TRIAL = 10  # epochs


def first_possible(project: Project, fixes: Iterable[Fix]) -> Fix | None:
    return next((fix for fix, _cured in _possible(project, fixes)), None)


def best_on_trial(project: Project, fixes: Iterable[Fix]) -> Fix | None:
    """Train a copy with each cure, and choose the best. None if all were tried in full in vain.

    They are judged on the validation rows if there are any. A job too large for trials gets the
    first cure, so list the likeliest first.
    """
    assert project.data is not None and project.run is not None
    work = project.data.rows(Subset.training).size * project.network.n_weights
    epochs = int(TRIAL_WORK / max(work, 1))
    epoch_seconds = project.run.seconds / max(project.epoch, 1)
    if epochs < SHORTEST_TRIAL or epoch_seconds > TRIAL_SECONDS / 2:
        return first_possible(project, fixes)
    best, lowest, were_complete = None, math.inf, True
    for fix, cured in _possible(project, fixes):
        try:
            tried = train(_cut_short(cured, epochs))
        except InputError:
            continue
        assert tried.run is not None
        allowed = cured.recipe[-1].stop.epochs
        was_cut = tried.run.stopped_by == "epochs" and tried.stage.stop.epochs < allowed
        were_complete &= not was_cut and tried.run.stopped_by != "time"
        # A later cure is a less likely or a more drastic one, so it has to be clearly better.
        if tried.run.stopped_by != "diverged" and (score := judged(tried)) < 0.8 * lowest:
            best, lowest = fix, score
    return None if were_complete and lowest > 0.9 * judged(project) else best


def judged(project: Project) -> float:
    """What the model leaves unexplained, on the validation rows if there are any."""
    is_validated = project.run is not None and project.run.validation is not None
    subset = Subset.validation if is_validated else Subset.training
    return unexplained(project, project.kept_weights, subset)


def _possible(project: Project, fixes: Iterable[Fix]) -> Iterator[tuple[Fix, Project]]:
    """The cures after which the project can still be trained, each with its result."""
    for fix in fixes:
        try:
            cured = fix.edit(project)
        except InputError:
            continue
        if not find_faults(cured):
            yield fix, cured


def _cut_short(project: Project, epochs: int) -> Project:
    seconds = TRIAL_SECONDS + (project.run.seconds if project.run else 0)
    stages = [
        stage.with_settings(
            {"epochs": min(stage.stop.epochs, project.epoch + epochs), "time": seconds}
        )
        for stage in project.recipe
    ]
    return project.but(recipe=tuple(stages))


def _in_turn(*steps: setup.Edit) -> setup.Edit:
    return lambda project: reduce(lambda result, step: step(result), steps, project)


def _restart_with(setting: str, value: float) -> Fix:
    value = float(f"{value:.2g}")
    label = _("Restart with {setting} = {value:g}").format(setting=setting, value=value)
    return Fix(
        label, _in_turn(partial(setup.with_settings, settings={setting: value}), setup.reset)
    )


def other_rates(project: Project, *factors: float) -> list[Fix]:
    rate = project.stage.settings().get("lr")
    return [_restart_with("lr", rate * factor) for factor in factors] if rate else []


def weight_decay(project: Project) -> list[Fix]:
    decay = project.stage.settings().get("decay")
    stronger = [value for value in (1e-4, 1e-3, 1e-2) if decay is not None and value > decay]
    return [_restart_with("decay", value) for value in stronger]


def scaled_data(project: Project, beyond: float = 5) -> list[Fix]:
    """Offered if the data is used at its own size, and some of it is larger than `beyond`."""
    data = project.data
    if data is None or data.scaling not in ("none", "centre"):
        return []
    rows = data.rows(Subset.training)
    coded = data.inputs[rows], data.targets(project.network.output_ranges())[rows]
    if max(np.abs(part).max(initial=0) for part in coded) <= beyond:
        return []
    return [Fix(_("Scale the data"), partial(rescaled, scaling="mapminmax"))]


def other_activation(layers: Iterable[Layer], activation: str) -> Fix:
    changes = [partial(wiring.change_layer, name=it.name, activation=activation) for it in layers]
    return Fix(_("Use {choice}").format(choice=activation), _in_turn(*changes, setup.reset))


def resized(project: Project, *factors: float) -> list[Fix]:
    """Make the first hidden layer larger or smaller."""
    fixes = []
    for layer in hidden_layers(project.network)[:1]:
        for size in (math.ceil(layer.size * factor) for factor in factors):
            label = _("Restart with {size} neurons in {layer}").format(size=size, layer=layer.name)
            resize = partial(wiring.change_layer, name=layer.name, size=size)
            fixes += [Fix(label, _in_turn(resize, setup.reset))] if size != layer.size else []
    return fixes


def other_start(project: Project) -> Fix:
    """Fresh random weights, also for the layers that were to start at zero."""
    spread = [
        partial(wiring.change_layer, name=layer.name, start="initnw")
        for layer in hidden_layers(project.network)
        if layer.start == "zeros"
    ]
    reseed = partial(setup.with_seed, seed=project.seed + 1)
    return Fix(_("Restart from other weights"), _in_turn(*spread, reseed))


def training_on(project: Project) -> list[Fix]:
    """Double the limit that ended the run, or lift the validation stop."""
    assert project.run is not None
    stop = project.stage.stop
    more = ngettext("Train {epochs:,} more epoch", "Train {epochs:,} more epochs", stop.epochs)
    options: dict[str, tuple[str, dict[str, float]]] = {
        "epochs": (more, {"epochs": 2 * stop.epochs}),
        "time": (_("Train as long again"), {"time": 2 * project.run.seconds}),
        "validation": (_("Train on past the stall"), {"max_fail": 0}),
    }
    if project.run.stopped_by not in options:
        return []
    label, settings = options[project.run.stopped_by]
    return [Fix(label.format(epochs=stop.epochs), partial(setup.with_settings, settings=settings))]
