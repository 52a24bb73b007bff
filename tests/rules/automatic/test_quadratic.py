import numpy as np
import pytest

from annsim.rules.automatic.quadratic import QuadraticModel
from tests.rules.automatic.plain_tables import answers, column, data_of, designed, predictions


def test_with_no_penalty_it_is_least_squares_on_every_square_and_product():
    random = np.random.default_rng(0)
    x, is_on = random.uniform(5, 9, (200, 3)), random.random(200) < 0.5
    z = np.column_stack([np.ones(200), x, is_on])
    terms = (z[:, :, None] * z[:, None]).reshape(200, -1)
    targets = terms @ random.normal(size=(25, 2)) + random.normal(0, 0.01, (200, 2))
    data = data_of(x, *targets.T, more=[column("switch", np.where(is_on, "on", "off"))])
    design = designed(QuadraticModel, data)
    assert design.choices == {"penalty": 0}
    found = data.coding.decode(answers(design.whole, data), design.whole.network.output_ranges())
    assert np.transpose(found) == pytest.approx(terms @ np.linalg.lstsq(terms, targets)[0])


def test_with_more_terms_than_rows_noise_is_not_learned():
    random = np.random.default_rng(0)
    data = data_of(random.normal(size=(40, 12)), random.normal(size=40))
    assert answers(designed(QuadraticModel, data).whole, data).std() < 0.4


def test_it_learns_exclusive_or_exactly():
    data = data_of([[0, 0], [0, 1], [1, 0], [1, 1]], list("abba"))
    assert answers(designed(QuadraticModel, data).whole, data).ravel() == pytest.approx(
        [0, 1, 1, 0], abs=0.01
    )


def test_it_separates_a_disc_from_its_surroundings():
    x = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    is_outside = (x**2).sum(axis=1) > 0.6
    data = data_of(x, np.where(is_outside, "outside", "inside"))
    assert np.mean(predictions(designed(QuadraticModel, data).whole, data) == is_outside) > 0.98


def test_too_many_inputs_are_refused_in_favour_of_the_linear_model():
    data = data_of(np.random.default_rng(0).normal(size=(30, 21)), np.arange(30))
    assert not QuadraticModel.suits(data)
    assert QuadraticModel().check_data(data).other_rule == "ridge"
