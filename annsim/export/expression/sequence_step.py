"""A sequence's model as a step function, which keeps the past that its lags and delays need.

Each call is one time step k. It takes the inputs of step k and the targets as they were measured
at step k − 1, and predicts the targets of step k. A measurement that is missing is replaced by the
model's own prediction, so the same function predicts one step ahead and runs free.
"""

import numpy as np

from annsim.data.coding import ColumnCoding, NumberCoding
from annsim.data.column import Column
from annsim.data.sequences.back_tests import unfed_inputs
from annsim.data.sequences.feedback import FARTHEST
from annsim.data.sequences.past_values import LaggedInput
from annsim.data.steps.transforms import TRANSFORMS
from annsim.export.expression.computation import as_numbers, describe_time_step
from annsim.export.expression.derived import derived_term
from annsim.export.expression.exportable import needs_state
from annsim.export.expression.preparation import ExportedInput, class_position
from annsim.export.expression.seasons import BEFORE, NOW, LevelTerms, look_up
from annsim.export.expression.sequence_legend import classes_of, step_legend
from annsim.export.expression.sequence_start import SequenceStart, never_negative
from annsim.export.expression.stateful import Statements, StepFunction, Variable, When
from annsim.export.expression.terms import Array, Assignment, Op, Term, all_of, clipped, number
from annsim.export.expression.transforms import TERMS
from annsim.i18n import _
from annsim.project.model import learned_targets
from annsim.project.project import Project


def has_step(project: Project) -> bool:
    """Whether the model has a past to keep, and can be fed its own predictions."""
    table = project.dataset.table
    lacks_output = not learned_targets(project) and any(c.role == "target" for c in table.sources)
    has_past = table.longest_lag > 0 or needs_state(project)
    return has_past and not (lacks_output or unfed_inputs(table))


def sequence_step(project: Project) -> StepFunction:
    return _SequenceStep(project).function()


class _SequenceStep:
    """Writes the statements in order. Each column's past is a variable, with the newest first."""

    def __init__(self, project: Project) -> None:
        self._data, self._table = project.dataset, project.dataset.table
        self._computation, self._start = describe_time_step(project), SequenceStart.of(project)
        self._targets = self._table.targets if learned_targets(project) else []
        self._floored = never_negative(project)
        self._sources = [column for column in self._table.sources if column.role == "input"]
        self._given = self._table.columns_behind(self._sources)
        self._inputs = Assignment("inputs", "", len(self._given))
        self._measured = Assignment("measured", "", len(self._targets))
        self._body, self._state = Statements(), list(self._computation.contexts)
        self._loading = Statements()  # the start of the series that the caller has chosen
        self._conditions: list[Term] = []  # for an answer
        # These are by the column's name.
        self._values: dict[str, Term] = {}
        self._levels: dict[str, LevelTerms] = {}
        self._pasts: dict[str, Assignment] = {}
        self._own: dict[str, Variable] = {}  # a target's last prediction, as a level

    def function(self) -> StepFunction:
        body, computation = self._body, self._computation
        self._choose_series()
        time = self._look_up_seasons()
        for column in self._sources:
            self._keep_input(column)
        for place, column in enumerate(self._targets):
            self._keep_target(column, self._measured.at(place))

        pairs = list(zip(self._table.taps, computation.inputs, strict=True))
        g = body.vector("g", _("The network's inputs"), *(self._tap(*pair) for pair in pairs))
        for at, (_tap, each) in enumerate(pairs):
            self._conditions += each.domain(g.at(at))
            if not self._sources and self._table.needs_past[at]:  # it has nothing else to go by
                self._conditions.append(Op.PRESENT(g.at(at)))
        filled = (each.filled(g.at(at)) for at, each in enumerate(computation.inputs))
        body.vector(computation.x.name, computation.x.title, *filled)
        body += [*computation.network_steps, *computation.context_updates]
        result = self._answer()
        if time:
            body.append(time.update(time.at() + 1))

        optional = (self._measured,) if self._own else ()
        arguments = (self._inputs,) * bool(self._given) + optional
        about = step_legend(self._data, computation, self._start, self._given, bool(self._own))
        return StepFunction(arguments, tuple(self._state), body, result, about, optional)

    def _variable(
        self, name: str, title: str, starts: np.ndarray, is_past: bool = True
    ) -> Variable:
        """Add a variable, given its start for each series. One that is not listed has no past."""
        self._state.append(variable := Variable.of(name, title, starts[0]))
        if len(starts) > 1 and (self._start.goes_on if is_past else np.ptp(starts) > 0):
            array = Array(f"{name}_starts", np.append(np.full(variable.size, np.nan), starts))
            place = number(variable.size) * self._series + (Op.UNIT() if variable.size > 1 else 1)
            start = Op.PICK(array, place)
            start = start if is_past else Op.IF(self._series, start, variable.at())
            self._loading.append(variable.update(start))
        return variable

    def _choose_series(self) -> None:
        self._series, count = number(0), float(len(self._start.names))
        if count == 1:
            return
        series = Variable.of("series", _("Which series it is; set it before the first step"), 1)
        started = Variable.of("started", _("1 after the first step"), 0)
        self._state += [series, started]
        is_listed = Op.ALL(Op.AT_LEAST(series.at(), 1.0), Op.AT_LEAST(count, series.at()))
        self._series = self._body.number("which", "", Op.IF(is_listed, Op.FLOOR(series.at()), 0.0))
        self._loading.append(started.update(number(1)))
        title = _("The first step takes the start of that series")
        self._body.append(When(Op.EQUAL(started.at(), 0.0), self._loading, title))

    def _look_up_seasons(self) -> Variable | None:
        """Find the way to each column's levels, and return the time if that depends on it."""
        time, now = None, number(0)
        if self._start.seasons:
            time = self._variable(
                "time", _("The time of the next step"), self._start.times(), is_past=False
            )
            self._conditions.append(is_known := Op.FINITE(time.at()))
            now = self._body.number("now", "", Op.IF(is_known, Op.FLOOR(time.at()), 0.0))
        for count, column in enumerate([*self._sources, *self._targets], 1):
            steps = self._table.series_steps(column)
            patterns = [
                look_up(self._body, f"{count}_{at}", season, now, self._start.names, self._series)
                for at, season in enumerate(steps.seasons, 1)
            ]
            self._levels[column.name] = LevelTerms(steps, patterns)
        return time

    def _is_known(self, name: str, value: Term) -> list[Term]:
        """The conditions that a value is neither missing nor a code for that."""
        are_places = as_numbers(classes_of(self._data, name)) is None
        codes = [] if are_places else self._computation.preparation.codes(name)
        return [Op.FINITE(value), *(Op.UNEQUAL(value, float(code)) for code in codes)]

    def _value(self, name: str) -> Term:
        """An input or a derived value at this step. It is assigned at its first use."""
        if name not in self._values:
            if step := self._table.derivations.get(name):
                used = list(map(self._value, step.columns))
                term = derived_term(step, used, list(map(Op.PRESENT, used)))
                value = self._body.number(f"d{len(self._values) + 1}", name, term)
            else:
                value = self._inputs.at([column.name for column in self._given].index(name))
            known = Op.IF(all_of(self._is_known(name, value)), value, Op.MISSING())
            title = "" if step else self._table.title_of(name)
            self._values[name] = self._body.number(f"u{len(self._values) + 1}", title, known)
        return self._values[name]

    def _reach(self, column: Column) -> int:
        """How many steps back a column's level is needed."""
        lag = max(self._table.lags_of(column), default=0)
        return lag + self._table.series_steps(column).has_differences

    def _new_past(self, column: Column, starts: np.ndarray) -> Variable:
        name = self._levels[column.name].notation(column.name)
        title = _("{name}: its last values, the newest first").format(name=name)
        past = self._variable(f"past{len(self._pasts) + 1}", title, starts)
        self._pasts[column.name] = past
        return past

    def _keep_input(self, column: Column) -> None:
        level = self._levels[column.name].level(self._value(column.name), NOW)
        if reach := self._reach(column):
            starts = self._start.past(column, reach + 1)
            self._body.append(self._new_past(column, starts).push(level))

    def _keep_target(self, column: Column, measured: Term) -> None:
        if not (reach := self._reach(column)):
            return
        starts, levels = self._start.past(column, reach + 1), self._levels[column.name]
        past = self._new_past(column, starts[:, 1:])
        title = _("{name}: the last prediction, which stands in for a missing measurement")
        title = title.format(name=levels.notation(column.name))
        own = self._variable(f"own{len(self._own) + 1}", title, starts[:, :1])
        self._own[column.name] = own
        conditions = self._is_known(column.name, measured)
        conditions += [TERMS[column.transform].takes(measured)] if column.transform else []
        newest = Op.IF(all_of(conditions), levels.level(measured, BEFORE), own.at())
        title = _("{name} at the step before: as measured, or else as predicted")
        self._body.append(past.push(newest, title.format(name=column.name)))

    def _tap(self, tap: LaggedInput, exported: ExportedInput) -> Term:
        """One of the network's inputs, before it is filled in."""
        column, levels = self._table.column(tap.column), self._levels[tap.column]
        if past := self._pasts.get(tap.column):
            at = tap.lag - (column.role == "target")
            value = past.at(at) - past.at(at + 1) if levels.steps.has_differences else past.at(at)
        else:
            value = levels.level(self._value(tap.column), NOW)
        if not exported.classes:
            return value
        classes = classes_of(self._data, tap.column)
        are_numbers = as_numbers(classes) is not None
        places = {label: float(label) if are_numbers else at for at, label in enumerate(classes, 1)}
        return class_position([places.get(label, -1.0) for label in exported.classes], value)

    def _answer(self) -> Assignment:
        """Turn the network's outputs into the prediction, and keep that for the next step."""
        body, y = self._body, self._computation.y
        answers, fed = [y.at(place) for place in range(y.size)], {}
        for place, column in enumerate(self._targets):
            levels, before = self._levels[column.name], number(0)
            if levels.steps.has_differences:
                self._conditions.append(Op.PRESENT(before := self._pasts[column.name].at()))
            fed[column.name] = before + _held(y.at(place), self._data.coding.targets[place])
            answers[place] = levels.value(before + y.at(place))
            if column.name in self._floored:
                title = _("{name} was never negative, so it is not forecast below 0")
                value = body.number(
                    f"value{place + 1}", title.format(name=column.name), answers[place]
                )
                answers[place] = Op.IF(Op.ABOVE(0.0, value), 0.0, value)
        if self._conditions:
            title = _("1 if this step has an answer")
            ready = body.number("ready", title, Op.IF(all_of(self._conditions), 1.0, 0.0))
            answers = [Op.IF(ready, answer, Op.MISSING()) for answer in answers]
            if not self._sources:  # nor does it go on from a past that it was never given
                fed = {name: Op.IF(ready, level, Op.MISSING()) for name, level in fed.items()}
        result = body.vector("prediction", _("The prediction"), *answers)
        body += [own.update(fed[name], title=own.title) for name, own in self._own.items()]
        return result


def _held(value: Term, coding: ColumnCoding) -> Term:
    """A prediction as it is fed back: within `FARTHEST` ranges, even after it has overflowed."""
    if not isinstance(coding, NumberCoding):
        return value
    seen = coding.transformed or coding
    middle, far = (seen.lowest + seen.highest) / 2, FARTHEST * (seen.highest - seen.lowest)
    if coding.transform is None:
        return clipped(value, middle - far, middle + far)
    with np.errstate(over="ignore"):
        low, high = TRANSFORMS[coding.transform].inverse(np.array([middle - far, middle + far]))
    low, high = float(np.nextafter(low, np.inf)), float(min(high, 1e300))
    return Op.IF(Op.PRESENT(value), clipped(value, low, high), high)
