"""The table is found among whatever else a file holds, and each guess can be undone."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.io
import xlsxwriter

import annsim
from annsim.data.readers.cell_range import CellRange, column_letters
from annsim.data.readers.read import read, read_table
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.errors import InputError
from annsim.project.prediction.new_rows import predict_file

NAMES = ["heat", "dose", "gain"]
NUMBERS = np.random.default_rng(3).uniform(10, 90, (12, 3)).round(2)
TABLE = [NAMES, *NUMBERS.tolist()]
SCALED = ((NUMBERS - NUMBERS.min(axis=0)) / np.ptp(NUMBERS, axis=0)).round(4).tolist()
OTHER = [["u", "v", "w"], *np.random.default_rng(4).uniform(1, 9, (7, 3)).round(2).tolist()]


def placed(**blocks):
    """Rows of cells with each block at the cell that names it, such as E1=rows."""
    rows = [[""] * 12 for _ in range(40)]
    for corner, block in blocks.items():
        top, left, *_ = CellRange.parse(corner)
        for line, cells in enumerate(block, top):
            rows[line][left : left + len(cells)] = cells
    return rows


@pytest.fixture(params=["csv", "xlsx"])
def saved(request, tmp_path):
    def save(rows, name="sheet"):
        path = tmp_path / f"{name}.{request.param}"
        if request.param == "csv":
            path.write_text("\n".join(",".join(map(str, row)) for row in rows), "utf-8")
        else:
            with xlsxwriter.Workbook(path) as book:
                sheet = book.add_worksheet()
                for line, row in enumerate(rows):
                    sheet.write_row(line, 0, row)
        return path

    return save


def found_in(source, **options):
    source = DataFile("pasted", source) if isinstance(source, str) else DataFile.open(source)
    return read(source, ReadOptions(**options))


def numbers(found):
    return np.column_stack([c.values for c in found.table.columns if not c.is_text]).tolist()


def kinds(found):
    return [guess.kind for guess in found.body.guesses]


def remedied(path, found, which=0):
    return found_in(path, **found.body.guesses[0].remedies[which].reading)


def test_a_range_is_named_as_in_a_spreadsheet():
    assert [column_letters(at) for at in (0, 25, 26, 701, 702)] == ["A", "Z", "AA", "ZZ", "AAA"]
    for text in ("B4:AG129", " ag129 ： $b$4"):
        assert CellRange.parse(text) == (3, 1, 129, 33)
    assert str(CellRange(3, 1, 129, 33)) == "B4:AG129"
    with pytest.raises(InputError, match="such as B4:G129"):
        CellRange.parse("4B-9G")


@pytest.mark.parametrize(
    "blocks",
    [
        {"A1": TABLE},
        {"C4": TABLE, "A1": [["Trials in May"]]},
        {"A1": [NAMES, ["°C", "mg", "%"], *TABLE[1:]]},
        {"A1": [["Operator", "Li"], ["Rate", 100], ["Lot", 7]], "A5": TABLE},
    ],
)
def test_a_plain_table_needs_no_guess(saved, blocks):
    found = found_in(saved(placed(**blocks)))
    assert (found.body.names, numbers(found), kinds(found)) == (NAMES, TABLE[1:], [])


@pytest.mark.parametrize(
    ("blocks", "second"),
    [
        ({"E1": [NAMES, *SCALED]}, SCALED),
        ({"E1": [["h", "d", "g"], *SCALED]}, SCALED),
        ({"E2": SCALED}, SCALED),
        ({"F1": OTHER}, OTHER[1:]),
        ({"A15": [NAMES, *SCALED]}, SCALED),
        ({"A16": [["Scaled"], [""], NAMES, *SCALED]}, SCALED),
        ({"A14": [["Scaled"], NAMES, *SCALED]}, SCALED),
        ({"A15": [["Scaled"], *SCALED]}, SCALED),
        ({"A15": SCALED}, SCALED),
        ({"A14": OTHER}, OTHER[1:]),
        ({"C16": OTHER}, OTHER[1:]),
        ({"E1": OTHER, "E11": OTHER}, OTHER[1:]),
    ],
)
def test_several_blocks_are_never_merged_and_each_can_be_read(saved, blocks, second):
    path = saved(placed(A1=TABLE, **blocks))
    found = found_in(path)
    assert (numbers(found), kinds(found), found.reading.range) == (TABLE[1:], ["blocks"], "A1:C13")
    assert numbers(remedied(path, found)) == second and not kinds(remedied(path, found))


def test_a_given_line_of_names_does_not_hide_the_block_below(saved):
    path = saved(placed(A1=TABLE, A16=OTHER))
    assert kinds(found_in(path, header=1)) == ["blocks"]
    assert not kinds(found_in(path, header=16)) and not kinds(found_in(path, last_row=13))


def test_a_matrix_above_a_column_is_split_at_its_commas():
    lines = [*(",".join(map(str, row)) for row in NUMBERS), "", *map(str, NUMBERS[:, 0])]
    found = found_in("\n".join(lines))
    assert (numbers(found), kinds(found)) == (TABLE[1:], ["blocks"])


def test_no_remedy_for_a_note_merges_the_blocks_before_it(saved):
    _blocks, notes = found_in(saved(placed(A1=TABLE, E1=OTHER, J3=[["redo"]]))).body.guesses
    assert "J3" in notes.sentence and not notes.remedies


def test_a_small_block_before_the_table_is_passed_over_and_two_halves_can_be_read_as_one(saved):
    found = found_in(saved(placed(A1=OTHER[:3], E1=TABLE)))
    assert (numbers(found), kinds(found)) == (TABLE[1:], ["blocks"])
    path = saved(placed(A1=[["May"], *TABLE[:7]], A11=[["June"], NAMES, *TABLE[7:]]))
    assert numbers(found_in(path)) == TABLE[1:7]
    assert numbers(remedied(path, found_in(path), -1)) == TABLE[1:]


@pytest.mark.parametrize(
    ("blocks", "first_part"),
    [
        ({"A1": TABLE[:6], "A9": TABLE[6:]}, NUMBERS[:5]),
        ({"A1": [row[:2] for row in TABLE], "D1": [row[2:] for row in TABLE]}, NUMBERS[:, :2]),
    ],
)
def test_an_empty_line_or_a_spacer_column_does_not_cut_a_table(saved, blocks, first_part):
    path = saved(placed(**blocks))
    found = found_in(path)
    assert (found.body.names, numbers(found), kinds(found)) == (NAMES, TABLE[1:], ["joined"])
    assert numbers(remedied(path, found)) == first_part.tolist()


@pytest.mark.parametrize("corner", ["D4", "E4", "F1", "A14", "A16"])
def test_a_note_beside_or_below_the_table_is_not_data(saved, corner):
    path = saved(placed(A1=TABLE, **{corner: [["new nozzle"], ["measured twice"]]}))
    found = found_in(path)
    assert (found.body.names, numbers(found)) == (NAMES, TABLE[1:])
    assert kinds(found) == ["skipped_notes"] and corner in found.body.guesses[0].sentence
    assert "measured twice" in [c for cells in remedied(path, found).body.columns for c in cells]


@pytest.mark.parametrize(
    "below",
    [
        [["Итого", *NUMBERS.sum(axis=0).round(2)]],
        [["", *NUMBERS.mean(axis=0)]],
        [["", "", "", NUMBERS[:, 2].mean().round(1)]],
        [["moyenne", *NUMBERS.mean(axis=0).round(2)], ["écart", *NUMBERS.std(axis=0, ddof=1)]],
        [["kleinste", *NUMBERS.min(axis=0)], ["Mittel", *NUMBERS.mean(axis=0).round(1)]],
        [["Summa", *(NUMBERS[:, :2].sum(axis=0) + 0.01).round(2), 0.7]],
        [["Total", "", "", 5]],
    ],
)
def test_totals_and_means_are_known_by_their_numbers_in_any_language(saved, below):
    rows = [[f"site {at}" if at else "site", *row] for at, row in enumerate(TABLE)]
    path = saved([*rows, *below])
    found = found_in(path)
    assert (numbers(found), kinds(found)) == (TABLE[1:], ["skipped_totals"])
    assert remedied(path, found).table.n_rows == 12 + len(below)


def test_the_total_of_a_long_table_is_found():
    rows = np.random.default_rng(0).integers(0, 50, (5000, 2))
    found = found_in("\n".join(f"{a},{b}" for a, b in [("a", "b"), *rows, rows.sum(axis=0)]))
    assert numbers(found) == rows.tolist()


def test_samples_are_seldom_taken_for_totals():
    chance, n_cut = np.random.default_rng(0), 0
    for _ in range(300):
        shape = chance.integers(6, 30), chance.integers(1, 4)
        rows = chance.normal(chance.choice([0, 5, 100]), chance.choice([0.3, 3]), shape)
        text = "\n".join(",".join(map(str, row)) for row in rows.round(chance.integers(0, 3)))
        n_cut += "skipped_totals" in kinds(found_in(text, decimal="."))
    assert n_cut == 0
    design = "a,b,y\n10,1,4\n10,3,6\n30,1,8\n30,3,10\n20,2,7\n20,2,7\n"  # ends in centre points
    assert found_in(design).table.n_rows == 6


def test_numbers_above_the_names_are_skipped(saved):
    path = saved([[1, 2, 3], NAMES, ["°C", "mg", "%"], *TABLE[1:]])
    found = found_in(path)
    assert (found.body.names, numbers(found)) == (NAMES, TABLE[1:])
    assert found.table.column("dose").unit == "mg"
    assert remedied(path, found).body.names == ["1", "2", "3"]


def test_a_first_line_of_a_word_and_numbers_is_names_only_with_a_check():
    data = "\n4.5,1.5,2.5\n2.5,7.5,3.5\n8.5,0.5,6.5\n"
    assert found_in("oops,1.25,3.75" + data).table.n_rows == 4
    found = found_in("time,400,500" + data)
    assert (found.body.names, kinds(found)) == (["time", "400", "500"], ["numbered_names"])
    assert remedied("time,400,500" + data, found).table.n_rows == 4


def test_a_given_range_is_read_whole_and_may_reach_past_the_cells(saved):
    path = saved(placed(B3=[*TABLE, ["Total", 1, 2]], F3=OTHER))
    assert numbers(found_in(path, range="C3:D6")) == NUMBERS[:3, 1:].tolist()
    found = found_in(path, range="A1:E900")
    assert (found.table.n_rows, kinds(found)) == (13, ["totals_in_range"])
    assert numbers(remedied(path, found)) == TABLE[1:]
    with pytest.raises(InputError, match="range X1:Z9 is empty"):
        read_table(path, range="X1:Z9")


def test_the_filled_in_options_read_the_same_table_again(saved):
    path = saved(placed(B2=[["Trials"], NAMES, ["°C", "mg", "%"], *TABLE[1:]], G3=OTHER))
    found = found_in(path)
    assert read(DataFile.open(path), found.reading).table.columns == found.table.columns
    assert numbers(read(DataFile.open(path), replace(found.reading, last_row=6))) == TABLE[1:3]


def test_tabs_that_only_line_up_the_columns_hold_no_empty_cells():
    found = found_in("site name\tt\t\ty\nA 1\t\t1.5\t\t2\nlong name\t2.25\t3\nB\t\t7\t\t4\n")
    assert (found.body.names, numbers(found)) == (
        ["site name", "t", "y"],
        [[1.5, 2], [2.25, 3], [7, 4]],
    )
    assert np.isnan(numbers(found_in("1\t\t3\n\t5\t6\n7\t8\t\n", header=0))).sum() == 3


def test_a_line_that_ends_early_is_named():
    (guess,) = found_in("Trials\na,b,y\n1,2,3\n4,6\n7,8,9\n2,5,1\n").body.guesses
    assert guess.sentence.startswith("Line 4 ends early") and guess.rows == (1,)


def test_years_across_and_a_series_in_one_line_are_turned(saved):
    across = [
        ["year", *range(1990, 2002)],
        *([n, *c] for n, c in zip(NAMES, NUMBERS.T, strict=True)),
    ]
    path = saved([["Harvests"], *across])
    found = found_in(path)
    assert (
        found.body.names == ["year", *NAMES]
        and np.array(numbers(found))[:, 1:].tolist() == TABLE[1:]
    )
    assert kinds(found) == ["turned"] and remedied(path, found).table.n_rows < 5
    assert numbers(found_in(saved([NUMBERS[:, 0]]))) == NUMBERS[:, :1].tolist()


def test_another_wide_table_comes_with_the_offer_to_turn_it(saved):
    for rows in (NUMBERS.T, [[n, *c] for n, c in zip(NAMES, NUMBERS.T, strict=True)]):
        path = saved(rows)
        assert kinds(found_in(path)) == ["wide"]
        assert numbers(remedied(path, found_in(path))) == TABLE[1:]
    spectra = [
        ["sample", *range(400, 412)],
        *([n, *c] for n, c in zip("abc", NUMBERS.T, strict=True)),
    ]
    assert found_in(saved(spectra)).table.n_rows == 3


@pytest.mark.parametrize("turns_inputs", [False, True])
@pytest.mark.parametrize("turns_targets", [False, True])
@pytest.mark.parametrize("n_inputs", [1, 2])
def test_targets_are_joined_from_a_second_file(saved, turns_inputs, turns_targets, n_inputs):
    inputs, targets = NUMBERS[:, :n_inputs], NUMBERS[:, n_inputs:]
    second = saved(targets.T if turns_targets else targets, "t")
    found = found_in(saved(inputs.T if turns_inputs else inputs), targets=second)
    assert (
        numbers(found) == TABLE[1:] and kinds(found).count("turned") == turns_inputs + turns_targets
    )
    assert (len(found.table.inputs), len(found.table.targets)) == (n_inputs, 3 - n_inputs)


def test_every_column_of_the_second_file_is_a_target_and_no_other(saved):
    first = saved([["x", "label"], *NUMBERS[:, :2]])
    table = read_table(first, targets=saved([["wear", "cost"], *NUMBERS[:, 1:] * 2], "t"))
    assert [column.name for column in table.targets] == ["wear", "cost"]
    (classes,) = read_table(first, targets=saved(np.tile(np.eye(3), 4), "t")).targets
    assert classes.values.tolist() == [0, 1, 2] * 4


def test_two_files_must_have_the_same_samples(saved):
    rows = [[at or "id", *row] for at, row in enumerate(TABLE)]
    first, targets = saved([row[:3] for row in rows]), [row[::3] for row in rows]
    table = read_table(first, targets=str(saved(targets, "t")))
    assert [column.role for column in table.columns] == ["ignored", "input", "input", "target"]
    with pytest.raises(InputError, match=r"12 rows, but the targets in t\.\w+ have 11"):
        read_table(first, targets=saved(targets[:-1], "t"))
    with pytest.raises(InputError, match="column id, but it differs in row 1"):
        read_table(first, targets=saved([targets[0], *targets[:0:-1]], "t"))


def test_the_model_settles_the_direction_of_new_rows_and_none_is_a_total(saved, tmp_path):
    model = annsim.fit(saved(TABLE), "gain", hidden=[0])
    expected = model.predict(NUMBERS[:, :2])

    def predicted(path):
        return predict_file(model, path, ReadOptions()).prediction.columns[0].values

    assert predicted(saved(NUMBERS[:, :2].T)) == pytest.approx(expected)
    labels = ["case", "a", "b", "c", "mean", "max"]
    labelled = [[label, *row] for label, row in zip(labels, TABLE, strict=False)]
    assert predicted(saved(labelled)) == pytest.approx(expected[:5])
    wide = np.random.default_rng(0).normal(size=(30, 10))
    model = annsim.fit(wide, "x10", hidden=[0])
    scipy.io.savemat(tmp_path / "new.mat", {"rows": wide[:4, :9]})
    assert predicted(tmp_path / "new.mat") == pytest.approx(model.predict(wide[:4, :9]))
    assert predicted(saved(wide[:1, :9])) == pytest.approx(model.predict(wide[:1, :9]))


def test_an_arff_file_has_the_kinds_that_it_declares():
    heading = "% Rain\n@RELATION w\n@attribute 'air heat' real\n@attribute lab {1,2}\n"
    table = found_in(heading + "@attribute wet {y,n}\n@data\n1.5,1,y\n?,2,n\n4,1,?\n").table
    assert [column.labels for column in table.columns] == [(), ("1", "2"), ("n", "y")]
    assert table.column("air heat").missing[1] and table.targets[0].missing[2]
    with pytest.raises(InputError, match="save it as CSV"):
        found_in(heading + "@data\n{0 1.5}\n")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("big5", ["濕度", "風速", "電壓"]),
        ("cp932", ["速さ", "圧力", "データ"]),
        ("cp1251", ["время", "масса", "цена"]),
        ("gbk", ["砂", "灰", "y"]),
        ("gbk", ["流量", "x", "y"]),
        ("cp1252", ["durée", "température", "y"]),
    ],
)
def test_a_short_file_is_decoded(encoding, names):
    content = (",".join(names) + "\n1,2,3\n4,6,5\n").encode(encoding)
    assert read(DataFile("short.csv", content), ReadOptions()).body.names == names


@pytest.mark.parametrize(
    ("name", "options", "n_rows", "n_inputs", "target"),
    [
        ("02-scaled-copy-beside.xlsx", {}, 24, 2, "wear"),
        ("03-tables-stacked-with-titles.xlsx", {}, 12, 2, "wear"),
        ("04-note-right-of-table.xlsx", {}, 24, 2, "wear"),
        ("05-mean-row-no-label.xlsx", {}, 24, 2, "wear"),
        ("05-total-row-any-language.xlsx", {}, 24, 2, "wear"),
        ("06-numbers-above-names.xlsx", {}, 30, 3, "wear"),
        ("10-doubled-tabs.txt", {}, 12, 2, "wear"),
        ("11-workspace-outputs-as-targets.mat", {}, 18, 2, "targets"),
        ("11-workspace-with-permutation.mat", {}, 24, 2, "YN"),
        ("11-workspace-with-results.mat", {}, 18, 2, "t"),
        ("13-inputs.txt", {"targets": "13-targets.txt"}, 24, 2, "y"),
        ("15-series-in-one-line.txt", {}, 60, 1, None),
        ("15-years-across.xlsx", {}, 8, 2, "output"),
        ("16-weka.arff", {}, 12, 2, "failed"),
        ("26-big5.csv", {}, 3, 2, "產率"),
    ],
)
def test_the_awkward_files(shared_data, name, options, n_rows, n_inputs, target):
    folder = shared_data / "awkward"
    table = read_table(folder / name, **{key: folder / file for key, file in options.items()})
    assert (table.n_rows, len(table.inputs)) == (n_rows, n_inputs)
    assert [column.name for column in table.targets] == ([target] if target else [])


@pytest.mark.filterwarnings("ignore")
def test_the_awkward_files_to_predict_or_refuse(shared_data):
    folder = shared_data / "awkward"
    with pytest.raises(InputError, match="no data"):
        read_table(folder / "11-only-scaling-settings.mat")
    assert (
        len(
            annsim.fit(folder / "12-wide-train.mat", hidden=[0]).predict(folder / "12-wide-new.mat")
        )
        == 5
    )
    model = annsim.fit({"len": NUMBERS[:, 0] - 9, "y": NUMBERS[:, 1]}, "y", hidden=[0])
    assert len(model.predict(folder / "25-rows-named-mean.csv")) == 3


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1252", "Länge,Breite,Höhe"),
        ("cp1252", "température,durée,rendement"),
        ("cp1252", "año,presión,daño"),
        ("gbk", "温度(℃),x,y"),
        ("big5", "長度,寬度,重量"),
    ],
)
def test_a_few_letters_above_many_numbers_are_decoded_rightly(tmp_path, encoding, header):
    rows = (f"{row * 0.37:.2f},{row * 7 % 11}.25,{row * 5 % 13}.5" for row in range(300))
    (tmp_path / "old.csv").write_bytes("\n".join([header, *rows]).encode(encoding))
    assert ",".join(each.name for each in read_table(tmp_path / "old.csv").columns) == header


def in_parts(*statistics):
    """The table in three parts, each followed by a line for each label and function."""
    rows = [["mix", *NAMES]]
    for mix, part in zip("ABC", np.split(NUMBERS, 3), strict=True):
        rows += [[mix, *row] for row in part.tolist()]
        rows += [[label.format(mix), *of(part, axis=0).round(2)] for label, of in statistics]
    return rows


@pytest.mark.parametrize(
    "statistics",
    [
        [("Average", np.mean)],
        [("{} Total", np.sum)],
        [("小计", np.sum), ("平均值", np.mean)],
        [("Mean", np.mean), ("SD", np.std)],
    ],
)
def test_subtotals_among_the_data_are_skipped(saved, statistics):
    path = saved(rows := in_parts(*statistics))
    found = found_in(path)
    assert numbers(found) == NUMBERS.tolist() and set(kinds(found)) == {"skipped_totals"}
    whole = found_in(path, range=f"A1:D{len(rows)}")
    assert whole.table.n_rows == len(rows) - 1
    assert len(whole.body.guesses[-1].rows) == 3 * len(statistics)


def test_a_class_called_average_is_data(saved):
    grades = ["Poor", "Good", "Average"] * 4
    rows = [["grade", *NAMES], *([g, *row] for g, row in zip(grades, TABLE[1:], strict=True))]
    assert numbers(found_in(saved(rows))) == NUMBERS.tolist()


def test_an_empty_file_that_is_to_be_turned_is_refused_with_a_sentence(tmp_path):
    (tmp_path / "empty.csv").write_text("")
    with pytest.raises(InputError):
        read_table(tmp_path / "empty.csv", transpose=True)
