"""The numbers of a stochastic rule's next step. The real step is taken on a copy, and then read."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from annsim.analysis.step.ready import ready_to_step
from annsim.analysis.unit_numbering import Units
from annsim.engine.learning.run import Run
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.runs.trainer import Trainer
from annsim.rules.stochastic import metropolis, tour_hopfield
from annsim.rules.stochastic.boltzmann import Boltzmann
from annsim.rules.stochastic.boltzmann_base import SWEEP_WIDTH
from annsim.rules.stochastic.gibbs import Gibbs
from annsim.rules.stochastic.metropolis import Annealing
from annsim.rules.stochastic.tour_hopfield import HopfieldTour

MOST_WEIGHTS_LISTED = 2000


@dataclass(frozen=True)
class Proposals:
    """The first few of an epoch of annealing. There are none if it has nothing to try."""

    temperature: float
    log: dict[str, np.ndarray]  # by the names in `metropolis.LOG_COLUMNS`


@dataclass(frozen=True)
class Working:
    """A table with a line for each proposal, neuron or weight."""

    caption: str
    heading: str = ""
    name_of: Callable[[int], str] = str
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    lit: frozenset[int] = frozenset()


def _ready(project: Project) -> tuple[Trainer, Run]:
    trainer = ready_to_step(project)
    return trainer, trainer.run  # which stays this rule's, should another stage take over


def next_proposals(project: Project) -> Proposals:
    trainer, run = _ready(project)
    temperature = float(run.numbers[metropolis.T])
    trainer.advance(1)
    lines = run.scratch[: metropolis.LOG_SIZE].reshape(-1, metropolis.LOG_WIDTH)
    written = lines[lines.any(axis=1)]
    return Proposals(temperature, dict(zip(metropolis.LOG_COLUMNS, written.T, strict=True)))


def next_working(project: Project) -> Working:
    rule = project.stage.rule
    if isinstance(rule, Annealing):
        return _of_annealing(project, rule)
    if isinstance(rule, HopfieldTour):
        return _of_tour(project, rule)
    if isinstance(rule, Gibbs):
        return _of_sweep(project)
    assert isinstance(rule, Boltzmann)
    return _of_learning(project, rule)


def _nothing_to_show(project: Project) -> Working:
    if project.run is not None and project.run.is_finished:
        return Working(_("The search is over; rewind to follow its steps."))
    return Working(_("This run has ended. The next step begins another, if any is left."))


def _where(flags: np.ndarray) -> frozenset[int]:
    return frozenset(np.flatnonzero(flags).tolist())


def _of_annealing(project: Project, rule: Annealing) -> Working:
    proposals = next_proposals(project)
    log = proposals.log
    if not log["rise"].size:
        return _nothing_to_show(project)
    caption = _(
        "The next proposals, at T = {T:.4g}. Those with a draw below P are accepted, and lit."
    )
    return Working(
        caption.format(T=proposals.temperature),
        _("Proposal"),
        lambda turn: rule.name_proposal(int(log["first"][turn]), log["second"][turn]),
        {"ΔE": log["rise"], "P": log["chance"], _("draw"): log["drawn"]},
        _where(log["accepted"]),
    )


def _of_tour(project: Project, rule: HopfieldTour) -> Working:
    trainer, run = _ready(project)
    n, U = run.rows.size, rule.potentials(run.table)
    V, L, r, c = (each.copy() for each in tour_hopfield.workings.py_func(run))  # type: ignore[attr-defined]
    before, tick = U.flatten(), run.numbers[tour_hopfield.TICK]
    trainer.advance(1)
    if run.numbers[tour_hopfield.TICK] != tick + 1:
        return _nothing_to_show(project)
    columns = {"U": before, "V": V, "r": np.repeat(r, n), "c": np.tile(c, n), "L": L}
    if run.numbers[tour_hopfield.ENDED] < rule.runs:  # or else the best run's U has been put back
        columns |= {"dU/dt": (U.ravel() - before) / rule.dt, _("next U"): U.ravel()}
    name = _("city {city}, position {position}")
    return Working(
        _("The next step, of length dt = {dt:g}. The neurons that are on are lit.").format(
            dt=rule.dt
        ),
        _("Neuron"),
        lambda k: name.format(city=k // n + 1, position=k % n + 1),
        columns,
        _where(V > 0.5),
    )


def _of_sweep(project: Project) -> Working:
    trainer, run = _ready(project)
    network, temperature = project.network, float(run.numbers[0])
    trainer.advance(1)
    net, chance, drawn, state = (
        run.scratch[: network.n_units * SWEEP_WIDTH].reshape(-1, SWEEP_WIDTH).T
    )
    names = [f"{each.name} {unit + 1}" for each in network.layers for unit in range(each.size)]
    caption = _(
        "The next sweep, at T = {T:.4g}. In turn, each free unit with a draw below P is on."
    )
    columns = {"n": net, "P": chance, _("draw"): drawn, _("next"): state}
    return Working(
        caption.format(T=temperature), _("Neuron"), names.__getitem__, columns, _where(state)
    )


def _of_learning(project: Project, rule: Boltzmann) -> Working:
    trainer, run = _ready(project)
    units, before = Units(project), run.weights.copy()
    trainer.advance(1)
    entries, seen = [], set()
    for entry in (entry for unit in range(units.count) for entry in units.entries_of(unit)):
        if (entry.target, entry.source) not in seen:  # its twin is the same weight
            seen.add((entry.source, entry.target))
            entries.append(entry)
        if len(entries) == MOST_WEIGHTS_LISTED:
            break
    places = [entry.place for entry in entries]
    clamped, free = run.vectors[:, places]
    was, now = before[places], run.weights[places]
    caption = _("Next epoch, with lr = {lr:g}. + is with the data clamped, and − is running free.")
    return Working(
        caption.format(lr=rule.rate_for(project.network)),
        _("Weight"),
        lambda at: f"{units.name(entries[at].source)} – {units.name(entries[at].target)}",
        {"⟨ss⟩⁺": clamped, "⟨ss⟩⁻": free, "w": was, "Δw": now - was, "w + Δw": now},
    )
