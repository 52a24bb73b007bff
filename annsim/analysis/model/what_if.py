"""A model's answers for made-up rows of raw inputs.

In this module a row has one number for each input: for a category, its index in `classes`.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from annsim.analysis.model.followers import input_column, known_numbers, with_followers
from annsim.data.cells import parse_number
from annsim.data.coding import ClassCoding, ColumnCoding, NumberCoding, with_units
from annsim.data.column import Column, plain
from annsim.data.steps.transforms import TRANSFORMS
from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.project.model import Model
from annsim.project.project import Project


def place_of(names: Sequence[str], name: str) -> int:
    """The index of a name in `names`, ignoring case and spaces. Raises `InputError` if absent."""
    known = [plain(each).replace(" ", "") for each in names]
    if (wanted := plain(name).replace(" ", "")) not in known:
        message = _("The model has no {name}; choose from {names}.")
        raise InputError(message.format(name=name, names=listing(names, 12)))
    return names.index(name) if name in names else known.index(wanted)


def typical_row(inputs: Sequence[ColumnCoding], fixed: Mapping[str, float | str]) -> np.ndarray:
    """A row of each input's training median or commonest class, except for the `fixed` inputs."""
    row = np.array([coding.fill for coding in inputs], float)
    for name, given in fixed.items():
        place = place_of([coding.name for coding in inputs], name)
        row[place] = _number_for(inputs[place], given)
    return row


def _number_for(coding: ColumnCoding, given: float | str) -> float:
    if isinstance(coding, ClassCoding):
        return place_of(coding.classes, given if isinstance(given, str) else f"{given:.15g}")
    if (number := parse_number(given, ".")) is None:
        raise InputError(_("{name} must be a number.").format(name=coding.name))
    check_defined(coding, number)
    return number


def check_defined(coding: NumberCoding, number: float) -> None:
    """Refuse a value that an input's transform does not take."""
    if coding.transform and coding.is_undefined(np.array(number)):
        message = _("The model uses {transformed}, which does not exist at {value:g}.")
        title = _(TRANSFORMS[coding.transform].title).format(name=coding.name)
        raise InputError(message.format(transformed=title, value=number))


def shown(coding: ColumnCoding, number: float) -> str | float:
    """An input's value for display: the name of its class, or the number itself."""
    return coding.classes[int(number)] if isinstance(coding, ClassCoding) else float(number)


def choices(coding: ColumnCoding) -> np.ndarray | None:
    """All the values of an input that is a category or has only two values, and otherwise None."""
    if isinstance(coding, ClassCoding):
        return np.arange(len(coding.classes), dtype=float)
    return np.unique([coding.lowest, coding.highest]) if coding.has_two_values else None


def coded(coding: ColumnCoding, numbers: np.ndarray) -> np.ndarray:
    """One input's raw numbers, coded as the network sees them."""
    return coding.encode(input_column(coding, numbers))


def coded_rows(inputs: Sequence[ColumnCoding], rows: np.ndarray) -> np.ndarray:
    """Rows of raw inputs, coded as the network sees them."""
    return np.hstack([coded(coding, rows[:, place]) for place, coding in enumerate(inputs)])


def is_impossible(inputs: Sequence[ColumnCoding], rows: np.ndarray) -> np.ndarray:
    """True for each made-up row in which a formula or a transform has no value."""
    impossible = np.isnan(rows).any(axis=1)
    for place, coding in enumerate(inputs):
        if isinstance(coding, NumberCoding) and coding.transform:
            impossible |= coding.is_undefined(rows[:, place])
    return impossible


def output_names(targets: Sequence[ColumnCoding]) -> list[str]:
    """A name for each numeric target, and "target = class" for each class of the other targets."""
    return [
        name
        for target in targets
        for name in (
            [f"{target.name} = {label}" for label in target.classes]
            if isinstance(target, ClassCoding)
            else [target.name]
        )
    ]


def outputs_for(
    project: Project, rows: np.ndarray, wanted: list[int] | slice = slice(None)
) -> np.ndarray:
    """The model's answers for some rows, with a column for each of `output_names` that is wanted.

    A numeric target is raw. A class has its probability, as in a prediction, or else 0 for no and
    1 for yes. An input that follows others is worked out from them, and an impossible row has NaN
    for answers.
    """
    model, rows = Model.of(project), with_followers(project.dataset, rows)
    outputs, ranges = (
        model.outputs(coded_rows(model.coding.inputs, rows)),
        model.network.output_ranges(),
    )
    listed = [
        (target, units, number)
        for target, units in with_units(model.targets)
        for number in range(len(target.classes) if isinstance(target, ClassCoding) else 1)
    ]
    probabilities = {each.name: model.probabilities(each, outputs) for each in model.graded_targets}
    with np.errstate(all="ignore"):  # nearly diverged weights can overflow
        columns = [
            probabilities[target.name][:, number]
            if target.name in probabilities
            else _output(target, outputs[:, units], ranges[units.start], number)
            for target, units, number in map(listed.__getitem__, np.arange(len(listed))[wanted])
        ]
    impossible = is_impossible(model.coding.inputs, rows)
    return np.where(impossible[:, None], np.nan, np.column_stack(columns))


def _output(target: ColumnCoding, units: np.ndarray, bounds: np.ndarray, number: int) -> np.ndarray:
    """A numeric target's raw values, or else the output for the class with this number."""
    if isinstance(target, NumberCoding):
        return target.decode(units, bounds.tolist())
    no, yes = target.levels(bounds.tolist())
    share = (units[:, number if target.width > 1 else 0] - no) / (yes - no or 1)
    return 1 - share if target.width == 1 and number == 0 and len(target.classes) > 1 else share


def numbers_in(coding: ColumnCoding, column: Column) -> np.ndarray:
    """A column's numbers, with missing and unseen cells filled in as training fills them."""
    return np.nan_to_num(known_numbers(coding, column), nan=coding.fill)


def rows_of(project: Project, rows: np.ndarray) -> np.ndarray:
    """The raw inputs of some rows of the project's data, with missing cells filled in."""
    pairs = zip(project.dataset.coding.inputs, project.dataset.table.inputs, strict=True)
    return np.column_stack([numbers_in(c, each.but(values=each.values[rows])) for c, each in pairs])
