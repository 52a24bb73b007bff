"""The bidirectional associative memory: two layers, each of which recalls the other's pattern.

Kosko (1988), IEEE Transactions on Systems, Man, and Cybernetics 18, 49-60.
"""

from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from annsim.data.coding import Coding
from annsim.data.dataset import Dataset
from annsim.data.patterns import OnOffLevels, as_pairs, training_signs, why_not_patterns
from annsim.engine.jit.compiler import Matrix, Vector, kernel, native, view_kernel
from annsim.engine.learning.assess import set_error
from annsim.engine.learning.run import Assess, Outcome, RuleKernels, Run
from annsim.engine.maths.algebra import add_scaled, dot, fill
from annsim.engine.passes.plan import as_kernel_array
from annsim.i18n import N_, _
from annsim.network.model import Layer, Network
from annsim.network.single_layer import is_on
from annsim.rules.base import Effect
from annsim.rules.feedback import cued_recall
from annsim.rules.feedback.cued_recall import FIELDS, STATES, MemoryRule, is_stable, next_state
from annsim.rules.local import bias_refusal
from annsim.rules.problems import Problem, Recall
from annsim.rules.refusal import Refusal
from annsim.rules.settings import RESTARTS

DIRECTION_TITLES: dict[str, Any] = {
    "forward": N_("Inputs to outputs"),
    "backward": N_("Outputs to inputs"),
}
MOST_PASSES = 200


class PairRecall(Recall):
    """The problem of recalling one pattern of a pair from the other, which is the target."""

    needs_targets = True

    @classmethod
    def prepare(cls, data: Dataset) -> Dataset:
        return as_pairs(data)

    @classmethod
    def check_data(cls, data: Dataset) -> Refusal | None:
        if refusal := super().check_data(data):
            return refusal
        return Refusal(sentence) if (sentence := why_not_patterns(data, "target")) else None


class BidirectionalMemory(MemoryRule):
    """Kosko's BAM, which stores pairs as W = Σ y·xᵀ and recalls by updating y and x in turn.

    The inputs are the patterns x of the first layer, and the targets are their partners y.
    """

    name: Literal["bam"] = "bam"
    direction: Literal["forward", "backward"] = Field(
        "forward",
        title=N_("Recall"),
        description=N_("Which layer is given the cue. The other starts unknown, at 0."),
        json_schema_extra={**RESTARTS, "titles": DIRECTION_TITLES},
    )

    title: ClassVar = N_("Bidirectional memory (BAM)")
    order_in_list: ClassVar = 500
    summary: ClassVar = N_("Stores pairs by Hebb's rule. The two layers then update in turn.")
    formula: ClassVar = r"a \leftarrow \mathrm{sgn}(W p) \quad p \leftarrow \mathrm{sgn}(W^T a)"
    problem: ClassVar = PairRecall
    effect: ClassVar = Effect.STORES
    template: ClassVar = "bam"

    def cued_layer(self, network: Network) -> Layer:
        return network.order[0 if self.direction == "forward" else -1]

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        layers, links = network.layers, network.links
        is_pair = len(layers) == 2 and len(links) == 1 and not links[0].delay
        if not is_pair or any(layer.kind != "sum" for layer in layers):
            sentence = _("{rule} needs two layers of neurons, with one link between them.")
            return Refusal(sentence.format(rule=self.name), rebuild=True)
        if not links[0].symmetric:
            return Refusal(
                _("The link has to act both ways."),
                links[0].target,
                link=links[0].ends,
                link_changes={"symmetric": True},
                fix=_("Make it symmetric"),
            )
        for layer in layers:
            if layer.has_bias:
                return bias_refusal(self.name, layer)
            if refusal := cued_recall.activation_refusal(layer, "hardlims", self.name):
                return refusal
        return self.cue_refusal(network, n_rows)

    def check_data(self, data: Dataset) -> Refusal | None:
        if refusal := super().check_data(data):
            return refusal
        most = min(data.coding.n_inputs, data.coding.n_outputs)
        return cued_recall.capacity_refusal(training_signs(data), most)

    def kernels(self, problem: Problem) -> RuleKernels:
        first, second = problem.network.order
        table = cued_recall.PATTERNS + problem.rows.size, first.size + second.size
        return RuleKernels(_assess, _step, numbers=cued_recall.NUMBERS, table=table)

    def matrix_for(self, data: Dataset) -> np.ndarray:
        """The weight matrix that stores the pairs."""
        return training_signs(data, "target").T @ training_signs(data, "input")

    def begin(self, problem: Problem, run: Run) -> None:
        """Store the pairs in the weights, and put the damaged cue on its layer."""
        network, data = problem.network, problem.dataset
        x, y = training_signs(data, "input"), training_signs(data, "target")
        np.copyto(run.weights, self.matrix_for(data).ravel(), where=run.plan.trainable > 0)
        random = np.random.default_rng(run.progress[0].random)
        if self.direction == "forward":
            cue = [self.damaged_cue(network.order[0], x, random), np.zeros(y.shape[1])]
        else:
            cue = [np.zeros(x.shape[1]), self.damaged_cue(network.order[1], y, random)]
        run.table[[STATES, cued_recall.CUE]] = np.concatenate(cue) * run.plan.is_on
        run.table[cued_recall.PATTERNS :] = np.hstack([x, y])
        cued_recall.count_held(network, run)

    def answers(
        self, network: Network, weights: np.ndarray, inputs: np.ndarray, coding: Coding
    ) -> np.ndarray:
        """The pattern y that each row's x recalls. `direction` is ignored: a row gives only x."""
        first, second = network.order
        x, working = OnOffLevels.of(coding.inputs).signs(inputs), is_on(network.order).astype(float)
        states = np.hstack([x, np.zeros((len(x), second.size))]) * working
        matrix = as_kernel_array(weights.reshape(second.size, first.size), (None, None))
        states = as_kernel_array(states, (None, working.size))
        _settle_rows(matrix, working, states, np.zeros(working.size))
        return OnOffLevels.of(coding.targets).values(states[:, first.size :])


@view_kernel
def _matrix(run: Run) -> Matrix:
    layers = run.plan.layers
    return native.matrix_at(run.weights, 0, layers[1].size, layers[0].size)


@kernel
def _fill_fields(matrix: Matrix, states: Vector, fields: Vector) -> None:
    """Fill in the net inputs: Wᵀy for the units of x, followed by Wx for those of y."""
    n_x = matrix.shape[1]
    fill(fields, 0.0)
    for i in range(matrix.shape[0]):
        fields[n_x + i] = dot(matrix[i], states[:n_x])
        add_scaled(fields[:n_x], states[n_x + i], matrix[i])


@kernel
def _update_layer(n_x: int, is_on: Vector, states: Vector, fields: Vector) -> bool:
    """Update y, or x if y is stable, so that the layers alternate. False if both are stable."""
    for first, end in ((n_x, states.size), (0, n_x)):
        if not is_stable(states[first:end], fields[first:end], is_on[first:end]):
            for i in range(first, end):
                states[i] = next_state(states[i], fields[i], is_on[i])
            return True
    return False


@kernel
def _assess(run: Run) -> None:
    """Compute the net inputs and the energy, and find the nearest stored pair."""
    states, fields = run.table[STATES], run.table[FIELDS]
    _fill_fields(_matrix(run), states, fields)
    # E = −yᵀWx, and each layer's half of the sum comes to that.
    set_error(run, 0.0 - 0.5 * dot(states, fields))
    cued_recall.find_nearest(run)


@kernel
def _step(run: Run, assess: Assess) -> int:
    """Update one of the two layers, or report that both are stable."""
    has_changed = _update_layer(
        run.plan.layers[0].size, run.plan.is_on, run.table[STATES], run.table[FIELDS]
    )
    return Outcome.EPOCH.value if has_changed else Outcome.STABLE.value


@kernel
def _settle_rows(matrix: Matrix, is_on: Vector, states: Matrix, fields: Vector) -> None:
    """Update each row of `states` in place until it is stable, or the passes run out."""
    for row in range(states.shape[0]):
        for _pass in range(MOST_PASSES):
            _fill_fields(matrix, states[row], fields)
            if not _update_layer(matrix.shape[1], is_on, states[row], fields):
                break
