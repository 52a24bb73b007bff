"""The automatic fit while it runs: a bar, Cancel, and the models that are finished."""

from PySide6.QtWidgets import QProgressBar, QWidget

from annsim.gui.pages.results.model_list import ModelList
from annsim.gui.state.document import Document
from annsim.gui.state.fitting import FitJobs
from annsim.gui.system import theme
from annsim.gui.widgets.basic import boxed, button, column, label, row
from annsim.gui.widgets.text_width import digits_width
from annsim.i18n import _

BAR_STEPS, LINES_IN_SIGHT = 100, 5
WIDTH = 100  # in digits


class FitInProgress(QWidget):
    """Follows a `FitJobs` until its fit ends."""

    def __init__(self, document: Document, fitting: FitJobs) -> None:
        super().__init__()
        self._jobs, self._fitting = document.jobs, fitting
        title = label(_("Trying models on held-out rows…"), "verdict")
        self.text, self.bar = label(look="muted", wrap=True), QProgressBar(textVisible=False)
        self.bar.setAccessibleName(title.text())
        self.canceller, self.list = button(_("Cancel"), fitting.cancel), ModelList()
        self.list.setFixedHeight(self.list.height_for(LINES_IN_SIGHT))
        self.list.setEnabled(False)
        self.list.setStyleSheet(f"QLabel {{ color: {theme.current().text} }}")
        parts = title, self.text, self.bar, self.list, row(None, self.canceller)
        card = boxed(column(*parts, spacing=12, margin=28), "card")
        card.setFixedWidth(digits_width(WIDTH))
        self.setLayout(column(None, row(None, card, None), None, None))
        self.setFocusProxy(self.canceller)
        fitting.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        usual = _("Each model is scored on rows that it has not seen. The networks take longest.")
        self.text.setText(self._jobs.compiling_message or usual)
        self.bar.setMaximum(BAR_STEPS if self._fitting.share_done else 0)
        self.bar.setValue(round(BAR_STEPS * self._fitting.share_done))
        if self._fitting.so_far is not None:
            self.list.show_lines(self._fitting.so_far)
