"""The page on which the lecturer reads the written answers in turn, question by question."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from annsim.data.cells import typed_number
from annsim.data.column import number_text
from annsim.gui.widgets.basic import FittedLineEdit, button, column, label, row
from annsim.homework.marking import MarkedClass, MarkedStudent
from annsim.homework.wording import question_label
from annsim.i18n import _
from annsim.project.values.assignment import AnyQuestion
from annsim.project.values.words import in_current_language


class WrittenAnswers(QWidget):
    """One answer at a time, with a field for its mark. Enter gives the mark and goes on."""

    typed = Signal(object, object, str)  # the student, the question, and the mark's text

    def __init__(self) -> None:
        super().__init__()
        self._answers: list[tuple[int, AnyQuestion, MarkedStudent]] = []
        self._place = 0
        self.prompt, self.who = label(look="strong", wrap=True), label(look="muted")
        self.answer = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.answer.setAccessibleName(_("Student's answer"))
        self.mark, self.out_of, self.progress = (
            FittedLineEdit("00.00"),
            label(),
            label(look="caption"),
        )
        self.mark.setAccessibleName(_("Points given"))
        self.mark.returnPressed.connect(lambda: self._turn(1))
        self.mark.editingFinished.connect(self._give_mark)
        self.back = button(_("Previous answer"), lambda: self._turn(-1))
        self.next = button(_("Next answer"), lambda: self._turn(1))
        marking = row(
            label(_("Points given")),
            self.mark,
            self.out_of,
            label(_("Enter goes on to the next answer."), "caption"),
            None,
            self.progress,
            self.back,
            self.next,
        )
        self.setLayout(column(self.prompt, self.who, self.answer, marking))

    def show_class(self, marked: MarkedClass) -> None:
        """Go to the first answer that has no mark yet."""
        self._answers = [
            (place, question, student)
            for place, question in enumerate(marked.assignment.questions)
            for student in marked.students
            if question.kind == "written" and student.answers.get(question.key)
        ]
        unmarked = (at for at, (_p, q, who) in enumerate(self._answers) if q.key not in who.marks)
        self._place = next(unmarked, 0)
        self.refresh()

    def refresh(self) -> None:
        self.setEnabled(bool(self._answers))
        if not self._answers:
            self.prompt.setText(_("There are no written answers."))
            for shown in (self.who, self.answer, self.mark, self.out_of, self.progress):
                shown.clear()
            return
        place, question, student = self._answers[self._place]
        words = {"title": question_label(place), "caption": in_current_language(question.prompt)}
        self.prompt.setText(_("{title}. {caption}").format(**words))
        self.who.setText(f"{student.number}  {student.name}")
        self.answer.setPlainText(student.answers[question.key])
        mark = student.marks.get(question.key)
        self.mark.setText("" if mark is None else number_text(mark))
        self.mark.selectAll()
        self.out_of.setText(f"/ {question.points:g}")
        n_left = sum(q.key not in who.marks for _place, q, who in self._answers)
        progress = _("{number:,} of {count:,}; {left:,} not marked")
        self.progress.setText(
            progress.format(number=self._place + 1, count=len(self._answers), left=n_left)
        )

    def _give_mark(self) -> bool:
        """Pass on a mark that was typed, and return whether it was taken."""
        if not (self._answers and self.mark.isModified()):
            return True
        _place, question, student = self._answers[self._place]
        text = self.mark.text()
        self.mark.setModified(False)
        self.typed.emit(student, question, text)
        mark = typed_number(text)
        return not text.strip() or (mark is not None and student.marks.get(question.key) == mark)

    def _turn(self, by: int) -> None:
        if self._give_mark():
            self._place = min(max(self._place + by, 0), len(self._answers) - 1)
        self.refresh()
        self.mark.setFocus()
