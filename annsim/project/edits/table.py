"""The one edit behind the Data page: another table for the project, losing as little as it can."""

from annsim.data.table import Table
from annsim.project.edits.resize_to_data import with_fitted_data
from annsim.project.edits.rows import suits_coding, with_disclosure, with_edited_rows
from annsim.project.edits.textbook import with_textbook_reviewed
from annsim.project.project import Project


def with_edited_table(project: Project, table: Table) -> Project:
    """Use an edited copy of the project's table: other cells, steps or roles, or more rows.

    A trained model is kept if it can still read the table, and its scores follow the new cells.
    Otherwise the rows are split and coded again, and the network is resized and reset.
    """
    data = project.dataset
    if table == data.table:
        return project
    if project.trained and table.n_rows >= data.table.n_rows and suits_coding(data, table):
        return with_textbook_reviewed(with_edited_rows(project, table), data)
    edited = data.with_table(with_disclosure(project, table))
    return with_textbook_reviewed(with_fitted_data(project, edited), data)
