"""Networks with a distance layer: RBF, GRNN, PNN and the fuzzy network."""

from collections.abc import Callable
from functools import partial
from typing import Any

from annsim.data.dataset import Dataset
from annsim.data.examples.generators import Moons, TypedFunction
from annsim.errors import InputError
from annsim.i18n import N_, _
from annsim.limits import MAX_FUZZY_RULES
from annsim.network.model import Layer, Network
from annsim.project.templates.base import Hidden, Template, fixed_recipe, n_training_rows
from annsim.rules.building import chain, input_layer, output_layer
from annsim.rules.radial_basis.base import too_many_samples
from annsim.rules.radial_basis.sugeno import too_many_rules


def _size_for_growing(data: Dataset) -> int:
    return min(n_training_rows(data), 24 * max(data.coding.n_inputs, 1) ** 2, 400)


def _one_for_each_row(data: Dataset) -> int:
    if too_many := too_many_samples(n_training_rows(data)):
        raise InputError(too_many)
    return n_training_rows(data)


def _size_for_kmeans(data: Dataset) -> int:
    few_rows_each = max(n_training_rows(data) // 4, min(n_training_rows(data), 8))
    return min(few_rows_each, 12 * max(data.coding.n_inputs, 1) ** 2, 200)


def _fuzzy_rules(data: Dataset) -> int:
    """The number of fuzzy rules: one for each combination of the varying inputs' fuzzy sets."""
    ranges = data.input_ranges
    n_inputs = 1 if ranges is None else int((ranges[:, 1] > ranges[:, 0]).sum())
    has_rows_for_three = 3**n_inputs <= min(n_training_rows(data), MAX_FUZZY_RULES)
    sets = 7 if n_inputs == 1 else 3 if has_rows_for_three else 2
    if too_many := too_many_rules(sets**n_inputs):
        raise InputError(too_many)
    return int(sets**n_inputs)


def _network(
    data: Dataset, hidden: Hidden, *, usual: Callable[[Dataset], int], name: str, **fields: Any
) -> Network:
    """A network with one distance layer. `usual` gives its size if `hidden` does not."""
    if hidden is not None and len(hidden) != 1:
        raise InputError(_("A radial network has exactly one hidden layer; give one size."))
    fields = {"activation": "exp", "start": "vacant"} | fields
    size = hidden[0] if hidden else usual(data)
    radial = Layer.checked(name=_(name), kind="distance", size=size, **fields)
    # Normalised responses add up to 1, so a bias would add nothing.
    output = output_layer(data.coding).but(
        activation="purelin", bias=radial.activation != "softmax", start="zeros"
    )
    return chain([input_layer(data.coding), radial, output])


_one_unit_per_row = partial(_network, usual=_one_for_each_row)
_patterns = partial(_one_unit_per_row, name=N_("Patterns"), activation="softmax")

TEMPLATES = (
    Template(
        name="fuzzy",
        title=N_("Fuzzy"),
        summary=N_("A Sugeno system: a grid of if-then rules, whose fuzzy sets are learned."),
        chapter="radial",
        order=250,
        example=lambda: TypedFunction(rows=60).generate(),
        network=partial(
            _network,
            usual=_fuzzy_rules,
            name=N_("Rules"),
            activation="softmax",
            widths="input",
            start="grid",
        ),
        recipe=fixed_recipe("sugeno"),
    ),
    Template(
        name="rbf_exact",
        title=N_("Exact RBF"),
        summary=N_("A Gaussian neuron on every training row."),
        chapter="radial",
        order=200,
        example=lambda: TypedFunction(rows=15, noise=0).generate(),
        network=partial(_one_unit_per_row, name=N_("Radial")),
        recipe=fixed_recipe("newrbe"),
        is_offered=False,
    ),
    Template(
        name="rbf",
        is_main=True,
        title=N_("RBF"),
        summary=N_("A layer of Gaussian neurons that grows one neuron at a time."),
        chapter="radial",
        order=210,
        example=lambda: TypedFunction().generate(),
        network=partial(_network, usual=_size_for_growing, name=N_("Radial")),
        recipe=fixed_recipe("newrb"),
    ),
    Template(
        name="rbf_kmeans",
        title=N_("Tuned RBF"),
        summary=N_("Gaussian neurons placed by k-means, then tuned by gradient descent."),
        chapter="radial",
        order=220,
        example=lambda: TypedFunction().generate(),
        network=partial(_network, usual=_size_for_kmeans, name=N_("Radial"), start="initnw"),
        recipe=fixed_recipe("kmeans", "traingdx"),
    ),
    Template(
        name="grnn",
        title=N_("GRNN"),
        summary=N_("Predicts a number by averaging nearby training rows, with no iteration."),
        chapter="radial",
        order=230,
        example=lambda: TypedFunction(rows=100).generate(),
        network=_patterns,
        recipe=fixed_recipe("grnn"),
    ),
    Template(
        name="pnn",
        title=N_("PNN"),
        summary=N_("Predicts a class from nearby training rows, with no iteration."),
        chapter="radial",
        order=240,
        example=lambda: Moons(rows=100, noise=0.15).generate(),
        network=_patterns,
        recipe=fixed_recipe("pnn"),
    ),
)
