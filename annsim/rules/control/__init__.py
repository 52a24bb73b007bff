"""Controllers, which close the loop around the plant of a bench."""

from annsim.i18n import N_

FAMILY = N_("Control")
