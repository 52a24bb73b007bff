"""Networks and searches that make random moves, at a temperature."""

from annsim.i18n import N_

FAMILY = N_("Stochastic")
