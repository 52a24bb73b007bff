"""Notes over the canvas that say what is wrong, each with a button that puts it right."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QFrame, QWidget

from annsim.gui.canvas.overlays import clearest_place
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import button, column, label, row
from annsim.i18n import _
from annsim.project.faults import Fault, Fix
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES

if TYPE_CHECKING:
    from annsim.gui.canvas.canvas import Canvas

WIDTH_IN_LETTERS = 17
MOST_CALLOUTS = 3
LOW_CANVAS_IN_LETTERS = 34


class Callout(QFrame):
    """A widget over the canvas, not an item in it, so that it stays legible at any zoom."""

    def __init__(self, fault: Fault, document: Document, parent: QWidget, is_strip: bool) -> None:
        """A strip runs along the foot of the canvas, and takes its room from the drawing."""
        super().__init__(parent)
        self.fault, self.is_strip = fault, is_strip
        colours = theme.current()
        edge = f"1px solid {colours.alarm if fault.layer else colours.border}"
        frame = f"border-top: {edge};" if is_strip else f"border: {edge}; border-radius: 8px;"
        self.setStyleSheet(f"Callout {{ background: {colours.surface}; {frame} }}")
        layout = row(margin=5) if is_strip else column(margin=10, spacing=8)
        layout.addWidget(label(fault.sentence, wrap=True), 1)
        if fix := fault.fix:
            self.cure_button = button(
                fix.label, lambda: document.edit(fix.label, fix.edit), "primary"
            )
            layout.addLayout(row(self.cure_button, None))
        if is_strip:
            layout.insertSpacing(0, 8)
        self.setLayout(layout)
        width = WIDTH_IN_LETTERS * colours.normal * (1 if fault.layer else 2)
        width = parent.width() if is_strip else width
        self.setFixedSize(width, layout.totalHeightForWidth(width))
        self.show()


def make_callouts(canvas: "Canvas") -> list[Callout]:
    document = canvas.document
    if not (document.project.network.layers or document.project.stage.rule.problem.has_network):
        return [Callout(fault, document, canvas, is_strip=True) for fault in document.faults[:1]]
    if not document.project.network.layers:
        is_blank = not document.project.stickies
        return [Callout(_invitation(document.project), document, canvas, is_strip=not is_blank)]
    # On a low canvas a callout beside one card would lie on the next.
    is_low = canvas.height() < LOW_CANVAS_IN_LETTERS * theme.current().normal
    faults = document.faults[: 1 if is_low else MOST_CALLOUTS]
    by_place = {fault.layer: fault for fault in reversed(faults)}
    return [Callout(fault, document, canvas, is_low) for fault in by_place.values()]


def place_callouts(canvas: "Canvas") -> None:
    """Each beside its layer. One that would hide it is left out; the status line still has it."""
    view = canvas.viewport().rect()
    cards = {
        name: canvas.on_screen(item.sceneBoundingRect())
        for name, item in canvas.drawing.layers.items()
    }
    taken = list(cards.values())
    for callout in canvas.callouts:
        place = callout.rect()
        if callout.is_strip:
            place.moveBottom(canvas.rect().bottom())
        elif not cards:
            place.moveCenter(view.center())
        else:
            foot = QRect(view.center().x(), view.bottom(), 1, 1)
            subject = cards.get(callout.fault.layer or "", foot)
            place = clearest_place(callout.size(), subject, taken, view, corners=subject is foot)
            callout.setVisible(not place.intersects(subject))
            taken.append(place)
        callout.move(place.topLeft())


def _invitation(project: Project) -> Fault:
    """What an empty canvas says."""
    if project.data is None:
        sentence = _(
            "Drop a spreadsheet on this window, then drag layers here from the palette "
            "and join them from port to layer."
        )
        return Fault(sentence, fix=Fix(_("Show me an example"), TEMPLATES["deep"].apply))
    sentence = _(
        "Drag an input, a hidden and an output layer here, and join them from port to layer."
    )
    return Fault(sentence, fix=Fix(_("Build it for me"), TEMPLATES["bp"].apply))
