"""The specifications of studies: what each is asked to do.

A specification is a small value, so a lesson can store one as a button.
"""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BeforeValidator, Field

from annsim.errors import InputError
from annsim.i18n import N_, _, listing
from annsim.value import Value


def _as_text(given: Any) -> Any:
    """A number, list or range from Python, as the line of text that a user would type."""
    if isinstance(given, str):
        return given
    return ", ".join(map(str, given)) if isinstance(given, Iterable) else str(given)


Text = Annotated[str, BeforeValidator(_as_text)]
Folds = Annotated[
    int,
    Field(
        ge=2,
        le=100,
        title=N_("Folds"),
        description=N_("The rows are cut into this many parts, and each is held out in turn."),
    ),
]
Repeats = Annotated[
    int,
    Field(
        ge=1,
        le=1000,
        title=N_("Repeats"),
        description=N_("Number of times each run is repeated, from different start weights."),
    ),
]

Method = Literal["own", "linear", "bp", "restarts", "ga-bp", "pso-bp", "rbf"]
METHOD_TITLES = {
    "own": N_("This project"),  # for a project that uses none of the other methods
    "linear": N_("Linear"),
    "bp": N_("BP"),
    "restarts": N_("Restarted BP"),
    "ga-bp": N_("GA-BP"),
    "pso-bp": N_("PSO-BP"),
    "rbf": N_("RBF"),
}
JUDGE_TITLES = {
    "validation": N_("validation rows"),
    "folds": N_("folds"),
    "training": N_("training rows"),
}
AIM_TITLES: dict[str, Any] = {
    "max": N_("the highest"),
    "min": N_("the lowest"),
    "value": N_("a given value"),
}


class Spec(Value):
    """The options of a study. Each subclass is one kind of study, and fixes `kind`."""

    kind: str

    title: ClassVar[str]
    summary: ClassVar[str]
    is_instant: ClassVar[bool] = False  # if so, the window runs it whenever an option changes

    @property
    def subject(self) -> tuple[str, ...]:
        """What the study is about. A project keeps only the latest study of each subject."""
        return (self.kind,)

    @property
    def reads_model(self) -> bool:
        """Whether the study examines the project's present weights, and trains nothing."""
        return False


class Race(Spec):
    """Train several rules, or several values of a setting, from the same start weights."""

    kind: Literal["race"] = "race"
    rules: tuple[str, ...] = ()  # such as traingd or ga+trainlm; none means a usual few
    vary: dict[str, Text] = Field(default_factory=dict)  # a setting, and the values to try
    settings: dict[str, Text] = Field(default_factory=dict)  # for every rule that has them

    title: ClassVar = N_("Race")
    summary: ClassVar = N_("Trains several rules from the same start weights.")


class Sweep(Spec):
    """Train with each of several values of one setting, and compare the scores."""

    kind: Literal["sweep"] = "sweep"
    setting: str = Field("hidden", title=N_("Vary"))
    values: Text = Field(
        "",
        title=N_("Values"),
        description=N_("A list such as 2, 5, 10, or a range such as 2:2:20 (first, step, last)."),
    )
    judge: Literal["auto", "validation", "folds", "training"] = Field(
        "auto",
        title=N_("Judge on"),
        description=N_("The rows that score each run. Test rows never do."),
    )
    folds: Folds = 5
    repeats: Annotated[Repeats, Field(ge=0)] = 0  # 0 means a default that depends on `judge`

    title: ClassVar = N_("Sweep")
    summary: ClassVar = N_("Tries several values of the hidden size, or of any setting.")

    @property
    def subject(self) -> tuple[str, ...]:
        return self.kind, self.setting


class CrossValidation(Spec):
    """Score the project's recipe by k-fold cross-validation."""

    kind: Literal["crossval"] = "crossval"
    folds: Folds = 5
    repeats: Repeats = 1

    title: ClassVar = N_("Cross-validation")
    summary: ClassVar = N_("Scores the recipe on rows that it has not learned from, fold by fold.")


class Compare(Spec):
    """Score several methods on the same folds."""

    kind: Literal["compare"] = "compare"
    methods: tuple[Method, ...] = get_args(Method)
    hidden: Text = Field(
        "",
        title=N_("Hidden neurons"),
        description=N_("Size of the BP networks, such as 8 or 10x5. Leave it empty for automatic."),
        json_schema_extra={"empty_means": N_("automatic")},
    )
    folds: Folds = 5
    repeats: Repeats = 1

    title: ClassVar = N_("Compare methods")
    summary: ClassVar = N_("Scores BP, GA-BP, PSO-BP and RBF on the same folds.")


class Importance(Spec):
    """Measure how much each input matters to the outputs."""

    kind: Literal["importance"] = "importance"
    networks: int = Field(
        5,
        ge=1,
        le=1000,
        title=N_("Networks"),
        description=N_(
            "Networks to train for Garson and the mean impact value. 1 uses the present model."
        ),
    )

    title: ClassVar = N_("Importance")
    summary: ClassVar = N_(
        "Finds which inputs matter on held-out rows, beside two classical measures."
    )

    @property
    def reads_model(self) -> bool:
        return self.networks == 1


class Response(Spec):
    """Tabulate the model's predictions as one or two inputs move."""

    kind: Literal["response"] = "response"
    across: str = Field("", title=N_("Vary"))  # an input; none gives a curve for each
    up: str = Field("", title=N_("Together with"))  # a second input, for a surface
    fixed: dict[str, float | str] = Field(default_factory=dict)  # others are held at their medians

    title: ClassVar = N_("Response")
    summary: ClassVar = N_("Shows what the model predicts as one or two inputs move.")
    is_instant: ClassVar = True

    @property
    def subject(self) -> tuple[str, ...]:
        return self.kind, "surface" if self.up else "curves"

    @property
    def reads_model(self) -> bool:
        return True


class Optimise(Spec):
    """Search for the inputs that give the best output."""

    kind: Literal["optimise"] = "optimise"
    target: str = Field("", title=N_("Output"))  # or "target = class"; none means the first
    aim: Literal["max", "min", "value"] = Field(
        "max", title=N_("Seek"), json_schema_extra={"titles": AIM_TITLES}
    )
    value: float = Field(0, title=N_("Value"))
    # The lowest and highest value of inputs and outputs, by name. Without a bound, or at an end
    # that is None, an input keeps to its training range and an output is free.
    bounds: dict[str, tuple[float | None, float | None]] = Field(default_factory=dict)
    fixed: dict[str, float | str] = Field(default_factory=dict)
    sum: Text = Field(
        "",
        title=N_("Mixture"),
        description=N_("Inputs that must add up to a total, as in a+b+c=100. Put ; between sums."),
        json_schema_extra={"empty_means": N_("none")},
    )

    title: ClassVar = N_("Best inputs")
    summary: ClassVar = N_("Searches within bounds for the inputs that give the best output.")

    @property
    def subject(self) -> tuple[str, ...]:
        return self.kind, self.target

    @property
    def reads_model(self) -> bool:
        return True


_Any = Sweep | CrossValidation | Compare | Importance | Response | Optimise | Race
AnySpec = Annotated[_Any, Field(discriminator="kind")]
SPECS: dict[str, type[Spec]] = {each.model_fields["kind"].default: each for each in get_args(_Any)}


def spec_of(kind: str, **fields: Any) -> Spec:
    """The specification for a kind of study, such as "sweep", with its options checked."""
    if kind not in SPECS:
        message = _("There is no study {name}; choose from {names}.")
        raise InputError(message.format(name=kind, names=listing(SPECS)))
    return SPECS[kind].checked(**fields)
