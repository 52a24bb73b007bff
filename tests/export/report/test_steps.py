"""What the report says of steps, of the split and of edited rows must be true."""

import numpy as np
import pytest

from annsim.analysis.scores.baseline import linear_model
from annsim.analysis.scores.metrics import baseline_metrics, metrics
from annsim.analysis.scores.table import score_tables
from annsim.data.column import Column
from annsim.data.dataset import Dataset
from annsim.data.split import Split, Subset
from annsim.data.steps.apply import exclusion_where
from annsim.data.steps.kinds import Correction, ExcludedRows, MissingCode, Transformation
from annsim.data.table import Table
from annsim.export.report.split import split_sentences
from annsim.export.report.tables import column_tables
from annsim.project.compared_models import model_in_use
from annsim.project.edits.rows import add_row, remove_row
from annsim.project.edits.setup import reset
from annsim.project.edits.table import with_edited_table
from annsim.studies.fitting.fit import fit
from annsim.studies.run import is_stale, study
from tests.export.models import N_ROWS, case, plain_table, stepped, trained
from tests.export.report.test_report import without_figures


def edited(project, *steps):
    return with_edited_table(project, stepped(project.data.table, *steps))


def test_the_steps_are_listed_with_their_counts_reasons_and_former_values():
    project = case("steps").project
    table, text = project.data.table, without_figures(project).text
    assert all(step.sentence in text for step in table.steps)
    former = next(each for each in table.originals if each.name == "cement").text_at(20)
    assert f"{former} → 8.7654321 in row 21" in text
    assert "It excludes 1 row. Reason: secret reason" in text and "1 cell held it." in text
    assert "59 samples" in text and "1 more row was excluded" in text and "lacked" not in text
    assert "ln(age)" in text and "ln(strength)" in text and "After a fit" not in text


def test_a_step_on_an_ignored_column_is_not_listed():
    project = edited(case("bp").project, Correction(column="secret id", rows=(0,), cells=(777.0,)))
    assert "secret" not in without_figures(project).text


def test_a_check_is_reported_until_it_is_fixed():
    table = plain_table()
    table = table.with_columns([table.column("u0").with_cells([21], [9000.0])])
    project = trained(table, hidden=0)
    assert "Checks on the data" in without_figures(project).text
    fixed = edited(project, Correction(column="u0", rows=(21,), cells=(0.9,)))
    assert "Checks on the data" not in without_figures(fixed).text


def test_test_rows_that_are_touched_after_a_fit_are_disclosed_even_after_retraining():
    project = trained(plain_table(), hidden=2, epochs=3)
    first, second, third = project.data.rows(Subset.test)[:3].tolist()
    learned = int(project.data.rows(Subset.training)[0])
    project = edited(project, ExcludedRows(rows=(first, second, learned)))
    project = edited(project, Correction(column="y", rows=(third,), cells=(0.0,)))
    for model in (project, reset(project).train(epochs=6)):
        (table,) = score_tables(model, metrics(model), {})
        assert f"2 test rows were excluded (rows {first + 1}, {second + 1})" in table.disclosure
        assert f"1 test row was changed (row {third + 1})" in table.disclosure
        assert without_figures(model).text.count(table.disclosure) == 2


def test_the_statistics_are_those_of_the_present_rows():
    project = trained(plain_table(), "grnn")
    assert "after training began" not in without_figures(project).text
    grown = add_row(project, {"u0": -50.0, "u1": 0.0, "y": 0.0})
    values = grown.data.table.column("u0").values[grown.data.rows(Subset.training)]
    assert column_tables(grown)[0].rows[0][2:5:2] == [
        "−50",
        f"{values.mean():.4g}".replace("-", "−"),
    ]
    shrunk = remove_row(grown, N_ROWS)
    assert column_tables(shrunk) == column_tables(project)
    text = without_figures(shrunk).text
    assert "after training began" in text and "No run is recorded" not in text


def said(*added, split=None):
    table = plain_table()
    data = Dataset.prepare(table.but(columns=(*table.columns, *added)), split)
    return " ".join(split_sentences(data))


def test_the_split_is_described_as_it_was_made():
    pigs = Column(name="pig", role="group", values=np.arange(N_ROWS) // 5)
    own = Column(name="new", role="split", values=1.0 * (np.arange(N_ROWS) >= 48))
    assert said().endswith("with seed 1: 42 for training, 9 for validation, 9 for testing.")
    assert "at random" in said(pigs) and "Each of the 12 groups in pig was kept" in said(pigs)
    assert "The column new gave the test rows" in said(own) and "12 for testing" in said(own)
    assert "as the column new gives: 48 for training" in said(own, split=Split(validation=0))
    assert "Of the 12 groups in pig, the split divided 1." in said(own, pigs)


def test_repeats_are_said_to_be_together_only_if_they_are():
    x = np.repeat(np.arange(20.0), 3)
    table = Table(columns=(Column(name="x", values=x), Column(name="y", role="target", values=x)))
    together, apart = (
        " ".join(split_sentences(Dataset.prepare(table, Split(separates_repeats=choice))))
        for choice in (False, True)
    )
    assert "20 distinct sets of inputs, and the repeats of each were kept" in together
    assert "the split divided the repeats" in apart


@pytest.fixture(scope="module")
def fitted():
    table = plain_table()
    table = table.with_columns([table.column("u0").but(values=np.arange(N_ROWS) % 7 + 1.0)])
    project = fit(table, ["y"])
    return project, [study(project, "response"), study(project, "crossval", folds=2)]


@pytest.mark.parametrize(
    "step",
    [
        lambda _table: Correction(column="u0", rows=tuple(range(5)), cells=(6.5,) * 5),
        lambda _table: MissingCode(column="u0", code=1),
        lambda _table: ("square", "u1^2"),
        lambda _table: Transformation(column="u0"),
        lambda _table: ExcludedRows(rows=tuple(range(5))),
        lambda table: exclusion_where(table, "u0 > 6"),
    ],
)
def test_no_stored_result_outlives_a_step(fitted, step):
    project, studies = fitted
    assert model_in_use(project) and not any(is_stale(project, each) for each in studies)
    before = baseline_metrics(project)
    changed = edited(project, step(project.data.table))
    assert model_in_use(changed) is None and all(is_stale(changed, each) for each in studies)
    assert baseline_metrics(changed) != before
    assert linear_model(changed.data).data.table == changed.data.table
