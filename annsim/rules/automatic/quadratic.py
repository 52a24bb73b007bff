"""The response-surface model: every input, square and product of two inputs.

A quadratic form zᵀAz is Σ λ·(v·z)², summed over the eigenvalues λ and eigenvectors v of A. So the
model is a network: a squaring neuron for each v, beside a direct link for the linear terms.
"""

from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.i18n import N_, _
from annsim.job_control import JobControl
from annsim.network.model import Layer, Link, Network
from annsim.rules.automatic.base import Design, DesignRequest, FittedNetwork
from annsim.rules.automatic.penalised import MANY_CLASSES, penalised_fit
from annsim.rules.automatic.plain import (
    Examples,
    PlainRule,
    filled,
    has_two_values,
    made_for_each,
    standardising,
)
from annsim.rules.automatic.ridge import penalty_choices, penalty_sentence
from annsim.rules.building import chain, input_layer, output_activation, output_layer
from annsim.rules.refusal import Refusal

MOST_INPUTS = 20  # units, which make 230 terms
MOST_CELLS = 5_000_000  # rows × terms


class QuadraticModel(PlainRule):
    """A polynomial of the second degree, with a ridge penalty that is chosen by leaving rows out.

    Box and Wilson (1951), Journal of the Royal Statistical Society B 13, 1-45.
    """

    name: Literal["quadratic"] = "quadratic"

    title: ClassVar = N_("Quadratic model")
    order_in_list: ClassVar = 730
    summary: ClassVar = N_("Fits a response surface: the inputs, their squares and their products.")
    formula: ClassVar = r"n = b + \sum_i w_i p_i + \sum_{i \le j} w_{ij} p_i p_j"
    template: ClassVar = "quadratic"
    hidden_activation: ClassVar = "square"
    has_direct_link: ClassVar = True

    @classmethod
    def suits(cls, data: Dataset) -> bool:
        if any(target.width > MANY_CLASSES for target in data.coding.targets):
            return False
        n_inputs = data.coding.n_inputs
        n_terms = n_inputs * (n_inputs + 3) // 2
        return n_inputs <= MOST_INPUTS and data.rows(Subset.training).size * n_terms <= MOST_CELLS

    @classmethod
    def network_for(cls, data: Dataset) -> Network:
        first, last = input_layer(data.coding), output_layer(data.coding)
        squares = Layer.checked(name=_("Squares"), size=first.size * last.size, activation="square")
        network = chain([first, squares, last])
        return network.but(links=(*network.links, Link(source=first.name, target=last.name)))

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        if refusal := super().check_network(network, n_rows):
            return refusal
        squares, size = network.order[1], network.n_inputs * network.n_outputs
        if squares.size == size:
            return None
        sentence = _("{layer} needs a neuron for each pair of an input and an output.")
        return Refusal(sentence.format(layer=squares.name), squares.name, {"size": size})

    def design(self, request: DesignRequest) -> Design:
        network, coding = request.network or self.network_for(request.data), request.data.coding
        chooses = bool(request.folds)
        made = made_for_each(
            request, network, partial(_quadratic_model, network, chooses, request.seed)
        )
        (whole, *by_fold), (penalties, *_others) = zip(*made, strict=True)
        if output_activation(coding) == "purelin":
            model = _(
                "The quadratic model (Box and Wilson, 1951) is a regression on the standardised "
                "inputs, their squares and their products."
            )
        else:
            model = _(
                "The quadratic model is a logistic regression on the standardised inputs, their "
                "squares and their products."
            )
        method = [model, penalty_sentence(coding, penalties, chooses)]
        products, _others = _pairs(request.data.inputs[request.data.rows(Subset.training)])
        count = network.n_outputs * (1 + network.n_inputs + products.size)
        return Design(whole, by_fold, method, penalty_choices(coding, penalties), count)


def _quadratic_model(
    network: Network, chooses: bool, seed: int, examples: Examples, control: JobControl
) -> tuple[FittedNetwork, np.ndarray]:
    """The model of some examples, and each output's penalty."""
    centres, factors = standardising(examples.inputs)
    z = (examples.inputs - centres) * factors
    n_inputs = z.shape[1]
    i, j = _pairs(examples.inputs)
    # Scaled so, the second-degree terms together vary about as much as the linear ones.
    scales = np.where(i == j, 1, np.sqrt(2)) / np.sqrt(2 * n_inputs)
    terms = np.column_stack([z, z[:, i] * z[:, j] * scales])
    fit = penalised_fit(replace(examples, inputs=terms), chooses, seed, control)

    forms = np.zeros((network.n_outputs, n_inputs, n_inputs))
    forms[:, i, j] = fit.slopes[:, n_inputs:] * scales / 2
    eigenvalues, eigenvectors = np.linalg.eigh(forms + forms.transpose(0, 2, 1))
    axes = eigenvectors.transpose(0, 2, 1).reshape(-1, n_inputs) * factors
    from_squares = np.repeat(np.eye(network.n_outputs), n_inputs, axis=1) * eigenvalues.ravel()
    direct = fit.slopes[:, :n_inputs] * factors
    outputs = direct, from_squares, fit.intercepts - direct @ centres
    return filled(network, [axes, -axes @ centres], outputs), fit.penalties


def _pairs(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places i ≤ j of the inputs whose product is a term.

    Products that are only linear are left out: the square of an input with two values, and the
    product of two that are never high together, as the units of one category are not.
    """
    is_switch = has_two_values(inputs)
    is_high = (inputs > inputs.min(axis=0)).astype(float)
    is_linear = (is_high.T @ is_high == 0) | np.eye(is_switch.size, dtype=bool)
    i, j = np.nonzero(np.triu(~(is_linear & np.outer(is_switch, is_switch))))
    return i, j
