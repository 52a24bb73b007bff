"""The network editor: it keeps the drawing in step with the document, and dispatches input."""

from collections.abc import Mapping
from itertools import count

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QWheelEvent,
)

from annsim.gui.canvas.callout import Callout, make_callouts, place_callouts
from annsim.gui.canvas.commands import Commands
from annsim.gui.canvas.input import keyboard
from annsim.gui.canvas.input.pointer import Pointer
from annsim.gui.canvas.items.detail import SHORTEST_COLUMN, TALLEST_COLUMN
from annsim.gui.canvas.items.layer import FOOTER, HEADER
from annsim.gui.canvas.network_figure import NetworkFigure
from annsim.gui.canvas.scene import Activity, activity_of
from annsim.gui.canvas.selected import chosen_number
from annsim.gui.canvas.viewport import GRID, MARGIN, Viewport
from annsim.gui.canvas.wording import hint_for, menu_for
from annsim.gui.state.document import Document
from annsim.gui.state.selection import Selection
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.system.preferences import preferences
from annsim.gui.widgets.basic import new_menu
from annsim.gui.widgets.gestures import DIRECTIONS, Burst
from annsim.gui.widgets.hint import Hint, clearest_place, kept_inside
from annsim.i18n import _
from annsim.project.edits.neurons import Part
from annsim.project.edits.positions import Position, shifted
from annsim.project.project import Project

FIRST_LETTERS_OF_A_NUMBER = tuple("0123456789+-.,")
HINT_MILLISECONDS = 3000  # for a selected number, once the pointer is elsewhere


class Canvas(Viewport):
    """The widget in which the network is drawn and edited."""

    def __init__(self, document: Document, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.document, self._actions = document, actions
        self.setAccessibleName(_("Network"))
        self.setAcceptDrops(False)  # dropped files are for the window
        self.setMouseTracking(True)
        # These actions' keys mean something else in a table or a list, so they work only here.
        local = Qt.ShortcutContext.WidgetShortcut
        self.addActions([each for each in actions.values() if each.shortcutContext() == local])
        self.snaps = bool(preferences().value("snap", True, bool))
        self.commands, self.pointer = Commands(self), Pointer(self)
        self.callouts: list[Callout] = []
        self.hint = Hint(self)
        self._hinted: Part | None = None
        self._menu_at: QPoint | None = None  # while a context menu is open
        self._key_presses = Burst()
        self._newly_chosen = QTimer(self, singleShot=True, interval=HINT_MILLISECONDS)
        self._newly_chosen.timeout.connect(lambda: self._hinted and self.show_attention())
        document.selection_changed.connect(self._newly_chosen.start)
        self._updater = ViewUpdater(self, document, self._compute, self._show_activity)
        document.setup_changed.connect(self._rebuild)
        document.changed.connect(self._on_change)
        document.selection_changed.connect(self._show_selection)
        document.model_replaced.connect(self._on_open)
        document.hover.neuron_changed.connect(self.show_attention)
        document.hover.probe_changed.connect(self._updater.refresh)
        self.moved.connect(self._place_overlays)
        self._rebuild()

    def prepare_for_presenting(self) -> None:
        """Only show the network, as large as fits: no ports, buttons, callouts, hints or input."""
        self.drawing.look.is_presented = True
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.lay_out()

    # Following the document

    def _rebuild(self) -> None:
        document = self.document
        self.pointer.cancel()
        before = set(self.drawing.layers)
        self.drawing.show_network(document.project, {fault.layer for fault in document.faults})
        self._show_notes_and_faults(has_new_layer=len(set(self.drawing.layers) - before) == 1)

    def _show_notes_and_faults(self, has_new_layer: bool = False) -> None:
        self.pointer.cancel()
        self.drawing.show_notes(self.document.project.stickies)
        for callout in self.callouts:
            callout.hide()
            callout.deleteLater()
        self.callouts = [] if self.drawing.look.is_presented else make_callouts(self)
        strip = sum(callout.height() for callout in self.callouts if callout.is_strip)
        self.setViewportMargins(0, 0, 0, strip)
        self._show_selection()
        self.keep_in_sight(gently=has_new_layer)
        self._place_overlays()

    def _on_open(self) -> None:
        self.document.select(Selection())
        self.fit()

    def _on_change(self) -> None:
        project = self.document.project
        if not self.drawing.has_places_for(project.shown_model[0]):
            self._rebuild()
        elif project.stickies != tuple(note.sticky for note in self.drawing.notes):
            self._show_notes_and_faults()
        self.drawing.show_weights(project.shown_model[0])
        if self._hinted is not None:
            self._say_hint(self._hinted)

    def _compute(self, project: Project) -> Activity:
        return activity_of(project, self.document.hover.probe)

    def _show_activity(self, activity: Activity | None) -> None:
        assert activity is not None
        takes_more_room = activity.activations and not self.drawing.activity.activations
        self.drawing.show_activity(activity)
        if takes_more_room:
            self.keep_in_sight()

    def _show_selection(self) -> None:
        if not self.drawing.look.is_presented:
            self.drawing.show_selection(self.document.selection)
        self.show_attention()

    def show_attention(self) -> None:
        """Highlight the part under the pointer and the selected part, and show a hint for one."""
        document, drawing = self.document, self.drawing
        if drawing.look.is_presented:
            drawing.spotlight.aim(document.hover.neuron, [])
            return
        hovered, chosen = self.pointer.over.selection.part, document.selection.part
        marked = [] if self.pointer.drag else list(filter(None, {hovered, chosen}))
        drawing.spotlight.aim(document.hover.neuron, marked)
        number = chosen_number(document) if self._newly_chosen.isActive() else None
        hinted = None if self.pointer.drag else hovered or number
        is_there = (
            hinted and hinted.is_in(drawing.network) and hinted.is_in(document.project.network)
        )
        self._hinted = hinted if is_there else None
        if self._hinted is None:
            self.hint.hide()
        else:
            self._say_hint(self._hinted)
            self._place_hint(self._hinted)

    # The hint, the callouts and the menu

    def _say_hint(self, part: Part) -> None:
        is_chosen = part == self.document.selection.part
        self.hint.say(*hint_for(self.document.project, part, is_chosen))

    def _place_hint(self, part: Part) -> None:
        drawing = self.drawing
        items = [*drawing.layers.values(), *drawing.margins.values(), *drawing.links.values()]
        taken = [self.on_screen(item.sceneBoundingRect()) for item in [*items, *drawing.notes]]
        # The titles count extra, so that if something must be covered it is not a layer's name.
        taken += 9 * [self.on_screen(c.mapRectToScene(c.title)) for c in drawing.layers.values()]
        taken += [callout.geometry() for callout in self.callouts]
        subject = self.on_screen(drawing.bounds_of(part))
        place = clearest_place(
            self.hint.size(), subject, taken, self.viewport().rect(), corners=True
        )
        self.hint.move(place.topLeft())

    def say_at(self, at: QPoint, title: str, advice: str = "", is_refusal: bool = False) -> None:
        """Show the hint beside the pointer, until the pointer moves on to something else."""
        self._hinted = None
        self.hint.say(title, advice, is_refusal)
        place = QRect(at + QPoint(14, 18), self.hint.size())
        self.hint.move(kept_inside(place, self.viewport().rect()).topLeft())

    def _place_overlays(self) -> None:
        place_callouts(self)
        # The view also moves while a new network is being drawn, which may lack that part.
        if self._hinted is not None and self._hinted.is_in(self.drawing.network):
            self._place_hint(self._hinted)

    def show_menu(self, at: QPoint) -> None:
        menu = new_menu(self)
        for group in menu_for(self.document.selection):
            menu.addSeparator()
            menu.addActions([self._actions[name] for name in group])
        self._menu_at = at
        menu.destroyed.connect(self._forget_menu)
        menu.popup(self.viewport().mapToGlobal(at))

    def _forget_menu(self) -> None:
        self._menu_at = None

    # Where new things go

    def set_snapping(self, snaps: bool) -> None:
        self.snaps = snaps
        preferences().setValue("snap", snaps)

    def snapped(self, point: QPointF) -> Position:
        """A point of the scene, rounded to the grid if snapping is on."""
        step = GRID if self.snaps else 1
        return shifted((0.0, 0.0), (round(point.x() / step) * step, round(point.y() / step) * step))

    def shift_to_clear(self, cards: Mapping[str, QRectF]) -> QPointF:
        """The smallest sideways shift, in grid steps, that moves some cards clear of the rest."""
        others = [
            item.scene_card.adjusted(-MARGIN, 0, MARGIN, 0)
            for name, item in self.drawing.layers.items()
            if name not in cards
        ]
        ways = (QPointF(side * steps * GRID, 0) for steps in count() for side in (1, -1))
        return next(
            way
            for way in ways
            if not any(a.translated(way).intersects(b) for a in cards.values() for b in others)
        )

    def pointed_at(self) -> QPointF | None:
        """The point of the scene where the context menu was opened, or else where the pointer is.

        None if the pointer is off the canvas.
        """
        at = self.pointer.at if self._menu_at is None else self._menu_at
        return None if at is None else self.mapToScene(at)

    def spot(self) -> QPointF:
        """Where to put a new note: at the pointer, or else near the top left corner."""
        at = self.pointed_at()
        return self.mapToScene(2 * GRID, GRID) if at is None else at

    # As a figure

    def figure_size(self) -> QSize:
        """The size of the whole network, with its text at the usual size."""
        return NetworkFigure(self.document.project, self.drawing).extent.size().toSize()

    def render_figure(self, painter: QPainter, target_rect: QRectF | QRect) -> None:
        NetworkFigure(self.document.project, self.drawing).render(painter, QRectF(target_rect))

    # Events

    def lay_out(self) -> None:
        """Fit the columns of neurons to the canvas's height, so that the text need not shrink."""
        height = self.height() / self.drawing.look.legible_zoom
        room = (height - HEADER - FOOTER - 3 * MARGIN) // 10 * 10
        self.drawing.look.column = min(max(room, SHORTEST_COLUMN), TALLEST_COLUMN)
        self._rebuild()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.pointer.double_click(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer.hover(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.pointer.scroll_value(event):
            super().wheelEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Open the context menu for the menu key.

        The right button opens it only on release, since a press may begin a pan.
        """
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            place = keyboard.place_of(self, self.document.selection)
            self.show_menu(self.mapFromScene(place.center()))

    def _starts_a_number(self, event: QKeyEvent) -> bool:
        is_plain = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        is_number = is_plain and event.text() in FIRST_LETTERS_OF_A_NUMBER
        return is_number and chosen_number(self.document) is not None

    def event(self, event: QEvent) -> bool:
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and self._starts_a_number(event):
            event.accept()  # so a minus begins a value, and does not remove a neuron
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._starts_a_number(event):
            self.commands.type_in_place(event.text())
        elif event.key() in DIRECTIONS:
            gesture = self._key_presses.gesture(self.document.selection)
            keyboard.press_arrow(self, *DIRECTIONS[event.key()], gesture)
        else:
            event.ignore()
