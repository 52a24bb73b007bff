"""What a model computes, from raw inputs to raw outputs, in no particular language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from annsim import __version__
from annsim.data.coding import ClassCoding, ColumnCoding, NumberCoding, with_units
from annsim.data.steps.kinds import Step
from annsim.data.table import Table
from annsim.export.expression.exportable import check_exportable, check_formula, needs_state
from annsim.export.expression.forward_pass import ForwardPass
from annsim.export.expression.preparation import (
    ExportedCell,
    ExportedColumn,
    ExportedInput,
    PreparedInputs,
)
from annsim.export.expression.stateful import Update, Variable
from annsim.export.expression.terms import Array, Assignment, Op, Term, clipped, number
from annsim.export.expression.transforms import transformed, turned_back
from annsim.i18n import _, listing
from annsim.network.layout import Layout
from annsim.project.model import Model, cluster_layer, learned_targets
from annsim.project.project import Project
from annsim.project.rows_in_model import rows_in_model
from annsim.project.values.recipe import recipe_name

MAKER = f"annsim {__version__}"


@dataclass(frozen=True)
class ExportedOutput:
    """One output of an exported model.

    Its value in y is the number itself, or the position of its class in `classes`, from 1.
    """

    name: str
    classes: tuple[str, ...] = ()
    heading: str = ""  # its name with its unit


@dataclass(frozen=True)
class Computation:
    """A model as a sequence of assignments, from the cells r to the outputs y.

    A writer reads cells into r, evaluates the steps in order, and answers from y if `ready` is 1.
    """

    preparation: PreparedInputs  # from r to the inputs x
    network_steps: tuple[Assignment, ...]  # from x to y
    outputs: tuple[ExportedOutput, ...]
    about: tuple[str, ...]  # sentences to head the file with
    table_steps: tuple[Step, ...]  # those of the user's steps that it includes
    coded_inputs: tuple[Term, ...]  # for each input unit of the network
    output_units: tuple[Term, ...]
    contexts: tuple[Variable, ...]  # what the delayed links read
    context_updates: tuple[Update, ...]
    table: Table  # for its seasons and differences
    # What `details.py` adds: more steps, and a name for each unit of the last of them.
    detail_steps: tuple[Assignment, ...] = ()
    details: tuple[str, ...] = ()

    @property
    def columns(self) -> list[ExportedColumn]:
        return self.preparation.columns

    @property
    def cells(self) -> list[ExportedCell]:
        return self.preparation.cells

    @property
    def inputs(self) -> list[ExportedInput]:
        return self.preparation.inputs

    @property
    def r(self) -> Assignment:
        return self.preparation.r

    @property
    def x(self) -> Assignment:
        return self.preparation.x

    @property
    def y(self) -> Assignment:
        return self.network_steps[-1]

    @property
    def steps(self) -> list[Assignment]:
        """Every assignment after r, in order."""
        return [*self.preparation.steps, *self.network_steps, *self.detail_steps]

    @cached_property
    def longest_lag(self) -> int:
        return max(each.lag for each in self.inputs)

    @cached_property
    def terms(self) -> list[Term]:
        """Every term of every step, nested terms included."""
        return [inner for step in self.steps for term in step.terms for inner in term.walk()]

    @cached_property
    def arrays(self) -> list[Array]:
        return [part for term in self.terms for part in term.parts if isinstance(part, Array)]

    @property
    def n_constants(self) -> int:
        return sum(array.values.size for array in self.arrays)

    def legend(self) -> list[str]:
        """Lines of text that describe each input and each output, in order."""
        lines = numbered(_("Inputs, in this order:"), map(legend_line, self.columns))
        outputs = (with_classes(each.heading, each.classes) for each in self.outputs)
        lines += numbered(_("Outputs, in this order:"), outputs)
        if self.details:
            lines += numbered(_("Details, in this order:"), self.details)
            lines.append(
                _(
                    "Any _low and _high are the ends of a 90% interval, and _p_ is a probability. "
                    "The last is 1 for a row beyond the training data, where none of this is safe."
                )
            )
        return lines + self.included_steps()

    def included_steps(self) -> list[str]:
        heading = _("These steps are included, so do not apply them yourself:")
        sentences = [f"  {step.sentence}" for step in self.table_steps]
        return [heading, *sentences] if sentences else []


def numbered(heading: str, lines: Iterable[str]) -> list[str]:
    return [heading, *(f"  {place}. {line}" for place, line in enumerate(lines, 1))]


def with_classes(name: str, classes: Sequence[str]) -> str:
    line = _("{name}: one of {classes}") if classes else "{name}"
    return line.format(name=name, classes=listing(classes))


def legend_line(column: ExportedColumn) -> str:
    line = with_classes(column.heading, column.classes)
    if column.span:
        line = _("{name}: trained from {lowest:.6g} to {highest:.6g}")
        line = line.format(name=column.heading, lowest=column.span[0], highest=column.span[1])
    if not column.is_filled:
        return line
    usual = column.usual if column.classes else f"{column.usual:.12g}"
    return _("{column}; if missing, {usual}").format(column=line, usual=usual)


def describe(project: Project) -> Computation:
    """The computation that the model makes with its kept weights.

    A column with a season or differences stands here for its learned form, such as its changes.
    Raises `InputError` if the model is not one formula.
    """
    check_formula(project)
    return describe_time_step(project)


def describe_time_step(project: Project) -> Computation:
    """`describe`, also for a network whose delayed links read the `contexts`."""
    check_exportable(project)
    network, table, codings = project.network, project.dataset.table, project.dataset.coding.inputs
    preparation = PreparedInputs(project.dataset)
    x = preparation.x
    coded = [term for at, coding in enumerate(codings) for term in _coded(coding, Op.ITEM(x, at))]
    forward = ForwardPass(network, project.kept_weights, coded)

    steps, units, ranges = forward.steps, forward.units_of(network.outputs), network.output_ranges()
    model, outputs, answers = Model.of(project), [], []
    for count, (coding, at) in enumerate(with_units(model.answer_codings), 1):
        own, bounds = units[at], ranges[at.start]
        if cluster_layer(project):
            steps.append(
                Assignment("v1", _("1 for the neuron that wins"), len(units), tuple(units))
            )
            output, answer = ExportedOutput(coding.name), Op.PLACE(steps[-1])
        elif isinstance(coding, NumberCoding):
            centre, spread = coding.line(bounds) if learned_targets(project) else (0, 1)
            output = ExportedOutput(coding.name)
            answer = turned_back(coding.transform, number(spread) * own[0] + centre)
        else:
            output, answer = _class_answer(model, coding, own, bounds, count, steps)
        outputs.append(replace(output, heading=table.title_of(output.name)))
        answers.append(answer)
    y = Assignment("y", _("The outputs, in the data's units"), len(answers), tuple(answers))
    modelled = [*table.sources, *(table.targets if learned_targets(project) else ())]
    table_steps = tuple(table.steps_for(modelled))
    return Computation(
        preparation,
        (*steps, y),
        tuple(outputs),
        _about(project),
        table_steps,
        tuple(coded),
        tuple(units),
        tuple(forward.contexts.values()),
        tuple(forward.updates),
        table,
    )


def _coded(coding: ColumnCoding, raw: Term) -> list[Term]:
    """The terms that code one raw input, one for each of its units."""
    if isinstance(coding, NumberCoding):
        centre, spread = coding.line()
        if not spread:
            return [number(0)]
        coded, (low, high) = (transformed(coding.transform, raw) - centre) / spread, coding.limits
        return [clipped(coded, low, high) if coding.is_held else coded]
    places = range(1, coding.width + 1) if coding.width > 1 else [2]
    centres = coding.centres or [0.0] * coding.width
    return [Op.EQUAL(raw, float(k)) - centre for k, centre in zip(places, centres, strict=True)]


def class_shares(
    model: Model, target: ClassCoding, units: Sequence[Term], bounds: np.ndarray
) -> list[Term]:
    """A term for each class, in proportion to its probability, as in `Model.probabilities`."""
    if len(target.classes) == 1:
        return [number(1)]
    no, yes = target.levels(bounds.tolist())
    shares = [(unit - no) / (yes - no) for unit in units]
    shares = shares if target.width > 1 else [number(1) - shares[0], shares[0]]
    return [Op.MAX(share, model.least_share(target)) for share in shares]


def _class_answer(
    model: Model,
    coding: ClassCoding,
    units: list[Term],
    bounds: np.ndarray,
    count: int,
    steps: list[Assignment],
) -> tuple[ExportedOutput, Term]:
    """The output for a categorical target, and the term that gives the class's position.

    Where the classes are numbers, the term gives the class itself. This may append to `steps`.
    """
    if (weights := model.class_weights.get(coding.name)) is not None:
        shares = class_shares(model, coding, units, bounds)
        units = [number(weight) * share for weight, share in zip(weights, shares, strict=True)]
    if len(coding.classes) == 1:
        place = number(1)
    elif len(units) == 1:
        place = number(1) + Op.AT_LEAST(units[0], sum(coding.levels(bounds.tolist())) / 2)
    else:
        title = _("{name}: the score of each class").format(name=coding.name)
        steps.append(Assignment(f"v{count}", title, len(units), tuple(units)))
        place = Op.PLACE(steps[-1])
    if (codes := as_numbers(coding.classes)) is not None:
        return ExportedOutput(coding.name), Op.PICK(Array(f"c{count}", codes), place)
    return ExportedOutput(coding.name, coding.classes), place


def as_numbers(classes: Sequence[str]) -> np.ndarray | None:
    """Some classes as numbers, if that is what they all are."""
    try:
        codes = np.array(classes, float)
    except ValueError:
        return None
    return codes if np.isfinite(codes).all() else None


def _about(project: Project) -> tuple[str, ...]:
    """The sentences that head an exported file."""
    made = _("A {sizes} neural network, exported by {maker}.")
    lag = 0 if needs_state(project) else project.dataset.table.longest_lag
    in_order = _(
        "Rows are time steps, oldest first. The answer for a row needs the {lag} before it, and "
        "there is none if a past value is missing."
    )
    is_transformed = any(column.transform for column in project.dataset.table.sources)
    in_domain = _("A row has no answer if a transform does not take one of its inputs.")
    sentences = [
        made.format(sizes=placed_sizes(project), maker=MAKER),
        origin_sentence(project),
        _training_sentence(project) if project.run and project.trained else "",
        _("It takes raw inputs and gives raw outputs: the scaling is included."),
        in_order.format(lag=lag) if lag else "",
        in_domain if is_transformed else "",
        *warnings_for(project),
    ]
    return tuple(filter(None, sentences))


def _training_sentence(project: Project) -> str:
    rule, rules = project.stage.rule, recipe_name(project.recipe)
    if not rule.effect.is_gradual:  # so its epochs mean nothing
        return _("The method was “{rule}” ({detail}).").format(rule=_(rule.title), detail=rules)
    sentence = _("It was trained by {rules}, and these are the weights of epoch {epoch:,}.")
    return sentence.format(rules=rules, epoch=project.kept_epoch)


def origin_sentence(project: Project) -> str:
    """A sentence that names the MATLAB network that the weights come from, or ""."""
    if project.origin is None or not project.starts_from_matlab:
        return ""
    return _("Its weights come from {variable} in MATLAB's {file}.").format_map(
        project.origin.fields()
    )


def placed_sizes(project: Project) -> str:
    """The layer sizes as text, such as 2-12-1, counting only the neurons that are placed."""
    return Layout(project.network).in_use(project.kept_weights)[0]


def warnings_for(project: Project) -> list[str]:
    """The warnings for whoever passes this model on."""
    untrained = None if project.trained else _("This network has not been trained.")
    return [sentence for sentence in (rows_in_model(project), untrained) if sentence]
