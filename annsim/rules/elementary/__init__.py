"""The elementary rules, each a local function of what one connection can see."""

from annsim.i18n import N_

FAMILY = N_("Elementary")
