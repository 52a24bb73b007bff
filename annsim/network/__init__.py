"""What a network is: layers, links, activations, and where each weight lives."""
