"""The few settings that a lesson is about, which stand in for the panel of all the settings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from annsim.gui.panels.inspector import Inspector
from annsim.gui.panels.rule_panel import stop_fields
from annsim.gui.panels.side_panel import SidePanel
from annsim.gui.state.document import Document
from annsim.gui.state.selection import Selection
from annsim.gui.widgets.basic import Slot, boxed, button, column, label, row
from annsim.gui.widgets.form import Form, FormField, form_fields_of
from annsim.i18n import _
from annsim.project.edits import setup
from annsim.project.project import Project

WIDTH = 23  # in units of the font size


def is_lesson(project: Project) -> bool:
    """Whether a project is a lesson, which shows few views and settings. Notes do not make one."""
    return bool(project.lesson and (project.lesson.start or project.lesson.settings))


def lesson_fields(project: Project) -> list[FormField]:
    """The form fields of the lesson's settings, in its order, as far as the rule has them."""
    rule, names = project.stage.rule, project.lesson.settings if project.lesson else ()
    fields = [*form_fields_of(type(rule)), *stop_fields(rule.clock, is_validated=True)]
    idle = rule.idle_settings(project.data)
    unfolded = {
        each.name: replace(each, marks={**each.marks, "advanced": False}) for each in fields
    }
    return [unfolded[name] for name in names if name in unfolded and name not in idle]


class LessonSettings(SidePanel):
    """The rule's title and the lesson's settings, or else those of what is selected."""

    def __init__(self, document: Document, show_all: Callable[[], object]) -> None:
        self._document = document
        self.inspector = Inspector(document)
        self.all_settings = button(_("All settings"), show_all, "link")
        self._title, self._slot = label(look="strong", wrap=True), Slot()
        self._fields: list[FormField] | None = None
        top = row(self.all_settings)
        top.insertWidget(0, self._title, 1)
        self._rule = boxed(column(top, self._slot, spacing=8))
        super().__init__(self.inspector, self._rule, least_width=WIDTH)
        document.changed.connect(self._follow_lesson)
        document.setup_changed.connect(self._follow)
        document.selection_changed.connect(self._show_sections)
        self.follow_selection(document)
        self._follow()
        self._show_sections()

    def _show_sections(self) -> None:
        if self._document.selection == Selection():
            self.show_only(self._rule)
        else:
            self.show_only(self.inspector, self._rule)

    def _follow_lesson(self) -> None:
        if self._document.project.lesson is not self._lesson:
            self._follow()

    def _follow(self) -> None:
        project = self._document.project
        self._lesson = project.lesson
        self._title.setText(_(project.stage.rule.title))
        if (fields := lesson_fields(project)) != self._fields:
            self._fields, self.form = fields, Form(fields, self._change, named=True)
            self._slot.hold(self.form)
        self.form.show_values(project.stage.settings())

    def _change(self, name: str, value: Any, gesture: object) -> None:
        project = self._document.project
        edit = partial(setup.with_settings, settings={name: value}, index=project.stage_index)
        is_homework = bool(project.lesson and project.lesson.assignment)
        title = _("Change {name}").format(name=name)
        self._document.edit(title, edit, gesture, is_work=is_homework)
