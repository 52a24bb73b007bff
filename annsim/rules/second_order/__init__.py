"""Rules that use the curvature of the error as well as its slope."""

from annsim.i18n import N_

FAMILY = N_("Second order")
