"""The sections of the side panels that edit a control bench and its controller."""
