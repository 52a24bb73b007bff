"""Rules for a linear network."""

from annsim.i18n import N_

FAMILY = N_("Linear")
