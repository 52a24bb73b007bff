"""A sequence's step function must give the engine's predictions, free runs and forecasts."""

import re
import runpy
from functools import cache

import numpy as np
import pytest

import annsim
from annsim.analysis.model.equation import linear_equations
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import with_lags
from annsim.data.split import Split
from annsim.data.steps.kinds import Differences, MissingCode, Season, Transformation
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.export.formats import export
from annsim.export.writers.raw_equation import raw_equation
from annsim.network.layout import Layout
from annsim.network.model import Layer, Link, Network
from annsim.project.model import Model
from annsim.project.prediction.forecast import forecast
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.prediction.predict import predict
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from tests.export.models import LABELS, NAMES, stepped
from tests.export.stepping import Calls, check_in_c, check_in_octave, check_in_python, program, run

N, AHEAD, Y = 60, 15, NAMES[1]
RANDOM = np.random.default_rng(0).uniform(1, 3, (6, N))


def with_network(table, *delayed):
    """A network with random weights, a direct link, and delayed links between some layers."""
    data = Dataset.prepare(table, Split(), "mapstd")
    layers = (
        Layer(name="in", kind="input", size=data.coding.n_inputs),
        Layer(name="h */", size=3, activation="tansig"),
        Layer(name="spare", size=2, activation="logsig", off=(0,)),
        Layer(name="out", size=data.coding.n_outputs),
    )
    names = [layer.name for layer in layers]
    links = [Link(source=names[a], target=names[b]) for a, b in ((0, 1), (1, 2), (2, 3), (1, 3))]
    links += [Link(source=names[a], target=names[b], delay=1) for a, b in delayed]
    network = Network(layers=layers, links=tuple(links))
    weights = np.random.default_rng(1).normal(0, 0.5, network.n_weights)
    weights *= Layout(network).existing()
    return Project(network=network, weights=weights, data=data, trained=True)


def log_of_plant():
    u, v, y, z = RANDOM[:4].copy()
    v[20:25] = -999  # too many for the engine to bridge
    columns = (
        Column(name=NAMES[0], values=u),
        Column(name="v", values=v),
        Column(name="mode", kind="category", labels=LABELS[:3], values=np.arange(N) % 3),
        Column(name="gear", kind="category", labels=("2", "5"), values=np.arange(N) // 7 % 2),
        Column(name=Y, role="target", values=y),
        Column(name="z", role="target", values=z),
    )
    steps = MissingCode(column="v", code=-999), ("ratio", "v / gear"), Transformation(column=Y)
    table = stepped(Table(columns=columns), *steps, Transformation(column=NAMES[0]))
    return with_lags(table, {NAMES[0]: [0, 3], "mode": [0, 1], "gear": [1], Y: [1, 3], "z": [2]})


def series(*steps, shops=1, has_price=False):
    months = tuple(f"{2001 + month // 12}-{month % 12 + 1:02}-01" for month in range(4, 4 + N))
    times = np.tile(np.arange(N), shops)
    shop = np.repeat(np.arange(shops), N)
    sales = 50 + times / 3 + 9 * np.sin(times * np.pi / 6 + shop) + RANDOM[:shops].ravel()
    columns = [
        Column(name="month", kind="date", role="ignored", labels=months, values=times),
        Column(name=Y, role="target", values=sales),
    ]
    if shops > 1:
        columns.append(
            Column(name="shop", kind="category", role="group", labels=LABELS[:shops], values=shop)
        )
    if has_price:
        columns.append(Column(name="price", values=RANDOM[5]))
    lags = {Y: [1, 2, 5]} | ({"price": [0, 1]} if has_price else {})
    return stepped(with_lags(Table(columns=tuple(columns)), lags), *steps)


YEAR, CHANGES = Season(column=Y, period=12), Differences(column=Y)
EVERY_STEP = (YEAR.but(is_multiplicative=True), Season(column=Y, period=5.4), CHANGES)
PLANTS = {
    "elman": lambda: TEMPLATES["elman"].apply(Project()),
    "drnn": lambda: TEMPLATES["drnn"].apply(Project()),
    "lagged_rbf": lambda: TEMPLATES["lagged_rbf"].apply(Project()).train(epochs=5),
    "lagged": lambda: with_network(log_of_plant()),
    "loops": lambda: with_network(log_of_plant(), (1, 1), (3, 1), (0, 2), (2, 1)),
}
SERIES = {
    "bare": lambda: with_network(series()),
    "changes": lambda: with_network(series(CHANGES)),
    "season": lambda: with_network(series(YEAR, Transformation(column=Y, function="sqrt"))),
    "every_step": lambda: with_network(series(*EVERY_STEP, Transformation(column=Y))),
    "shops": lambda: with_network(series(*EVERY_STEP, shops=3)),
}


@cache
def project_of(name):
    return (PLANTS | SERIES)[name]()


def numbers_of(column):
    """A column as a step function takes it: a class that is text is its place."""
    if column.is_text:
        return column.as_number().values if column.holds_numbers else column.values + 1
    return column.values


def rows_of(project, n_measured):
    """The arguments for each row of the data. Only the first rows' targets are measured."""
    table = project.data.table
    inputs = [numbers_of(c) for c in table.columns_as_read() if c.role == "input"]
    measured = np.full((len(table.targets), table.n_rows), np.nan)
    measured[:, 1 : n_measured + 1] = [column.values[:n_measured] for column in table.targets]
    return np.column_stack([*inputs, *measured])


def free_run(project, start, count, record=None):
    record = record or SequenceRecord.of(project.data)
    run = record.run_free(Model.of(project), np.array([start]), np.array([count]))[0]
    return np.maximum(run, record.floors)


def plant_calls(name):
    """One step ahead, free after some measured rows, and free from the very start."""
    project = project_of(name)
    table = project.data.table
    one_step = predict(project, Table(columns=tuple(table.columns_as_read()))).as_array()
    lag = table.longest_lag
    yield Calls(project, rows_of(project, N - 1)[:N], one_step[lag:N], first_checked=lag)
    for first in (9, 0):
        expected = free_run(project, first, N - first)
        yield Calls(project, rows_of(project, first)[:N], expected, first_checked=first)


def series_calls(name):
    """The forecast of each series."""
    project = project_of(name)
    table = project.data.table
    timeline = table.timeline.continued(AHEAD)
    record = SequenceRecord.of_columns(project.data, {Y: table.column(Y)}, timeline)
    for place in range(len(timeline.names)):
        expected = free_run(project, place * (N + AHEAD) + N, AHEAD, record)
        fields = {"series": place + 1} if place else {}
        yield Calls(project, np.full((AHEAD, 1), np.nan), expected, fields)


def calls_without_data(name):
    """A model with no rows is told the time, and given the last series' past."""
    project = project_of(name)
    table, count = project.data.table, len(project.data.table.timeline.names)
    bare = project.but(data=project.data.without_rows())
    rows = np.concatenate([[np.nan], table.column(Y).values[-N:][:40], np.full(AHEAD - 1, np.nan)])
    fields = {"time": 31 * 12 + 4} if name not in ("bare", "changes") else {}
    fields |= {"series": count} if count > 1 else {}
    expected = free_run(project, table.n_rows - N + 40, AHEAD)
    yield Calls(bare, rows[:, None], expected, fields, first_checked=40)


def other_calls():
    """A season with delayed links, which start at the first row, and one with an input."""
    project = with_network(series(*EVERY_STEP), (1, 1))
    yield Calls(project, rows_of(project, 30), free_run(project, 30, N - 30), first_checked=30)
    table = series(YEAR, CHANGES, Differences(column="price"), has_price=True)
    known = np.where(np.arange(N) < 45, table.column(Y).values, np.nan)
    project = with_network(table.with_columns([table.column(Y).but(values=known)]))
    yield Calls(project, rows_of(project, 0)[45:], free_run(project, 45, N - 45))


def calls_of(name):
    if name == "others":
        return list(other_calls())
    return (
        [*plant_calls(name)] if name in PLANTS else [*series_calls(name), *calls_without_data(name)]
    )


ALL = [*PLANTS, *SERIES, "others"]


@pytest.mark.parametrize("check", [check_in_python, check_in_c])
@pytest.mark.parametrize("name", ALL)
def test_a_step_function_agrees_with_the_engine(name, check, tmp_path):
    for calls in calls_of(name):
        check(calls, tmp_path)


def test_step_functions_agree_with_the_engine_in_octave(tmp_path):
    check_in_octave([calls for name in ALL for calls in calls_of(name)], tmp_path)


def module_of(project, folder):
    export(project, folder / "model.py")
    return runpy.run_path(folder / "model.py")


def test_only_a_forecast_holds_rows_and_it_says_so(tmp_path):
    project = project_of("bare")
    last = repr(float(project.data.table.column(Y).values[-1]))
    (warning,) = export(project, tmp_path / "model.c")
    assert "last rows" in warning and last in (tmp_path / "model.c").read_text()
    project.save(tmp_path / "bare.annsim", model_only=True)
    assert export(annsim.load(tmp_path / "bare.annsim"), tmp_path / "model.c") == []
    assert last not in (tmp_path / "model.c").read_text()
    assert export(project, tmp_path / "model.xlsx") == []
    assert export(project_of("lagged"), tmp_path / "model.c") == []


@pytest.mark.parametrize("name", ["bare", "changes", "every_step"])
def test_a_series_with_no_past_or_no_time_has_no_answer(name, tmp_path):
    project = project_of(name)
    module = module_of(project.but(data=project.data.without_rows()), tmp_path)
    state = module["init"]()
    assert np.isnan([module["step"](state) for _step in range(9)]).all()
    measured = [module["step"](state, 60 + k) for k in range(9)]
    assert np.isnan(measured[-1]) == (name == "every_step")


@pytest.mark.parametrize("steps", [(), (Transformation(column=Y),)])
def test_an_unstable_free_run_neither_fails_nor_starts_afresh(steps, tmp_path):
    data = Dataset.prepare(series(*steps))
    layers = Layer(name="in", kind="input", size=3), Layer(name="out")
    network = Network(layers=layers, links=(Link(source="in", target="out"),))
    project = Project(network=network, weights=np.array([3.0, 0, 0, 5]), data=data, trained=True)
    module = module_of(project, tmp_path)
    state = module["init"]()
    assert not (np.array([module["step"](state) for _step in range(900)])[20:] < 1e6).any()


@pytest.mark.parametrize(
    ("name", "suffix"),
    [("elman", s) for s in (".xlsx", ".onnx", ".txt", ".tex")]
    + [("changes", ".xlsx"), ("season", ".onnx")],
)
def test_a_format_with_no_state_names_those_that_have_one(name, suffix, tmp_path):
    with pytest.raises(InputError, match="Python, C or MATLAB"):
        export(project_of(name), tmp_path / f"model{suffix}")


def test_an_equation_gives_all_that_is_needed_to_undo_the_season_and_the_differences(tmp_path):
    table = series(YEAR.but(is_multiplicative=True), CHANGES)
    table = table.but(lags={Y: (1,)})
    project = annsim.fit(table, hidden=0, rule="trainlm", epochs=3)
    export(project, tmp_path / "model.txt")
    text = (tmp_path / "model.txt").read_text(encoding="utf-8")
    assert f"{Y}* stands for {Y} / exp(S1)." in " ".join(text.split())
    assert f"x_1: Δ{Y}*(k-1)" in text and f"y_1: Δ{Y}*\n" in text
    assert linear_equations(project)[Y].output == f"Δ{Y}*"
    assert raw_equation(project).lines[0].startswith(f'"Δ{Y}*" = ')
    pattern = np.array(re.search(r"S1: ([-\d.e,\s]+)", text)[1].split(","), float)
    factors = np.exp(pattern[(np.arange(N) + 4) % 12])  # it begins in May
    levels = table.column(Y).values / factors
    change = eval(re.search(r"y_1 = (.*)", text)[1], {"x_1": levels[-2] - levels[-3]})
    expected = free_run(project, N - 1, 1).item()
    assert (levels[-2] + change) * factors[-1] == pytest.approx(expected, abs=1e-9)


def test_matlab_tells_rows_from_a_state_for_a_lone_series(tmp_path):
    project = project_of("bare")
    export(project, tmp_path / "lone.m")
    rows = project.data.table.column(Y).values[-5:].tolist()
    script = f"y = lone({[*rows, 0]}'); [z, s] = lone([]); printf('%.17g ', y(end), z, lone(s));"
    found = run(program("octave-cli"), "--norc", "--eval", script, cwd=tmp_path).split()
    first, second = next(series_calls("bare")).expected[:2, 0]
    assert list(map(float, found)) == pytest.approx([first, first, second], abs=1e-9)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("slope", [0.4, -0.8])
def test_the_steps_of_an_automatic_fit_are_its_forecast(slope, tmp_path):
    table = series().but(lags=None)
    sales = table.column(Y).values + (slope - 1 / 3) * np.arange(N) + 7
    project = annsim.fit(table.with_columns([table.column(Y).but(values=sales)]), lags="auto")
    expected = forecast(project, 40).as_array()
    assert project.data.table.steps and (expected.min() == 0) == (slope < 0)
    check_in_python(Calls(project, np.full((40, 1), np.nan), expected), tmp_path)
