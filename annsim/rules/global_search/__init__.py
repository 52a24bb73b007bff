"""Searches over the weights that need no gradient."""

from annsim.i18n import N_

FAMILY = N_("Global search")
