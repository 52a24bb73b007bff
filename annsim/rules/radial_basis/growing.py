"""Orthogonal least squares: add, one at a time, the neuron that removes the most error.

Chen, Cowan and Grant (1991), IEEE Transactions on Neural Networks 2, 302-309.
"""

import math
from collections.abc import Mapping
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from annsim.engine.jit.compiler import Indices, Matrix, Vector, kernel
from annsim.engine.learning.run import Outcome, RuleKernels, Run
from annsim.engine.maths.algebra import add_scaled, copy, dot, fill
from annsim.i18n import N_, _
from annsim.network.model import Network
from annsim.rules.problems import Problem
from annsim.rules.radial_basis.base import RadialDesign, SampleCentredRule
from annsim.rules.radial_basis.parts import gaussians, squared_distances

USED_UP = 1e-12  # a candidate with less than this share of its squared length left adds nothing
NONE_LEFT = -1


class Candidates(NamedTuple):
    """The candidate neurons: the columns c of Φ, made orthogonal to the columns already chosen.

    Only cᵀc and cᵀt are kept up to date, so Φ itself is never rewritten.
    """

    phi: Matrix
    targets: Matrix  # a row for each target
    lengths: Vector  # cᵀc
    least_lengths: Vector
    overlaps: Matrix  # cᵀt, with a row for each target
    directions: Matrix  # orthonormal, one for each choice
    projections: Vector  # working memory, with a number for each candidate


def candidates_of(phi: np.ndarray, targets: np.ndarray, most: int) -> Candidates:
    """The candidates before any is chosen, with room for `most` choices."""
    lengths, by_target = np.einsum("ij,ij->j", phi, phi), np.ascontiguousarray(targets.T)
    room = np.zeros((most, len(phi))), np.zeros(lengths.size)
    return Candidates(phi, by_target, lengths, USED_UP * lengths, np.dot(by_target, phi), *room)


@kernel
def best_candidate(candidates: Candidates) -> int:
    """The candidate with the largest (cᵀt)²/cᵀc, or NONE_LEFT."""
    best, best_gain = NONE_LEFT, -1.0
    for c in range(candidates.lengths.size):
        if candidates.lengths[c] > candidates.least_lengths[c]:
            gain = 0.0
            for target in range(len(candidates.overlaps)):
                gain += candidates.overlaps[target, c] ** 2 / candidates.lengths[c]
            if gain > best_gain:
                best, best_gain = c, gain
    return best


@kernel
def choose(candidates: Candidates, n_chosen: int, column: np.ndarray) -> None:
    """Add a column to the chosen ones, and remove its direction from every candidate."""
    direction, projections = candidates.directions[n_chosen], candidates.projections
    copy(direction, column)
    for _pass in range(2):  # the second removes what rounding left of the projection
        for k in range(n_chosen):
            earlier = candidates.directions[k]
            add_scaled(direction, -dot(earlier, direction), earlier)
    length = math.sqrt(dot(direction, direction))
    fill(projections, 0.0)
    for row in range(direction.size if length else 0):
        direction[row] /= length
        add_scaled(projections, direction[row], candidates.phi[row])
    for c in range(projections.size):
        candidates.lengths[c] -= projections[c] ** 2
    for target in range(len(candidates.targets)):
        amount = dot(direction, candidates.targets[target])
        add_scaled(candidates.overlaps[target], -amount, projections)


@kernel
def _choose_the_best(candidates: Candidates, chosen: Indices) -> int:
    """Fill `chosen` with the best candidates in turn, and return how many there were."""
    for n_chosen in range(chosen.size):
        chosen[n_chosen] = best_candidate(candidates)
        if chosen[n_chosen] == NONE_LEFT:
            return n_chosen
        choose(candidates, n_chosen, candidates.phi[:, chosen[n_chosen]])
    return chosen.size


class GrowingDesign(SampleCentredRule):
    """An RBF network that grows by one neuron an epoch, chosen by orthogonal least squares."""

    name: Literal["newrb"] = "newrb"

    title: ClassVar = N_("Growing RBF design")
    order_in_list: ClassVar = 430
    summary: ClassVar = N_("Adds one neuron an epoch, on the row where it removes the most error.")
    formula: ClassVar = r"q = \arg\max_q \frac{(c_q^T t)^2}{c_q^T c_q \; t^T t}"
    symbols: ClassVar = {"c": N_("the new part of a candidate's responses")}
    template: ClassVar = "rbf"
    stop_defaults: ClassVar = {"epochs": 10_000, "max_fail": 30}

    def kernels(self, problem: Problem) -> RuleKernels:
        design = RadialDesign(problem)
        candidates: Candidates | None = None
        n_chosen = 0

        def add_unit(run: Run) -> Outcome:
            """Put a neuron on the best remaining row, and solve for the output layer again."""
            nonlocal candidates, n_chosen
            weights, vacant = run.weights, design.vacant_units(run.weights)
            if not vacant.size:
                return Outcome.FINISHED
            width, spread = self.width(design, run), run.numbers[0]
            if candidates is None:
                phi = gaussians(squared_distances(design.inputs, design.inputs), spread)
                candidates = candidates_of(phi, design.targets, design.hidden.size)
            # The choices so far are read from w, so a resumed run retraces them exactly.
            for centre in design.centres.of(weights)[design.placed(weights)][n_chosen:]:
                squares = squared_distances(design.inputs, centre[None])
                choose(candidates, n_chosen, gaussians(squares, spread)[:, 0])
                n_chosen += 1
            if (row := best_candidate(candidates)) == NONE_LEFT:
                return Outcome.FINISHED
            design.move(weights, vacant[:1], design.inputs[row])
            design.set_widths(weights, vacant[:1], width)
            design.fit_output(weights)
            run.numbers[1] = design.placed(weights).sum()
            return Outcome.EPOCH

        return design.design_kernels(add_unit, {"spread": self.spread, "neurons": 0})

    def trial_errors(
        self, design: RadialDesign, rows: np.ndarray, spreads: np.ndarray
    ) -> np.ndarray:
        fitted, scored = design.held_out(rows)
        squares = squared_distances(design.inputs[[*fitted, *scored]], design.inputs[fitted])
        targets = design.targets[[*fitted, *scored]]
        errors = np.full(spreads.size, np.inf)
        for i in range(0, spreads.size, 2):
            errors[i] = _least_trial_error(
                gaussians(squares, spreads[i]), targets, design.hidden.size
            )
        return errors

    def remarks(self, network: Network, numbers: Mapping[str, float]) -> list[str]:
        sentences, hidden = super().remarks(network, numbers), network.order[1]
        if numbers.get("neurons") == hidden.size:
            sentences.append(_("{layer} has no room to grow.").format(layer=hidden.name))
        return sentences


def _least_trial_error(phi: np.ndarray, targets: np.ndarray, most: int) -> float:
    """The least held-out error that a design reaches as it grows to `most` neurons.

    The design is fitted on the square top of Φ, and scored on the rows below.
    """
    from scipy.linalg import solve_triangular

    n_fitted = phi.shape[1]
    targets = targets - targets[:n_fitted].mean(axis=0)  # which stands in for the bias
    candidates = candidates_of(phi[:n_fitted], targets[:n_fitted], most)
    chosen = np.zeros(most, np.int64)
    chosen = chosen[: _choose_the_best(candidates, chosen)]
    # With Φ = QR, each further neuron adds one term to the outputs: its column of ΦR⁻¹ times Qᵀt.
    q = candidates.directions[: chosen.size].T
    r = np.dot(q.T, phi[:n_fitted, chosen])
    terms = solve_triangular(r, phi[n_fitted:, chosen].T, trans="T")
    errors, least = targets[n_fitted:], np.inf
    for term, amount in zip(terms, q.T @ targets[:n_fitted], strict=True):
        errors = errors - np.outer(term, amount)
        least = min(least, np.sum(errors**2))
    return least
