"""Fills in the cells that were left empty to mean "as above".

People write a subject or a mix only on the first of its lines, and merged cells are saved as text
in the same way.
"""

import numpy as np

from annsim.data.cells import looks_like_number
from annsim.data.checks.check import Check, Remedy
from annsim.data.column import plain
from annsim.data.readers.cell_columns import UnparsedTable
from annsim.data.readers.ignored_columns import MOST_NAMED, REMARK_NAME
from annsim.data.steps.kinds import Correction
from annsim.i18n import _, short_listing

FEWEST_RUNS = 3


def fill_down(body: UnparsedTable, filled: np.ndarray) -> None:
    """Fill the first columns down, if each of their cells heads a run of lines, and say so.

    `filled` is True for each cell of the body that is not empty.
    """
    undoing = []
    for place, name in enumerate(body.names[:-1]):
        is_filled = filled[:, place]
        if not _heads_runs(is_filled, looks_like_number(body.columns[place][0])):
            if place:  # only the first column, which may number the lines, is passed over
                break
            continue
        if REMARK_NAME.fullmatch(plain(name)) or not filled[:, place:].all(axis=0).any():
            continue
        cells, heads = list(body.columns[place]), np.flatnonzero(is_filled)
        body.columns[place] = [cells[row] for row in heads[is_filled.cumsum() - 1].tolist()]
        rows = tuple(np.flatnonzero(~is_filled).tolist())
        undoing.append(Correction(column=name, rows=rows, cells=(None,) * len(rows)))
    if undoing:
        names = tuple(step.column for step in undoing)
        sentence = _("In {names}, an empty cell was taken to be the same as the cell above it.")
        body.guesses.append(
            Check(
                kind="filled_down",
                title=_("Empty cells filled from above"),
                sentence=sentence.format(names=short_listing(names, MOST_NAMED)),
                columns=names,
                remedies=(Remedy(label=_("Take as missing"), steps=tuple(undoing)),),
                is_handled=True,
            )
        )


def _heads_runs(is_filled: np.ndarray, holds_numbers: bool) -> bool:
    """Whether nearly every filled cell, from the first line on, has empty ones under it.

    Numbers may just be seldom measured, so most of their runs must also be of one length.
    """
    if not is_filled[0] or is_filled.all():
        return False
    lengths = np.diff(np.flatnonzero(is_filled), append=is_filled.size)
    if lengths.size < FEWEST_RUNS or np.mean(lengths > 1) < 0.9:
        return False
    return not holds_numbers or bool(np.bincount(lengths).max() >= 0.7 * lengths.size)
