"""The table of a model's answers for new rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from annsim.analysis.summary import rounded_alike
from annsim.data.column import Column
from annsim.formatting import percent
from annsim.gui.system import theme
from annsim.gui.widgets.tables.model import LEFT, PLAIN, CellStyle
from annsim.gui.widgets.tables.spreadsheet import CopyableTable
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _
from annsim.project.prediction.new_rows import PredictedRows

CellOf = Callable[[int, bool], str]  # given a row, and whether every digit is wanted


def _answer(column: Column, reach: float, row: int, in_full: bool) -> str:
    """An answer, with one more decimal than its interval, or to six digits if that is no guide."""
    if in_full or column.is_text or column.missing_at(row):
        return column.text_at(row)
    value = column.values[row]
    return rounded_alike([value], reach / 10)[0] if 1e-5 <= reach < 1e9 else f"{value:.6g}"


def _interval(low: np.ndarray, high: np.ndarray, size: float, row: int, _in_full: bool) -> str:
    ends = rounded_alike([low[row], high[row]], size)
    text = _("{low} to {high}").format(low=ends[0], high=ends[1])
    return "" if np.isnan(low[row]) else text


def _probability(shares: np.ndarray, row: int, in_full: bool) -> str:
    share = float(shares[row])
    return "" if np.isnan(share) else repr(share) if in_full else percent(share)


def _columns(predicted: PredictedRows) -> Iterator[tuple[str, CellOf]]:
    """Each target's answers, followed by their intervals or probabilities, and then the remarks."""
    prediction = predicted.prediction
    for column in prediction.columns:
        target = column.name.removesuffix("_predicted")
        if target not in prediction.intervals:
            yield target, partial(_answer, column, 0)
        else:
            low, high = prediction.intervals[target]
            least_reach = np.fmin.reduce(high - low, initial=np.inf) / 2  # which sets the decimals
            yield target, partial(_answer, column, least_reach)
            yield _("90% interval"), partial(_interval, low, high, least_reach)
        for label, shares in prediction.probabilities.get(target, {}).items():
            yield f"P({label})", partial(_probability, shares)
    yield _("Remarks"), lambda row, _in_full: predicted.remarks[row]


class AnswerTable(CopyableTable):
    """A row of answers for each new row. One that is flagged is tinted."""

    def __init__(self) -> None:
        super().__init__(_("Predictions"))
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.setTabKeyNavigation(False)
        self.cells.heading_look = self._look_of_column

    def _look_of_column(self, place: int) -> CellStyle:
        return CellStyle(alignment=LEFT) if place == len(self.cells.headings) - 1 else PLAIN

    def show_answers(self, predicted: PredictedRows | None, n_rows: int) -> None:
        """Show the answers for `n_rows` rows, or with None, empty cells under the old headings."""
        # One more row than there are answers keeps this table as long as the one beside it.
        cells, rows, colours = self.cells, range(n_rows + 1), theme.current()
        if predicted is None:
            cells.full_text = None
            cells.show_cells(cells.headings, rows, lambda _r, _c: "", lambda _r, _c: None)
            return
        headings, makers = zip(*_columns(predicted), strict=True)
        remarks, last = predicted.remarks, len(headings) - 1

        def text(row: int, place: int, in_full: bool = False) -> str:
            return str(makers[place](row, in_full)) if row < len(remarks) else ""

        def look(row: int, place: int) -> CellStyle:
            style = self._look_of_column(place)
            if row < len(remarks) and remarks[row]:
                ink, tint = colours.muted if place == last else "", colours.negative
                return replace(style, tint=tint, ink=ink, reason=remarks[row], strength=0.12)
            return style

        cells.full_text = partial(text, in_full=True)
        self.fit_columns(only_widen=not cells.show_cells(list(headings), rows, text, look))
        self.setColumnWidth(last, digits_width(12))  # and any spare room
