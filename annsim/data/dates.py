"""Tells dates and times of day from other cells, also where they are written as numbers."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from annsim.data.cells import cell_text, evenly_spaced
from annsim.data.column import Column, plain

DATE_NAME = re.compile(r"(.*[ _])?date|timestamp|.*日期")
TIME_NAME = re.compile(r"(.*[ _])?time|.*时间|.*时刻")
MONTH_NAME = re.compile(r"(year[ _]?)?month|yyyymm|period|年月|月份?|时间")
PACKED_DATE = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?")  # 20260131
EXCEL_DAY_0, SECONDS_IN_A_DAY = datetime(1899, 12, 30), 24 * 60 * 60
EXCEL_1970, EXCEL_2050 = 25_569, 54_789
_DATE = re.compile(
    r"(\d{4}[-/.年]\d{1,2}([-/.月]\d{1,2}日?|月)|\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d\d)"
    r"|\d{1,2}[- ][a-z]{3,9}\.?[- ]\d{2,4}|[a-z]{3,9}\.? \d{1,2},? \d{4})([ t]\d{1,2}:\d\d.*)?"
    r"|(1[6-9]|20)\d\d([-/m](0?[1-9]|1[0-2])|[-/ ]?q[1-4]|-?w\d\d|年第?[1-4一二三四]季度?)"
    r"|(q[1-4][-/ ]|(0?[1-9]|1[0-2])/)(19|20)\d\d"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[- ](\d{4}|\d\d)"
    r"|\d{1,2}:\d\d(:\d\d(\.\d+)?)?( [ap]m)?"
    r"|\d+:\d\d:\d\d|pt\d+h\d+m[\d.]+s"  # durations; the second is from ODS
)
_RATIO = re.compile(r"[1-9]\d*:[1-9]\d*")


def are_dates(name: str, labels: Sequence[str]) -> bool:
    """Whether most of a column's labels are dates or times.

    1:10 and 1:20 are ratios, unless a label such as 9:05 or the column's name says otherwise.
    """
    texts = [plain(cell_text(label)) for label in evenly_spaced(labels)]
    if sum(bool(_DATE.fullmatch(text)) for text in texts) <= len(texts) / 2:
        return False
    return bool(TIME_NAME.fullmatch(plain(name))) or not all(map(_RATIO.fullmatch, labels))


def is_date(text: str) -> bool:
    """Whether a text has the form of a date or a time."""
    return bool(_DATE.fullmatch(plain(text)) or PACKED_DATE.fullmatch(_undotted(text)))


def _undotted(text: str) -> str:
    """A date without its time of day, and a month such as 2026.01 without its point."""
    return text.partition(" ")[0].replace(".", "", 1)


def holds_packed_dates(column: Column) -> bool:
    """Whether a column's numbers are dates such as 20260131, or months such as 202601."""
    if column.is_text or not column.values.size or not PACKED_DATE.fullmatch(column.text_at(0)):
        return False
    is_named = any(names.fullmatch(plain(column.name)) for names in (DATE_NAME, MONTH_NAME))
    labels = column.as_category().labels
    is_evident = is_named or (len(labels) > 2 and len(labels[0]) == len("20260131"))
    return bool(is_evident) and all(map(PACKED_DATE.fullmatch, labels))


def holds_day_numbers(column: Column) -> bool:
    """Whether a column is named as dates, and counts days as Excel does or seconds as Unix does."""
    if column.is_text or not (days := column.values[~column.missing]).size:
        return False
    if DATE_NAME.fullmatch(plain(column.name)):
        return bool(days.min() > 10_000)
    # A time or a month may be measured too, so it must be a recent date and go one way.
    if not (_is_named_as_time(column) and days.min() >= EXCEL_1970 and days.max() <= EXCEL_2050):
        return False
    steps = np.diff(days)
    return steps.size > 2 and not column.unit and bool((steps > 0).all() or (steps < 0).all())


def _is_named_as_time(column: Column) -> bool:
    return any(names.fullmatch(plain(column.name)) for names in (DATE_NAME, TIME_NAME, MONTH_NAME))


def dotted_months(column: Column) -> Column | None:
    """A column of months that were typed as 2026.01 or 2026.1 as dates, or None for any other.

    As numbers, 2026.1 and 2026.10 are the same, so October is told by the months next to it.
    """
    if column.is_text or not _is_named_as_time(column):
        return None
    years, hundredths = np.divmod((column.values * 100).round(6), 100)
    seen = set(np.unique(hundredths[~column.missing]).tolist())
    if seen.isdisjoint({11, 12}) or (years < 1900).any() or (years > 2100).any():
        return None
    months = hundredths
    if not seen <= set(range(1, 13)):
        if not seen <= {11, 12, *range(10, 100, 10)}:
            return None
        months = np.where(hundredths % 10, hundredths, hundredths / 10)
        beside = np.isin(months, (9, 11))
        months[(months == 1) & np.convolve(beside, [1, 0, 1], "same").astype(bool)] = 10
    packed = column.but(values=100 * years + months).as_category()
    return packed.but(kind="date", labels=tuple(f"{t[:4]}.{t[4:]}" for t in packed.labels))


def as_dates(column: Column) -> Column:
    """A column of dates that are written as numbers, as dates. Any other is left alone.

    As numbers, 20260131 would be continued with 20260132.
    """
    if holds_packed_dates(column.but(name="date") if column.role == "ignored" else column):
        return column.as_category().but(kind="date")
    if months := dotted_months(column):
        return months
    if not holds_day_numbers(column) or np.nanmax(column.values) > 100_000:
        return column
    days = column.as_category()
    seconds = (round(float(day) * SECONDS_IN_A_DAY) for day in days.labels)
    labels = [str(EXCEL_DAY_0 + timedelta(seconds=each)) for each in seconds]
    if not (np.nan_to_num(column.values) % 1).any():
        labels = [label.split()[0] for label in labels]
    return days.but(kind="date", labels=tuple(labels))


def as_times_of_day(column: Column) -> Column:
    """A column that is named as times and holds 143000, 1430 or Excel's 0.604, as times of day.

    Any other column is left alone.
    """
    if column.is_text or not TIME_NAME.fullmatch(plain(column.name)) or column.missing.all():
        return column
    numbers = np.unique(column.values[~column.missing])
    if numbers[0] < 0:
        return column
    if numbers[-1] < 1:
        minutes, seconds = np.divmod(np.round(numbers * SECONDS_IN_A_DAY), 60)
        hours, minutes = np.divmod(minutes, 60)
    else:
        minutes, seconds = np.divmod(numbers * (100 if numbers[-1] <= 2400 else 1), 100)
        hours, minutes = np.divmod(minutes, 100)
        if (numbers % 1).any() or not 1 <= hours[-1] <= 24 or max(*minutes, *seconds) >= 60:
            return column
    parts = np.column_stack([hours, minutes, seconds]).astype(int).tolist()
    labels = tuple("{:02}:{:02}:{:02}".format(*each) for each in parts)
    return column.as_category().but(kind="date", labels=labels)
