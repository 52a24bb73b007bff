"""A classifier's held-out results: its confusion matrix, each class's scores, and ROC curves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from annsim.analysis.scores.classes import Roc, confusion
from annsim.analysis.scores.table import score_text
from annsim.analysis.scores.titles import SCORE_TITLES
from annsim.analysis.summary import classes_in_order
from annsim.analysis.verdict import Verdict
from annsim.data.cells import Cell
from annsim.gui.files.figures import FigureCommands
from annsim.gui.pages.results.card import Commands, ResultCard, figure_commands, table_commands
from annsim.gui.pages.results.decision import DecisionControls
from annsim.gui.plots.figure import LEAST_SIZE, figure_of_widget
from annsim.gui.state.document import Document
from annsim.gui.views.scores.confusion import ConfusionCounts, ConfusionMatrixWidget, matrix_rows
from annsim.gui.views.scores.roc import RocPage, curves_of, roc_rows
from annsim.gui.views.scores.score_table import ScoreSheet, ScoreTable
from annsim.gui.widgets.basic import boxed, column, divider
from annsim.gui.widgets.controls import Switch
from annsim.i18n import _

CLASS_SCORES = ("rows", "recall", "precision", "f1")
CLASSES_IN_SIGHT = 5
LARGEST_CELL = (110, 150)  # pixels high and wide


@dataclass(frozen=True)
class ClassResults:
    """What the card shows of one target."""

    target: str
    counts: ConfusionCounts
    sheet: ScoreSheet  # a line for each class, the rare one first
    curves: dict[str, Roc]
    rarest: str

    @classmethod
    def of(cls, verdict: Verdict) -> "ClassResults":
        found, by_class, names = (
            verdict.own.found,
            verdict.own.by_class,
            classes_in_order(verdict.own),
        )
        classes = tuple(by_class["rows"])
        columns = [(key, _(SCORE_TITLES[key]), by_class[key]) for key in CLASS_SCORES]
        if verdict.mean is not None:
            columns.append(("recall", _("recall, majority rule"), verdict.mean.by_class["recall"]))
        sheet = ScoreSheet(
            [_("class"), *(title for _key, title, _scores in columns)],
            names,
            [[scores[name] for *_words, scores in columns] for name in names],
            [[score_text(key, scores[name]) for key, _title, scores in columns] for name in names],
            len(CLASS_SCORES),
        )
        counts = ConfusionCounts(classes, confusion(found.actual, found.predicted, len(classes)))
        rarest = min(reversed(classes), key=lambda name: by_class["rows"][name] or 0)
        curves = curves_of(found, classes, classes.index(rarest))
        return cls(verdict.target, counts, sheet, curves, rarest)


class ClassesCard(ResultCard):
    """The matrix or the ROC curves, above the scores by class and the controls of the decision."""

    def __init__(self, document: Document, figures: FigureCommands) -> None:
        self._figures = figures
        self.results: ClassResults | None = None
        self.matrix, self.roc = ConfusionMatrixWidget(LARGEST_CELL), RocPage()
        self.matrix.setAccessibleName(_("Confusion"))
        self.roc.plot.setAccessibleName("ROC")
        self.table, self.decision = ScoreTable(_("By class"), document), DecisionControls(document)
        self.table.cells.headerDataChanged.connect(self._fit_table)  # as its headings may wrap
        self.table.setTabKeyNavigation(False)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.matrix)
        self._pages.addWidget(self.roc)
        parts = column(self._pages, self.table, divider(), self.decision)
        parts.setStretchFactor(self._pages, 1)
        title, remark = _("Predicted against actual"), _("by models that had not seen the row")
        super().__init__(title, remark, boxed(parts), self._menu_commands)
        self.switch = Switch({"matrix": _("Matrix"), "roc": "ROC"})
        self.switch.switched.connect(self._turn)
        self.top_row.insertWidget(self.top_row.indexOf(self.more), self.switch)

    def show_results(self, results: ClassResults) -> None:
        self.results, self.matrix.counts = results, results.counts
        self.matrix.update()
        self.roc.show_curves(results.curves)
        self.table.show_sheet(results.sheet)
        self._fit_table()
        self.decision.show_target(results.target, results.counts.classes, results.rarest)

    def _fit_table(self) -> None:
        self.table.setFixedHeight(self.table.height_for(CLASSES_IN_SIGHT) + 6)

    def _turn(self) -> None:
        self._pages.setCurrentWidget(self.roc if self.switch.chosen == "roc" else self.matrix)

    def _menu_commands(self) -> Commands:
        results, is_roc = self.results, self.switch.chosen == "roc"
        assert results is not None

        def make() -> QWidget:
            if is_roc:
                page = RocPage()
                page.show_curves(results.curves)
                page.plot.set_export_mode(True)
                return page
            matrix = ConfusionMatrixWidget(LARGEST_CELL)
            matrix.counts = results.counts
            return matrix

        def shown() -> Iterable[Sequence[Cell]]:
            return [results.sheet.headings, *results.sheet.as_shown()]

        name = "ROC" if is_roc else _("Confusion")
        exact = (
            partial(roc_rows, results.curves) if is_roc else partial(matrix_rows, results.counts)
        )
        picture = figure_commands(self._figures, figure_of_widget(name, LEAST_SIZE, make))
        return {**picture, **table_commands(self._figures, name, shown, exact)}
