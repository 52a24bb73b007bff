"""Edits that may fix a poor run, and short trial runs that choose among them."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial, reduce

import numpy as np

from annsim.analysis.diagnosis.symptoms import hidden_layers, unexplained
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _, ngettext
from annsim.network.layout import Layout
from annsim.network.model import Layer
from annsim.project.edits import setup, wiring
from annsim.project.edits.setup import rescaled
from annsim.project.faults import Fix, find_faults
from annsim.project.project import Project
from annsim.project.runs.trainer import train
from annsim.project.templates.backpropagation import suitable_recipe
from annsim.project.templates.base import is_ordinary_table
from annsim.project.templates.registry import TEMPLATES, template_for
from annsim.rules.registry import rule_named

TRIAL_WORK = 4e7  # rows × weights × epochs, which is some hundredths of a second of descent
TRIAL_SECONDS = 0.3  # for the rules whose epochs cost far more than that
LAST_RESORT_SECONDS = 3  # another rule's first epoch may load libraries and kernels
SHORTEST_TRIAL = 10  # epochs

IsCured = Callable[[Project], bool]  # whether a trial run is free of what was diagnosed


def first_possible(project: Project, fixes: Iterable[Fix]) -> Fix | None:
    """The first fix after which the project can still be trained, or None."""
    return next((fix for fix, _fixed in _possible(project, fixes)), None)


def best_in_trials(
    project: Project, fixes: Iterable[Fix], last_resorts: Iterable[Fix] = (), *, is_cured: IsCured
) -> Fix | None:
    """The fix that cures the trouble and scores best when a copy is briefly trained with each.

    The `last_resorts` are tried only if no fix lowered the error by a tenth. If they do not either,
    the answer is None, unless a fix cured it in a trial that was too short to tell how well. Trials
    are scored on the validation rows if there are any. A project too large for trials gets the
    first possible fix: list the likeliest first.
    """
    assert project.run is not None
    epoch_seconds = project.run.seconds / max(project.epoch, 1)
    if _trial_epochs(project) < SHORTEST_TRIAL or epoch_seconds > TRIAL_SECONDS / 2:
        if likeliest := first_possible(project, fixes):
            return likeliest
        fixes = ()
    to_beat = 0.9 * trial_score(project)
    best, lowest, were_complete = _try_each(project, fixes, TRIAL_SECONDS, is_cured)
    if lowest <= to_beat:
        return best
    resort, lowest, _were_complete = _try_each(project, last_resorts, LAST_RESORT_SECONDS, is_cured)
    if lowest <= to_beat:
        return resort
    return None if were_complete else best


def _try_each(
    project: Project, fixes: Iterable[Fix], seconds: float, is_cured: IsCured
) -> tuple[Fix | None, float, bool]:
    """The best fix that cures in a trial, its score, and whether every trial ran to its end."""
    best, lowest, were_complete = None, math.inf, True
    for fix, fixed in _possible(project, fixes):
        if (epochs := _trial_epochs(fixed)) < SHORTEST_TRIAL:
            were_complete = False
            continue
        try:
            tried = train(_cut_short(fixed, epochs, seconds))
        except InputError:
            continue
        assert tried.run is not None
        allowed = fixed.recipe[-1].stop.epochs
        was_cut = tried.run.stopped_by == "epochs" and tried.stage.stop.epochs < allowed
        were_complete &= not was_cut and tried.run.stopped_by != "time"
        if tried.run.stopped_by == "diverged" or not is_cured(tried):
            continue
        # A later fix is less likely or more drastic, so it has to be clearly better.
        if (score := trial_score(tried)) < 0.8 * lowest:
            best, lowest = fix, score
    return best, lowest, were_complete


def tried_out(project: Project, fix: Fix) -> Project | None:
    """The project briefly trained after a fix, or None if it cannot be."""
    for _fix, fixed in _possible(project, [fix]):
        with suppress(InputError):
            epochs = max(_trial_epochs(fixed), SHORTEST_TRIAL)
            return train(_cut_short(fixed, epochs, LAST_RESORT_SECONDS / 3))
    return None


def _trial_epochs(project: Project) -> int:
    work = project.dataset.rows(Subset.training).size * project.network.n_weights
    return int(TRIAL_WORK / max(work, 1))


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


def _cut_short(project: Project, epochs: int, seconds: float) -> Project:
    """The project with its stages limited to the epochs and the time of a trial."""
    seconds += project.run.seconds if project.run else 0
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
    """Fixes that restart with the learning rate multiplied by each factor, if the rule has one.

    The rate of a normalised rule is its share alpha, which no scale of the data makes tiny.
    """
    settings = project.stage.settings()
    if rate := settings.get("lr"):
        return [_restart_with("lr", rate * factor) for factor in factors]
    share = settings.get("alpha")
    return [_restart_with("alpha", share * each) for each in factors if share and each >= 0.1]


def automatic_spread(project: Project) -> list[Fix]:
    """A fix that lets a radial design choose its own spread, if it was given one."""
    choose = partial(setup.with_settings, settings={"spread": 0})
    has_spread = project.stage.settings().get("spread")
    return [Fix(_("Let it choose the spread"), _chained(choose, setup.reset))] if has_spread else []


def shuffled_rows(project: Project) -> list[Fix]:
    """A fix that restarts with the rows in random order, if they are taken as they are stored."""
    if project.stage.settings().get("order") != "trainc" or project.dataset.is_sequence:
        return []
    shuffle = partial(setup.with_settings, settings={"order": "trainr"})
    return [Fix(_("Shuffle the rows"), _chained(shuffle, setup.reset))]


def other_rule(name: str) -> Fix:
    """A fix that restarts the same network with another rule, at that rule's usual settings."""

    def edit(project: Project) -> Project:
        recipe = template_for(name).recipe(project.network, project.dataset, name)
        return setup.reset(project.but(recipe=recipe, run=None))

    return Fix(_("Use {choice}").format(choice=name), edit)


def least_squares(project: Project) -> Fix:
    """A fix that solves a linear layer outright, by the rule for the same kind of problem."""
    is_associator = project.stage.rule.problem is rule_named("associator_pinv").problem
    return other_rule("associator_pinv" if is_associator else "newlind")


def bp_network() -> Fix:
    """A fix that starts again with the usual BP network, on the user's own set-up of the data."""
    return Fix(_("Use a BP network"), TEMPLATES["bp"].apply)


def other_models(project: Project) -> list[Fix]:
    """Last resorts: BP by its usual rule, and an RBF network, which can follow a winding shape."""
    rule, data = project.stage.rule, project.dataset
    if rule.template == "bp" and hidden_layers(project.network):
        usual = suitable_recipe(project.network, data)[0].rule.name
        models = [other_rule(usual)] if usual != rule.name else []
    else:
        models = [bp_network()]
    # An RBF network can fit any training rows, so only held-out rows can speak for it.
    if is_ordinary_table(data) and rule.template != "rbf":
        models.append(Fix(_("Use a growing RBF network"), TEMPLATES["rbf"].apply))
    return models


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
    """Fixes that restart with the first hidden layer's size multiplied by each factor.

    Of a layer that grows, only the neurons in use count, and it gets more only if it is full.
    """
    fixes = []
    for layer in hidden_layers(project.network)[:1]:
        used = int(Layout(project.network).placed(layer.name, project.kept_weights).sum())
        useful = [factor for factor in factors if factor < 1 or used == layer.size]
        for size in (math.ceil(used * factor) for factor in useful):
            label = _("Restart with {size} neurons in {layer}").format(size=size, layer=layer.name)
            resize = partial(wiring.change_layer, name=layer.name, size=size)
            fixes += [Fix(label, _chained(resize, setup.reset))] if size != used else []
    return fixes


def other_start(project: Project) -> list[Fix]:
    """A fix that restarts from new random weights, even in hidden layers that start at zero.

    There is none for a single layer, which has one minimum, or for a design, which needs no start.
    """
    if not hidden_layers(project.network) or project.recipe[-1].rule.effect.replaces_weights:
        return []
    spread = [
        partial(wiring.change_layer, name=layer.name, start="initnw")
        for layer in hidden_layers(project.network)
        if layer.start == "zeros"
    ]
    reseed = partial(setup.with_seed, seed=project.seed + 1)
    return [Fix(_("Restart from other weights"), _chained(*spread, reseed))]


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
