"""The report for Word, read back as a referee would find it."""

import inspect
import io
import re
import shutil
import subprocess
import warnings
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import docx
import numpy as np
import pytest

from annsim.analysis.scores.metrics import metrics
from annsim.analysis.verdict import verdicts
from annsim.data.column import Column
from annsim.data.steps.kinds import ExcludedRows
from annsim.data.table import Table
from annsim.errors import InputError
from annsim.export.formats import export
from annsim.export.report.blocks import Report, ReportTable
from annsim.export.report.contents import report_of
from annsim.export.report.references import CITATION, known_works
from annsim.export.report.steps import standing_checks
from annsim.export.report.word.document import word_bytes
from annsim.i18n import set_language
from annsim.project.edits.table import with_edited_table
from annsim.rules.registry import RULES
from annsim.studies.fitting.fit import build, fit
from annsim.studies.run import study, with_study
from tests.export.models import case, stepped
from tests.export.report.test_report import as_word, no_drawings, without_figures

CHART = {"c": "http://schemas.openxmlformats.org/drawingml/2006/chart"}
ODD_NAME = "a_{b} & \\c!B1"


def table_of(target):
    random = np.random.default_rng(0)
    x, idle = random.uniform(-2, 2, (2, 120))
    inputs = (Column(name=ODD_NAME, values=x), Column(name="idle", values=idle))
    return Table(name="Pasted cells", columns=(*inputs, target(x + random.normal(0, 0.1, 120))))


def quantity(x):
    return Column(name="y!B1", role="target", unit="MPa", values=np.tanh(2 * x) + 7.123456789)


def rare_class(x):
    values = 1.0 * (x > 1.4)
    return Column(name="y", role="target", kind="category", labels=("ok", "cracked"), values=values)


@pytest.fixture(scope="module")
def fitted():
    return fit(table_of(quantity))


def texts(document, style=None):
    """The paragraphs' text, with that of their fields and equations."""
    paragraphs = (each for each in document.paragraphs if style in (None, each.style.name))
    return ["".join(each._p.xpath(".//w:t/text() | .//m:t/text()")) for each in paragraphs]


def rows_under(document, heading):
    """The cells of the first table whose first heading is this."""
    table = next(each for each in document.tables if each.cell(0, 0).text == heading)
    return [[cell.text.replace("\xa0", " ") for cell in row.cells] for row in table.rows]


def charts(document):
    return [r.target_part for r in document.part.rels.values() if r.reltype.endswith("/chart")]


def numbers(chart, path):
    return [float(v.text) for v in ElementTree.fromstring(chart.blob).iterfind(path, CHART)]


def test_it_opens_with_the_held_out_verdict_and_its_intervals(fitted):
    document, (verdict,) = as_word(fitted), verdicts(fitted)
    title, subtitle, opening = texts(document)[:3]
    assert (title, opening) == ("A model of y!B1", verdict.sentence) and "Pasted" in subtitle
    headline = document.tables[0].cell(0, 1).text.replace("\xa0", " ")
    low, high = verdict.own.intervals["rmse"]
    assert (
        f"{verdict.own.scores['rmse']:.4g} MPa\n90% interval: {low:.4g} to {high:.4g}" in headline
    )
    assert f"{metrics(fitted)['y!B1']['training']['rmse']:.4g}" not in headline
    assert rows_under(document, "score")[0][1:3] == ["training", "held out"]
    assert [row[0] for row in rows_under(document, "model")[1:]] == [
        model.title for model in fitted.model_table.models
    ]
    assert rows_under(document, "input")[1][0] == ODD_NAME


def test_a_model_with_no_held_out_rows_says_so_first_and_has_no_headline():
    document = as_word(fit(table_of(quantity), hidden=2, epochs=3, split="100/0/0"))
    assert texts(document)[2].startswith("No rows were held out")
    assert document.tables[0].cell(0, 0).text == "column"


def test_a_cross_validated_model_is_never_said_to_have_had_no_rows_held_out(fitted):
    table = stepped(fitted.data.table, ExcludedRows(rows=(0,)))
    by_hand = fit(table_of(quantity), hidden=2, epochs=3, split="100/0/0")
    studied = with_study(by_hand, study(by_hand, "crossval", folds=3))
    own = fit(table_of(quantity), hidden=2, epochs=3, cross_validate=True)
    for project, expected in [
        (fitted, "9 of 10 new rows"),
        (own, "5-fold cross-validation"),
        (studied, "judged by the cross-validation below"),
        (with_edited_table(fitted, table), "changed since the models were cross-validated"),
    ]:
        text = without_figures(project).text
        assert expected in text and "no rows were held out" not in text.lower()


def test_test_rows_that_the_user_set_aside_are_scored_in_the_opening_too():
    project = fit(table_of(quantity), split="80/0/20")
    rmse = metrics(project)["y!B1"]["test"]["rmse"]
    opening = texts(as_word(project), "Normal")[0]
    assert f"24 test rows that were set aside gave RMSE = {rmse:.4g}" in opening


def test_many_targets_open_with_a_table_of_their_test_scores():
    table = table_of(quantity)
    more = [
        table.targets[0].but(name=f"z{n}", values=np.sin(np.arange(120.0) + n)) for n in range(4)
    ]
    project = fit(table.but(columns=(*table.columns, *more)), rule="newlind", split="80/0/20")
    name, score, value = rows_under(as_word(project), "target")[-2]
    assert (name, score) == ("z3", "RMSE")
    assert value.startswith(f"{metrics(project)['z3']['test']['rmse']:.4g} (")


def test_a_threshold_is_stated_in_the_methods():
    with warnings.catch_warnings(action="ignore"):
        table = table_of(rare_class)
        models = fit(table, threshold=0.2), fit(table, hidden=2, epochs=3, threshold=0.2)
    for project in models:
        assert without_figures(project).text.count("its probability is above 0.2") == 1


@pytest.mark.filterwarnings("ignore:y can be read off")
def test_a_rare_class_leads_with_its_own_recall():
    project = fit(table_of(rare_class))
    document, found = as_word(project), verdicts(project)[0].own.found
    n_rare, n_found = (
        (found.actual == 1).sum(),
        ((found.actual == 1) & (found.predicted == 1)).sum(),
    )
    recall = f"{n_found / n_rare:.1%}"
    assert document.tables[0].cell(0, 0).text.startswith(f"recall of y = cracked\n{recall}")
    assert rows_under(document, "class")[2][:3] == ["cracked", str(n_rare), recall]
    assert rows_under(document, "")[-1] == ["cracked", str(n_rare - n_found), str(n_found)]


def test_tables_figures_and_references_are_numbered_in_the_order_of_the_text(fitted):
    document = as_word(fitted)
    body = " ".join(texts(document, "Normal"))
    for word in ("Table", "Figure"):
        captions = [each for each in texts(document, "Caption") if each.startswith(word)]
        labels = [f"{word} {number}" for number in range(1, len(captions) + 1)]
        assert len(labels) > 2 and [each.split("\u2002")[0] for each in captions] == labels
        assert re.findall(rf"{word} \d+", body) == labels
    cited = list(dict.fromkeys(re.findall(r"\[\d+\]", body)))
    assert cited == [each.split("]")[0] + "]" for each in texts(document, "Reference")]
    assert len(cited) > 4 and not CITATION.search(body)


def test_every_work_that_a_rule_is_given_is_in_that_rule_s_own_sources():
    for key, work in known_works().items():
        author, year = key.split()
        assert work["text"].startswith(author) and f"({year})" in work["text"]
        for name in work.get("rules", ()):
            folder = Path(inspect.getfile(RULES[name])).parent
            sources = " ".join(path.read_text("utf-8") for path in folder.glob("*.py"))
            assert author in sources and year in sources, name


def test_a_chart_is_word_s_own_and_plots_the_held_out_predictions(fitted):
    chart, found = charts(as_word(fitted))[0], verdicts(fitted)[0].own.found
    titles = [each.text for each in ElementTree.fromstring(chart.blob).iterfind(".//{*}t")]
    assert [each.replace("\u2060", "") for each in titles] == [
        "actual y!B1 (MPa)",
        "predicted y!B1 (MPa)",
    ]
    x, y = (numbers(chart, f".//c:ser[1]/c:{axis}Val//c:v") for axis in "xy")
    assert x == pytest.approx(np.sort(found.actual), abs=1e-3)
    assert sorted(y) == pytest.approx(np.sort(found.predicted), abs=1e-3)
    assert not np.isin(x, found.actual).any()  # it holds no more digits than it shows
    with zipfile.ZipFile(io.BytesIO(chart.rels["rId1"].target_part.blob)) as workbook:
        assert f"<v>{x[0]}</v>".encode() in workbook.read("xl/worksheets/sheet1.xml")


def test_the_small_network_s_equation_is_typeset_in_the_user_s_names(fitted):
    equation = "".join(texts(as_word(fitted), "Model Equation")).replace("\xa0", " ")
    assert "y!B1=" in equation and "tanh" in equation and ODD_NAME in equation


def test_control_characters_and_markup_in_a_user_s_text_stay_harmless():
    document = as_word(case("bp").project.but(notes="a\x01b </w:t><w:br/>"))
    assert "a b </w:t><w:br/>" in texts(document)


def test_in_chinese_it_has_chinese_fonts_and_captions(fitted):
    set_language("zh_CN")
    try:
        document = as_word(fitted)
    finally:
        set_language("en")
    assert texts(document, "Caption")[0].startswith("表 1")
    for style, font in (("Normal", "SimSun"), ("Heading 1", "SimHei")):
        assert document.styles[style].element.xpath(".//w:rFonts/@w:eastAsia") == [font]


@pytest.mark.parametrize("interval", ["0.9887 (0.9864 to 0.9903)", "0.9887（0.9864～0.9903）"])
def test_a_crowded_table_leaves_every_number_room_for_its_digits(interval):
    headings = ["method", "target", "RMSE", "MAE", "MAPE %", "R", "R²", "seconds", "runs"]
    row = ["Restarted BP", "产率", interval, interval, "4.419", "0.9943", interval, "0.05525", "5"]
    document = docx.Document(
        io.BytesIO(word_bytes(Report("", "", [ReportTable("", headings, [row], 2)], "")))
    )
    digit, margins = 4, 10.8  # in points: half the size of the small type, and Word's own
    for text, column in zip(row, document.tables[0].columns, strict=True):
        longest = max(map(len, re.findall(r"[\d.]+", text)), default=0)
        assert column.width.pt >= longest * digit + margins


def test_the_checks_on_the_data_name_no_option_of_the_command_line(tmp_path):
    rows = [f"{x},{2 * x}" for x in range(1, 21)]
    (tmp_path / "a.csv").write_text("\n".join(["x,y", *rows, "", "Total,420"]))
    (check,) = [each for each in standing_checks(build(tmp_path / "a.csv").data) if "A23" in each]
    assert "--" not in check


def test_only_a_report_that_nobody_has_edited_is_replaced(tmp_path):
    project, path = case("bp").project, tmp_path / "paper.docx"
    path.write_bytes(word_bytes(report_of(project, no_drawings)))
    export(project, path)
    edited, theirs = docx.Document(path), docx.Document()
    assert len(edited.inline_shapes) > len(as_word(project).inline_shapes)
    edited.add_paragraph("We thank the referee.")
    theirs.core_properties.title = "My notes on annsim 0.2"
    for save in (edited.save, theirs.save, lambda path: path.write_bytes(b"no zip file")):
        save(path)
        before = path.read_bytes()
        with pytest.raises(InputError, match="left as it is"):
            export(project, path)
        assert path.read_bytes() == before


@pytest.mark.skipif(
    not (shutil.which("lowriter") and shutil.which("lomath")),
    reason="needs LibreOffice Writer and Math",
)
def test_a_word_processor_keeps_the_charts_and_equations_and_its_copy_is_safe(fitted, tmp_path):
    document, copy = as_word(fitted), tmp_path / "saved/report.docx"
    document.save(tmp_path / "report.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "docx:MS Word 2007 XML", "--outdir", copy.parent]
    subprocess.run(
        ["soffice", profile, *convert, tmp_path / "report.docx"], check=True, timeout=300
    )
    saved = docx.Document(copy)
    assert len(charts(saved)) == len(charts(document)) == 3
    assert len(saved.element.xpath("//m:oMath")) == len(document.element.xpath("//m:oMath")) > 0
    with pytest.raises(InputError, match="edited since"):
        export(fitted, copy)
