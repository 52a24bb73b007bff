"""Running a sequence model on its own predictions, over known rows or beyond the last row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from annsim.data.cells import Cell
from annsim.data.coding import NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import unfed_inputs
from annsim.data.sequences.feedback import feeds_of
from annsim.data.sequences.time_axis import extrapolated
from annsim.data.steps.apply import stepped_columns
from annsim.data.steps.kinds import MissingCode
from annsim.data.table import Table, check_cell_count
from annsim.data.unit_transforms import transformed_name
from annsim.engine.free_run import free_outputs
from annsim.engine.passes.plan import FEED
from annsim.errors import InputError
from annsim.i18n import _, short_listing
from annsim.limits import MAX_FORECAST
from annsim.project.faults import check_runnable, is_runnable
from annsim.project.model import Model, learned_targets
from annsim.project.prediction.predict import is_newest_first, new_clock, stepped_like
from annsim.project.project import Project

USUAL_STEPS = 20


def can_run_free(project: Project) -> bool:
    """Whether the model can be fed its own predictions, and then needs no measured target."""
    return predicts_series(project) and not unfed_inputs(project.dataset.table)


def predicts_series(project: Project) -> bool:
    """Whether the model is of a sequence, and has only numeric targets."""
    targets = learned_targets(project)
    are_numbers = bool(targets) and all(isinstance(each, NumberCoding) for each in targets)
    return bool(are_numbers and project.data and project.data.is_sequence and is_runnable(project))


def free_run(model: Model, data: Dataset, coded: np.ndarray, first: int) -> np.ndarray:
    """The raw predictions from row `first` of `coded` on, with a column for each target."""
    feeds = np.array(feeds_of(data, model.network.output_ranges()), FEED)
    starts, lengths = np.array([first]), np.array([len(coded) - first])
    outputs = free_outputs(model.network, model.weights, coded, feeds, starts, lengths)
    return np.column_stack(model.decode(outputs[0]))


@dataclass(frozen=True)
class Forecast:
    """The predicted continuation of a sequence, with the rows and inputs that it assumes."""

    history: Table  # the model's columns, up to the last row that has every target
    clock: Column | None  # the times of those rows and then of the forecast, if they are regular
    inputs: list[Column]  # the assumed values of each input, with a row for each step
    values: np.ndarray  # a row for each step and a column for each target; NaN once it overflows
    notes: list[str]
    plan: Table  # the rows after `history` as they were given, including missing cells

    def as_array(self) -> np.ndarray:
        return self.values[:, 0] if self.values.shape[1] == 1 else self.values

    def rows(self, with_inputs: bool = False) -> Iterator[Sequence[Cell]]:
        """A row of column names, and then a row for each step."""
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
    """Forecast from the last row that has every target, in `table` or else the project's data.

    Later rows give the planned inputs, and by default the number of steps. After those rows, an
    input keeps its last value. `plan`, an edited `Forecast.plan`, replaces the later rows.
    """
    check_runnable(project)
    data = project.data
    if data is None or not predicts_series(project):
        raise InputError(_("Only a model with lags, and with numbers as targets, can forecast."))
    if unfed := unfed_inputs(data.table):
        message = _(
            "A formula ties the input {name} to a target, so its future is unknown; to forecast, "
            "ignore it and give the target lags of its own."
        )
        raise InputError(message.format(name=unfed[0]))
    if table is None and data.table.n_rows == 0:
        raise InputError(_("This model was saved without its data; give the rows to go on from."))
    known, clock = _own_columns(data, data.table if table is None else table)
    has_targets = np.flatnonzero(~np.any([each.missing for each in known.targets], axis=0))
    first = int(has_targets.max(initial=-1)) + 1
    known = known if plan is None else _without_codes(data, _with_plan(known, first, plan))
    steps = known.n_rows - first or USUAL_STEPS if steps is None else steps
    if not (isinstance(steps, Integral) and 1 <= steps <= MAX_FORECAST):
        message = _("A forecast takes a whole number of steps, from 1 to {limit:,}.")
        raise InputError(message.format(limit=MAX_FORECAST))

    n_rows = first + steps
    check_cell_count(n_rows * data.coding.n_inputs)
    longer = known.with_columns(_extended(each, first, n_rows) for each in known.columns)
    _check_past(longer, first)
    derived = _with_derived(data, longer)
    _check_inputs(data, derived, first)
    model = Model.of(project)
    values = free_run(model, data, model.encode(derived.inputs), first)
    history = known.with_columns(each.but(values=each.values[:first]) for each in known.columns)
    inputs = [c.but(values=c.values[first:]) for c in longer.columns if c.role == "input"]
    plan = known.with_columns(each.but(values=each.values[first:]) for each in known.columns)
    notes = [*_held_notes(known, first, n_rows), *_range_notes(data, derived, first, values)]
    values = np.where(np.isfinite(values), values, np.nan)
    return Forecast(history, extrapolated(clock, n_rows), inputs, values, notes, plan)


def _own_columns(data: Dataset, table: Table) -> tuple[Table, Column | None]:
    """The targets and the raw inputs taken from a table, and its time column if it has one.

    Each raw column has all the lags at which the model needs it, if only for a formula.
    """
    own, lags = data.table, dict[str, set[int]]()
    for source in own.sources:
        for column in [source] if source.role == "target" else own.columns_behind([source]):
            lags.setdefault(column.name, set()).update(own.lags_of(source))
    needed = [c for c in own.columns if c.role == "target" or c.name in lags]
    if is_newest_first(data, new_clock(data, table)):
        table = table.turned_round()
    found, columns = stepped_like(data, table, needed), []
    for model in needed:
        column = found[model.name]
        try:  # the reader may have taken a target of small whole numbers for classes
            column = column if model.is_text else column.as_number()
        except InputError:
            message = _("Column {name} holds text, but the model needs numbers there.")
            raise InputError(message.format(name=column.name)) from None
        values = np.where(table.excluded, np.nan, column.values)
        role = "target" if model.role == "target" else "input"
        columns.append(column.but(unit=model.unit, role=role, values=values))
    known = Table(columns=tuple(columns), lags={name: tuple(sorted(lags[name])) for name in lags})
    return known, new_clock(data, table)


def _without_codes(data: Dataset, table: Table) -> Table:
    """The table with the model's codes for a missing cell, such as −999, taken as missing."""
    names = {column.name for column in table.columns}
    codes = [s for s in data.table.steps if isinstance(s, MissingCode) and s.column in names]
    return table.with_columns(stepped_columns(table.columns, codes).values())


def _with_derived(data: Dataset, known: Table) -> Table:
    """The model's own inputs and targets, from the targets and the raw inputs."""
    own = data.table
    steps = own.steps_for(column for column in own.sources if column.role == "input")
    found = stepped_columns(known.columns, steps)
    used = [c for c in own.columns if c.role == "target" or own.lags_of(c)]
    return Table(columns=tuple(found[c.name].but(role=c.role) for c in used), lags=own.lags)


def check_plan(known: Table, plan: Table) -> None:
    """Refuse a plan that has text for a number, or a class that the known rows lack."""
    for own, planned in zip(known.columns, plan.columns, strict=True):
        if planned.is_text and not own.is_text:
            message = _("Column {name} holds numbers, and “{word}” is not one.")
            raise InputError(message.format(name=own.name, word=short_listing(planned.labels)))
        if (is_unseen := planned.values >= len(own.labels)).any() and own.is_text:
            message = _("Column {name} has no class “{word}”; its classes are {classes}.")
            word, classes = planned.text_at(int(is_unseen.argmax())), short_listing(own.labels)
            raise InputError(message.format(name=own.name, word=word, classes=classes))


def _with_plan(known: Table, first: int, plan: Table) -> Table:
    check_plan(known, plan)
    pairs = zip(known.columns, plan.columns, strict=True)
    return known.with_columns(
        own.but(values=np.append(own.values[:first], planned.values)) for own, planned in pairs
    )


def _extended(column: Column, first: int, n_rows: int) -> Column:
    """The column resized to `n_rows`. From row `first` on, a gap takes the value before it."""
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


def _check_inputs(data: Dataset, table: Table, first: int) -> None:
    """Refuse a forecast that needs a value that a formula or a transform does not give."""
    for tap, coding, column in zip(table.taps, data.coding.inputs, table.inputs, strict=True):
        if not isinstance(coding, NumberCoding):
            continue
        is_undefined = column.missing | coding.is_undefined(column.values)
        if tap.lag and table.column(tap.column).role == "target":  # later ones are predicted
            is_undefined[first + tap.lag :] = False
        for step in np.flatnonzero(is_undefined[first:])[:1]:
            message = _("The forecast needs {name} in row {row:,}, which does not exist there.")
            name = transformed_name(tap.column, coding.transform)
            raise InputError(message.format(name=name, row=first + step - tap.lag + 1))


def _held_notes(known: Table, first: int, n_rows: int) -> Iterator[str]:
    """A note for each input that the forecast holds at an earlier value."""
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


def _range_notes(data: Dataset, table: Table, first: int, values: np.ndarray) -> Iterator[str]:
    """A note for each input or target that goes well outside its training range."""
    codings = {
        tap.column: each for tap, each in zip(data.table.taps, data.coding.inputs, strict=True)
    }
    inputs = [column for column in table.columns if column.role == "input"]
    all_series = [(each.name, codings[each.name], each.values[first:]) for each in inputs]
    all_series += [(each.name, each, values[:, at]) for at, each in enumerate(data.coding.targets)]
    for name, coding, series in all_series:
        if not isinstance(coding, NumberCoding):
            continue
        margin = (coding.highest - coding.lowest) / 10
        is_inside = (series >= coding.lowest - margin) & (series <= coding.highest + margin)
        if margin and not is_inside.all():
            sentence = _("At step {step:,}, {name} leaves the training range; trust it less.")
            yield sentence.format(step=is_inside.argmin() + 1, name=name)
