"""Past runs: keeping, naming, comparing and restoring them."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from annsim.i18n import _, joined
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.runs import checkpoints
from annsim.project.undo import own_bytes
from annsim.project.values.run_state import PastRun
from annsim.rules.registry import RULES

MOST = 24  # the number of past runs that a project keeps
BUDGET_BYTES = 64 * 2**20
WEIGHT_HISTORY_BYTES = 2**15
MOST_CHECKPOINTS = 4
LONGEST_VALUE = 20


def as_past_run(project: Project, number: int = 0) -> PastRun:
    """A project's run as a `PastRun`, with no data, and thinned checkpoints and weight history."""
    project = _as_trained(project)
    run, data = project.run, project.data
    assert run is not None and data is not None
    on_this_data = takewhile(lambda each: each.data == data, reversed(run.checkpoints))
    bare = tuple(each.but(data=None) for each in on_this_data)[::-1]
    few = checkpoints.thinned(bare, MOST_CHECKPOINTS, 0)
    return PastRun(
        number=number,
        fingerprint=data.fingerprint,
        yardstick=_comparison_key(project),
        network=project.network,
        recipe=project.recipe,
        seed=project.seed,
        start_weights=project.start_weights,
        weights=project.weights,
        run=run.but(checkpoints=few, trail=run.trail.within(WEIGHT_HISTORY_BYTES)),
    )


def _as_trained(project: Project) -> Project:
    """The project with the recipe, network and data that its run's errors came from.

    Any changes to them since the last step are undone.
    """
    run = project.run
    if run is None or not run.is_edited or not run.checkpoints:
        return project
    last = run.checkpoints[-1]
    if checkpoints.has_same_setup(project, last):
        return project
    state = run.without_rule_state().but(stage=min(run.stage, len(last.recipe) - 1))
    return project.but(network=last.network, recipe=last.recipe, data=last.data, run=state)


def keep(project: Project, left: Project, earlier: Iterable[Project] = ()) -> Project:
    """Add the run of the project `left` to the past runs, dropping the oldest to make room.

    If one of the `earlier` projects has the same run before its last edits, that version is kept.
    """
    if left.run is None or left.data is None or (left.position == (0, 0) and not left.trained):
        return project
    for each in (left, *earlier):
        if each.run is not None and not each.run.is_edited and not ends_run(each, left):
            left = each
            break
    new = as_past_run(left, next_number(project))
    if any(_includes(old, new) for old in project.past_runs):
        return project
    kept = (*(old for old in project.past_runs if not _includes(new, old)), new)[-MOST:]
    while len(kept) > 1 and own_bytes(kept, None) > BUDGET_BYTES:
        kept = kept[1:]
    return project.but(past_runs=kept)


def next_number(project: Project) -> int:
    """The number that the next past run will get."""
    return max((past.number for past in project.past_runs), default=0) + 1


def ends_run(before: Project, after: Project) -> bool:
    """Whether an edit ended the run. An edit that lets it go on keeps the same weight history."""
    return before.run is not None and (after.run is None or after.run.trail is not before.run.trail)


def _includes(longer: PastRun, other: PastRun) -> bool:
    """Whether `other` is the same run as `longer`, or the start of it, and so need not be kept."""
    for name in ("fingerprint", "recipe", "seed", "network"):
        if getattr(longer, name) != getattr(other, name):
            return False
    if longer.run.position <= other.run.position:
        is_same_length = longer.run.position == other.run.position
        return is_same_length and np.array_equal(longer.weights, other.weights)
    starts = _start_if_unedited(longer), _start_if_unedited(other)
    return starts[0] is not None and starts[1] is not None and np.array_equal(starts[0], starts[1])


def _start_if_unedited(past: PastRun) -> np.ndarray | None:
    """A past run's start weights, or None if it was edited along the way."""
    edits = [each for each in past.run.checkpoints if each.is_turn]
    is_plain = len(edits) == 1 and edits[0].position == (0, 0) and not past.run.is_edited
    return edits[0].weights if is_plain else None


def as_finished(project: Project, start: Project) -> Project | None:
    """The untrained project `start` at the end of its run, if that is among the past runs."""
    for past in project.past_runs:
        setups = [(each.network, each.recipe, each.seed) for each in (past, start)]
        if setups[0] == setups[1] and past.run.is_finished and has_same_data(start, past):
            weights = _start_if_unedited(past)
            if weights is not None and np.array_equal(weights, start.weights):
                return restore(start, past)
    return None


def has_same_data(project: Project, past: PastRun) -> bool:
    return project.data is not None and project.data.fingerprint == past.fingerprint


def _comparison_key(project: Project) -> str:
    """A key that is equal for runs whose errors can be compared.

    It is empty unless the rule is supervised and the network's outputs fit the targets.
    """
    data, network = project.data, project.network
    if data is None or data.coding.n_outputs != network.n_outputs:
        return ""
    return (
        data.comparison_key(network.output_ranges())
        if project.stage.rule.problem.is_supervised
        else ""
    )


def why_not_comparable(project: Project, past: PastRun) -> str:
    """The reason why a past run's errors cannot be compared with the project's, or ""."""
    is_alike = past.yardstick != "" and past.yardstick == _comparison_key(project)
    if not (is_alike or has_same_data(project, past)):
        return _("other data")
    if past.stage.rule.measure != project.stage.rule.measure:
        return _("in {measure}").format(measure=past.stage.rule.measure.title)
    ranges = past.network.output_ranges(), project.network.output_ranges()
    if not (is_alike or np.array_equal(*ranges)):
        return _("other scale")  # targets are scaled to the range of the outputs
    return ""


def restore(project: Project, past: PastRun) -> Project:
    """Make a past run the project's current run.

    If the data has changed, only the network and settings are restored: the weights may have
    learned from rows that are now held out.
    """
    restored = project.but(
        network=past.network,
        recipe=past.recipe,
        seed=past.seed,
        start_weights=past.start_weights,
        weights=past.weights,
        trained=True,
        run=past.run,
    )
    if not has_same_data(project, past):
        return setup.reset(restored.but(start_weights=None))
    others = tuple(other for other in project.past_runs if not _includes(past, other))
    return checkpoints.with_data_filled_in(restored.but(past_runs=others))


def delete(project: Project, numbers: Sequence[int]) -> Project:
    return project.but(past_runs=tuple(p for p in project.past_runs if p.number not in numbers))


def description(past: PastRun) -> str:
    """A line of text with a past run's last epoch and all of its settings."""
    settings = ", ".join(_setting(name, value) for name, value in settings_of(past).items())
    return _("Ended at epoch {epoch:,}: {settings}").format(epoch=past.run.epoch, settings=settings)


def settings_of(run: Project | PastRun) -> dict[str, Any]:
    """A run's layer sizes, seed and settings, by name."""
    settings = run.stage.settings()
    for name, info in type(run.stage.rule).model_fields.items():
        marks = info.json_schema_extra
        if settings.get(name) == 0 and isinstance(marks, dict) and "zero_means" in marks:
            settings[name] = _(str(marks["zero_means"]))  # such as an automatic learning rate
    return {"network": run.network.sizes, "seed": run.seed} | settings


def names_of(runs: Sequence[Project | PastRun], *, short: bool = False) -> list[str]:
    """A name for each run: its rules, and the settings that differ among runs of those rules."""
    titles = [_rules_of(run, short) for run in runs]
    all_settings = [settings_of(run) for run in runs]
    names = []
    for title, own in zip(titles, all_settings, strict=True):
        same_rules = [
            other for name, other in zip(titles, all_settings, strict=True) if name == title
        ]
        differing = [key for key in own if any(other.get(key) != own[key] for other in same_rules)]
        if len(differing) > 1 and "epochs" in differing:
            differing.remove("epochs")  # continuing a finished run raises this limit by itself
        names.append(joined([title, *(_setting(key, own[key]) for key in differing)], ", "))
    return names


def _rules_of(each: Project | PastRun, short: bool) -> str:
    """The rules of a run as text: any that were used earlier in it, then those of its recipe."""
    own = [stage.rule.name for stage in each.recipe]
    saved = each.run.checkpoints if each.run else ()
    used = dict.fromkeys(stage.rule.name for checkpoint in saved for stage in checkpoint.recipe)
    names = [name for name in used if name not in own] + own
    return joined((name if short else _(RULES[name].title) for name in names), " → ")


def _setting(name: str, value: Any) -> str:
    if name == "network":
        return str(value)
    if isinstance(value, str) and len(value) > LONGEST_VALUE:  # such as a painted cue
        value = value[:LONGEST_VALUE] + "…"
    if isinstance(value, str):
        return joined([name, value], " ")
    return f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
