"""A table of scores that can be copied into a paper or a spreadsheet."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView

from annsim.analysis.scores.titles import SCORE_FORMULAS, SCORE_TITLES
from annsim.data.cells import Cell
from annsim.data.writer import as_pasteable
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.controls import small_button
from annsim.gui.widgets.tables.model import LEFT, CellStyle
from annsim.gui.widgets.tables.spreadsheet import CopyableTable
from annsim.i18n import _


@dataclass(frozen=True)
class ScoreSheet:
    """The contents of a table of scores, as numbers and as text."""

    headings: list[str]  # the first is that of the row names
    row_names: list[str]
    numbers: list[list[float | None]]
    cells: list[list[str]]  # the same, as they are shown
    n_stressed: int  # the model's own columns; those after them are the baseline's
    targets: Sequence[str] = ()  # of each row, if there are several

    def rows(self) -> Iterator[Sequence[Cell]]:
        """The headings and the exact numbers, for saving."""
        yield [_("target"), *self.headings] if self.targets else self.headings
        for place, (name, numbers) in enumerate(zip(self.row_names, self.numbers, strict=True)):
            yield [*self.targets[place : place + 1], name, *numbers]

    def as_shown(self) -> list[list[str]]:
        """The rows as text. With several targets, each target's name heads its own rows."""
        lines = []
        for place, (name, cells) in enumerate(zip(self.row_names, self.cells, strict=True)):
            if self.targets and (place == 0 or self.targets[place] != self.targets[place - 1]):
                lines.append([self.targets[place], *[""] * len(cells)])
            lines.append([name, *cells])
        return lines


def formula_tip(title: str) -> str:
    """The formula of the score with this title, or "" if it has none."""
    formulas = {_(SCORE_TITLES[key]): formula for key, formula in SCORE_FORMULAS.items()}
    symbols = _("y is the actual value, ŷ the predicted, and n the number of rows.")
    return f"{formulas[title]}\n{symbols}" if title in formulas else ""


class ScoreTable(CopyableTable):
    """Shows a `ScoreSheet`, with each score's formula as its tooltip."""

    def __init__(self, name: str, document: Document) -> None:
        super().__init__(name)
        self._document = document
        self._sheet: ScoreSheet | None = None
        self.setProperty("look", "bare")
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(round(1.45 * theme.current().normal))
        self.copier = small_button(_("Copy"), _("Copy the whole table, with its headings"))
        self.copier.clicked.connect(self._copy_all)

    def show_sheet(self, sheet: ScoreSheet) -> None:
        self._sheet, lines, colours = sheet, sheet.as_shown(), theme.current()
        tips = [formula_tip(line[0]) for line in lines]

        def look(row: int, place: int) -> CellStyle | None:
            if not lines[row][1]:
                return CellStyle(tint=colours.faint)
            ink = colours.muted if place >= sheet.n_stressed else ""
            return CellStyle(ink=ink, reason=tips[row])

        def name_look(row: int) -> CellStyle | None:
            if row >= len(lines):  # Qt asks about rows as it removes them
                return None
            return CellStyle(reason=tips[row], bold=not lines[row][1], alignment=LEFT)

        self.cells.row_name_look = name_look
        headings, header = sheet.headings[1:], self.horizontalHeader()
        widest = max(map(header.fontMetrics().horizontalAdvance, headings), default=0)
        if len(headings) * (widest + 16) > self.viewport().width():
            headings = [re.sub("[,，] ?", "\n", heading) for heading in headings]
        self.cells.show_cells(
            headings, [line[0][:32] for line in lines], lambda r, c: lines[r][c + 1], look
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._sheet is not None and event.size().width() != event.oldSize().width():
            self.show_sheet(self._sheet)

    def _copy_all(self) -> None:
        if self._sheet is not None:
            QApplication.clipboard().setText(
                as_pasteable([self._sheet.headings, *self._sheet.as_shown()])
            )
            self._document.told.emit(_("Copied the table."))
