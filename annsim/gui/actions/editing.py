"""Commands that edit the network, and move about the canvas."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from annsim.gui.actions.base import EDIT, NETWORK, VIEW, Action, Group, needs_data
from annsim.gui.canvas.canvas import Canvas
from annsim.gui.canvas.commands import Commands
from annsim.gui.canvas.input.keyboard import go_in, go_out, select_next
from annsim.gui.canvas.selected import (
    chosen_neuron,
    chosen_number,
    is_delayed,
    is_frozen,
    is_off,
    toggle_delay,
    toggle_frozen,
    toggle_off,
)
from annsim.gui.state.document import Document
from annsim.i18n import N_

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow


def _on_canvas(
    name: str,
    text: str,
    command: Callable[[Commands], object],
    shortcut: str,
    enabled: Callable[[Document], object] = lambda document: True,
) -> Action:
    """A command of the canvas, whose keys work only while the canvas has the focus."""
    return Action(
        name, text, lambda w: command(w.canvas.commands), shortcut, enabled, is_local=True
    )


def _switch(
    name: str,
    text: str,
    toggle: Callable[[Document], None],
    shortcut: str,
    enabled: Callable[[Document], object],
    is_on: Callable[[Document], bool],
) -> Action:
    """A command that turns a property of the selection on or off. `is_on` reads the property."""
    return Action(
        name,
        text,
        lambda w: toggle(w.document),
        shortcut,
        enabled,
        lambda w: is_on(w.document),
        is_local=True,
    )


def _selecting(name: str, text: str, command: Callable[[Canvas], object], shortcut: str) -> Action:
    """A command that moves the selection on the canvas."""
    return Action(name, text, lambda window: command(window.canvas), shortcut, is_local=True)


def _paste(window: "MainWindow") -> None:
    """Paste copied layers or notes, or else paste cells as data."""
    if not window.canvas.commands.paste():
        window.data.paste_data()


def _has_selection(document: Document) -> bool:
    return bool(document.selection)


def _has_layers(document: Document) -> bool:
    return bool(document.selection.layers)


def _has_links(document: Document) -> bool:
    return bool(document.selection.links)


def _has_layers_or_notes(document: Document) -> bool:
    return bool(document.selection.layers or document.selection.notes)


def _can_type(document: Document) -> bool:
    return _has_layers_or_notes(document) or chosen_number(document) is not None


def _can_freeze(document: Document) -> bool:
    return _has_links(document) or chosen_number(document) is not None


_grow, _shrink = partial(Commands.resize, step=1), partial(Commands.resize, step=-1)

GROUPS = (
    Group(
        EDIT,
        10,
        [
            Action(
                "undo",
                N_("Undo"),
                lambda w: w.document.undo(),
                "Ctrl+Z",
                lambda d: d.history.past or d.training.is_running,
            ),
            Action(
                "redo",
                N_("Redo"),
                lambda w: w.document.redo(),
                "Ctrl+Y; Ctrl+Shift+Z",
                lambda d: d.history.future,
            ),
        ],
    ),
    Group(
        EDIT,
        20,
        [
            _on_canvas("cut", N_("Cut"), Commands.cut, "Ctrl+X", _has_layers_or_notes),
            _on_canvas("copy", N_("Copy"), Commands.copy, "Ctrl+C", _has_layers_or_notes),
            Action("paste", N_("Paste"), _paste, "Ctrl+V", needs_data, brings_data=True),
            _on_canvas(
                "duplicate", N_("Duplicate"), Commands.duplicate, "Ctrl+D", _has_layers_or_notes
            ),
            _on_canvas("delete", N_("Delete"), Commands.delete, "Del; Backspace", _has_selection),
        ],
    ),
    Group(
        EDIT,
        30,
        [
            _on_canvas("select_all", N_("Select all"), Commands.select_all, "Ctrl+A"),
            _selecting("next", N_("Select the next item"), partial(select_next, step=1), "PgDown"),
            _selecting(
                "previous", N_("Select the previous item"), partial(select_next, step=-1), "PgUp"
            ),
            _selecting("go_in", N_("Select inside"), go_in, "Return; Enter"),
            _selecting("go_out", N_("Select the parent"), go_out, "Esc"),
        ],
    ),
    Group(
        EDIT,
        40,
        [
            _on_canvas("add_note", N_("Add a note"), Commands.add_note, "N"),
            _on_canvas(
                "edit", N_("Edit the name or value"), Commands.type_in_place, "F2", _can_type
            ),
        ],
    ),
    Group(
        NETWORK,
        60,
        [
            _on_canvas("add_neuron", N_("Add a neuron"), _grow, "+; =", _has_layers),
            _on_canvas("remove_neuron", N_("Remove the last neuron"), _shrink, "-", _has_layers),
            _on_canvas("link_to", N_("Link to…"), Commands.offer_links, "L", _has_layers),
        ],
    ),
    Group(
        NETWORK,
        70,
        [
            _switch("freeze", N_("Frozen"), toggle_frozen, "F", _can_freeze, is_frozen),
            _switch("delay", N_("Delayed"), toggle_delay, "D", _has_links, is_delayed),
            _switch("off", N_("Switched off"), toggle_off, "O", chosen_neuron, is_off),
        ],
    ),
    Group(
        VIEW,
        10,
        [
            Action(
                "zoom_in",
                N_("Zoom in"),
                lambda w: w.canvas.zoom_by(1.25),
                "Ctrl++; Ctrl+=",
                needs_data,
            ),
            Action(
                "zoom_out", N_("Zoom out"), lambda w: w.canvas.zoom_by(0.8), "Ctrl+-", needs_data
            ),
            Action("fit", N_("Fit the network"), lambda w: w.canvas.fit(), "Ctrl+0", needs_data),
            _on_canvas("tidy", N_("Tidy the layout"), Commands.tidy, "T"),
            Action(
                "snap",
                N_("Snap to the grid"),
                lambda w: w.canvas.set_snapping(not w.canvas.snaps),
                "G",
                checked=lambda w: w.canvas.snaps,
                is_local=True,
            ),
        ],
        shows_network=True,
    ),
)
