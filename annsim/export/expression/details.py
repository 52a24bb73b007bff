"""What `predict` says beside its answers, as further steps: intervals, probabilities and a flag.

Each part follows the module of the same subject in `project/prediction/`.
"""

from dataclasses import replace

import numpy as np

from annsim.data.coding import ClassCoding, NumberCoding, with_units
from annsim.export.expression.computation import Computation, class_shares, describe
from annsim.export.expression.exportable import check_stateless
from annsim.export.expression.terms import Array, Assignment, Op, Term, clipped, number, summed
from annsim.export.expression.transforms import TERMS, turned_back
from annsim.i18n import _
from annsim.project.model import Model
from annsim.project.prediction.beyond import known_range, plausible_range
from annsim.project.prediction.predict import (
    BEYOND_DATA,
    has_training_range,
    interval_names,
    probability_name,
)
from annsim.project.prediction.reliability import reliability_of
from annsim.project.project import Project
from annsim.project.values.reliability import ErrorBand, TrainingRegion


def describe_with_details(project: Project) -> Computation:
    """`describe`, with the details. They are in the order of `Prediction.as_columns`."""
    check_stateless(project)
    computation, model, reliability = describe(project), Model.of(project), reliability_of(project)
    steps, ranges = _Steps(), model.network.output_ranges()
    intervals, probabilities, doubts = dict[str, Term](), dict[str, Term](), []
    for place, (target, at) in enumerate(with_units(model.targets)):
        units, bounds = computation.output_units[at], ranges[at.start]
        if isinstance(target, NumberCoding):
            answer = Op.ITEM(computation.y, place)
            doubts.append(_is_outside(answer, *map(number, plausible_range(target))))
            if reliability.bands and (band := reliability.bands[place]):
                centre, spread = target.line(bounds)
                ends = _interval(steps, target, band, number(spread) * units[0] + centre, answer)
                intervals |= dict(zip(interval_names(target.name), ends, strict=True))
        elif model.has_probabilities:
            probabilities |= _probabilities(
                steps, target, class_shares(model, target, units, bounds)
            )

    flag = number(0)
    if has_training_range(model):
        doubts.append(_count_outside(steps, computation, model, reliability.margin))
        if reliability.region:
            doubts.append(_is_unusual(steps, computation, reliability.region))
        flag = Op.ABOVE(Op.TOTAL(steps.add("doubts", _("Reasons for doubt"), *doubts)), 0.0)
    details = [*intervals.items(), *probabilities.items(), (BEYOND_DATA, flag)]
    steps.add("extra", _("The details"), *(term for _name, term in details))
    names = tuple(name for name, _term in details)
    return replace(computation, detail_steps=tuple(steps), details=names)


class _Steps(list[Assignment]):
    """The steps so far. Each name gets a number, which keeps it apart from the others."""

    def add(self, name: str, title: str, *terms: Term, size: int = 0) -> Assignment:
        self.append(Assignment(f"{name}{len(self) + 1}", title, size or len(terms), terms))
        return self[-1]

    def one(self, name: str, title: str, term: Term) -> Term:
        """Add a step of one number, and return the term for that number."""
        return Op.ITEM(self.add(name, title, term), 0)


def _interval(
    steps: _Steps, target: NumberCoding, band: ErrorBand, middle: Term, answer: Term
) -> list[Term]:
    """The ends of an interval. `middle` is the answer before any transform is turned back."""
    middle = Op.MAX(middle, 0.0) if target.transform == "sqrt" else middle
    title = _("{name}: the place of the prediction in its usual range").format(name=target.name)
    t = steps.one("along", title, clipped((middle - band.start) / band.span, 0.0, 1.0))
    (a, b, c), rest = band.coefficients, number(1) - t
    root = number(a) * Op.SQUARE(rest) + number(2 * b) * (t * rest) + number(c) * Op.SQUARE(t)
    title = _("{name}: half the width of the interval").format(name=target.name)
    half = steps.one("half", title, Op.SQUARE(root))
    low, high = middle - half, turned_back(target.transform, middle + half)
    low = TERMS[target.transform].inverse(low) if target.transform else low
    if target.lowest >= 0:
        low = Op.MAX(low, Op.MIN(answer, 0.0))
    return [Op.IF(Op.PRESENT(answer), end, Op.MISSING()) for end in (low, high)]


def _probabilities(steps: _Steps, target: ClassCoding, shares: list[Term]) -> dict[str, Term]:
    title = _("{name}: the share of each class").format(name=target.name)
    step = steps.add("shares", title, *shares)
    return {
        probability_name(target.name, label): Op.ITEM(step, at) / Op.TOTAL(step)
        for at, label in enumerate(target.classes)
    }


def _is_outside(value: Term, low: Term, high: Term) -> Term:
    return Op.IF(Op.PRESENT(value), Op.ABOVE(low, value) + Op.ABOVE(value, high), 0.0)


def _count_outside(steps: _Steps, computation: Computation, model: Model, margin: float) -> Term:
    """The number of inputs that are outside their range. An unseen class is below position 1."""
    lows, highs = np.transpose(
        [
            known_range(each, margin) if isinstance(each, NumberCoding) else (1, len(each.classes))
            for each in model.coding.inputs
        ]
    ).astype(float)
    ends = Op.CONSTANT(Array("lowest_inputs", lows)), Op.CONSTANT(Array("highest_inputs", highs))
    term = _is_outside(Op.EACH(computation.preparation.given), *ends)
    return Op.TOTAL(steps.add("outside", _("1 for an input beyond the data"), term, size=lows.size))


def _is_unusual(steps: _Steps, computation: Computation, region: TrainingRegion) -> Term:
    coded = computation.network_steps[0]
    if coded.terms != computation.coded_inputs:  # some are switched off, or in another layer
        coded = steps.add("coded", _("The coded inputs"), *computation.coded_inputs)
    centre = Array("region_centre", region.centre[None])
    by = Array("region_scales", region.scales[None] ** 2)
    title = _("The squared distance from the centre of the data")
    distance = steps.one("far", title, Op.WEIGHTED_DISTANCE(centre, coded, by))
    axes = region.axes * region.scales
    parts = [
        Op.PRODUCT(Array("region_axes", axes), coded),
        Op.CONSTANT(Array("region_offsets", -axes @ region.centre)),
    ]
    title = _("The parts of it along which the data spreads")
    usual = steps.add("spread", title, Op.SQUARE(summed(parts)), size=len(axes))
    return Op.ABOVE(distance - Op.TOTAL(usual), region.bound)
