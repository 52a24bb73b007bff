"""Free runs along new rows: a plant's second record, or the later rows of a series."""

import numpy as np

from annsim.analysis.scores.horizon import HorizonScores, run_scores
from annsim.data.sequences.back_tests import horizon_of, runs_from
from annsim.data.sequences.timeline import Timeline
from annsim.project.prediction.free_run import SequenceRecord
from annsim.project.project import Project


def new_run_scores(
    project: Project, record: SequenceRecord, has_past: np.ndarray
) -> list[HorizonScores]:
    """Each target's scores. `has_past` is True for the rows that a run can start at.

    Rows that go on where the model's own end are forecast from those, from their very first.
    """
    horizon, n_rows = horizon_of(project.dataset.table), has_past.size
    if horizon:
        record, follows = _after_own_rows(record)
        has_past = has_past | follows
    timeline, is_measured = record.timeline, record.is_measured
    slots = np.sort(timeline.slots[:n_rows][has_past])
    slots = slots[timeline.earlier(is_measured.astype(float), 1)[slots] == 1] if horizon else slots
    return run_scores(project, record, runs_from(timeline, slots, is_measured, horizon), horizon)


def _after_own_rows(new: SequenceRecord) -> tuple[SequenceRecord, np.ndarray]:
    """The record with the model's own steps before each series that they lead up to.

    With it comes True for each row of such a series. A series with no clock is taken to follow,
    unless it begins with the model's own first value.
    """
    own, late = SequenceRecord.of(new.data), new.timeline
    early, follows = own.timeline, np.zeros(len(late.names), bool)
    if not early.n_slots or any(each.column.is_text for each in new.signals.values()):
        return new, follows[late.series[late.slots]]
    times, stretches = (
        np.append(late.times, early.times),
        np.append(late.stretches, early.stretches),
    )
    stretches[late.n_slots :] += late.n_slots
    has_target, pieces = own.is_measured, []
    for number, name in enumerate(late.names):
        slots = np.flatnonzero(late.series == number)
        namesake = max((at for at, each in enumerate(early.names) if each == name), default=-1)
        past = np.flatnonzero(early.series == namesake)
        past = past[: np.flatnonzero(has_target[past]).max(initial=-1) + 1]
        if (
            past.size
            and not late.spacing
            and (own.measured[past[0]] != new.measured[slots[0]]).any()
        ):
            times[slots] += early.times[past[-1]] + 1 - times[slots[0]]
        follows[number] = past.size and times[slots[0]] == early.times[past[-1]] + 1
        if follows[number]:
            past = past[early.stretches[past] == early.stretches[past[-1]]] + late.n_slots
            stretches[past], slots = stretches[slots[0]], np.append(past, slots)
        pieces.append(slots)
    order = np.concatenate(pieces)
    timeline = Timeline(
        slots=np.flatnonzero(order < late.n_slots)[late.slots],
        series=np.repeat(range(len(pieces)), list(map(len, pieces))),
        stretches=stretches[order],
        times=times[order],
        names=late.names,
    )
    signals = {
        name: signal._replace(values=np.append(signal.values, own.signals[name].values)[order])
        for name, signal in new.signals.items()
    }
    return SequenceRecord(new.data, timeline, signals), follows[late.series[late.slots]]
