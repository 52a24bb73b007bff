"""What the actions do to the selection on the canvas."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize
from PySide6.QtWidgets import QApplication

from annsim.data.cells import typed_number
from annsim.data.column import number_text
from annsim.errors import InputError
from annsim.gui.canvas.input.drags import refusal_to_link
from annsim.gui.canvas.items import note
from annsim.gui.canvas.items.layer import full_height
from annsim.gui.canvas.overlays import LineEditor, NoteEditor
from annsim.gui.canvas.selected import (
    chosen_neuron,
    chosen_number,
    edit_and_report_error,
    in_turn,
    rename,
    set_number,
)
from annsim.gui.canvas.viewport import GRID
from annsim.gui.state.selection import Selection
from annsim.gui.widgets.basic import literal, new_menu, tip
from annsim.i18n import _, listing
from annsim.project.edits import clipboard, loops, neurons, positions, wiring
from annsim.project.edits.clipboard import CopiedLayers
from annsim.project.edits.neurons import Bias, Number
from annsim.project.project import Project, Sticky

if TYPE_CHECKING:
    from annsim.gui.canvas.canvas import Canvas


class Commands:
    """The canvas's commands, which menus and keys apply to the selection."""

    def __init__(self, canvas: "Canvas") -> None:
        self._canvas, self._document = canvas, canvas.document

    def select_all(self) -> None:
        drawing = self._canvas.drawing
        self._document.select(
            Selection(tuple(drawing.layers), (), tuple(range(len(drawing.notes))))
        )

    # Layers and links

    def resize(self, step: int, names: Sequence[str] = ()) -> None:
        """Add `step` neurons to the named layers, or else to the selected ones."""
        network = self._document.project.network
        sizes = {
            name: network.layer(name).size for name in names or self._document.selection.layers
        }
        edits = [
            partial(wiring.change_layer, name=name, size=size + step)
            for name, size in sizes.items()
            if size + step
        ]
        label = _("Add a neuron") if step > 0 else _("Remove a neuron")
        self._document.edit(label, in_turn(edits))

    def link(self, source: str, target: str) -> None:
        self._document.edit(_("Link layers"), partial(wiring.connect, source=source, target=target))

    def offer_feedback(self, source: str, target: str, at: QPoint) -> None:
        """Offer the equivalent of a link back into an input layer, if that is what was refused."""
        if fed := loops.feedback_targets(self._document.project.network, source, target):
            text = _("Feed {source} back to {layers} instead, which has the same effect")
            edit = partial(wiring.feed_back, source=source, input_layer=target)
            command = partial(self._document.edit, _("Link layers"), edit)
            menu = new_menu(
                self._canvas, {text.format(source=source, layers=listing(fed)): command}
            )
            refusal = self._canvas.hint
            # A menu takes the pointer off the canvas, now or a moment later, which would hide it.
            self._canvas.pointer.hover(None)
            refusal.show()
            menu.aboutToHide.connect(refusal.hide)
            below = QPoint(at.x(), refusal.geometry().bottom() + 4)
            menu.popup(self._canvas.viewport().mapToGlobal(below))

    def offer_links(self) -> None:
        """Show a menu of the layers that the selected layer could link to."""
        source, drawing = self._document.selection.layers[0], self._canvas.drawing
        menu = new_menu(self._canvas)
        menu.setToolTipsVisible(True)
        for target in drawing.layers:
            action = menu.addAction(literal(f"{source}  →  {target}"))
            action.triggered.connect(partial(self.link, source, target))
            refusal = refusal_to_link(drawing.network, source, target)
            action.setEnabled(not refusal)
            action.setToolTip(tip(refusal))
        item = drawing.layers[source]
        port = self._canvas.mapFromScene(item.mapToScene(item.port))
        menu.popup(self._canvas.viewport().mapToGlobal(port))

    def tidy(self) -> None:
        """Arrange the layers automatically, and show the whole network."""
        heights = {layer.name: full_height(layer) for layer in self._canvas.drawing.network.layers}
        self._document.edit(_("Tidy the layout"), partial(positions.tidy, heights=heights))
        self._canvas.fit()

    def delete(self) -> None:
        """Cut the selected weight or bias, or remove whatever else is selected."""
        document, chosen = self._document, self._document.selection
        if number := chosen_number(document):
            label = _("Cut a bias") if isinstance(number, Bias) else _("Cut a weight")
            edit_and_report_error(document, label, partial(neurons.cut, number=number))
        elif neuron := chosen_neuron(document):
            edit_and_report_error(
                document, _("Remove a neuron"), partial(neurons.remove_neuron, neuron=neuron)
            )
        else:
            self._remove(_("Delete"), chosen)
        # Or a second press of the key would take the whole layer or link.
        document.select(Selection())

    def _remove(self, label: str, chosen: Selection) -> None:
        edits = [partial(positions.remove_notes, notes=chosen.notes)]
        if chosen.layers or chosen.links:
            edits.append(partial(wiring.remove, names=chosen.layers, ends=chosen.links))
        self._document.edit(label, in_turn(edits))

    # Typing in place

    def type_in_place(self, first_letter: str = "") -> None:
        """Open an editor on the selected weight's or bias's value, note's text or layer's name."""
        canvas, document, chosen = self._canvas, self._document, self._document.selection
        if number := chosen_number(document):
            text = number_text(neurons.value_of(document.project, number))
            editor = self._line_editor(
                number.title, text, canvas.drawing.place_of(number), partial(self._typed, number)
            )
            if first_letter:
                editor.insert(first_letter)
        elif chosen.notes:
            self._write_note(chosen.notes[0], document.project.stickies[chosen.notes[0]])
        elif chosen.layers:
            item = canvas.drawing.layers[name := chosen.layers[0]]
            place = item.mapRectToScene(item.title)
            self._line_editor(_("Name"), name, place, partial(rename, document, name))

    def _line_editor(
        self, name: str, text: str, place: QRectF, accept: Callable[[str], object]
    ) -> LineEditor:
        self._canvas.bring_into_sight(place)
        middle = self._canvas.mapFromScene(place.center())
        return LineEditor(self._canvas, name, text, middle, accept)

    def _typed(self, number: Number, text: str) -> None:
        set_number(self._document, number, typed_number(text.strip()))

    def add_note(self) -> None:
        position = self._canvas.snapped(self._canvas.spot())
        self._write_note(len(self._document.project.stickies), Sticky(text="", position=position))

    def _write_note(self, index: int, sticky: Sticky) -> None:
        document, gesture = self._document, object()
        others = document.project.stickies

        def change(text: str) -> None:
            own = [sticky.but(text=text.strip())] if text.strip() else []
            stickies = (*others[:index], *own, *others[index + 1 :])
            document.edit(_("Write a note"), lambda old: old.but(stickies=stickies), gesture)
            document.select(Selection(notes=(index,) * len(own)))

        corner = self._canvas.mapFromScene(QPointF(*sticky.position))
        size = QSize(int(note.WIDTH * max(self._canvas.drawing.look.zoom, 1)) + 10, 110)
        NoteEditor(self._canvas, _("Note"), sticky.text, QRect(corner, size), change)

    # The clipboard

    def _clipping(self) -> CopiedLayers:
        chosen = self._document.selection
        return clipboard.copy(self._document.project, chosen.layers, chosen.notes)

    def copy(self) -> None:
        QApplication.clipboard().setText(self._clipping().as_text())

    def cut(self) -> None:
        self.copy()
        chosen = self._document.selection
        self._remove(_("Cut"), Selection(chosen.layers, notes=chosen.notes))
        self._document.select(Selection())

    def paste(self) -> bool:
        """Paste layers and notes, and return whether the clipboard held any."""
        text = QApplication.clipboard().text()
        if not clipboard.is_copied_layers(text):
            return False
        try:
            self._place(_("Paste"), CopiedLayers.from_text(text), self._canvas.pointed_at())
        except InputError as error:
            self._document.refused.emit(str(error))
        return True

    def duplicate(self) -> None:
        self._place(_("Duplicate"), self._clipping(), None)

    def _place(self, label: str, copied: CopiedLayers, at: QPointF | None) -> None:
        """Add copied layers and notes at a point, or else at the place that they were copied from.

        They move down until they are clear of the other layers and notes.
        """
        canvas, before = self._canvas, self._document.project
        corner = QPointF(*copied.corner) if at is None else at
        while canvas.drawing.inside(self._footprint(copied, corner)).without(
            Selection(links=tuple(canvas.drawing.links))
        ):
            corner += QPointF(0, GRID)
        edit = partial(clipboard.paste, clipping=copied, corner=canvas.snapped(corner))
        if self._document.edit(label, edit):
            self._document.select(_newly_added(before, self._document.project))
            canvas.bring_into_sight(self._footprint(copied, corner))

    def _footprint(self, copied: CopiedLayers, corner: QPointF) -> QRectF:
        whole = QRectF()
        for layer in copied.layers:
            height = full_height(layer) + 2 * GRID
            whole |= QRectF(-55, -height / 2, 110, height).translated(*layer.position)
        for sticky in copied.stickies:
            whole |= QRectF(*sticky.position, note.WIDTH, 2 * GRID)
        return whole.translated(corner - QPointF(*copied.corner))


def _newly_added(before: Project, after: Project) -> Selection:
    """A selection of the layers and notes that an edit added."""
    layers = after.network.layers[len(before.network.layers) :]
    notes = range(len(before.stickies), len(after.stickies))
    return Selection(tuple(layer.name for layer in layers), notes=tuple(notes))
