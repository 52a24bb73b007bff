"""Textbook arithmetic: the set-up under which a step agrees with a hand calculation.

Nothing is scaled or held out, the rows come in their order, and the steps descend ½Σe². So
Δw = lr·δ·p, with no hidden factor. `edits/textbook.py` switches it on and off.
"""

import math
from typing import Self

from pydantic import Field

from annsim.data.coding import Scaling
from annsim.data.dataset import Dataset
from annsim.data.split import Split
from annsim.project.values.recipe import Stage
from annsim.value import Value

RuleSettings = dict[str, float | str]
# Rates for plain descent on unscaled rows, by the largest number at which each does not overshoot.
PLAIN_RATES = {3: 0.1, 6: 0.02, math.inf: 0.005}


class TextbookSwitch(Value):
    """What textbook arithmetic has overruled, and gives back when it is switched off."""

    split: Split
    scaling: Scaling
    classes: tuple[str, ...] = ()  # the targets that it reads as numbers
    activations: dict[str, str] = Field(default_factory=dict)  # by output layer
    settings: dict[str, RuleSettings] = Field(default_factory=dict)  # by rule
    usual_recipe: tuple[Stage, ...] = ()  # if another, to work by hand, stands in for it
    is_default: bool = False  # nobody chose it, so it lasts only while the samples are few

    def remembering(self, stage: Stage, data: Dataset) -> Self:
        """This record, with the settings of a stage that is about to be overruled."""
        own = {name: getattr(stage.rule, name) for name in textbook_settings(stage, data)}
        return self.but(settings=self.settings | {stage.rule.name: own})

    def own_stage(self, stage: Stage) -> Stage:
        """A stage with the user's own settings."""
        return stage.with_settings(self.settings.get(stage.rule.name, {}))


def plain_rate(data: Dataset) -> float:
    """A round learning rate that suits the size of the unscaled numbers."""
    columns = [each for each in data.table.columns if each.is_modelled and not each.is_text]
    largest = max((abs(each.values[~each.missing]).max(initial=0) for each in columns), default=0)
    return next(rate for limit, rate in PLAIN_RATES.items() if largest <= limit)


def plain_descent(data: Dataset) -> tuple[Stage, ...]:
    """The recipe of backpropagation as the textbooks work it."""
    return (Stage.of("traingd", lr=plain_rate(data)),)


def textbook_settings(stage: Stage, data: Dataset) -> RuleSettings:
    """Those of the textbook's settings that a stage's rule has. A batch rule has no `order`."""
    rule, settings = stage.rule, RuleSettings()
    if "sse" in rule.choices_for("perf"):
        settings["perf"] = "sse"
    if "grad_scale" in rule.setting_names():
        settings["grad_scale"] = 0.5  # half the gradient of Σe² is the gradient of ½Σe²
    if "trainc" in rule.choices_for("order") and not data.is_sequence:
        settings["order"] = "trainc"
    return settings


def textbook_stage(stage: Stage, data: Dataset) -> Stage:
    return stage.with_settings(textbook_settings(stage, data))


def is_textbook_stage(stage: Stage, data: Dataset) -> bool:
    """Whether a stage follows the textbook. A batch does: it is the sum of its rows' steps."""
    wanted, settings = textbook_settings(stage, data), stage.settings()
    wanted.pop("order", None)
    return settings.get("order") != "trainr" and wanted.items() <= settings.items()


def is_textbook_data(data: Dataset) -> bool:
    """Whether nothing is scaled or held out."""
    is_split = data.split.validation or data.split.test or data.subsets.any()
    return data.scaling == "none" and not is_split
