"""Finds every rule in this package, so that no list of them has to be kept by hand."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Union

from pydantic import Field

import annsim.rules
from annsim.errors import InputError
from annsim.i18n import _
from annsim.rules.base import Rule


def _descendants(parent: type[Rule]) -> Iterator[type[Rule]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)


def _discover() -> dict[str, type[Rule]]:
    for module in pkgutil.walk_packages(annsim.rules.__path__, "annsim.rules."):
        if module.name != __name__:
            importlib.import_module(module.name)
    named = [rule for rule in _descendants(Rule) if not rule.model_fields["name"].is_required()]
    named.sort(key=lambda rule: (rule.__module__.split(".")[2], rule.model_fields["name"].default))
    return {rule.model_fields["name"].default: rule for rule in named}


RULES = _discover()

if TYPE_CHECKING:
    AnyRule = Rule
else:
    AnyRule = Annotated[Union[*RULES.values()], Field(discriminator="name")]


def rule_named(name: str) -> type[Rule]:
    if name.lower() not in RULES:
        message = _("There is no rule {name}; choose from {names}.")
        raise InputError(message.format(name=name, names=", ".join(RULES)))
    return RULES[name.lower()]
