"""The table of a model's scores, which the window, the report and the command line all show."""

from dataclasses import dataclass

from annsim.analysis.scores.disclosure import disclosure
from annsim.analysis.scores.metrics import ByTarget
from annsim.analysis.scores.titles import COUNTS, SCORE_TITLES, SHARES
from annsim.data.split import SUBSET_TITLES, Subset
from annsim.formatting import near_one, percent, short_number, to_digits
from annsim.i18n import N_, _
from annsim.project.compared_models import model_in_use
from annsim.project.project import Project


@dataclass(frozen=True)
class TargetScores:
    """One target's scores: a row for each score, and a column for each subset of each model."""

    target: str
    title: str  # the target's name, with its unit
    headings: list[str]  # the model's subsets, and then the linear model's
    n_own: int  # how many of those columns are the model's
    rows: dict[str, list[float | None]]  # by the score's key in `SCORE_TITLES`
    disclosure: str  # to be shown with the scores, unless it is empty

    def texts(self) -> list[list[str]]:
        """Each row as text: the score's title, and then its values."""
        return [
            [_(SCORE_TITLES[key]), *(score_text(key, value) for value in values)]
            for key, values in self.rows.items()
        ]


def score_tables(project: Project, scores: ByTarget, baseline: ByTarget) -> list[TargetScores]:
    """For each target, the model's `metrics` beside its `baseline_metrics`."""
    tables, note = [], disclosure(project)
    titles = dict(SUBSET_TITLES)
    if model_in_use(project) and not project.dataset.rows(Subset.test).size:
        titles["test"] = N_("held out")  # with no row set aside, these are the folds' scores
    for target, own in scores.items():
        linear = baseline.get(target, {})
        columns = [*own.values(), *linear.values()]
        keys = [key for key in SCORE_TITLES if any(key in column for column in own.values())]
        headings = [_(titles[name]) for name in own]
        headings += [_("linear, {subset}").format(subset=_(titles[n])) for n in linear]
        rows = {key: [column.get(key) for column in columns] for key in keys}
        title = project.dataset.table.title_of(target)
        tables.append(TargetScores(target, title, headings, len(own), rows, note))
    return tables


def score_text(key: str, score: float | None) -> str:
    """A score formatted for display. `key` says which score it is."""
    if score is None:
        return short_number(None)
    if key in COUNTS:
        return f"{score:,.0f}"
    if key in SHARES:
        return percent(score)
    if key in ("r", "r2", "auc") and abs(score) < 10:
        return near_one(score)
    return to_digits(score, 4) if abs(score) < 1e4 else short_number(score)
