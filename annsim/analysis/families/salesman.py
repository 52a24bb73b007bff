"""What a search for a travelling salesman's tour has found so far, in the units of the data."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.step.ready import with_rule_state
from annsim.data.cities import distances
from annsim.limits import MAX_CITIES_FOR_HOPFIELD
from annsim.project.project import Project
from annsim.rules.stochastic.salesman import SalesmanRule


@dataclass(frozen=True)
class Tour:
    """A closed route that visits every city once."""

    cities: list[int]  # in the order of visiting, from city 0
    length: float


@dataclass(frozen=True)
class TourSearch:
    """The state of a search for a short tour, which may consist of several runs."""

    project: Project  # with its rule state filled in
    outputs: np.ndarray  # V, a row for each city and a column for each position
    present: Tour | None  # the tour that V encodes, or None if V is not a valid tour
    best: Tour | None  # of the runs that have ended
    lengths: np.ndarray  # of those runs; NaN for an invalid one
    run: int  # the number of the latest, from 1
    is_between_runs: bool
    is_over: bool

    @property
    def valid_runs(self) -> int:
        return int(np.isfinite(self.lengths).sum())


def search_of(project: Project) -> TourSearch | None:
    """The project's tour search, or None if it has no salesman rule or cannot run."""
    rule = project.stage.rule
    begun = with_rule_state(project) if isinstance(rule, SalesmanRule) else None
    rule_state = begun.run.memory if begun and begun.run else None
    if begun is None or begun.data is None or rule_state is None or rule_state.table is None:
        return None
    assert isinstance(rule, SalesmanRule)
    city_distances, outputs = distances(begun.data.table), rule.outputs(rule_state.table)
    n, ended = len(city_distances), int(rule_state.numbers["ended"])
    is_on = outputs > 0.5
    is_tour = (is_on.sum(axis=0) == 1).all() and (is_on.sum(axis=1) == 1).all()
    best = rule.best_tour(rule_state.table, n)
    has_best = rule_state.numbers["valid"] and np.array_equal(np.sort(best), np.arange(n))
    return TourSearch(
        project=begun,
        outputs=outputs,
        present=_tour(is_on.argmax(axis=0), city_distances) if is_tour else None,
        best=_tour(best.astype(int), city_distances) if has_best else None,
        lengths=rule.lengths(rule_state.table, city_distances, ended),
        run=int(rule_state.numbers["begun"]),
        is_between_runs=rule_state.numbers["begun"] == ended,
        is_over=ended == rule.runs,
    )


def _tour(order: np.ndarray, city_distances: np.ndarray) -> Tour:
    """The tour in a standard form: from city 0, towards its lower-numbered neighbour."""
    order = np.roll(order, -int(order.argmin()))
    if order[1] > order[-1]:
        order = np.roll(order[::-1], 1)
    return Tour(order.tolist(), float(city_distances[order, np.roll(order, 1)].sum()))


def tour_edges(search: TourSearch) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of cities, and how strongly the outputs put each pair at neighbouring positions."""
    V = search.outputs
    if len(V) > MAX_CITIES_FOR_HOPFIELD:  # then it is a whole tour, and the product would be slow
        order = V.argmax(axis=0)
        return np.column_stack([order, np.roll(order, 1)]), np.ones(len(V))
    follows = V @ np.roll(V, 1, axis=1).T
    first, second = np.triu_indices(len(V), 1)
    return np.column_stack([first, second]), (follows + follows.T)[first, second]
