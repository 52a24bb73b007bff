"""The passes for a network with delayed links, where each row of a table is one time step.

Every unit has a context unit, which holds its output of one time step before (Elman, 1990). A
delayed link is an ordinary link from context units, so one time step is one ordinary pass.

A free run is the same with one more way back in time: some inputs are the network's own earlier
outputs, so the error that reaches such an input goes on to that output.
"""

from annsim.engine.jit.compiler import (
    Indices,
    Matrix,
    Vector,
    inline_kernel,
    kernel,
    large_kernel,
    merged,
    native,
    optional_kernel,
    view_kernel,
)
from annsim.engine.jit.optional import Feature
from annsim.engine.maths.algebra import add_scaled, copy, fill
from annsim.engine.passes import forward_backward
from annsim.engine.passes.activate import through_derivative
from annsim.engine.passes.forward_backward import block, clear_deltas
from annsim.engine.passes.plan import MEASURED, Plan

# Merged into a caller that has one sample, the passes lose their loops over the samples.
_forward, _backward = merged(forward_backward.forward), merged(forward_backward.backward)
_add_increments = merged(forward_backward.add_increments)


@view_kernel
def context_deltas(plan: Plan) -> Vector:
    """After a backward pass: the error that has reached each unit's output of the step before."""
    return native.matrix_at(plan.delta, plan.is_on.size, 1, plan.is_on.size)[0]


@view_kernel
def present_row(plan: Plan) -> Indices:
    """The time step that was taken last, as a tile of one row."""
    return native.matrix_at(plan.tape.now, 0, 1, 1)[0]


@large_kernel
def step_forward(plan: Plan, weights: Vector, inputs: Matrix, time: int) -> None:
    """Pass one time step forward, and leave every unit's output on the tape for the next."""
    plan.tape.now[0] = time
    _forward(plan, weights, inputs, present_row(plan))
    if plan.tape.past.size:
        copy(plan.tape.past[time + 1], plan.a)


@large_kernel
def step_backward(
    plan: Plan, weights: Vector, outputs_hold_delta: bool, increments: Vector
) -> None:
    """Spread the errors in δ back through this time step, and add Σ δ·∂n/∂w to `increments`."""
    fill(context_deltas(plan), 0.0)
    if plan.tape.feeds.size:
        fill(plan.delta[: plan.n_inputs], 0.0)
    _backward(plan, weights, 1, outputs_hold_delta)
    _add_increments(plan, weights, 1, increments)


@kernel
def mark(plan: Plan, rows: Indices) -> int:
    """Mark `rows` as the time steps whose errors count, and return the steps up to the last one."""
    n_steps = 0
    for row in rows:
        n_steps = max(n_steps, row + 1)
    if n_steps > plan.tape.is_marked.size:
        raise ValueError("the tape is too short for these rows")
    for time in range(n_steps):
        plan.tape.is_marked[time] = False
    for row in rows:
        plan.tape.is_marked[row] = True
    return n_steps


@optional_kernel(Feature.TIME)
def _run_up_to(plan: Plan, weights: Vector, inputs: Matrix, rows: Indices) -> int:
    n_steps = mark(plan, rows)
    for time in range(n_steps):
        step_forward(plan, weights, inputs, time)
    return n_steps


@inline_kernel
def unroll(plan: Plan, weights: Vector, inputs: Matrix, rows: Indices) -> int:
    """Run the sequence up to the last of `rows`, and return the number of time steps.

    The tape then holds each row's context, so the rows can be passed in any order, a tile at a
    time. Without delayed links, it does nothing and returns 0.
    """
    return _run_up_to(plan, weights, inputs, rows) if plan.tape.past.size else 0


@inline_kernel
def _fed_error(plan: Plan, place: int) -> float:
    """After `step_backward`: the error that goes back along one feed, to an earlier output."""
    feed = plan.tape.feeds[place]
    is_fed = plan.tape.sources[plan.tape.now[0], place] > MEASURED
    if not (is_fed and feed.low < plan.a[feed.unit] < feed.high):
        return 0.0
    error: float = feed.scale * plan.is_on[feed.unit] * plan.delta[feed.unit]
    return error


@kernel
def pass_along_feeds(plan: Plan) -> None:
    """After `step_backward`: leave the fed inputs' errors with the outputs that they came from.

    All the later steps have then been passed, so the step before collects what it is owed.
    """
    tape, time = plan.tape, plan.tape.now[0]
    for place in range(tape.feeds.size):
        error = _fed_error(plan, place)
        if error != 0.0:
            tape.owed[tape.sources[time, place], tape.feeds[place].output] += error
    for output in range(plan.output_units.size if time else 0):
        context_deltas(plan)[plan.output_units[output]] += tape.owed[time - 1, output]
        tape.owed[time - 1, output] = 0.0


@view_kernel
def _output_sensitivities(plan: Plan, time: int, output: int) -> Vector:
    """∂a/∂w of an output at one of the last few time steps."""
    ring = plan.tape.fed_sensitivities
    row = (time * plan.output_units.size + output) % ring.shape[0]
    return native.matrix_at(ring[row], 0, 1, ring.shape[1])[0]


@inline_kernel
def add_future_errors(plan: Plan, outputs_hold_delta: bool) -> None:
    """Add to each unit's error the error that came back to it from the following time step."""
    for layer in plan.layers:
        fed_back = block(context_deltas(plan), layer, 1)
        if outputs_hold_delta and layer.is_output:  # f′ is cancelled for its own error only
            through_derivative(layer, block(plan.n, layer, 1), block(plan.a, layer, 1), fed_back, 1)
        add_scaled(block(plan.delta, layer, 1), 1.0, fed_back)


@inline_kernel
def add_through_past(plan: Plan, earlier: Matrix, into: Vector) -> None:
    """Add to `into` the weights' indirect effect, through the outputs of the previous time step.

    Call it after `step_backward`. `earlier` has ∂a/∂w of each watched unit at that previous step.
    """
    for place in range(plan.tape.watched.size):
        fed_back = plan.delta[plan.is_on.size + plan.tape.watched[place]]
        if fed_back != 0.0:
            add_scaled(into, fed_back, earlier[place])


@kernel
def carry_sensitivities(plan: Plan, weights: Vector, earlier: Matrix, now: Matrix) -> None:
    """Compute ∂a/∂w of each watched unit `now`, from its value one time step `earlier`.

    Call it after `step_forward`.

    da(k)/dw = ∂a(k)/∂w + Σ ∂a(k)/∂a(k−1) · da(k−1)/dw (Williams and Zipser, 1989). In a free
    run, the sum also has a term for each earlier output that is fed back.
    """
    tape, time = plan.tape, plan.tape.now[0]
    for place in range(plan.tape.watched.size):
        fill(now[place], 0.0)
        clear_deltas(plan, 1)
        plan.delta[plan.tape.watched[place]] = 1.0
        step_backward(plan, weights, False, now[place])
        add_through_past(plan, earlier, now[place])
        for path in range(tape.feeds.size):
            error = _fed_error(plan, path)
            if error != 0.0:
                source, output = tape.sources[time, path], tape.feeds[path].output
                add_scaled(now[place], error, _output_sensitivities(plan, source, output))
    for output in range(plan.output_units.size if tape.feeds.size else 0):
        copy(_output_sensitivities(plan, time, output), now[output])
