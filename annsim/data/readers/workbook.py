"""Reads a sheet of an XLSX, XLS or ODS workbook as rows of cells."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from annsim.data.cells import AmbiguousTableError, Cell, looks_like_number
from annsim.data.column import plain
from annsim.data.readers.workbook_size import MergedCell, scan_ods, scan_xlsx
from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.limits import MAX_CELLS

ZIP_MAGIC, XLS_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SAMPLE_ROWS = 60


class Workbook:
    """An opened workbook. The size of a sheet is checked against the limit as it is loaded."""

    def __init__(self, raw: bytes, file: str) -> None:
        self._file = file
        self.uncalculated: set[str] = set()  # sheets that have formulas without their results
        with self._refusing_damage():
            self._package = zipfile.ZipFile(io.BytesIO(raw)) if raw[:4] == ZIP_MAGIC else None
            parts = self._package.namelist() if self._package else []
            if "xl/workbook.bin" in parts:
                message = _("{file} is a binary workbook (XLSB); save it again as XLSX or CSV.")
                raise InputError(message.format(file=file))
            self._is_ods = "content.xml" in parts
            self._scans = scan_ods(self._package) if self._package and self._is_ods else []
            if sum(scan.n_cells for scan in self._scans) > MAX_CELLS:
                raise InputError(_too_large(file))
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
            sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            self.sheets = [sheet.name for sheet in sheets]
            shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            self._candidates = shown or [self.sheets[0]]

    def read(self, wanted: str | None) -> tuple[str, list[list[Cell]]]:
        """The name and the rows of the `wanted` sheet, or else of the sheet with the data."""
        with self._refusing_damage():
            sheet = self._load(named_sheet(self.sheets, wanted)) if wanted else self._data_sheet()
            rows: list[list[Cell]] = sheet.to_python(skip_empty_area=False)  # type: ignore[assignment]
            for top, bottom, left in self._merged(sheet):
                # A cell that is merged down several rows holds for each of them.
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            return sheet.name, rows

    def _merged(self, sheet: CalamineSheet) -> list[MergedCell]:
        if self._is_ods:
            return self._scans[self._book.sheet_names.index(sheet.name)].merged
        return [(top, bottom, left) for (top, left), (bottom, _right) in sheet.merged_cell_ranges]

    def _load(self, name: str) -> CalamineSheet:
        if self._package and not self._is_ods:
            scan = scan_xlsx(self._package, name)
            if scan.n_cells > MAX_CELLS:
                raise AmbiguousTableError(_too_large(name))
            if scan.lacks_results:
                self.uncalculated.add(name)
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._is_ods)
        if (sheet.total_height + 1) * (sheet.total_width + 1) > MAX_CELLS:
            raise AmbiguousTableError(_too_large(name))
        return sheet

    def _data_sheet(self) -> CalamineSheet:
        """Guess which sheet has the data, skipping cover sheets and notes.

        It is the first sheet whose top rows hold at least a quarter as much as any other's.
        """
        sized: list[tuple[CalamineSheet, float]] = []
        for name in self._candidates:
            sheet = self._load(name)
            cells = [cell for row in sheet.to_python(nrows=SAMPLE_ROWS) for cell in row[:40]]
            size = sum(1 if looks_like_number(cell) else 0.05 for cell in cells if cell != "")
            sized.append((sheet, size))
            largest = max(size for _sheet, size in sized)
            sized = [(sheet, size) for sheet, size in sized if size >= largest / 4]
            first, size = sized[0]
            if size >= SAMPLE_ROWS * 40 / 4 or (size >= SAMPLE_ROWS / 2 and first.height > 1000):
                break  # no later sheet is worth the time that it takes to load
        return sized[0][0]

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        """Turn a failure of the workbook library into an `InputError`."""
        try:
            yield
        except (InputError, KeyboardInterrupt, MemoryError):
            raise
        except BaseException:  # a panic in calamine's Rust is no Exception
            message = _(
                "{file} is damaged, protected or not a workbook; save it again as XLSX or CSV."
            )
            raise InputError(message.format(file=self._file)) from None


def _too_large(name: str) -> str:
    message = _(
        "{name} spans more than the limit of {limit:,} cells; "
        "keep fewer rows or columns, and clear any stray cell far from the table."
    )
    return message.format(name=name, limit=MAX_CELLS)


def named_sheet(names: list[str], wanted: str) -> str:
    """The name of the sheet that `wanted` gives by name or by number."""
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    known = by_number | {plain(name): name for name in names}
    if plain(wanted) not in known:
        message = _("There is no sheet {sheet}; the sheets are {names}.")
        raise InputError(message.format(sheet=wanted, names=listing(names)))
    return known[plain(wanted)]
