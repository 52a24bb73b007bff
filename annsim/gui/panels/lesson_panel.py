"""A lesson's text and its buttons, or a teacher's notes, beside the network."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from annsim.gui.panels.homework_panel import HomeworkPanel
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import Card, Slot, boxed, button, column, heading, label, row
from annsim.gui.widgets.markdown import MarkdownView
from annsim.homework.edits import assignment_in
from annsim.i18n import _
from annsim.project.lessons import experiments
from annsim.project.lessons.catalogue import CHAPTERS
from annsim.project.project import Project
from annsim.project.values.lesson import Experiment, Lesson
from annsim.project.values.study_specs import Spec
from annsim.project.values.words import in_current_language


def has_text(project: Project) -> bool:
    """Whether the project has a lesson or notes to show."""
    lesson = project.lesson
    return bool(project.notes.strip()) or bool(
        lesson and (lesson.title or lesson.experiments or lesson.assignment)
    )


class LessonPanel(Slot):
    """The project's lesson and notes, with a button for each experiment."""

    command_wanted = Signal(str)  # by its name in the menus

    def __init__(
        self,
        document: Document,
        open_lesson: Callable[[str], object],
        open_study: Callable[[Spec], object],
    ) -> None:
        super().__init__()
        self._document, self._open_lesson = document, open_lesson
        self._open_study = open_study
        self._shown: tuple[Lesson | None, str] = (None, "")
        self.buttons: list[QPushButton] = []
        document.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        project = self._document.project
        if project.lesson is not self._shown[0] or project.notes != self._shown[1]:
            self._shown = project.lesson, project.notes
            self.hold(self._page(project.lesson or Lesson(), project.notes))

    def _page(self, lesson: Lesson, notes: str) -> QWidget:
        page = column(spacing=8)
        if lesson.title or lesson.assignment:
            self.restorer = button(_("Restore"), self.restore, "link")
            chapter = label(_(CHAPTERS.get(lesson.chapter, "")), "caption", wrap=True)
            top = row(self.restorer)
            top.insertWidget(0, chapter, 1)
            title = label(in_current_language(lesson.title), "figure", wrap=True)
            page.addLayout(column(top, title, spacing=0))
        for text in filter(None, (in_current_language(lesson.idea), notes)):
            page.addWidget(self._prose(text))
        if assignment := assignment_in(self._document.project):
            self.homework = HomeworkPanel(self._document, assignment)
            self.homework.command_wanted.connect(self.command_wanted)
            page.addWidget(self.homework)
        self.buttons = []
        if lesson.experiments:
            cards = [self._experiment(each) for each in lesson.experiments]
            page.addLayout(column(4, heading(_("Try")), *cards, spacing=8))
        if notice := in_current_language(lesson.notice):
            page.addLayout(column(4, heading(_("What to notice")), self._prose(notice)))
        return boxed(page)

    def _prose(self, text: str, colour: str = "") -> MarkdownView:
        prose = MarkdownView(text, self._document.jobs, colour)
        prose.lesson_chosen.connect(self._open_lesson)
        return prose

    def _experiment(self, experiment: Experiment) -> QLayout:
        title = in_current_language(experiment.label)
        content = row(label("▶", "accent"), spacing=8)
        content.addWidget(label(title, "strong", wrap=True), 1)
        content.setContentsMargins(10, 6, 10, 6)
        self.buttons.append(Card(title, content, partial(self._try, experiment)))
        parts = column(self.buttons[-1], spacing=3)
        if outcome := in_current_language(experiment.outcome):
            parts.addWidget(self._prose(outcome, theme.current().muted))
        return parts

    def restore(self) -> None:
        """Put the project back as it was when the lesson began."""
        self._document.training.pause()
        self._document.edit(_("Restore the lesson"), experiments.with_lesson_start)
        self._document.hover.started_over.emit()

    def _try(self, experiment: Experiment) -> None:
        """Make an experiment's edit, then train, step, fit or open a study, as it asks."""
        document, then = self._document, experiment.then
        document.training.pause()
        edit = partial(experiments.with_experiment_setup, experiment=experiment)
        if not document.edit(in_current_language(experiment.label), edit):
            return
        if isinstance(then, Spec):
            self._open_study(then)
        elif then == "sample":
            document.training.step_sample()
        elif then == "epoch":
            document.training.step()
        elif then == "train":
            document.training.start()
        elif then == "fit":
            self.command_wanted.emit("fit_data")
