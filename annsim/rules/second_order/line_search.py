"""The line search that the conjugate-gradient and quasi-Newton rules share.

Each of those rules only chooses the direction d. Their first four vectors are d, the last step s,
the gradient before that step, and the change y that it made to the gradient.
"""

import math
from typing import ClassVar

from annsim.engine.jit.compiler import Vector, inline_kernel, kernel, native
from annsim.engine.learning.run import Assess, Outcome, Run
from annsim.engine.maths.algebra import add_scaled, copy, dot, total
from annsim.rules.gradient import GradientRule
from annsim.rules.second_order import FAMILY

SEARCH_VECTORS = {"direction": 0.0, "step": 0.0, "last_gradient": 0.0, "gradient_change": 0.0}

FIRST_TRIAL_LENGTH = 0.01
LONGEST_TRIAL = 1e3  # times 1 + ‖w‖: from much further out, the halvings would not get back
LEAST_DECREASE = 0.001  # c1: the share of the fall that the slope promises
MOST_TRIALS = 50
SMALLEST_COSINE = 0.001  # between a direction and −g


class DirectionRule(GradientRule):
    """Base class of the rules that choose a search direction, and then a step along it."""

    family: ClassVar = FAMILY
    stop_defaults: ClassVar = {"min_grad": 1e-6}


@inline_kernel
def length(vector: Vector) -> float:
    return math.sqrt(dot(vector, vector))


@inline_kernel
def n_free(run: Run) -> int:
    """N, the number of weights that may change. No more directions than that can be conjugate."""
    return max(int(total(run.plan.trainable)), 1)


@kernel
def update_direction(direction: Vector, gradient: Vector, keep: float) -> None:
    """Update the search direction: d ← −g + keep·d."""
    for i in range(direction.size):
        direction[i] = keep * direction[i] - gradient[i]


@kernel
def set_steepest_descent(direction: Vector, gradient: Vector) -> None:
    """Set the direction to that of steepest descent, −g."""
    for i in range(direction.size):
        direction[i] = -gradient[i]


@kernel
def is_descent_direction(direction: Vector, gradient: Vector) -> bool:
    """Whether the direction leads clearly downhill. False if it is 0 or not a number."""
    return dot(gradient, direction) < -SMALLEST_COSINE * length(gradient) * length(direction)


@kernel
def search_line(run: Run, assess: Assess, trial: float, flatness: float) -> int:
    """Move to w + t·d, for a t that meets the strong Wolfe conditions, trying `trial` first.

    The criterion must have fallen enough, and its slope along d must be within `flatness` (c2)
    of what it was. Nocedal and Wright (2006), Numerical Optimization, 3.5.
    """
    direction, step, last_gradient, change = native.first_rows(run.vectors, 4)
    progress, start = run.progress[0], run.scratch[: run.weights.size]
    copy(start, run.weights)
    copy(last_gradient, run.gradient)
    first_height, first_slope = progress.criterion, dot(run.gradient, direction)
    if progress.steps == 0:
        trial = FIRST_TRIAL_LENGTH / length(direction)
    trial = min(trial, LONGEST_TRIAL * (1.0 + length(start)) / length(direction))

    too_short, too_long, short_height = 0.0, math.inf, first_height
    best, best_height = 0.0, first_height
    for _trial_number in range(MOST_TRIALS):
        height, slope = _evaluate_at(run, assess, start, direction, trial)
        fell_enough = height <= first_height + LEAST_DECREASE * trial * first_slope
        if height < first_height and fell_enough and abs(slope) <= -flatness * first_slope:
            break
        if fell_enough and height < short_height and slope < 0:
            too_short, short_height = trial, height
        else:
            too_long = trial
        if height < best_height:
            best, best_height = trial, height
        trial = 2.0 * trial if too_long == math.inf else (too_short + too_long) / 2.0
    else:  # as at a corner of the error, where the slope is nowhere flat
        _evaluate_at(run, assess, start, direction, best)
        if best == 0:
            return Outcome.NO_DESCENT.value

    for i in range(step.size):
        step[i] = run.weights[i] - start[i]
        change[i] = run.gradient[i] - last_gradient[i]
    return Outcome.EPOCH_ASSESSED.value


@kernel
def _evaluate_at(
    run: Run, assess: Assess, start: Vector, direction: Vector, distance: float
) -> tuple[float, float]:
    """Move the weights to start + distance·d. Return the criterion there and its slope along d."""
    copy(run.weights, start)
    if distance != 0:  # 0·d is not 0 if d has overflowed
        add_scaled(run.weights, distance, direction)
    assess(run)
    return run.progress[0].criterion, dot(run.gradient, direction)
