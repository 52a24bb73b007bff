"""What the top of a file says about the step function of a sequence's model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from annsim.data.coding import ClassCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.export.expression.computation import (
    Computation,
    as_numbers,
    legend_line,
    numbered,
    with_classes,
)
from annsim.export.expression.seasons import time_sentence
from annsim.export.expression.sequence_start import SequenceStart
from annsim.i18n import _


def classes_of(data: Dataset, name: str) -> tuple[str, ...]:
    """A column's classes, in the order that gives each its number. Its lags may have fewer."""
    by_tap = zip(data.coding.inputs, data.table.taps, strict=True)
    codings = [each for each in data.coding.targets if each.name == name]
    codings += [each for each, tap in by_tap if tap.column == name]
    labels = [label for each in codings if isinstance(each, ClassCoding) for label in each.classes]
    return tuple(dict.fromkeys(labels))


def step_legend(
    data: Dataset,
    computation: Computation,
    start: SequenceStart,
    inputs: Sequence[Column],
    takes_measured: bool,
) -> tuple[str, ...]:
    lines = [_("Each call of the step function is one time step k, and predicts that step.")]
    if takes_measured:
        lines.append(
            _(
                "measured holds the outputs as they were measured at step k - 1. Where one is "
                "missing, the model's own last prediction stands in, and so it runs free."
            )
        )
    lines += _on_the_start(start, bool(inputs))
    by_name = {column.name: column for column in computation.columns}
    given = [by_name[column.name] for column in inputs]
    given = [replace(each, classes=each.classes and classes_of(data, each.name)) for each in given]
    lists = [each.classes for each in given] + [each.classes for each in computation.outputs]
    if any(as_numbers(classes) is None for classes in lists):
        lines.append(_("A class that is text is given as its place in its list, from 1."))
    lines += numbered(_("Inputs, in this order:"), map(legend_line, given)) if given else []
    outputs = (with_classes(each.heading, each.classes) for each in computation.outputs)
    lines += numbered(_("Outputs, in this order:"), outputs)
    return (*lines, *computation.included_steps())


def _on_the_start(start: SequenceStart, has_inputs: bool) -> Iterator[str]:
    table = start.table
    if start.goes_on:
        yield _("The first call is the step after the data that the model has.")
    elif not has_inputs or any(table.series_steps(c).has_differences for c in table.targets):
        yield _("It starts with no past, and has no answer until it is given enough.")
    else:
        yield _("It starts with no past. A value that it lacks is taken as the usual one.")
    if start.seasons:
        yield _("The season follows the state's time, and there is no answer without it.")
        yield time_sentence(table.timeline.spacing)
        yield _("In the comments, * marks a value that has had its season taken out.")
    if len(start.names) > 1:
        yield from numbered(_("The state's series, which is 0 for any other:"), start.names)
