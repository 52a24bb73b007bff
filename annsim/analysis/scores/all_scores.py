"""The full table of scores: a line for each target, model and subset of the rows."""

from collections.abc import Iterator
from dataclasses import dataclass

from annsim.analysis.scores.formulas import Scores
from annsim.analysis.scores.held_out import held_out_predictions
from annsim.analysis.scores.metrics import ByTarget, baseline_metrics, compare, metrics
from annsim.analysis.scores.table import score_text
from annsim.analysis.scores.titles import SCORE_TITLES
from annsim.data.cells import Cell
from annsim.data.sequences.back_tests import is_back_tested
from annsim.data.split import SUBSET_TITLES
from annsim.i18n import _
from annsim.project.compared_models import current_table, model_in_use, untrained
from annsim.project.project import Project
from annsim.project.values.model_table import ComparedModel, ModelTable
from annsim.rules.automatic.base import AutomaticRule

LEFT_OUT = ("mse",)  # which the RMSE gives
MACRO = ("precision", "recall", "f1")  # means over the classes; the summary gives each class's own


@dataclass(frozen=True)
class ScoreLine:
    """One model's scores for one target, on one subset of the rows."""

    target: str  # with its unit
    key: str  # of the model in the table of models, or "" if it is not there
    model: str
    subset: str
    scores: Scores
    is_in_use: bool


@dataclass(frozen=True)
class AllScores:
    """The lines of the table, by target and then by model."""

    lines: list[ScoreLine]

    @property
    def keys(self) -> list[str]:
        """The scores that any line has."""
        present = {key for line in self.lines for key in line.scores}.difference(LEFT_OUT)
        return [key for key in SCORE_TITLES if key in present]

    def cells(self) -> list[list[Cell]]:
        """The headings and the lines, with every digit."""
        keys = self.keys
        rows: list[list[Cell]] = [self._headings()]
        for line in self.lines:
            rows.append([line.target, line.model, line.subset, *map(line.scores.get, keys)])
        return rows

    def texts(self) -> list[list[str]]:
        """The headings and the lines, for reading."""
        keys, rows = self.keys, [list(map(str, self._headings()))]
        for line in self.lines:
            numbers = (score_text(k, line.scores[k]) if k in line.scores else "" for k in keys)
            rows.append([line.target, line.model, line.subset, *numbers])
        return rows

    def _headings(self) -> list[Cell]:
        return [_("target"), _("model"), _("subset"), *map(_heading, self.keys)]


def _heading(key: str) -> str:
    title = _(SCORE_TITLES[key])
    return _("macro {score}").format(score=title) if key in MACRO else title


def all_scores(project: Project) -> AllScores:
    """The scores of every model in a current table of models, and of the project's own network."""
    table, in_use = current_table(project), model_in_use(project)
    lines: list[ScoreLine] = []
    if project.trained and in_use is None and (table or not _is_from_old_table(project)):
        title = _("Your network {sizes}").format(sizes=project.network.sizes)
        lines += _lines(project, "", title, _titled(project, metrics(project)), True)
        if table is None:
            lines += _lines(
                project, "", _("Linear"), _titled(project, baseline_metrics(project)), False
            )
    for model in sorted(table.models if table else (), key=lambda each: each is not in_use):
        assert table is not None
        scores = _compared_scores(project, table, model)
        lines += _lines(project, model.key, model.title, scores, model is in_use)
    targets = list(dict.fromkeys(line.target for line in lines))
    return AllScores(sorted(lines, key=lambda line: targets.index(line.target)))


def _is_from_old_table(project: Project) -> bool:
    return project.model_table is not None and isinstance(project.stage.rule, AutomaticRule)


def _titled(project: Project, scores: ByTarget) -> ByTarget:
    """The scores, by each subset's title in place of its name. A sequence's are of one step."""
    title = _("{subset}, one step") if is_back_tested(project.dataset.table) else "{subset}"
    return {
        target: {title.format(subset=_(SUBSET_TITLES[name])): own for name, own in found.items()}
        for target, found in scores.items()
    }


def _held_out_title(table: ModelTable) -> str:
    if not table.steps_ahead.size:
        return _("held out")
    return _("held out, forecasts") if table.horizon else _("held out, free run")


def _compared_scores(project: Project, table: ModelTable, model: ComparedModel) -> ByTarget:
    """A model's held-out scores, and those of its weights if it has learned from all the rows."""
    found = held_out_predictions(project, model) if model.is_complete else []
    scores = {
        e.coding.name: {_held_out_title(table): e.pooled_scores()} for e in found if e.rows.size
    }
    if model.weights is not None:
        whole = compare(untrained(project, table, model), model.weights)
        for target, own in _titled(
            project, {each.coding.name: each.scores() for each in whole}
        ).items():
            scores.setdefault(target, {}).update(own)
    return scores


def _lines(
    project: Project, key: str, title: str, scores: ByTarget, is_in_use: bool
) -> Iterator[ScoreLine]:
    table = project.dataset.table
    names = {column.name for column in table.targets}
    for name, by_subset in scores.items():
        target = table.title_of(name) if name in names else name
        for subset, own in by_subset.items():
            yield ScoreLine(target, key, title, subset, own, is_in_use)
