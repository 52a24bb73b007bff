"""Takes the table out of a sheet: chooses its block and its direction."""

from dataclasses import replace
from itertools import pairwise

from annsim.data.cells import AmbiguousTableError, typed_number
from annsim.data.readers import guesses
from annsim.data.readers.blocks import find_blocks, tables_among
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.cell_range import CellRange
from annsim.data.readers.layout import TableLayout
from annsim.data.readers.options import ReadOptions
from annsim.data.readers.sheet import SAMPLE_COLUMNS, Sheet
from annsim.i18n import _

MOST_LISTED_BLOCKS = 30
SHORTEST_SERIES = 8
YEARS = range(1800, 2101)


def read_sheet(
    sheet: Sheet, reading: ReadOptions, skips_totals: bool = True
) -> tuple[UnparsedTable, ReadOptions]:
    """The table in a sheet, and the options with the guesses filled in."""
    if reading.transpose is None and not reading.gives_lines:
        return _in_likelier_direction(sheet, reading, skips_totals)
    sheet = sheet.turned() if reading.transpose else sheet
    blocks = [_given_block(sheet, reading.range)] if reading.range else find_blocks(sheet)
    if not blocks:
        raise AmbiguousTableError(
            _("There are no rows; choose a file or sheet that holds a table.")
        )
    tables = tables_among(sheet, blocks)
    notes = sorted(set(blocks) - set(tables)) if reading.last_row is None else []
    tables = _within_given_lines(tables, reading)
    layout = TableLayout.find(sheet, tables[0], reading, skips_totals)
    body = layout.body()
    if others := tables[1:]:
        names = [sheet.name_of(_extent(sheet, each)) for each in others[:MOST_LISTED_BLOCKS]]
        whole = layout.extent.spanning(*others)
        are_in_line = all(each.columns == tables[0].columns for each in others) or all(
            each.lines == tables[0].lines for each in others
        )
        together = sheet.name_of(whole) if are_in_line else None
        body.guesses.insert(0, guesses.chosen_block(sheet.name_of(layout.extent), names, together))
    if notes := [*layout.remarks, *(each for each in notes if each.bottom > layout.extent.top)]:
        names = [sheet.name_of(note) for note in notes[:MOST_LISTED_BLOCKS]]
        whole = layout.extent.spanning(*notes)._replace(top=layout.extent.top)
        together = None if any(map(whole.overlaps, others)) else sheet.name_of(whole)
        body.guesses.append(guesses.skipped_notes(names, together))
    return body, replace(
        reading,
        header=layout.header,
        first_row=body.row_numbers[0],
        last_row=body.row_numbers[-1],
        range=sheet.name_of(layout.extent),
        transpose=bool(reading.transpose),
    )


def table_ranges(sheet: Sheet, transpose: bool = False) -> list[CellRange]:
    """Where the tables of a sheet are, without their titles and totals. The likeliest is first."""
    sheet = sheet.turned() if transpose else sheet
    tables = tables_among(sheet, find_blocks(sheet))[:MOST_LISTED_BLOCKS]
    extents = [_extent(sheet, table) for table in tables]
    return [extent.turned() if transpose else extent for extent in extents]


def _within_given_lines(tables: list[CellRange], reading: ReadOptions) -> list[CellRange]:
    """The tables that the options for lines leave in question, the likeliest first."""
    last = reading.last_row
    found = [table for table in tables if last is None or table.top < last] or tables[:1]
    line = (reading.first_row or reading.header or found[0].top + 1) - 1
    chosen = [table for table in found if line in table.lines] or found[:1]
    below = [table for table in found if last is None and table.top > line]
    if reading.first_row or reading.header or last:
        return list(dict.fromkeys([*chosen, *below]))
    return tables


def _extent(sheet: Sheet, block: CellRange) -> CellRange:
    try:
        return TableLayout.find(sheet, block, ReadOptions()).extent
    except AmbiguousTableError:
        return block


def _given_block(sheet: Sheet, text: str) -> CellRange:
    given = CellRange.parse(text)
    if block := sheet.trimmed(given.turned() if sheet.is_turned else given):
        return block
    raise AmbiguousTableError(_("The range {range} is empty; choose another.").format(range=given))


def _in_likelier_direction(
    sheet: Sheet, reading: ReadOptions, skips_totals: bool
) -> tuple[UnparsedTable, ReadOptions]:
    """Read a table as it stands, unless it is one long line or has years along its top."""
    body, used = read_sheet(sheet, replace(reading, transpose=False), skips_totals)
    n_rows, n_columns = len(body.row_numbers), len(body.columns)
    extent = CellRange.parse(used.range or "")
    top = [typed_number(cell) for cell in sheet.row(extent.top, extent.columns[1:SAMPLE_COLUMNS])]
    is_series = not body.has_names and n_rows == 1 and n_columns >= SHORTEST_SERIES
    has_labels = not any(map(typed_number, body.columns[0][:SAMPLE_COLUMNS]))
    if is_series or (has_labels and n_columns > n_rows and _are_years(top)):
        body, used = read_sheet(sheet, replace(reading, transpose=True), skips_totals)
        body.guesses = [guesses.turned(undoing=False), *map(guesses.still_turned, body.guesses)]
    elif not body.has_names and n_columns > (1 if has_labels else 2) * n_rows + has_labels > 2:
        body.guesses.append(guesses.offer_to_turn(n_rows, n_columns))
    return body, used


def _are_years(numbers: list[float | None]) -> bool:
    """Whether numbers are evenly spaced years, but for one, which may head the totals."""
    years = [number for number in numbers if number is not None and number in YEARS]
    steps = {after - before for before, after in pairwise(years)}
    return len(years) >= max(len(numbers) - 1, 4) and steps in ({1}, {-1}, {5}, {10})
