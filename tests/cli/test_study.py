import json
import socket

import pytest

import annsim
from annsim.cli import run
from annsim.studies.runner import pool
from tests.support import wavy_project


@pytest.fixture
def saved(tmp_path):
    wavy_project(epochs=8, rows=100).train().save(tmp_path / "wavy.annsim")
    return str(tmp_path / "wavy.annsim")


def table_of(capsys, *arguments):
    assert run(["study", *arguments, "--json"]) == 0
    return [row | {"seconds": 0} for row in json.loads(capsys.readouterr().out)["table"]]


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("sweep --vary mu=0.1,1 --folds 2 --repeats 1", {"setting": "mu", "values": [0.1, 1]}),
        ("crossval --folds 3", {"folds": 3}),
        ("compare --method bp,rbf --folds 2", {"methods": ["bp", "rbf"], "folds": 2}),
        ("importance --networks 2", {"networks": 2}),
        ("response --vary x2 --fix x1=0.5", {"across": "x2", "fixed": {"x1": 0.5}}),
        ("optimise --aim min --bound x1=-1:0", {"aim": "min", "bounds": {"x1": (-1, 0)}}),
    ],
)
def test_a_command_gives_the_table_that_python_gives(saved, capsys, command, options):
    kind, *arguments = command.split()
    options = options | ({"judge": "folds", "folds": 2, "repeats": 1} if kind == "sweep" else {})
    records = annsim.study(annsim.load(saved), kind, **options).results.records()
    assert table_of(capsys, kind, saved, *arguments) == [row | {"seconds": 0} for row in records]


def test_a_study_is_written_only_where_it_is_asked_for(saved, tmp_path, capsys):
    table, output = str(tmp_path / "folds.csv"), str(tmp_path / "out.annsim")
    assert run(["study", "crossval", saved, "--folds", "2", "-o", output, "--table", table]) == 0
    assert "±" in capsys.readouterr().out
    assert (len(annsim.load(saved).studies), len(annsim.load(output).studies)) == (0, 1)
    assert annsim.read_table(table).n_rows == 3
    assert run(["study", "crossval", saved, "--table", saved]) == 2


def test_a_cluster_gives_the_same_numbers_as_threads(saved, capsys):
    from distributed import LocalCluster

    local = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    local |= {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        for kind, *options in (["sweep", "--vary", "hidden=2,4"], ["race", "--rule", "trainlm"]):
            there = table_of(
                capsys, kind, saved, *options, "--scheduler", cluster.scheduler_address
            )
            assert there == table_of(capsys, kind, saved, *options)


def test_a_scheduler_that_is_not_there_is_named(saved, capsys, monkeypatch):
    monkeypatch.setattr(pool, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as unheard:  # a port of our own, on which nothing listens
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        assert run(["study", "crossval", saved, "--scheduler", address]) == 2
    assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err
