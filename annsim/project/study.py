"""A study that has been run: what was asked, and what came of it as a table and charts."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from annsim.project.study_specs import AnySpec
from annsim.value import NumberRows, Value

Entry = str | int | float | None  # None where there is no such number


class Heading(Value):
    key: str  # in ASCII, for programs
    title: str
    # A "share" runs from 0 to 1. A "spread" is the standard deviation of the column before it.
    kind: Literal["plain", "share", "spread"] = "plain"


class Series(Value):
    name: str = ""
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
    """ "points" and "curves" have x across; "bars" lie on their side; a "map" has `heights`."""

    kind: Literal["points", "curves", "bars", "map"]
    title: str
    caption: str = ""  # what the error bars are
    x_title: str = ""
    y_title: str = ""
    labels: tuple[str, ...] = ()  # where x counts 0, 1, 2, … through things with names
    log_x: bool = False
    log_y: bool = False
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
    title: str
    headings: tuple[Heading, ...]
    rows: tuple[tuple[Entry, ...], ...] = ()
    findings: tuple[str, ...] = ()  # sentences on what the table shows
    method: str = ""  # how the numbers were got, as a paper would say it
    charts: tuple[Chart, ...] = ()
    best: str | None = None  # the value that a sweep recommends

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        if any(len(row) != len(self.headings) for row in self.rows):
            raise ValueError("a row does not match the headings")
        return self

    def records(self) -> list[dict[str, Entry]]:
        """A dictionary for each row, as JSON and `pandas.DataFrame` take them."""
        keys = [heading.key for heading in self.headings]
        return [dict(zip(keys, row, strict=True)) for row in self.rows]

    def cells(self) -> list[list[Any]]:
        """The headings and the rows at full precision, for a spreadsheet."""
        return [[heading.title for heading in self.headings], *map(list, self.rows)]

    def texts(self, write: Callable[[float], str] = "{:.4g}".format) -> list[list[str]]:
        """The headings and the rows for reading, with each mean and its spread as 4.8 ± 0.3."""
        titles = [heading.title for heading in self.headings if heading.kind != "spread"]
        return [titles, *(list(self._texts_of(row, write)) for row in self.rows)]

    def _texts_of(self, row: tuple[Entry, ...], write: Callable[[float], str]) -> Iterator[str]:
        for place, (heading, entry) in enumerate(zip(self.headings, row, strict=True)):
            if heading.kind == "spread":
                continue
            if not isinstance(entry, float):
                yield "–" if entry is None else str(entry)
                continue
            has_spread = any(each.kind == "spread" for each in self.headings[place + 1 :][:1])
            spread = row[place + 1] if has_spread else None
            as_text = "{:.1%}".format if heading.kind == "share" else write
            if isinstance(spread, float):
                rounded = spread if heading.kind == "share" else float(f"{spread:.2g}")
                yield f"{as_text(entry)} ± {as_text(rounded)}"
            else:
                yield as_text(entry)


class Study(Value):
    spec: AnySpec
    fingerprint: str  # of all that the results depend on
    finished: int = Field(ge=0)  # runs
    planned: int = Field(ge=0)
    results: Results

    @property
    def is_complete(self) -> bool:
        return self.finished == self.planned
