"""The kinds of problem that a rule can solve: fitting targets, recalling patterns, and so on.

A rule names one as its `problem`. The class says what data is needed, how rows become samples, and
what a prediction is, so that the rest of annsim never asks which family a rule belongs to. A kind
that only one family has is a subclass in that family's folder, such as `TourProblem`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Protocol, Self

import numpy as np

from annsim.bench.bench import Bench
from annsim.bench.preparation import Preparation
from annsim.data.coding import Coding, NumberCoding
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.patterns import as_patterns, why_not_patterns
from annsim.data.sequences.feedback import feed_sources, feeds_of
from annsim.data.split import Subset
from annsim.engine.passes.plan import FEED, Feedback, Samples, as_kernel_array
from annsim.i18n import N_, _
from annsim.network.model import Network
from annsim.rules.refusal import Refusal

Product = Literal["model", "controller"]


class ProblemSource(Protocol):
    """The parts of a project from which a problem is posed."""

    @property
    def network(self) -> Network: ...

    @property
    def dataset(self) -> Dataset: ...

    @property
    def data(self) -> Dataset | None: ...

    @property
    def bench(self) -> Bench | None: ...

    @property
    def preparation(self) -> Preparation | None: ...

    @property
    def seed(self) -> int: ...

    @property
    def start_weights(self) -> np.ndarray | None: ...


@dataclass(frozen=True)
class Problem:
    """What a rule is run on: a network, its samples, and which of them are for training."""

    network: Network
    samples: Samples
    rows: np.ndarray  # the training rows
    data: Dataset | None = field(default=None, kw_only=True)  # where the samples came from

    # Whether the samples are the rows of a table. If not, `posed_by` makes them.
    needs_data: ClassVar[bool] = True
    # What to say when a table is asked for, and the project has none.
    why_no_data: ClassVar[str] = N_("There is no data yet; drop a file here or generate a set.")
    # What a run makes. It decides how that is exported, and names the file.
    product: ClassVar[Product] = "model"
    # Whether the data must have target columns, which the network's outputs then stand for.
    needs_targets: ClassVar[bool] = False
    # Whether the run's measure is an error against the samples' targets. Only then is it also
    # measured on validation and test rows.
    is_supervised: ClassVar[bool] = False
    # Whether the units have states that the rule updates, in place of one forward pass for each
    # row. Such a network needs no input layer: see `Network.visible`.
    has_states: ClassVar[bool] = False
    # Whether there is a network to draw. If not, the rule works from the data alone.
    has_network: ClassVar[bool] = True
    # Whether a missing input is something to predict, and so no cause for a warning.
    predicts_missing_inputs: ClassVar[bool] = False
    # Whether a row of inputs that the user types is all the data that it needs.
    runs_on_typed_input: ClassVar[bool] = False
    # What its rules are called, above the list of them. It is marked with N_.
    rule_heading: ClassVar[str] = N_("Learning rule")

    @classmethod
    def posed_by(cls, source: ProblemSource) -> Self:
        """The problem that a project poses: by default, that of its network and its data."""
        return cls.of(source.network, source.dataset)

    @classmethod
    def epoch_length(cls, source: ProblemSource) -> int:
        """How many samples an epoch presents."""
        return source.data.rows(Subset.training).size if source.data else 0

    @classmethod
    def of(cls, network: Network, data: Dataset) -> Self:
        """The problem that a network and its data pose."""
        shape = data.table.n_rows, network.n_outputs
        targets = as_kernel_array(cls.sample_targets(network, data), shape)
        samples = Samples(cls.sample_inputs(network, data), targets)
        return cls(network, samples, data.rows(Subset.training), data=data)

    @classmethod
    def sample_inputs(cls, network: Network, data: Dataset) -> np.ndarray:
        """The numbers that the rule is given for each row: by default, the coded inputs."""
        n_visible = sum(layer.size for layer in network.visible)
        return as_kernel_array(data.inputs, (data.table.n_rows, n_visible))

    @classmethod
    def sample_targets(cls, network: Network, data: Dataset) -> np.ndarray:
        """What the outputs should be for each row. They are zeros if the problem has no targets."""
        return np.zeros((data.table.n_rows, network.n_outputs))

    @classmethod
    def prepare(cls, data: Dataset) -> Dataset:
        """Newly loaded data, with the roles, coding and split that this problem requires."""
        return data

    @classmethod
    def check_data(cls, data: Dataset) -> Refusal | None:
        """Why no rule could solve this problem on this data, or None if the data will do."""
        return None

    @classmethod
    def held_out_rows(cls, data: Dataset, subset: Subset) -> np.ndarray:
        """The validation or test rows whose error a run follows. Without targets there are none."""
        rows = data.rows(subset)
        return rows if cls.is_supervised else rows[:0]

    @classmethod
    def encode_new_rows(cls, coding: Coding, inputs: Sequence[Column]) -> np.ndarray:
        """The coded inputs of rows that are to be predicted."""
        return coding.encode_inputs(inputs)

    @classmethod
    def answers_with_inputs(cls, network: Network) -> bool:
        """Whether a prediction without targets is the row's own inputs, as they are recalled.

        They are then decoded into the data's units. Otherwise they are the plain outputs.
        """
        return not network.inputs

    @classmethod
    def measure_caption(cls, measure_title: str) -> str:
        """What to call the run's present measure, such as "Training MSE"."""
        return _("Training {measure}").format(measure=measure_title)

    @property
    def dataset(self) -> Dataset:
        """`data`, for a rule that is only ever run on a table."""
        assert self.data is not None
        return self.data

    @property
    def feedback(self) -> Feedback:
        """The paths along which a lagged network is fed its own outputs, if it runs free."""
        feeds = np.array(feeds_of(self.dataset, self.network.output_ranges()), FEED)
        return Feedback(feeds, feed_sources(self.dataset, feeds["lag"]))

    @property
    def groups(self) -> np.ndarray:
        """A number for each training row. A rule that holds rows out keeps equal ones together."""
        return self.rows if self.data is None else self.data.groups[self.rows]

    @property
    def time_steps(self) -> int:
        """How many steps the engine must record for a forward pass through delayed links."""
        return len(self.samples.inputs)


class Fitting(Problem):
    """Supervised learning: make the outputs match the targets."""

    needs_targets = True
    is_supervised = True

    @classmethod
    def sample_targets(cls, network: Network, data: Dataset) -> np.ndarray:
        return data.targets(network.output_ranges())


class Unlabelled(Problem):
    """Unsupervised learning: find structure in the inputs, such as clusters or principal axes."""


class Settling(Problem):
    """Run a network that feeds back on itself from some start, and see where its states go."""

    has_states = True

    @classmethod
    def measure_caption(cls, measure_title: str) -> str:
        """The title alone, since the measure is of the states and not of the training rows."""
        return measure_title[:1].upper() + measure_title[1:]

    @property
    def time_steps(self) -> int:
        return 0  # the rule keeps the states itself


class Recall(Settling):
    """Associative memory: store two-valued patterns, and complete one from a damaged cue."""

    predicts_missing_inputs = True

    @classmethod
    def prepare(cls, data: Dataset) -> Dataset:
        return as_patterns(data)

    @classmethod
    def check_data(cls, data: Dataset) -> Refusal | None:
        return scaling_refusal(data.coding) or patterns_refusal(data)

    @classmethod
    def encode_new_rows(cls, coding: Coding, inputs: Sequence[Column]) -> np.ndarray:
        """The coded cues, with NaN for the units of each missing cell."""
        coded = coding.encode_inputs(inputs)
        missing = np.column_stack([column.missing for column in inputs])
        coded[np.repeat(missing, [each.width for each in coding.inputs], axis=1)] = np.nan
        return coded


def patterns_refusal(data: Dataset) -> Refusal | None:
    """Refuse inputs that are not patterns of two values."""
    return Refusal(sentence) if (sentence := why_not_patterns(data)) else None


def scaling_refusal(coding: Coding) -> Refusal | None:
    """Refuse scaled data, for units that take their states straight from the rows."""
    columns = (*coding.inputs, *coding.targets)
    if all(each.scaling == "none" for each in columns if isinstance(each, NumberCoding)):
        return None
    sentence = _("The units take their states from the rows as they are, but the data is scaled.")
    return Refusal(sentence, scaling="none", fix=_("Do not scale"))
