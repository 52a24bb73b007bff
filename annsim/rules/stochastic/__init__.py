"""Networks and searches that are driven by chance, at a temperature."""

from annsim.i18n import N_

FAMILY = N_("Stochastic")
