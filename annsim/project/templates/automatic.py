"""The models that the automatic fit compares: mean, linear, quadratic, small and the mix."""

from collections.abc import Callable

from annsim.data.dataset import Dataset
from annsim.data.examples.generators import TypedFunction
from annsim.project.templates.base import Template, fixed_recipe
from annsim.rules.automatic.base import AutomaticRule
from annsim.rules.automatic.mean import MeanModel
from annsim.rules.automatic.mix import MixModel
from annsim.rules.automatic.quadratic import QuadraticModel
from annsim.rules.automatic.ridge import RidgeModel
from annsim.rules.automatic.small import SmallModel


def automatic_template(
    rule: type[AutomaticRule], chapter: str, order: int, example: Callable[[], Dataset]
) -> Template:
    """The template of a rule that chooses its own network and scaling."""

    def recoded(data: Dataset) -> Dataset:
        return data.with_scaling(rule.scaling_for(data))

    return Template(
        name=rule.template,
        title=rule.title,
        summary=rule.summary,
        chapter=chapter,
        order=order,
        example=lambda: recoded(example()),
        network=lambda data, _hidden: rule.network_for(data),
        recipe=fixed_recipe(rule.template),
        recode=recoded,
        is_offered=False,
    )


def _template(rule: type[AutomaticRule], order: int, formula: str) -> Template:
    """The template of a rule, whose example is a function that the rule can learn."""
    return automatic_template(
        rule, "faster", order, lambda: TypedFunction(formula=formula).generate()
    )


TEMPLATES = (
    _template(MeanModel, 151, "3 + 0*x1"),
    _template(RidgeModel, 152, "1 + 2*x1 - x2"),
    _template(QuadraticModel, 153, "1 - x1^2 + x1*x2 - 2*x2^2"),
    _template(SmallModel, 154, "sin(3*x1) + x2^2"),
    _template(MixModel, 155, "sin(3*x1) * x2"),
)
