"""The dialog in which a teacher turns a project into a lesson."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QListWidget, QPlainTextEdit, QWidget

from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import button, column, heading, label, row
from annsim.gui.widgets.dialogs import Dialog, fit_to_screen
from annsim.i18n import _
from annsim.project.lessons.experiments import with_experiment, without_experiment
from annsim.project.project import Project
from annsim.project.values.words import in_current_language


class NotesDialog(Dialog):
    """Edits a project's notes, and the buttons that run its experiments."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, _("Notes and buttons"), _("Apply"))
        self._document, self._draft = document, document.project
        self.notes = QPlainTextEdit(self._draft.notes, tabChangesFocus=True)
        self.notes.setAccessibleName(_("Notes"))
        self.listed = QListWidget()
        self.listed.setAccessibleName(_("Buttons"))
        self.listed.setFixedHeight(7 * theme.current().normal)
        self.new_label = QLineEdit(placeholderText=_("What the new button says"))
        self.new_label.setAccessibleName(self.new_label.placeholderText())
        self.adder, self.remover = button(_("Add"), self._add), button(_("Remove"), self._remove)
        writing = _("Use Markdown, and put LaTeX between dollar signs: $a = f(Wp + b)$.")
        meaning = _("A new button brings back the present rule, settings and layers, and trains.")
        self.setLayout(
            column(
                heading(_("Notes")),
                self.notes,
                label(writing, "caption", wrap=True),
                6,
                heading(_("Buttons")),
                self.listed,
                row(self.new_label, self.adder, self.remover),
                label(meaning, "caption", wrap=True),
                6,
                self.last_row,
                margin=18,
            )
        )
        fit_to_screen(self, 44, 38)
        self.new_label.textChanged.connect(self._enable)
        self.listed.currentRowChanged.connect(self._enable)
        self._take(self._draft)

    def _take(self, draft: Project) -> None:
        self._draft = draft
        experiments = draft.lesson.experiments if draft.lesson else ()
        self.listed.clear()
        self.listed.addItems([in_current_language(each.label) for each in experiments])
        self._enable()

    def _enable(self) -> None:
        self.adder.setEnabled(bool(self.new_label.text().strip()))
        self.remover.setEnabled(self.listed.currentRow() >= 0)

    def _add(self) -> None:
        self._take(with_experiment(self._draft, self.new_label.text().strip()))
        self.new_label.clear()

    def _remove(self) -> None:
        self._take(without_experiment(self._draft, self.listed.currentRow()))

    def accept(self) -> None:
        if self.adder.isEnabled():  # keep a typed label, even if Add was not pressed
            self._add()
        written = partial(Project.but, notes=self.notes.toPlainText(), lesson=self._draft.lesson)
        if self._document.edit(_("Write the notes"), written):
            super().accept()
