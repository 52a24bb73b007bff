"""Newton's method and Gauss–Newton.

Nearly all their time is spent in LAPACK, so their steps are plain numpy and not kernels.
"""

from typing import ClassVar, Literal

import numpy as np

from annsim.engine.jit.compiler import Indices, Matrix, kernel, native
from annsim.engine.learning.assess import assess_gradient, measure_rows
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run, spare_vectors
from annsim.engine.maths.algebra import copy, fill
from annsim.engine.passes.forward_backward import forward, unit_row
from annsim.engine.passes.jacobian import output_jacobian
from annsim.engine.passes.plan import TILE
from annsim.i18n import N_
from annsim.rules.problems import Problem
from annsim.rules.second_order import FAMILY
from annsim.rules.second_order.matrix_rule import MatrixRule, share_of_sse, squared_error_measure

MOST_HALVINGS = 30
SMALLEST_CURVATURE = 1e-8
NUDGE = 1e-5  # about the cube root of the rounding error, which suits central differences
ROWS_PER_BLOCK = 2048
# J⁺ leaves out the singular values that count as 0, which are those below some share of the
# largest. The first share is exact for a linear network. With hidden layers J is so near to
# singular that its step is all noise, so the others are tried too, and the best step is taken.
RANK_CUTOFFS = (1e-13, 1e-6, 1e-4, 1e-2)


class Newton(MatrixRule):
    """Newton's method, with the Hessian's eigenvalues made positive so that steps lead down.

    Nocedal and Wright (2006), Numerical Optimization, 3.4.
    """

    name: Literal["newton"] = "newton"

    title: ClassVar = N_("Newton")
    order_in_list: ClassVar = 300
    family: ClassVar = FAMILY
    summary: ClassVar = N_(
        "Fits a quadratic to the error at the present weights, and jumps to its minimum."
    )
    formula: ClassVar = r"\Delta w = -H^{-1} g"

    def kernels(self, problem: Problem) -> RuleKernels:
        scratch = 2 * problem.network.n_weights
        return RuleKernels(assess_gradient, newton_step, scratch=scratch, decay=self.decay)


class GaussNewton(MatrixRule):
    """The Gauss–Newton method: each step solves the linear least-squares problem J·Δw ≈ e.

    Nocedal and Wright (2006), Numerical Optimization, 10.3.
    """

    name: Literal["gauss_newton"] = "gauss_newton"
    perf: Literal["mse", "sse"] = squared_error_measure()

    title: ClassVar = N_("Gauss–Newton")
    order_in_list: ClassVar = 310
    follows_loops: ClassVar = False
    family: ClassVar = FAMILY
    summary: ClassVar = N_("Solves the network as if it were linear. trainlm is its safer form.")
    formula: ClassVar = r"\Delta w = J^{+} e"

    def kernels(self, problem: Problem) -> RuleKernels:
        scratch = problem.network.n_weights * TILE
        return RuleKernels(assess_gradient, gauss_newton_step, scratch=scratch, decay=self.decay)


def newton_step(run: Run, assess: Assess) -> int:
    """Step along −H⁻¹·g, halving the step until the criterion falls."""
    free = np.flatnonzero(run.plan.trainable)
    hessian = np.empty((free.size, free.size))
    fill_hessian(run, free, hessian)
    if not np.isfinite(hessian).all():
        return Outcome.NO_DESCENT
    curvatures, axes = np.linalg.eigh(hessian / 2 + hessian.T / 2)
    # Along an axis that curves down, the plain step would climb to the top. So take |λ|.
    curvatures = np.maximum(np.abs(curvatures), SMALLEST_CURVATURE)
    direction = axes @ (-run.gradient[free] @ axes / curvatures)
    return halve_until_lower(run, free, direction[None])


def gauss_newton_step(run: Run, assess: Assess) -> int:
    """Step along J⁺·e, halving the step until the criterion falls."""
    free = np.flatnonzero(run.plan.trainable)
    # The triangle of a QR factorisation of [J e] poses the same least-squares problem as [J e],
    # so the rows are folded into it a block at a time, and J is never held whole.
    triangle = np.zeros((0, free.size + 1))
    if run.decay.size:  # each penalty is one more squared error, √decay·(0 − w)
        roots = np.sqrt(run.decay[free] / share_of_sse(run))
        triangle = np.column_stack([np.diag(roots), -roots * run.weights[free]])
    n_outputs = run.plan.output_units.size
    rows_per_block = max(max(ROWS_PER_BLOCK, free.size) // n_outputs, 1)
    for first in range(0, run.rows.size, rows_per_block):
        rows = run.rows[first : first + rows_per_block]
        block = np.empty((rows.size * n_outputs, free.size + 1))
        fill_linearised(run, rows, free, block)
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
    if not np.isfinite(triangle).all():
        return Outcome.NO_DESCENT
    left, singular, right = np.linalg.svd(triangle[:, :-1], full_matrices=False)
    along = triangle[:, -1] @ left
    ranks = {int(np.sum(singular > share * singular.max(initial=0))) for share in RANK_CUTOFFS}
    directions = [along[:rank] / singular[:rank] @ right[:rank] for rank in sorted(ranks)]
    return halve_until_lower(run, free, np.array(directions))


@kernel
def fill_hessian(run: Run, free: Indices, hessian: Matrix) -> None:
    """Fill in the Hessian H of the free weights, by central differences of the gradient."""
    gradient = run.scratch[: run.weights.size]
    for row in range(free.size):
        weight = run.weights[free[row]]
        nudge = NUDGE * max(abs(weight), 1.0)
        fill(hessian[row], 0.0)
        for signed_nudge in (nudge, -nudge):
            run.weights[free[row]] = weight + signed_nudge
            measure_rows(run, run.rows, gradient)
            for column in range(free.size):
                hessian[row, column] += gradient[free[column]] / (2.0 * signed_nudge)
        run.weights[free[row]] = weight


@kernel
def fill_linearised(run: Run, rows: Indices, free: Indices, block: Matrix) -> None:
    """Fill `block` with [J e] for the free weights: a row for each output of each sample."""
    plan, filled = run.plan, 0
    for first in range(0, rows.size, TILE):
        tile = rows[first : first + TILE]
        transposed = native.matrix_at(run.scratch, 0, run.weights.size, tile.size)
        forward(plan, run.weights, run.samples.inputs, tile)
        for output in range(plan.output_units.size):
            output_jacobian(plan, run.weights, output, transposed)
            a = unit_row(plan.a, plan.output_units[output], tile.size)
            for sample in range(tile.size):
                for column in range(free.size):
                    block[filled, column] = transposed[free[column], sample]
                block[filled, free.size] = run.samples.targets[tile[sample], output] - a[sample]
                filled += 1


@kernel
def halve_until_lower(run: Run, free: Indices, directions: Matrix) -> int:
    """Halve the step along each direction until the criterion falls, and take the best step."""
    old_weights, best_weights = spare_vectors(run)
    copy(old_weights, run.weights)
    copy(best_weights, run.weights)
    lowest = to_beat = run.progress[0].criterion
    for direction in directions:
        for halvings in range(MOST_HALVINGS + 1):
            for i in range(free.size):
                run.weights[free[i]] = old_weights[free[i]] + 0.5**halvings * direction[i]
            _error, criterion = measure_rows(run, run.rows, run.gradient[:0])
            if criterion < lowest:
                lowest = criterion
                copy(best_weights, run.weights)
            if criterion < to_beat:
                break
    copy(run.weights, best_weights)
    return Outcome.EPOCH.value if lowest < to_beat else Outcome.NO_DESCENT.value
