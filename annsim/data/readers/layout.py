"""Finds the names, the units and the lines of data within one block of a sheet."""

from dataclasses import dataclass, field
from itertools import takewhile
from statistics import mode

import numpy as np

from annsim.data.cells import AmbiguousTableError, Cell, Cells, cell_text, is_blank
from annsim.data.checks.check import Check
from annsim.data.readers import guesses
from annsim.data.readers.blocks import lines_of_words, runs
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.cell_range import CellRange
from annsim.data.readers.column_names import distinct_names, names_and_units
from annsim.data.readers.filling_down import fill_down
from annsim.data.readers.header import (
    filled_count,
    find_header,
    is_data,
    is_remark,
    is_units,
    numeric_columns,
    usual_filled_count,
)
from annsim.data.readers.options import ReadOptions
from annsim.data.readers.sheet import LINES_IN_A_PART, SAMPLE_COLUMNS, Sheet, SheetColumn
from annsim.data.readers.subtotals import subtotal_places
from annsim.data.readers.totals import count_remarks, count_summaries
from annsim.errors import InputError
from annsim.i18n import _, short_listing

MOST_NAMED_LINES = 20
MOST_PARTS = 3  # a table in more parts than that is just spaced out


@dataclass
class TableLayout:
    """Which lines of a block hold the names, the units and the data."""

    sheet: Sheet
    columns: range
    lines: np.ndarray  # of the data, counted from 0
    header: int = 0  # the number of the line with the names, counted from 1; 0 if there is none
    top: int = 0  # the first line of the names, or else of the data
    names: list[Cell] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    remarks: list[CellRange] = field(default_factory=list)  # skipped, beside or below the data
    notes: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    @classmethod
    def find(
        cls, sheet: Sheet, block: CellRange, reading: ReadOptions, skips_totals: bool = True
    ) -> "TableLayout":
        """Lay out a block. Whatever the options give is not guessed."""
        if not 0 <= (reading.header or 0) <= len(sheet.filled):
            message = _("There is no line {line} to take the names from.")
            raise InputError(message.format(line=reading.header))
        if reading.last_row is not None:
            block = block._replace(bottom=max(reading.last_row, 0))
        layout = cls(sheet, block.columns, sheet.lines_in(block))
        layout._take_off_headings(reading)
        if reading.last_row is None and not reading.range:
            layout._take_off_end(skips_totals)
        elif reading.last_row is None and skips_totals:
            layout._note_totals()
        if skips_totals:
            layout._find_subtotals(are_kept=bool(reading.range))
        layout._check_lengths()
        if not reading.range:
            layout._take_off_margin()
            layout._note_gaps()
        return layout

    @property
    def extent(self) -> CellRange:
        """The names and the data."""
        return self._area(self.lines)._replace(top=self.top)

    def _area(self, lines: np.ndarray) -> CellRange:
        return CellRange(int(lines[0]), self.columns.start, int(lines[-1]) + 1, self.columns.stop)

    def _keep(self, lines: np.ndarray) -> None:
        if not lines.size:
            raise AmbiguousTableError(_("There are names but no rows of data below them."))
        self.lines = lines

    def _take_off_headings(self, reading: ReadOptions) -> None:
        """Find the names and the units, and drop them and the titles from the lines of data."""
        self._keep(self.lines)
        sheet, columns, first_row = self.sheet, self.columns, reading.first_row
        start = sheet.sample(self.lines, columns)
        header = find_header(start) if reading.header is None else reading.header
        if reading.header is None and first_row is not None and first_row <= header:
            header = 0
        after = sheet.sample(self.lines[self.lines >= header], columns)
        self._keep(self.lines[self.lines >= max(header, (first_row or 0) - 1)])
        numeric = numeric_columns(sheet.sample(self.lines, columns))
        if not header:
            width = usual_filled_count(start)
            titles = [] if first_row else list(takewhile(lambda at: is_remark(at[1], width), after))
            self._keep(self.lines[len(titles) :])
            self.top = int(self.lines[0])
            self.notes.append(_("There is no header, so the columns are named x1, x2 and so on."))
            return

        names, above = sheet.row(header - 1, columns), dict(start).get(header - 1, [])
        if reading.header is None and is_data(above, numeric):
            numbers = sheet.name_of(self._area(np.array([header - 2])))
            self.checks.append(guesses.skipped_numbers(numbers, header - 1))
        elif start[0][0] < header and not sheet.is_turned:
            note = _("The names are in line {line}; what is above is skipped.")
            self.notes.append(note.format(line=header))
        if reading.header is None and is_data(names, numeric):
            self.checks.append(
                guesses.numbers_as_names(sheet.name_of(self._area(np.array([header - 1]))))
            )
        has_groups = filled_count(above) > 1 and not is_data(above, numeric)
        after = [line for line in after if line[1] != names[:SAMPLE_COLUMNS]][:3]
        below = [n for n, _row in takewhile(lambda line: is_units(line[1], numeric), after)]
        below = [number for number in below if first_row is None or number < first_row]
        note = _("Line {line} holds units or more names, and is not data.")
        self.notes += [note.format(line=number) for number in below if not sheet.is_turned]
        headings = [sheet.row(number - 1, columns) for number in below]
        groups = sheet.row(header - 2, columns) if has_groups else []
        self.names, self.units = names_and_units(groups, names, headings)
        self.header, self.top = header, header - 1 - has_groups
        self._keep(self.lines[self.lines >= max(below, default=0)])
        self._drop_repeated([names, *headings], numeric)

    def _drop_repeated(self, headings: list[list[Cell]], numeric: list[int]) -> None:
        """Drop the lines that repeat the headings, as a printout's pages do, and their titles."""
        sheet, columns, lines = self.sheet, self.columns, self.lines
        is_kept = np.ones(lines.size, bool)
        for at in lines_of_words(sheet, lines, [columns[place] for place in numeric]).tolist():
            if sheet.row(lines[at], columns) in headings:
                is_kept[at] = False
                if at and is_remark(sheet.row(lines[at - 1], columns), len(columns)):
                    is_kept[at - 1] = False
        self._keep(lines[is_kept])

    def _take_off_end(self, skips_totals: bool) -> None:
        """Drop the remarks below the data, and the totals above those."""
        if n_remarks := count_remarks(self.sheet, self.lines, self.columns):
            area = self._area(self.lines[-n_remarks:])
            self.remarks.append(self.sheet.trimmed(area) or area)
            self._keep(self.lines[:-n_remarks])
        if skips_totals and (n_totals := count_summaries(self.sheet, self.lines, self.columns)):
            totals = self._area(self.lines[-n_totals:])
            self.checks.append(
                guesses.skipped_totals(*map(self.sheet.name_of, (totals, self.extent)))
            )
            self._keep(self.lines[:-n_totals])

    def _note_totals(self) -> None:
        """Say so if a range that the user gave ends in totals, as is easily overlooked."""
        if n_totals := count_summaries(self.sheet, self.lines, self.columns):
            totals = self._area(self.lines[-n_totals:])
            rest = self.extent._replace(bottom=totals.top)
            self.checks.append(guesses.totals_in_range(*map(self.sheet.name_of, (totals, rest))))

    def _find_subtotals(self, are_kept: bool) -> None:
        """Drop the totals and means among the data, or only name them if the range was given."""
        if not (places := subtotal_places(self.sheet, self.lines, self.columns)):
            return
        areas = [self._area(self.lines[[place]]) for place in places[:MOST_NAMED_LINES]]
        totals = short_listing(list(map(self.sheet.name_of, areas)), 3)
        if are_kept:
            self.checks.append(guesses.subtotals_in_range(totals, places))
        else:
            self.checks.append(guesses.skipped_totals(totals, self.sheet.name_of(self.extent)))
            self._keep(np.delete(self.lines, places))

    def _check_lengths(self) -> None:
        """Refuse a line of a text file that has too many cells, and note any with too few."""
        lengths = self.sheet.lengths[self.lines]
        usual = mode(lengths[:LINES_IN_A_PART].tolist())
        width = max(usual, self._named_length)
        beyond = self.sheet.filled[self.lines, width : self.columns.stop].any(axis=1)
        if beyond.any():
            message = _(
                "Line {line} has {found} cells where the others have {usual}; "
                "look for a stray separator in it."
            )
            line, found = int(self.lines[beyond][0]) + 1, int(lengths[beyond][0])
            raise AmbiguousTableError(message.format(line=line, found=found, usual=width))
        if self.header and self._named_length == usual - 1 == self.columns.stop - 1:
            # R writes no name above its row names.
            self.names, self.units = ["", *self.names[:-1]], ["", *self.units[:-1]]
        if (short := np.flatnonzero(lengths < min(usual, self.columns.stop))).size:
            self.checks.append(
                guesses.short_lines((self.lines[short] + 1).tolist(), short.tolist())
            )

    @property
    def _named_length(self) -> int:
        return int(self.sheet.lengths[self.header - 1]) if self.header else 0

    def _take_off_margin(self) -> None:
        """Drop the columns at the right that have no name and are mostly empty: they are notes."""
        filled = self.sheet.filled[self.lines, self.columns.start : self.columns.stop]
        is_data_column = filled.mean(axis=0) >= 0.5
        if self.header:
            is_data_column |= [not is_blank(name) for name in self.names]
        width = len(self.columns) - int(np.argmax(is_data_column[::-1]))
        margin = self._area(self.lines)._replace(left=self.columns.start + width)
        has_lines_of_its_own = not filled[:, :width].any(axis=1).all()
        if not has_lines_of_its_own and (notes := self.sheet.trimmed(margin)):
            self.remarks.append(notes)
            self.columns = self.columns[:width]

    def _note_gaps(self) -> None:
        """Say so if the table was read across a few empty lines or columns."""
        whole = self.extent
        filled, data = self.sheet.filled_in(whole), self._area(self.lines)
        strips = [
            whole._replace(left=whole.left + run.start, right=whole.left + run.stop)
            for run in runs(filled.max(axis=0))
        ]
        bands = [
            data._replace(top=data.top + run.start, bottom=data.top + run.stop)
            for run in runs(self.sheet.filled_in(data).max(axis=1))[: MOST_PARTS + 1]
        ]
        bands[0] = bands[0]._replace(top=whole.top)
        for parts, is_spaced_out in (
            (strips, all(len(strip.columns) == 1 for strip in strips)),
            (bands, any(len(band.lines) == 1 for band in bands)),
        ):
            if 1 < len(parts) <= MOST_PARTS and not is_spaced_out:
                self.checks.append(guesses.joined_parts(list(map(self.sheet.name_of, parts))))

    def body(self) -> UnparsedTable:
        """The columns with distinct names, leaving out any that has neither a name nor a cell."""
        filled = self.sheet.filled[self.lines, self.columns.start : self.columns.stop]
        has_cells = filled.max(axis=0)
        blanks = [""] * len(self.columns)
        given = [" ".join(cell_text(name).split()) for name in self.names or blanks]
        kept = [place for place, is_used in enumerate(has_cells) if is_used or given[place]]
        names, units = distinct_names([given[place] for place in kept]), self.units or blanks
        columns: list[Cells] = [
            SheetColumn(self.sheet, self.columns[at], self.lines) for at in kept
        ]
        body = UnparsedTable(
            names,
            columns,
            bool(self.header),
            (self.lines + 1).tolist(),
            self.notes,
            units={name: units[place] for name, place in zip(names, kept, strict=True)},
            guesses=self.checks,
        )
        fill_down(body, filled[:, kept])
        return body
