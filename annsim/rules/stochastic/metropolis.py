"""What every kind of simulated annealing has: a falling temperature, and Metropolis's test.

Metropolis and others (1953); Kirkpatrick, Gelatt and Vecchi (1983), Science 220, 671-680.
An epoch is all the proposals at one temperature.
"""

import math
from typing import Any, ClassVar

from pydantic import Field

from annsim.engine.chance import uniform
from annsim.engine.compiler import Record, Vector, inline_kernel
from annsim.engine.elementary import exp
from annsim.i18n import N_
from annsim.rules.base import ADVANCED, RESTARTS, Rule, slider
from annsim.rules.stochastic import FAMILY

TEMPERATURE = "T"  # its name among a rule's numbers
HOPELESS = 37.0  # exp(−37) is below the smallest random number but 0
ENDLESS = 10_000_000  # epochs, for a rule that finishes by itself

# The first proposals of an epoch are written at the start of the scratch, for those who explain it.
LOGGED, LOG_COLUMNS = 50, ("first", "second", "rise", "chance", "drawn", "accepted")
LOG_WIDTH = len(LOG_COLUMNS)
LOG_SIZE = LOGGED * LOG_WIDTH


def temperature(default: float, title: str, description: str, marks: dict[str, Any]) -> Any:
    return Field(
        default, ge=0, le=1e12, title=title, description=description, json_schema_extra=marks
    )


def cooling_factor(default: float) -> Any:
    return Field(
        default,
        gt=0,
        lt=1,
        title=N_("Cooling"),
        description=N_("Each epoch multiplies the temperature by this. Nearer 1 is more thorough."),
    )


def proposal_count() -> Any:
    return Field(
        50,
        ge=1,
        le=1_000_000,
        title=N_("Proposals"),
        description=N_("How many changes are tried at each temperature."),
    )


class Annealing(Rule):
    t_start: float = temperature(
        1,
        N_("Start at"),
        N_("The first temperature. At 0, no change for the worse is ever accepted."),
        slider(0.01, 100) | RESTARTS,
    )
    cooling: float = cooling_factor(0.95)
    t_end: float = Field(
        0.001,
        gt=0,
        title=N_("End at"),
        description=N_("The search ends once the temperature has fallen to this."),
        json_schema_extra=ADVANCED,
    )

    family: ClassVar = FAMILY
    formula: ClassVar = r"P(\text{accept}) = \min(1, \, e^{-\Delta E / T})"

    def name_proposal(self, first: int, second: float) -> str:
        """What a line of the log proposed, in a few words."""
        raise NotImplementedError


@inline_kernel
def accepts(
    progress: Record, rise: float, T: float, log: Vector, turn: int, first: float, second: float
) -> bool:
    """Whether to take a change that raises the energy by `rise`. The rest is for the log."""
    chance, drawn = 1.0, math.nan
    if rise <= 0:
        is_accepted = True
    elif rise < HOPELESS * T:
        chance, drawn = exp(-rise / T), uniform(progress)
        is_accepted = drawn < chance
    else:
        chance, is_accepted = 0.0, False
    if turn < LOGGED:
        line = log[turn * LOG_WIDTH :]
        line[0], line[1], line[2] = first, second, rise
        line[3], line[4], line[5] = chance, drawn, is_accepted
    return is_accepted
