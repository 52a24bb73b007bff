"""A homework as the student sees it: the questions with their answer boxes, and handing in."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLabel, QLayout, QLineEdit, QPlainTextEdit, QWidget

from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import ViewUpdater, model_kernels
from annsim.gui.system import theme
from annsim.gui.widgets.basic import (
    ShortLabel,
    Slot,
    boxed,
    button,
    column,
    heading,
    label,
    restyle,
    row,
)
from annsim.gui.widgets.markdown import MarkdownView
from annsim.homework import edits
from annsim.homework.goals import GoalOutcome, goal_outcome
from annsim.homework.numbers import readings_of
from annsim.homework.wording import points_text, question_label, task_text
from annsim.i18n import _
from annsim.project.lessons.variants import variant_of
from annsim.project.project import Project
from annsim.project.values.assignment import (
    AnyQuestion,
    GoalQuestion,
    HomeworkAssignment,
    NumberQuestion,
    RecordedFigure,
    StudentWork,
)
from annsim.project.values.words import in_current_language

BOX_HEIGHT = 7  # of a written answer, in units of the font size


class HomeworkPanel(QWidget):
    """The student's number and name, a box for each answer, the figures, and Hand in."""

    command_wanted = Signal(str)  # by its name in the menus

    def __init__(self, document: Document, assignment: HomeworkAssignment) -> None:
        super().__init__()
        self._document, self._assignment = document, assignment
        self._shown: StudentWork | None = None
        self._records: tuple[RecordedFigure, ...] = ()
        self.number, self.name = QLineEdit(maxLength=40), QLineEdit(maxLength=100)
        for line, title in ((self.number, _("Student number")), (self.name, _("Student's name"))):
            line.setPlaceholderText(title)
            line.setAccessibleName(title)
            line.editingFinished.connect(self._sign)
        self.hint = label(_("Type your number first. It gives you your own start."), "accent", True)
        self.boxes: dict[int, QLineEdit | QPlainTextEdit] = {}  # this and the next by question
        self.outcomes: dict[int, QLabel] = {}
        questions = [self._question(*each) for each in enumerate(assignment.questions)]
        self.figures, self.analysis = Slot(), self._text_box(_("Analysis"), edits.with_analysis)
        self.record = button(_("Record"), partial(self.command_wanted.emit, "record_figure"))
        self.hand_in = button(
            _("Hand in…"), partial(self.command_wanted.emit, "hand_in"), "primary"
        )
        advice = label(
            _("Record freezes a figure, with its settings, for your report."), "caption", True
        )
        self._body = boxed(
            column(
                *questions,
                column(row(heading(_("Figures")), None, self.record), advice, self.figures),
                column(heading(_("Analysis")), self.analysis),
                self.hand_in,
                spacing=14,
            )
        )
        self.setLayout(column(self.hint, self.number, self.name, 4, self._body))
        self._updater = ViewUpdater(self, document, self._judge, self._show_outcomes, model_kernels)
        document.changed.connect(self._follow)
        document.state_changed.connect(self._updater.refresh)
        self._follow()

    def _question(self, place: int, question: AnyQuestion) -> QLayout:
        title, key = question_label(place), question.key
        parts = column(
            row(heading(title), None, label(points_text(question.points), "caption")), spacing=3
        )
        if prompt := in_current_language(question.prompt):
            parts.addWidget(MarkdownView(prompt, self._document.jobs))
        if task := task_text(self._assignment, question):
            parts.addWidget(label(task, wrap=True))

        def answer(project: Project, text: str) -> Project:
            return edits.with_answer(project, question, text)

        if isinstance(question, GoalQuestion):
            self.outcomes[key] = label(look="muted", wrap=True)
            parts.addWidget(self.outcomes[key])
            return parts
        if isinstance(question, NumberQuestion):
            line = self.boxes[key] = QLineEdit(placeholderText=_("Type a number"), maxLength=40)
            line.setAccessibleName(title)
            line.textEdited.connect(partial(self._type, line, answer))
        else:
            self.boxes[key] = self._text_box(title, answer)
        parts.addWidget(self.boxes[key])
        return parts

    def _text_box(self, name: str, edit: Callable[[Project, str], Project]) -> QPlainTextEdit:
        box = QPlainTextEdit(tabChangesFocus=True, placeholderText=_("In your own words"))
        box.setAccessibleName(name)
        box.setFixedHeight(BOX_HEIGHT * theme.current().normal)
        box.textChanged.connect(lambda: self._type(box, edit, box.toPlainText()))
        return box

    def _type(self, box: QWidget, edit: Callable[[Project, str], Project], text: str) -> None:
        """Take each keystroke into the project, as one undo step for each box."""
        self._document.edit(_("Write an answer"), lambda project: edit(project, text), box)

    def _sign(self) -> None:
        document, number, name = self._document, self.number.text(), self.name.text()
        work = edits.work_of(document.project)
        if (number.strip(), name.strip()) != (work.number, work.name):
            document.training.pause()
            document.edit(_("Sign the homework"), lambda own: edits.with_student(own, number, name))

    def _follow(self) -> None:
        if (work := edits.work_of(self._document.project)) == self._shown:
            return
        self._shown = work
        self.hint.setVisible(not work.number)
        texts: list[tuple[QLineEdit | QPlainTextEdit, str]]
        texts = [(self.number, work.number), (self.name, work.name), (self.analysis, work.analysis)]
        texts += [(box, work.answers.get(str(key), "")) for key, box in self.boxes.items()]
        for box, text in texts:
            _show_text(box, text)
        for box in self.boxes.values():
            box.setEnabled(bool(work.number))
            if isinstance(box, QLineEdit):
                restyle(box, "alarm" if box.text() and not readings_of(box.text()) else "")
        if work.records is not self._records:
            self._records = work.records
            self.figures.hold(
                boxed(column(*map(self._figure_line, range(len(work.records))), spacing=0))
            )

    def _figure_line(self, place: int) -> QLayout:
        record = self._records[place]
        remove = partial(edits.without_record, place=place)
        line = row(button(_("Remove"), partial(self._document.edit, _("Remove"), remove), "link"))
        line.insertWidget(0, ShortLabel(f"{place + 1}. {record.title} · {record.settings}"), 1)
        return line

    def _judge(self, project: Project) -> dict[int, GoalOutcome]:
        """Each goal's outcome, just as the marking will find it. This runs in a job."""
        goals = [each for each in self._assignment.questions if isinstance(each, GoalQuestion)]
        if not goals or self._document.training.is_running:
            return {}
        project = self._document.rewind.full_project or project  # which is what is saved
        variant = variant_of(self._assignment, edits.work_of(project).number)
        return {goal.key: goal_outcome(goal, variant, project) for goal in goals}

    def _show_outcomes(self, outcomes: dict[int, GoalOutcome] | None) -> None:
        for key, shown in self.outcomes.items():
            is_met, sentence = (outcomes or {}).get(key, (False, _("Training…")))
            shown.setText(sentence)
            restyle(shown, "accent" if is_met else "muted")


def _show_text(box: QLineEdit | QPlainTextEdit, text: str) -> None:
    """Put a text in a box, unless it is there already, since that would move the cursor."""
    with QSignalBlocker(box):
        if isinstance(box, QPlainTextEdit) and box.toPlainText() != text:
            box.setPlainText(text)
        elif isinstance(box, QLineEdit) and box.text() != text:
            box.setText(text)
