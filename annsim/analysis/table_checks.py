"""A table's checks, as the window, the report, the commands and Python all ask for them."""

from annsim.data.checks.check import Check
from annsim.data.checks.find import find_checks
from annsim.data.split import Split
from annsim.data.table import Table
from annsim.engine.blas_threads import blas_threads


def table_checks(table: Table, split: Split | None = None) -> list[Check]:
    """`find_checks` with BLAS on one thread. More would only slow its small fits."""
    with blas_threads():
        return find_checks(table, split)
