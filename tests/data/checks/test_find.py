from contextlib import suppress

import numpy as np
import pytest

from annsim.data.checks.find import find_checks
from annsim.data.checks.grouping import likely_group_columns
from annsim.data.checks.remedies import table_with_remedy, with_check_kept
from annsim.data.dataset import Dataset
from annsim.data.examples.generators import GENERATORS
from annsim.data.examples.samples import SAMPLES
from annsim.data.readers.read import read_table
from annsim.data.split import Split
from annsim.data.steps.apply import with_step
from annsim.data.steps.kinds import ExcludedRows, Transformation
from annsim.errors import InputError
from annsim.project.lessons.catalogue import lesson_ids, open_lesson
from tests.data.checks.tables import measurements, table_of


def test_a_check_that_is_kept_does_not_come_back():
    cells = measurements()
    cells["depth"][4] = 5000
    data = Dataset.prepare(table_of(**cells))
    assert find_checks(with_check_kept(data, *find_checks(data.table)).table) == []


def test_the_data_that_annsim_brings_has_no_checks_but_for_the_lessons_on_outliers():
    data = {name: open_lesson(name).data for name in lesson_ids()}
    data |= {name: generator().generate() for name, generator in GENERATORS.items()}
    data |= {name: sample.load() for name, sample in SAMPLES.items()}
    checked = [name for name, each in data.items() if each and find_checks(each.table, each.split)]
    assert sorted(checked) == ["bp-robust-error", "perceptron-outlier"]


@pytest.mark.parametrize(
    ("name", "kind", "columns"),
    [
        ("one-typo", "far_value", ("humidity",)),
        ("rubber-typo", "far_value", ("hard",)),
        ("ozone-with-999", "far_value", ("Ozone", "Solar.R")),
        ("schools-leak", "leak", ("testscr", "readscr")),
        ("triplicates-of-noise", "repeats", ()),
        ("pigs", "group", ("Pig",)),
        ("loans-rare-class", "rare_class", ("deny",)),
    ],
)
def test_a_misleading_table_gets_its_check(shared_data, name, kind, columns):
    checks = find_checks(read_table(shared_data / "misleading" / f"{name}.csv"))
    assert (kind, columns) in [(check.kind, check.columns) for check in checks]


@pytest.mark.parametrize(
    "name",
    [
        "misleading/one-typo-clean",
        "misleading/rubber",
        "misleading/ozone-with-noise-columns",
        "misleading/loans",
        "nist/norris",
        "nist/longley",
        "regression/concrete",
        "regression/yacht",
    ],
)
def test_a_clean_table_has_no_checks(shared_data, name):
    assert find_checks(read_table(shared_data / f"{name}.csv")) == []


def odd_cells(random, n_rows):
    """A column of any sort, with gaps, codes or huge values in it as chance has it."""
    levels = random.integers(0, random.choice([1, 2, 7, 40]), n_rows)
    if random.random() < 0.25:
        return np.char.add("k", levels.astype(str))
    sorts = [levels, np.sort(levels), np.arange(n_rows), random.normal(size=n_rows)]
    cells = sorts[random.integers(4)] * random.choice([1.0, 1.0, 1.0, -1.0, 1e-320, 1e300])
    for odd in (np.nan, -999, 1.7e308, -1.7e308):
        cells[random.random(n_rows) < random.choice([0, 0, 0, 0, 0, 0.03, 0.3, 1])] = odd
    return cells


def odd_table(random):
    n_rows = random.choice([0, 1, 2, 9, 40, 150])
    names = random.permutation(["id", "batch", "site", "a", "b", "c"])[: random.integers(1, 7)]
    table = table_of(**{str(name): odd_cells(random, n_rows) for name in names})
    roles = ["input"] * 6 + ["target", "ignored", "group", "split"]
    changed = [column for column in table.columns if random.random() < 0.6]
    table = table.with_columns(c.but(role=str(random.choice(roles))) for c in changed)
    rows = tuple(np.flatnonzero(random.random(n_rows) < 0.5).tolist()) or (0,)
    for step in (ExcludedRows(rows=rows), Transformation(column=str(names[0]), function="sqrt")):
        with suppress(InputError):
            table = with_step(table, step) if random.random() < 0.3 else table
    return table.but(lags={str(names[-1]): (1, 3)}) if random.random() < 0.15 else table


@pytest.mark.parametrize("seed", range(8))
def test_odd_tables_are_checked_without_an_error_and_each_remedy_can_be_applied(seed):
    random = np.random.default_rng(seed)
    for _ in range(150):
        table = odd_table(random)
        assert set(likely_group_columns(table)) <= {column.name for column in table.columns}
        for check in find_checks(table, Split(separates_repeats=bool(seed % 2))):
            assert set(check.columns) <= {column.name for column in table.columns}
            assert not table.excluded[list(check.rows)].any()
            assert "{" not in check.title + check.sentence
            for remedy in check.remedies:
                is_changed = table_with_remedy(table, remedy) != table
                assert is_changed or remedy.separates_repeats is not None


def test_thousands_of_columns_make_only_a_few_checks():
    random = np.random.default_rng(0)
    assert len(find_checks(table_of(**{f"x{i}": odd_cells(random, 40) for i in range(3000)}))) < 25
