"""One time step of predictive control: run the model ahead, and choose the u that suits it best."""

import math

from annsim.engine.jit.compiler import Record, Vector, inline_kernel, kernel
from annsim.engine.learning.row_by_row import count_presented, next_rows
from annsim.engine.learning.run import Assess, Run
from annsim.engine.passes.parts import backward_part, forward_part
from annsim.engine.passes.plan import Plan
from annsim.rules.control.signals import (
    OWN,
    REFERENCE,
    M,
    U,
    act,
    clip,
    column_of,
    diverged_at,
    loop_of_run,
    sense,
)

N_CORRECTIONS = 2  # Gauss–Newton steps towards the best u, in each time step
Three = tuple[float, float, float]  # a signal at three steps, the newest first


@inline_kernel
def _predict(plan: Plan, weights: Vector, model: Record, m: Three, u: Three) -> float:
    """F, for three readings and three scaled inputs û."""
    for i in range(3):
        plan.a[model.unit + i], plan.a[model.unit + 3 + i] = m[i], u[i]
    forward_part(plan, weights, model)
    return plan.a[plan.layers[model.output].unit]


@inline_kernel
def _three(signal: Vector, newest: int, middle: float, half: float) -> Three:
    """A signal at one step and the two before, scaled."""
    return (
        (signal[newest] - middle) / half,
        (signal[newest - 1] - middle) / half,
        (signal[newest - 2] - middle) / half,
    )


@kernel
def look_ahead(
    plan: Plan,
    weights: Vector,
    model: Record,
    m: Vector,
    u: Vector,
    delay: int,
    scale: tuple[float, float],
    offset: float,
    held: float,
    predictions: Vector,
    slopes: Vector,
) -> None:
    """Run F + β free with u = `held` from step k on. `m` ends with m(k), and `u` with u(k−1).

    It fills in ŷ and s = ∂ŷ/∂`held` for the steps from k + d on.
    """
    middle, half = scale
    outputs, inputs = _three(m, m.size - 1, 0.0, 1.0), _three(u, u.size - delay, middle, half)
    of_outputs = of_inputs = (0.0, 0.0, 0.0)  # the derivatives of those by `held`
    for j in range(1, delay + predictions.size):
        is_held = j >= delay
        newest = held if is_held else u[u.size + j - delay]
        inputs = (newest - middle) / half, inputs[0], inputs[1]
        predicted, slope = _predict(plan, weights, model, outputs, inputs) + offset, 0.0
        if is_held:
            of_inputs = 1 / half, of_inputs[0], of_inputs[1]
            plan.delta[plan.layers[model.output].unit] = 1.0
            backward_part(plan, weights, model)
            for i in range(3):
                slope += plan.delta[model.unit + i] * of_outputs[i]
                slope += plan.delta[model.unit + 3 + i] * of_inputs[i]
            predictions[j - delay], slopes[j - delay] = predicted, slope
        outputs = predicted, outputs[0], outputs[1]
        of_outputs = slope, of_outputs[0], of_outputs[1]


@inline_kernel
def _correction(
    predictions: Vector, slopes: Vector, r: float, penalty: float, move: float
) -> float:
    """δ = (mean(s·(r − ŷ)) − λ·move)/(mean(s²) + λ), or 0 if that is not finite."""
    pull = steepness = 0.0
    for j in range(slopes.size):
        pull += slopes[j] * (r - predictions[j])
        steepness += slopes[j] * slopes[j]
    change = (pull / slopes.size - penalty * move) / (steepness / slopes.size + penalty)
    return change if math.isfinite(change) else 0.0


@kernel
def predictive_step(run: Run, assess: Assess) -> int:
    """Run the next time steps. The scratch holds ŷ and then s, for the horizon."""
    loop, steps, plan, weights = loop_of_run(run), next_rows(run, False), run.plan, run.weights
    penalty, bias_rate, middle, half = run.settings
    signals, delay, model = loop.signals, loop.plant.constants[0].delay, run.apparatus[1][0]
    horizon, scale = run.scratch.size // 2, (middle, half)
    predictions, slopes = run.scratch[:horizon], run.scratch[horizon:]
    for k in steps:
        if not sense(loop, k):
            return diverged_at(run, k)
        now = column_of(loop, k)
        m, u, offset = signals[M][: now + 1], signals[U][:now], signals[OWN, now - 1]
        past = _three(m, now - 1, 0.0, 1.0), _three(u, now - delay, middle, half)
        offset += bias_rate * (m[now] - _predict(plan, weights, model, past[0], past[1]) - offset)
        signals[OWN, now], held, r = offset, u[now - 1], loop.trial[k, REFERENCE]
        for _correction_number in range(N_CORRECTIONS):
            look_ahead(plan, weights, model, m, u, delay, scale, offset, held, predictions, slopes)
            change = _correction(predictions, slopes, r, penalty, held - u[now - 1])
            held = clip(held + clip(change, -half, half), -1.0, 1.0)
        if not act(loop, k, held):
            return diverged_at(run, k)
    return count_presented(run, steps.size)
