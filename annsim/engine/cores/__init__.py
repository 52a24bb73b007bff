"""Sharing work among the processor's cores, with the same numbers on any count of them."""
