"""What a study is asked to do. Each specification is small enough to be a lesson's button."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BeforeValidator, Field

from annsim.errors import InputError
from annsim.i18n import N_, _, listing
from annsim.value import Value


def _as_text(given: Any) -> Any:
    """Python users give numbers, lists and ranges where others type a line of text."""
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
        description=N_("How often each run is made, each time from other start weights."),
    ),
]

Method = Literal["own", "bp", "restarts", "ga-bp", "pso-bp", "rbf"]
METHOD_TITLES = {
    "own": N_("This project"),  # if it is none of the others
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
    """Subclasses narrow `kind` to their own."""

    kind: str

    title: ClassVar[str]
    summary: ClassVar[str]
    is_instant: ClassVar[bool] = False  # so the window runs it at every change of its choices

    @property
    def subject(self) -> tuple[str, ...]:
        """A project keeps the latest study of each subject."""
        return (self.kind,)

    @property
    def reads_model(self) -> bool:
        """Whether it questions the project's own weights, and trains nothing."""
        return False


class Race(Spec):
    kind: Literal["race"] = "race"
    rules: tuple[str, ...] = ()  # such as traingd or ga+trainlm; none means a usual few
    vary: dict[str, Text] = Field(default_factory=dict)  # a setting, and the values to try
    settings: dict[str, Text] = Field(default_factory=dict)  # for every rule that has them

    title: ClassVar = N_("Race")
    summary: ClassVar = N_("Trains several rules from the same start weights.")


class Sweep(Spec):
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
    repeats: Annotated[Repeats, Field(ge=0)] = 0  # 0 leaves it to suit the judge

    title: ClassVar = N_("Sweep")
    summary: ClassVar = N_("Tries several values of the hidden size, or of any setting.")

    @property
    def subject(self) -> tuple[str, ...]:
        return self.kind, self.setting


class CrossValidation(Spec):
    kind: Literal["crossval"] = "crossval"
    folds: Folds = 5
    repeats: Repeats = 1

    title: ClassVar = N_("Cross-validation")
    summary: ClassVar = N_("Scores the recipe on rows that it has not learned from, fold by fold.")


class Compare(Spec):
    kind: Literal["compare"] = "compare"
    methods: tuple[Method, ...] = get_args(Method)
    hidden: Text = Field(
        "",
        title=N_("Hidden neurons"),
        description=N_("Of the BP networks, such as 8 or 10x5. If empty, it suits the project."),
        json_schema_extra={"empty_means": N_("automatic")},
    )
    folds: Folds = 5
    repeats: Repeats = 1

    title: ClassVar = N_("Compare methods")
    summary: ClassVar = N_("Scores BP, GA-BP, PSO-BP and RBF on the same folds.")


class Importance(Spec):
    kind: Literal["importance"] = "importance"
    networks: int = Field(
        5,
        ge=1,
        le=1000,
        title=N_("Networks"),
        description=N_("How many to train from different starts. 1 takes the model as it is."),
    )

    title: ClassVar = N_("Importance")
    summary: ClassVar = N_("Finds which inputs matter, in three ways and over several networks.")

    @property
    def reads_model(self) -> bool:
        return self.networks == 1


class Response(Spec):
    kind: Literal["response"] = "response"
    across: str = Field("", title=N_("Vary"))  # an input; none gives a curve for each
    up: str = Field("", title=N_("Together with"))  # a second input, for a surface
    fixed: dict[str, float | str] = Field(default_factory=dict)  # others stand at their medians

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
    kind: Literal["optimise"] = "optimise"
    target: str = Field("", title=N_("Output"))  # or "target = class"; none means the first
    aim: Literal["max", "min", "value"] = Field(
        "max", title=N_("Seek"), json_schema_extra={"titles": AIM_TITLES}
    )
    value: float = Field(0, title=N_("Value"))
    # For inputs, which else keep to the training range, and for the outputs that must stay within
    # some. None leaves that end as it would be.
    bounds: dict[str, tuple[float | None, float | None]] = Field(default_factory=dict)
    fixed: dict[str, float | str] = Field(default_factory=dict)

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
    if kind not in SPECS:
        message = _("There is no study {name}; choose from {names}.")
        raise InputError(message.format(name=kind, names=listing(SPECS)))
    return SPECS[kind].checked(**fields)
