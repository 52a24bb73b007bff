"""The tables of a report, as text that is ready to be set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from annsim.analysis import choice as choices
from annsim.analysis.metrics import Scores, metrics
from annsim.analysis.score_text import SCORE_TITLES, SHARES
from annsim.data.coding import ClassCoding, ColumnCoding
from annsim.data.dataset import SUBSET_TITLES
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.faults import learned_targets
from annsim.project.project import Project
from annsim.project.study import Results

MOST_COLUMNS, MOST_CLASSES, MOST_HEADLINES, MOST_STUDY_ROWS = 60, 12, 4, 40

ByTarget = dict[str, dict[str, Scores]]


@dataclass(frozen=True)
class Sheet:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    n_words: int = 1  # how many columns hold words, before those that hold numbers
    stressed: Sequence[int] = ()  # rows
    note: str = ""


@dataclass(frozen=True)
class Headline:
    title: str
    value: str
    beside: str


def figure(number: float | None, key: str = "") -> str:
    """A measured number, to about four digits. `key` says which score it is."""
    if number is None:
        return "–"
    if key in SHARES:
        return f"{number:.1%}"
    if key in ("r", "r2") and abs(number) < 10:
        return f"{number:.4f}".replace("-", "−")
    is_whole = isinstance(number, int) or 1e4 <= abs(number) < 1e7
    return (f"{number:,.0f}" if is_whole else f"{number:.4g}").replace("-", "−")


def scores_of(project: Project) -> ByTarget:
    """None for a project that has no rows, or that gives no answer for a row."""
    if project.data is None or not project.data.usable.any():
        return {}
    try:
        return metrics(project)
    except InputError:
        return {}


def score_sheets(scores: ByTarget) -> Iterator[Sheet]:
    for target, by_subset in list(scores.items())[:MOST_COLUMNS]:
        keys = [key for key in next(iter(by_subset.values())) if key in SCORE_TITLES]
        rows = [
            [_(SUBSET_TITLES[name]), *(figure(each[key], key) for key in keys)]
            for name, each in by_subset.items()
        ]
        yield Sheet(
            _("Scores for {target}, in the data's units").format(target=target),
            [_("subset"), *(_(SCORE_TITLES[key]) for key in keys)],
            rows,
            stressed=[place for place, name in enumerate(by_subset) if name == "test"],
        )


def headlines(scores: ByTarget) -> Iterator[Headline]:
    """The chief scores, on the rows that had the least say in the model."""
    wanted = ("r2", "rmse", "mae", "accuracy")
    for target, by_subset in list(scores.items())[:MOST_HEADLINES]:
        subset, found = list(by_subset.items())[-1]
        keys = [key for key in wanted if key in found][: max(MOST_HEADLINES // len(scores), 1)]
        for key in keys:
            title = _("{score}, {subset} rows")
            title = title.format(score=_(SCORE_TITLES[key]), subset=_(SUBSET_TITLES[subset]))
            yield Headline(title, figure(found[key], key), target)


def choice_sheets(project: Project) -> list[Sheet]:
    """What the automatic fit tried, if it made this model."""
    choice = choices.standing_choice(project)
    if choice is None or project.data is None:
        return []
    rows = [
        [
            choices.model_title(each.candidate),
            choices.training_title(each.candidate),
            figure(each.error),
        ]
        for each in choice.trials
    ]
    headings = [_("model"), _("training"), choices.error_title(project.data)]
    title = _("The models that were compared; the chosen one is in bold")
    return [Sheet(title, headings, rows, n_words=2, stressed=[choice.chosen])]


def study_sheets(results: Results) -> list[Sheet]:
    """A longer table is only the points of its charts, which say it better."""
    if not results.rows or (len(results.rows) > MOST_STUDY_ROWS and results.charts):
        return []
    headings, *rows = results.texts()
    n_words = len(list(takewhile(lambda entry: isinstance(entry, str), results.rows[0])))
    return [Sheet(results.title, headings, rows, max(n_words, 1))]


def column_sheets(project: Project) -> list[Sheet]:
    """The columns that the model uses. Those that it ignores are not even named."""
    assert project.data is not None
    roles = [(coding, _("input")) for coding in project.data.coding.inputs]
    roles += [(coding, _("target")) for coding in learned_targets(project)]
    roles, n_more = roles[-MOST_COLUMNS:], len(roles) - MOST_COLUMNS
    numbers = [
        [coding.name, role, *_summary(coding)]
        for coding, role in roles
        if not isinstance(coding, ClassCoding)
    ]
    categories = [
        [coding.name, role, *_summary(coding)]
        for coding, role in roles
        if isinstance(coding, ClassCoding)
    ]
    note = _("Inputs that are not listed: {count:,}").format(count=n_more) if n_more > 0 else ""
    statistics = [_("lowest"), _("highest"), _("mean"), _("deviation")]
    sheets = [
        Sheet(
            _("The numeric columns, over the training rows"),
            [_("column"), _("role"), *statistics],
            numbers,
            n_words=2,
            note=note,
        ),
        Sheet(_("The categories"), [_("column"), _("role"), _("classes")], categories, n_words=3),
    ]
    return [sheet for sheet in sheets if sheet.rows]


def _summary(coding: ColumnCoding) -> list[str]:
    if isinstance(coding, ClassCoding):
        more = ["…"] * (len(coding.classes) > MOST_CLASSES)
        return [_(", ").join([*coding.classes[:MOST_CLASSES], *more])]
    return [figure(each) for each in (coding.lowest, coding.highest, coding.mean, coding.deviation)]
