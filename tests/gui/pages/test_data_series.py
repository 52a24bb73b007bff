"""A series on the Data page: its plot, its steps, and the dialog that overrules them."""

import pytest

import annsim
from annsim.data.adapting import as_set_up
from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table
from annsim.gui.dialogs.data.lags import LagDialog
from annsim.gui.pages.data.series_dialog import SeriesDialog
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from tests.data.sequences.test_noticing import delayed_plant
from tests.data.sequences.test_saved_series import CLEAN, SALES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def drawn(page):
    (curve,) = page.series_plot.plot.plot.curves
    return curve.line.getData()[1]


def kinds(table):
    return [step.kind for step in table.steps]


@pytest.fixture
def fitted(start_annsim):
    user = start_annsim(annsim.fit(CLEAN))
    user.show_data()
    user.settle()
    return user


def test_a_dropped_series_is_drawn_over_time_until_that_is_closed(start_annsim, tmp_path):
    rows = (f"{month},{sales}" for month, sales in zip(*CLEAN.values(), strict=True))
    (tmp_path / "sales.csv").write_text("\n".join(["month,sales", *rows]))
    user = start_annsim()
    user.drop_file(tmp_path / "sales.csv")
    user.settle()
    page = user.window.data_page
    assert page.series_plot.isVisible() and drawn(page) == pytest.approx(SALES)
    user.click(page.series_plot.closer)
    assert not page.series_plot.isVisible()


def test_the_steps_of_a_fit_are_drawn_and_can_be_taken_back(fitted):
    page, before = fitted.window.data_page, fitted.project
    fitted.click(page.series_plot.stage.buttons["learned"])
    assert drawn(page)[1:] == pytest.approx(before.data.table.outputs[0].values[1:])
    fitted.click(page.side.steps.removers[kinds(before.data.table).index("season")])
    fitted.settle()
    own = as_set_up(fitted.project.data).table
    assert own.declined == ("season",) and "season" not in kinds(own) and own.lags == {}
    assert not fitted.project.trained and "season" not in page.series_plot.stage.buttons
    fitted.document.undo()
    assert fitted.project.data is before.data


def test_the_dialog_overrules_the_fit_and_sets_the_horizon(fitted):
    fitted.click(fitted.window.data_page.series_plot.steps_link)
    dialog = fitted.dialog(SeriesDialog)
    assert dialog.season.currentData() == "auto"
    dialog.season.setCurrentIndex(dialog.season.findData("subtract"))
    dialog.differences.setCurrentIndex(dialog.differences.findData("none"))
    dialog.periods.setText("6")
    dialog.horizon.setText("soon")
    fitted.settle()
    assert "whole number" in dialog.problem.text()
    dialog.horizon.setText("3")
    fitted.settle()
    fitted.click(dialog.accept_button)
    fitted.settle()
    own = as_set_up(fitted.project.data).table
    assert [(step.kind, step.period) for step in own.steps] == [("season", 6)]
    assert (own.horizon, own.declined, fitted.project.trained) == (3, ("differences",), False)


def test_the_lags_dialog_finds_a_delay_and_can_make_it_the_users_own(start_annsim):
    user = start_annsim(
        TEMPLATES["bp"].apply(Project(data=Dataset.prepare(as_table(delayed_plant()))))
    )
    for is_automatic in (True, False):
        user.window.commands["lags"].trigger()
        dialog = user.dialog(LagDialog)
        dialog.automatic.setChecked(is_automatic)
        user.settle()
        assert "u(k−7)" in dialog.equation.text()
        user.click(dialog.accept_button)
        user.settle()
        data = user.project.data
        assert min(data.table.lags["u"]) == 7 and not user.document.faults
        assert as_set_up(data).table.lags == ({} if is_automatic else data.table.lags)
