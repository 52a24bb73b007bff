"""Networks that learn a sequence one time step after another."""

from annsim.i18n import N_

FAMILY = N_("Recurrent")
