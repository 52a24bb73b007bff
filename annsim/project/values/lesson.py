"""What a lesson is: words, and changes to a project that are written down as data."""

from typing import Annotated, Literal

from pydantic import Field

from annsim.data.coding import Scaling
from annsim.data.table import Task
from annsim.i18n import language
from annsim.network.model import Network
from annsim.project.values.study_specs import AnySpec
from annsim.value import Value

Scalar = bool | int | float | str
Changes = dict[str, Scalar | tuple[Scalar, ...] | dict[str, float]]
Words = Annotated[dict[str, str], Field(min_length=1)]  # by language: "en", "zh"


def in_our_language(words: Words | None) -> str:
    if words is None:
        return ""
    return words.get(language()[:2]) or words.get("en") or next(iter(words.values()))


class LessonData(Value):
    """Where data comes from: a generator, a sample that ships with annsim, or else P and T."""

    generator: str | None = None
    options: dict[str, Scalar] = Field(default_factory=dict)  # the generator's
    sample: str | None = None
    P: tuple[tuple[float, ...], ...] = ()  # as in the course: a column for each sample
    T: tuple[tuple[float, ...], ...] = ()
    name: Words | None = None  # of the set
    targets: tuple[str, ...] | None = None  # by default, those that the source declares
    ignore: tuple[str, ...] = ()
    lags: tuple[str, ...] = ()  # each as `--lags` takes it
    task: Task | None = None
    scaling: Scaling | None = None  # P and T are neither scaled nor split unless these say so
    split: str | None = None


class LayerChange(Value):
    """A layer goes by its place, counted from 0, because its name depends on the language."""

    at: int = Field(ge=0)
    to: Changes


class LinkChange(Value):
    """The link is made if it is not there."""

    source: int = Field(ge=0)
    target: int = Field(ge=0)
    to: Changes = Field(default_factory=dict)


class Setup(Value):
    """Changes to a project, which are made in this order. Each may be left out."""

    data: LessonData | None = None
    template: str | None = None  # its network and recipe, and its example if no data is given
    hidden: tuple[int, ...] | None = None
    network: Network | None = None  # for one that no template builds
    layers: tuple[LayerChange, ...] = ()
    links: tuple[LinkChange, ...] = ()
    rule: str | None = None  # or stages, as in "ga+trainlm"
    settings: Changes = Field(default_factory=dict)
    seed: int | None = None
    weights: tuple[float, ...] | None = None  # w
    weight_factor: float | None = None
    views: tuple[str, ...] | None = None


class Experiment(Value):
    """One of a lesson's things to try, which is a button."""

    label: Words
    outcome: Words | None = None  # what to look for, shown under the button
    setup: Setup = Setup()
    from_here: bool = False  # on the project as it stands; otherwise from the lesson's start
    then: Literal["wait", "sample", "epoch", "train"] | AnySpec = "train"


class Lesson(Value):
    """The texts are Markdown, with formulas between dollar signs."""

    title: Words | None = None
    summary: Words | None = None  # a line for the gallery
    chapter: str = ""
    order: float = 0  # within the chapter
    names: tuple[str, ...] = ()  # more words to find it by, such as MATLAB's
    idea: Words | None = None
    experiments: tuple[Experiment, ...] = ()
    notice: Words | None = None
    start: Setup | None = None  # builds the project from nothing; a teacher's own has none
