"""The tables of a Word file: of numbers, of headline scores, and those that lay out a figure."""

import io
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from docx.document import Document
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Emu, Length, Mm
from docx.table import _Cell

from annsim.export.report.blocks import (
    ConfusionGrid,
    HeadlineRow,
    ReportImage,
    ReportTable,
    RichText,
    spans_of,
)
from annsim.export.report.word.styles import CENTRED, TABLE_STYLE, TEXT_WIDTH
from annsim.export.report.word.text import add_text
from annsim.export.report.word.xml import element

MOST_ROWS_ON_ONE_PAGE = 25  # a longer table may run over a page's end
# The widths of columns are shared out in digits' widths. A line of the page has so many of them.
NORMAL, SMALL = "Table Text", "Small Table Text"
LINE_LENGTHS = {NORMAL: 95, SMALL: 112}
LONGEST_LINE, LONGEST_WORD, PADDING = 45, 24, 3
# Chinese can break anywhere, but a column narrower than four of its characters reads badly.
_WORD = re.compile("[\u4e00-\u9fff]{1,4}|（?[^ （\u4e00-\u9fff]+")
_SHORT_WORD = re.compile("[\u4e00-\u9fff]{1,3}|（?[^ （～\u4e00-\u9fff]+～?")
_INTERVAL = re.compile(r"[(（][-−\d]\S* \S+ [-−\d]\S*[)）]")
AXIS_TITLE_WIDTH = Mm(9)


def add_table(document: Document, table: ReportTable) -> None:
    rows, widths, style = _layout(table)
    cells = _grid(document, len(rows), widths, TABLE_STYLE)
    for place, (row, own_cells) in enumerate(zip(rows, cells, strict=True)):
        is_followed = place < len(table.rows) or bool(table.note)
        is_kept = place == 0 or (is_followed and len(rows) <= MOST_ROWS_ON_ONE_PAGE)
        for column, (text, cell) in enumerate(zip(row, own_cells, strict=False)):
            is_bold = place == 0 or place - 1 in table.bold_rows
            paragraph = _write(cell, text, is_bold, style)
            paragraph.paragraph_format.keep_with_next = is_kept or None
            if column >= table.n_text_columns:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if place == 0:
                cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
    cells[0][0]._tc.getparent().trPr.append(element("w:tblHeader"))  # repeated on each page


def _layout(table: ReportTable) -> tuple[list[list[RichText]], list[Length], str]:
    """The cells under their headings, the columns' widths, and the style of the text.

    Each column has room for its longest word, and the rest goes to those with longer lines. A
    crowded table has smaller text. If even that does not fit, its intervals may be broken, since
    its numbers must not be.
    """
    plain = [list(row) for row in (table.headings, *table.rows)]
    whole = [list(map(_unbroken, row)) for row in plain]
    for rows, style in (whole, NORMAL), (whole, SMALL), (plain, SMALL):
        columns = zip(*rows, strict=False)
        word = _WORD if rows is whole else _SHORT_WORD
        least, wanted = zip(*(_room_for(each, word) for each in columns), strict=True)
        if sum(least) <= LINE_LENGTHS[style]:
            break
    spare = min(max(LINE_LENGTHS[style] - sum(least), 0) / (sum(wanted) - sum(least) or 1), 1)
    shares = [low + spare * (high - low) for low, high in zip(least, wanted, strict=True)]
    return rows, [Emu(round(TEXT_WIDTH * each / sum(shares))) for each in shares], style


def _room_for(column: Sequence[RichText], word: re.Pattern[str]) -> tuple[float, float]:
    """The least width of a column, and that at which few of its cells need a second line."""

    def length(text: str) -> float:
        n_wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
        return len(text) + n_wide + 0.6 * sum(map(str.isupper, text))

    heading, *cells = ("".join(span.text for span in spans_of(each)) for each in column)
    words = [each for text in (heading, *cells) for each in word.findall(text)]
    least = min(max(map(length, words), default=0), LONGEST_WORD) + PADDING
    lines = max(length(heading) / 2, *map(length, cells), 0)
    return least, max(min(lines, LONGEST_LINE) + PADDING, least)


def _unbroken(text: RichText) -> RichText:
    """A cell whose interval, as in "4.1 (3.9 to 4.4)", stays on one line."""
    if not isinstance(text, str):
        return text
    return _INTERVAL.sub(lambda found: found[0].replace(" ", "\N{NO-BREAK SPACE}"), text)


def add_headlines(document: Document, row: HeadlineRow) -> None:
    count = len(row.headlines)
    (cells,) = _grid(document, 1, [Emu(TEXT_WIDTH // count)] * count)
    for cell, headline in zip(cells, row.headlines, strict=True):
        _shade(cell, "#f2f4f8")
        _write(cell, headline.title).alignment = CENTRED
        add_text(cell.add_paragraph(style="Headline"), headline.value)
        for line in filter(None, [headline.interval, headline.beside]):
            paragraph = cell.add_paragraph(style=NORMAL)
            paragraph.alignment = CENTRED
            add_text(paragraph, line)


def add_confusion(document: Document, grid: ConfusionGrid) -> None:
    count, names = len(grid.classes), Mm(28)
    side = Emu(min(Mm(24), (TEXT_WIDTH - names) // count))
    top, headings, *rows = _grid(document, count + 2, [names, *[side] * count])
    texts = [(top[1].merge(top[-1]), grid.x_title, True), (headings[0], grid.y_title, True)]
    texts += [(top[0], "", False)]
    for place, (name, cells) in enumerate(zip(grid.classes, rows, strict=True)):
        texts += [(headings[place + 1], name, False), (cells[0], name, False)]
        for column, cell in enumerate(cells[1:]):
            _shade(cell, grid.shade(place, column))
            texts.append((cell, f"{grid.counts[place][column]:,}", place == column))
    for cell, text, is_bold in texts:
        paragraph = _write(cell, text, is_bold)
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = CENTRED, True
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER


def add_titled_image(document: Document, image: ReportImage, width: Length) -> None:
    """A picture, with its axis titles as text in the cells beside it and under it."""
    width = Emu(min(width, TEXT_WIDTH - AXIS_TITLE_WIDTH - Mm(4)))
    (beside, picture), (corner, under) = _grid(document, 2, [AXIS_TITLE_WIDTH, Emu(width + Mm(4))])
    beside._tc.get_or_add_tcPr().append(element("w:textDirection", val="btLr"))
    for cell, title in ((beside, image.y_title), (under, image.x_title), (corner, "")):
        _write(cell, title, style="Axis Title").paragraph_format.keep_with_next = True
    run = _write(picture, (), style="Figure").add_run()
    run.add_picture(io.BytesIO(image.contents), width)


def _grid(
    document: Document, n_rows: int, widths: Sequence[Length], style: str | None = None
) -> list[tuple[_Cell, ...]]:
    """Add a table in the middle of the page, and return its cells, row by row."""
    table = document.add_table(n_rows, len(widths), style)
    table.alignment, table.autofit = WD_TABLE_ALIGNMENT.CENTER, False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    cells = []
    for row in table.rows:
        row._tr.get_or_add_trPr().append(element("w:cantSplit"))
        cells.append(row.cells)
        for cell, width in zip(cells[-1], widths, strict=True):
            cell.width = width
    return cells


def _write(cell: _Cell, text: RichText, is_bold: bool = False, style: str = NORMAL) -> Any:
    """Write in a cell, and return its paragraph."""
    paragraph = cell.paragraphs[0]
    paragraph._p.style = style.replace(" ", "")  # by its id, as a search by name is slow
    add_text(paragraph, text, is_bold)
    return paragraph


def _shade(cell: _Cell, colour: str) -> None:
    shading = element("w:shd", val="clear", color="auto", fill=colour.removeprefix("#"))
    cell._tc.get_or_add_tcPr().append(shading)
