"""Replacing or changing the project's data, which is prepared off the window's thread."""

from collections.abc import Callable

from annsim.data.dataset import Dataset
from annsim.gui.state.document import Document
from annsim.i18n import _
from annsim.project.edits.resize_to_data import with_fitted_data
from annsim.project.project import Project

DataEdit = Callable[[Project, Dataset], Project]


def prepare_and_use(
    document: Document,
    label: str,
    prepare: Callable[[], Dataset],
    if_refused: Callable[[str], object] | None = None,
    edit: DataEdit = with_fitted_data,
) -> None:
    """Call `prepare` and code its inputs in a job, then give the dataset to the project.

    `label` names the edit for Undo.
    """
    opening = document.opening

    def job() -> Dataset:
        data = prepare()
        _coded = data.input_ranges  # cached, so the edit that asks for it is quick
        return data

    def use(data: Dataset) -> None:
        if document.opening == opening:  # or another project has been opened meanwhile
            document.training.pause()
            document.edit(label, lambda project: edit(project, data))

    document.jobs.start(job, use, if_refused, description=_("Preparing the data…"))


def change_data(
    document: Document,
    label: str,
    change: Callable[[Dataset], Dataset],
    edit: DataEdit = with_fitted_data,
) -> None:
    """Apply `change` to the project's data, in a job.

    If the data has been changed meanwhile, `change` is applied again, to the newer data.
    """
    if (before := document.project.data) is None:
        return

    def edit_or_try_again(project: Project, after: Dataset) -> Project:
        if project.data is before:
            return edit(project, after)
        change_data(document, label, change, edit)
        return project

    prepare_and_use(document, label, lambda: change(before), edit=edit_or_try_again)
