"""A lesson on the full screen, worked with a clicker's two keys."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel
from shiboken6 import isValid

from annsim.gui.plots.chart import ChartWidget
from annsim.gui.presenting.exhibits import FreeRunPlot
from annsim.gui.presenting.text_pages import one_equation_to_a_line
from annsim.gui.system import theme
from annsim.gui.system.language import set_window_language
from annsim.gui.widgets.pictures import stored
from annsim.project.lessons import catalogue
from annsim.project.project import Project
from annsim.project.templates.registry import TEMPLATES
from annsim.project.values.lesson import Lesson
from tests.gui.presenting.lettering import flaws_in, lettering_of


class Lecturer:
    """A user who presents on a projector of 1366 × 768 pixels."""

    def __init__(self, user):
        self.user, self.window = user, user.window
        user.press("F12")
        self.window.showNormal()
        self.window.setFixedSize(1366, 768)
        self.screen = self.window.presenting.screen
        self.settle()

    def settle(self):
        """Wait for the work, and then for the layouts that its results have asked for."""
        self.user.settle()
        caption = self.screen.caption  # which is deleted when the presentation is left
        self.user.wait_until(lambda: not (isValid(caption) and caption.text().endswith("…")))
        self.user.qtbot.wait(30)

    @property
    def slide(self):
        return self.screen.presentation.slide

    @property
    def words(self):
        """Everything that the class can read, without its spaces."""
        return "".join(each.text for each in lettering_of(self.screen)).replace(" ", "")

    def click(self, key="PgDown"):
        self.user.press(key)
        self.settle()

    def click_on_to(self, kind, part=None):
        for _press in range(60):
            if self.slide.kind == kind and part in (None, self.slide.part):
                return
            self.click()
        raise AssertionError(f"no {kind} came")


@pytest.fixture
def present(start_annsim):
    def begin(project, language="en"):
        user = start_annsim(catalogue.open_lesson(project) if isinstance(project, str) else project)
        if language != "en":
            user.window.use_language(language)
        user.settle()
        return Lecturer(user)

    yield begin
    theme.apply(theme.LIGHT)
    set_window_language("en")


def test_one_key_takes_the_screen_and_escape_gives_it_back(start_annsim):
    user = start_annsim(catalogue.open_lesson("bp-curve"))
    window = user.window
    user.click(window.lesson_panel.presenter)
    assert window.isFullScreen() and not window.menuBar().isVisible()
    user.press("Esc")
    user.settle()
    assert not window.isFullScreen()
    assert window.menuBar().isVisible() and window.canvas.isVisible()
    assert theme.current() is theme.LIGHT


def test_an_outcome_is_hidden_until_it_has_been_run(present):
    lecturer = present("bp-learning-rate")
    lecturer.click_on_to("question", "2")
    assert "151" not in lecturer.words
    assert lecturer.user.project.run is None and lecturer.user.project.stage.rule.lr == 0.03
    lecturer.click()
    assert lecturer.user.project.epoch == 151
    assert "151epochs" in lecturer.words


def test_back_brings_an_outcome_as_it_was(present):
    lecturer = present("bp-learning-rate")
    lecturer.click_on_to("outcome", "1")
    trained = lecturer.user.project
    lecturer.click()
    lecturer.click("PgUp")
    assert np.array_equal(lecturer.user.project.weights, trained.weights)
    assert lecturer.screen.presentation.outcome == lecturer.slide.text
    lecturer.click("PgUp")
    assert lecturer.slide.kind == "question" and lecturer.user.project.run is None


def test_a_set_up_that_is_its_own_outcome_waits_for_the_click(present):
    lecturer = present("logic-gates")
    lecturer.click_on_to("question", "2")
    before = lecturer.user.project.weights
    lecturer.click()
    assert not np.array_equal(lecturer.user.project.weights, before)


def test_the_slider_runs_again_and_the_written_outcome_gives_way(present):
    lecturer = present("bp-learning-rate")
    lecturer.click_on_to("outcome", "2")
    slider = lecturer.screen.dial.slider
    slider.setValue(slider.value() - 10)
    lecturer.user.settle()
    project = lecturer.user.project
    by_hand = catalogue.open_lesson("bp-learning-rate").train(
        lr=project.stage.rule.lr, epochs=project.stage.stop.epochs
    )
    assert project.stage.rule.lr < 0.03 and project.epoch == by_hand.epoch != 151
    assert f"{by_hand.epoch}" in lecturer.screen.presentation.outcome
    assert "151" not in lecturer.screen.presentation.outcome


def test_a_change_before_the_run_also_withholds_the_written_outcome(present):
    lecturer = present("bp-learning-rate")
    lecturer.click_on_to("question", "2")
    lecturer.screen.dial.slider.setValue(lecturer.screen.dial.slider.value() - 10)
    lecturer.click()
    assert f"{lecturer.user.project.epoch}" in lecturer.screen.presentation.outcome
    assert "151" not in lecturer.screen.presentation.outcome


def test_tuning_a_controller_is_no_change_by_the_lecturer(present):
    lecturer = present("control-pid")
    lecturer.click_on_to("outcome", "1")
    assert lecturer.screen.presentation.outcome == lecturer.slide.text


def test_the_clicker_resumes_a_run_at_each_of_its_pauses(present):
    lecturer = present("bp-curve")
    lecturer.click_on_to("outcome", "2")
    epochs = []
    while lecturer.slide.kind == "outcome":
        epochs.append(lecturer.user.project.epoch)
        assert lecturer.screen.presentation.outcome == lecturer.slide.text
        lecturer.click()
    assert epochs == [100, 200, 300, 400, 454]


def test_the_clicker_goes_on_to_the_next_lesson_and_nothing_is_asked(present):
    order = list(catalogue.lessons())
    lecturer = present("perceptron-outlier")
    following = catalogue.lesson_named(order[order.index("perceptron-outlier") + 1])
    lecturer.click_on_to("notice")
    lecturer.click()
    assert lecturer.screen.title.text() == following.title["en"]
    assert lecturer.slide.kind == "idea"
    lecturer.click("PgUp")
    assert lecturer.user.project.lesson == catalogue.lesson_named("perceptron-outlier")


def test_the_clicker_goes_through_the_phases_of_backpropagation(present):
    lecturer = present("bp-by-hand")
    lecturer.click_on_to("mechanism")
    phases = []
    while lecturer.slide.kind == "mechanism":
        phases.append(lecturer.screen.walkthrough.moment.phase)
        assert flaws_in(lecturer.screen.parts) == []
        assert lecturer.screen.caption.text() == lecturer.screen.walkthrough.moment.caption
        lecturer.click()
    assert phases == sorted(phases) and set(phases) == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("lesson", "part", "kind"),
    [("bp-adaptive-rate", "3", ChartWidget), ("seasonal-sales", "4", FreeRunPlot)],
)
def test_a_study_or_a_fit_is_shown_on_the_slide(present, lesson, part, kind):
    lecturer = present(lesson)
    bar = lecturer.screen.parts.content
    lecturer.user.click(next(each for each in bar.buttons if each.text() == part))
    lecturer.user.settle()
    lecturer.click()
    assert isinstance(lecturer.screen.subject.exhibit, kind)
    assert lecturer.screen.presentation.outcome == lecturer.slide.text


def test_a_project_with_no_lesson_is_trained_by_the_clicker(present):
    project = TEMPLATES["bp"].apply(Project())
    lecturer = present(project)
    lecturer.click_on_to("outcome")
    assert np.array_equal(lecturer.user.project.weights, project.train().weights)
    assert lecturer.window.document.has_unsaved_work
    assert not lecturer.screen.forwarder.isEnabled()


def test_the_open_tab_is_presented_and_is_open_again_afterwards(start_annsim):
    user = start_annsim(TEMPLATES["bp"].apply(Project()))
    user.window.view_area.show_tab("flow")
    lecturer = Lecturer(user)
    assert lecturer.screen.subject.name == "flow" and lecturer.slide.kind == "mechanism"
    lecturer.click("Esc")
    assert user.window.view_area.current_tab == "flow"


def test_a_long_text_is_read_page_by_page(present):
    paragraphs = [f"Paragraph{number}. " + "Some words. " * 12 for number in range(9)]
    lecturer = present(TEMPLATES["bp"].apply(Project()).but(notes="\n\n".join(paragraphs)))
    pages = []
    while lecturer.slide.kind == "idea":
        assert flaws_in(lecturer.screen.side) == []
        pages.append(lecturer.words)
        lecturer.click()
    assert len(pages) > 1
    assert all("".join(pages).count(f"Paragraph{number}") == 1 for number in range(9))


def test_a_lecturers_picture_takes_the_subjects_place(present):
    image = QImage(400, 300, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.red)
    lesson = Lesson(
        idea={"en": "A cell.\n\n![](picture:a)\n\nOurs."}, pictures={"a": stored(image)}
    )
    lecturer = present(TEMPLATES["bp"].apply(Project()).but(lesson=lesson))

    def is_red():
        shown = lecturer.screen.subject.grab().toImage()
        return shown.pixelColor(shown.width() // 2, 20) == Qt.GlobalColor.red

    assert is_red() and "Acell." in lecturer.words
    lecturer.click()
    assert not is_red() and "Ours." in lecturer.words


def test_equations_in_a_row_get_a_line_each():
    assert one_equation_to_a_line("So\n\n$a = 1, \\quad b = 2$") == "So\n\n$a = 1$\n\n$b = 2$"
    inside_braces = r"$\frac{a \quad b}{c}$"
    assert one_equation_to_a_line(inside_braces) == inside_braces


@pytest.mark.parametrize(
    "lesson", ["bp-curve", "bp-by-hand", "perceptron-boundary", "hopfield-memory", "art1"]
)
def test_the_subject_has_half_the_screen_and_all_type_is_large_and_whole(present, lesson):
    lecturer = present(lesson, "zh_CN")
    while lecturer.slide.part != "2":
        subject = lecturer.screen.subject
        assert subject.width() * subject.height() >= 1366 * 768 / 2
        assert flaws_in(lecturer.screen) == []
        lecturer.click()


@pytest.mark.parametrize(
    ("lesson", "part"), [("linear-error-surface", "3"), ("simulated-annealing", "1"), ("sofm", "4")]
)
def test_an_english_question_has_its_lettering_whole(present, lesson, part):
    lecturer = present(lesson)
    bar = lecturer.screen.parts.content
    next(each for each in bar.buttons if each.text() == part).click()
    lecturer.user.settle()
    assert lecturer.slide.kind == "question" and flaws_in(lecturer.screen) == []


def test_small_and_clipped_type_is_found(application, qtbot):
    qtbot.addWidget(text := QLabel("backpropagation"))
    text.setStyleSheet("font-size: 12px")
    text.setAlignment(Qt.AlignmentFlag.AlignLeft)
    text.setFixedSize(40, 30)
    assert flaws_in(text) == ["12 px: backpropagation", "cut off: backpropagation"]
