"""A model of a sequence, run on its own predictions: over known rows, or beyond the last."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from annsim.data.cells import Cell
from annsim.data.coding import NumberCoding
from annsim.data.dataset import Dataset
from annsim.data.sequences.time_axis import extrapolated
from annsim.data.table import Column, Table, check_cell_count
from annsim.engine.free_run import FEED, free_outputs
from annsim.errors import InputError
from annsim.i18n import _, short_listing
from annsim.limits import MAX_FORECAST
from annsim.project.faults import check_runnable, is_runnable
from annsim.project.model import Model, learned_targets
from annsim.project.prediction.predict import checked_clock, columns_like
from annsim.project.project import Project

USUAL_STEPS = 20


def can_run_free(project: Project) -> bool:
    """Whether this is a model of a sequence whose targets are all numbers."""
    targets = learned_targets(project)
    are_numbers = bool(targets) and all(isinstance(each, NumberCoding) for each in targets)
    return bool(are_numbers and project.data and project.data.is_sequence and is_runnable(project))


def free_run(model: Model, data: Dataset, coded: np.ndarray, first: int) -> np.ndarray:
    """The raw targets, a column each, from row `first` of `coded` on.

    From that row, the model is fed its own predictions in place of the measured past targets.
    """
    network = model.network
    with np.errstate(over="ignore", invalid="ignore"):  # a model may well be unstable
        feeds = _feeds(data, network.output_ranges())
        outputs = free_outputs(network, model.weights, coded, feeds, first)
    return np.column_stack(model.decode(outputs))


def _feeds(data: Dataset, ranges: np.ndarray) -> np.ndarray:
    """Which input units are past values of a target, and how an output is recoded for each."""
    outputs = {each.name: (each, at.start) for each, at in data.coding.target_units()}
    feeds, unit = [], 0
    for tap, coding in zip(data.table.taps, data.coding.inputs, strict=True):
        if tap.column in outputs:
            target, output = outputs[tap.column]
            assert isinstance(target, NumberCoding) and isinstance(coding, NumberCoding)
            (from_centre, from_spread), (centre, spread) = (
                target.line(ranges[output]),
                coding.line(),
            )
            scale, offset = np.array([from_spread, from_centre - centre]) / (spread or np.inf)
            feeds.append((unit, output, tap.lag, scale, offset))
        unit += coding.width
    return np.array(feeds, FEED)


@dataclass(frozen=True)
class Forecast:
    history: Table  # the model's columns, up to the last row that has every target
    clock: Column | None  # the times of those rows and then of the forecast, if they are regular
    inputs: list[Column]  # what each input is taken to be, a row for each step
    values: np.ndarray  # a row for each step and a column for each target; NaN once it overflows
    notes: list[str]
    plan: Table  # the rows after `history` as they were given, gaps and all

    def as_array(self) -> np.ndarray:
        return self.values[:, 0] if self.values.shape[1] == 1 else self.values

    def rows(self, with_inputs: bool = False) -> Iterator[Sequence[Cell]]:
        n_known, inputs = self.history.n_rows, self.inputs if with_inputs else []
        columns = [self.clock.but(values=self.clock.values[n_known:])] if self.clock else []
        columns += inputs
        names = [f"{target.name}_predicted" for target in self.history.targets]
        yield ["step", *(each.name for each in columns), *names]
        for step, values in enumerate(self.values.tolist()):
            given = [c.text_at(step) if c.is_text else float(c.values[step]) for c in columns]
            yield [step + 1.0, *given, *(None if np.isnan(value) else value for value in values)]


def forecast(
    project: Project,
    steps: int | None = None,
    table: Table | None = None,
    plan: Table | None = None,
) -> Forecast:
    """Go on from the last row that has every target, in `table` or else in the project's data.

    Later rows give the inputs that are planned, and by default the number of steps. After those,
    an input keeps its last value. `plan` takes their place: it is an earlier forecast's, edited.
    """
    check_runnable(project)
    data = project.data
    if data is None or not can_run_free(project):
        raise InputError(_("Only a model with lags, and with numbers as targets, can forecast."))
    if table is None and data.table.n_rows == 0:
        raise InputError(_("This model was saved without its data; give the rows to go on from."))
    known, clock = _own_columns(data, data.table if table is None else table)
    has_targets = np.flatnonzero(~np.any([each.missing for each in known.targets], axis=0))
    first = int(has_targets.max(initial=-1)) + 1
    known = known if plan is None else _with_plan(known, first, plan)
    steps = known.n_rows - first or USUAL_STEPS if steps is None else steps
    if not (isinstance(steps, Integral) and 1 <= steps <= MAX_FORECAST):
        message = _("A forecast takes a whole number of steps, from 1 to {limit:,}.")
        raise InputError(message.format(limit=MAX_FORECAST))

    n_rows = first + steps
    check_cell_count(n_rows * data.coding.n_inputs)
    longer = known.with_columns(_extended(each, first, n_rows) for each in known.columns)
    _check_past(longer, first)
    model = Model.of(project)
    values = free_run(model, data, model.encode(longer.inputs), first)
    history = known.with_columns(each.but(values=each.values[:first]) for each in known.columns)
    inputs = [c.but(values=c.values[first:]) for c in longer.columns if c.role == "input"]
    plan = known.with_columns(each.but(values=each.values[first:]) for each in known.columns)
    notes = [*_held_notes(known, first, n_rows), *_range_notes(data, inputs, values)]
    values = np.where(np.isfinite(values), values, np.nan)
    return Forecast(history, extrapolated(clock, n_rows), inputs, values, notes, plan)


def _own_columns(data: Dataset, table: Table) -> tuple[Table, Column | None]:
    """The model's columns as they are in a table, and the table's clock if it has one."""
    needed = [c for c in data.table.columns if c.role == "target" or data.table.lags_of(c)]
    found = columns_like(data, table, [each.name for each in needed])
    columns = []
    for own, column in zip(needed, found, strict=True):
        try:  # the reader may have taken a target of small whole numbers for classes
            column = column if own.is_text else column.as_number()
        except InputError:
            message = _("Column {name} holds text, but the model needs numbers there.")
            raise InputError(message.format(name=column.name)) from None
        columns.append(column.but(name=own.name, unit=own.unit, role=own.role))
    return Table(columns=tuple(columns), lags=data.table.lags), checked_clock(table, found)


def _with_plan(known: Table, first: int, plan: Table) -> Table:
    columns = []
    for own, planned in zip(known.columns, plan.columns, strict=True):
        if (is_unseen := planned.values >= len(own.labels)).any() and own.is_text:
            message = _("Column {name} has no class “{word}”; its classes are {classes}.")
            word, classes = planned.text_at(int(is_unseen.argmax())), short_listing(own.labels)
            raise InputError(message.format(name=own.name, word=word, classes=classes))
        columns.append(own.but(values=np.append(own.values[:first], planned.values)))
    return known.with_columns(columns)


def _extended(column: Column, first: int, n_rows: int) -> Column:
    """The column at a new length. From row `first` on, a gap takes the value before it."""
    values = np.full(n_rows, np.nan)
    values[: column.values.size] = column.values[:n_rows]
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(n_rows)))
    values[first:] = values[latest[first:]]
    return column.but(values=values)


def _check_past(table: Table, first: int) -> None:
    if first < max(table.longest_lag, 1):
        message = _("The forecast goes on from the last {lag} rows that have a target; give more.")
        raise InputError(message.format(lag=max(table.longest_lag, 1)))
    for tap, column in zip(table.taps, table.inputs, strict=True):
        if (gaps := np.flatnonzero(column.missing[first:])).size:
            message = _("The forecast needs {name} in row {row:,}, which is empty; fill it in.")
            raise InputError(message.format(name=tap.column, row=first + gaps[0] - tap.lag + 1))


def _held_notes(known: Table, first: int, n_rows: int) -> Iterator[str]:
    for column in known.sources:
        lag = min(known.lags_of(column))
        given = np.zeros(n_rows, bool)
        given[: known.n_rows] = ~column.missing[:n_rows]
        gaps = np.flatnonzero(~given[first : max(n_rows - lag, 0)])
        if column.role == "input" and gaps.size:
            last = np.flatnonzero(given[: first + gaps[0]])[-1]
            sentence = _(
                "From step {step:,} on, the forecast assumes that {name} stays at {value}."
            )
            step = gaps[0] + lag + 1
            value = column.text_at(last) if column.is_text else f"{column.values[last]:.6g}"
            if given[first + gaps[0] :].any():
                sentence = _("Where a planned {name} is missing, it keeps the value before.")
            yield sentence.format(step=step, name=column.name, value=value)


def _range_notes(data: Dataset, inputs: list[Column], values: np.ndarray) -> Iterator[str]:
    codings = {
        tap.column: each for tap, each in zip(data.table.taps, data.coding.inputs, strict=True)
    }
    courses = [(each.name, codings[each.name], each.values) for each in inputs]
    courses += [(each.name, each, values[:, at]) for at, each in enumerate(data.coding.targets)]
    for name, coding, series in courses:
        if not isinstance(coding, NumberCoding):
            continue
        room = (coding.highest - coding.lowest) / 10
        is_inside = (series >= coding.lowest - room) & (series <= coding.highest + room)
        if room and not is_inside.all():
            sentence = _("At step {step:,}, {name} leaves the training range; trust it less.")
            yield sentence.format(step=is_inside.argmin() + 1, name=name)
