"""The dialog in which a lecturer turns the open project into a homework."""

from functools import partial
from typing import Any, cast

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from annsim.errors import InputError
from annsim.gui.dialogs.homework.question_editor import QuestionEditor
from annsim.gui.files.projects import FileCommands
from annsim.gui.jobs.jobs import Queue
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import training_kernels
from annsim.gui.system import theme
from annsim.gui.widgets import dialogs
from annsim.gui.widgets.basic import Slot, boxed, button, column, divider, heading, label, row
from annsim.gui.widgets.form import Form, form_fields_of
from annsim.gui.widgets.notes_box import Notes
from annsim.homework import edits
from annsim.homework.fairness import N_VARIANTS, Unfairness, rules_tried, try_variants
from annsim.homework.wording import KIND_TITLES, points_text, question_text
from annsim.i18n import _
from annsim.job_control import JobControl
from annsim.project import file
from annsim.project.values.assignment import AnyQuestion, HomeworkAssignment
from annsim.project.values.lesson import Lesson
from annsim.project.values.words import in_current_language, rewritten


class SettingDialog(dialogs.Dialog):
    """Edits a homework's texts and questions, tries them on sixty variants, and saves the file."""

    def __init__(
        self, parent: QWidget, document: Document, files: FileCommands, draft: Lesson
    ) -> None:
        super().__init__(parent, _("Set homework"), _("Save for students…"))
        assert draft.assignment is not None
        self._document, self._files, self._draft = document, files, draft
        self.assignment: HomeworkAssignment = draft.assignment
        self.accept_button.setDefault(False)  # Enter belongs to the fields
        self.title = QLineEdit(in_current_language(draft.title))
        self.aim = QLineEdit(in_current_language(draft.summary))
        self.principle = QPlainTextEdit(in_current_language(draft.idea), tabChangesFocus=True)
        self.principle.setPlaceholderText(_("Principle, in Markdown with $formulas$"))
        self.principle.setAccessibleName(_("Principle"))
        self.options = Form(form_fields_of(HomeworkAssignment), self._change_option)
        self.options.show_values(self.assignment.fields())
        self.listed, self.editor, self.findings = QListWidget(), Slot(), Notes()
        self.listed.setAccessibleName(_("Questions"))
        self.adders = {
            kind: button(f"+ {_(title)}", partial(self._add, kind), "small")
            for kind, title in KIND_TITLES.items()
        }
        self.remover = button(_("Remove"), self._remove, "link")
        self.trier = button(_("Try 60"), self._try)
        self.last_row.insertWidget(0, self.trier)
        top = QFormLayout()
        for name, line in ((_("Title"), self.title), (_("Aim"), self.aim)):
            line.setAccessibleName(name)
            top.addRow(heading(name), line)
        self.listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        left = boxed(
            column(
                heading(_("Principle")),
                self.principle,
                self.options,
                6,
                row(heading(_("Questions")), None, self.remover),
                self.listed,
                row(*self.adders.values(), None),
            )
        )
        left.setMinimumWidth(24 * theme.current().normal)
        middle = row(spacing=18)
        middle.addWidget(left, 2)
        middle.addWidget(self.editor, 5)
        self.start_note = label(edits.start_note(document.project, self.assignment), "alarm", True)
        self.start_note.setVisible(bool(self.start_note.text()))
        layout = column(top, 4, divider(), self.start_note, self.findings, self.last_row, margin=18)
        layout.insertLayout(2, middle, 1)
        self.setLayout(layout)
        dialogs.fit_to_screen(self, 90, 50)
        self.listed.currentRowChanged.connect(self._open_editor)
        self._list_questions(0)
        self._open_editor()

    def _take(self, assignment: HomeworkAssignment) -> None:
        """Go on with a changed assignment, of which an earlier trial says nothing."""
        if assignment != self.assignment:
            self.assignment = assignment
            self.job.cancel()
            self.problem.clear()
            self.findings.show_notes([])

    def _list_questions(self, current: int) -> None:
        questions = self.assignment.questions
        with QSignalBlocker(self.listed):
            self.listed.clear()
            for place, each in enumerate(questions):
                gist = question_text(self.assignment, each) or _(KIND_TITLES[each.kind])
                parts = f"{place + 1}", points_text(each.points), " ".join(gist.split())
                self.listed.addItem(" · ".join(parts))
            self.listed.setCurrentRow(min(current, len(questions) - 1))
        for control in (self.remover, self.trier, self.accept_button):
            control.setEnabled(bool(questions))

    def _open_editor(self) -> None:
        if (place := self.listed.currentRow()) < 0:
            hint = _(
                "Add a question. Students will start from the network and the data as they are now."
            )
            self.editor.hold(label(hint, "muted", wrap=True))
            return
        editor = QuestionEditor(
            self._document.jobs, self.assignment, self.assignment.questions[place]
        )
        editor.edited.connect(self._replace)
        editor.refused.connect(self.problem.setText)
        self.editor.hold(editor)

    def _replace(self, question: AnyQuestion) -> None:
        questions = [question if q.key == question.key else q for q in self.assignment.questions]
        self._take(self.assignment.but(questions=questions))
        self._list_questions(self.listed.currentRow())

    def _add(self, kind: str) -> None:
        try:
            self._take(edits.with_new_question(self.assignment, kind))
        except InputError as error:
            self.problem.setText(str(error))
            return
        self._list_questions(len(self.assignment.questions))
        self._open_editor()
        cast(QuestionEditor, self.editor.content).prompt.setFocus()

    def _remove(self) -> None:
        place, questions = self.listed.currentRow(), self.assignment.questions
        self._take(self.assignment.but(questions=questions[:place] + questions[place + 1 :]))
        self._list_questions(place)
        self._open_editor()

    def _change_option(self, name: str, value: Any, _gesture: object) -> None:
        self._take(self.assignment.but(**{name: value}))
        self.options.show_values(self.assignment.fields())
        self._open_editor()  # whose numbers are those of a variant

    def _try(self) -> None:
        control = JobControl()

        def show_progress() -> None:
            if n_done := control.take_progress():
                text = _("Trying variant {number} of {count}…")
                self.findings.show_notes([text.format(number=n_done, count=N_VARIANTS)])

        self.job.cancel()
        self.job = self._document.jobs.start(
            partial(try_variants, self.assignment, control),
            self._show_findings,
            self.problem.setText,
            queue=Queue.STUDIES,
            owner=self,
            needs=[*training_kernels(self._document.project), *rules_tried(self.assignment)],
            control=control,
            on_tick=show_progress,
        )

    def _show_findings(self, found: list[Unfairness]) -> None:
        fair = _("All 60 variants are fair: no question is trivial, unsolvable or tied.")
        self.findings.show_notes([each.sentence for each in found] or [fair])

    def _lesson(self) -> Lesson:
        draft = self._draft
        return draft.but(
            title=rewritten(draft.title, self.title.text()),
            summary=rewritten(draft.summary, self.aim.text()),
            idea=rewritten(draft.idea, self.principle.toPlainText()),
            assignment=self.assignment,
        )

    def accept(self) -> None:
        for place, each in enumerate(self.assignment.questions):
            if each.kind == "written" and each.prompt is None:
                self.listed.setCurrentRow(place)
                self.problem.setText(_("Write the question, or remove it."))
                return
        lesson, document = self._lesson(), self._document
        if document.edit(_("Set homework"), lambda project: project.but(lesson=lesson)):
            super().accept()
            name = (in_current_language(lesson.title) or _("Homework")) + file.SUFFIX
            self._files.export(
                _("Save for students"), name, edits.for_students(document.project).save
            )

    def reject(self) -> None:
        if self._lesson() == self._draft:
            super().reject()
            return
        question = _("Discard the changes to this homework?")
        dialogs.ask_to_discard(self, question, super().reject)
