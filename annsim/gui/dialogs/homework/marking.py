"""The dialog that marks a folder of homework, and saves the gradebook."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QHeaderView, QStackedWidget, QTabBar, QWidget

from annsim.data.cells import cell_text, typed_number
from annsim.errors import InputError
from annsim.formatting import percent, without_options
from annsim.gui.dialogs.homework.written_answers import WrittenAnswers
from annsim.gui.files.projects import data_kinds, project_kinds
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import training_kernels
from annsim.gui.system import theme
from annsim.gui.widgets import dialogs
from annsim.gui.widgets.basic import ShortLabel, button, column, label, row
from annsim.gui.widgets.tables.model import LEFT, CellStyle
from annsim.gui.widgets.tables.view import TextTable
from annsim.homework import gradebook
from annsim.homework.edits import assignment_in, work_of
from annsim.homework.folder import assignment_to_mark_by, gradebook_output, mark_folder
from annsim.homework.marking import MarkedClass, MarkedStudent
from annsim.i18n import _
from annsim.project import file
from annsim.project.lessons.variants import student_key
from annsim.project.project import Project
from annsim.project.values.assignment import AnyQuestion
from annsim.project.values.words import in_current_language

CHOICES = "homework", "work", "roster", "gradebook"


class MarkingDialog(dialogs.Dialog):
    """Marks a class by a homework, at first the open one, and takes the lecturer's own marks."""

    def __init__(self, parent: QWidget, document: Document, folder: Path) -> None:
        super().__init__(parent, _("Mark homework"), _("Save the gradebook"))
        self._document, self._folder = document, folder
        self.marked: MarkedClass | None = None
        self._homework: Project | None = None
        self._paths: dict[str, Path] = {}  # by the names in CHOICES
        self._marked_by: tuple[Project | None, dict[str, Path]] = None, {}  # of the marks on show
        self._typed: dict[tuple[str, int], float | None] = {}  # unsaved, by student and question
        self.accept_button.setDefault(False)  # Enter belongs to the marks
        self.accept_button.setEnabled(False)
        self.chosen = {name: ShortLabel(look="muted") for name in CHOICES}
        self.marks, self.flags = TextTable(_("Marks")), TextTable(_("Flags"))
        for table in (self.marks, self.flags):
            table.verticalHeader().hide()
            table.cell_padding = 2 * theme.current().normal
            table.horizontalHeader().setStretchLastSection(table is self.flags)
        self.marks.cells.heading_look = self._heading_look
        self.flags.cells.heading_look = lambda _place: CellStyle(alignment=LEFT)
        self.flags.setWordWrap(True)
        self.flags.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.flags.horizontalHeader().sectionResized.connect(self.flags.resizeRowsToContents)
        self.marks.cells.can_edit = lambda row, at: self._question_at(row, at) is not None
        self.marks.cells.typed.connect(self._type_in_table)
        self.written = WrittenAnswers()
        self.written.typed.connect(self._give_mark)
        self.tabs, pages = QTabBar(expanding=False), QStackedWidget()
        self.tabs.setAccessibleName(_("Mark homework"))
        for title, page in (
            (_("Marks"), self.marks),
            (_("Written answers"), self.written),
            (_("Flags"), self.flags),
        ):
            self.tabs.addTab(title)
            pages.addWidget(page)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        pages.currentChanged.connect(self._focus_on_mark)
        self.advice = label(look="accent", wrap=True)
        self.setLayout(
            column(self._choosers(), self.advice, self.tabs, pages, self.last_row, margin=18)
        )
        dialogs.fit_to_screen(self, 78, 50)
        project = document.project
        if assignment_in(project) and not work_of(project).number:
            self._homework = project
            self._paths |= {"homework": document.path} if document.path else {}
        self._show_choices()

    def _focus_on_mark(self) -> None:
        if self.written.isVisible():
            self.written.mark.setFocus()

    def _choosers(self) -> QGridLayout:
        def file_button(text: str, name: str, kinds: str) -> QWidget:
            then = partial(self.choose, name)
            return button(
                text, lambda: dialogs.choose_file(self, text.rstrip("…"), kinds, then, self._folder)
            )

        take_work = partial(self.choose, "work")
        folder = button(
            _("A folder…"),
            lambda: dialogs.choose_folder(self, _("Handed in"), take_work, self._folder),
        )
        lines = (
            (_("Homework"), "homework", row(file_button(_("Open…"), "homework", project_kinds()))),
            (_("Handed in"), "work", row(folder, file_button(_("A zip…"), "work", "ZIP (*.zip)"))),
            (
                _("Roster, if any"),
                "roster",
                row(file_button(_("A table…"), "roster", data_kinds())),
            ),
            (_("Gradebook"), "gradebook", row(button(_("Another…"), self._choose_gradebook))),
        )
        grid = QGridLayout()
        grid.setColumnStretch(2, 1)
        grid.setHorizontalSpacing(14)
        for line, (title, name, buttons) in enumerate(lines):
            grid.addWidget(label(title, "strong"), line, 0)
            grid.addLayout(buttons, line, 1)
            grid.addWidget(self.chosen[name], line, 2)
        return grid

    def _choose_gradebook(self) -> None:
        start = self._paths.get("gradebook", self._folder / f"{_('Marks')}.xlsx")
        then = partial(self.choose, "gradebook")
        dialogs.choose_file(self, _("Gradebook"), "XLSX (*.xlsx)", then, start, saving=True)

    def choose(self, name: str, path: Path) -> None:
        """Take one of the CHOICES, and mark again."""
        self._folder = path.parent
        if name in ("homework", "work") and self._typed:  # they belong to the marks on show
            self._ask_to_save(partial(self.choose, name, path))
        elif name == "homework":
            take = partial(self._take_homework, path)
            jobs = self._document.jobs
            jobs.start(partial(file.load, path), take, self.problem.setText, owner=self)
        else:
            paths = self._paths | {name: path}
            if name == "work" and ("work" in self._paths or "gradebook" not in paths):
                paths["gradebook"] = path.with_name(f"{path.stem}-{_('Marks')}.xlsx")
            self._paths = paths
            self._mark()

    def _take_homework(self, path: Path, project: Project) -> None:
        try:
            assignment_to_mark_by(project)
        except InputError as error:
            self.problem.setText(str(error))
            return
        if self.marked is not None:  # another homework has its own files and its own gradebook
            self._paths = {name: it for name, it in self._paths.items() if name == "roster"}
            self.accept_button.setEnabled(False)
        self._homework, self._paths = project, self._paths | {"homework": path}
        self._mark()

    def _show_choices(self) -> None:
        for name, shown in self.chosen.items():
            shown.setText(str(self._paths.get(name, _("not chosen"))))
        lesson = self._homework and self._homework.lesson
        if lesson and "homework" not in self._paths:
            self.chosen["homework"].setText(in_current_language(lesson.title) or _("Untitled"))
        if self._homework is None:
            self.advice.setText(_("Open the homework's file that you gave out."))
        elif self.marked is None or "work" not in self._paths:
            self.advice.setText(_("Choose the folder or the zip of what was handed in."))
        else:
            self.advice.setText(
                _("Tinted cells await your mark. Type over any mark, or point at it to see why.")
            )

    def _mark(self) -> None:
        homework, paths = self._homework, self._paths
        self._show_choices()
        self.problem.clear()
        if homework is not None and "work" in paths:
            files = paths["work"], paths.get("roster"), paths["gradebook"], paths.get("homework")
            work, needs = partial(mark_folder, homework, *files), training_kernels(homework)
            self.recompute(self._document.jobs, _("Marking…"), work, self._arrive, needs)

    def _arrive(self, marked: MarkedClass | None, reason: str) -> None:
        self._refuse(reason)
        if marked is None:
            if self.marked is not None:  # the marks on show stay, and can still be saved
                self._homework, self._paths = self._marked_by
                self.accept_button.setEnabled(True)
                self._show_choices()
            return
        self.marked, self._marked_by = marked, (self._homework, self._paths)
        self._show_choices()
        _apply(self._typed, marked)
        self._show_marks()
        self.written.show_class(marked)
        _fill(self.flags, [list(map(cell_text, cells)) for cells in gradebook.flag_rows(marked)])
        self.flags.setColumnWidth(self.flags.cells.columnCount() - 1, 0)  # it takes what is left
        self.tabs.setTabText(2, f"{_('Flags')} ({len(marked.flags):,})")

    def _refuse(self, reason: str) -> None:
        self.problem.setText(without_options(reason))

    def _show_marks(self) -> None:
        marked = self.marked
        assert marked is not None
        rows = [list(map(cell_text, cells)) for cells in gradebook.mark_rows(marked)]
        rates = (marked.pass_rate(question) for question in marked.assignment.questions)
        last = [_("Pass rate"), "", *("" if rate is None else percent(rate) for rate in rates)]
        _fill(self.marks, [*rows, last + [""] * (len(rows[0]) - len(last))], self._look)

    def _question_at(self, row: int, place: int) -> AnyQuestion | None:
        """The question whose mark is in a cell, if any is."""
        if self.marked is None or row >= len(self.marked.students):
            return None
        return dict(enumerate(self.marked.assignment.questions, gradebook.FIRST_MARK)).get(place)

    def _heading_look(self, place: int) -> CellStyle | None:
        """The headings of columns of text begin where their text does."""
        n_numbers = len(self.marked.assignment.questions) + 1 if self.marked else 0
        is_number = 0 <= place - gradebook.FIRST_MARK < n_numbers
        return None if is_number else CellStyle(alignment=LEFT)

    def _look(self, row: int, place: int) -> CellStyle:
        assert self.marked is not None
        if row >= len(self.marked.students):
            return CellStyle(bold=True)
        student, question = self.marked.students[row], self._question_at(row, place)
        if question is None:
            is_total = place == gradebook.FIRST_MARK + len(self.marked.assignment.questions)
            sentences = "\n".join(flag.sentence for flag in self.marked.flags_of(student))
            return CellStyle(bold=True) if is_total else CellStyle(reason=sentences, alignment=LEFT)
        key = question.key
        reason = "\n".join(filter(None, [student.answers.get(key), student.remarks.get(key)]))
        is_awaited = bool(student.file) and key not in student.marks
        tint = theme.current().accent if is_awaited else ""
        return CellStyle(tint, reason=reason, bold=key in student.manual)

    def _type_in_table(self, row: int, place: int, text: str) -> None:
        if self.marked and (question := self._question_at(row, place)):
            self._give_mark(self.marked.students[row], question, text)
            self.written.refresh()

    def _give_mark(self, student: MarkedStudent, question: AnyQuestion, text: str) -> None:
        """Take the lecturer's mark. An empty one gives the question back to the automatic mark."""
        mark = typed_number(text)
        if text.strip() and (mark is None or not 0 <= mark <= question.points):
            self.problem.setText(
                _("Give from 0 to {points:g} points.").format(points=question.points)
            )
            return
        assert self.marked is not None
        self.problem.clear()
        self._typed[student_key(student.number), question.key] = mark
        _apply(self._typed, self.marked)
        self._show_marks()

    def accept(self) -> None:
        self._save(partial(self.done, self.DialogCode.Accepted))

    def _save(self, then: Callable[[], object]) -> None:
        marked, path, typed = self.marked, self._paths.get("gradebook"), dict(self._typed)
        if marked is None or path is None or not self.accept_button.isEnabled():
            return

        def save() -> None:
            gradebook.take_manual_marks(marked, path)  # it may have been edited meanwhile
            _apply(typed, marked)
            with gradebook_output(path, marked.assignment.key).writing() as destination:
                gradebook.save_gradebook(marked, destination)

        def saved(_result: None) -> None:
            self._document.told.emit(_("Saved {file}.").format(file=path))
            then()

        self._document.jobs.start(save, saved, self._refuse, description=_("Saving…"), owner=self)

    def reject(self) -> None:
        if self._typed:
            self._ask_to_save(super().reject)
        else:
            super().reject()

    def _ask_to_save(self, then: Callable[[], object]) -> None:
        def go_on() -> None:
            self._typed.clear()
            then()

        answers: dict[str, Callable[[], object]] = {
            _("Save"): partial(self._save, go_on),
            _("Don't save"): go_on,
        }
        dialogs.ask(self, _("Save the marks that you have given?"), answers)


def _apply(typed: dict[tuple[str, int], float | None], marked: MarkedClass) -> None:
    """Put the marks that were typed in the dialog over those of the gradebook."""
    students = {student_key(each.number): each for each in marked.students}
    for (who, key), mark in typed.items():
        if who in students and mark is None:
            students[who].manual.pop(key, None)
        elif who in students and mark is not None:
            students[who].manual[key] = mark


def _fill(
    table: TextTable,
    rows: list[list[str]],
    look: Callable[[int, int], CellStyle] = lambda _row, _place: CellStyle(alignment=LEFT),
) -> None:
    """Show some rows of text, of which the first has the headings."""
    table.cells.show_cells(rows[0], range(len(rows) - 1), lambda row, at: rows[row + 1][at], look)
    table.fit_columns()
