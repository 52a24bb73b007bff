"""A lesson's text and its buttons, or a teacher's notes, beside the network."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QLayout, QPushButton, QWidget

from annsim.gui.panels.homework_panel import HomeworkPanel
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import (
    Card,
    Disclosure,
    Slot,
    boxed,
    button,
    column,
    heading,
    label,
    row,
)
from annsim.gui.widgets.markdown import MarkdownView
from annsim.homework.edits import assignment_in
from annsim.i18n import _
from annsim.project.lessons.catalogue import CHAPTERS
from annsim.project.lessons.in_notation import lesson_text
from annsim.project.project import Project
from annsim.project.values.lesson import Experiment, Lesson
from annsim.project.values.words import in_current_language


def has_text(project: Project) -> bool:
    """Whether the project has a lesson or notes to show."""
    lesson = project.lesson
    return bool(project.notes.strip()) or bool(
        lesson and (lesson.title or lesson.experiments or lesson.assignment)
    )


class LessonPanel(Slot):
    """The project's lesson and notes, with a button for each experiment.

    An outcome stays hidden until its experiment has been run, so that a student can guess first.
    """

    command_wanted = Signal(str)  # by its name in the menus

    def __init__(self, document: Document, open_lesson: Callable[[str], object]) -> None:
        super().__init__()
        self._document, self._open_lesson = document, open_lesson
        self._shown: tuple[Lesson | None, str] = (None, "")
        self.buttons: list[QPushButton] = []
        self.outcomes: list[MarkdownView] = []
        self._marks: list[QLabel] = []  # on each button, which say whether it has been run
        self.notice: Disclosure | None = None
        self._were_all_done = False
        document.changed.connect(self._follow)
        document.experimenting.changed.connect(self._show_outcomes)
        self._follow()

    def _follow(self) -> None:
        project = self._document.project
        if project.lesson is not self._shown[0] or project.notes != self._shown[1]:
            self.show_lesson(project.lesson, project.notes)

    def show_lesson(self, lesson: Lesson | None, notes: str) -> None:
        self._shown = lesson, notes
        self.hold(self._page(lesson or Lesson(), notes))
        self._show_outcomes()

    def _page(self, lesson: Lesson, notes: str) -> QWidget:
        page = column(spacing=8)
        if lesson.title or lesson.assignment:
            self.restorer = button(_("Restore"), self._document.experimenting.restore, "link")
            chapter = label(_(CHAPTERS.get(lesson.chapter, "")), "caption", wrap=True)
            present = partial(self.command_wanted.emit, "present")
            self.presenter = button(_("Present"), present, "link")
            top = row(self.presenter, self.restorer, spacing=10)
            top.insertWidget(0, chapter, 1)
            title = label(in_current_language(lesson.title), "figure", wrap=True)
            page.addLayout(column(top, title, spacing=0))
        if lesson.assignment and lesson.summary:  # the homework's aim
            page.addWidget(label(in_current_language(lesson.summary), "muted", wrap=True))
        for text in filter(None, (lesson_text(lesson.idea), notes)):
            page.addWidget(self._prose(text))
        if lesson.assignment and (assignment := assignment_in(self._document.project)):
            self.homework = HomeworkPanel(self._document, assignment)
            self.homework.command_wanted.connect(self.command_wanted)
            page.addWidget(self.homework)
        self.buttons, self.outcomes, self._marks = [], [], []
        self.notice, self._were_all_done = None, False
        if lesson.experiments:
            cards = [self._experiment(each) for each in lesson.experiments]
            page.addLayout(column(4, heading(_("Try")), *cards, spacing=8))
        if notice := lesson_text(lesson.notice):
            folded = self._prose(notice)
            self.notice = Disclosure(folded, _("What to notice"))
            page.addLayout(column(4, row(self.notice, None), folded))
        return boxed(page)

    def _prose(self, text: str, colour: str = "") -> MarkdownView:
        pictures = (self._shown[0] or Lesson()).pictures
        prose = MarkdownView(text, self._document.jobs, colour, pictures)
        prose.lesson_chosen.connect(self._open_lesson)
        return prose

    def _experiment(self, experiment: Experiment) -> QLayout:
        title = in_current_language(experiment.label)
        self._marks.append(label("▶", "accent"))
        content = row(self._marks[-1], spacing=8)
        content.addWidget(label(title, "strong", wrap=True), 1)
        content.setContentsMargins(10, 6, 10, 6)
        run = partial(self._document.experimenting.run, experiment)
        self.buttons.append(Card(title, content, run))
        outcome = lesson_text(experiment.outcome)
        self.outcomes.append(self._prose(outcome, theme.current().muted))
        return column(self.buttons[-1], self.outcomes[-1], spacing=3)

    def _show_outcomes(self) -> None:
        """Show the outcomes of the experiments that are done, and what to notice once all are."""
        experimenting = self._document.experimenting
        lesson = self._shown[0] or Lesson()
        are_done = [experimenting.is_done(each) for each in lesson.experiments]
        for outcome, mark, is_done in zip(self.outcomes, self._marks, are_done, strict=True):
            outcome.setVisible(is_done and bool(outcome.toPlainText()))
            mark.setText("✓" if is_done else "▶")
        if self.notice is not None and all(are_done) != self._were_all_done:
            self.notice.setChecked(all(are_done))
        self._were_all_done = all(are_done)
