"""A search, within bounds, for the inputs at which a model gives the best output."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from annsim.analysis.model.followers import (
    check_free,
    follower_places,
    followers_sentence,
    with_followers,
)
from annsim.analysis.model.what_if import (
    check_defined,
    choices,
    coded_rows,
    is_impossible,
    output_names,
    outputs_for,
    place_of,
    rows_of,
    shown,
    typical_row,
)
from annsim.analysis.sampling import even_sample
from annsim.analysis.statistics import present_statistics
from annsim.data.coding import UNBOUNDED, ColumnCoding, NumberCoding
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _, listing, paragraph_of
from annsim.job_control import JobControl
from annsim.project.project import Project
from annsim.project.values.study import Entry, Heading, Results, Series
from annsim.project.values.study_specs import Optimise
from annsim.studies.response import (
    MOST_CURVES,
    along,
    curve_chart,
    curve_of,
    line,
    one_run,
)
from annsim.studies.runner.checks import check_takes_any_row
from annsim.studies.runner.pool import StudyPlan
from annsim.studies.runner.summaries import finite

SAMPLES = 4096  # random rows that are tried at first, beside up to as many training rows
STARTS = 24  # the best of those rows, which are then improved
NEIGHBOURS = 48  # rows tried around each start in a round
ROUNDS = 120
MOST_DISTANCES = 4_000_000
OUT_OF_BOUNDS = 1e100  # a cost above that of any row whose outputs are within their limits

Ends = tuple[float | None, float | None]
Bounds = dict[str, Ends]


@dataclass(frozen=True)
class InputRange:
    """The values that an input may take: any from `low` to `high`, or one of `choices`."""

    low: float
    high: float
    choices: np.ndarray | None = None

    def at(self, shares: np.ndarray) -> np.ndarray:
        """The values that lie some shares of the way, from 0 to 1, through the range."""
        if self.choices is None:
            return np.clip(self.low * (1 - shares) + self.high * shares, self.low, self.high)
        count = self.choices.size
        return self.choices[np.minimum(shares * count, count - 1).astype(int)]

    def share_of(self, values: np.ndarray) -> np.ndarray:
        """The inverse of `at`: how far through the range some values lie."""
        if self.choices is None:
            return np.clip((values - self.low) / (self.high - self.low or 1), 0, 1)
        return np.minimum((np.searchsorted(self.choices, values) + 0.5) / self.choices.size, 1)


def plan(project: Project, spec: Optimise) -> StudyPlan:
    check_takes_any_row(project)
    data, coding = project.dataset, present_statistics(project.dataset)
    output = place_of(output_names(coding.targets), spec.target) if spec.target else 0
    for name in spec.fixed:
        check_free(data.table, place_of([each.name for each in coding.inputs], name))
    limits, bounds = _limits(data, spec)
    input_ranges = _input_ranges(coding.inputs, spec.but(bounds=bounds))
    return one_run(partial(_results, project, spec, output, input_ranges, limits))


def _limits(data: Dataset, spec: Optimise) -> tuple[np.ndarray, Bounds]:
    """The lowest and the highest that each of `_outcomes` may be, and the free inputs' bounds."""
    inputs, outputs = data.coding.inputs, output_names(data.coding.targets)
    names = [*(each.name for each in inputs), *outputs]
    limited = [*range(len(inputs), len(names)), *follower_places(data.table)]
    limits, bounds = np.tile(UNBOUNDED, (len(limited), 1)), {}
    for name, ends in spec.bounds.items():
        place = place_of(names, name)
        if place < len(inputs) and not isinstance(inputs[place], NumberCoding):
            message = _("{name} is a category, so it has no bounds; fix it or leave it free.")
            raise InputError(message.format(name=name))
        if place in limited:
            limits[limited.index(place)] = _with_defaults(name, ends, UNBOUNDED)
        else:
            bounds[name] = ends
    return limits.T, bounds


def _outcomes(project: Project, rows: np.ndarray) -> np.ndarray:
    """What some rows lead to: the outputs, and then the derived inputs that follow the others."""
    followers = with_followers(project.dataset, rows)[:, follower_places(project.dataset.table)]
    return np.hstack([outputs_for(project, rows), followers])


def _with_defaults(name: str, ends: Ends, usual: tuple[float, float]) -> tuple[float, float]:
    """A lower and an upper bound, with `usual` in place of an end that was left out."""
    low, high = (other if end is None else end for end, other in zip(ends, usual, strict=True))
    if low > high:
        raise InputError(_("The lowest {name} is above the highest.").format(name=name))
    return low, high


def _excess(outputs: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """For each row, how far its outputs lie beyond their limits."""
    with np.errstate(invalid="ignore"):
        return np.abs(outputs - outputs.clip(*limits)).sum(axis=-1)


def _input_ranges(inputs: tuple[ColumnCoding, ...], spec: Optimise) -> list[InputRange]:
    """The range of each input: its training range, unless it is bounded or fixed."""
    names, input_ranges = [coding.name for coding in inputs], []
    for coding in inputs:
        values = along(coding)
        input_ranges.append(InputRange(values[0], values[-1], choices(coding)))
    for name, ends in spec.bounds.items():
        place = place_of(names, name)
        usual, bounded = input_ranges[place], inputs[place]
        low, high = _with_defaults(name, ends, (usual.low, usual.high))
        assert isinstance(bounded, NumberCoding)
        check_defined(bounded, low)
        input_ranges[place] = InputRange(low, high)
    row = typical_row(inputs, spec.fixed)
    for place in (place_of(names, name) for name in spec.fixed):
        input_ranges[place] = InputRange(row[place], row[place], row[[place]])
    return input_ranges


def _search(
    project: Project,
    spec: Optimise,
    output: int,
    input_ranges: list[InputRange],
    limits: np.ndarray,
    control: JobControl,
) -> np.ndarray:
    """The best row of inputs that a (1 + λ) evolution strategy finds, from several starts.

    The search works in the unit cube. It needs no gradient, so it suits every network, and
    categories too.
    """

    def rows_at(shares: np.ndarray) -> np.ndarray:
        return np.column_stack([each.at(shares[:, i]) for i, each in enumerate(input_ranges)])

    def costs(shares: np.ndarray) -> np.ndarray:
        outputs = _outcomes(project, rows_at(shares))
        found, excess = outputs[:, output], _excess(outputs, limits)
        by_aim = {"max": -found, "min": found, "value": np.abs(found - spec.value)}
        cost = np.where(excess > 0, OUT_OF_BOUNDS * (1 + excess), by_aim[spec.aim])
        return np.where(np.isfinite(found), cost, np.inf)

    random, size = np.random.default_rng(project.seed), len(input_ranges)
    training = project.dataset.rows(Subset.training)
    known = rows_of(project, training[even_sample(training.size, SAMPLES)])
    seen = np.column_stack([each.share_of(known[:, i]) for i, each in enumerate(input_ranges)])
    samples = np.vstack([seen, random.random((SAMPLES, size))])
    sample_costs = costs(samples)
    chosen = np.argsort(sample_costs, kind="stable")[:STARTS]
    points, lowest, starts = samples[chosen], sample_costs[chosen], np.arange(STARTS)
    for _round in range(ROUNDS):
        control.check()
        # Steps of every size from the whole range to a millionth of it, along some of the inputs.
        steps = 10 ** (-6 * random.random((STARTS, NEIGHBOURS, 1)) ** 2)
        moving = random.random((STARTS, NEIGHBOURS, size)) < random.random((STARTS, NEIGHBOURS, 1))
        tried = np.clip(points[:, None] + steps * moving * random.normal(size=moving.shape), 0, 1)
        found = costs(tried.reshape(-1, size)).reshape(STARTS, NEIGHBOURS)
        best = found.argmin(axis=1)
        is_better = found[starts, best] < lowest
        points[is_better] = tried[starts, best][is_better]
        lowest[is_better] = found[starts, best][is_better]
    best = with_followers(project.dataset, rows_at(points[[lowest.argmin()]]))
    if is_impossible(project.dataset.coding.inputs, best)[0]:
        raise InputError(_("Within these bounds, a derived input has no value; widen them."))
    return best[0]


def _results(
    project: Project,
    spec: Optimise,
    output: int,
    input_ranges: list[InputRange],
    limits: np.ndarray,
    control: JobControl,
) -> Results:
    inputs, names = project.dataset.coding.inputs, output_names(project.dataset.coding.targets)
    best = _search(project, spec, output, input_ranges, limits, control)
    predicted, followers = _outcomes(project, best[None])[0], follower_places(project.dataset.table)
    row, is_far = _nearest_row(project, best, output)
    nearest = None if row is None else rows_of(project, np.array([row]))[0]
    numbers = [] if row is None else [c for c in project.dataset.table.targets if not c.is_text]
    measured = {column.name: float(column.values[row]) for column in numbers}
    rows: list[tuple[Entry, ...]] = [
        (
            _("predicted {name}").format(name=name),
            *map(finite, (number, low, high)),
            measured.get(name),
        )
        for name, number, low, high in zip(names, predicted, *limits, strict=False)
    ]
    charts = []
    for place, (coding, allowed) in enumerate(zip(inputs, input_ranges, strict=True)):
        is_number = isinstance(coding, NumberCoding)
        ends: Ends = (float(allowed.low), float(allowed.high)) if is_number else (None, None)
        if place in followers:
            low, high = limits[:, len(names) + followers.index(place)]
            ends = finite(low), finite(high)
        near = None if nearest is None else shown(coding, nearest[place])
        rows.append((coding.name, shown(coding, best[place]), *ends, near))
        if allowed.low < allowed.high and place < MOST_CURVES and place not in followers:
            values = along(coding, (allowed.low, allowed.high) if allowed.choices is None else None)
            curve = line("", values, curve_of(project, best, place, values)[:, output])
            mark = Series(
                name=_("best"), x=(best[place],), y=(finite(predicted[output]),), is_mark=True
            )
            chart = curve_chart(project, coding, names[output], [curve, mark])
            charts.append(chart.but(caption=_("With the other inputs at their best")))
    titles = {"name": _("name"), "best": _("best"), "lowest": _("from"), "highest": _("to")}
    titles["nearest"] = _("nearest training row")
    table = project.dataset.table
    units = {column.name: column.unit for column in (*table.inputs, *table.targets)}
    if any(units.values()):
        titles["unit"], listed = _("unit"), [*names, *(coding.name for coding in inputs)]
        rows = [(*cells, units.get(name, "")) for cells, name in zip(rows, listed, strict=True)]
    findings = _findings(project, spec, names[output], predicted[output], best)
    if _excess(predicted, limits) > 0:
        findings = [
            _("No inputs were found that keep the outputs within their bounds; these come nearest.")
        ]
    if is_far:
        findings.append(_("No training row is like this combination of inputs."))
    method = _(
        "The model was searched within the bounds by an evolution strategy from {count} "
        "starts. The result is a prediction, to be confirmed by an experiment."
    ).format(count=STARTS)
    return Results(
        title=_("Best inputs for {target}").format(target=names[output]),
        headings=tuple(Heading(key=key, title=title) for key, title in titles.items()),
        rows=tuple(rows),
        findings=tuple(findings),
        method=paragraph_of(filter(None, [method, followers_sentence(table)])),
        charts=tuple(charts),
    )


def _nearest_row(project: Project, best: np.ndarray, output: int) -> tuple[int | None, bool]:
    """The training row most like `best`, and whether `best` is unusually far from it.

    It is far if 19 training rows in 20 have a nearer neighbour. Each input is weighted by how far
    it can move the output, so that inputs with no effect do not decide the distance.
    """
    from scipy.spatial.distance import cdist

    data = project.dataset
    training = data.rows(Subset.training)
    if training.size < 2 or data.input_ranges is None:
        return None, False
    spans = np.ptp(data.input_ranges, axis=1)
    inputs, present = data.coding.inputs, present_statistics(data).inputs
    curves = [curve_of(project, best, at, along(c))[:, output] for at, c in enumerate(present)]
    effects = np.nan_to_num([np.fmax.reduce(curve) - np.fmin.reduce(curve) for curve in curves])
    effects = np.repeat(effects if effects.any() else effects + 1, [each.width for each in inputs])
    scales = effects / np.where(spans > 0, spans, 1)
    known = data.inputs[training] * scales
    distances = cdist(coded_rows(inputs, best[None]) * scales, known)[0]
    probes = even_sample(training.size, min(200, MOST_DISTANCES // training.size + 1))
    gaps = cdist(known[probes], known)
    usual = np.quantile(np.where(gaps > 0, gaps, gaps.max()).min(axis=1), 0.95)
    return int(training[distances.argmin()]), bool(distances.min() > usual)


def _findings(
    project: Project, spec: Optimise, name: str, predicted: float, best: np.ndarray
) -> list[str]:
    coding = present_statistics(project.dataset)
    sentences = {
        "max": _("The highest {target} that was found is {value:.5g}."),
        "min": _("The lowest {target} that was found is {value:.5g}."),
        "value": _("The nearest that {target} comes to {wanted:.5g} is {value:.5g}."),
    }
    findings = [sentences[spec.aim].format(target=name, value=predicted, wanted=spec.value)]
    for target in coding.targets:
        is_beyond = target.name == name and _is_outside(target, predicted)
        if is_beyond and isinstance(target, NumberCoding):
            sentence = _(
                "No training row comes so far ({lowest:.5g} to {highest:.5g}), so the model is "
                "extrapolating; narrow the bounds for a safer answer."
            )
            findings.append(sentence.format(lowest=target.lowest, highest=target.highest))
    pairs = zip(coding.inputs, best, strict=True)
    if beyond := [each.name for each, value in pairs if _is_outside(each, value)]:
        findings.append(_("Outside the training range: {names}.").format(names=listing(beyond)))
    return findings


def _is_outside(coding: ColumnCoding, value: float) -> bool:
    return isinstance(coding, NumberCoding) and not coding.lowest <= value <= coding.highest
