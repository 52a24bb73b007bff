"""The rules of the automatic fit, which choose their own sizes and penalties on held-out rows."""

from annsim.i18n import N_

FAMILY = N_("Automatic")
