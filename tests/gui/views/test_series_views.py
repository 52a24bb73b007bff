"""The Network page for a series that is learned without its season, as changes, or stacked."""

import numpy as np
import pytest

from annsim.analysis.model import probe
from annsim.analysis.model.importance import mean_impact
from annsim.analysis.sequences.time_scale import TimeScale
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.examples.generators import MonthlySales
from annsim.data.steps.apply import with_shaping_steps
from annsim.data.steps.kinds import Differences, Season
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.gui.canvas.items.margin import margins
from annsim.project.project import Project
from annsim.project.runs.precompile import SEQUENCE, compile_job
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.study_specs import Response
from annsim.studies.run import run_study


def trained(table):
    return TEMPLATES["bp"].apply(Project(data=Dataset.prepare(table))).train(epochs=3)


@pytest.fixture(scope="module")
def shaped():
    compile_job(SEQUENCE)
    steps = Season(column="sales", period=12, is_multiplicative=True), Differences(column="sales")
    table = MonthlySales().generate().table.but(lags={"sales": (1, 2)})
    return trained(with_shaping_steps(table, steps))


def test_the_output_neuron_is_named_by_what_it_gives(shaped):
    assert [margin.names for margin in margins(shaped).values()] == [
        ["Δsales*(k-1)", "Δsales*(k-2)"],
        ["Δsales*"],
    ]


def test_the_probe_gives_the_change_and_only_in_a_row_the_value(shaped):
    values, sales = probe.values_in_row(shaped, 50), shaped.data.table.column("sales").values
    change, own = probe.read(shaped, values, row=50).answers
    assert (change.name, own.name, own.actual) == ("Δsales*", "sales", sales[50])
    factor = np.exp(shaped.data.table.steps[0].patterns[0, 50 % 12])
    assert own.predicted - own.actual == pytest.approx(factor * (change.predicted - change.actual))
    assert [answer.name for answer in probe.read(shaped, values).answers] == ["Δsales*"]


def test_a_made_up_row_is_given_no_sales(shaped):
    with pytest.raises(InputError, match=r"gives Δsales\*"):
        run_study(shaped, Response())
    assert np.isnan(mean_impact(shaped)).all()


def test_months_are_ticked_at_round_years_or_by_their_own_dates(shaped):
    scale = TimeScale.of(shaped.data.table.timeline)
    assert scale.ticks(1, 120, 6) == [(1 + 24 * n, str(2016 + 2 * n)) for n in range(5)]
    assert scale.ticks(2, 14, 5) == [
        (4, "2016-04"),
        (7, "2016-07"),
        (10, "2016-10"),
        (13, "2017-01"),
    ]


def test_no_line_joins_two_series_or_crosses_a_gap(start_annsim):
    time = np.r_[0:30, 50:80, 0:40].astype(float)
    columns = (
        Column(name="run", role="group", values=np.repeat([1.0, 2.0], [60, 40])).as_category(),
        Column(
            name="day",
            role="ignored",
            kind="date",
            values=time,
            labels=tuple((np.datetime64("2024-01-01") + np.arange(80)).astype(str).tolist()),
        ),
        Column(name="u", values=np.cos(time)),
        Column(name="y", role="target", values=np.sin(time / 3)),
    )
    user = start_annsim(
        trained(Table(columns=columns, lags={"y": (1, 2)})).but(views=("tracking",))
    )
    user.settle()
    plots = user.window.view_area.views["tracking"].plots
    line = plots.plot.curves[0].line
    assert np.flatnonzero(~line.opts["connect"]).tolist() == [29, 59, 99]
    assert np.diff(line.getData()[0])[29] == 21
    (strip,) = plots.strips
    assert strip.left.name == "u" and strip.viewRange()[0] == plots.plot.viewRange()[0]
