"""The model's scores for each target and subset, in the data's units."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QHeaderView

from annsim.analysis.metrics import metrics
from annsim.data.cells import Cell
from annsim.data.dataset import SUBSET_TITLES
from annsim.gui.document import Document
from annsim.gui.table_model import TextTable
from annsim.gui.views.base import View, has_rows
from annsim.gui.widgets import ShortLabel, column, figure, row
from annsim.i18n import N_, _
from annsim.project.project import Project

SCORE_TITLES = {
    "rows": N_("rows"),
    "accuracy": N_("accuracy"),
    "r": "R",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
    "mape": "MAPE %",
    "max_error": N_("largest error"),
    "mean": N_("mean"),
    "variance": N_("variance"),
    "clusters": N_("clusters in use"),
    "quantisation_error": N_("quantisation error (scaled)"),
    "topographic_error": N_("topographic error"),
    "unmatched": N_("rows with no cluster"),
    "purity": N_("purity"),
}
SHARES = ("accuracy", "topographic_error", "unmatched", "purity")


@dataclass(frozen=True)
class Sheet:
    subsets: list[str]
    row_names: list[str]
    cells: list[list[str]]
    numbers: list[list[float | None]]
    epoch: int


class Scores(View):
    name = "scores"
    title = N_("Scores")
    order = 40

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._caption, self.table = ShortLabel(look="caption"), TextTable()
        self.table.setProperty("look", "bare")
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setLayout(column(row(6, self._caption), self.table, spacing=0))

    @classmethod
    def applies(cls, project: Project) -> bool:
        return has_rows(project)

    def work_out(self, project: Project) -> Sheet:
        """Always of the kept weights, as these are the ones that predict."""
        by_target = metrics(project)
        row_names, cells, numbers = [], [], []
        for target, scores in by_target.items():
            prefix = f"{target[:24]}: " if len(by_target) > 1 else ""
            for key in (key for key in SCORE_TITLES if key in next(iter(scores.values()))):
                row_names.append(prefix + _(SCORE_TITLES[key]))
                numbers.append([each[key] for each in scores.values()])
                cells.append([_score_text(key, number) for number in numbers[-1]])
        subsets = [_(SUBSET_TITLES[name]) for name in scores]
        return Sheet(subsets, row_names, cells, numbers, project.kept_epoch)

    def draw(self, picture: Sheet) -> None:
        cells = picture.cells
        self.table.cells.show_cells(picture.subsets, picture.row_names, lambda r, c: cells[r][c])
        caption = _("The model of epoch {epoch:,}, in the data's units")
        self._caption.setText(caption.format(epoch=picture.epoch))

    def rows(self, picture: Sheet) -> Iterable[Sequence[Cell]]:
        yield [_("score"), *picture.subsets]
        for name, numbers in zip(picture.row_names, picture.numbers, strict=True):
            yield [name, *numbers]


def _score_text(key: str, score: float | None) -> str:
    if key in ("rows", "clusters"):
        return f"{score:,}"
    return f"{score:.1%}" if key in SHARES else figure(score)
