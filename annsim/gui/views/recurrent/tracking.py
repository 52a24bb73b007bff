"""A sequence and the model's estimate of it, on the data's own time axis."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QFontMetrics, QResizeEvent, QWheelEvent

from annsim.analysis.scores import sequences
from annsim.data.cells import Cell
from annsim.data.coding import NumberCoding
from annsim.data.column import Column
from annsim.data.sequences.time_axis import clock_of, date_ticks, positions
from annsim.data.split import SUBSET_TITLES, Subset
from annsim.formatting import short_number
from annsim.gui.plots.legend import Legend
from annsim.gui.plots.plot import some_rows
from annsim.gui.plots.row_pointer import RowGesture, RowPointer, cell_lines
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import model_kernels
from annsim.gui.system import theme
from annsim.gui.views.base import has_rows
from annsim.gui.views.plot_view import PlotView
from annsim.gui.views.scores.row_details import prediction_lines
from annsim.gui.views.target_choice import TargetChoice
from annsim.gui.widgets.basic import row
from annsim.gui.widgets.controls import Switch, small_button
from annsim.i18n import N_, _
from annsim.project.prediction.forecast import can_run_free
from annsim.project.project import Project
from annsim.project.runs.precompile import SEQUENCE

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

WHOLE_MINUTE = re.compile(r"(\d:\d\d):00$")
MOST_DRAWN = 1200
FEWEST_SHOWN = 10
ZOOM_PER_NOTCH = 1.3
FOLLOWED = 250  # time steps in sight while an online rule is watched in its first pass
ERROR_CAPTIONS = {
    Subset.training: N_("Training RMSE"),
    Subset.validation: N_("Validation RMSE"),
    Subset.test: N_("Test RMSE"),
}


@dataclass(frozen=True)
class TrackingPicture:
    """A target over time, with the estimates of the network and of the two baselines."""

    target: Column
    clock: Column | None
    times: np.ndarray  # the time column's values, or else the row numbers
    actual: np.ndarray
    estimates: dict[str, np.ndarray]  # by model
    subsets: np.ndarray  # −1 for a row that is left out
    judged_on: Subset
    errors: dict[str, float | None]
    caption: str
    now: int | None  # the row that an online rule learns from next


def _short(error: float | None) -> str:
    return short_number(error if error is None else float(f"{error:.3g}"))


def _without_repeated_days(ticks: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The ticks, with the date removed from each that has the same date as the one before."""
    shortened, last_day = [], None
    for at, text in ticks:
        day, _space, time = text.rpartition(" ")
        shortened.append((at, time if ":" in time and day == last_day else text))
        last_day = day
    return shortened


class Tracking(PlotView):
    """Plots a sequence and the model's estimate of it, one step ahead or running free."""

    name = "tracking"
    title = N_("Tracking")
    help = N_(
        "The measured target in grey, and the model's estimate in the colours of the subsets. One "
        "step predicts each value from measured ones. Free run feeds the model its own "
        "predictions from the start of each subset, which is the harder test. A network should "
        "beat both baselines: a linear model on the same inputs, and repeating the last value. "
        "The wheel zooms in time, and a double click shows all of it."
    )
    order = 170
    shows_fit = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        colours = theme.current()
        self.plot.bottom.is_time = True
        self._actual = self.plot.add_curve(colours.muted, 1)
        self._baseline_colours = {"linear": colours.negative, "repeat_last": colours.runs[5]}
        self.baselines = {
            name: self.plot.add_curve(colour, 1, dashed=True)
            for name, colour in self._baseline_colours.items()
        }
        self.curves = [self.plot.add_curve(colour, 1.5) for colour in colours.subsets]
        self._now = self.plot.add_curve(colours.text, 1, dashed=True)
        self.mode = Switch({"step": _("One step"), "free": _("Free run")})
        self.mode.switched.connect(self.updater.refresh)
        self.show_baselines = small_button(
            _("Baselines"), _("Draw the two simple models too"), True
        )
        self.show_baselines.toggled.connect(self._redraw)
        self._target = TargetChoice(self, NumberCoding)
        self.forecaster = small_button(_("Forecast…"), _("Predict the steps after the last row"))
        self.forecaster.clicked.connect(self._forecast)
        controls = (self.mode, self.show_baselines, self.forecaster, self._target)
        for place, control in enumerate(controls):
            self.top_row.insertWidget(place, control)
        self.scores = Legend()
        self.parts.addLayout(row(6, self.scores))
        self._zoom: tuple[float, float] | None = None  # the first and last row in sight
        self._in_sight = (0.0, 1.0)
        self.plot.viewport().installEventFilter(self)
        # A click cannot lead to a row, as a double click zooms out.
        self.pointer = RowPointer(self.plot, document, self._details, RowGesture.menu)
        self._on_actual, self._on_estimate = (self.pointer.add_unmarked() for _curve in range(2))

    @classmethod
    def applies(cls, project: Project) -> bool:
        data = project.data
        has_training_rows = data is not None and data.rows(Subset.training).size > 0
        return can_run_free(project) and has_rows(project) and has_training_rows

    @classmethod
    def needs(cls, project: Project) -> Iterable[str]:
        return [*model_kernels(project), SEQUENCE]

    def compute(self, project: Project) -> TrackingPicture:
        data, (weights, epoch) = project.dataset, project.shown_model
        names = [target.name for target in data.coding.targets]
        target = names.index(self._target.chosen) if self._target.chosen in names else 0
        is_free = self.mode.chosen == "free"
        tracks = sequences.tracks(project, weights, is_free)
        judged_on = [subset for subset in Subset if data.rows(subset).size][-1]
        errors = sequences.track_errors(data, tracks, data.rows(judged_on), target)
        caption, now = _("Epoch {epoch:,}"), None
        if (
            not is_free
            and (learned := sequences.online_estimates(project, tracks["network"])) is not None
        ):
            tracks, caption = tracks | {"network": learned}, _("Epoch {epoch:,}, online")
            now = int(data.rows(Subset.training)[project.position[1]])
        clock = clock_of(data.table.columns)
        return TrackingPicture(
            target=data.table.targets[target],
            clock=clock,
            times=positions(clock, data.table.n_rows),
            actual=np.where(data.table.excluded, np.nan, sequences.measured(data)[:, target]),
            estimates={name: track[:, target] for name, track in tracks.items()},
            subsets=np.where(data.usable, data.subsets, -1),
            judged_on=judged_on,
            errors=errors,
            caption=caption.format(epoch=epoch),
            now=now,
        )

    def draw(self, picture: TrackingPicture) -> None:
        rows = self._rows_in_sight(picture)
        times, actual = picture.times[rows], picture.actual[rows]
        low, high = np.nanmin(picture.actual), np.nanmax(picture.actual)
        room = 0.12 * (high - low) or 1.0
        low, high = low - room, high + room
        # A wild estimate is held at the edge, so that it is not hidden.
        shown = {name: each[rows].clip(low, high) for name, each in picture.estimates.items()}
        self._actual.setData(times, actual, connect="finite")
        self._on_actual.place(times, actual, rows)
        self._on_estimate.place(times, shown["network"], rows)
        for subset, curve in zip(Subset, self.curves, strict=True):
            own = np.where(picture.subsets[rows] == subset, shown["network"], np.nan)
            curve.setData(times, own, connect="finite")
        for name, curve in self.baselines.items():
            curve.setData(times, shown[name], connect="finite")
            curve.setVisible(self.show_baselines.isChecked())
        self._now.setData(picture.times[[picture.now or 0] * 2], np.array([low, high]))
        self._now.setVisible(picture.now is not None and picture.now > 0)
        across = picture.clock.title if picture.clock else _("time step")
        self.plot.name_axes(across, picture.target.title)
        self.plot.show_range((times[0], times[-1]), (low, high))
        self._label_dates(picture.clock, rows)
        self._show_legend(picture)

    def _details(self, row: int) -> list[str]:
        picture: TrackingPicture = self.drawn
        when = cell_lines([picture.clock] if picture.clock else [], row)
        return when + prediction_lines(picture.target, row, picture.estimates["network"][row])

    def _rows_in_sight(self, picture: TrackingPicture) -> np.ndarray:
        last = picture.times.size - 1
        first, end = self._zoom or (0, last)
        now = picture.now
        if self._zoom is None and now is not None and np.isnan(picture.estimates["network"][now]):
            first = now // FOLLOWED * FOLLOWED
            end = first + FOLLOWED
        first, end = self._in_sight = min(first, max(last - 1, 0)), min(end, last)
        actual = picture.actual[round(first) : round(end) + 1]
        return round(first) + some_rows(actual.size, actual, most=MOST_DRAWN)

    def _label_dates(self, clock: Column | None, rows: np.ndarray) -> None:
        def ticks_at(count: int) -> list[tuple[int, str]]:
            dated = date_ticks(clock, rows, count)
            return _without_repeated_days([(at, WHOLE_MINUTE.sub(r"\1", t)) for at, t in dated])

        small = theme.current().small
        metrics = QFontMetrics(theme.font(small))
        widest = max((metrics.horizontalAdvance(text) for _at, text in ticks_at(3)), default=0)
        room = self.plot.width() - self.plot.left.maximumWidth()
        ticks = ticks_at(max(int(room / (widest + 2.5 * small)), 1))
        self.plot.bottom.setTicks([ticks] if ticks else None)

    def _show_legend(self, picture: TrackingPicture) -> None:
        colours = theme.current()
        self.caption.setText(picture.caption)
        shades = {"network": colours.subsets[picture.judged_on], **self._baseline_colours}
        errors = [
            (shades[name], f"{_(title)} {_short(picture.errors[name])}")
            for name, title in sequences.MODEL_TITLES.items()
        ]
        before = [(colours.muted, _("measured")), ("", _(ERROR_CAPTIONS[picture.judged_on]))]
        self.scores.show_entries([*before, *errors], "line")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def _forecast(self) -> None:
        cast("MainWindow", self.window()).commands["forecast"].trigger()

    def _redraw(self) -> None:
        if self.drawn is not None:
            self.draw(self.drawn)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonDblClick:
            self._zoom = None
        elif isinstance(event, QWheelEvent) and self.drawn is not None:
            times, (first, end) = self.drawn.times, self._in_sight
            at = float(np.searchsorted(times, self.plot.value_at(event.position())[0]))
            factor = ZOOM_PER_NOTCH ** (-event.angleDelta().y() / 120)
            factor = max(factor, FEWEST_SHOWN / max(end - first, 1))
            first, end = max(at + (first - at) * factor, 0), at + (end - at) * factor
            self._zoom = None if first == 0 and end >= times.size - 1 else (first, end)
        else:
            return False
        self._redraw()
        return True

    def rows(self, picture: TrackingPicture) -> Iterable[Sequence[Cell]]:
        clock, titles = picture.clock, [*map(_, SUBSET_TITLES.values()), ""]
        models = [_(title) for title in sequences.MODEL_TITLES.values()]
        yield [clock.name if clock else _("time step"), picture.target.name, *models, _("subset")]
        numbers = np.column_stack([picture.actual, *picture.estimates.values()])
        for place, cells in enumerate(np.where(np.isfinite(numbers), numbers, None).tolist()):  # type: ignore[call-overload]
            time = clock.text_at(place) if clock else place + 1
            yield [time, *cells, titles[picture.subsets[place]]]
