"""Marking a folder, as the window, the command line and Python all do it."""

from pathlib import Path

from annsim.errors import InputError
from annsim.homework.edits import assignment_of
from annsim.homework.gradebook import check_gradebook_name, take_manual_marks
from annsim.homework.hand_ins import hand_ins, read_roster
from annsim.homework.marking import MarkedClass, mark_class
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project.project import Project


def mark_folder(
    homework: Project,
    folder: Path,
    roster: Path | None = None,
    gradebook: Path | None = None,
    own_file: Path | None = None,
    control: JobControl | None = None,
) -> MarkedClass:
    """Mark a folder or a zip, with the manual marks of any earlier gradebook. Nothing is written.

    `own_file` is the lecturer's, which is passed over if it lies in the folder.
    """
    assignment = assignment_of(homework)
    if not assignment.questions:
        raise InputError(_("The homework has no questions."))
    if gradebook is not None:
        check_gradebook_name(gradebook)
    listed = read_roster(roster) if roster else []
    marked = mark_class(assignment, hand_ins(folder, own_file), listed, control)
    if gradebook is not None:
        take_manual_marks(marked, gradebook)
    return marked
