"""Recipes. A recipe is a list of stages, each a rule with its settings and its stop rules."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.rules.registry import AnyRule, rule_named
from annsim.rules.stop import Stop
from annsim.value import Value

# Levenberg–Marquardt's initial mu. With the MATLAB toolbox's 0.001, the first steps are nearly
# Gauss–Newton steps. They can move a neuron far from every training row, and the validation stop
# then comes before it has moved back.
INITIAL_MU = 1.0
# On a winding boundary, the validation error often stalls for longer than the toolbox's 6 epochs.
DEFAULT_MAX_FAIL = 20
SEARCH_BOUND = 1.0  # on the start weights; larger ones saturate the neurons before training begins


class Stage(Value):
    """One stage of training: a rule with its settings, and when to stop."""

    rule: AnyRule
    stop: Stop

    @classmethod
    def of(cls, rule_name: str, **settings: Any) -> Self:
        """A stage with the rule's own defaults, except for the given rule and stop settings."""
        rule = rule_named(rule_name)
        stage = cls(rule=rule.checked(), stop=Stop.checked(**rule.stop_defaults))
        return stage.with_settings(settings)

    @classmethod
    def default(cls) -> Self:
        """The default stage, for a network and data of which nothing is known yet."""
        return cls.of("trainlm", mu=INITIAL_MU, max_fail=DEFAULT_MAX_FAIL)

    @property
    def goal_series(self) -> str:
        """The name of the curve that the goal is compared with.

        Without targets, this is always the rule's own training curve.
        """
        is_own = self.stop.goal_on in ("perf", "matlab") or not self.rule.problem.is_supervised
        return "training" if is_own else self.stop.goal_on

    def settings(self) -> dict[str, Any]:
        """The rule's settings and the stop settings, by name."""
        return {n: getattr(self.rule, n) for n in self.rule.setting_names()} | self.stop.fields()

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """A copy with some rule or stop settings changed. An unknown name is an `InputError`."""
        known = self.settings()
        for name in settings:
            if name not in known:
                message = _("{rule} has no setting {name}; it has {names}.")
                raise InputError(
                    message.format(rule=self.rule.name, name=name, names=listing(known))
                )
        for_stop = {name: settings[name] for name in settings if name in Stop.model_fields}
        for_rule = {name: settings[name] for name in settings if name not in for_stop}
        return self.but(rule=self.rule.but(**for_rule), stop=self.stop.but(**for_stop))

    def with_rule(self, rule_name: str) -> Self:
        """A stage with another rule, keeping the user's changed settings where the rule allows."""
        given = [self.of(self.rule.name), self.default()]
        defaults = [each.settings() for each in given if each.rule.name == self.rule.name]
        stage = self.of(rule_name)
        for name, value in self.settings().items():
            if all(value != default[name] for default in defaults):
                try:
                    stage = stage.with_settings({name: value})
                except InputError:
                    continue  # the new rule has no such setting, or does not allow that value
        return stage


def leading_stage(rule_name: str) -> Stage:
    """A new stage that another follows. A global search then only looks for start weights."""
    stage = Stage.of(rule_name)
    return stage.with_settings({"bound": SEARCH_BOUND}) if "bound" in stage.settings() else stage


def rule_names(text: str) -> list[str]:
    """The rule names in a recipe that is written like "ga+trainlm"."""
    names = [name.strip().lower() for name in text.split("+")]
    if not all(names):
        raise InputError(_("Name a rule, or several joined by +, such as ga+trainlm."))
    return names


def recipe_name(recipe: Sequence[Stage]) -> str:
    """A recipe written like "ga+trainlm"."""
    return "+".join(stage.rule.name for stage in recipe)


def in_one_measure(recipe: Sequence[Stage], preferred: str) -> tuple[Stage, ...]:
    """The recipe with the same error measure in every stage that has a choice of measure.

    The stages share one error curve. The measure is `preferred` if they all offer it, or else the
    latest stage's measure that they all offer. If there is none, nothing changes.
    """
    offers = [stage.rule.choices_for("perf") for stage in recipe]
    for measure in (preferred, *(stage.rule.measure.name for stage in reversed(recipe))):
        if all(measure in offer for offer in offers if offer):
            return tuple(
                stage.with_settings({"perf": measure})
                if offer and stage.rule.measure.name != measure
                else stage
                for stage, offer in zip(recipe, offers, strict=True)
            )
    return tuple(recipe)


def find_setting(recipe: Sequence[Stage], address: str) -> tuple[int, str]:
    """The stage index and setting name that an address such as `epochs` or `ga.epochs` means.

    If several stages have the setting, the last is chosen.
    """
    rule, _dot, name = address.rpartition(".")
    named = [i for i, stage in enumerate(recipe) if rule.lower() in ("", stage.rule.name)]
    if not named:
        message = _("No stage uses {rule}; the recipe is {recipe}.")
        raise InputError(message.format(rule=rule, recipe=recipe_name(recipe)))
    # If no stage has the setting, the last is returned, whose error then lists its settings.
    return max(named, key=lambda i: (name in recipe[i].settings(), i)), name
