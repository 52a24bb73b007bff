"""Experiments on a plant's model: one input follows a given course, and the others stay put."""

from dataclasses import dataclass

import numpy as np

from annsim.data.coding import ClassCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import is_back_tested
from annsim.data.sequences.timeline import Timeline
from annsim.data.split import Subset
from annsim.data.steps.apply import stepped_columns
from annsim.data.steps.kinds import Derivation
from annsim.project.compared_models import model_in_use
from annsim.project.faults import is_runnable
from annsim.project.model import Model, learned_targets
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project
from annsim.rules.automatic.base import AutomaticRule

USUAL_WAIT, LONGEST_WAIT = 2000, 20_000  # the steps that a model is given to come to rest
MOST_STEPS_AT_ONCE = 100_000
FAR_OUT = 10  # ranges of a target from its usual value; a model that gets there has run away


@dataclass(frozen=True)
class PlantSignal:
    """What the training rows show of an input or a target. A class counts as its number."""

    name: str
    lowest: float
    highest: float
    usual: float  # the median, or the commonest class
    is_two_level: bool
    values: np.ndarray  # empty if the model was saved without its rows
    labels: tuple[str, ...] = ()

    @property
    def width(self) -> float:
        return self.highest - self.lowest or 1.0

    @property
    def step_levels(self) -> tuple[float, float]:
        """The two ends of a step like those in the data: the quartiles, or else the extremes."""
        low, high = self.lowest + self.width / 4, self.highest - self.width / 4
        if self.values.size:
            low, high = np.quantile(self.values, [0.25, 0.75], method="nearest").tolist()
        if self.labels or self.is_two_level or high - low < self.width / 10:
            return self.lowest, self.highest
        return low, high


def driving_inputs(project: Project) -> list[PlantSignal]:
    """The inputs that can be set. One that is derived by a formula follows from them."""
    data = project.data
    if not (data and is_back_tested(data.table) and learned_targets(project)):
        return []
    sources = [column for column in data.table.sources if column.role == "input"]
    found = [_signal(data, column) for column in data.table.columns_behind(sources)]
    return list(filter(None, found)) if all(found) and is_runnable(project) else []


def dropped_inputs(project: Project) -> list[str]:
    """The inputs that the automatic fit was offered, and gave no lag."""
    table, model = project.dataset.table, model_in_use(project)
    if model is None or not isinstance(model.recipe[-1].rule, AutomaticRule):
        return []
    return [c.name for c in table.columns if c.role == "input" and not table.lags_of(c)]


def target_signals(project: Project) -> list[PlantSignal]:
    data = project.dataset
    return [each for column in data.table.targets if (each := _signal(data, column))]


def _signal(data: Dataset, column: Column) -> PlantSignal | None:
    """A column as its training rows show it or, without them, as its coding remembers it."""
    values = column.values[(data.subsets == Subset.training) & ~data.table.excluded]
    values, name = values[~np.isnan(values)], column.name
    if values.size and not column.is_text:
        ends = float(values.min()), float(values.max())
        is_two_level = bool(np.isin(values, ends).all())
        return PlantSignal(name, *ends, float(np.median(values)), is_two_level, values)
    codings = dict(zip((tap.column for tap in data.table.taps), data.coding.inputs, strict=True))
    coding = (codings | {each.name: each for each in data.coding.targets}).get(name)
    if coding is None:
        return None
    if isinstance(coding, ClassCoding):
        last = len(coding.classes) - 1
        return PlantSignal(name, 0, last, coding.fill, last == 1, values, coding.classes)
    ends = coding.lowest, coding.highest
    return PlantSignal(name, *ends, coding.fill, coding.has_two_values, values)


def waits(project: Project) -> list[int]:
    """How many steps to wait for rest, and then how many more a long log's slow plant may need."""
    longest = min(project.dataset.table.n_rows, LONGEST_WAIT)
    return [USUAL_WAIT, longest] if longest > USUAL_WAIT else [USUAL_WAIT]


def runs_away(project: Project) -> bool:
    """Whether a target goes far beyond its range when an input jumps between its extremes."""
    targets = target_signals(project)
    for driven in driving_inputs(project):
        ends = [[driven.lowest, driven.highest], [driven.highest, driven.lowest]]
        runs = driven_outputs(project, driven.name, np.repeat(ends, USUAL_WAIT // 2, axis=1))
        distances = abs(runs - [each.usual for each in targets]) / [each.width for each in targets]
        if not (distances <= FAR_OUT).all():
            return True
    return False


def driven_outputs(project: Project, name: str, courses: np.ndarray) -> np.ndarray:
    """The targets as [run, step, target], while an input follows `courses`, which is [run, step].

    Before each run the input was at its first value, and everything else at its usual one. Time
    stands still, so that a season adds the same at every step.
    """
    parts = np.array_split(courses, min(courses.size // MOST_STEPS_AT_ONCE + 1, len(courses)))
    return np.concatenate([_outputs_at_once(project, name, part) for part in parts])


def _outputs_at_once(project: Project, name: str, courses: np.ndarray) -> np.ndarray:
    data, table = project.dataset, project.dataset.table
    (n_runs, n_steps), n_past = courses.shape, table.longest_lag + 1
    course = np.pad(courses, [(0, 0), (n_past, 0)], "edge").ravel()
    given = [
        table.column(each.name).but(
            values=course if each.name == name else np.full(course.size, float(each.usual)),
            labels=each.labels,
        )
        for each in (*driving_inputs(project), *target_signals(project))
    ]
    steps = table.steps_for(column for column in table.sources if column.role == "input")
    columns = stepped_columns(given, [step for step in steps if isinstance(step, Derivation)])
    runs = np.repeat(np.arange(n_runs), n_past + n_steps)
    timeline = Timeline(np.arange(course.size), np.zeros_like(runs), runs, np.zeros_like(runs))
    record = SequenceRecord.of_columns(data, columns, timeline)
    starts = np.arange(n_runs) * (n_past + n_steps) + n_past
    return record.run_free(Model.of(project), starts, np.full(n_runs, n_steps))
