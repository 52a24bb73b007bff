"""What the reader guesses about cells and roles is right, is said in a check, and can be undone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import annsim
from annsim.data.adapting import adapted, as_set_up
from annsim.data.checks.find import find_checks
from annsim.data.checks.remedies import table_with_remedy
from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table, read, read_table
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.data.sequences.lags import in_time_order, with_lags
from annsim.data.sequences.time_axis import clock_of
from annsim.data.split import Subset
from annsim.data.typed_cells import table_with
from annsim.errors import InputError
from annsim.studies.fitting.fit import build


def table_of(reading=None, **columns):
    """A table read from text. Each column is a list, or a text with spaces between its cells."""
    cells = [each.split() if isinstance(each, str) else each for each in columns.values()]
    lines = ["\t".join(map(str, row)) for row in [columns, *zip(*cells, strict=True)]]
    return read(DataFile("pasted", "\n".join(lines)), reading or ReadOptions()).table


def noise(n_rows, seed=0):
    return np.random.default_rng(seed).uniform(1, 9, n_rows).round(2).tolist()


def checks(table, kind):
    return [check for check in find_checks(table) if check.kind == kind]


def roles(table):
    return " ".join(column.role for column in table.columns)


def names(columns):
    return [column.name for column in columns]


def test_a_clean_table_has_no_guesses():
    table = table_of(load=noise(12), kind=["soft", "hard"] * 6, failed=[0, 1, 1] * 4)
    assert table.guesses == () and table.column("failed").labels == ("0", "1")


def test_one_late_cell_settles_the_mark_of_a_whole_column():
    visits = ["12.345", "980"] * 1500 + ["2.000.100"]
    table = table_of(rate=noise(3001), visits=visits)
    assert table.column("visits").values[[0, 1, -1]].tolist() == [12345, 980, 2000100]
    (check,) = checks(table, "decimal_mark")
    assert table_with_remedy(table, check.remedies[0]).column("visits").values[0] == 12.345


@pytest.mark.parametrize(
    ("cells", "stray"),
    [("12.345 7.5 2.000.100 4.125", "2.000.100"), ("1,250 3,400 5,100 2,5", "2,5")],
)
def test_a_column_whose_cells_disagree_on_the_mark_is_refused(cells, stray):
    with pytest.raises(InputError, match=f"column b, .* since {stray} is"):
        table_of(a=noise(4), b=cells)


def test_one_decimal_comma_among_points_changes_no_other_cell():
    column = table_of(a=noise(4), b="1.250 3.125 2,5 4.375").column("b")
    assert column.values.tolist() == [1.25, 3.125, 2.5, 4.375]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("Si SI Fe Si", {"Si", "SI", "Fe"}),
        ("BB Bb bb Bb", {"BB", "Bb", "bb"}),
        ("RrYy RRYY rryy RrYy", {"RrYy", "RRYY", "rryy"}),
        ("Cs Cs Cs. CS", {"Cs", "CS"}),
        ("Female female Female Male", {"Female", "Male"}),
        ("no No no YES", {"no", "YES"}),
    ],
)
def test_symbols_stay_apart_and_words_merge_and_either_can_be_overruled(cells, labels):
    table = table_of(kind=cells, y=noise(4))
    assert set(table.column("kind").labels) == labels
    for check in checks(table, "spellings"):
        other = table_of(
            replace(ReadOptions(), **check.remedies[0].reading), kind=cells, y=noise(4)
        )
        assert len(other.column("kind").labels) != len(labels) and not other.guesses
    assert checks(table, "spellings")


def test_a_pandas_categorical_is_never_merged():
    kinds = pd.Categorical(["Wild", "wild", "WILD", None])
    table = as_table(pd.DataFrame({"kind": kinds, "y": noise(4)}))
    assert len(table.column("kind").labels) == 3 and table.column("kind").missing_at(3)
    project = build(np.array(noise(4)), pd.Series(kinds))
    assert len(project.dataset.table.targets[0].labels) == 3


def test_sodium_is_a_class_among_words_and_missing_among_numbers():
    table = table_of(ion="Li Na NA Na", mass="1.5 Na 2.5 4", y=noise(4))
    assert table.column("ion").labels == ("Li", "Na") and table.column("ion").missing_at(2)
    assert table.column("mass").missing_at(1)


def test_names_in_another_case_are_other_columns():
    table = table_of(ReadOptions(categories=("t",)), T=noise(3), t="4 2 4", y=noise(3, 1))
    assert [(c.name, c.kind) for c in table.inputs] == [("T", "number"), ("t", "category")]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("curing_days", "1 2 3 4 5 6", "input"),
        ("span (m)", "3 4 5 6 7 8", "input"),
        ("NO", "40 17 23 9 31 52", "input"),
        ("mix", "1:15 1:25 1:15 1:40 1:25 1:40", "input"),
        ("NO", "1 2 3 5 6 7", "ignored"),
        ("patient", "1 2 3 4 5 6", "ignored"),
        ("start", "9:45 10:00 10:15 9:45 10:00 10:15", "ignored"),
        ("sold", "20240105 20240212 20240105 20240330 20240330 20240401", "ignored"),
    ],
)
def test_only_row_numbers_and_dates_are_ignored_and_a_click_brings_them_back(name, cells, role):
    table = table_of(**{name: cells}, a=noise(6), y=noise(6, 1))
    assert table.column(name).role == role
    found = checks(table, "ignored_column")
    assert len(found) == (role == "ignored")
    for check in found:
        used = table_with_remedy(table, check.remedies[0])
        assert used.column(name).role == "input" and not checks(used, "ignored_column")


def test_a_limit_is_its_value_until_a_remedy_says_otherwise():
    table = table_of(cd=["0.4 mg", "<0.02 mg", "0.7 mg", "≥ 5 mg", "< 0.02 mg"], y=noise(5))
    assert table.column("cd").values.tolist() == [0.4, 0.02, 0.7, 5, 0.02]
    (check,) = checks(table, "limit")
    halved = table_with_remedy(table, check.remedies[0])
    assert check.rows == (1, 3, 4) and not checks(halved, "limit")
    assert halved.column("cd").values.tolist() == [0.4, 0.01, 0.7, 5, 0.01]


def test_bands_are_categories_and_not_limits():
    assert len(table_of(age="<30 30-50 >50 <30", y=noise(4)).column("age").labels) == 3


def test_a_word_among_numbers_is_named_by_its_row_in_the_table():
    table = table_of(a="1.5 2.5 lost 4.5 0.5", b=noise(5), y=noise(5, 1))
    (check,) = checks(table, "not_a_number")
    assert check.rows == (2,) and "“lost” in row 3" in check.sentence and not check.is_handled
    assert table_with_remedy(table, check.remedies[0]).excluded.tolist() == [0, 0, 1, 0, 0]
    assert not checks(table.with_roles(ignore=["a"]), "not_a_number")


@pytest.mark.parametrize(
    ("header", "targets"),
    [
        ("a b Output_1 Output_2", "Output_1 Output_2"),
        ("输出1 输出2 a b", "输出1 输出2"),
        ("a b Y1 Y2", "Y1 Y2"),
        ("y1 y2 a y", "y"),
        ("a y1 y2 gap", "gap"),
    ],
)
def test_numbered_targets_are_all_targets(header, targets):
    table = table_of(**{name: noise(5, seed) for seed, name in enumerate(header.split())})
    assert names(table.targets) == targets.split()


ONE_HOT = {"a": noise(9), "b": [0, 1, 1] * 3, "oak": [1, 0, 0] * 3}
ONE_HOT |= {"c": noise(9, 1), "ash": [0, 0, 1] * 3, "elm": [0, 1, 0] * 3, "fir": [1, 0, 0] * 3}


def test_a_one_hot_tail_is_one_target_unless_the_user_names_another():
    table = table_of(**ONE_HOT)
    assert names(table.inputs) == ["a", "b", "oak", "c"] and checks(table, "one_hot")
    assert [table.targets[0].text_at(row) for row in range(3)] == ["fir", "elm", "ash"]
    assert names(table.with_roles(["a"]).inputs) == list(ONE_HOT)[1:]
    assert names(table.with_roles(["ash", "elm", "fir"]).inputs) == ["a", "b", "oak", "c"]
    assert names(table.without_targets().inputs) == list(ONE_HOT)
    assert names(build(ONE_HOT, noise(9, 2)).dataset.table.inputs) == list(ONE_HOT)


def test_a_column_of_train_and_test_gives_the_split_and_is_no_target():
    table = table_of(a=noise(8), y=noise(8, 1), part=["Train"] * 3 + ["test"] + ["Train"] * 4)
    assert roles(table) == "input target split" and checks(table, "split_column")
    assert Dataset.prepare(table).rows(Subset.test).tolist() == [3]
    assert roles(table_of(a=noise(4), by="train bus train car")) == "input target"


@pytest.mark.parametrize("mean", [0.8, 1.5, 3])
def test_counts_are_a_quantity(mean):
    counts = np.random.default_rng(1).poisson(mean, 200).tolist()
    table = table_of(a=noise(200), faults=counts)
    assert not table.column("faults").is_text and not table.guesses
    assert not build(table).dataset.table.column("faults").is_text


def test_class_codes_are_classes_from_the_start_and_a_click_makes_them_a_quantity():
    columns = {"grade": [0, 1, 2, 3, 1] * 6, "a": noise(30), "variety": [1, 2, 3] * 10}
    table = table_of(**columns)
    (check,) = checks(table, "classes")
    assert table.column("variety").labels == ("1", "2", "3")
    for undone in (
        table_with_remedy(table, check.remedies[0]),
        table_of(ReadOptions(numbers=("variety",)), **columns),
    ):
        built = build(undone, "variety").dataset.table
        assert not built.column("variety").is_text and not checks(built, "classes")
    assert [each.columns for each in checks(table.with_roles(["grade"]), "classes")] == [("grade",)]


def test_thousands_of_names_are_ignored_and_are_named_if_they_break_the_limit():
    lots = [f"lot{row % 3000}" for row in range(9000)]
    table = table_of(lot=lots, a=noise(9000), y=noise(9000, 1))
    assert table.column("lot").role != "input"
    with pytest.raises(InputError, match=r"Column lot has [\d,]+ categories"):
        annsim.fit(table, inputs="lot", split="100")


DAYS = [f"2025-03-{day:02}" for day in range(1, 13)]


def test_newest_first_is_turned_round_and_rows_are_named_by_their_new_numbers():
    level = [*noise(9), "", 2.5, "dry"]
    table = with_lags(table_of(day=DAYS[::-1], rain=noise(12, 1), level=level), 1)
    assert table.column("day").text_at(0) == DAYS[0] and table.column("level").values[1] == 2.5
    assert "in row 1 is" in checks(table, "not_a_number")[0].sentence
    assert table.notes[0].endswith("no value in row 3.")
    back = table_with_remedy(table, checks(table, "newest_first")[0].remedies[0])
    assert back.column("day").text_at(0) == DAYS[-1] and not checks(back, "newest_first")


def test_what_a_template_guessed_about_time_is_taken_back():
    data = Dataset.prepare(table_of(t=np.arange(12, 0, -1) / 2, u=noise(12), y=noise(12, 1)))
    changed = adapted(data, in_time_order)
    assert [guess.kind for guess in changed.table.guesses] == ["time_column", "newest_first"]
    assert as_set_up(changed) == data


@pytest.mark.parametrize(
    ("days", "hours"),
    [
        ("45717 45717 45718 45718", "09:30 15:00 09:30 15:00"),
        ("45717 45717 45718 45718", [9.5 / 24, 15 / 24] * 2),
        ("20250301 20250301 20250302 20250302", "93000 150000 93000 150000"),
    ],
)
def test_dates_and_times_that_are_written_as_numbers_make_one_clock(days, hours):
    table = table_of(date=days, time=hours, u=noise(4), y=noise(4, 1))
    assert roles(table) == "ignored ignored input target"
    assert clock_of(table.columns).text_at(2).replace("-", "").startswith("20250302 09:30")


def test_a_time_that_was_measured_stays_an_input_beside_dates():
    table = table_of(date=DAYS[:2] * 3, time="120 145 130 110 155 140", a=noise(6), y=noise(6, 1))
    assert table.column("time").role == "input"


def test_the_awkward_files_give_their_right_results(shared_data):
    def file(name):
        return read_table(shared_data / "awkward" / name)

    shapes = {"07-numbered-targets.csv": (2, 3), "07-y1-y2-without-x.csv": (2, 2)}
    shapes |= {"08-one-hot-tail.txt": (4, 1), "09-repeated-names.csv": (1, 1)}
    shapes |= {f"23-{name}.csv": (2, 1) for name in ("hours", "nitric-oxide", "ratios")}
    assert {n: (len(file(n).inputs), len(file(n).targets)) for n in shapes} == shapes
    for name in ("08-one-hot-tail.txt", "20-Co-and-CO.csv", "20-genotypes.csv", "21-sodium.csv"):
        assert [len(c.labels) for c in file(name).columns if c.is_text] == [3]
    for name in ("14-newest-first.csv", "14-dates-as-8-digits.csv"):
        table = with_lags(file(name), 2)
        assert names(table.inputs) == ["price(k-1)", "price(k-2)"]
        assert table.is_reversed == ("newest" in name)
    assert file("19-points-as-thousands.csv").column("volume").values[0] == 60036
    assert file("24-below-limit.csv").column("pb").values[1] == 0.01
    assert not read_table(shared_data / "misleading/counts.csv").targets[0].is_text

    folder = shared_data / "awkward"
    model = annsim.fit(folder / "20-two-diameters.csv", hidden=0)
    answer = model.predict(folder / "20-two-diameters-new.csv")
    assert answer == pytest.approx([100], abs=0.01)
    with pytest.raises(InputError, match=r"in cm here, .* on mm"):
        annsim.fit(folder / "22-millimetres.csv", hidden=0).predict(
            folder / "22-centimetres-new.csv"
        )


@pytest.mark.parametrize(
    ("cells", "values", "overruled"),
    [
        ("12 7% 15.5 30", [12, 7, 15.5, 30], 0.07),
        ("12% 7% 15.5% 30", [12, 7, 15.5, 30], 0.07),
        ("0.12 7% 0.155 0.3", [0.12, 0.07, 0.155, 0.3], 7),
    ],
)
def test_a_few_percent_signs_are_read_on_the_scale_of_the_other_cells(cells, values, overruled):
    table = table_of(ash=cells, y=noise(4))
    assert table.column("ash").values.tolist() == values
    (check,) = checks(table, "percent_signs")
    assert table_with_remedy(table, check.remedies[0]).column("ash").values[1] == overruled


def test_a_bare_zero_among_percentages_is_no_guess():
    table = table_of(ash="0 7% 15% 30%", y=noise(4))
    assert table.column("ash").values[1] == 0.07 and not checks(table, "percent_signs")


@pytest.mark.parametrize(
    ("cells", "typed", "value"),
    [("10 20 30", "7%", 7), ("10% 20% 30%", "7%", 0.07), ("10 20 30", "7 %", 7)],
)
def test_a_typed_percentage_is_on_its_column_s_scale(cells, typed, value):
    table = table_of(**{"ash (%)": cells, "y": noise(3)})
    assert table_with(table, 1, {0: [typed]}).columns[0].values[1] == value


def test_numbers_are_read_as_papers_write_them():
    cells = ["24.6±0.3", "1.5 +/- 0.2", "2×10^-3", "2.5 × 10⁴", "3x10⁻²", "40±2"]
    assert table_of(x=noise(6), y=cells).targets[0].values.tolist() == [
        *(24.6, 1.5, 0.002, 25000, 0.03, 40)
    ]


def test_the_letters_and_stars_of_a_test_of_significance_are_passed_over():
    cells = ["24.6±0.3a", "1.5±0.2 bc", "3.1±0.1Aa", "4.2±0.2**", "5.3±0.4d", "6.4±0.1e"]
    assert table_of(x=noise(6), y=cells).column("y").values.tolist() == [
        24.6,
        1.5,
        3.1,
        4.2,
        5.3,
        6.4,
    ]


def test_cells_left_empty_under_the_first_of_a_run_are_filled_down():
    subjects = [f"S{row // 3}" if row % 3 == 0 else "" for row in range(36)]
    doses = [10 + row if row % 3 == 0 else "" for row in range(36)]
    table = table_of(subject=subjects, dose=doses, x=noise(36), y=noise(36, 1))
    assert roles(table) == "group input input target"
    assert table.column("dose").values[:6].tolist() == [10, 10, 10, 13, 13, 13]
    (check,) = checks(table, "filled_down")
    undone = table_with_remedy(table, check.remedies[0])
    assert undone.column("dose").missing.sum() == 24 and not checks(undone, "filled_down")


def test_cells_that_are_just_missing_are_not_filled_down():
    seldom = [1.5 + row if row in (0, 2, 7, 10, 19, 23, 30) else "" for row in range(36)]
    regular = [1.5 + row if row % 3 == 0 else "" for row in range(36)]
    table = table_of(a=seldom, b=noise(36), assay=regular, y=noise(36, 1))
    assert [column.missing.sum() for column in table.columns] == [29, 0, 24, 0]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["12 mm", "3.3 cm", "7mm", "0.1 m", "", "9 毫米"], [12, 33, 7, 100, np.nan, 9], "mm"),
        (["30 s", "2 min", "5 min", "1.5 h", "4 min", "NA"], [0.5, 2, 5, 90, 4, np.nan], "min"),
    ],
)
def test_several_units_in_a_column_are_brought_to_the_commonest(cells, values, unit):
    table = table_of(a=noise(6), size=cells)
    np.testing.assert_array_equal(table.column("size").values, values)
    assert (table.targets[0].name, table.targets[0].unit) == ("size", unit)
    (check,) = checks(table, "mixed_units")
    assert unit in check.sentence


@pytest.mark.parametrize(
    "cells", ["1st 2nd 3rd 1st", "5mM 2M 1mM 3M", "2g 3m 4g 5m", "2S 3D 2D 3S"]
)
def test_suffixes_that_are_no_measures_of_one_quantity_stay_categories(cells):
    assert table_of(kind=cells, y=noise(4)).column("kind").is_text


@pytest.mark.filterwarnings("ignore")
def test_a_column_of_several_units_is_converted_again_for_predicting():
    sizes = [f"{n / 10} cm" if n % 3 == 0 else f"{n} mm" for n in range(10, 40)]
    rows = {"size": sizes, "y": [2.0 * n for n in range(10, 40)]}
    assert annsim.fit(rows, rule="ridge").predict(rows) == pytest.approx(rows["y"])


def test_a_constant_last_column_is_passed_over_with_a_check():
    table = table_of(a=noise(9), b=noise(9, 1), failed=[0] * 9)
    (check,) = checks(table, "guessed_target")
    assert check.columns == ("b", "failed") and not check.is_handled
    assert not checks(table.with_roles(["a"]), "guessed_target")


def test_a_lone_tall_p_comes_with_the_offer_to_read_its_columns():
    source = DataFile("pasted", "P = [1 2; 3 4; 5 6]")
    (check,) = checks(read(source, ReadOptions()).table, "wide")
    turned = read(source, ReadOptions(**check.remedies[0].reading)).table
    assert turned.n_rows == 2 and not checks(turned, "wide")
