"""Callouts over the canvas, each stating a fault, with a button for its fix."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QFrame, QWidget

from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import button, column, label, row
from annsim.gui.widgets.hint import clearest_place
from annsim.i18n import _
from annsim.project.faults import Fault, Fix
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES

if TYPE_CHECKING:
    from annsim.gui.canvas.canvas import Canvas

WIDTH_IN_EMS = 17
MOST_CALLOUTS = 3
LOW_CANVAS_IN_EMS = 34


class Callout(QFrame):
    """A box that states a fault, with a button for its fix if it has one.

    It is a widget over the canvas, not an item in it, so that it stays legible at any zoom.
    """

    def __init__(self, fault: Fault, document: Document, parent: QWidget, is_strip: bool) -> None:
        """With `is_strip`, it runs along the foot of the canvas and takes room from the drawing."""
        super().__init__(parent)
        self.fault, self.is_strip = fault, is_strip
        colours = theme.current()
        edge = f"1px solid {colours.alarm if fault.layer else colours.border}"
        frame = f"border-top: {edge};" if is_strip else f"border: {edge}; border-radius: 8px;"
        self.setStyleSheet(f"Callout {{ background: {colours.surface}; {frame} }}")
        layout = row(margin=5) if is_strip else column(margin=10, spacing=8)
        layout.addWidget(label(fault.sentence, wrap=True), 1)
        if fix := fault.fix:
            self.fix_button = button(
                fix.label, lambda: document.edit(fix.label, fix.edit), "primary"
            )
            layout.addLayout(row(self.fix_button, None))
        if is_strip:
            layout.insertSpacing(0, 8)
        self.setLayout(layout)
        width = WIDTH_IN_EMS * colours.normal * (1 if fault.layer else 2)
        width = parent.width() if is_strip else max(width, layout.totalMinimumSize().width())
        self.setFixedSize(width, layout.totalHeightForWidth(width))
        self.show()


def make_callouts(canvas: "Canvas") -> list[Callout]:
    """The callouts for the project's first few faults, or for an empty canvas."""
    document = canvas.document
    if not (document.project.network.layers or document.project.stage.rule.problem.has_network):
        return [Callout(fault, document, canvas, is_strip=True) for fault in document.faults[:1]]
    if not document.project.network.layers:
        is_blank = not document.project.stickies
        return [
            Callout(_empty_canvas_advice(document.project), document, canvas, is_strip=not is_blank)
        ]
    # On a low canvas a callout beside one card would lie on the next.
    is_low = canvas.height() < LOW_CANVAS_IN_EMS * theme.current().normal
    faults = document.faults[: 1 if is_low else MOST_CALLOUTS]
    by_place = {fault.layer: fault for fault in reversed(faults)}
    return [Callout(fault, document, canvas, is_low) for fault in by_place.values()]


def place_callouts(canvas: "Canvas") -> None:
    """Put each callout beside its layer.

    A callout that would cover its layer is hidden; the status line still gives the fault.
    """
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


def _empty_canvas_advice(project: Project) -> Fault:
    """The advice for an empty canvas, as a fault whose fix builds a network."""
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
