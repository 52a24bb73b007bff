"""Models that between them use everything that can be exported, with rows to try them on."""

import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
from python_calamine import CalamineWorkbook

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import with_lags
from annsim.data.split import Split
from annsim.data.table import Table
from annsim.network.activations import ACTIVATIONS
from annsim.network.layout import Layout
from annsim.network.model import Layer, Link, Network
from annsim.project.prediction.predict import predict
from annsim.project.project import Project
from annsim.studies.fitting.fit import build

NAMES = ["=1+1", '<b>*/ "q" \\', "温度\n??/", "%{ it's $x_{1}^2 #&"]
LABELS = ("=2+2", "a*/\"b'\\", "红\n色", "<img src=x>", "a*")
N_ROWS, N_TRIED = 60, 14
PARAMETERS = {
    "linear": {"k": -0.7, "c": 0.2},
    "ramp": {"gamma": 0.8, "theta": 1.5},
    "threshold": {"theta": 0, "beta": 0.6, "gamma": 0.4},
    "sigmoid": {"a": -0.3, "b": 1.7, "d": 2.5},
}


def hostile_table(*targets):
    random = np.random.default_rng(0)
    a, b = random.uniform(-2, 2, N_ROWS), random.uniform(1990, 2020, N_ROWS)
    label, flag = random.integers(0, 5, N_ROWS), random.integers(0, 2, N_ROWS)
    level = np.digitize(a, [-0.7, 0.7])
    columns = [
        Column(name="secret id", role="ignored", values=np.arange(N_ROWS)),
        Column(name=NAMES[0], values=a),
        Column(name=NAMES[1], kind="category", labels=LABELS, values=label),
        Column(name=NAMES[2], values=b),
        Column(name=NAMES[3], kind="category", labels=("No", "Yes"), values=flag),
        Column(name="constant", values=np.full(N_ROWS, 7.0)),
    ]
    offered = {
        "number": Column(name="@y */", values=100 + 30 * np.sin(a) + b / 9 + label - flag),
        "second": Column(name="y2", values=a * a - flag),
        "class": Column(name="<i>class", kind="category", labels=LABELS[:3], values=level),
        "two": Column(name="two", kind="category", labels=LABELS[3:], values=1.0 * (a > 0)),
        "codes": Column(name="codes", kind="category", labels=("2", "5", "9"), values=level),
    }
    return Table(columns=(*columns, *(offered[name].but(role="target") for name in targets)))


def trained(table, rule="trainlm", hidden=None, **choices):
    project = build(table, [column.name for column in table.targets], rule=rule, hidden=hidden)
    return project.train(**choices)


def drawn(table, layers, links, scaling="mapstd"):
    """A network as it might be drawn, with random weights."""
    network = Network(layers=tuple(layers), links=tuple(links))
    weights = np.random.default_rng(1).normal(0, 0.6, network.n_weights)
    weights *= Layout(network).existing()
    data = Dataset.prepare(table, Split(), scaling)
    return Project(network=network, weights=weights, data=data, trained=True)


def every_activation():
    layers, links = [Layer(name="in", kind="input", size=9)], []
    for name in ACTIVATIONS:
        layers.append(
            Layer(name=name, size=3, activation=name, parameters=PARAMETERS.get(name, {}))
        )
        links += [Link(source="in", target=name), Link(source=name, target="out")]
    layers.append(Layer(name="out", size=2))
    return drawn(hostile_table("number", "second"), layers, links)


def tangle():
    """Two input layers, two output layers, skip links, masks, and units that are off."""
    random = np.random.default_rng(2)
    layers = [
        Layer(name="*/ left\\", kind="input", size=4, off=(1,)),
        Layer(name="right\nx", kind="input", size=5),
        Layer(name="h", size=4, activation="tansig", off=(2,), bias=False),
        Layer(name="dead", size=1, off=(0,)),
        Layer(name="orphan", size=2, activation="logsig"),
        Layer(name="near", kind="distance", size=3, activation="exp", widths="input"),
        Layer(name="win", kind="distance", size=3, activation="compet", widths="none"),
        Layer(name="out 1", size=2, activation="logsig"),
        Layer(name="out 2", size=3, activation="tansig", off=(1,)),
    ]
    left, right = layers[0].name, layers[1].name
    ends = [(left, "h"), (right, "h"), ("h", "dead"), ("dead", "orphan"), ("orphan", "out 1")]
    ends += [(left, "near"), ("near", "out 1"), ("h", "win"), ("win", "out 2"), ("h", "out 2")]
    links = [Link(source=source, target=target) for source, target in ends]
    links.append(Link(source="h", target="near", mask=random.random((3, 4)) < 0.5))
    links.append(Link(source=right, target="out 1", mask=random.random((2, 5)) < 0.5))
    project = drawn(hostile_table("number", "two", "codes"), layers, links, "centre")
    weights = project.weights.copy()
    Layout(project.network).widths["near"].of(weights)[:] += 2
    return project.but(weights=weights)


def plain_table(n_inputs=2):
    inputs = np.random.default_rng(3).uniform(-2, 2, (n_inputs, N_ROWS))
    columns = [Column(name=f"u{i}", values=values) for i, values in enumerate(inputs)]
    return Table(columns=(*columns, Column(name="y", role="target", values=np.sin(inputs).sum(0))))


def lagged(table, lags, **choices):
    return trained(with_lags(table, lags), hidden=3, epochs=3, **choices)


BUILDERS = {
    "bp": lambda: trained(hostile_table("number", "second"), hidden=[4, 3], epochs=12),
    "classes": lambda: trained(hostile_table("class"), "trainscg", 4, epochs=30),
    "linear": lambda: trained(hostile_table("number"), hidden=0, epochs=5),
    "activations": every_activation,
    "tangle": tangle,
    "rbf": lambda: trained(plain_table(), "newrb", epochs=6),
    "grnn": lambda: trained(plain_table(), "grnn"),
    "pnn": lambda: trained(hostile_table("class"), "pnn"),
    "fuzzy": lambda: trained(plain_table(), "sugeno", epochs=3),
    "lvq": lambda: trained(hostile_table("codes"), "learnlv1", epochs=3),
    "clusters": lambda: trained(plain_table().without_targets(), "learnk", 4, epochs=3),
    "oja": lambda: trained(plain_table().without_targets(), "oja", epochs=3),
    "lagged": lambda: lagged(plain_table(1), {"u0": [0, 2], "y": [1, 3]}),
    "lagged_text": lambda: lagged(hostile_table("number"), {NAMES[1]: [0, 1], NAMES[0]: [2]}),
}


@dataclass(frozen=True)
class Case:
    project: Project
    rows: list  # of floats, texts, and None for a missing cell
    expected: list  # the engine's answers, in the same form
    is_text: list  # for each column of a row

    def check(self, answers, tolerance=1e-9):
        assert len(answers) == len(self.expected)
        for found_row, expected_row in zip(answers, self.expected, strict=True):
            for found, expected in zip(found_row, expected_row, strict=True):
                if expected is None:
                    assert found in (None, "") or np.isnan(found)
                elif isinstance(expected, str):
                    assert found == expected
                else:
                    assert abs(found - expected) <= tolerance


@cache
def case(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        project = BUILDERS[name]()
    columns = []
    for at, column in enumerate(project.data.table.sources):
        values = column.values[:N_TRIED].copy()
        if column.is_text:
            column = column.but(labels=(*column.labels, "never seen"))
            values[3] = len(column.labels) - 1
        else:
            values[4] += 3 * np.ptp(column.values)  # far outside the training range
        values[[5 + at % 3, N_TRIED - 2]] = np.nan
        columns.append(column.but(values=values, role="input"))
    rows = [[_cell(column, row) for column in columns] for row in range(N_TRIED)]
    rows = [[{"Yes": "YES"}.get(cell, cell) for cell in row] for row in rows]
    answers = predict(project, Table(columns=tuple(columns))).as_array().reshape(N_TRIED, -1)
    expected = [[None if cell != cell else cell for cell in row] for row in answers.tolist()]
    assert sum(row[0] is not None for row in expected) >= 4
    return Case(project, rows, expected, [column.is_text for column in columns])


def sheet_of(path, index=0):
    book = CalamineWorkbook.from_path(path)
    return book.get_sheet_by_index(index, load_merged_cells=False).to_python()


def _cell(column, row):
    if column.missing[row]:
        return None
    return column.text_at(row) if column.is_text else float(column.values[row])
