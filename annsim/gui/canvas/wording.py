"""What the hint says about a part, and which actions the context menu offers for a selection."""

from annsim.gui.state.selection import Selection
from annsim.i18n import N_, _
from annsim.network.layout import Layout
from annsim.network.model import VIGILANCE, Layer
from annsim.project.edits import neurons
from annsim.project.edits.neurons import Bias, Neuron, Part, Weight
from annsim.project.project import Project

# The names of these activations when they are applied to a distance layer's net input.
DISTANCE_TITLES = {"exp": N_("Gaussian"), "softmax": N_("normalised"), "compet": N_("nearest")}


def card_detail(layer: Layer, n_placed: int, n_members: int) -> str:
    """The line under a layer's name on its card, such as "12 × tansig"."""
    if layer.is_input:
        return f"{layer.size:,}"
    if n_placed < layer.size:
        return _("{placed:,} of {size:,} placed").format(placed=n_placed, size=layer.size)
    titles = DISTANCE_TITLES if layer.is_distance else {}
    activation = _(titles.get(layer.activation, layer.activation))
    if n_members > 1 and layer.size % n_members == 0:
        return f"{n_members} × {layer.size // n_members:,} {activation}"
    return f"{layer.size:,} × {activation}"


def _with_widths(project: Project, neuron: Neuron) -> str:
    """A neuron's title, followed by its widths σ or its vigilance ρ if it has any."""
    block = Layout(project.network).widths.get(neuron.layer)
    if block is None:
        return neuron.title
    widths = abs(block.of(project.shown_model[0])[neuron.unit])
    if not widths[0]:
        return _("{neuron} is not placed yet").format(neuron=neuron.title)
    if project.network.layer(neuron.layer).is_choice:
        return f"{neuron.title}     ρ = {widths[VIGILANCE]:.3g}"
    shown = [f"{width:.3g}" for width in widths[:4]] + (["…"] if widths.size > 4 else [])
    return f"{neuron.title}     σ = {', '.join(shown)}"


def hint_for(project: Project, part: Part, is_chosen: bool) -> tuple[str, str]:
    """The hint for a neuron, weight or bias: its title, and what the user can do with it."""
    if isinstance(part, Neuron):
        if neurons.is_off(project.network, part):
            title = _("{neuron} is switched off").format(neuron=part.title)
            return title, _("double-click to switch on")
        return _with_widths(project, part), _("double-click to switch off, drag to join")
    is_centre = isinstance(part, Weight) and project.network.layer(part.target.layer).is_distance
    symbol = "b" if isinstance(part, Bias) else "c" if is_centre else "w"
    value = f"{neurons.value_of(project, part):.4g}".replace("-", "−")
    title = f"{part.title}     {symbol} = {value}"
    is_frozen = neurons.is_frozen(project.network, part)
    if not is_chosen:
        return title, _("frozen; click to change") if is_frozen else _("click to change")
    if is_frozen:
        return title, _("type or scroll to change, F to unfreeze, Delete to cut")
    return title, _("type or scroll to change, F to freeze, Delete to cut")


def menu_for(chosen: Selection) -> list[list[str]]:
    """The names of the actions in the context menu for a selection, in groups."""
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
