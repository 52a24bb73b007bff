"""Whole jobs as people do them, from the first file to the last, on a small screen."""

import numpy as np
import pytest
import xlsxwriter
from PySide6.QtTest import QTest

import annsim
from annsim.analysis.scores.metrics import metrics
from annsim.data.examples.generators import Spirals
from annsim.data.examples.samples import SAMPLES
from annsim.gui.dialogs.data.lags import LagDialog
from annsim.gui.pages.results.sequences.plant_summary import PlantSummary
from annsim.gui.pages.results.sequences.series_summary import SeriesSummary
from annsim.gui.state.training_thread import FULL_SPEED
from annsim.project.lessons import catalogue
from annsim.project.runs.precompile import SEQUENCE, compile_job
from annsim.studies.fitting.automatic import RULES_USED
from tests.gui.pages.results_tour import turn_to
from tests.gui.window.test_lessons import text_in
from tests.logs import steady_level, true_sales, write_sales, write_tank


@pytest.fixture
def user(start_annsim):
    user = start_annsim()
    user.window.resize(1366, 740)
    user.document.training.worker.speed = FULL_SPEED
    return user


def take_data(user, path, targets=()):
    user.drop_file(path)
    user.settle()
    for name in targets:
        user.pick_for_column(name, "Target")
    user.click(user.window.top_bar.switch["network"])
    user.settle()
    return user.project.data.summary()[0]


def take_template(user, name):
    palette = user.window.layer_palette
    if not palette.chips[name].isVisible():
        user.click(palette.more)
    user.click(palette.chips[name])
    user.settle()


def train(user):
    user.click(user.window.toolbar.train)
    user.settle()


def write_experiments(path, inputs, results=()):
    with xlsxwriter.Workbook(path) as book:
        sheet, width = book.add_worksheet(), 4 + len(results)
        sheet.write(0, 0, "表1 实验结果")
        sheet.write_row(2, 0, ["编号", "温度", "时间", "用量", "产率", "纯度"][:width])
        sheet.write_row(3, 0, ["", "℃", "h", "g", "%", "%"][:width])
        sheet.write_column(4, 0, [f"E{number:03}" for number in range(len(inputs))])
        for place, values in enumerate([*inputs.T, *results], 1):
            sheet.write_column(4, place, values)
        if results:
            sheet.write(9, 3, "未测")


def test_a_paper_from_a_workbook_of_experiments(user, tmp_path):
    for rule in RULES_USED:
        compile_job(rule)
    inputs = np.random.default_rng(0).uniform([60, 1, 0], [180, 8, 2], (90, 3))
    heat, hours, _dose = inputs.T
    results = [90 * np.exp(-(((heat - 120) / 50) ** 2)), 80 + 5 * np.tanh(hours - 4)]
    write_experiments(tmp_path / "实验.xlsx", inputs, results)
    assert take_data(user, tmp_path / "实验.xlsx", ["产率"]) == "90 samples, 3 inputs, 2 targets"

    user.click(user.window.data_panel.fit)
    user.settle()
    page = user.window.results_page
    assert text_in(page).count("Linear model: ") == 3 and page.target.count() == 2
    scores = metrics(user.project)
    assert min(each["test"]["r2"] for each in scores.values()) > 0.9

    studies = turn_to(user, "optimise")
    user.click(studies.starter)
    user.settle()
    best = {cells[0]: cells[1] for cells in studies.study.results.cells()}
    assert best["温度"] == pytest.approx(120, abs=10)

    write_experiments(tmp_path / "新配方.xlsx", inputs[10:15].clip([80, 2, 0.5], [160, 7, 1.5]))
    user.press("Ctrl+P")
    user.give_file(tmp_path / "新配方.xlsx")
    user.settle()
    user.click_button(page, "Save as CSV…")
    user.give_file(tmp_path / "预测.csv")
    user.settle()
    user.press("Ctrl+S")
    user.give_file(tmp_path / "论文.annsim")
    user.settle()

    reopened = annsim.load(tmp_path / "论文.annsim")
    assert metrics(reopened) == scores and reopened.studies == user.project.studies
    saved = annsim.read_table(tmp_path / "预测.csv").column("产率_predicted").values
    assert saved == pytest.approx(reopened.predict(tmp_path / "新配方.xlsx")[:, 0])


def test_a_plant_is_identified_from_its_log_and_forecast(user, tmp_path):
    compile_job(SEQUENCE)
    take_data(user, write_tank(tmp_path / "tank.csv"))
    user.click(user.window.data_panel.lags)
    user.click(user.dialog(LagDialog).accept_button)
    user.settle()
    take_template(user, "bp")
    train(user)
    test = metrics(user.project)["level"]["test"]
    assert test["free_run_rmse"] < test["linear_free_run_rmse"] < test["repeat_last_free_run_rmse"]
    tracking = user.window.view_area.views["tracking"]
    assert tracking.isVisible()

    user.click(tracking.forecaster)
    user.settle()
    page = user.window.results_page
    user.click_button(page, "Save for Excel…")
    user.give_file(tmp_path / "ahead.xlsx")
    user.settle()
    ahead = annsim.read_table(tmp_path / "ahead.xlsx").column("level_predicted").values
    valve = user.project.data.table.column("valve").values
    assert ahead[-1] == pytest.approx(steady_level(valve[-1]), rel=0.02)

    turn_to(user, "summary")
    summary = page.findChild(PlantSummary)
    shown = [float(card.value.score.value) for card in summary.scores]
    assert shown == pytest.approx([test["free_run_rmse"], test["rmse"]], rel=0.01)
    assert "repeating the last value" in summary.verdict.text()


def test_ten_years_of_sales_give_next_year_at_one_button(user, tmp_path):
    user.drop_file(write_sales(tmp_path / "sales.csv"))
    user.settle()
    user.click_button(user.window.top_bar, "Fit my data")
    user.settle()
    user.settle()
    page = user.window.results_page
    assert "less than repeating the last season" in text_in(page)
    user.click(page.findChild(SeriesSummary).forecast.saver)
    user.give_file(tmp_path / "next year.xlsx")
    user.settle()
    *_before, months, ahead, low, high = annsim.read_table(tmp_path / "next year.xlsx").columns
    truth = true_sales(np.arange(120, 132))
    assert [months.text_at(row)[:7] for row in (0, 11)] == ["2026-01", "2026-12"]
    assert ahead.values == pytest.approx(truth, rel=0.06)
    assert (low.values < truth).all() and (truth < high.values).all()


def test_a_class_is_taught_in_chinese_on_a_projector(user):
    compile_job("learnp")
    window, document = user.window, user.document
    window.use_theme("projector")
    window.use_language("zh_CN")
    try:
        user.press("Ctrl+L")
        QTest.keyClicks(window.start_page.gallery.search, "newp")
        user.click(window.start_page.gallery.cards["perceptron-boundary"])
        user.settle()
        opened = user.project
        user.click(window.lesson_panel.buttons[1])  # which learns one sample
        user.settle()
        for key, position in (("F11", 2), ("F11", 3), ("F9", 2)):
            user.press(key)
            user.settle()
            assert user.project.position == (0, position)
        user.click(window.lesson_panel.restorer)
        assert user.project.but(past_runs=()) == opened
        train(user)
        assert user.project.run.stopped_by == "goal"

        document.open(catalogue.open_lesson("perceptron-xor"))
        train(user)
        assert user.project.run.stopped_by != "goal"
        user.wait_until(window.advice.isVisible)
        assert not window.status.sentence.text().isascii() and window.width() == 1366
    finally:
        window.use_language("en")
        window.use_theme("light")


@pytest.mark.parametrize("network_first", [True, False])
@pytest.mark.parametrize(
    ("template", "last", "n_inputs"),
    [("art1", "1 0 0 1", 3), ("sofm", "0.5 1.5 2.7 9.1", 3), ("sofm", "cat dog cat dog", 2)],
)
def test_clustering_uses_the_last_column_unless_it_holds_labels(
    user, tmp_path, template, last, n_inputs, network_first
):
    rows = map(",".join, zip("1100", "0111", last.split(), strict=True))
    (tmp_path / "mine.csv").write_text("\n".join(["a,b,c", *rows]))
    if network_first:
        take_template(user, template)
    take_data(user, tmp_path / "mine.csv")
    if not network_first:
        take_template(user, template)
    assert len(user.project.data.table.inputs) == user.project.network.n_inputs == n_inputs
    assert not user.document.faults


def test_the_tour_learns_two_spirals_and_goes_on_to_the_penguins(user):
    compile_job("trainlm")
    window = user.window
    user.press("Ctrl+N")
    window.data.generate(Spirals)
    user.click(user.dialog().accept_button)
    user.settle()
    for title in ("Input", "Hidden", "Hidden", "Output"):
        user.click(window.layer_palette.tiles[title])
    user.click(window.canvas.callouts[0].fix_button)
    train(user)
    assert user.project.network.sizes == "2-6-6-1"
    assert metrics(user.project)["class"]["validation"]["accuracy"] > 0.95

    window.data.learn_from(SAMPLES["penguins"].load().table)
    user.settle()
    assert (user.project.network.sizes, user.document.faults) == ("8-6-6-3", [])
    user.click(window.data_panel.page_link)
    user.pick_for_column("body_mass_g", "Target")
    user.pick_for_column("species", "Input")
    user.click(window.top_bar.switch["network"])
    assert (user.project.network.sizes, user.document.faults) == ("10-6-6-1", [])
    train(user)
    assert metrics(user.project)["body_mass_g"]["test"]["r2"] > 0.7


def test_a_growing_layer_is_drawn_about_as_large_as_it_has_grown(user):
    compile_job("newrb")
    user.window.data.generate(Spirals)
    user.click(user.dialog().accept_button)
    user.settle()
    take_template(user, "rbf")
    drawing = user.window.canvas.drawing
    assert drawing.layers["Radial"].neurons.n_drawn == 8
    train(user)
    neurons = drawing.layers["Radial"].neurons
    assert 8 < neurons.is_placed.sum() <= neurons.n_drawn <= neurons.is_placed.sum() * 1.25 + 8
    assert not user.window.canvas.grab().isNull()


def test_a_feedback_lesson_shows_w_beside_v(user):
    user.document.open(catalogue.open_lesson("connection-patterns"))
    user.window.view_area.show_tab("weights")
    user.settle()
    view = user.window.view_area.views["weights"]
    assert view.partner.isVisible() and not user.window.toolbar.race.isEnabled()
    assert [page.grid.table.link.delay for page in (view.pages["matrix"], view.partner)] == [0, 1]
