"""Marking a folder, as the window, the command line and Python all do it."""

from collections.abc import Sequence
from pathlib import Path

from annsim.errors import InputError
from annsim.homework.edits import assignment_of, work_of
from annsim.homework.gradebook import (
    check_gradebook_name,
    gradebook_in,
    save_gradebook,
    take_manual_marks,
)
from annsim.homework.hand_ins import hand_ins, read_roster
from annsim.homework.marking import MarkedClass, mark_class
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.outputs import OutputFile, OutputKind
from annsim.project.project import Project
from annsim.project.values.assignment import HomeworkAssignment


def assignment_to_mark_by(homework: Project) -> HomeworkAssignment:
    """The lecturer's assignment. Raises an `InputError` for any other project."""
    assignment = assignment_of(homework)
    if number := work_of(homework).number:
        message = _(
            "This is the work of {number}, who could have changed its questions. Mark with the "
            "file that you gave out."
        )
        raise InputError(message.format(number=number))
    if not assignment.questions:
        raise InputError(_("The homework has no questions."))
    return assignment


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
    assignment = assignment_to_mark_by(homework)
    if gradebook is not None:
        check_gradebook_name(gradebook)
    listed = read_roster(roster) if roster else []
    marked = mark_class(assignment, hand_ins(folder, own_file), listed, control)
    if gradebook is not None:
        take_manual_marks(marked, gradebook)
    return marked


def mark_and_save(
    homework: Project,
    folder: Path,
    roster: Path | None,
    gradebook: Path | None,
    own_file: Path | None,
    force: bool,
) -> MarkedClass:
    """Mark a folder or a zip, and write the gradebook if one is named.

    An earlier gradebook is replaced even if it has been edited, as its manual marks are kept.
    """
    if gradebook is None:
        return mark_folder(homework, folder, roster, None, own_file)
    check_gradebook_name(gradebook)
    key = assignment_to_mark_by(homework).key
    output = gradebook_output(gradebook, key, force, [own_file, folder, roster])
    earlier = _if_gradebook(gradebook, key)
    marked = mark_folder(homework, folder, roster, earlier, own_file)
    with output.writing() as destination:
        save_gradebook(marked, destination)
    return marked


def gradebook_output(
    path: Path, homework_key: str, force: bool = False, reads: Sequence[Path | None] = ()
) -> OutputFile:
    """The file for a gradebook. It may replace an earlier one of the same homework."""
    kind = OutputKind(f"gradebook {homework_key}")
    return OutputFile(path, kind, force, reads, _if_gradebook(path, homework_key))


def _if_gradebook(path: Path, homework_key: str) -> Path | None:
    return path if gradebook_in(path, homework_key) else None
