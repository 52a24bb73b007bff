"""A plot as a Word chart, whose titles, axes and colours can be edited there.

Word's charts are Excel's. So XlsxWriter makes a workbook with the numbers and the chart, and the
Word file takes the chart's XML from it, and keeps the workbook for "Edit Data".
"""

import io
import math
import zipfile
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import xlsxwriter
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.oxml import serialize_part_xml
from docx.opc.part import Part
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, nsmap, qn
from docx.shared import Length
from docx.text.run import Run

from annsim.export.report.blocks import ReportScatter
from annsim.export.report.charts import BLUE, round_step
from annsim.export.report.word.styles import LATIN_FONT
from annsim.export.report.word.xml import writable
from annsim.project.values.study import Chart, Series

COLOURS = (BLUE, "#e07b18", "#1a9e77", "#b04fc4", "#cf3340", "#5d6a82", "#2a9fd6", "#8c6d31")
MARKERS = ("circle", "square", "triangle", "diamond")  # so that series differ in grey print too
DASHES = ("solid", "dash", "dash_dot", "square_dot")
FONT = {"name": LATIN_FONT, "size": 9, "bold": False, "color": "#000000"}
RULE, NO_LINE = {"color": "#404040", "width": 0.75}, {"none": True}
SHEET = "Sheet1"
# XlsxWriter leaves these switches out, as Excel 2007 did, but the standard's default for each is
# "on". Each is given with the path of the element that it follows.
SWITCHED_OFF = {
    "roundedCorners": "c:lang",
    "varyColors": "//c:scatterStyle | //c:grouping",
    "invertIfNegative": "//c:barChart/c:ser/c:spPr",
    "smooth": "//c:scatterChart/c:ser/c:yVal | //c:lineChart/c:ser/c:val",
    "noEndCap": "//c:errValType",
    "delete": "//c:scaling",
    "overlay": "//c:title/c:layout | //c:legend/c:layout",
}


def add_chart(run: Run, plot: Chart | ReportScatter, width: Length, height: Length) -> None:
    """Put a plot into a run of text."""
    story = run.part
    package, workbook = story.package, _ChartWorkbook(plot).contents()
    assert package is not None
    with zipfile.ZipFile(io.BytesIO(workbook)) as book:
        xml = book.read("xl/charts/chart1.xml")
    name = package.next_partname("/word/embeddings/chart%d.xlsx")
    numbers = Part(name, CONTENT_TYPE.SML_SHEET, workbook, package)
    name = package.next_partname("/word/charts/chart%d.xml")
    chart = Part(name, CONTENT_TYPE.DML_CHART, _for_word(xml), package)
    chart.load_rel(RELATIONSHIP_TYPE.PACKAGE, numbers, "rId1")
    relation, number = story.relate_to(chart, RELATIONSHIP_TYPE.CHART), story.next_id
    drawing = f"""
        <w:drawing {nsdecls("w", "wp", "a", "c", "r")}>
          <wp:inline distT="0" distB="0" distL="0" distR="0">
            <wp:extent cx="{width}" cy="{height}"/>
            <wp:docPr id="{number}" name="Chart {number}"/>
            <a:graphic>
              <a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">
                <c:chart r:id="{relation}"/>
              </a:graphicData>
            </a:graphic>
          </wp:inline>
        </w:drawing>"""
    run.element.append(parse_xml(drawing))


def _for_word(xml: bytes) -> bytes:
    """A workbook's chart, linked to that workbook and with its switches spelled out."""
    space: Any = parse_xml(xml)

    def found(path: str) -> list[Any]:
        return list(space.xpath(path, namespaces={"c": nsmap["c"]}))

    for name, follows in SWITCHED_OFF.items():
        for before in found(follows):
            if before.getparent().find(qn(f"c:{name}")) is None:
                before.addnext(OxmlElement(f"c:{name}", {"val": "0"}))
    found("//c:plotVisOnly")[0].addnext(OxmlElement("c:dispBlanksAs", {"val": "gap"}))
    link = OxmlElement("c:externalData", {qn("r:id"): "rId1"})
    link.append(OxmlElement("c:autoUpdate", {"val": "0"}))
    space.replace(found("c:printSettings")[0], link)
    return serialize_part_xml(space)


class _ChartWorkbook:
    """A workbook with one chart, and a column for each list of its numbers."""

    def __init__(self, plot: Chart | ReportScatter) -> None:
        self._stream, self._n_columns = io.BytesIO(), 0
        self._book = xlsxwriter.Workbook(self._stream, {"in_memory": True})
        self._sheet = self._book.add_worksheet(SHEET)
        if isinstance(plot, ReportScatter):
            chart = self._scatter(plot)
        else:
            chart = self._bars(plot) if plot.kind == "bars" else self._curves(plot)
        chart.set_title({"none": True})
        chart.set_chartarea({"border": NO_LINE})
        chart.set_plotarea({"fill": NO_LINE})
        self._sheet.insert_chart(0, self._n_columns + 1, chart)

    def contents(self) -> bytes:
        self._book.close()
        return self._stream.getvalue()

    def _column(self, title: str, cells: Sequence[float | str | None]) -> list[Any]:
        """Write a column under its title, and return where its cells are."""
        column, self._n_columns = self._n_columns, self._n_columns + 1
        for row, cell in enumerate([title, *cells]):
            if isinstance(cell, str):
                self._sheet.write_string(row, column, writable(cell))
            elif cell is not None:
                self._sheet.write_number(row, column, cell)
        return [SHEET, 1, column, max(len(cells), 1), column]

    def _numbers(self, series: Series, x_title: str, y_title: str) -> dict[str, Any]:
        """The options that give a series its name and its numbers."""
        across = self._column(x_title, series.x)
        up = self._column(series.name or y_title, series.y)
        return {"categories": across, "values": up, "name": [SHEET, 0, up[2]]}

    def _error_bars(self, series: Series, colour: str) -> dict[str, Any] | None:
        if not series.below:
            return None
        bars: dict[str, Any] = {"type": "custom", "line": {"color": colour, "width": 0.75}}
        for side, ends in (("minus", series.below), ("plus", series.above)):
            pairs = zip(series.y, ends, strict=True)
            lengths = [0 if y is None or end is None else abs(end - y) for y, end in pairs]
            bars[f"{side}_values"] = lengths
        return bars

    def _scatter(self, plot: ReportScatter) -> Any:
        chart = self._book.add_chart({"type": "scatter"})
        for series, colour, shape in zip(plot.series, plot.colours, cycle(MARKERS)):
            numbers = self._numbers(series, plot.x_title, plot.y_title)
            chart.add_series(numbers | {"marker": _marker(shape, colour, 4)})
        line = self._numbers(plot.line, plot.x_title, plot.y_title)
        chart.add_series(line | {"marker": {"type": "none"}, "line": RULE | {"dash_type": "dash"}})
        chart.set_x_axis(_axis(plot.x_title) | _limits(*plot.x_range))
        chart.set_y_axis(_axis(plot.y_title) | _limits(*plot.y_range))
        names = [each.name for each in plot.series] if len(plot.series) > 1 else []
        chart.set_legend(_legend([*names, ""]))
        return chart

    def _bars(self, plot: Chart) -> Any:
        chart, series = self._book.add_chart({"type": "bar"}), plot.series[0]
        chart.add_series(
            {
                "categories": self._column(plot.x_title, plot.labels),
                "values": self._column(plot.y_title, series.y),
                "x_error_bars": self._error_bars(series, "#000000"),
                "fill": {"color": "#8f9bea"},
                "gap": 60,
            }
        )
        # The first bar is at the top, and so the axis of the values crosses after the last.
        chart.set_y_axis(_axis("") | {"reverse": True, "crossing": "max", "interval_unit": 1})
        ends = [end for end in (0, *series.y, *series.below, *series.above) if end is not None]
        at_zero = {"label_position": "next_to", "crossing": None}
        chart.set_x_axis(_axis(plot.y_title) | at_zero | _limits_for(ends, is_logarithmic=False))
        chart.set_legend({"none": True})
        return chart

    def _curves(self, plot: Chart) -> Any:
        """Curves or points over numbers, or points over names."""
        chart = self._book.add_chart({"type": "line" if plot.labels else "scatter"})
        drawn = [_plottable(each, plot) for each in plot.series]
        looks = zip(cycle(COLOURS), cycle(MARKERS), cycle(DASHES))
        for series, (colour, shape, dash) in zip(drawn, looks, strict=False):
            options = self._numbers(series, plot.x_title, plot.y_title)
            if plot.labels:
                options["categories"] = self._column(plot.x_title, plot.labels)
            has_marks = plot.kind == "points" or series.is_mark
            is_joined = not (plot.labels or series.is_mark)
            options["marker"] = _marker(shape, colour, 7) if has_marks else {"type": "none"}
            line = {"color": colour, "width": 1.5, "dash_type": dash}
            options["line"] = line if is_joined else NO_LINE
            chart.add_series(options | {"y_error_bars": self._error_bars(series, colour)})
        across = [x for each in drawn for x in each.x]
        heights = [y for s in drawn for y in (*s.y, *s.below, *s.above) if y is not None]
        x_limits = {} if plot.labels else _limits_for(across, plot.log_x)
        chart.set_x_axis(_axis(plot.x_title) | x_limits)
        shares = _limits(0, 1) | {"num_format": "0%"}
        y_limits = shares if plot.is_share else _limits_for(heights, plot.log_y)
        chart.set_y_axis(_axis(plot.y_title) | y_limits)
        chart.set_legend(_legend([each.name for each in drawn]))
        return chart


def _plottable(series: Series, plot: Chart) -> Series:
    """A series in the order of x, without what a logarithmic axis cannot show.

    Over names, it has a point or a gap for every name.
    """
    places = {x: at for at, x in enumerate(series.x)}
    order: list[int | None] = [
        at
        for at in sorted(range(len(series.x)), key=series.x.__getitem__)
        if (y := series.y[at]) is not None
        and (y > 0 or not plot.log_y)
        and (series.x[at] > 0 or not plot.log_x)
    ]
    x = [series.x[at] for at in order if at is not None]
    if plot.labels:
        x = [float(place) for place in range(len(plot.labels))]
        order = [at if (at := places.get(each)) in order else None for each in x]
    lists = {"y": series.y, "below": series.below, "above": series.above}
    chosen = {n: [None if at is None else v[at] for at in order] for n, v in lists.items() if v}
    return series.but(x=x, **chosen)


def _marker(shape: str, colour: str, size: int) -> dict[str, Any]:
    return {"type": shape, "size": size, "fill": {"color": colour}, "border": NO_LINE}


def _legend(names: Sequence[str]) -> dict[str, Any]:
    """A legend of the series that have a name."""
    unnamed = [place for place, name in enumerate(names) if not name]
    return {"position": "top", "font": FONT, "delete_series": unnamed, "none": not any(names)}


def _axis(title: str) -> dict[str, Any]:
    return {
        # XlsxWriter would take a title such as "a!B1" for the address of a cell.
        "name": writable(title).replace("!", "!\N{WORD JOINER}"),
        "name_font": FONT | {"size": 10},
        "num_font": FONT,
        "line": RULE,
        "major_gridlines": {"visible": False},
        "major_tick_mark": "outside",
        "minor_tick_mark": "none",
        "label_position": "low",
        "crossing": "min",
    }


def _limits(low: float, high: float) -> dict[str, Any]:
    step = round_step(high - low)
    low, high = math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step
    return {"min": float(f"{low:.12g}"), "max": float(f"{high:.12g}"), "major_unit": step}


def _limits_for(values: Sequence[float], is_logarithmic: bool) -> dict[str, Any]:
    """The limits of an axis for some values. Word's own would often start it at 0."""
    if is_logarithmic:
        least = min((each for each in values if each > 0), default=1)
        return {"log_base": 10, "min": 10.0 ** math.floor(math.log10(least))}
    is_spread = bool(values) and 1e-150 < max(values) - min(values) < 1e150
    return _limits(min(values), max(values)) if is_spread else {}
