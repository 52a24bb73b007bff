"""A template never writes over the user's roles, split, scaling or lags."""

from functools import cache

import numpy as np
import pytest

from annsim.data.adapting import as_set_up
from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table
from annsim.data.sequences.lags import with_lags
from annsim.data.split import Split
from annsim.data.steps.typed import with_typed_steps
from annsim.errors import InputError
from annsim.project import file
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES, applied
from annsim.studies.fitting.fit import build
from annsim.studies.fitting.held_out import with_every_row


@cache
def own_data(kind):
    random = np.random.default_rng(0)
    a, b, y = random.uniform(1, 9, (3, 60))
    days = [f"2026-{month:02}-{day:02}" for month in (6, 5, 4) for day in range(20, 0, -1)]
    table = {
        "quantity": lambda: with_typed_steps(
            as_table({"a": a, "b": b, "y": y}), derive="r=a/b", transform="a", exclude=3
        ),
        "classes": lambda: as_table({"a": a, "kiln": ["x", "y", "z"] * 20, "y": ["01", "10"] * 30}),
        "patterns": lambda: as_table(random.choice([-1, 1], (60, 5))).without_targets(),
        "lagged": lambda: with_lags(as_table({"u": a, "y": y}), {"u": [0, 3], "y": 1}),
        "dated": lambda: as_table({"date": days, "u": a, "y": y}),
    }[kind]()
    return Dataset.prepare(table, Split(validation=10, test=25, seed=7), "mapstd")


def outcome(template, project):
    try:
        return applied(template, project)
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("kind", ["quantity", "classes", "patterns", "lagged", "dated"])
def test_the_second_of_any_two_templates_gives_what_it_gives_alone(kind):
    start = Project(data=own_data(kind))
    alone = {name: outcome(template, start) for name, template in TEMPLATES.items()}
    firsts = {name: each for name, each in alone.items() if isinstance(each, Project)}
    assert sum(each.data != start.data for each in firsts.values()) > 15
    for first, project in firsts.items():
        for second, template in TEMPLATES.items():
            assert outcome(template, project) == alone[second], (first, second)


def test_the_set_up_comes_back_after_saving_a_rule_and_the_automatic_fit(tmp_path):
    own = own_data("quantity")
    hopfield = applied(TEMPLATES["hopfield"], Project(data=own))
    file.save(setup.with_data(hopfield, hopfield.data), tmp_path / "memory.annsim")
    assert as_set_up(file.load(tmp_path / "memory.annsim").data) == own
    assert with_every_row(own) != own == as_set_up(with_every_row(own))
    assert as_set_up(build(own.table, rule="drnn").data).table == own.table


def test_what_the_user_changes_under_a_template_outlasts_it():
    data = applied(TEMPLATES["drnn"], Project(data=own_data("classes"))).data
    data = data.with_table(data.table.with_roles(ignore=["kiln"]))
    data = data.with_split(data.split.but(seed=9))
    own = as_set_up(data)
    assert not own.is_sequence and own.table.column("kiln").role == "ignored"
    assert own.split == Split(validation=10, test=25, seed=9)
