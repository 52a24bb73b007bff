"""A study that has been run: its specification, and its results as a table and charts."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from annsim.formatting import decimals_below
from annsim.i18n import _
from annsim.project.values.model_table import ModelTable
from annsim.project.values.run_result import RunResult
from annsim.project.values.study_specs import AnySpec
from annsim.stored_text import StoredEntry, StoredText
from annsim.value import NumberRows, Value

if TYPE_CHECKING:
    from annsim.project.project import Project

Entry = StoredEntry  # a cell of the table: text, a number, or None where there is no such number
SHOWN_KINDS = ("plain", "share")  # of the columns that have a place of their own on the screen


class Heading(Value):
    """The heading of one column in a study's table."""

    key: str  # in ASCII, for programs
    title: StoredText
    # A "share" runs from 0 to 1. A "spread" is the standard deviation of the last plain column or
    # share, and an "end" is one of the two ends of its interval. A "detail" is saved but not shown.
    kind: Literal["plain", "share", "spread", "end", "detail"] = "plain"
    # For a column whose entries are keys, such as "epochs": what people read in place of each.
    entry_titles: dict[str, StoredText] = Field(default_factory=dict)


class Series(Value):
    """One curve, or one set of points or bars, in a chart."""

    name: StoredText = ""
    x: tuple[float, ...]
    y: tuple[float | None, ...]
    below: tuple[float | None, ...] = ()  # the ends of the error bars, if there are any
    above: tuple[float | None, ...] = ()
    is_mark: bool = False  # a point to be picked out, such as the best

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        bars = {len(self.below), len(self.above)}
        if len(self.y) != len(self.x) or bars not in ({0}, {len(self.x)}):
            raise ValueError("the series' lists differ in length")
        return self


class Chart(Value):
    """The data and titles of one of a study's charts.

    Points and curves have x on the horizontal axis, bars are horizontal, and a map has `heights`.
    """

    kind: Literal["points", "curves", "bars", "map"]
    title: StoredText
    caption: StoredText = ""  # what the error bars are
    x_title: StoredText = ""
    y_title: StoredText = ""
    labels: tuple[StoredText, ...] = ()  # names to show in place of x = 0, 1, 2, …
    log_x: bool = False
    log_y: bool = False
    is_share: bool = False  # y runs from 0 to 1
    series: tuple[Series, ...] = Field(min_length=1)  # a map's one series holds its two axes
    heights: NumberRows | None = None  # [y, x]

    @model_validator(mode="after")
    def _check_map(self) -> Self:
        side = len(self.series[0].x)
        if self.kind == "map" and (
            self.heights is None or self.heights.shape != (side, side) or side < 2
        ):
            raise ValueError("the map's heights do not match its axes")
        return self


class Results(Value):
    """What a study found: a table, charts, and sentences on the findings and the method."""

    title: StoredText
    headings: tuple[Heading, ...]
    rows: tuple[tuple[Entry, ...], ...] = ()
    findings: tuple[StoredText, ...] = ()  # sentences on what the table shows
    method: StoredText = ""  # how the numbers were got, as a paper would say it
    charts: tuple[Chart, ...] = ()
    best: str | None = None  # the value that a sweep recommends
    pooled: dict[str, Any] = Field(default_factory=dict)  # a cross-validation's scores, by target

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        if any(len(row) != len(self.headings) for row in self.rows):
            raise ValueError("a row does not match the headings")
        return self

    def records(self) -> list[dict[str, Entry]]:
        """A dictionary for each row, as JSON and `pandas.DataFrame` take them."""
        keys = [heading.key for heading in self.headings]
        return [dict(zip(keys, map(_plain, row), strict=True)) for row in self.rows]

    def cells(self) -> list[list[Any]]:
        """The headings and the rows at full precision, for a spreadsheet."""
        titles: list[Entry] = [heading.title for heading in self.headings]
        rows = [titles, *map(self._with_titles, self.rows)]
        return [list(map(_plain, row)) for row in rows]

    def texts(self) -> list[list[str]]:
        """The headings and the rows for reading, with numbers as 4.8 ± 0.3 or 4.8 (4.3 to 5.2)."""
        titles = [heading.title for heading in self.headings if heading.kind in SHOWN_KINDS]
        return [titles, *(list(self._texts_of(self._with_titles(row))) for row in self.rows)]

    def _with_titles(self, row: tuple[Entry, ...]) -> list[Entry]:
        """A row with each key replaced by its title."""
        return [
            heading.entry_titles.get(entry, entry) if isinstance(entry, str) else entry
            for heading, entry in zip(self.headings, row, strict=True)
        ]

    def _texts_of(self, row: list[Entry]) -> Iterator[str]:
        kinds = [heading.kind for heading in self.headings]
        firsts = [place for place, kind in enumerate(kinds) if kind in SHOWN_KINDS]
        for first, after in pairwise([*firsts, len(row)]):
            if not isinstance(entry := row[first], float):
                yield "–" if entry is None else str(entry)
                continue
            beside = zip(row[first + 1 : after], kinds[first + 1 : after], strict=True)
            numbers = [
                entry,
                *(n for n, kind in beside if isinstance(n, float) and kind != "detail"),
            ]
            style = _style(numbers, after > first + 1, kinds[first] == "share")
            texts = [format(number + 0.0, style) for number in numbers]
            if len(texts) == 3:
                interval = _("{score} ({low} to {high})")
                yield interval.format(score=texts[0], low=texts[1], high=texts[2])
            else:
                yield " ± ".join(texts)


def _plain(entry: Entry) -> Entry:
    """An entry with any `Message` turned into an ordinary string, which every library accepts."""
    return str(entry) if isinstance(entry, str) else entry


def _style(numbers: list[float], keeps_zeros: bool, is_share: bool) -> str:
    """The format for a mean and its spread: about four digits, and the same decimals for both.

    A mean just below 1, such as an R², gets as many decimals as show that it is not 1.
    """
    mean, size = numbers[0], max(map(abs, numbers))
    if is_share:
        return f".{decimals_below(100, 100 * mean, 1)}%"
    if 0.9999 < mean < 1:
        return f".{decimals_below(1, mean, 4)}f"
    if 1e-3 <= size < 1e7 and (keeps_zeros or size >= 1e4):
        return f".{max(3 - math.floor(math.log10(size)), 0)}f"
    return ".4g"


class Study(Value):
    """A study that has been run, completely or in part."""

    spec: AnySpec
    fingerprint: str  # a hash of everything that the results depend on
    finished: int = Field(ge=0)  # runs
    planned: int = Field(ge=0)
    results: Results
    folds_key: str = ""  # the `ModelTable.folds_key` of the table whose folds it used, if any
    # The project's class weights, if they decided the classes that the study scored.
    class_weights: dict[str, dict[str, float]] = Field(default_factory=dict)
    # While it is unfinished: the result of each planned run, or None for one that is still to make.
    runs: tuple[RunResult | None, ...] = ()

    _table: ModelTable | None = PrivateAttr(None)
    _entrants: "tuple[Project, ...]" = PrivateAttr(())

    @property
    def entrants(self) -> "tuple[Project, ...]":
        """The runs of a race, each as a whole project, as far as it got.

        Only a race that has just been run has them. They are never saved with the study.
        """
        return self._entrants

    def with_entrants(self, entrants: "Iterable[Project]") -> Self:
        """A copy of the study that has these entrants."""
        copy = self.model_copy()
        copy._entrants = tuple(entrants)
        return copy

    @property
    def table(self) -> ModelTable | None:
        """The table of models with the study's rows added, until `with_study` takes it over."""
        return self._table

    def with_table(self, table: ModelTable | None) -> Self:
        """A copy of the study that has this table of models."""
        copy = self.model_copy()
        copy._table = table
        return copy

    @property
    def is_complete(self) -> bool:
        return self.finished == self.planned
