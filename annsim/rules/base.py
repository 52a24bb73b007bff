"""What every learning rule declares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, get_args

import numpy as np
from pydantic import Field

from annsim.data.coding import Coding, Scaling
from annsim.data.dataset import Dataset
from annsim.data.table import Column
from annsim.engine.evaluate import outputs
from annsim.engine.learning.run import RuleKernels, Run
from annsim.engine.passes.plan import Samples, first_units
from annsim.errors import InputError
from annsim.i18n import N_, _, paragraph_of
from annsim.network.model import Network
from annsim.value import Value

MEASURE_TITLES = {
    "mse": "MSE",
    "sse": "SSE",
    "crossentropy": N_("cross-entropy"),
    "energy": N_("energy"),
}
GOAL_TITLES: dict[str, Any] = {
    "perf": N_("rule's error"),
    "mae": N_("mean |e|"),
    "sae": N_("sum of |e|"),
    "sum_norm": N_("sum of ‖e‖"),
}

# Marks for a setting's `json_schema_extra`, which the generated panels read.
ADVANCED: dict[str, Any] = {"advanced": True}
# For a setting that the rule's memory is built from, so that changing it starts the rule afresh.
RESTARTS: dict[str, Any] = {"restarts": True}


def slider(lowest: float, highest: float) -> dict[str, Any]:
    """Offer a logarithmic slider over the usual values of a setting."""
    return {"slider": [lowest, highest]}


class Stop(Value):
    """When a stage of training ends."""

    epochs: int = Field(
        1000,
        ge=0,
        le=10**12,
        title=N_("Epochs reach"),
        description=N_("An epoch presents every training row once."),
    )
    goal: float = Field(
        0,
        ge=0,
        title=N_("Error falls to"),
        description=N_("Compared with the chosen error on the training rows, in scaled units."),
    )
    goal_on: Literal["perf", "mae", "sae", "sum_norm"] = Field(
        "perf",
        title=N_("Goal is on"),
        description=N_(
            "What the goal is compared with: the rule's own error (perf), the mean or the sum of "
            "|e| (mae, sae), or the sum over the rows of the length of e (sum_norm). "
            "It does not change the steps."
        ),
        json_schema_extra={**ADVANCED, "titles": GOAL_TITLES},
    )
    pause_every: int = Field(
        0,
        ge=0,
        le=10**12,
        title=N_("Pause every"),
        description=N_("Pause after this many epochs, each time; Train goes on. 0 means never."),
        json_schema_extra=ADVANCED | {"zero_means": N_("never")},
    )
    max_fail: int = Field(
        100,
        ge=0,
        le=10**12,
        title=N_("Validation stalls"),
        description=N_("Epochs in a row with a validation error above its best; 0 means never."),
        json_schema_extra={"zero_means": N_("never")},
    )
    min_grad: float = Field(
        1e-5,
        ge=0,
        title=N_("Gradient falls to"),
        description=N_("Below this length of the gradient, there is no slope left to follow."),
        json_schema_extra=ADVANCED,
    )
    time: float = Field(
        0,
        ge=0,
        title=N_("Seconds reach"),
        description=N_("The time spent training; 0 means no limit."),
        json_schema_extra=ADVANCED | {"zero_means": N_("never")},
    )

    def pauses_after(self, epochs: int) -> bool:
        return self.pause_every > 0 and epochs > 0 and epochs % self.pause_every == 0


class DamagedRuleState(InputError):
    """What a saved run says that its rule remembers is nothing that the rule could have kept."""

    def __init__(self, *_pickled: str) -> None:
        super().__init__(_("The saved run does not fit its network; reset it."))


@dataclass(frozen=True)
class Problem:
    """What a rule is about to be run on."""

    network: Network
    samples: Samples
    rows: np.ndarray  # the training rows


@dataclass(frozen=True)
class Refusal:
    """Why a rule cannot train a network, and what would put that right."""

    sentence: str
    layer: str | None = None  # where the fault is
    layer_changes: dict[str, Any] = field(default_factory=dict)
    link: tuple[str, str] | None = None  # the ends of a link that is at fault
    link_changes: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    other_rule: str | None = None
    scaling: Scaling | None = None  # of the data
    rebuild: bool = False  # whether the rule's own template would put it right
    fix: str | None = None  # what to call the change, where its new values would not say


class Rule(Value):
    """A rule's fields are its settings. Subclasses narrow `name` to their own."""

    name: str

    title: ClassVar[str]
    family: ClassVar[str]
    summary: ClassVar[str]
    section: ClassVar[float]  # of the course, which orders the rules
    formula: ClassVar[str]  # LaTeX
    # For a rule that students work by hand: LaTeX for the change of one weight in one sample's
    # step, such as r"<lr> \cdot <e> \cdot <x>". It is shown with symbols, then with numbers.
    #   <x> the source's activity (1 for a bias)    <w> the weight before the step
    #   <n> <a> <t> the neuron's net input, output and target    <e> t - a
    #   <delta> the neuron's local gradient    <g> the weight's gradient
    #   <factor> c in g = -c·δ·x: 2 for sse, and with the averaging of mse or cross-entropy
    #   <name> any setting or named number of the rule, as it was before the step, or a factor
    # Use + - \cdot \frac{}{} ^{} \min and round brackets. It is shown only where it comes to the
    # change that the engine made, so it may leave out cases, such as the neurons that lost.
    # For a batch, it is summed over the rows.
    worked: ClassVar[str | None] = None
    is_reconstructed: ClassVar[bool] = False  # the course's own formula is lost
    is_supervised: ClassVar[bool] = True  # otherwise it sees no targets, and nothing is validated
    lowers_measure: ClassVar[bool] = True  # otherwise its measure is no error, and has no goal
    own_measure_title: ClassVar[str | None] = None  # for a measure that no other family has
    why_it_diverges: ClassVar[str | None] = None  # where that is its nature, whatever the rate
    is_design: ClassVar[bool] = False  # it builds the model afresh, whatever weights it finds
    finds_a_start: ClassVar[bool] = False  # so a stage that follows it gives the model
    # It runs the network by dynamics of its own, and not by one forward pass for each row. It keeps
    # the units' states in `RuleKernels.table`, and needs no input layer: see `Network.visible`.
    has_states: ClassVar[bool] = False
    changes_weights: ClassVar[bool] = True  # otherwise it changes only the states
    cools: ClassVar[bool] = False  # so its energy is shown with its temperature, the number "T"
    needs_network: ClassVar[bool] = True  # otherwise it has states, and works from the data alone
    # Its epochs are steps of the network's own clock, and are called so. Where it can end in a
    # cycle, it has the named number "period".
    is_clocked: ClassVar[bool] = False
    completes_rows: ClassVar[bool] = False  # so a missing input reaches `answers` as NaN
    stores_targets: ClassVar[bool] = False  # although it is not supervised: it has no error
    is_watched_by_sample: ClassVar[bool] = False  # so slow motion goes by samples, not by epochs
    when_finished: ClassVar[str] = N_("The design is complete.")  # if its step reports FINISHED
    template: ClassVar[str] = "bp"  # the name of a template that this rule can train
    stop_defaults: ClassVar[dict[str, float]] = {}

    def refusal(self, network: Network, n_rows: int) -> Refusal | None:
        """Why this rule does not suit a network and this many training rows, if it does not."""
        raise NotImplementedError

    def objection(self, coding: Coding) -> Refusal | None:
        """Why this rule does not suit data that is coded in this way, if it does not."""
        return None

    def objection_to_rows(self, data: Dataset) -> Refusal | None:
        """Why this rule cannot learn from these very cells, if it cannot."""
        return None

    def check_new_rows(self, inputs: Sequence[Column]) -> None:
        """Raise an InputError if no answer for these cells would mean anything."""

    def method(self, problem: Problem) -> RuleKernels:
        """The rule's step and memory, for a problem that it has not refused."""
        raise NotImplementedError

    def time_steps(self, n_rows: int) -> int:
        """How many the engine keeps on its tape, for a forward pass through delayed links."""
        return 0 if self.has_states else n_rows

    def begin(self, network: Network, data: Dataset, run: Run) -> None:
        """Fill in the start of the rule's memory, or of the weights, before its first step."""

    def passes_per_epoch(self, network: Network) -> float:
        """Roughly the work of an epoch, in forward passes over the rows. A backward pass is two."""
        return 3.0

    def carries_state(self, network: Network) -> bool:
        """Whether it learns after each time step, with the memory of `recurrent/online.py`."""
        return False

    def states(self, network: Network, table: np.ndarray) -> dict[str, np.ndarray]:
        """For a rule that has states: those of each layer, from its memory.

        Unless the rule says otherwise, the table's first row begins with that of every unit.
        """
        first = first_units(network)
        return {each.name: table[0, first[each.name] :][: each.size] for each in network.order}

    def answers(
        self, network: Network, weights: np.ndarray, inputs: np.ndarray, coding: Coding
    ) -> np.ndarray:
        """The coded outputs for rows of coded inputs, as `predict` gives them.

        A network with no input layer answers with each row as it recalls it, coded as the row was.
        """
        if self.has_states:
            raise InputError(_("{rule} gives no answer for a row.").format(rule=self.name))
        return outputs(network, weights, inputs)

    def factors(self, network: Network, table: np.ndarray) -> dict[str, np.ndarray]:
        """By symbol, what else the latest step gave each unit, such as a map's h. NaN for none."""
        return {}

    def recoded(self, data: Dataset) -> Dataset:
        """New data, with the roles, coding and split that this rule cannot do without."""
        return data

    def own_samples(self, data: Dataset) -> np.ndarray | None:
        """What the rule is given for each row, if that is not the coded inputs."""
        return None

    def settings_to_go_on(self) -> dict[str, float]:
        """Those that would let it train on after its step has reported FINISHED, if any would."""
        return {}

    def remarks(self, network: Network, numbers: Mapping[str, float]) -> list[str]:
        """What to tell the user about a run that has ended with these named numbers."""
        return []

    @property
    def n_members(self) -> int:
        """How many separately trained networks share the hidden layer."""
        return 1

    @property
    def member_rule(self) -> "Rule":
        """What each of those is trained by."""
        return self

    @property
    def measure(self) -> str:
        """The name of the error that this rule reports."""
        raise NotImplementedError

    @property
    def measure_title(self) -> str:
        """What to call it on an axis."""
        return _(self.own_measure_title or MEASURE_TITLES[self.measure])

    @classmethod
    def explanation(cls) -> str:
        lost = _("The course's own formula is lost; this one is a reconstruction.")
        return paragraph_of([_(cls.summary), *[lost] * cls.is_reconstructed])

    @classmethod
    def choices_for(cls, setting: str) -> tuple[str, ...]:
        info = cls.model_fields.get(setting)
        return get_args(info.annotation) if info else ()

    @classmethod
    def restarts_with(cls, setting: str) -> bool:
        marks = cls.model_fields[setting].json_schema_extra
        return isinstance(marks, dict) and "restarts" in marks

    @classmethod
    def setting_names(cls) -> list[str]:
        return [name for name in cls.model_fields if name != "name"]
