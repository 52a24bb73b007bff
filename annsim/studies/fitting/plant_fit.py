"""The automatic fit of a plant: a linear model and a network, compared on their free runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from annsim.analysis.families.feedback_loops import feedback_loops
from annsim.analysis.families.plant_experiments import runs_away
from annsim.data.dataset import Dataset
from annsim.data.sequences.lags import steps_text
from annsim.data.steps.apply import shaping_steps
from annsim.data.table import LagsByName
from annsim.i18n import _, listing
from annsim.project.compared_models import table_data, untrained, with_lags_and_shaping
from annsim.project.project import Project
from annsim.project.values.model_table import BEST, LAST_VALUE, LINEAR, ComparedModel, ModelTable
from annsim.project.values.recipe import Stage
from annsim.rules.automatic.base import AutomaticRule, DoTasks, one_by_one
from annsim.rules.automatic.plants.arx import ArxModel
from annsim.rules.automatic.plants.narx import NarxModel
from annsim.studies.fitting.held_out import empty_table
from annsim.studies.fitting.plant_orders import (
    EXACT,
    HIGHEST_POWER,
    found_lags,
    is_step_test,
    longest_delay,
    usual_reach,
)
from annsim.studies.fitting.sequence_rows import back_tested
from annsim.studies.fitting.series_fit import OnModel, with_rivals

CLEAR_GAIN, INTEGRATOR_GAIN = 0.9, 0.7  # more weights must bring the error below this share
FEWEST_ROWS = 30  # for hidden neurons
STRONG_PENALTY, WEAK_PENALTY = 1.0, 0.01
SPREAD_LAGS = (1, 2, 4, 8, 16)


def with_plant_models(
    project: Project,
    table: ModelTable,
    do_tasks: DoTasks = one_by_one,
    on_model: OnModel = lambda _table, _key: None,
) -> tuple[ModelTable, str]:
    """The table with the models of a plant, and the key of the one to deliver."""
    on_model(table, LAST_VALUE)
    data = table_data(project.dataset, table, "mapstd")
    if data.table.lags:
        linear_lags = network_lags = data.table.lags
    else:
        found = do_tasks(partial(found_lags, data, degree) for degree in (1, HIGHEST_POWER))
        linear_lags, network_lags = (_never_empty(data, lags) for lags in found)
        network_lags = _second_order(data, network_lags)
        table = _with_known_past(table, data, linear_lags, network_lags)
    table = with_rivals(project, table)
    contest = PlantContest(project, table, data, do_tasks)

    on_model(table, LINEAR)
    linear = contest.linear(linear_lags)
    if data.usable.sum() < FEWEST_ROWS or not table.rows.size:
        return table.with_model(linear), LINEAR

    on_model(table.with_model(linear), BEST)
    network, is_sound = contest.network(network_lags, linear)
    if feedback_loops(data):
        sentence = _("Under feedback, training on the free run may learn the controller instead.")
        return table.with_model(linear).with_model(_also_saying(network, sentence)), LINEAR
    if network.lags and network.lags != linear_lags and contest.beats(network, linear):
        other = contest.linear(network.lags)  # the network's lead may be due to its lags alone
        if contest.error(other) < contest.error(linear):
            sentence = _("The simplest lags that fit, {lags}, ran free less well.")
            linear = _also_saying(other, sentence.format(lags=_lags_text(linear_lags)))
    key = BEST if is_sound and contest.beats(network, linear) else LINEAR
    return table.with_model(linear).with_model(network), key


@dataclass(frozen=True)
class PlantContest:
    """Makes the models of a plant, and compares them on the back-tests of one table."""

    project: Project
    table: ModelTable
    data: Dataset  # with the user's lags, or with its lags open
    do_tasks: DoTasks

    def linear(self, lags: LagsByName) -> ComparedModel:
        """The better of least squares and the output-error fit, which feedback would bias."""
        settings = [False]
        if _feeds_back(self.data, lags) and not feedback_loops(self.data):
            settings = [True] if is_step_test(self.data) else [False, True]
        return min((self._row(ArxModel(free_run=each), lags) for each in settings), key=self.error)

    def network(self, lags: LagsByName, linear: ComparedModel) -> tuple[ComparedModel, bool]:
        """The best of a few networks, and whether it is as stable as the linear model."""
        tried = [self._row(NarxModel(), lags)]
        wider = (
            lags if self.data.table.lags or feedback_loops(self.data) else _wider(self.data, lags)
        )
        if wider != lags and self.error(tried[0]) > EXACT:
            other = self._row(NarxModel(), wider)
            if self.error(other) < CLEAR_GAIN * self.error(tried[0]):
                tried, lags = [*tried, other], wider
        penalty = WEAK_PENALTY if self.beats(tried[-1], linear) else STRONG_PENALTY
        tried = sorted([*tried, self._row(NarxModel(penalty=penalty), lags)], key=self.error)
        # Back-tests visit only the states that the log did, so an unstable model may pass them.
        for each in tried:
            if not self._runs_away(each) or self._runs_away(linear):
                return each, True
        sentence = _("It runs away at some constant inputs, where the linear model does not.")
        return _also_saying(tried[0], sentence), False

    def error(self, model: ComparedModel, without_fold: int = -1) -> float:
        """The held-out RMSE in deviations of the targets. It is never below that of rounding."""
        actual = np.column_stack([c.values[self.table.rows] for c in self.data.table.targets])
        if not (counts := self.table.folds != without_fold).any():
            return np.inf
        with np.errstate(all="ignore"):
            spreads = np.where(np.ptp(actual, axis=0) > 0, actual.std(axis=0), 1)
            error = np.sqrt(np.mean(((model.answers - actual) / spreads)[counts] ** 2))
        return max(float(error), EXACT) if np.isfinite(error) else np.inf

    def beats(self, network: ComparedModel, linear: ComparedModel) -> bool:
        """Whether a network is clearly better, and not just in one of the back-tests.

        One step shows too little of a plant for that. An integrating plant will leave the range
        that it was logged in, where hidden neurons are only a guess, so they must gain more.
        """
        needed = INTEGRATOR_GAIN if self._runs_away(linear) else CLEAR_GAIN
        if is_step_test(self.data) or self.error(network) >= needed * self.error(linear):
            return False
        folds = range(self.table.n_folds)
        return all(self.error(network, fold) < self.error(linear, fold) for fold in folds)

    def _row(self, rule: AutomaticRule, lags: LagsByName) -> ComparedModel:
        is_open, is_linear = not self.data.table.lags, isinstance(rule, ArxModel)
        data = _with_lags(self.data, lags) if is_open else self.data
        key, title = (LINEAR, _("Linear")) if is_linear else (BEST, _("Network {sizes}"))
        stage = Stage.of(rule.name).but(rule=rule)
        model = back_tested(key, title, stage, data, self.table, self.project.seed, self.do_tasks)
        return _also_saying(model, *_lag_sentences(self.data, lags)) if is_open else model

    def _runs_away(self, model: ComparedModel) -> bool:
        start = untrained(self.project, self.table, model)
        return runs_away(start.but(weights=model.weights, trained=True))


def _also_saying(model: ComparedModel, *sentences: str) -> ComparedModel:
    return model.but(method=(*model.method, *sentences))


def _with_lags(data: Dataset, lags: LagsByName) -> Dataset:
    return with_lags_and_shaping(data, lags, shaping_steps(data.table))


def _with_known_past(table: ModelTable, data: Dataset, *lags: LagsByName) -> ModelTable:
    """A table that has no model yet, with back-tests that begin once these lags are known."""
    longest = max(lags, key=lambda each: max(lag for own in each.values() for lag in own))
    if table.models or not (later := empty_table(_with_lags(data, longest))).rows.size:
        return table
    return table.but(rows=later.rows, folds=later.folds, steps_ahead=later.steps_ahead)


def _feeds_back(data: Dataset, lags: LagsByName) -> bool:
    return any(lags.get(column.name) for column in data.table.targets)


def _input_names(data: Dataset) -> list[str]:
    return [column.name for column in data.table.columns if column.role == "input"]


def _never_empty(data: Dataset, lags: LagsByName) -> LagsByName:
    """The lags or, if nothing was found to help, the present values of the inputs."""
    return lags if any(lags.values()) else lags | dict.fromkeys(_input_names(data), (0,))


def _second_order(data: Dataset, lags: LagsByName) -> LagsByName:
    """At least two lags of each column that has any, unless the plant has no memory at all."""
    if not _feeds_back(data, lags):
        return lags
    return {name: (*own, own[0] + 1) if len(own) == 1 else own for name, own in lags.items()}


def _wider(data: Dataset, lags: LagsByName) -> LagsByName:
    """More lags than a linear search can see the use of.

    An input that it dropped may act together with another. The state of a slow plant shows better
    in values that lie far apart.
    """
    has_memory = _feeds_back(data, lags)
    varying = [c.name for c in data.table.inputs if np.unique(c.values[~c.missing]).size > 1]
    if dropped := [name for name in varying if not lags[name]]:
        return lags | dict.fromkeys(dropped, (0, 1, 2) if has_memory else (0,))
    if not has_memory:
        return lags
    spread = [lag for lag in SPREAD_LAGS if lag <= usual_reach(data.table.timeline)]
    # A target keeps its longest lag too, unless that is 3, which lies between two of these.
    wider = {c.name: {*spread[:4], *lags[c.name][-1:]} - {3} for c in data.table.targets}
    for name in varying:
        wider[name] = {lags[name][0], *(lag for lag in spread if lag <= 2 * lags[name][-1])}
    return lags | {name: tuple(sorted(own)) for name, own in wider.items()}


def _lags_text(lags: LagsByName) -> str:
    return listing([f"{name} ({steps_text(own)})" for name, own in lags.items() if own])


def _lag_sentences(data: Dataset, lags: LagsByName) -> Iterator[str]:
    """How the lags were found, for a paper's methods."""
    sentence = _(
        "Its lags, {lags}, were chosen by the error of free runs over each quarter of the log, "
        "from models that were fitted to the other three."
    )
    if feedback_loops(data):
        sentence = _(
            "Its lags, {lags}, were chosen by Schwarz's criterion one step ahead, without the "
            "present value of an input that reacts to a target."
        )
        yield sentence.format(lags=_lags_text(lags))
        return
    if is_step_test(data):
        sentence = _(
            "Its lags, {lags}, were chosen by the error of a free run over the whole log. The "
            "inputs move in only one quarter of it, so that quarter could not be held out."
        )
    yield sentence.format(lags=_lags_text(lags))
    if dropped := [name for name in _input_names(data) if not lags[name]]:
        sentence = _(
            "It does not use {names}, which did not lower that error at any delay up to {steps:,}."
        )
        yield sentence.format(names=listing(dropped), steps=longest_delay(data.table.timeline))
    if not any(map(any, lags.values())):
        yield _("No past value lowered that error, so the rows may not be time steps at all.")
