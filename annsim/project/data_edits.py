"""Edits to single rows of the data. The weights stay, and a run goes on."""

import numpy as np

from annsim.data.dataset import Cells, Dataset, Subset
from annsim.errors import InputError
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.run_state import PartEpoch


def add_row(project: Project, cells: Cells) -> Project:
    """The new row joins the training rows."""
    return _with_rows(project, _data_of(project).with_row(cells))


def change_row(project: Project, row: int, cells: Cells) -> Project:
    data = _data_of(project).with_cells(row, cells)
    return project if data == project.data else _with_rows(project, data)


def remove_row(project: Project, row: int) -> Project:
    return _with_rows(project, _data_of(project).without_row(row), removed=row)


def _data_of(project: Project) -> Dataset:
    if project.data is None:
        raise InputError(_("There is no data yet; drop a file here or generate a set."))
    return project.data


def _with_rows(project: Project, data: Dataset, removed: int | None = None) -> Project:
    run = project.run
    if run is None or project.stage.rule.is_design:  # a design is made again, from the new rows
        return project.but(data=data, run=None)
    if run.memory is not None and run.memory.table is not None:
        # A rule's table may have a line for each row, or hold scores that the old rows gave.
        run = run.but(memory=None, part_epoch=None)
    part_epoch = run.part_epoch and _rest_of_epoch(run.part_epoch, data, removed)
    return project.but(data=data, run=run.reopened().but(best=None, part_epoch=part_epoch))


def _rest_of_epoch(part: PartEpoch, data: Dataset, removed: int | None) -> PartEpoch | None:
    """The rows still to come keep their turn, and new ones follow. None begins the epoch again."""
    done, to_come = np.split(part.order, [part.cursor])
    if removed is not None:
        done, to_come = (rows[rows != removed] for rows in (done, to_come))
        done, to_come = (rows - (rows > removed) for rows in (done, to_come))
    new = np.setdiff1d(data.rows(Subset.training), np.concatenate([done, to_come]))
    if not (done.size and to_come.size + new.size):
        return None
    return part.but(cursor=done.size, order=np.concatenate([done, to_come, new]))
