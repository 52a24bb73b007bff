"""Starting the window."""

import ctypes
import signal
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from annsim.gui.dialogs.unexpected_error import UnexpectedErrors
from annsim.gui.files.autosave import Autosave
from annsim.gui.jobs.jobs import Queue
from annsim.gui.state.document import Document
from annsim.gui.system import theme
from annsim.gui.system.language import preferred_language, set_window_language
from annsim.gui.widgets.formula import typeset
from annsim.gui.window import heap
from annsim.gui.window.main_window import MainWindow
from annsim.interrupts import INTERRUPTED, handle_end_signals
from annsim.project.lessons.catalogue import names_a_lesson
from annsim.project.runs.precompile import EVERY_JOB, PLAINEST_RULE, load_ahead

USUAL_SIZE = QSize(1600, 960)
FRAME = QSize(40, 80)  # room for the title bar and borders, whose size is unknown until they show
SIGNAL_MILLISECONDS = 250
FIRST_PAINTING_MILLISECONDS = 150  # loading the kernels any sooner would delay the first painting


class Application(QApplication):
    """The application. macOS names a file to open by an event, and not on the command line."""

    file_requested = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_requested.emit(Path(event.file()))
            return True
        return super().event(event)


def configure(application: QApplication) -> None:
    """Set the application's name, style and icon, and suit Python's threads to a window."""
    application.setApplicationName("annsim")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(theme.resource("icons/annsim.svg"))))
    heap.collect_only_between_events(application)
    # The worker needs the GIL for a moment between slices, and would wait 5 ms for it each time.
    # Windows waits in whole milliseconds, so there a shorter interval would be none at all.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0005)


def start() -> Application:
    """Create and configure the application, in the user's language."""
    if sys.platform == "win32":  # or the taskbar takes the window for Python's, icon and all
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("annsim")
    heap.share_one_heap()
    application = Application(sys.argv)  # Qt sends no event for a file that is among these
    configure(application)
    set_window_language(preferred_language())
    return application


def fits_with_frame(room: QSize) -> bool:
    """Whether a screen has room for the window at its usual size, and for its frame."""
    return (USUAL_SIZE + FRAME).boundedTo(room) == USUAL_SIZE + FRAME


def get_ready(document: Document) -> None:
    """Load the kernels and the formula typesetter in the background, before they are needed."""
    from annsim.studies.fitting.automatic import RULES_USED  # only now that the window shows

    jobs, rule = document.jobs, document.project.stage.rule

    def compile_the_recipe_first() -> None:
        if not document.is_blank:
            jobs.compiler.compile_ahead(stage.rule.name for stage in document.project.recipe)

    jobs.compiler.compile_ahead([PLAINEST_RULE, rule.name, *RULES_USED, *EVERY_JOB])
    compile_the_recipe_first()
    document.setup_changed.connect(compile_the_recipe_first)
    jobs.start(partial(load_ahead, rule.name), queue=Queue.PICTURES)
    jobs.start(partial(typeset, rule.formula, "black", 16), queue=Queue.FORMULAS)


def end_now(window: MainWindow, autosave: Autosave) -> None:
    """End the program with no question, and leave any unsaved work in its recovery copy."""
    handle_end_signals(lambda *_signal: None)  # they often come twice
    autosave.keep_and_stop()
    window.document.close()
    QApplication.exit(INTERRUPTED)


def run(file: Path | None) -> int:
    """Show the window, with a file or lesson if one is named, and return the exit status."""
    application = start()
    window = MainWindow()
    UnexpectedErrors(window)
    heap.release_memory_when_idle(window.document)
    autosave = Autosave(window, window.document, window.files)
    if file is None:
        window.show_start_page()
    room = application.primaryScreen().availableSize()
    window.resize(USUAL_SIZE.boundedTo(room))
    if fits_with_frame(room):
        window.show()
    else:
        window.showMaximized()
    signal.signal(signal.SIGINT, lambda *_signal: QTimer.singleShot(0, window.close))
    handle_end_signals(lambda *_signal: QTimer.singleShot(0, partial(end_now, window, autosave)))
    # Python handles a signal only while it runs, which in an idle window it would not.
    waking = QTimer(window, interval=SIGNAL_MILLISECONDS)
    waking.timeout.connect(lambda: None)
    waking.start()
    QTimer.singleShot(FIRST_PAINTING_MILLISECONDS, window, lambda: get_ready(window.document))
    if file is not None and names_a_lesson(file):
        window.files.open_lesson(str(file))
    elif file is not None:
        window.files.open(file.resolve())
    application.file_requested.connect(window.files.open)
    QTimer.singleShot(0, autosave.offer_recovery)
    status = application.exec()
    if window.is_closed:  # otherwise, as when the system shuts down, the copy must stay
        autosave.close()
    return status
