"""A stage of training: a rule with its settings, and when to stop."""

from collections.abc import Mapping
from typing import Any, Self

from annsim.errors import InputError
from annsim.i18n import _
from annsim.rules.base import Stop
from annsim.rules.registry import AnyRule, rule_named
from annsim.value import Value


class Stage(Value):
    rule: AnyRule
    stop: Stop

    @classmethod
    def of(cls, rule_name: str, **settings: Any) -> Self:
        """A stage with the rule's own defaults, except for the given rule and stop settings."""
        rule = rule_named(rule_name)
        stage = cls(rule=rule.checked(), stop=Stop.checked(**rule.stop_defaults))
        return stage.with_settings(settings)

    def settings(self) -> dict[str, Any]:
        return {n: getattr(self.rule, n) for n in self.rule.setting_names()} | self.stop.fields()

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        known = self.settings()
        for name in settings:
            if name not in known:
                message = _("{rule} has no setting {name}; it has {names}.")
                raise InputError(
                    message.format(rule=self.rule.name, name=name, names=", ".join(known))
                )
        for_stop = {name: settings[name] for name in settings if name in Stop.model_fields}
        for_rule = {name: settings[name] for name in settings if name not in for_stop}
        return self.but(rule=self.rule.but(**for_rule), stop=self.stop.but(**for_stop))

    def with_rule(self, rule_name: str) -> Self:
        """Change the rule. What the user had moved off its default carries over, where it can."""
        defaults = self.of(self.rule.name).settings()
        stage = self.of(rule_name)
        for name, value in self.settings().items():
            if value != defaults[name]:
                try:
                    stage = stage.with_settings({name: value})
                except InputError:
                    continue  # the new rule has no such setting, or does not allow that value
        return stage
