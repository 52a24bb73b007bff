"""The travelling salesman, against exact search and the energy as the course writes it."""

import json
from itertools import permutations

import numpy as np
import pytest

from annsim.analysis.families.annealing import next_proposals
from annsim.analysis.families.salesman import search_of
from annsim.analysis.step.table import explained_step
from annsim.cli import run
from annsim.data.cities import as_cities, distances
from annsim.data.readers.read import as_table
from annsim.errors import InputError
from annsim.project.edits import rows, setup
from annsim.project.project import Project
from annsim.project.runs import rewind
from annsim.project.runs.trainer import Trainer
from annsim.project.templates.salesman import BY_HOPFIELD, open_cities
from tests.support import errors

RULES = ["tsp_hopfield", "tsp_annealing"]


def salesman(places, rule, seed=1, **settings):
    project = BY_HOPFIELD.build(Project(seed=seed), as_cities(as_table(np.array(places))), rule)
    return setup.with_settings(project, settings)


def scattered(count):
    return np.random.default_rng(count).random((count, 2))


def after(project, steps):
    trainer = Trainer(project)
    trainer.advance(steps)
    return trainer.snapshot()


def shortest_length(apart):
    tours = np.array([(0, *rest) for rest in permutations(range(1, len(apart)))])
    return apart[tours, np.roll(tours, 1, axis=1)].sum(axis=1).min()


def written_energy(V, d, A=2, D=1, C=0.5):
    r, c = V.sum(axis=1) - 1, V.sum(axis=0) - 1
    L = d @ (np.roll(V, 1, axis=1) + np.roll(V, -1, axis=1))
    return A / 2 * (r @ r + c @ c) + D / 2 * (V * L).sum() + C / 2 * (V * (1 - V)).sum()


@pytest.mark.parametrize("count", [3, 7, 14])  # the last is large enough to go to BLAS
def test_a_hopfield_step_goes_down_the_slope_of_the_written_energy(count):
    project = after(salesman(scattered(count), "tsp_hopfield"), 40)
    d, V = distances(project.data.table), search_of(project).outputs
    d /= d.max() * (4 if count == 3 else 1)
    assert project.run.error == pytest.approx(written_energy(V, d))
    nudges = 1e-5 * np.eye(V.size).reshape(-1, *V.shape)
    slope = [(written_energy(V + h, d) - written_energy(V - h, d)) / 2e-5 for h in nudges]
    assert explained_step(project).columns["dU/dt"] == pytest.approx(-np.array(slope), abs=1e-6)


def test_the_traced_terms_add_up_to_the_energy_at_their_steps():
    project = after(salesman(scattered(6), "tsp_hopfield", steps=730), 333)
    ticks, terms = project.stage.rule.trace(project.run.memory.table, 333)
    assert ticks[[0, -1]].tolist() == [0, 333]
    assert terms.sum(axis=1) == pytest.approx(errors(project)[ticks])


def test_the_energy_never_rises_on_the_ten_cities(course):
    trainer = Trainer(salesman(course["tsp_10_cities"]["cities"], "tsp_hopfield", runs=1))
    energies = []
    while not trainer.is_finished:
        energies.append(float(trainer.run.progress[0].error))
        trainer.advance(1)
    assert len(energies) == 2001 and np.diff(energies).max() < 1e-12


def test_on_the_ten_cities_every_run_is_valid_and_the_median_one_optimal(course):
    ten = course["tsp_10_cities"]
    search = search_of(salesman(ten["cities"], "tsp_hopfield").train())
    assert search.valid_runs == 100
    assert np.median(search.lengths) == pytest.approx(ten["optimal_length"])
    assert search.best.cities == ten["optimal_tour"] and search.present == search.best


def test_annealing_finds_the_optimum_of_the_ten_cities_from_ten_seeds(course):
    ten = course["tsp_10_cities"]
    for seed in range(10):
        best = search_of(salesman(ten["cities"], "tsp_annealing", seed).train()).best
        assert best.cities == ten["optimal_tour"]


@pytest.mark.parametrize("count", [3, 4, 8])
@pytest.mark.parametrize("rule", RULES)
def test_a_few_cities_get_the_shortest_of_all_their_tours(rule, count):
    project = salesman(scattered(count), rule).train()
    best = search_of(project).best
    assert sorted(best.cities) == list(range(count))
    assert best.length == pytest.approx(shortest_length(distances(project.data.table)))


@pytest.mark.parametrize("count", [3, 4, 5, 6])
def test_most_hopfield_runs_are_valid_however_a_handful_of_cities_lie(count):
    for seed in range(10):
        places = np.random.default_rng(seed).random((count, 2))
        search = search_of(salesman(places, "tsp_hopfield", runs=20).train())
        assert search.valid_runs > 10 and np.nanmin(search.lengths) == pytest.approx(
            search.best.length
        )


@pytest.mark.parametrize(
    ("file", "rule", "optimum", "allowed"),
    [
        ("hopfield-tank-10.csv", "tsp_hopfield", 2.690670637, 1e-9),
        ("burma14.tsp", "tsp_hopfield", 3323, 0.05),
        ("bays29.tsp", "tsp_annealing", 2020, 0.02),
        ("eil51.tsp", "tsp_annealing", 426, 0.02),
    ],
)
def test_default_settings_come_near_published_optima(shared_data, file, rule, optimum, allowed):
    cities = open_cities(shared_data / "tsp" / file)
    for seed in (1, 2, 3):
        search = search_of(BY_HOPFIELD.build(Project(seed=seed), cities, rule).train())
        assert -1e-9 <= search.best.length / optimum - 1 <= allowed
        assert search.valid_runs >= 0.9 * search.lengths.size


def test_a_tour_s_best_length_never_rises_and_at_zero_nothing_uphill_is_taken():
    project = salesman(scattered(20), "tsp_annealing", runs=1)
    cooled = project.train()
    assert np.diff(errors(cooled)).max() > 0 and np.diff(errors(cooled, "lowest")).max() <= 0
    log = next_proposals(setup.with_settings(project, {"t_start": 0})).log
    assert (log["rise"] > 0).any() and np.array_equal(log["accepted"], log["rise"] <= 0)


def test_a_proposal_s_rise_is_the_change_in_the_length_of_the_tour():
    project = after(salesman(scattered(7), "tsp_annealing"), 0)
    d, log = distances(project.data.table), next_proposals(project).log
    tour = search_of(project).outputs.argmax(axis=0)
    assert log["rise"].size == 49
    for first, last, rise, _chance, _drawn, accepted in zip(*log.values(), strict=True):
        other, stretch = tour.copy(), slice(int(first), int(last) + 1)
        other[stretch] = tour[stretch][::-1]
        old, new = (d[each, np.roll(each, 1)].sum() / d.max() for each in (tour, other))
        assert rise == pytest.approx(new - old, abs=1e-12)
        tour = other if accepted else tour
    assert np.array_equal(search_of(after(project, 1)).outputs.argmax(axis=0), tour)


@pytest.mark.parametrize("rule", RULES)
def test_rewinding_into_an_earlier_run_gives_that_very_moment(rule):
    project = salesman(scattered(6), rule, runs=3)
    epoch = project.train().epoch // 2
    then = rewind.replay(project.train(), (epoch, 0))
    assert then.run.memory == after(project, epoch).run.memory and search_of(then).run == 2


@pytest.mark.parametrize("rule", RULES)
def test_a_new_city_starts_the_search_again(rule):
    grown = rows.add_row(salesman(scattered(5), rule, runs=5).train(), {"x1": 2, "x2": 2})
    assert grown.run is None and len(search_of(grown.train()).best.cities) == 6


def test_a_saved_tour_with_a_city_that_is_not_there_is_refused():
    paused = after(salesman(scattered(5), "tsp_annealing"), 3)
    memory = paused.run.memory.but(table=paused.run.memory.table + 1e9)
    with pytest.raises(InputError):
        paused.but(run=paused.run.but(memory=memory)).train()


@pytest.fixture
def tsp(capsys, tmp_path):
    def command(places, *options):
        np.savetxt(tmp_path / "cities.csv", places, delimiter=",", header="x,y", comments="")
        status = run(["tsp", str(tmp_path / "cities.csv"), "--json", *options])
        printed = capsys.readouterr()
        return status, printed.out and json.loads(printed.out), printed.err

    return command


@pytest.mark.parametrize(("rule", "runs"), [("hopfield", 100), ("annealing", 10)])
def test_the_command_goes_round_a_rectangle(tsp, rule, runs):
    status, report, _ = tsp([[0, 0], [3, 4], [3, 0], [0, 4]], "--rule", rule)
    assert (status, report["tour"], report["length"]) == (0, [0, 2, 1, 3], 14)
    assert report["runs"] == runs >= report["valid_runs"] > 0


def test_without_the_c_term_no_tour_is_valid_and_none_is_repaired(tsp):
    status, report, said = tsp(scattered(10), "--rule", "hopfield", "--set", "C=0")
    assert (status, report["tour"], report["length"], report["valid_runs"]) == (1, None, None, 0)
    assert "invalid" in said


@pytest.mark.parametrize(
    ("count", "rule", "words"),
    [
        (2, "annealing", "at least three cities"),
        (101, "hopfield", "at most 100 cities"),
        (50_000, "annealing", "limit is 1,000"),
    ],
)
def test_too_few_or_too_many_cities_get_a_sentence(tsp, count, rule, words):
    status, _, said = tsp(scattered(count), "--rule", rule)
    assert status == 2 and words in said
