"""The network of a series: tansig neurons that learn what its linear model leaves over."""

from functools import partial
from typing import ClassVar, Literal

import numpy as np

from annsim.data.dataset import Dataset
from annsim.i18n import N_, _
from annsim.job_control import JobControl
from annsim.network.layout import Layout
from annsim.network.model import Layer, Link, Network
from annsim.rules.automatic.base import Design, DesignRequest
from annsim.rules.automatic.plain import filled
from annsim.rules.automatic.series.base import SeriesRule
from annsim.rules.automatic.series.history import History
from annsim.rules.automatic.series.linear import linear_link
from annsim.rules.automatic.training import trained_weights
from annsim.rules.building import chain, hidden_layer, input_layer, output_layer
from annsim.rules.second_order.levenberg_marquardt import LevenbergMarquardt

N_MEMBERS, MEMBER_SIZE = 5, 3
EPOCHS, PENALTY = 40, 1.0


class NonlinearAutoregression(SeriesRule):
    """The linear model, and beside it the mean of a few small networks that learn its residuals.

    Zhang (2003), Neurocomputing 50, 159-175.
    """

    name: Literal["nar"] = "nar"

    title: ClassVar = N_("Nonlinear autoregression")
    order_in_list: ClassVar = 780
    summary: ClassVar = N_("Adds tansig neurons that learn what an autoregression leaves over.")
    formula: ClassVar = r"a = b + w \cdot p + \sum_j v_j \tanh(w_j \cdot p + b_j)"
    template: ClassVar = "nar"
    hidden_activation: ClassVar = "tansig"
    has_direct_link: ClassVar = True

    @classmethod
    def network_for(cls, data: Dataset) -> Network:
        hidden = hidden_layer(1, N_MEMBERS * MEMBER_SIZE)
        return _with_direct_link(input_layer(data.coding), hidden, output_layer(data.coding))

    def design(self, request: DesignRequest) -> Design:
        network = request.network or self.network_for(request.data)
        history = History.of(request.data)
        link, biases = linear_link(history)
        (centres, spreads), (t_centres, t_spreads) = history.input_lines, history.target_lines
        inputs = (history.inputs - centres) / np.where(spreads > 0, spreads, np.inf)
        targets = (history.targets - t_centres) / np.where(t_spreads > 0, t_spreads, np.inf)
        residuals = targets - inputs @ link.T - biases
        scales = residuals.std(axis=0)
        residuals = residuals / np.where(scales > 0, scales, np.inf)
        size = network.order[1].size
        sizes = [part.size for part in np.array_split(range(size), min(N_MEMBERS, size))]
        members = request.do_tasks(
            partial(_member, inputs, residuals, each, (request.seed, number))
            for number, each in enumerate(sizes)
        )
        first, first_biases, links, second, second_biases = zip(*members, strict=True)
        output = [
            link + scales[:, None] * np.mean(links, axis=0),
            scales[:, None] * np.hstack(second) / len(members),
            biases + scales * np.mean(second_biases, axis=0),
        ]
        whole = filled(network, [np.vstack(first), np.concatenate(first_biases)], output)
        return Design(whole, method=[_("The network learns the residuals of the linear model.")])


def _with_direct_link(first: Layer, hidden: Layer, last: Layer) -> Network:
    network = chain([first, hidden, last])
    return network.but(links=(*network.links, Link(source=first.name, target=last.name)))


def _member(
    inputs: np.ndarray, targets: np.ndarray, size: int, seed: tuple[int, int], control: JobControl
) -> list[np.ndarray]:
    network = _with_direct_link(
        Layer(name="p", kind="input", size=inputs.shape[1]),
        Layer(name="h", size=size, activation="tansig"),
        Layer(name="a", size=targets.shape[1], activation="purelin"),
    )
    layout = Layout(network)
    links, biases = layout.links, layout.biases
    blocks = [links["p", "h"], biases["h"], links["p", "a"], links["h", "a"], biases["a"]]
    start = np.random.default_rng(seed).uniform(-0.5, 0.5, network.n_weights)
    links["p", "a"].of(start)[:] = 0
    rule = LevenbergMarquardt(perf="sse", decay=PENALTY)
    weights = trained_weights(network, rule, start, inputs, targets, EPOCHS, control)
    return [block.of(weights) for block in blocks]
