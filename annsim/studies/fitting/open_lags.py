"""Lags that the user has left to annsim, for a network that they choose themselves."""

from annsim.data.adapting import adapted
from annsim.data.dataset import Dataset
from annsim.data.sequences.back_tests import is_back_tested, is_plant
from annsim.data.sequences.lags import with_lags
from annsim.job_control import JobControl
from annsim.studies.fitting.plant_orders import HIGHEST_POWER, found_lags


def with_plant_lags(data: Dataset, control: JobControl | None = None) -> Dataset:
    """A plant's log with the orders and delays that suit it, if its lags are open.

    They stay open for the automatic fit, and also if no past value is found to help.
    """
    table = data.table
    if table.lags != {} or not (is_back_tested(table) and is_plant(table) and data.usable.any()):
        return data
    lags = found_lags(data.standardised(), HIGHEST_POWER, control or JobControl())
    if not any(lags.values()):
        return data
    return adapted(data, lambda it: it.with_table(with_lags(it.table, lags)))
