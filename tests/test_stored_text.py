"""A file holds the keys and values of annsim's own sentences, so that it opens in any language."""

import json
import re

import pytest

import annsim
from annsim import i18n
from annsim.i18n import _
from annsim.project.values.study import Heading
from annsim.stored_text import retranslated
from tests.support import wavy_project

CHINESE = re.compile(r"[\u4e00-\u9fff，。、：]")
STUDIES = {
    "race": {"rules": ("traingd", "trainlm")},
    "sweep": {"values": "1,2", "repeats": 2},
    "compare": {"methods": ("bp", "restarts", "rbf"), "folds": 2},
    "crossval": {"folds": 2},
    "importance": {"networks": 2},
    "response": {},
    "optimise": {},
}


@pytest.fixture
def speak():
    yield i18n.set_language
    i18n.set_language("en")


def words_of(results):
    """All that a study says, apart from the seconds that it took."""
    timed = [place for place, each in enumerate(results.headings) if each.key == "seconds"]
    rows = [[cell for at, cell in enumerate(row) if at not in timed] for row in results.cells()]
    return results.model_dump(exclude={"rows"}), rows


@pytest.mark.parametrize("kind", STUDIES)
def test_a_study_made_in_chinese_opens_as_if_made_in_english(kind, speak, tmp_path):
    project = wavy_project(rows=60).train(epochs=3)
    project = project.but(data=project.data.with_table(with_units(project.data.table)))
    english = annsim.study(project, kind, **STUDIES[kind])
    speak("zh_CN")
    chinese = annsim.study(project, kind, **STUDIES[kind])
    annsim.with_study(project, chinese).save(tmp_path / "p.annsim")
    said = words_of(chinese.results)
    assert CHINESE.search(chinese.results.title)
    assert not CHINESE.search((tmp_path / "p.annsim").read_text("utf-8"))
    assert words_of(annsim.load(tmp_path / "p.annsim").studies[0].results) == said
    speak("en")
    assert words_of(annsim.load(tmp_path / "p.annsim").studies[0].results) == words_of(
        english.results
    )
    assert words_of(retranslated(chinese.results)) == words_of(english.results)


def test_why_a_run_stopped_is_a_key_for_programs_and_a_title_for_readers(speak):
    speak("zh_CN")
    results = annsim.study(wavy_project(epochs=3), "race", rules=["traingd"]).results
    assert results.records()[0]["stopped_by"] == "epochs"
    assert results.texts()[1][-1] == results.cells()[1][-1] == "达到轮数上限"


def with_units(table):
    return table.with_columns(column.but(unit="mm") for column in table.columns)


def test_the_reader_s_notes_follow_the_language(speak, tmp_path):
    (tmp_path / "t.csv").write_text("Trial 7\n\nx,y\n1,2\n2,4\n3,7\n")
    english = annsim.read_table(tmp_path / "t.csv").notes
    speak("zh_CN")
    table = annsim.read_table(tmp_path / "t.csv")
    assert english and table.notes != english
    speak("en")
    assert retranslated(table).notes == english


def test_a_user_s_text_stays_text_whatever_it_looks_like(speak):
    title = _("predicted {name}").format(name="{name.__class__} epoch")
    document = json.loads(json.dumps(Heading(key="k", title=title).as_document()))
    typed = Heading(key="k", title="epoch").as_document()
    speak("zh_CN")
    assert "{name.__class__} epoch" in Heading.from_document(document).title
    assert Heading.from_document(typed).title == "epoch"


def test_a_number_that_json_cannot_hold_leaves_the_sentence_as_text():
    title = _("The lowest energy it found is {energy:.6g}.").format(energy=float("inf"))
    assert Heading(key="k", title=title).as_document()["title"] == str(title)


def doubling(depth):
    return {"message": "{a}{a}", "values": {"a": doubling(depth - 1)}} if depth else "x"


@pytest.mark.parametrize(
    "source",
    [
        {"message": "{a.__class__}", "values": {"a": 1}},
        {"message": "{a:999999999}", "values": {"a": 1}},
        {"message": "{a}" * 3, "values": {"a": 1}},
        {"message": "{a}", "values": {}},
        {"message": 3},
        {"message": "a", "plural": 5, "count": 1, "values": {}},
        {"message": "{a:d}", "values": {"a": "x"}},
        {"parts": ["a", "b"], "separator": "-" * 100},
        {"parts": [1], "separator": ""},
        doubling(40),
        {},
    ],
)
def test_a_damaged_message_is_refused(source):
    with pytest.raises(ValueError):
        Heading.from_document({"key": "k", "title": source})


def test_a_study_s_records_and_cells_hold_ordinary_strings():
    results = annsim.study(wavy_project(rows=60, epochs=2), "crossval", folds=2).results
    texts = [results.records()[0]["fold"], results.cells()[0][0], results.cells()[1][0]]
    assert [type(text) for text in texts] == [str] * 3
