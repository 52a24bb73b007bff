"""Finds the header and the data in a grid of cells, and skips titles, units and totals."""

from collections.abc import Iterable
from itertools import islice, pairwise, takewhile, zip_longest

from annsim.data.cells import (
    AmbiguousTableError,
    Cell,
    cell_text,
    is_blank,
    is_missing,
    looks_like_number,
    parse_number,
)
from annsim.data.column import plain
from annsim.data.readers.cell_columns import ColumnCollector, NumberedRow, UnparsedTable
from annsim.data.readers.column_names import NO_UNIT, names_and_units
from annsim.errors import InputError
from annsim.i18n import _
from annsim.limits import MAX_CELLS

SAMPLE_ROWS, SAMPLE_COLUMNS = 60, 200
ROWS_AT_ONCE = 500
SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average", "合计", "总计", "平均"}
SUMMARY_WORDS |= {"平均值", "均值"}
# These mark a summary only below one of SUMMARY_WORDS, since Max can be a name, and SD a state.
SPREAD_WORDS = {"sd", "std", "stdev", "standard deviation", "variance", "median", "min", "max"}
SPREAD_WORDS |= {"minimum", "maximum", "标准差", "方差", "中位数", "最小值", "最大值"}


def _filled(row: list[Cell]) -> int:
    """The number of cells in a row that are not blank."""
    return sum(not is_blank(cell) for cell in row[:SAMPLE_COLUMNS])


def find_body(
    rows: Iterable[list[Cell]],
    header: int | None = None,
    first_row: int | None = None,
    last_row: int | None = None,
) -> tuple[UnparsedTable, int]:
    """Find the table in rows of cells. Return its columns and the number of its header row.

    Row numbers count from 1, and a `header` of 0 means that there is none. An argument that is None
    is guessed. Only a few hundred rows are held unpacked at any time.
    """
    numbered = (
        enumerate(rows, 1) if last_row is None else zip(range(1, last_row + 1), rows, strict=False)
    )
    unread = (line for line in numbered if not all(map(is_blank, line[1])))
    n_passed = min(max(header or 0, first_row or 0, 0), MAX_CELLS)
    lines = list(islice(unread, n_passed + ROWS_AT_ONCE))
    header = _header_among(lines, header, first_row)
    notes = []
    if lines[0][0] < header:
        notes.append(_("The names are in row {row}; what is above is skipped.").format(row=header))

    by_number = dict(lines)
    names, above = by_number.get(header, []), by_number.get(header - 1, [])
    body = [line for line in lines if line[0] > header and line[0] >= (first_row or 0)]
    numeric, width = _numeric_columns(body), _usual_filled_count([(header, names), *body])
    after = [line for line in lines if 0 < header < line[0] and line[1] != names][:3]
    below = list(takewhile(lambda line: _is_units(line[1], numeric), after))
    below = [line for line in below if first_row is None or line[0] < first_row]
    headings = [row for _number, row in below]
    collector = ColumnCollector(
        *names_and_units(above if _filled(above) > 1 else [], names, headings)
    )
    if _numbers_and_words(names, numeric)[1]:
        headings.append(names)
    body = [line for line in body if line[1] not in headings]  # printouts repeat the headings
    if first_row is None:
        note = _("Row {row} holds units or more names, and is not data.")
        notes += [note.format(row=number) for number, _row in below]
        titles = [] if header else list(takewhile(lambda line: _is_remark(line[1], width), body))
        notes += _skipped(_("A title or remark is skipped: row {rows}."), titles)
        del body[: len(titles)]

    while more := list(islice(unread, ROWS_AT_ONCE)):
        n_sure = max(len(body) - SAMPLE_ROWS, 0)  # the latest lines may turn out to be totals
        if last_row is None:
            _refuse_second_table(body[: n_sure + 2], numeric)
        collector.add(body[:n_sure])
        body[:n_sure] = []
        body += [line for line in more if line[1] not in headings]
    if last_row is None:
        end = _end_of_data(body, width)
        notes += _skipped(_("A total or remark is skipped: row {rows}."), body[end:])
        del body[end:]
        _refuse_second_table(body, numeric)
    collector.add(body)
    if not collector.row_numbers:
        raise AmbiguousTableError(_("There are names but no rows of data below them."))
    if not header:
        notes.append(_("There is no header, so the columns are named x1, x2 and so on."))
    return collector.body(notes), header


def _header_among(lines: list[NumberedRow], given: int | None, first_row: int | None) -> int:
    """The number of the header row, or 0: the `given` number once checked, or else a guess."""
    if not lines:
        raise AmbiguousTableError(
            _("There are no rows; choose a file or sheet that holds a table.")
        )
    if given is None:
        found = _find_header(lines, _numeric_columns(lines))
        return 0 if first_row is not None and first_row <= found else found
    if not 0 <= given <= lines[-1][0]:
        raise InputError(_("There is no row {row} to take the names from.").format(row=given))
    return given


def _end_of_data(body: list[NumberedRow], width: int) -> int:
    """How many of the lines come before the totals and remarks."""

    def is_remark(row: list[Cell]) -> bool:
        # A word that also starts a fuller row is a class, and not a remark.
        labelled = (other for _number, other in body if other[0] == row[0])
        return _is_remark(row, width) and not any(_filled(other) > 1 for other in labelled)

    end = len(body)
    while end and (
        is_remark(body[end - 1][1]) or _is_summary(body[max(end - SAMPLE_ROWS, 0) : end])
    ):
        end -= 1
    return end


def _refuse_second_table(body: list[NumberedRow], numeric: list[int]) -> None:
    """Raise an error if an empty row is followed by a row of new names.

    The rows below the new names hold other variables, which must not join these columns.
    """
    for (before, _row), (number, row) in pairwise(body[:-1]):
        if number > before + 1 and _has_only_words(row, numeric):
            message = _(
                "Row {row} starts another table; end the data above it (--last-row), "
                "or take the names from it (--header)."
            )
            raise AmbiguousTableError(message.format(row=number))


def _has_only_words(row: list[Cell], numeric: list[int]) -> bool:
    # Test one column first. That saves time in a long file in which every other row is empty.
    is_worded = len(numeric) > 1 and _numbers_and_words(row, numeric[:1])[1]
    return bool(is_worded) and _numbers_and_words(row, numeric)[1] == len(numeric)


def _skipped(note: str, lines: list[NumberedRow]) -> list[str]:
    """The note with the range of skipped rows filled in, or no note if there are none."""
    ends = dict.fromkeys(str(number) for number, _row in lines[:1] + lines[-1:])
    return [note.format(rows="–".join(ends))] if lines else []


def _usual_filled_count(lines: list[NumberedRow]) -> int:
    """The usual number of filled cells in a row: the upper quartile over the first rows."""
    counts = sorted(_filled(row) for _number, row in lines[:SAMPLE_ROWS])
    return counts[len(counts) * 3 // 4]


def _numeric_columns(lines: list[NumberedRow]) -> list[int]:
    """The indices of the columns that hold mostly numbers below the first few rows."""
    sample = [row for _number, row in lines[:SAMPLE_ROWS]]
    lower_half = sample[len(sample) // 2 :]
    numeric = []
    for index, cells in enumerate(zip_longest(*(row[:SAMPLE_COLUMNS] for row in lower_half))):
        present = [cell for cell in cells if not is_missing(cell)]
        if present and sum(map(looks_like_number, present)) >= len(present) / 2:
            numeric.append(index)
    return numeric


def _numbers_and_words(row: list[Cell], numeric: list[int]) -> tuple[int, int]:
    """Count the numbers and the words that a row has in the `numeric` columns."""
    cells = [row[index] for index in numeric if index < len(row) and not is_missing(row[index])]
    n_numbers = sum(map(looks_like_number, cells))
    return n_numbers, len(cells) - n_numbers


def _find_header(lines: list[NumberedRow], numeric: list[int]) -> int:
    """Guess the number of the header row, or 0 if there is none.

    The header is the fullest row above the first row of data, if it is too full to be a title.
    """
    width = _usual_filled_count(lines)
    if _is_like_the_rest(lines, numeric, width):
        return 0
    above: list[NumberedRow] = []
    for line in lines[:SAMPLE_ROWS]:
        n_numbers, n_words = _numbers_and_words(line[1], numeric)
        if n_numbers > len(numeric) / 2 and not n_words and _filled(line[1]) > width / 2:
            # A first row of numbers can still be the header, as a spectrum's wavelengths are.
            if not above and _is_numbered_header(lines):
                return line[0]
            return _fullest(_below_preamble(above, line, numeric), width) or _fullest(above, width)
        above.append(line)
    return _fullest(above, width)


def _below_preamble(
    above: list[NumberedRow], first_data: NumberedRow, numeric: list[int]
) -> list[NumberedRow]:
    """The lines after the last empty row if they start with names, or else all of `above`.

    This skips a preamble of lines such as “Operator, Li”, which may be as full as the header.
    """
    starts = [at for at in range(1, len(above)) if above[at][0] > above[at - 1][0] + 1]
    if not starts or first_data[0] > above[-1][0] + 1:  # as when every other row is empty
        return above
    block = above[starts[-1] :]
    return block if _numbers_and_words(block[0][1], numeric) == (0, len(numeric)) else above


def _is_like_the_rest(lines: list[NumberedRow], numeric: list[int], width: int) -> bool:
    """Whether the first row is data, although it has one stray word or nothing but words."""
    first, *rest = (row[:SAMPLE_COLUMNS] for _number, row in lines[:SAMPLE_ROWS])
    if not rest or _filled(first) < width:
        return False
    if not numeric:
        columns = zip(first, zip_longest(*rest), strict=False)
        return sum(cell in below for cell, below in columns) > len(first) / 2
    numbers = [number for cell in first if (number := parse_number(cell, ".")) is not None]
    is_rising = all(before < after for before, after in pairwise(numbers))  # as wavelengths are
    is_falling = all(before > after for before, after in pairwise(numbers))
    return _numbers_and_words(first, numeric)[1] == 1 and not (is_rising or is_falling)


def _fullest(lines: list[NumberedRow], width: int) -> int:
    """The number of the first row with the most filled cells, or 0 if it is half empty or more."""

    def filled_count(line: NumberedRow) -> int:
        return min(_filled(line[1]), width)

    best = max(lines, key=filled_count, default=None)
    if best is None:
        return 0
    # A header may lack one name, above the row numbers, that the first full row of text has.
    first = next(
        line for line in lines if filled_count(line) >= filled_count(best) - is_blank(line[1][0])
    )
    return first[0] if filled_count(first) > (width - is_blank(first[1][0])) / 2 else 0


def _is_numbered_header(lines: list[NumberedRow]) -> bool:
    """Whether the first row names its columns by rising whole numbers, as a spectrum's does."""
    first = [cell_text(cell) for cell in lines[0][1] if looks_like_number(cell)]
    if len(first) < 3 or len(lines) < 2 or not all(t.isdecimal() and len(t) < 9 for t in first):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(first)}
    below = [cell_text(cell) for _number, row in lines[1:6] for cell in row if not is_missing(cell)]
    return (
        len(steps) == 1 and min(steps) > 0 and sum("." in text for text in below) > len(below) / 2
    )


def _is_units(row: list[Cell], numeric: list[int]) -> bool:
    """Whether a row below the header holds units or more names, and so is not data."""
    texts = [cell_text(cell) for cell in row[:SAMPLE_COLUMNS]]
    n_numbers, n_words = _numbers_and_words(["" if t in NO_UNIT else t for t in texts], numeric)
    if "1" in texts:  # 1 is the unit of a dimensionless quantity, but is more often data
        return n_numbers == 0 and n_words > max(texts.count("1"), 1)
    return n_numbers == 0 and (n_words > 0 or set(texts) <= {"", *NO_UNIT})


def _is_remark(row: list[Cell], width: int) -> bool:
    """Whether a row is a comment, or has only a piece of text in its first cell."""
    if cell_text(row[0]).startswith("# "):
        return True
    is_lone_text = _filled(row) == 1 and not is_blank(row[0]) and not looks_like_number(row[0])
    return width > 1 and is_lone_text


def _is_summary(body: list[NumberedRow]) -> bool:
    """Whether the last row starts with a word such as Total that no row just above it has."""
    *earlier, last = (plain(cell_text(row[0])).rstrip(":") for _number, row in body)
    follows_one = last in SPREAD_WORDS and not SUMMARY_WORDS.isdisjoint(earlier[-6:])
    return (last in SUMMARY_WORDS or follows_one) and last not in earlier
