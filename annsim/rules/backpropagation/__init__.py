"""Backpropagation and its first-order improvements."""

from annsim.i18n import N_

FAMILY = N_("Backpropagation")
