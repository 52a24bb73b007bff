"""The fields of a bench as the text that a user types, and back."""

import re
import unicodedata
from typing import Any

from annsim.bench.bench import Bench
from annsim.data.cells import typed_number
from annsim.data.column import number_text
from annsim.errors import InputError
from annsim.i18n import _

IN_SECONDS = ("dead_time", "sample_time")


def field_text(bench: Bench, name: str) -> str:
    value = getattr(bench, name)
    if isinstance(value, tuple):
        return ", ".join(map(number_text, value))
    if value is None or isinstance(value, str):
        return value or ""
    return number_text(value) + (" s" if name in IN_SECONDS else "")


def numbers_in(text: str) -> tuple[float, ...] | None:
    """The numbers of a list such as "40, 14, 1" or "[40 14 1]", or None if it has anything else.

    Between semicolons, a comma is a decimal mark.
    """
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").strip("[] ")
    parts = re.split(r"[;\s]+" if ";" in plain else r"[,、\s]+", plain)
    numbers = [typed_number(part) for part in parts if part]
    known = tuple(number for number in numbers if number is not None)
    return known if len(known) == len(numbers) else None


def field_value(name: str, text: str) -> Any:
    """What the text of a field stands for. Raises an `InputError` if it stands for nothing."""
    title = _(Bench.model_fields[name].title or name)
    if name == "equation":
        return text
    if name == "reference":
        return text if (levels := numbers_in(text)) is None else levels
    if name in ("numerator", "denominator"):
        if (coefficients := numbers_in(text)) is None:
            message = _("{name} takes numbers from the highest power of s down, such as 40, 14, 1.")
            raise InputError(message.format(name=title))
        return coefficients
    if name == "limits":
        limits = numbers_in(re.sub(r"to|~|～|到|至", " ", text))
        if limits is None or len(limits) != 2:
            raise InputError(_("The limits are two numbers, such as -5, 5."))
        return limits
    number = typed_number(text.removesuffix("s").strip() if name in IN_SECONDS else text)
    if number is None:
        raise InputError(_("{name} must be a number.").format(name=title))
    return int(number) if name == "steps" and number.is_integer() else number
