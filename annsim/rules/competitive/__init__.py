"""Units that compete for each sample, of which the winner learns."""

from annsim.i18n import N_

FAMILY = N_("Competitive")
