"""One run of a study: a set-up trained from a seeded start, on the project's rows or on a fold."""

from dataclasses import dataclass

import numpy as np

from annsim.analysis.diagnosis.symptoms import saturated_share
from annsim.analysis.scores.formulas import Scores
from annsim.analysis.scores.metrics import metrics
from annsim.data.dataset import Dataset
from annsim.data.folds import fold
from annsim.data.split import FEWEST_ROWS_TO_SPLIT, Split, Subset
from annsim.job_control import JobControl
from annsim.network.layout import Layout
from annsim.project.edits import setup, wiring
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.studies.fitting.held_out import FoldModel
from annsim.studies.runner.pool import trained


@dataclass(frozen=True)
class Variant:
    """One of the set-ups that a study compares."""

    name: str
    project: Project
    start_scale: float = 1.0  # the drawn start weights are multiplied by this
    restart_passes: float = 0.0  # the work to spend on further starts, of which the best is kept
    needs_validation: bool = False  # if so, and the data has no such rows, some are set aside


@dataclass(frozen=True)
class RunResult:
    """What a study keeps of one finished run."""

    scores: dict[str, Scores]  # by target, on the rows that judge the run
    training_scores: dict[str, Scores]
    error: float  # on the training rows, in the rule's measure
    epochs: int
    stopped_by: str
    seconds: float
    starts: int
    sizes: tuple[int, ...]  # of the layers; for a layer that grows, the neurons placed so far
    saturated: float | None  # the share of hidden outputs that were saturated at the start
    answers: np.ndarray | None = None  # for the rows that a fold held out


@dataclass(frozen=True)
class StudyRun:
    """One run that a study plans. Calling it trains the variant, and returns the scores."""

    variant: Variant
    repeat: int | None  # None takes the project's own start, as after Reset
    judged_on: Subset = Subset.test  # a fold's test rows are those that it holds out
    held_out: np.ndarray | None = None
    measures_saturation: bool = False

    def __call__(self, control: JobControl) -> RunResult:
        project = self._set_up()
        start = self._start(project)
        saturated = saturated_share(start) if self.measures_saturation else None
        model, starts, seconds = _best_of_restarts(start, self.variant.restart_passes, control)
        assert model.run is not None
        scores = metrics(model) if learned_targets(model) else {}
        return RunResult(
            scores={name: each[self.judged_on.name] for name, each in scores.items()},
            training_scores={name: each[Subset.training.name] for name, each in scores.items()},
            error=model.run.error,
            epochs=model.epoch,
            stopped_by=model.run.stopped_by,
            seconds=seconds,
            starts=starts,
            sizes=_sizes_in_use(model),
            saturated=saturated,
            answers=FoldModel.of(model).answers() if scores and self.held_out is not None else None,
        )

    def _set_up(self) -> Project:
        """The project on this run's rows."""
        project = self.variant.project
        if self.held_out is None:
            return project
        data = fold(project.dataset, self.held_out)
        data = _with_validation(data) if self.variant.needs_validation else data
        return _fitted_to(project, data)

    def _start(self, project: Project) -> Project:
        start = setup.reset(project) if self.repeat is None else reseeded(project, self.repeat)
        scale = self.variant.start_scale
        return start if scale == 1 else start.but(weights=start.weights * scale)


def bare(project: Project) -> Project:
    """The project untrained, and without its past runs, studies and lesson."""
    return setup.reset(project).but(past_runs=(), studies=(), model_table=None, lesson=None)


def reseeded(project: Project, step: int) -> Project:
    """The project with start weights drawn from the seed `step` after its own.

    Weights that were typed and frozen stay as they are.
    """
    start = setup.with_seed(project, (project.seed + step) % 2**31)
    if project.start_weights is None:
        return start
    weights = np.where(Layout(project.network).trainable(), start.weights, project.start_weights)
    return start.but(weights=weights, start_weights=weights)


def _fitted_to(project: Project, data: Dataset) -> Project:
    """The project on a fold's data. A layer that needs a neuron for each row is resized."""
    project = project.but(data=data)
    for stage in project.recipe:
        refusal = stage.rule.check_network(project.network, data.rows(Subset.training).size)
        if refusal and refusal.layer and set(refusal.layer_changes) == {"size"}:
            project = wiring.change_layer(project, refusal.layer, **refusal.layer_changes)
    return project


def _with_validation(data: Dataset) -> Dataset:
    """`data` with some training rows set aside for validation, if it has none and enough rows."""
    training = data.rows(Subset.training)
    if data.rows(Subset.validation).size or training.size < FEWEST_ROWS_TO_SPLIT // 2:
        return data
    subsets = data.subsets.copy()
    split = Split(test=0, seed=data.split.seed)
    in_order = split.draw(training.size, in_order=True)
    subsets[training] = in_order if data.is_sequence else split.draw_groups(data.groups[training])
    return data.but(subsets=subsets)


def _best_of_restarts(
    start: Project, passes: float, control: JobControl
) -> tuple[Project, int, float]:
    """Train once, and then from other random starts until `passes` over the rows are spent.

    The last start is cut short. Returns the best model, the number of starts, and the seconds that
    all of them took.
    """
    best, starts = trained(start, control), 1
    seconds = best.run.seconds if best.run else 0.0
    last = start.recipe[-1]
    per_epoch = last.rule.passes_per_epoch(start.network)
    while (epochs := int(passes / per_epoch)) > 0:
        other = reseeded(start, starts * 100_003)  # far from the seeds of the other repeats
        limit = {"epochs": min(epochs, last.stop.epochs)}
        other = trained(setup.with_settings(other, limit, len(start.recipe) - 1), control)
        passes -= per_epoch * max(other.epoch, 1)
        seconds += other.run.seconds if other.run else 0.0
        best, starts = min(best, other, key=_kept_error), starts + 1
    return best, starts, seconds


def _sizes_in_use(model: Project) -> tuple[int, ...]:
    layout = Layout(model.network)
    placed = {name: layout.placed(name, model.kept_weights).sum() for name in layout.widths}
    return tuple(int(placed.get(layer.name, layer.size)) for layer in model.network.order)


def _kept_error(model: Project) -> float:
    """The error of the weights that a run keeps: its best on validation, or else its last."""
    assert model.run is not None
    return model.run.best.error if model.run.best else model.run.error
