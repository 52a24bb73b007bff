"""The smallest tansig network that is about as good as a larger one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np

from annsim.data.coding import Coding
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.engine.blas_threads import blas_threads
from annsim.engine.evaluate import outputs
from annsim.i18n import N_, _
from annsim.job_control import JobControl
from annsim.network.model import Network
from annsim.rules.automatic.base import Design, DesignRequest, FittedNetwork, Teacher
from annsim.rules.automatic.growing import SIZES, TansigWeights
from annsim.rules.automatic.leaving_out import sample_of
from annsim.rules.automatic.made_rows import with_made_rows
from annsim.rules.automatic.many_categories import common_inputs, rare_categories_sentence
from annsim.rules.automatic.mix import MixModel
from annsim.rules.automatic.plain import (
    Examples,
    PlainRule,
    filled,
    learning_rows,
    made_for_each,
    standardising,
)
from annsim.rules.automatic.size_search import SizeSearch
from annsim.rules.building import chain, hidden_layer, input_layer, output_layer
from annsim.rules.refusal import Refusal

MOST_OUTPUTS = 50
FEWEST_COMPONENTS, MOST_COMPONENTS, ROWS_PER_COMPONENT = 30, 100, 20  # for trainbr
COMPONENTS_FOR_CLASSES = 200
MOST_REAL_ROWS = 3000  # that principal components are found from, or that a teacher answers
MOST_DECOMPOSED = 1000  # rows or columns, up to which every principal axis is worked out
MADE_TO_LEARN, MADE_TO_JUDGE = 1500, 1000  # rows


class SmallModel(PlainRule):
    """One small layer of tansig neurons, trained by trainbr or, for classes, to imitate the mix.

    MacKay (1992), Neural Computation 4, 448-472; Hinton, Vinyals and Dean (2015), arXiv:1503.02531.
    """

    name: Literal["small"] = "small"

    title: ClassVar = N_("Small network")
    order_in_list: ClassVar = 740
    summary: ClassVar = N_("Finds the fewest tansig neurons that do about as well as more.")
    formula: ClassVar = r"n = c + \sum_j v_j \tanh(w_j \cdot p + b_j)"
    symbols: ClassVar = {"c": N_("output bias")}
    template: ClassVar = "small"
    hidden_activation: ClassVar = "tansig"

    @classmethod
    def suits(cls, data: Dataset) -> bool:
        return data.coding.n_outputs <= MOST_OUTPUTS

    @classmethod
    def network_for(cls, data: Dataset, size: int = 4) -> Network:
        return chain([input_layer(data.coding), hidden_layer(1, size), output_layer(data.coding)])

    def check_network(self, network: Network, n_rows: int) -> Refusal | None:
        if refusal := super().check_network(network, n_rows):
            return refusal
        if (hidden := network.order[1]).size <= SIZES[-1]:
            return None
        sentence = _("{rule} takes at most {limit} hidden neurons.")
        changes = {"size": SIZES[-1]}
        return Refusal(sentence.format(rule=self.name, limit=SIZES[-1]), hidden.name, changes)

    def design(self, request: DesignRequest) -> Design:
        data, given = request.data, request.network
        network = given or self.network_for(data)
        search = partial(SizeSearch, given.order[1].size if given else None, request.seed)
        are_classes = network.outputs[0].activation != "purelin"
        is_common = common_inputs(data)
        standardise = partial(Standardisation.of, is_common, are_classes)
        if not are_classes:
            found = made_for_each(request, network, partial(_for_quantities, search, standardise))
            method = _quantities_method()
        elif request.folds:
            found = _imitations(request, search, standardise)
            method = _classes_method()
        else:
            found = made_for_each(request, network, partial(_for_every_case, search, standardise))
            method = [_("No rows could be held out, so it is the smallest that learned every row.")]
        whole, *by_fold = (
            filled(given or self.network_for(data, each.size), each[:2], each[2:]) for each in found
        )
        size, n_rows = found[0].size, data.rows(Subset.training).size
        if is_common.sum() > (count := most_components(n_rows, are_classes)):
            reduced = _(
                "It learned from the first {count} principal components of the standardised inputs."
            )
            method.insert(0, reduced.format(count=min(count, n_rows)))
        if not is_common.all():
            method.append(rare_categories_sentence())
        first = _("The small network has one hidden layer of {size} tansig neurons.")
        return Design(whole, by_fold, [first.format(size=size), *method], {"hidden": size})


class Standardisation(NamedTuple):
    """The standardised inputs z = (p − centres)·matrix, or their leading principal components."""

    centres: np.ndarray
    matrix: np.ndarray

    @classmethod
    def of(cls, is_used: np.ndarray, are_classes: bool, inputs: np.ndarray) -> Self:
        """The standardisation of some rows. It gives no weight to an input that is not used."""
        inputs = inputs.compress(is_used, axis=1)
        centres, factors = standardising(inputs)
        if factors.size <= (count := most_components(len(inputs), are_classes)):
            axes = np.eye(factors.size)
        else:
            some = inputs[sample_of(np.arange(len(inputs)), MOST_REAL_ROWS, seed=0)]
            axes = leading_axes((some - centres) * factors, count)
        whole = cls(np.zeros(is_used.size), np.zeros((is_used.size, len(axes))))
        whole.centres[is_used], whole.matrix[is_used] = centres, (axes * factors).T
        return whole

    def applied(self, examples: Examples) -> Examples:
        return replace(examples, inputs=(examples.inputs - self.centres) @ self.matrix)

    def folded_into(self, weights: TansigWeights) -> TansigWeights:
        """Weights that were trained on z, rewritten for p."""
        first = weights.first @ self.matrix.T
        return weights._replace(
            first=first, first_biases=weights.first_biases - first @ self.centres
        )


Standardise = Callable[[np.ndarray], Standardisation]  # from the rows that a model learns from


def leading_axes(centred: np.ndarray, count: int) -> np.ndarray:
    """The first `count` principal axes of some centred columns, as unit rows."""
    from scipy.linalg import eigh  # slow to import

    n_rows, n_columns = centred.shape
    if min(n_rows, n_columns) <= MOST_DECOMPOSED or n_columns > 2 * n_rows:
        return np.linalg.svd(centred, full_matrices=False)[2][:count]
    _variances, axes = eigh(centred.T @ centred, subset_by_index=(n_columns - count, n_columns - 1))
    return axes.T[::-1]


def most_components(n_rows: int, are_classes: bool) -> int:
    """The most inputs that are learned from as they are, and the components kept of any more.

    Quantities get fewer, since trainbr's work grows as the square of the weights.
    """
    if are_classes:
        return COMPONENTS_FOR_CLASSES
    return min(max(n_rows // ROWS_PER_COMPONENT, FEWEST_COMPONENTS), MOST_COMPONENTS)


def _for_quantities(
    search: partial[SizeSearch], standardise: Standardise, examples: Examples, control: JobControl
) -> TansigWeights:
    standard = standardise(examples.inputs)
    means, spreads = examples.targets.mean(axis=0), examples.targets.std(axis=0)
    targets = (examples.targets - means) / np.where(spreads > 0, spreads, np.inf)
    found = search(control).for_quantities(replace(standard.applied(examples), targets=targets))
    second, biases = spreads[:, None] * found.second, means + spreads * found.second_biases
    return standard.folded_into(found._replace(second=second, second_biases=biases))


def _for_every_case(
    search: partial[SizeSearch], standardise: Standardise, examples: Examples, control: JobControl
) -> TansigWeights:
    standard = standardise(examples.inputs)
    return standard.folded_into(search(control).for_every_case(standard.applied(examples)))


def _imitations(
    request: DesignRequest, search: partial[SizeSearch], standardise: Standardise
) -> list[TansigWeights]:
    """A small network for each of the mix's models, which has learned from the same rows."""
    design, coded_for_it = request.teacher or _teacher_for(request)
    imitate = partial(_imitation, search, standardise, request.data, coded_for_it.coding)
    pairs = zip([design.whole, *design.by_fold], learning_rows(request), strict=True)
    return request.do_tasks(partial(imitate, teacher, rows) for teacher, rows in pairs)


def _teacher_for(request: DesignRequest) -> Teacher:
    data = request.data.recoded(MixModel.scaling_for(request.data))
    return Teacher(MixModel().design(replace(request, data=data, network=None)), data)


def _imitation(
    search: partial[SizeSearch],
    standardise: Standardise,
    data: Dataset,
    teachers_coding: Coding,
    teacher: FittedNetwork,
    rows: np.ndarray,
    control: JobControl,
) -> TansigWeights:
    """The small network that imitates a teacher at some real rows, and at rows made from them."""
    own = search(control)
    with blas_threads():
        standard = standardise(data.inputs[rows])
        rows = rows[sample_of(rows, MOST_REAL_ROWS, own.seed)]
        real = [column.but(values=column.values[rows]) for column in data.table.inputs]
        points = (data.inputs[rows] - standard.centres) @ standard.matrix
        count, random = MADE_TO_LEARN + MADE_TO_JUDGE, np.random.default_rng(own.seed)
        columns = with_made_rows(real, points, count, random)
        shares = outputs(*teacher, teachers_coding.encode_inputs(columns))
        activation = teacher.network.outputs[0].activation
        all_rows = np.arange(len(shares))
        examples = Examples(data.coding.encode_inputs(columns), shares, all_rows, activation)
        learned, judged = map(standard.applied(examples).take, np.split(all_rows, [-MADE_TO_JUDGE]))
        return standard.folded_into(own.for_teacher(learned, judged))


def _quantities_method() -> list[str]:
    return [
        _(
            "It was trained by Levenberg–Marquardt with Bayesian regularisation (MacKay, 1992), "
            "from the better of two starts."
        ),
        _(
            "Its size is the smallest whose error was within one standard error of the best, by "
            "virtual leave-one-out (Monari and Dreyfus, 2002) within its own training rows."
        ),
    ]


def _classes_method() -> list[str]:
    learned = _(
        "It learned the mix's probabilities (Hinton, Vinyals and Dean, 2015) at the training rows "
        "and at {count:,} rows that were made from them."
    )
    judged = _(
        "Its size is the smallest whose Kullback–Leibler divergence from the mix, at {count:,} "
        "more such rows, was within one standard error of the best."
    )
    return [learned.format(count=MADE_TO_LEARN), judged.format(count=MADE_TO_JUDGE)]
