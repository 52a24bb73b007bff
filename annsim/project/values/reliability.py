"""How far a model can be trusted on new rows: its 90% intervals, and where its data lies.

These are a few summary numbers, so a model that is passed on without its rows can keep them.
"""

from typing import Self

from pydantic import Field, NonNegativeFloat, model_validator

from annsim.data.coding import ColumnCoding
from annsim.limits import MAX_FORECAST
from annsim.value import NumberRows, Numbers, Value


class ErrorBand(Value):
    """Half the width of a quantity's 90% interval, as a smooth function of the prediction.

    With t running from 0 at the prediction `start` to 1 at `start + span`, and held between those,
    it is (a·(1 − t)² + b·2t(1 − t) + c·t²)², where a, b and c are the `coefficients`. For a target
    with a transform, all of this is on the transformed scale.
    """

    start: float
    span: float = Field(gt=0)
    coefficients: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat]


class TrainingRegion(Value):
    """An ellipsoid around the training rows. A row outside it is an unseen combination of inputs.

    With z = (coded inputs − `centre`)·`scales`, the squared Mahalanobis distance of a row is
    |z|² − |`axes`·z|², and the ellipsoid is where that is at most `bound`.
    """

    centre: Numbers
    scales: Numbers
    axes: NumberRows  # the directions in which the rows spread; the more so, the nearer to length 1
    bound: float

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if not (self.centre.size == self.scales.size == self.axes.shape[1] and len(self.axes)):
            raise ValueError("the parts of the training region do not fit together")
        return self


class ForecastSpread(Value):
    """How widely the paths of a forecast spread, as `project/prediction/bands.py` measures it."""

    series: tuple[str, ...] = Field(min_length=1)  # their names
    noise: NumberRows  # [series, target]: the deviation of each step's shock, in coded units
    # [series, target]: the share by which a shock's variance grows for each unit of the season.
    season_slopes: NumberRows
    drift: NonNegativeFloat  # that of a shock which lasts for a whole path, as a share of `noise`
    widening: NumberRows  # [i, target]: the factor on the band's width at 2^i steps ahead
    usual_steps: int = Field(ge=1, le=MAX_FORECAST)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        shape = len(self.series), self.widening.shape[1]
        if not (len(self.widening) and self.noise.shape == self.season_slopes.shape == shape):
            raise ValueError("the parts of the forecast's spread do not fit together")
        return self


class Reliability(Value):
    """What was measured about one model. It says nothing about any other weights."""

    model_key: str  # a hash of the network, its weights and its coding
    bands: tuple[ErrorBand | None, ...] = ()  # for each target; None where there is no interval
    region: TrainingRegion | None = None
    margin: NonNegativeFloat = 0  # the share of its range by which an input may pass either end
    # The targets' own values, if the network learns them without a season or as changes.
    targets: tuple[ColumnCoding, ...] = ()
    spread: ForecastSpread | None = None  # kept only by a model that is saved without its rows
