"""`TrainingRuns`: a plant's training rows as free runs, which trainlm can learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.data.coding import UNBOUNDED
from annsim.data.dataset import Dataset
from annsim.data.sequences.feedback import feed_sources, feeds_of
from annsim.data.split import Subset
from annsim.engine.passes.error import ErrorFunction, error_on
from annsim.engine.passes.plan import FEED, MEASURED, Feedback, Samples, make_plan
from annsim.job_control import JobControl
from annsim.network.model import Network
from annsim.rules.automatic.training import trained_weights
from annsim.rules.second_order.levenberg_marquardt import LevenbergMarquardt

N_PIECES = 8  # that are taken from a log that is too long to use whole


def spread_pieces(n_rows: int, most: int) -> np.ndarray:
    """The places of at most `most` of some rows, as a few unbroken pieces from all along them."""
    if n_rows <= most:
        return np.arange(n_rows)
    length = most // N_PIECES
    starts = np.linspace(0, n_rows - length, N_PIECES).astype(int)
    return (starts[:, None] + np.arange(length)).ravel()


@dataclass(frozen=True)
class TrainingRuns:
    """Coded training rows in time order, and which of their inputs are the model's own outputs."""

    inputs: np.ndarray
    targets: np.ndarray
    feedback: Feedback

    @classmethod
    def of(cls, data: Dataset, most: int) -> Self:
        """At most `most` of the training rows. A run begins afresh wherever some are left out."""
        rows = data.rows(Subset.training)
        rows = rows[np.argsort(data.table.timeline.slots[rows])][spread_pieces(rows.size, most)]
        ranges = np.tile(UNBOUNDED, (data.coding.n_outputs, 1))
        feeds = np.array(feeds_of(data, ranges), FEED)
        places = np.full(data.table.n_rows + 1, MEASURED)  # the last is for a source that is none
        places[rows] = np.arange(rows.size)
        sources = places[feed_sources(data, feeds["lag"])[rows]]
        return cls(data.inputs[rows], data.targets(ranges)[rows], Feedback(feeds, sources))

    def trained(
        self,
        network: Network,
        start: np.ndarray,
        epochs: int,
        control: JobControl,
        penalties: np.ndarray | None = None,
    ) -> np.ndarray:
        """The weights that trainlm finds for the summed free-run error plus Σ penalty·w²."""
        rule = LevenbergMarquardt(perf="sse", decay=float(penalties is not None), free_run=True)
        rows = self.inputs, self.targets
        return trained_weights(
            network,
            rule,
            start,
            *rows,
            epochs,
            control,
            feedback=self.feedback,
            penalised=penalties,
        )

    def error(self, network: Network, weights: np.ndarray) -> float:
        """The mean squared error of the free runs."""
        plan = make_plan(network, len(self.inputs), self.feedback)
        samples = Samples(*map(np.ascontiguousarray, (self.inputs, self.targets)))
        rows = np.arange(len(self.inputs))
        return float(error_on(plan, weights, samples, rows, ErrorFunction.mse.value))
