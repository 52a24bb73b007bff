"""Number questions: reading a quantity from the engine's own step, and judging an answer."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import get_args

import numpy as np

from annsim.analysis.step.ready import ready_to_step
from annsim.analysis.step.states import StateStep, next_state_step
from annsim.analysis.step.table import has_state_table
from annsim.analysis.step.weights import WeightStep, next_step
from annsim.data.cells import DecimalMark, parse_number
from annsim.project.edits import setup
from annsim.project.project import Project
from annsim.project.values.assignment import NeuronSymbol, NumberQuestion, Quantity, WeightSymbol

NEURON_SYMBOLS, WEIGHT_SYMBOLS = get_args(NeuronSymbol), get_args(WeightSymbol)
NUDGE = 1e-10  # far above rounding, and far below any tolerance


class WorkedSteps:
    """The first steps of a project, as the Step button takes them. Each is worked out once."""

    def __init__(self, start: Project) -> None:
        self.start, self._before = start, [start]
        self._steps: dict[int, WeightStep | StateStep] = {}

    def step(self, after_steps: int) -> WeightStep | StateStep:
        """The step that follows so many others."""
        while len(self._before) <= after_steps:
            trainer = ready_to_step(self._before[-1])
            trainer.advance(1)
            self._before.append(trainer.snapshot())
        if after_steps not in self._steps:
            project = self._before[after_steps]
            take = next_state_step if has_state_table(project) else next_step
            self._steps[after_steps] = take(project)
        return self._steps[after_steps]

    def at_neurons(self, after_steps: int, row: int | None) -> dict[str, np.ndarray]:
        """The quantities of that step that can be asked for, each with a value for every unit."""
        step = self.step(after_steps)
        if isinstance(step, StateStep):
            return {"n": step.net_inputs(), "next": step.after}
        found = step.at_neurons(row if row is not None and row in step.rows else int(step.rows[0]))
        return {symbol: found[symbol] for symbol in NEURON_SYMBOLS if symbol in found}

    def at_weights(self, after_steps: int) -> dict[str, np.ndarray]:
        """The quantities of a step that can be asked for, each with a value for every weight."""
        step = self.step(after_steps)
        if isinstance(step, StateStep):
            return {"w": step.project.weights}
        if step.outcome == "none":  # training has ended, so the weights stay as they are
            step = replace(step, after=step.before)
        return step.at_weights(np.arange(step.before.size))

    def value_of(self, quantity: Quantity) -> float:
        """A quantity's exact value, or NaN if the step has none."""
        if quantity.symbol in WEIGHT_SYMBOLS:
            columns = self.at_weights(quantity.after_steps)
        else:
            columns = self.at_neurons(quantity.after_steps, quantity.row)
        values = columns.get(quantity.symbol, np.zeros(0))
        return float(values[quantity.place]) if quantity.place < values.size else math.nan

    def right_answers(self, quantity: Quantity) -> Iterator[float]:
        """The exact value, and then the values that follow if the start is nudged a little.

        They differ only at a tie, such as a net input of exactly 0. There rounding would decide,
        and differently from one computer to the next, so either side of a tie counts as right.
        """
        yield self.value_of(quantity)
        yield from (nudged.value_of(quantity) for nudged in self._nudged)

    @cached_property
    def reseeded(self) -> "WorkedSteps":
        """The steps from the same weights with another seed, and so in any other random order."""
        return WorkedSteps(self.start.but(seed=self.start.seed ^ 1))

    @cached_property
    def _nudged(self) -> list["WorkedSteps"]:
        weights, places = self.start.weights, np.arange(self.start.weights.size)
        directions = [np.ones(weights.size), np.cos(places * places + 1.0)]
        nudges = [sign * NUDGE * each * (weights != 0) for each in directions for sign in (1, -1)]
        return [WorkedSteps(setup.with_weights(self.start, weights + nudge)) for nudge in nudges]


def is_within(question: NumberQuestion, answer: float, exact: float) -> bool:
    """Whether an answer is within the tolerance. One that is just on its edge is."""
    return abs(answer - exact) <= question.tolerance * (1 + 1e-6)


def is_right(question: NumberQuestion, typed: str, steps: WorkedSteps) -> bool:
    """Whether the text that a student typed is the right number for the student's variant."""
    return any(
        is_within(question, answer, exact)
        for answer in readings_of(typed)
        for exact in steps.right_answers(question.quantity)
    )


def readings_of(typed: str) -> list[float]:
    """The numbers that an answer can mean: 1,234 has two.

    It may be written out, as in "n ≈ 0.25", and end in a full stop. A Chinese keyboard's is 。
    Brackets around it are no minus sign, as they would be in a table of accounts.
    """
    result = re.split("[=＝≈]", typed)[-1].replace("。", ".").strip().removesuffix(".")
    result = result.strip("()（）")
    marks: tuple[DecimalMark, ...] = ".", ","
    found = (parse_number(result, mark) for mark in marks)
    readings = [number for number in found if number is not None]
    return readings if "," in result else readings[:1]
