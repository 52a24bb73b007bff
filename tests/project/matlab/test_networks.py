"""A saved network answers as `sim` does, or is refused by name."""

import csv
import io
import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import annsim
from annsim import cli
from annsim.errors import InputError
from annsim.network.lattice import lattice_of
from annsim.project.matlab.saved_file import SavedFile
from tests.export.stepping import program, run
from tests.matlab_files import feedforward, mapminmax, save_mat, signal, sim, structures
from tests.matlab_kinds import CLOSED_LOOPS, KINDS, delayed, random_rows, scaled

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # of rows beyond the range


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a command in a folder of its own, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: (cli.run(list(map(str, words))), *capsys.readouterr())


def answers(command, verb, path, rows, *options):
    """The …_predicted columns that a command gives for some rows, without the unanswered rows."""
    lines = (",".join("" if np.isnan(x) else repr(x) for x in row) for row in rows.tolist())
    header = [",".join("abcd"[: rows.shape[1]])] if np.isnan(rows).any() else []
    Path("rows.csv").write_text("\n".join([*header, *lines]))
    status, out, err = command(verb, path, "rows.csv", *options)
    assert status == 0, err
    found = [
        [cell for name, cell in row.items() if name.endswith("_predicted")]
        for row in csv.DictReader(io.StringIO(out))
    ]
    return np.array([row for row in found if all(row)], float)


def exported(command, path, *options):
    assert command("export", path, "-o", "model.py", *options)[0] == 0
    return runpy.run_path("model.py")


def assert_close(found, expected, tolerance=1e-9):
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


def free_run(module, history, n_steps):
    state = module["init"]()
    first = [module["step"](state, measured) for measured in history][-1]
    return np.array([first, *(module["step"](state) for _step in range(n_steps - 1))])[:, None]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_answers_as_sim_does(kind, command):
    net = KINDS[kind]()
    rows, path = random_rows(net), save_mat("net.mat", net=net)
    expected = sim(net, rows)
    assert np.ptp(expected, axis=0).any()
    assert_close(answers(command, "predict", path, rows), expected, 1e-11)
    annsim.load(path).save("net.annsim")
    assert_close(answers(command, "predict", "net.annsim", rows), expected, 1e-11)

    module = exported(command, path)
    if kind == "layrecnet":
        state = module["init"]()
        found = [[module["step"](state, row)] for row in rows.tolist()]
    else:
        found = module["predict"](rows.tolist())[-len(expected) :]
    is_cluster = kind.startswith(("competlayer", "selforgmap"))
    assert_close(found, expected.argmax(axis=1)[:, None] + 1 if is_cluster else expected, 1e-11)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_goes_into_every_format(kind, tmp_path):
    project = annsim.load(save_mat(tmp_path / "net.mat", net=KINDS[kind]()))
    suffixes = ["c", "m"] if kind == "layrecnet" else ["c", "m", "xlsx", "txt", "tex", "onnx"]
    for suffix in suffixes:
        project.export(tmp_path / f"model.{suffix}")
        assert (tmp_path / f"model.{suffix}").stat().st_size


def test_the_biases_of_a_trained_competitive_layer_change_its_winners(tmp_path):
    net = KINDS["competlayer, trained"]()
    rows = random_rows(net, 300)
    distances = np.linalg.norm(rows[:, None] - net["IW"][0, 0], axis=2)
    expected = (net["b"][0].T - distances).argmax(axis=1)
    assert (expected != distances.argmin(axis=1)).any()
    project = annsim.load(save_mat(tmp_path / "net.mat", net=net))
    assert np.array_equal(np.ravel(project.predict(rows)), expected + 1)


def test_the_exported_matlab_function_answers_as_sim_does(tmp_path):
    kinds = ["constant rows", "patternnet, absent class", "cascadeforwardnet", "newgrnn", "narxnet"]
    script, expected = [], []
    for number, kind in enumerate(kinds):
        net = KINDS[kind]()
        annsim.load(save_mat(tmp_path / "net.mat", net=net)).export(tmp_path / f"model{number}.m")
        np.savetxt(tmp_path / f"rows{number}.txt", rows := random_rows(net), "%.17g")
        script.append(f"printf('%.17g ', model{number}(load('rows{number}.txt'))(end, :));")
        expected += sim(net, rows)[-1].tolist()
    said = run(program("octave-cli"), "--norc", "--eval", " ".join(script), cwd=tmp_path)
    assert_close(np.array(said.split(), float), expected)


@pytest.mark.parametrize("kind", CLOSED_LOOPS)
def test_a_closed_loop_is_a_forecast(kind, command):
    net = CLOSED_LOOPS[kind]()
    inputs, width = random_rows(net, 23), int(net["outputs"][1]["size"])
    past = np.random.default_rng(2).uniform(0, 1, (3, width))
    expected = sim(net, inputs if net["inputs"] else inputs[3:], past)
    rows = np.hstack([inputs, np.vstack([past, np.full((20, width), np.nan)])])
    path = save_mat("net.mat", net=net)
    given = rows if net["inputs"] else past
    assert_close(answers(command, "forecast", path, given, "--steps", 20), expected, 1e-11)
    np.savetxt("measured.csv", np.nan_to_num(rows), delimiter=",")
    assert "one step ahead" in command("predict", path, "measured.csv")[2]


def test_a_forecast_goes_below_zero_if_matlab_would(command):
    net = delayed([], signal(1, mapminmax([1], [2])), [], {(0, 1): (1, 2)})
    net["b"][1] -= 20
    expected = sim(net, np.zeros((5, 0)), [1.2, 1.4])
    assert (expected < 0).all()
    path, past = save_mat("net.mat", net=net), np.array([[1.2], [1.4]])
    assert_close(answers(command, "forecast", path, past, "--steps", 5), expected)
    assert_close(free_run(exported(command, path), [1.2, 1.4], 5), expected)


def test_the_real_files_give_matlabs_answers(shared_data, command):
    folder = shared_data / "matlab-networks"
    cases = json.loads((folder / "expected.json").read_bytes())
    del cases["_layout"]
    with pytest.raises(InputError, match="nnetInput"):
        annsim.load(folder / "version7-opaque-parts.mat")
    del cases["version7-opaque-parts.mat"]
    for name, case in ((file, each) for file in cases for each in cases[file]):
        path, chosen = folder / name, ("--variable", case["variable"])
        rows, expected = np.array(case["inputs"]), np.array(case["outputs"])
        module = exported(command, path, *chosen)
        if "history" in case:
            past = np.array(case["history"])[:, None]
            found = [answers(command, "forecast", path, past, "--steps", 50, *chosen)]
            found.append(free_run(module, case["history"], 50))
        elif "layer_state" in case:  # the output's past, scaled
            centre, spread = annsim.load(path, "net").dataset.coding.targets[0].line()
            past = np.full(len(rows), np.nan)
            past[:3] = centre + spread * np.array(case["layer_state"])
            found = [answers(command, "forecast", path, np.column_stack([rows, past]), *chosen)]
        else:
            found = [answers(command, "predict", path, rows, *chosen)]
            found.append(np.array(module["predict"](rows.tolist())[-len(expected) :]))
        if name == "trainbr-outside-scaling.mat":  # its script undid a scaling of its own
            ts = scipy.io.loadmat(path, simplify_cells=True)["TS"]
            low, high, base, top = (float(ts[key]) for key in ("xmin", "xmax", "ymin", "ymax"))
            found = [(each - base) * (high - low) / (top - base) + low for each in found]
        for each in found:
            assert_close(each, expected)


def test_networks_are_found_in_structures_and_cells(command):
    first, second, third = (feedforward(seed=seed) for seed in range(3))
    path = save_mat("all.mat", results={"Network": first}, kept={"nets": [1.0, second, third]})
    saved = SavedFile.open(Path(path))
    assert list(saved.networks) == ["results.Network", "kept.nets{2}", "kept.nets{3}"]
    assert saved.description("kept.nets{2}") == "Feed-Forward Neural Network, 2-3-1, trainlm"
    rows = random_rows(first)
    for variable, net in (("results", first), ("kept.nets{3}", third)):
        found = answers(command, "predict", path, rows, "--variable", variable)
        assert_close(found, sim(net, rows))
    for words in ([], ["--variable", "kept"], ["--variable", "net"]):
        status, _out, err = command("predict", path, "rows.csv", *words)
        assert status == 2 and "kept.nets{2}" in err


def test_a_network_is_found_in_an_array_of_structures(tmp_path):
    scipy.io.savemat(path := tmp_path / "runs.mat", {"runs": structures("net", 1.0, feedforward())})
    assert list(SavedFile.open(path).networks) == ["runs(2).net"]
    assert annsim.load(path, "runs").network.sizes == "2-3-1"


@pytest.mark.parametrize("kind", ["newrb", "newpnn", "lvqnet", "patternnet", "newff"])
def test_rows_far_from_the_data_answer_as_in_matlab(kind, tmp_path):
    net = KINDS[kind]()
    project, rows = annsim.load(save_mat(tmp_path / "net.mat", net=net)), 40 * random_rows(net, 200)
    with np.errstate(over="ignore"):
        assert_close(project.predict(rows), sim(net, rows))


def test_a_map_counts_along_its_first_dimension(tmp_path):
    project = annsim.load(save_mat(tmp_path / "net.mat", net=KINDS["selforgmap"]()))
    places = lattice_of(project.network.order[1]).places
    assert places[:, 0].tolist() == [0, 1, 2, 0.5, 1.5, 2.5]


def changed(kind, *path, **fields):
    net = part = KINDS[kind]()
    for key in path:
        part = part[key]
    part |= fields
    return net


def with_step(name, **settings):
    return changed("newff", "inputs", 0, processFcns=[name], processSettings=[settings])


REFUSED = {
    "elliotsig": lambda: changed("newff", "layers", 0, transferFcn="elliotsig"),
    "netprod": lambda: changed("newff", "layers", 1, netInputFcn="netprod"),
    "mandist": lambda: changed("newff", "inputWeights", (0, 0), weightFcn="mandist"),
    "normprod": lambda: changed("newff", "layerWeights", (1, 0), weightFcn="normprod"),
    "negdist": lambda: changed("lvqnet", "layers", 0, transferFcn="softmax"),
    "tribas": lambda: changed("newrb", "layers", 0, transferFcn="tribas"),
    "processpca": lambda: with_step("processpca", transform=np.eye(2)),
    "fixunknowns": lambda: with_step("fixunknowns", unknown=1.0),
    "learncon": lambda: changed(
        "lvqnet", biasConnect=np.array([[1], [0]]), b=[np.arange(4.0)[:, None], np.zeros((0, 0))]
    ),
    "spread": lambda: changed("newgrnn", b=[np.full((5, 1), 1e4), np.zeros((0, 0))]),
    r"delays = \[1 2\]": lambda: delayed([scaled(1)], scaled(1), [(0,)], {(0, 0): (1, 2)}),
    "last layers": lambda: changed(
        "patternnet", outputConnect=np.ones((1, 2)), outputs=[signal(4), signal(3)]
    ),
    r"IW\{1,1\} is missing": lambda: changed("newff", IW={(0, 0): np.ones((4, 3))}),
    r"b\{1\} holds NaN": lambda: changed("linearlayer", b=[np.full((2, 1), np.nan)]),
    "no weights yet": lambda: changed("newff", "inputs", 0, **signal(0)),
}


@pytest.mark.parametrize("words", REFUSED)
def test_any_other_part_is_refused_by_name(words, tmp_path):
    with pytest.raises(InputError, match=words):
        annsim.load(save_mat(tmp_path / "net.mat", net=REFUSED[words]()))


def test_inputs_are_matched_by_place_whatever_their_names(command, tmp_path):
    net = feedforward()
    path, expected = save_mat("net.mat", net=net), sim(net, [[1, 15], [3, 25]])[:, 0]
    for text in (
        "water,age\n1,15\n3,25",
        "water,age,strength\n1,15,0\n3,25,0",
        "id,water,age\n1,1,15\n2,3,25",
        "mix,water,age,strength,remark\nA,1,15,0,ok\nB,3,25,0,cracked",
        "x2,x1\n15,1\n25,3",
    ):
        (tmp_path / "rows.csv").write_text(text)
        _status, out, err = command("predict", path, "rows.csv")
        assert_close([float(r["y_predicted"]) for r in csv.DictReader(io.StringIO(out))], expected)
        assert ("x1 = water, x2 = age" in err) == ("water" in text)
    for text in ("a,b,c,d\n1,2,3,4", "id,age\n1,15\n2,25"):
        (tmp_path / "rows.csv").write_text(text)
        status, _out, err = command("predict", path, "rows.csv")
        assert status == 2 and "needs 2" in err


@pytest.mark.parametrize(
    "text",
    [
        "1,1,15\n2,3,25\n3,2,12",  # row numbers
        ",water,age\n0,1,15\n1,3,25\n2,2,12",  # the index of a data frame
        "1,3,2\n15,25,12",  # a sample in each column, as wide as the inputs and the target
        "1,3,2,1,1,1\n15,25,12,11,11,11",
    ],
)
def test_the_recorded_ranges_show_where_the_inputs_are(text, command):
    net = feedforward()
    Path("rows.csv").write_text(text)
    _status, out, err = command("predict", save_mat("net.mat", net=net), "rows.csv")
    found = [float(row["y_predicted"]) for row in csv.DictReader(io.StringIO(out))]
    assert_close(found[:3], sim(net, [[1, 15], [3, 25], [2, 12]])[:, 0])
    assert "matched by place" in err or "read as one sample" in err


@pytest.mark.parametrize(
    "text", ["age,water\n15,1\n25,3", "age,water,strength\n15,1,120\n25,3,130"]
)
def test_columns_that_fit_their_ranges_only_in_another_order_are_refused(text, command):
    Path("rows.csv").write_text(text)
    status, _out, err = command("predict", save_mat("net.mat", net=feedforward()), "rows.csv")
    assert status == 2 and "another order, such as water, age" in err


def test_columns_that_fit_in_no_order_are_only_beyond_the_data(command):
    net, rows = feedforward(), np.array([[15, 40], [25, 45], [20, 50.0], [21, 60]])
    assert_close(answers(command, "predict", save_mat("net.mat", net=net), rows), sim(net, rows))


def test_a_row_beyond_the_range_does_not_turn_the_others(command):
    net, rows = feedforward((0, 0), (1, 1)), np.array([[0.5, 0.2], [0.1, 0.9], [150, 160]])
    assert_close(answers(command, "predict", save_mat("net.mat", net=net), rows), sim(net, rows))


def test_a_refusal_says_if_the_first_measurements_were_taken_for_notes(command):
    path = save_mat("net.mat", net=delayed([scaled(2)], scaled(1), [(1, 2)], {(0, 1): (1, 2)}))
    Path("rows.csv").write_text("0.1,0.2,0.3\n" * 2 + "0.1,0.2,\n" * 20)
    status, _out, err = command("forecast", path, "rows.csv")
    assert status == 2 and "taken for notes" in err
    assert command("forecast", path, "rows.csv", "--range", "A1:C22")[0] == 0


def test_a_first_input_that_counts_up_is_no_row_number(command):
    net, rows = feedforward(), np.array([[1, 15, 120], [2, 25, 130], [3, 12, 180.0]])
    found = answers(command, "predict", save_mat("net.mat", net=net), rows)
    assert_close(found, sim(net, rows[:, :2]))


@pytest.mark.parametrize("verb", ["predict", "score", "train"])
@pytest.mark.parametrize("first", ["strength\n150\n170\n120", "year\n2001\n2002\n2003"])
def test_a_column_before_the_inputs_is_not_taken_for_one(verb, first, command):
    lines = zip(first.split(), ["water,age", "1,15", "3,25", "2,12"], strict=True)
    Path("rows.csv").write_text("\n".join(map(",".join, lines)))
    status, _out, err = command(verb, save_mat("net.mat", net=feedforward()), "rows.csv")
    assert status == 2 and f"move or remove {first.split()[0]}" in err


def test_only_a_known_range_gives_warnings(tmp_path):
    for kind, is_beyond in (("feedforwardnet", True), ("linearlayer", False)):
        project = annsim.load(save_mat(tmp_path / "net.mat", net=KINDS[kind]()))
        assert project.predict_columns([[50, 20]])["beyond_data"].tolist() == [is_beyond]


def test_a_file_with_a_network_is_still_data(tmp_path):
    record = {"best_epoch": 3.0, "trainInd": np.arange(1.0, 31)[None], "perf": np.ones((1, 30))}
    inputs = random_rows(feedforward()).T
    variables = {"net": feedforward(), "P": inputs, "T": inputs[:1] ** 2, "tr": record}
    table = annsim.read_table(save_mat(tmp_path / "all.mat", **variables))
    assert [column.name for column in table.columns] == ["P_1", "P_2", "T"]
    with pytest.raises(InputError, match="net is a network"):
        annsim.read_table(save_mat(tmp_path / "net.mat", net=feedforward()))
    with pytest.raises(InputError, match="holds no network"):
        annsim.load(save_mat(tmp_path / "data.mat", P=inputs))


def test_nothing_is_written_over_a_mat_file(command, tmp_path):
    net = feedforward()
    path, rows = save_mat(tmp_path / "net.mat", net=net), random_rows(net)
    (tmp_path / "renamed.annsim").write_bytes(before := path.read_bytes())
    np.savetxt("rows.csv", np.hstack([rows, sim(net, rows)]), delimiter=",")
    for output in (path, "renamed.annsim"):
        for words in (
            ["train", path, "rows.csv"],
            ["study", "response", path],
            ["fit", "rows.csv"],
        ):
            assert command(*words, "-o", output)[0] == 2
        with pytest.raises(InputError, match="never writes"):
            annsim.load(path).save(output)
    assert path.read_bytes() == (tmp_path / "renamed.annsim").read_bytes() == before
