"""What a model predicts as one input moves, or two, while the others are held."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from annsim.analysis.model.followers import check_free, derived_input_sentences, free_places
from annsim.analysis.model.mixtures import HeldRow, mixtures_in
from annsim.analysis.model.what_if import (
    choices,
    output_names,
    outputs_for,
    place_of,
    shown,
    typical_row,
)
from annsim.analysis.statistics import present_statistics
from annsim.data.coding import ClassCoding, ColumnCoding, NumberCoding
from annsim.errors import InputError
from annsim.i18n import _, listing, paragraph_of
from annsim.job_control import JobControl
from annsim.project.prediction.row_warnings import REMARKS
from annsim.project.project import Project
from annsim.project.values.study import Chart, Entry, Heading, Results, Series
from annsim.project.values.study_specs import Response
from annsim.studies.runner.checks import check_takes_any_row, guessing_sentences
from annsim.studies.runner.pool import StudyPlan
from annsim.studies.runner.summaries import finite, titled

POINTS = 41  # along an input
MOST_CURVES = 100
SLACK = 0.25  # deviations by which a prediction may leave the training range with no warning
MOST_TOGETHER = 10  # curves in one chart


def plan(project: Project, spec: Response) -> StudyPlan:
    check_takes_any_row(project)
    inputs, table = present_statistics(project.dataset).inputs, project.dataset.table
    names, row = [coding.name for coding in inputs], typical_row(inputs, spec.fixed)
    places = [place_of(names, name) for name in (spec.across, spec.up) if name]
    fixed = [place_of(names, name) for name in spec.fixed]
    for place in (*places, *fixed):
        check_free(table, place)
    start = HeldRow(row, mixtures_in(project.dataset), fixed).balanced()
    if np.isnan(start.row).any():
        raise InputError(_("The parts that are held come to more than their mixture's total."))
    places = places or [place for place in free_places(table) if start.can_move([place])]
    is_surface = bool(spec.across and spec.up)
    if not places or ((spec.across or spec.up) and not start.can_move(places)):
        raise InputError(_("No part of the mixture is left to make up its total; let one go free."))
    if not is_surface:
        if len(places) > 1 and len(inputs) > MOST_CURVES:
            raise InputError(_("There are too many inputs for a curve each; choose one."))
        return one_run(partial(_curves, project, start, places))
    if places[0] == places[1] or any(choices(inputs[place]) is not None for place in places):
        raise InputError(_("A surface needs two different inputs that are numbers on a scale."))
    return one_run(partial(_surface, project, start, places))


def one_run(work: partial[Results]) -> StudyPlan:
    """The plan of a study that has a single run, which returns the results itself."""
    return StudyPlan([work], lambda outcomes: outcomes[0] or Results(title="", headings=()))


def along(coding: ColumnCoding, bounds: tuple[float, float] | None = None) -> np.ndarray:
    """The values at which an input is tried: by default, across its training range."""
    if bounds is None and (listed := choices(coding)) is not None:
        return listed
    assert isinstance(coding, NumberCoding)
    return np.linspace(*(bounds or (coding.lowest, coding.highest)), POINTS)


def curve_chart(project: Project, coding: ColumnCoding, target: str, series: list[Series]) -> Chart:
    """A chart of a predicted target against one input."""
    return Chart(
        kind="curves" if len(series[0].x) == POINTS and not _labels(coding) else "points",
        title=_("{target} against {input}").format(target=target, input=coding.name),
        x_title=titled(project, coding.name),
        y_title=predicted_title(project, target),
        labels=_labels(coding),
        series=tuple(series),
    )


def predicted_title(project: Project, name: str) -> str:
    return titled(project, name, _("predicted {name}").format(name=name))


def _labels(coding: ColumnCoding) -> tuple[str, ...]:
    return coding.classes if isinstance(coding, ClassCoding) else ()


def line(name: str, x: np.ndarray, y: np.ndarray) -> Series:
    """A chart's series through some points. A y that is not finite becomes a gap."""
    return Series(name=name, x=tuple(x.tolist()), y=tuple(map(finite, y.tolist())))


def _output_headings(project: Project) -> list[Heading]:
    return [
        Heading(key=f"{name}_predicted", title=predicted_title(project, name))
        for name in output_names(project.dataset.coding.targets)
    ]


def _method(project: Project, start: HeldRow, moving: list[int]) -> str:
    """The sentences on the inputs that do not move, and on those that follow the others."""
    inputs, table = project.dataset.coding.inputs, project.dataset.table
    parts = {
        place for each in start.mixtures if {*each.places} & {*moving} for place in each.places
    }
    changing = {*moving, *parts.difference(start.fixed)}
    held = [place for place in free_places(table) if place not in changing]
    values = [(inputs[place].name, shown(inputs[place], start.row[place])) for place in held]
    texts = [f"{n} = {v}" if isinstance(v, str) else f"{n} = {v:.5g}" for n, v in values]
    sentence = _("While an input moves, the others are held at {values}.")
    sentences = [sentence.format(values=listing(texts, 20)) if held else ""]
    for places, total in start.mixtures:
        sentence = _(
            "In the data, {parts} = {total:g}, so as one part moves, the others change in "
            "proportion and keep that total."
        )
        names = " + ".join(inputs[place].name for place in places)
        sentences.append(sentence.format(parts=names, total=total))
    return paragraph_of(filter(None, [*sentences, *derived_input_sentences(table)]))


def _curves(project: Project, start: HeldRow, places: list[int], control: JobControl) -> Results:
    present = present_statistics(project.dataset)
    inputs, targets = present.inputs, present.targets
    rows: list[tuple[Entry, ...]] = []
    charts = []
    predictions = []
    together: dict[str, list[Series]] = {t.name: [] for t in targets if not _labels(t)}
    for place in places:
        control.check()
        coding, values = inputs[place], along(inputs[place])
        outputs = outputs_for(project, start.moved([place], values))
        for value, predicted in zip(values, outputs.tolist(), strict=True):
            rows.append((coding.name, shown(coding, value), *map(finite, predicted)))
        predictions.append(outputs)
        columns = iter(outputs.T)
        for target in targets:
            series = [line(name, values, next(columns)) for name in _labels(target) or [""]]
            charts.append(curve_chart(project, coding, target.name, series))
            if target.name in together and choices(coding) is None:
                percents = tuple(np.linspace(0, 100, POINTS).tolist())
                together[target.name].append(series[0].but(name=coding.name, x=percents))
    first = Heading(key="input", title=_("input")), Heading(key="value", title=_("value"))
    return Results(
        title=_("Response curves"),
        headings=(*first, *_output_headings(project)),
        rows=tuple(rows),
        findings=(
            *guessing_sentences(project, [each.name for each in targets]),
            *_held_outside(project, start.row, places if len(places) == 1 else []),
            *_extrapolation_warnings(targets, np.vstack(predictions)),
        ),
        method=_method(project, start, places if len(places) == 1 else []),
        charts=(*_overviews(project, together), *charts),
    )


def _held_outside(project: Project, row: np.ndarray, moving: list[int]) -> Iterator[str]:
    """A warning for each input that is held outside its training range."""
    inputs = present_statistics(project.dataset).inputs
    for place in free_places(project.dataset.table):
        if place in moving or not isinstance(coding := inputs[place], NumberCoding):
            continue
        if not coding.lowest <= row[place] <= coding.highest:
            ends = {"lowest": coding.lowest, "highest": coding.highest}
            yield _(REMARKS["outside"]).format(name=coding.name, **ends)


def _extrapolation_warnings(
    targets: tuple[ColumnCoding, ...], outputs: np.ndarray
) -> Iterator[str]:
    """A warning for each target whose predictions leave its training range.

    Inputs that are each within their range can still make a row like none in the data.
    """
    names = output_names(targets)
    for target in targets:
        if isinstance(target, NumberCoding):
            values, slack = outputs[:, names.index(target.name)], SLACK * target.deviation
            if (values < target.lowest - slack).any() or (values > target.highest + slack).any():
                sentence = _(
                    "The training rows have {target} from {lowest:.5g} to {highest:.5g}; "
                    "beyond that, the model is extrapolating."
                )
                ends = {"lowest": target.lowest, "highest": target.highest}
                yield sentence.format(target=target.name, **ends)


def _overviews(project: Project, together: dict[str, list[Series]]) -> Iterator[Chart]:
    """For each target, a chart of all its curves on one scale, to show which are large."""
    for target, curves in together.items():
        if 1 < len(curves) <= MOST_TOGETHER:
            yield Chart(
                kind="curves",
                title=_("{target} against each input").format(target=target),
                x_title=_("% of the way through the input's training range"),
                y_title=predicted_title(project, target),
                series=tuple(curves),
            )


def _surface(project: Project, start: HeldRow, places: list[int], _control: JobControl) -> Results:
    present = present_statistics(project.dataset)
    across, up = (present.inputs[place] for place in places)
    axes = along(across), along(up)
    rows = start.moved(places, np.column_stack([mesh.ravel() for mesh in np.meshgrid(*axes)]))
    outputs, headings = outputs_for(project, rows), _output_headings(project)
    charts = [
        Chart(
            kind="map",
            title=heading.title,
            caption=heading.title,
            x_title=titled(project, across.name),
            y_title=titled(project, up.name),
            series=(line("", *axes),),
            heights=np.where(np.isfinite(heights), heights, np.nan).reshape(POINTS, POINTS),
        )
        for heading, heights in zip(headings, outputs.T, strict=True)
    ]
    table = np.hstack([rows[:, places], outputs]).tolist()
    return Results(
        title=_("Response surface"),
        headings=(
            *(Heading(key=c.name, title=titled(project, c.name)) for c in (across, up)),
            *headings,
        ),
        rows=tuple(tuple(map(finite, numbers)) for numbers in table),
        findings=(
            *guessing_sentences(project, [each.name for each in present.targets]),
            *_held_outside(project, start.row, places),
            *_extrapolation_warnings(present.targets, outputs),
        ),
        method=_method(project, start, places),
        charts=tuple(charts),
    )
