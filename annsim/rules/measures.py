"""The numbers by which rules measure a run, such as the mean squared error or an energy."""

from dataclasses import dataclass, field

from annsim.i18n import N_, _


@dataclass(frozen=True)
class Measure:
    """The number that a run plots. Two runs can be compared only if they have the same one."""

    name: str  # for programs, as in `--json`
    english_title: str = field(compare=False)  # marked with N_
    # Whether it is an error, which training lowers towards 0. Only an error can have a goal.
    is_error: bool = True

    @property
    def title(self) -> str:
        """What to call it on an axis, in the user's language."""
        return _(self.english_title)


# The errors against targets, by the value of a rule's `perf` setting.
ERRORS = {
    "mse": Measure("mse", "MSE"),
    "sse": Measure("sse", "SSE"),
    "crossentropy": Measure("crossentropy", N_("cross-entropy")),
}
ENERGY = Measure("energy", N_("energy"), is_error=False)
