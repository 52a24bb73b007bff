"""The model's scores for each target and subset, in the data's units, beside a linear model's."""

from collections.abc import Iterable, Sequence

from annsim.analysis.scores.baseline import LOGISTIC_RULE, is_logistic
from annsim.analysis.scores.metrics import baseline_metrics, metrics
from annsim.analysis.scores.titles import SCORE_TITLES
from annsim.data.cells import Cell
from annsim.data.dataset import SUBSET_TITLES
from annsim.gui.state.document import Document
from annsim.gui.views.base import View, has_rows
from annsim.gui.views.scores.score_table import ScoreSheet, ScoreTable, score_text
from annsim.gui.widgets.basic import ShortLabel, column, row
from annsim.i18n import N_, _
from annsim.project.model import learned_targets
from annsim.project.project import Project


class Scores(View):
    name = "scores"
    title = N_("Scores")
    help = N_(
        "How good the model is, in the data's units, beside a linear model that was fitted to the "
        "same training rows. Only the test rows give an honest score. R is the correlation of "
        "predicted with actual, and R² = 1 − MSE / variance, so it is not the square of R. MAPE "
        "is undefined if an actual value is 0. Precision, recall, F1 and AUC are means over the "
        "classes."
    )
    order = 290

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._caption, self.table = ShortLabel(look="caption"), ScoreTable(_(self.title), document)
        top_row = row(6, self._caption, None, self.table.copier)
        self.setLayout(column(top_row, self.table, spacing=0))

    @classmethod
    def applies(cls, project: Project) -> bool:
        return has_rows(project)

    def compute(self, project: Project) -> tuple[ScoreSheet, int]:
        """Always of the kept weights, as these are the ones that predict."""
        if project.data and learned_targets(project) and is_logistic(project.data):
            self.document.background.compiler.ensure(LOGISTIC_RULE)
        by_target, baseline = metrics(project), baseline_metrics(project)
        row_names, cells, numbers, targets = [], [], [], []
        for target, scores in by_target.items():
            title = project.data.table.title_of(target) if project.data else target
            columns = [*scores.values(), *baseline.get(target, {}).values()]
            for key in (key for key in SCORE_TITLES if key in columns[0]):
                row_names.append(_(SCORE_TITLES[key]))
                targets += [title] * (len(by_target) > 1)
                numbers.append([each.get(key) for each in columns])
                cells.append([score_text(key, number) for number in numbers[-1]])
        subsets = [_(SUBSET_TITLES[name]) for name in scores]
        linear = [_("linear, {subset}").format(subset=subset) for subset in subsets if baseline]
        headings = [_("score"), *subsets, *linear]
        return ScoreSheet(
            headings, row_names, numbers, cells, len(subsets), targets
        ), project.kept_epoch

    def draw(self, picture: tuple[ScoreSheet, int]) -> None:
        sheet, epoch = picture
        self.table.show_sheet(sheet)
        caption = _("The model of epoch {epoch:,}, in the data's units")
        self._caption.setText(caption.format(epoch=epoch))

    def rows(self, picture: tuple[ScoreSheet, int]) -> Iterable[Sequence[Cell]]:
        return picture[0].rows()
