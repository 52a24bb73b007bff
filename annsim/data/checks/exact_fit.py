"""Finds the fewest columns from which a target can be worked out by a simple formula."""

import math
from collections.abc import Iterator
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

MOST_TERMS, MOST_PAIRED, MOST_PAIRED_TERMS = 40, 16, 4
# The share of a target's variance that a formula may leave unexplained: always, if it has one
# term, and if rounding of the cells accounts for it.
EXACT, NEAR_COPY, ROUNDED = 1e-7, 2e-4, 2e-3
SLIPS = 0.03  # the share of rows that need not fit
CHANCE = 1e-6  # the greatest probability of so good a fit to columns of noise


class Terms(NamedTuple):
    """Candidate terms of a linear formula, and the quantity that they are to add up to."""

    values: np.ndarray  # (rows, terms)
    target: np.ndarray
    sources: list[tuple[int, ...]]  # the columns in each term
    most: int
    is_log: bool = False


def formula_columns(inputs: np.ndarray, target: np.ndarray) -> list[int]:
    """The fewest columns of `inputs` that give `target`, or none. No cell may be missing.

    The formula is a weighted sum of columns, of their logs (which makes a product of powers), or
    of products and ratios of two columns.
    """
    best: list[int] = []
    for terms in _kinds_of_term(inputs, target):
        if chosen := _fewest_terms(terms, inputs, target):
            columns = sorted({column for term in chosen for column in terms.sources[term]})
            best = columns if not best or len(columns) < len(best) else best
        if len(best) in (1, 2):
            break
    return best


def _kinds_of_term(inputs: np.ndarray, target: np.ndarray) -> Iterator[Terms]:
    every = range(inputs.shape[1])
    singles: list[tuple[int, ...]] = [(column,) for column in every]
    yield Terms(inputs, target, singles, MOST_TERMS)
    positive = np.flatnonzero(inputs.min(axis=0) > 0)
    if positive.size and target.min() > 0:
        sources = [singles[column] for column in positive]
        yield Terms(np.log(inputs[:, positive]), np.log(target), sources, MOST_TERMS, is_log=True)
    if 1 < len(every) <= MOST_PAIRED:
        products, ratios = list(combinations(every, 2)), list(permutations(every, 2))
        (a, b), (c, d) = np.transpose(products), np.transpose(ratios)
        values = np.hstack([inputs, inputs[:, a] * inputs[:, b], inputs[:, c] / inputs[:, d]])
        yield Terms(values, target, [*singles, *products, *ratios], MOST_PAIRED_TERMS)


def _fewest_terms(terms: Terms, inputs: np.ndarray, target: np.ndarray) -> list[int]:
    """Add terms until the fit is close, and then drop each that an exact fit can do without."""
    values, wanted = _standardised(terms.values), _standardised(terms.target)

    def is_exact(chosen: list[int]) -> bool:
        weights, left = _trimmed_fit(values[:, chosen], wanted)
        if left > ROUNDED or _log_chance(left, len(chosen), *values.shape) > math.log(CHANCE):
            return False
        if left <= (NEAR_COPY if len(chosen) == 1 else EXACT):
            return True
        noise = _rounding(target, terms.target, terms.is_log)
        for term, weight in zip(chosen, weights, strict=True):
            is_relative = terms.is_log or len(terms.sources[term]) > 1
            scale = 1 if terms.is_log or not is_relative else np.mean(terms.values[:, term] ** 2)
            for column in terms.sources[term]:
                rounding = _rounding(inputs[:, column], terms.values[:, term], is_relative)
                noise += weight**2 * scale * rounding
        return bool(left <= 2 * noise)

    line = _forward_selection(values, wanted, min(terms.most, wanted.size // 3))
    tried = [line[:count] for count in (1, 2, 3) if count < len(line)] + [line]
    chosen = next((each for each in tried if each and is_exact(each)), [])
    # So many terms may fit by chance, and yet a few among them be the formula.
    if not chosen and line and _trimmed_fit(values[:, line], wanted)[1] <= ROUNDED:
        weights = np.abs(_trimmed_fit(values[:, line], wanted)[0])
        strong = [t for t, weight in zip(line, weights, strict=True) if weight > weights.max() / 20]
        chosen = strong if is_exact(strong) else []
    for term in chosen[::-1]:
        fewer = [each for each in chosen if each != term]
        chosen = fewer if fewer and is_exact(fewer) else chosen
    return chosen


def _standardised(values: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and deviation 1. One that is constant or not finite becomes all 0."""
    centred = values - values.mean(axis=0)
    deviations = np.sqrt(np.einsum("i...,i...->...", centred, centred) / len(values))
    is_sound = np.isfinite(deviations) & (deviations > 1e-12 * np.abs(values[0]))
    return np.where(is_sound, centred / deviations, 0)


def _forward_selection(values: np.ndarray, target: np.ndarray, most: int) -> list[int]:
    """Columns in the order in which each best explains what the earlier ones left of a target.

    This is orthogonal least squares (Chen, Billings and Luo, 1989).
    """
    n_rows = target.size
    chosen: list[int] = []
    basis = np.zeros((0, n_rows))
    overlaps, lengths, left = target @ values, np.full(values.shape[1], float(n_rows)), n_rows
    while len(chosen) < most and left > EXACT * n_rows:
        gains = np.where(lengths > 1e-9 * n_rows, overlaps**2 / lengths, 0)
        if gains[best := int(gains.argmax())] <= 0:
            break
        direction = values[:, best] - (basis @ values[:, best]) @ basis
        direction /= np.linalg.norm(direction)
        along, step = direction @ values, direction @ target
        overlaps, lengths, left = overlaps - step * along, lengths - along**2, left - step**2
        basis = np.vstack([basis, direction])
        chosen.append(best)
    return chosen


def _trimmed_fit(values: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    """The least-squares weights without the worst few rows, and the share of variance left."""
    design = np.column_stack([values, np.ones(target.size)])
    errors = target - design @ np.linalg.lstsq(design, target)[0]
    kept = np.argsort(np.abs(errors))[: target.size - int(SLIPS * target.size)]
    weights = np.linalg.lstsq(design[kept], target[kept])[0]
    # A few large values would make any fit through them look close, so they set no scale.
    spread = np.mean(np.abs(target[kept] - np.median(target[kept]))) ** 2 * np.pi / 2
    left = np.mean((target[kept] - design[kept] @ weights) ** 2)
    return weights[:-1], float(left / spread) if spread > 1e-12 else math.inf


def _log_chance(left: float, n_chosen: int, n_rows: int, n_terms: int) -> float:
    """Roughly, the log of the probability that some `n_chosen` terms of noise fit this well."""
    freedom = n_rows * (1 - 2 * SLIPS) - n_chosen - 1
    return math.log(math.comb(n_terms, n_chosen)) + freedom / 2 * math.log(max(left, 1e-30))


def _rounding(cells: np.ndarray, term: np.ndarray, is_relative: bool) -> float:
    """The variance that rounding of some cells adds, as a share of a term's variance.

    Cells with a few distinct values are settings, which are exact.
    """
    distinct = np.unique(cells)
    if distinct.size < min(cells.size / 3, 20):
        return 0
    units = (10.0**-places for places in range(7))
    unit = next((u for u in units if np.abs(cells / u - np.round(cells / u)).max() < 1e-6), 0)
    scale = np.mean(cells[cells != 0] ** -2.0) if is_relative else 1
    return float(unit**2 / 12 * scale / term.var())
