"""`Bench`: a plant with one input and one output, and a trial to put it through."""

from functools import cached_property
from typing import Literal, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import (
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from annsim.bench.model import PlantModel
from annsim.bench.transfer import (
    SampledSystem,
    check_transfer_function,
    sampled,
    steady_gain,
    whole_samples,
)
from annsim.data.formula import evaluate_formula
from annsim.data.sequences.plant import DifferenceEquation, parse_equation
from annsim.errors import InputError
from annsim.i18n import N_, _
from annsim.value import Value, read_only

LONGEST_DEAD_TIME = 500  # samples
USUAL_LOAD = 0.05  # as a share of the range of u
LARGEST_SIGNAL = 1e100  # so that the sums of squares in the scores stay finite

Gains = tuple[float, float, float]  # kp, ki and kd
Changes = tuple[tuple[int, float], ...]  # (step, value): the value holds from that step on
PlantKind = Literal["equation", "transfer", "model"]
Values = TypeVar("Values", float, np.ndarray)
GAIN_NAMES = ("kp", "ki", "kd")

_COEFFICIENTS = N_(
    "{name} must be a list of coefficients from the highest power of s down, such as [5, 1] for "
    "5s + 1."
)
_CHANGES = N_("{name} must be a list of [step, value] pairs, such as [[100, 0.5]].")
# What to say of a field that has the wrong form.
FORMS = {
    "equation": N_('{name} must be a text, such as "y(k) = 0.5*y(k-1) + u(k-1)".'),
    "numerator": _COEFFICIENTS,
    "denominator": _COEFFICIENTS,
    "limits": N_("{name} must be two numbers, the lowest and the highest u, such as [0, 100]."),
    "reference": N_(
        '{name} must be a list of levels, such as [1, 0.5], or a formula of t, such as "sin(t)".'
    ),
    "load": _CHANGES,
    "gain": _CHANGES,
    "start_gains": N_("{name} must be [kp, ki, kd], with null for a gain that is to be tuned."),
}


class SignalScale(NamedTuple):
    """The line between a signal in the plant's units and the same signal scaled to ±1."""

    middle: float
    half_width: float

    def scaled(self, raw: Values) -> Values:
        return (raw - self.middle) / self.half_width

    def raw(self, scaled: Values) -> Values:
        return self.middle + self.half_width * scaled


class Bench(Value):
    """A plant and a trial, in the plant's own units. Its fields are the keys of a bench file."""

    # The plant: an equation, or a transfer function, or a model.
    equation: str | None = Field(None, title=N_("Equation"))
    numerator: tuple[float, ...] | None = Field(None, title=N_("Numerator"))
    denominator: tuple[float, ...] | None = Field(None, title=N_("Denominator"))
    dead_time: float = Field(0, ge=0, title=N_("Dead time"))
    model: PlantModel | None = None
    sample_time: float = Field(1, ge=1e-12, le=1e12, title=N_("Sample time"))
    limits: tuple[float, float] = Field(title=N_("Limits of u"))

    # The trial.
    steps: int = Field(ge=20, le=100_000, title=N_("Steps"))
    reference: tuple[float, ...] | str = Field(title=N_("Reference"))  # levels, or a formula of t
    start_output: float = Field(0, title=N_("Start output"))
    start_input: float = Field(0, title=N_("Start input"))
    load: Changes = ()
    gain: Changes = ()
    noise: float = Field(0, ge=0, le=LARGEST_SIGNAL, title=N_("Sensor noise"))

    # The PID's start gains as the user typed them. None leaves a gain to the tuning.
    start_gains: tuple[float | None, float | None, float | None] = (None, None, None)

    @field_validator("numerator", "denominator", "reference", mode="before")
    @classmethod
    def _one_number_as_list(cls, given: object) -> object:
        return (given,) if isinstance(given, int | float) else given

    @field_validator(*FORMS, mode="wrap")
    @classmethod
    def _name_the_form(
        cls, given: object, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> object:
        try:
            return validate(given)
        except ValidationError:
            name = str(info.field_name)
            raise InputError(_(FORMS[name]).format(name=name)) from None

    @field_validator("load", "gain")
    @classmethod
    def _in_order(cls, changes: Changes) -> Changes:
        """The changes by step. Of two at one step, the later in the list stands."""
        return tuple(sorted(dict(changes).items()))

    @model_validator(mode="after")
    def _check_plant(self) -> Self:
        transfer = self.denominator if self.numerator is None else self.numerator
        if sum(each is not None for each in (self.equation, transfer, self.model)) != 1:
            raise InputError(
                _("Give one plant: an equation, a numerator with a denominator, or a model.")
            )
        if self.kind == "transfer":
            if self.numerator is None or self.denominator is None:
                raise InputError(_("A transfer function needs both a numerator and a denominator."))
            check_transfer_function(self.numerator, self.denominator)
        elif self.dead_time:
            raise InputError(
                _("Only a transfer function has a dead time; in an equation, use a lag of u.")
            )
        elif not self.lags["u"]:
            raise InputError(_("The equation has no u, so no controller could move the plant."))
        elif 0 in self.lags["u"]:
            raise InputError(
                _("The input cannot act within its own step; write u(k-1) where y(k) is given.")
            )
        elif self.kind == "equation" and not np.isfinite(self._first_output()):
            raise InputError(
                _(
                    "The equation has no finite value at the start output and input; look for a "
                    "division by 0, or a root or logarithm that does not exist there."
                )
            )
        is_too_long = self.dead_time / self.sample_time > LONGEST_DEAD_TIME + 1
        if is_too_long or self.delay > LONGEST_DEAD_TIME + 1:
            message = _("The dead time is over {limit} samples; use a longer sample time.")
            raise InputError(message.format(limit=LONGEST_DEAD_TIME))
        if self.delay >= self.steps:
            message = _("The input takes {delay} steps to act, so the trial needs more steps.")
            raise InputError(message.format(delay=self.delay))
        return self

    @model_validator(mode="after")
    def _check_trial(self) -> Self:
        low, high = self.limits
        if not low < high:
            raise InputError(_("The lower limit of u must come first, and be below the upper."))
        if not low <= self.start_input <= high:
            message = _(
                "The start input, {start:g}, must be within the limits {low:g} to {high:g}."
            )
            raise InputError(message.format(start=self.start_input, low=low, high=high))
        if not isinstance(self.reference, str) and not 0 < len(self.reference) <= self.steps:
            raise InputError(_("The reference needs at least one level, and at most one a step."))
        if not np.isfinite(self.references).all():
            message = _("The reference has no finite value at t = {time:g}.")
            raise InputError(message.format(time=self.times[~np.isfinite(self.references)][0]))
        if max(-low, high, abs(self.start_output), *np.abs(self._output_range)) > LARGEST_SIGNAL:
            raise InputError(_("The limits or the reference are too large; use a larger unit."))
        for step, _value in (*self.load, *self.gain):
            if not 0 <= step < self.steps:
                message = _(
                    "A change at step {step:,} is outside the trial, which ends at {last:,}."
                )
                raise InputError(message.format(step=step, last=self.steps - 1))
        check_gains(self.start_gains)
        return self

    def _first_output(self, u_moved: float = 0, y_moved: float = 0) -> float:
        """An equation's y(0), with all earlier u and y moved so far from their start."""
        equation = self.difference_equation
        starts = {"u": self.start_input + u_moved, "y": self.start_output + y_moved}
        past = {f"{name}_{lag}": starts[name] for name in starts for lag in equation.lags[name]}
        return float(equation.right_side(past | {"k": float(-equation.lead)}))

    @property
    def kind(self) -> PlantKind:
        return "model" if self.model else "transfer" if self.equation is None else "equation"

    @cached_property
    def difference_equation(self) -> DifferenceEquation:
        return parse_equation(self.equation or "")

    @cached_property
    def system(self) -> SampledSystem:
        """The transfer function, sampled."""
        polynomials = self.numerator or (), self.denominator or ()
        return sampled(*polynomials, self.dead_time, self.sample_time)

    @property
    def lags(self) -> dict[str, tuple[int, ...]]:
        """The earlier values of "u" and "y" that the plant's y(k) is worked out from."""
        if self.kind == "transfer":
            whole = whole_samples(self.dead_time / self.sample_time)
            return {"u": (whole + 1, whole + 2), "y": ()}
        return (self.model or self.difference_equation).lags

    @property
    def delay(self) -> int:
        """d: the steps after which an input first shows in the output."""
        return min(self.lags["u"])

    @property
    def times(self) -> np.ndarray:
        """t of each step, in seconds."""
        return np.arange(self.steps) * self.sample_time

    @cached_property
    def references(self) -> np.ndarray:
        """r of each step."""
        if isinstance(self.reference, str):
            values = evaluate_formula(self.reference, {"t": self.times})
            return read_only(values + np.zeros(self.steps))
        levels = np.array(self.reference)
        return read_only(levels[np.arange(self.steps) * levels.size // self.steps])

    @property
    def loads(self) -> np.ndarray:
        """The load of each step."""
        return self._held(self.load, 0.0)

    @property
    def plant_gains(self) -> np.ndarray:
        """The factor on the plant's gain at each step."""
        return self._held(self.gain, 1.0)

    def _held(self, changes: Changes, usual: float) -> np.ndarray:
        values = np.array([usual, *(value for _step, value in changes)])
        steps = [step for step, _value in changes]
        return values[np.searchsorted(steps, np.arange(self.steps), side="right")]

    @cached_property
    def _output_range(self) -> tuple[float, float]:
        values = np.append(self.references, self.start_output)
        return float(values.min()), float(values.max())

    @property
    def input_scale(self) -> SignalScale:
        """The scale that maps the limits to ±1."""
        low, high = self.limits
        return SignalScale((low + high) / 2, (high - low) / 2)

    @cached_property
    def output_scale(self) -> SignalScale:
        """The scale that maps the range of the reference and the start output to ±1.

        A reference that stays at the start output has no range, so the load's effect stands in.
        """
        low, high = self._output_range
        half_width = (high - low) / 2 or self._load_effect() or max(abs(self.start_output), 1)
        return SignalScale((low + high) / 2, half_width)

    def _load_effect(self) -> float:
        """How far the largest load would move y with no controller, or 0 if y would not settle."""
        usual = USUAL_LOAD * (self.limits[1] - self.limits[0])
        load = max([usual, *(abs(value) for _step, value in self.load)])
        if self.model:
            effect = load * self.model.steady_gain
        elif self.kind == "transfer":
            polynomials = self.numerator or (), self.denominator or ()
            effect = load * steady_gain(*polynomials, self.steps * self.sample_time)
        else:  # as for y(k) = a·y(k−1) + b·u(k−1), whose steady gain is b/(1 − a)
            first, nudge = self._first_output(), 1e-6 * max(abs(self.start_output), 1)
            leak = 1 - (self._first_output(y_moved=nudge) - first) / nudge
            effect = (
                (self._first_output(u_moved=load) - first) / leak if leak * self.steps > 1 else 0
            )
        return abs(effect) if 1 / LARGEST_SIGNAL < abs(effect) < LARGEST_SIGNAL else 0

    @property
    def gain_units(self) -> np.ndarray:
        """The factors that turn scaled kp, ki and kd into gains in the plant's units."""
        ratio = self.input_scale.half_width / self.output_scale.half_width
        return ratio * np.array([1, 1 / self.sample_time, self.sample_time])

    def raw_gains(self, scaled: Gains) -> Gains:
        """Scaled gains in the plant's units, as users see and type them."""
        kp, ki, kd = (self.gain_units * scaled).tolist()
        return kp, ki, kd

    @property
    def has_typed_gains(self) -> bool:
        return any(gain is not None for gain in self.start_gains)


def check_gains(gains: tuple[float | None, ...]) -> None:
    """Raise an `InputError` unless the gains that are known could be those of a PID."""
    known = [gain for gain in gains if gain is not None]
    if min(known, default=0) < 0 < max(known, default=0):
        raise InputError(_("The gains kp, ki and kd must share one sign."))
    if gains[0] == 0 and gains[1] == 0:
        raise InputError(_("At least one of kp and ki must not be 0."))
    if gains[0] == 0 and gains[2]:
        raise InputError(_("The derivative's filter is set by kp, so kd needs a kp that is not 0."))
