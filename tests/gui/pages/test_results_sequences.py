"""The Results page of a series and of a plant."""

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

import annsim
from annsim.analysis.scores.new_rows import score_any
from annsim.data.readers.read import read_table
from annsim.data.split import Subset
from annsim.gui.pages.results.sequences.plant_summary import PlantSummary
from annsim.gui.pages.results.sequences.series_summary import SeriesSummary
from annsim.project.project import Project
from annsim.project.runs.precompile import SEQUENCE, compile_job
from annsim.project.templates.registry import TEMPLATES
from tests.gui.clipping import clipped_text
from tests.logs import SEASON, steady_level, write_sales, write_tank

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # notes on the tables and forecasts


@pytest.fixture(scope="module", autouse=True)
def compiled():
    compile_job(SEQUENCE)


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    return annsim.fit(write_sales(tmp_path_factory.mktemp("sales") / "sales.csv"))


@pytest.fixture(scope="module")
def tank(tmp_path_factory):
    return annsim.fit(write_tank(tmp_path_factory.mktemp("tank") / "tank.csv"), lags="auto")


@pytest.fixture(scope="module")
def lagged():
    return TEMPLATES["lagged_bp"].apply(Project()).train(epochs=10)


def on_tab(user, name):
    user.window.resize(1366, 740)
    user.window.show_results(name)
    user.settle()
    user.settle()
    return user.window.results_page.contents[user.window.results_page.tab]


def summary_of(user, kind):
    (summary,) = on_tab(user, "summary").findChildren(kind)
    return summary


def number(text):
    return float(text.replace(",", ""))


def cells_of(table):
    cells = table.cells
    return [[cells.text(r, c) for c in range(cells.columnCount())] for r in range(cells.n_rows)]


def test_the_forecast_is_drawn_listed_and_copied_with_its_dates_and_band(start_annsim, sales):
    user = start_annsim(sales)
    cards = summary_of(user, SeriesSummary).forecast
    _measured, ahead = cards.chart.plots.plot.curves
    assert ahead.line.getData()[1][1:] == pytest.approx(sales.forecast())
    assert not ahead.band.path().isEmpty()
    dates, *numbers = zip(*cells_of(cards.sheet), strict=True)
    values, low, high = (np.array([*map(number, cells)]) for cells in numbers)
    assert (dates[0], dates[-1]) == ("2026-01-01", "2026-12-01")
    assert values == pytest.approx(sales.forecast(), abs=0.5)
    assert (low < values).all() and (values < high).all()
    user.click(cards.copier)
    lines = QApplication.clipboard().text().splitlines()
    assert len(lines) == 13 and "2026-12-01" in lines[-1]


def test_the_linear_link_is_named_and_hidden_neurons_are_one_click_away(start_annsim, sales):
    user = start_annsim(sales)
    summary = summary_of(user, SeriesSummary)
    assert "linear link alone" in summary.verdict.text() and len(sales.network.layers) == 2
    user.click(summary.to_hidden)
    summary = summary_of(user, SeriesSummary)
    assert len(user.project.network.layers) == 3 and not summary.to_hidden.isVisible()
    assert summary.forecast.found.as_array() == pytest.approx(user.project.forecast())


def test_a_longer_forecast_offers_back_tests_of_its_length(start_annsim, sales):
    user = start_annsim(sales)
    summary = summary_of(user, SeriesSummary)
    assert not summary.refitter.isVisible()
    user.type_into(summary.forecast.steps.lineEdit(), "18")
    user.settle()
    assert summary.forecast.sheet.cells.n_rows == 18
    user.click(summary.refitter)
    summary = summary_of(user, SeriesSummary)
    assert summary.by_step.plots.chart.traces[-1].x[-1] == summary.forecast.steps.value() == 18
    assert not summary.refitter.isVisible()
    user.document.undo()
    assert user.project.model_table is sales.model_table


def test_no_score_claims_more_steps_than_the_back_tests_reached(start_annsim, tmp_path):
    user = start_annsim(annsim.fit(write_sales(tmp_path / "sales.csv"), horizon=100))
    summary = summary_of(user, SeriesSummary)
    assert summary.forecast.steps.value() == 100 and "Up to 60 steps" in summary.verdict.text()
    assert "up to 60 steps" in user.window.results_page.sentence()


def test_the_season_is_drawn_by_month_wherever_the_rows_end(start_annsim, tmp_path):
    user = start_annsim(annsim.fit(write_sales(tmp_path / "sales.csv", n_months=115)))
    season = on_tab(user, "back_tests").seasons[0].plots.chart
    assert season.x_labels[::11] == ("Jan", "Dec")
    shares = SEASON / np.exp(np.log(SEASON).mean())
    assert season.traces[0].y == pytest.approx(100 * (shares - 1), abs=4)


def test_stacked_series_are_shown_one_at_a_time_and_saved_together(start_annsim, tmp_path):
    path = write_sales(tmp_path / "shops.csv", ["north", "south"])
    user = start_annsim(annsim.fit(path, group="shop"))
    cards = summary_of(user, SeriesSummary).forecast
    north = cards.chart.plots.chart.traces[1].y
    cards.series.activated.emit(cards.series.findText("south"))
    user.settle()
    assert cards.chart.plots.chart.traces[1].y == pytest.approx(2 * north, rel=0.1)
    user.click(cards.saver)
    user.give_file(tmp_path / "ahead.xlsx")
    user.settle()
    saved = read_table(tmp_path / "ahead.xlsx")
    assert saved.column("shop").labels == ("north", "south") and saved.n_rows == 24


def test_a_plant_has_its_input_under_its_output_and_its_static_curve(start_annsim, tank):
    summary = summary_of(start_annsim(tank), PlantSummary)
    assert [strip.left.name for strip in summary.run.plots.strips] == ["valve"]
    (curve,) = summary.steady.plots.chart.traces
    assert curve.y == pytest.approx(steady_level(curve.x), rel=0.05)
    assert summary.step.plots.chart and summary.residuals.plots.chart
    assert not summary.warnings.isVisible()


def test_a_two_level_signal_is_warned_of(start_annsim, tmp_path):
    project = annsim.fit(write_tank(tmp_path / "tank.csv", heights=(2, 8)), lags="auto")
    summary = summary_of(start_annsim(project), PlantSummary)
    assert "only 2 levels" in summary.warnings.text()
    assert summary.steady.plots.chart.traces[0].is_limit


def test_one_step_shows_the_predictions_of_the_test_rows(start_annsim, lagged):
    user = start_annsim(lagged)
    summary, test = summary_of(user, PlantSummary), lagged.data.rows(Subset.test)
    user.click(summary.mode.buttons["step"])
    predicted = lagged.predict(lagged.data.table)[test]
    assert summary.run.plots.chart.traces[-1].y == pytest.approx(predicted)
    error = np.sqrt(np.mean((lagged.data.table.column("y").values[test] - predicted) ** 2))
    assert float(summary.scores[1].value.score.value) == pytest.approx(error, rel=0.01)
    assert [name for name, _error in cells_of(summary.rivals.table)] == [
        "Mean",
        "Last value",
        "Linear model",
        "This model",
    ]


def test_a_second_record_is_scored_as_the_command_scores_it(start_annsim, tank, tmp_path):
    user, path = start_annsim(tank), write_tank(tmp_path / "monday.csv", seed=1)
    summary = summary_of(user, PlantSummary)
    own = summary.verdict.text()
    user.click(summary.scorer)
    user.give_file(path)
    user.settle()
    user.settle()
    shown = float(summary.scores[0].value.score.value)
    assert shown == pytest.approx(score_any(tank, path).metrics["level"]["free_run_rmse"], rel=0.01)
    assert "monday" in summary.run.remark.text() and summary.verdict.text() != own
    user.click(summary.closer)
    user.settle()
    assert summary.verdict.text() == own and summary.models.isVisible()


def test_a_forecast_follows_the_inputs_that_are_typed(start_annsim, lagged, tmp_path):
    user = start_annsim(lagged)
    cards = on_tab(user, "forecast")
    assert "assumes that u stays" in cards.notes.text()
    cells, held = cards.sheet.cells, cards.found.as_array()
    cells.setData(cells.index(2, 0), "open")
    assert "“open” is not one" in cards.problem.text()
    cells.setData(cells.index(2, 0), "0,5")
    user.click(cards.saver)
    user.give_file(tmp_path / "ahead.xlsx")
    user.settle()
    saved = read_table(tmp_path / "ahead.xlsx")
    u, y = saved.column("u").values, saved.column("y_predicted").values
    past_u, past_y = (each.values for each in lagged.data.table.columns)
    assert u == pytest.approx([past_u[-1]] * 2 + [0.5] * 18)
    longer = {"u": np.r_[past_u, u], "y": np.r_[past_y, y]}
    assert y == pytest.approx(lagged.predict(longer)[-20:])
    cells.setData(cells.index(20, 0), "40")
    user.settle()
    assert cards.steps.value() == 21 and "step 21, u leaves the training" in cards.notes.text()
    for _edit in range(2):
        cards.sheet.undone.emit()
    user.settle()
    assert np.array_equal(cards.found.as_array()[:20], held)


def test_future_inputs_are_read_from_a_file(start_annsim, tank, tmp_path):
    (tmp_path / "plan.csv").write_text("valve\n" + "4\n" * 30, encoding="utf-8")
    user = start_annsim(tank)
    cards = on_tab(user, "forecast")
    user.click(cards.opener)
    user.give_file(tmp_path / "plan.csv")
    user.settle()
    user.settle()
    assert cards.steps.value() == 30 and cards.chart.plots.chart.inputs[0].y[-1] == 4
    assert number(cells_of(cards.sheet)[-1][1]) == pytest.approx(steady_level(4), rel=0.02)


def test_a_series_saved_without_its_rows_goes_on_from_a_file(start_annsim, sales, tmp_path):
    sales.save(tmp_path / "model.annsim", model_only=True)
    user = start_annsim(annsim.load(tmp_path / "model.annsim"))
    cards = on_tab(user, "forecast")
    assert "saved without its data" in cards.problem.text()
    user.click(cards.opener)
    user.give_file(write_sales(tmp_path / "sales.csv"))
    user.settle()
    user.settle()
    assert cards.found.as_array() == pytest.approx(sales.forecast())


def test_the_forecast_of_an_untrained_network_is_marked(start_annsim):
    cards = on_tab(start_annsim(TEMPLATES["lagged_bp"].apply(Project())), "forecast")
    assert "not been trained" in cards.problem.text()


def test_a_lessons_button_makes_the_automatic_fit(start_annsim):
    user = start_annsim()
    user.window.files.open_lesson("seasonal-sales")
    user.settle()
    user.click(user.window.lesson_panel.buttons[3])
    user.settle()
    user.settle()
    assert user.window.results_page.findChild(SeriesSummary).isVisible()
    assert user.project.lesson is not None


def test_a_planned_class_that_was_never_seen_is_taken_back(start_annsim):
    pump = np.random.default_rng(0).choice(["off", "on"], 60)
    log = {"pump": pump, "level": np.cumsum(np.where(pump == "on", 0.7, -0.6))}
    user = start_annsim(annsim.fit(log, lags=1, hidden=0, rule="trainlm", epochs=5))
    cards = on_tab(user, "forecast")
    for step, word in enumerate(["ON", "off", "half"]):
        cards.sheet.cells.setData(cards.sheet.cells.index(step, 0), word)
        user.settle()
    assert "no class “half”" in cards.problem.text()
    assert [line[0] for line in cells_of(cards.sheet)[:3]] == ["on", "off", "off"]


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_no_text_is_cut_off_on_a_projector(start_annsim, sales, tank, language):
    user = start_annsim()
    user.window.use_language(language)
    try:
        for project, tab in (sales, "back_tests"), (tank, "forecast"):
            user.document.open(project)
            for name in "summary", tab:
                assert clipped_text(on_tab(user, name)) == []
            assert user.window.height() == 740
    finally:
        user.window.use_language("en")
