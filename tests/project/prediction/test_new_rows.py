"""New rows are matched to the model's inputs and read as the training rows were."""

import numpy as np
import pytest

import annsim
from annsim.data.readers.source import ReadOptions
from annsim.project.prediction.new_rows import predict_file


@pytest.fixture(scope="module")
def model():
    columns = {"dose": [1, 2, 4, 3, 5, 2.5], "lot": ["007", "A", "B"] * 2, "y": [2, 5, 8, 7, 9, 6]}
    return annsim.fit(columns, "y", hidden=[2], rule="trainlm")


def test_a_few_rows_are_read_with_the_kinds_that_training_had(model, tmp_path):
    (tmp_path / "new.csv").write_text("LOT;extra;Dose\n007;x;2,5\n")
    expected = model.predict({"dose": [2.5] * 3, "lot": ["007", "A", "B"]})
    assert len(set(expected)) == 3
    assert model.predict(tmp_path / "new.csv") == pytest.approx(expected[:1])


def test_each_doubt_names_its_row_and_python_warns_of_it(model, tmp_path):
    (tmp_path / "new.csv").write_text("Title\ndose,lot\n2,a\n9,B\nlost,A\n3,C\n")
    predicted = predict_file(model, tmp_path / "new.csv", ReadOptions())
    assert np.isfinite(predicted.prediction.as_array()).all()
    fine, outside, missing, unseen = predicted.remarks
    assert not fine and "1 to 5" in outside and "missing" in missing and "never saw" in unseen
    assert "“lost” in row 3" in " ".join(predicted.notes)
    with pytest.warns(UserWarning, match="Row 2: dose is outside"):
        model.predict(tmp_path / "new.csv")
