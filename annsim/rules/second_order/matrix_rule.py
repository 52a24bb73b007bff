"""What the rules that keep a weights × weights matrix have in common."""

from typing import Any

from pydantic import Field

from annsim.engine.jit.compiler import inline_kernel
from annsim.engine.learning.run import Run
from annsim.engine.passes.error import averaging
from annsim.i18n import N_, _
from annsim.limits import MAX_WEIGHTS_FOR_MATRIX_RULES
from annsim.network.model import Network
from annsim.rules.gradient import GradientRule
from annsim.rules.refusal import Refusal


class MatrixRule(GradientRule):
    """Base class of the rules that keep a weights × weights matrix, and so limit the weights."""

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        if network.n_weights > MAX_WEIGHTS_FOR_MATRIX_RULES:
            sentence = _(
                "{rule} keeps a weights × weights matrix, so it takes at most {limit:,} weights, "
                "not {count:,}; adam has no such limit."
            ).format(rule=self.name, limit=MAX_WEIGHTS_FOR_MATRIX_RULES, count=network.n_weights)
            return Refusal(sentence, other_rule="adam")
        return super().check_network(network, n_rows)


def squared_error_measure() -> Any:
    """The field for `perf` in a rule that works only on squared errors."""
    return Field(
        "mse",
        title=N_("Error measure"),
        description=N_(
            "mse is the mean squared error and sse the sum. This rule works on squared errors only."
        ),
    )


@inline_kernel
def share_of_sse(run: Run) -> float:
    """The factor that turns sse into the run's measure. Equations in J are written for sse."""
    return averaging(run.progress[0].measure, run.rows.size, run.plan.output_units.size)
