"""The part of a value that goes into a fingerprint, which later releases cannot disturb.

A fingerprint is a hash that a file stores, to tell later whether a result still belongs to the
project. If it covered every field, then adding a setting to a rule would change it, and every saved
study would turn stale. So it covers the fields that format version 1 had, and a later field only
while that is off its default.
"""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from annsim.value import Value, are_same

# The fields that say which class a value is of. They count even in a class that is new.
IDENTIFYING = ["name", "kind"]
# The fields of a network that have no part in what it computes.
NAMES_AND_POSITIONS = {
    "layers": {"__all__": {"position", "name"}},
    "links": {"__all__": {"source", "target"}},
}


@cache
def version_1_fields() -> dict[str, list[str]]:
    """The fields that each fingerprinted class had in version 1, by the class's present name."""
    return json.loads((files("annsim.resources") / "version_1_fields.json").read_bytes())


def fingerprinted(value: Value, **selection: Any) -> dict[str, Any]:
    """A value as plain data, ready to be hashed. `selection` is `include` or `exclude`."""
    return _without_later_defaults(value, value.model_dump(**selection))


def _without_later_defaults(value: Any, dumped: Any) -> Any:
    if isinstance(value, tuple) and value and isinstance(value[0], Value):
        return [_without_later_defaults(*pair) for pair in zip(value, dumped, strict=True)]
    if not isinstance(value, Value):
        return dumped
    first = version_1_fields().get(type(value).__name__, IDENTIFYING)
    later = sorted(name for name in dumped if name not in first and not _is_default(value, name))
    names = [name for name in (*first, *later) if name in dumped]
    return {name: _without_later_defaults(getattr(value, name), dumped[name]) for name in names}


def _is_default(value: Value, name: str) -> bool:
    default = type(value).model_fields[name].get_default(call_default_factory=True)
    return are_same(getattr(value, name), default)
