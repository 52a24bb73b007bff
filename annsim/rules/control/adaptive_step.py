"""The one time step that the four adaptive PIDs share.

A tuner gives θ, and the gains are K = (start gains)·exp(θ). Each step stores z = ∂u/∂w, and the
tuner later learns from how those moves of u showed in the error.
"""

import math

import numpy as np

from annsim.bench.bench import Gains
from annsim.engine.jit.compiler import Matrix, Vector, inline_kernel, kernel, native, view_kernel
from annsim.engine.learning.row_by_row import count_presented, next_rows
from annsim.engine.learning.run import Assess, Run
from annsim.engine.maths.algebra import dot, fill
from annsim.engine.maths.exp_log import exp
from annsim.engine.passes.parts import ABSENT, backward_part, forward_part, part_gradient
from annsim.rules.control.identifier import identify
from annsim.rules.control.pid_law import pid_inputs, pid_output, smoothing_of
from annsim.rules.control.signals import (
    MOVE_COST,
    REFERENCE,
    SLOPE,
    E,
    Loop,
    M,
    U,
    act,
    clip,
    column_of,
    diverged_at,
    loop_of_run,
    sense,
)

LARGEST_THETA = math.log(4)  # a gain stays between a quarter of its start and four times it
SOFTNESS = 0.05  # the size of error below which |e| is rounded off, so that it has a slope at 0
LEAST_RATIO, GREATEST_RATIO = 0.5, 2.0  # the bounds of ρ = J/J̄
# The places in the run's settings. The start gains and the scales take three each.
RATE, IS_ONE_STEP, USUAL_SLOPE, GAINS_AT, START_GAINS, SCALES = 0, 1, 2, 3, 4, 7


@inline_kernel
def soft_sign(x: float) -> float:
    """φ(x), the slope of the rounded |x|."""
    return x / math.sqrt(x * x + SOFTNESS * SOFTNESS)


@view_kernel
def _past_moves(run: Run, loop: Loop) -> Matrix:
    """z of the latest steps, with a row for each of the tuner's weights.

    A row is a ring that is stored twice over, so that z(k−1), z(k−2), … always lie side by side,
    from the place (−k + 1) modulo the ring's length on.
    """
    _plant, _parts, places, response = run.apparatus
    return native.matrix_at(loop.own, run.plan.is_on.size, places.size, 2 * response.shape[1])


@inline_kernel
def _learn(run: Run, loop: Loop, k: int, slope: float) -> None:
    """w += (lr/τ)·clip(G, −1, 1), where G is a weighted sum of the past z."""
    _plant, parts, places, response = run.apparatus
    signals, now, length = loop.signals, column_of(loop, k), response.shape[1]
    credit: Vector = run.scratch  # for each j, the weight of z(k−j)
    if run.settings[IS_ONE_STEP]:
        fill(credit, 0.0)
        credit[loop.plant.constants[0].delay - 1] = signals[E, now] * slope
    else:
        for_error = soft_sign(signals[E, now])
        for_move = MOVE_COST * soft_sign(signals[U, now - 1] - signals[U, now - 2])
        for j in range(length):
            credit[j] = for_error * response[0, j] - for_move * response[1, j]
    past, newest = _past_moves(run, loop), (1 - k) % length
    for i in range(places.size):
        at = places[i]
        gradient = dot(credit, native.matrix_at(past[i], newest, 1, length)[0])
        run.weights[at] += run.settings[RATE] * clip(gradient, -1.0, 1.0) * run.plan.trainable[at]
        if parts[0].hidden == ABSENT:
            run.weights[at] = clip(run.weights[at], -LARGEST_THETA, LARGEST_THETA)


@inline_kernel
def _tuned_gains(run: Run, loop: Loop, k: int, reach: float) -> Gains:
    """Run the tuner, whose outputs times `reach` are θ. The PID neuron's weights become K."""
    plan, tuner, now = run.plan, run.apparatus[1][0], column_of(loop, k)
    if tuner.size:
        plan.a[tuner.unit] = loop.trial[k, REFERENCE]
        plan.a[tuner.unit + 1], plan.a[tuner.unit + 2] = loop.signals[M, now], loop.signals[E, now]
    forward_part(plan, run.weights, tuner)
    first, at = plan.layers[tuner.output].unit, int(run.settings[GAINS_AT])
    for i in range(3):
        run.weights[at + i] = run.settings[START_GAINS + i] * exp(reach * plan.a[first + i])
    return run.weights[at], run.weights[at + 1], run.weights[at + 2]


@inline_kernel
def _remember_move(run: Run, loop: Loop, k: int, gains: Gains, x: Gains, factor: float) -> None:
    """Store z(k) = factor·Σ Kᵢ·xᵢ·∂(the tuner's output i)/∂w."""
    _plant, parts, places, response = run.apparatus
    plan, tuner, length = run.plan, parts[0], response.shape[1]
    for i in range(3):
        plan.delta[plan.layers[tuner.output].unit + i] = factor * gains[i] * x[i]
    backward_part(plan, run.weights, tuner)
    part_gradient(plan, run.weights, tuner, run.gradient)
    past, place = _past_moves(run, loop), -k % length
    for i in range(places.size):
        past[i, place] = past[i, place + length] = run.gradient[places[i]]


@kernel
def adaptive_step(run: Run, assess: Assess) -> int:
    """Run the next time steps: the identifier learns, then the tuner, and then u is chosen."""
    loop, steps, settings = loop_of_run(run), next_rows(run, False), run.settings
    signals, delay = loop.signals, loop.plant.constants[0].delay
    tuner, identifier = run.apparatus[1][0], run.apparatus[1][1]
    kp, ki, kd = settings[START_GAINS], settings[START_GAINS + 1], settings[START_GAINS + 2]
    scales = settings[SCALES], settings[SCALES + 1], settings[SCALES + 2]
    smoothing, sensitivity = smoothing_of(kp, kd), run.vectors[0]
    reach = 1.0 if tuner.hidden == ABSENT else LARGEST_THETA
    for k in steps:
        if not sense(loop, k):
            return diverged_at(run, k)
        if k == 0:
            fill(sensitivity, 0.0)
        now, slope, ratio = column_of(loop, k), np.sign(kp + ki), 1.0
        if identifier.output != ABSENT:
            u, m = signals[U, now - delay], signals[M][now - 2 : now + 1]
            slope = signals[SLOPE, now] = identify(
                run.plan, run.weights, identifier, scales, u, m, loop.own, sensitivity, run.gradient
            )
            if settings[USUAL_SLOPE] and not settings[IS_ONE_STEP]:
                ratio = clip(slope / settings[USUAL_SLOPE], LEAST_RATIO, GREATEST_RATIO)
        _learn(run, loop, k, slope)
        gains, x = _tuned_gains(run, loop, k, reach), pid_inputs(loop, k, smoothing)
        wanted = pid_output(loop, k, gains, x)
        _remember_move(run, loop, k, gains, x, ratio * reach if abs(wanted) <= 1 else 0.0)
        if not act(loop, k, wanted):
            return diverged_at(run, k)
    return count_presented(run, steps.size)
