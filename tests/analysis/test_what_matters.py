"""Importance from held-out rows, on tables whose answers are known."""

import numpy as np
import pytest

import annsim
from annsim.analysis.shuffling import shuffled
from annsim.analysis.what_matters import importances, what_matters
from annsim.project.compared_models import model_in_use
from annsim.project.model import Model
from annsim.project.values.model_table import Shuffling
from tests.support import dataset, project_for


def linear_fit(slopes, rows=200, **choices):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, len(slopes)))
    y = x @ slopes + random.normal(size=rows)
    return annsim.fit(x, y, **({"hidden": 0, "rule": "newlind"} | choices), cross_validate=True)


def found_in(project):
    (found,) = what_matters(project, model_in_use(project))
    return found


def test_the_interval_holds_the_true_rise_about_nine_times_in_ten():
    """Shuffling x adds 2 · slope² to the squared error of the true line, which is 1 without it."""
    n_inside = 0
    for seed in range(200):
        x, noise = np.random.default_rng(seed).normal(size=(2, 100, 1))
        project = project_for(dataset(x, 2 * x + noise), [])
        shuffling = shuffled(Model.of(project, np.array([2.0, 0])), project.data, np.arange(100))
        (found,) = importances(project.data, shuffling)[0].inputs
        n_inside += found.low < (1 + 2 * 2**2) ** 0.5 - 1 < found.high
    assert 0.84 <= n_inside / 200 <= 0.96


@pytest.mark.parametrize(
    ("slopes", "words"),
    [
        ([3, 1, 0], "y depends most on x1."),
        ([2, 2, 0], "cannot tell which comes first"),
        ([0, 0, 0], "no better than guessing"),
    ],
)
def test_a_winner_is_named_only_if_it_is_clearly_ahead(slopes, words):
    found = found_in(linear_fit(slopes))
    assert words in found.sentence and "x3" not in found.sentence


def test_rises_that_chance_explains_name_no_input():
    data, unsure = linear_fit([3, 1, 0]).dataset, np.full((1, 3), 0.1)
    (found,) = importances(data, Shuffling(n_rows=9, losses=[0.1], rises=unsure, errors=unsure))
    assert found.sentence.startswith("No single input clearly matters")


def test_noise_that_a_network_has_learned_by_heart_does_not_matter():
    project = linear_fit([0] * 4, rows=40, hidden=12, rule="trainlm", epochs=50)
    assert annsim.metrics(project)["y"]["training"]["r2"] > 0.99
    assert not any(each.is_clear for each in found_in(project).inputs)


def test_an_input_matters_to_a_rare_class_that_is_never_the_answer():
    random = np.random.default_rng(0)
    risk, idle = random.uniform(0, 0.6, (2, 1500))
    label = np.where(random.random(1500) < risk**2, "rare", "usual")
    project = annsim.fit(
        {"risk": risk, "idle": idle, "y": label}, rule="ridge", cross_validate=True
    )
    found = found_in(project)
    assert (found.score, found.sentence) == ("log_loss", "y depends most on risk.")


def test_the_study_gives_the_numbers_that_the_row_holds():
    project = linear_fit([3, 1, 0])
    records = annsim.study(project, "importance").results.records()
    stored = [(each.name, each.rise, each.low) for each in found_in(project).inputs]
    assert [(r["input"], r["permutation"], r["permutation_low"]) for r in records] == stored


def test_a_measure_that_means_nothing_is_left_out_with_a_sentence():
    results = annsim.study(linear_fit([3, 1], hidden=5, rule="newrb"), "importance").results
    assert "Garson" not in results.texts()[0] and results.records()[0]["garson"] is None
    assert results.findings[1].startswith("Garson is left out")


def test_a_wide_table_costs_a_few_passes_and_its_one_real_input_is_found(monkeypatch):
    random, counted, outputs = np.random.default_rng(0), [], Model.outputs
    x = random.normal(size=(100, 1000))
    project = project_for(dataset(x, x[:, 700:701]), [])
    model = Model.of(project, np.eye(1001)[700])

    def counting(self, coded):
        counted.append(len(coded))
        return outputs(self, coded)

    monkeypatch.setattr(Model, "outputs", counting)
    (found,) = importances(project.data, shuffled(model, project.data, np.arange(100)))
    assert found.inputs[0].name == "x701" and "Of 1,000 inputs, the 80" in found.sentence
    assert sum(counted) <= 21 * 100


def test_noise_columns_beside_ozone_do_not_matter(shared_data):
    found = found_in(annsim.fit(shared_data / "misleading" / "ozone-with-noise-columns.csv"))
    noise = [each for each in found.inputs if each.name.startswith("noise")]
    assert len(noise) == 3 and all(each.low < 0.05 * found.inputs[0].rise for each in noise)
    assert not any(each.is_clear for each in noise)
