"""Networks whose outputs return as inputs, and the memories that they hold."""

from annsim.i18n import N_

FAMILY = N_("Feedback and memory")
