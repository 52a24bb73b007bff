"""Dates and times as text: parsing them, and writing later ones in the same style."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from annsim.data.dates import PACKED_DATE

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
MONTHS = tuple(name[:3].lower() for name in MONTH_NAMES)
NUMERALS = "一二三四"  # of the quarters
# The orders of the year, quarter, month, ISO week and day in a date. A bare time has none of them.
ORDERS = ("ymd", "dmy", "mdy", "ym", "my", "yq", "qy", "yw", "")
TIME = re.compile(r"[ t]?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?", re.IGNORECASE)
_FIELD = re.compile(rf"\d+|[{NUMERALS}]|(?:{'|'.join(MONTHS)})[a-z]*", re.IGNORECASE)
_LONG_MONTH = re.compile("[a-z]{5}", re.IGNORECASE)
_MARKS = {"q": re.compile("[qQ季]"), "w": re.compile(r"[wW]\d|周$")}


def parsed_dates(texts: Sequence[str]) -> dict[str, list[datetime]]:
    """Parse the texts as times, in each order of year, month and day that fits them all."""
    times_by_order = {}
    for order in ORDERS:
        with suppress(ValueError, OverflowError):
            times_by_order[order] = [_time_of(text, order) for text in texts]
    return times_by_order


def times_of(texts: Sequence[str]) -> list[datetime] | None:
    """Parse the texts as times, in the likeliest order of fields that fits them all, if any."""
    return next(iter(parsed_dates(texts).values()), None)


def _day_part(text: str) -> str:
    """The text before the time of day."""
    return TIME.split(text, maxsplit=1)[0]


def month_number(text: str) -> int:
    """The number of a month that is written as 3, Mar, March or 3月. Raises a `ValueError`."""
    text = text.lower().removesuffix("份").removesuffix("月")
    return int(text) if text.isdecimal() else MONTHS.index(text[:3]) + 1


def quarter_number(text: str) -> int:
    """The number of a quarter that is written as 3, Q3 or 第三季度. Raises a `ValueError`."""
    (field,) = _FIELD.findall(text)
    return NUMERALS.index(field) + 1 if field in NUMERALS else int(field)


def _day_of(text: str, order: str) -> datetime:
    """The first day of the period that a date names, such as 2020Q2."""
    if len(order) == 2 and any((f in order) != bool(m.search(text)) for f, m in _MARKS.items()):
        raise ValueError("a quarter or a week must be marked as one")
    packed = PACKED_DATE.fullmatch(text)
    parts = filter(None, packed.groups()) if packed else _FIELD.findall(text)
    fields = {"y": "2000", "m": "1", "d": "1"} | dict(zip(order, parts, strict=True))
    if len(fields["y"]) not in (2, 4):
        raise ValueError("not a year")
    year = int(fields["y"])
    year += 0 if year > 99 else 1900 if year > 68 else 2000  # as POSIX reads two digits
    if "w" in fields:
        return datetime.fromisocalendar(year, int(fields["w"]), 1)
    month = 3 * quarter_number(fields["q"]) - 2 if "q" in fields else month_number(fields["m"])
    return datetime(year, month, int(fields["d"]))


def _time_of(text: str, order: str) -> datetime:
    """Parse a date and time whose fields are in the given `order`, such as "dmy"."""
    if (time := TIME.search(text)) is None:
        return _day_of(text, order)
    day = _day_of(text[: time.start()], order)
    hour = int(time[1]) % 12 + 12 * (time[4].lower() == "pm") if time[4] else int(time[1])
    if order and hour == 24:  # as meters write the end of a day
        day, hour = day + timedelta(days=1), 0
    return day.replace(hour=hour, minute=int(time[2])) + timedelta(seconds=float(time[3] or 0))


def written_like(examples: list[str], order: str, times: Iterable[datetime]) -> Iterator[str]:
    """Format times in the style of `examples`, but with a 24-hour clock."""
    pattern = _day_pattern(order, examples)
    if found := [time for time in map(TIME.search, examples) if time]:
        pattern += " {time.hour:02}:{time.minute:02}"
        if any(time[3] for time in found):
            pattern += ":{time.second:02}"
        if any("." in time[0] for time in found):
            pattern += ".{time.microsecond:06}"
    for time in times:
        year, quarter = (
            time.isocalendar().year if "w" in order else time.year,
            (time.month + 2) // 3,
        )
        yield pattern.format(
            time=time,
            y=year,
            short_year=year % 100,
            q=quarter,
            numeral=NUMERALS[quarter - 1],
            m=time.month,
            month_name=MONTH_NAMES[time.month - 1],
            w=time.isocalendar().week,
            d=time.day,
        ).strip()


def _day_pattern(order: str, examples: list[str]) -> str:
    """A template for `str.format` that writes dates like `examples`, such as {d:02}.{m:02}.{y}."""
    if PACKED_DATE.fullmatch(_day_part(examples[-1])):
        return "".join(f"{{{letter}:02}}" for letter in order)
    days = [_day_part(text).replace("{", "").replace("}", "") for text in examples]
    pattern, *separators = _FIELD.split(days[-1])
    is_padded = all(len(part) > 1 for day in days for part in _FIELD.findall(day))
    for letter, seen, separator in zip(order, _FIELD.findall(days[-1]), separators, strict=True):
        if letter == "q":
            field = "q" if seen.isdecimal() else "numeral"
        elif not seen.isdecimal():
            field = "month_name" if any(map(_LONG_MONTH.search, days)) else "month_name:.3"
        elif letter == "y":
            field = "y" if len(seen) == 4 else "short_year:02"
        else:
            field = f"{letter}:02" if is_padded else letter
        pattern += f"{{{field}}}{separator}"
    return pattern
