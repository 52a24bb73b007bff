"""The status line along the bottom of the window."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from annsim.analysis.diagnosis.run_status import stop_summary, trend
from annsim.gui.state.document import Document
from annsim.gui.widgets.basic import button, label, restyle, tip
from annsim.i18n import _, ngettext
from annsim.network.layout import Layout
from annsim.project.suitability import is_on_bench

MESSAGE_MILLISECONDS = 8000
MOST_LINES = 3


class StatusLine(QStatusBar):
    """The state of the run or a recent message, any job's progress, and the network's size."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._message: tuple[str, str] | None = None  # a sentence and its look
        self._page_sentence = ""
        self.sentence, self.facts = label(look="muted", wrap=True), label(look="muted")
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._progress.setFixedWidth(90)
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(10, 0, 10, 0)
        self.addWidget(self.sentence, 1)
        self._compiling = label(look="caption")
        self._compiling.setToolTip(tip(_("This happens only once, and you can work meanwhile.")))
        self.addPermanentWidget(self._progress)
        self.canceller = button(_("Cancel"), document.jobs.stop_awaited, "link")
        self.addPermanentWidget(self.canceller)
        self.addPermanentWidget(self._compiling)
        self.addPermanentWidget(self.facts)
        self._expiry = QTimer(self, singleShot=True, interval=MESSAGE_MILLISECONDS)
        self._expiry.timeout.connect(self._forget_message)
        poll = QTimer(self, interval=250)  # the compiler has no signal of its own
        poll.timeout.connect(self._follow)
        poll.start()
        document.state_changed.connect(self._forget_message)
        document.jobs.busy_changed.connect(self._follow)
        document.refused.connect(self._warn)
        document.told.connect(self._tell)
        self._follow()

    def rest_on(self, sentence: str) -> None:
        """Say a page's own sentence while nothing is going on, or with "" the state of the run."""
        if sentence != self._page_sentence:
            self._page_sentence = sentence
            self._follow()

    def _warn(self, sentence: str) -> None:
        self._tell(sentence, "alarm")

    def _tell(self, sentence: str, look: str = "") -> None:
        self._message = sentence, look
        self._expiry.start()
        self._follow()

    def _forget_message(self) -> None:
        self._message = None
        self._follow()

    def _state(self) -> str:
        """The sentence to show when there is no message and no job to wait for."""
        document = self._document
        if document.training.is_running:
            return trend(document.project)
        if self._page_sentence:
            return self._page_sentence
        if document.faults:
            return document.faults[0].sentence
        if document.project.run:
            return stop_summary(document.project)
        return _(document.project.stage.rule.clock.words.ready)

    def _follow(self) -> None:
        waiting_for = self._document.jobs.description
        text, look = self._message or (waiting_for or self._state(), "muted")
        if text != self.sentence.text():
            self.sentence.setText(text)
            self.sentence.setToolTip(tip(text))
        # A long sentence takes another line or two, but nothing shifts during a run.
        is_at_rest = not (self._document.training.is_running or self._document.rewind.is_rewound)
        if self.sentence.isVisible() and is_at_rest:
            line = self.fontMetrics().lineSpacing()
            needed = self.sentence.fontMetrics().boundingRect(
                self.sentence.contentsRect(), Qt.TextFlag.TextWordWrap, text
            )
            self.sentence.setFixedHeight(min(max(needed.height(), line), MOST_LINES * line))
        restyle(self.sentence, look)
        self._progress.setVisible(bool(waiting_for))
        self.canceller.setVisible(self._document.jobs.can_stop)
        share = self._document.jobs.compiler.share_compiled
        self._compiling.setText(_("Compiling the rules: {share:.0%}").format(share=share))
        self._compiling.setVisible(share < 1)
        project, path = self._document.project, self._document.path
        sizes, count = Layout(project.network).in_use(project.shown_model[0])
        weights = ngettext("{count:,} weight", "{count:,} weights", count).format(count=count)
        facts = [sizes[:40], weights] if project.network.layers else []
        facts = facts[1:] if is_on_bench(project) else facts  # the diagram names each part's sizes
        self.facts.setText("   ·   ".join(facts + ([path.name] if path else [])))
