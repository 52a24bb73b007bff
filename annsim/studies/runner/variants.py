"""What a sweep can vary, and the set-up that each of its values stands for."""

import math
import re
import unicodedata
from typing import Any

from annsim.analysis.diagnosis.symptoms import hidden_layers
from annsim.data.column import number_text
from annsim.errors import InputError
from annsim.i18n import N_, _, listing
from annsim.network.model import Layer
from annsim.project.edits import setup, wiring
from annsim.project.faults import find_faults
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.recipe import Stage, find_setting, rule_names
from annsim.rules.building import chain, hidden_layer
from annsim.studies.race import listed, usual_rules
from annsim.studies.runner.rivals import is_automatic, penalised_bp, tunable, with_penalty
from annsim.studies.runner.study_run import Variant

MOST_VALUES = 200
MOST_LAYERS = 100
SET_UP_TITLES = {
    "hidden": N_("Hidden neurons"),
    "layers": N_("Hidden layers"),
    "activation": N_("Hidden activation"),
    "start": N_("Start weights"),
    "rule": N_("Learning rule"),
}
USUAL_SIZES = (1, 2, 3, 5, 8, 12, 20)
USUAL_VALUES = {
    "layers": "0, 1, 2",
    "activation": "tansig, logsig, poslin",
    "start": "small, rands, initnw",
}
_NUMBER = r"(\d*\.?\d+(?:e[-+]?\d+)?)"
_RANGE = re.compile(rf"{_NUMBER}(?:(?::{_NUMBER})?:|-|–|~){_NUMBER}")  # as 2:2:20, or 1-6


def settings_of(project: Project) -> dict[str, str]:
    """The title of everything that a sweep can vary in a project, by name."""
    project = tunable(project)
    titles = {name: _(title) for name, title in SET_UP_TITLES.items() if _can_vary(project, name)}
    for stage in reversed(project.recipe):
        prefix = "" if stage is project.recipe[-1] else f"{stage.rule.name}."
        fields = type(stage.rule).model_fields | type(stage.stop).model_fields
        fixed = {"perf", "pause_every", "goal_on"} | stage.rule.idle_settings(project.data)
        for name in stage.settings():
            if name not in fixed:
                titles[prefix + name] = _(fields[name].title or name)
    return titles


def _can_vary(project: Project, setting: str) -> bool:
    network = project.network
    if setting == "start":  # a design, such as newlind, ignores the start weights
        return bool(network.layers) and not project.recipe[0].rule.effect.replaces_weights
    if setting == "activation":
        return bool(network.inputs and hidden_layers(network))
    return setting == "rule" or bool(network.inputs and learned_targets(project))


def usual_values(project: Project, setting: str) -> str:
    """The values that a sweep tries by default, as text. Numbers lie around the present one."""
    project = tunable(project)
    if setting == "rule":
        return ", ".join(usual_rules(project))
    if setting == "hidden":
        return ", ".join(map(str, sorted({*USUAL_SIZES, *sizes_of(project)[:1]})))
    if setting in USUAL_VALUES:
        return USUAL_VALUES[setting]
    index, name = find_setting(project.recipe, setting)
    stage = project.recipe[index]
    now = stage.settings().get(name)
    stage.with_settings({name: now})  # refuses an unknown name, and lists the known ones
    if choices := stage.rule.choices_for(name):
        return ", ".join(map(str, choices))
    if not isinstance(now, int | float) or isinstance(now, bool):
        return "false, true" if isinstance(now, bool) else ""
    near = [now * factor for factor in (0.1, 0.3, 1, 3, 10)] if now else [0, 0.001, 0.01, 0.1, 1]
    texts = dict.fromkeys(number_text(float(f"{number:.3g}")) for number in near)
    return ", ".join(text for text in texts if _is_allowed(project, setting, text))


def _is_allowed(project: Project, setting: str, value: str) -> bool:
    try:
        setup.with_recipe_settings(project, {setting: value})
    except InputError:
        return False
    return True


def expanded(text: str) -> list[str]:
    """The values in a list, with each range spelt out."""
    text = re.sub(r"\s*([:*×~])\s*", r"\1", unicodedata.normalize("NFKC", text).lower())
    values: list[str] = []
    for part in listed(re.sub(r"[][]", " ", text)):
        if found := _RANGE.fullmatch(part):
            first, step, last = (float(number or 1) for number in found.groups())
            if not (step > 0 and first <= last < math.inf):
                message = _("{range} is an empty range; write one as first:step:last.")
                raise InputError(message.format(range=part))
            count = int(min((last - first) / step + 1e-9, MOST_VALUES)) + 1
            values += [number_text(float(f"{first + i * step:.12g}")) for i in range(count)]
        else:
            values.append(part)
        if len(values) > MOST_VALUES:
            raise InputError(_("A sweep takes at most {limit} values.").format(limit=MOST_VALUES))
    return list(dict.fromkeys(values))


def variant(project: Project, setting: str, value: str) -> Variant:
    """The set-up for one value of a sweep. `project` must be untrained.

    A start such as 20*rands means the weights of rands, twenty times as large.
    """
    if setting == "start" and (found := re.fullmatch(rf"{_NUMBER}[*×x](\w+)", value)):
        return Variant(value, with_value(project, setting, found[2]), start_scale=float(found[1]))
    return Variant(value, with_value(project, setting, value))


def with_value(project: Project, setting: str, value: str) -> Project:
    """The project, untrained, with one setting of a sweep changed to `value`."""
    project = setup.reset(project)
    if is_automatic(project) and project.data:
        plain = penalised_bp(project)
        if setting == "decay":  # trainbr finds its own, and so has no such setting
            plain = setup.with_rule(plain, "lbfgs")
        changed = with_value(plain, setting, value)
        return with_penalty(changed) if setting in ("hidden", "layers") else changed
    if setting == "rule" or setting not in SET_UP_TITLES:
        if setting == "rule":
            changed = setup.with_stages(project, rule_names(value))
        else:
            changed = setup.with_recipe_settings(project, {setting: value})
        is_same_size = sizes_of(changed) == sizes_of(project)  # a committee's members may differ
        return changed if is_same_size else _with_sizes(changed, sizes_of(project))
    if not _can_vary(project, setting):
        message = _("{name} cannot be varied here; choose from {names}.")
        raise InputError(message.format(name=setting, names=listing(settings_of(project))))
    project = project.but(start_weights=None)  # they were typed for another network
    hidden = hidden_layers(project.network)
    if setting == "start":
        drawn = [
            each for each in project.network.layers if not each.is_input and not each.is_distance
        ]
        return _with_each(project, drawn, start=value)
    if setting == "activation":
        return _with_each(project, list(hidden), activation=value)
    if setting == "layers":
        (count,) = _whole_numbers(value, most=1)
        own = sizes_of(project) or [10]
        return _with_sizes(project, (own + own[-1:] * MOST_LAYERS)[: min(count, MOST_LAYERS + 1)])
    sizes = _whole_numbers(value, most=MOST_LAYERS)
    sizes = sizes * max(len(hidden), 1) if len(sizes) == 1 else sizes
    return _with_sizes(project, [size for size in sizes if size])


def _whole_numbers(value: str, most: int) -> list[int]:
    """The numbers in a text such as 10, or 10x5 for the sizes of several layers."""
    parts = re.split(r"[x×*]", value)
    if len(parts) > most or not all(part.isdecimal() and len(part) < 100 for part in parts):
        raise InputError(_("{value} is not a whole number of 0 or more.").format(value=value))
    return [int(part) for part in parts]


def _with_each(project: Project, layers: list[Layer], **changes: Any) -> Project:
    for layer in layers:
        project = wiring.change_layer(project, layer.name, **changes)
    return setup.reset(project)


def sizes_of(project: Project) -> list[int]:
    """The hidden layers' sizes. In a committee, they are those of one member."""
    members = project.recipe[-1].rule.n_members
    return [max(layer.size // members, 1) for layer in hidden_layers(project.network)]


def _with_sizes(project: Project, sizes: list[int]) -> Project:
    """The project with these hidden sizes, and a rule that can train them.

    If the project's rule cannot train so many layers, the nearest rule that can replaces it.
    """
    resized = _resized(project, sizes)
    if len(sizes) == len(hidden_layers(project.network)) or not find_faults(resized):
        return resized
    # A linear design is replaced by a committee, which needs no validation rows.
    (committee,) = TEMPLATES["committee"].recipe(resized.network, project.dataset, None)
    for stage in (_of_one_member(project.recipe[-1]), committee, _of_one_member(committee)):
        other = _resized(project.but(recipe=(stage,)), sizes)
        if not find_faults(other):
            return other
    return resized


def _of_one_member(stage: Stage) -> Stage:
    return stage.but(rule=stage.rule.member_rule)


def _resized(project: Project, sizes: list[int]) -> Project:
    """The project with these hidden sizes and its own rule. Layers are added or dropped to suit."""
    sizes = [size * project.recipe[-1].rule.n_members for size in sizes]
    network, hidden = project.network, hidden_layers(project.network)
    if len(sizes) == len(hidden):
        for layer, size in zip(hidden, sizes, strict=True):
            project = wiring.change_layer(project, layer.name, size=size)
        return setup.reset(project)
    if len(sizes) > MOST_LAYERS:
        raise InputError(_("A sweep takes at most {limit} layers.").format(limit=MOST_LAYERS))
    first, *_between, last = network.order
    plain = {link.ends for link in chain(network.order).links}
    extra = [link for link in network.links if link.ends not in plain]
    is_chain = len(network.links) - len(extra) == len(plain)
    has_other_links = any(link.ends != (first.name, last.name) for link in extra)
    if not is_chain or has_other_links or any(layer.is_distance for layer in hidden):
        raise InputError(_("Layers can be added or dropped only in a plain chain of sum layers."))
    like = {key: getattr(hidden[0], key) for key in ("activation", "parameters", "start") if hidden}
    between = [hidden_layer(number, size).but(**like) for number, size in enumerate(sizes, 1)]
    rebuilt = chain([first, *between, last])
    direct = extra if between else []  # from the inputs to the outputs, beside the hidden layers
    return wiring.with_network(project, rebuilt.but(links=(*rebuilt.links, *direct)))
