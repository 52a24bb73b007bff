"""Text that annsim wrote, as a project file stores it: a message's key and values, not its words.

The key is the English message. So a study that was made in Chinese opens in English, and the other
way round. Text that the user typed is stored as it is.

    {"message": "Training {measure}", "values": {"measure": "MSE"}}
"""

import math
import re
from collections import Counter
from numbers import Integral, Real
from string import Formatter
from typing import Annotated, Any, TypeVar, cast

from pydantic import SerializationInfo, WithJsonSchema, WrapSerializer, WrapValidator

from annsim.i18n import Message, _, joined, ngettext
from annsim.value import ArrayStore, Value

AnyValue = TypeVar("AnyValue", bound=Value)

# These limits keep a damaged or hostile file from expanding into a huge text.
DEEPEST_NESTING, MOST_USES_OF_A_VALUE, LONGEST_SEPARATOR = 6, 2, 10
_NUMBER_FORMAT = re.compile(r",?(\.\d\d?)?[defg%]?")


def stored(text: Any) -> Any:
    """What a file holds for a message, or for one of the values that were filled into it."""
    if isinstance(text, Exception) and text.args:
        return stored(text.args[0])
    if isinstance(text, Integral):
        return int(text)
    if isinstance(text, Real) and math.isfinite(text):
        return float(text)
    if not isinstance(text, Message):
        return str(text)
    source = dict(text.source)
    if "parts" in source:
        source["parts"] = [stored(part) for part in source["parts"]]
    if "values" in source:
        wordings = source["message"], source.get("plural", "")
        used = {name for wording in wordings for name, _format in _fields(wording)}
        source["values"] = {n: stored(v) for n, v in source["values"].items() if n in used}
    return source


def restored(source: Any, depth: int = 0) -> Any:
    """The message that `stored` describes, in the present language."""
    if isinstance(source, str | int | float):
        return source
    if depth > DEEPEST_NESTING:
        raise ValueError("the message is nested too deeply")
    try:
        if "parts" in source:
            if len(source["separator"]) > LONGEST_SEPARATOR:
                raise ValueError("the separator is too long")
            parts = [restored(part, depth + 1) for part in source["parts"]]
            return joined(parts, source["separator"])
        return _filled_in(source, depth)
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError("not a message") from error


def _filled_in(source: dict[str, Any], depth: int) -> str:
    if not (isinstance(source["message"], str) and isinstance(source.get("plural", ""), str)):
        raise ValueError("the message is not text")
    if "plural" in source:
        text = ngettext(source["message"], source["plural"], source["count"])
    else:
        text = _(source["message"])
    if "values" not in source:
        return text
    fields = _fields(text)
    is_plain = all(name.isidentifier() and _NUMBER_FORMAT.fullmatch(form) for name, form in fields)
    uses = Counter(name for name, _format in fields)
    if not is_plain or max(uses.values(), default=0) > MOST_USES_OF_A_VALUE:
        raise ValueError("the message has a field that annsim does not write")
    values = {name: restored(value, depth + 1) for name, value in source["values"].items()}
    return text.format(**values)


def _fields(wording: str) -> list[tuple[str, str]]:
    """The name and format of each {field} in a message."""
    parsed = Formatter().parse(wording)
    return [(name, form or "") for _text, name, form, _conversion in parsed if name is not None]


def reworded(text: str) -> str:
    """A message in the present language. Any other text stays as it is."""
    try:
        return cast(str, restored(stored(text)))
    except ValueError:  # as for a number that is not finite
        return text


def retranslated(value: AnyValue) -> AnyValue:
    """A value with all its stored messages in the present language."""
    store = ArrayStore(takes_all=True)  # so that no array is written out or copied
    return value.model_validate(value.model_dump(context=store), context=store)


def _validate(given: Any, validate_plain: Any) -> Any:
    if isinstance(given, Message):
        return given
    return restored(given) if isinstance(given, dict) else validate_plain(given)


def _serialise(text: Any, serialise_plain: Any, info: SerializationInfo) -> Any:
    if not isinstance(text, Message):
        return serialise_plain(text)
    if isinstance(info.context, ArrayStore):  # a file is being written
        try:
            restored(source := stored(text))
        except ValueError:  # as for a number that is not finite, which JSON cannot hold
            return str(text)
        return source
    return str(text)


def _schema(*plain_types: str) -> WithJsonSchema:
    description = "An object is a message, which is translated as the file is opened."
    return WithJsonSchema({"type": [*plain_types, "object"], "description": description})


_KEEP, _WRITE = WrapValidator(_validate), WrapSerializer(_serialise)
StoredText = Annotated[str, _KEEP, _WRITE, _schema("string")]
StoredEntry = Annotated[
    str | int | float | None, _KEEP, _WRITE, _schema("string", "number", "null")
]
