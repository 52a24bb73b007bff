"""Finds the lines of totals, means and remarks below a table's data.

A line of totals is known by its numbers, in any language, or else by a label such as Total.
"""

from decimal import Decimal
from functools import cache

import numpy as np

from annsim.data.cells import Cell, cell_text, evident_mark, is_blank, parse_number
from annsim.data.column import number_text, plain
from annsim.data.readers.header import filled_count, is_remark, numeric_columns, usual_filled_count
from annsim.data.readers.sheet import SAMPLE_COLUMNS, SAMPLE_LINES, Sheet, SheetColumn

SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average", "合计", "总计", "平均"}
SUMMARY_WORDS |= {"平均值", "均值"}
# These mark a summary only beside one of SUMMARY_WORDS, since Max can be a name, and SD a state.
SPREAD_WORDS = {"sd", "std", "stdev", "standard deviation", "variance", "median", "min", "max"}
SPREAD_WORDS |= {"minimum", "maximum", "标准差", "方差", "中位数", "最小值", "最大值"}
MOST_SUMMARY_LINES = 9
FEWEST_SUMMED = 5  # among fewer numbers, one is too often the sum of the others
LONG_TABLE = 1000  # from here on, only a line that stands out is worth parsing the columns for
# How unlikely it must be that a sample agrees so well with the sums or means, by mere chance.
CHANCE_OF_A_FULL_LINE, CHANCE_OF_A_LINE_WITH_GAPS = 1e-4, 0.02


def count_remarks(sheet: Sheet, lines: np.ndarray, columns: range) -> int:
    """How many of the last `lines` are remarks."""
    sample = sheet.sample(lines[-SAMPLE_LINES:], columns)
    width = max(usual_filled_count(sample), usual_filled_count(sheet.sample(lines, columns)))
    # A word that also starts a fuller line is a class, and not a remark.
    classes = {row[0] for _n, row in sample if filled_count(row) > 1 and not is_remark(row, width)}
    are_data = [not is_remark(row, width) or row[0] in classes for _n, row in reversed(sample)]
    return are_data.index(True) if any(are_data) else 0


def count_summaries(sheet: Sheet, lines: np.ndarray, columns: range) -> int:
    """How many of the last `lines` are totals, means or other statistics of those above them."""
    columns = columns[:SAMPLE_COLUMNS]
    rows = [row for _number, row in sheet.sample(lines[-SAMPLE_LINES:], columns)]
    labels = [_label(row) for row in rows]
    numeric = numeric_columns(sheet.sample(lines[:-1], columns))
    mark = evident_mark(cell for row in rows for cell in row[:20]) or "."

    def numbers_in(cells: SheetColumn | list[Cell]) -> np.ndarray:
        return np.array([parse_number(cell, mark) for cell in cells], float)

    @cache
    def column_of(place: int) -> np.ndarray:
        return numbers_in(SheetColumn(sheet, columns[place], lines))

    last_rows = rows[-3 * MOST_SUMMARY_LINES :]
    last = np.array([numbers_in([row[place] for place in numeric]) for row in last_rows])
    is_present = ~np.isnan(last)

    def is_labelled(at: int, n_summaries: int) -> bool:
        return (
            labels[at] in SUMMARY_WORDS | SPREAD_WORDS and labels[at] not in labels[:-n_summaries]
        )

    def surprise(at: int, n_summaries: int) -> float:
        """0 if a line is not statistics of the data; over 1 if it can hardly be a sample."""
        has_gaps = (is_present[:-n_summaries].all(axis=0) & ~is_present[at]).any()
        largest = np.nan_to_num(abs(last[:-n_summaries])).max(axis=0)
        is_sparse = has_gaps and (not is_present[at, 0] or is_present[at].mean() <= 0.5)
        stands_out = is_sparse or (abs(last[at]) / 10 > largest).any()
        is_testable = lines.size - n_summaries >= FEWEST_SUMMED and is_present[at].any()
        if not is_testable or (lines.size > LONG_TABLE and not stands_out):
            return 0.0
        chance, may_differ = 1.0, is_present[at].sum() > 2
        for place in np.flatnonzero(is_present[at]).tolist():
            found = _chance(last[at, place], column_of(numeric[place])[:-n_summaries])
            if np.isinf(found):
                # A design's centre run has the mean of each input, and only its result differs.
                has_sums = np.delete(abs(last[at]) > largest, place).any()
                if not (may_differ and (place == 0 or has_gaps or has_sums)):
                    return 0.0
                found, may_differ = 1000, False  # such as the line's number, or a ratio of sums
            chance *= found
        if chance > 1:
            return 0.0
        bound = CHANCE_OF_A_LINE_WITH_GAPS if has_gaps else CHANCE_OF_A_FULL_LINE
        return bound / max(chance, 1e-100)

    for count in range(min(MOST_SUMMARY_LINES, lines.size - 2), 0, -1):
        tail, surprises = range(-count, 0), []
        if all(is_labelled(at, count) for at in tail) and SUMMARY_WORDS & set(labels[-count:]):
            return count
        for at in tail:
            surprises.append(surprise(at, count))
            if not (surprises[-1] or is_labelled(at, count)):
                break
        else:
            # Above a line that is labelled, a sample may agree with the means by mere chance.
            is_first_sure = surprises[0] > 1 or is_labelled(-count, count)
            has_label = any(is_labelled(at, count) for at in tail)
            if max(surprises) > 1 and (is_first_sure or not has_label):
                return count
    return 0


def _label(row: list[Cell]) -> str:
    """The first filled cell of a row, as plain text."""
    return plain(cell_text(next((cell for cell in row if not is_blank(cell)), ""))).rstrip(":")


def is_sum_or_mean(value: float, column: np.ndarray) -> bool:
    """Whether a value is the sum or the mean of some numbers, to its last digit."""
    with np.errstate(all="ignore"):
        statistics = np.array([np.nansum(column), np.nanmean(column)])
        return bool((abs(statistics - value) <= _rounding(value)).any())


def _rounding(value: float) -> float:
    """How far a number may have been moved by rounding it to its last digit."""
    last_digit = 10.0 ** min(int(Decimal(number_text(value)).as_tuple().exponent), 0)
    return last_digit / 2 + 1e-9 * abs(value)


def _chance(value: float, column: np.ndarray) -> float:
    """Roughly, the chance that a sample would be as near to a column's sum or mean as `value` is.

    It is 1 if the value is another statistic of the column, and infinite if it is none.
    """
    numbers = column[~np.isnan(column)]
    if numbers.size < 2:
        return np.inf
    rounding = _rounding(value)
    with np.errstate(all="ignore"):
        low, high, spread = numbers.min(), numbers.max(), numbers.std()
        is_sum, is_mean = abs(np.array([numbers.sum(), numbers.mean()]) - value) <= rounding
        # A saved sum may be that of the cells before they were rounded.
        is_near_sum = abs(numbers.sum() - value) <= rounding * (1 + 2 * np.sqrt(numbers.size))
        is_far = is_near_sum and abs(value) > 2 * max(abs(low), abs(high))
        if (is_sum or is_mean or is_far) and spread and value not in numbers:
            return 1e-5 if is_far else max(min(2 * rounding / spread, 1.0), 1e-10)
        deviations = np.array([spread, numbers.std(ddof=1)])
        others = [low, high, np.median(numbers), numbers.size, *deviations, *deviations**2]
        is_other = (abs(np.array(others) - value) <= rounding).any()
    return 1.0 if is_sum or is_mean or is_other else np.inf
