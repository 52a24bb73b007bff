"""The report of a series and of a plant."""

import docx
import numpy as np
import pytest

import annsim
from annsim.analysis.sequences.season_charts import season_charts
from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table
from annsim.data.split import Subset
from annsim.data.steps.kinds import Season, Transformation
from annsim.export.report.blocks import ReportFigure, ReportTable
from annsim.export.report.contents import report_of
from tests.export.models import stepped
from tests.export.report.test_report import blank_drawings, without_figures
from tests.logs import SEASON, write_sales, write_tank

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # notes on the tables


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    return annsim.fit(write_sales(tmp_path_factory.mktemp("sales") / "sales.csv"))


def parts_of(project, kind):
    blocks = report_of(project, blank_drawings).blocks
    return {each.title.split(" · ")[0]: each for each in blocks if isinstance(each, kind)}


def number(text):
    return float(text.replace(",", ""))


def test_a_series_has_its_forecast_as_a_table_and_its_charts_in_word(sales, tmp_path):
    sales.export(tmp_path / "report.docx")
    document = docx.Document(tmp_path / "report.docx")
    (table,) = (each for each in document.tables if each.cell(0, 0).text == "steps ahead")
    months, values = ([cell.text for cell in table.columns[at].cells[1:]] for at in (1, 2))
    assert months[::11] == ["2026-01-01", "2026-12-01"]
    assert list(map(number, values)) == pytest.approx(sales.forecast(), abs=0.5)
    captions = [each.text for each in document.paragraphs if each.text.startswith("Figure")]
    for title in "The forecast of sales", "Back-tests", "Error by step ahead", "Season":
        assert any(title in caption for caption in captions)
    assert len(document.inline_shapes) == len(captions)


def test_a_series_is_described_once_as_it_was_measured(sales):
    measured = sales.data.table.column("sales").values[sales.data.usable]
    (row,) = parts_of(sales, ReportTable)["The numeric columns, over the training rows"].rows
    assert row[:2] == ["sales", "target"]
    assert list(map(number, row[2:5])) == pytest.approx(
        [measured.min(), measured.max(), measured.mean()], rel=1e-3
    )


def test_the_methods_of_a_series_tell_of_its_back_tests_and_not_of_folds(sales):
    text = without_figures(sales).text
    assert "a model of earlier rows only" in text and "simulated paths" in text
    assert "cross-validation" not in text and "R²" not in text
    (season,) = sales.data.table.series_steps(sales.data.table.column("sales")).seasons
    assert f"{season.patterns[0, 11]:.6g}" in text  # or the equation could not be used


def test_a_plant_has_its_responses_and_the_warning_of_a_two_level_signal(tmp_path):
    project = annsim.fit(write_tank(tmp_path / "tank.csv", heights=(2, 8)), lags="auto")
    figures = parts_of(project, ReportFigure)
    assert list(figures) == ["Free run", "Step response", "Steady output", "Residuals"]
    assert "only 2 levels" in without_figures(project).text
    level = project.data.table.column("level").values
    mean, last_value, *_others = parts_of(project, ReportTable)["The errors of level"].rows
    assert number(mean[1]) == pytest.approx(level.std(), rel=0.02)
    assert number(last_value[1]) == pytest.approx(np.diff(level).std(), rel=0.02)


def test_a_network_of_ones_own_is_said_to_be_scored_on_its_test_rows(tmp_path):
    project = annsim.fit(write_tank(tmp_path / "tank.csv"), lags=1, hidden=3, rule="trainlm")
    steps = project.data.rows(Subset.test).size
    assert f"1 free run of {steps} steps, on the test rows" in without_figures(project).text


def test_the_season_of_a_logged_series_is_drawn_in_per_cent():
    months = np.arange(120)
    table = as_table({"month": months, "sales": 400 * SEASON[months % 12]})
    columns = table.column("month").but(role="ignored"), table.column("sales").but(role="target")
    table = stepped(
        table.but(columns=columns, lags={"sales": (1,)}),
        Transformation(column="sales"),
        Season(column="sales", period=12),
    )
    (chart,) = season_charts(Dataset.prepare(table).table, "sales")
    shares = SEASON / np.exp(np.log(SEASON).mean())
    assert chart.y_title == "% above the trend"
    assert chart.traces[0].y == pytest.approx(100 * (shares - 1), abs=0.5)
