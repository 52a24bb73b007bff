"""Every rule's default run on an ordinary table, as `annsim fit --rule NAME` makes it.

It must end in a sensible model, a refusal, or a diagnosis whose fix leads to a sensible model.
"""

import numpy as np
import pytest

from annsim.analysis.diagnosis.checks import diagnose
from annsim.errors import InputError
from annsim.network.single_layer import is_single_layer
from annsim.project.prediction.predict import predict
from annsim.project.runs.trainer import train
from annsim.rules.registry import RULES
from annsim.studies.fitting.fit import build
from tests.support import errors

MOST_PRESSES = 2
ROWS = 240
# The mean is only there to be beaten, and a tour has no model. A controller has no table.
LEARNERS = [
    name
    for name, rule in RULES.items()
    if name != "mean" and rule.problem.has_network and rule.problem.needs_data
]


def curved():
    """A quantity with a curved relation to six inputs, in their own units."""
    random = np.random.default_rng(0)
    lows, highs = [100, 20, 1, 0, 140, 600], [500, 60, 9, 30, 220, 900]
    a, b, c, d, e, f = random.uniform(lows, highs, (ROWS, 6)).T
    y = 0.06 * a - 0.03 * (b - 38) ** 2 + 8 * np.log(c) + 0.5 * d - 0.2 * e + 60
    return {"a": a, "b": b, "c": c, "d": d, "e": e, "f": f, "y": y + random.normal(0, 2, ROWS)}


def sorted_classes(names):
    """Classes that overlap a little, stored one class after another."""
    kinds = np.repeat(np.arange(len(names)), ROWS // len(names))
    centres = np.array([[10, 200, 3], [14, 260, 3.5], [10, 290, 4.5]])
    a, b, c = np.random.default_rng(0).normal(centres[kinds], [1.3, 22, 0.5]).T
    return {"a": a, "b": b, "c": c, "y": [names[kind] for kind in kinds]}


TABLES = {
    "curved": curved(),
    "two classes": sorted_classes(["oak", "ash"]),
    "three classes": sorted_classes(["oak", "ash", "elm"]),
}


def score(project):
    """R² or the accuracy, over all the rows, whichever of them the rule held out."""
    target = project.data.table.column("y")
    answers = predict(project, project.data.table).columns[0].values
    if target.is_text:
        return np.mean(target.values == answers)
    return 1 - np.mean((target.values - answers) ** 2) / target.values.var()


def least_squares_score(table, has_bias):
    """The same score for least squares on all the rows. For classes, the largest output wins."""
    *inputs, y = map(np.array, TABLES[table].values())
    terms = np.column_stack([*inputs, np.full(ROWS, has_bias)])
    wanted = y if y.dtype == float else y[:, None] == np.unique(y)
    fitted = terms @ np.linalg.lstsq(terms, wanted)[0]
    if y.dtype == float:
        return 1 - np.mean((y - fitted) ** 2) / y.var()
    return np.mean(fitted.argmax(axis=1) == wanted.argmax(axis=1))


def is_sensible(project, table):
    """Whether the model is not far behind least squares, or else has lowered its own error."""
    rule = project.stage.rule
    if project.run.stopped_by == "diverged":
        return False
    if not rule.problem.is_supervised:
        return not rule.measure.is_error or project.run.error < errors(project)[0]
    # A model that looks at the row before has learned the order in which the rows were stored.
    if project.data.is_sequence or [target.name for target in project.data.table.targets] != ["y"]:
        return False
    has_bias = any(layer.has_bias for layer in project.network.layers)
    is_through_origin = is_single_layer(project.network) and not has_bias
    return score(project) > least_squares_score(table, not is_through_origin) - 0.05


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("rule", LEARNERS)
def test_a_default_run_is_sensible_or_refused_or_cured(rule, table):
    try:
        project = train(build(TABLES[table], rule=rule))
    except InputError:
        assert rule not in ("trainlm", "delta", "anneal", "newrb")  # the table itself is sound
        return
    for _press in range(MOST_PRESSES):
        if is_sensible(project, table):
            break
        project = train(diagnose(project).fix.edit(project))
    assert is_sensible(project, table)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("rule", ["delta", "nlms", "lms_direction", "anneal", "ga", "pso"])
def test_a_rule_that_can_learn_a_table_needs_no_fix(rule, table):
    assert is_sensible(train(build(TABLES[table], rule=rule)), table)


@pytest.mark.parametrize("rule", ["delta", "nlms", "learnp"])
def test_a_few_rows_for_working_by_hand_keep_their_order_and_the_rule_s_own_steps(rule):
    project = build({"p": [1, 2, -1, -2], "t": [1, 1, 0, 0]}, rule=rule)
    assert project.stage.rule == RULES[rule]() and project.stage.rule.order == "trainc"


def test_the_time_steps_of_a_sequence_keep_their_order():
    assert build(TABLES["curved"], rule="nlms", lags=2).stage.rule == RULES["nlms"]()
