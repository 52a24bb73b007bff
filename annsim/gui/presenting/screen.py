"""The presenting screen: a title, the subject with a column of text, and Back and Next."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QWidget

from annsim.analysis.diagnosis.run_status import progress_readout
from annsim.formatting import short_number
from annsim.gui.presenting.dial import Dial
from annsim.gui.presenting.exhibits import (
    FREE_RUNS,
    UNNAMED,
    LargePicture,
    Showcase,
    exhibit_before_a_run,
    exhibits_of,
    study_exhibit,
)
from annsim.gui.presenting.presentation import Presentation
from annsim.gui.presenting.text_pages import OVERHANG, TextPages, one_equation_to_a_line
from annsim.gui.system import theme
from annsim.gui.views.base import View
from annsim.gui.widgets.basic import Slot, boxed, button, column, label, restyle, row
from annsim.gui.widgets.markdown import MarkdownView
from annsim.gui.widgets.pictures import decoded
from annsim.gui.widgets.walkthrough import Moment, PhaseBar, Walkthrough
from annsim.i18n import _
from annsim.project.lessons import catalogue
from annsim.project.values.lesson import Lesson
from annsim.project.values.study import Study
from annsim.project.values.study_specs import Spec
from annsim.project.values.words import in_current_language
from annsim.stored_text import retranslated

if TYPE_CHECKING:
    from annsim.gui.window.main_window import MainWindow

# Clickers send Page Down and Page Up, or the arrow keys.
NEXT_KEYS, BACK_KEYS = "PgDown; Right; Down; Space; Return", "PgUp; Left; Up; Backspace"
LEAVE_KEYS = "Esc; F12"
SUBJECT_SHARE, TEXT_SHARE = 2, 1
GAP = 14  # pixels


class PresentingScreen(QFrame):
    """Fills the window while the open project is presented."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self.setObjectName("page")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._window = window
        self._document = document = window.document
        self.presentation = Presentation(self, document)
        self._opening, self._on_show = document.opening, window.view_area.names_on_show
        self._next_lesson: str | Path | None = None
        self._text, self._refusal = "", ""
        self._study: Study | None = None  # whose chart is on show
        self._steps = Walkthrough(self, ())  # the lesson's slides, for the bar of its parts
        self._barred: Walkthrough | None = None  # the one that the bar at the bottom shows
        layout = column(self._build_top(), spacing=0)
        layout.addLayout(self._build_middle(), 1)
        layout.addWidget(self._build_bottom())
        self.setLayout(layout)
        for keys, command in (
            (NEXT_KEYS, self.forward),
            (BACK_KEYS, self.back),
            (LEAVE_KEYS, window.presenting.stop),
        ):
            shortcut = QShortcut(self)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(command)
            shortcut.setKeys(QKeySequence.listFromString(keys))
        self.presentation.changed.connect(self._show_slide)
        window.studying.changed.connect(self._show_slide)
        document.model_replaced.connect(self._begin_if_opened)
        document.setup_changed.connect(self._show_slide)
        document.refused.connect(self._show_refusal)
        for signal in (document.changed, document.errors.changed, window.fitting.changed):
            signal.connect(self._show_caption)
        poll = QTimer(self, interval=500)  # the compiler has no signal of its own
        poll.timeout.connect(self._show_caption)
        poll.start()
        self._begin()

    def _build_top(self) -> QWidget:
        self.title, self.caption = label(look="verdict"), label(wrap=True)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.leaver = button(_("Esc to leave"), self._window.presenting.stop, "corner")
        line = row(self.title, self.leaver, spacing=24)
        line.insertWidget(1, self.caption, 1)
        line.setContentsMargins(GAP + 8, 0, GAP, 0)
        top = boxed(line)
        top.setFixedHeight(3 * theme.current().normal)
        return top

    def _build_middle(self) -> QHBoxLayout:
        self.subject, self.companion = Showcase(self._document), Showcase(self._document)
        self.heading, self.text = label(look="strong", wrap=True), TextPages()
        self.heading.setIndent(OVERHANG)
        words = column(self.heading, self.text, spacing=8 - OVERHANG)
        words.setContentsMargins(8 - OVERHANG, 4, 4 - OVERHANG, 0)
        words.setStretchFactor(self.text, 1)
        above = boxed(words)
        above.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        side = column(above, self.companion, spacing=8)
        side.setStretch(0, 1)
        side.setStretch(1, 2)
        self.side = boxed(side)
        self.side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        middle = row(self.side, self.subject, spacing=GAP)
        middle.setStretch(0, TEXT_SHARE)
        middle.setStretch(1, SUBJECT_SHARE)
        middle.setContentsMargins(GAP, 0, GAP, 10)
        return middle

    def _build_bottom(self) -> QWidget:
        self.parts, self.dial = Slot(), Dial(self._document)
        self.dial.turned.connect(self.presentation.run_again)
        self.backer = button("‹ " + _("Back"), self.back)
        self.forwarder = button("", self.forward, "primary")
        line = row(self.parts, None, self.dial, 10, self.backer, self.forwarder, spacing=10)
        line.setContentsMargins(GAP, 8, GAP, 8)
        return boxed(line, "foot")

    # Going through the slides

    @property
    def walkthrough(self) -> Walkthrough | None:
        """The subject's walkthrough, while the slide on show is given over to it."""
        return self._mechanism if self.presentation.slide.kind == "mechanism" else None

    @property
    def _mechanism(self) -> Walkthrough | None:
        view = self.subject.exhibit
        return view.walkthrough if isinstance(view, View) else None

    def forward(self) -> None:
        """Show the next moment, page, slide or lesson."""
        shown, walkthrough = self.presentation, self.walkthrough
        if (walkthrough and walkthrough.forward()) or self._turn(1) or shown.help_the_run():
            return
        if shown.at + 1 == len(shown.slides):
            self._open(self._next_lesson)
            return
        shown.go_to(shown.at + 1)
        if self._is_empty():
            self.forward()
        elif self.walkthrough:
            self.walkthrough.go_to(0)

    def back(self) -> None:
        """Show the moment, page, slide or lesson before this one."""
        shown, walkthrough = self.presentation, self.walkthrough
        if (walkthrough and walkthrough.back()) or self._turn(-1):
            return
        has_idea = shown.slides[0].kind == "idea"
        if shown.at == 0 or (shown.at == 1 and not has_idea and self._mechanism is None):
            self._open(catalogue.previous_lesson(self._document.project, self._document.path))
            return
        shown.go_back_to(shown.at - 1)
        if self._is_empty():
            self.back()

    def _turn(self, pages: int) -> bool:
        has_turned = self.side.isVisible() and self.text.turn(pages)
        self._show_caption()
        return has_turned

    def _is_empty(self) -> bool:
        """Whether the slide on show is that of a mechanism, and the subject has none."""
        view, mechanism = self.subject.exhibit, self._mechanism
        is_known = isinstance(view, View) and view.updater.is_current
        has_none = mechanism is None or (is_known and not mechanism.moments)
        return self.presentation.slide.kind == "mechanism" and has_none

    def _open(self, lesson: str | Path | None) -> None:
        if lesson is not None:
            self._window.files.open_lesson(lesson)

    def _begin_if_opened(self) -> None:
        if self._opening != self._document.opening:
            self._opening = self._document.opening
            self._begin()

    def _begin(self) -> None:
        self.subject.show_named("")
        self.companion.show_named("")
        self._next_lesson = catalogue.next_lesson(self._document.project, self._document.path)
        self.presentation.begin()
        slides = self.presentation.slides
        titles = list(dict.fromkeys(slide.part for slide in slides))
        self._steps.deleteLater()
        self._steps = Walkthrough(self, titles)
        self._steps.set_moments([Moment(titles.index(slide.part)) for slide in slides])
        self._steps.changed.connect(self._go_to_part)
        self.dial.follow()
        self._show_slide()
        if self._is_empty():
            self.forward()

    def _go_to_part(self) -> None:
        if self._steps.at != self.presentation.at:
            self.presentation.go_to(self._steps.at)
            if self._is_empty():
                self.forward()

    # Showing a slide

    def _show_slide(self) -> None:
        shown = self.presentation
        if not shown.slides or self._opening != self._document.opening:
            return
        slide, self._refusal = shown.slide, ""
        self.title.setText(self._title())
        self._show_exhibits()
        self.side.setVisible(bool(slide.text or slide.experiment))
        experiment = slide.experiment
        self.heading.setText(in_current_language(experiment.label) if experiment else "")
        self.heading.setVisible(experiment is not None)
        if slide.kind == "question":
            self._show_text(_("What will happen?"), theme.current().muted)
        elif slide.kind == "outcome":
            self._show_text(shown.outcome, theme.current().accent)
        else:
            self._show_text(slide.text, theme.current().text)
        self._steps.go_to(shown.at)
        self._show_bar(self.walkthrough or self._steps)
        self._show_caption()

    def _title(self) -> str:
        lesson = self._document.project.lesson or Lesson()
        return in_current_language(lesson.title) or self._document.name

    def _show_exhibits(self) -> None:
        shown, project = self.presentation, self._document.project
        experiment, is_outcome = shown.slide.experiment, shown.slide.kind == "outcome"
        has_other_views = project.views != shown.first_views
        subject, companion = exhibits_of(project, self._on_show, has_other_views)
        if shown.slide.kind == "idea":
            subject = exhibit_before_a_run(project, subject, companion)
        then = experiment.then if experiment and is_outcome else None
        stored = (project.lesson or Lesson()).pictures.get(shown.slide.picture)
        if stored and (image := decoded(stored)):
            self.subject.hold(LargePicture(image))
        elif isinstance(then, Spec) and self._show_study(then):
            companion = ""
        elif then == "fit" and shown.state.is_done:
            self.subject.show_named(FREE_RUNS)
            companion = ""
        else:
            self._study = None
            self.subject.show_named(subject)
        self.companion.show_named(companion if experiment else "")
        self.companion.setVisible(bool(self.companion.name))

    def _show_study(self, spec: Spec) -> bool:
        """Show the chart of a study that is running or done. Return whether there is one."""
        studies = self._document.project.studies if self.presentation.state.is_done else ()
        kept = [each for each in studies if each.spec.subject == spec.subject]
        study = self._window.studying.so_far or next(reversed(kept), None)
        if study is None or not (study.finished and study.results.charts):
            return False
        if study is not self._study:
            self._study = study
            self.subject.hold(study_exhibit(retranslated(study.results)))
        return True

    def _show_text(self, text: str, colour: str) -> None:
        if text != self._text:
            self._text, document = text, self._document
            pictures = (document.project.lesson or Lesson()).pictures
            prose = MarkdownView(one_equation_to_a_line(text), document.jobs, colour, pictures)
            prose.lesson_chosen.connect(self._open)
            self.text.show_prose(prose)

    def _show_bar(self, walkthrough: Walkthrough) -> None:
        if walkthrough is not self._barred:
            self._barred = walkthrough
            bar = PhaseBar(walkthrough, is_numbered=walkthrough is not self._steps)
            self.parts.hold(bar)
            if walkthrough is not self._steps:
                others = (self.dial, self.backer, self.forwarder)
                taken = sum(each.sizeHint().width() + GAP for each in others if not each.isHidden())
                bar.fit_into(self._window.width() - taken - 3 * GAP)
            walkthrough.changed.connect(self._show_caption)

    def _show_refusal(self, sentence: str) -> None:
        self._refusal = sentence
        self._show_caption()

    def _show_caption(self) -> None:
        shown = self.presentation
        if not shown.slides:
            return
        self.caption.setText(self._refusal or self._caption())
        restyle(self.caption, "alarm" if self._refusal else "")
        is_last = shown.at + 1 == len(shown.slides) and self.text.page + 1 >= self.text.n_pages
        verb = _("Run it") if shown.slide.kind == "question" else _("Next")
        self.forwarder.setText((_("Next lesson") if is_last and self._next_lesson else verb) + " ›")
        has_run_to_help = self._document.training.is_running or self._document.project.is_at_pause
        self.forwarder.setEnabled(bool(self._next_lesson or has_run_to_help or not is_last))

    def _caption(self) -> str:
        """What is happening: the mechanism's moment, the work under way, or the run's error."""
        document, slide = self._document, self.presentation.slide
        project = document.project
        if self.walkthrough and self.walkthrough.moment:
            return self.walkthrough.moment.caption
        if waiting := document.jobs.compiling_message or document.jobs.description:
            return waiting
        if slide.kind == "idea":
            return in_current_language((project.lesson or Lesson()).summary)
        if document.experimenting.awaits_result and slide.kind == "outcome":
            return _("Training…")
        if project.run is None or project.bench or self.subject.name in (UNNAMED, FREE_RUNS):
            return ""
        rule = project.stage.rule
        measure = rule.problem.measure_caption(rule.measure.title)
        error = short_number(document.errors.training)
        counter, count = progress_readout(project, document.training.shows_rows)
        return f"{counter} {count}      {measure} {error}"
