"""Adam: gradient descent on shuffled mini-batches, with a step size for each weight."""

import math
from typing import ClassVar, Literal

from pydantic import Field

from annsim.engine.cores.pieces import Piece, in_pieces, span, vector_pieces
from annsim.engine.jit.compiler import Matrix, Vector, kernel
from annsim.engine.learning.assess import assess_error, measure_rows
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.engine.maths.random_numbers import shuffle_into
from annsim.i18n import N_
from annsim.rules.backpropagation import FAMILY
from annsim.rules.gradient import GradientRule, learning_rate
from annsim.rules.problems import Problem
from annsim.rules.settings import ADVANCED

EPSILON = 1e-8


class Adam(GradientRule):
    """Adam, which divides each weight's mean gradient by its root mean square gradient.

    Kingma and Ba (2015), International Conference on Learning Representations.
    """

    name: Literal["adam"] = "adam"
    lr: float = learning_rate(0.01)
    batch_size: int = Field(
        64,
        ge=1,
        le=10**9,
        title=N_("Batch size"),
        description=N_("How many rows each update sees. With delayed links, it sees them all."),
    )
    beta1: float = Field(
        0.9,
        ge=0,
        lt=1,
        title=N_("Smoothing of g"),
        description=N_("How slowly the running average of the gradient forgets."),
        json_schema_extra=ADVANCED,
    )
    beta2: float = Field(
        0.999,
        ge=0,
        lt=1,
        title=N_("Smoothing of g²"),
        description=N_("How slowly the running average of the squared gradient forgets."),
        json_schema_extra=ADVANCED,
    )

    title: ClassVar = N_("Adam")
    order_in_list: ClassVar = 270
    family: ClassVar = FAMILY
    summary: ClassVar = N_(
        "Each weight gets its own step size from running averages of its gradient."
    )
    formula: ClassVar = (
        r"\Delta w = -\mathit{lr} \cdot \hat{m} \,/\, (\sqrt{\hat{v}} + \varepsilon)"
    )
    symbols: ClassVar = {
        "m̂": N_("running mean of the gradient"),
        "v̂": N_("running mean of its square"),
        "ε": N_("a tiny number"),
    }

    def kernels(self, problem: Problem) -> RuleKernels:
        # With delayed links any batch costs a pass through the whole sequence, so use every row.
        batch_size = (
            problem.rows.size if problem.network.is_recurrent or self.free_run else self.batch_size
        )
        return RuleKernels(
            assess_error,
            adam_step,
            settings=(self.lr, self.beta1, self.beta2, batch_size),
            vectors={"mean": 0.0, "mean_square": 0.0},
            decay=self.decay,
        )


@kernel
def _move_weights(
    piece: Piece, weights: Vector, gradient: Vector, averages: Matrix, settings: Vector, step: int
) -> None:
    """Update both running averages, and move the weights, in one piece of w."""
    lr, beta1, beta2, _batch_size = settings
    first, end = span(piece, weights.size)
    w, g = weights[first:end], gradient[first:end]
    mean, mean_square = averages[0, first:end], averages[1, first:end]
    # Both averages start at 0, and these factors undo that bias.
    first_correction = 1 / (1 - beta1 ** (step + 1.0))
    second_correction = 1 / (1 - beta2 ** (step + 1.0))
    for i in range(w.size):
        mean[i] = beta1 * mean[i] + (1 - beta1) * g[i]
        mean_square[i] = beta2 * mean_square[i] + (1 - beta2) * g[i] ** 2
        typical_size = math.sqrt(mean_square[i] * second_correction)
        w[i] -= lr * mean[i] * first_correction / (typical_size + EPSILON)


@kernel
def adam_step(run: Run, assess: Assess) -> int:
    """Move the weights by the gradient on the next mini-batch."""
    progress, batch_size = run.progress[0], int(run.settings[3])
    if progress.cursor == 0:
        shuffle_into(run.order, run.rows, progress)
    batch = run.order[progress.cursor : progress.cursor + batch_size]
    measure_rows(run, batch, run.gradient)
    arguments = run.weights, run.gradient, run.vectors, run.settings, progress.steps
    in_pieces(_move_weights, vector_pieces(run.weights), arguments)

    progress.cursor += batch.size
    return Outcome.EPOCH.value if progress.cursor == run.rows.size else Outcome.MID_EPOCH.value
