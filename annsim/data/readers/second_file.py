"""Joins a file of inputs and a file of targets, row by row."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import product

from annsim.data.cells import AmbiguousTableError, Cells, cell_text, typed_number
from annsim.data.readers import guesses
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.column_names import distinct_names
from annsim.data.readers.options import ReadOptions
from annsim.data.table import check_cell_count
from annsim.errors import InputError
from annsim.i18n import _

Found = tuple[UnparsedTable, ReadOptions]
Reader = Callable[[ReadOptions], Found]


def with_targets(
    read_inputs: Reader, read_targets: Reader, reading: ReadOptions, file: str
) -> Found:
    """The table of one file, followed by the columns of the second `file` as its targets.

    Either is turned if that makes their rows agree, or gives more rows.
    """
    first = _directions(read_inputs, reading)
    try:
        second = _directions(read_targets, ReadOptions())
    except AmbiguousTableError as error:
        raise AmbiguousTableError(_in_file(file, error.args[0])) from None
    pairs = [pair for pair in product(first, second) if _n_rows(pair[0]) == _n_rows(pair[1])]
    if not pairs:
        message = _(
            "The inputs have {inputs:,} rows, but the targets in {file} have {targets:,}; "
            "each sample needs one row in both."
        )
        counts = {"inputs": _n_rows(first[0]), "targets": _n_rows(second[0])}
        raise AmbiguousTableError(message.format(file=file, **counts))
    (inputs, used), (targets, _used) = max(pairs, key=lambda pair: _n_rows(pair[0]))
    return _joined(inputs, targets, file), used


def _n_rows(found: Found) -> int:
    return len(found[0].row_numbers)


def _in_file(file: str, sentence: str) -> str:
    return _("In {file}: {sentence}").format(file=file, sentence=sentence)


def _directions(read: Reader, reading: ReadOptions) -> list[Found]:
    """A file as it is read alone, and also turned unless it has names or the user has said."""
    body, used = read(reading)
    body.guesses = [guess for guess in body.guesses if guess.kind != "wide"]
    found = [(body, used)]
    if reading.transpose is None and not body.has_names:
        with suppress(InputError):
            found.append(read(replace(reading, transpose=not used.transpose)))
            if not any(guess.kind == "turned" for guess in body.guesses):
                found[1][0].guesses.insert(0, guesses.turned(undoing=False))
    return found


def _joined(inputs: UnparsedTable, targets: UnparsedTable, file: str) -> UnparsedTable:
    added = dict(zip(targets.names, targets.columns, strict=True))
    if targets.names == distinct_names([""] * len(added)):  # they are made up
        names = [f"y{number}" for number in range(1, len(added) + 1)] if len(added) > 1 else ["y"]
        added = dict(zip(names, targets.columns, strict=True))
    elif inputs.has_names and targets.has_names:
        # A column that both files have, such as the samples' names, must show the same order.
        for name in [name for name in added if name in inputs.names]:
            _check_same_cells(name, inputs.cells_of(name), added.pop(name), file)
    if not added:
        message = _("{file} has no column that the inputs lack; choose the file of targets.")
        raise AmbiguousTableError(message.format(file=file))
    check_cell_count(len(inputs.row_numbers) * (len(inputs.names) + len(added)))
    names = distinct_names([*inputs.names, *added])
    own = names[len(inputs.names) :]
    # A remedy's options would be applied to the first file.
    more = [
        guess.but(
            sentence=_in_file(file, guess.sentence),
            remedies=tuple(remedy for remedy in guess.remedies if not remedy.reading),
        )
        for guess in targets.guesses
    ]
    units = {new: targets.units.get(old, "") for new, old in zip(own, added, strict=True)}
    return replace(
        inputs,
        names=names,
        columns=[*inputs.columns, *added.values()],
        notes=[*inputs.notes, _("The targets are from {file}.").format(file=file)],
        roles=None,
        targets=own,
        units=inputs.units | units,
        guesses=[*inputs.guesses, *more],
    )


def _check_same_cells(name: str, cells: Cells, others: Cells, file: str) -> None:
    for row, (cell, other) in enumerate(zip(cells, others, strict=True), 1):
        number = typed_number(cell)
        if cell_text(cell) != cell_text(other) and (
            number is None or number != typed_number(other)
        ):
            message = _(
                "Both files have a column {name}, but it differs in row {row}; "
                "put the rows of {file} in the same order, or rename the column."
            )
            raise AmbiguousTableError(message.format(name=name, row=row, file=file))
