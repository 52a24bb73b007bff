"""Importance from held-out rows, on tables whose answers are known."""

import numpy as np
import pytest

import annsim
from annsim.analysis import shuffling
from annsim.analysis.what_matters import what_matters
from annsim.project.compared_models import model_in_use
from annsim.project.model import Model
from tests.support import dataset, project_for


def linear_fit(slopes, rows=200, seed=0, **choices):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, len(slopes)))
    y = x @ slopes + random.normal(size=rows)
    return annsim.fit(x, y, **({"hidden": 0, "rule": "newlind"} | choices), cross_validate=True)


def found_in(project):
    (found,) = what_matters(project, model_in_use(project))
    return found


def test_the_interval_holds_the_true_rise_about_nine_times_in_ten():
    # Shuffling x adds 2 · slope² to the squared error, which is 1 without it.
    firsts = [found_in(linear_fit([2, 0], seed=seed)).inputs[0] for seed in range(40)]
    assert 32 <= sum(each.low < (1 + 2 * 2**2) ** 0.5 - 1 < each.high for each in firsts) < 40


@pytest.mark.parametrize(
    ("slopes", "words"),
    [
        ([3, 1, 0], "y depends most on x1."),
        ([2, 2, 0], "cannot tell which comes first"),
        ([0, 0, 0], "No single input clearly matters"),
    ],
)
def test_a_winner_is_named_only_if_it_is_clearly_ahead(slopes, words):
    found = found_in(linear_fit(slopes))
    assert words in found.sentence and "x3" not in found.sentence


def test_noise_that_a_network_has_learned_by_heart_does_not_matter():
    project = linear_fit([0] * 4, rows=40, hidden=12, rule="trainlm", epochs=50)
    assert annsim.metrics(project)["y"]["training"]["r2"] > 0.99
    assert not any(each.is_clear for each in found_in(project).inputs)


def test_an_input_matters_to_a_rare_class_that_is_never_the_answer():
    random = np.random.default_rng(0)
    risk, idle = random.uniform(0, 0.6, (2, 1500))
    label = np.where(random.random(1500) < risk**2, "rare", "usual")
    project = annsim.fit({"risk": risk, "idle": idle, "y": label}, rule="ridge", cross_validate=True)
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


def test_the_short_cut_for_wide_tables_changes_no_number(monkeypatch):
    cells = np.random.default_rng(0).normal(size=(12, 31))
    project = project_for(dataset(cells[:, :30], cells[:, 30:]), [4])
    arguments = Model.of(project), project.data, np.arange(12)
    assert shuffling._narrowed(arguments[0])[0].network.sizes == "4-4-1"
    quick = shuffling.shuffled(*arguments)
    monkeypatch.setattr(shuffling, "_narrowed", lambda model: (model, None))
    assert quick.rises == pytest.approx(shuffling.shuffled(*arguments).rises)


def test_noise_columns_beside_ozone_do_not_matter(shared_data):
    found = found_in(annsim.fit(shared_data / "misleading" / "ozone-with-noise-columns.csv"))
    noise = [each for each in found.inputs if each.name.startswith("noise")]
    assert len(noise) == 3 and all(each.low < 0.05 * found.inputs[0].rise for each in noise)
    assert not any(each.is_clear for each in noise)
