"""MATLAB's files and text, against scipy's writer and Octave."""

import shutil
import struct
import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from annsim.data.readers.matlab.script import is_matlab_text, read_variables
from annsim.data.readers.read import read, read_table
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.errors import InputError

X = np.random.default_rng(0).normal(size=(12, 3))
Y = X @ [[1.0], [2.0], [3.0]]
needs_octave = pytest.mark.skipif(not shutil.which("octave"), reason="Octave is not installed")


def saved(tmp_path, variables, **options):
    scipy.io.savemat(tmp_path / "data.mat", variables, **options)
    return tmp_path / "data.mat"


def pasted(text, **reading):
    return read(DataFile("pasted", text), ReadOptions(**reading)).table


def values(columns):
    return np.column_stack([column.values for column in columns])


def octave(script, folder):
    subprocess.run(["octave", "-qf", "--eval", script], cwd=folder, check=True, timeout=120)


@pytest.mark.parametrize("options", [{"format": "4"}, {}, {"do_compression": True}])
@pytest.mark.parametrize(
    "variables",
    [
        {"X": X, "Y": Y},
        {"T": Y.T, "P": X.T, "lr": 0.1},
        {"input": X, "output": Y.T},
        {"octane": Y, "NIR": X},
        {"data": np.hstack([X, Y])},
        {"data": np.hstack([X, Y]).T},
        {"P_test": -X, "T_test": -Y, "P_train": X, "T_train": Y},
        {"data": np.hstack([X, Y]), "P": X.T, "T": Y.T},
    ],
)
def test_samples_are_found_in_rows_or_columns_and_targets_by_name(tmp_path, variables, options):
    table = read_table(saved(tmp_path, variables, **options))
    assert np.array_equal(values(table.inputs), X) and np.array_equal(values(table.targets), Y)


def test_other_variables_and_the_other_orientation_can_be_asked_for(tmp_path):
    path = saved(tmp_path, {"X": X, "Y": Y, "new_X": X[:2]})
    (guess,) = read(DataFile.open(path), ReadOptions()).body.guesses
    assert "and not new_X" in guess.sentence and guess.remedies[0].reading == {"sheet": "new_X"}
    assert np.array_equal(values(read_table(path, sheet="new_X").columns), X[:2])
    assert np.array_equal(values(read_table(path, sheet="X", transpose=True).columns), X.T)
    assert len(read_table(path).with_roles(["X"]).targets) == 3
    with pytest.raises(InputError, match="the variables are X, Y, new_X"):
        read_table(path, sheet="Z")
    with pytest.raises(InputError, match=r"number of samples: X \(12\), new_X \(2\)"):
        read_table(path, sheet="X,new_X")


@pytest.mark.parametrize(
    "variables",
    [
        {"inputs": X.T, "targets": Y.T, "outputs": Y.T + 0.1, "errors": -Y.T / 9},
        {"x": X.T, "t": Y.T, "y": Y.T + 0.1, "e": -Y.T / 9},
        {"i": X.T, "t": Y.T, "bp_outputs": Y.T + 0.1, "bp_errors": -Y.T / 9},
        {"all": np.hstack([X, Y]), "XN": X, "YN": Y, "k": np.roll(np.arange(1, 13), 5)},
        {"spectra": X, "fat": Y, "order": np.roll(np.arange(1, 13), 5)},
        {"pn": X.T / 2, "tn": Y.T / 2, "p": X.T, "t": Y.T},
    ],
)
def test_what_a_script_made_of_the_data_is_passed_over_with_a_check(tmp_path, variables):
    found = read(DataFile.open(saved(tmp_path, variables)), ReadOptions())
    assert np.array_equal(values(found.table.inputs), X)
    assert np.array_equal(values(found.table.targets), Y)
    assert [guess.kind for guess in found.body.guesses] == ["variables"]


def test_the_settings_of_a_scaling_are_not_data(tmp_path):
    settings = {"name": "mapminmax", "xrows": 12, "xmax": Y + 1, "xmin": Y}
    assert len(read_table(saved(tmp_path, {"ps": settings, "d": X})).columns) == 3
    with pytest.raises(InputError, match=r"no data.*ps"):
        read_table(saved(tmp_path, {"ps": settings}))


def test_a_logical_sparse_matrix_that_declares_doubles_for_its_bytes(tmp_path):
    path = saved(tmp_path, {"T": scipy.sparse.csc_array(np.eye(5, dtype=bool)[::-1])})
    as_bytes, as_doubles = (struct.pack("<II", kind, 5) + b"\1" * 5 for kind in (2, 9))
    assert as_bytes in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(as_bytes, as_doubles))
    found = read(DataFile.open(path), ReadOptions())
    assert np.array_equal(found.body.columns, np.eye(5)[::-1])


def test_structures_words_integers_and_one_of_many_targets(tmp_path):
    words = np.array([["红"], ["blue"], ["grey"]] * 4, object)
    table = read_table(saved(tmp_path, {"s": {"meas": X.astype("i2"), "species": words}}))
    assert table.column("s.species").text_at(3) == "红"
    assert np.array_equal(values(table.inputs), X.astype("i2"))
    (target,) = read_table(saved(tmp_path, {"P": X.T, "T": np.tile(np.eye(3), 4)})).targets
    assert target.values.tolist() == [0, 1, 2] * 4


@needs_octave
def test_each_version_that_octave_saves_is_read(tmp_path):
    saves = "".join(f"save -{kind} {kind}.mat P T;" for kind in ("v4", "v6", "v7", "text"))
    octave(f"P = [1 2 3; 4 5 6.5]; T = [7 9 8]; {saves}", tmp_path)
    for version in ("v4", "v6", "v7", "text"):
        table = read_table(tmp_path / f"{version}.mat")
        assert values(table.columns).tolist() == [[1, 4, 7], [2, 5, 9], [3, 6.5, 8]]


def test_sparse_classes_and_a_cell_for_each_time_step_as_the_toolbox_makes_them(tmp_path):
    inputs, steps = np.arange(10.0).reshape(2, 5), np.empty((1, 5), object)
    steps[0] = np.hsplit(inputs, 5)
    classes = scipy.sparse.csc_array(np.eye(3)[:, [2, 0, 1, 2, 1]])
    table = read_table(saved(tmp_path, {"P": steps, "T": classes}))
    assert [column.values.tolist() for column in table.inputs] == inputs.tolist()
    assert table.targets[0].values.tolist() == [2, 0, 1, 2, 1]


def test_a_cell_array_takes_its_names_from_its_header(tmp_path):
    numbers = np.hstack([X, Y])
    raw = np.array([["heat", "time", "dose", "yield"], *numbers.tolist()], object)
    titled = np.vstack([np.array([["Trials", *[np.nan] * 3]], object), raw])
    for variables in (
        {"raw": raw},
        {"raw": raw.T},
        {"num": numbers, "txt": raw[:1], "raw": titled},
        {"X": raw[:, :3], "y": raw[:, 3:]},
    ):
        table = read_table(saved(tmp_path, variables))
        assert [column.name for column in table.inputs] == ["heat", "time", "dose"]
        assert table.targets[0].name == "yield"
        assert np.array_equal(values(table.columns), numbers)
    assert read_table(saved(tmp_path, {"settings": raw[:3], "data": numbers})).n_rows == len(X)
    labelled = np.array([[*row, "ab"[at % 2]] for at, row in enumerate(X.tolist())], object)
    assert read_table(saved(tmp_path, {"raw": labelled})).n_rows == len(X)


def test_the_text_that_octave_saves_by_default(tmp_path):
    heading = "# Created by Octave 7.3.0\n# name: D\n# type: matrix\n# rows: 4\n# columns: 3\n"
    (tmp_path / "d.mat").write_text(heading + " 1 5 2\n 4 NA 3\n 3 7 9\n 2 8 1\n\n\n")
    table = read_table(tmp_path / "d.mat")
    assert table.column("D_3").values.tolist() == [2, 3, 9, 1] and table.columns[1].missing[1]
    (tmp_path / "d.mat").write_bytes(b"Octave-1-L\0")
    with pytest.raises(InputError, match="save -v7"):
        read_table(tmp_path / "d.mat")


def test_version_7_3_and_tables_are_refused_with_how_to_save_again(tmp_path):
    path = tmp_path / "data.mat"
    path.write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(384) + b"\x89HDF")
    with pytest.raises(InputError, match="-v7"):
        read_table(path)
    # An object has its flags and then three names, with no shape.
    parts = struct.pack("<IIII", 6, 8, 17, 0)
    parts += b"".join(struct.pack("<II8s", 1, len(n), n) for n in (b"trials", b"MCOS", b"table"))
    start = b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM"
    path.write_bytes(start + struct.pack("<II", 14, len(parts)) + parts)
    with pytest.raises(InputError, match=r"writetable\(trials"):
        read_table(path)


SCRIPT = """
a = -1:.1:1; b = [0 1 1 0]'; c = [1 -2, 3 - 4 -5+1];  % signs and blanks
d = [1 2; 3 4] * [5; 6] / 2, e = -2^2 + 2^-1; f = sin(pi*a).^2./(1 + a.*a);
g = [a(1:3); a(end-2:end)]'; h = linspace(0, 1, 4);
i = [zeros(1, 2) ones(1,2); eye(2) [1 2]' (3:4)'];
j = [1 2 3 ...
     4
     5 6 7 8]; k = j(:, [1 end]); l = j(:); m = 5:-2:0; n = 1:0; o = [b' + 1, -b'];
p = 1e-3.*[1 2.5E2];
q = [0.125 -0.25 +0.375, 0.5e-1; 0.625 0.75 -0.875 1.0]; r = b + [1 2];
s = ones(size(b)) * length(a);
t = 0:0.3:1; u = b(2:3); v = [0.125 - 0.25 0.375-1 0.5 0.625 0.75 0.875 1.0 2.0];
"""


@needs_octave
def test_pasted_arithmetic_gives_what_octave_gives(tmp_path):
    octave(SCRIPT + "save -v7 all.mat", tmp_path)
    expected = {n: v for n, v in scipy.io.loadmat(tmp_path / "all.mat").items() if n[0] != "_"}
    found, notes = read_variables(SCRIPT)
    assert found.keys() == expected.keys() and not notes
    for name, matrix in found.items():
        np.testing.assert_allclose(matrix, expected[name], atol=1e-14, err_msg=name, strict=True)


@pytest.mark.parametrize(
    "text",
    [
        "P = [0 0 1 1; 0 1 0 1]; T = [0 1 1 0]",
        ">> p=[0,0,1,1；0,1,0,1]\r\n>> t=[0,1,1,0]；",
        "clear; clc\n% XOR\nP = [0 0\n0 1\n1 0\n1 1];\nT = [0 1 1 0]';\nplot(P, T, 'r%')\n"
        "net = newff(P, T, 2, {'tansig'});\nnet.trainParam.epochs = 50;\nY = sim(net, P);",
        ">> P\n\nP =\n\n     0   0   1   1\n     0   1   0   1\n\nT =\n\n     0   1   1   0\n\n",
        "[0 0 0; 0 1 1; 1 0 1; 1 1 0]",
    ],
)
def test_xor_as_people_paste_it(text):
    table = pasted(text)
    assert values(table.inputs).tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert values(table.targets).ravel().tolist() == [0, 1, 1, 0]


def test_a_display_with_a_common_factor_is_not_read_a_thousand_times_too_small():
    with pytest.raises(InputError, match="mat2str"):
        pasted("P =\n\n   1.0e+03 *\n\n    1.2000    0.5000\n    3.0000    0.1000\n")


def test_a_range_has_the_numbers_that_were_meant_and_t_can_be_the_time():
    table = pasted("t = -1:.1:1; y = t.^2")
    assert table.inputs[0].values.tolist() == [i / 10 for i in range(-10, 11)]


def test_matrices_of_different_lengths_are_not_passed_off_as_one_table():
    with pytest.raises(InputError, match=r"P \(21\), T \(4\)"):
        pasted("P = -1:.1:1; T = [0 1 1 0]")
    assert pasted("P = -1:.1:1; T = [0 1 1 0]", sheet="P").n_rows == 21


def test_nothing_is_run_and_a_changed_variable_does_not_keep_its_old_value():
    text = "P = [1 2]; T = [3 4]; U = [5 6]; P(2) = 9; [T, s] = mapminmax(T); x = __import__('os')"
    found, notes = read_variables(text)
    assert list(found) == ["U"] and len(notes) == 3


@pytest.mark.parametrize(
    "text", ["a,b\nT=[1],2\n3,4\n5,6", "[V]\t[A]\n1\t2", "T = 25 (C)\na b\n1 2\n3 4"]
)
def test_a_table_is_not_taken_for_matlab_text(text):
    assert not is_matlab_text(text)


@pytest.mark.parametrize(
    "text", ["P = [1 2; 3]", "P = [1 2", "P = [1 2] * [3 4]", "P = [1 2]; T = P(3)"]
)
def test_wrong_arithmetic_is_refused_by_its_statement(text):
    with pytest.raises(InputError, match=r"“[PT] = .*” cannot be worked out"):
        pasted(text)
