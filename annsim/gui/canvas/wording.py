"""What the hint says about a part, and which actions the context menu offers for a selection."""

from annsim.gui.selection import Selection
from annsim.i18n import _
from annsim.project import parts
from annsim.project.parts import Bias, Neuron, Part, Weight
from annsim.project.project import Project


def hint_for(project: Project, part: Part, is_chosen: bool) -> tuple[str, str]:
    """A title, and what can be done."""
    if isinstance(part, Neuron):
        if parts.is_off(project.network, part):
            title = _("{neuron} is switched off").format(neuron=part.title)
            return title, _("double-click to switch on")
        return part.title, _("double-click to switch off, drag to join")
    symbol = "b" if isinstance(part, Bias) else "w"
    value = f"{parts.value_of(project, part):.4g}".replace("-", "−")
    title = f"{part.title}     {symbol} = {value}"
    is_frozen = parts.is_frozen(project.network, part)
    if not is_chosen:
        return title, _("frozen; click to change") if is_frozen else _("click to change")
    if is_frozen:
        return title, _("type or scroll to change, F to unfreeze, Delete to cut")
    return title, _("type or scroll to change, F to freeze, Delete to cut")


def menu_for(chosen: Selection) -> list[list[str]]:
    """The names of actions, in groups."""
    clipboard = ["cut", "copy", "duplicate", "delete"]
    layer = [["edit", "link_to", "add_neuron", "remove_neuron"], clipboard]
    if isinstance(chosen.part, Weight | Bias):
        return [["edit", "freeze", "delete"], ["go_out"]]
    if isinstance(chosen.part, Neuron):
        return [["off", "delete"], layer[0], ["go_out"]]
    if chosen.layers:
        return layer
    if chosen.notes:
        return [["edit"], clipboard]
    if chosen.links:
        return [["freeze", "delay", "delete"]]
    return [["paste", "add_note", "select_all"], ["tidy", "snap"], ["zoom_in", "zoom_out", "fit"]]
