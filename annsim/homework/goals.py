"""Goal questions: scoring a student's weights on the lecturer's data."""

import math
import re
from typing import NamedTuple

from annsim.analysis.scores.clustering import known_classes
from annsim.analysis.scores.metrics import metrics
from annsim.analysis.scores.titles import SCORE_TITLES, SHARES
from annsim.data.coding import ClassCoding
from annsim.data.split import Subset
from annsim.errors import InputError
from annsim.formatting import percent, short_number
from annsim.i18n import _, listing
from annsim.network.layout import Layout
from annsim.project.model import cluster_layer, learned_targets
from annsim.project.project import Project
from annsim.project.values.assignment import GoalQuestion, GoalScore
from annsim.project.values.recipe import Stage


class GoalOutcome(NamedTuple):
    """Whether a goal is met, and a sentence with the score or the limit that was broken."""

    is_met: bool
    sentence: str


def goal_outcome(question: GoalQuestion, variant: Project, attempt: Project) -> GoalOutcome:
    """Judge the network, the weights and the scaling of `attempt` on the rows of `variant`.

    The attempt's own rows, split and stored errors are never read.
    """
    if question.most_neurons and (count := neurons_in_use(attempt)) > question.most_neurons:
        sentence = _("The network has {count:,} neurons, and the limit is {limit:,}.")
        return GoalOutcome(False, sentence.format(count=count, limit=question.most_neurons))
    if question.rules and (others := [n for n in _rules_used(attempt) if n not in question.rules]):
        return GoalOutcome(
            False, _("The goal does not allow {rules}.").format(rules=listing(others))
        )
    data = variant.dataset
    if attempt.data and attempt.data.scaling != data.scaling:
        data = data.recoded(attempt.data.scaling)
    model = Project(
        data=data, network=attempt.network, recipe=attempt.recipe, weights=attempt.kept_weights
    )
    try:
        by_target = metrics(model).values()
    except InputError as error:
        return GoalOutcome(False, str(error))
    found = [each.get(question.subset, {}).get(question.score) for each in by_target]
    scores = [score for score in found if score is not None and math.isfinite(score)]
    title = _(SCORE_TITLES[question.score])
    if not scores or len(scores) < len(found):
        return GoalOutcome(
            False, _("This network has no {score} on those rows.").format(score=title)
        )
    sign = -1 if question.is_higher_better else 1
    worst = max(scores, key=lambda score: sign * score)
    is_met = sign * (worst - question.bound) <= 1e-9 * abs(question.bound)
    sentence = (
        _("The goal is met: {score} = {value}.") if is_met else _("Not yet: {score} = {value}.")
    )
    value = percent(worst) if question.score in SHARES else short_number(worst)
    return GoalOutcome(is_met, sentence.format(score=title, value=value))


def scores_on_offer(project: Project) -> tuple[list[GoalScore], list[str]]:
    """The scores that a goal for this project can have, and the subsets that it has rows in."""
    targets, data = learned_targets(project), project.dataset
    scores: list[GoalScore] = ["purity"] if cluster_layer(project) and known_classes(data) else []
    if targets and all(isinstance(each, ClassCoding) for each in targets):
        scores = ["accuracy"]
    elif targets:
        scores = ["rmse", "mse", "mae", "max_error", "r2"]
    return scores, [subset.name for subset in Subset if data.rows(subset).size]


def with_rules_named(question: GoalQuestion, text: str) -> GoalQuestion:
    """The goal with the rules that a text lists. An unknown name is an `InputError`."""
    names = dict.fromkeys(re.findall(r"\w+", text.lower()))
    return question.but(rules=[Stage.of(name).rule.name for name in names])


def neurons_in_use(project: Project) -> int:
    """The units that are neither inputs nor vacant."""
    layout, layers = Layout(project.network), project.network.layers
    placed = (
        layout.placed(each.name, project.kept_weights) for each in layers if not each.is_input
    )
    return sum(int(units.sum()) for units in placed)


def _rules_used(project: Project) -> list[str]:
    """The rules of the recipe, and any that the run used before them."""
    earlier = [each.recipe for each in project.run.checkpoints] if project.run else []
    names = (stage.rule.name for recipe in (*earlier, project.recipe) for stage in recipe)
    return list(dict.fromkeys(names))
