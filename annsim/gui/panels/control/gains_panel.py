"""The controller's hidden size and gains, any warnings about it, and its export."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from annsim.analysis.families.control import settings_in_use, start_gains_of
from annsim.analysis.scores.control import trace_of
from annsim.bench.bench import GAIN_NAMES
from annsim.data.cells import typed_number
from annsim.data.column import number_text
from annsim.formatting import signed_number
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.views.control.signals import gain_colours
from annsim.gui.widgets.basic import (
    FittedLineEdit,
    SteadyLabel,
    button,
    column,
    heading,
    label,
    new_menu,
    row,
    tip,
    under,
)
from annsim.gui.widgets.form import SAMPLE_NUMBER, Form, FormField
from annsim.i18n import N_, _, paragraph_of
from annsim.project.edits.control import bench_of, hidden_size, with_control_settings
from annsim.project.project import Project
from annsim.project.suitability import is_on_bench
from annsim.project.templates.control import controller_named

CODE_EXPORTS = ("export.c", "export.py", "export.m")
GAIN_HELP = N_("The gain to start from, in the plant's units. Leave it empty for the tuned one.")


def _gains_now(project: Project) -> list[float] | None:
    gains = trace_of(project).gains if is_on_bench(project) else None
    return None if gains is None or not len(gains) else gains[-1].tolist()


class GainsPanel(QWidget):
    """What a controller has besides its rule's settings."""

    def __init__(self, document: Document, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document, self._commands = document, commands
        self.hidden = Form([FormField("hidden", _("Hidden neurons"), int)], self._change)
        self.tuned, self.warning = (
            label(look="caption", wrap=True),
            label(look="warning", wrap=True),
        )
        self.starts = {name: FittedLineEdit(SAMPLE_NUMBER) for name in GAIN_NAMES}
        self.now = [SteadyLabel("strong", SAMPLE_NUMBER) for _name in GAIN_NAMES]
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        self._start_title, self._now_title = label(look="caption"), label(_("now"), "caption")
        grid.addWidget(heading(_("Gains")), 0, 0)
        grid.addWidget(self._start_title, 0, 1)
        grid.addWidget(self._now_title, 0, 2, Qt.AlignmentFlag.AlignRight)
        grid.setColumnStretch(0, 1)
        for line, (name, colour) in enumerate(zip(GAIN_NAMES, gain_colours(), strict=True)):
            dot, editor = label("●"), self.starts[name]
            dot.setStyleSheet(f"color: {colour}")
            editor.setAccessibleName(name)
            editor.setToolTip(tip(_(GAIN_HELP)))
            editor.editingFinished.connect(partial(self._take_gain, name))
            self.now[line].setAlignment(Qt.AlignmentFlag.AlignRight)
            grid.addLayout(row(dot, label(name), None), line + 1, 0)
            grid.addWidget(editor, line + 1, 1)
            grid.addWidget(self.now[line], line + 1, 2)
        self.exporter = button(_("Export the controller…"), self._offer_exports)
        self.exporter.setToolTip(tip(_("As C, Python or MATLAB, with no library.")))
        self.setLayout(
            column(self.hidden, self.tuned, self.warning, grid, self.exporter, spacing=8)
        )
        ViewUpdater(self, document, _gains_now, self._show_now, lambda _project: ())
        document.setup_changed.connect(self._follow)
        self._follow()

    def _change(self, name: str, value: Any, _gesture: object = None) -> None:
        edit = partial(with_control_settings, settings={name: value})
        self._document.edit(_("Change {name}").format(name=name), edit)

    def _take_gain(self, name: str) -> None:
        editor = self.starts[name]
        if editor.isModified():
            editor.setModified(False)
            text = editor.text().strip()
            number = typed_number(text)
            self._change(name, text or None if number is None else number)
            self._follow()

    def _follow(self) -> None:
        project = self._document.project
        if not is_on_bench(project):
            return
        size, in_use, rule = hidden_size(project), settings_in_use(project), project.stage.rule
        self.hidden.setVisible(size is not None)
        self.hidden.show_values({"hidden": size})
        found = [
            f"{name} = {in_use[name]:.3g}"
            for name in rule.setting_names()
            if in_use[name] != getattr(rule, name)
        ]
        self.tuned.setText(_("Tuned: {settings}").format(settings=", ".join(found)))
        self.tuned.setVisible(bool(found))
        known = project.preparation
        warnings = controller_named(rule.name).warnings(known) if known else []
        self.warning.setText(paragraph_of(warnings))
        self.warning.setVisible(bool(self.warning.text()))
        # A controller with no gains of its own still learns its model under a PID.
        has_gains = controller_named(rule.name).has_gains
        self._start_title.setText(_("start") if has_gains else _("of the test run"))
        for part in (self._now_title, *self.now):
            part.setVisible(has_gains)
        starts = start_gains_of(project)
        for name, typed in zip(GAIN_NAMES, bench_of(project).start_gains, strict=True):
            editor = self.starts[name]
            editor.setPlaceholderText(
                signed_number(starts[name]) if starts and typed is None else _("tuned")
            )
            if not editor.isModified():
                editor.setText("" if typed is None else number_text(typed))

    def _show_now(self, gains: list[float] | None) -> None:
        for place, readout in enumerate(self.now):
            readout.setText(signed_number(gains[place]) if gains else "–")

    def _offer_exports(self) -> None:
        self.menu = new_menu(self)
        self.menu.addActions([self._commands[name] for name in CODE_EXPORTS])
        self.menu.popup(under(self.exporter))
