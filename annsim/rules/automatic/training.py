"""Training a small network on plain arrays, as the automatic rules do many times over."""

import math
from dataclasses import dataclass

import numpy as np

from annsim.engine.blas_threads import blas_threads
from annsim.engine.learning.history import FIXED_SERIES
from annsim.engine.learning.loop import Reason, make_advance
from annsim.engine.passes.plan import NO_FEEDBACK, Feedback, Samples, as_kernel_array
from annsim.job_control import JobControl
from annsim.network.model import Network
from annsim.rules.base import Rule
from annsim.rules.problems import Problem
from annsim.rules.run_arrays import new_run, plain_monitor
from annsim.rules.stop import Stop

LEAST_GRADIENT = 1e-7  # training has converged once the gradient is this short
WORK_BETWEEN_CHECKS = 2e8  # in multiplications, which take about a twentieth of a second


@dataclass(frozen=True)
class ArrayProblem(Problem):
    """A problem that has no table, and so is told the paths of its free run."""

    paths: Feedback

    @property
    def feedback(self) -> Feedback:
        return self.paths


def trained_weights(
    network: Network,
    rule: Rule,
    start: np.ndarray,
    inputs: np.ndarray,
    targets: np.ndarray,
    epochs: int,
    control: JobControl,
    *,
    feedback: Feedback = NO_FEEDBACK,
    penalised: np.ndarray | None = None,
) -> np.ndarray:
    """The weights after a rule, such as lbfgs or trainbr, has trained on all the rows given.

    It ends before `epochs` if it converges. The compiled run loop does the work, without the GIL.
    `feedback` is for a rule that trains on the free run. `penalised` has a factor of the rule's
    weight decay for each weight, in place of 1 for those of links and 0 for biases.
    """
    samples = Samples(
        as_kernel_array(inputs, (None, network.n_inputs)),
        as_kernel_array(targets, (len(inputs), network.n_outputs)),
    )
    problem = ArrayProblem(network, samples, np.arange(len(inputs), dtype=np.int64), feedback)
    kernels = rule.kernels(problem)
    run = new_run(problem, rule, kernels, start)
    if penalised is not None:
        run = run._replace(decay=kernels.decay * penalised * run.plan.trainable)
    stop = Stop(epochs=epochs, min_grad=LEAST_GRADIENT, max_fail=0)
    monitor = plain_monitor(stop, run.weights, len(FIXED_SERIES))
    advance = make_advance(run, monitor, kernels)
    epoch_work = len(inputs) * network.n_weights * rule.passes_per_epoch(network)
    steps, reason = math.ceil(WORK_BETWEEN_CHECKS / epoch_work), Reason.paused
    with blas_threads():
        kernels.assess(run)
        while reason is Reason.paused:
            control.check()
            reason = advance(run, monitor, steps, epochs)
    return monitor.last_finite
