"""The banner that shows the diagnosis of a run, with its fix as a button."""

from typing import Literal

from PySide6.QtWidgets import QWidget

from annsim.analysis.diagnosis.checks import diagnose
from annsim.analysis.diagnosis.finding import Finding
from annsim.gui.state.document import Document
from annsim.gui.state.view_updater import ViewUpdater
from annsim.gui.widgets.basic import boxed, button, column, label, literal, row
from annsim.i18n import _
from annsim.project.project import Project
from annsim.project.values.run_state import RunState


class AdviceBanner(QWidget):
    """A strip under the workspace that shows the current finding, if there is one.

    The strip neither appears nor disappears during training or rewinding, so that the window never
    shifts then.
    """

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.finding: Finding | None = None
        self._dismissed: str | None = None  # the name of a finding that the user has closed
        self._was_held = False
        self._diagnosed: tuple[RunState | None, list[str], Finding | None] = None, [], None
        self.sentence = label(wrap=True)
        self.fix_button = button("", self._apply_fix, "primary")
        self.close_button = button("✕", self._dismiss, "flat")
        self.close_button.setAccessibleName(_("Dismiss the diagnosis"))
        layout = row(self.sentence, self.fix_button, self.close_button, spacing=10)
        layout.setContentsMargins(12, 4, 6, 4)
        layout.setStretch(0, 1)
        self.strip = boxed(layout, "advice")
        self.strip.setAccessibleName(_("Diagnosis"))
        # This widget stays visible, with no height, since `ViewUpdater` skips a hidden widget.
        self.setLayout(column(self.strip))
        self.strip.hide()
        self._updater = ViewUpdater(self, document, self._compute, self._show)
        document.state_changed.connect(self._follow_hold)
        document.model_replaced.connect(self._forget_dismissal)

    @property
    def _is_held(self) -> bool:
        """Whether the banner must stay as it is, because a run is going on or is rewound."""
        return self._document.training.is_running or self._document.rewind.is_rewound

    def _compute(self, project: Project) -> Finding | Literal["held"] | None:
        if self._is_held:
            return "held"  # a short run may be over before `_show` gets this result
        # Trying fixes takes a while. Only an edit that changes no result, such as dragging a
        # layer, leaves a finished run as it was, and the fixes know layers by name alone.
        run, names = project.run, [layer.name for layer in project.network.layers]
        if (
            not (run and run.is_finished and run is self._diagnosed[0])
            or names != self._diagnosed[1]
        ):
            self._diagnosed = run, names, diagnose(project)
        return self._diagnosed[2]

    def _follow_hold(self) -> None:
        if self._is_held != self._was_held:
            self._was_held = self._is_held
            self.strip.setEnabled(False)  # until the next diagnosis, this one is out of date
            self._updater.refresh()

    def _show(self, finding: Finding | Literal["held"] | None) -> None:
        if self._is_held or finding == "held":
            return
        self.finding = finding
        if finding is None:
            self._forget_dismissal()
        if finding is not None:
            self.sentence.setText(finding.sentence)
            self.fix_button.setText(literal(finding.fix.label) if finding.fix else "")
            self.fix_button.setVisible(finding.fix is not None)
        self.strip.setEnabled(True)
        self.strip.setVisible(finding is not None and finding.name != self._dismissed)

    def _apply_fix(self) -> None:
        """Make the finding's edit, and train again if a run had finished."""
        document, fix = self._document, self.finding and self.finding.fix
        has_run = document.project.run is not None and document.project.run.is_finished
        if fix and document.edit(fix.label, fix.edit) and has_run:
            document.training.start()

    def _dismiss(self) -> None:
        self._dismissed = self.finding.name if self.finding else None
        self.strip.hide()

    def _forget_dismissal(self) -> None:
        self._dismissed = None
