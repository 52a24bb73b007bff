"""The models that the automatic fit compares for a series or a plant."""

import numpy as np

from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.table import Table
from annsim.project.templates.automatic import automatic_template
from annsim.rules.automatic.plants.arx import ArxModel
from annsim.rules.automatic.plants.narx import NarxModel
from annsim.rules.automatic.series.linear import Autoregression
from annsim.rules.automatic.series.nonlinear import NonlinearAutoregression
from annsim.rules.automatic.series.repeating import RepeatingModel


def _slow_wave() -> Dataset:
    """A series with one input, which changes so slowly that each of the rules can follow it."""
    steps = np.arange(300)
    cause = Column(name="x", values=np.cos(steps / 7))
    wave = Column(name="y", role="target", values=np.sin(steps / 12) + 0.2 * cause.values)
    return Dataset.prepare(Table(columns=(cause, wave), lags={"y": (1, 2, 3)}), scaling="mapstd")


TEMPLATES = tuple(
    automatic_template(rule, "recurrent", order, _slow_wave)
    for order, rule in enumerate(
        (RepeatingModel, Autoregression, NonlinearAutoregression, ArxModel, NarxModel), 191
    )
)
