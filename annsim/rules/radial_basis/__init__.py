"""Rules for networks whose hidden units respond to distance."""

from annsim.i18n import N_

FAMILY = N_("Radial basis")
