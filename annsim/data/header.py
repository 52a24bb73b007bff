"""Finding the table in a grid: its header and its body, without the titles, units and totals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, takewhile, zip_longest

from annsim.data.cells import (
    Cell,
    Cells,
    UnclearError,
    cell_text,
    is_blank,
    is_missing,
    looks_like_number,
    parse_number,
)
from annsim.data.names import NO_UNIT, distinct_names, names_and_units
from annsim.data.table import Role, check_cell_count, plain
from annsim.errors import InputError
from annsim.i18n import _

SAMPLE_ROWS, SAMPLE_COLUMNS = 60, 200
SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average", "合计", "总计", "平均"}
SUMMARY_WORDS |= {"平均值", "均值"}
# These count only below one of those, since Max can be a name, and SD a state.
SPREAD_WORDS = {"sd", "std", "stdev", "standard deviation", "variance", "median", "min", "max"}
SPREAD_WORDS |= {"minimum", "maximum", "标准差", "方差", "中位数", "最小值", "最大值"}

Line = tuple[int, list[Cell]]  # a row, with its number in the file


@dataclass
class Body:
    """The columns of a table, as the cells that the file holds."""

    names: list[str]
    columns: list[Cells]
    has_names: bool
    row_numbers: Sequence[int]  # in the file
    notes: list[str] = field(default_factory=list)
    roles: list[Role] | None = None  # where the file itself tells them
    units: dict[str, str] = field(default_factory=dict)  # by name

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def cells_of(self, name: str) -> Cells:
        return self.columns[self._places[name]]


def _filled(row: list[Cell]) -> int:
    return sum(not is_blank(cell) for cell in row[:SAMPLE_COLUMNS])


def find_body(
    rows: list[list[Cell]],
    header: int | None = None,
    first_row: int | None = None,
    last_row: int | None = None,
) -> tuple[Body, int]:
    """`header` is the number of the row that has the names, or 0. What is None is found out.

    Returns the body, and that number.
    """
    numbered = enumerate(rows if last_row is None else rows[: max(last_row, 0)], 1)
    lines = [(number, row) for number, row in numbered if not all(map(is_blank, row))]
    if not lines:
        raise UnclearError(_("There are no rows; choose a file or sheet that holds a table."))
    if header is None:
        header = _find_header(lines, _numeric_columns(lines))
        header = 0 if first_row is not None and first_row <= header else header
    if not 0 <= header <= len(rows):
        raise InputError(_("There is no row {row} to take the names from.").format(row=header))
    names = rows[header - 1] if header else []
    notes = []
    if lines[0][0] < header:
        notes.append(_("The names are in row {row}; what is above is skipped.").format(row=header))

    body = [line for line in lines if line[0] > header and line[0] >= (first_row or 0)]
    numeric, width = _numeric_columns(body), _usual_filling([(header, names), *body])
    if _numbers_and_words(names, numeric)[1]:  # names come again on each page of a printout
        body = [line for line in body if line[1] != names]
    above = rows[header - 2] if header > 1 and _filled(rows[header - 2]) > 1 else []
    after = [line for line in lines[: header + 3] if line[0] > header and line[1] != names]
    below = list(takewhile(lambda line: _is_units(line[1], numeric), after[:3] if header else []))
    below = [line for line in below if first_row is None or line[0] < first_row]
    names, units = names_and_units(above, names, [row for _number, row in below])
    if first_row is None and header:
        note = _("Row {row} holds units or more names, and is not data.")
        notes += [note.format(row=number) for number, _row in below]
        del body[: len(below)]
    elif first_row is None:
        titles = list(takewhile(lambda line: _is_remark(line[1], width), body))
        notes += _skipped(_("A title or remark is skipped: row {rows}."), titles)
        del body[: len(titles)]
    if last_row is None:
        end = _end_of_data(body, width)
        notes += _skipped(_("A total or remark is skipped: row {rows}."), body[end:])
        del body[end:]
        _refuse_second_table(rows, body, numeric)
    if not body:
        raise UnclearError(_("There are names but no rows of data below them."))
    if not header:
        notes.append(_("There is no header, so the columns are named x1, x2 and so on."))
    return _as_columns(names, units, body, notes), header


def _end_of_data(body: list[Line], width: int) -> int:
    """How many of the lines come before the totals and remarks."""
    labels = {row[0] for _number, row in body[:SAMPLE_ROWS] if _filled(row) > 1}
    end = len(body)
    while end and (
        (_is_remark(body[end - 1][1], width) and body[end - 1][1][0] not in labels)
        or _is_summary(body[max(end - SAMPLE_ROWS, 0) : end])
    ):
        end -= 1
    return end


def _refuse_second_table(rows: list[list[Cell]], body: list[Line], numeric: list[int]) -> None:
    """New names after an empty row head other variables, which must not join these columns."""
    for (before, _row), (number, row) in pairwise(body[:-1]):
        follows_gap = number > before + 1 and not _filled(rows[number - 2])
        if follows_gap and _numbers_and_words(row, numeric)[1] == len(numeric) > 1:
            message = _(
                "Row {row} starts another table; end the data above it (--last-row), "
                "or take the names from it (--header)."
            )
            raise UnclearError(message.format(row=number))


def _skipped(note: str, lines: list[Line]) -> list[str]:
    ends = dict.fromkeys(str(number) for number, _row in lines[:1] + lines[-1:])
    return [note.format(rows="–".join(ends))] if lines else []


def _usual_filling(lines: list[Line]) -> int:
    fillings = sorted(_filled(row) for _number, row in lines[:SAMPLE_ROWS])
    return fillings[len(fillings) * 3 // 4]


def _numeric_columns(lines: list[Line]) -> list[int]:
    sample = [row for _number, row in lines[:SAMPLE_ROWS]]
    lower_half = sample[len(sample) // 2 :]
    numeric = []
    for index, cells in enumerate(zip_longest(*(row[:SAMPLE_COLUMNS] for row in lower_half))):
        present = [cell for cell in cells if not is_missing(cell)]
        if present and sum(map(looks_like_number, present)) >= len(present) / 2:
            numeric.append(index)
    return numeric


def _numbers_and_words(row: list[Cell], numeric: list[int]) -> tuple[int, int]:
    """How many of each a row has in the columns that hold numbers further down."""
    cells = [row[index] for index in numeric if index < len(row) and not is_missing(row[index])]
    n_numbers = sum(map(looks_like_number, cells))
    return n_numbers, len(cells) - n_numbers


def _find_header(lines: list[Line], numeric: list[int]) -> int:
    """The fullest row above the first row of data, if it is too full to be a title."""
    width = _usual_filling(lines)
    if _is_like_the_rest(lines, numeric, width):
        return 0
    above: list[Line] = []
    for line in lines[:SAMPLE_ROWS]:
        n_numbers, n_words = _numbers_and_words(line[1], numeric)
        if n_numbers > len(numeric) / 2 and not n_words and _filled(line[1]) > width / 2:
            # Numbers above a column of words, or beside a word that never returns, can be names.
            if not above and _is_numbered_header(lines):
                return line[0]
            return _fullest(_below_preamble(above, line, numeric), width) or _fullest(above, width)
        above.append(line)
    return _fullest(above, width)


def _below_preamble(above: list[Line], first_data: Line, numeric: list[int]) -> list[Line]:
    """An empty row parts the names from lines such as “Operator, Li”, which are as full."""
    starts = [at for at in range(1, len(above)) if above[at][0] > above[at - 1][0] + 1]
    if not starts or first_data[0] > above[-1][0] + 1:  # as when every other row is empty
        return above
    block = above[starts[-1] :]
    return block if _numbers_and_words(block[0][1], numeric) == (0, len(numeric)) else above


def _is_like_the_rest(lines: list[Line], numeric: list[int], width: int) -> bool:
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


def _fullest(lines: list[Line], width: int) -> int:
    def filling(line: Line) -> int:
        return min(_filled(line[1]), width)

    best = max(lines, key=filling, default=None)
    if best is None:
        return 0
    # A header may lack one name, above the row numbers, that the first full row of text has.
    first = next(line for line in lines if filling(line) >= filling(best) - is_blank(line[1][0]))
    return first[0] if filling(first) > (width - is_blank(first[1][0])) / 2 else 0


def _is_numbered_header(lines: list[Line]) -> bool:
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
    texts = [cell_text(cell) for cell in row[:SAMPLE_COLUMNS]]
    n_numbers, n_words = _numbers_and_words(["" if t in NO_UNIT else t for t in texts], numeric)
    if "1" in texts:  # the unit of a pure number, but more often a number
        return n_numbers == 0 and n_words > max(texts.count("1"), 1)
    return n_numbers == 0 and (n_words > 0 or set(texts) <= {"", *NO_UNIT})


def _is_remark(row: list[Cell], width: int) -> bool:
    if cell_text(row[0]).startswith("# "):
        return True
    is_lone_text = _filled(row) == 1 and not is_blank(row[0]) and not looks_like_number(row[0])
    return width > 1 and is_lone_text


def _is_summary(body: list[Line]) -> bool:
    """Whether the last row starts with a word such as Total that no row just above it has."""
    *earlier, last = (plain(cell_text(row[0])).rstrip(":") for _number, row in body)
    follows_one = last in SPREAD_WORDS and not SUMMARY_WORDS.isdisjoint(earlier[-6:])
    return (last in SUMMARY_WORDS or follows_one) and last not in earlier


def _as_columns(header: list[Cell], units: list[str], body: list[Line], notes: list[str]) -> Body:
    numbers, rows = [number for number, _row in body], [row for _number, row in body]
    lengths = Counter(map(len, rows))
    usual_length = lengths.most_common(1)[0][0]
    width = max(usual_length, len(header))
    for number, row in body:
        if len(row) > width and not all(map(is_blank, row[width:])):
            message = _(
                "Row {row} has {found} cells where the others have {usual}; "
                "look for a stray separator in it."
            )
            raise UnclearError(message.format(row=number, found=len(row), usual=width))
    check_cell_count(width * len(body))
    n_short = sum(count for length, count in lengths.items() if length < usual_length)
    if n_short:
        notes.append(
            _("Rows that end early, with the rest missing: {count}.").format(count=n_short)
        )
    if header and len(header) == usual_length - 1 and not all(is_blank(r[-1]) for _n, r in body):
        header, units = ["", *header], ["", *units]  # R writes no name above its row names

    padded = (row if len(row) == width else [*row, *[""] * width][:width] for row in rows)
    kept = [
        (" ".join(cell_text(name).split()), unit, cells)
        for name, unit, cells in zip_longest(header, units[:width], zip(*padded, strict=True))
        if not (is_blank(name) and all(map(is_blank, cells)))
    ]
    names = distinct_names([name for name, _unit, _cells in kept])
    by_name = {name: unit for name, (_given, unit, _cells) in zip(names, kept, strict=True) if unit}
    columns: list[Cells] = [cells for _name, _unit, cells in kept]
    return Body(names, columns, bool(header), numbers, notes, units=by_name)
