"""Class weights, which say how much it matters to find each class.

The model answers with the class whose probability times its weight is the greatest. So weights
change its decisions, but neither its probabilities nor its training. For two classes, a threshold
t on one's probability is the same as a weight of 1 − t for it, and t for the other.
"""

import math
from collections.abc import Mapping
from typing import Literal

import numpy as np

from annsim.data.coding import ClassCoding
from annsim.data.column import Spellings, number_text
from annsim.errors import InputError
from annsim.i18n import _, listing
from annsim.project.model import Model, class_weights, learned_targets
from annsim.project.project import Project

Label = str | float
Weights = Mapping[Label, float] | Literal["balanced"] | None


def with_class_weights(project: Project, target: str | None, weights: Weights) -> Project:
    """The project with weights for a target's classes, by label. Any that is left out is 1.

    "balanced" weighs each class by the inverse of its share of the rows, and None takes
    the weights away. The target need not be named if only one has classes.
    """
    coding = _class_target(project, target)
    if weights == "balanced":
        counts = _counts(project, coding)
        by_class = (counts.mean() / np.maximum(counts, 1)).tolist()
    elif isinstance(weights, Mapping | None):
        by_class = [1.0] * len(coding.classes)
        for label, weight in (weights or {}).items():
            by_class[_place(coding, label)] = _weight(weight)
    else:
        raise InputError(_("Give class weights as LABEL=WEIGHT, or as the word balanced."))
    kept = {name: own for name, own in project.class_weights.items() if name != coding.name}
    if len(set(by_class)) > 1:
        if not Model.of(project).has_probabilities:
            message = _("This network gives no probabilities, so class weights would do nothing.")
            raise InputError(message)
        kept[coding.name] = dict(zip(coding.classes, by_class, strict=True))
    return project.but(class_weights=kept)


def with_threshold(
    project: Project, target: str | None, label: Label | None, threshold: float
) -> Project:
    """The project that answers with one of two classes once its probability passes `threshold`.

    With no `label`, that is the rarer class.
    """
    coding = _class_target(project, target)
    place = _place_of_two(coding, label)
    if not 0 < (threshold := _number(threshold)) < 1:
        raise InputError(_("A threshold must be between 0 and 1."))
    weights: dict[Label, float] = dict.fromkeys(coding.classes, threshold)
    return with_class_weights(
        project, coding.name, weights | {coding.classes[place]: 1 - threshold}
    )


def threshold_of(project: Project, target: str | None, label: Label | None) -> float:
    """The probability above which the model answers with one of two classes."""
    coding = _class_target(project, target)
    place, weights = _place_of_two(coding, label), class_weights(project, coding)
    return 0.5 if weights is None else float(weights[1 - place] / weights.sum())


def decision_sentences(project: Project) -> list[str]:
    """A sentence for each target that has class weights, since they change what its scores mean."""
    sentences = []
    for target in Model.of(project).graded_targets:
        if (weights := class_weights(project, target)) is None:
            continue
        if weights.size == 2:
            label = target.classes[1 - target.fill]
            sentence = _(
                "{name} is taken to be {label} where its probability is above {level:.3g}."
            )
            level = threshold_of(project, target.name, label)
            sentences.append(sentence.format(name=target.name, label=label, level=level))
        else:
            sentence = _(
                "To decide {name}, its classes' probabilities are multiplied by {weights}."
            )
            pairs = zip(target.classes, weights, strict=True)
            listed = listing([f"{weight:.3g} ({label})" for label, weight in pairs], 12)
            sentences.append(sentence.format(name=target.name, weights=listed))
    return sentences


def with_decisions(
    project: Project, weights: Weights, threshold: float | Mapping[Label, float] | None
) -> Project:
    """The project with the class weights or the threshold that `fit` was given, if any."""
    if threshold is None:
        return project if weights is None else with_class_weights(project, None, weights)
    given = list(threshold.items()) if isinstance(threshold, Mapping) else [(None, threshold)]
    if weights is not None or len(given) != 1:
        raise InputError(_("A threshold sets the weights of both classes, so give it alone."))
    return with_threshold(project, None, *given[0])


def _class_target(project: Project, name: str | None) -> ClassCoding:
    targets = [each for each in learned_targets(project) if isinstance(each, ClassCoding)]
    names = [each.name for each in targets]
    if not targets:
        raise InputError(_("Class weights and thresholds need a target that has classes."))
    place = Spellings(names).place_of(name) if name else 0 if len(names) == 1 else None
    if place is None:
        message = _("Class weights are for one target; name one of {names} in with_class_weights.")
        raise InputError(message.format(names=listing(names, 12)))
    return targets[place]


def _place(coding: ClassCoding, label: Label) -> int:
    text = label if isinstance(label, str) else number_text(label)
    if (place := Spellings(coding.classes).place_of(text)) is None:
        message = _("Column {name} has no class “{word}”; its classes are {classes}.")
        classes = listing(coding.classes, 12)
        raise InputError(message.format(name=coding.name, word=text, classes=classes))
    return place


def _place_of_two(coding: ClassCoding, label: Label | None) -> int:
    if len(coding.classes) != 2:
        message = _("A threshold needs two classes, and {name} has {count}; give class weights.")
        raise InputError(message.format(name=coding.name, count=len(coding.classes)))
    return 1 - coding.fill if label is None else _place(coding, label)


def _weight(given: float | str) -> float:
    if not 0 < (weight := _number(given)) < math.inf:
        raise InputError(_("A class weight must be a number above 0."))
    return weight


def _number(given: float | str) -> float:
    try:
        return float(given)
    except (TypeError, ValueError):
        return math.nan


def _counts(project: Project, coding: ClassCoding) -> np.ndarray:
    """The number of rows in each class."""
    data = project.dataset
    if not (rows := np.flatnonzero(data.usable)).size:
        raise InputError(_("This model has no rows to count its classes in; give each a weight."))
    numbers = coding.class_numbers(data.table.column(coding.name))[rows]
    return np.bincount(numbers, minlength=len(coding.classes))
