import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr

import annsim

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0, 100, (120, 2))
Y = 3 * X[:, 0] - 2 * X[:, 1] + 1000


def test_arrays_in_raw_units_give_predictions_in_raw_units():
    project = annsim.fit(X, Y, hidden=0)
    assert project.predict([[10, 20], [50, 50]]) == pytest.approx([990, 1050])


def test_a_data_frame_with_text_inputs_and_text_classes():
    frame = pd.DataFrame({"size": X[:, 0], "colour": RANDOM.choice(["red", "blue", "grey"], 120)})
    frame["fruit"] = np.where(frame["size"] > 50, "melon", frame["colour"] + "berry")
    project = annsim.fit(frame, target="fruit")
    asked = pd.DataFrame({"COLOUR": [" Red", "blue", "grey"], "Size": [10, 90, 20]})
    assert project.predict(asked).tolist() == ["redberry", "melon", "greyberry"]


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_integer_codes_are_classes_unless_the_task_says_otherwise():
    codes = (X[:, 0] // 34).astype(int)
    assert set(annsim.fit(X, codes, hidden=4).predict(X)) == {0, 1, 2}
    assert annsim.fit(X, codes, task="regression", hidden=0).network.n_outputs == 1


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_metrics_match_their_definitions():
    noisy = Y + RANDOM.normal(0, 30, 120)
    project = annsim.fit(X, noisy, hidden=0)
    test = project.data.subsets == 2
    actual, predicted = noisy[test], project.predict(X[test])
    scores = annsim.metrics(project)["y"]["test"]
    assert scores["r"] == pytest.approx(pearsonr(actual, predicted).statistic)
    squares = ((actual - predicted) ** 2).sum()
    assert scores["r2"] == pytest.approx(1 - squares / ((actual - actual.mean()) ** 2).sum())
    assert scores["rmse"] == pytest.approx(np.sqrt(squares / test.sum()))


def test_the_core_loads_neither_qt_nor_numba_until_they_are_needed():
    code = (
        "import sys, annsim.studies.fitting.fit; assert not {'numba', 'PySide6'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
