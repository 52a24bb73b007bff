"""The error over two weights, as contours or in 3-D, with the run's path on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QSize, Qt
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QShowEvent, QWheelEvent

from annsim.analysis.contours import contour, heights_at
from annsim.analysis.model.error_surface import (
    MOST_WEIGHTS,
    Surface,
    Window,
    error_surface,
    fitting_window,
    measure_of,
    path_of,
)
from annsim.data.cells import Cell
from annsim.data.split import Subset
from annsim.gui.plots.items import image_of
from annsim.gui.plots.legend import ColourBar
from annsim.gui.plots.surface_3d import Surface3D, SurfaceMesh
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import training_kernels
from annsim.gui.system import theme
from annsim.gui.views.base import has_rows
from annsim.gui.views.square import SquareView
from annsim.gui.views.training.weight_choice import WeightChoice
from annsim.gui.widgets.basic import ShortLabel, boxed, row
from annsim.gui.widgets.controls import Switch, small_button, stack
from annsim.gui.widgets.gestures import ARROWS
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import N_, _
from annsim.network.layout import Layout
from annsim.project.edits.weight_table import started_from
from annsim.project.model import learned_targets
from annsim.project.project import Project
from annsim.rules.measures import ERRORS

SHADES = 128
FARTHEST = 1e9  # beyond which rounding would decide where a step crosses the plot
CONTROLS_WIDTH = 23  # digits
LEVELS = np.linspace(0, 1, 13)[1:-1]
ZOOM_KEYS: dict[int, float] = {Qt.Key.Key_Plus: 0.5, Qt.Key.Key_Equal: 0.5, Qt.Key.Key_Minus: 2}


def _scale() -> np.ndarray:
    """The colour scale: deep blue where the error is low, fading as it rises."""
    low, paper = theme.rgb(theme.current().positive), theme.rgb(theme.current().surface)
    return paper + (low - paper) * np.linspace(1, 0.18, SHADES)[:, None]


def _steps_in_square(points: np.ndarray) -> np.ndarray:
    """The part of each step of a path that lies in the square from −1 to 1, as its two ends.

    A diverging run flies too far off for Qt to draw. This is Liang and Barsky's clipping.
    """
    points = np.where(np.abs(points) < FARTHEST, points, np.nan)
    starts, steps = points[:-1], np.diff(points, axis=0)
    with np.errstate(all="ignore"):
        first, last = np.sort([(-1 - starts) / steps, (1 - starts) / steps], axis=0)
    shares = np.column_stack([first.max(axis=1).clip(min=0), last.min(axis=1).clip(max=1)])
    crosses = shares[:, 0] <= shares[:, 1]
    return starts[crosses, None] + shares[crosses, :, None] * steps[crosses, None]


@dataclass(frozen=True)
class SurfacePicture:
    """An error surface with its colours and contour lines, ready to draw."""

    surface: Surface
    heights: np.ndarray  # from 0 to 1
    colours: np.ndarray
    image: QImage
    lines: np.ndarray

    @classmethod
    def of(cls, surface: Surface) -> "SurfacePicture":
        heights = (surface.errors - surface.errors.min()) / (np.ptp(surface.errors) or 1)
        roots = np.sqrt(heights)  # which spaces the rings of a quadratic bowl evenly
        shades = (roots * (SHADES - 1)).astype(np.intp)
        across, up = surface.axes
        lines = np.concatenate([contour(across, up, heights, level**2) for level in LEVELS])
        return cls(surface, heights, _scale()[shades], image_of(_scale(), shades), lines)


@dataclass(frozen=True)
class SurfaceWithPath:
    """The picture of the Surface tab: the surface, the run's path, and the weights' names."""

    shaded: SurfacePicture
    path: np.ndarray
    names: tuple[str, str]


class ErrorSurface(SquareView):
    """The Surface tab, in which a click starts a new run from that pair of weights."""

    name = "surface"
    title = N_("Surface")
    help = N_(
        "The training error as two weights vary and the others stay as they are, with the path "
        "that the two have taken. Click to start a new run from that point. The wheel zooms, and "
        "in 3-D a drag turns it."
    )
    order = 310

    def __init__(self, document: Document) -> None:
        super().__init__(document, side_width=7, grid=False)
        colours, plot = theme.current(), self.plot
        self._image, self._lines = plot.add_image(), plot.add_segments(colours.surface)
        self._lines.setOpacity(0.7)
        self._lowest = plot.add_points(colours.text, 4, colours.text)
        self.path = plot.add_segments(colours.negative, 2)
        self._start = plot.add_points(colours.surface, 6, colours.negative)
        self._now = plot.add_points(colours.negative, 10, colours.surface)
        plot.setAccessibleName(_("Error surface; the arrow keys move the start"))
        plot.viewport().setCursor(Qt.CursorShape.CrossCursor)
        plot.installEventFilter(self)
        plot.viewport().installEventFilter(self)
        self.relief = Surface3D()
        self.relief.installEventFilter(self)
        self.relief.picked.connect(self._start_at)
        self.across.insertWidget(1, self.relief, 1000)
        self.switch = Switch({"contours": _("Contours"), "relief": _("3-D")})
        self.fit_button = small_button(_("Centre"), _("Bring the path into sight; the wheel zooms"))
        self.choice = WeightChoice(self)
        self._note, self._is_sampled = ShortLabel(look="caption"), False
        self._bar = ColourBar(image_of(_scale(), np.arange(SHADES)[::-1, None]))
        self.side.addWidget(self._bar, 100)
        self.side.addStretch(1)
        buttons = row(self.switch, None, self.fit_button, spacing=0)
        self._each_control = row(buttons, *self.choice.lists, self._note, None, spacing=3)
        self._controls = boxed(self._each_control)
        self._controls.setMinimumWidth(1)
        self.parts.insertWidget(0, self._controls)
        self._room = QSize()
        self._shaded: SurfacePicture | None = None  # the latest that was worked out
        self._painted: SurfacePicture | None = None
        self._window: Window | None = None  # set by zooming; otherwise it follows the path
        self._fits_asked = self._fits_done = 0
        self._show_mode()
        self.switch.switched.connect(self._show_mode)
        self.fit_button.clicked.connect(self._fit)
        self.choice.changed.connect(self._fit)
        document.model_replaced.connect(self._fit)
        document.setup_changed.connect(self._follow)

    @classmethod
    def applies(cls, project: Project) -> bool:
        network, data = project.network, project.data
        return (
            bool(has_rows(project) and learned_targets(project))
            and data is not None
            # It is drawn from a sample of the rows, which cannot feed each other.
            and not (network.is_recurrent or project.stage.rule.runs_free)
            and data.rows(Subset.training).size > 0
            and network.n_weights <= MOST_WEIGHTS
            and Layout(network).existing().sum() >= 2
        )

    @classmethod
    def needs(cls, project: Project) -> Iterable[str]:
        return training_kernels(project)

    def compute(self, project: Project) -> SurfaceWithPath | None:
        pair, names, asked = self.choice.pair, self.choice.names, self._fits_asked
        if max(pair) >= project.network.n_weights:  # the pair belongs to a newer network
            return None
        path, window = path_of(project, pair), self._window
        old = self._shaded.surface if self._shaded and asked == self._fits_done else None
        if not (old and old.still_holds(project, pair) and window in (None, old.window)):
            if window is None and old and old.pair == pair and old.window.holds(path[-1]):
                window = old.window
            surface = error_surface(project, pair, window or fitting_window(project, pair))
            self._shaded, self._fits_done = SurfacePicture.of(surface), asked
        assert self._shaded is not None
        return SurfaceWithPath(self._shaded, path, (names.get(pair[0], ""), names.get(pair[1], "")))

    def draw(self, picture: SurfaceWithPath) -> None:
        shaded, surface = picture.shaded, picture.shaded.surface
        (across, up), window = surface.axes, surface.window
        self.plot.name_axes(*picture.names)
        if shaded is not self._painted:
            self._painted = shaded
            self._image.place(shaded.image, across, up)
            self._lines.place(shaded.lines)
            self._lowest.place(*surface.lowest[:, None])
            self.plot.show_range(across[[0, -1]], up[[0, -1]])
            self.keep_in_proportion()
            self._bar.show_values(
                surface.errors.min() + np.ptp(surface.errors) * np.array([0, 0.25, 1])
            )
            self._describe(surface)
        centre = np.array([window.across, window.up])
        offsets = (picture.path - centre) / window.reach
        self.path.place(centre + window.reach * _steps_in_square(offsets))
        self._start.place(*picture.path[:1].T)
        self._now.place(*picture.path[-1:].T)
        over = np.column_stack([offsets, heights_at(shaded.heights, offsets)])
        over[np.abs(offsets).max(axis=1) > 1] = np.nan
        mesh = SurfaceMesh(shaded.heights, shaded.colours, over, surface.axes, picture.names)
        self.relief.show_mesh(mesh)

    def keep_in_proportion(self) -> None:
        """Put the controls beside the plot in a wide, low view, and otherwise above it."""
        width = digits_width(CONTROLS_WIDTH, theme.current().small)
        is_low = self.width() > self.height() + 1.8 * width
        stack(self.parts, not is_low)
        stack(self._each_control, is_low)
        self._controls.setMaximumWidth(width if is_low else self.maximumWidth())
        above = self._controls.sizeHint().height()
        self._room = self.size() - (QSize(width, 0) if is_low else QSize(0, above))
        super().keep_in_proportion()

    def room(self) -> QSize:
        return self._room

    def _describe(self, surface: Surface) -> None:
        project = surface.project
        measure = ERRORS[measure_of(project).name].title
        total = project.dataset.rows(Subset.training).size
        self.caption.setText(_("Training {measure}").format(measure=measure))
        sample = _("On {some:,} of {total:,} rows").format(some=surface.n_rows, total=total)
        self._is_sampled = surface.n_rows < total
        self._note.setText(sample if self._is_sampled else _("Click to start there."))

    def set_export_mode(self, is_figure: bool) -> None:
        self._note.setHidden(is_figure and not self._is_sampled)

    def rows(self, picture: SurfaceWithPath) -> Iterable[Sequence[Cell]]:
        surface = picture.shaded.surface
        columns = [*np.meshgrid(*surface.axes), surface.errors]
        headings = [*picture.names, ERRORS[measure_of(surface.project).name].title]
        return [headings, *np.column_stack([each.ravel() for each in columns]).tolist()]

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.choice.follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        drawn: SurfaceWithPath | None = self.drawn
        if drawn is None:
            return False
        is_flat, window = watched is not self.relief, drawn.shaded.surface.window
        window, centre = self._window or window, (window.across, window.up)
        if isinstance(event, QWheelEvent):
            about = self.plot.value_at(event.position()) if is_flat else centre
            self._show_window(window.zoomed(2 ** (-event.angleDelta().y() / 240), about))
            return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in ZOOM_KEYS:
                self._show_window(window.zoomed(ZOOM_KEYS[event.key()], centre))
                return True
            if is_flat and event.key() in ARROWS:
                now = self.document.project.weights[list(drawn.shaded.surface.pair)]
                pixel = QPointF(*self.plot.pixels_of(*now)) + QPointF(*ARROWS[event.key()])
                self._start_at(*self.plot.value_at(pixel), gesture="nudge the start")
                return True
        if is_flat and isinstance(event, QMouseEvent):
            if clicked := self.plot.clicked_value(event):
                self._start_at(*clicked)
            return True
        return False

    def _start_at(self, across: float, up: float, gesture: object = None) -> None:
        surface = self.drawn and self.drawn.shaded.surface
        if surface and surface.project.network is self.document.project.network:
            digits = 2 - int(np.floor(np.log10(surface.window.reach)))
            values = round(across, digits), round(up, digits)
            start = partial(started_from, places=surface.pair, values=values)
            self.document.edit(_("Start here"), start, gesture)

    def _show_mode(self) -> None:
        self.plot.setVisible(self.switch.chosen == "contours")
        self.relief.setVisible(self.switch.chosen == "relief")

    def _show_window(self, window: Window | None) -> None:
        self._window = window
        self.updater.refresh()

    def _fit(self) -> None:
        self._fits_asked += 1
        self._show_window(None)

    def _follow(self) -> None:
        if self.isVisible():
            self.choice.follow()
