"""Analyses of a model whose table has transforms, derived inputs or excluded rows."""

from functools import cache

import numpy as np
import pytest

import annsim
from annsim.analysis.families.prototypes import input_projection
from annsim.analysis.families.single_layer import boundaries
from annsim.analysis.model import importance, probe
from annsim.analysis.model.equation import linear_equations
from annsim.analysis.model.followers import follower_places, partial_effect_sentence
from annsim.analysis.model.response import free_axes, input_grid
from annsim.analysis.model.unit_shares import basis
from annsim.analysis.scores.clustering import components
from annsim.analysis.scores.metrics import baseline_metrics
from annsim.analysis.shuffling import shuffled
from annsim.analysis.what_matters import what_matters
from annsim.data.column import Column
from annsim.data.split import Subset
from annsim.data.steps.kinds import ExcludedRows, Transformation
from annsim.data.table import Table
from annsim.engine.evaluate import activity
from annsim.errors import InputError
from annsim.export.writers.raw_equation import raw_equation
from annsim.project.compared_models import model_in_use
from annsim.project.edits.centres import centres_of, move_centre
from annsim.project.edits.table import with_edited_table
from annsim.project.model import Model
from annsim.studies.run import study
from tests.export.models import stepped, trained

A, B = np.random.default_rng(0).uniform(0.05, 9, (2, 80))


def table_of(y, *steps, **inputs):
    columns = [Column(name=name, values=v) for name, v in (inputs or {"a": A, "b": B}).items()]
    return stepped(Table(columns=(*columns, Column(name="y", role="target", values=y))), *steps)


def logs(*names):
    return [Transformation(column=name) for name in names]


@cache
def ratio_model():
    """Exactly y = 3·a/b − a, so that only the ratio carries b."""
    return trained(table_of(3 * A / B - A, ("ratio", "a / b")), "newlind")


def test_a_power_law_is_a_line_in_the_logs_for_the_model_and_for_the_baseline():
    project = trained(table_of(5 * A**2 * np.exp(-B), *logs("a", "y")), "newlind")
    equation = linear_equations(project)["y"]
    assert equation.coefficients == pytest.approx({"ln(a)": 2, "b": -1})
    assert (equation.intercept, equation.transform) == (pytest.approx(np.log(5)), "log")
    assert baseline_metrics(project)["y"]["test"]["rmse"] < 1e-9
    assert basis(project, project.weights, project.data.inputs, 0) is None


def test_points_and_grids_are_raw_and_stay_where_the_log_exists():
    data = trained(table_of(A + B, *logs("a")), hidden=0).data
    assert components(data, data.inputs)["a"] == pytest.approx(A)
    rows = np.arange(A.size)
    points = input_projection(data, rows).place(data.inputs, rows)
    assert points == pytest.approx(np.column_stack([A, B]))
    across, up = input_grid(data, 9, widening=2).axes
    assert 0 < across[0] <= A.min() and up[0] < 0


def test_a_bent_boundary_is_not_drawn_as_a_line():
    for steps, count in (([], 1), (logs("a"), 0)):
        table = table_of(1.0 * (A > B), *steps).with_roles(["y"], task="classification")
        project = trained(table, hidden=0, epochs=5)
        axes = input_grid(project.data, 2).axes
        assert len(boundaries(project, project.weights, *axes)) == count


def test_a_centre_and_its_ring_are_where_the_neuron_gives_one_and_a_half():
    project = trained(table_of(np.sin(A) + B, *logs("a")), "newrb", epochs=4)
    project = move_centre(project, 0, np.array([2.0, 3.0]))
    centres = centres_of(project)
    assert centres.places[0] == pytest.approx([2, 3])
    points = np.vstack([centres.places[0], centres.rings(7)[0]])
    coded = project.data.coding.encode_inputs([Column(name="", values=v) for v in points.T])
    outputs = activity(project.network, project.weights, coded, project.network.order[1:2])[:, 0]
    assert outputs == pytest.approx([1] + [0.5] * 7, abs=1e-3)
    edge = centres.edge(0, -1)
    assert centres.responses(0, edge[:1])[0] == pytest.approx([0.5])
    assert centres.spreads_to(0, edge) == pytest.approx(centres.spreads[0])
    assert move_centre(project, 0, np.array([-1.0, 3.0])) is project


def test_an_input_follows_only_if_other_inputs_decide_it():
    table = table_of(A, ("ratio", "a / b"), ("more", "ratio + b"))

    def followers(table):
        return {table.inputs[place].name for place in follower_places(table)}

    assert followers(table) == {"ratio", "more"}
    assert followers(table.with_roles(ignore=["ratio"])) == {"more"}
    assert followers(table.with_roles(ignore=["a"])) == {"more"}
    assert free_axes(trained(table_of(A, ("square", "a^2"), a=A), hidden=0).data) == 0


def test_a_response_curve_is_what_predict_gives():
    project = ratio_model()
    results = study(project, "response", fixed={"a": 2}).results
    assert {row[0] for row in results.rows} == {"a", "b"} and "ratio" in results.method
    b, y = np.array([row[1:] for row in results.rows if row[0] == "b"]).T
    assert y == pytest.approx(6 / b - 2)
    for options in ({"across": "ratio"}, {"fixed": {"ratio": 1}}):
        with pytest.raises(InputError, match="worked out from a, b"):
            study(project, "response", **options)


def test_the_best_inputs_are_a_possible_row_and_a_follower_can_be_bounded():
    bounds = {"a": (1, 6), "b": (1, 6), "ratio": (None, 2)}
    best = {row[0]: row[1] for row in study(ratio_model(), "optimise", bounds=bounds).results.rows}
    assert best["ratio"] == pytest.approx(best["a"] / best["b"], abs=1e-12)
    assert [best["a"], best["b"], best["predicted y"]] == pytest.approx([2, 1, 4], abs=0.01)


def test_a_value_that_a_transform_does_not_take_gets_no_answer():
    project = trained(table_of(A + B, *logs("a")), hidden=0)
    assert probe.read(project, [-1, 2]).answers[0].predicted is None
    for kind, options in (
        ("optimise", {"bounds": {"a": (0, 5)}}),
        ("response", {"fixed": {"a": 0}}),
    ):
        with pytest.raises(InputError, match="the log of a, which does not exist at 0"):
            study(project, kind, **options)


def test_the_probe_has_no_slider_for_a_follower():
    project = ratio_model()
    assert [each.name for each in probe.inputs_of(project)] == ["a", "b"]
    assert probe.read(project, [4, 2]).answers[0].predicted == pytest.approx(2)
    (answer,) = probe.read(project, probe.values_in_row(project, 5), 5).answers
    assert answer.predicted == pytest.approx(answer.actual)


def test_an_input_that_acts_through_a_follower_is_important():
    project = ratio_model()
    rows = project.data.rows(Subset.training)
    _a, b, ratio = shuffled(Model.of(project), project.data, rows).rises[0]
    assert b > 0.1 and np.isnan(ratio)
    expected = np.mean(3 * A[rows] / B[rows] * (1 / 1.1 - 1 / 0.9))
    assert importance.mean_impact(project)[0, 1] == pytest.approx(expected)
    assert study(project, "importance", networks=1).results.rows[-1][:2] == ("ratio", None)


def test_a_row_that_is_excluded_after_training_is_in_no_range():
    row = int(trained(table_of(B), hidden=0).data.rows(Subset.training)[0])
    project = trained(table_of(B, a=np.where(np.arange(A.size) == row, 900, A), b=B), hidden=0)
    assert input_grid(project.data, 5).axes[0][-1] > 900
    project = with_edited_table(project, stepped(project.data.table, ExcludedRows(rows=(row,))))
    assert project.trained and input_grid(project.data, 5).axes[0][-1] < 10
    assert probe.inputs_of(project)[0].high < 9
    assert max(row[1] for row in study(project, "response").results.rows) < 9
    assert study(project, "optimise").results.rows[1][3] < 9


def test_an_input_that_also_acts_through_a_free_ratio_is_said_to():
    table = table_of(A / B, ("ratio", "a / b"))
    assert not partial_effect_sentence(table)  # the ratio follows a and b
    project = annsim.fit(table.with_columns([table.column("a").but(role="ignored")]), small=True)
    (found,) = what_matters(project, model_in_use(project))
    assert [each.name for each in found.inputs if each.is_clear] == ["ratio"]
    assert "The effect of b leaves out the part that goes through ratio." in found.sentence
    assert "ratio stands for a / b." in raw_equation(project).remarks
