import re

import numpy as np
import pytest

from annsim.export.writers.raw_equation import raw_equation
from annsim.project.edits import wiring
from annsim.project.model import Model
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from tests.rules.automatic.plain_tables import column, data_of
from tests.support import project_for

RANDOM = np.random.default_rng(0)
YEAR, DOSE = RANDOM.uniform(2000, 2020, 80), RANDOM.uniform(0.001, 0.004, 80)
KIND = RANDOM.choice(["a", "b", "c"], 80)
CURVE = np.tanh((YEAR - 2010) / 4) + 300 * DOSE + (KIND == "b") + 3
TARGETS = {
    "a quantity": [CURVE],
    "two quantities": [CURVE, 1e6 * DOSE**2],
    "two classes": [np.where(CURVE > 4, "high", "low")],
    "three classes": [np.array(["low", "mid", "high"])[np.digitize(CURVE, [3.5, 4.5])]],
}


def trained(rule, data):
    return TEMPLATES[rule].build(Project(), data, None).train()


def typed_in(equation, project):
    """The value of each line for each row, worked out by Python from the text alone."""
    known = {"tanh": np.tanh, "exp": np.exp, "ln": np.log, "max": np.maximum}
    for each in project.data.table.inputs:
        known[each.name] = (
            np.array(each.labels)[each.values.astype(int)] if each.is_text else each.values
        )
    for line in equation.lines:
        left, right = re.fullmatch(r"(P\(.*?\)|\S+) = (.*)", line).groups()
        right = re.sub(r"\[(\w+) = (\w+)\]", r"(\1 == '\2')", right).replace("^", "**")
        known[left] = eval(right, {}, known)
    return known


def assert_agrees(project):
    found, model = typed_in(raw_equation(project), project), Model.of(project)
    outputs = model.outputs(project.data.inputs)
    pairs = zip(model.coding.target_units(), model.decode(outputs), strict=True)
    for (target, units), answers in pairs:
        if target.kind == "number":
            span = target.highest - target.lowest
            assert found[target.name] == pytest.approx(answers, abs=1e-4 * span, rel=0)
        else:
            for label, shares in zip(target.classes[::-1], outputs[:, units].T[::-1], strict=False):
                assert found[f"P({target.name} = {label})"] == pytest.approx(shares, abs=1e-4)


@pytest.mark.parametrize("targets", TARGETS)
@pytest.mark.parametrize("rule", ["mean", "ridge", "quadratic", "small"])
def test_typing_the_formula_in_gives_the_model_s_answers(rule, targets):
    data = data_of(np.column_stack([YEAR, DOSE]), *TARGETS[targets], more=[column("kind", KIND)])
    assert_agrees(trained(rule, data))


@pytest.mark.parametrize("output", ["purelin", "logsig"])
@pytest.mark.parametrize("hidden", ["tansig", "logsig", "poslin"])
def test_a_network_drawn_by_hand_has_a_formula_too_with_its_transforms(hidden, output):
    table = data_of(np.column_stack([YEAR, DOSE]), CURVE).table
    year, *others = table.columns
    table = table.but(columns=(year, *(each.but(transform="log") for each in others)))
    project = project_for(
        data_of([[0], [1]], [0, 1]).with_table(table).with_scaling("mapminmax"), [3]
    )
    first, middle, last = project.network.layers
    layers = first, middle.but(activation=hidden), last.but(activation=output)
    project = wiring.with_network(project, project.network.but(layers=layers)).train(epochs=20)
    assert "ln(x2)" in raw_equation(project).lines[0]
    assert_agrees(project)


def test_an_exact_quadratic_law_is_printed_as_it_would_be_written():
    x = RANDOM.uniform(10, 20, (30, 2))
    project = trained(
        "quadratic", data_of(x, 5 + 2 * x[:, 0] - 0.5 * x[:, 1] ** 2 + 3 * x.prod(axis=1))
    )
    assert raw_equation(project).lines == ["y1 = 5 + 2 * x1 - 0.5 * x2^2 + 3 * x1 * x2"]
    assert r"- 0.5 \cdot {\text{x2}}^2" in raw_equation(project).latex


def test_a_column_s_name_stays_text_and_is_never_taken_for_a_neuron():
    more = [column("n1", DOSE), column("a-b_{%}", YEAR)]
    equation = raw_equation(trained("small", data_of(RANDOM.random((80, 3)), CURVE, more=more)))
    assert equation.lines[0].startswith("nn1 = ")
    assert '* "a-b_{%}"' in equation.lines[0]
    assert r"\text{a-b\_\{\%\}}" in equation.latex


def test_a_name_that_reads_as_a_sum_is_multiplied_and_squared_as_a_whole():
    more = [column("a + b", DOSE), column("u(k-1)", YEAR)]
    latex = raw_equation(
        trained("quadratic", data_of(RANDOM.random((80, 3)), CURVE, more=more))
    ).latex
    assert r"{(\text{a + b})}^2" in latex and r"\cdot \text{a + b}" not in latex
    assert r"\cdot \text{u(k-1)}" in latex


def test_a_formula_of_bracketed_names_is_not_taken_for_a_condition():
    more = [column("[dry mass] + [wet mass]", DOSE)]
    equation = raw_equation(trained("ridge", data_of(RANDOM.random((80, 3)), CURVE, more=more)))
    assert '* "[dry mass] + [wet mass]"' in equation.lines[0]
    assert r"\cdot (\text{" in equation.latex


@pytest.mark.parametrize("hidden", [[3, 3], [40]])
def test_a_deep_or_wide_network_has_no_short_formula(hidden):
    assert raw_equation(project_for(data_of(YEAR[:, None], CURVE), hidden)) is None


def test_the_exported_equations_begin_with_the_short_formula(tmp_path):
    project = trained("small", data_of(YEAR[:, None], CURVE))
    equation = raw_equation(project)
    for name, short in ("f.txt", equation.lines[0]), ("f.tex", equation.latex):
        project.export(tmp_path / name)
        assert short in (tmp_path / name).read_text(encoding="utf-8")
