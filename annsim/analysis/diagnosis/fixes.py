"""Edits that may fix a poor run, and short trial runs that choose among them."""

import math
from collections.abc import Iterable, Iterator
from functools import partial, reduce

import numpy as np

from annsim.analysis.diagnosis.symptoms import hidden_layers, unexplained
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _, ngettext
from annsim.network.model import Layer
from annsim.project.edits import setup, wiring
from annsim.project.edits.setup import rescaled
from annsim.project.faults import Fix, find_faults
from annsim.project.project import Project
from annsim.project.runs.trainer import train

TRIAL_WORK = 4e7  # rows × weights × epochs, which is some hundredths of a second of descent
TRIAL_SECONDS = 0.3  # for the rules whose epochs cost far more than that
SHORTEST_TRIAL = 10  # epochs


def first_possible(project: Project, fixes: Iterable[Fix]) -> Fix | None:
    """The first fix after which the project can still be trained, or None."""
    return next((fix for fix, _fixed in _possible(project, fixes)), None)


def best_in_trials(project: Project, fixes: Iterable[Fix]) -> Fix | None:
    """The fix that scores best when a copy of the project is briefly trained with each.

    None if every trial ran to its end and none helped. Trials are scored on the validation rows if
    there are any. A project too large for trials gets the first possible fix, so list the likeliest
    first.
    """
    assert project.data is not None and project.run is not None
    work = project.data.rows(Subset.training).size * project.network.n_weights
    epochs = int(TRIAL_WORK / max(work, 1))
    epoch_seconds = project.run.seconds / max(project.epoch, 1)
    if epochs < SHORTEST_TRIAL or epoch_seconds > TRIAL_SECONDS / 2:
        return first_possible(project, fixes)
    best, lowest, were_complete = None, math.inf, True
    for fix, fixed in _possible(project, fixes):
        try:
            tried = train(_cut_short(fixed, epochs))
        except InputError:
            continue
        assert tried.run is not None
        allowed = fixed.recipe[-1].stop.epochs
        was_cut = tried.run.stopped_by == "epochs" and tried.stage.stop.epochs < allowed
        were_complete &= not was_cut and tried.run.stopped_by != "time"
        # A later fix is less likely or more drastic, so it has to be clearly better.
        if tried.run.stopped_by != "diverged" and (score := trial_score(tried)) < 0.8 * lowest:
            best, lowest = fix, score
    return None if were_complete and lowest > 0.9 * trial_score(project) else best


def trial_score(project: Project) -> float:
    """The share of variance left unexplained, on the validation rows if there are any."""
    is_validated = project.run is not None and project.run.validation is not None
    subset = Subset.validation if is_validated else Subset.training
    return unexplained(project, project.kept_weights, subset)


def _possible(project: Project, fixes: Iterable[Fix]) -> Iterator[tuple[Fix, Project]]:
    """The fixes after which the project can still be trained, each with the fixed project."""
    for fix in fixes:
        try:
            fixed = fix.edit(project)
        except InputError:
            continue
        if not find_faults(fixed):
            yield fix, fixed


def _cut_short(project: Project, epochs: int) -> Project:
    """The project with its stages limited to the epochs and the time of a trial."""
    seconds = TRIAL_SECONDS + (project.run.seconds if project.run else 0)
    stages = [
        stage.with_settings(
            {"epochs": min(stage.stop.epochs, project.epoch + epochs), "time": seconds}
        )
        for stage in project.recipe
    ]
    return project.but(recipe=tuple(stages))


def _chained(*steps: setup.Edit) -> setup.Edit:
    """An edit that makes these edits one after another."""
    return lambda project: reduce(lambda result, step: step(result), steps, project)


def _restart_with(setting: str, value: float) -> Fix:
    value = float(f"{value:.2g}")
    label = _("Restart with {setting} = {value:g}").format(setting=setting, value=value)
    return Fix(
        label, _chained(partial(setup.with_settings, settings={setting: value}), setup.reset)
    )


def other_rates(project: Project, *factors: float) -> list[Fix]:
    """Fixes that restart with the learning rate multiplied by each factor, if the rule has one."""
    rate = project.stage.settings().get("lr")
    return [_restart_with("lr", rate * factor) for factor in factors] if rate else []


def weight_decay(project: Project) -> list[Fix]:
    """Fixes that restart with a stronger weight decay, if the rule has that setting."""
    decay = project.stage.settings().get("decay")
    stronger = [value for value in (1e-4, 1e-3, 1e-2) if decay is not None and value > decay]
    return [_restart_with("decay", value) for value in stronger]


def scaled_data(project: Project, beyond: float = 5) -> list[Fix]:
    """A fix that scales the data, if it is unscaled and some value is larger than `beyond`."""
    data = project.data
    if data is None or data.scaling not in ("none", "centre"):
        return []
    rows = data.rows(Subset.training)
    coded = data.inputs[rows], data.targets(project.network.output_ranges())[rows]
    if max(np.abs(part).max(initial=0) for part in coded) <= beyond:
        return []
    return [Fix(_("Scale the data"), partial(rescaled, scaling="mapminmax"))]


def other_activation(layers: Iterable[Layer], activation: str) -> Fix:
    """A fix that restarts with another activation in these layers."""
    changes = [partial(wiring.change_layer, name=it.name, activation=activation) for it in layers]
    return Fix(_("Use {choice}").format(choice=activation), _chained(*changes, setup.reset))


def resized(project: Project, *factors: float) -> list[Fix]:
    """Fixes that restart with the first hidden layer's size multiplied by each factor."""
    fixes = []
    for layer in hidden_layers(project.network)[:1]:
        for size in (math.ceil(layer.size * factor) for factor in factors):
            label = _("Restart with {size} neurons in {layer}").format(size=size, layer=layer.name)
            resize = partial(wiring.change_layer, name=layer.name, size=size)
            fixes += [Fix(label, _chained(resize, setup.reset))] if size != layer.size else []
    return fixes


def other_start(project: Project) -> Fix:
    """A fix that restarts from new random weights, even in hidden layers that start at zero."""
    spread = [
        partial(wiring.change_layer, name=layer.name, start="initnw")
        for layer in hidden_layers(project.network)
        if layer.start == "zeros"
    ]
    reseed = partial(setup.with_seed, seed=project.seed + 1)
    return Fix(_("Restart from other weights"), _chained(*spread, reseed))


def longer_training(project: Project) -> list[Fix]:
    """A fix that doubles the limit that ended the run, or lifts the validation stop."""
    assert project.run is not None
    stop = project.stage.stop
    more = ngettext("Train {epochs:,} more epoch", "Train {epochs:,} more epochs", stop.epochs)
    options: dict[str, tuple[str, dict[str, float]]] = {
        "epochs": (more, {"epochs": 2 * stop.epochs}),
        "time": (_("Train as long again"), {"time": 2 * project.run.seconds}),
        "validation": (_("Continue without early stopping"), {"max_fail": 0}),
    }
    if project.run.stopped_by not in options:
        return []
    label, settings = options[project.run.stopped_by]
    return [Fix(label.format(epochs=stop.epochs), partial(setup.with_settings, settings=settings))]
