"""A table of models at a glance: the headline scores, and a line for each model, as text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.scores.held_out import Interval, error_bound, score_intervals
from annsim.analysis.scores.new_rows import score_rows
from annsim.analysis.scores.table import score_text
from annsim.analysis.scores.titles import SCORE_TITLES, SHARES
from annsim.analysis.sequence_verdict import free_run_sentence
from annsim.analysis.verdict import HeldOutScores, Verdict, held_out_scores, models_as_good
from annsim.data.coding import ClassCoding
from annsim.data.column import Spellings
from annsim.data.dataset import Dataset
from annsim.errors import InputError
from annsim.formatting import decimals_below, percent, short_number, to_digits
from annsim.i18n import _, joined, listing
from annsim.project.compared_models import model_in_use
from annsim.project.prediction.new_rows import PredictedRows
from annsim.project.project import Project
from annsim.project.values.model_table import (
    LAST_SEASON,
    LAST_VALUE,
    MEAN,
    ComparedModel,
)

MOST_TIED_NAMED = 3
NEW_ROW_SCORES = ("r2", "rmse", "mae", "mape", "accuracy", "auc", "log_loss")


@dataclass(frozen=True)
class MainScore:
    """A score to be shown in large figures, with its interval and a simpler model's score."""

    title: str
    value: str
    unit: str = ""
    interval: str = ""
    beside: str = ""


@dataclass(frozen=True)
class ModelLine:
    """One model's line in the short table of models."""

    key: str
    title: str
    remark: str  # such as "lowest error"
    is_in_use: bool
    n_weights: int
    error: float | None  # the RMSE, or the log loss
    interval: Interval | None
    texts: tuple[str, str]  # of the error, and of R² or the accuracy


@dataclass(frozen=True)
class ModelLines:
    """The short table of models for one target."""

    headings: tuple[str, str]  # of the lines' `texts`
    lines: list[ModelLine]
    n_folds: int
    tie: str  # a sentence on the models that cannot be told from the best, if there are any

    def cells(self) -> list[list[str]]:
        """The headings and the lines as text, for pasting into a paper."""
        rows = [[_("model"), _("weights"), self.headings[0], _("90% interval"), self.headings[1]]]
        for line in self.lines:
            interval = interval_text("rmse", line.interval)
            rows.append([line.title, str(line.n_weights), line.texts[0], interval, line.texts[1]])
        return rows


def rounded(key: str, score: float | None) -> str:
    """A score to about three digits, which is as many as its interval can justify."""
    if score is None or key in SHARES:
        return score_text(key, score)
    if key in ("r2", "auc") and abs(score) < 10:
        return f"{score:z.{decimals_below(1, score, 2)}f}".replace("-", "−")
    return to_digits(score + 0.0, 3).replace("-", "−")


def rounded_alike(numbers: Sequence[float], size: float) -> list[str]:
    """Numbers that are to be compared, all with the decimals that give `size` two digits."""
    if not 1e-6 <= size < 1e9:
        return [short_number(number) for number in numbers]
    decimals = max(1 - math.floor(math.log10(size)), 0)
    return [
        f"{round(number, decimals) + 0.0:,.{decimals}f}".replace("-", "−") for number in numbers
    ]


def interval_text(key: str, interval: Interval | None) -> str:
    if interval is None:
        return ""
    if key in SHARES and interval[1] - interval[0] > 0.03:  # decimals would mean nothing
        return _("{low} to {high}").format(
            low=f"{100 * interval[0]:.0f}", high=f"{interval[1]:.0%}"
        )
    low, high = (rounded(key, end) for end in interval)
    if low == high:  # three digits cannot tell its ends apart
        low, high = (score_text(key, end).replace("-", "−") for end in interval)
    return _("{low} to {high}").format(low=low, high=high)


def bound_text(scores: HeldOutScores) -> str:
    """The error that nine in ten rows stay within, to two digits as in the verdict."""
    return "±" + to_digits(error_bound(scores.found), 2)


def main_scores(data: Dataset, verdict: Verdict) -> list[MainScore]:
    """The three scores that say most about a target."""
    own, linear, unit = verdict.own, verdict.linear, data.table.column(verdict.target).unit
    if isinstance(own.found.coding, ClassCoding):
        return _main_class_scores(data, verdict, own.found.coding)
    bound = _linear(f"{bound_text(linear)} {unit}") if linear else ""
    return [
        _main_score(verdict, "r2", _("R², held out")),
        _main_score(verdict, "rmse", _("Typical error (RMSE), held out"), unit),
        MainScore(_("9 in 10 held-out rows are within"), bound_text(own), unit, "", bound),
    ]


def _linear(score: str) -> str:
    return _("Linear model: {score}").format(score=score.strip())


def _main_score(verdict: Verdict, key: str, title: str, unit: str = "") -> MainScore:
    own, linear = verdict.own, verdict.linear
    beside = _linear(f"{rounded(key, linear.scores[key])} {unit}") if linear else ""
    if key == "accuracy" and linear and verdict.mean:
        beside = _("Linear: {linear}; majority: {majority}").format(
            linear=rounded(key, linear.scores[key]), majority=rounded(key, verdict.mean.scores[key])
        )
    interval = interval_text(key, own.intervals.get(key))
    return MainScore(title, rounded(key, own.scores[key]), unit, interval, beside)


def _main_class_scores(data: Dataset, verdict: Verdict, coding: ClassCoding) -> list[MainScore]:
    """Accuracy, AUC and log loss. A rare class leads instead, as accuracy would hide its fate."""
    accuracy = _main_score(verdict, "accuracy", _("Accuracy, held out"))
    if (rare := verdict.own.rare_class) is None:
        auc = _main_score(verdict, "auc", _("AUC, held out"))
        return [accuracy, auc, _main_score(verdict, "log_loss", _("Log loss, held out"))]
    label, scores = coding.classes[rare], []
    intervals = score_intervals(data, verdict.own.found, rare)
    titles = {"recall": _("Recall of {label}, held out"), "precision": _("Precision of {label}")}
    for key, title in titles.items():
        value = rounded(key, verdict.own.by_class[key][label])
        beside = (
            _linear(rounded(key, verdict.linear.by_class[key][label])) if verdict.linear else ""
        )
        interval = interval_text(key, intervals.get(key))
        scores.append(MainScore(title.format(label=label), value, "", interval, beside))
    return [*scores, accuracy]


def classes_in_order(scores: HeldOutScores) -> list[str]:
    """The names of a target's classes, with any rare class first."""
    names = list(scores.by_class["rows"])
    return sorted(names, key=lambda name: names.index(name) != scores.rare_class)


def model_lines(project: Project) -> list[ModelLines]:
    """For each target, the short table of the project's models. The table must be current."""
    table, data, in_use = project.model_table, project.dataset, model_in_use(project)
    assert table is not None
    close, tables = models_as_good(project), []
    remarks = _remarks(close, len(data.coding.targets))
    scored = [
        held_out_scores(project, model) if model.is_complete else [] for model in table.models
    ]
    for place, target in enumerate(data.coding.targets):
        keys = ("log_loss", "accuracy") if isinstance(target, ClassCoding) else ("rmse", "r2")
        keys = ("rmse", "mae") if table.steps_ahead.size else keys
        lines = []
        for model, scores in zip(table.models, scored, strict=True):
            found = scores[place].scores if scores else {}
            lines.append(
                ModelLine(
                    model.key,
                    model.title,
                    remarks.get(model.key, ""),
                    model is in_use,
                    model.n_weights,
                    found.get(keys[0]),
                    scores[place].intervals.get(keys[0]) if scores else None,
                    (rounded(keys[0], found.get(keys[0])), rounded(keys[1], found.get(keys[1]))),
                )
            )
        error, share = (_(SCORE_TITLES[key]) for key in keys)
        if keys[0] == "rmse" and (unit := data.table.column(target.name).unit):
            error = _("{score}, {unit}").format(score=error, unit=unit)
        tables.append(ModelLines((error, share), lines, table.n_folds, _tie(close)))
    return tables


def _remarks(close: list[ComparedModel], n_targets: int) -> dict[str, str]:
    """What sets a model apart, by its key. If the mean is as good as any, nothing does."""
    if not close or any(model.key == MEAN for model in close):
        return {}
    close = [close[0], *(m for m in close[1:] if m.key not in (LAST_VALUE, LAST_SEASON))]
    smallest = close[int(np.argmin([model.n_weights for model in close]))]
    lowest = _("lowest error") if n_targets == 1 else _("best overall")
    return {smallest.key: _("smallest good"), close[0].key: lowest}


def _tie(close: list[ComparedModel]) -> str:
    if len(close) < 2:
        return ""
    others = listing((model.title for model in close[1:]), MOST_TIED_NAMED)
    return _("These folds cannot tell {best} from {others}.").format(
        best=close[0].title, others=others
    )


def _named_score(key: str, score: float) -> str:
    if key == "mape":  # whose title is a column's heading, with the unit in it
        return f"MAPE {rounded(key, score)}%"
    return joined([_(SCORE_TITLES[key]), rounded(key, score)], " ")


def new_row_sentences(project: Project, predicted: PredictedRows) -> list[str]:
    """How well some new rows were predicted. There is nothing to say without the targets."""
    table, names = predicted.read.table, [each.name for each in project.dataset.table.targets]
    spellings = Spellings([column.name for column in table.columns])
    if not names or any(spellings.place_of(name) is None for name in names):
        return []
    try:
        scored = score_rows(project, table, predicted.prediction)
    except InputError as error:
        return [str(error)]
    sentences = [free_run_sentence(project.dataset, each) for each in scored.horizons]
    for target, found in scored.metrics.items():
        keys = [key for key in NEW_ROW_SCORES if found.get(key) is not None]
        scores = [_named_score(key, found[key]) for key in keys]
        sentence = _("Against the actual {target} in these rows: {scores}.")
        if scored.horizons:
            sentence = _("One step ahead, against the actual {target}: {scores}.")
        sentences.append(sentence.format(target=target, scores=listing(scores)))
        if "coverage" in found:
            sentence = _("The 90% intervals hold {share} of them.")
            sentences.append(sentence.format(share=percent(found["coverage"])))
    return [*sentences, *(note for note in scored.notes if note not in predicted.prediction.notes)]
