"""A small model as a short formula in the user's column names, with the scaling folded in.

That is a network with one small hidden layer or with none. A layer of squaring neurons is
multiplied out into its polynomial.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annsim.analysis.model.equation import in_raw_inputs, learned_name, term_names
from annsim.data.coding import ClassCoding, NumberCoding, unit_lines, with_units
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.data.steps.kinds import Derivation
from annsim.engine.evaluate import outputs
from annsim.export.expression.evaluation import evaluate
from annsim.export.expression.forward_pass import activation_term
from annsim.export.expression.notation import one_line
from annsim.export.expression.terms import Assignment, Op, Term, number, summed
from annsim.export.expression.transforms import transformed, turned_back
from annsim.export.writers.equation_notation import (
    ALL_DIGITS,
    FEWEST_DIGITS,
    ROUNDING_ERROR,
    Latex,
    Text,
    aligned,
    usual_case,
)
from annsim.export.writers.latex_text import escaped
from annsim.export.writers.series_remarks import series_remarks
from annsim.i18n import _
from annsim.network.activations import ActivationForm
from annsim.network.layout import Layout
from annsim.network.model import Layer, Network
from annsim.project.faults import is_runnable
from annsim.project.model import learned_targets
from annsim.project.project import Project

MOST_NEURONS = 32
MOST_CONSTANTS = 20_000
MOST_SQUARED_INPUTS = 30
MOST_INLINE = 4  # inputs, with which a neuron's sum is still written inside the formula
NEGLIGIBLE = 1e-12  # a term that is never more than this share of the largest is only rounding
CHECKED_ROWS = 200  # of the training rows, and as many again from anywhere in their range
_OPERATOR = re.compile(r"[-+−×÷*/^·]")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


@dataclass(frozen=True)
class RawEquation:
    """A model's formula, to be worked out from the first line to the last."""

    lines: list[str]  # plain text, such as "y = 2 + 3 * tanh(0.5 * speed - 1)"
    latex: str  # the same lines, as an `align*` environment
    remarks: list[str]  # sentences on how to read it


def raw_equation(project: Project) -> RawEquation | None:
    """The formula of the kept weights, or None if the model has no short one.

    Its numbers have the fewest digits that keep every output within `ROUNDING_ERROR` of the
    model's own, over the training range. For classes it gives the probabilities.
    """
    if not (is_runnable(project) and learned_targets(project) and _is_small(project.network)):
        return None
    with np.errstate(all="ignore"):
        formula = _Formula(project)
        digits = formula.digits_needed()
    if digits is None:
        return None
    text, latex = _NamedText(formula.names, digits), _NamedLatex(formula.names, digits)
    lines = [text.line(*equation) for equation in formula.equations(text)]
    return RawEquation(lines, aligned(formula.equations(latex)), _remarks(project.dataset, digits))


def _is_small(network: Network) -> bool:
    kinds = [layer.kind for layer in network.order]
    if kinds not in (["input", "sum"], ["input", "sum", "sum"]) or len(network.outputs) > 1:
        return False
    first, *hidden, last = network.order
    if network.is_recurrent or any(layer.off for layer in network.order):
        return False
    if not all(layer.function.has_derivative for layer in (*hidden, last)):
        return False
    if hidden and hidden[0].activation == "square":
        return first.size <= MOST_SQUARED_INPUTS and last.size * first.size**2 <= MOST_CONSTANTS
    is_plain = all(layer.size <= MOST_NEURONS and layer.activation != "softmax" for layer in hidden)
    return is_plain and network.n_weights <= MOST_CONSTANTS


class _Formula:
    """A small network's steps from the raw inputs x to the outputs y, with a name for each value.

    x has a value for each input unit: a raw number, or 1 or 0 for a category.
    """

    def __init__(self, project: Project) -> None:
        self._network, self._weights = project.network, project.kept_weights
        self._data, self._layout = project.dataset, Layout(project.network)
        self._x = Assignment("x", "", self._network.n_inputs)
        self._steps: list[Assignment] = []
        self.names: dict[str, list[str]] = {"x": []}  # by the name of the step
        self._variables: list[Term] = []  # what the weights multiply: x, or its transform
        for coding, units in with_units(self._data.coding.inputs):
            items = [Op.ITEM(self._x, unit) for unit in range(units.start, units.stop)]
            if isinstance(coding, NumberCoding):
                self.names["x"].append(coding.name)
                self._variables.append(transformed(coding.transform, items[0]))
            else:
                self.names["x"] += [f"[{name}]" for name in term_names(coding)]
                self._variables += items
        self._coded = _checked_rows(self._data)
        centres, spreads = unit_lines(self._data.coding.inputs)
        self._largest = np.abs(centres + spreads * self._coded).max(axis=0)  # of each variable
        self._add_outputs()

    def equations(self, notation: Text) -> list[tuple[str, list[str]]]:
        """Each equation's left side, and the addends on its right."""
        return [
            (notation.symbol(step.name, unit), notation.addends(usual_case(term)))
            for step in self._steps
            for unit, term in enumerate(step.terms)
        ]

    def digits_needed(self) -> int | None:
        """The fewest digits with which it agrees with the network, or None if none will do."""
        coding, ranges = self._data.coding, self._network.output_ranges()
        exact = outputs(self._network, self._weights, self._coded)
        x = self._coded + 0.0
        tolerances = np.full(len(ranges), ROUNDING_ERROR)
        for each, units in with_units(coding.inputs):
            if isinstance(each, NumberCoding):
                x[:, units.start] = each.decode(x[:, units])
            else:
                x[:, units] += each.centres or 0.0
        for each, units in coding.target_units():
            if isinstance(each, NumberCoding):
                exact[:, units.start] = each.decode(exact[:, units], ranges[units.start])
                tolerances[units] *= each.highest - each.lowest
        for digits in range(FEWEST_DIGITS, ALL_DIGITS + 1):
            found = evaluate(self._steps, self._x, x, digits)[self._steps[-1]]
            # Far from the rows an output can be huge, and it is then enough to agree in share.
            is_wild = np.abs(exact - np.median(exact, axis=0)) > 2 * tolerances / ROUNDING_ERROR
            allowed = tolerances + np.abs(exact) * np.where(is_wild, ROUNDING_ERROR, 1e-12)
            if (np.abs(found - exact) <= allowed).all():
                return digits
        return None

    def _add_outputs(self) -> None:
        last, targets = self._network.order[-1], self._data.coding.targets
        ranges, is_linear = last.output_range, last.activation == "purelin"
        # Each output's raw value is centre + spread·a. A linear output takes that into its weights.
        lines = [
            each.line(ranges) if isinstance(each, NumberCoding) else (0.0, 1.0)
            for each in targets
            for _unit in range(each.width)
        ]
        values = self._net_inputs(*(np.transpose(lines) if is_linear else (0.0, 1.0)))
        if not is_linear:
            values = self._activated(last, self._named("s", values))
            values = [number(s) * a + c for (c, s), a in zip(lines, values, strict=True)]
        names: list[str] = []
        for each, units in with_units(targets):
            if isinstance(each, ClassCoding):
                pattern = "P({})" if ranges == (0, 1) else "[{}]"
                names += map(pattern.format, term_names(each))
            else:
                names.append(learned_name(self._data.table, each.name))
                values[units.start] = turned_back(each.transform, values[units.start])
        self._add("y", names, values)

    def _net_inputs(self, centres: np.ndarray | float, spreads: np.ndarray | float) -> list[Term]:
        """The terms of centre + spread·n, for the net input n of each output."""
        _first, *between, last = self._network.order
        scale = np.reshape(spreads, (-1, 1))
        direct = scale * self._raw_matrix(last)
        direct[:, -1] += centres
        if not between:
            return [self._linear(row) for row in direct]
        inner = self._raw_matrix(between[0])
        outer = scale * self._matrix(between[0], last)
        if between[0].activation == "square":
            # With x̃ = (x, 1), Σ v·(w·x̃)² is the quadratic form of Σ v·w·wᵀ.
            return [
                self._quadratic(row, (inner.T * v) @ inner)
                for row, v in zip(direct, outer, strict=True)
            ]
        sums = [self._linear(row) for row in inner]
        if last.size > 1 or len(self._variables) > MOST_INLINE:
            sums = self._named("n", sums)
        neurons = self._activated(between[0], sums)
        return [
            summed([self._linear(row), *(number(v) * a for v, a in zip(vs, neurons, strict=True))])
            for row, vs in zip(direct, outer, strict=True)
        ]

    def _matrix(self, source: Layer, target: Layer) -> np.ndarray:
        block = self._layout.links.get((source.name, target.name))
        return block.of(self._weights) if block else np.zeros((target.size, source.size))

    def _raw_matrix(self, layer: Layer) -> np.ndarray:
        """[W b] from the raw inputs into a layer."""
        block = self._layout.biases.get(layer.name)
        biases = block.of(self._weights) if block else np.zeros(layer.size)
        matrix = np.column_stack([self._matrix(self._network.order[0], layer), biases])
        return in_raw_inputs(matrix, self._data.coding.inputs)

    def _linear(self, row: np.ndarray) -> Term:
        """b + Σ w·x, for a row [w b]."""
        return _sum_of(row[-1], row[:-1], self._variables, self._largest)

    def _quadratic(self, row: np.ndarray, form: np.ndarray) -> Term:
        """[w b]·x̃ + x̃ᵀ·form·x̃, term by term: the constant, inputs, squares and products."""
        x = self._variables
        i, j = np.hstack([np.diag_indices(len(x)), np.triu_indices(len(x), 1)])
        terms = [Op.SQUARE(x[a]) if a == b else x[a] * x[b] for a, b in zip(i, j, strict=True)]
        factors = np.append(row[:-1] + 2 * form[-1, :-1], np.where(i == j, 1, 2) * form[i, j])
        largest = np.append(self._largest, self._largest[i] * self._largest[j])
        return _sum_of(row[-1] + form[-1, -1], factors, [*x, *terms], largest)

    @staticmethod
    def _activated(layer: Layer, sums: list[Term]) -> list[Term]:
        if layer.function.form is not ActivationForm.SOFTMAX:
            return [activation_term(layer, n) for n in sums]
        powers = [Op.EXP(n) for n in sums]
        return [power / summed(powers) for power in powers]

    def _named(self, letter: str, terms: list[Term]) -> list[Term]:
        """Give some terms lines of their own, with names such as n1 that no column has."""
        taken, stem = {column.name for column in self._data.table.columns}, letter
        while taken & set(names := [f"{stem}{unit}" for unit in range(1, len(terms) + 1)]):
            stem += letter
        step = self._add(letter, names, terms)
        return [Op.ITEM(step, unit) for unit in range(step.size)]

    def _add(self, step: str, names: list[str], terms: list[Term]) -> Assignment:
        self.names[step] = names
        self._steps.append(Assignment(step, "", len(terms), tuple(terms)))
        return self._steps[-1]


def _sum_of(
    constant: float, factors: np.ndarray, terms: Sequence[Term], largest: np.ndarray
) -> Term:
    """constant + Σ factor·term, without the addends that are only rounding errors."""
    factors, multiplied = np.append(constant, factors), [None, *terms]
    sizes = np.abs(factors) * np.append(1, largest)
    kept = np.flatnonzero(~(sizes < NEGLIGIBLE * sizes.max()))
    return summed([_product(factors[at], multiplied[at]) for at in kept])


def _product(factor: float, term: Term | None) -> Term:
    """factor·term. A product of two inputs is taken from the left, so that it needs no brackets."""
    if term is None:
        return number(factor)
    if term.op is Op.MULTIPLY:
        return number(factor) * term.parts[0] * term.parts[1]
    return number(factor) * term


def _checked_rows(data: Dataset) -> np.ndarray:
    """Coded inputs to check a formula at: some training rows, and random points in their range."""
    random, columns = np.random.default_rng(0), []
    for coding in data.coding.inputs:
        if isinstance(coding, NumberCoding):
            seen, (centre, spread) = coding.transformed or coding, coding.line()
            values = random.uniform(seen.lowest, seen.highest, (CHECKED_ROWS, 1))
            columns.append((values - centre) / (spread or np.inf))
        else:
            units = np.eye(len(coding.classes))[:, -coding.width :] - (coding.centres or 0.0)
            columns.append(random.choice(units, CHECKED_ROWS))
    rows = random.permutation(data.rows(Subset.training))[:CHECKED_ROWS]
    return np.vstack([np.hstack(columns), *([data.inputs[rows]] if rows.size else [])])


def _remarks(data: Dataset, digits: int) -> list[str]:
    table = data.table
    sentences = [
        _("The inputs and outputs are in the data's own units."),
        *(
            _("{name} stands for {formula}.").format(name=step.name, formula=step.formula)
            for step in table.steps_for([*table.sources, *table.targets])
            if isinstance(step, Derivation) and step.name != step.formula
        ),
        *series_remarks(table),
    ]
    if any(isinstance(coding, ClassCoding) for coding in data.coding.inputs):
        sentences.append(_("A condition in square brackets is 1 if it holds, and 0 if not."))
    rounded = _(
        "The numbers have {digits} significant digits, which is enough within the range of the "
        "training rows."
    )
    return [*sentences, rounded.format(digits=digits)]


def _is_condition(name: str) -> bool:
    """Whether a name is one [condition] or P(condition), and not a formula such as [a b] + c."""
    return name.startswith(("[", "P(")) and _BRACKETED.sub("", name, count=1) in ("", "P")


class _NamedText(Text):
    """Plain text in which each value has a name. One that could be misread is put in quotes."""

    def __init__(self, names: dict[str, list[str]], digits: int) -> None:
        super().__init__(digits)
        self._names = names

    def symbol(self, name: str, unit: int) -> str:
        text = one_line(self._names[name][unit])
        is_clear = text.isidentifier() or _is_condition(text)
        return text if is_clear else f'"{text}"'


class _NamedLatex(Latex):
    """LaTeX in which each value has a name. An input such as a + b is put in brackets."""

    def __init__(self, names: dict[str, list[str]], digits: int) -> None:
        super().__init__(digits)
        self._names = names

    def symbol(self, name: str, unit: int) -> str:
        text = self._names[name][unit]
        if name == "x" and _OPERATOR.search(_BRACKETED.sub("", text)):
            return rf"(\text{{{escaped(text)}}})"
        if name in ("x", "y"):
            return rf"\text{{{escaped(text)}}}"
        return f"{text.rstrip('0123456789')}_{{{unit + 1}}}"
