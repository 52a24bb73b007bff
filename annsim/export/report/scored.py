"""The predictions on which a report's claims rest, and the summary with which it opens."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from annsim.analysis.scores.formulas import ActualVsPredicted, Scores
from annsim.analysis.scores.metrics import ByTarget, compare
from annsim.analysis.scores.table import score_text
from annsim.analysis.scores.titles import IN_UNITS, SCORE_TITLES
from annsim.analysis.verdict import HeldOutScores, verdicts
from annsim.data.coding import ClassCoding
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.export.report.blocks import (
    Block,
    Headline,
    HeadlineRow,
    Paragraph,
    ReportTable,
    with_minus,
)
from annsim.export.report.tables import MOST_TARGETS
from annsim.i18n import N_, _, listing, ngettext, paragraph_of
from annsim.project.compared_models import current_table, model_in_use
from annsim.project.model import learned_targets
from annsim.project.prediction.reliability import may_know_test_rows
from annsim.project.project import Project
from annsim.project.values.study import Study
from annsim.project.values.study_specs import CrossValidation
from annsim.stored_text import retranslated
from annsim.studies.run import is_stale

MOST_SUMMARISED, MOST_WITH_HEADLINES = 12, 4  # targets
ScoredRows = Literal["folds", "test", "validation", "training"]
ROWS_TITLES = {
    "folds": N_("the held-out rows"),
    "test": N_("the test rows"),
    "validation": N_("the validation rows"),
    "training": N_("the training rows"),
}


@dataclass(frozen=True)
class ScoredTarget:
    """One target's scores on the most honest rows that there are."""

    name: str
    rows: ScoredRows
    own: HeldOutScores
    shown: ActualVsPredicted  # what its plots show, which may include other subsets
    verdict: str = ""
    linear: HeldOutScores | None = None
    mean: HeldOutScores | None = None

    @property
    def rows_title(self) -> str:
        return _(ROWS_TITLES[self.rows])


def scored_targets(project: Project) -> list[ScoredTarget]:
    """Each target's scores: on the folds, or else the test, validation or training rows."""
    if found := verdicts(project):
        return [
            ScoredTarget(v.target, "folds", v.own, v.own.found, v.sentence, v.linear, v.mean)
            for v in found
        ]
    data = project.dataset
    if not (data.usable.any() and learned_targets(project)):
        return []
    try:
        compared = compare(project, project.kept_weights)
    except InputError:
        return []
    rows: ScoredRows = "training"
    if data.rows(Subset.test).size and not may_know_test_rows(project):
        rows = "test"
    elif data.rows(Subset.validation).size and not project.may_know_held_out_rows:
        rows = "validation"
    return [
        ScoredTarget(
            each.coding.name,
            rows,
            HeldOutScores.of(data, each.only(each.subsets == Subset[rows])),
            each,
        )
        for each in compared
    ]


def summary(
    project: Project, targets: list[ScoredTarget], scores: ByTarget, baseline: ByTarget
) -> Iterator[Block]:
    """The verdicts and the headline scores. A score of the training rows is never among them."""
    if not project.dataset.table.n_rows:
        yield Paragraph(_("The model was saved without its data, so it has no scores."), "verdict")
    if not targets:
        return
    if targets[0].rows == "training":
        yield from _without_held_out_rows(project)
        return
    if targets[0].rows != "folds":
        yield Paragraph(_one_split(targets[0]), "verdict")
    if len(targets) > MOST_WITH_HEADLINES:
        yield from (Paragraph(each.verdict) for each in targets[:MOST_SUMMARISED] if each.verdict)
        yield _headline_table(targets)
        return
    for target in targets:
        if target.verdict:
            yield Paragraph(target.verdict, "verdict")
        yield HeadlineRow(list(_headlines(project, target, baseline)))
        if target.rows == "folds" and project.dataset.rows(Subset.test).size and scores:
            yield Paragraph(_on_own_test_rows(target, scores[target.name]["test"]))


def main_scores(scores: HeldOutScores) -> tuple[str, str]:
    """The keys of the two scores by which models of a target are compared."""
    return ("accuracy", "log_loss") if scores.by_class else ("rmse", "r2")


def _headline_table(targets: list[ScoredTarget]) -> ReportTable:
    """The headlines of many targets."""
    rows = [
        [each.name, _(SCORE_TITLES[key]), with_interval(each.own, key)]
        for each in targets[:MOST_TARGETS]
        for key in main_scores(each.own)
    ]
    title = _("The scores for {rows}").format(rows=targets[0].rows_title)
    headings, note = [_("target"), _("score"), ""], _("The ranges are 90% intervals.")
    return ReportTable(title, headings, rows, n_text_columns=2, note=note)


def _on_own_test_rows(target: ScoredTarget, scores: Scores) -> str:
    """A sentence on the test rows, which are in no fold."""
    named = [
        f"{_(SCORE_TITLES[key])} = {with_minus(score_text(key, scores[key]))}"
        for key in main_scores(target.own)
    ]
    count = int(scores["rows"] or 0)
    return ngettext(
        "Those scores come from cross-validation. The {count:,} test row that was set aside gave "
        "{scores}.",
        "Those scores come from cross-validation. The {count:,} test rows that were set aside gave "
        "{scores}.",
        count,
    ).format(count=count, scores=listing(named))


def was_cross_validated(project: Project) -> bool:
    """Whether folds have scored this model, in a table or a study, or did so before an edit."""
    table = current_table(project) if model_in_use(project) else None
    has_folds = table is not None and table.rows.size > 0
    return has_folds or _has_outdated_table(project) or _cross_validation(project) is not None


def _has_outdated_table(project: Project) -> bool:
    table = project.model_table
    return table is not None and table.rows.size > 0 and current_table(project) is None


def _cross_validation(project: Project) -> Study | None:
    """The finished study that cross-validated the present set-up, if there is one."""
    studies = (s for s in project.studies if isinstance(s.spec, CrossValidation) and s.is_complete)
    return next((each for each in studies if not is_stale(project, each)), None)


def _without_held_out_rows(project: Project) -> Iterator[Paragraph]:
    if (study := _cross_validation(project)) is not None:
        sentence = _(
            "The model learned from every row, so it is judged by the cross-validation below."
        )
        yield Paragraph(sentence, "verdict")
        yield Paragraph(paragraph_of(retranslated(study.results).findings))
    elif _has_outdated_table(project):
        sentence = _(
            "The data has changed since the models were cross-validated, so this model has no "
            "held-out scores. Those below are of the training rows; fit again to learn how well "
            "it predicts new ones."
        )
        yield Paragraph(sentence, "verdict")
    elif project.starts_from_matlab:
        sentence = _(
            "MATLAB may have trained this network on any of these rows, so its scores do not show "
            "how well it predicts new ones."
        )
        yield Paragraph(sentence, "verdict")
    else:
        sentence = _(
            "No rows were held out from this model. Its scores are those of the training rows, "
            "and do not show how well it predicts new ones."
        )
        yield Paragraph(sentence, "verdict")


def _one_split(target: ScoredTarget) -> str:
    count = target.own.found.rows.size
    if target.rows == "test":
        sentence = ngettext(
            "The model was scored on {count:,} test row, which it did not learn from.",
            "The model was scored on {count:,} test rows, which it did not learn from.",
            count,
        )
    else:
        sentence = ngettext(
            "There is no test row. The model was scored on {count:,} validation row, which also "
            "guided its training, so the scores may be too good.",
            "There is no test row. The model was scored on {count:,} validation rows, which also "
            "guided its training, so the scores may be too good.",
            count,
        )
    return sentence.format(count=count)


def _headlines(project: Project, target: ScoredTarget, baseline: ByTarget) -> Iterator[Headline]:
    own, coding = target.own, target.own.found.coding
    linear = target.linear.scores if target.linear else {}
    if target.rows != "folds":
        linear = baseline.get(target.name, {}).get(target.rows, {})
    if (rare := own.rare_class) is not None and isinstance(coding, ClassCoding):
        label = coding.classes[rare]
        for key in ("recall", "precision"):
            case = f"{target.name} = {label}"
            title = _("{score} of {target}").format(score=_(SCORE_TITLES[key]), target=case)
            rival = score_text(key, target.linear.by_class[key][label]) if target.linear else ""
            beside = rival and _("linear model: {score}").format(score=rival)
            yield Headline(title, score_text(key, own.by_class[key][label]), beside)
    for key in ("accuracy", "log_loss") if own.by_class else ("r2", "rmse", "mae"):
        unit = project.dataset.table.column(target.name).unit if key in IN_UNITS else ""
        value, rival = (
            f"{with_minus(score_text(key, each.get(key)))} {unit}".strip()
            for each in (own.scores, linear)
        )
        beside = _("linear model: {score}").format(score=rival) if linear else ""
        if key == "accuracy" and target.mean:
            majority = score_text(key, target.mean.scores[key])
            beside += "\n" + _("commonest class: {score}").format(score=majority)
        ends = _interval_text(own, key).replace(" ", "\N{NO-BREAK SPACE}")
        yield Headline(
            _("{score} of {target}").format(score=_(SCORE_TITLES[key]), target=target.name),
            value,
            beside.strip(),
            ends and _("90% interval: {ends}").format(ends=ends),
        )


def _interval_text(scores: HeldOutScores, key: str) -> str:
    """A score's interval, as in "0.32 to 0.79", or "" if it has none."""
    if key not in scores.intervals:
        return ""
    low, high = (with_minus(score_text(key, end)) for end in scores.intervals[key])
    return _("{low} to {high}").format(low=low, high=high)


def with_interval(scores: HeldOutScores, key: str) -> str:
    """A score and its interval, as in "0.56 (0.32 to 0.79)"."""
    text, ends = with_minus(score_text(key, scores.scores[key])), _interval_text(scores, key)
    return _("{score} ({ends})").format(score=text, ends=ends) if ends else text
