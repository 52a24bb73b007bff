"""Tells a table's line of names, its units and its titles from its data."""

from itertools import pairwise, zip_longest

from annsim.data.cells import Cell, cell_text, is_blank, is_missing, looks_like_number, parse_number
from annsim.data.dates import is_date
from annsim.data.readers.column_names import NO_UNIT
from annsim.data.readers.sheet import NumberedRow


def find_header(lines: list[NumberedRow]) -> int:
    """Guess the number of the line with the names, among a table's first lines; 0 if there is none.

    It is the fullest line above the first line of data, if it is too full to be a title.
    """
    numeric, width = numeric_columns(lines), usual_filled_count(lines)
    if _is_like_the_rest(lines, numeric, width):
        return 0
    above: list[NumberedRow] = []
    for line, following in zip_longest(lines, lines[1:]):
        n_words = numbers_and_words(line[1], numeric)[1]
        if not is_data(line[1], numeric) or n_words or filled_count(line[1]) <= width / 2:
            above.append(line)
        elif following and not _fullest(above, width) and _is_all_names(following[1], numeric):
            return following[0]  # the line above it only numbers the columns
        elif not above and _is_numbered_header(lines):
            return line[0]
        else:
            return _fullest(_below_preamble(above, line, numeric), width) or _fullest(above, width)
    return _fullest(above, width)


def is_data(row: list[Cell], numeric: list[int]) -> bool:
    """Whether a row has numbers in most of the `numeric` columns."""
    return numbers_and_words(row, numeric)[0] > len(numeric) / 2


def _is_all_names(row: list[Cell], numeric: list[int]) -> bool:
    """Whether a row has a different word in each of several `numeric` columns."""
    n_different = len({row[index] for index in numeric})
    return numbers_and_words(row, numeric)[1] == n_different == len(numeric) > 1


def filled_count(row: list[Cell]) -> int:
    """The number of cells in a row that are not blank."""
    return sum(not is_blank(cell) for cell in row)


def usual_filled_count(lines: list[NumberedRow]) -> int:
    """The usual number of filled cells in a row: the upper quartile over the first rows."""
    counts = sorted(filled_count(row) for _number, row in lines)
    return counts[len(counts) * 3 // 4]


def numeric_columns(lines: list[NumberedRow]) -> list[int]:
    """The indices of the columns that hold mostly numbers below the first few rows."""
    lower_half = [row for _number, row in lines[len(lines) // 2 :]]
    numeric = []
    for index, cells in enumerate(zip(*lower_half, strict=True)):
        if len(cells) > 20 and all(
            map(looks_like_number, cells[::4])
        ):  # a quick answer, for a very wide table
            numeric.append(index)
            continue
        present = [cell for cell in cells if not is_missing(cell)]
        if present and sum(map(looks_like_number, present)) >= len(present) / 2:
            numeric.append(index)
    return numeric


def numbers_and_words(row: list[Cell], numeric: list[int]) -> tuple[int, int]:
    """Count the numbers and the words that a row has in the `numeric` columns."""
    cells = [row[index] for index in numeric if index < len(row) and not is_missing(row[index])]
    n_numbers = sum(map(looks_like_number, cells))
    return n_numbers, len(cells) - n_numbers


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
    return block if numbers_and_words(block[0][1], numeric) == (0, len(numeric)) else above


def _is_like_the_rest(lines: list[NumberedRow], numeric: list[int], width: int) -> bool:
    """Whether the first row is data, although it has one stray word or nothing but words."""
    first, *rest = (row for _number, row in lines)
    if not rest or filled_count(first) < width:
        return False
    if not numeric:
        columns = zip(first, zip_longest(*rest), strict=False)
        return sum(cell in below for cell, below in columns) > len(first) / 2
    numbers = [number for cell in first if (number := parse_number(cell, ".")) is not None]
    is_rising = all(before < after for before, after in pairwise(numbers))  # as wavelengths are
    is_falling = all(before > after for before, after in pairwise(numbers))
    may_be_chance = len(numbers) < 4 and any(number % 1 for number in numbers)
    are_names = (is_rising or is_falling) and not may_be_chance
    return numbers_and_words(first, numeric)[1] == 1 and not are_names


def _fullest(lines: list[NumberedRow], width: int) -> int:
    """The number of the first row with the most filled cells, or 0 if it is half empty or more."""

    def fullness(line: NumberedRow) -> int:
        return min(filled_count(line[1]), width)

    best = max(lines, key=fullness, default=None)
    if best is None:
        return 0
    # A header may lack one name, above the row numbers, that the first full row of text has.
    first = next(line for line in lines if fullness(line) >= fullness(best) - is_blank(line[1][0]))
    return first[0] if fullness(first) > (width - is_blank(first[1][0])) / 2 else 0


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


def is_units(row: list[Cell], numeric: list[int]) -> bool:
    """Whether a row below the header holds units or more names, and so is not data."""
    texts = [cell_text(cell) for cell in row]
    if any(map(is_date, texts)):
        return False
    n_numbers, n_words = numbers_and_words(["" if t in NO_UNIT else t for t in texts], numeric)
    if "1" in texts:  # 1 is the unit of a dimensionless quantity, but is more often data
        return n_numbers == 0 and n_words > max(texts.count("1"), 1)
    return n_numbers == 0 and (n_words > 0 or set(texts) <= {"", *NO_UNIT})


def is_remark(row: list[Cell], width: int) -> bool:
    """Whether a row is a comment, or has only a piece of text in its first cell."""
    if cell_text(row[0]).startswith("# "):
        return True
    is_lone_text = filled_count(row) == 1 and not is_blank(row[0]) and not looks_like_number(row[0])
    return width > 1 and is_lone_text
