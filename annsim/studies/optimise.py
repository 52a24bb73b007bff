"""A search, within bounds, for the inputs at which a model gives the best output."""

from functools import partial
from itertools import zip_longest

import numpy as np

from annsim.analysis.model.followers import (
    check_free,
    derived_input_sentences,
    follower_places,
    input_column,
    with_followers,
)
from annsim.analysis.model.mixtures import HeldRow
from annsim.analysis.model.what_if import (
    coded_rows,
    is_impossible,
    output_names,
    outputs_for,
    place_of,
    rows_of,
    shown,
)
from annsim.analysis.sampling import even_sample
from annsim.analysis.statistics import present_statistics
from annsim.data.coding import UNBOUNDED, NumberCoding
from annsim.data.dataset import Dataset
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.i18n import _, listing, paragraph_of
from annsim.job_control import JobControl
from annsim.project.prediction.answers import answer_columns
from annsim.project.prediction.beyond import is_implausible, is_outside
from annsim.project.prediction.intervals import interval
from annsim.project.prediction.region import is_unusual
from annsim.project.prediction.reliability import reliability_of
from annsim.project.project import Project
from annsim.project.values.reliability import Reliability
from annsim.project.values.study import Chart, Entry, Heading, Results, Series
from annsim.project.values.study_specs import Optimise
from annsim.studies.input_space import Ends, InputSpace, with_defaults
from annsim.studies.response import (
    MOST_CURVES,
    POINTS,
    along,
    curve_chart,
    line,
    one_run,
)
from annsim.studies.runner.checks import check_takes_any_row, guessing_sentences
from annsim.studies.runner.pool import StudyPlan
from annsim.studies.runner.summaries import finite

SAMPLES = 4096  # random rows that are tried at first, beside up to as many training rows
STARTS = 24  # the best of those rows, which are then improved
NEIGHBOURS = 48  # rows tried around each start in a round
ROUNDS = 120
INPUTS_AT_ONCE = 100
OUT_OF_BOUNDS = 1e100  # a cost above that of any row whose outputs are within their limits

Bounds = dict[str, Ends]


def plan(project: Project, spec: Optimise) -> StudyPlan:
    check_takes_any_row(project)
    data, coding = project.dataset, present_statistics(project.dataset)
    output = sought(project, spec)
    for name in spec.fixed:
        check_free(data.table, place_of([each.name for each in coding.inputs], name))
    limits, bounds = _limits(data, spec)
    space = InputSpace.of(data, spec.but(bounds=bounds))
    return one_run(partial(_results, project, spec, output, space, limits))


def sought(project: Project, spec: Optimise) -> int:
    """The place of the output that a search is for. By default it is the first."""
    return place_of(output_names(project.dataset.coding.targets), spec.target) if spec.target else 0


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
            limits[limited.index(place)] = with_defaults(name, ends, UNBOUNDED)
        else:
            bounds[name] = ends
    return limits.T, bounds


def _outcomes(
    project: Project, rows: np.ndarray, outputs: list[int] | slice = slice(None)
) -> np.ndarray:
    """What some rows lead to: some outputs, and then the derived inputs that follow the others."""
    followers = with_followers(project.dataset, rows)[:, follower_places(project.dataset.table)]
    return np.hstack([outputs_for(project, rows, outputs), followers])


def _excess(outputs: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """For each row, how far its outputs lie beyond their limits."""
    with np.errstate(invalid="ignore"):
        return np.abs(outputs - outputs.clip(*limits)).sum(axis=-1)


def _search(
    project: Project,
    spec: Optimise,
    output: int,
    space: InputSpace,
    limits: np.ndarray,
    control: JobControl,
) -> np.ndarray:
    """The best row of inputs that a (1 + λ) evolution strategy finds, from several starts.

    The search works in the unit cube. It needs no gradient, so it suits every network, and
    categories too.
    """

    # Only the outputs that are sought or limited are worked out.
    n_outputs = len(output_names(project.dataset.coding.targets))
    wanted = [output, *np.flatnonzero(np.isfinite(limits[:, :n_outputs]).any(axis=0)).tolist()]
    limits = np.hstack([limits[:, wanted], limits[:, n_outputs:]])

    def costs(shares: np.ndarray) -> np.ndarray:
        outputs = _outcomes(project, space.rows_at(shares), wanted)
        found, excess = outputs[:, 0], _excess(outputs, limits)
        by_aim = {"max": -found, "min": found, "value": np.abs(found - spec.value)}
        cost = np.where(excess > 0, OUT_OF_BOUNDS * (1 + excess), by_aim[spec.aim])
        return np.where(np.isfinite(found), cost, np.inf)

    random, size = np.random.default_rng(project.seed), len(space.ranges)
    training = project.dataset.rows(Subset.training)
    known = rows_of(project, training[even_sample(training.size, SAMPLES)])
    samples = np.vstack([space.shares_of(known), random.random((SAMPLES, size))])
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
    best = with_followers(project.dataset, space.rows_at(points[[lowest.argmin()]]))
    if is_impossible(project.dataset.coding.inputs, best)[0]:
        raise InputError(_("Within these bounds, a derived input has no value; widen them."))
    return best[0]


def _results(
    project: Project,
    spec: Optimise,
    output: int,
    space: InputSpace,
    limits: np.ndarray,
    control: JobControl,
) -> Results:
    inputs, names = project.dataset.coding.inputs, output_names(project.dataset.coding.targets)
    best = _search(project, spec, output, space, limits, control)
    predicted, followers = _outcomes(project, best[None])[0], follower_places(project.dataset.table)
    row = _nearest_row(project, best, output)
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
    fixed = [place for place, each in enumerate(space.ranges) if each.low == each.high]
    charts, start = [], HeldRow(best, space.mixtures, fixed)
    for place, (coding, allowed) in enumerate(zip(inputs, space.ranges, strict=True)):
        is_number = isinstance(coding, NumberCoding)
        ends: Ends = (float(allowed.low), float(allowed.high)) if is_number else (None, None)
        if place in followers:
            low, high = limits[:, len(names) + followers.index(place)]
            ends = finite(low), finite(high)
        near = None if nearest is None else shown(coding, nearest[place])
        rows.append((coding.name, shown(coding, best[place]), *ends, near))
        moves = allowed.low < allowed.high and place not in followers and start.can_move([place])
        if moves and place < MOST_CURVES:
            values = along(coding, (allowed.low, allowed.high) if allowed.choices is None else None)
            curve = line(
                "", values, outputs_for(project, start.moved([place], values), [output])[:, 0]
            )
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
    reliability = reliability_of(project)
    findings = _findings(project, reliability, spec, names[output], predicted[output], best)
    if _excess(predicted, limits) > 0:
        findings[0] = _(
            "No inputs were found that keep the outputs within their bounds; these come nearest."
        )
    places = answer_columns(project.dataset.coding.targets)
    target = next(each.name for each, at in places if output < at.stop)
    method = _(
        "The model was searched within the bounds by an evolution strategy from {count} "
        "starts. The result is a prediction, to be confirmed by an experiment."
    ).format(count=STARTS)
    results = Results(
        title=_("Best inputs for {target}").format(target=names[output]),
        headings=tuple(Heading(key=key, title=title) for key, title in titles.items()),
        rows=tuple(rows),
        findings=(*guessing_sentences(project, [target]), *findings),
        method=paragraph_of(
            filter(
                None, [method, *_space_sentences(project, space), *derived_input_sentences(table)]
            )
        ),
        charts=tuple(charts),
    )
    has_intervals = any(reliability.bands)
    if not has_intervals:
        return results
    return _with_intervals(results, project, reliability, predicted, output)


def _nearest_row(project: Project, best: np.ndarray, output: int) -> int | None:
    """The training row most like `best`.

    Each input is weighted by how far it can move the output, so that inputs with no effect do not
    decide the distance.
    """
    data = project.dataset
    training = data.rows(Subset.training)
    if training.size < 2 or data.input_ranges is None:
        return None
    spans = np.ptp(data.input_ranges, axis=1)
    inputs, effects = data.coding.inputs, _effects(project, best, output)
    effects = np.repeat(effects if effects.any() else effects + 1, [each.width for each in inputs])
    scales = effects / np.where(spans > 0, spans, 1)
    offsets = (data.inputs[training] - coded_rows(inputs, best[None])) * scales
    return int(training[(offsets**2).sum(axis=1).argmin()])


def _effects(project: Project, best: np.ndarray, output: int) -> np.ndarray:
    """How far each input can move an output, as it crosses its range with the others at `best`."""
    present, effects = present_statistics(project.dataset).inputs, []
    for first in range(0, len(present), INPUTS_AT_ONCE):
        tried = [along(coding) for coding in present[first : first + INPUTS_AT_ONCE]]
        tried = [each[:: POINTS // 8] if each.size == POINTS else each for each in tried]
        sizes = np.array([each.size for each in tried])
        rows = np.tile(best, (sizes.sum(), 1))
        moved = np.repeat(first + np.arange(sizes.size), sizes)
        rows[np.arange(len(rows)), moved] = np.concatenate(tried)
        found, starts = outputs_for(project, rows, [output])[:, 0], sizes.cumsum() - sizes
        effects.append(np.fmax.reduceat(found, starts) - np.fmin.reduceat(found, starts))
    return np.nan_to_num(np.concatenate(effects))


def _with_intervals(
    results: Results, project: Project, reliability: Reliability, predicted: np.ndarray, output: int
) -> Results:
    """The results with two more columns, for the 90% interval of each predicted quantity.

    The charts show that of `output`. Without it, an input that has no effect would fill its axis.
    """
    ends: list[Ends] = [(None, None)] * len(results.rows)
    places = answer_columns(project.dataset.coding.targets)
    for (target, at), band in zip(places, reliability.bands, strict=False):
        if band is not None and isinstance(target, NumberCoding):
            (low,), (high,) = interval(target, band, predicted[at])
            ends[at.start] = finite(low), finite(high)
    added = Heading(key="low", title=_("90% low")), Heading(key="high", title=_("90% high"))
    rows = tuple((*row, *own) for row, own in zip(results.rows, ends, strict=True))
    charts = tuple(_with_bar(chart, ends[output]) for chart in results.charts)
    return results.but(headings=(*results.headings, *added), rows=rows, charts=charts)


def _with_bar(chart: Chart, ends: Ends) -> Chart:
    if None in ends:
        return chart
    curve, mark = chart.series
    caption = _("With the other inputs at their best; the bar is the 90% interval")
    return chart.but(series=(curve, mark.but(below=ends[:1], above=ends[1:])), caption=caption)


def _space_sentences(project: Project, space: InputSpace) -> list[str]:
    """The sentences on whole numbers and on sums."""
    names = [coding.name for coding in project.dataset.coding.inputs]
    pairs = zip(names, space.ranges, strict=True)
    whole = [name for name, each in pairs if each.is_whole and each.choices is None]
    sentence = _("These were kept to whole numbers, as in the data: {names}.")
    sentences = [sentence.format(names=listing(whole, 20))] if whole else []
    for each in space.sums:
        parts = " + ".join(names[place] for place in each.places)
        sentences.append(_("{parts} was kept at {total:g}.").format(parts=parts, total=each.total))
    return sentences


def _findings(
    project: Project,
    reliability: Reliability,
    spec: Optimise,
    name: str,
    predicted: float,
    best: np.ndarray,
) -> list[str]:
    """The answer and its interval, and then any doubts, by the rule that `predict` has."""
    coding = project.dataset.coding
    sentences = {
        "max": _("The highest {target} that was found is {value:.5g}."),
        "min": _("The lowest {target} that was found is {value:.5g}."),
        "value": _("The nearest that {target} comes to {wanted:.5g} is {value:.5g}."),
    }
    answer = [sentences[spec.aim].format(target=name, value=predicted, wanted=spec.value)]
    doubts, values = [], np.array([predicted])
    for target, band in zip_longest(coding.targets, reliability.bands):
        if target.name != name or not isinstance(target, NumberCoding):
            continue
        if band is not None:
            (low,), (high,) = interval(target, band, values)
            sentence = _("Its 90% interval is {low:.5g} to {high:.5g}.")
            answer.append(sentence.format(low=low, high=high))
        if is_implausible(target, values)[0]:
            sentence = _(
                "No training row comes so far ({lowest:.5g} to {highest:.5g}), so the model is "
                "extrapolating; narrow the bounds for a safer answer."
            )
            doubts.append(sentence.format(lowest=target.lowest, highest=target.highest))
    beyond = [
        each.name
        for place, each in enumerate(coding.inputs)
        if is_outside(each, input_column(each, best[[place]]), reliability.margin)[0]
    ]
    if beyond:
        doubts.append(_("Outside the training range: {names}.").format(names=listing(beyond)))
    elif is_unusual(reliability.region, coded_rows(coding.inputs, best[None]))[0]:
        doubts.append(_("No training row is like this combination of inputs."))
    return [paragraph_of(answer), *doubts]
