"""Finding the radial layer of a network."""

from annsim.network.model import Layer, Network


def centred_layer(network: Network) -> Layer | None:
    """The first layer with widths whose centres are points among the inputs."""
    inputs = [layer.name for layer in network.inputs]
    for layer in network.order:
        sources = [link.source for link in network.links_into(layer.name)]
        has_widths = layer.is_distance and layer.widths != "none"
        if has_widths and len(inputs) == 1 and sources == inputs:
            return layer
    return None
