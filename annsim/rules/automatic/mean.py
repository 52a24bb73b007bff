"""The model that ignores its inputs, which every other model has to beat."""

from functools import partial
from typing import ClassVar, Literal

import numpy as np

from annsim.data.coding import Scaling
from annsim.data.dataset import Dataset
from annsim.i18n import N_, _
from annsim.job_control import JobControl
from annsim.network.model import Network
from annsim.rules.automatic.base import Design, DesignRequest, FittedNetwork
from annsim.rules.automatic.plain import Examples, PlainRule, filled, made_for_each

ABSENT = 0.5  # the count of a class that no row has, which must not be called impossible


class MeanModel(PlainRule):
    """A network whose weights are 0, and whose biases give each target's mean or class shares."""

    name: Literal["mean"] = "mean"

    title: ClassVar = N_("Mean or majority")
    order_in_list: ClassVar = 710
    summary: ClassVar = N_("Ignores the inputs, and answers with the mean or the commonest class.")
    formula: ClassVar = r"a = \frac{1}{Q} \sum_{q=1}^{Q} t_q"
    template: ClassVar = "mean"

    @classmethod
    def scaling_for(cls, data: Dataset) -> Scaling:
        """No scaling, so that the bias is the mean in the data's own units."""
        return "none"

    def design(self, request: DesignRequest) -> Design:
        network = request.network or self.network_for(request.data)
        whole, *by_fold = made_for_each(request, network, partial(_mean_model, network))
        if network.outputs[0].activation == "purelin":
            method = _("The baseline ignores the inputs, and predicts the mean of the target.")
        else:
            method = _(
                "The baseline ignores the inputs, and gives each class its share of the training "
                "rows as its probability."
            )
        return Design(whole, by_fold, [method])


def _mean_model(network: Network, examples: Examples, _control: JobControl) -> FittedNetwork:
    return filled(network, [np.zeros(1), constant_net_inputs(examples)])


def constant_net_inputs(examples: Examples) -> np.ndarray:
    """The net inputs at which the outputs are the means of the targets."""
    if not examples.are_classes:
        return examples.targets.mean(axis=0)
    counts = examples.targets.sum(axis=0)
    others = len(examples) - counts if examples.activation == "logsig" else len(examples)
    return np.log(np.maximum(counts, ABSENT) / np.maximum(others, ABSENT))
