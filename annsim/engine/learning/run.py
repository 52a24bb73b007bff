"""The interface between a learning rule and the run loop: arrays, kernels and outcomes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from annsim.engine.jit.compiler import (
    Indices,
    Matrix,
    Vector,
    native,
    passed_by_address,
    view_kernel,
)
from annsim.engine.passes.plan import Plan, Samples

# How far a run has got, and its latest measurements.
PROGRESS = np.dtype(
    [
        ("epoch", np.int64),
        ("cursor", np.int64),  # rows already presented in this epoch
        ("steps", np.int64),  # steps since this rule took over
        # A call to `step` is one step. For speed it may take more, adding the extra ones to
        # `steps` itself, so long as the total stays within this limit and within the epoch.
        ("step_limit", np.int64),
        ("random", np.uint64),  # the state of the random generator
        ("measure", np.int64),  # which `Measure` the error is in
        # What `assess` finds at the current weights:
        ("error", np.float64),  # on the training rows
        ("criterion", np.float64),  # what the rule minimises: the error plus any penalty
        ("slope", np.float64),  # the length of the gradient; NaN for a rule that has none
    ]
)


@passed_by_address
class Run(NamedTuple):
    """The arrays of a run in progress. Kernels change them in place."""

    plan: Plan
    samples: Samples
    rows: Indices  # the training rows
    order: Indices  # the same rows, in the order that this epoch presents them
    weights: Vector
    gradient: Vector  # ∂criterion/∂w, as `assess` left it
    decay: Vector  # each weight's penalty: the criterion has Σ decay·w² added. Empty if none.
    progress: np.ndarray  # one PROGRESS record
    settings: Vector  # this and the fields below are laid out by the rule's `RuleKernels`
    numbers: Vector
    vectors: Matrix
    table: Matrix
    scratch: Vector
    apparatus: tuple[Any, ...] = ()


@view_kernel
def spare_vectors(run: Run) -> tuple[Vector, Vector]:
    """Two working vectors as long as w, which are views of the start of `run.scratch`."""
    return native.first_rows(native.matrix_at(run.scratch, 0, 2, run.weights.size), 2)


class Outcome(IntEnum):
    """What a rule's step tells the run loop."""

    MID_EPOCH = 0
    EPOCH = 1
    EPOCH_ASSESSED = 2  # as EPOCH, and the step has already called `assess` at the new weights
    MU_MAX = 3  # this outcome and those below end the stage, and leave the weights as they were
    NO_DESCENT = 4
    FINISHED = 5  # a design is complete, and has nothing to iterate
    STABLE = 6  # another step would change nothing
    CYCLE = 7  # an earlier state has returned
    DIVERGED = 8  # what the rule runs has grown without bound, though the weights are finite


Assess = Callable[[Run], None]
Step = Callable[[Run, Assess], int]


@dataclass(frozen=True)
class RuleKernels:
    """A rule's two functions and the layout of its arrays, for one network and set of samples.

    If `assess` and `step` are both kernels, the run loop is compiled too; otherwise it runs as
    plain Python. `numbers`, `vectors` and `table` are the rule state, which is saved with the run.
    `scratch` is not saved.
    """

    assess: Assess  # fills in progress.error, .criterion and .slope, and run.gradient
    step: Step  # advances by a sample, a batch or an epoch
    settings: tuple[float, ...] = ()
    numbers: Mapping[str, float] = field(default_factory=dict)  # named scalars, with start values
    vectors: Mapping[str, float] = field(default_factory=dict)  # likewise, but one value a weight
    table: tuple[int, int] = (0, 0)  # the shape of any other rule state, which starts as zeros
    scratch: int = 0  # the length of `run.scratch`
    decay: float = 0.0  # the strength of the weight penalty
    # Any further arrays that the step needs and that are not saved, such as a plant to control.
    # Nest them in plain tuples: the loop is compiled and cached for their types.
    apparatus: tuple[Any, ...] = ()
