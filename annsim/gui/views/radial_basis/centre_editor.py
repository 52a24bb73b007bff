"""Dragging the centres and the widths of a radial layer on a plot."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from annsim.gui.plots.plot import Plot
from annsim.gui.plots.row_pointer import REACH
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.views.point_editor import PAGE_STEPS
from annsim.gui.widgets.gestures import ARROWS
from annsim.i18n import _
from annsim.project.edits.centres import Centres, move_centre, set_spread

CENTRE = -1  # a handle is the centre, or else the number of the input whose width it sets
WIDER: dict[int, float] = {Qt.Key.Key_Plus: 1.1, Qt.Key.Key_Equal: 1.1, Qt.Key.Key_Minus: 1 / 1.1}


class CentreEditor(QObject):
    """Draws a radial layer's centres and handles, and turns drags and keys into edits of them.

    `on_choice` is called when another unit is chosen.
    """

    def __init__(self, plot: Plot, document: Document, on_choice: Callable[[], None]) -> None:
        super().__init__(plot)
        self._plot, self._document, self._on_choice = plot, document, on_choice
        self._centres = Centres(np.zeros(0, int), np.zeros((0, 1)), np.zeros((0, 1)))
        self._floor = self._peak = 0.0  # with one input, the heights between which bumps are drawn
        self._unit: int | None = None
        self._held: tuple[int, object] | None = None  # a handle, and its gesture
        self._grip = QPointF()
        colours = theme.current()
        self._dots = plot.add_points(colours.text, 8, colours.surface)
        self._dots.setZValue(100)
        self._handles = plot.add_rings(12, colours.surface)
        plot.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        plot.setAccessibleName(_("Centres"))
        plot.setAccessibleDescription(
            _("Page Down picks a centre and arrows move it. Plus and minus change its width.")
        )
        plot.installEventFilter(self)
        plot.viewport().installEventFilter(self)

    @property
    def chosen(self) -> int | None:
        """The index of the chosen unit among the centres on show."""
        rows = np.flatnonzero(self._centres.units == self._unit)
        return int(rows[0]) if rows.size else None

    def show_centres(self, centres: Centres, floor: float, peak: float) -> None:
        self._centres, self._floor, self._peak = centres, floor, peak
        self._dots.place(*self._points().T)
        handles = self.handles()
        self._handles.setData(
            pos=np.reshape([*handles.values()], (-1, 2)),
            symbol=["o" if handle == CENTRE else "s" for handle in handles],
            size=[12 if handle == CENTRE else 9 for handle in handles],
        )

    def _points(self) -> np.ndarray:
        places = self._centres.places
        return np.column_stack([places, np.full(len(places), self._peak)])[:, :2]

    def handles(self) -> dict[int, np.ndarray]:
        """The positions of the chosen unit's handles, in the plot's units."""
        if (row := self.chosen) is None:
            return {}
        centre, spreads = self._points()[row], self._centres.spreads[row]
        handles = {CENTRE: centre}
        for column in range(spreads.size):
            low, high = self._plot.viewRange()[column]
            inwards = 1 if centre[column] < (low + high) / 2 else -1
            handles[column] = centre.copy()
            handles[column][column] = self._centres.edge(row, inwards)[column]
        if spreads.size == 1:
            handles[0][1] = (self._floor + self._peak) / 2
        return handles

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() != QEvent.Type.KeyRelease:
            return self._on_key(event)
        if not isinstance(event, QMouseEvent):
            return False
        pixel = event.position()
        if event.type() == QEvent.Type.MouseButtonRelease:
            self._held = None
        elif event.type() != QEvent.Type.MouseMove:
            if event.button() == Qt.MouseButton.LeftButton:
                self._take_hold(pixel)
        elif self._held is not None:
            self._drag(*self._held, pixel + self._grip)
        else:
            shapes = Qt.CursorShape
            shape = shapes.OpenHandCursor if self._found_at(pixel) else shapes.ArrowCursor
            self._plot.viewport().setCursor(shape)
        return True

    def _found_at(self, pixel: QPointF) -> tuple[int, int] | None:
        """The row and the handle nearest to the mouse, if any is within reach."""
        handles, points = self.handles(), self._points()
        meanings = [(self.chosen or 0, handle) for handle in handles]
        meanings += [(row, CENTRE) for row in range(len(points))]
        x, y = self._plot.pixels_of(*np.vstack([*handles.values(), points]).T)
        gaps = np.hypot(x - pixel.x(), y - pixel.y())
        return meanings[gaps.argmin()] if (gaps <= REACH).any() else None

    def _pixel_of(self, handle: int) -> QPointF:
        return QPointF(*self._plot.pixels_of(*self.handles()[handle]))

    def _take_hold(self, pixel: QPointF) -> None:
        found = self._found_at(pixel)
        self._choose(found[0] if found else None)
        if found:
            self._held, self._grip = (found[1], object()), self._pixel_of(found[1]) - pixel

    def _choose(self, row: int | None) -> None:
        self._unit = None if row is None else int(self._centres.units[row])
        self._on_choice()

    def _drag(self, handle: int, gesture: object, pixel: QPointF) -> None:
        if (row := self.chosen) is None:
            return
        place, centre = np.array(self._plot.value_at(pixel)), self._centres.places[row]
        if handle == CENTRE:
            place = np.clip(place, *np.transpose(self._plot.viewRange()))[: centre.size]
            move = partial(move_centre, unit=self._centres.units[row], place=place)
            self._document.edit(_("Move a centre"), move, gesture)
        else:
            spread = self._centres.spreads_to(row, place[: centre.size])[handle]
            self._widen(row, handle, spread, gesture)

    def _widen(self, row: int, column: int, spread: float, gesture: object) -> None:
        widen = partial(set_spread, unit=self._centres.units[row], column=column, spread=spread)
        self._document.edit(_("Change a width"), widen, gesture)

    def _on_key(self, event: QKeyEvent) -> bool:
        key, row, n_units = event.key(), self.chosen, self._centres.units.size
        has_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier  # as in zooming
        if key not in (*ARROWS, *PAGE_STEPS, *WIDER) or has_control or not n_units:
            return False
        event.accept()
        if event.type() == QEvent.Type.ShortcutOverride:
            return True
        if row is None or key in PAGE_STEPS:
            self._choose(0 if row is None else (row + PAGE_STEPS[key]) % n_units)
        elif key in ARROWS:
            self._drag(CENTRE, ("nudge", row), self._pixel_of(CENTRE) + QPointF(*ARROWS[key]))
        else:
            for column, spread in enumerate(self._centres.spreads[row]):
                self._widen(row, column, spread * WIDER[key], ("widen", row))
        return True
