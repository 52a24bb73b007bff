"""The automatic fit: compares models on held-out rows, and sets a project up with the best."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from annsim.analysis.auto_fit_summary import (
    SIZE_MARGIN,
    TANSIG_MARGIN,
    USUAL_SIZE,
    has_long_tail,
    has_one_quantity,
    may_extrapolate,
    setup_fingerprint,
)
from annsim.data import folds
from annsim.data.adapting import adapted
from annsim.data.coding import ColumnCoding, NumberCoding
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.edits import setup
from annsim.project.faults import check_trainable
from annsim.project.model import Model
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.auto_fit import AutoFitResult, Candidate, CandidateScore
from annsim.rules.committee import small_start
from annsim.studies.fitting.candidates import ProblemSize, neighbours, network_for, stage_for
from annsim.studies.runner.pool import every_core, trained

RULES_USED = ("newlind", "lbfgs", "trainbr")
MOST_SEARCH_ROWS = 10_000  # that the search uses; the winner is then trained on all the rows
FEWEST_SCORED_ROWS = 150  # enough folds to score this many are used, even beyond the budget
FIRST_ROUND_SHARE = 0.6  # of the budget
TWINS = 2  # networks trained in each fold, from which a committee's error is estimated
TUNED = 3  # things that the search tunes: a network's size, activation and penalty
REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class SearchProgress:
    """How far the search has got."""

    scores: tuple[CandidateScore, ...]  # of the candidates that have been tried
    share_done: float


OnSearchProgress = Callable[[SearchProgress], object]


def prepared(data: Dataset, *, keep_validation: bool = False) -> Dataset:
    """The data as the automatic fit uses it: standardised, and by default with no validation rows.

    Folds do the job of the validation rows, so these join the training rows.
    """

    def change(data: Dataset) -> Dataset:
        if not keep_validation:
            subsets = np.where(data.subsets == Subset.validation, Subset.training, data.subsets)
            data = data.but(split=data.split.but(validation=0), subsets=subsets)
        return data.standardised()

    return adapted(data, change)


def choose(
    project: Project,
    executor: Executor | None = None,
    *,
    keep_validation: bool = False,
    on_progress: OnSearchProgress = lambda _progress: None,
) -> Project:
    """Try candidate models on a project's data, and return the project set up to train the best.

    After a first round, the search tries the neighbours of the best lbfgs network, for as long as
    one of them is better and the budget lasts. The candidates run on every core, or else on
    `executor`, with the same numbers. `on_progress` is called about ten times a second; to cancel
    the search, raise an exception from it.
    """
    if project.data is None:
        raise InputError(_("There is no data yet; drop a file here or generate a set."))
    data = prepared(project.data, keep_validation=keep_validation)
    blank = TEMPLATES["bp"].build(project, data, "lbfgs", [])
    check_trainable(blank)
    search = CandidateSearch(data, project.seed)
    candidates = search.task.first_candidates()
    with nullcontext(executor) if executor else every_core() as pool:
        while candidates:
            search.try_out(candidates, pool, on_progress)
            candidates = search.next_round()
    on_progress(SearchProgress(tuple(search.scores), 1.0))
    return search.setup_project(blank)


def with_candidate(project: Project, candidate: Candidate) -> Project:
    """The project set up to train a candidate. Its data must already be `prepared`."""
    data = project.dataset
    n_members = ProblemSize.of(data).n_members(candidate)
    network = network_for(candidate, data, n_members, long_tail=has_long_tail(data))
    return (
        TEMPLATES["bp"]
        .build(project, data, "lbfgs", [])
        .but(
            network=network,
            weights=setup.seeded_weights(project, network),
            recipe=(stage_for(candidate, data, n_members),),
            choice=project.choice,
        )
    )


def chosen_again(fitted: Project, data: Dataset, control: JobControl) -> tuple[Project, float]:
    """Repeat a project's automatic fit on other rows, on one core.

    Returns the untrained winner, and the seconds that the search took. A stop setting that the user
    has changed since the fit, such as the epochs, is carried over.
    """
    assert fitted.choice is not None and fitted.data is not None
    with ThreadPoolExecutor(1) as thread:
        chosen = choose(
            fitted.but(data=data),
            thread,
            keep_validation=True,
            on_progress=lambda _progress: control.check(),
        )
        seconds = thread.submit(time.thread_time).result()
    usual = stage_for(fitted.choice.winner.candidate, fitted.data).stop.fields()
    changed = {name: now for name, now in fitted.stage.stop.fields().items() if now != usual[name]}
    return setup.with_settings(chosen, changed), seconds


class CandidateSearch:
    """The state of a search: its folds, and each candidate's loss on every held-out row."""

    def __init__(self, data: Dataset, seed: int) -> None:
        self._data, self._seed = data, seed
        self._sample = folds.thinned(data, MOST_SEARCH_ROWS, seed)
        self._n_rows = folds.open_rows(self._sample).size
        self.task = ProblemSize.of(self._sample)
        self._long_tail, self._may_extrapolate = has_long_tail(data), may_extrapolate(data)
        self._n_folds, self._folds = self._cut_into_folds()
        self.scores: list[CandidateScore] = []
        self._losses: list[np.ndarray] = []
        self._spent = 0.0

    def _cut_into_folds(self) -> tuple[int, list[Dataset]]:
        """The number of folds, and the data of as many of them as the budget allows.

        The number is 0 if nothing can be held out. Candidates are then scored on their training
        rows.
        """
        data, task = self._sample, self.task
        n_sharable = self._n_rows // 2 if data.is_sequence else self._n_rows
        if n_sharable < 3 or _lists_every_case(data):
            return 0, [data]
        in_a_fold = replace(task, n_rows=task.n_rows * 4 // 5)
        round_work = TWINS * sum(map(in_a_fold.work, task.first_candidates()))
        affordable = int(FIRST_ROUND_SHARE * task.budget / round_work)
        k = min(10 if self._n_rows < 200 and affordable >= 10 else 5, n_sharable)
        n_used = max(affordable, math.ceil(k * FEWEST_SCORED_ROWS / n_sharable))
        held_out = folds.held_out_rows(data, k, self._seed)
        used = held_out[-n_used:]  # a sequence's latest
        return len(held_out), [folds.fold(data, rows) for rows in used]

    def _work(self, candidate: Candidate) -> float:
        return TWINS * sum(ProblemSize.of(fold).work(candidate) for fold in self._folds)

    def try_out(
        self, candidates: Sequence[Candidate], executor: Executor, on_progress: OnSearchProgress
    ) -> None:
        """Train the candidates on every fold, and record their scores."""
        scored = Subset.test if self._n_folds else Subset.training
        units = [_unit_of(coding) for coding in self._data.coding.targets]
        control = JobControl()
        train_one = partial(
            errors_of, long_tail=self._long_tail, scored=scored, units=units, control=control
        )
        futures = [
            [
                executor.submit(train_one, each, fold, [self._seed, number, twin])
                for twin in range(TWINS if each.hidden else 1)
                for number, fold in enumerate(self._folds)
            ]
            for each in candidates
        ]
        try:
            for candidate, own in zip(candidates, futures, strict=True):
                while wait(own, REPORT_SECONDS).not_done:
                    on_progress(self._progress())
                errors = np.concatenate([future.result() for future in own])
                self._record(candidate, errors)
                on_progress(self._progress())
        finally:
            control.set()
            for future in (future for own in futures for future in own):
                future.cancel()

    def _progress(self) -> SearchProgress:
        first_round = self.task.first_candidates()
        expected = min(2.5 * sum(map(self._work, first_round)), self.task.budget)
        return SearchProgress(tuple(self.scores), self._spent / max(expected, 1.1 * self._spent))

    def _record(self, candidate: Candidate, errors: np.ndarray) -> None:
        first, second = np.split(errors, TWINS) if candidate.hidden else (errors, errors)
        losses = committee_losses(first, second, ProblemSize.of(self._data).n_members(candidate))
        error = self._as_error(losses.mean()) if np.isfinite(losses).all() else None
        self.scores.append(CandidateScore(candidate=candidate, error=error))
        self._losses.append(losses)
        self._spent += self._work(candidate)

    def _as_error(self, loss: float) -> float:
        """A mean squared loss as an RMSE, in the target's units if there is one target quantity."""
        unit = _unit_of(self._data.coding.targets[0]) if has_one_quantity(self._data) else 1.0
        return unit * math.sqrt(max(loss, 0))

    def _best(self, among: Sequence[bool]) -> int | None:
        """The place in `scores` of the best of the candidates that `among` marks, or None."""
        errors = {
            place: score.error * self._handicap(score.candidate)
            for place, score in enumerate(self.scores)
            if among[place] and score.error is not None
        }
        return min(errors, key=errors.__getitem__, default=None)

    def _handicap(self, candidate: Candidate) -> float:
        """The factor on a network's error when it is compared with other networks."""
        if not candidate.hidden:
            return 1.0
        # A long tail will bring a row beyond any in the folds, and there tansig levels off.
        levels_off = self._may_extrapolate and candidate.activation == "tansig"
        margin = TANSIG_MARGIN if levels_off else 0
        doublings = max(math.log2(candidate.hidden / USUAL_SIZE), 0)
        return 1 / ((1 - margin) * (1 - SIZE_MARGIN) ** doublings)

    def next_round(self) -> list[Candidate]:
        """The untried neighbours of the best lbfgs network, as far as the budget allows."""
        tried = [score.candidate for score in self.scores]
        best = self._best([each.hidden > 0 and each.rule == "lbfgs" for each in tried])
        if best is None:
            return []
        untried = [each for each in neighbours(tried[best]) if each not in tried]
        # The penalty matters most, so it is settled before the activation and the size.
        other_penalties = [each for each in untried if each.penalty != tried[best].penalty]
        candidates, spent = [], self._spent
        for candidate in other_penalties or untried:
            spent += self._work(candidate)
            if spent <= self.task.budget:
                candidates.append(candidate)
        return candidates

    def _winner(self) -> int:
        """The place of the winner in `scores`.

        It is the best linear model, unless a network beats that by one paired standard error.
        """
        linear = self._best([score.candidate.hidden == 0 for score in self.scores])
        network = self._best([score.candidate.hidden > 0 for score in self.scores])
        if linear is not None and network is not None:
            return network if self._beats(network, linear) else linear
        if (only := network if linear is None else linear) is None:
            raise InputError(_("No model could be fitted; look for wild values in the data."))
        return only

    def _beats(self, network: int, linear: int) -> bool:
        # The network was picked on these n rows, and so looks better than it is. As in Akaike's
        # final prediction error, each thing that was tuned to them adds 2/n to its squared error.
        optimism = 2 * TUNED / self._losses[network].size if self._n_folds else 0.0
        losses = np.array([self._losses[linear], (1 + optimism) * self._losses[network]])
        gains = losses[0] - losses[1]
        if self._long_tail and not self._is_clear(gains) and not self._is_clear(-gains):
            # One far row can swamp the squares, so the absolute errors break the tie.
            distances = np.sqrt(losses.clip(0))
            gains = distances[0] - distances[1]
        return self._is_clear(gains)

    def _is_clear(self, gains: np.ndarray) -> bool:
        """Whether the mean of the rows' gains is more than its standard error."""
        standard_error = gains.std() / math.sqrt(gains.size) if self._n_folds else 0.01
        return bool(gains.mean() > standard_error)

    def setup_project(self, blank: Project) -> Project:
        """The project set up to train the winner, with the record of the search."""
        chosen = self._winner()
        data, project = self._data, with_candidate(blank, self.scores[chosen].candidate)
        targets = data.targets(project.network.output_ranges())[data.rows(Subset.training)]
        choice = AutoFitResult(
            trials=tuple(self.scores),
            chosen=chosen,
            guessing_error=self._as_error(targets.var(axis=0).mean()),
            n_folds=self._n_folds,
            n_folds_used=len(self._folds) if self._n_folds else 0,
            n_rows=self._n_rows,
            fingerprint=setup_fingerprint(project),
        )
        return project.but(choice=choice)


def committee_losses(first: np.ndarray, second: np.ndarray, n_members: int) -> np.ndarray:
    """Each row's squared error for the mean of M networks, estimated from the errors of two.

    The product of two independent errors estimates the part that all the networks share. Only the
    rest of the squared error, half their squared difference, is divided by M in the mean.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        return (first * second + (first - second) ** 2 / (2 * n_members)).mean(axis=1)


def errors_of(
    candidate: Candidate,
    fold: Dataset,
    seed: list[int],
    long_tail: bool,
    scored: Subset,
    units: list[float],
    control: JobControl,
) -> np.ndarray:
    """Train one network on a fold. Returns its errors on the scored rows, in `units`."""
    network = network_for(candidate, fold, long_tail=long_tail)
    drawn = small_start(network, np.random.default_rng(seed))
    start = drawn if candidate.hidden else np.zeros_like(drawn)
    recipe = (stage_for(candidate, fold),)
    rows, ranges = fold.rows(scored), network.output_ranges()
    try:
        fitted = trained(Project(data=fold, network=network, weights=start, recipe=recipe), control)
    except InputError:  # it is past a limit, or its error is too large to compute
        return np.full((rows.size, network.n_outputs), np.nan)
    model = Model.of(fitted)
    outputs = model.outputs(fold.inputs[rows])
    errors = fold.targets(ranges)[rows] - outputs
    targets = zip(
        fold.coding.target_units(), fold.table.targets, model.decode(outputs), units, strict=True
    )
    for (coding, at), column, predicted, unit in targets:
        if isinstance(coding, NumberCoding):  # each fold scales it differently
            errors[:, at.start] = (column.values[rows] - predicted) / unit
    return errors


def _unit_of(coding: ColumnCoding) -> float:
    """What a target's errors are divided by: its standard deviation, or 1 if it has none."""
    return (coding.deviation if isinstance(coding, NumberCoding) else 0.0) or 1.0


def _lists_every_case(data: Dataset) -> bool:
    """Whether the data is a complete truth table.

    No new row can then ever come, and no row can be predicted from the others.
    """
    inputs = data.inputs[data.rows(Subset.training)]
    if not ProblemSize.of(data).is_classes or len(inputs) != 2 ** inputs.shape[1]:
        return False
    is_binary = all(np.unique(column).size == 2 for column in inputs.T)
    return is_binary and len(np.unique(inputs, axis=0)) == len(inputs)
