"""The dialog that takes the recipe from the lines of a MATLAB script."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from annsim.data.split import Subset
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.widgets.basic import column, heading, label, row
from annsim.gui.widgets.dialogs import Dialog, fit_to_screen
from annsim.gui.widgets.painting import translucent
from annsim.i18n import _, listing
from annsim.project.matlab.recipe_project import AppliedScript, with_script_recipe
from annsim.project.matlab.recipe_script import ScriptLine
from annsim.project.project import Project

TYPING_PAUSE_MILLISECONDS = 300
EXAMPLE = "net = feedforwardnet(10);\nnet.trainParam.epochs = 500;"


class RecipeDialog(Dialog):
    """A script with its used lines marked, beside an account of what it gives."""

    def __init__(self, parent: QWidget, document: Document, text: str = "") -> None:
        super().__init__(parent, _("Recipe from a MATLAB script"), _("Use this recipe"))
        self._document = document
        self.script = QPlainTextEdit(text, tabChangesFocus=True, placeholderText=EXAMPLE)
        self.script.setAccessibleName(_("Script"))
        self.script.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.outcome = label(look="strong", wrap=True)
        self.account = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.account.setAccessibleName(_("What it gives"))
        hint = _(
            "Paste or edit the script. It is not run. Green lines are used; red ones cannot be."
        )
        sides = row(spacing=14)
        sides.addLayout(column(heading(_("Script")), self.script), 3)
        sides.addLayout(column(heading(_("What it gives")), self.outcome, self.account), 2)
        self.setLayout(column(sides, label(hint, "caption", True), 6, self.last_row, margin=18))
        fit_to_screen(self, 72, 40)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._read)
        self.script.textChanged.connect(self._wait_for_pause)
        self._read()

    def _wait_for_pause(self) -> None:
        self.job.cancel()
        self.accept_button.setEnabled(False)
        self._pause.start()

    def _read(self) -> None:
        project, text = self._document.project, self.script.toPlainText()
        self.recompute(
            self._document.jobs,
            _("Reading the script…"),
            lambda: with_script_recipe(project, text) if text.strip() else None,
            self._show,
        )

    def _show(self, applied: AppliedScript | None, reason: str) -> None:
        self.problem.setText(reason)
        self.outcome.setText(_outcome(applied.project) if applied else "")
        self.account.setPlainText("\n\n".join(applied.account()) if applied else "")
        lines = sorted(applied.lines if applied else [], key=lambda line: bool(line.remark))
        shown = (line for line in lines if line.is_used or line.remark)
        self.script.setExtraSelections([self._mark(x, n) for x in shown for n in x.numbers])

    def _mark(self, line: ScriptLine, number: int) -> QTextEdit.ExtraSelection:
        colours, mark = theme.current(), QTextEdit.ExtraSelection()
        tint = translucent(colours.validation if line.is_used else colours.alarm, 0.2)
        mark.format.setBackground(tint)
        mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        mark.cursor = QTextCursor(self.script.document().findBlockByNumber(number - 1))
        return mark

    def accept(self) -> None:
        if not self.accept_button.isEnabled():
            return
        self._document.training.pause()
        edit = partial(_with_recipe, self.script.toPlainText())
        if self._document.replace_model(_("Use a MATLAB recipe"), edit):
            super().accept()


def _with_recipe(text: str, project: Project) -> Project:
    return with_script_recipe(project, text).project


def _outcome(project: Project) -> str:
    """The network, the rule and the split, in three lines."""
    layers, stage = project.network.order, project.stage
    sizes = "-".join(str(layer.size) for layer in layers)
    limits = [f"{name} = {getattr(stage.stop, name):g}" for name in ("epochs", "goal")]
    counts = {subset.name: project.dataset.rows(subset).size for subset in Subset}
    split = _("Rows: {training:,} training, {validation:,} validation, {test:,} test")
    return "\n".join(
        [
            listing([sizes, *(layer.activation for layer in layers[1:])]),
            listing([stage.rule.name, *(limits if stage.rule.effect.is_gradual else [])]),
            split.format(**counts),
        ]
    )
