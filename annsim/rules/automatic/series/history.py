"""`SeriesHistory`: the training rows of a sequence, as the arrays that its models learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.data.coding import unit_lines, with_units
from annsim.data.dataset import Dataset
from annsim.data.split import Subset


@dataclass(frozen=True)
class SeriesHistory:
    """The training rows in time order, one series after another, and not scaled.

    Seasons, transforms and differences have been applied, so these are the values that are learned.
    """

    inputs: np.ndarray  # [row, input unit]
    targets: np.ndarray  # [row, output]
    is_known: np.ndarray  # for each of `inputs`; False where the coding has filled it in
    series: np.ndarray  # the number of each row's series
    lags: np.ndarray  # of each input unit
    own_lags: list[dict[int, int]]  # for each output, the input unit of each of its own lags
    are_changes: list[bool]  # for each output, whether it has differences
    input_lines: np.ndarray  # the coding's centres and spreads: see `unit_lines`
    target_lines: np.ndarray

    @classmethod
    def of(cls, data: Dataset) -> Self:
        table, coding, rows = data.table, data.coding, data.rows(Subset.training)
        rows = rows[np.argsort(table.timeline.slots[rows])]
        input_lines, target_lines = unit_lines(coding.inputs), unit_lines(coding.targets)
        coded_targets = data.targets(np.tile([-np.inf, np.inf], (coding.n_outputs, 1)))
        own_lags: dict[str, dict[int, int]] = {column.name: {} for column in table.targets}
        for tap, (_coding, units) in zip(table.taps, with_units(coding.inputs), strict=True):
            own_lags.get(tap.column, {})[tap.lag] = units.start
        widths = [each.width for each in coding.inputs]
        is_known = np.column_stack([~column.missing[rows] for column in table.inputs])
        return cls(
            inputs=input_lines[0] + input_lines[1] * data.inputs[rows],
            targets=target_lines[0] + target_lines[1] * coded_targets[rows],
            is_known=np.repeat(is_known, widths, axis=1),
            lags=np.repeat([tap.lag for tap in table.taps], widths),
            series=table.timeline.series[table.timeline.slots[rows]],
            own_lags=list(own_lags.values()),
            are_changes=[table.series_steps(column).has_differences for column in table.targets],
            input_lines=input_lines,
            target_lines=target_lines,
        )

    @property
    def centres(self) -> np.ndarray:
        """The centre of each output's coding."""
        return np.asarray(self.target_lines[0])

    def coded(self) -> tuple[np.ndarray, np.ndarray]:
        """The inputs and the targets as the network has them."""
        pairs = (self.inputs, self.input_lines), (self.targets, self.target_lines)
        inputs, targets = (
            (a - line[0]) / np.where(line[1] > 0, line[1], np.inf) for a, line in pairs
        )
        return inputs, targets

    def coded_link(self, slopes: np.ndarray, intercepts: np.ndarray) -> list[np.ndarray]:
        """The weights and biases with which a network gives slopes·inputs + intercepts."""
        (input_centres, input_spreads), (centres, spreads) = self.input_lines, self.target_lines
        spreads = np.where(spreads > 0, spreads, np.inf)  # a constant target is coded as 0
        biases = (intercepts + slopes @ input_centres - centres) / spreads
        return [slopes * input_spreads / spreads[:, None], biases]
