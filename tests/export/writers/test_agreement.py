"""Each export is run by the program that it is for, and must give the engine's answers."""

import ctypes
import math
import re
import runpy
import zipfile
from xml.etree import ElementTree

import numpy as np
import onnx
import onnxruntime
import pytest
from xlsxwriter.utility import xl_cell_to_rowcol

import annsim
from annsim.data.column import Column, Spellings, number_text
from annsim.data.formula import FUNCTIONS
from annsim.data.steps.kinds import Transformation
from annsim.data.steps.transforms import TRANSFORMS
from annsim.data.table import Table
from annsim.export.expression import derived
from annsim.export.expression.computation import describe
from annsim.export.expression.transforms import TERMS
from annsim.export.formats import export
from annsim.export.writers.workbook import FIRST_ROW
from annsim.project.prediction.new_rows import predict_any
from tests.export.models import BUILDERS, FORMULAS, case, plain_table, sheet_of, stepped, trained
from tests.export.stepping import STRICT, program, run

each_model = pytest.mark.parametrize("name", BUILDERS)


def exported(name, folder, suffix):
    path = folder / f"model_{name}{suffix}"
    export(case(name).project, path)
    return path


def by_kind(tried):
    """The rows' numbers and their texts, as C and ONNX take them."""
    cells = np.array(tried.rows, object)
    is_text = np.array(tried.is_text)
    texts = np.where(np.equal(cells[:, is_text], None), "", cells[:, is_text])
    return np.ascontiguousarray(cells[:, ~is_text], float), texts


def merged(tried, numbers, texts):
    """One row of answers, from its numbers and its texts."""
    numbers, texts = iter(numbers), iter(texts)
    return [next(texts if each.classes else numbers) for each in describe(tried.project).outputs]


@each_model
def test_python_agrees_with_the_engine(name, tmp_path):
    tried, module = case(name), runpy.run_path(exported(name, tmp_path, ".py"))
    tried.check(module["predict"](tried.rows))
    details = module["details"](tried.rows)
    assert list(details[0]) == tried.detail_names
    tried.check_details([row.values() for row in details])


@each_model
def test_c_agrees_with_the_engine(name, tmp_path):
    tried = case(name)
    source = exported(name, tmp_path, ".c")
    run(program("gcc"), *STRICT, "-shared", "-fPIC", source, "-o", "model.so", "-lm", cwd=tmp_path)
    library = ctypes.CDLL(str(tmp_path / "model.so"))

    outputs, lag = describe(tried.project).outputs, tried.project.data.table.longest_lag
    n_classes = sum(bool(output.classes) for output in outputs)
    numbers, texts = by_kind(tried)
    answers, details = [[None] * len(outputs)] * lag, [[None] * len(tried.detail_names)] * lag
    for last in range(lag, len(numbers)):
        window = slice(last - lag, last + 1)
        given = [text.encode() or None for text in texts[window].ravel()]
        arrays = [
            (ctypes.c_double * numbers[window].size)(*numbers[window].ravel()),
            (ctypes.c_char_p * len(given))(*given),
            (ctypes.c_double * (len(outputs) - n_classes))(),
            (ctypes.c_char_p * n_classes)(),
        ]
        library.predict(*filter(len, arrays))
        answers.append(merged(tried, arrays[2], [text and text.decode() for text in arrays[3]]))
        details.append((ctypes.c_double * len(tried.detail_names))())
        library.predict_details(*filter(len, arrays), details[-1])
    tried.check(answers)
    tried.check_details(details)


@each_model
def test_onnx_agrees_with_the_engine(name, tmp_path):
    tried, path = case(name), exported(name, tmp_path, ".onnx")
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    assert (model.ir_version, model.opset_import[0].version) == (8, 13)
    session = onnxruntime.InferenceSession(path)
    feeds = dict(zip(("inputs", "categories"), by_kind(tried), strict=True))
    results = session.run(None, {key: cells for key, cells in feeds.items() if cells.size})
    found = dict(zip((output.name for output in session.get_outputs()), results, strict=True))
    numbers, texts = (found.get(key, [()] * len(tried.rows)) for key in ("outputs", "classes"))
    tried.check([merged(tried, *pair) for pair in zip(numbers, texts, strict=True)])
    tried.check_details(found["details"])


def test_matlab_functions_agree_with_the_engine_in_octave(tmp_path):
    octave, script = program("octave-cli"), []

    def literal(cell):
        if isinstance(cell, str):
            return f"char({list(cell.encode())})"
        return "NaN" if cell is None else repr(cell)

    for name in BUILDERS:
        function = exported(name, tmp_path, ".m").stem
        rows = "; ".join(", ".join(map(literal, row)) for row in case(name).rows)
        rows = f"{{{rows}}}" if any(case(name).is_text) else f"[{rows}]"
        script += [
            f"y = {function}({rows}); if ~iscell(y), y = num2cell(y); end; y = y';",
            "for c = y(:)', if ischar(c{1}), printf('x%s ', sprintf('%02x', c{1}));",
            "else printf('%.17g ', c{1}); end; end; printf('\\n');",
            f"[~, details] = {function}({rows}); printf('%.17g ', details'); printf('\\n');",
        ]
    (tmp_path / "try_all.m").write_text("\n".join(script))
    lines = run(octave, "--norc", "try_all.m", cwd=tmp_path).splitlines()
    for name, line, details in zip(BUILDERS, lines[::2], lines[1::2], strict=True):
        case(name).check_details(np.array(details.split(), float).reshape(len(case(name).rows), -1))
        cells = [bytes.fromhex(w[1:]).decode() if w[0] == "x" else float(w) for w in line.split()]
        case(name).check(np.array(cells, object).reshape(len(case(name).rows), -1))


@pytest.mark.parametrize("suffix", [".py", ".m"])
def test_a_class_that_is_a_fraction_is_found_when_given_as_a_number(suffix, tmp_path):
    doses = [0.1, 0.35, 1 / 3, 2.0]
    places = np.arange(40) % 4
    dose = Column(
        name="dose", kind="category", labels=tuple(map(number_text, doses)), values=places
    )
    table = Table(columns=(dose, Column(name="y", role="target", values=10.0 * places)))
    export(trained(table, "newlind"), path := tmp_path / f"by_dose{suffix}")
    if suffix == ".py":
        found = runpy.run_path(path)["predict"]([[each] for each in doses])
    else:
        call = f"printf('%.17g ', by_dose({doses}'))"
        found = run(program("octave-cli"), "--norc", "--eval", call, cwd=tmp_path).split()
    assert np.array(found, float).ravel() == pytest.approx([0, 10, 20, 30], abs=1e-9)


def type_into(path, rows):
    """Put rows in a workbook's input cells, and drop the stored results, which are then stale."""
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    sheet = ElementTree.fromstring(parts["xl/worksheets/sheet1.xml"])
    prefix = sheet.tag.removesuffix("worksheet")
    ElementTree.register_namespace("", prefix.strip("{}"))
    (lines,) = sheet.findall(f"{prefix}sheetData")
    del lines[FIRST_ROW + len(rows) :]
    for cell in lines.iter(f"{prefix}c"):
        row, column = xl_cell_to_rowcol(cell.get("r"))
        if row < FIRST_ROW:
            continue
        cell.attrib.pop("t", None)
        cell[:] = cell.findall(f"{prefix}f")
        value = rows[row - FIRST_ROW][column] if column < len(rows[0]) else None
        if isinstance(value, str):
            cell.set("t", "str")
        if value is not None:
            ElementTree.SubElement(cell, f"{prefix}v").text = str(value)
    parts["xl/worksheets/sheet1.xml"] = ElementTree.tostring(sheet, "utf-8")
    with zipfile.ZipFile(path, "w") as book:
        for name, contents in parts.items():
            book.writestr(name, contents)


def predictions_in(path, tried):
    first = len(tried.is_text)
    rows = sheet_of(path)[FIRST_ROW:]
    return [row[first : first + len(tried.expected[0])] for row in rows]


def test_workbooks_agree_with_the_engine_in_libreoffice(tmp_path):
    office = program("soffice")
    paths = [exported(name, tmp_path, ".xlsx") for name in BUILDERS]
    for name, path in zip(BUILDERS, paths, strict=True):
        type_into(path, case(name).rows)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run(
        office,
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        "out",
        *paths,
        cwd=tmp_path,
    )
    for name, path in zip(BUILDERS, paths, strict=True):
        tried, calculated = case(name), tmp_path / "out" / path.name
        tried.check(predictions_in(calculated, tried))
        first = len(tried.is_text) + len(tried.expected[0])
        rows = sheet_of(calculated)[FIRST_ROW - 1 :]
        names, *details = (row[first : first + len(tried.detail_names)] for row in rows)
        assert names == tried.detail_names
        tried.check_details(details)


@pytest.mark.parametrize("name", ["bp", "pnn", "tangle", "activations", "lagged", "steps"])
def test_a_workbook_shows_the_right_numbers_before_it_is_calculated(name, tmp_path):
    tried, path = case(name), exported(name, tmp_path, ".xlsx")
    lag = tried.project.data.table.longest_lag
    sheet = sheet_of(path)
    example = [row[: len(tried.is_text)] for row in sheet[FIRST_ROW : FIRST_ROW + lag + 1]]
    expected = runpy.run_path(exported(name, tmp_path, ".py"))["predict"](example)[lag]
    shown = predictions_in(path, tried)[lag]
    assert shown == pytest.approx(expected, abs=1e-9)


def worked(equations, symbol, values):
    """The outputs that a text's equations give, read as a person would."""
    known = {f"{symbol}_{place}": value for place, value in enumerate(values, 1)}
    known |= vars(math) | {"ln": math.log, "argmax": lambda v: v.index(max(v)) + 1}
    known |= {"sign": np.sign, "mod": np.mod}
    for name, place, right in re.findall(r"^([a-z]\d*)_(\d+) = (.*)", equations, re.MULTILINE):
        right = re.sub(r"\)\[(.*)\]$", r").__getitem__(int(\1) - 1)", right)
        right = right.translate(str.maketrans({"[": "(", "]": ")", "^": "**"}))
        known[f"{name}_{place}"] = eval(right.replace(" = ", " == "), known)
        known.setdefault(name, []).append(known[f"{name}_{place}"])
    return known["y"]


# The mixed network is past the limit of an equation.
@pytest.mark.parametrize("name", [n for n in BUILDERS if "lagged" not in n and n != "automatic"])
def test_the_equation_agrees_with_the_engine(name, tmp_path):
    tried, text = case(name), exported(name, tmp_path, ".txt").read_text(encoding="utf-8")
    computation, rows = describe(tried.project), tried.rows[:3]
    if has_formulas := bool(tried.project.data.table.derivations):  # rows with nothing to fill in
        rows = [[0.625, -0.25]] if name == "formulas" else [tried.rows[11], tried.rows[13]]
    for row in rows:
        cells = [
            Spellings(each.labels).place_of(cell) + 1 if each.labels else cell
            for each, cell in zip(computation.cells, row, strict=True)
        ]
        answers = worked(text, "r" if has_formulas else "x", cells)
        pairs = zip(computation.outputs, answers, strict=True)
        found = [each.classes[int(y) - 1] if each.classes else y for each, y in pairs]
        expected = predict_any(tried.project, [row]).as_array().ravel().tolist()
        assert found == pytest.approx(expected, abs=1e-9)


def test_every_function_and_transform_has_its_term_and_its_test():
    assert set(derived.FUNCTIONS) == set(FUNCTIONS) and set(TERMS) == set(TRANSFORMS)
    assert set(FUNCTIONS) <= set(re.findall(r"\w+", " ".join(FORMULAS)))


@pytest.mark.parametrize("name", ["formulas", "steps", "lagged_steps", "log_intervals"])
@pytest.mark.parametrize("model_only", [False, True])
def test_steps_are_exported_after_a_save(name, model_only, tmp_path):
    case(name).project.save(tmp_path / "saved.annsim", model_only=model_only)
    loaded = annsim.load(tmp_path / "saved.annsim")
    for suffix in (".py", ".c", ".m", ".xlsx", ".onnx", ".txt", ".tex"):
        export(loaded, tmp_path / f"model{suffix}")
    module = runpy.run_path(tmp_path / "model.py")
    case(name).check(module["predict"](case(name).rows))
    case(name).check_details([row.values() for row in module["details"](case(name).rows)])


@pytest.mark.parametrize("function", ["log", "log1p"])
def test_an_answer_that_overflows_is_missing(function, tmp_path):
    table = stepped(plain_table(1), ("z", "exp(u0)")).with_roles(targets=["z"], ignore=["y"])
    project = trained(stepped(table, Transformation(column="z", function=function)), hidden=0)
    export(project, tmp_path / "model.py")
    assert np.isnan(predict_any(project, [[1e4]]).as_array()).all()
    assert np.isnan(runpy.run_path(tmp_path / "model.py")["predict"]([[1e4]])).all()
