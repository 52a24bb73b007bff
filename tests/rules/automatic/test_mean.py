import numpy as np
import pytest

from annsim.data.folds import usual_folds
from annsim.rules.automatic.mean import MeanModel
from tests.rules.automatic.plain_tables import answers, data_of, designed, predictions

INPUTS = np.random.default_rng(0).normal(size=(20, 2))


def test_each_fold_is_answered_by_the_mean_of_the_other_rows():
    y = np.arange(20.0) ** 2
    data = data_of(INPUTS, y)
    design = designed(MeanModel, data)
    assert predictions(design.whole, data) == pytest.approx(y.mean())
    for model, held_out in zip(design.by_fold, usual_folds(data), strict=True):
        assert predictions(model, data) == pytest.approx(np.delete(y, held_out).mean())


@pytest.mark.parametrize(
    ("labels", "shares"), [("a" * 15 + "b" * 5, [0.25]), ("aabbbbbccc" * 2, [0.2, 0.5, 0.3])]
)
def test_the_probability_of_a_class_is_its_share(labels, shares):
    data = data_of(INPUTS, list(labels))
    assert answers(designed(MeanModel, data).whole, data)[0] == pytest.approx(shares)


def test_a_class_that_a_fold_has_not_seen_is_unlikely_but_possible():
    data = data_of(INPUTS, list("a" * 10 + "b" * 9 + "c"))
    rare = [answers(model, data)[0, 2] for model in designed(MeanModel, data).by_fold]
    assert sorted(rare) == pytest.approx([0.5 / 16.5, *[1 / 16] * 4])
