"""The perceptron's rules."""

from annsim.i18n import N_

FAMILY = N_("Perceptron")
