"""Finds every rule in this package, so that no list of them has to be kept by hand."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Union

from pydantic import Field

from annsim.discovery import modules_of
from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.rules.base import Rule


def _descendants(parent: type[Rule]) -> Iterator[type[Rule]]:
    for child in parent.__subclasses__():
        yield child
        yield from _descendants(child)


def _discover() -> dict[str, type[Rule]]:
    modules_of("annsim.rules")
    named = [rule for rule in _descendants(Rule) if not rule.model_fields["name"].is_required()]
    named.sort(key=lambda rule: rule.order_in_list)
    families = [rule.family for rule in named]
    named.sort(key=lambda rule: families.index(rule.family))
    return {rule.model_fields["name"].default: rule for rule in named}


RULES = _discover()

if TYPE_CHECKING:
    AnyRule = Rule
else:
    AnyRule = Annotated[Union[*RULES.values()], Field(discriminator="name")]


def rule_named(name: str) -> type[Rule]:
    """The rule class with this name, ignoring case. An unknown name is an InputError."""
    if name.lower() not in RULES:
        message = _("There is no rule {name}; choose from {names}.")
        raise InputError(message.format(name=name, names=listing(RULES)))
    return RULES[name.lower()]
