"""The dialog that marks a folder of homework, and saves the gradebook."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QStackedWidget, QTabBar, QWidget

from annsim.data.cells import cell_text, typed_number
from annsim.formatting import percent
from annsim.gui.dialogs.homework.written_answers import WrittenAnswers
from annsim.gui.files.projects import data_kinds
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import training_kernels
from annsim.gui.system import theme
from annsim.gui.widgets import dialogs
from annsim.gui.widgets.basic import ShortLabel, button, column, label, row
from annsim.gui.widgets.tables.model import LEFT, CellStyle
from annsim.gui.widgets.tables.view import TextTable
from annsim.homework import gradebook
from annsim.homework.folder import mark_folder
from annsim.homework.marking import MarkedClass, MarkedStudent
from annsim.i18n import _
from annsim.project.lessons.variants import student_key
from annsim.project.values.assignment import AnyQuestion


class MarkingDialog(dialogs.Dialog):
    """Marks a class by the open homework, and takes the lecturer's own marks."""

    def __init__(self, parent: QWidget, document: Document, folder: Path) -> None:
        super().__init__(parent, _("Mark homework"), _("Save the gradebook"))
        self._document, self._folder = document, folder
        self.marked: MarkedClass | None = None
        self._paths: dict[str, Path] = {}  # "work", "roster" and "gradebook"
        self._typed: dict[tuple[str, int], float | None] = {}  # unsaved, by student and question
        self.accept_button.setDefault(False)  # Enter belongs to the marks
        self.accept_button.setEnabled(False)
        self.chosen = {
            name: ShortLabel(_("not chosen"), "muted") for name in ("work", "roster", "gradebook")
        }
        self.marks, self.flags = TextTable(_("Marks")), TextTable(_("Flags"))
        for table in (self.marks, self.flags):
            table.verticalHeader().hide()
            table.horizontalHeader().setStretchLastSection(True)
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
        self.setLayout(column(self._choosers(), self.tabs, pages, self.last_row, margin=18))
        dialogs.fit_to_screen(self, 78, 48)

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
            (_("Handed in"), "work", row(folder, file_button(_("A zip…"), "work", "ZIP (*.zip)"))),
            (
                _("Roster, if any"),
                "roster",
                row(file_button(_("A table…"), "roster", data_kinds())),
            ),
            (_("Gradebook"), "gradebook", row(button(_("Another…"), self._choose_gradebook))),
        )
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        for line, (title, name, buttons) in enumerate(lines):
            grid.addWidget(label(title, "strong"), line, 0)
            grid.addWidget(self.chosen[name], line, 1)
            grid.addLayout(buttons, line, 2)
        return grid

    def _choose_gradebook(self) -> None:
        start = self._paths.get("gradebook", self._folder / f"{_('Marks')}.xlsx")
        then = partial(self.choose, "gradebook")
        dialogs.choose_file(self, _("Gradebook"), "XLSX (*.xlsx)", then, start, saving=True)

    def choose(self, name: str, path: Path) -> None:
        """Take the "work", the "roster" or the "gradebook", and mark again."""
        paths, self._folder = self._paths, path.parent
        paths[name] = path
        if name == "work":  # the gradebook of another class must not be written over
            paths["gradebook"] = path.with_name(f"{path.stem}-{_('Marks')}.xlsx")
        for each, chosen in paths.items():
            self.chosen[each].setText(str(chosen))
        if "work" in paths:
            document = self._document
            files = paths["work"], paths.get("roster"), paths["gradebook"], document.path
            work = partial(mark_folder, document.project, *files)
            self.problem.clear()
            self.recompute(
                document.jobs, _("Marking…"), work, self._arrive, training_kernels(document.project)
            )

    def _arrive(self, marked: MarkedClass | None, reason: str) -> None:
        self.problem.setText(reason)
        if marked is None:
            return
        self.marked = marked
        _apply(self._typed, marked)
        self._show_marks()
        self.written.show_class(marked)
        _fill(self.flags, [list(map(cell_text, cells)) for cells in gradebook.flag_rows(marked)])
        self.tabs.setTabText(2, f"{_('Flags')} ({len(marked.flags):,})")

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

    def _look(self, row: int, place: int) -> CellStyle:
        assert self.marked is not None
        if row >= len(self.marked.students):
            return CellStyle(bold=True)
        student, question = self.marked.students[row], self._question_at(row, place)
        if question is None:
            return CellStyle()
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
        marked, path, typed = self.marked, self._paths.get("gradebook"), dict(self._typed)
        if marked is None or path is None or not self.accept_button.isEnabled():
            return

        def save() -> None:
            gradebook.take_manual_marks(marked, path)  # it may have been edited meanwhile
            _apply(typed, marked)
            gradebook.save_gradebook(marked, path)

        def saved(_result: None) -> None:
            self._document.told.emit(_("Saved {file}.").format(file=path))
            self.done(self.DialogCode.Accepted)

        self._document.jobs.start(
            save, saved, self.problem.setText, description=_("Saving…"), owner=self
        )

    def reject(self) -> None:
        if not self._typed:
            super().reject()
            return
        answers: dict[str, Callable[[], object]] = {
            _("Save"): self.accept,
            _("Don't save"): super().reject,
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
