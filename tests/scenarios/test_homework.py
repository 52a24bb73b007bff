"""Setting, doing and marking a homework, with the mouse and the keyboard."""

import docx
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu, QMessageBox

import annsim
from annsim.gui.dialogs.homework.marking import MarkingDialog
from annsim.gui.dialogs.homework.setting import SettingDialog
from annsim.gui.panels.rule_chooser import RuleChooser
from annsim.homework import edits
from annsim.project.lessons.catalogue import open_lesson
from annsim.project.values.assignment import Quantity
from tests.homework.classroom import LAB, by_hand, finished


def test_a_lecturer_clicks_a_number_and_saves_a_file_with_no_answers(start_annsim, tmp_path):
    user = start_annsim(open_lesson("bp-by-hand").train())
    user.window.commands["set_homework"].trigger()
    dialog = user.dialog(SettingDialog)
    user.click(dialog.adders["number"])
    editor = dialog.editor.content
    user.type_into(editor.form.editors["step"], "2")
    user.settle()
    cell = editor.neurons.cells.index(3, editor.neurons.cells.headings.index("δ"))
    user.click(editor.neurons.viewport(), editor.neurons.visualRect(cell).center())
    assert "In step 2, find the local gradient δ of Hidden 1 · 2" in editor.wording.text()

    user.click(dialog.adders["goal"])
    user.type_into(dialog.editor.content.form.editors["bound"], "5")
    dialog.editor.content.allower.click()
    QTest.keyClicks((chooser := dialog.findChild(RuleChooser)).search, "trainscg")
    QTest.keyClick(chooser.search, Qt.Key.Key_Return)
    assert "rules allowed: trainscg" in dialog.editor.content.wording.text()
    user.click(dialog.trier)
    user.settle()
    assert "Question 2. Trivial in 60 of 60" in dialog.findings.text.text()

    user.click(dialog.adders["written"])
    user.click(dialog.accept_button)
    assert "Write the question" in dialog.problem.text()
    QTest.keyClicks(dialog.editor.content.prompt, "Why?")
    user.click(dialog.accept_button)
    user.give_file(tmp_path / "week 3.annsim")
    user.settle()
    given = annsim.load(tmp_path / "week 3.annsim")
    number, goal, written = edits.assignment_of(given).questions
    assert number.quantity == Quantity(after_steps=1, symbol="δ", place=3)
    assert (goal.bound, written.prompt) == (5, {"en": "Why?"})
    assert given.run is None and not given.trained and user.project.trained


def test_a_student_hands_in_a_file_and_a_report_that_earn_full_marks(start_annsim, tmp_path):
    user = start_annsim(open_lesson(LAB))
    panel = user.window.lesson_panel.homework
    assert not panel.boxes[1].isEnabled()
    user.type_into(panel.number, "0042")
    user.type_into(panel.name, "Ann Li")
    for key, number in enumerate(by_hand(user.project.weights), 1):
        user.type_into(panel.boxes[key], f"{number:.4f}")
    QTest.keyClicks(panel.boxes[6], "The slope is flat.")
    user.window.view_area.show_tab("arithmetic")
    user.settle()
    assert "covers the arithmetic" in user.window.view_area.views["arithmetic"].caption.text()
    assert panel.outcomes[5].text().startswith("Not yet")
    user.click(panel.hand_in)
    user.settle()
    assert user.dialog(QMessageBox).text().startswith("Question 5. Not yet")
    user.click_button(user.dialog(QMessageBox), "Cancel")

    user.window.view_area.show_tab("curve")
    user.click(user.window.toolbar.train)
    user.settle()
    user.wait_until(lambda: panel.outcomes[5].text().startswith("The goal is met"))
    user.click(panel.record)
    user.pick(user.dialog(QMenu), "Fit")
    user.click(panel.hand_in)
    user.give_file(tmp_path / "0042.annsim")
    assert "0042.docx" in user.dialog(QMessageBox).text()
    assert len(docx.Document(tmp_path / "0042.docx").inline_shapes) == 1
    (student,) = annsim.mark(LAB, tmp_path)["students"]
    assert (student["name"], student["marks"]) == ("Ann Li", [1, 1, 2, 2, 2, None])


def test_the_lecturer_reads_the_written_answers_in_turn(start_annsim, tmp_path):
    (folder := tmp_path / "class").mkdir()
    for number in ("01", "02"):
        finished(number).save(folder / f"{number}.annsim")
    open_lesson(LAB).save(tmp_path / "given.annsim")
    user = start_annsim(finished("03"))  # which is never marked by
    user.window.show_start_page()
    user.window.commands["mark_homework"].trigger()
    dialog = user.dialog(MarkingDialog)
    assert "file that you gave out" in dialog.advice.text()
    user.click_button(dialog, "Open…")
    user.give_file(tmp_path / "given.annsim")
    user.settle()
    user.click_button(dialog, "A folder…")
    user.give_file(folder)
    user.wait_until(lambda: dialog.marked)
    user.click(dialog.tabs, dialog.tabs.tabRect(1).center())
    page = dialog.written
    for refused in ("7", "good"):
        user.type_into(page.mark, refused)
        assert "from 0 to 2" in dialog.problem.text() and page.who.text().startswith("01")
    user.type_into(page.mark, "1.5")
    assert page.who.text().startswith("02")
    QTest.keyClicks(page.mark, "0")
    QTest.keyClick(page.mark, Qt.Key.Key_Return)
    dialog.choose("roster", tmp_path / "absent.csv")
    user.settle()
    assert "absent.csv" in dialog.problem.text() and dialog.accept_button.isEnabled()
    dialog.choose("work", tmp_path / "another class")
    user.click_button(user.dialog(QMessageBox), "Save")
    user.wait_until((tmp_path / "class-Marks.xlsx").exists)
    user.settle()
    again = annsim.mark(LAB, folder, tmp_path / "class-Marks.xlsx")
    assert [each["total"] for each in again["students"]] == [9.5, 8]


def test_marking_replaces_no_other_file_with_the_previous_gradebook(start_annsim, tmp_path):
    (folder := tmp_path / "class").mkdir()
    finished("01").save(folder / "01.annsim")
    annsim.mark(LAB, folder, tmp_path / "class-Marks.xlsx")
    (own := tmp_path / "class-Marks.previous.xlsx").write_bytes(b"last year's marks")
    user = start_annsim(open_lesson(LAB))
    user.window.commands["mark_homework"].trigger()
    dialog = user.dialog(MarkingDialog)
    dialog.choose("work", folder)
    user.wait_until(lambda: dialog.marked)
    user.click(dialog.accept_button)
    user.settle()
    assert own.read_bytes() == b"last year's marks"
    assert (tmp_path / "class-Marks.previous_2.xlsx").is_file()


def test_an_answer_that_is_typed_during_a_fit_is_kept(start_annsim):
    user = start_annsim(edits.with_student(open_lesson("lab-rbf"), "7", "Ann"))
    user.window.commands["fit_data"].trigger()
    QTest.keyClicks(user.window.lesson_panel.homework.boxes[2], "Too narrow.")
    user.qtbot.waitUntil(lambda: user.project.trained, timeout=240_000)
    assert user.project.work.answers == {"2": "Too narrow."} and edits.assignment_in(user.project)
