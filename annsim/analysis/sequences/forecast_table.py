"""One series' forecast as a table to read, for the window and the report."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annsim.analysis.summary import rounded_alike
from annsim.data.column import Column
from annsim.i18n import _
from annsim.project.prediction.forecast import SeriesForecast


@dataclass(frozen=True)
class ForecastCells:
    """The time, the inputs, and each target with the ends of its band. A row is a step."""

    part: SeriesForecast
    columns: list[Column]
    reaches: dict[int, float]  # by column: the size that sets the decimals of a forecast number

    @classmethod
    def of(cls, part: SeriesForecast) -> Self:
        clock, reaches = part.clock, dict[int, float]()
        columns = [clock.but(values=clock.values[part.history.n_rows :])] if clock else []
        columns += part.inputs
        for at, target in enumerate(part.history.targets):
            own, low, high = (
                [target.but(values=part.values[:, at])],
                part.low[:, at],
                part.high[:, at],
            )
            if np.isfinite(low).any():
                own += [
                    Column(name=_("90% from"), values=low),
                    Column(name=_("90% to"), values=high),
                ]
                reach = float(np.fmin.reduce(high - low)) / 2
                reaches |= dict.fromkeys(range(len(columns), len(columns) + 3), reach)
            columns += own
        return cls(part, columns, reaches)

    @property
    def headings(self) -> list[str]:
        return [column.title for column in self.columns]

    def text(self, step: int, place: int) -> str:
        """A cell, with the decimals that give half of the narrowest band two digits."""
        column = self.columns[place]
        if column.is_text or column.missing_at(step):
            return column.text_at(step)
        if self.reaches.get(place, 0) > 1e-6 * abs(column.values[step]):
            return rounded_alike([column.values[step]], self.reaches[place])[0]
        is_forecast = column.role == "target" or place in self.reaches
        return f"{column.values[step]:.{6 if is_forecast else 10}g}"  # ten hide binary rounding
