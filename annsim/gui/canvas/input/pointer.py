"""What the mouse does on the canvas: hovering, clicking, starting drags, and scrolling a value."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from annsim.gui.canvas import selected
from annsim.gui.canvas.input.drags import Drag, Move, Pan, RubberBand, Wire
from annsim.gui.canvas.scene import Hit
from annsim.gui.state.selection import Selection
from annsim.gui.widgets.gestures import Burst
from annsim.project.edits import neurons
from annsim.project.edits.neurons import Neuron

if TYPE_CHECKING:
    from annsim.gui.canvas.canvas import Canvas

Button, Key = Qt.MouseButton, Qt.KeyboardModifier
ADDING = Key.ControlModifier | Key.ShiftModifier
NOTCH, SCROLL_STEP, FINE_SCROLL_STEP = 120, 0.1, 0.01
SCROLL_REACH = 40  # pixels from the click, within which the wheel still changes that value


@dataclass(frozen=True)
class Press:
    """A press of a mouse button, and what was under the pointer."""

    at: QPoint
    button: Qt.MouseButton
    keys: Qt.KeyboardModifier
    hit: Hit

    def is_within(self, pixels: int, of: QPoint) -> bool:
        return (of - self.at).manhattanLength() < pixels


class Pointer:
    """Turns the canvas's mouse events into hovering, selections and drags."""

    def __init__(self, canvas: "Canvas") -> None:
        self._canvas, self._document = canvas, canvas.document
        self.at: QPoint | None = None  # None while it is off the canvas
        self.over = Hit()
        self.drag: Drag | None = None
        self._press: Press | None = None  # while a button is down
        self._last_click: Press | None = None
        self._scrolling = Burst()

    def _hit(self, at: QPoint) -> Hit:
        # A card that grows moves its buttons, so a pointer that has not moved still counts as on
        # the button that it last clicked.
        if (last := self._last_click) and last.hit.step:
            is_still = last.is_within(QApplication.startDragDistance(), at)
            if is_still and last.hit.layer in self._canvas.drawing.layers:
                return last.hit
            self._last_click = None
        return self._canvas.drawing.hit(self._canvas.mapToScene(at))

    def hover(self, at: QPoint | None) -> None:
        self.at, was = at, self.over
        self.over = Hit() if at is None or self.drag else self._hit(at)
        part = self.over.selection.part
        if isinstance(part, Neuron) or isinstance(was.selection.part, Neuron):
            self._document.hover.point_at(part if isinstance(part, Neuron) else None)
        shape = Qt.CursorShape.ArrowCursor
        if self.over.is_port or isinstance(self.drag, Wire):
            shape = Qt.CursorShape.CrossCursor
        elif self.over.step or part:
            shape = Qt.CursorShape.PointingHandCursor
        self._canvas.viewport().setCursor(shape)
        if self.over != was:
            self._canvas.show_attention()

    def cancel(self) -> None:
        drag, self.drag, self._press = self.drag, None, None
        if drag is not None:
            drag.clear()
            self._canvas.show_attention()

    def press(self, event: QMouseEvent) -> None:
        self.cancel()
        self._canvas.setFocus()  # first, since it ends any typing, and that may be an edit
        at = event.position().toPoint()
        self._press = Press(at, event.button(), event.modifiers(), self._hit(at))

    def move(self, event: QMouseEvent) -> None:
        at, press = event.position().toPoint(), self._press
        if press is None:
            self.hover(at)
            return
        if self.drag is None and not press.is_within(QApplication.startDragDistance() // 2, at):
            self.drag = self._begin_drag(press)
            self.hover(at)
            self._canvas.show_attention()
        if self.drag is not None:
            self.drag.move(at)

    def _begin_drag(self, press: Press) -> Drag:
        canvas, hit, chosen = self._canvas, press.hit, self._document.selection
        if press.button != Button.LeftButton or press.keys & Key.AltModifier:
            return Pan(canvas, press.at)
        if hit.is_port and hit.layer:
            return Wire(canvas, press.at, hit.layer)
        if isinstance(hit.selection.part, Neuron):
            return Wire(canvas, press.at, hit.selection.part)
        kept = chosen if press.keys & ADDING else Selection()
        if not (hit.layer or hit.selection.notes):
            return RubberBand(canvas, press.at, kept)
        self._document.select((chosen if hit.selection in chosen else kept).joined(hit.selection))
        return Move(canvas, press.at, hit.selection)

    def release(self, event: QMouseEvent) -> None:
        at, press, drag = event.position().toPoint(), self._press, self.drag
        self.cancel()
        if press is not None and drag is None:
            self._click(press)
        self.hover(at)
        if drag is not None:
            drag.finish(at)

    def _click(self, press: Press) -> None:
        self._last_click = press
        hit, chosen, select = press.hit, self._document.selection, self._document.select
        if press.button == Button.RightButton:
            # On one of several selected things, the menu is for them all.
            if not (len(chosen) > 1 and hit.selection and hit.selection in chosen):
                select(hit.selection)
            self._canvas.show_menu(press.at)
        elif press.button != Button.LeftButton:
            return
        elif hit.step and hit.layer:
            select(hit.selection)
            self._canvas.commands.resize(hit.step)
        elif press.keys & ADDING:
            is_in = hit.selection in chosen
            select(chosen.without(hit.selection) if is_in else chosen.joined(hit.selection))
        else:
            select(hit.selection)

    def double_click(self, event: QMouseEvent) -> None:
        self.press(event)
        assert self._press is not None
        hit, canvas = self._press.hit, self._canvas
        if event.button() != Button.LeftButton or hit.step or hit.is_port or event.modifiers():
            return  # it counts as one more press
        self._press, self.at = None, event.position().toPoint()
        self._document.select(hit.selection)
        if isinstance(hit.selection.part, Neuron):
            selected.toggle_off(self._document)
        elif hit.selection:
            canvas.commands.type_in_place()
        else:
            canvas.commands.add_note()

    def scroll_value(self, event: QWheelEvent) -> bool:
        """Change the selected weight or bias with the wheel, if the pointer is still near it.

        Returns whether the event was used.
        """
        number, at = selected.chosen_number(self._document), event.position().toPoint()
        if number is None or event.modifiers() & Key.ControlModifier:
            return False
        last = self._last_click
        is_by_click = (
            last and last.hit.selection.part == number and last.is_within(SCROLL_REACH, at)
        )
        if not is_by_click and self._hit(at).selection.part != number:
            return False
        step = FINE_SCROLL_STEP if event.modifiers() & Key.ShiftModifier else SCROLL_STEP
        notches = (event.angleDelta().y() or event.angleDelta().x()) / NOTCH
        # Rounded, so that a typed 0.2 and one notch make 0.3.
        value = round(neurons.value_of(self._document.project, number) + step * notches, 12)
        selected.set_number(self._document, number, value, self._scrolling.gesture(number))
        return True
